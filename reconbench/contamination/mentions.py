"""Test tasks in text that no reader takes: re-wrapped, lower-cased, half quoted or retold.

Workers look for test's references in each text. The few texts that hold one come back to be
compared with the whole task, so that test's messages never travel to the workers.
"""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from reconbench.contamination.shingles import plain_number
from reconbench.task import Record

_WINDOW = 8
_TABLE_BITS = 22
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_TELLING_DIGITS = 4
_GROUPING = r"[,.'’\s]?"


def squashed(text: str) -> bytes:
    """Lower case, without any white space."""
    return "".join(text.lower().split()).encode("utf-8", "surrogatepass")


def needles(references: Sequence[str], renderings: Sequence[str]) -> set[bytes]:
    """What to look for. A reference too short to be telling takes its surroundings along."""
    found = {squashed(reference) for reference in references}
    long_enough = {needle for needle in found if len(needle) >= _WINDOW}
    if long_enough:
        return long_enough
    reference = min(found, default=b"")
    for text in map(squashed, renderings):
        start = max(0, min(text.find(reference), len(text) - 2 * _WINDOW))
        long_enough.add(text[start : start + 2 * _WINDOW])
    return {needle for needle in long_enough if len(needle) >= _WINDOW}


class NeedleIndex:
    """Finds many strings at once: every 8 bytes of a text are tried against their last 8."""

    def __init__(self, test: Sequence[set[bytes]]) -> None:
        self._by_ending: dict[bytes, list[tuple[bytes, int]]] = defaultdict(list)
        for position, each in enumerate(test):
            for needle in each:
                self._by_ending[needle[-_WINDOW:]].append((needle, position))
        self._table = np.zeros(1 << _TABLE_BITS, dtype=np.bool_)
        self._table[_slots(np.frombuffer(b"".join(self._by_ending), dtype="<u8"))] = True

    def search(self, text: str) -> list[int]:
        """The positions of the test tasks with a needle in the text."""
        data = squashed(text)
        if len(data) < _WINDOW:
            return []
        windows = np.ndarray((len(data) - _WINDOW + 1,), "<u8", data, strides=(1,))
        found = set()
        for start in np.flatnonzero(self._table.take(_slots(windows))).tolist():
            for needle, position in self._by_ending.get(data[start : start + _WINDOW], ()):
                if data.endswith(needle, 0, start + _WINDOW):
                    found.add(position)
        return sorted(found)


def _slots(windows: NDArray[np.uint64]) -> NDArray[np.int64]:
    return ((windows * _MULTIPLIER) >> np.uint64(64 - _TABLE_BITS)).view(np.int64)


def references_with_amounts(ledger: Record) -> list[tuple[str, str]]:
    """What makes a mention, for a ledger that has been read and so needs no search."""
    amount = plain_number(ledger["amount"] or "")
    return [(reference, amount) for reference in ledger["references"]]


def share_mentioned(ledger: Record, text: str, squashed_text: bytes) -> float:
    """The share of a payment's four key values in a text that holds one of its references.

    Unrelated payments can share a reference, so it is 0 without the amount; and they can share a
    round amount too, so such an amount counts only beside the date or the bank.
    """
    if not (amount := ledger.get("amount")) or not _amount_pattern(amount).search(text):
        return 0.0
    date, bank = ledger.get("value_date") or "", (ledger.get("counterparty") or "")[:8]
    spellings = ([date, date.replace("-", "")[2:]], [bank])
    others = sum(any(x and squashed(x) in squashed_text for x in value) for value in spellings)
    is_round = len(plain_number(amount).replace(".", "").strip("0")) < _TELLING_DIGITS
    return 0.0 if is_round and not others else (2 + others) / 4


def _amount_pattern(amount: str) -> re.Pattern[str]:
    """Any spelling: 1234,5 or 1,234.50 or 1 234,50. An MT entry writes its dates just before it."""
    whole, _, fraction = plain_number(amount).partition(".")
    digits = _GROUPING.join(map(re.escape, whole))
    decimals = rf"[.,]\s?{re.escape(fraction)}0*" if fraction else r"(?:[.,]0{0,2}|\.000)?"
    return re.compile(rf"(?<!\d){digits}{decimals}(?!\d|[.,]\d)")
