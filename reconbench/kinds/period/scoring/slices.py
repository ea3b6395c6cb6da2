"""What is scored apart: periods by size, difficulty and format, and cases by their kind."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from reconbench.kinds.period.scoring.marking import CLEAN, MarkedCase
from reconbench.kinds.period.scoring.outcomes import PeriodOutcomes
from reconbench.scoring.intervals import Mask
from reconbench.scoring.slices import BY_DIFFICULTY, Slices, Slicing
from reconbench.task import FLAGS, PASSES, REASONS, STATEMENT_FORMATS

_SIZES = ("1-50", "51-100", "101-200", "201-1000", "1001+")
_GROUP_SIZES = ("2", "3", "4-5", "6-7", "8+")
# Rows, then lines.
_SHAPES = ("one-to-one", "one-to-many", "many-to-one", "many-to-many", "interchangeable")


def _size(answer: Mapping[str, Any]) -> str:
    grouped = sum(len(group["ledger"]) + len(group["bank"]) for group in answer["groups"])
    return _SIZES[bisect_left((50, 100, 200, 1000), grouped + len(answer["open"]))]


PERIOD_SLICINGS = {
    "size": Slicing("answer", _SIZES, _size),
    "difficulty": BY_DIFFICULTY,
    "statement_format": Slicing("statement_format", STATEMENT_FORMATS),
}


def _shape(case: MarkedCase) -> list[str]:
    if case.truth.get("interchangeable"):
        return [_SHAPES[-1]]
    return [_SHAPES[2 * (len(case.truth["ledger"]) > 1) + (len(case.truth["bank"]) > 1)]]


# Name: (whether it slices groups or open items, the order of its slices, those that a case is in).
_CASE_SLICINGS: dict[str, tuple[bool, Sequence[str], Callable[[MarkedCase], Sequence[Any]]]] = {
    "pass": (True, PASSES, lambda case: [str(case.truth.get("by"))]),
    "shape": (True, _SHAPES, _shape),
    "group_size": (
        True,
        _GROUP_SIZES,
        lambda case: [_GROUP_SIZES[bisect_left((2, 3, 5, 7), len(case.ids))]],
    ),
    "flag": (True, (CLEAN, *FLAGS), lambda case: case.truth["flags"] or [CLEAN]),
    "reason": (False, REASONS, lambda case: [case.of_class]),
}


def case_slices(outcomes: PeriodOutcomes) -> Slices:
    """Masks over `outcomes.cases`. A group with two flags is in two slices."""
    cases = [case for period in outcomes.periods for case in period.cases]
    slices: Slices = {}
    for name, (of_groups, order, slices_of) in _CASE_SLICINGS.items():
        masks: defaultdict[str, Mask] = defaultdict(lambda: np.zeros(len(cases), dtype=bool))
        for at, case in enumerate(cases):
            for key in slices_of(case) if case.is_group == of_groups else ():
                masks[key][at] = True
        if present := {key: masks[key] for key in order if key in masks}:
            slices[name] = present
    return slices
