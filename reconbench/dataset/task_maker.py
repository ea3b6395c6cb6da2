"""A kind's `maker` part: what `generate`, `verify`, `show` and `export` ask of a kind of task."""

import reprlib
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from reconbench.registry import Row

if TYPE_CHECKING:
    from reconbench.generator.recipe import Recipe
    from reconbench.generator.recipe_files import RecipeReader

_ABSENT = object()
_SHORT = reprlib.Repr()
_SHORT.maxstring = 80


class Rejection(NamedTuple):
    """Why the verifier rejects a draft, and which parts of it to draw again.

    With no parts the run stops, since drawing again would only hide a bug.
    """

    reason: str
    parts: Collection[str]


@dataclass(frozen=True)
class Validation:
    """How a task's messages are validated. `second_opinion` is "all", "sample" or "none"."""

    xsd_dir: Path | None
    second_opinion: str


class Twin(NamedTuple):
    """The id of a task's twin, and the task's own count of faults. Two twins hold one fault."""

    id: str | None
    faults: int


class TaskMaker(ABC):
    """Joins a kind's generator to its verifier. A kind must write the six abstract methods."""

    # Manifests record it. With a seed and a recipe, it fixes a dataset's bytes.
    generator_version: int
    # By each earlier generator version, the last commit that has it.
    older_generators: Mapping[int, str] = {}
    # What a redraw draws again, for messages.
    redrawn_part = "tasks"
    # In this split, tasks 2k and 2k + 1 are twins, which pass the gate together.
    twin_split: str | None = None
    # Drafting some tasks before any is verified keeps each half's code in the processor's cache.
    drafted_ahead = 1

    @abstractmethod
    def read_recipe(self, reader: "RecipeReader") -> "Recipe":
        """Return the recipe that a file or a dict describes, or raise InputError."""

    @abstractmethod
    def draft(
        self, seed: int, recipe: Any, split: str, index: int, redraws: Mapping[str, int]
    ) -> Any:
        """Draw one task. `redraws` counts how often each of its parts has been rejected."""

    def first_drafts(self, seed: int, recipe: Any, split: str, indices: range) -> list[Any]:
        """Draw tasks that have had no redraw. A kind may do that more quickly than one by one."""
        return [self.draft(seed, recipe, split, index, {}) for index in indices]

    @abstractmethod
    def admit(self, drafts: Sequence[Any]) -> list[dict[str, Any] | Rejection]:
        """Return each whole row, if the verifier finds in its text what the generator meant."""

    @abstractmethod
    def check(
        self, task: Any, tally: Counter[str], validation: Validation
    ) -> Iterable[tuple[str, str]]:
        """Yield (check, detail) for each way in which a stored task's text contradicts its row.

        The task may be of any generator version. The method adds to `tally`'s counts of `agreed`,
        `messages_validated` and `second_opinions`.
        """

    @abstractmethod
    def explain(self, task: Any) -> dict[str, Any]:
        """Return the verifier's own answer and its evidence, as keys for the result of `show`."""

    @abstractmethod
    def as_files(self, task: Any) -> dict[str, str]:
        """Return the question as the files that a bank and an accounting system would give."""

    def shard_size(self, recipe: Row) -> int:
        """Return how many tasks make about a second of work, for a recipe as manifests hold it."""
        return 1000

    def redraw_limit(self, recipe: Row, tasks: int) -> int:
        """Return the most redraws that chance explains in so many tasks. More mean a bug."""
        # One redraw is always allowed, as it says nothing of a rate.
        return max(1, tasks // 1000)

    def twin(self, task: Any) -> Twin:
        return Twin(None, 0)

    def other_version(self, version: int) -> str | None:
        """Say how to draw the tasks of a generator version, or return None if it is our own."""
        if version == self.generator_version:
            return None
        made = f"generator version {version} made them, and this is {self.generator_version}"
        if version > self.generator_version:
            return f"{made}; upgrade reconbench"
        if commit := self.older_generators.get(version):
            return f"{made}; use commit {commit} of reconbench, which has that version"
        return f"{made}; no release of reconbench has that version"


def first_difference(path: str, stored: Any, right: Any, source: str) -> str:
    """Say where two unequal JSON values first differ, as in `fields.entries[2].amount`."""
    if isinstance(stored, dict) and isinstance(right, dict):
        for key in right | stored:
            if (ours := stored.get(key, _ABSENT)) != (theirs := right.get(key, _ABSENT)):
                return first_difference(f"{path}.{key}".lstrip("."), ours, theirs, source)
    if isinstance(stored, list) and isinstance(right, list):
        if len(stored) != len(right):
            return f"{path} has {len(stored)} items, and {source} gives {len(right)}"
        for index, (ours, theirs) in enumerate(zip(stored, right, strict=True)):
            if ours != theirs:
                return first_difference(f"{path}[{index}]", ours, theirs, source)
    if isinstance(stored, str) and isinstance(right, str) and len(right) > _SHORT.maxstring:
        pairs = enumerate(zip(stored, right, strict=False))
        at = next((at for at, (a, b) in pairs if a != b), min(len(stored), len(right)))
        near = slice(max(0, at - 20), at + 20)
        return f"{path} has {stored[near]!r}, and {source} gives {right[near]!r}"
    shown = ["nothing" if value is _ABSENT else _SHORT.repr(value) for value in (stored, right)]
    return f"{path} is {shown[0]}, and {source} gives {shown[1]}"
