"""`score`: the figures of one run."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from reconbench.arguments import as_path, is_path
from reconbench.registry import Row, kind_of
from reconbench.scoring.baselines import baseline_predictions
from reconbench.scoring.figures import against_baseline, class_warnings, usage_of
from reconbench.scoring.grader import ScoredRun
from reconbench.scoring.inputs import TaskSource, read_run, read_task_set
from reconbench.scoring.intervals import estimate
from reconbench.scoring.outcomes import Outcomes, ScoringOptions
from reconbench.scoring.prediction_files import PredictionSource
from reconbench.scoring.predictions import Predictions, run_warnings
from reconbench.scoring.results import CaseResult, Scorecard, ScoreResult
from reconbench.scoring.samples import pass_rates
from reconbench.scoring.wrong_cases import report_at, save_cases
from reconbench.storage.jsonl import StrPath


def score(
    tasks: TaskSource,
    predictions: PredictionSource,
    *,
    split: str | None = None,
    baseline: PredictionSource | None = "default",
    costs: Mapping[str, float] | None = None,
    exception_rate: float | None = None,
    bins: int = 10,
    seed: int = 0,
    wrong_cases: StrPath | None = None,
) -> ScoreResult:
    """Score predictions. `result["metrics"]` maps each name to `{value, n, ci}`.

    `tasks` is a dataset folder, a file of rows, or rows in memory. Each needs `id`, and `label`
    (a pair) or `answer` (a period). `split` is by default test, or the only one that they hold.
    `predictions` is a file, a run's folder, a harness's log, rows, or a mapping from id to answer.
    `baseline` is a built-in one's name, other predictions, or None; by default tfidf or greedy.
    `costs` overrides any of `review`, `false_flag`, `wrong_type` and `miss` for pairs, and of
    `review`, `misjudged` and `mismatched` for periods. `exception_rate` and `bins` are for pairs.
    `seed` seeds the bootstrap. `wrong_cases` names a .csv or .jsonl file for every wrong case,
    costliest first. The result itself holds no task and no answer.
    """
    options = {"costs": costs, "exception_rate": exception_rate, "bins": bins, "seed": seed}
    return score_with_cases(tasks, predictions, split, baseline, wrong_cases, **options)[0]


def score_with_cases(
    tasks: TaskSource,
    predictions: PredictionSource,
    split: str | None,
    baseline: PredictionSource | None,
    wrong_cases: StrPath | None,
    **chosen: Any,
) -> tuple[ScoreResult, Iterator[CaseResult]]:
    """Return the result, and the wrong cases that may be shown unasked: none of sealed tasks."""
    out = None if wrong_cases is None else as_path("wrong_cases", wrong_cases)
    if out:
        inputs = [
            as_path("an input", one) for one in (tasks, predictions, baseline) if is_path(one)
        ]
        report_at(out).check(out, inputs)
    task_set = read_task_set(tasks, split)
    options = task_set.grader.options(**chosen)
    run, rows = read_run(predictions, task_set)
    reference, why_not = baseline_predictions(baseline, task_set, rows)
    outcomes = task_set.grader.outcomes(rows, run, options)
    card = scorecard(rows, run, options, reference, with_clauses=True, outcomes=outcomes)
    if why_not:
        card["absent"]["baseline"] = why_not
    if out:
        save_cases(out, task_set.grader.wrong_cases(rows, outcomes))
    shown = iter(()) if task_set.sealed else task_set.grader.wrong_cases(rows, outcomes)
    return {"name": run.name, **task_set.header(rows, options), **card}, shown


def scorecard(
    tasks: Sequence[Row],
    run: Predictions,
    options: ScoringOptions,
    baseline: Predictions | None = None,
    sliced_metrics: Sequence[str] | None = None,
    *,
    with_clauses: bool = False,
    outcomes: Outcomes | None = None,
) -> Scorecard:
    """Return a run's figures. Each slice shows `sliced_metrics`, or by default every metric."""
    grader = kind_of(tasks[0]).grader
    outcomes = outcomes or grader.outcomes(tasks, run, options)
    sampling = grader.sampling(tasks, options)
    slices, absent = grader.slices(tasks)
    card: Scorecard = {
        "n": len(tasks),
        "metrics": estimate(grader.statistics([outcomes]), sampling),
        "best_constant": grader.best_constant(outcomes, sampling),
        "confusion": outcomes.confusion(),
        "slices": {},
        "risk_coverage": [],
        "reliability": [],
        "baseline": None,
        "usage": usage_of(tasks, run, options.seed),
        "absent": absent,
        "warnings": run_warnings(tasks, run, options.costs)
        + grader.answer_warnings(tasks, run, outcomes)
        + class_warnings(tasks, outcomes),
    }
    if rates := pass_rates(tasks, run, options, sampling):
        card["pass_rates"] = rates
    reference = None
    if baseline is not None:
        reference = grader.outcomes(tasks, baseline, options)
        card["baseline"] = relative = against_baseline(
            outcomes, reference, baseline, slices, sampling
        )
        card["metrics"]["relative_error"] = relative["relative_error"]
    sliced = list(grader.metrics) if sliced_metrics is None else sliced_metrics
    grader.add_to_scorecard(
        card, ScoredRun(tasks, outcomes, reference, sampling, slices, sliced, with_clauses)
    )
    return card
