"""Exact nearest neighbours: an inverted index over test, with train streamed past it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from reconbench.contamination.results import rounded
from reconbench.kinds.pair.contamination.shingles import Shingles, weight

BLOCK = 32
# Adding a whole row beats scattering once a shingle is in this share of test.
_DENSE_SHARE = 1 / 32

Similarities = NDArray[np.float32]


class ExactIndex:
    def __init__(self, test: Sequence[Shingles]) -> None:
        holders = defaultdict(list)
        for position, shingles in enumerate(test):
            for shingle in shingles:
                holders[shingle].append(position)
        self._sizes = np.array([sum(map(weight, each)) for each in test], dtype=np.float32)
        self._dense: dict[str, NDArray[np.float32]] = {}
        self._sparse: dict[str, NDArray[np.intp]] = {}
        for shingle, positions in holders.items():
            if len(positions) > _DENSE_SHARE * len(test):
                self._dense[shingle] = np.zeros(len(test), dtype=np.float32)
                self._dense[shingle][positions] = weight(shingle)
            else:
                self._sparse[shingle] = np.array(positions, dtype=np.intp)

    def similarities(self, block: Sequence[Shingles]) -> Similarities:
        """The Jaccard similarity of each row of `block` with each test task.

        Weights are small integers, so single precision orders the ratios as exact fractions do.
        """
        shared = np.zeros((len(block), len(self._sizes)), dtype=np.float32)
        union = np.empty_like(self._sizes)
        # One row at a time, since a row stays in the processor's cache and a block does not.
        for row, shingles in zip(shared, block, strict=True):
            size = 0
            for shingle in shingles:
                size += (heft := weight(shingle))
                if (positions := self._sparse.get(shingle)) is not None:
                    row[positions] += heft
                elif (whole := self._dense.get(shingle)) is not None:
                    row += whole
            np.add(self._sizes, max(1, size), out=union)
            union -= row
            row /= union
        return shared


class Nearest:
    """The best row so far for each test task. The earliest row wins a tie."""

    def __init__(self, size: int) -> None:
        self.similarity = np.zeros(size, dtype=np.float32)
        self.row = np.full(size, -1, dtype=np.int64)

    def update(self, similarities: Similarities, first_row: int) -> None:
        best = similarities.max(axis=0)
        better = np.flatnonzero(best > self.similarity)
        self.similarity[better] = best[better]
        self.row[better] = similarities[:, better].argmax(axis=0) + first_row


def exact_neighbours(
    train: Iterable[Shingles], test: Sequence[Shingles]
) -> list[tuple[int | None, float]]:
    """For each test set, the position of the most similar train set, and their similarity.

    The position is None where no train set shares a shingle with it.
    """
    index, nearest = ExactIndex(test), Nearest(len(test))
    rows, done = iter(train), 0
    while block := list(islice(rows, BLOCK)):
        nearest.update(index.similarities(block), done)
        done += len(block)
    return [
        (None if row < 0 else int(row), rounded(similarity))
        for row, similarity in zip(nearest.row, nearest.similarity, strict=True)
    ]
