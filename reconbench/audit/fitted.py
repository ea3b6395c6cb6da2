"""Runs the baselines and probes. Once saved, they let a report be rebuilt with no fitting."""

import json
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from reconbench.audit.study import SavedScores
from reconbench.contamination.measure import nearest_neighbours
from reconbench.contamination.results import Neighbour
from reconbench.errors import InputError, MissingExtraError
from reconbench.registry import Row
from reconbench.scoring.baselines import build_baseline, run_baseline
from reconbench.scoring.grader import UnavailableError
from reconbench.scoring.inputs import TaskSet, read_run
from reconbench.scoring.predictions import Predictions
from reconbench.storage.folders import Output, staged_folder
from reconbench.storage.jsonl import encode_object, read_object, read_rows
from reconbench.storage.manifest import MANIFEST, file_sha256
from reconbench.storage.rows import rows_sha256

FITTED_FORMAT_VERSION = 1
RECORD = "fitted.json"
_PROBES = "probes.jsonl"
_NEIGHBOURS = "neighbours.jsonl"
_TIMED_BATCHES = 20


@dataclass(frozen=True)
class Fitted:
    """What the baselines and probes answered.

    `absent` says why a baseline, or "probes", is missing. `seconds` has each baseline's time for
    one task, in each of several batches.
    """

    baselines: dict[str, Predictions]
    probes: SavedScores
    absent: dict[str, str]
    seconds: Mapping[str, Sequence[float]] = field(default_factory=dict)
    # Empty unless they were loaded from a saved fit.
    neighbours: Sequence[Neighbour] = ()


def fit(tasks: TaskSet) -> Fitted:
    """Run every baseline on the tasks, and fit and score the probes."""
    kind = tasks.kind.audit
    baselines, absent = _run_baselines(tasks.grader.baselines_for(tasks.rows), tasks)
    train, held_out = _probe_train(tasks), held_out_tasks(tasks)
    probes: SavedScores = {}
    try:
        if all(task.keys() >= kind.probe_columns for task in (*train, *held_out)):
            probes = kind.fit_probes(train, held_out)
    except MissingExtraError as error:
        absent["probes"] = str(error)
    if not probes:
        absent.setdefault("probes", "they need whole rows, and a train split with each fault in it")
    return Fitted(baselines, probes, absent)


def _probe_train(tasks: TaskSet) -> list[Row]:
    kind, train, lines = tasks.kind.audit, [], 0
    for task in islice(tasks.of_split("train"), kind.probe_train_tasks):
        if lines > kind.probe_train_lines:
            break
        train.append(task)
        lines += str(task.get("ledger", "")).count("\n")
    return train


def held_out_tasks(tasks: TaskSet) -> list[Row]:
    """Return the tasks that the probes are scored on."""
    return [
        task
        for split in tasks.kind.audit.probe_splits
        for task in (tasks.rows if split == tasks.split else tasks.of_split(split))
    ]


def neighbours_in_train(tasks: TaskSet) -> tuple[list[Neighbour], str | None]:
    """Return each task's most similar training task, or why there are none."""
    columns = tasks.kind.audit.text_columns
    first = list(islice(tasks.of_split("train"), 1))
    if not first:
        return [], "the dataset has no train split"
    if not all(task.keys() >= columns for task in (*first, *tasks.rows)):
        return [], f"the tasks have no {' or no '.join(sorted(columns))} column"
    return nearest_neighbours(tasks.of_split("train"), tasks.rows), None


def _run_baselines(
    names: Iterable[str], tasks: TaskSet
) -> tuple[dict[str, Predictions], dict[str, str]]:
    baselines, absent = {}, {}
    for name in names:
        try:
            baselines[name] = run_baseline(name, tasks, tasks.rows)
        except UnavailableError as error:
            absent[name] = str(error)
    return baselines, absent


def _inputs_sha256(tasks: TaskSet) -> str:
    return rows_sha256([*_probe_train(tasks), *held_out_tasks(tasks), *tasks.rows])


def _manifest_sha256(tasks: TaskSet) -> str | None:
    path = tasks.source / MANIFEST if isinstance(tasks.source, Path) else None
    return file_sha256(path) if path and path.is_file() else None


def save_fitted(tasks: TaskSet, out: Path, **stated: str) -> None:
    """Fit and time everything, and write what a later audit can't cheaply or exactly redo."""
    output = Output("a fit", RECORD, r"fitted\.json|[\w-]+\.jsonl")
    with staged_folder(out, output) as folder:
        fitted, known = fit(tasks), tasks.grader.baselines
        for reason in fitted.absent.values():
            raise InputError(reason)
        descriptions = {}
        for name, run in fitted.baselines.items():
            if known[name].train_size:
                descriptions[name] = (run.record or {})["description"]
                rows = (
                    {
                        "id": task_id,
                        tasks.grader.answer_key: row.answer,
                        "confidence": row.confidence,
                    }
                    for task_id, row in run.rows.items()
                )
                _write_rows(folder / f"{name}.jsonl", rows)
        scores = ({"id": task_id, "scores": each} for task_id, each in fitted.probes.items())
        _write_rows(folder / _PROBES, sorted(scores, key=lambda row: str(row["id"])))
        _write_rows(folder / _NEIGHBOURS, (one._asdict() for one in neighbours_in_train(tasks)[0]))
        record = {
            "format_version": FITTED_FORMAT_VERSION,
            "inputs_sha256": _inputs_sha256(tasks),
            "manifest_sha256": _manifest_sha256(tasks),
            "stated": stated,
            "descriptions": descriptions,
            "seconds": {name: _time(name, tasks) for name in known if known[name].columns},
        }
        (folder / RECORD).write_bytes(encode_object(record))


def _write_rows(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    lines = (json.dumps(row, separators=(",", ":")) + "\n" for row in rows)
    path.write_bytes("".join(lines).encode("ascii"))


def _time(name: str, tasks: TaskSet) -> list[float]:
    predict, _ = build_baseline(name, tasks)
    seconds = []
    for batch in filter(len, np.array_split(np.arange(len(tasks.rows)), _TIMED_BATCHES)):
        start = time.process_time()
        predict([tasks.rows[at] for at in batch])
        seconds.append(round((time.process_time() - start) / len(batch), 8))
    return seconds


def load_fitted(tasks: TaskSet, folder: Path) -> Fitted:
    """Read a saved fit. Baselines that need no fitting run again, so that a change shows."""
    record = read_object(folder / RECORD)
    if record.get("format_version") != FITTED_FORMAT_VERSION:
        raise InputError("written by another version of reconbench", folder / RECORD)
    if record.get("inputs_sha256") != _inputs_sha256(tasks):
        raise InputError("fitted on other tasks; `make baselines` fits them again", folder)
    saved, known = record["descriptions"], tasks.grader.baselines_for(tasks.rows)
    baselines, absent = _run_baselines([name for name in known if name not in saved], tasks)
    for name, description in saved.items():
        run, _ = read_run(folder / f"{name}.jsonl", tasks)
        baselines[name] = replace(run, record={"description": description})
    probes = {row["id"]: row["scores"] for _, row in read_rows(folder / _PROBES)}
    ordered = {name: baselines[name] for name in known if name in baselines}
    neighbours = []
    # They depend on all of train, and the fitting on its first part.
    if (sha256 := _manifest_sha256(tasks)) and sha256 == record.get("manifest_sha256"):
        neighbours = [Neighbour(**row) for _, row in read_rows(folder / _NEIGHBOURS)]
    return Fitted(ordered, probes, absent, record["seconds"], neighbours)
