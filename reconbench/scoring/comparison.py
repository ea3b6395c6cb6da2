"""`compare`: two runs, paired on the same tasks."""

import math
from collections.abc import Mapping, Sequence

from reconbench.errors import InputError
from reconbench.scoring.figures import error_ratio
from reconbench.scoring.grader import Grader, KindOutcomes, Row
from reconbench.scoring.inputs import TaskSource, read_run, read_task_set
from reconbench.scoring.intervals import Mask, Sampling, combine, estimate, figure
from reconbench.scoring.prediction_files import PredictionSource
from reconbench.scoring.results import CompareResult, McNemar, PairedFigures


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
    """Compare two runs task by task. Each margin is A's value less B's.

    Runs of a subset are compared on the tasks that both were given. The options are `score`'s.
    """
    task_set = read_task_set(tasks, split)
    options = task_set.grader.options(costs, exception_rate, bins, seed)
    run_a, rows_a = read_run(a, task_set, name="A")
    run_b, rows_b = read_run(b, task_set, name="B")
    rows = shared_tasks(rows_a, rows_b)
    if not rows:
        raise InputError(f"{run_a.name} and {run_b.name} are subsets with no task in common")
    figures = task_set.grader.comparison(rows, run_a, run_b, options)
    return {**task_set.header(rows, options), **figures}


def shared_tasks(first: Sequence[Row], *others: Sequence[Row]) -> list[Row]:
    ids = [{task["id"] for task in other} for other in others]
    return [task for task in first if all(task["id"] in other for other in ids)]


# Below this many disagreements, the chi-squared approximation is poor.
EXACT_BELOW = 25


def paired_figures(
    grader: Grader[KindOutcomes],
    a: tuple[str, KindOutcomes],
    b: tuple[str, KindOutcomes],
    sampling: Sampling,
) -> PairedFigures:
    """`a` and `b` are names and outcomes. The grader adds the disagreements and warnings."""
    (name_a, of_a), (name_b, of_b) = a, b
    reduction = combine([error_ratio(~of_a.right, ~of_b.right)], lambda ratio: 1 - ratio)
    return {
        "n": len(of_a),
        "a": {"name": name_a, "metrics": estimate(grader.statistics([of_a]), sampling)},
        "b": {"name": name_b, "metrics": estimate(grader.statistics([of_b]), sampling)},
        "margins": estimate(grader.margins([of_a], [of_b]), sampling),
        "mcnemar": mcnemar(of_a.right, of_b.right),
        "relative_error_reduction": figure(reduction, sampling),
        "margin_by_class": {
            name: estimate(grader.margin_by_class([of_a], [of_b], name), sampling)
            for name, metric in grader.metrics.items()
            if metric.additive
        },
        "disagreements": [],
        "warnings": [],
    }


def mcnemar(a_right: Mask, b_right: Mask) -> McNemar:
    b, c = int((a_right & ~b_right).sum()), int((~a_right & b_right).sum())
    n = b + c
    chi2 = (abs(b - c) - 1) ** 2 / n if n else None
    if chi2 is None or n < EXACT_BELOW:
        p_value = min(1.0, 2 * sum(math.comb(n, k) for k in range(min(b, c) + 1)) / (1 << n))
    else:
        p_value = math.erfc(math.sqrt(chi2 / 2))
    return {
        "b": b,
        "c": c,
        "n": n,
        "chi2": chi2,
        "p_value": p_value,
        "method": "exact" if n < EXACT_BELOW else "continuity-corrected",
    }
