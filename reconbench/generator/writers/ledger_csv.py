"""A row of a company's own ledger, as CSV under its header."""

from reconbench.generator.sampling.banks import is_iban
from reconbench.generator.sampling.calendars import iso_day
from reconbench.generator.sampling.draw import Draw
from reconbench.generator.writers.ledger import (
    Instruction,
    LedgerFormat,
    Owner,
    WrittenLedger,
)
from reconbench.generator.writers.spelling import NameField

_HEADER = (
    "reference,amount,currency,value_date,beneficiary,beneficiary_account,counterparty,fx_rate"
)
_EXPORT_ORDER = (3, 4, 6, 5, 2, 7, 1, 0)


def _exported(row: tuple[str, ...]) -> str:
    """Return another system's file: the columns in another order, and every cell in quotes."""
    lines = (
        ",".join('"' + cells[at].strip('"') + '"' for at in _EXPORT_ORDER)
        for cells in (_HEADER.split(","), row)
    )
    return "\r\n".join(lines) + "\r\n"


def _write(draw: Draw, owner: Owner, payment: Instruction) -> WrittenLedger:
    units, currency, rate = payment.conversion or (
        payment.amount,
        owner.currency,
        payment.unused_rate,
    )
    name, number = payment.party, payment.written("account", payment.party_account)
    if payment.credit:
        # The beneficiary of a receipt is the account's owner.
        own_name, _ = owner.home.draw_names(draw, owner.plain_names)
        name, number = name and own_name, number and owner.account
    name = owner.spelling.name(name)
    if draw.perhaps(30, owner.difficulty) and is_iban(number):
        number = " ".join(number[start : start + 4] for start in range(0, len(number), 4))
    amount = payment.written("amount", currency.text(units))
    value_date = payment.written("value_date", iso_day(payment.value_date))
    bank = payment.written("bank", payment.party_bank)
    row = (
        payment.reference,
        amount if payment.credit else f"-{amount}",
        payment.written("currency", currency.code),
        value_date,
        f'"{name}"' if "," in name else name,
        number,
        bank,
        rate.text() if rate else "",
    )
    text = _exported(row) if owner.dialect else f"{_HEADER}\n{','.join(row)}\n"
    return WrittenLedger(
        text,
        [payment.reference],
        amount,
        value_date,
        bank or None,
        name or None,
        number or None,
        rate=rate,
    )


INTERNAL = LedgerFormat(
    "INTERNAL",
    _write,
    ("AP", "GL", "DOC", "ZV", "PV", "BK", "JE"),
    NameField((35, 40, 80, 140), accents=True, ampersand=True),
    credit_percent=30,
    is_company_row=True,
    dialects=("export",),
)
