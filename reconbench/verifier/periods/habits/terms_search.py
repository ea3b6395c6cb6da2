"""Find the terms that count for a party, among the billions in the catalogue.

The search is a branch and bound. It starts with one box of terms for each set of twists, drops the
boxes whose corners can't enclose some precedent, and splits the rest until single terms remain.
The fee on top is never searched, as it is whatever the other deductions leave.

Terms with more twists count only if they reach further. So the search takes no twist, then one, two
and three, and each round tests its boxes on the precedent that the earlier rounds could not reach.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations

import numpy as np

from reconbench.verifier.periods.habits.catalogue import FEW, MANY, roundest
from reconbench.verifier.periods.habits.terms import (
    BOUND,
    CONDITION,
    FEE,
    MOST_LINE_FEE,
    MOST_RATE,
    ON_TOTAL,
    PER_ROW,
    PLACES,
    RATE,
    RESERVE,
    ROW_FEE,
    SERIES,
    TWIST_PLACES,
    VAT,
    WHOLE,
    Integers,
    Payment,
    PaymentTable,
    Terms,
    in_batches,
    limit_of,
    twist_ranges,
)
from reconbench.verifier.periods.steps import MOST_STEPS, StepBudget

_MOST_TWISTS = 3
# Terms that reach so many rows count, and those with more twists are not searched.
_ENOUGH_ROWS = 500
# After so many boxes, a small sample has proved too weak, and a larger one takes over.
_PATIENCE = 8000
_LARGE_SAMPLE = 30
_CELLS_PER_STEP = 8
_STEPS_PER_BATCH = 500
_STEPS_PER_SERIES = 500
# Fewer boxes than this take no less time, so they are split into more parts.
_ENOUGH_BOXES = 256
# The places up to here have ranges in a box.
_RANGES = SERIES + 1


@lru_cache(maxsize=512)
def learn_terms(payments: tuple[Payment, ...], unit: int, without: frozenset[str]) -> Terms | None:
    """Return the terms that count, if any fit. `payments` has the latest first.

    Raises `OutOfStepsError`. The cache serves those who settle one period again and again.
    """
    if len(payments) < MANY:
        return None
    short = [at for at, each in enumerate(payments) if each.paid != each.total]
    reach = short[0] if short else len(payments)
    best = Terms(np.zeros((len(PLACES), 1), np.int32), (), unit, reach) if reach >= MANY else None
    if len(short) < FEW:
        return best
    uses = Counter(name for each in payments for name in {row.series for row in each.rows})
    series = tuple(sorted(name for name, count in uses.items() if name and count >= FEW))
    search = _Search(payments, series, unit, short[:FEW])
    for twists in range(_MOST_TWISTS + 1):
        needed = max(MANY, best.reach + 1 if best else 0, short[FEW - 1] + 1)
        rows = sum([len(each.rows) for each in payments[: best.reach]]) if best else 0
        if needed > len(payments) or rows >= _ENOUGH_ROWS:
            break
        search.steps.take(_STEPS_PER_SERIES * len(series) * twists**3)
        best = search.best(_first_boxes(twists, len(series), unit, without), needed) or best
    return best


@lru_cache(maxsize=32)
def _first_boxes(twists: int, series: int, unit: int, without: frozenset[str]) -> Integers:
    """Return a box for each set of so many twists, with each way to take the rate and the fee."""
    # Of several series, terms have one at most. Listing the sets with none first keeps this linear.
    ranges = [each[1:] for each in twist_ranges(series) if each[0] not in without]
    others = [each for each in ranges if each[0] != SERIES]
    sets = [*combinations(others, twists)]
    if twists:
        rests = [*combinations(others, twists - 1)]
        sets += [(each, *rest) for each in ranges if each[0] == SERIES for rest in rests]
    boxes = []
    for chosen in sets:
        places = {place for place, _, _ in chosen}
        if len(places) < twists:
            continue
        line_fee = [(FEE, 0, MOST_LINE_FEE * unit)]
        row_fee = [(FEE, 1, unit), (PER_ROW, 1, 1)]
        ways = [line_fee, row_fee]
        if places <= {VAT, RESERVE}:
            ways += [[*way, (ON_TOTAL, 1, 1)] for way in ways]
        if places & {BOUND, CONDITION}:  # Otherwise it is the same as a fee on top.
            ways.append([(ROW_FEE, 1, unit)])
        for way in ways:
            box = [(0, 0)] * len(PLACES)
            for place, least, most in ((RATE, 0, MOST_RATE), *chosen, *way):
                box[place] = least, most
            boxes.append(box)
    return np.array(boxes, np.int32).reshape(-1, len(PLACES), 2).transpose(1, 2, 0)


class _Search:
    """The search among one party's payments, of which `telling` are the latest with a deduction."""

    def __init__(
        self, payments: Sequence[Payment], series: tuple[str, ...], unit: int, telling: list[int]
    ) -> None:
        self._payments = payments
        self._series = series
        self._unit = unit
        self._telling = telling
        self.steps = StepBudget(MOST_STEPS)
        self._all = PaymentTable(payments, series, unit)
        self._samples: dict[tuple[int, int], tuple[PaymentTable, Integers]] = {}

    def best(self, boxes: Integers, needed: int) -> Terms | None:
        """Return the terms in these boxes that count, if they reach `needed` precedents."""
        found = [*self._survivors(boxes, needed)]
        if not found:
            return None
        terms = np.hstack(found)
        reach = np.hstack([self._reach(each, needed) for each in in_batches(terms, self._all)])
        furthest = int(reach.max())
        if furthest < needed:
            return None
        terms = terms[:, reach == furthest]
        conditions = roundest(sorted(set(terms[CONDITION].tolist())), limit_of)
        terms = terms[:, np.isin(terms[CONDITION], conditions)]
        plainest = np.lexsort([*terms, terms[FEE] + terms[ROW_FEE]])
        return Terms(terms[:, plainest], self._series, self._unit, furthest)

    def _spend(self, table: PaymentTable, count: int) -> None:
        slowness = 30 if table.dtype == object else 1
        self.steps.take(_STEPS_PER_BATCH + slowness * table.size * count // _CELLS_PER_STEP)

    def _reach(self, terms: Integers, needed: int) -> Integers:
        """Return how far each of the terms reaches, or zero if one of its twists does not show."""
        table = self._all
        self._spend(table, terms.shape[1])
        reached = np.logical_and.accumulate(table.excess(terms) == 0)
        reach: Integers = reached.sum(axis=0)
        for place in TWIST_PLACES:
            if terms[place, reach >= needed].any():
                self._spend(table, terms.shape[1])
                plainer = terms.copy()
                plainer[place] = 0
                shows = (reached & (table.excess(plainer) != 0)).sum(axis=0)
                reach[(terms[place] != 0) & (shows < FEW)] = 0
        return reach

    def _sample(self, needed: int, latest: int) -> tuple[PaymentTable, Integers]:
        """Return some of the needed precedents, and what a step in each place moves in them."""
        if (key := (needed, min(latest, needed - 1))) not in self._samples:
            places = sorted({*range(key[1]), needed - 1, *self._telling})
            payments = [self._payments[at] for at in places]
            rows = sum(len(each.rows) for each in payments)
            size = sum(abs(row.amount) for each in payments for row in each.rows) // rows
            deduction = sum(abs(each.total - each.paid) for each in payments) // rows
            moves = {
                RATE: size // WHOLE,
                ROW_FEE: 1,
                VAT: deduction // 50,
                BOUND: self._unit // 2,
                CONDITION: deduction // 8,
                SERIES: 2 * size // WHOLE,
            }
            weights = np.array([[min(max(moves[at], 1), 2**23)] for at in range(_RANGES)], np.int32)
            self._samples[key] = PaymentTable(payments, self._series, self._unit), weights
        return self._samples[key]

    def _survivors(self, boxes: Integers, needed: int) -> Iterator[Integers]:
        """Yield all the terms in these boxes that hold in a sample of the needed precedents."""
        table, weights = self._sample(needed, MANY - 1)
        stack, tried = in_batches(boxes, table), 0
        while stack:
            boxes = stack.pop()
            if (tried := tried + boxes.shape[-1]) > _PATIENCE:
                table, weights = self._sample(needed, _LARGE_SAMPLE)
            self._spend(table, 2 * boxes.shape[-1])
            # What each corner leaves for the fee on top must be one fee for all the precedents.
            shortfalls = table.shortfalls.take(boxes[RESERVE, 0], axis=1)
            counts = table.fee_counts.take(boxes[PER_ROW, 0], axis=1)
            deductions = table.deductions(boxes)
            least = np.maximum(-((deductions[:, 1] - shortfalls) // counts).min(0), boxes[FEE, 0])
            most = np.minimum(((shortfalls - deductions[:, 0]) // counts).min(0), boxes[FEE, 1])
            kept = np.flatnonzero(least <= most)
            if not len(kept):
                continue
            boxes = boxes.take(kept, axis=2)
            widths = (boxes[:_RANGES, 1] - boxes[:_RANGES, 0]) * weights
            is_single = ~widths.any(axis=0)
            if is_single.any():
                terms = boxes[:, 0, is_single]
                terms[FEE] = least[kept[is_single]]
                yield terms
                boxes, widths, kept = (each[..., ~is_single] for each in (boxes, widths, kept))
            if len(kept):
                places = self._widest(boxes, widths, deductions.take(kept, axis=2), table)
                stack += in_batches(_split(boxes, places), table)

    def _widest(
        self, boxes: Integers, widths: Integers, deductions: Integers, table: PaymentTable
    ) -> Integers:
        """Return the place whose range leaves each box's deductions most in doubt.

        `widths` are estimates. A bound or a condition may affect every row or none, so its part is
        measured, by lowering it in the upper corner.
        """
        if not (widths[BOUND].any() or widths[CONDITION].any()):
            return np.asarray(widths.argmax(axis=0))
        self._spend(table, 2 * boxes.shape[-1])
        lowered = boxes[:, [1, 1]]
        lowered[CONDITION] = boxes[CONDITION, 0]
        lowered[BOUND, 0] = boxes[BOUND, 0]
        least, most = deductions.sum(axis=0)
        no_bound, no_condition = table.deductions(lowered).sum(axis=0)
        ranged = widths > 0
        widths[[BOUND, CONDITION]] = 0
        rest = widths.argmax(axis=0)
        # The rest is up to four places, and a split narrows only one of them.
        parts = np.array([(no_bound - least) // 2, no_condition - no_bound, most - no_condition])
        parts = np.where([widths.any(axis=0), ranged[BOUND], ranged[CONDITION]], abs(parts), -1)
        return np.asarray(np.choose(parts.argmax(axis=0), [rest, BOUND, CONDITION]))


def _split(boxes: Integers, places: Integers) -> Integers:
    """Split each box into even parts at one of its places."""
    count = boxes.shape[-1]
    least, most = boxes[places, :, np.arange(count)].T
    sizes = most - least + 1
    parts = np.minimum(sizes, max(3, _ENOUGH_BOXES // count))
    source = np.repeat(np.arange(count), parts)
    each = np.arange(len(source))
    number = each - (parts.cumsum() - parts)[source]
    least, sizes, parts, places = least[source], sizes[source], parts[source], places[source]
    split = boxes.take(source, axis=2)
    split[places, 0, each] = least + number * sizes // parts
    split[places, 1, each] = least + (number + 1) * sizes // parts - 1
    return split
