"""What the answers would cost an operations team, and how much of a constant's cost they save."""

import numpy as np

from reconbench.kinds.pair.scoring.outcomes import CODE, NO_ANSWER, PairOutcomes, cost_table
from reconbench.scoring.intervals import Floats, Statistic, divide, mean, stack


def constant_costs(outcomes: PairOutcomes) -> Floats:
    """Per task, what each of the ten labels and ESCALATE would have cost."""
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
