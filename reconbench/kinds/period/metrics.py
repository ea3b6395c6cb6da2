"""The metrics of period tasks. docs/scoring.md defines each.

A statistic's rows are periods, since the cases of one period go wrong together. To add a metric,
write a function from PeriodOutcomes to a Statistic, and list it in METRICS at the end.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reconbench.kinds.period.marking import CLASSES, CLEAN, LEFT_OUT, MISMATCHED, RIGHT
from reconbench.kinds.period.outcomes import PeriodOutcomes, usual_size
from reconbench.scoring.figures import risk_curve
from reconbench.scoring.grader import Metric
from reconbench.scoring.intervals import (
    Floats,
    Mask,
    Sampling,
    Statistic,
    divide,
    proportion,
    ratio,
    stack,
)
from reconbench.scoring.outcomes import Records
from reconbench.scoring.results import RiskPoint

_PRECISION = 0.998
# With fewer, one error is already more than 0.2%, and the figure would mean "no error".
_FEWEST_GROUPS = 500
_MOST_THRESHOLDS = 50
_MOST_POINTS = 10


def _of_periods(hits: Mask) -> Statistic:
    return replace(proportion(hits), unseen=np.array([[0.0, 1.0], [1.0, 1.0]]))


def _of_cases(outcomes: PeriodOutcomes, hits: Mask, among: NDArray[Any] | None = None) -> Statistic:
    return outcomes.share(outcomes.cases, hits, among)


def _mean_cost(cost: Floats, cases: Floats, review: float) -> Statistic:
    # The unseen periods cost one review a case more than this run does, and nothing.
    worse = cost.sum() / max(cases.sum(), 1) + review
    unseen = np.array([[worse, 1.0], [0.0, 1.0]]) * usual_size(cases)
    return replace(ratio(cost, cases), n=int(cases.sum()), unseen=unseen)


def _skill(mean_cost: Statistic, review: float) -> Statistic:
    def value(totals: Floats) -> Floats:
        return np.round(1 - divide(totals[:, 0], review * totals[:, 1]), 12) + 0.0

    return replace(mean_cost, value=value)


def operational_cost(outcomes: PeriodOutcomes) -> Statistic:
    cases = outcomes.per_task(outcomes.cases)
    return _mean_cost(outcomes.cost, cases, outcomes.options.costs["review"])


def skill(outcomes: PeriodOutcomes) -> Statistic:
    return _skill(operational_cost(outcomes), outcomes.options.costs["review"])


def link_skill(outcomes: PeriodOutcomes) -> Statistic:
    """Return the skill of the links alone, which is 0 for leaving every true group to a person."""
    cost, review = outcomes.total("link_cost"), outcomes.options.costs["review"]
    groups = outcomes.per_task(outcomes.cases, outcomes.cases["is_group"])
    return _skill(_mean_cost(cost, groups, review), review)


def closed(outcomes: PeriodOutcomes) -> Statistic:
    return _of_periods(outcomes.right)


def case_accuracy(outcomes: PeriodOutcomes) -> Statistic:
    return _of_cases(outcomes, outcomes.having(RIGHT))


def mismatch_rate(outcomes: PeriodOutcomes) -> Statistic:
    return _of_cases(outcomes, outcomes.having(MISMATCHED))


def coverage(outcomes: PeriodOutcomes) -> Statistic:
    return _of_cases(outcomes, ~outcomes.having(LEFT_OUT))


def match_rate(outcomes: PeriodOutcomes) -> Statistic:
    return _of_cases(outcomes, outcomes.cases["linked"], outcomes.cases["is_group"])


def match_precision(outcomes: PeriodOutcomes) -> Statistic:
    return outcomes.share(outcomes.matches, outcomes.matches["right"])


def match_rate_by_amount(outcomes: PeriodOutcomes) -> Statistic | None:
    cases = outcomes.cases
    weights = cases["weight"] * cases["is_group"]
    return _of_cases(outcomes, cases["linked"], weights) if outcomes.has_amounts else None


def match_precision_by_amount(outcomes: PeriodOutcomes) -> Statistic | None:
    matches = outcomes.matches
    if not outcomes.has_amounts:
        return None
    return outcomes.share(matches, matches["right"], matches["weight"])


def _flagged(outcomes: PeriodOutcomes) -> Mask:
    cases = outcomes.cases
    return np.asarray(cases["is_group"] & (cases["of_class"] != CLASSES.index(CLEAN)))


def flag_recall(outcomes: PeriodOutcomes) -> Statistic:
    return _of_cases(outcomes, outcomes.cases["raised"], _flagged(outcomes))


def flag_precision(outcomes: PeriodOutcomes) -> Statistic:
    return _of_cases(outcomes, _flagged(outcomes), outcomes.cases["raised"])


def parse_rate(outcomes: PeriodOutcomes) -> Statistic:
    return _of_periods(np.array([one.claims.answered for one in outcomes.periods], dtype=bool))


def strict_parse_rate(outcomes: PeriodOutcomes) -> Statistic | None:
    strict = [period.claims.strict for period in outcomes.periods]
    return None if set(strict) <= {None} else _of_periods(np.array(strict, dtype=bool))


def _rank(table: Records) -> Floats:
    """Return confidences for ranking, in which groups that have none come last."""
    return np.asarray(np.nan_to_num(table["confidence"], nan=-1.0))


def why_no_rate_at_precision(outcomes: PeriodOutcomes) -> str | None:
    if np.isnan(outcomes.matches["confidence"]).all():
        return "no group has a confidence"
    if (groups := int(outcomes.cases["is_group"].sum())) < _FEWEST_GROUPS:
        return (
            f"it takes {_FEWEST_GROUPS} true groups to see 0.2% of errors, and there are {groups}"
        )
    return None


def match_rate_at_precision(outcomes: PeriodOutcomes) -> Statistic | None:
    if why_no_rate_at_precision(outcomes):
        return None
    return _best_rate(outcomes, np.ones(len(outcomes.cases)), np.ones(len(outcomes.matches)))


def match_rate_at_precision_by_amount(outcomes: PeriodOutcomes) -> Statistic | None:
    if why_no_rate_at_precision(outcomes) or not outcomes.has_amounts:
        return None
    return _best_rate(outcomes, outcomes.cases["weight"], outcomes.matches["weight"])


def _is_precise(right: Floats, kept: Floats) -> Floats:
    return np.asarray(np.round(divide(right, kept), 12) >= _PRECISION)


def _thresholds(matches: Records, weights: Floats) -> Floats:
    """Return the best threshold and a spread of others, for resamples to choose from."""
    levels, level_of = np.unique(-_rank(matches), return_inverse=True)
    right = np.bincount(level_of, weights * matches["right"]).cumsum(dtype=np.float64)
    kept = np.bincount(level_of, weights).cumsum(dtype=np.float64)
    best = np.flatnonzero(_is_precise(right, kept))[-1:]
    spread = np.linspace(0, len(levels) - 1, _MOST_THRESHOLDS).round().astype(int)
    return np.asarray(-levels[np.union1d(best, spread)])


def _best_rate(outcomes: PeriodOutcomes, case_weights: Floats, weights: Floats) -> Statistic:
    """Return the best match rate at the precision. Each resample chooses its own threshold."""
    cases, matches = outcomes.cases, outcomes.matches
    thresholds, case_rank, rank = _thresholds(matches, weights), _rank(cases), _rank(matches)
    groups = outcomes.per_task(cases, case_weights * cases["is_group"])
    columns = [
        outcomes.per_task(table, values * (ranks >= threshold))
        for table, values, ranks in (
            (cases, case_weights * cases["linked"], case_rank),
            (matches, weights * matches["right"], rank),
            (matches, weights, rank),
        )
        for threshold in thresholds
    ]

    def value(totals: Floats) -> Floats:
        linked, right, kept = np.hsplit(totals[:, 1:], 3)
        return divide((linked * _is_precise(right, kept)).max(axis=1), totals[:, 0])

    # In the unseen periods nothing is matched, or everything.
    unseen = np.full((2, 1 + len(columns)), usual_size(groups))
    unseen[0, 1:] = 0
    return Statistic(stack(groups, *columns), value, int(cases["is_group"].sum()), unseen=unseen)


def risk_coverage(outcomes: PeriodOutcomes, sampling: Sampling) -> list[RiskPoint]:
    """Return the match rate (`coverage`) and 1 − precision (`risk`) at each threshold."""
    cases, matches = outcomes.cases, outcomes.matches
    if np.isnan(matches["confidence"]).all():
        return []

    def coverage_and_risk(threshold: float) -> tuple[Statistic, Statistic]:
        linked = cases["linked"] & (_rank(cases) >= threshold)
        kept = _rank(matches) >= threshold
        return (
            outcomes.share(cases, linked, cases["is_group"]),
            outcomes.share(matches, ~matches["right"], kept),
        )

    return risk_curve(_rank(matches), _MOST_POINTS, coverage_and_risk, sampling)


# What an engine that knows no flags is judged by. The first ranks such engines.
LINK_METRICS = ("link_skill", "match_rate", "match_precision")

METRICS: dict[str, Metric[PeriodOutcomes]] = {
    "skill": Metric(skill, additive=True),
    "operational_cost": Metric(operational_cost, higher_is_better=False, additive=True),
    "closed": Metric(closed),
    "case_accuracy": Metric(case_accuracy, additive=True),
    "mismatch_rate": Metric(mismatch_rate, higher_is_better=False, additive=True),
    "coverage": Metric(coverage, additive=True),
    "link_skill": Metric(link_skill),
    "match_rate": Metric(match_rate, additive=True),
    "match_precision": Metric(match_precision),
    "match_rate_at_99_8": Metric(match_rate_at_precision),
    "match_rate_by_amount": Metric(match_rate_by_amount),
    "match_precision_by_amount": Metric(match_precision_by_amount),
    "match_rate_at_99_8_by_amount": Metric(match_rate_at_precision_by_amount),
    "flag_recall": Metric(flag_recall, additive=True),
    "flag_precision": Metric(flag_precision),
    "parse_rate": Metric(parse_rate),
    "strict_parse_rate": Metric(strict_parse_rate),
}
