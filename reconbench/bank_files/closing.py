"""Finds the period's end, and the bank's and the books' balance on that day."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date, timedelta
from decimal import Decimal
from itertools import accumulate
from typing import NamedTuple

from reconbench.errors import InputError
from reconbench.readers.dates import weekday
from reconbench.readers.money import EXACT, plain, total
from reconbench.readers.records import FileWarning, Message, WarningKind
from reconbench.readers.tables.amounts import spelled_number
from reconbench.readers.tables.statements import BANK_TABLE
from reconbench.verifier.balances import (
    LONGEST_QUIET,
    booking_day,
    days_between,
    is_complete,
    shortfall,
)
from reconbench.verifier.periods.lines import TracedEntry, closing_date
from reconbench.verifier.periods.rendering import counted
from reconbench.verifier.periods.results import Reconciliation
from reconbench.verifier.periods.statement import set_balances, sum_of
from reconbench.verifier.wording import some


class BankBalance(NamedTuple):
    """The bank's balance at the period's end, and the stated one that it is worked out from."""

    amount: Decimal
    stated: str
    stated_on: str


def as_period_end(value: object) -> str | None:
    day = value.isoformat()[:10] if isinstance(value, date) else value
    if day is None or (isinstance(day, str) and weekday(day)):
        return day
    raise InputError(f"the period's end must be a date such as 2025-07-31, not {value!r:.40}")


def as_book_balance(value: object, decimal: str | None) -> Decimal | None:
    """Read a balance as a ledger's amount is read. `decimal` settles one such as 1,234."""
    if value is None:
        return None
    readings = {}
    if isinstance(value, str | int | Decimal) and not isinstance(value, bool):
        decimal = decimal if isinstance(value, str) else "point"
        try:
            readings = spelled_number(str(value).strip(), "balance", 0).readings
        except InputError:
            readings = {}
    chosen = readings.get({"point": ".", "comma": ","}.get(decimal or "", ""))
    values = set(map(Decimal, [chosen] if chosen else readings.values()))
    if len(values) > 1:
        raise InputError(f"the books' balance {value!r} can be read in two ways; give --decimal")
    if not values:
        raise InputError(f"the books' balance must be text such as '-1234.50', not {value!r:.40}")
    return values.pop()


def period_end(
    messages: Sequence[Message], traced: Sequence[TracedEntry], asked: str | None
) -> tuple[str, list[FileWarning]]:
    """Return the period's last day, and mark the lines that the bank booked after it."""
    dated, day_of = closing_date(messages) or "", _booked_on(messages)
    # No closing balance follows these, as in an advice.
    undated = [each for each in traced if not weekday(each.statement.closing_date or "")]
    last_entry = max((day_of(each) for each in undated if each.line), default="")
    if asked is None:
        if not (dated or last_entry):
            cause = "the statements have neither a closing balance nor a booked entry"
            raise InputError(cause)
        if last_entry <= dated:
            return dated, []
        text = "the last entries have no closing balance, so the period is taken to end with them"
        return last_entry, [FileWarning(WarningKind.ASSUMPTION, f"{text}, on {last_entry}")]
    first = opening_date(messages)
    if first and asked < first:
        raise InputError(f"the period's end, {asked}, is before the statements begin, on {first}")
    for each in traced:
        if each.line and not each.left_out and day_of(each) > asked:
            each.left_out = "later"
    if _reach(messages, asked):
        return asked, []
    text = f"the statements end on {dated or last_entry or 'no date'}, before the period does"
    return asked, [FileWarning(WarningKind.SEQUENCE, f"{text}, so later entries go unseen")]


def _booked_on(messages: Sequence[Message]) -> Callable[[TracedEntry], str]:
    """Return a function that gives the day from which the bank's balance holds an entry."""
    closed = {each.closing_date for each in messages if each.adds_up}

    def day_of(traced: TracedEntry) -> str:
        statement = traced.statement
        day = booking_day(traced.entry, statement)
        # If an earlier statement closed that day without the entry, it came later.
        if statement.adds_up and day in closed and day < (statement.closing_date or ""):
            return (date.fromisoformat(day) + timedelta(1)).isoformat()
        return day

    return day_of


def _reach(messages: Sequence[Message], end: str) -> bool:
    """Say whether the statements cover every weekday up to `end`."""
    for each in messages:
        days = days_between(each.closing_date, end)
        if days is None:
            continue
        # A table is dated by its last entry, so only its user knows how far it goes.
        if days <= (LONGEST_QUIET if each.type == BANK_TABLE else 0):
            return True
        uncovered = (date.fromisoformat(end) - timedelta(back) for back in range(days))
        if all(day.weekday() >= 5 for day in uncovered):
            return True
    return False


def opening_date(messages: Sequence[Message]) -> str | None:
    days = (each.opening_date for each in messages)
    return min((day for day in days if day and weekday(day)), default=None)


def unconfirmed(
    messages: Sequence[Message], traced: Sequence[TracedEntry]
) -> Iterator[FileWarning]:
    """Yield the lines that no statement books, or with no statement, the reports that omit some."""
    if not any(map(is_complete, messages)):
        for each in messages:
            if each.has_floor or (each.is_intraday and shortfall(each)):
                why = "those below its floor" if each.has_floor else "some, as its balances show"
                text = f"this report does not list every entry, but leaves out {why}"
                yield each.warning(WarningKind.SKIPPED_ENTRY, text)
                return
        return
    ids = [
        each.line["id"]
        for each in traced
        if each.line and not each.left_out and not is_complete(each.statement)
    ]
    if ids:
        text = f"advised by the bank, but booked in no statement: {some(ids)}"
        yield FileWarning(WarningKind.DOUBTFUL_ENTRY, text)


def bank_balance(
    messages: Sequence[Message], traced: Sequence[TracedEntry], end: str
) -> BankBalance | None:
    """Carry the closing balance that is nearest to the period's end to that day."""
    stated = [
        each for each in messages if each.closing_balance and weekday(each.closing_date or "")
    ]
    if not stated:
        return None
    # Of two on one day, a statement's comes before an interim report's, and then the later one.
    nearest = min(
        reversed(stated),
        key=lambda each: (abs(days_between(each.closing_date, end) or 0), not is_complete(each)),
    )
    day, balance = nearest.closing_date or "", nearest.closing_balance or ""
    amount = Decimal(balance)
    if day != end:
        (first, last), day_of = sorted((day, end)), _booked_on(messages)
        moved = total(
            each.line["amount"]
            for each in traced
            if each.line and each.left_out != "resent" and first < day_of(each) <= last
        )
        amount = EXACT.add(amount, moved) if day < end else EXACT.subtract(amount, moved)
    return BankBalance(amount, balance, day)


def close(
    report: Reconciliation,
    bank: BankBalance | None,
    given: Decimal | None,
    ledgers: str | None,
    settled: Sequence[Decimal],
) -> list[FileWarning]:
    """Enter the balances in the report's statement, and warn of what does not agree.

    `given` is the books' balance at the period's end, and `ledgers` that after the last row.
    `settled` has what each earlier report's settled groups still leave to book.
    """
    statement, currency, books = report["statement"], report["currency"], given
    # A ledger that is kept in another currency has its balance in that one too.
    is_converted = {row["currency"] in (None, currency) for row in report["rows"]} == {False}
    if books is None and ledgers is not None and not is_converted:
        books = EXACT.subtract(Decimal(ledgers), Decimal(statement["later_rows"]))
    set_balances(statement, bank and bank.amount, books, currency)
    if (untraced := statement["unexplained"]["untraced"]) and Decimal(untraced) in accumulate(
        reversed(settled), EXACT.add
    ):
        # The latest reports left just so much to book, and the books still lack it.
        statement["books"]["settled_differences"] = untraced
        set_balances(statement, bank and bank.amount, books, currency)
    statement["notes"] += _notes(report, bank, is_first=not settled)
    warnings = []
    if (untraced := statement["unexplained"]["untraced"]) and Decimal(untraced):
        text = (
            f"the bank's balance and the books' differ by {untraced.lstrip('-')} that no item "
            "explains: an item that was open before the period may be missing from the ledger"
        )
        warnings.append(FileWarning(WarningKind.BALANCE, text))
    if not settled and all(row["value_date"] > report["closing_date"] for row in report["rows"]):
        text = f"every row of the ledger is dated after the period's end, {report['closing_date']}"
        warnings.append(FileWarning(WarningKind.SEQUENCE, text))
    return warnings


def _notes(report: Reconciliation, bank: BankBalance | None, *, is_first: bool) -> Iterator[str]:
    """Yield what a reader must know of where the balances come from, or why one is absent."""
    statement, end = report["statement"], report["closing_date"]
    if bank is None:
        yield "The statements give no balance, so nothing shows that they have every entry."
    elif bank.stated_on != end:
        yield (
            f"The bank's balance is worked out from its closing balance of {bank.stated} on "
            f"{bank.stated_on}, and the entries in between."
        )
    if statement["books"]["balance"] is None:
        yield "The ledger gives no balance, so only its rows are checked. --book-balance gives one."
        if adjusted := statement["bank"]["adjusted"]:
            items = EXACT.add(sum_of(statement, "books"), sum_of(statement, "unexplained"))
            implied = plain(EXACT.subtract(Decimal(adjusted), items), report["currency"])
            yield f"By the bank's balance and these items, the books should stand at {implied}."
    if later := sum(row["value_date"] > end for row in report["rows"]):
        yield f"The books' balance leaves out {counted(later, 'row')} dated after {end}."
    age = days_between(report["opening_date"], end)
    earlier = [
        item
        for item in report["open"]
        if item["reason"] == "OUTSTANDING" and age is not None and item["age"] > age
    ]
    if is_first and earlier and statement["unexplained"]["untraced"] is None:
        yield (
            f"An earlier statement may have settled {counted(len(earlier), 'outstanding row')} "
            f"dated before {report['opening_date']}."
        )
