"""Run the schedule pass for one party: give each day's lines the rows that are due.

A party may hold a row back in a dispute. Such a line is sought among the rows that are due, less a
few, because a search through all sums of its open rows would find too many by chance.
"""

from bisect import insort
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from math import comb
from typing import NamedTuple

from reconbench.verifier.periods.groups import balance, sums_on_terms
from reconbench.verifier.periods.habits.party import Items, Party
from reconbench.verifier.periods.habits.schedules import Schedules, agreed_rows
from reconbench.verifier.periods.items import Period, PeriodItem, total
from reconbench.verifier.periods.steps import STEPS_FOR_TERMS, StepBudget

_MOST_HELD = 4
# Fewer rows may be held where there would be more ways to choose them than this.
_MOST_WAYS = 5000
# Where more choices come within so many minor units of a line, one may hit it by chance.
_MOST_CLOSE = 10
_CLOSE = 1000
# A line that is off its terms holds no more rows than this, and is off by a twentieth at most.
_MOST_HELD_IF_OFF = 2
_NEAR = 20
_STEPS_PER_WAY = 4


class ScheduledGroup(NamedTuple):
    rows: Items
    lines: Items
    # The rows that were due, and that the lines did not pay.
    held: Items


def scheduled_groups(
    party: Party, rows: Items, lines: Items, period: Period
) -> list[ScheduledGroup]:
    """Return the groups that a party's schedules make of its free rows and lines."""
    if not (schedules := party.schedules):
        return []

    def search(steps: StepBudget) -> list[ScheduledGroup]:
        return [*_SchedulePass(party, schedules, period, steps).groups(rows, lines)]

    return party.within_limit("schedule", search) or []


class _SchedulePass:
    def __init__(
        self, party: Party, schedules: Schedules, period: Period, steps: StepBudget
    ) -> None:
        self._party = party
        self._schedules = schedules
        self._period = period
        self._steps = steps

    def groups(self, rows: Items, lines: Items) -> Iterator[ScheduledGroup]:
        party, counting = self._party, self._schedules.counting
        by_day = defaultdict(list)
        for line in lines:
            by_day[line.day].append(line)
        days, dated = sorted(by_day), [*map(party.dated, rows)]
        given, first_due = agreed_rows(counting, days, dated, self._steps)
        due: Items = []
        is_regular = not self._schedules.are_loose
        for day in days:
            its = by_day[day]
            due = [*due, *(rows[at] for at in first_due[day])]
            self._steps.take(len(due))
            free = set(due)
            agreed = [rows[at] for at in given.get(day, ()) if rows[at] in free]
            paid = agreed if not self._schedules.are_loose else []
            if due and not (its[1:] or self._balances(paid, its)):
                paid = self._less_held(due, its[0], may_be_off=not is_regular) or paid
            if paid:
                taken = set(paid)
                due = [row for row in due if row not in taken]
                held = [row for row in agreed if row not in taken]
                is_regular &= not held
                if not its[1:]:
                    insort(party.payments_now, (day, its[0].amount, total(paid)))
                yield ScheduledGroup(paid, its, held)

    def _balances(self, rows: Items, lines: Items) -> bool:
        if not rows:
            return False
        sums = sums_on_terms(rows, lines, self._period)
        return sums.lines in sums.expected or bool(balance(sums, self._period, tolerant=True))

    def _less_held(self, due: Items, line: PeriodItem, *, may_be_off: bool) -> Items | None:
        """Return the due rows less a few, if just one such choice gives the line's amount.

        If none does and the line `may_be_off` its terms, return the choice that comes nearest.
        """
        party = self._party
        if not (party.terms or party.pays_in_full):
            return None
        shares, aim, slack = party.shares(due, line, len(due))
        surplus = sum(shares) - aim
        # Each choice of rows to hold, with how far the rest is from the line.
        choices: list[tuple[int, tuple[PeriodItem, ...]]] = []
        for size in range(min(_MOST_HELD, len(due) - 1) + 1):
            if (count := comb(len(due), size)) > _MOST_WAYS:
                break
            self._steps.take(_STEPS_PER_WAY * count)
            gaps = [abs(surplus - sum(each)) for each in combinations(shares, size)]
            choices += zip(gaps, combinations(due, size), strict=True)
        if sum(gap <= _CLOSE for gap, _ in choices) <= _MOST_CLOSE:
            rests = [_without(due, held) for gap, held in choices if gap <= slack]
            self._steps.take((STEPS_FOR_TERMS + len(due)) * len(rests))
            exact = [it for it in rests if line.amount in (party.expected(it, line) or [total(it)])]
            if exact:
                return None if exact[1:] else exact[0]
        elif any(gap <= slack for gap, _ in choices):
            return None
        near = [(gap, held) for gap, held in choices if len(held) <= _MOST_HELD_IF_OFF]
        least = min(gap for gap, _ in near)
        held, *rivals = [held for gap, held in near if gap == least]
        is_near = may_be_off and not rivals and _NEAR * least <= abs(aim)
        return _without(due, held) if is_near else None


def _without(rows: Items, held: tuple[PeriodItem, ...]) -> Items:
    return [row for row in rows if row not in held]
