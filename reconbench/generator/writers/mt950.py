"""MT950, the statement between banks: an MT940 without field 86."""

from reconbench.generator.drawing.draw import Draw
from reconbench.generator.drawing.names import NameField
from reconbench.generator.writers.formats import Dialect, Shown, StatementFormat
from reconbench.generator.writers.mt_statement import ID_PREFIXES, REFERENCE_WIDTH, write_statement
from reconbench.generator.writers.remittance import spelled
from reconbench.generator.writers.statement import (
    NOT_PROVIDED,
    BankAccount,
    Printed,
    Statement,
    Style,
    Transaction,
    WrittenStatement,
)

_DETAILS_WIDTH = 34


def _describe(account: BankAccount, payment: Transaction, shown: Printed) -> tuple[str, str]:
    entry = shown.entry
    end_to_end = "" if payment.end_to_end == NOT_PROVIDED else payment.end_to_end
    reference = (
        payment.reference
        or payment.cheque
        or payment.creditor_reference
        or end_to_end
        or entry.batch
    )[:REFERENCE_WIDTH].rstrip("/ ")
    if reference:
        shown.references.append(reference)
    if account.shows_details:
        text = spelled(payment.remittance or entry.information, account.spelling, fin=True)
        if details := text[:_DETAILS_WIDTH].rstrip():
            shown.narrative = shown.remittance = details
            return reference, f"\r\n{details}"
    return reference, ""


def _write(draw: Draw, statement: Statement) -> WrittenStatement:
    return write_statement(draw, statement, "950", _describe)


def _draw_style(draw: Draw, difficulty: int) -> Style:
    return Style(draw.percent(20), False, draw.pick(ID_PREFIXES))


FORMAT = StatementFormat(
    "MT950",
    (
        Dialect(
            "none",
            1,
            _write,
            NameField((140,)),
            Shown(),
            _draw_style,
            has_narrative=False,
            over_fin=True,
        ),
    ),
    is_interbank=True,
    has_return_type=True,
)
