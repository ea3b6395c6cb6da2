"""Find the candidates of passes 2 and 3: an anchor, and eligible items with which it balances.

For each anchor, eligibility.py gives the items that it may take. The sum that they must reach is
the anchor's gap in pass 2, and in pass 3 that gap with each fee or with the discounts.
subset_sums.py finds the ways to reach it. For a party's terms, the sum is one of the rows' shares.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, combinations_with_replacement, product
from math import comb, prod
from operator import attrgetter

from reconbench.verifier.periods.candidates import Candidates, EquivalentItems, Pattern, buckets_of
from reconbench.verifier.periods.eligibility import BucketRange, Eligibility, PartyClasses
from reconbench.verifier.periods.groups import ItemGroup, Sums, balance, sums_on_terms
from reconbench.verifier.periods.items import Period, PeriodItem
from reconbench.verifier.periods.steps import (
    STEPS_FOR_TERMS,
    OutOfStepsError,
    StepBudget,
    search_each,
)
from reconbench.verifier.periods.subset_sums import Parts, has_zero_sum, subsets_summing_to

# The clause `crowd`: of more eligible items than this, an anchor takes only one.
_MOST_ELIGIBLE = 30

_STEPS_PER_PATTERN = 200


def by_party(
    period: Period,
    free: list[PeriodItem],
    short_groups: list[ItemGroup],
    classes: PartyClasses,
    *,
    exact: bool,
    off_terms: bool = False,
) -> Candidates:
    """Return the candidates of pass 2 if `exact`, and otherwise those of pass 3.

    They are those that their party's terms speak against if `off_terms`, and else the others.
    """
    history = period.history

    def key_of(item: PeriodItem) -> tuple[object, ...]:
        key = item.day, classes.of(item), item.amount, item.discounted
        return (*key, history.traits(item)) if history else key

    buckets = buckets_of([item for item in free if classes.of(item) >= 0], key_of, short_groups)
    eligibility = Eligibility(period, buckets, classes)
    search = _Search(period, eligibility, exact, off_terms)
    # All the items count, because the first of a short group may have no party.
    found = search_each(buckets, search.patterns, lambda a: frozenset(map(classes.of, a.items)))
    unsearched = [anchor for anchor, its in zip(buckets, found, strict=True) if its is None]
    patterns = sorted({pattern for patterns in found for pattern in patterns or ()})
    connections: list[Sequence[int]] = list(eligibility.connections(unsearched))
    return Candidates(buckets, patterns, connections, search.crowded, search.has_off_terms)


class _Search:
    """The search for the candidates of one anchor after another."""

    def __init__(
        self, period: Period, eligibility: Eligibility, exact: bool, off_terms: bool
    ) -> None:
        self._period = period
        self._eligibility = eligibility
        self._exact = exact
        self._off_terms = off_terms
        self.has_off_terms = False
        self.crowded: dict[EquivalentItems, list[EquivalentItems]] = {}
        self._forbids_zero = "zero_sum" not in period.without
        self._most_eligible = float("inf") if "crowd" in period.without else _MOST_ELIGIBLE

    def patterns(self, anchor: EquivalentItems, steps: StepBudget) -> list[Pattern]:
        """Return the patterns of all the candidates that have this anchor."""
        found: list[Pattern] = []
        for takes_rows in anchor.sides:
            ranges = self._eligibility.of(anchor, takes_rows)
            if ranges is None:
                raise OutOfStepsError
            if ranges:
                for taken in self._taken(anchor, takes_rows, ranges, steps):
                    found.append(tuple(sorted([each.number for each in (anchor, *taken)])))
        return found

    def _taken(
        self,
        anchor: EquivalentItems,
        takes_rows: bool,
        ranges: list[BucketRange],
        steps: StepBudget,
    ) -> Iterator[Sequence[EquivalentItems]]:
        """Yield each set of buckets that balances the anchor, with a bucket once for each item."""
        if anchor.short_group:
            own = anchor.short_group.sums._replace(expected=())
        elif takes_rows:
            own = Sums(0, 0, anchor.amount)
        else:
            own = Sums(anchor.amount, anchor.discounted, 0)
        eligible = self._eligible_unless_crowd(ranges)
        if eligible is None and self._period.max_parts > 1:
            self.crowded[anchor] = ranges[0][0].buckets
        # A row with one line is that line with one row, which is found from the line.
        fewest = 2 if anchor.is_row else 1
        most = 1 if eligible is None else self._period.max_parts
        if most < fewest:
            return
        for measure, targets in self._targets(own, takes_rows, eligible):
            ways: Iterable[Sequence[EquivalentItems]]
            if eligible is None:
                steps.take(len(targets) * len(ranges))
                ways = {
                    (bucket,)
                    for pool, start, end in ranges
                    for target in targets
                    for bucket in pool.with_value(measure, target, start, end)
                    if bucket.amount or not self._forbids_zero
                }
            else:
                ways = _adding_up(eligible, attrgetter(measure), targets, fewest, most, steps)
            for taken in ways:
                steps.take(_STEPS_PER_PATTERN)
                if self._is_candidate(own, takes_rows, taken, steps):
                    is_off = takes_rows and self._is_off_terms(anchor, taken, steps)
                    self.has_off_terms |= is_off
                    if is_off == self._off_terms:
                        yield taken
        if self._period.history and takes_rows and not (self._exact or self._off_terms):
            if eligible is None:
                eligible = [*dict.fromkeys(b for pool, i, j in ranges for b in pool.buckets[i:j])]
            yield from self._on_terms(anchor, eligible, most, steps)

    def _sums(
        self, anchor: EquivalentItems, taken: Sequence[EquivalentItems], steps: StepBudget
    ) -> Sums:
        """Return the totals of an anchor with some rows, and what terms expect of them."""
        steps.take(STEPS_FOR_TERMS)
        rows, lines = _sides(anchor)
        return sums_on_terms([*rows, *(each.items[0] for each in taken)], lines, self._period)

    def _is_off_terms(
        self, anchor: EquivalentItems, taken: Sequence[EquivalentItems], steps: StepBudget
    ) -> bool:
        history, (_, lines) = self._period.history, _sides(anchor)
        if not history or not any(party.terms for party in history.parties_of_line(lines[0])):
            return False
        return self._sums(anchor, taken, steps).is_off_terms

    def _on_terms(
        self, anchor: EquivalentItems, eligible: list[EquivalentItems], most: int, steps: StepBudget
    ) -> Iterator[Sequence[EquivalentItems]]:
        """Yield each set of buckets of rows with which the anchor's line is on its terms."""
        history, (cited, lines) = self._period.history, _sides(anchor)
        if not history or lines[1:]:
            return
        for party in history.parties_of_line(lines[0]):
            if not party.terms:
                continue
            steps.take(5 * len(eligible))
            buckets = [each for each in eligible if party.has(each.items[0])]
            if self._forbids_zero:
                buckets = [bucket for bucket in buckets if bucket.amount]
            rows = [*(bucket.items[0] for bucket in buckets), *cited]
            shares, aim, slack = party.shares(rows, lines[0], most + len(cited))
            share_of, given = dict(zip(buckets, shares, strict=False)), sum(shares[len(buckets) :])
            targets = {*range(aim - given - slack, aim - given + slack + 1)}
            for taken in _adding_up(buckets, share_of.__getitem__, targets, 1, most, steps):
                if (
                    balance(self._sums(anchor, taken, steps), self._period, tolerant=False)
                    != "terms"
                ):
                    continue
                if not (self._forbids_zero and has_zero_sum([b.amount for b in taken], steps)):
                    yield taken

    def _eligible_unless_crowd(self, ranges: list[BucketRange]) -> list[EquivalentItems] | None:
        """Return the eligible buckets, or None if they hold more items than `crowd` allows."""
        for pool, start, end in ranges:
            if pool.count(start, end) > self._most_eligible:
                return None
        buckets = pool.buckets[start:end]
        if len(ranges) > 1:
            overlapping = (pool.buckets[start:end] for pool, start, end in ranges)
            buckets = list(dict.fromkeys(chain.from_iterable(overlapping)))
            if sum(bucket.count for bucket in buckets) > self._most_eligible:
                return None
        return [bucket for bucket in buckets if bucket.amount] if self._forbids_zero else buckets

    def _targets(
        self, own: Sums, takes_rows: bool, eligible: list[EquivalentItems] | None
    ) -> list[tuple[str, set[int]]]:
        """Return the sums that the taken items may have, by the amount that is summed."""
        sign = 1 if takes_rows else -1
        # Rows that are taken lower the difference, and lines raise it.
        gap = sign * (own.lines - own.rows)
        if self._exact:
            return [("amount", {gap})]
        targets = {gap + sign * fee for fee in self._period.fees}
        discounted_gap = sign * (own.lines - own.discounted)
        if takes_rows and (eligible is None or any(e.discounted != e.amount for e in eligible)):
            # The taken rows have discounts too, so that allowance needs a search of its own.
            return [("discounted", {discounted_gap}), *([("amount", targets)] if targets else [])]
        if discounted_gap != gap:
            targets.add(discounted_gap)
        return [("amount", targets)] if targets else []

    def _is_candidate(
        self, own: Sums, takes_rows: bool, taken: Sequence[EquivalentItems], steps: StepBudget
    ) -> bool:
        """Check a set that reaches a target: that it needs its allowance, and has no zero sum."""
        amounts = [bucket.amount for bucket in taken]
        if not self._exact:
            if takes_rows:
                discounted = own.discounted + sum([bucket.discounted for bucket in taken])
                own = Sums(own.rows + sum(amounts), discounted, own.lines)
            else:
                own = Sums(own.rows, own.discounted, own.lines + sum(amounts))
            if balance(own, self._period, tolerant=False) in (None, "exact"):
                return False
        return not (self._forbids_zero and has_zero_sum(amounts, steps))


def _sides(anchor: EquivalentItems) -> tuple[list[PeriodItem], list[PeriodItem]]:
    """Return the rows and lines of an anchor that takes rows."""
    group = anchor.short_group
    return (group.rows, group.lines) if group else ([], anchor.items[:1])


def _adding_up(
    buckets: list[EquivalentItems],
    value: Callable[[EquivalentItems], int],
    targets: set[int],
    fewest: int,
    most: int,
    steps: StepBudget,
) -> Iterator[Sequence[EquivalentItems]]:
    """Yield each way to take `fewest` to `most` items whose `value` sums to a target."""
    values = [value(bucket) for bucket in buckets for _ in bucket.items]
    by_value: dict[int, list[EquivalentItems]] = defaultdict(list)
    for parts in subsets_summing_to(targets, values, fewest, most, steps):
        if not by_value:
            for bucket in buckets:
                by_value[value(bucket)].append(bucket)
        yield from _ways_to_take(parts, by_value, steps)


def _ways_to_take(
    parts: Parts, by_value: dict[int, list[EquivalentItems]], steps: StepBudget
) -> Iterator[Sequence[EquivalentItems]]:
    """Yield each way to take these amounts from buckets, of which several may have one amount."""
    if all(len(by_value[part]) == 1 for part in parts):
        yield [by_value[part][0] for part in parts]
        return
    options = []
    for part, count in Counter(parts).items():
        steps.take(count * comb(len(by_value[part]) + count - 1, count))
        ways = combinations_with_replacement(by_value[part], count)
        options.append([way for way in ways if all(way.count(one) <= one.count for one in way)])
    steps.take(prod(map(len, options)))
    for choice in product(*options):
        yield [bucket for taken in choice for bucket in taken]
