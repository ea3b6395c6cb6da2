"""The similarity of two payments, and two searches for the most similar: exact, and by LSH.

A payment is a set of weighted values, its shingles, whatever format carries it.
Four key values stand in every format: the first reference, the amount with its currency, the value
date and the bank. A re-issued or edited copy keeps at least three, which is a Jaccard similarity
near 3/5. Unrelated payments that share two (a date and a bank, say) lie near 2/6. The other values
weigh little, because formats drop, cut and add them.
"""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reconbench.contamination.text import name_words, plain_number
from reconbench.task import Record

KEY_WEIGHT = 10

Shingles = frozenset[str]

_KEY = "*"
# No format cuts a name before its 27th character; spaces and punctuation take up some of those.
_NAME_LETTERS = 16


def payment_shingles(ledger: Record, postings: Sequence[Record] = ()) -> Shingles:
    """Return the values of a ledger record and its postings. The key values are the ledger's."""
    found = {f"{_KEY}{kind}{value}" for kind, value in zip("radb", key_values(ledger), strict=True)}
    for record in (ledger, *postings):
        get = record.get
        found.update(["r" + reference for reference in get("references") or ()])
        if value := get("amount"):
            found.add("a" + plain_number(value))
        if value := get("original_amount"):
            found.add("a" + plain_number(value))
        if value := get("currency"):
            found.add("c" + value)
        if value := get("value_date"):
            found.add("d" + value)
        if value := get("counterparty"):
            found.add("b" + value[:8])
        if value := get("beneficiary"):
            found.add("n" + "".join(name_words(value))[:_NAME_LETTERS])
        if value := get("beneficiary_account"):
            found.add("i" + value.replace(" ", "").upper())
        if value := get("fx_rate"):
            found.add("x" + plain_number(value))
    return frozenset(found)


def key_values(ledger: Record) -> tuple[str, str, str, str]:
    """Return reference, money, date and bank. Two ledgers that both name no bank agree on it."""
    money = f"{plain_number(ledger.get('amount') or '')} {ledger.get('currency') or ''}"
    date = ledger.get("value_date") or ""
    # Lacking a reference is no sign of being the same payment.
    reference = (ledger.get("references") or [f"{money} {date}"])[0]
    return reference, money, date, (ledger.get("counterparty") or "")[:8]


def weight(shingle: str) -> int:
    return KEY_WEIGHT if shingle[0] == _KEY else 1


def jaccard(first: Shingles, second: Shingles) -> float:
    """Divide the weight of the shared shingles by the weight of all."""
    return sum(map(weight, first & second)) / max(1, sum(map(weight, first | second)))


BLOCK = 32
# Adding a whole row beats scattering once a shingle is in this share of test.
_DENSE_SHARE = 1 / 32

Similarities = NDArray[np.float32]


class ExactIndex:
    """An inverted index over the test tasks, past which the training rows are streamed."""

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
        """Return the Jaccard similarity of each row of `block` with each test task.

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


BANDS = 32
ROWS = 3
PERMUTATIONS = BANDS * ROWS
SCHEME = "affine32"
METHOD = {
    "key_weight": KEY_WEIGHT,
    "minhash": {"permutations": PERMUTATIONS, "scheme": SCHEME},
    "lsh": {"bands": BANDS, "rows": ROWS},
}

# A shingle of weight w counts as w distinct ones, which makes MinHash estimate weighted Jaccard.
_COPIES = [copy * 0x9E3779B1 % 2**32 for copy in range(KEY_WEIGHT)]


def minhashes(sets: Iterable[Shingles], num_perm: int = PERMUTATIONS) -> Iterator[Any]:
    """Yield a `datasketch.MinHash` of each set."""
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
    """Proposes near-duplicates by MinHash and LSH.

    With b bands of r rows, a pair of similarity s is proposed with probability 1 - (1 - s^r)^b.
    For 32 bands of 3 that is 0.953 at the threshold of 0.45, and 0.9996 at 0.6, which is a copy
    with one key value changed.
    """

    def __init__(self, test: Sequence[Shingles]) -> None:
        self._test = test
        self._key_triples = {triple for shingles in test for triple in _key_triples(shingles)}

    @cached_property
    def _index(self) -> Any:
        from datasketch import MinHashLSH

        index = MinHashLSH(num_perm=PERMUTATIONS, params=(BANDS, ROWS))
        for position, sketch in enumerate(minhashes(self._test)):
            index.insert(position, sketch)
        return index

    def candidates(self, rows: Iterable[Shingles]) -> Iterator[list[int]]:
        """Yield, for each row, the positions of the test tasks that share a band with it."""
        for shingles in rows:
            # A copy keeps three key values, so clean data is spared the cost of sketching.
            if self._key_triples.isdisjoint(_key_triples(shingles)):
                yield []
            else:
                yield self._index.query(next(minhashes([shingles])))


def _key_triples(shingles: Shingles) -> Iterator[tuple[str, ...]]:
    return combinations(sorted([one for one in shingles if one[0] == _KEY]), 3)
