"""The grader of period tasks, which prices each true group and open item."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from heapq import merge
from typing import Any

import numpy as np

from reconbench.clauses import DEFAULT_COSTS, HABITS, SWITCHES
from reconbench.errors import InputError
from reconbench.kinds.period.answer_files import PeriodAnswerReader
from reconbench.kinds.period.baselines import BASELINES
from reconbench.kinds.period.case_results import case_results, invented_results
from reconbench.kinds.period.marking import (
    CLEAN,
    INVENTED,
    MONEY_COLUMNS,
    RIGHT,
    VERDICTS,
    MarkedCase,
)
from reconbench.kinds.period.metrics import (
    LINK_METRICS,
    METRICS,
    risk_coverage,
    why_no_rate_at_precision,
)
from reconbench.kinds.period.outcomes import PeriodOutcomes, answer_warnings, outcomes_of
from reconbench.registry import Row
from reconbench.scoring.figures import BY_DIFFICULTY, Slices, Slicing
from reconbench.scoring.grader import Baseline, Grader, ScoredRun
from reconbench.scoring.intervals import Mask, Sampling, estimate, figure
from reconbench.scoring.results import (
    BestConstant,
    CaseResult,
    Figure,
    PairedFigures,
    RunMetrics,
    Scorecard,
)
from reconbench.task import FLAGS, PASSES, REASONS, STATEMENT_FORMATS

_SIZES = ("1-50", "51-100", "101-200", "201-1000", "1001+")
_GROUP_SIZES = ("2", "3", "4-5", "6-7", "8+")
# The first word counts ledger rows, and the last counts bank lines.
_SHAPES = ("one-to-one", "one-to-many", "many-to-one", "many-to-many", "interchangeable")
_REFUSED = {
    "exception_rate": "periods are scored whole; a recipe sets their mix of cases",
    "bins": "periods have no calibration figures",
}
# The metrics of a slice of cases. The others are about whole periods, or about wrong groups.
_OF_OPEN_ITEMS = ("skill", "operational_cost", "case_accuracy", "mismatch_rate", "coverage")
_OF_GROUPS = (*_OF_OPEN_ITEMS, "match_rate")


def _size(answer: Mapping[str, Any]) -> str:
    grouped = sum(len(group["ledger"]) + len(group["bank"]) for group in answer["groups"])
    return _SIZES[bisect_left((50, 100, 200, 1000), grouped + len(answer["open"]))]


_PERIOD_SLICINGS = {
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


def _case_slices(outcomes: PeriodOutcomes) -> Slices:
    """Return masks over `outcomes.cases`. A group with two flags is in two slices."""
    cases = [case for period in outcomes.periods for case in period.cases]
    slices: Slices = {}
    for name, (of_groups, order, slices_of) in _CASE_SLICINGS.items():
        masks: defaultdict[str, Mask] = defaultdict(lambda: np.zeros(len(cases), dtype=bool))
        for at, case in enumerate(cases):
            if case.is_group == of_groups:
                for key in slices_of(case):
                    masks[key][at] = True
        if present := {key: masks[key] for key in order if key in masks}:
            slices[name] = present
    return slices


def _listed_ids(task: Row) -> Iterator[tuple[str, str, Iterable[str]]]:
    """Yield each slicing and slice that a task's own columns give, with the ids that are in it."""
    for clause, ids in task.get("traps", {}).items():
        yield from ((role, clause, ids[role]) for role in ("trap", "twin"))
    habits = dict(task.get("habits", {}))
    held_out = set(habits.pop("held_out", ()))
    yield "held_out", "two twists or more", held_out
    for name, lines in habits.items():
        yield from (("habit", name, lines), ("held_out", "as in train", set(lines) - held_out))


def _listed_slices(tasks: Sequence[Row], outcomes: PeriodOutcomes) -> Slices:
    """Return masks over `outcomes.cases` for traps, their twins, and the lines of each habit."""
    masks: defaultdict[tuple[str, str], Mask] = defaultdict(
        lambda: np.zeros(len(outcomes.cases), bool)
    )
    start = 0
    for task, period in zip(tasks, outcomes.periods, strict=True):
        place = {id: at for at, case in enumerate(period.cases, start) for id in case.ids}
        start += len(period.cases)
        for slicing, key, ids in _listed_ids(task):
            for id in filter(place.__contains__, ids):
                masks[slicing, key][place[id]] = True
    # The clauses come first, in their own order.
    rank = {name: at for at, name in enumerate(dict.fromkeys((*HABITS, *SWITCHES)))}
    slices: Slices = {}
    for slicing, key in sorted(masks, key=lambda one: (one[0], rank.get(one[1], len(rank)), one)):
        slices.setdefault(slicing, {})[key] = masks[slicing, key]
    return slices


def _verifiers_answer(task: Row) -> object:
    # Imported late: scoring alone needs no XML library.
    from reconbench.kinds.period.checks import fields_in_text
    from reconbench.verifier.periods import settle

    try:
        return settle(fields_in_text(task), task["policy"]).answer
    except InputError:
        return None


# The verifier approved every answer, so it is a ceiling. The baselines that compete are apart.
_ORACLE = Baseline.from_rule(
    "The verifier's rules on the files; perfect by construction",
    _verifiers_answer,
    columns=("ledger", "statements", "policy"),
    ceiling=True,
)


class PeriodGrader(Grader[PeriodOutcomes]):
    kind = "period"
    answers = PeriodAnswerReader("answer")
    default_costs = DEFAULT_COSTS
    baselines = BASELINES | {"oracle": _ORACLE}
    default_baseline = "greedy"
    silence = "silence"
    metrics = METRICS
    right_metric = "closed"
    slicings = _PERIOD_SLICINGS
    graded_columns = MONEY_COLUMNS
    refused_options = _REFUSED
    method_note = (
        "Costs of a case, in reviews by a person: {costs}. An unchecked group costs half a review. "
        "Intervals are 95%, and treat each "
        "period as one observation. Shares of periods have Wilson intervals. Other figures come "
        "from {resamples:,} bootstrap resamples with seed {seed}, widened to allow for one period "
        "unlike those seen."
    )

    outcomes = staticmethod(outcomes_of)
    answer_warnings = staticmethod(answer_warnings)
    case_results = staticmethod(case_results)

    def wrong_cases(self, tasks: Sequence[Row], outcomes: PeriodOutcomes) -> Iterator[CaseResult]:
        true, invented = super().wrong_cases(tasks, outcomes), invented_results(tasks, outcomes)
        return merge(true, invented, key=lambda case: -case["cost"])

    def best_constant(self, outcomes: PeriodOutcomes, sampling: Sampling) -> BestConstant:
        review = outcomes.options.costs["review"]
        cost = Figure(value=review, n=len(outcomes.cases), ci=[review, review])
        return {"answer": self.silence, "operational_cost": cost}

    def describe_outcome(self, outcomes: PeriodOutcomes, position: int) -> str:
        period = outcomes.periods[position]
        counts = Counter(case.verdict for case in (*period.cases, *period.invented))
        wrong = [verdict for verdict in VERDICTS if verdict != RIGHT and counts[verdict]]
        return ", ".join(f"{counts[one]} {one.replace('_', ' ')}" for one in wrong) or "closed"

    def add_to_scorecard(self, card: Scorecard, scored: ScoredRun[PeriodOutcomes]) -> None:
        outcomes, sampling = scored.outcomes, scored.sampling
        if why_not := why_no_rate_at_precision(outcomes):
            card["absent"]["match_rate_at_99_8"] = why_not
        if not outcomes.has_amounts:
            card["absent"]["figures by amount"] = "the tasks have no fields column"
        card["risk_coverage"] = risk_coverage(outcomes, sampling)
        if card["baseline"] and scored.baseline:
            theirs = self.statistics([scored.baseline], ["skill"])
            margin = self.margins([outcomes], [scored.baseline], ["skill"])
            card["baseline"]["baseline_skill"] = figure(theirs["skill"], sampling)
            card["baseline"]["skill_margin"] = figure(margin["skill"], sampling)
        if not outcomes.gives_flags:
            runs = [("this run", outcomes)]
            if card["baseline"] and scored.baseline:
                runs.append((card["baseline"]["name"], scored.baseline))
            card["links"] = self._ranked_on_links(runs, sampling)

        of_cases = _case_slices(outcomes) | _listed_slices(scored.tasks, outcomes)
        for slicing, masks in of_cases.items():
            known = _OF_OPEN_ITEMS if slicing == "reason" else _OF_GROUPS
            names = [name for name in scored.sliced_metrics if name in known] or ["case_accuracy"]
            card["slices"][slicing] = {
                key: estimate(self.statistics([outcomes.of_cases(inside)], names), sampling)
                for key, inside in masks.items()
            }
        for slicing, masks in scored.slices.items():
            card["slices"][slicing] = {
                key: self.slice_figures(scored, inside, scored.sliced_metrics)
                for key, inside in masks.items()
            }

    def add_to_comparison(
        self, figures: PairedFigures, tasks: Sequence[Row], a: PeriodOutcomes, b: PeriodOutcomes
    ) -> None:
        sampling = self.sampling(tasks, a.options)
        if not (a.gives_flags and b.gives_flags):
            runs = [(figures["a"]["name"], a), (figures["b"]["name"], b)]
            figures["links"] = self._ranked_on_links(runs, sampling)
        # Invented ids are of no class, and the parts of a margin must still add up to it.
        if count := len(a.invented) + len(b.invented):
            names = ("skill", "operational_cost")
            parts = self.margins([replace(b, invented=a.invented)], [b], names)
            for name, part in parts.items():
                part = replace(part, n=count, unseen=None)
                figures["margin_by_class"][name][INVENTED] = figure(part, sampling)

    def _ranked_on_links(
        self, runs: Sequence[tuple[str, PeriodOutcomes]], sampling: Sampling
    ) -> list[RunMetrics]:
        rows = [
            RunMetrics(name=name, metrics=estimate(self.statistics([run], LINK_METRICS), sampling))
            for name, run in runs
        ]
        return sorted(rows, key=lambda row: -(row["metrics"]["link_skill"]["value"] or 0))


GRADER = PeriodGrader()
