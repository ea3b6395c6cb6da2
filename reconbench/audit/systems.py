"""The runs of an audit, grouped into systems, and two systems paired on the same tasks."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any

import numpy as np

from reconbench.arguments import as_text
from reconbench.audit.findings import NO_FIGURE
from reconbench.errors import InputError
from reconbench.registry import Row
from reconbench.scoring.grader import Grader
from reconbench.scoring.inputs import TaskSet, read_run
from reconbench.scoring.intervals import Mask, Sampling, figure, point
from reconbench.scoring.outcomes import Outcomes, ScoringOptions
from reconbench.scoring.prediction_files import PredictionSource
from reconbench.scoring.predictions import Predictions
from reconbench.scoring.printing import in_full
from reconbench.scoring.results import Figure

RunSources = str | PathLike[str] | Iterable[PredictionSource] | Mapping[str, PredictionSource]


@dataclass(frozen=True, eq=False)
class Run:
    """A run's predictions, the tasks that it was `given`, and its outcomes on the whole split."""

    predictions: Predictions
    tasks: Sequence[Row]
    given: Mask
    outcomes: Outcomes

    @property
    def name(self) -> str:
        return self.predictions.name

    @property
    def record(self) -> Mapping[str, Any]:
        return self.predictions.record or {}


@dataclass(frozen=True, eq=False)
class System:
    """The runs of one `group`, which are scored by their mean, or one run or baseline."""

    name: str
    runs: Sequence[Run]
    is_baseline: bool = False


@dataclass(frozen=True)
class Pairing:
    """Two systems, with each run's outcomes on the tasks that all of their runs were given."""

    grader: Grader[Any]
    a: System
    b: System
    tasks: Sequence[Row]
    of_a: Sequence[Any]
    of_b: Sequence[Any]
    sampling: Sampling

    def describe_margin(self, metric: str, margin: Figure) -> str:
        """Return a sentence, without its full stop, that states a margin."""
        return f"In {metric}, {self.a.name} minus {self.b.name} is {in_full(margin, signed=True)}"

    def margin(self, metric: str) -> Figure:
        """Return A's mean minus B's."""
        statistic = self.grader.margins(self.of_a, self.of_b, [metric]).get(metric)
        return NO_FIGURE if statistic is None else figure(statistic, self.sampling)

    def gain(self, metric: str) -> Figure:
        """Return the margin with its sign turned, if need be, so that better is positive."""
        rises = self.grader.metrics[metric].higher_is_better
        return (self if rises else self.reversed()).margin(metric)

    def value_of_a(self, metric: str) -> Figure:
        statistic = self.grader.statistics(self.of_a, [metric]).get(metric)
        return NO_FIGURE if statistic is None else figure(statistic, self.sampling)

    def point(self, runs: Sequence[Outcomes], metric: str) -> float | None:
        """Return the mean of some runs, with no interval."""
        statistic = self.grader.statistics(runs, [metric]).get(metric)
        value = None if statistic is None else point(statistic, self.sampling)
        return None if value is None else round(value, 10)

    def reversed(self) -> "Pairing":
        return replace(self, a=self.b, b=self.a, of_a=self.of_b, of_b=self.of_a)

    def without(self, ids: set[str]) -> "Pairing":
        keep: Mask = np.array([task["id"] not in ids for task in self.tasks])
        return replace(
            self,
            tasks=[task for task in self.tasks if task["id"] not in ids],
            of_a=[outcomes.only(keep) for outcomes in self.of_a],
            of_b=[outcomes.only(keep) for outcomes in self.of_b],
            sampling=self.sampling.only(keep),
        )


def pair(a: System, b: System, tasks: TaskSet, options: ScoringOptions) -> Pairing:
    shared = np.logical_and.reduce([run.given for run in (*a.runs, *b.runs)])
    if not shared.any():
        raise InputError(f"the runs of {a.name} and {b.name} are subsets with no task in common")
    rows = [row for row, is_shared in zip(tasks.rows, shared, strict=True) if is_shared]
    of_a, of_b = ([run.outcomes.only(shared) for run in system.runs] for system in (a, b))
    return Pairing(tasks.grader, a, b, rows, of_a, of_b, tasks.grader.sampling(rows, options))


def graded(
    predictions: Predictions, rows: Sequence[Row], tasks: TaskSet, options: ScoringOptions
) -> Run:
    ids = {row["id"] for row in rows}
    given = np.array([task["id"] in ids for task in tasks.rows])
    return Run(predictions, rows, given, tasks.grader.outcomes(tasks.rows, predictions, options))


def read_systems(sources: RunSources, tasks: TaskSet, options: ScoringOptions) -> list[System]:
    """Read runs in the order given. Each gets a name that no other run or baseline has."""
    runs: list[Run] = []
    for number, (given, source) in enumerate(_named(sources), 1):
        predictions, rows = read_run(source, tasks, name=f"run {number}")
        name = given or predictions.name
        while name in tasks.grader.baselines or any(name == run.name for run in runs):
            name = f"{name} (run {number})"
        runs.append(graded(replace(predictions, name=name), rows, tasks, options))
    groups: dict[str, list[Run]] = {}
    for run in runs:
        group = run.record.get("group") or run.name
        # The floor is reported by name, so no group may pass for it.
        is_taken = group in tasks.grader.trivial_baselines
        groups.setdefault(f"{group} (group)" if is_taken else group, []).append(run)
    return [System(name, members) for name, members in groups.items()]


def _named(sources: RunSources) -> list[tuple[str, PredictionSource]]:
    if isinstance(sources, str | PathLike):
        return [("", sources)]
    if isinstance(sources, Mapping):
        return [(as_text("a run's name", name), source) for name, source in sources.items()]
    if isinstance(sources, bytes) or not isinstance(sources, Iterable):
        raise InputError(f"runs must be a list of runs, or a dict of them, not {sources!r:.80}")
    listed = list(sources)
    if any(isinstance(one, Mapping) and "id" in one for one in listed):
        raise InputError("runs must be a list of runs, and these are one run's rows: pass [rows]")
    return [("", source) for source in listed]
