"""What a system would match if it kept its groups of high confidence. Those with none come last."""

import numpy as np

from reconbench.kinds.period.scoring.outcomes import PeriodOutcomes, Records, usual_size
from reconbench.scoring.figures import RiskPoint
from reconbench.scoring.intervals import Floats, Sampling, Statistic, divide, stack
from reconbench.scoring.risk_curve import risk_curve

PRECISION = 0.998
# With fewer, one error is already more than 0.2%, and the figure would mean "no error".
FEWEST_GROUPS = 500
_MOST_THRESHOLDS = 50
_MOST_POINTS = 10


def _rank(table: Records) -> Floats:
    return np.asarray(np.nan_to_num(table["confidence"], nan=-1.0))


def why_no_rate_at_precision(outcomes: PeriodOutcomes) -> str | None:
    if np.isnan(outcomes.matches["confidence"]).all():
        return "no group has a confidence"
    if (groups := int(outcomes.cases["is_group"].sum())) < FEWEST_GROUPS:
        return f"it takes {FEWEST_GROUPS} true groups to see 0.2% of errors, and there are {groups}"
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
    return np.asarray(np.round(divide(right, kept), 12) >= PRECISION)


def _thresholds(matches: Records, weights: Floats) -> Floats:
    """The best one, and a spread of the others, for resamples to choose from."""
    levels, level_of = np.unique(-_rank(matches), return_inverse=True)
    right = np.bincount(level_of, weights * matches["right"]).cumsum(dtype=np.float64)
    kept = np.bincount(level_of, weights).cumsum(dtype=np.float64)
    best = np.flatnonzero(_is_precise(right, kept))[-1:]
    spread = np.linspace(0, len(levels) - 1, _MOST_THRESHOLDS).round().astype(int)
    return np.asarray(-levels[np.union1d(best, spread)])


def _best_rate(outcomes: PeriodOutcomes, case_weights: Floats, weights: Floats) -> Statistic:
    """The threshold is chosen anew in each resample, as it was on the sample."""
    cases, matches = outcomes.cases, outcomes.matches
    thresholds, case_rank, rank = _thresholds(matches, weights), _rank(cases), _rank(matches)
    groups = outcomes.per_period(cases, case_weights * cases["is_group"])
    columns = [
        outcomes.per_period(table, values * (ranks >= threshold))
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
    """At each threshold, `coverage` is the match rate and `risk` is 1 − precision."""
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
