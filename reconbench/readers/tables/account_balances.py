"""Finds a table's opening and closing balance, and checks its balances and totals."""

from collections.abc import Iterator
from decimal import Decimal, localcontext
from heapq import merge
from itertools import product
from operator import itemgetter
from typing import NamedTuple

from reconbench.readers.dates import weekday
from reconbench.readers.money import EXACT
from reconbench.readers.records import FileWarning, WarningKind
from reconbench.readers.tables.rows import Cells, ParsedTable
from reconbench.readers.tables.summaries import Role, Summary

_ZERO = Decimal(0)
# A total may sum the rows since any of this many headings and totals above it.
_NESTED_TOTALS = 30


class _Shown(NamedTuple):
    """A running balance, with its row's amount and the sum of the amounts up to that row."""

    balance: Decimal
    amount: Decimal
    moved: Decimal
    day: str


class _Turnover(NamedTuple):
    received: Decimal
    paid: Decimal

    def plus(self, amount: Decimal) -> "_Turnover":
        if amount > 0:
            return _Turnover(EXACT.add(self.received, amount), self.paid)
        return _Turnover(self.received, EXACT.subtract(self.paid, amount))


_NO_TURNOVER = _Turnover(_ZERO, _ZERO)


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
        self._turnover = self._left_out = _NO_TURNOVER
        self._count = self._count_shown = 0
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

    @property
    def closing_day(self) -> str | None:
        """The last row's day, or that of a closing row if it is later."""
        stated = (each.day for each, _ in self._summaries if each.day and weekday(each.day))
        return max((*self.days, *stated), default=None)

    def add(self, day: str, amount: Decimal, shown: str | None) -> None:
        self.days[day] = None
        self._turnover = self._turnover.plus(amount)
        self._count += 1
        if shown:
            self._show(Decimal(shown), amount, day)

    def leave_out(self, amount: Decimal) -> None:
        """Note a pending or cancelled row, which a total may count or not."""
        self._left_out = self._left_out.plus(amount)

    def add_summary(self, summary: Summary) -> None:
        self._summaries.append((summary, self._turnover))

    def _show(self, balance: Decimal, amount: Decimal, day: str) -> None:
        last, self._count_shown = self._last, self._count_shown + 1
        if last and (last.balance, last.day) == (balance, day):
            # Some banks give each row its day's closing balance, so the day is one step.
            self._count_ends(last.balance, last.amount, -1)
            amount = EXACT.add(amount, last.amount)
            self._first = None if self._first is last else self._first
        elif last:
            step = EXACT.subtract(balance, last.balance)
            self._downward += (step == amount) - (step == last.amount.copy_negate())
        self._last = _Shown(balance, amount, self.moved, day)
        self._first = self._first or self._last
        self._count_ends(balance, amount, 1)

    def _count_ends(self, balance: Decimal, amount: Decimal, times: int) -> None:
        for end, count in ((balance, times), (EXACT.subtract(balance, amount), -times)):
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

    def states(self, role: Role) -> bool:
        return any(each.role is role for each in self._stated())

    def _stated(self) -> list[_Stated]:
        whole, is_upward = self._turnover, self.is_newest_first
        found: list[_Stated] = []
        for summary, before in self._summaries:
            role, balance = summary.role, summary.balance
            if role in (Role.TOTAL, Role.AVAILABLE) or balance is None:
                continue
            if is_upward:
                before = _Turnover(whole.received - before.received, whole.paid - before.paid)
            if before in (_NO_TURNOVER, whole):
                # A cash book ends with the balance that it brings down into the next month.
                is_second = role is Role.OPENING and any(each.role is role for each in found)
                if role is Role.BALANCE or (is_second and not is_upward):
                    role = Role.CLOSING if before == whole else Role.OPENING
                # A report may give both balances at its top or its foot.
                before = _NO_TURNOVER if role is Role.OPENING else whole
            moved = before.received - before.paid
            # It carries its closing balance down on the other side, so that both sides are equal.
            is_sided = not summary.cells.get("balance") and not summary.cells.get("amount")
            if is_sided and summary.amounts and found and -balance == found[0].opening + moved:
                balance = -balance
            found.append(_Stated(role, summary.line, balance - moved, sum(before, _ZERO)))
        return found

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
        """Yield the balances and totals that the rows do not bear out. A row may be missing."""
        found: list[tuple[int | None, str]] = []
        with localcontext(EXACT):
            balances, stated = self.opening_and_closing(), self._stated()
            opening = balances[0] if balances else stated[0].opening if stated else None
            # A wrong closing balance is reported with the account.
            if not balances or balances[1] - balances[0] == self.moved:
                lines = [each.line for each in stated if each.opening != opening]
                found += [
                    (line, "this balance does not follow from the rows") for line in lines[:1]
                ]
                has_jumps = len(self._ends) > 2 and self._count_shown == self._count
                if has_jumps or self.running() not in (None, balances):
                    found.append((None, "the running balance does not follow from the rows"))
            if checks_totals:
                found += self._wrong_totals(opening or _ZERO)
        return (FileWarning(WarningKind.BALANCE, text, line) for line, text in found)

    def _wrong_totals(self, opening: Decimal) -> Iterator[tuple[int, str]]:
        start, end = _NO_TURNOVER, self._turnover
        marks = [start, *(before for _, before in self._summaries), end]
        for at, (summary, here) in enumerate(self._summaries, 1):
            if summary.role is not Role.TOTAL or not summary.amounts:
                continue
            spans = [(each, here) for each in marks[max(at - _NESTED_TOTALS, 0) : at]]
            spans += [(start, here), (here, marks[at + 1]), (start, end)]
            sums = {_ZERO, Decimal(self._count)}
            for (first, last), more in product(spans, (start, self._left_out)):
                received = last.received - first.received + more.received
                paid = last.paid - first.paid + more.paid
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
