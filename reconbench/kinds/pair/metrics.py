"""The metrics of pair tasks. docs/scoring.md defines each.

To add one, write a function from PairOutcomes to a Statistic, and list it in METRICS at the end.
"""

import math
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from reconbench.kinds.pair.outcomes import CODE, NO_ANSWER, WEIGHT, PairOutcomes, cost_table
from reconbench.scoring.figures import risk_curve
from reconbench.scoring.grader import Metric
from reconbench.scoring.intervals import (
    Floats,
    Mask,
    Sampling,
    Statistic,
    divide,
    estimate,
    mean,
    proportion,
    ratio,
    stack,
    wilson_interval,
)
from reconbench.scoring.results import ReliabilityBin, RiskPoint
from reconbench.taxonomy import LABELS, RULES

_IS_HIGH = np.array([*(rule.severity == "high" for rule in RULES), False])
_HALVINGS = 50
_MOST_POINTS = 20


def constant_costs(outcomes: PairOutcomes) -> Floats:
    """Return what each of the ten labels and ESCALATE would have cost on each task."""
    return cost_table(outcomes.options.costs)[outcomes.truth, : CODE[NO_ANSWER]]


def operational_cost(outcomes: PairOutcomes) -> Statistic:
    return mean(outcomes.cost)


def skill(outcomes: PairOutcomes) -> Statistic:
    # The best constant is chosen anew in each resample, so no constant's interval passes 0.
    return Statistic(
        stack(outcomes.cost, constant_costs(outcomes)),
        lambda totals: np.round(1 - divide(totals[:, 0], totals[:, 1:].min(axis=1)), 12) + 0.0,
        len(outcomes),
    )


def accuracy(outcomes: PairOutcomes) -> Statistic:
    return proportion(outcomes.right)


def macro_f1(outcomes: PairOutcomes) -> Statistic:
    """Average F1 over the labels that are true or answered. Abstaining lowers recall."""
    codes = np.arange(len(LABELS))
    true, said = outcomes.truth[:, None] == codes, outcomes.answer[:, None] == codes

    def value(totals: Floats) -> Floats:
        hits, mentions = np.hsplit(totals, 2)
        return divide(np.nansum(divide(2 * hits, mentions), axis=1), (mentions > 0).sum(axis=1))

    return Statistic(stack(true & said, true.astype(int) + said), value, len(outcomes))


def severity_weighted_recall(outcomes: PairOutcomes) -> Statistic:
    caught = np.where(_IS_HIGH[outcomes.truth], outcomes.flagged, outcomes.right)
    weight = WEIGHT[outcomes.truth]
    return ratio(weight * caught, weight)


def flag_precision(outcomes: PairOutcomes) -> Statistic:
    flagged, exception = outcomes.flagged, outcomes.exception
    precision = proportion(exception, among=flagged)
    if exception.all() or not exception.any():
        return precision
    return replace(precision, reweighted_interval=partial(precision_interval, flagged, exception))


def flag_recall(outcomes: PairOutcomes) -> Statistic:
    return proportion(outcomes.flagged, among=outcomes.exception)


def flag_f1(outcomes: PairOutcomes) -> Statistic:
    flagged, exception = outcomes.flagged, outcomes.exception
    return ratio(2 * (flagged & exception), flagged.astype(int) + exception)


class _Flags(NamedTuple):
    """The weight of the flags on clean tasks or on exceptions, with its Wilson interval."""

    weight: float
    low: float
    high: float


def precision_interval(flagged: Mask, exception: Mask, weights: Floats) -> list[float]:
    """Return the interval of flag precision when tasks are reweighted to an exception rate.

    At a low rate, precision rests on the share of clean tasks that are flagged. If none was, a
    bootstrap would give an interval close to 1, however few clean tasks there are. So this joins
    the Wilson intervals of both flag rates, by the method of variance estimates recovery (MOVER).
    """
    true, false = (_flags(flagged[kind], weights[kind]) for kind in (exception, ~exception))
    return [_least_share(true, false), 1 - _least_share(false, true)]


def _flags(flagged: Mask, weights: Floats) -> _Flags:
    if not len(flagged):
        return _Flags(0, 0, 0)
    total = float(weights.sum())
    low, high = wilson_interval(int(flagged.sum()), len(flagged))
    return _Flags(total * float(flagged.mean()), total * low, total * high)


def _least_share(part: _Flags, rest: _Flags) -> float:
    """Find the share s at which the interval of (1 − s) × part − s × rest starts at 0."""
    low, high = 0.0, part.weight / (part.weight + rest.weight)
    for _ in range(_HALVINGS):
        share = (low + high) / 2
        reach = math.hypot(
            (1 - share) * (part.weight - part.low), share * (rest.high - rest.weight)
        )
        is_ruled_out = (1 - share) * part.weight - share * rest.weight > reach
        low, high = (share, high) if is_ruled_out else (low, share)
    return low


def coverage(outcomes: PairOutcomes) -> Statistic:
    return proportion(outcomes.answered)


def answered_accuracy(outcomes: PairOutcomes) -> Statistic:
    return proportion(outcomes.right, among=outcomes.answered)


def parse_rate(outcomes: PairOutcomes) -> Statistic:
    return proportion(outcomes.answer != CODE[NO_ANSWER])


def strict_parse_rate(outcomes: PairOutcomes) -> Statistic | None:
    strict = outcomes.cases["strict"]
    return None if np.isnan(strict).all() else proportion(strict == 1)


def risk_coverage(outcomes: PairOutcomes, sampling: Sampling) -> list[RiskPoint]:
    """Return the error rate of the answers at or above each confidence.

    Equal confidences stay together, and answers without one come last, under a null threshold.
    """
    rank = np.nan_to_num(outcomes.confidence, nan=-1.0)

    def coverage_and_risk(threshold: float) -> tuple[Statistic, Statistic]:
        kept = outcomes.answered & (rank >= threshold)
        return proportion(kept), proportion(~outcomes.right, among=kept)

    return risk_curve(rank[outcomes.answered], _MOST_POINTS, coverage_and_risk, sampling)


def _confidences(outcomes: PairOutcomes) -> tuple[Mask, Floats]:
    """Return which answers have a confidence, and the confidences. An abstention has none."""
    stated = outcomes.answered & ~np.isnan(outcomes.confidence)
    return stated, np.where(stated, outcomes.confidence, 0.0)


def _answers_by_bin(outcomes: PairOutcomes) -> dict[int, Mask]:
    """Return the answers in each bin that has any. A bin includes its upper edge."""
    stated, confidence = _confidences(outcomes)
    bins = outcomes.options.bins
    bin_of = np.searchsorted(np.arange(1, bins) / bins, confidence)
    return {int(index): stated & (bin_of == index) for index in np.unique(bin_of[stated])}


def brier(outcomes: PairOutcomes) -> Statistic | None:
    stated, confidence = _confidences(outcomes)
    return ratio(stated * (confidence - outcomes.right) ** 2, stated) if stated.any() else None


def ece(outcomes: PairOutcomes) -> Statistic | None:
    stated, confidence = _confidences(outcomes)
    if not stated.any():
        return None
    gaps = (
        members * (confidence - outcomes.right) for members in _answers_by_bin(outcomes).values()
    )
    return Statistic(
        stack(stated, *gaps),
        lambda totals: divide(np.abs(totals[:, 1:]).sum(axis=1), totals[:, 0]),
        int(stated.sum()),
    )


def reliability(outcomes: PairOutcomes, sampling: Sampling) -> list[ReliabilityBin]:
    """Return the points of a reliability diagram: each bin's mean confidence and accuracy."""
    _, confidence = _confidences(outcomes)
    bins, members = outcomes.options.bins, _answers_by_bin(outcomes)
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


METRICS: dict[str, Metric[PairOutcomes]] = {
    "skill": Metric(skill, additive=True),
    "operational_cost": Metric(operational_cost, higher_is_better=False, additive=True),
    "accuracy": Metric(accuracy, additive=True),
    "macro_f1": Metric(macro_f1),
    "severity_weighted_recall": Metric(severity_weighted_recall, additive=True),
    "flag_precision": Metric(flag_precision),
    "flag_recall": Metric(flag_recall, additive=True),
    "flag_f1": Metric(flag_f1),
    "coverage": Metric(coverage),
    "answered_accuracy": Metric(answered_accuracy),
    "parse_rate": Metric(parse_rate),
    "strict_parse_rate": Metric(strict_parse_rate),
    "brier": Metric(brier, higher_is_better=False),
    "ece": Metric(ece, higher_is_better=False),
}
