"""The form that the candidates of passes 2 to 4 take.

Items that a pass can't tell apart form one lot. A pattern names lots, once for each item that it
takes of them, and stands for every candidate of that shape. So a thousand equal subscriptions on
one day are one pattern, and not a million candidates.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

from reconbench.verifier.periods.groups import Match
from reconbench.verifier.periods.items import Period, PeriodItem
from reconbench.verifier.periods.parties import NOBODY
from reconbench.verifier.periods.steps import Steps, rationed

# Numbers of lots, in ascending order.
Pattern = tuple[int, ...]


@dataclass(slots=True, eq=False)
class Lot:
    """`count` free items that are alike, or one short group with all its items."""

    number: int
    items: list[PeriodItem]
    count: int
    day: int
    amount: int = 0
    discounted: int = 0
    is_row: bool = False
    short: Match | None = None

    @property
    def sides(self) -> tuple[bool, ...]:
        """What it may take as an anchor: True for rows, False for lines."""
        return (True, False) if self.short else (not self.is_row,)


@dataclass(slots=True)
class Candidates:
    lots: list[Lot]
    patterns: list[Pattern] = field(default_factory=list)
    # Sets of lots among which there may be more candidates: the search reached its limit.
    unsearched: list[Sequence[int]] = field(default_factory=list)


def lots_of(
    items: Iterable[PeriodItem], key_of: Callable[[PeriodItem], Any], shorts: Iterable[Match]
) -> list[Lot]:
    """Items of one key are a lot, and keys start with the day.

    Lots are numbered by key, so that no count of steps depends on the order of the files.
    """
    alike: dict[Any, list[PeriodItem]] = defaultdict(list)
    for item in items:
        alike[key_of(item)].append(item)
    lots: list[Lot] = []
    for key in sorted(alike):
        one = (members := alike[key])[0]
        lots.append(
            Lot(len(lots), members, len(members), one.day, one.amount, one.discounted, one.is_row)
        )
    for match in sorted(shorts, key=lambda m: (m.sums, sorted(map(key_of, m.rows + m.lines)))):
        day = min(line.day for line in match.lines)
        lots.append(Lot(len(lots), match.rows + match.lines, 1, day, short=match))
    return lots


_STEPS_PER_PATTERN = 40
_day = attrgetter("day")


def by_amount(period: Period, free: list[PeriodItem]) -> Candidates:
    def takes_anyone(item: PeriodItem) -> bool:
        return item.party == NOBODY and not item.is_bank_charge

    on_both_sides = {i.amount for i in free if i.is_row} & {i.amount for i in free if not i.is_row}
    items = [item for item in free if item.amount in on_both_sides]
    lots = lots_of(items, lambda item: (item.day, item.is_row, item.amount, takes_anyone(item)), ())
    rows: dict[tuple[int, bool], list[Lot]] = defaultdict(list)
    for lot in lots:
        if lot.is_row:
            rows[lot.amount, True].append(lot)
            if takes_anyone(lot.items[0]):
                rows[lot.amount, False].append(lot)
    lines: dict[int, list[Lot]] = defaultdict(list)
    for lot in lots:
        if not lot.is_row:
            lines[lot.amount].append(lot)

    def patterns_of(amount: int, steps: Steps) -> list[Pattern]:
        patterns: list[Pattern] = []
        for line in lines[amount]:
            pool = rows.get((amount, takes_anyone(line.items[0])), [])
            first, last = period.days_for(line.items[0])
            within = pool[bisect_left(pool, first, key=_day) : bisect_right(pool, last, key=_day)]
            steps.take(_STEPS_PER_PATTERN * len(within))
            patterns += [tuple(sorted((line.number, row.number))) for row in within]
        return patterns

    found = Candidates(lots)
    for amount, patterns in zip(lines, rationed(list(lines), patterns_of), strict=True):
        if patterns is None:
            found.unsearched.append([lot.number for lot in lines[amount] + rows[amount, True]])
        found.patterns += patterns or ()
    return found
