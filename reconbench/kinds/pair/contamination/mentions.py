"""Finds pair tasks in running text: a quoted ledger record, or a mention of its payment.

Workers look for test's references in each text. The few texts that hold one come back to be
compared with the whole task, so that test's messages never travel to the workers.
"""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from reconbench.contamination.text import SHORTEST_NEEDLE, plain_number, squashed
from reconbench.errors import InputError
from reconbench.task import Record
from reconbench.verifier.pairs.fields import read_ledger

# Lengths are bounded, so that a long text with many openings and no end stays linear.
_MT = re.compile(r"\{2:[IO](?:103|202|300).{0,10000}?-\}", re.S)
_MT_BREAK = re.compile(r"\s*(?=:\d\d[A-Z]?:|-\}$)|\s*\n\s*")
_XML = re.compile(
    r"<((?:\w{1,20}:)?Document)\s[^>]{0,300}pacs\.00[89].{0,50000}?</\1>",
    re.S,
)
_CSV = re.compile(r"(reference(?:,[a-z_]{1,30}){3,20})\s+([^\r\n]{1,2000})")
_JSON = re.compile(r'\{\s*"references"')
_JSON_LENGTH = 10_000
_OTHER_LEG = {
    "amount": "original_amount",
    "currency": "original_currency",
    "original_amount": "amount",
    "original_currency": "currency",
}


def ledgers_in(text: str) -> Iterator[Record]:
    """Yield each ledger message, CSV row or `fields` record that can be read from a text."""
    for message in _messages(text):
        with suppress(InputError):
            record = read_ledger(message)
            yield record
            if record["format"] == "MT300":
                # Only the statement says which of the two legs a task is about.
                yield record | {key: record[other] for key, other in _OTHER_LEG.items()}
    for found in _JSON.finditer(text):
        with suppress(ValueError, RecursionError):
            excerpt = text[found.start() : found.start() + _JSON_LENGTH]
            record, _ = json.JSONDecoder().raw_decode(excerpt)
            if _is_ledger(record):
                yield record


def _messages(text: str) -> Iterator[str]:
    for found in _MT.finditer(text):
        # Puts each tag back on its own line, in a message that was indented or run together.
        lines = filter(None, _MT_BREAK.split(found[0]))
        yield "{1:F01AAAAAAA0AXXX0000000000}" + "\r\n".join(lines)
    if "pacs.00" in text:
        yield from (found[0] for found in _XML.finditer(text))
    for found in _CSV.finditer(text):
        header = found[1].split(",")
        table = io.StringIO()
        with suppress(csv.Error):
            *cells, last = next(csv.reader([found[2]]))[: len(header)]
            # Prose may follow the row on its line.
            csv.writer(table).writerows([header, [*cells, last.partition(" ")[0]]])
            yield table.getvalue()


def _is_ledger(record: Record) -> bool:
    references = record["references"]
    others = (value for key, value in record.items() if key != "references")
    return (
        "status" not in record
        and isinstance(references, list)
        and all(isinstance(reference, str) for reference in references)
        and all(isinstance(value, str | None) for value in others)
    )


_TELLING_DIGITS = 4
_GROUPING = r"[,.'’\s]?"


def needles(references: Sequence[str], renderings: Iterable[str]) -> set[bytes]:
    """Return the strings to look for. A very short reference takes its surroundings along."""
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
    """Return what makes a mention in a ledger record that has been read, and needs no search."""
    amount = plain_number(ledger["amount"] or "")
    return [(reference, amount) for reference in ledger["references"]]


def share_mentioned(ledger: Record, text: str, squashed_text: bytes) -> float:
    """Return the share of a payment's four key values in a text with one of its references.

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
    """Match an amount in any spelling, such as 1234,5 or 1,234.50 or 1 234,50."""
    whole, _, fraction = plain_number(amount).partition(".")
    digits = _GROUPING.join(map(re.escape, whole))
    decimals = rf"[.,]\s?{re.escape(fraction)}0*" if fraction else r"(?:[.,]0{0,2}|\.000)?"
    return re.compile(rf"(?<!\d){digits}{decimals}(?!\d|[.,]\d)")
