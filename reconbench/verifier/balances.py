"""Check that one account's statements add up, and that each goes on from the one before."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from itertools import groupby, pairwise
from typing import Any

from reconbench.readers.money import EXACT, plain, total
from reconbench.readers.records import BOOKED, Message

# Advices and interim reports have no place in an account's chain of statements.
CHAINED_TYPES = ("MT940", "MT950", "camt.053", "CSV")


def imbalance(statement: Message) -> str | None:
    """Say what is wrong if the opening balance and booked entries do not make the closing one."""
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


def as_balance(written: str | None) -> Decimal | None:
    return None if written is None else Decimal(written)


def in_order(messages: Iterable[Message]) -> list[Message]:
    """Sort by day, number and page, and where these tie, by the balances that chain."""
    keys: tuple[Callable[[Message], Any], ...] = (
        _last_day,
        lambda each: each.number or 0,
        lambda each: each.page or 0,
    )
    # Sorting by one key at a time needs no tuple for each statement, and there may be millions.
    by_keys = list(messages)
    for key in reversed(keys):
        by_keys.sort(key=key)
    ordered: list[Message] = []
    for _, tied in groupby(by_keys, lambda each: [key(each) for key in keys]):
        ordered += _by_balances(list(tied), ordered[-1] if ordered else None)
    return ordered


def _last_day(message: Message) -> str:
    days = (each.get("booking_date") or each["value_date"] or "" for each in message.records)
    return message.closing_date or max(days, default="")


def _by_balances(tied: list[Message], previous: Message | None) -> Iterator[Message]:
    if len(tied) == 1:
        yield tied[0]
        return
    closings = {as_balance(message.closing_balance) for message in tied}
    # Those that follow none of the others go first.
    tied.sort(key=lambda each: as_balance(each.opening_balance) in closings)
    waiting: dict[Decimal | None, deque[Message]] = defaultdict(deque)
    for message in tied:
        waiting[as_balance(message.opening_balance)].append(message)
    starts = [as_balance(message.opening_balance) for message in tied]
    if previous:
        starts.insert(0, as_balance(previous.closing_balance))
    for balance in starts:
        while waiting.get(balance):
            message = waiting[balance].popleft()
            yield message
            balance = as_balance(message.closing_balance)


def breaks(statements: Iterable[Message]) -> Iterator[tuple[Message, str]]:
    """Yield each statement that does not go on from the one before it, with what is wrong."""
    chain = in_order(each for each in statements if each.type.startswith(CHAINED_TYPES))
    for before, after in pairwise(chain):
        where = f"line {before.line}"
        where = where if before.file == after.file else f"{before.file}, {where}"
        for problem in _between(before, after):
            yield after, f"{problem} ({where})"


def _between(before: Message, after: Message) -> Iterator[str]:
    closing, opening = as_balance(before.closing_balance), as_balance(after.opening_balance)
    if closing is not None and opening is not None:
        if closing != opening and (after.follows_a_page or before.precedes_a_page):
            return  # It has been reported as a missing page.
        if closing != opening:
            yield (
                "a statement is missing, or two overlap: the opening balance is "
                f"{after.opening_balance}, but the statement before closes at "
                f"{before.closing_balance}"
            )
    elif after.type == "CSV" and (after.opening_date or "9") <= (before.closing_date or ""):
        yield f"entries may count twice: this starts on {after.opening_date}, in the one before"
    if _is_out_of_number(before, after):
        yield f"the numbers do not chain: {_numbered(after)} comes after {_numbered(before)}"


def _is_out_of_number(before: Message, after: Message) -> bool:
    if before.number is None or after.number is None or before.type[:2] != after.type[:2]:
        return False
    if after.number == before.number:
        if after.page is not None and before.page is not None and after.page != before.page:
            return after.page != before.page + 1
        # Some banks give every statement the number 0 or 1.
        return after.number > 1 and not after.follows_a_page
    is_new_year = _last_day(before)[:4] != _last_day(after)[:4]
    # Some put the year before the count, as in 25001.
    starts_again = after.number % 1000 <= 1 and (is_new_year or str(before.number).endswith("999"))
    return after.number != before.number + 1 and not starts_again


def _numbered(message: Message) -> str:
    return f"{message.number}/{message.page}" if (message.page or 0) > 1 else str(message.number)
