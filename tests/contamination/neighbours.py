"""The exact search on bare shingles, for tests and benchmarks."""

from reconbench.contamination.results import rounded
from reconbench.kinds.pair.contamination.search import ParsedPair
from reconbench.kinds.pair.contamination.similarity import BLOCK, ExactIndex, Nearest


def task_shingles(task):
    return ParsedPair(task).shingles()


def exact_neighbours(train, test):
    """For each test set, the position of the most similar train set or None, and the similarity."""
    index, nearest, rows = ExactIndex(test), Nearest(len(test)), list(train)
    for start in range(0, len(rows), BLOCK):
        nearest.update(index.similarities(rows[start : start + BLOCK]), start)
    return [
        (None if row < 0 else int(row), rounded(similarity))
        for row, similarity in zip(nearest.row, nearest.similarity, strict=True)
    ]
