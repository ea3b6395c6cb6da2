"""How much is answered, and how good the answers are. ESCALATE and no answer abstain."""

import numpy as np

from reconbench.kinds.pair.scoring.outcomes import CODE, NO_ANSWER, PairOutcomes
from reconbench.scoring.figures import RiskPoint
from reconbench.scoring.intervals import Sampling, Statistic, proportion
from reconbench.scoring.risk_curve import risk_curve

_MOST_POINTS = 20


def coverage(outcomes: PairOutcomes) -> Statistic:
    return proportion(outcomes.answered)


def answered_accuracy(outcomes: PairOutcomes) -> Statistic:
    return proportion(outcomes.right, among=outcomes.answered)


def parse_rate(outcomes: PairOutcomes) -> Statistic:
    return proportion(outcomes.answer != CODE[NO_ANSWER])


def strict_parse_rate(outcomes: PairOutcomes) -> Statistic | None:
    return None if np.isnan(outcomes.strict).all() else proportion(outcomes.strict == 1)


def risk_coverage(outcomes: PairOutcomes, sampling: Sampling) -> list[RiskPoint]:
    """The error rate of the answers at or above each confidence. Equal confidences stay together.

    Answers without a confidence come last, under a null threshold.
    """
    rank = np.nan_to_num(outcomes.confidence, nan=-1.0)

    def coverage_and_risk(threshold: float) -> tuple[Statistic, Statistic]:
        kept = outcomes.answered & (rank >= threshold)
        return proportion(kept), proportion(~outcomes.right, among=kept)

    return risk_curve(rank[outcomes.answered], _MOST_POINTS, coverage_and_risk, sampling)
