"""Holds a table's amounts against its own running balance, balance rows and totals."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal, localcontext
from heapq import merge
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

from reconbench.errors import InputError
from reconbench.readers.money import EXACT, negated, plain
from reconbench.readers.records import FileWarning, WarningKind, quoted
from reconbench.readers.tables.rows import Cells, ParsedTable
from reconbench.readers.tables.summaries import Role, Summary

# A row, and how far the running balance moves with it.
Step = tuple[Cells, Decimal]

_ZERO = Decimal(0)
# A total may sum the rows since any of this many headings and totals above it.
_NESTED_TOTALS = 30
_IS_NET = re.compile(r"net|netto", re.IGNORECASE).match


def balance_steps(table: ParsedTable) -> list[list[Step]]:
    """Return the steps of the running balance, downward and upward as far as the dates allow."""
    rows = [row for row in table.rows if row.get("balance")]
    openings = [
        opening
        for each in table.summaries
        if each.role is Role.OPENING and (opening := each.values.get("balance")) is not None
    ]
    found = []
    for run, start in ((rows, openings[:1]), (rows[::-1], openings[-1:])):
        if run and _day(run[0]) <= _day(run[-1]):
            balances = [*start, *(Decimal(row["balance"]) for row in run)]
            moves = [EXACT.subtract(after, before) for before, after in pairwise(balances)]
            found.append(list(zip(run[len(run) - len(moves) :], moves, strict=True)))
    return found


def _day(row: Cells) -> str:
    return row.get("booking_date") or row["value_date"]


def best_reading(table: ParsedTable, readings: Sequence[Callable[[Cells], Decimal]]) -> int | None:
    """Return the first of the readings that explain the most steps, if that is over half."""
    best, most = None, 0
    runs = [[step for step in steps if amount_of(step[0])] for steps in balance_steps(table)]
    for at, reading in enumerate(readings):
        for steps in runs:
            explained = sum(reading(row) == move for row, move in steps)
            if explained > max(most, len(steps) // 2):
                best, most = at, explained
    return best


def amount_of(row: Cells) -> Decimal:
    return Decimal(row["amount"])


def against_amount(row: Cells) -> Decimal:
    return Decimal(row["amount"]).copy_negate()


def turn(table: ParsedTable, column: str) -> None:
    """Give a column the opposite signs."""
    for row in table.rows:
        if row.get(column) and Decimal(row[column]):
            row[column] = negated(row[column])
    for each in table.summaries:
        if column in each.values:
            each.values[column] = each.values[column].copy_negate()


def sign_by_balance(table: ParsedTable) -> bool:
    """Sign amounts that have no sign, if the running balance falls by some. Say whether it did."""
    fitting = [
        steps
        for steps in balance_steps(table)
        if steps and all(move.copy_abs() == amount_of(row) for row, move in steps)
    ]
    if not fitting or any(all(move >= 0 for _, move in steps) for steps in fitting):
        return False
    steps = fitting[0]
    if len(steps) < len(table.rows):
        signed = {id(row) for row, _ in steps}
        rows = zip(table.lines, table.rows, strict=True)
        raise InputError(
            "no amount has a sign. The running balance shows that some are payments, but not "
            "which way this row goes. Add a row 'Opening balance' with the balance before it, or "
            f"if all are payments, add: {table.header.option('debit', 'amount')}",
            line=next(line for line, row in rows if id(row) not in signed),
        )
    for row, move in steps:
        row["amount"] = negated(row["amount"]) if move < 0 else row["amount"]
    return True


def add_fees(table: ParsedTable) -> None:
    """Take a column of fees off the amounts, unless they hold it already. It becomes `charges`."""
    positions, mapped = table.header.positions, table.header.options.columns
    column = next((each for each in ("fee", "charges") if each in positions), None)
    rows = [row for row in table.rows if column and row[column] and Decimal(row[column])]
    if not (column and rows):
        return
    # Some banks write a fee with a minus, and a fee that is paid back with the other sign.
    usual = 1 if 2 * sum(row[column][0] == "-" for row in rows) < len(rows) else -1

    def fee_of(row: Cells) -> Decimal:
        return EXACT.multiply(Decimal(row[column] or 0), usual)

    def with_fee(row: Cells) -> Decimal:
        return EXACT.subtract(amount_of(row), fee_of(row))

    is_extra = None if column in mapped else _fee_is_extra(table, fee_of, with_fee)
    name = quoted(table.header.name(column))
    if is_extra is None:
        is_extra = column == "fee"
        if is_extra and column not in mapped:
            table.contents.warn(
                WarningKind.DOUBTFUL_ENTRY,
                table.header.line,
                f"no balance shows whether the amounts hold the fees under {name}, so these are "
                f"taken off. If that is right, add {table.header.option('fee', column)}, and if "
                f"not, {table.header.option('charges', column)}",
            )
    elif is_extra:
        text = f"the fees under {name} are taken off the amounts, as the table's own figures show"
        table.contents.warn(WarningKind.ASSUMPTION, table.header.line, text)
    table.has_all_amounts = table.has_all_amounts and not is_extra
    for row in rows:
        fee, is_only_a_fee = fee_of(row), not amount_of(row)
        if is_extra:
            row["amount"] = plain(with_fee(row))
        row["charges"] = plain(fee) if fee > 0 and not is_only_a_fee else ""
        if is_extra and is_only_a_fee:
            row["type"] = "fee"


def _fee_is_extra(
    table: ParsedTable, fee_of: Callable[[Cells], Decimal], with_fee: Callable[[Cells], Decimal]
) -> bool | None:
    """Tell by the running balance, or by a column of net or gross amounts."""
    votes: Counter[bool] = Counter()
    shown = [(row, Decimal(row["net"])) for row in table.rows if row.get("net")]
    for row, move in (*shown, *(step for steps in balance_steps(table) for step in steps)):
        if fee_of(row) and move in (amount_of(row), with_fee(row)):
            votes[move != amount_of(row)] += 1
    if votes:
        return votes[True] > votes[False]
    return (
        False
        if "amount" in table.header.positions and _IS_NET(table.header.name("amount"))
        else None
    )


def drop_other_balance(table: ParsedTable) -> None:
    """Pass over a ledger's `Balance` that is each row's own, still due, or in another currency."""
    header, rows = table.header, [row for row in table.rows if row.get("balance")]
    if table.kind.is_statement or not rows:
        return
    runs = balance_steps(table)
    if any(amount_of(row) == move for steps in runs for row, move in steps):
        return
    is_foreign = header.currency_of("balance") not in (None, rows[0]["currency"])
    is_copy = all(Decimal(row["balance"]).copy_abs() in (0, abs(amount_of(row))) for row in rows)
    is_labelled = any(each.role is Role.OPENING for each in table.summaries)
    if is_foreign or (not is_labelled and (is_copy or (len(rows) > 2 and runs))):
        del header.positions["balance"]
        for each in table.rows:
            each.pop("balance", None)
        table.summaries = [each for each in table.summaries if each.role is Role.TOTAL]


class _Shown(NamedTuple):
    """A running balance, with its row's amount and the sum of the amounts up to that row."""

    balance: Decimal
    amount: Decimal
    moved: Decimal


class _Turnover(NamedTuple):
    received: Decimal
    paid: Decimal


class _Stated(NamedTuple):
    """A balance row, with the opening balance that it implies and the turnover up to it."""

    role: Role
    line: int
    opening: Decimal
    turnover: Decimal


class AccountBalances:
    """Takes one account's rows and summaries in the file's order, and finds its two balances."""

    def __init__(self) -> None:
        self.days: dict[str, None] = {}
        self._turnover = _Turnover(_ZERO, _ZERO)
        self._first: _Shown | None = None
        self._last: _Shown | None = None
        # How many more balances follow from the row above than from the row below.
        self._downward = 0
        # Each balance counts 1 after a row and -1 before one. In any order, only the ends remain.
        self._ends: dict[Decimal, int] = {}
        self._summaries: list[tuple[Summary, _Turnover]] = []

    @property
    def moved(self) -> Decimal:
        return EXACT.subtract(*self._turnover)

    @property
    def is_newest_first(self) -> bool:
        days = list(self.days)
        return self._downward < 0 if self._downward else days[:1] > days[-1:]

    def add(self, day: str, amount: Decimal, shown: str | None) -> None:
        self.days[day] = None
        received, paid = self._turnover
        if amount > 0:
            self._turnover = _Turnover(EXACT.add(received, amount), paid)
        else:
            self._turnover = _Turnover(received, EXACT.subtract(paid, amount))
        if shown:
            self._show(Decimal(shown), amount)

    def add_summary(self, summary: Summary) -> None:
        self._summaries.append((summary, self._turnover))

    def _show(self, balance: Decimal, amount: Decimal) -> None:
        if self._last:
            step = EXACT.subtract(balance, self._last.balance)
            self._downward += (step == amount) - (step == self._last.amount.copy_negate())
        self._last = _Shown(balance, amount, self.moved)
        self._first = self._first or self._last
        for end, count in ((balance, 1), (EXACT.subtract(balance, amount), -1)):
            if left := self._ends.pop(end, 0) + count:
                self._ends[end] = left

    def opening_and_closing(self) -> tuple[Decimal, Decimal] | None:
        """Return the balances as the table states them, so they need not add up."""
        opening, closing = self.running() or (None, None)
        with localcontext(EXACT):
            for each in sorted(self._stated(), key=lambda each: each.turnover):
                if each.role is Role.OPENING and not each.turnover:
                    opening = each.opening
                elif each.role is Role.CLOSING:
                    closing = each.opening + self.moved
            if opening is not None:
                return opening, opening + self.moved if closing is None else closing
            return None if closing is None else (closing - self.moved, closing)

    @property
    def states_a_balance(self) -> bool:
        """Whether a row is labelled as the opening or closing balance."""
        return any(each.role is not Role.BALANCE for each in self._stated())

    def _stated(self) -> Iterator[_Stated]:
        none, whole, is_upward = _Turnover(_ZERO, _ZERO), self._turnover, self.is_newest_first
        for summary, before in self._summaries:
            if summary.role is Role.TOTAL or summary.balance is None:
                continue
            if before in (none, whole):  # A report may give both balances at its top or its foot.
                if summary.role is Role.BALANCE:
                    continue
                before = none if summary.role is Role.OPENING else whole
            elif is_upward:
                before = _Turnover(whole.received - before.received, whole.paid - before.paid)
            opening = summary.balance - before.received + before.paid
            yield _Stated(summary.role, summary.line, opening, sum(before, _ZERO))

    def running(self) -> tuple[Decimal, Decimal] | None:
        """Return the opening and closing balance by the running balance alone."""
        first, last, moved = self._first, self._last, self.moved
        if not (first and last):
            return None
        with localcontext(EXACT):
            if sorted(self._ends.values()) == [-1, 1]:
                opening, closing = sorted(self._ends, key=self._ends.__getitem__)
                if closing - opening == moved:
                    return opening, closing
            if self.is_newest_first:
                opening = last.balance - last.amount - (moved - last.moved)
                return opening, first.balance + first.moved - first.amount
            return first.balance - first.moved, last.balance + moved - last.moved

    def faults(self, *, checks_totals: bool) -> Iterator[FileWarning]:
        """Yield the summaries that the rows do not bear out, since a row may be missing."""
        with localcontext(EXACT):
            balances = self.opening_and_closing()
            stated = list(self._stated())
            opening = balances[0] if balances else stated[0].opening if stated else None
            # A wrong closing balance is reported with the account.
            is_even = not balances or balances[1] - balances[0] == self.moved
            lines = [each.line for each in stated if each.opening != opening and is_even]
            found = [(line, "this balance does not follow from the rows") for line in lines[:1]]
            if checks_totals:
                found += self._wrong_totals(opening or _ZERO)
        return (FileWarning(WarningKind.BALANCE, text, line) for line, text in found)

    def _wrong_totals(self, opening: Decimal) -> Iterator[tuple[int, str]]:
        start, end = _Turnover(_ZERO, _ZERO), self._turnover
        marks = [start, *(before for _, before in self._summaries), end]
        for at, (summary, here) in enumerate(self._summaries, 1):
            if summary.role is not Role.TOTAL or not summary.amounts:
                continue
            spans = [(each, here) for each in marks[max(at - _NESTED_TOTALS, 0) : at]]
            sums = {_ZERO}
            for first, last in (*spans, (start, here), (here, marks[at + 1]), (start, end)):
                received, paid = last.received - first.received, last.paid - first.paid
                net = received - paid
                sums |= {received, paid, abs(net), received + paid, abs(opening + net)}
                sums |= {received + abs(opening), paid + abs(opening)}
            if odd := [amount for amount in summary.amounts if abs(amount) not in sums]:
                text = f"this row is left out as a total, but {odd[0]} is no sum of the other rows"
                yield summary.line, text


def in_file_order(table: ParsedTable) -> Iterator[tuple[int, Cells | Summary]]:
    rows: Iterator[tuple[int, Cells | Summary]] = zip(table.lines, table.rows, strict=True)
    summaries = sorted(((each.line, each) for each in table.summaries), key=itemgetter(0))
    return merge(rows, summaries, key=itemgetter(0)) if summaries else rows
