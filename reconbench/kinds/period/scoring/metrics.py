"""The metrics. To add one, write a function from PeriodOutcomes to a Statistic and list it here.

A statistic's rows are periods, since the cases of one period go wrong together.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reconbench.kinds.period.scoring import confidence
from reconbench.kinds.period.scoring.marking import CLASSES, CLEAN, LEFT_OUT, MISMATCHED, RIGHT
from reconbench.kinds.period.scoring.outcomes import PeriodOutcomes, usual_size
from reconbench.scoring.grader import Metric
from reconbench.scoring.intervals import Floats, Mask, Statistic, divide, proportion, ratio


def _of_periods(hits: Mask) -> Statistic:
    return replace(proportion(hits), unseen=np.array([[0.0, 1.0], [1.0, 1.0]]))


def _of_cases(outcomes: PeriodOutcomes, hits: Mask, among: NDArray[Any] | None = None) -> Statistic:
    return outcomes.share(outcomes.cases, hits, among)


def operational_cost(outcomes: PeriodOutcomes) -> Statistic:
    cost, cases = outcomes.cost, outcomes.per_period(outcomes.cases)
    # The unseen periods cost one review a case more than this run does, and nothing.
    dear = cost.sum() / max(cases.sum(), 1) + outcomes.options.costs["review"]
    unseen = np.array([[dear, 1.0], [0.0, 1.0]]) * usual_size(cases)
    return replace(ratio(cost, cases), n=len(outcomes.cases), unseen=unseen)


def skill(outcomes: PeriodOutcomes) -> Statistic:
    review = outcomes.options.costs["review"]

    def value(totals: Floats) -> Floats:
        return np.round(1 - divide(totals[:, 0], review * totals[:, 1]), 12) + 0.0

    return replace(operational_cost(outcomes), value=value)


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


METRICS: dict[str, Metric[PeriodOutcomes]] = {
    "skill": Metric(skill, additive=True),
    "operational_cost": Metric(operational_cost, higher_is_better=False, additive=True),
    "closed": Metric(closed),
    "case_accuracy": Metric(case_accuracy, additive=True),
    "mismatch_rate": Metric(mismatch_rate, higher_is_better=False, additive=True),
    "coverage": Metric(coverage, additive=True),
    "match_rate": Metric(match_rate, additive=True),
    "match_precision": Metric(match_precision),
    "match_rate_at_99_8": Metric(confidence.match_rate_at_precision),
    "match_rate_by_amount": Metric(match_rate_by_amount),
    "match_precision_by_amount": Metric(match_precision_by_amount),
    "match_rate_at_99_8_by_amount": Metric(confidence.match_rate_at_precision_by_amount),
    "flag_recall": Metric(flag_recall, additive=True),
    "flag_precision": Metric(flag_precision),
    "parse_rate": Metric(parse_rate),
    "strict_parse_rate": Metric(strict_parse_rate),
}
