"""A pair's rewards: one under which every constant label earns the same, and one that is skill."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from reconbench.arguments import is_number
from reconbench.errors import InputError
from reconbench.kinds.pair.outcomes import CODE, cost_table
from reconbench.registry import Row
from reconbench.scoring.rewards import Grade, Rewards
from reconbench.taxonomy import LABELS

# The labels of 200 tasks of the default recipe. A test holds the two together.
DEFAULT_MIX = {
    "MATCH": 80,
    "MISSING_MESSAGE": 6,
    "FIELD_CORRUPTION": 23,
    "AMOUNT_MISMATCH": 28,
    "FX_CONVERSION_ERROR": 10,
    "DUPLICATE": 5,
    "BENEFICIARY_MISMATCH": 19,
    "COUNTERPARTY_MISMATCH": 5,
    "PARTIAL_MATCH": 14,
    "VALUE_DATE_MISMATCH": 10,
}
_WRONG = 0.0
_NO_ANSWER = -0.2


class PairRewards(Rewards):
    harness_metrics = (
        *("skill", "operational_cost", "accuracy", "macro_f1", "severity_weighted_recall"),
        *("flag_precision", "flag_recall", "flag_f1"),
        *("coverage", "parse_rate", "strict_parse_rate"),
    )

    def rewards(
        self, grades: Sequence[Grade], class_mix: Mapping[str, float] | None
    ) -> list[float]:
        counts = _counts(class_mix)
        total, rewards = sum(counts.values()), []
        for grade in grades:
            if grade.truth not in counts:
                known = ", ".join(counts)
                raise InputError(f"the label {grade.truth!r} is not in the class mix: {known}")
            if grade.right:
                rewards.append(total / (len(counts) * counts[grade.truth]))
            else:
                rewards.append(_WRONG if grade.answer else _NO_ANSWER)
        return rewards

    def reference_costs(
        self,
        grades: Sequence[Grade],
        costs: Mapping[str, float],
        class_mix: Mapping[str, float] | None,
        columns: Row,
    ) -> list[float]:
        """Return the mean cost of the best constant answer on the class mix."""
        table, counts = cost_table(costs), _counts(class_mix)
        constants = sum(count * table[CODE[label]] for label, count in counts.items())
        best = float(np.min(constants)) / sum(counts.values())
        if not best:
            cause = "skill is undefined: with these costs some constant answer costs nothing"
            raise InputError(cause)
        return [best] * len(grades)


def _counts(class_mix: Mapping[str, float] | None) -> dict[str, float]:
    """Check a class mix, and return the labels that occur in it."""
    mix = DEFAULT_MIX if class_mix is None else class_mix
    for label, share in mix.items():
        if label not in LABELS:
            raise InputError(f"the class mix names {label!r}, which is not a label")
        if not is_number(share, 0, math.inf) or share == math.inf:
            raise InputError(f"the share of {label} must be a number, 0 or more, not {share!r}")
    if not any(mix.values()):
        raise InputError("the class mix has no label with a share above 0")
    return {label: float(share) for label, share in mix.items() if share}


REWARDS = PairRewards()
