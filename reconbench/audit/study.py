"""Everything that the checks judge, and what they need to know about a kind of task."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np

from reconbench.arguments import as_text
from reconbench.audit.results import AuditFinding, LeaderboardRow, ProbeResult
from reconbench.contamination.results import Neighbour
from reconbench.errors import InputError
from reconbench.registry import Row
from reconbench.scoring.grader import Grader
from reconbench.scoring.inputs import TaskSet, read_run
from reconbench.scoring.intervals import Mask, Sampling, figure, point
from reconbench.scoring.outcomes import Outcomes, ScoringOptions
from reconbench.scoring.prediction_files import PredictionSource
from reconbench.scoring.predictions import Predictions
from reconbench.scoring.results import Figure

RunSources = str | PathLike[str] | Iterable[PredictionSource] | Mapping[str, PredictionSource]
NO_FIGURE = Figure(value=None, n=0, ci=None)


@dataclass(frozen=True, eq=False)
class Run:
    """Predictions, the tasks that they were asked for, and how they did on the whole split."""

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
    name: str
    runs: Sequence[Run]
    is_baseline: bool = False


@dataclass(frozen=True)
class Pairing:
    """Two systems on the tasks that all of their runs were given."""

    grader: Grader[Any]
    a: System
    b: System
    tasks: Sequence[Row]
    of_a: Sequence[Any]
    of_b: Sequence[Any]
    sampling: Sampling

    @property
    def name(self) -> str:
        return f"{self.a.name} against {self.b.name}"

    def margin(self, metric: str) -> Figure:
        statistic = self.grader.margins(self.of_a, self.of_b, [metric]).get(metric)
        return NO_FIGURE if statistic is None else figure(statistic, self.sampling)

    def gain(self, metric: str) -> Figure:
        """The margin, turned so that better is positive, also for a metric that should fall."""
        rises = self.grader.metrics[metric].higher_is_better
        return (self if rises else self.reversed()).margin(metric)

    def value_of_a(self, metric: str) -> Figure:
        statistic = self.grader.statistics(self.of_a, [metric]).get(metric)
        return NO_FIGURE if statistic is None else figure(statistic, self.sampling)

    def point(self, runs: Sequence[Outcomes], metric: str) -> float | None:
        """The mean of some runs, with no interval."""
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
    """In the order given. Each run gets a name of its own, which is no baseline's."""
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


# What a kind's probes answered, by task and probe: plain JSON, so that it can be saved.
SavedScores = dict[str, dict[str, Any]]


class AuditKind(ABC):
    """What differs between the audits of pairs and of periods, beyond their graders."""

    # What one row of the dataset is called, and one thing in it that is right or wrong.
    task_word: str
    case_word: str
    # With fewer tasks, a bootstrap over them says little.
    fewest_tasks: int
    # Baselines that compare the two sides, but know nothing of the rules.
    shortcuts: tuple[str, ...]
    # What finding neighbours in train needs of a task.
    text_columns: frozenset[str]
    # The metric that can be bought, and the one that pays for it.
    recall: str
    precision: str
    # A run is scored on every metric in each slice, and a baseline on these.
    sliced_for_baselines: tuple[str, ...]

    @abstractmethod
    def fitted_on(self, tasks: TaskSet) -> tuple[list[Row], list[Row]]:
        """The tasks that the probes learn from, and those that they are scored on."""

    @abstractmethod
    def fit_probes(self, train: Sequence[Row], held_out: Sequence[Row]) -> SavedScores:
        """Empty where the tasks lack what the probes need."""

    @abstractmethod
    def probe_results(
        self, tasks: TaskSet, scores: SavedScores, seed: int
    ) -> list[ProbeResult]: ...

    @abstractmethod
    def probe_findings(self, probes: Sequence[ProbeResult]) -> list[AuditFinding]: ...

    @abstractmethod
    def dataset_findings(self, study: "Study") -> list[AuditFinding]:
        """Whether a shortcut solves the tasks, and whether their difficulty bites."""

    @abstractmethod
    def bought_recall(self, floor: Pairing) -> AuditFinding:
        """Whether a system, paired with its floor, gets its recall by claiming too much."""

    @abstractmethod
    def wrong_cases(self, outcomes: Any) -> Mask:
        """One value for each case of each task."""

    @abstractmethod
    def prompt_defines(self, record: Mapping[str, Any], name: str) -> bool | None:
        """Whether a run's prompt states the rule of a class. Known only for our own prompts."""

    @abstractmethod
    def overlap_with_train(self, study: "Study", pairing: Pairing, name: str) -> dict[str, Any]:
        """For each kind of surface form, the `total` in a class and how many are `seen`."""


@dataclass(frozen=True)
class Study:
    """The first of `systems` is the candidate, and `references` are what it is compared with.

    `cards` are scorecards by run or baseline. `absent` says why a part was not measured.
    """

    kind: AuditKind
    tasks: TaskSet
    options: ScoringOptions
    baselines: Mapping[str, System]
    cards: Mapping[str, LeaderboardRow]
    neighbours: Sequence[Neighbour]
    probes: Sequence[ProbeResult]
    absent: Mapping[str, str]
    endpoint: str = "skill"
    systems: Sequence[System] = ()
    references: Sequence[System] = ()

    @property
    def candidate(self) -> System | None:
        return self.systems[0] if self.systems else None

    def pair(self, a: System, b: System) -> Pairing:
        return pair(a, b, self.tasks, self.options)

    def floor(self, system: System, metric: str = "operational_cost") -> Pairing:
        """A system against the trivial baseline that is best on its tasks. Silence wins a tie."""
        grader = self.tasks.grader
        names = sorted(grader.trivial_baselines, key=lambda name: name != grader.silence)
        pairings = [
            self.pair(system, self.baselines[one]) for one in names if one in self.baselines
        ]
        turn = 1 if grader.metrics[metric].higher_is_better else -1

        def merit(pairing: Pairing) -> tuple[bool, float]:
            value = pairing.point(pairing.of_b, metric)
            return value is not None, turn * (value or 0)

        return max(pairings, key=merit)

    def is_hopeless(self, system: System) -> bool:
        """Whether it costs no less than a trivial baseline, so that beating it shows nothing."""
        floor = self.floor(system)
        ours, theirs = (floor.point(runs, "operational_cost") for runs in (floor.of_a, floor.of_b))
        return (ours or 0) >= (theirs or 0)

    def is_straw(self, reference: System) -> bool:
        """A hopeless reference other than the floor. Some other pairing is always judged then."""
        floor = self.floor(self.systems[0]).b
        return reference is not floor and self.is_hopeless(reference)

    @cached_property
    def pairings(self) -> list[Pairing]:
        """The candidate against each reference, and against the floor if none stands above it."""
        if self.candidate is None:
            return []
        pairings = [self.pair(self.candidate, reference) for reference in self.references]
        if all(map(self.is_straw, self.references)):
            pairings.append(self.floor(self.candidate))
        return pairings
