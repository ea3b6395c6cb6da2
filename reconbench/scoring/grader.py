"""What scoring needs of a kind of task. `pairs` and `periods` each have one Grader."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from types import MappingProxyType
from typing import Any, Generic, Self, TypeVar

import numpy as np

from reconbench.arguments import is_number
from reconbench.errors import InputError
from reconbench.scoring.intervals import (
    RESAMPLES,
    Floats,
    Integers,
    Mask,
    Sampling,
    Statistic,
    average,
    combine,
)
from reconbench.scoring.predictions import Prediction, Predictions
from reconbench.scoring.results import OptionsUsed, PairedFigures, Scorecard
from reconbench.scoring.slices import Slices, Slicing, slices_of

DEFAULT_BINS = 10
_HIGHEST_COST = 1e12
_MOST_BINS = 1000


@dataclass(frozen=True)
class ScoringOptions:
    """`Grader.options()` gives a kind's defaults."""

    costs: Mapping[str, float]
    exception_rate: float | None = None
    bins: int = DEFAULT_BINS
    seed: int = 0

    def as_dict(self) -> OptionsUsed:
        return {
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
    if not isinstance(costs, Mapping | None):
        raise InputError(f"costs must be a dict such as {{'review': 2}}, not {costs!r:.60}")
    for name, cost in (costs or {}).items():
        if name not in default_costs:
            raise InputError(f"no cost is called {name!r}; they are {', '.join(default_costs)}")
        if not is_number(cost, 0, _HIGHEST_COST):
            raise InputError(f"the cost {name} must be a number, 0 or more, not {cost!r:.60}")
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
    chosen = {name: float(cost) for name, cost in {**default_costs, **(costs or {})}.items()}
    rate = None if exception_rate is None else float(exception_rate)
    return ScoringOptions(chosen, rate, int(bins), int(seed))


Row = Mapping[str, Any]
Predictor = Callable[[Sequence[Row]], list[Prediction]]


class Outcomes(ABC):
    """How one run did on each of some tasks. Every array has one value per task.

    A task holds one case or several, and each case is of one class: its true label, flag or reason.
    """

    @abstractmethod
    def __len__(self) -> int: ...

    @property
    @abstractmethod
    def right(self) -> Mask:
        """Whether every case of the task is right."""

    @property
    @abstractmethod
    def cost(self) -> Floats: ...

    @property
    @abstractmethod
    def classes(self) -> dict[str, Integers]:
        """For each class that occurs, how many of the task's cases are of it."""

    @property
    @abstractmethod
    def mistakes(self) -> list[Hashable]:
        """None where the task is right. Equal for two runs that went wrong in the same way."""

    @abstractmethod
    def only(self, keep: Mask) -> Self: ...

    @abstractmethod
    def within_class(self, name: str, elsewhere: Self) -> Self:
        """These outcomes on the cases of one class, and those of `elsewhere` on the rest."""


KindOutcomes = TypeVar("KindOutcomes", bound=Outcomes)


@dataclass(frozen=True)
class Metric(Generic[KindOutcomes]):
    """`statistic` gives None where the predictions lack what it needs.

    `additive`: a margin is the sum of what each class contributes.
    """

    statistic: Callable[[KindOutcomes], Statistic | None]
    higher_is_better: bool = True
    additive: bool = False


@dataclass(frozen=True)
class Baseline:
    """`build` takes the first `train_size` training tasks, and gives the function that answers.

    `trivial`: it never compares the ledger with the statement, so the best of these is the floor.
    `ceiling`: it reads the answer, or is the verifier, so it is no contestant.
    """

    description: str
    build: Callable[[Sequence[Row]], Predictor]
    columns: tuple[str, ...] = ()
    train_size: int = 0
    trivial: bool = False
    ceiling: bool = False


class Grader(ABC, Generic[KindOutcomes]):
    """Turns one kind's predictions into figures. Every kind has the metrics `skill` and
    `operational_cost`, and the baseline `oracle`."""

    kind: str
    # The column of a task that holds the truth, and the key of a prediction that answers it.
    answer_key: str
    # Whether an answer is groups of ids, which may also come as a table, or a file for each task.
    answers_are_links = False
    default_costs: Mapping[str, float]
    default_baseline: str
    # The baseline that leaves everything to a person. Its skill is 0 or less.
    silence: str
    baselines: Mapping[str, Baseline]
    metrics: Mapping[str, Metric[KindOutcomes]]
    # The metric that is the share of tasks that are `right`.
    right_metric: str
    slicings: Mapping[str, Slicing]
    # Options that mean nothing for this kind, and why.
    refused_options: Mapping[str, str] = MappingProxyType({})

    @property
    def columns(self) -> tuple[str, ...]:
        """What scoring needs of a task."""
        return ("id", self.answer_key)

    @property
    def trivial_baselines(self) -> list[str]:
        return [name for name, baseline in self.baselines.items() if baseline.trivial]

    def options(
        self,
        costs: Mapping[str, float] | None = None,
        exception_rate: float | None = None,
        bins: int = DEFAULT_BINS,
        seed: int = 0,
    ) -> ScoringOptions:
        """A user's choices, checked, over this kind's defaults."""
        options = checked_options(self.default_costs, costs, exception_rate, bins, seed)
        for name, reason in self.refused_options.items():
            if getattr(options, name) != getattr(ScoringOptions({}), name):
                raise InputError(f"{name} (--{name.replace('_', '-')}) can't be used: {reason}")
        return options

    def slices(self, tasks: Sequence[Row]) -> tuple[Slices, dict[str, str]]:
        """The tasks of each slice, and why other slicings are absent."""
        return slices_of(tasks, self.slicings)

    def statistics(
        self, runs: Sequence[KindOutcomes], names: Iterable[str] | None = None
    ) -> dict[str, Statistic]:
        """The mean over runs of each metric that all of them have."""
        found = {}
        for name in self.metrics if names is None else names:
            each = [self.metrics[name].statistic(outcomes) for outcomes in runs]
            if len(defined := [one for one in each if one is not None]) == len(each):
                found[name] = average(defined)
        return found

    def margins(
        self,
        a: Sequence[KindOutcomes],
        b: Sequence[KindOutcomes],
        names: Iterable[str] | None = None,
    ) -> dict[str, Statistic]:
        """The mean of A's runs less that of B's, on the same tasks, for each metric of both."""
        of_a = self.statistics(a, names)
        of_b = self.statistics(b, of_a)
        return {name: combine([of_a[name], of_b[name]], np.subtract) for name in of_b}

    def margin_by_class(
        self, a: Sequence[KindOutcomes], b: Sequence[KindOutcomes], metric: str
    ) -> dict[str, Statistic]:
        """The part of an additive metric's margin that arises in each class. `n` counts cases."""
        parts, classes = {}, a[0].classes
        every_case = sum(int(cases.sum()) for cases in classes.values())
        for name, cases in classes.items():
            # Both answer alike elsewhere, so only this class tells them apart.
            of_a, of_b = ([one.within_class(name, b[0]) for one in runs] for runs in (a, b))
            part = self.margins(of_a, of_b, [metric])[metric]
            unseen = part.unseen
            if unseen is not None:
                # An unseen task can move a class's part only by the class's share of the cases.
                usual = part.columns.mean(axis=0)
                unseen = usual + (unseen - usual) * cases.sum() / every_case
            parts[name] = Statistic(part.columns, part.value, int(cases.sum()), unseen=unseen)
        return parts

    @abstractmethod
    def outcomes(
        self, tasks: Sequence[Row], run: Predictions, options: ScoringOptions
    ) -> KindOutcomes: ...

    @abstractmethod
    def sampling(self, tasks: Sequence[Row], options: ScoringOptions) -> Sampling:
        """How much each task weighs, and which are resampled together."""

    def check_inputs(self, name: str, tasks: Sequence[Row], train: Sequence[Row]) -> None:
        """Raise InputError where the named baseline can't learn from `train`, or read the rows."""

    @abstractmethod
    def scorecard(
        self,
        tasks: Sequence[Row],
        run: Predictions,
        options: ScoringOptions,
        baseline: Predictions | None = None,
        sliced_metrics: Sequence[str] | None = None,
    ) -> Scorecard: ...

    def add_clause_slices(
        self, card: Scorecard, tasks: Sequence[Row], run: Predictions, options: ScoringOptions
    ) -> None:
        """Apart from `scorecard`, since it may judge every task, and an audit has many cards."""

    @abstractmethod
    def comparison(
        self, tasks: Sequence[Row], a: Predictions, b: Predictions, options: ScoringOptions
    ) -> PairedFigures: ...


class UnavailableError(InputError):
    """A baseline or probe can't run on these tasks, or without an extra."""
