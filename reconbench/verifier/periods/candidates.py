"""The form of the candidates of passes 2 to 4, and the search for those of pass 4.

Items that a pass can't tell apart share a *bucket*. A *pattern* names buckets, once for each item
that it takes from them, and stands for every candidate of that shape. So a thousand equal
subscriptions on one day are two buckets and one pattern, and not a million candidates.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

from reconbench.verifier.periods.groups import ItemGroup, Sums
from reconbench.verifier.periods.items import Period, PeriodItem
from reconbench.verifier.periods.parties import NO_PARTY
from reconbench.verifier.periods.steps import StepBudget, search_each

_STEPS_PER_PATTERN = 40
_day = attrgetter("day")

# Numbers of buckets, in ascending order.
Pattern = tuple[int, ...]


@dataclass(slots=True, eq=False)
class EquivalentItems:
    """A bucket: free items that a pass can't tell apart, or one short group with its items."""

    # Its place in `Candidates.buckets`.
    number: int
    items: list[PeriodItem]
    # How many a choice can take: all the items, or the short group once.
    count: int
    day: int
    amount: int = 0
    discounted: int = 0
    is_row: bool = False
    short_group: ItemGroup | None = None

    @property
    def sides(self) -> tuple[bool, ...]:
        """Return what it may take as an anchor: True for rows, False for lines."""
        return (True, False) if self.short_group else (not self.is_row,)


@dataclass(slots=True)
class Candidates:
    """All the candidates of one pass."""

    buckets: list[EquivalentItems]
    patterns: list[Pattern] = field(default_factory=list)
    # Sets of buckets among which there may be more candidates: the search reached its limit.
    unsearched: list[Sequence[int]] = field(default_factory=list)


def buckets_of(
    items: Iterable[PeriodItem],
    key_of: Callable[[PeriodItem], Any],
    short_groups: Iterable[ItemGroup],
) -> list[EquivalentItems]:
    """Put items of one key in one bucket, and each short group in its own.

    A key starts with the day. Buckets are numbered by key, so they are in order of date, and no
    count of steps depends on the order of the files.
    """
    alike: dict[Any, list[PeriodItem]] = defaultdict(list)
    for item in items:
        alike[key_of(item)].append(item)
    buckets: list[EquivalentItems] = []
    for key in sorted(alike):
        one = (members := alike[key])[0]
        shared = one.day, one.amount, one.discounted, one.is_row
        buckets.append(EquivalentItems(len(buckets), members, len(members), *shared))

    def content(group: ItemGroup) -> tuple[Sums, list[Any]]:
        return group.sums, sorted(map(key_of, group.rows + group.lines))

    for group in sorted(short_groups, key=content):
        members, day = group.rows + group.lines, min(line.day for line in group.lines)
        buckets.append(EquivalentItems(len(buckets), members, 1, day, short_group=group))
    return buckets


def by_amount(period: Period, free: list[PeriodItem]) -> Candidates:
    """Find the candidates of pass 4: a row and a line of equal amount, in the window.

    At least one must name no party. For a fee or interest line, that must be the row.
    """

    def fits_any_party(item: PeriodItem) -> bool:
        return item.party == NO_PARTY and not item.is_bank_charge

    on_both_sides = {i.amount for i in free if i.is_row} & {i.amount for i in free if not i.is_row}
    items = [item for item in free if item.amount in on_both_sides]
    buckets = buckets_of(
        items, lambda item: (item.day, item.is_row, item.amount, fits_any_party(item)), ()
    )
    # The rows that a line may take, by its amount and by whether it fits any party.
    rows: dict[tuple[int, bool], list[EquivalentItems]] = defaultdict(list)
    lines: dict[int, list[EquivalentItems]] = defaultdict(list)
    for bucket in buckets:
        if bucket.is_row:
            rows[bucket.amount, True].append(bucket)
            if fits_any_party(bucket.items[0]):
                rows[bucket.amount, False].append(bucket)
        else:
            lines[bucket.amount].append(bucket)

    def patterns_of(amount: int, steps: StepBudget) -> list[Pattern]:
        patterns: list[Pattern] = []
        for line in lines[amount]:
            pool = rows.get((amount, fits_any_party(line.items[0])), [])
            first, last = period.days_for(line.items[0])
            within = pool[bisect_left(pool, first, key=_day) : bisect_right(pool, last, key=_day)]
            steps.take(_STEPS_PER_PATTERN * len(within))
            patterns += [tuple(sorted((line.number, row.number))) for row in within]
        return patterns

    found = Candidates(buckets)
    for amount, patterns in zip(lines, search_each(list(lines), patterns_of), strict=True):
        if patterns is None:
            found.unsearched.append([each.number for each in lines[amount] + rows[amount, True]])
        found.patterns += patterns or ()
    return found
