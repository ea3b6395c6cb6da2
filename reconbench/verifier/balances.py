"""Check that one account's statements add up, and that each goes on from the one before."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from decimal import Decimal
from itertools import groupby, pairwise
from typing import Any

from reconbench.readers.dates import weekday
from reconbench.readers.money import EXACT, plain, total
from reconbench.readers.records import BOOKED, FileWarning, Message, WarningKind
from reconbench.task import Record

# Advices, and interim reports without balances, have no place in an account's chain of statements.
CHAINED_TYPES = ("MT940", "MT950", "camt.053", "CSV")
# Where no balances show it, so many days without an entry between two files mean a missing one.
LONGEST_QUIET = 28


def is_complete(message: Message) -> bool:
    """Say whether a message lists all the entries of its days, by its type or by its balances."""
    return message.type.startswith(CHAINED_TYPES) or bool(message.adds_up)


def shortfall(statement: Message) -> Decimal | None:
    """Return the closing balance less what the entries make it, or None without both balances."""
    opening, closing = statement.opening_balance, statement.closing_balance
    if opening is None or closing is None:
        return None
    return EXACT.subtract(Decimal(closing), EXACT.add(Decimal(opening), _movement(statement)))


def _movement(statement: Message) -> Decimal:
    return total(entry["amount"] for entry in statement.records if entry["status"] == BOOKED)


def counts_every_entry(statement: Message) -> bool:
    """Say whether the balances count each entry as it stands, so that none was merely resent."""
    if statement.adds_up is None and (missing := shortfall(statement)) is not None:
        statement.adds_up = not missing
    return bool(statement.adds_up)


def imbalance(statement: Message) -> str | None:
    """Say what is wrong if the opening balance and booked entries do not make the closing one."""
    if not (missing := shortfall(statement)):
        return None
    opening, closing = statement.opening_balance, statement.closing_balance
    reached = EXACT.subtract(Decimal(closing or 0), missing)
    movement = EXACT.subtract(reached, Decimal(opening or 0))
    return (
        f"the balances do not add up: opening {opening} and entries of "
        f"{plain(movement, statement.currency)} make {plain(reached, statement.currency)}, "
        f"but the closing balance is {closing}"
    )


def booking_day(entry: Record, statement: Message) -> str:
    """Return the day from which the balance holds an entry, whatever its value date."""
    days = (entry["booking_date"], entry["value_date"], statement.closing_date)
    day: str = next((each for each in days if each and weekday(each)), "")
    if statement.opening_date and day < statement.opening_date and weekday(statement.opening_date):
        return statement.opening_date
    if statement.closing_date and day > statement.closing_date and weekday(statement.closing_date):
        return statement.closing_date
    return day


def days_between(first: str | None, last: str | None) -> int | None:
    """Count the days from one date to another. None means that one is absent or impossible."""
    if first and last and weekday(first) and weekday(last):
        return (date.fromisoformat(last) - date.fromisoformat(first)).days
    return None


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


def breaks(statements: Iterable[Message]) -> Iterator[FileWarning]:
    """Yield a warning for each statement that does not go on from the one before it."""
    closing = None
    for before, after in pairwise(in_order(filter(is_complete, statements))):
        # The balance is carried through a table that has none.
        if before.closing_balance is not None or closing is None:
            closing = as_balance(before.closing_balance)
        else:
            closing = EXACT.add(closing, _movement(before))
        where = f"line {before.line}"
        where = where if before.file == after.file else f"{before.file}, {where}"
        for kind, problem in _between(before, closing, after):
            yield after.warning(kind, f"{problem} ({where})")


def _between(
    before: Message, closing: Decimal | None, after: Message
) -> Iterator[tuple[WarningKind, str]]:
    opening = as_balance(after.opening_balance)
    days = days_between(before.closing_date, after.opening_date)
    if closing is None or opening is None:
        if days and days > LONGEST_QUIET:
            text = f"a statement may be missing: this starts {days} days after the one before"
            yield WarningKind.SEQUENCE, text
    elif closing != opening:
        if after.follows_a_page or before.precedes_a_page:
            return  # It has been reported as a missing page.
        text = (
            "a statement is missing, or two overlap: the opening balance is "
            f"{after.opening_balance}, but the statement before closes at "
            f"{plain(closing, before.currency)}"
        )
        yield WarningKind.SEQUENCE, text
    if _is_out_of_number(before, after):
        # If the entries of a missing statement cancel out, the balances chain but not the days.
        is_seamless = closing is not None and closing == opening and _leaves_no_day(before, after)
        text = f"the numbers do not chain: {_numbered(after)} comes after {_numbered(before)}"
        yield WarningKind.ASSUMPTION if is_seamless else WarningKind.SEQUENCE, text


def _leaves_no_day(before: Message, after: Message) -> bool:
    """Say whether a statement opens as the one before closes, or is the Monday's after a Friday."""
    days = days_between(before.closing_date, after.opening_date)
    if days is None or before.precedes_a_page or after.follows_a_page:
        return False
    is_friday = weekday(before.closing_date or "") == "FRI"
    return days <= 0 or (is_friday and days_between(before.closing_date, after.closing_date) == 3)


def _is_out_of_number(before: Message, after: Message) -> bool:
    if before.number is None or after.number is None or before.format != after.format:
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
