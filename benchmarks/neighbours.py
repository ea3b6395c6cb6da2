"""Exact nearest neighbours against MinHash with LSH, on the same shingles."""

from itertools import islice

from datasketch import MinHashLSH

from benchmarks.harness import Bench, Result, cpu_seconds
from reconbench.kinds.pair.contamination.similarity import jaccard, minhashes
from reconbench.storage.tasks import read_tasks
from tests.contamination.neighbours import exact_neighbours, task_shingles

_PERMUTATIONS = 128  # datasketch's default
_CHECKED = 20

Sets = list[frozenset[str]]


def _by_lsh(train: Sets, test: Sets) -> list[float]:
    index = MinHashLSH(threshold=0.3, num_perm=_PERMUTATIONS)
    for position, sketch in enumerate(minhashes(train, _PERMUTATIONS)):
        index.insert(position, sketch)
    return [
        max((jaccard(shingles, train[found]) for found in index.query(sketch)), default=0.0)
        for shingles, sketch in zip(test, minhashes(test, _PERMUTATIONS), strict=True)
    ]


def neighbours(bench: Bench) -> Result:
    train, test = (
        [task_shingles(task) for task in islice(read_tasks(folder), bench.size(wanted))]
        for (folder, _), wanted in (
            (bench.dataset(bench.size(100_000)), 50_000),
            (bench.dataset(bench.size(10_000), "test"), 5_000),
        )
    )
    ours, nearest = cpu_seconds(exact_neighbours, train, test)
    theirs, estimated = cpu_seconds(_by_lsh, train, test)

    best = [similarity for _, similarity in nearest]
    by_brute_force = (max(jaccard(a, b) for b in train) for a in test[:_CHECKED])
    exact = all(abs(a - b) < 1e-5 for a, b in zip(by_brute_force, best, strict=False))
    exact &= all(a < b + 1e-5 for a, b in zip(estimated, best, strict=True))
    found = sum(a > b - 1e-5 for a, b in zip(estimated, best, strict=True))
    detail = (
        f"{len(train):,} x {len(test):,}: exact {ours:.2f} s, LSH {theirs:.2f} s, which found "
        f"{found / len(test):.0%} of the nearest; brute force on {_CHECKED} tasks "
        f"{'agrees' if exact else 'DISAGREES'}"
    )
    return Result(theirs / ours, "at least 2, and exact", exact and theirs / ours >= 2, detail)
