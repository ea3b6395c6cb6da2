"""Test tasks in text that no reader takes: re-wrapped, lower-cased, half quoted or retold.

Workers look for test's references in each text. The few texts that hold one come back to be
compared with the whole task, so that test's messages never travel to the workers.
"""

import re
from collections.abc import Sequence

from reconbench.contamination.spelling import plain_number, squashed
from reconbench.contamination.text_search import SHORTEST_NEEDLE
from reconbench.task import Record

_TELLING_DIGITS = 4
_GROUPING = r"[,.'’\s]?"


def needles(references: Sequence[str], renderings: Sequence[str]) -> set[bytes]:
    """What to look for. A reference too short to be telling takes its surroundings along."""
    found = {squashed(reference) for reference in references}
    long_enough = {needle for needle in found if len(needle) >= SHORTEST_NEEDLE}
    if long_enough:
        return long_enough
    reference = min(found, default=b"")
    for text in map(squashed, renderings):
        start = max(0, min(text.find(reference), len(text) - 2 * SHORTEST_NEEDLE))
        long_enough.add(text[start : start + 2 * SHORTEST_NEEDLE])
    return {needle for needle in long_enough if len(needle) >= SHORTEST_NEEDLE}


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
