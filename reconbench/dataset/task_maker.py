"""What `generate`, `verify` and `export` need of a kind of task."""

import reprlib
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from reconbench.registry import Row

if TYPE_CHECKING:
    from reconbench.generator.recipe import Recipe
    from reconbench.generator.recipe_files import RecipeReader


class Objection(NamedTuple):
    """Why the verifier rejects a draw, and the parts to draw again: none, if that is no cure."""

    reason: str
    parts: Collection[str]


@dataclass(frozen=True)
class Validation:
    """How a task's messages are validated. `second_opinion` is "all", "sample" or "none"."""

    xsd_dir: Path | None
    second_opinion: str


class Twin(NamedTuple):
    """A task's twin, and its own count of faults. The two counts must add up to one."""

    id: str | None
    faults: int


@dataclass(frozen=True)
class CardText:
    """What a dataset card says of a kind. `tables` maps each heading to its usual rows."""

    summary: str
    task_category: str
    split_notes: Mapping[str, str]
    counting: str
    tables: Mapping[str, Sequence[str]]
    # The headings of those that count answers.
    answer_tables: Sequence[str]
    rules: str
    rule_table: Sequence[Sequence[object]]
    metrics: Sequence[str]
    skill: str
    similarity: str
    # From the count of each of the tables' rows, which is empty where answers are withheld.
    limits: Callable[[Counter[str]], Sequence[str]]


class TaskMaker(ABC):
    generator_version: int
    # What one redraw draws again.
    redrawn_part: str
    # Drafting some tasks before any is verified keeps each half's code in the processor's cache.
    drafted_ahead = 1
    card: CardText

    @abstractmethod
    def read_recipe(self, reader: "RecipeReader") -> "Recipe": ...

    @abstractmethod
    def shard_size(self, recipe: Any) -> int:
        """As many tasks as make about a second of work and some megabytes."""

    def drawn_together(self, split: str) -> int:
        """So many tasks in a row pass the gate together, or are redrawn together."""
        return 1

    @abstractmethod
    def draft(
        self, seed: int, recipe: Any, split: str, index: int, redraws: Mapping[str, int]
    ) -> Any:
        """What the generator makes. `redraws` counts the objections to each part so far."""

    @abstractmethod
    def admit(self, draft: Any) -> dict[str, Any] | Objection:
        """The whole row, if the verifier finds in its text what the generator meant."""

    @abstractmethod
    def redraw_excess(self, redraws: int, tasks: int, recipe: Row) -> str | None:
        """In words, if so many redraws mean a bug. `recipe` is as a manifest holds it."""

    @abstractmethod
    def check(
        self, task: Any, tally: Counter[str], validation: Validation
    ) -> Iterable[tuple[str, str]]:
        """Yield (check, detail) for each way in which the text does not bear out the row.

        `tally` counts `agreed`, `messages_validated` and `second_opinions`.
        """

    @abstractmethod
    def classes(self, task: Any) -> Iterable[str]:
        """What the stored answer is counted as."""

    def twin(self, task: Any) -> Twin:
        return Twin(None, 0)

    @abstractmethod
    def explain(self, task: Any) -> dict[str, Any]:
        """The verifier's own answer, with its evidence."""

    @abstractmethod
    def as_files(self, task: Any) -> dict[str, str]:
        """The question as the files that a bank and an accounting system would give, by name."""

    @abstractmethod
    def card_rows(self, task: Any) -> Iterable[tuple[str, str]]:
        """The (heading, row) of each table of the card in which the task counts."""


_ABSENT = object()
_SHORT = reprlib.Repr()
_SHORT.maxstring = 80


def first_difference(path: str, stored: Any, right: Any, source: str) -> str:
    """Say where two unequal JSON values first part, as in `fields.entries[2].amount`."""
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
