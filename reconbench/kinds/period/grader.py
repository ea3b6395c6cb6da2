"""The grader of period tasks: a cost for each true group and open item."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from reconbench.clauses import DEFAULT_COSTS
from reconbench.kinds.period.baselines import BASELINES
from reconbench.kinds.period.marking import (
    CLASSES,
    CLEAN,
    RIGHT,
    VERDICTS,
    MarkedCase,
    MarkedPeriod,
)
from reconbench.kinds.period.metrics import METRICS, risk_coverage, why_no_rate_at_precision
from reconbench.kinds.period.outcomes import PeriodOutcomes, outcomes_of, warnings_for
from reconbench.scoring.comparison import paired_figures
from reconbench.scoring.figures import against_baseline, usage_of
from reconbench.scoring.grader import Grader, Row, ScoringOptions
from reconbench.scoring.intervals import Mask, Sampling, estimate, figure
from reconbench.scoring.predictions import Predictions
from reconbench.scoring.results import Disagreement, Figure, PairedFigures, Scorecard
from reconbench.scoring.slices import BY_DIFFICULTY, Slices, Slicing
from reconbench.task import FLAGS, PASSES, REASONS, STATEMENT_FORMATS

_SIZES = ("1-50", "51-100", "101-200", "201-1000", "1001+")
_GROUP_SIZES = ("2", "3", "4-5", "6-7", "8+")
# Rows, then lines.
_SHAPES = ("one-to-one", "one-to-many", "many-to-one", "many-to-many", "interchangeable")


def _size(answer: Mapping[str, Any]) -> str:
    grouped = sum(len(group["ledger"]) + len(group["bank"]) for group in answer["groups"])
    return _SIZES[bisect_left((50, 100, 200, 1000), grouped + len(answer["open"]))]


PERIOD_SLICINGS = {
    "size": Slicing("answer", _SIZES, _size),
    "difficulty": BY_DIFFICULTY,
    "statement_format": Slicing("statement_format", STATEMENT_FORMATS),
}


def _shape(case: MarkedCase) -> list[str]:
    if case.truth.get("interchangeable"):
        return [_SHAPES[-1]]
    return [_SHAPES[2 * (len(case.truth["ledger"]) > 1) + (len(case.truth["bank"]) > 1)]]


# Name: (whether it slices groups or open items, the order of its slices, those that a case is in).
_CASE_SLICINGS: dict[str, tuple[bool, Sequence[str], Callable[[MarkedCase], Sequence[Any]]]] = {
    "pass": (True, PASSES, lambda case: [str(case.truth.get("by"))]),
    "shape": (True, _SHAPES, _shape),
    "group_size": (
        True,
        _GROUP_SIZES,
        lambda case: [_GROUP_SIZES[bisect_left((2, 3, 5, 7), len(case.ids))]],
    ),
    "flag": (True, (CLEAN, *FLAGS), lambda case: case.truth["flags"] or [CLEAN]),
    "reason": (False, REASONS, lambda case: [case.of_class]),
}


def case_slices(outcomes: PeriodOutcomes) -> Slices:
    """Masks over `outcomes.cases`. A group with two flags is in two slices."""
    cases = [case for period in outcomes.periods for case in period.cases]
    slices: Slices = {}
    for name, (of_groups, order, slices_of) in _CASE_SLICINGS.items():
        masks: defaultdict[str, Mask] = defaultdict(lambda: np.zeros(len(cases), dtype=bool))
        for at, case in enumerate(cases):
            for key in slices_of(case) if case.is_group == of_groups else ():
                masks[key][at] = True
        if present := {key: masks[key] for key in order if key in masks}:
            slices[name] = present
    return slices


_REFUSED = {
    "exception_rate": "periods are scored whole; a recipe sets their mix of cases",
    "bins": "periods have no calibration figures",
}
# The others are about whole periods, or about groups that belong to no one case.
_OF_OPEN_ITEMS = ("skill", "operational_cost", "case_accuracy", "mismatch_rate", "coverage")
_OF_GROUPS = (*_OF_OPEN_ITEMS, "match_rate")


class PeriodGrader(Grader[PeriodOutcomes]):
    kind = "period"
    answer_key = "answer"
    answers_are_links = True
    default_costs = DEFAULT_COSTS
    default_baseline = "greedy"
    silence = "silence"
    baselines = BASELINES
    metrics = METRICS
    right_metric = "closed"
    slicings = PERIOD_SLICINGS
    refused_options = _REFUSED

    def outcomes(
        self, tasks: Sequence[Row], run: Predictions, options: ScoringOptions
    ) -> PeriodOutcomes:
        return outcomes_of(tasks, run, options)

    def sampling(self, tasks: Sequence[Row], options: ScoringOptions) -> Sampling:
        return Sampling(options.seed)

    def scorecard(
        self,
        tasks: Sequence[Row],
        run: Predictions,
        options: ScoringOptions,
        baseline: Predictions | None = None,
        sliced_metrics: Sequence[str] | None = None,
    ) -> Scorecard:
        outcomes, sampling = outcomes_of(tasks, run, options), self.sampling(tasks, options)
        slices, absent = self.slices(tasks)
        metrics = estimate(self.statistics([outcomes]), sampling)
        if why_not := why_no_rate_at_precision(outcomes):
            absent["match_rate_at_99_8"] = why_not
        if not outcomes.has_amounts:
            absent["figures by amount"] = "the tasks have no fields column"
        relative = None
        if baseline is not None:
            reference = outcomes_of(tasks, baseline, options)
            relative = against_baseline(outcomes, reference, baseline, slices, sampling)
            margin = self.margins([outcomes], [reference], ["skill"])["skill"]
            relative["baseline_skill"] = figure(
                self.statistics([reference], ["skill"])["skill"], sampling
            )
            relative["skill_margin"] = figure(margin, sampling)
            metrics["relative_error"] = relative["relative_error"]
        review = options.costs["review"]
        return {
            "n": len(tasks),
            "metrics": metrics,
            "best_constant": {
                "answer": self.silence,
                "operational_cost": Figure(value=review, n=len(outcomes.cases), ci=[review] * 2),
            },
            "confusion": _confusion(outcomes),
            "slices": self._sliced(outcomes, slices, sampling, sliced_metrics),
            "risk_coverage": risk_coverage(outcomes, sampling),
            "reliability": [],
            "baseline": relative,
            "usage": usage_of(tasks, run, options.seed),
            "absent": absent,
            "warnings": warnings_for(tasks, run, outcomes),
        }

    def _sliced(
        self,
        outcomes: PeriodOutcomes,
        period_slices: Slices,
        sampling: Sampling,
        metrics: Sequence[str] | None,
    ) -> dict[str, dict[str, dict[str, Figure]]]:
        wanted = list(self.metrics if metrics is None else metrics)
        sliced = {}
        for name, masks in case_slices(outcomes).items():
            known = _OF_OPEN_ITEMS if name == "reason" else _OF_GROUPS
            names = [one for one in wanted if one in known] or ["case_accuracy"]
            sliced[name] = {
                key: estimate(self.statistics([outcomes.of_cases(inside)], names), sampling)
                for key, inside in masks.items()
            }
        for name, masks in period_slices.items():
            sliced[name] = {
                key: estimate(self.statistics([outcomes.only(inside)], wanted), sampling)
                for key, inside in masks.items()
            }
        return sliced

    def comparison(
        self, tasks: Sequence[Row], a: Predictions, b: Predictions, options: ScoringOptions
    ) -> PairedFigures:
        of_a, of_b = outcomes_of(tasks, a, options), outcomes_of(tasks, b, options)
        figures = paired_figures(self, (a.name, of_a), (b.name, of_b), Sampling(options.seed))
        figures["disagreements"] = _disagreements(tasks, of_a, of_b)
        figures["warnings"] = warnings_for(tasks, a, of_a) + warnings_for(tasks, b, of_b)
        return figures


GRADER = PeriodGrader()


def _confusion(outcomes: PeriodOutcomes) -> dict[str, dict[str, int]]:
    """confusion[class][verdict] is a count of cases. A group's class is its first flag."""
    counts = np.zeros((len(CLASSES), len(VERDICTS)), dtype=np.int64)
    np.add.at(counts, (outcomes.cases["of_class"], outcomes.cases["verdict"]), 1)
    return {
        name: dict(zip(VERDICTS, row.tolist(), strict=True))
        for name, row in zip(CLASSES, counts, strict=True)
    }


def _summary(period: MarkedPeriod) -> str:
    counts = Counter(period.verdicts)
    wrong = [
        f"{counts[one]} {one.replace('_', ' ')}" for one in VERDICTS if one != RIGHT and counts[one]
    ]
    return ", ".join(wrong) or "closed"


def _disagreements(
    tasks: Sequence[Row], a: PeriodOutcomes, b: PeriodOutcomes
) -> list[Disagreement]:
    """The periods in which some case has different verdicts, the costliest difference first."""
    cost_a, cost_b = a.cost, b.cost
    return [
        {
            "id": tasks[at]["id"],
            "a": _summary(a.periods[at]),
            "b": _summary(b.periods[at]),
            "cost_a": float(cost_a[at]),
            "cost_b": float(cost_b[at]),
        }
        for at in np.argsort(-np.abs(cost_a - cost_b), kind="stable")
        if a.periods[at].verdicts != b.periods[at].verdicts
    ]
