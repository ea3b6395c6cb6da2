"""Is the label right, and are exceptions flagged? A flag is any exception's label, or ESCALATE."""

from dataclasses import replace
from functools import partial

import numpy as np

from reconbench.kinds.pair.scoring.metrics.precision import precision_interval
from reconbench.kinds.pair.scoring.outcomes import WEIGHT, PairOutcomes
from reconbench.scoring.intervals import Floats, Statistic, divide, proportion, ratio, stack
from reconbench.taxonomy import LABELS, RULES

_IS_HIGH = np.array([*(rule.severity == "high" for rule in RULES), False])


def accuracy(outcomes: PairOutcomes) -> Statistic:
    return proportion(outcomes.right)


def macro_f1(outcomes: PairOutcomes) -> Statistic:
    """Over the labels that are true or answered at least once. Abstaining lowers recall."""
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
