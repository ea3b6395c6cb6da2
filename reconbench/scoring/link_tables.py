"""An engine's links as a CSV of `task, group, id, flags, reason`, as spreadsheets save it."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from reconbench.errors import InputError
from reconbench.scoring.predictions import read_confidence

_COLUMNS = {
    **{name: name for name in ("task", "group", "id", "flags", "reason", "confidence")},
    **{"taskid": "task", "period": "task", "groupid": "group", "itemid": "id", "flag": "flags"},
}
_DELIMITERS = ",;\t|"
_MOST_TITLE_LINES = 20
# What databases and data frames write for an empty cell.
_EMPTY = {"", "null", "none", "nan", "na", "n/a", "#n/a", "<na>", "\\n", "-"}
_ROUNDED_NUMBER = re.compile(r"\d[.,]\d+E\+\d+", re.I)

Cells = dict[str, str]


def read_link_table(path: Path) -> dict[str | None, dict[str, Any]]:
    """Each task's answer. Without a `task` column there is one, under None."""
    # Imported late: scoring JSON needs no XML library.
    from reconbench.readers.decoding import errors_in, read_text

    by_task: defaultdict[str | None, list[Cells]] = defaultdict(list)
    text = read_text(path)
    with errors_in(path):
        for line, cells in _rows(text):
            _check(cells, line)
            by_task[cells.get("task")].append(cells)
    return {task: _answer(rows) for task, rows in by_task.items()}


def _records(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    try:
        for record in reader:
            yield reader.line_num, record
    except csv.Error as error:
        raise InputError(f"not valid CSV: {error}", line=reader.line_num) from None


def _header(record: list[str]) -> list[str | None] | None:
    names = [_COLUMNS.get(re.sub(r"[\W_]", "", cell.lower())) for cell in record]
    return names if "id" in names and "group" in names else None


def _find_header(text: str) -> tuple[str, int]:
    """The delimiter, and the header's line."""
    for line, start in enumerate(islice(io.StringIO(text, newline=None), _MOST_TITLE_LINES), 1):
        for delimiter in _DELIMITERS:
            if _header(start.split(delimiter)):
                return delimiter, line
    raise InputError(
        "neither JSON nor a CSV of links, whose header is task,group,id and, if the system gives "
        f"them, flags,reason,confidence; the file starts with {text[:60]!r}"
    )


def _rows(text: str) -> Iterator[tuple[int, Cells]]:
    delimiter, header_line = _find_header(text)
    names: list[str | None] = []
    for line, record in _records(text, delimiter):
        if line < header_line or not any(map(str.strip, record)):
            continue
        # Files that were joined repeat their header.
        if "id" in "".join(record).lower() and (header := _header(record)):
            names = header
            if twice := [name for name in names if name and names.count(name) > 1]:
                raise InputError(f"two columns are called {twice[0]}", line=line)
            continue
        if any(map(str.strip, record[len(names) :])) or any(
            "\n" in cell for cell in _named(names, record).values()
        ):
            raise InputError(
                f"the row does not fit the header's {len(names)} columns; close each quote, and "
                "put several flags in one cell with spaces between them",
                line=line,
            )
        yield line, _named(names, record)


def _named(names: list[str | None], record: list[str]) -> Cells:
    padded = [*record, *[""] * (len(names) - len(record))]
    return {name: _value(cell) for name, cell in zip(names, padded, strict=False) if name}


def _value(cell: str) -> str:
    """Without the marks that keep a cell as text in a spreadsheet."""
    text = cell.strip()
    if text.startswith('="') and text.endswith('"'):
        text = text[2:-1]
    return "" if text.lower() in _EMPTY else text.removeprefix("'")


def _check(cells: Cells, line: int) -> None:
    for name in ("task", "id"):
        if cells.get(name) == "":
            raise InputError(f"the row has no {name}; each row needs one", line=line)
    for name in ("task", "group", "id"):
        if _ROUNDED_NUMBER.fullmatch(cells.get(name, "")):
            cause = (
                f"a spreadsheet has rounded the {name} to {cells[name]}; keep the column as text"
            )
            raise InputError(cause, line=line)
    try:
        read_confidence(cells.get("confidence"))
    except InputError as error:
        raise InputError(error.cause, line=line) from None


def _answer(rows: list[Cells]) -> dict[str, Any]:
    """A row with neither a group nor a reason is left to a person."""
    members = defaultdict(list)
    for row in rows:
        if row["group"]:
            members[row["group"]].append(row)
    # Some engines number every unmatched item too.
    groups = [each for each in members.values() if len(each) > 1 or not each[0].get("reason")]
    return {
        "groups": list(map(_group, groups)),
        "open": [{"id": row["id"], "reason": row["reason"]} for row in rows if row.get("reason")],
    }


def _group(rows: list[Cells]) -> dict[str, Any]:
    group: dict[str, Any] = {"ids": [row["id"] for row in rows]}
    if "flags" in rows[0]:
        group["flags"] = [row["flags"] for row in rows if row.get("flags")]
    stated = (read_confidence(row.get("confidence")) for row in rows)
    group["confidence"] = min((one for one in stated if one is not None), default=None)
    return group
