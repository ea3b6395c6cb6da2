"""Reads tasks and runs, and checks that they belong together."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from reconbench.arguments import as_path, as_text
from reconbench.errors import InputError, name_some
from reconbench.registry import Kind, Row, kind_of
from reconbench.scoring.grader import Grader
from reconbench.scoring.outcomes import ScoringOptions
from reconbench.scoring.prediction_files import PredictionSource, read_predictions
from reconbench.scoring.predictions import Predictions
from reconbench.scoring.results import ResultHeader, ScoredSplit
from reconbench.storage.rows import as_task, numbered_rows, rows_sha256
from reconbench.storage.tasks import is_sealed, read_tasks, split_of, task_files

RESULT_FORMAT_VERSION = 1
DEFAULT_SPLIT = "test"

TaskSource = str | PathLike[str] | Iterable[Row]


@dataclass(frozen=True)
class TaskSet:
    """One split's tasks. `sha256` is None for rows in memory, and for rows that lack columns."""

    rows: Sequence[Row]
    split: str | None
    sha256: str | None
    source: Path | Sequence[Row]
    # Whether they were drawn from a secret, so that nothing meant for others may show them.
    sealed: bool = False

    @property
    def kind(self) -> Kind:
        return kind_of(self.rows[0])

    @property
    def grader(self) -> Grader[Any]:
        return self.kind.grader

    def header(self, scored: Sequence[Row], options: ScoringOptions) -> ResultHeader:
        return {
            "format_version": RESULT_FORMAT_VERSION,
            "kind": self.kind.name,
            "dataset": self.as_dict(),
            "subset": len(scored) < len(self.rows),
            "settings": options.as_dict(),
        }

    def as_dict(self) -> ScoredSplit:
        return {"split": self.split, "sha256": self.sha256, "n": len(self.rows)}

    def of_split(self, split: str) -> Iterator[Row]:
        """Return another split of the same source, which may be empty."""
        if not isinstance(self.source, Path):
            return (row for row in self.source if row.get("split") == split)
        if split not in map(split_of, task_files(self.source)):
            return iter(())
        return read_tasks(self.source, split, required=_needed_columns)


def read_task_set(tasks: TaskSource, split: str | None = None) -> TaskSet:
    """Read one split: by default test, or the only split that a file or some rows hold."""
    split = None if split is None else as_text("split", split)
    path = as_path("tasks", tasks) if isinstance(tasks, str | PathLike) else None
    source: Path | Sequence[Row]
    rows: Sequence[Row]
    if path is not None and path.is_dir():
        source, split = path, split or DEFAULT_SPLIT
        rows = list(read_tasks(path, split, required=_needed_columns))
    else:
        source = list(_every_row(tasks))
        split, rows = _choose_split(source, split, path)
    if repeated := [id_ for id_, n in Counter(row["id"] for row in rows).items() if n > 1]:
        raise InputError(f"duplicate task ids: {name_some(repeated)}", path)
    is_whole = path is not None and all(map(kind_of(rows[0]).is_whole, rows))
    sealed = path is not None and is_sealed(path)
    return TaskSet(rows, split, rows_sha256(rows) if is_whole else None, source, sealed)


def _needed_columns(kind: Kind) -> Sequence[str]:
    return ("id", kind.answer_column)


def _every_row(tasks: TaskSource) -> Iterator[Row]:
    if isinstance(tasks, str | PathLike):
        yield from read_tasks(tasks, required=_needed_columns)
        return
    kind = None
    for number, row in numbered_rows(tasks):
        kind = kind or kind_of(row)
        yield as_task(row, None, number, required=_needed_columns(kind), kind=kind)


def _choose_split(
    rows: Sequence[Row], split: str | None, path: Path | None
) -> tuple[str | None, list[Row]]:
    if not rows:
        raise InputError("there are no tasks to score", path)
    present = list(dict.fromkeys(row.get("split") for row in rows))
    split = split or (present[0] if len(present) == 1 else DEFAULT_SPLIT)
    chosen = [row for row in rows if row.get("split", split) == split]
    if not chosen:
        names = ", ".join(map(str, present))
        raise InputError(f"there are no tasks of the split {split!r}, only of: {names}", path)
    return split, chosen


def read_run(
    source: PredictionSource, tasks: TaskSet, *, name: str = "predictions"
) -> tuple[Predictions, Sequence[Row]]:
    """Return a run, and the tasks that it was given: all, or those that its record lists."""
    known = {row["id"] for row in tasks.rows}
    run = read_predictions(source, tasks.grader.answers, known, name=name)
    record = run.record or {}
    made_on = record.get("dataset") or {}
    split, sha256 = made_on.get("split"), made_on.get("sha256")
    if split and tasks.split and split != tasks.split:
        cause = f"the run was made on the split {split}, not {tasks.split}: pass --split {split}"
        raise InputError(cause, run.path)
    if sha256 and tasks.sha256 and sha256.lower() != tasks.sha256:
        raise InputError(
            f"the run was made on other tasks: its record has the dataset hash {sha256}, "
            f"and these tasks have {tasks.sha256}",
            run.path,
        )
    recorded = record.get("ids")
    if unknown := [
        one for one in dict.fromkeys([*run.rows, *(recorded or ())]) if one not in known
    ]:
        where = f"the {tasks.split} split" if tasks.split else "the tasks"
        raise InputError(f"unknown ids, not in {where}: {name_some(unknown)}", run.path)
    if recorded is None:
        return run, tasks.rows
    given = set(recorded)
    if not given:
        raise InputError("the run's record lists no ids; use null for all tasks", run.path)
    if extra := [task_id for task_id in run.rows if task_id not in given]:
        cause = f"ids outside the subset in the run's record: {name_some(extra)}"
        raise InputError(cause, run.path)
    rows = [row for row in tasks.rows if row["id"] in given]
    if warning := _subset_warning(run.name, rows, tasks):
        run = replace(run, warnings=[warning, *run.warnings])
    return run, rows


def _subset_warning(name: str, rows: Sequence[Row], tasks: TaskSet) -> str | None:
    """Warn of any subset but the first tasks, since it may have been picked by result."""
    if all(row["id"] == first["id"] for row, first in zip(rows, tasks.rows, strict=False)):
        return None
    return (
        f"{name} is scored on {len(rows):,} chosen tasks of {len(tasks.rows):,}, which are not the "
        "first ones. Its figures say nothing about the rest, and picking tasks can give any score"
    )
