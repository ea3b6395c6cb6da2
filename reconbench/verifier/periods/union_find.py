"""Find connected components by union-find."""

from collections import defaultdict
from collections.abc import Iterable, Sequence


class UnionFind:
    """Disjoint sets of the numbers below `size`, with path halving."""

    def __init__(self, size: int) -> None:
        self._parent = list(range(size))

    def root(self, number: int) -> int:
        """Return the number that stands for this one's set."""
        parent = self._parent
        while (above := parent[number]) != number:
            parent[number] = parent[above]
            number = parent[number]
        return number

    def join(self, one: int, other: int) -> None:
        self._parent[self.root(other)] = self.root(one)


def connected(sets: Sequence[Sequence[int]]) -> Iterable[list[int]]:
    """Return the indices of the sets, in lists of those that share a number, directly or not."""
    joined = UnionFind(len(sets))
    holder: dict[int, int] = {}
    for at, numbers in enumerate(sets):
        for first in {holder.setdefault(number, at) for number in numbers}:
            if first != at:
                joined.join(first, at)
    places = defaultdict(list)
    for at in range(len(sets)):
        places[joined.root(at)].append(at)
    return places.values()
