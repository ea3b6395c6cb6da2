"""Solve small subset-sum problems exactly, by meeting in the middle.

All subsets of up to half the allowed size are listed with their sums. A larger subset is then a
*head* of that half size and a *tail* of later amounts, and a set intersection finds the heads and
tails whose sums make a target. Six of thirty amounts so take 4,525 subsets, and not 768,211.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, compress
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
    sizes = range(1, half + 1)
    distinct = len(set(amounts))
    # The steps are taken first, so that a hopeless table is never begun.
    steps.take(_STEPS_PER_ENTRY * sum([comb(distinct, size) for size in sizes]))
    # `ways[n - 1]` has the subsets of n amounts, and `sums[n - 1]` their sums.
    available: dict[int, int] = {}
    if distinct == len(amounts):
        ways = [list(combinations(amounts, size)) for size in sizes]
    else:
        available, ways = Counter(amounts), []
        for _ in sizes:
            ways.append(_longer(ways[-1] if ways else [()], available, steps))
    sums = [list(map(sum, of_size)) for of_size in ways]
    head_sums = set(sums[-1])
    for target in targets:
        steps.take(sum(map(len, sums)))
        for size in range(fewest, half + 1):
            if target in sums[size - 1]:
                yield from _with_sums({target}, ways[size - 1], sums[size - 1]).get(target, ())
        for tails, tail_sums in zip(ways[: most - half], sums, strict=False):
            wanted = head_sums.intersection([target - each for each in tail_sums])
            if not wanted:
                continue
            heads = _with_sums(wanted, ways[-1], sums[-1])
            for rest, its in _with_sums({target - w for w in wanted}, tails, tail_sums).items():
                steps.take(len(its) * len(heads[target - rest]))
                for head in heads[target - rest]:
                    last = head[-1]
                    for tail in its:
                        # The tail must come after the head, so that each subset is found once.
                        if last < tail[0] or (
                            last == tail[0]
                            and head.count(last) + tail.count(last) <= available.get(last, 1)
                        ):
                            yield head + tail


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


def _with_sums(wanted: set[int], ways: list[Parts], sums: list[int]) -> dict[int, list[Parts]]:
    """Return the subsets that have a wanted sum, by sum."""
    found: dict[int, list[Parts]] = {}
    for way in compress(ways, map(wanted.__contains__, sums)):
        found.setdefault(sum(way), []).append(way)
    return found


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
