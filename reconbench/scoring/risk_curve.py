"""Risk against coverage, as the threshold of confidence falls."""

from collections.abc import Callable

import numpy as np

from reconbench.scoring.figures import RiskPoint
from reconbench.scoring.intervals import Floats, Sampling, Statistic, estimate


def risk_curve(
    ranks: Floats,
    most_points: int,
    coverage_and_risk: Callable[[float], tuple[Statistic, Statistic]],
    sampling: Sampling,
) -> list[RiskPoint]:
    """`ranks` are the answers' confidences, with a negative one for an answer that has none."""
    ranked = np.sort(ranks)[::-1]
    thresholds = np.unique(ranked)[::-1]
    if len(thresholds) > most_points:
        steps = np.arange(1, most_points + 1) * len(ranked) // most_points - 1
        thresholds = np.unique(ranked[steps])[::-1]
    statistics = {}
    for at in thresholds:
        statistics[at, "coverage"], statistics[at, "risk"] = coverage_and_risk(at)
    figures = estimate(statistics, sampling)
    return [
        {
            "threshold": None if at < 0 else float(at),
            "coverage": figures[at, "coverage"],
            "risk": figures[at, "risk"],
        }
        for at in thresholds
    ]
