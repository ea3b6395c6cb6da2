"""A run's outcome on each case of some tasks, and the options that it was graded with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from reconbench.arguments import as_costs, is_number
from reconbench.errors import InputError
from reconbench.scoring.intervals import RESAMPLES, Floats, Integers, Mask
from reconbench.scoring.results import OptionsUsed

Records = NDArray[np.void]

# The first fields of every kind's `Outcomes.cases`. `task` is the position of the case's task,
# `of_class` indexes CLASSES, and `outcome` indexes OUTCOMES.
CASE_FIELDS = [
    ("task", np.int64),
    ("of_class", np.int64),
    ("outcome", np.int64),
    ("right", np.bool_),
    ("cost", np.float64),
]
# It rises whenever the same answers to the same tasks get other figures.
SCORING_VERSION = 2
DEFAULT_BINS = 10
_MOST_BINS = 1000


@dataclass(frozen=True)
class ScoringOptions:
    """What a user can choose about scoring. `Grader.options()` fills in a kind's defaults."""

    costs: Mapping[str, float]
    exception_rate: float | None = None
    bins: int = DEFAULT_BINS
    seed: int = 0

    def as_dict(self) -> OptionsUsed:
        return {
            "scoring_version": SCORING_VERSION,
            "costs": dict(self.costs),
            "exception_rate": self.exception_rate,
            "bins": self.bins,
            "seed": self.seed,
            "resamples": RESAMPLES,
        }


def checked_options(
    default_costs: Mapping[str, float],
    costs: Mapping[str, float] | None,
    exception_rate: float | None,
    bins: int,
    seed: int,
) -> ScoringOptions:
    chosen = as_costs(default_costs, costs)
    if exception_rate is not None and (
        not is_number(exception_rate, 0, 1) or exception_rate in (0, 1)
    ):
        raise InputError(
            f"the exception rate must be above 0 and below 1, such as 0.02, not {exception_rate!r}"
        )
    if not (isinstance(bins, Integral) and is_number(bins, 1, _MOST_BINS)):
        raise InputError(f"bins must be a whole number from 1 to {_MOST_BINS}, not {bins!r}")
    if not (isinstance(seed, Integral) and is_number(seed, 0, 2.0**64)):
        raise InputError(f"the seed must be a whole number, 0 or more, not {seed!r}")
    rate = None if exception_rate is None else float(exception_rate)
    return ScoringOptions(chosen, rate, int(bins), int(seed))


@dataclass(frozen=True)
class Outcomes:
    """How one run did on `size` tasks, as a table with a row for each case.

    A case is one thing that a run gets right or wrong, and a task holds one case or many. Each
    kind subclasses this, names its classes and outcomes, and adds its own fields to the table.
    """

    CLASSES: ClassVar[Sequence[str]]
    OUTCOMES: ClassVar[Sequence[str]]

    size: int
    cases: Records
    options: ScoringOptions

    def __len__(self) -> int:
        return self.size

    def per_task(self, table: Records, values: NDArray[Any] | None = None) -> Floats:
        """Sum `values` over each task's rows of a table. Without values, count the rows."""
        return np.bincount(table["task"], values, self.size).astype(np.float64)

    @cached_property
    def right(self) -> Mask:
        """For each task, whether all of its cases are right."""
        return np.asarray(self.per_task(self.cases, ~self.cases["right"]) == 0)

    @cached_property
    def cost(self) -> Floats:
        """For each task, the total cost of its cases."""
        return self.per_task(self.cases, self.cases["cost"])

    @property
    def classes(self) -> dict[str, Integers]:
        """For each class that occurs, how many of each task's cases are of that class."""
        codes = self.cases["of_class"]
        return {
            self.CLASSES[code]: self.per_task(self.cases, codes == code).astype(np.int64)
            for code in np.unique(codes)
        }

    def confusion(self) -> dict[str, dict[str, int]]:
        """Count the cases by class and then by outcome. Counts are never reweighted."""
        counts = np.zeros((len(self.CLASSES), len(self.OUTCOMES)), dtype=np.int64)
        np.add.at(counts, (self.cases["of_class"], self.cases["outcome"]), 1)
        return {
            name: dict(zip(self.OUTCOMES, row.tolist(), strict=True))
            for name, row in zip(self.CLASSES, counts, strict=True)
        }

    def only(self, keep: Mask) -> Self:
        """Return the outcomes of the tasks that `keep` selects."""
        return replace(self, size=int(keep.sum()), cases=rows_of_tasks(self.cases, keep))

    def within_class(self, name: str, elsewhere: Self) -> Self:
        """Return these outcomes on the cases of one class, and those of `elsewhere` on the rest."""
        cases, inside = elsewhere.cases.copy(), self.cases["of_class"] == self.CLASSES.index(name)
        cases[inside] = self.cases[inside]
        return replace(self, cases=cases)


def rows_of_tasks(table: Records, keep: Mask) -> Records:
    """Return a table's rows for the tasks that `keep` selects, with those tasks numbered anew."""
    rows: Records = table[keep[table["task"]]]
    rows["task"] = (np.cumsum(keep) - 1)[rows["task"]]
    return rows
