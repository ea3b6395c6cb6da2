"""Lists the columns of each kind of table, and what accounting systems and banks call them.

Of the names for one column, the earlier is preferred.
"""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from reconbench.readers.internal import COLUMNS

_NOT_IN_A_NAME = re.compile(r"[\W_]")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "é": "e"})

Names = Mapping[str, tuple[str, ...]]


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """Return one key for spellings such as `Value Date`, `value-date` and `VALUE_DATE`."""
    plain = unicodedata.normalize("NFKC", name).casefold().translate(_UMLAUTS)
    return _NOT_IN_A_NAME.sub("", plain) or name.strip()


def names(**columns: str) -> Names:
    return {column: tuple(map(name_key, listed.split(","))) for column, listed in columns.items()}


# `debit` is money paid out and `credit` money received. Columns that are only called Debit and
# Credit are `left` and `right`, since a bank's debit is a credit in its customer's books.
_MONEY = names(
    amount="amount, signed amount, transaction amount, payment amount, betrag, umsatz, "
    "amount paid, paid amount, zahlbetrag, zahlungsbetrag, buchungsbetrag, net amount, "
    "total amount, gross amount, amt, total, gross, value, bruttobetrag, betrag (brutto), brutto, "
    "invoice amount, rechnungsbetrag, montant, bedrag, importe, importo, belopp, beløb, beløp, "
    "kwota",
    debit="money out, paid out, out, spent, withdrawal, withdrawals, withdrawal amount, payment, "
    "payments, outflow, amount out, paid, ausgang, ausgänge, ausgabe, ausgaben, auszahlung, "
    "zahlungsausgang, belastung, lastschrift, withdrawal amt, addebiti, uscite, cargo, cargos",
    credit="money in, paid in, in, received, deposit, deposits, deposit amount, receipt, receipts, "
    "inflow, amount in, eingang, eingänge, einnahme, einnahmen, einzahlung, zahlungseingang, "
    "gutschrift, deposit amt, accrediti, entrate, abono, abonos",
    left="debit (source), debit in account currency, debit, debits, debit amount, amount (debit), "
    "dr, dr amount, debet, soll, umsatz soll, sollbetrag, betrag soll, soll umsatz, debe, dare",
    right="credit (source), credit in account currency, credit, credits, credit amount, "
    "amount (credit), cr, cr amount, kredit, haben, umsatz haben, habenbetrag, betrag haben, "
    "haben umsatz, haber, avere",
    direction="direction, d/c, c/d, dr/cr, cr/dr, debit/credit, credit/debit, debit or credit, "
    "d/c indicator, d/c ind, dr/cr indicator, debit/credit indicator, debit/credit ind, "
    "credit/debit indicator, debit/credit code, CdtDbtInd, s/h, soll/haben, s/h-kennzeichen, "
    "soll/haben-kennzeichen, soll/haben-kz, soll/haben-kennz., "
    "SHKZG, DRCRK, sign, vorzeichen, in/out, richtung, af bij, "
    "sens, sentido, signo, segno, richting, suunta, d/k, d/h, d/a, wn/ma, in/ut",
    currency="currency, currency code, ccy, curr, cur, crcy, transaction currency, währung, whg, "
    "wkz, währungscode, devise, divisa, moneda, munt",
    balance="running balance (source), running balance, balance, running bal, account balance, "
    "balance after, saldo, saldo nach buchung, kontostand, laufender saldo, solde, "
    "saldo na mutatie, saldo na trn, closing balance, ledger balance, book balance, "
    "current balance, ending balance, new balance, bal, balance amount, closing ledger balance, "
    "balance after transaction",
)
_VALUE_DATE = (
    "value date, value dt, val date, valuta, valutadatum, wertstellung, wertstellungsdatum, "
    "wertstellung (valuta), wert, date de valeur, date valeur, rentedatum, fecha valor, "
    "data valuta"
)
_BOOKING_DATE = (
    "booking date, posting date, post date, posted date, date posted, pstng date, entry date, "
    "completed date, buchungstag, buchungsdatum, buchung, date, datum, transaction date, "
    "trans date, txn date, date opération, date de comptabilisation, fecha operación, fecha, "
    "data contabile, data operazione, data operacji, boekingsdatum, bokföringsdag, "
    "bokföringsdatum, bokføringsdato, dato"
)
_PARTY = (
    "party, party name, counterparty name, other party, payee, payee name, "
    "payee/payer, payer/payee, partner, partner name, business partner, contact, contact name, "
    "name, geschäftspartner, begünstigter/zahlungspflichtiger, begünstigter/auftraggeber, "
    "auftraggeber/empfänger, auftraggeber/begünstigter, empfänger/auftraggeber, "
    "empfänger/zahlungspflichtiger, name zahlungsbeteiligter, naam tegenpartij, naam / omschrijving"
)
_PARTY_ACCOUNT = (
    "party account, party iban, counterparty account, counterparty iban, partner iban, "
    "payee account, payee iban, iban zahlungsbeteiligter, kontonummer/iban, iban/kontonummer, "
    "payee account number, tegenrekening, tegenrekening iban/bban, iban"
)
_FREE_TEXT = (
    "narrative, description, transaction description, details, transaction details, memo, "
    "remittance information, particulars, narration, text, notes, message, purpose, "
    "verwendungszweck, vorgang/verwendungszweck, vwz, buchungstext, beschreibung, mitteilung, "
    "libellé, omschrijving, mededelingen, concepto, descrizione, descrizione estesa, causale"
)
_CHEQUE = (
    "check number, cheque number, check no, cheque no, check, cheque, chq no, check or slip #, "
    "schecknummer"
)
_BIC = (
    "counterparty, counterparty bic, bic zahlungsbeteiligter, bic tegenpartij, "
    "bic (swift-code) zahlungsbeteiligter, bic, bic (swift-code), bic/swift"
)

_LEDGER = {
    **_MONEY,
    **names(
        id="id, row id, line id, entry id, transaction id, internal id",
        reference="reference, end to end id, end-to-end reference, payment reference, ref, ref no, "
        "reference no, reference number, our reference, our ref, referenz, zahlungsreferenz, "
        "referenznummer, invoice number, invoice no, invoice, rechnungsnummer, rechnungsnr, "
        "belegfeld 1, document number, document no, doc no, num, no, number, check number, "
        "check no, cheque number, cheque no, voucher no, belegnummer, belegnr, beleg, "
        "verwendungszweck, référence, referentie, uw ref, onze ref, referencia, riferimento",
        value_date=f"{_VALUE_DATE}, settlement date, payment date, date paid, execution date, "
        f"zahlungsdatum, zahldatum, ausführungsdatum, {_BOOKING_DATE}, document date, belegdatum",
        beneficiary="beneficiary, beneficiary name, creditor name, recipient, empfänger, "
        "zahlungsempfänger, begünstigter",
        beneficiary_account="beneficiary account, beneficiary iban, creditor iban, empfänger iban",
        party=f"{_PARTY}, customer/vendor, vendor, vendor name, supplier, supplier name, customer, "
        "customer name, lieferant, kunde",
        party_account=_PARTY_ACCOUNT,
        counterparty=_BIC,
        description=f"{_FREE_TEXT}, memo/description, line description, label, EcritureLib, SGTXT",
        order="order, order number, order no, purchase order, purchase order number, po, "
        "po number, po no, customer po, customer order, bestellnummer, bestellnr",
        batch="batch, batch id, batch reference, payment run, zahllauf, sammler",
        discount="discount, discount amount, cash discount, skonto, skontobetrag",
        fx_rate="fx rate, exchange rate",
        # Beside amounts in the company's currency, these count where they are in the account's.
        other_amount="amount in currency, amount currency, amount in account currency, "
        "amount in foreign currency, amount (foreign currency), foreign amount, "
        "foreign currency amount, fc amount, amount (fc), amount (fcy), currency amount, "
        "original amount, source amount, fremdwährungsbetrag, betrag in fremdwährung, "
        "betrag in währung, betrag fw, fw-betrag, montant devise, montant en devise",
        other_currency="foreign currency, account currency, original currency, source currency, "
        "fremdwährung, idevise",
        gl_account="account, account name, account full name, distribution account, g/l account, "
        "sachkonto, HKONT, CompteNum",
        debit_account="debit account, account debit, sollkonto, konto soll, compte débit",
        credit_account="credit account, account credit, habenkonto, konto haben, compte crédit",
    ),
}
_STATEMENT = {
    **_MONEY,
    **names(
        id="id, bank reference, bank ref, transaction id, servicer reference, bankreferenz, "
        "transaktions-id",
        reference="reference, references, end to end id, end-to-end reference, payment reference, "
        f"customer reference, your reference, ref, reference number, {_CHEQUE}, "
        "referenz, kundenreferenz, kundenreferenz (end-to-end), sammlerreferenz, "
        "mandatsreferenz, betalingskenmerk, transactiereferentie, chq./ref.no.",
        cheque=_CHEQUE,
        narrative=f"{_FREE_TEXT}, label",
        value_date=_VALUE_DATE,
        booking_date=_BOOKING_DATE,
        party=f"{_PARTY}, empfänger",
        beneficiary="beneficiary, beneficiary name, zahlungsempfänger, zahlungsempfänger*in",
        payer="payer, payer name, zahlungspflichtiger, zahlungspflichtige*r",
        party_account=_PARTY_ACCOUNT,
        counterparty=_BIC,
        # `charges` are part of the amount, and a `fee` is taken off it.
        charges="charges",
        fee="fee, fees, fee amount, total fees, transaction fee, bank fee, bank fees, charge, "
        "bank charges, commission, gebühr, gebühren, entgelt, spesen, frais, kosten, comisión, "
        "commissioni, service charge, service fee",
        net="net, netto",
        type="type, transaction type, umsatzart, umsatztyp, buchungsart, vorgang, buchungstext",
        status="status, transaction status, payment status, booking status, state, buchungsstatus, "
        "statut, état, estado, stato, info",
        return_reason="return reason, reden retour, rückgabegrund",
        account="account, account number, iban auftragskonto, auftragskonto, iban/bban, rekening",
    ),
}


# Beside our own names, these are as likely to be something else: an item's name, our own IBAN.
VAGUE_NAMES = frozenset(
    map(name_key, ("name", "contact", "partner", "iban", "bic", "bic/swift", "exchange rate"))
)


class TableKind(NamedTuple):
    """What a reader wants of a table."""

    names: Names
    # Read if they are there, beside the amount. The others are known, and passed over.
    wanted: tuple[str, ...]
    required: tuple[str, ...]
    # A table with no other columns than these is one of our own.
    own: tuple[str, ...]
    is_statement: bool = False


_PARTIES = ("party", "party_account", "beneficiary", "beneficiary_account", "counterparty")
JOURNAL_ACCOUNTS = ("debit_account", "credit_account")
_OF_THE_BOOKS = ("gl_account", *JOURNAL_ACCOUNTS)
PERIOD_COLUMNS = (
    *("id", "reference", "amount", "currency", "value_date"),
    *("party", "party_account", "batch", "discount", "fx_rate"),
)

PAIR_LEDGER = TableKind(
    _LEDGER, (*COLUMNS, *_PARTIES, *_OF_THE_BOOKS), ("reference", "amount", "value_date"), COLUMNS
)
PERIOD_LEDGER = TableKind(
    _LEDGER,
    (*PERIOD_COLUMNS, "description", "order", *_PARTIES, *_OF_THE_BOOKS),
    ("amount", "value_date"),
    (*PERIOD_COLUMNS, "description", "order", *COLUMNS),
)
STATEMENT = TableKind(
    _STATEMENT, tuple(_STATEMENT), ("amount", "value_date"), (*_STATEMENT, "references"), True
)
