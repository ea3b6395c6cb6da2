"""Answers that are objects, in the files that engines write: JSON, CSV, or a folder of them."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from reconbench.errors import InputError, name_some
from reconbench.scoring.link_tables import read_link_table
from reconbench.storage import runs
from reconbench.storage.jsonl import read_lines, read_rows

NumberedRows = Iterable[tuple[int | None, Any]]

_SUFFIXES = (".json", ".csv", ".tsv")
# In a folder for each task, these may lie beside the task's own files.
_ANSWER_FILES = ("answer.json", "links.json", "links.csv")


def sole_task(task_ids: Collection[str], path: Path | None = None) -> str:
    """The task of an answer that names none: that of its file or folder, or the only one."""
    for name in (path.stem, path.resolve().parent.name) if path else ():
        if name in task_ids:
            return name
    if len(task_ids) == 1:
        return next(iter(task_ids))
    raise InputError(
        f"this is one period's answer, and there are {len(task_ids):,} tasks; say which, with an "
        '"id" key, a task column, or the task\'s id as the name of the file',
        path,
    )


def answer_rows(path: Path, task_ids: Collection[str]) -> NumberedRows:
    """Rows of `id` and `answer` from JSON Lines, one JSON value, or a CSV of links."""
    first = [line for _, line in islice(read_lines(path), 2)]
    if first and not first[0].startswith(("{", "[")):
        return [
            (None, {"id": task or sole_task(task_ids, path), "answer": answer})
            for task, answer in read_link_table(path).items()
        ]
    # A first line that is one whole object, with more after it, can only be JSON Lines.
    if not first or (len(first) > 1 and first[0].endswith("}") and first[1].startswith("{")):
        return read_rows(path)
    return _rows_of_json(path, task_ids)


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
    if isinstance(value, list):
        return [(None, row) for row in value]
    return [(None, row) for row in rows_of_object(value, task_ids, path)]


def rows_of_object(
    value: Mapping[str, Any], task_ids: Collection[str], path: Path | None = None
) -> list[Mapping[str, Any]]:
    """One row, one answer, or answers by task id."""
    keys = {str(key).strip().lower() for key in value}
    if keys & {"id", "task"}:
        return [value]
    if keys & {"groups", "open", "answer", "output"}:
        return [{**value, "id": sole_task(task_ids, path)}]
    return [
        {**one, "id": task_id} if isinstance(one, Mapping) else {"id": task_id, "answer": one}
        for task_id, one in value.items()
    ]


def folder_files(folder: Path, task_ids: Collection[str]) -> tuple[list[Path], list[str]]:
    """The files `<id>.json`, `<id>.csv` or `<id>/links.csv`, and the names of what is not read."""
    files, unread = [], []
    for entry in sorted(folder.iterdir()):
        if entry.is_dir():
            inside = [entry / name for name in _ANSWER_FILES if (entry / name).is_file()]
            found = inside if entry.name in task_ids else []
        else:
            found = [entry] if entry.stem in task_ids and entry.suffix.lower() in _SUFFIXES else []
        files += found
        if not found and not entry.name.startswith(".") and entry.name != runs.RECORD:
            unread.append(entry.name)
    if not files:
        raise InputError(
            f"the folder holds neither a run's {runs.PREDICTIONS} nor answers named by the tasks' "
            "ids, as ID.json, ID.csv or ID/links.csv",
            folder,
        )
    return files, unread
