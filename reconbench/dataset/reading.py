"""Read stored tasks: all of them, or one with the evidence for its answer."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, cast

from reconbench.arguments import as_text, is_path
from reconbench.dataset.results import ShowResult
from reconbench.errors import InputError
from reconbench.registry import kind_of
from reconbench.storage import jsonl, parquet
from reconbench.storage.jsonl import StrPath
from reconbench.storage.rows import as_task, numbered_rows, own_columns
from reconbench.storage.tasks import file_rows, listed_files, read_tasks

_NumberedRow = tuple[Path | None, int, dict[str, Any]]


def load(tasks: StrPath, split: str | None = None) -> list[Any]:
    """Return the tasks of a dataset folder, an export or one file of rows: one split's, or all.

    Each is a Task or a PeriodTask. A folder's files are checked against its manifest, and rows for
    their form. Whether they are true is for `verify` to say.
    """
    return list(read_tasks(tasks, split))


def show(
    tasks: StrPath | Iterable[Mapping[str, Any]],
    id: str,
    predictions: StrPath | Mapping[str, Any] | Iterable[Mapping[str, Any]] | None = None,
) -> ShowResult:
    """Return one task's columns, with the verifier's own answer and its evidence.

    `tasks` is a dataset folder, an export, one file of rows, or tasks in memory. With
    `predictions`, as `score` takes them, the result also lists the task's `wrong_cases`.
    """
    id = as_text("id", id)
    if isinstance(tasks, Mapping) and "id" in tasks:
        tasks = [tasks]
    elif isinstance(tasks, Iterator) and predictions is not None:
        tasks = list(tasks)
    for file, line, row in _candidates(tasks, id):
        if str(row.get("id")) != id:
            continue
        kind, marked = kind_of(row), {}
        if predictions is not None:
            # Imported late, since it loads numpy.
            from reconbench.scoring.wrong_cases import wrong_cases_of

            marked = {"wrong_cases": wrong_cases_of(tasks, row.get("split"), id, predictions)}
            # An export of files keeps the messages apart from its answers.
            if not all(column in row for column in kind.question_columns):
                return cast(ShowResult, row | marked)
        task = as_task(row, file, line, required=kind.question_columns, any_answer=True)
        try:
            return cast(ShowResult, own_columns(task) | kind.maker.explain(task) | marked)
        except InputError as error:
            raise InputError(f"task {id} can't be read: {error}", file, line) from None
    path = cast(StrPath, tasks) if is_path(tasks) else None
    raise InputError(f"{'holds' if path else 'there is'} no task with the id {id!r}", path)


def _candidates(tasks: Any, id: str) -> Iterator[_NumberedRow]:
    """Yield the rows that may be the task. Looking for its id is far quicker than decoding."""
    if not is_path(tasks):
        yield from ((None, line, row) for line, row in numbered_rows(tasks))
        return
    has_one_spelling = json.dumps(id) == f'"{id}"' and "/" not in id
    # An edited shard is not refused, since this is how one looks at the edit.
    for file in listed_files(tasks)[0]:
        if not parquet.is_parquet(file):
            for line, text in jsonl.read_lines(file):
                if id in text or not has_one_spelling or not (text[0] == "{" and text[-1] == "}"):
                    yield file, line, jsonl.parse_row(text, file, line)
        elif any(str(row.get("id")) == id for _, row in parquet.read_rows(file, ["id"])):
            yield from ((file, line, row) for line, row in file_rows(file))
