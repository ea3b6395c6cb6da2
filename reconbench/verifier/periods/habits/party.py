"""One party's receipts or payments, with each habit learned when it is first asked for."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TypeVar

from reconbench.verifier.periods.habits.catalogue import MANY, series_of
from reconbench.verifier.periods.habits.precedents import Direction, Precedent
from reconbench.verifier.periods.habits.quotes import QuotedRows, Quotes, learn_quotes
from reconbench.verifier.periods.habits.schedules import (
    DatedRow,
    Payday,
    Schedules,
    learn_schedules,
    waits_for,
)
from reconbench.verifier.periods.habits.terms import EARLY, LONGEST_LAG, Payment, Row, Terms
from reconbench.verifier.periods.habits.terms_search import learn_terms
from reconbench.verifier.periods.items import Period, PeriodItem, total
from reconbench.verifier.periods.steps import MOST_STEPS, OutOfStepsError, StepBudget

Found = TypeVar("Found")
Items = list[PeriodItem]

# The amount of such a group is known to be wrong.
_SILENT_ON_TERMS = frozenset(("AMOUNT_MISMATCH", "DUPLICATE"))


class Party:
    """A party in one direction, which has precedents.

    `rows` has each of its rows with the day of the line that settled it. For a row of the period,
    that is a day after all others.
    """

    def __init__(
        self,
        period: Period,
        direction: Direction,
        precedents: list[Precedent],
        rows: dict[PeriodItem, int],
        *,
        goes_both_ways: bool,
    ) -> None:
        self.direction = direction
        self.sign = direction[1]
        self.precedents = precedents
        # The sorts of habit whose search reached its limit of steps.
        self.unsearched: set[str] = set()
        # The day, the amount and the rows' total of each of its payments in the period, in order.
        self.payments_now: list[tuple[int, int, int]] = []
        self._period = period
        self._rows = rows
        self._goes_both_ways = goes_both_ways
        self._shares: dict[tuple[PeriodItem, int], int] = {}
        self._expected: dict[object, tuple[int, ...]] = {}

    @cached_property
    def name(self) -> str:
        """Its name, or else its account, as the latest precedent writes it."""
        (name, _), period = self.direction[0], self._period
        names = [
            row.name_in_text or period.row_fields(row)["party" if name else "party_account"]
            for row in self.precedents[0].rows
        ]
        return min(filter(None, names))

    def within_limit(self, sort: str, search: Callable[[StepBudget], Found]) -> Found | None:
        try:
            return search(StepBudget(MOST_STEPS))
        except OutOfStepsError:
            self.unsearched.add(sort)
            return None

    @cached_property
    def quotes(self) -> Quotes | None:
        if "quote" in self._period.without:
            return None
        return learn_quotes(self.precedents, self._period)

    @cached_property
    def quoted_rows(self) -> QuotedRows | None:
        period = self._period
        rows = (row for row in self._rows if period.is_present(row) and not row.lacks_rate)
        return self.quotes and QuotedRows(self.quotes, rows, period)

    def has(self, row: PeriodItem) -> bool:
        return row in self._rows

    def is_scheduled(self, row: PeriodItem) -> bool:
        """Tell whether a schedule of this direction covers one of the party's rows."""
        is_foreign = row.is_converted or row.lacks_rate
        return not is_foreign and ((row.amount >= 0) == (self.sign > 0) or not self._goes_both_ways)

    def dated(self, row: PeriodItem) -> DatedRow:
        size = -(-self.sign * row.amount // self._period.unit)
        return DatedRow(row.day, size, series_of(row.reference))

    def _paydays(self, dated: dict[PeriodItem, DatedRow], steps: StepBudget) -> Iterator[Payday]:
        """Yield the precedents with the rows that were open at each, going back in time."""
        settling = sorted(dated, key=self._rows.__getitem__)
        open_rows: Items = []
        for line, rows, _ in self.precedents:
            while settling and self._rows[settling[-1]] >= line.day:
                open_rows.append(settling.pop())
            steps.take(len(open_rows))
            open_rows, paid = [row for row in open_rows if row.day <= line.day], set(rows)
            left = [dated[row] for row in open_rows if row not in paid]
            yield Payday(line.day, [dated.get(row) or self.dated(row) for row in rows], left)

    @cached_property
    def schedules(self) -> Schedules | None:
        if "schedule" in self._period.without or len(self.precedents) < MANY:
            return None
        dated = {row: self.dated(row) for row in self._rows if self.is_scheduled(row)}
        waits = waits_for(dated.values(), self._period.without)
        return self.within_limit(
            "schedule", lambda steps: learn_schedules(self._paydays(dated, steps), waits, steps)
        )

    def _minor(self, amount: int) -> int:
        return self.sign * amount // self._period.minor_unit

    def _priced(self, rows: Sequence[PeriodItem], line: PeriodItem) -> tuple[Row, ...]:
        return tuple(
            [Row(self._minor(r.amount), line.day - r.day, series_of(r.reference)) for r in rows]
        )

    def _is_in_minor_units(self, items: Sequence[PeriodItem]) -> bool:
        unit = self._period.minor_unit
        return unit == 1 or not any(item.amount % unit for item in items)

    @cached_property
    def _payments_before(self) -> list[tuple[int, int, int]]:
        """The precedents, in the form of `payments_now`."""
        return [(line.day, line.amount, total(rows)) for line, rows, _ in self.precedents[::-1]]

    @cached_property
    def _payments(self) -> tuple[Payment, ...]:
        """The precedents that say something of terms, the latest first."""
        totals = [self._minor(each[2]) for each in self._payments_before[::-1]]
        return tuple(
            Payment(
                tuple(sorted(self._priced(rows, line))),
                self._minor(line.amount),
                tuple(totals[after : after + LONGEST_LAG]),
            )
            for after, (line, rows, flags) in enumerate(self.precedents, 1)
            if _SILENT_ON_TERMS.isdisjoint(flags) and self._is_in_minor_units([line, *rows])
        )

    def _terms_before(self, skipped: int) -> Terms | None:
        """Return the terms that counted before the latest precedents."""
        period = self._period
        if "terms" in period.without or len(self.precedents) < skipped + MANY:
            return None
        payments, unit = self._payments[skipped:], period.unit // period.minor_unit
        return self.within_limit("terms", lambda _: learn_terms(payments, unit, period.without))

    @cached_property
    def _counting_terms(self) -> Terms | None:
        return self._terms_before(0)

    @property
    def terms(self) -> Terms | None:
        """The terms that count, unless they are zero."""
        terms = self._counting_terms
        return None if not terms or terms.are_zero else terms

    @property
    def pays_in_full(self) -> bool:
        return bool(self._counting_terms and self._counting_terms.are_zero)

    @cached_property
    def broken_terms(self) -> Terms | None:
        """The terms that counted last, if they broke."""
        if self._counting_terms:
            return None
        for skipped in range(1, MANY + 1):
            if "terms" in self.unsearched:
                break
            if (terms := self._terms_before(skipped)) and not terms.are_zero:
                return terms
        return None

    def _earlier(self, line: PeriodItem) -> tuple[int, ...]:
        """Return the totals of the payments before a line of the period, the latest first."""
        payments = []
        for each in (self._payments_before, self.payments_now):
            end = bisect_left(each, (line.day, line.amount))
            payments += each[max(end - LONGEST_LAG, 0) : end]
        return tuple([self._minor(each[2]) for each in sorted(payments)[::-1][:LONGEST_LAG]])

    def expected(self, rows: Sequence[PeriodItem], line: PeriodItem) -> tuple[int, ...]:
        """Return the different amounts that its terms expect of a line for these rows."""
        if not (terms := self.terms) or not self._is_in_minor_units(rows):
            return ()
        key = self._priced(rows, line), self._earlier(line) if terms.have_reserve else ()
        if key not in self._expected:
            unit = self.sign * self._period.minor_unit
            self._expected[key] = tuple([unit * amount for amount in terms.amounts(*key)])
        return self._expected[key]

    def shares(self, rows: Items, line: PeriodItem, most: int) -> tuple[list[int], int, int]:
        """Return each row's share of a line on terms, the sum that shares must make, and a slack.

        The slack covers the rounding of `most` rows, so `expected` must confirm a sum.
        """
        if not self.terms:
            return [self._minor(row.amount) for row in rows], self._minor(line.amount), 0
        keys = [(row, bisect_left(EARLY, line.day - row.day)) for row in rows]
        if new := [key for key in keys if key not in self._shares]:
            shares = self.terms.row_shares(self._priced([row for row, _ in new], line))
            self._shares.update(zip(new, shares, strict=True))
        rest = self._minor(line.amount) - self.terms.line_share(self._earlier(line))
        return [self._shares[key] for key in keys], rest, self.terms.rounding(most)
