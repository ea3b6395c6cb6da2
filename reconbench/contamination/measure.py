"""The whole check: read test, then stream train past it."""

import os
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from reconbench.contamination.corpus import is_dataset, pieces, training_files
from reconbench.contamination.reading import HeldOut, read_held_out
from reconbench.contamination.scan import Scanner
from reconbench.contamination.tally import Tally
from reconbench.errors import InputError
from reconbench.parallel import check_jobs, ordered_map
from reconbench.storage.manifest import read_manifest
from reconbench.storage.tasks import split_of, task_files

_TASK_COLUMNS = ("id", "split", "label", "ledger", "statement", "ledger_format")


def measure_contamination(
    train: str | os.PathLike[str],
    test: str | os.PathLike[str] | None = None,
    *,
    split: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> dict[str, Any]:
    """Find test tasks in training data. The report's `leaks` is 0 when there are none.

    `train` is a dataset (its train split), or any JSON Lines or Parquet training file or folder of
    them. `test` is a file of tasks or a dataset (its held-out splits, or `split`). With no `test`,
    a dataset is checked against itself. `progress` counts training rows, and is called only where
    a manifest gives their number.
    """
    check_jobs(jobs)
    if test is None and Path(train).is_file():
        raise InputError(
            "one file can't be checked alone: give a dataset, or TRAIN and TEST", train
        )
    if test is None and split == "train":
        raise InputError("the train split can't be checked against itself", train)
    files = task_files(train, "train") if test is None else training_files(Path(train))
    held_out = _read_test(Path(train if test is None else test), split, jobs, scheduler)
    whole_tasks = is_dataset(Path(train))
    total = read_manifest(train)["counts"].get("train", 0) if whole_tasks else 0
    work = pieces(files, _TASK_COLUMNS if whole_tasks else None)
    scanner, tally = Scanner(held_out, only_tasks=whole_tasks), Tally(held_out)
    with closing(ordered_map(scanner, work, jobs=jobs, scheduler=scheduler)) as results:
        for findings in results:
            tally.add(findings)
            if progress and tally.counts["rows"] <= total:
                progress(tally.counts["rows"], total)
    if not tally.counts["tasks"] and not tally.counts["texts"]:
        what = "no text, so nothing could be searched" if tally.counts["rows"] else "no rows"
        raise InputError(f"holds {what}", train)
    return tally.report()


def compare_shards(
    train: Sequence[Path], test: Sequence[Path], *, jobs: int | None = None
) -> dict[str, Any]:
    """The report for some of a dataset's files."""
    held_out = _read_files(test, jobs, None)
    scanner, tally = Scanner(held_out, only_tasks=True), Tally(held_out)
    for findings in ordered_map(scanner, pieces(train, _TASK_COLUMNS), jobs=jobs):
        tally.add(findings)
    return tally.report()


def _read_test(
    path: Path, split: str | None, jobs: int | None, scheduler: str | None
) -> list[HeldOut]:
    files = task_files(path, split)
    if path.is_dir() and split is None:
        files = [file for file in files if split_of(file) != "train"]
        if not files:
            raise InputError("holds no held-out split: no validation, test or contrast", path)
    tasks = _read_files(files, jobs, scheduler)
    if split is not None and not path.is_dir():
        tasks = [task for task in tasks if task.split in (None, split)]
    if not tasks:
        raise InputError("holds no tasks" + (f" of the split {split!r}" if split else ""), path)
    return tasks


def _read_files(files: Sequence[Path], jobs: int | None, scheduler: str | None) -> list[HeldOut]:
    work = pieces(files, _TASK_COLUMNS)
    results = ordered_map(read_held_out, work, jobs=jobs, scheduler=scheduler)
    return [task for some in results for task in some]
