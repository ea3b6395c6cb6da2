"""Everything that the checks judge, and what they need to know about a kind of task."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from reconbench.audit.results import AuditFinding, LeaderboardRow, ProbeResult
from reconbench.audit.systems import Pairing, System, pair
from reconbench.contamination.results import Neighbour
from reconbench.scoring.grader import Row
from reconbench.scoring.inputs import TaskSet
from reconbench.scoring.intervals import Mask
from reconbench.scoring.options import ScoringOptions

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
