"""Finds where a text holds the values that the readers found in it.

This is a second pass, so that reading pays nothing for it. Each syntax's `locate` takes the text
and its detailed messages, and yields one `Excerpts` for each record or listed transaction.
"""

import io
import re
from collections.abc import Iterator
from itertools import accumulate

from reconbench.readers import read_messages, syntax_of
from reconbench.readers.dialects import DialectSource
from reconbench.readers.excerpts import Excerpt, Excerpts, stretch
from reconbench.readers.internal import COLUMNS, csv_rows
from reconbench.readers.mt.positions import locate as locate_in_mt
from reconbench.readers.records import Message

_CELL = re.compile(r' *(?:"((?:[^"]|"")*)"[^,\r\n]*|([^,\r\n]*)),?')


def locate(text: str, dialect: DialectSource | None = None) -> list[Excerpts]:
    """Locate each record of a plain reading, in order. A value that the text lacks has no key."""
    # Imported late, so that scoring stored fields does not load lxml.
    from reconbench.readers.iso20022.positions import locate as locate_in_xml

    messages = read_messages(text, detailed=True, dialect=dialect).messages
    locator = {"mt": locate_in_mt, "xml": locate_in_xml, "csv": _locate_in_csv}[syntax_of(text)]
    return [
        {key: kept for key, parts in found.items() if (kept := [p for p in parts if p.text])}
        for found in locator(text, messages)
    ]


def _locate_in_csv(text: str, _: list[Message]) -> Iterator[Excerpts]:
    starts = [0, *accumulate(map(len, io.StringIO(text, newline="")))]
    (_line, header), *rows = csv_rows(text)
    for line, row in rows:
        cells = list(zip(header, _CELL.finditer(text, starts[line - 1]), row, strict=False))
        found = {
            column: [Excerpt.of(text, *cell.span(cell.lastindex or 0)).stripped()]
            for column, cell, _value in cells
            if column in COLUMNS
        }
        found["references"] = found.pop("reference", [])
        # The whole number gives the direction, since a receipt has no sign to point at.
        found["direction"] = found["amount"]
        found["amount"] = found["original_amount"] = [found["amount"][0].without("[+-]")]
        found["original_currency"] = found.get("currency", [])
        found["record"] = [stretch(starts[line - 1], cells[-1][1].end())]
        yield found
