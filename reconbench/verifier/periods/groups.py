"""Decide whether a group of rows and lines balances, and its flag if it does not."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from reconbench.verifier.periods.items import Period, PeriodItem

Balance = Literal["exact", "fee", "discount", "amount_tolerance", "fx_tolerance"]


class Sums(NamedTuple):
    """The totals that decide whether some rows and lines balance."""

    rows: int
    # The rows' sum if every discount is taken.
    discounted: int
    lines: int
    # How many rows are converted, and the sum of their unsigned amounts.
    converted_rows: int = 0
    converted_size: int = 0

    @property
    def difference(self) -> int:
        return self.lines - self.rows

    def less(self, item: PeriodItem) -> "Sums":
        """Return the totals without one of the items."""
        if not item.is_row:
            return self._replace(lines=self.lines - item.amount)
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


def balance(sums: Sums, period: Period, *, tolerant: bool) -> Balance | None:
    """Say how the sums balance: exactly, or by which allowance. None means that they don't.

    The two tolerances count only if `tolerant`, which is so in pass 1 alone.
    """
    difference = sums.lines - sums.rows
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


def duplicate_item(group: ItemGroup, period: Period) -> PeriodItem | None:
    """Return one of two equal amounts on one side, without which the group would balance."""
    for side in (group.lines, group.rows):
        counts = Counter(item.amount for item in side)
        for item in reversed(side):
            if counts[item.amount] > 1 and balance(group.sums.less(item), period, tolerant=True):
                return item
    return None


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
