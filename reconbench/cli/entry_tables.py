"""Prints entries for `parse` and `check`, without holding all of a large file's at once."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from reconbench.terminal import printable, say

ENTRY_HEADER = ("line", "value date", "amount", "currency", "references", "party", "notes")

_ROWS_AT_ONCE = 5000


class Streamed(list[Any]):
    """A list to the JSON encoder, which then asks for the items one at a time."""

    def __init__(self, items: Iterable[Any], size: int) -> None:
        self._items, self._size = items, size

    @classmethod
    def of(cls, items: Sequence[Any]) -> "Streamed":
        return cls(items, len(items))

    def __iter__(self) -> Iterator[Any]:
        return iter(self._items)

    def __len__(self) -> int:
        return self._size


def clipped(text: str | None, width: int) -> str:
    text = text or ""
    return text if len(text) <= width else text[: width - 3] + "..."


def entry_row(line: object, entry: dict[str, Any]) -> list[object]:
    notes = [flag for flag in ("reversal", "fee") if entry[flag]]
    if entry["status"] not in (None, "BOOK"):
        notes.append(clipped(entry["status"], 10))
    is_credit = not (entry["amount"] or "").startswith("-")
    party = entry["payer"] if is_credit and entry["status"] else entry["beneficiary"]
    return [
        line,
        clipped(entry["value_date"], 20),
        entry["amount"] or "",
        clipped(entry["currency"], 10),
        clipped(", ".join(entry["references"][:40]), 40),
        clipped(party or (entry["payer"] if is_credit else None), 35),
        clipped(", ".join(filter(None, [*notes, entry["narrative"]])).replace("\n", " "), 50),
    ]


def say_long_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Columns widen as the rows come, a few thousand at a time."""
    cells = ([printable(str(cell)) for cell in row] for row in chain([header], rows))
    widths = [0] * len(header)
    while some := list(islice(cells, _ROWS_AT_ONCE)):
        columns = zip(widths, zip(*some, strict=True), strict=True)
        widths = [max(width, *map(len, column)) for width, column in columns]
        say("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in some))
