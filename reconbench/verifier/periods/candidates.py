"""The form of the candidates of passes 2 to 4.

Items that a pass can't tell apart share a *bucket*. A *pattern* names buckets, once for each item
that it takes from them, and stands for every candidate of that shape. So a thousand equal
subscriptions on one day are two buckets and one pattern, and not a million candidates.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from reconbench.verifier.periods.groups import ItemGroup, Sums
from reconbench.verifier.periods.items import PeriodItem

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
    # The anchors that `crowd` kept from taking a sum, each with the buckets that agree with it.
    crowded: dict[EquivalentItems, list[EquivalentItems]] = field(default_factory=dict)
    # Whether some were left out, as they balance but their party's terms expect another amount.
    has_off_terms: bool = False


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
