"""A pair's rewards: one under which every constant label earns the same, and one that is skill."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from reconbench.arguments import is_number
from reconbench.errors import InputError
from reconbench.kinds.pair.outcomes import CODE, cost_table
from reconbench.registry import Row
from reconbench.scoring.rewards import Grade, Rewards
from reconbench.storage.rows import BadValueError, json_object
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
# The column in which an export counts the labels of a split.
_MIX = "label_counts"
_WRONG = 0.0
_NO_ANSWER = -0.2


class PairRewards(Rewards):
    harness_metrics = (
        *("skill", "operational_cost", "accuracy", "macro_f1", "severity_weighted_recall"),
        *("flag_precision", "flag_recall", "flag_f1"),
        *("coverage", "parse_rate", "strict_parse_rate"),
    )
    shared = (_MIX,)

    def reference_cost(self, task: Row, cases: int, costs: Mapping[str, float]) -> float:
        """Return the mean cost of the best constant answer on the mix of labels."""
        table, counts = cost_table(costs), _counts(task)
        constants = sum(count * table[CODE[label]] for label, count in counts.items())
        # A small split may hold one label only, and that must not stop a trainer.
        best = (
            float(np.min(constants)) / sum(counts.values()) if len(counts) > 1 else costs["review"]
        )
        if not best:
            cause = "skill is undefined: with these costs some constant answer costs nothing"
            raise InputError(cause)
        return best

    def teaching_reward(self, task: Row, grade: Grade) -> float:
        counts, label = _counts(task), task["label"]
        if label not in counts:
            raise InputError(f"the label {label!r} is not in the class mix: {', '.join(counts)}")
        if grade.right:
            return sum(counts.values()) / (len(counts) * counts[label])
        return _WRONG if grade.answer else _NO_ANSWER

    def shared_columns(self, tasks: Iterable[Any]) -> dict[str, Any]:
        return {_MIX: json.dumps(Counter(task["label"] for task in tasks), sort_keys=True)}

    def batch_columns(self, tasks: Sequence[Row], class_mix: Row | None) -> dict[str, Any]:
        return {} if class_mix is None else {_MIX: dict(class_mix)}


def _counts(task: Row) -> dict[str, float]:
    """Check a task's mix of labels, and return those that occur in it."""
    try:
        mix = DEFAULT_MIX if task.get(_MIX) is None else json_object(task[_MIX])
    except BadValueError as error:
        raise InputError(f"the column `{_MIX}` {error}") from None
    for label, share in mix.items():
        if label not in LABELS:
            raise InputError(f"the class mix names {label!r}, which is not a label")
        if not is_number(share, 0, math.inf) or share == math.inf:
            raise InputError(f"the share of {label} must be a number, 0 or more, not {share!r}")
    if not any(mix.values()):
        raise InputError("the class mix has no label with a share above 0")
    return {label: float(share) for label, share in mix.items() if share}


REWARDS = PairRewards()
