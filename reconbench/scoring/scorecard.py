"""`score`: one run's figures."""

from collections.abc import Mapping

from reconbench.scoring.baselines import baseline_predictions
from reconbench.scoring.inputs import TaskSource, read_run, read_task_set
from reconbench.scoring.prediction_files import PredictionSource
from reconbench.scoring.results import ScoreResult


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
    card = task_set.grader.scorecard(rows, run, options, reference)
    task_set.grader.add_clause_slices(card, rows, run, options)
    if why_not:
        card["absent"]["baseline"] = why_not
    return {"name": run.name, **task_set.header(rows, options), **card}
