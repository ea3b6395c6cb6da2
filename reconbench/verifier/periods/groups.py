"""Decide whether a group of rows and lines balances, and its flag if it does not."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from reconbench.verifier.periods.items import Period, PeriodItem

Balance = Literal["exact", "fee", "discount", "terms", "amount_tolerance", "fx_tolerance"]

# Of more rows, none is tried as the duplicate in a payment on terms, which takes quadratic time.
_MOST_ROWS_ON_TERMS = 200


class Sums(NamedTuple):
    """The totals that decide whether some rows and lines balance."""

    rows: int
    # The rows' sum if every discount is taken.
    discounted: int
    lines: int
    # How many rows are converted, and the sum of their unsigned amounts.
    converted_rows: int = 0
    converted_size: int = 0
    # The different amounts that the party's terms expect of the line. They decide if there is one.
    expected: tuple[int, ...] = ()

    @property
    def is_off_terms(self) -> bool:
        return len(self.expected) == 1 and self.lines != self.expected[0]

    @property
    def difference(self) -> int:
        return self.lines - self.rows

    def less(self, item: PeriodItem) -> "Sums":
        """Return the totals without one of the items."""
        if not item.is_row:
            return self._replace(lines=self.lines - item.amount, expected=())
        return Sums(
            self.rows - item.amount,
            self.discounted - item.discounted,
            self.lines,
            self.converted_rows - item.is_converted,
            self.converted_size - abs(item.amount) * item.is_converted,
        )


def sums_of(rows: Iterable[PeriodItem], lines: Iterable[PeriodItem]) -> Sums:
    booked = discounted = paid = converted_rows = converted_size = 0
    for row in rows:
        booked += row.amount
        discounted += row.discounted
        if row.is_converted:
            converted_rows += 1
            converted_size += abs(row.amount)
    for line in lines:
        paid += line.amount
    return Sums(booked, discounted, paid, converted_rows, converted_size)


def sums_on_terms(rows: list[PeriodItem], lines: list[PeriodItem], period: Period) -> Sums:
    """Return the totals, with what the party's terms expect if the period has a history."""
    sums = sums_of(rows, lines)
    return sums._replace(expected=period.history.expected(rows, lines)) if period.history else sums


def balance(sums: Sums, period: Period, *, tolerant: bool) -> Balance | None:
    """Say how the sums balance: exactly, or by which allowance. None means that they don't.

    The two tolerances count only if `tolerant`, which is so in pass 1 and the schedule pass alone.
    """
    difference = sums.lines - sums.rows
    if len(sums.expected) == 1:
        return None if sums.is_off_terms else "terms" if difference else "exact"
    if not difference:
        return "exact"
    if -difference in period.fees and sums.lines * sums.rows > 0:
        return "fee"
    if sums.lines == sums.discounted:
        return "discount"
    if not tolerant:
        return None
    if sums.converted_rows and "fx_tolerance" not in period.without:
        is_within = abs(difference) <= period.fx_tolerance * sums.converted_size
        return "fx_tolerance" if is_within else None
    is_within = abs(difference) <= period.tolerance and "amount_tolerance" not in period.without
    return "amount_tolerance" if is_within else None


@dataclass(slots=True, eq=False)
class ItemGroup:
    """Rows and lines that belong together.

    `by` names the last pass that added to it. `short_flag` is set if it does not balance.
    """

    rows: list[PeriodItem]
    lines: list[PeriodItem]
    by: str
    sums: Sums
    short_flag: str | None = None

    @property
    def is_tolerant(self) -> bool:
        """Tell whether it is a group whatever its amounts, so that the tolerances apply."""
        return self.by in ("reference", "schedule")


def duplicate_item(group: ItemGroup, period: Period) -> PeriodItem | None:
    """Return one of two equal amounts on one side, without which the group would balance."""
    for side in (group.lines, group.rows):
        counts = Counter(item.amount for item in side)
        for item in reversed(side):
            if counts[item.amount] > 1 and balance(
                _less(group, item, period), period, tolerant=True
            ):
                return item
    return None


def _less(group: ItemGroup, item: PeriodItem, period: Period) -> Sums:
    """Return a group's totals without one item."""
    if not period.history or len(group.lines) - (not item.is_row) != 1:
        return group.sums.less(item)
    if item.is_row and len(group.rows) > _MOST_ROWS_ON_TERMS:
        return group.sums.less(item)._replace(expected=group.sums.expected)
    rows, lines = ([it for it in side if it is not item] for side in (group.rows, group.lines))
    return sums_on_terms(rows, lines, period)


def short_flag(group: ItemGroup, period: Period) -> str | None:
    """Return the flag of a group of pass 1 that does not balance, or None if it does."""
    if balance(group.sums, period, tolerant=True):
        return None
    if "RETURNED" not in period.without and any(line.is_return for line in group.lines):
        return "RETURNED"
    if "DUPLICATE" not in period.without and duplicate_item(group, period):
        return "DUPLICATE"
    if "FX_CONVERSION_ERROR" not in period.without and group.sums.converted_rows:
        return "FX_CONVERSION_ERROR"
    return "AMOUNT_MISMATCH"
