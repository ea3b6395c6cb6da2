"""Runs a kind's built-in baselines on a set of tasks."""

import os
from collections.abc import Iterable, Sequence
from itertools import islice

from reconbench.arguments import as_choice
from reconbench.errors import InputError, MissingExtraError
from reconbench.registry import Row
from reconbench.scoring.grader import Predictor, UnavailableError
from reconbench.scoring.inputs import TaskSet, TaskSource, read_run, read_task_set
from reconbench.scoring.intervals import estimate
from reconbench.scoring.prediction_files import PredictionSource
from reconbench.scoring.predictions import Predictions
from reconbench.scoring.results import BaselineScore

_FEWEST_TRAIN_TASKS = 20


def build_baseline(name: str, tasks: TaskSet) -> tuple[Predictor, str]:
    """Return a baseline that is fitted and ready to answer, and its description."""
    baseline = tasks.grader.baselines[name]
    if baseline.train_size and tasks.split == "train":
        raise UnavailableError(f"{name} would be fitted on the tasks that it is scored on")
    train = list(islice(tasks.of_split("train"), baseline.train_size))
    rows = [*tasks.rows, *train]
    for column in baseline.columns:
        if not all(column in task for task in rows):
            raise UnavailableError(f"{name} needs the tasks' {column} column")
    if baseline.check_rows:
        baseline.check_rows(rows)
    if not baseline.train_size:
        return baseline.build(train), baseline.description
    answers = [task[tasks.grader.answer_key] for task in train]
    if len(train) < _FEWEST_TRAIN_TASKS or all(answer == answers[0] for answer in answers):
        raise UnavailableError(
            f"{name} needs a train split of {_FEWEST_TRAIN_TASKS} tasks or more, in two classes "
            f"or more, and there are {len(train)}"
        )
    try:
        predictor = baseline.build(train)
    except MissingExtraError as error:
        raise UnavailableError(f"{name}: {error}") from error
    return predictor, f"{baseline.description}, fitted on the first {len(train):,} tasks of train"


def run_baseline(name: str, tasks: TaskSet, rows: Sequence[Row]) -> Predictions:
    predict, description = build_baseline(name, tasks)
    answers = dict(zip((row["id"] for row in rows), predict(rows), strict=True))
    return Predictions(name, answers, {"description": description})


def baseline_predictions(
    baseline: PredictionSource | None, tasks: TaskSet, rows: Sequence[Row]
) -> tuple[Predictions | None, str | None]:
    """Return the predictions that `score` measures a run against, or why there are none."""
    name = baseline if isinstance(baseline, str) else None
    if baseline is None or name == "none":
        return None, "none was asked for"
    grader = tasks.grader
    name = grader.default_baseline if name == "default" else name
    if name is not None and name in grader.baselines:
        try:
            return run_baseline(name, tasks, rows), None
        except UnavailableError as error:
            if name != grader.default_baseline:
                raise
            return None, str(error)
    if name is not None and not os.path.exists(name):
        raise InputError(
            f"the baseline {baseline!r} is neither a file, a run, nor one of: "
            f"{', '.join(grader.baselines)}, none"
        )
    run, given = read_run(baseline, tasks, name="baseline")
    if lacking := {row["id"] for row in rows} - {row["id"] for row in given}:
        cause = f"the baseline is a subset that lacks {len(lacking)} of the scored tasks"
        raise InputError(cause, run.path)
    return run, None


def baseline_scores(
    tasks: TaskSource, *, split: str | None = None, names: Iterable[str] | None = None
) -> dict[str, BaselineScore]:
    """Score the named baselines at the default costs. The default is all that need no fitting."""
    task_set = read_task_set(tasks, split)
    grader, rows = task_set.grader, task_set.rows
    options = grader.options()
    if names is None:
        names = [name for name, one in grader.baselines_for(rows).items() if not one.train_size]
    scores: dict[str, BaselineScore] = {}
    for name in names:
        run = run_baseline(as_choice("a baseline", name, grader.baselines), task_set, rows)
        statistics = grader.statistics([grader.outcomes(rows, run, options)])
        scores[name] = {
            "description": (run.record or {})["description"],
            "metrics": estimate(statistics, grader.sampling(rows, options)),
        }
    return scores
