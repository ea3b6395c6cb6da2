"""The groups of tasks that are scored apart, such as by format or difficulty."""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from reconbench.arguments import is_number
from reconbench.scoring.intervals import Mask

BANDS = ("0.0-0.2", "0.2-0.4", "0.4-0.6", "0.6-0.8", "0.8-1.0")

Slices = dict[str, dict[str, Mask]]


def _text(value: Any) -> str:
    return "none" if value is None else str(value)


class Slicing(NamedTuple):
    """`slice_of` names the slice of a value of the column."""

    column: str
    order: Sequence[str]
    slice_of: Callable[[Any], str] = _text


def _band(difficulty: Any) -> str:
    if not is_number(difficulty, 0, 1):
        return "none"
    return BANDS[bisect_right((0.2, 0.4, 0.6, 0.8), difficulty)]


BY_DIFFICULTY = Slicing("difficulty", BANDS, _band)


def slices_of(
    tasks: Sequence[Mapping[str, Any]], slicings: Mapping[str, Slicing]
) -> tuple[Slices, dict[str, str]]:
    """Each slicing's groups, and why the other slicings are absent."""
    slices: Slices = {}
    absent = {}
    for name, (column, order, slice_of) in slicings.items():
        if not any(column in task for task in tasks):
            absent[f"slices by {name}"] = f"the tasks have no {column} column"
            continue
        values = [slice_of(task.get(column)) for task in tasks]
        present, array = set(values), np.array(values)
        ordered = [value for value in order if value in present] + sorted(present - set(order))
        slices[name] = {value: array == value for value in ordered}
    return slices, absent
