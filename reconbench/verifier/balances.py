"""Whether a statement adds up."""

from decimal import Decimal

from reconbench.verifier.records import BOOKED, Message
from reconbench.verifier.values.amounts import EXACT, plain, total


def imbalance(statement: Message) -> str | None:
    """What is wrong, if the opening balance and the booked entries do not make the closing one."""
    opening, closing = statement.opening_balance, statement.closing_balance
    if opening is None or closing is None:
        return None
    movement = total([entry["amount"] for entry in statement.records if entry["status"] == BOOKED])
    reached = EXACT.add(Decimal(opening), movement)
    if reached == Decimal(closing):
        return None
    return (
        f"the balances do not add up: opening {opening} and entries of "
        f"{plain(movement, statement.currency)} make {plain(reached, statement.currency)}, "
        f"but the closing balance is {closing}"
    )
