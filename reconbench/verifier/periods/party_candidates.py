"""The candidates of passes 2 and 3: an anchor, and eligible items with which it balances."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations_with_replacement, product
from math import comb, prod
from operator import attrgetter

from reconbench.verifier.periods.candidates import Candidates, Lot, Pattern, lots_of
from reconbench.verifier.periods.eligibility import Circles, Eligibility, Stretch
from reconbench.verifier.periods.groups import Match, Sums, balance
from reconbench.verifier.periods.items import Period, PeriodItem
from reconbench.verifier.periods.steps import OutOfStepsError, Steps, rationed
from reconbench.verifier.periods.subset_sums import Parts, has_zero_sum, parts_of

MOST_ELIGIBLE = 30

_STEPS_PER_PATTERN = 200


class _Search:
    def __init__(self, period: Period, eligibility: Eligibility, exact: bool) -> None:
        self._period = period
        self._eligibility = eligibility
        self._exact = exact
        self._forbids_zero = "zero_sum" not in period.without
        self._crowd = float("inf") if "crowd" in period.without else MOST_ELIGIBLE

    def patterns(self, anchor: Lot, steps: Steps) -> list[Pattern]:
        found: list[Pattern] = []
        for takes_rows in anchor.sides:
            stretches = self._eligibility.of(anchor, takes_rows)
            if stretches is None:
                raise OutOfStepsError
            if stretches:
                for taken in self._taken(anchor, takes_rows, stretches, steps):
                    found.append(tuple(sorted([anchor.number, *[lot.number for lot in taken]])))
        return found

    def _taken(
        self, anchor: Lot, takes_rows: bool, stretches: list[Stretch], steps: Steps
    ) -> Iterator[Sequence[Lot]]:
        """The lots that balance the anchor, once for each item taken."""
        if anchor.short:
            own = anchor.short.sums
        elif takes_rows:
            own = Sums(0, 0, anchor.amount)
        else:
            own = Sums(anchor.amount, anchor.discounted, 0)
        eligible = self._few_eligible(stretches)
        # A row with one line is that line with one row, which is found from the line.
        fewest = 2 if anchor.is_row else 1
        most = 1 if eligible is None else self._period.max_parts
        if most < fewest:
            return
        for measure, targets in self._targets(own, takes_rows, eligible):
            ways: Iterable[Sequence[Lot]]
            if eligible is None:
                steps.take(len(targets) * len(stretches))
                ways = {
                    (lot,)
                    for pool, start, end in stretches
                    for target in targets
                    for lot in pool.worth(measure, target, start, end)
                    if lot.amount or not self._forbids_zero
                }
            else:
                ways = _adding_up(eligible, measure, targets, fewest, most, steps)
            for taken in ways:
                steps.take(_STEPS_PER_PATTERN)
                if self._counts(own, takes_rows, taken, steps):
                    yield taken

    def _few_eligible(self, stretches: list[Stretch]) -> list[Lot] | None:
        """The eligible lots that can be taken, or None if their items are a crowd."""
        for pool, start, end in stretches:
            if pool.count(start, end) > self._crowd:
                return None
        lots = pool.lots[start:end]
        if len(stretches) > 1:
            lots = list(
                {lot: None for pool, start, end in stretches for lot in pool.lots[start:end]}
            )
            if sum(lot.count for lot in lots) > self._crowd:
                return None
        return [lot for lot in lots if lot.amount] if self._forbids_zero else lots

    def _targets(
        self, own: Sums, takes_rows: bool, eligible: list[Lot] | None
    ) -> list[tuple[str, set[int]]]:
        """What the items taken must add up to, and in which of their amounts."""
        sign = 1 if takes_rows else -1
        gap = sign * (own.lines - own.rows)
        if self._exact:
            return [("amount", {gap})]
        plain = {gap + sign * fee for fee in self._period.fees}
        discounted = sign * (own.lines - own.discounted)
        if takes_rows and (eligible is None or any(e.discounted != e.amount for e in eligible)):
            return [("discounted", {discounted}), *([("amount", plain)] if plain else [])]
        if discounted != gap:
            plain.add(discounted)
        return [("amount", plain)] if plain else []

    def _counts(self, own: Sums, takes_rows: bool, taken: Sequence[Lot], steps: Steps) -> bool:
        amounts = [lot.amount for lot in taken]
        if not self._exact:
            if takes_rows:
                discounted = own.discounted + sum([lot.discounted for lot in taken])
                own = Sums(own.rows + sum(amounts), discounted, own.lines)
            else:
                own = Sums(own.rows, own.discounted, own.lines + sum(amounts))
            if balance(own, self._period, tolerant=False) in (None, "exact"):
                return False
        return not (self._forbids_zero and has_zero_sum(amounts, steps))


def _adding_up(
    lots: list[Lot], measure: str, targets: set[int], fewest: int, most: int, steps: Steps
) -> Iterator[Sequence[Lot]]:
    value = attrgetter(measure)
    values = list(map(value, lots))
    values += [value(lot) for lot in lots if lot.count > 1 for _ in range(lot.count - 1)]
    worth: dict[int, list[Lot]] = defaultdict(list)
    for parts in parts_of(targets, values, fewest, most, steps):
        if not worth:
            for lot in lots:
                worth[value(lot)].append(lot)
        yield from _spread(parts, worth, steps)


def _spread(parts: Parts, worth: dict[int, list[Lot]], steps: Steps) -> Iterator[Sequence[Lot]]:
    """Each way to take the parts from the lots that are worth them."""
    if all(len(worth[part]) == 1 for part in parts):
        yield [worth[part][0] for part in parts]
        return
    options = []
    for part, count in Counter(parts).items():
        steps.take(count * comb(len(worth[part]) + count - 1, count))
        options.append(
            [
                taken
                for taken in combinations_with_replacement(worth[part], count)
                if all(taken.count(lot) <= lot.count for lot in taken)
            ]
        )
    steps.take(prod(map(len, options)))
    for choice in product(*options):
        yield [lot for taken in choice for lot in taken]


def by_party(
    period: Period, free: list[PeriodItem], shorts: list[Match], circles: Circles, *, exact: bool
) -> Candidates:
    """Pass 2 if `exact`, or else pass 3."""
    lots = lots_of(
        [item for item in free if circles.of(item) >= 0],
        lambda item: (item.day, circles.of(item), item.amount, item.discounted),
        shorts,
    )
    eligibility = Eligibility(period, lots, circles)
    found = rationed(lots, _Search(period, eligibility, exact).patterns)
    unsearched = [lot for lot, patterns in zip(lots, found, strict=True) if patterns is None]
    patterns = sorted({pattern for patterns in found for pattern in patterns or ()})
    return Candidates(lots, patterns, list(eligibility.reach(unsearched)))
