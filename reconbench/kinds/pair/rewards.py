"""Two rewards: one under which every constant label earns the same, and one that is skill."""

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from reconbench.errors import InputError
from reconbench.kinds.pair.outcomes import CODE, NO_ANSWER, cost_table
from reconbench.taxonomy import EXCEPTIONS, LABELS, MATCH

# The default recipe: half of the tasks are clean, and the rest are spread evenly.
DEFAULT_MIX = {MATCH: len(EXCEPTIONS), **dict.fromkeys(EXCEPTIONS, 1)}
WRONG = 0.0
UNPARSEABLE = -0.2


def balanced_rewards(
    given: Sequence[str | None], answers: Sequence[str], mix: Mapping[str, float] | None
) -> list[float]:
    earned = _reward_when_right(DEFAULT_MIX if mix is None else mix)
    rewards = []
    for answer, truth in zip(given, answers, strict=True):
        if not isinstance(truth, str) or truth not in earned:
            raise InputError(f"the label {truth!r} is not in the class mix: {', '.join(earned)}")
        rewards.append(earned[truth] if answer == truth else WRONG if answer else UNPARSEABLE)
    return rewards


def skill_rewards(
    given: Sequence[str | None],
    answers: Sequence[str],
    costs: Mapping[str, float],
    mix: Mapping[str, float] | None,
    columns: Mapping[str, Any],
) -> list[float]:
    table, counts = cost_table(costs), _present(DEFAULT_MIX if mix is None else mix)
    if not counts:
        raise InputError("the class mix has no label with a share above 0")
    constants = sum(count * table[CODE[name]] for name, count in counts.items())
    best = float(np.min(constants)) / sum(counts.values())
    if not best:
        raise InputError("skill is undefined: with these costs some constant answer costs nothing")
    for truth in answers:
        if not isinstance(truth, str) or truth not in LABELS:
            raise InputError(f"{truth!r:.60} is not a label; they are {', '.join(LABELS)}")
    return [
        1 - float(table[CODE[truth], CODE[answer or NO_ANSWER]]) / best
        for answer, truth in zip(given, answers, strict=True)
    ]


def _reward_when_right(mix: Mapping[str, float]) -> dict[str, float]:
    present = _present(mix)
    total = sum(present.values())
    return {name: total / (len(present) * share) for name, share in present.items()}


def _present(mix: Mapping[str, float]) -> dict[str, float]:
    for name, share in mix.items():
        if name not in LABELS:
            raise InputError(f"the class mix names {name!r}, which is not a label")
        if not isinstance(share, Real) or not 0 <= float(share) < math.inf:
            raise InputError(f"the share of {name} must be a number, 0 or more, not {share!r}")
    return {name: float(share) for name, share in mix.items() if share}
