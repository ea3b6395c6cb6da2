"""Reads answers to periods in the forms that engines write: JSON, CSV, or a folder of them."""

import csv
import io
import json
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from reconbench.errors import InputError, errors_in, name_some
from reconbench.kinds.period.claims import NO_ROWS
from reconbench.registry import Row
from reconbench.scoring.predictions import AnswerReader, NumberedRows, read_confidence
from reconbench.storage import runs
from reconbench.storage.jsonl import read_lines, read_rows
from reconbench.storage.text import read_text

_SUFFIXES = (".json", ".csv", ".tsv")
# In a folder for each task, these may lie beside the task's own files.
_ANSWER_FILES = ("answer.json", "links.json", "links.csv")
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


class PeriodAnswerReader(AnswerReader):
    inline_keys = ("groups", "open")

    def rows_of_dict(self, answers: Mapping[str, Any], task_ids: Collection[str]) -> list[Row]:
        return _rows_of_object(answers, task_ids)

    def rows_of_file(self, path: Path, task_ids: Collection[str]) -> NumberedRows:
        """Read rows from JSON Lines, one JSON value, or a CSV of links."""
        first = [line for _, line in islice(read_lines(path), 2)]
        if first and not first[0].startswith(("{", "[")):
            return _rows_of_table(path, task_ids)
        if not first and (task := _named_task(task_ids, path)):
            return [(None, {"id": task, "answer": {}})]
        # A first line that is one whole object, with more after it, can only be JSON Lines.
        if not first or (len(first) > 1 and first[0].endswith("}") and first[1].startswith("{")):
            return read_rows(path)
        return _rows_of_json(path, task_ids)

    def files_in(self, folder: Path, task_ids: Collection[str]) -> tuple[list[Path], list[str]]:
        """Return each `ID.json`, `ID.csv` and `ID/links.csv`, and the other names."""
        files, unread = [], []
        for entry in sorted(folder.iterdir()):
            if entry.is_dir():
                inside = [entry / name for name in _ANSWER_FILES if (entry / name).is_file()]
                found = inside if entry.name in task_ids else []
            else:
                found = (
                    [entry] if entry.stem in task_ids and entry.suffix.lower() in _SUFFIXES else []
                )
            files += found
            if not found and not entry.name.startswith(".") and entry.name != runs.RECORD:
                unread.append(entry.name)
        if not files:
            raise InputError(
                f"the folder holds neither a run's {runs.PREDICTIONS} nor answers named by "
                "the tasks' ids, as ID.json, ID.csv or ID/links.csv",
                folder,
            )
        return files, unread


def _rows_of_table(path: Path, task_ids: Collection[str]) -> NumberedRows:
    """A table can't say that it found nothing in a task, except by having no row for it."""
    own = _named_task(task_ids, path)
    found = {
        task or _sole_task(task_ids, path): one for task, one in _read_link_table(path).items()
    }
    answers = (found or {own: {}}) if own else {**dict.fromkeys(sorted(task_ids), NO_ROWS), **found}
    return [(None, {"id": task, "answer": answer}) for task, answer in answers.items()]


def _named_task(task_ids: Collection[str], path: Path | None) -> str | None:
    """Return the task that a file, or its folder, is named after."""
    names = (path.stem, path.resolve().parent.name) if path else ()
    return next((name for name in names if name in task_ids), None)


def _sole_task(task_ids: Collection[str], path: Path | None = None) -> str:
    """Find the task of an answer that names none."""
    if task := _named_task(task_ids, path):
        return task
    if len(task_ids) == 1:
        return next(iter(task_ids))
    raise InputError(
        f"this is one period's answer, and there are {len(task_ids):,} tasks; say which, with an "
        '"id" key, a task column, or the task\'s id as the name of the file',
        path,
    )


def _rows_of_json(path: Path, task_ids: Collection[str]) -> NumberedRows:
    def no_key_twice(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found = dict(pairs)
        if len(found) < len(pairs):
            twice = [key for key, n in Counter(key for key, _ in pairs).items() if n > 1]
            raise InputError(f"an object has a key twice: {name_some(twice)}", path)
        return found

    lines = list(read_lines(path))
    try:
        value = json.loads("\n".join(line for _, line in lines), object_pairs_hook=no_key_twice)
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error.msg}", path, lines[error.lineno - 1][0]) from None
    except InputError:
        raise
    except (ValueError, RecursionError):
        raise InputError("the JSON is nested too deeply, or has an endless number", path) from None
    if not value and (task := _named_task(task_ids, path)):
        return [(None, {"id": task, "answer": value})]
    if isinstance(value, list):
        return [(None, row) for row in value]
    return [(None, row) for row in _rows_of_object(value, task_ids, path)]


def _rows_of_object(
    value: Mapping[str, Any], task_ids: Collection[str], path: Path | None = None
) -> list[Row]:
    """Read a JSON object that is one row, one answer, or answers by task id."""
    keys = {str(key).strip().lower() for key in value}
    if keys & {"id", "task"}:
        return [value]
    if keys & {"groups", "open", "answer", "output"}:
        return [{**value, "id": _sole_task(task_ids, path)}]
    return [
        {**one, "id": task_id}
        if isinstance(one, Mapping) and one
        else {"id": task_id, "answer": one}
        for task_id, one in value.items()
    ]


def _read_link_table(path: Path) -> dict[str | None, dict[str, Any]]:
    """Read a CSV of `task, group, id, flags, reason`, as spreadsheets save it.

    Return each task's answer. Without a `task` column there is one answer, under None.
    """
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
    """Return the delimiter, and the line number of the header."""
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
    """Strip the marks that keep a cell as text in a spreadsheet."""
    text = cell.strip()
    if text.startswith('="') and text.endswith('"'):
        text = text[2:-1]
    return "" if text.lower() in _EMPTY else text.removeprefix("'")


def _check(cells: Cells, line: int) -> None:
    # A row with no item at all is a remark, such as a doubt in `reconcile`'s report.
    for name in ("task", "id") if cells["group"] or cells.get("reason") else ("task",):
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
    """Build one task's answer. A row with neither a group nor a reason is left to a person."""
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
