"""A kind's `grader` part: what `score`, `compare` and the audit need to know about a kind."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, Generic, TypeVar

import numpy as np

from reconbench.errors import InputError
from reconbench.registry import Row
from reconbench.scoring.figures import Slices, Slicing, error_statistics, slices_of
from reconbench.scoring.intervals import Mask, Sampling, Statistic, average, combine, estimate
from reconbench.scoring.outcomes import DEFAULT_BINS, Outcomes, ScoringOptions, checked_options
from reconbench.scoring.predictions import AnswerReader, Prediction, Predictions
from reconbench.scoring.results import BestConstant, CaseResult, Figure, PairedFigures, Scorecard

KindOutcomes = TypeVar("KindOutcomes", bound=Outcomes)
Predictor = Callable[[Sequence[Row]], list[Prediction]]


class UnavailableError(InputError):
    """A baseline or a figure needs columns, a train split or an extra that is missing."""


@dataclass(frozen=True)
class Metric(Generic[KindOutcomes]):
    # Returns None if the predictions lack what the metric needs, such as confidences.
    statistic: Callable[[KindOutcomes], Statistic | None]
    higher_is_better: bool = True
    # Whether a margin between two runs is the sum of what each class contributes.
    additive: bool = False


@dataclass(frozen=True)
class Baseline:
    """A built-in system that runs are measured against."""

    description: str
    # Takes the first `train_size` training tasks, and returns the function that answers tasks.
    build: Callable[[Sequence[Row]], Predictor]
    columns: tuple[str, ...] = ()
    train_size: int = 0
    # A trivial baseline never compares the ledger with the statement. The best is the floor.
    trivial: bool = False
    # A ceiling reads the true answer, or is the verifier, so it does not compete.
    ceiling: bool = False
    # An optional column. On tasks without it the baseline adds nothing, and is not listed.
    only_with: str | None = None
    # Raises InputError if the baseline can't read these rows, which a user may have edited.
    check_rows: Callable[[Iterable[Row]], None] | None = None

    @classmethod
    def from_rule(
        cls, description: str, answer: Callable[[Row], object], **facts: Any
    ) -> "Baseline":
        """Return a baseline that needs no training, and answers each task on its own."""

        def predict(tasks: Sequence[Row]) -> list[Prediction]:
            return [Prediction(answer(task)) for task in tasks]

        return cls(description, lambda train: predict, **facts)


@dataclass(frozen=True)
class ScoredRun(Generic[KindOutcomes]):
    """A graded run, from which a grader adds its kind's figures to a scorecard."""

    tasks: Sequence[Row]
    outcomes: KindOutcomes
    baseline: KindOutcomes | None
    sampling: Sampling
    slices: Slices
    # The metrics that each slice should show.
    sliced_metrics: Sequence[str]
    # Slices by clause may have to judge every task again, so an audit does without them.
    with_clauses: bool


class Grader(ABC, Generic[KindOutcomes]):
    """Turns one kind's predictions into figures.

    Every kind has the metrics `skill`, `operational_cost` and `coverage`, and the baseline
    `oracle`. A kind sets the attributes below and writes the six abstract methods.
    """

    kind: str
    answers: AnswerReader
    default_costs: Mapping[str, float]
    baselines: Mapping[str, Baseline]
    default_baseline: str
    # The baseline that leaves everything to a person. Its skill is 0 or less.
    silence: str
    metrics: Mapping[str, Metric[KindOutcomes]]
    # The metric that is the share of tasks with every case right.
    right_metric: str
    slicings: Mapping[str, Slicing]
    # Explains the costs and intervals below a table. It is formatted with a result's `settings`.
    method_note: str
    # Columns besides the answer that can change a cost, so that a reward must be given them.
    graded_columns: Sequence[str] = ()
    # Options that mean nothing for this kind, each with the reason.
    refused_options: Mapping[str, str] = MappingProxyType({})

    def baselines_for(self, tasks: Sequence[Row]) -> dict[str, Baseline]:
        return {
            name: baseline
            for name, baseline in self.baselines.items()
            if not baseline.only_with or any(baseline.only_with in task for task in tasks)
        }

    @abstractmethod
    def outcomes(
        self, tasks: Sequence[Row], run: Predictions, options: ScoringOptions
    ) -> KindOutcomes:
        """Grade a run on every case of the tasks. A task with no prediction has no answer."""

    @abstractmethod
    def answer_warnings(
        self, tasks: Sequence[Row], run: Predictions, outcomes: KindOutcomes
    ) -> list[str]:
        """Describe what was malformed in a run's answers."""

    @abstractmethod
    def best_constant(self, outcomes: KindOutcomes, sampling: Sampling) -> BestConstant:
        """Return the cheapest answer that is the same for all tasks. Its skill is 0."""

    @abstractmethod
    def describe_outcome(self, outcomes: KindOutcomes, position: int) -> str:
        """Say in a few words how a run did on one task, for a list of disagreements."""

    @abstractmethod
    def case_results(
        self, tasks: Sequence[Row], outcomes: KindOutcomes, places: Iterable[int]
    ) -> Iterator[CaseResult]:
        """Yield both answers and the evidence for some positions of `outcomes.cases`."""

    @abstractmethod
    def add_to_scorecard(self, card: Scorecard, scored: ScoredRun[KindOutcomes]) -> None:
        """Add the slices, the curves and any other figures of this kind to a scorecard."""

    def add_to_comparison(
        self, figures: PairedFigures, tasks: Sequence[Row], a: KindOutcomes, b: KindOutcomes
    ) -> None:
        """Add any figures of this kind to a comparison of two runs."""

    def wrong_cases(self, tasks: Sequence[Row], outcomes: KindOutcomes) -> Iterator[CaseResult]:
        """Yield the wrong cases, costliest first. Evidence is worked out only as each is taken."""
        places = np.argsort(-outcomes.cases["cost"], kind="stable")
        return self.case_results(tasks, outcomes, places[~outcomes.cases["right"][places]].tolist())

    def sampling(self, tasks: Sequence[Row], options: ScoringOptions) -> Sampling:
        """Say how much each task weighs, and which tasks are resampled together."""
        return Sampling(options.seed)

    def slices(self, tasks: Sequence[Row]) -> tuple[Slices, dict[str, str]]:
        """Return the tasks of each slice, and why any slicing is absent."""
        return slices_of(tasks, self.slicings)

    # The rest follows from the above, and no kind overrides it.

    @property
    def answer_key(self) -> str:
        """The column of a task that holds the truth, and the key of a prediction's answer."""
        return self.answers.key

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
        """Check a user's choices, and lay them over this kind's defaults."""
        options = checked_options(self.default_costs, costs, exception_rate, bins, seed)
        for name, reason in self.refused_options.items():
            if getattr(options, name) != getattr(ScoringOptions({}), name):
                raise InputError(f"{name} (--{name.replace('_', '-')}) can't be used: {reason}")
        return options

    def statistics(
        self, runs: Sequence[KindOutcomes], names: Iterable[str] | None = None
    ) -> dict[str, Statistic]:
        """Return the mean over some runs of each metric that all of them have."""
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
        """Return the mean of A's runs minus that of B's, for each metric that both have."""
        of_a = self.statistics(a, names)
        of_b = self.statistics(b, of_a)
        return {name: combine([of_a[name], of_b[name]], np.subtract) for name in of_b}

    def margin_by_class(
        self, a: Sequence[KindOutcomes], b: Sequence[KindOutcomes], metric: str
    ) -> dict[str, Statistic]:
        """Split an additive metric's margin by the class that it arises in. `n` counts cases."""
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

    def slice_figures(
        self,
        scored: ScoredRun[KindOutcomes],
        inside: Mask,
        names: Collection[str],
        baseline: KindOutcomes | None = None,
    ) -> dict[str, Figure]:
        """Return the named metrics on some of the tasks, and their errors beside a baseline's."""
        outcomes = scored.outcomes.only(inside)
        statistics = self.statistics([outcomes], names)
        if baseline is not None:
            statistics |= error_statistics(outcomes, baseline.only(inside))
        return estimate(statistics, scored.sampling.only(inside))
