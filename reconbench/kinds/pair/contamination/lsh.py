"""Near-duplicate candidates by MinHash and LSH.

With b bands of r rows, a pair of similarity s becomes a candidate with probability
1 - (1 - s^r)^b. For 32 bands of 3 that is 0.953 at the threshold of 0.45, 0.9996 at 0.6 (a copy
with one key value changed) and 0.10 at 0.15 (one key value shared by chance). A row is sketched
only if two of its key values occur somewhere in test.
"""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from reconbench.kinds.pair.contamination.shingles import KEY_WEIGHT, Shingles, weight

BANDS = 32
ROWS = 3
PERMUTATIONS = BANDS * ROWS
SCHEME = "affine32"

# A shingle of weight w counts as w distinct ones, which makes MinHash estimate weighted Jaccard.
_COPIES = [copy * 0x9E3779B1 % 2**32 for copy in range(KEY_WEIGHT)]


def minhashes(sets: Iterable[Shingles], num_perm: int = PERMUTATIONS) -> Iterator[Any]:
    """A `datasketch.MinHash` of each set."""
    from datasketch import MinHash  # Takes most of a second to import.

    sketches: Iterator[Any] = MinHash.generator(
        map(_hashes, sets), num_perm=num_perm, seed=1, scheme=SCHEME, hashfunc=int
    )
    return sketches


def _hashes(shingles: Shingles) -> list[int]:
    hashes = []
    for shingle in shingles:
        value = zlib.crc32(shingle.encode("utf-8", "surrogatepass"))
        if weight(shingle) == 1:
            hashes.append(value)
        else:
            hashes += [value ^ copy for copy in _COPIES]
    return hashes


class LshIndex:
    def __init__(self, test: Sequence[Shingles]) -> None:
        from datasketch import MinHashLSH

        self._index = MinHashLSH(num_perm=PERMUTATIONS, params=(BANDS, ROWS))
        self._keys = {one for shingles in test for one in shingles if weight(one) == KEY_WEIGHT}
        self._empty = next(minhashes([frozenset()]))
        for position, sketch in enumerate(minhashes(test)):
            self._index.insert(position, sketch)

    def candidates(self, rows: Iterable[Shingles]) -> Iterator[list[int]]:
        """For each row, the positions of the test tasks that share a band with it."""
        # Clearing one sketch costs far less than making a new one for each row.
        sketch = self._empty.copy()
        for shingles in rows:
            # With one key value in common, a pair stays far below the threshold.
            if len(shingles & self._keys) < 2:
                yield []
                continue
            sketch.clear()
            sketch.update_batch(_hashes(shingles))
            yield self._index.query(sketch)
