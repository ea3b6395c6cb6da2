"""The date, currency and amount that settle, as an MT payment writes them."""

from reconbench.generator.drawing.calendars import iso_day
from reconbench.generator.writers import fin
from reconbench.generator.writers.ledgers.instruction import Instruction, Owner


def settlement(owner: Owner, payment: Instruction, trimmed: bool) -> tuple[str, str, str]:
    """The date is YYYYMMDD."""
    figure = fin.amount(payment.amount, owner.currency, trimmed)
    return (
        payment.written("value_date", iso_day(payment.value_date)).replace("-", ""),
        payment.written("currency", owner.currency.code),
        payment.written("amount", figure).replace(".", ","),
    )
