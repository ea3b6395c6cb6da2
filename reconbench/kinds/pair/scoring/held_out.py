"""Tasks in layouts that train does not hold, against those in layouts that it does."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from reconbench.scoring.figures import Figure
from reconbench.scoring.grader import Row
from reconbench.scoring.intervals import Mask, Sampling, Statistic, combine, figure, proportion

SHARED, HELD_OUT = "shared", "held-out"


def layout_slices(tasks: Sequence[Row]) -> dict[str, Mask]:
    """Empty unless some layout is held out: a user's column of this name may mean anything."""
    masks = {
        name: np.array(
            [isinstance(one := task.get("layout"), str) and one == name for task in tasks]
        )
        for name in (SHARED, HELD_OUT)
    }
    return {name: mask for name, mask in masks.items() if mask.any() and masks[HELD_OUT].any()}


def gap(statistic: Statistic, layouts: Mapping[str, Mask]) -> Statistic:
    """A statistic of all tasks, as its value on the held-out ones less that on the shared ones."""
    parts = [
        replace(statistic, columns=statistic.columns * layouts[name][:, None], unseen=None)
        for name in (HELD_OUT, SHARED)
    ]
    return combine(parts, np.subtract, int(layouts[HELD_OUT].sum()))


def accuracy_gap(right: Mask, layouts: Mapping[str, Mask], sampling: Sampling) -> Figure:
    """Newcombe's interval, from Wilson's: a bootstrap's is a point where none is wrong."""
    held, shared = (figure(proportion(right, layouts[one]), sampling) for one in (HELD_OUT, SHARED))
    (a, (a_low, a_high)), (b, (b_low, b_high)) = (
        (one["value"] or 0.0, one["ci"] or (0.0, 1.0)) for one in (held, shared)
    )
    ends = [a - b - math.hypot(a - a_low, b_high - b), a - b + math.hypot(a_high - a, b - b_low)]
    return Figure(value=a - b, n=held["n"], ci=ends)
