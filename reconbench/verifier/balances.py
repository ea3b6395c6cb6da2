"""Whether a statement adds up."""

from collections.abc import Iterator
from decimal import Decimal

from reconbench.readers.money import EXACT, plain, total
from reconbench.readers.records import BOOKED, Message


def imbalance(statement: Message) -> str | None:
    """What is wrong, if the opening balance and the booked entries do not make the closing one."""
    opening, closing = statement.opening_balance, statement.closing_balance
    if opening is None or closing is None:
        return None
    movement = total(entry["amount"] for entry in statement.records if entry["status"] == BOOKED)
    reached = EXACT.add(Decimal(opening), movement)
    if reached == Decimal(closing):
        return None
    return (
        f"the balances do not add up: opening {opening} and entries of "
        f"{plain(movement, statement.currency)} make {plain(reached, statement.currency)}, "
        f"but the closing balance is {closing}"
    )


def missing_pages(statements: list[Message]) -> Iterator[tuple[Message, str]]:
    """Each page adds up on its own, so a lost one shows only in the pages around it."""
    if not any(each.follows_a_page or each.precedes_a_page for each in statements):
        return
    openings = {Decimal(each.opening_balance) for each in statements if each.opening_balance}
    closings = {Decimal(each.closing_balance) for each in statements if each.closing_balance}
    for page in statements:
        if page.follows_a_page and Decimal(page.opening_balance or 0) not in closings:
            yield page, "the page before this one (see field 60M) is not there"
        if page.precedes_a_page and Decimal(page.closing_balance or 0) not in openings:
            yield page, "the page after this one (see field 62M) is not there"
