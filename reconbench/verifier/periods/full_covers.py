"""Find the best choices of a party whose lines can all be covered at once, which is the usual case.

The best choices are then exactly those that cover everything. A pattern is in one if the rest can
still be covered without its items. That is an exact cover problem, and Knuth's Algorithm X solves
it: always continue with the item that has the fewest patterns left. Round amounts add up in
thousands of ways, so it matters that one way is proof enough.
"""

from collections import Counter

from reconbench.verifier.periods.candidates import EquivalentItems, Pattern
from reconbench.verifier.periods.steps import StepBudget

# Each move looks at every bucket, and recurses.
_MOST_ITEMS = 200
_STEPS_PER_BUCKET = 2


def full_covers(
    buckets: list[EquivalentItems], patterns: list[Pattern], steps: StepBudget
) -> tuple[list[Pattern], set[int]] | None:
    """Return the fields of `BestChoices`, or None if no choice covers all or there are too many."""
    counts = {number: buckets[number].count for pattern in patterns for number in pattern}
    if sum(counts.values()) > _MOST_ITEMS:
        return None
    required = _required([buckets[number] for number in sorted(counts)], patterns)
    search = _ExactCover(patterns, counts, required, steps)
    if not search.can_cover_without(()):
        return None
    viable = [pattern for pattern in patterns if search.can_cover_without(pattern)]
    unused = {n for n in sorted(counts) if n not in required and search.can_cover_without((n,))}
    return sorted(viable), unused


def _required(buckets: list[EquivalentItems], patterns: list[Pattern]) -> list[int]:
    """Return the lines and short groups, and the rows that no full cover can leave out.

    If each pattern balances exactly, the rows left out make up the difference of the totals. So
    where all rows have one sign, a row that is larger than that difference is never left out.
    """
    values = {
        each.number: each.short_group.sums.difference
        if each.short_group
        else each.amount * (-1 if each.is_row else 1)
        for each in buckets
    }
    slack = abs(sum(values[each.number] * each.count for each in buckets))
    is_bounded = len({each.amount > 0 for each in buckets if each.is_row}) == 1 and not any(
        sum(map(values.__getitem__, pattern)) for pattern in patterns
    )
    return [b.number for b in buckets if not b.is_row or (is_bounded and abs(b.amount) > slack)]


class _ExactCover:
    """A set of patterns is an integer with one bit for each."""

    def __init__(
        self,
        patterns: list[Pattern],
        counts: dict[int, int],
        required: list[int],
        steps: StepBudget,
    ) -> None:
        self._patterns = patterns
        self._left = dict(counts)
        self._required = required
        self._steps = steps
        self._cost = _STEPS_PER_BUCKET * len(counts) * (1 + len(patterns) // 2000)
        steps.take(self._cost * len(patterns))
        # For each bucket and each count that it may have left, the patterns that take more.
        self._taking_more = {number: [0] * (count + 1) for number, count in counts.items()}
        for at, pattern in enumerate(patterns):
            for number, taken in Counter(pattern).items():
                for left in range(taken):
                    self._taking_more[number][left] |= 1 << at
        self._all = (1 << len(patterns)) - 1
        self._known: dict[bytes, bool] = {}

    def can_cover_without(self, taken: Pattern, possible: int | None = None) -> bool:
        """Tell whether the possible patterns can cover all that is required, less these items."""
        left, possible = self._left, self._all if possible is None else possible
        self._steps.take(self._cost)
        for number in taken:
            left[number] -= 1
            possible &= ~self._taking_more[number][left[number]]
        if (state := bytes(left.values())) not in self._known:
            self._known[state] = self._can_cover(possible)
        for number in taken:
            left[number] += 1
        return self._known[state]

    def _can_cover(self, possible: int) -> bool:
        choices = [possible & self._taking_more[n][0] for n in self._required if self._left[n]]
        if not choices:
            return True
        fewest = min(choices, key=int.bit_count)
        while fewest:
            at = fewest.bit_length() - 1
            fewest ^= 1 << at
            if self.can_cover_without(self._patterns[at], possible):
                return True
        return False
