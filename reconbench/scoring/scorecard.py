"""`score`: the figures of one run."""

from collections.abc import Mapping, Sequence

from reconbench.registry import Row, kind_of
from reconbench.scoring.baselines import baseline_predictions
from reconbench.scoring.figures import against_baseline, usage_of
from reconbench.scoring.grader import ScoredRun
from reconbench.scoring.inputs import TaskSource, read_run, read_task_set
from reconbench.scoring.intervals import estimate
from reconbench.scoring.outcomes import ScoringOptions
from reconbench.scoring.prediction_files import PredictionSource
from reconbench.scoring.predictions import Predictions, run_warnings
from reconbench.scoring.results import Scorecard, ScoreResult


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
) -> ScoreResult:
    """Score predictions. `result["metrics"]` maps each name to `{value, n, ci}`.

    `tasks` is a dataset folder, a file of rows, or rows in memory. Each needs `id`, and `label`
    (a pair) or `answer` (a period). `split` is by default test, or the only one that they hold.
    `predictions` is a file, a run's folder, a harness's log, rows, or a mapping from id to answer.
    `baseline` is a built-in one's name, other predictions, or None; by default tfidf or greedy.
    `costs` overrides any of `review`, `false_flag`, `wrong_type` and `miss` for pairs, and of
    `review`, `misjudged` and `mismatched` for periods. `exception_rate` and `bins` are for pairs.
    `seed` seeds the bootstrap.
    """
    task_set = read_task_set(tasks, split)
    options = task_set.grader.options(costs, exception_rate, bins, seed)
    run, rows = read_run(predictions, task_set)
    reference, why_not = baseline_predictions(baseline, task_set, rows)
    card = scorecard(rows, run, options, reference, with_clauses=True)
    if why_not:
        card["absent"]["baseline"] = why_not
    return {"name": run.name, **task_set.header(rows, options), **card}


def scorecard(
    tasks: Sequence[Row],
    run: Predictions,
    options: ScoringOptions,
    baseline: Predictions | None = None,
    sliced_metrics: Sequence[str] | None = None,
    *,
    with_clauses: bool = False,
) -> Scorecard:
    """Return a run's figures. Each slice shows `sliced_metrics`, or by default every metric."""
    grader = kind_of(tasks[0]).grader
    outcomes, sampling = grader.outcomes(tasks, run, options), grader.sampling(tasks, options)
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
        + grader.answer_warnings(tasks, run, outcomes),
    }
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
