"""The grader of pair tasks: one label for each."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from reconbench.kinds.pair.baselines import BASELINES, check_fields
from reconbench.kinds.pair.metrics import METRICS, constant_costs, reliability, risk_coverage
from reconbench.kinds.pair.outcomes import (
    ANSWERS,
    CODE,
    PairOutcomes,
    outcomes_of,
    sampling_of,
    twin_pairs,
    warnings_for,
)
from reconbench.kinds.pair.slices import SHARED, ClauseSlices, accuracy_gap, gap, layout_slices
from reconbench.scoring.comparison import paired_figures
from reconbench.scoring.figures import against_baseline, error_statistics, usage_of
from reconbench.scoring.grader import Grader, Row, ScoringOptions, UnavailableError
from reconbench.scoring.intervals import (
    Mask,
    Sampling,
    estimate,
    figure,
    mean,
    point,
    proportion,
    wilson,
)
from reconbench.scoring.predictions import Predictions
from reconbench.scoring.results import (
    BestConstant,
    Disagreement,
    PairedAccuracy,
    PairedFigures,
    Scorecard,
)
from reconbench.scoring.slices import BY_DIFFICULTY, Slices, Slicing
from reconbench.task import LEDGER_FORMATS, STATEMENT_FORMATS
from reconbench.taxonomy import DEFAULT_COSTS, LABELS

FEWEST_TRAIN_TASKS = 20

_SLICINGS = {
    "class": Slicing("label", LABELS),
    "ledger_format": Slicing("ledger_format", LEDGER_FORMATS),
    "statement_format": Slicing("statement_format", STATEMENT_FORMATS),
    "difficulty": BY_DIFFICULTY,
}
# Within one class, a constant answer is perfect and precision is 0 or 1, so these mean nothing.
_ACROSS_CLASSES = ("skill", "macro_f1", "severity_weighted_recall", "flag_precision", "flag_f1")
_BY_CLAUSE = "slices by clause"


class PairGrader(Grader[PairOutcomes]):
    kind = "pair"
    answer_key = "label"
    default_costs = DEFAULT_COSTS
    default_baseline = "tfidf"
    silence = "always-escalate"
    baselines = BASELINES
    metrics = METRICS
    right_metric = "accuracy"
    slicings = _SLICINGS

    def outcomes(
        self, tasks: Sequence[Row], run: Predictions, options: ScoringOptions
    ) -> PairOutcomes:
        return outcomes_of(tasks, run, options)

    def sampling(self, tasks: Sequence[Row], options: ScoringOptions) -> Sampling:
        return sampling_of(tasks, options)

    def slices(self, tasks: Sequence[Row]) -> tuple[Slices, dict[str, str]]:
        slices, absent = super().slices(tasks)
        if layouts := layout_slices(tasks):
            slices["layout"] = layouts
        return slices, absent

    def check_inputs(self, name: str, tasks: Sequence[Row], train: Sequence[Row]) -> None:
        baseline = self.baselines[name]
        if "fields" in baseline.columns:
            check_fields((*tasks, *train))
        is_enough = len(train) >= FEWEST_TRAIN_TASKS and len({one["label"] for one in train}) > 1
        if baseline.train_size and not is_enough:
            raise UnavailableError(
                f"{name} needs a train split of {FEWEST_TRAIN_TASKS} tasks or more, in two classes "
                f"or more, and there are {len(train)}"
            )

    def scorecard(
        self,
        tasks: Sequence[Row],
        run: Predictions,
        options: ScoringOptions,
        baseline: Predictions | None = None,
        sliced_metrics: Sequence[str] | None = None,
    ) -> Scorecard:
        outcomes, sampling = outcomes_of(tasks, run, options), sampling_of(tasks, options)
        reference = None if baseline is None else outcomes_of(tasks, baseline, options)
        slices, absent = self.slices(tasks)

        metrics = estimate(self.statistics([outcomes]), sampling)
        if len(pairs := twin_pairs(tasks)):
            both_right = int(outcomes.right[pairs].all(axis=1).sum())
            metrics["pair_accuracy"] = wilson(both_right, len(pairs))
        if "ece" not in metrics:
            absent["calibration"] = "no answer has a confidence"
        relative = None
        if baseline is not None and reference is not None:
            relative = against_baseline(outcomes, reference, baseline, slices, sampling)
            metrics["relative_error"] = relative["relative_error"]

        sliced: dict[str, Any] = {}
        wanted = self.metrics if sliced_metrics is None else sliced_metrics
        for name, groups in slices.items():
            names = [one for one in wanted if name != "class" or one not in _ACROSS_CLASSES]
            sliced[name] = {}
            for key, inside in groups.items():
                statistics = self.statistics([outcomes.only(inside)], names)
                if reference is not None:
                    statistics |= error_statistics(outcomes.only(inside), reference.only(inside))
                sliced[name][key] = estimate(statistics, sampling.only(inside))

        card: Scorecard = {
            "n": len(tasks),
            "metrics": metrics,
            "best_constant": _best_constant(outcomes, sampling),
            "confusion": _confusion(outcomes),
            "slices": sliced,
            "risk_coverage": risk_coverage(outcomes, sampling),
            "reliability": reliability(outcomes, sampling),
            "baseline": relative,
            "usage": usage_of(tasks, run, options.seed),
            "absent": absent,
            "warnings": warnings_for(tasks, run, options),
        }
        if SHARED in (layouts := slices.get("layout", {})):
            of_all = self.statistics([outcomes], ("skill", "operational_cost"))
            card["held_out_gap"] = {
                "accuracy": accuracy_gap(outcomes.right, layouts, sampling),
                **estimate({name: gap(one, layouts) for name, one in of_all.items()}, sampling),
            }
        return card

    def add_clause_slices(
        self, card: Scorecard, tasks: Sequence[Row], run: Predictions, options: ScoringOptions
    ) -> None:
        outcomes, sampling = outcomes_of(tasks, run, options), sampling_of(tasks, options)
        try:
            card["by_clause"] = ClauseSlices(tasks).figures(outcomes, sampling)
        except UnavailableError as error:
            card["absent"][_BY_CLAUSE] = str(error)

    def comparison(
        self, tasks: Sequence[Row], a: Predictions, b: Predictions, options: ScoringOptions
    ) -> PairedFigures:
        of_a, of_b = outcomes_of(tasks, a, options), outcomes_of(tasks, b, options)
        sampling = sampling_of(tasks, options)
        figures = paired_figures(self, (a.name, of_a), (b.name, of_b), sampling)

        def accuracies(slices: Mapping[str, Mask]) -> dict[str, PairedAccuracy]:
            return {
                name: _paired_accuracy(of_a.right[keep], of_b.right[keep], sampling.only(keep))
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
                "a": accuracy_gap(of_a.right, layouts, sampling),
                "b": accuracy_gap(of_b.right, layouts, sampling),
                "margin": figure(gap(mean(of_a.right * 1.0 - of_b.right), layouts), sampling),
            }
        figures["disagreements"] = _disagreements(tasks, of_a, of_b)
        figures["warnings"] = warnings_for(tasks, a, options) + warnings_for(tasks, b, options)
        return figures


GRADER = PairGrader()


def _paired_accuracy(a: Mask, b: Mask, sampling: Sampling) -> PairedAccuracy:
    # A clause has few tasks, so the interval allows for an unseen one that only A or B gets right.
    margin = replace(mean(a * 1.0 - b), unseen=np.array([[-1.0, 1.0], [1.0, 1.0]]))
    return {
        "a": figure(proportion(a), sampling),
        "b": figure(proportion(b), sampling),
        "margin": figure(margin, sampling),
    }


def _best_constant(outcomes: PairOutcomes, sampling: Sampling) -> BestConstant:
    costs = [mean(column) for column in constant_costs(outcomes).T]
    best = int(np.argmin([round(point(cost, sampling) or 0, 12) for cost in costs]))
    return {"answer": ANSWERS[best], "operational_cost": figure(costs[best], sampling)}


def _confusion(outcomes: PairOutcomes) -> dict[str, dict[str, int]]:
    """confusion[true][answer] is a count of tasks, never reweighted."""
    counts = np.zeros((len(LABELS), len(ANSWERS)), dtype=np.int64)
    np.add.at(counts, (outcomes.truth, outcomes.answer), 1)
    return {
        label: dict(zip(ANSWERS, counts[CODE[label]].tolist(), strict=True)) for label in LABELS
    }


def _disagreements(tasks: Sequence[Row], a: PairOutcomes, b: PairOutcomes) -> list[Disagreement]:
    """The tasks with different answers, the costliest difference first."""
    cost_a, cost_b = a.cost, b.cost
    return [
        {
            "id": tasks[index]["id"],
            "label": tasks[index]["label"],
            "a": ANSWERS[a.answer[index]],
            "b": ANSWERS[b.answer[index]],
            "cost_a": float(cost_a[index]),
            "cost_b": float(cost_b[index]),
        }
        for index in np.argsort(-np.abs(cost_a - cost_b), kind="stable")
        if a.answer[index] != b.answer[index]
    ]
