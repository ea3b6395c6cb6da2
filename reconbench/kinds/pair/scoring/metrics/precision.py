"""The interval of flag precision at another exception rate.

At a low rate, precision rests on the share of clean tasks that are flagged. If none was, the flags
alone, or a bootstrap, would give an interval close to 1 however few clean tasks there are.
"""

import math
from typing import NamedTuple

from reconbench.scoring.intervals import Floats, Mask, wilson_interval

_HALVINGS = 50


class _Flags(NamedTuple):
    """The weight of the flags on one kind of task, and its Wilson interval."""

    weight: float
    low: float
    high: float


def precision_interval(flagged: Mask, exception: Mask, weights: Floats) -> list[float]:
    """Joins the two flag rates' intervals by the method of variance estimates recovery (MOVER)."""
    true, false = (_flags(flagged[kind], weights[kind]) for kind in (exception, ~exception))
    return [_least_share(true, false), 1 - _least_share(false, true)]


def _flags(flagged: Mask, weights: Floats) -> _Flags:
    if not len(flagged):
        return _Flags(0, 0, 0)
    total = float(weights.sum())
    low, high = wilson_interval(int(flagged.sum()), len(flagged))
    return _Flags(total * float(flagged.mean()), total * low, total * high)


def _least_share(part: _Flags, rest: _Flags) -> float:
    """The share s at which the interval of (1 − s) × part − s × rest starts at zero."""
    low, high = 0.0, part.weight / (part.weight + rest.weight)
    for _ in range(_HALVINGS):
        share = (low + high) / 2
        reach = math.hypot(
            (1 - share) * (part.weight - part.low), share * (rest.high - rest.weight)
        )
        is_ruled_out = (1 - share) * part.weight - share * rest.weight > reach
        low, high = (share, high) if is_ruled_out else (low, share)
    return low
