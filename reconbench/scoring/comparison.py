"""`compare`: two runs, paired on the same tasks."""

from collections.abc import Mapping, Sequence

from reconbench.errors import InputError
from reconbench.scoring.grader import Row
from reconbench.scoring.inputs import TaskSource, read_run, read_task_set
from reconbench.scoring.prediction_files import PredictionSource
from reconbench.scoring.results import CompareResult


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
