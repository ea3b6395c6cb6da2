"""Does a confidence give the chance that its label is right? Abstentions have none."""

import numpy as np

from reconbench.kinds.pair.scoring.outcomes import PairOutcomes
from reconbench.scoring.figures import ReliabilityBin
from reconbench.scoring.intervals import (
    Floats,
    Mask,
    Sampling,
    Statistic,
    divide,
    estimate,
    proportion,
    ratio,
    stack,
)


def _stated(outcomes: PairOutcomes) -> tuple[Mask, Floats]:
    stated = outcomes.answered & ~np.isnan(outcomes.confidence)
    return stated, np.where(stated, outcomes.confidence, 0.0)


def _members(outcomes: PairOutcomes) -> dict[int, Mask]:
    """The answers in each bin that has any. A bin holds its upper edge, and the first holds 0."""
    stated, confidence = _stated(outcomes)
    bins = outcomes.options.bins
    bin_of = np.searchsorted(np.arange(1, bins) / bins, confidence)
    return {int(index): stated & (bin_of == index) for index in np.unique(bin_of[stated])}


def brier(outcomes: PairOutcomes) -> Statistic | None:
    stated, confidence = _stated(outcomes)
    return ratio(stated * (confidence - outcomes.right) ** 2, stated) if stated.any() else None


def ece(outcomes: PairOutcomes) -> Statistic | None:
    stated, confidence = _stated(outcomes)
    if not stated.any():
        return None
    gaps = (members * (confidence - outcomes.right) for members in _members(outcomes).values())
    return Statistic(
        stack(stated, *gaps),
        lambda totals: divide(np.abs(totals[:, 1:]).sum(axis=1), totals[:, 0]),
        int(stated.sum()),
    )


def reliability(outcomes: PairOutcomes, sampling: Sampling) -> list[ReliabilityBin]:
    """The points of a reliability diagram: each bin's mean confidence and its accuracy."""
    _, confidence = _stated(outcomes)
    bins, members = outcomes.options.bins, _members(outcomes)
    statistics = {}
    for index, inside in members.items():
        statistics[index, "confidence"] = ratio(confidence * inside, inside)
        statistics[index, "accuracy"] = proportion(outcomes.right, among=inside)
    figures = estimate(statistics, sampling)
    return [
        {
            "low": index / bins,
            "high": (index + 1) / bins,
            "confidence": figures[index, "confidence"],
            "accuracy": figures[index, "accuracy"],
        }
        for index in members
    ]
