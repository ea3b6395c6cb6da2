"""Decide whether a group of rows and lines balances, and which flags it gets."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Literal, NamedTuple

from reconbench.readers.identifiers import is_iban
from reconbench.verifier.periods.items import Period, PeriodItem
from reconbench.verifier.periods.parties import AgreementIndex, PartyKey, differ
from reconbench.verifier.periods.steps import StepBudget, search_each

Balance = Literal["exact", "fee", "discount", "amount_tolerance", "fx_tolerance"]

# Up to so many parties in a group, it is quickest to compare a line with each.
_FEW = 30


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


def lines_to_other_payees(group: ItemGroup) -> list[PeriodItem]:
    """Return the debit lines that differ from every row, in account or in name."""
    # A debit as booked, which is before its charges were taken out.
    debits = [line for line in group.lines if line.amount < line.charges and not line.is_return]
    if not debits:
        return []
    ours = {row.party for row in group.rows}
    others = _differing_from_all(list({line.party for line in debits} - ours), ours)
    return [line for line in debits if line.party in others]


def _differing_from_all(payees: list[PartyKey], ours: set[PartyKey]) -> set[PartyKey]:
    if len(ours) <= _FEW:
        return {payee for payee in payees if all(differ(payee, own) for own in ours)}
    # In a large payment run, only two sorts of row can fail to differ from a payee: one that agrees
    # with it, and one with nothing to compare. The latter depends only on whether the row has a
    # name and on its kind of account, so one row of each such kind will do.
    index = AgreementIndex(ours)
    kinds = {(not own.name, not own.account, is_iban(own.account)): own for own in ours}

    def differs(payee: PartyKey, steps: StepBudget) -> bool:
        return all(
            differ(payee, own) for own in chain(kinds.values(), index.agreeing(payee, steps))
        )

    # A payee that can't be confirmed within the limit is flagged, so that someone looks.
    found = zip(payees, search_each(payees, differs), strict=True)
    return {payee for payee, is_other in found if is_other is not False}


def lines_outside_window(group: ItemGroup, period: Period) -> list[PeriodItem]:
    """Return the lines that are in the window of none of the rows."""
    days = sorted({row.day for row in group.rows})
    return [
        line
        for line in group.lines
        if bisect_left(days, line.day - period.latest)
        == bisect_right(days, line.day - period.earliest)
    ]


def flags_of(group: ItemGroup, period: Period) -> list[str]:
    """Return a finished group's flags, in the order of the answer."""
    flags = [group.short_flag] if group.short_flag else []
    if lines_to_other_payees(group):
        flags.append("BENEFICIARY_MISMATCH")
    if lines_outside_window(group, period):
        flags.append("VALUE_DATE_MISMATCH")
    return [flag for flag in flags if flag not in period.without]
