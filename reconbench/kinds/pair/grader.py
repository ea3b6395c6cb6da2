"""The grader of pair tasks, whose answer is one label."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from reconbench.errors import InputError, name_some
from reconbench.kinds.pair.baselines import BASELINES
from reconbench.kinds.pair.metrics import METRICS, constant_costs, reliability, risk_coverage
from reconbench.kinds.pair.outcomes import (
    ANSWERS,
    CODE,
    PairOutcomes,
    outcomes_of,
    written_label,
)
from reconbench.kinds.pair.slices import SHARED, ClauseSlices, accuracy_gap, gap, layout_slices
from reconbench.prompts.replies import canonical
from reconbench.registry import Row
from reconbench.scoring.figures import (
    BY_DIFFICULTY,
    Slices,
    Slicing,
)
from reconbench.scoring.grader import Baseline, Grader, ScoredRun, UnavailableError
from reconbench.scoring.intervals import (
    Integers,
    Mask,
    Sampling,
    estimate,
    figure,
    mean,
    point,
    proportion,
    wilson,
)
from reconbench.scoring.outcomes import ScoringOptions
from reconbench.scoring.predictions import AnswerReader, Predictions
from reconbench.scoring.results import (
    BestConstant,
    CaseResult,
    PairedAccuracy,
    PairedFigures,
    Scorecard,
)
from reconbench.task import LEDGER_FORMATS, STATEMENT_FORMATS, Task
from reconbench.taxonomy import DEFAULT_COSTS, LABELS, MATCH

_SLICINGS = {
    "class": Slicing("label", LABELS),
    "ledger_format": Slicing("ledger_format", LEDGER_FORMATS),
    "statement_format": Slicing("statement_format", STATEMENT_FORMATS),
    "difficulty": BY_DIFFICULTY,
}
# Within one class, a constant answer is perfect and precision is 0 or 1, so these mean nothing.
_ACROSS_CLASSES = ("skill", "macro_f1", "severity_weighted_recall", "flag_precision", "flag_f1")
_BY_CLAUSE = "slices by clause"


def _verifiers_label(task: Row) -> str | None:
    # Imported late: scoring alone needs no XML library.
    from reconbench.verifier import judge, read_fields

    try:
        dialect = task["policy"].get("dialect")
        fields = read_fields(task["ledger"], task["statement"], dialect=dialect)
        return judge(fields, task["policy"]).label
    except InputError:
        return None


# The verifier approved every label, so it is a ceiling. The baselines that compete are apart.
_ORACLE = Baseline.from_rule(
    "The verifier's rules on the wire text; perfect by construction",
    _verifiers_label,
    columns=("ledger", "statement", "policy"),
    ceiling=True,
)


class PairGrader(Grader[PairOutcomes]):
    kind = "pair"
    answers = AnswerReader("label")
    default_costs = DEFAULT_COSTS
    baselines = BASELINES | {"oracle": _ORACLE}
    default_baseline = "tfidf"
    silence = "always-escalate"
    metrics = METRICS
    right_metric = "accuracy"
    slicings = _SLICINGS
    method_note = (
        "Costs, in reviews by a person: {costs}. The cost of a miss is multiplied by the "
        "exception's weight. Intervals are 95%. Proportions have Wilson intervals, and other "
        "figures come from {resamples:,} bootstrap resamples with seed {seed}. The calibration "
        "error (ECE) uses {bins} equal bins."
    )

    outcomes = staticmethod(outcomes_of)

    def answer_warnings(
        self, tasks: Sequence[Row], run: Predictions, outcomes: PairOutcomes
    ) -> list[str]:
        labels = filter(None, map(written_label, run.rows.values()))
        unknown = Counter(label for label in labels if canonical(label) not in CODE)
        if not unknown:
            return []
        return [
            f"{unknown.total()} predictions in {run.name} give no known label, "
            f"and count as no answer: {name_some(list(unknown))}"
        ]

    def best_constant(self, outcomes: PairOutcomes, sampling: Sampling) -> BestConstant:
        costs = [mean(column) for column in constant_costs(outcomes).T]
        best = int(np.argmin([round(point(cost, sampling) or 0, 12) for cost in costs]))
        return {"answer": ANSWERS[best], "operational_cost": figure(costs[best], sampling)}

    def describe_outcome(self, outcomes: PairOutcomes, position: int) -> str:
        return ANSWERS[int(outcomes.answer[position])]

    def case_results(
        self, tasks: Sequence[Row], outcomes: PairOutcomes, places: Iterable[int]
    ) -> Iterator[CaseResult]:
        for at in places:
            task, given = tasks[at], self.describe_outcome(outcomes, at)
            yield {
                "task": task["id"],
                "items": [],
                "true_class": task["label"],
                "outcome": outcome_name(task["label"], given),
                "cost": float(outcomes.cost[at]),
                "expected": task["label"],
                "given": given,
                "evidence": _evidence(task),
            }

    def sampling(self, tasks: Sequence[Row], options: ScoringOptions) -> Sampling:
        """Resample twins together, and weight tasks to the chosen rate of exceptions."""
        units = weights = None
        if len(pairs := _twin_pairs(tasks)):
            units = np.arange(len(tasks))
            units[pairs[:, 1]] = pairs[:, 0]
        if (rate := options.exception_rate) is not None:
            exception = np.array([task["label"] != MATCH for task in tasks])
            share = exception.mean()
            if share in (0, 1):
                raise InputError(
                    "reweighting to an exception rate needs clean tasks and exceptions"
                )
            weights = np.where(exception, rate / share, (1 - rate) / (1 - share))
        return Sampling(options.seed, weights, units)

    def slices(self, tasks: Sequence[Row]) -> tuple[Slices, dict[str, str]]:
        slices, absent = super().slices(tasks)
        if layouts := layout_slices(tasks):
            slices["layout"] = layouts
        return slices, absent

    def add_to_scorecard(self, card: Scorecard, scored: ScoredRun[PairOutcomes]) -> None:
        outcomes, sampling = scored.outcomes, scored.sampling
        if len(pairs := _twin_pairs(scored.tasks)):
            both_right = int(outcomes.right[pairs].all(axis=1).sum())
            card["metrics"]["pair_accuracy"] = wilson(both_right, len(pairs))
        if "ece" not in card["metrics"]:
            card["absent"]["calibration"] = "no answer has a confidence"
        card["risk_coverage"] = risk_coverage(outcomes, sampling)
        card["reliability"] = reliability(outcomes, sampling)

        for slicing, masks in scored.slices.items():
            left_out = _ACROSS_CLASSES if slicing == "class" else ()
            names = [name for name in scored.sliced_metrics if name not in left_out]
            card["slices"][slicing] = {
                key: self.slice_figures(scored, inside, names, scored.baseline)
                for key, inside in masks.items()
            }
        if SHARED in (layouts := scored.slices.get("layout", {})):
            of_all = self.statistics([outcomes], ("skill", "operational_cost"))
            card["held_out_gap"] = {
                "accuracy": accuracy_gap(outcomes.right, layouts, sampling),
                **estimate({name: gap(one, layouts) for name, one in of_all.items()}, sampling),
            }
        if scored.with_clauses:
            try:
                card["by_clause"] = ClauseSlices(scored.tasks).figures(outcomes, sampling)
            except UnavailableError as error:
                card["absent"][_BY_CLAUSE] = str(error)

    def add_to_comparison(
        self, figures: PairedFigures, tasks: Sequence[Row], a: PairOutcomes, b: PairOutcomes
    ) -> None:
        sampling = self.sampling(tasks, a.options)

        def accuracies(slices: Mapping[str, Mask]) -> dict[str, PairedAccuracy]:
            return {
                name: _paired_accuracy(a.right[keep], b.right[keep], sampling.only(keep))
                for name, keep in slices.items()
            }

        figures["absent"] = {}
        try:
            figures["by_clause"] = accuracies(ClauseSlices(tasks).masks)
        except UnavailableError as error:
            figures["absent"][_BY_CLAUSE] = str(error)
        if layouts := layout_slices(tasks):
            figures["by_layout"] = accuracies(layouts)
        if SHARED in layouts:
            figures["held_out_gap"] = {
                "a": accuracy_gap(a.right, layouts, sampling),
                "b": accuracy_gap(b.right, layouts, sampling),
                "margin": figure(gap(mean(a.right * 1.0 - b.right), layouts), sampling),
            }
        labels = {task["id"]: task["label"] for task in tasks}
        for one in figures["disagreements"]:
            one["label"] = labels[one["id"]]


def outcome_name(true: str, given: str) -> str:
    """Name an answer by the cost that it pays."""
    if given == true:
        return "right"
    if given not in LABELS:
        return "review"
    return "miss" if given == MATCH else "false_flag" if true == MATCH else "wrong_type"


def _evidence(task: Row) -> list[str]:
    """Return the verifier's grounds for a label, if the task has the columns for them."""
    from reconbench.kinds.pair.checks import rationale

    try:
        return rationale(cast(Task, task)).splitlines()
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        return []


def _twin_pairs(tasks: Sequence[Row]) -> Integers:
    """Return the positions of each pair of twins that are both among `tasks`."""
    position = {task["id"]: index for index, task in enumerate(tasks)}
    twins = ((index, position.get(task.get("twin"), -1)) for index, task in enumerate(tasks))
    return np.array([pair for pair in twins if pair[0] < pair[1]], dtype=np.int64).reshape(-1, 2)


def _paired_accuracy(a: Mask, b: Mask, sampling: Sampling) -> PairedAccuracy:
    # A clause has few tasks, so the interval allows for an unseen one that only A or B gets right.
    margin = replace(mean(a * 1.0 - b), unseen=np.array([[-1.0, 1.0], [1.0, 1.0]]))
    return {
        "a": figure(proportion(a), sampling),
        "b": figure(proportion(b), sampling),
        "margin": figure(margin, sampling),
    }


GRADER = PairGrader()
