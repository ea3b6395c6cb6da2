"""Recognises accounting systems by their headers. In each, a debit is money received."""

import re
from collections.abc import Collection
from typing import NamedTuple

from reconbench.readers.tables.column_names import Names, names


class Product(NamedTuple):
    name: str
    # The header has a name from each of these lists.
    signs: Names
    # Preferred to the usual names, or with "-" in place of them.
    names: Names


DATEV = Product(
    "DATEV",
    names(own="belegfeld 1, umsatz (ohne soll/haben-kz)"),
    names(
        amount="umsatz (ohne soll/haben-kz), umsatz (ohne soll-/haben-kennzeichen), umsatz",
        currency="wkz umsatz",
        other_amount="basis-umsatz",
        other_currency="wkz basis-umsatz",
        reference="belegfeld 1",
        value_date="belegdatum",
        posted_to="konto, kontonummer",
        posted_against="gegenkonto (ohne bu-schlüssel), gegenkonto",
        cancels="generalumkehr (gu), generalumkehr",
        tax_key="bu-schlüssel, bu",
        gl_account="-",
        discount="-",  # Umsatz is what was paid, with Skonto already taken off.
    ),
)
_SAP_AMOUNT = (
    "amount in local cur., amount in local currency, amount in lc, amt in loc.cur., lc amount, "
    "amount in company code currency, amount (cocode crcy), company code currency value, "
    "betrag in hauswährung, betrag hauswähr, betr. in hw, betrag in hw, DMSHB, DMBTR"
)
_SAP_DOCUMENT_AMOUNT = (
    "amount in doc. curr., amount in document currency, amount in dc, document currency value, "
    "betrag in belegwährung, betrag in bw, WRSHB, WRBTR, amount in transaction currency"
)
SAP = Product(
    "SAP",
    names(amount=f"{_SAP_AMOUNT}, {_SAP_DOCUMENT_AMOUNT}"),
    names(
        amount=_SAP_AMOUNT,
        currency="lcurr, local currency, company code currency, company code currency key, hwähr, "
        "hauswährung, HWAER",
        other_amount=_SAP_DOCUMENT_AMOUNT,
        other_currency="curr., document currency, transaction currency, currency, währg, "
        "belegwährung, WAERS",
        reference="reference, referenz, XBLNR, assignment, assignment reference, zuordnung, ZUONR",
        id="documentno, document number, journal entry, belegnr, belegnummer, BELNR",
        value_date="value date, valuta, valutadatum, VALUT, pstng date, posting date, buch.dat., "
        "buchungsdatum, BUDAT, doc. date, document date, belegdatum, BLDAT",
        posting_key="pk, posting key, bs, buchungsschlüssel, BSCHL",
    ),
)
_PRODUCTS = (
    DATEV,
    SAP,
    Product(
        "Xero",
        names(
            source="source",
            date="date",
            reference="reference, invoice number",
            other="running balance, running balance (source), debit, debit (source), gross, net",
        ),
        names(reference="reference, invoice number"),
    ),
    Product(
        "QuickBooks",
        names(
            kind="transaction type, type",
            own="split, num, memo/description, item split account, split account",
        ),
        names(reference="num, no., ref no., number, doc number, #"),
    ),
    Product(
        "NetSuite",
        names(
            number="document number",
            own="internal id, subsidiary, amount (debit), amount (foreign currency)",
        ),
        names(amount="amount (foreign currency)", currency="currency: name", other_amount="-"),
    ),
    Product(
        "Business Central",
        names(
            number="document no., belegnr.",
            own="entry no., lfd. nr., external document no., externe belegnummer, amount (lcy)",
            kind="document type, belegart",
        ),
        names(reference="external document no., externe belegnummer, document no., belegnr."),
    ),
    Product(
        "Odoo",
        names(
            party="partner, customer/vendor", journal="journal, journal entry", text="label, memo"
        ),
        names(reference="reference, memo, number"),
    ),
    Product("Zoho Books", names(own="entity_number", text="transaction_details"), {}),
    Product(
        "Lexware",
        names(number="belegnummer, belegnr.", side="sollbetrag, sollbetrag eur", own="gegenkonto"),
        {},
    ),
    Product(
        "a French general ledger (FEC)",
        names(day="EcritureDate", reference="PieceRef"),
        names(reference="PieceRef", value_date="EcritureDate", party="CompAuxLib"),
    ),
)

_DAY = re.compile(r"(20[0-9]{2})([01][0-9])([0-3][0-9])")
# How the bank accounts start in the standard charts, SKR 03 and SKR 04.
_BANK_ACCOUNTS = {"03": ("11", "12"), "04": ("17", "18")}


def product_of(keys: Collection[str]) -> Product | None:
    for product in _PRODUCTS:
        if all(any(name in keys for name in listed) for listed in product.signs.values()):
            return product
    return None


class DatevBatch(NamedTuple):
    """What the line above a DATEV batch's header says."""

    days: list[str]
    currency: str
    account_length: int
    bank_accounts: tuple[str, ...]

    def is_bank(self, account: str) -> bool:
        """Tell a bank account's number. A customer's or a supplier's has one digit more."""
        return len(account) == self.account_length and account.startswith(self.bank_accounts)


def datev_batch(above: list[list[str]]) -> DatevBatch:
    fields = next((row for row in above if row[0].strip() in ("EXTF", "DTVF")), []) + [""] * 27
    days = ["-".join(found.groups()) for day in fields[14:16] if (found := _DAY.fullmatch(day))]
    length = int(fields[13]) if fields[13] in tuple("45678") else 4
    banks = _BANK_ACCOUNTS.get(fields[26].zfill(2), _BANK_ACCOUNTS["03"] + _BANK_ACCOUNTS["04"])
    return DatevBatch(days, fields[21], length, banks)
