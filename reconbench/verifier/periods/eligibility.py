"""Which free items an anchor may take: those that agree with it, and are in the window."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import accumulate
from operator import attrgetter

from reconbench.verifier.periods.candidates import Lot
from reconbench.verifier.periods.items import Period, PeriodItem
from reconbench.verifier.periods.parties import NOBODY, AgreementIndex, PartyKey
from reconbench.verifier.periods.steps import Steps, rationed

_STEPS_PER_LOT = 10


class Circles:
    """Agreement is not transitive. But parties of one side that agree with the very same parties
    of the other can't be told apart, and form a circle. Those that agree with none have none.
    """

    def __init__(self, items: Sequence[PeriodItem]) -> None:
        index = AgreementIndex(item.party for item in items if item.is_row)
        parties = sorted({item.party for item in items if not item.is_row} - {NOBODY})
        found = dict(zip(parties, rationed(parties, index.agreeing), strict=True))
        # For each circle, those that agree with it, or None where too many were alike to compare.
        self.partners: list[list[int] | None] = []
        self._of_line = self._numbered(
            {p: them for p, them in found.items() if them or them is None}
        )
        agreeing: dict[PartyKey, set[int]] = defaultdict(set)
        for them, circle in {found[p]: circle for p, circle in self._of_line.items()}.items():
            for party in them or ():
                agreeing[party].add(circle)
        of_row: dict[PartyKey, frozenset[int] | None] = {
            party: frozenset(circles) for party, circles in agreeing.items()
        }
        unknown = [party for party, them in found.items() if them is None]
        of_row.update(dict.fromkeys(index.possibly_agreeing(unknown)))
        self._of_row = self._numbered(dict(sorted(of_row.items(), key=lambda pair: pair[0])))
        for row, line in {(self._of_row[p], c) for p, circles in agreeing.items() for c in circles}:
            for one, other in ((row, line), (line, row)):
                if (partners := self.partners[one]) is not None:
                    partners.append(other)

    def _numbered(self, partners_of: Mapping[PartyKey, Hashable]) -> dict[PartyKey, int]:
        circles: dict[Hashable, int] = {}
        for partners in partners_of.values():
            if partners not in circles:
                circles[partners] = len(self.partners)
                self.partners.append(None if partners is None else [])
        return {party: circles[partners] for party, partners in partners_of.items()}

    def of(self, item: PeriodItem) -> int:
        """-1 if it has none."""
        return (self._of_row if item.is_row else self._of_line).get(item.party, -1)


class Pool:
    """Lots of one side, in order of date."""

    __slots__ = ("_before", "_by_value", "days", "lots")

    def __init__(self, lots: list[Lot]) -> None:
        self.lots = lots
        self.days = [lot.day for lot in lots]
        self._before = [0, *accumulate([lot.count for lot in lots])]
        self._by_value: dict[str, dict[int, list[int]]] = {}

    def count(self, start: int, end: int) -> int:
        return self._before[end] - self._before[start]

    def worth(self, measure: str, value: int, start: int, end: int) -> list[Lot]:
        if measure not in self._by_value:
            self._by_value[measure] = defaultdict(list)
            for at, lot in enumerate(self.lots):
                self._by_value[measure][getattr(lot, measure)].append(at)
        places = self._by_value[measure].get(value, [])
        within = places[bisect_left(places, start) : bisect_left(places, end)]
        return [self.lots[at] for at in within]


# The lots of a pool from one place up to another.
Stretch = tuple[Pool, int, int]


class Eligibility:
    def __init__(self, period: Period, lots: list[Lot], circles: Circles) -> None:
        self._period = period
        self._circles = circles
        self._own: dict[int, list[Lot]] = defaultdict(list)
        for lot in lots:
            if not lot.short:
                self._own[circles.of(lot.items[0])].append(lot)
        self._pools = rationed(circles.partners, self._pool)

    def _pool(self, partners: list[int] | None, steps: Steps) -> Pool | None:
        if partners is None:
            return None
        lists = [self._own[circle] for circle in partners]
        if len(lists) == 1:
            return Pool(lists[0])
        steps.take(_STEPS_PER_LOT * sum(map(len, lists)))
        return Pool(sorted((lot for lots in lists for lot in lots), key=attrgetter("number")))

    def of(self, anchor: Lot, takes_rows: bool) -> list[Stretch] | None:
        """Where the eligible rows or lines are, or None if that is unknown."""
        if anchor.short:
            items = anchor.short.lines if takes_rows else anchor.short.rows
        else:
            items = anchor.items[:1]
        stretches = []
        for item in items:
            if (circle := self._circles.of(item)) < 0:
                continue
            if (pool := self._pools[circle]) is None:
                return None
            first, last = self._period.days_for(item)
            start, end = bisect_left(pool.days, first), bisect_right(pool.days, last)
            if start < end:
                stretches.append((pool, start, end))
        return stretches if len(stretches) < 2 else list(dict.fromkeys(stretches))

    def reach(self, anchors: list[Lot]) -> Iterator[list[int]]:
        """Sets of lots that join each anchor to all its eligible ones, however many they share."""
        ends: dict[Pool, dict[int, int]] = defaultdict(dict)
        for anchor in anchors:
            yield [anchor.number]
            for takes_rows in anchor.sides:
                for pool, start, end in self.of(anchor, takes_rows) or ():
                    yield [anchor.number, pool.lots[start].number]
                    ends[pool][start] = max(end, ends[pool].get(start, 0))
        for pool, stretches in ends.items():
            reached = 0
            for start, end in sorted(stretches.items()):
                if end > reached:
                    yield [lot.number for lot in pool.lots[max(start, reached - 1) : end]]
                    reached = end
