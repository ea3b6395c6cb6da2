"""Solve small subset-sum problems exactly, by meeting in the middle.

All subsets of up to half the allowed size are listed with their sums. A larger subset is then a
*head* of that half size and a *tail* of later amounts, and a set intersection finds the heads and
tails whose sums make a target. Six of thirty amounts so take 4,525 subsets, and not 768,211.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, compress, product
from math import comb

from reconbench.verifier.periods.steps import StepBudget

Parts = tuple[int, ...]

_STEPS_PER_ENTRY = 4


def subsets_summing_to(
    targets: Collection[int], amounts: list[int], fewest: int, most: int, steps: StepBudget
) -> Iterator[Parts]:
    """Yield each way to make a target from `fewest` to `most` of the amounts, sorted.

    Equal amounts are not told apart, so thirty of one amount make a target in one way.
    """
    amounts, most = _within_reach(sorted(amounts), min(targets), max(targets), most)
    if most < fewest:
        return
    half = (most + 1) // 2
    distinct = len(set(amounts))
    # The steps are taken first, so that a hopeless table is never begun.
    steps.take(_STEPS_PER_ENTRY * sum([comb(distinct, size) for size in range(1, half + 1)]))
    table = _SubsetTable(amounts, half, steps)
    head_sums = set(table.sums[half])
    for target in targets:
        steps.take(table.size)
        for size in range(fewest, half + 1):
            if target in table.sums[size]:
                yield from table.with_sums(size, {target})[target]
        for size in range(1, most - half + 1):
            wanted = head_sums.intersection([target - each for each in table.sums[size]])
            if not wanted:
                continue
            heads = table.with_sums(half, wanted)
            for rest, tails in table.with_sums(size, {target - each for each in wanted}).items():
                steps.take(len(tails) * len(heads[target - rest]))
                for head, tail in product(heads[target - rest], tails):
                    if table.can_follow(head, tail):
                        yield head + tail


class _SubsetTable:
    """The subsets of some sorted amounts, of each size up to `most`, with their sums."""

    def __init__(self, amounts: list[int], most: int, steps: StepBudget) -> None:
        self._amounts = amounts
        # Subsets are listed only if an amount repeats. Otherwise `combinations` gives them again.
        self._listed: list[list[Parts]] = []
        # `sums[n]` has the sum of each subset of n amounts.
        self.sums = [[0], amounts]
        if len(set(amounts)) < len(amounts):
            self._listed, available = [[()]], Counter(amounts)
            for _ in range(most):
                self._listed.append(_longer(self._listed[-1], available, steps))
            self.sums = [list(map(sum, subsets)) for subsets in self._listed]
        for size in range(len(self.sums), most + 1):
            # In the order of `combinations`, the subsets of the last k amounts come last.
            shorter, sums = self.sums[-1], []
            for at, first in enumerate(amounts[: 1 - size], 1):
                sums += [first + rest for rest in shorter[-comb(len(amounts) - at, size - 1) :]]
            self.sums.append(sums)
        self.size = sum(map(len, self.sums)) - 1

    def with_sums(self, size: int, wanted: set[int]) -> dict[int, list[Parts]]:
        """Return the subsets of one size that have a wanted sum, by sum."""
        subsets = self._listed[size] if self._listed else combinations(self._amounts, size)
        found: dict[int, list[Parts]] = {}
        for subset in compress(subsets, map(wanted.__contains__, self.sums[size])):
            found.setdefault(sum(subset), []).append(subset)
        return found

    def can_follow(self, head: Parts, tail: Parts) -> bool:
        """Tell whether the two make a sorted subset. Each is so found from just one head."""
        last = head[-1]
        if last != tail[0]:
            return last < tail[0]
        return head.count(last) + tail.count(last) <= self._amounts.count(last)


def _within_reach(amounts: list[int], low: int, high: int, most: int) -> tuple[list[int], int]:
    """Drop the amounts that overshoot every target, and lower `most` to what can fit."""
    if not amounts:
        return amounts, 0
    if amounts[0] < 0 < amounts[-1]:  # With both signs, the other parts can make up for one.
        below = sum(amount for amount in amounts[: most - 1] if amount < 0)
        above = sum(amount for amount in amounts[::-1][: most - 1] if amount > 0)
        amounts = [amount for amount in amounts if low - above <= amount <= high - below]
        return amounts, min(most, len(amounts))
    sign = 1 if amounts[0] >= 0 else -1
    ceiling = high if sign > 0 else -low
    amounts = [amount for amount in amounts if sign * amount <= ceiling]
    sizes = amounts if sign > 0 else [-amount for amount in reversed(amounts)]
    if sum(sizes[-most:]) < (low if sign > 0 else -high):
        return amounts, 0
    count = 0
    for size in sizes[:most]:
        ceiling -= size
        if ceiling < 0:
            break
        count += 1
    return amounts, count


def _longer(ways: list[Parts], available: dict[int, int], steps: StepBudget) -> list[Parts]:
    """Extend each sorted subset by one amount, using none more often than it is available."""
    amounts = list(available)
    following = {amount: amounts[at + 1 :] for at, amount in enumerate(amounts)}
    longer: list[Parts] = []
    for way in ways:
        if way and way.count(way[-1]) < available[way[-1]]:
            longer.append((*way, way[-1]))
        later = following[way[-1]] if way else amounts
        steps.take(_STEPS_PER_ENTRY * (len(later) + 1) if len(set(way)) < len(way) else 1)
        longer += [(*way, amount) for amount in later]
    return longer


def has_zero_sum(amounts: Sequence[int], steps: StepBudget) -> bool:
    """Tell whether some of the amounts, none of which is zero, sum to zero."""
    if min(amounts) > 0 or max(amounts) < 0:
        return False
    credits, debits = {0}, {0}
    for amount in amounts:
        side = credits if amount > 0 else debits
        steps.take(len(side))
        side.update([abs(amount) + reached for reached in side])
    return len(credits & debits) > 1
