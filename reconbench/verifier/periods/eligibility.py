"""Find the free items that an anchor may take in passes 2 and 3: those that agree, in the window.

Each class of parties has one *pool* of the items that agree with it, in order of date. The items in
an anchor's window are then a range of that pool, which two bisections find.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import accumulate
from operator import attrgetter

from reconbench.verifier.periods.candidates import EquivalentItems
from reconbench.verifier.periods.items import Period, PeriodItem
from reconbench.verifier.periods.parties import NO_PARTY, AgreementIndex, PartyKey
from reconbench.verifier.periods.steps import StepBudget, search_each

_STEPS_PER_BUCKET = 10


class PartyClasses:
    """Number the parties so that those which agree with the very same parties share a class.

    Agreement is not transitive: ACME agrees with ACME STEEL and with ACME FOODS, which do not agree
    with each other. So parties can't simply be merged. But two of one side that agree with exactly
    the same parties of the other side can't be told apart.
    """

    def __init__(self, items: Sequence[PeriodItem]) -> None:
        # For each class, the classes that agree with it. None means that the search for them
        # reached its limit of steps.
        self.partners: list[list[int] | None] = []

        # The lines' parties are classed by the rows' parties that agree with them.
        index = AgreementIndex(item.party for item in items if item.is_row)
        parties = sorted({item.party for item in items if not item.is_row} - {NO_PARTY})
        found = dict(zip(parties, search_each(parties, index.agreeing), strict=True))
        self._of_line = self._numbered(
            {party: theirs for party, theirs in found.items() if theirs or theirs is None}
        )

        # The rows' parties are classed by the lines' classes that agree with them.
        line_classes: dict[PartyKey, set[int]] = defaultdict(set)
        for theirs, number in {found[party]: n for party, n in self._of_line.items()}.items():
            for party in theirs or ():
                line_classes[party].add(number)
        of_row: dict[PartyKey, frozenset[int] | None] = {
            party: frozenset(numbers) for party, numbers in line_classes.items()
        }
        unknown = [party for party, theirs in found.items() if theirs is None]
        of_row.update(dict.fromkeys(index.possibly_agreeing(unknown)))
        self._of_row = self._numbered(dict(sorted(of_row.items(), key=lambda pair: pair[0])))

        pairs = {(self._of_row[party], n) for party, them in line_classes.items() for n in them}
        for row_class, line_class in pairs:
            for one, other in ((row_class, line_class), (line_class, row_class)):
                if (partners := self.partners[one]) is not None:
                    partners.append(other)

    def _numbered(self, partners_of: Mapping[PartyKey, Hashable]) -> dict[PartyKey, int]:
        """Give a new class to each distinct set of partners, and return each party's class."""
        classes: dict[Hashable, int] = {}
        for partners in partners_of.values():
            if partners not in classes:
                classes[partners] = len(self.partners)
                self.partners.append(None if partners is None else [])
        return {party: classes[partners] for party, partners in partners_of.items()}

    def of(self, item: PeriodItem) -> int:
        """Return the class of an item's party, or -1 if it agrees with none."""
        return (self._of_row if item.is_row else self._of_line).get(item.party, -1)


class BucketsByDate:
    """A pool: buckets of one side, in order of date."""

    __slots__ = ("_before", "_by_value", "buckets", "days")

    def __init__(self, buckets: list[EquivalentItems]) -> None:
        self.buckets = buckets
        self.days = [bucket.day for bucket in buckets]
        self._before = [0, *accumulate([bucket.count for bucket in buckets])]
        self._by_value: dict[str, dict[int, list[int]]] = {}

    def count(self, start: int, end: int) -> int:
        """Count the items in a range of buckets."""
        return self._before[end] - self._before[start]

    def with_value(self, measure: str, value: int, start: int, end: int) -> list[EquivalentItems]:
        """Return the buckets in a range whose `measure`, amount or discounted, is the value."""
        if measure not in self._by_value:
            self._by_value[measure] = defaultdict(list)
            for at, bucket in enumerate(self.buckets):
                self._by_value[measure][getattr(bucket, measure)].append(at)
        places = self._by_value[measure].get(value, [])
        within = places[bisect_left(places, start) : bisect_left(places, end)]
        return [self.buckets[at] for at in within]


# `buckets[start:end]` of a `BucketsByDate`.
BucketRange = tuple[BucketsByDate, int, int]


class Eligibility:
    """The eligible items of every anchor of one pass."""

    def __init__(
        self, period: Period, buckets: list[EquivalentItems], classes: PartyClasses
    ) -> None:
        self._period = period
        self._classes = classes
        self._by_class: dict[int, list[EquivalentItems]] = defaultdict(list)
        for bucket in buckets:
            if not bucket.short_group:
                self._by_class[classes.of(bucket.items[0])].append(bucket)
        # For each class, the pool of free buckets that agree with it.
        self._pools = search_each(classes.partners, self._pool)

    def _pool(self, partners: list[int] | None, steps: StepBudget) -> BucketsByDate | None:
        if partners is None:
            return None
        lists = [self._by_class[party_class] for party_class in partners]
        if len(lists) == 1:
            return BucketsByDate(lists[0])
        steps.take(_STEPS_PER_BUCKET * sum(map(len, lists)))
        return BucketsByDate(
            sorted((bucket for buckets in lists for bucket in buckets), key=attrgetter("number"))
        )

    def of(self, anchor: EquivalentItems, takes_rows: bool) -> list[BucketRange] | None:
        """Return the ranges of the eligible rows or lines, or None past the limit of steps.

        A short group may have a range for each of its items, and these may overlap.
        """
        if anchor.short_group:
            items = anchor.short_group.lines if takes_rows else anchor.short_group.rows
        else:
            items = anchor.items[:1]
        ranges = []
        for item in items:
            if (party_class := self._classes.of(item)) < 0:
                continue
            if (pool := self._pools[party_class]) is None:
                return None
            first, last = self._period.days_for(item)
            start, end = bisect_left(pool.days, first), bisect_right(pool.days, last)
            if start < end:
                ranges.append((pool, start, end))
        return ranges if len(ranges) < 2 else list(dict.fromkeys(ranges))

    def connections(self, anchors: list[EquivalentItems]) -> Iterator[list[int]]:
        """Yield sets of buckets that connect each anchor with all that are eligible for it.

        These are anchors whose search gave up, so all that they might have taken is undecided.
        Overlapping ranges are yielded once, to keep the total linear.
        """
        ends: dict[BucketsByDate, dict[int, int]] = defaultdict(dict)
        for anchor in anchors:
            yield [anchor.number]
            for takes_rows in anchor.sides:
                for pool, start, end in self.of(anchor, takes_rows) or ():
                    yield [anchor.number, pool.buckets[start].number]
                    ends[pool][start] = max(end, ends[pool].get(start, 0))
        for pool, ranges in ends.items():
            reached = 0
            for start, end in sorted(ranges.items()):
                if end > reached:
                    yield [bucket.number for bucket in pool.buckets[max(start, reached - 1) : end]]
                    reached = end
