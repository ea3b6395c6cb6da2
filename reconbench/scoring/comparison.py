"""`compare`: two runs, paired on the same tasks."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from reconbench.errors import InputError
from reconbench.registry import Row
from reconbench.scoring.figures import class_warnings, error_ratio, mcnemar
from reconbench.scoring.grader import Grader
from reconbench.scoring.inputs import TaskSource, read_run, read_task_set
from reconbench.scoring.intervals import combine, estimate, figure, is_clear, tasks_to_settle
from reconbench.scoring.outcomes import Outcomes, ScoringOptions
from reconbench.scoring.prediction_files import PredictionSource
from reconbench.scoring.predictions import Predictions, run_warnings
from reconbench.scoring.results import CompareResult, Disagreement, PairedFigures


def compare(
    tasks: TaskSource,
    a: PredictionSource,
    b: PredictionSource,
    *,
    split: str | None = None,
    costs: Mapping[str, float] | None = None,
    exception_rate: float | None = None,
    bins: int = 10,
    seed: int = 0,
) -> CompareResult:
    """Compare two runs task by task. Each margin is A's value minus B's.

    Runs of a subset are compared on the tasks that both were given. The options are `score`'s.
    """
    task_set = read_task_set(tasks, split)
    options = task_set.grader.options(costs, exception_rate, bins, seed)
    run_a, rows_a = read_run(a, task_set, name="A")
    run_b, rows_b = read_run(b, task_set, name="B")
    given_to_b = {task["id"] for task in rows_b}
    rows = [task for task in rows_a if task["id"] in given_to_b]
    if not rows:
        raise InputError(f"{run_a.name} and {run_b.name} are subsets with no task in common")
    figures = _paired_figures(task_set.grader, rows, run_a, run_b, options)
    if task_set.sealed:
        figures["disagreements"] = []
        figures.setdefault("absent", {})["disagreements"] = "they would give sealed answers away"
    return {**task_set.header(rows, options), **figures}


def _paired_figures(
    grader: Grader[Any],
    tasks: Sequence[Row],
    run_a: Predictions,
    run_b: Predictions,
    options: ScoringOptions,
) -> PairedFigures:
    a, b = (grader.outcomes(tasks, run, options) for run in (run_a, run_b))
    sampling = grader.sampling(tasks, options)
    reduction = combine([error_ratio(~a.right, ~b.right)], lambda ratio: 1 - ratio)
    margins = grader.margins([a], [b])
    estimated = estimate(margins, sampling)
    unclear = (name for name, one in estimated.items() if one["value"] and not is_clear(one))
    figures: PairedFigures = {
        "n": len(tasks),
        "a": {"name": run_a.name, "metrics": estimate(grader.statistics([a]), sampling)},
        "b": {"name": run_b.name, "metrics": estimate(grader.statistics([b]), sampling)},
        "margins": estimated,
        "tasks_to_settle": {name: tasks_to_settle(margins[name], sampling) for name in unclear},
        "mcnemar": mcnemar(a.right, b.right),
        "relative_error_reduction": figure(reduction, sampling),
        "margin_by_class": {
            name: estimate(grader.margin_by_class([a], [b], name), sampling)
            for name, metric in grader.metrics.items()
            if metric.additive
        },
        "disagreements": _disagreements(grader, tasks, a, b),
        "warnings": class_warnings(tasks, a),
    }
    for run, outcomes in ((run_a, a), (run_b, b)):
        figures["warnings"] += run_warnings(tasks, run, options.costs)
        figures["warnings"] += grader.answer_warnings(tasks, run, outcomes)
    grader.add_to_comparison(figures, tasks, a, b)
    return figures


def _disagreements(
    grader: Grader[Any], tasks: Sequence[Row], a: Outcomes, b: Outcomes
) -> list[Disagreement]:
    """List the tasks in which some case's outcome differs, the costliest difference first."""
    differing = a.per_task(a.cases, a.cases["outcome"] != b.cases["outcome"])
    return [
        {
            "id": tasks[at]["id"],
            "a": grader.describe_outcome(a, at),
            "b": grader.describe_outcome(b, at),
            "cost_a": float(a.cost[at]),
            "cost_b": float(b.cost[at]),
        }
        for at in np.argsort(-np.abs(a.cost - b.cost), kind="stable").tolist()
        if differing[at] or a.cost[at] != b.cost[at]
    ]
