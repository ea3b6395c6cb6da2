"""Positions in a task's CSV ledger."""

import io
import re
from collections.abc import Iterator
from itertools import accumulate

from reconbench.readers.excerpts import Excerpt, Excerpts, stretch
from reconbench.readers.internal import COLUMNS, csv_rows
from reconbench.readers.records import Message

_CELL = re.compile(r' *(?:"((?:[^"]|"")*)"[^,\r\n]*|([^,\r\n]*)),?')


def locate(text: str, _: list[Message]) -> Iterator[Excerpts]:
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
