"""Everything that the checks judge, and what they need to know about a kind of task."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from reconbench.audit.results import AuditFinding, LeaderboardRow, ProbeResult
from reconbench.audit.systems import Pairing, Run, System, pair
from reconbench.contamination.results import Neighbour
from reconbench.registry import Row
from reconbench.scoring.inputs import TaskSet
from reconbench.scoring.intervals import Mask
from reconbench.scoring.outcomes import Outcomes, ScoringOptions

# What a kind's probes answered, by task and probe: plain JSON, so that it can be saved.
SavedScores = dict[str, dict[str, Any]]


class DeskCall(NamedTuple):
    """One call that an agent made at a desk, with what the desk answered."""

    name: str
    arguments: str
    result: str


class OtherLeaderboard(NamedTuple):
    """A second ranking of the systems, by the first of its `metrics`."""

    title: str
    metrics: tuple[str, ...]
    note: str


@dataclass(frozen=True)
class ReportLayout:
    """Which figures the report shows for a kind, and under what names."""

    # The column heading of each metric.
    headings: Mapping[str, str]
    # The metrics of the terminal's leaderboard.
    compact: tuple[str, ...]
    # The metrics of the full leaderboard, which must never show a recall without its precision.
    quality: tuple[str, ...]
    quality_note: str
    # The second table of metrics.
    coverage: tuple[str, ...]
    coverage_title: str
    coverage_note: str
    # For each table of slices, its slicing and its metric.
    slices: Mapping[str, tuple[str, str]]
    # The names of the page's plots, from `report.plots.PLOTS`.
    plots: tuple[str, ...]
    # The baselines whose errors are worth a look. Those of the others follow from their rule.
    informative_baselines: tuple[str, ...]
    confusion_title: str
    confusion_note: str
    # What the page calls a class, and short names for classes in narrow tables.
    class_title: str
    short_names: Mapping[str, str]
    other_leaderboard: OtherLeaderboard | None = None


class AuditKind(ABC):
    """A kind's `audit` part: what the checks and the report need beyond the kind's grader."""

    # What one row of the dataset is called, and one thing in it that is right or wrong.
    task_word: str
    case_word: str
    # With fewer tasks than this, a bootstrap over them can't be trusted.
    fewest_tasks: int
    # The baselines that compare the two sides but know none of the rules.
    shortcuts: tuple[str, ...]
    # The baseline that should do worse on hard tasks than on easy ones.
    difficulty_baseline: str
    # The metric that a system can raise by claiming too much, and the one that then falls.
    recall: str
    precision: str
    # A run is scored on every metric in each slice, and a baseline only on these.
    sliced_for_baselines: tuple[str, ...]
    # The columns that the search for similar tasks, the probes and `case_views` need.
    text_columns: frozenset[str]
    probe_columns: frozenset[str]
    view_columns: frozenset[str]
    # Probes learn from the start of train, up to so many tasks and so many lines of ledger.
    probe_train_tasks: int
    probe_train_lines: float = math.inf
    # The splits that probes are scored on, whichever split the runs were made on.
    probe_splits: tuple[str, ...]
    layout: ReportLayout

    @abstractmethod
    def fit_probes(self, train: Sequence[Row], held_out: Sequence[Row]) -> SavedScores:
        """Fit the probes on `train`, and return their scores on `held_out`."""

    @abstractmethod
    def probe_results(
        self, held_out: Sequence[Row], scores: SavedScores, seed: int
    ) -> list[ProbeResult]:
        """Turn the probes' scores into an AUC and a verdict for each probe."""

    @abstractmethod
    def dataset_findings(self, study: "Study") -> list[AuditFinding]:
        """Say whether a probe finds a hint of the answers, or a shortcut solves the tasks."""

    @abstractmethod
    def recall_finding(self, floor: Pairing) -> AuditFinding:
        """Say whether a system, paired with its floor, gets its recall by claiming too much."""

    @abstractmethod
    def left_to_a_person(self, outcomes: Any) -> Mask:
        """Return, for each task, whether a run gave no answer on at least one of its cases."""

    def blind_claims(
        self, outcomes: Outcomes, position: int, turns: Sequence[Sequence[DeskCall]]
    ) -> list[bool]:
        """For each claim that an agent made at a desk about unread items, say if it is right."""
        return []

    @abstractmethod
    def overlap_with_train(self, study: "Study", pairing: Pairing, name: str) -> dict[str, Any]:
        """Count a class's names, banks and the like: the `total`, and those `seen` in train."""

    @abstractmethod
    def outcome_names(self, outcomes: Any) -> list[str]:
        """Name the outcome of each of a run's cases, as `describe_outcomes` does."""

    @abstractmethod
    def describe_outcomes(self, costs: Mapping[str, float]) -> list[tuple[str, str, str]]:
        """Return the name, the cost and the meaning of each outcome, from best to worst."""

    def whole_views(self, study: "Study", runs: Sequence[Run]) -> list[dict[str, Any]]:
        """Return what page.js shows of a few whole tasks, if a task has several cases."""
        return []

    @abstractmethod
    def case_views(
        self, study: "Study", runs: Sequence[Run], places: Sequence[int]
    ) -> list[dict[str, Any]]:
        """Return what page.js shows of the cases at these places in `Outcomes.cases`."""


@dataclass(frozen=True)
class Study:
    """A dataset with its baselines and probes, and any systems that are audited on it.

    The first of `systems` is the candidate, and `references` are what it is compared with.
    `cards` are scorecards by run or baseline. `absent` says why a part was not measured. `varies`
    names the settings in which the systems are meant to differ. Unless the report `shows_tasks`,
    it must quote no task, answer or reply.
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
    varies: Sequence[str] = ()
    shows_tasks: bool = False

    @property
    def candidate(self) -> System | None:
        return self.systems[0] if self.systems else None

    @property
    def silence(self) -> System:
        """The baseline that leaves all to a person. It needs no column, so it is always there."""
        return self.baselines[self.tasks.grader.silence]

    def pair(self, a: System, b: System) -> Pairing:
        return pair(a, b, self.tasks, self.options)

    def floor(self, system: System, metric: str = "operational_cost") -> Pairing:
        """Pair a system with the trivial baseline that is best on its tasks. Silence wins ties."""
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

    @cached_property
    def bar(self) -> Pairing:
        """The candidate with the trivial baseline to beat, which is the best in the endpoint."""
        system = self.candidate or self.silence
        floor = self.floor(system, self.endpoint)
        perfect = int(self.tasks.grader.metrics[self.endpoint].higher_is_better)
        # Flagging everything has a recall of 1, yet a gain in recall can be real.
        is_beatable = floor.point(floor.of_b, self.endpoint) not in (None, perfect)
        return floor if is_beatable else self.floor(system)

    def is_below_floor(self, system: System) -> bool:
        """Return whether a system costs as much as its floor, so that beating it shows little."""
        floor = self.floor(system)
        ours, theirs = (floor.point(runs, "operational_cost") for runs in (floor.of_a, floor.of_b))
        return (ours or 0) >= (theirs or 0)

    def is_weak_reference(self, reference: System) -> bool:
        """Return whether a reference is below the floor, and is not the bar itself."""
        return reference is not self.bar.b and self.is_below_floor(reference)

    @cached_property
    def pairings(self) -> list[Pairing]:
        """The candidate with each reference, and with the bar if none is above the floor."""
        if self.candidate is None:
            return []
        pairings = [self.pair(self.candidate, reference) for reference in self.references]
        if all(map(self.is_weak_reference, self.references)):
            pairings.append(self.bar)
        return pairings
