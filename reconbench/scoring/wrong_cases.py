"""Shows a run's wrong cases: in a file, in the terminal, or those of one task."""

import json
from collections.abc import Iterable
from pathlib import Path

from reconbench.errors import InputError
from reconbench.scoring.inputs import TaskSource, read_run, read_task_set
from reconbench.scoring.prediction_files import PredictionSource
from reconbench.scoring.results import CaseResult
from reconbench.storage.reports import ReportFile
from reconbench.terminal import as_cell, csv_pieces, printable, say

_REPORTS = {
    ".csv": ReportFile("a list of wrong cases", "csv"),
    ".jsonl": ReportFile("a list of wrong cases", "json"),
}


def report_at(path: Path) -> ReportFile:
    if path.suffix.lower() not in _REPORTS:
        raise InputError("the file for wrong cases must end in .csv or .jsonl", path)
    return _REPORTS[path.suffix.lower()]


def save_cases(path: Path, cases: Iterable[CaseResult]) -> None:
    report = report_at(path)
    if report.format == "csv":
        report.save(path, csv_pieces(list(CaseResult.__annotations__), map(_cells, cases)))
    else:
        report.save(path, (json.dumps(case) + "\n" for case in cases))


def _cells(case: CaseResult) -> list[str]:
    flat = {"items": " ".join(case["items"]), "evidence": " | ".join(case["evidence"])}
    return [as_cell(str(value)) for value in {**case, **flat, "cost": f"{case['cost']:g}"}.values()]


def say_cases(cases: Iterable[CaseResult]) -> None:
    for case in cases:
        outcome = case["outcome"].replace("_", " ")
        say(f"\nTask {printable(case['task'])}: {outcome}, cost {case['cost']:g}")
        lines = [f"expected: {case['expected']}", f"given:    {case['given']}", *case["evidence"]]
        say("\n".join(f"  {printable(line)}" for line in lines))


def wrong_cases_of(
    tasks: TaskSource, split: str | None, task_id: str, predictions: PredictionSource
) -> list[CaseResult]:
    """Return one task's wrong cases, at the default costs."""
    task_set = read_task_set(tasks, split)
    run, given = read_run(predictions, task_set)
    if not (own := [task for task in given if task["id"] == task_id]):
        raise InputError(f"{run.name} is a run of other tasks than {task_id}", run.path)
    grader = task_set.grader
    return list(grader.wrong_cases(own, grader.outcomes(own, run, grader.options())))
