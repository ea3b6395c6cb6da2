"""Ledger records cut out of running text: a prompt, a chat, a document that quotes a message."""

import csv
import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress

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
    """Each readable ledger message, CSV row or `fields` record. Others are left to `mentions`."""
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
