"""The contamination check: it reads the test tasks, then streams the training data past them."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from reconbench.arguments import Progress, as_path, as_progress, as_text, is_path
from reconbench.contamination.report import OverlapTally
from reconbench.contamination.results import ContaminationReport, Neighbour, SurfaceOverlap
from reconbench.contamination.scan import Form, HeldOut, ParsedTask, parser_for, parsers
from reconbench.contamination.training_files import (
    Piece,
    in_pieces,
    is_dataset,
    pieces,
    training_files,
)
from reconbench.errors import InputError, name_some
from reconbench.gc_pause import collector_paused
from reconbench.parallel import check_jobs, ordered_map
from reconbench.storage.manifest import read_manifest
from reconbench.storage.rows import as_task, numbered_rows
from reconbench.storage.tasks import listed_files, split_of, task_files

Rows = Iterable[Mapping[str, Any]]


def measure_contamination(
    train: str | os.PathLike[str] | Iterable[Mapping[str, Any] | str],
    test: str | os.PathLike[str] | Rows | None = None,
    *,
    split: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> ContaminationReport:
    """Find test tasks, pairs or periods, in training data. `leaks` is 0 when there are none.

    `train` is a dataset (its train split), any training file or folder of them, or rows or texts
    in memory. `test` is a dataset (its held-out splits, or `split`), a file of tasks or a list of
    them. With no `test`, a dataset is checked against itself. `progress` counts training rows,
    and is called only where a manifest gives their number.
    """
    check_jobs(jobs)
    progress = as_progress(progress)
    if split is not None:
        as_text("split", split)
    if is_alone := test is None:
        test = _own_dataset(train, split)

    notes, total, whole_tasks = [], 0, False
    if is_path(train):
        source = as_path("train", train)
        files, passed_over = (
            (task_files(source, "train"), []) if is_alone else training_files(source)
        )
        whole_tasks = is_dataset(source)
        total = read_manifest(source)["counts"].get("train", 0) if whole_tasks else 0
        if names := [file.relative_to(source).as_posix() for file in passed_over]:
            notes.append(f"Files of other types, which were not searched: {name_some(names)}.")
        under = None if whole_tasks else source
        work = pieces(files, _task_columns() if whole_tasks else None, under=under, any_text=True)
    else:
        source, work = None, in_pieces(numbered_rows(_as_rows(train)))

    held_out = _read_test(test, split, jobs, scheduler)
    tally = _scan(held_out, work, whole_tasks, jobs, scheduler, progress, total)
    if not tally.counts["tasks"] and not tally.counts["texts"]:
        what = "no text, so nothing could be searched" if tally.counts["rows"] else "no rows"
        raise InputError(f"{'holds' if source else 'train holds'} {what}", source)
    return tally.report(notes)


def compare_shards(
    train: Sequence[Path], test: Sequence[Path], *, jobs: int | None = None
) -> ContaminationReport:
    """Return the report for some of a dataset's files."""
    held_out = _read_tasks(pieces(test, _task_columns()), jobs)
    if not held_out:
        raise InputError("test holds no tasks")
    return _scan(held_out, pieces(train, _task_columns()), only_tasks=True, jobs=jobs).report()


def nearest_neighbours(train: Rows, test: Sequence[Mapping[str, Any]]) -> list[Neighbour]:
    """Return the nearest neighbour in `train` of each task of `test`, in order."""
    held_out = _read_tasks(in_pieces(numbered_rows(test)), 1)
    if not held_out:
        return []
    tally = _scan(held_out, in_pieces(numbered_rows(train)), only_tasks=True, jobs=1)
    return [Neighbour(**row) for _, row in tally.judged()]


def surface_overlap(train: Rows, test: Rows) -> SurfaceOverlap:
    """Count how many of test's distinct forms occur in train, as `{class: {form: {seen, total}}}`.

    Pairs are counted by label, with names, name_pairs, abbreviated_words, banks and shapes.
    Periods are counted by split, with names, accounts and banks.
    """
    held_out, parser = [], ParsedTask
    for line, row in numbered_rows(test):
        task = _task(row, None, line)
        held_out.append((task.surface_class, task.forms()))
        parser = type(task)
    wanted = set[Form]().union(*(forms for _, forms in held_out))
    seen: set[Form] = set()
    for line, row in numbered_rows(train):
        seen |= _task(row, None, line).forms_on_show() & wanted
    return parser.overlap(held_out, seen) if held_out else {}


def _own_dataset(train: Any, split: str | None) -> Any:
    if not is_path(train) or as_path("train", train).is_file():
        cause = "one file can't be checked alone: give a dataset, or TRAIN and TEST"
        if is_path(train):
            raise InputError(cause, train)
        raise InputError(f"without a test, train must be a dataset's path, not {train!r:.60}")
    if split == "train":
        raise InputError("the train split can't be checked against itself", train)
    return train


def _as_rows(train: Any) -> Any:
    """Turn texts and chats in memory into rows. `numbered_rows` refuses anything else."""
    if isinstance(train, Mapping | bytes) or not isinstance(train, Iterable):
        raise InputError(f"train must be a path or a list of rows, not {train!r:.60}")
    if hasattr(train, "iloc") and hasattr(train, "columns"):
        return train
    return ({"text": row} if isinstance(row, str | list) else row for row in train)


def _task_columns() -> list[str]:
    """List the columns that are read from a dataset's Parquet files."""
    common = ["id", "split", "ledger", "ledger_format", "statement_format"]
    own = [name for parser in parsers() for name in (parser.bank_column, parser.class_column)]
    return list(dict.fromkeys(common + own))


def _scan(
    test: Sequence[HeldOut],
    train: Iterator[Piece],
    only_tasks: bool,
    jobs: int | None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    total: int = 0,
) -> OverlapTally:
    if len(kinds := sorted({task.parser.kind for task in test})) > 1:
        raise InputError(f"the test mixes {' and '.join(kinds)} tasks; check each kind alone")
    scanner = test[0].parser.scanner(test, only_tasks=only_tasks)
    tally = OverlapTally(test, scanner)
    with closing(ordered_map(scanner, train, jobs=jobs, scheduler=scheduler)) as results:
        for found in results:
            tally.add(found)
            if progress and tally.counts["rows"] <= total:
                progress(tally.counts["rows"], total)
    return tally


def _read_test(
    test: Any, split: str | None, jobs: int | None, scheduler: str | None
) -> list[HeldOut]:
    path = as_path("test", test) if is_path(test) else None
    if path is None:
        work = in_pieces(numbered_rows(test))
    elif path.is_dir() and split is None:
        splits = dict.fromkeys(map(split_of, listed_files(path)[0]))
        files = [file for name in splits if name != "train" for file in task_files(path, name)]
        if not files:
            raise InputError("holds no held-out split: no validation, test or contrast", path)
        work = pieces(files, _task_columns())
    else:
        work = pieces(task_files(path, split), _task_columns())
    tasks = _read_tasks(work, jobs, scheduler)
    if split is not None and not (path and path.is_dir()):
        tasks = [task for task in tasks if task.split in (None, split)]
    if not tasks:
        of_split = f" of the split {split!r}" if split else ""
        raise InputError(f"{'holds' if path else 'test holds'} no tasks{of_split}", path)
    return tasks


def _read_tasks(
    work: Iterator[Piece], jobs: int | None, scheduler: str | None = None
) -> list[HeldOut]:
    results = ordered_map(_read_piece, work, jobs=jobs, scheduler=scheduler)
    return [task for some in results for task in some]


@collector_paused()
def _read_piece(piece: Piece) -> list[HeldOut]:
    found = []
    for line, row in piece.rows():
        task = _task(row, piece.path, line)
        named = {key: row[key] for key in ("id", "split", "label") if key in row}
        named = as_task(named, piece.path, line, required=("id",), any_answer=True)
        found.append(task.held_out(named["id"], named.get("split")))
    return found


def _task(row: Any, path: Path | None, line: int) -> ParsedTask:
    if parser := parser_for(row):
        return parser(row, path, line)
    if isinstance(row, dict) and "ledger" in row:
        raise InputError("not a task, as it has no `statement` or `statements`", path, line)
    cause = "not a task, as it has no `ledger`; a training file goes first, the tasks second"
    raise InputError(cause, path, line)
