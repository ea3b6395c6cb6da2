"""What every recipe has, whatever its kind of task. docs/recipes.md describes the keys."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from reconbench.arguments import as_mapping, as_whole_number
from reconbench.errors import InputError
from reconbench.generator.recipe_keys import (
    Number,
    Range,
    Record,
    Text,
    Value,
    as_table,
    refuse_unknown,
    under,
)
from reconbench.generator.sampling.draw import HARDEST
from reconbench.generator.sampling.vocabulary import vocabulary_sha256
from reconbench.generator.writers.own_dialect import writable_part
from reconbench.resources import SEEDS
from reconbench.task import SPLITS

Difficulty = float | Sequence[float]

_DIFFICULTY = Range(Number(0, 1, HARDEST))


def _size(split: str, given: object) -> int:
    size = as_whole_number(f"the size of {split}", given)
    if split == "contrast" and size % 2:
        raise InputError(f"contrast holds pairs, so its size must be even, not {size}")
    return size


@dataclass(frozen=True)
class Sizes(Value):
    """How many tasks each split has. A split that is left out has none."""

    splits: tuple[str, ...]

    def read(self, name: str, given: Any, inherited: Any = None) -> dict[str, int]:
        sizes = dict.fromkeys(self.splits, 0)
        refuse_unknown(f"[{name}]", as_table(name, given), self.splits)
        for split, size in given.items():
            with under(split):
                sizes[split] = _size(split, size)
        return sizes

    def write(self, value: dict[str, int]) -> dict[str, int]:
        return dict(value)


class OwnDialect(Value):
    """The keys of a user's dialect file, as far as they can be written."""

    def read(self, name: str, given: Any, inherited: Any = None) -> dict[str, Any]:
        if not isinstance(given, Mapping):
            raise InputError(f"{name} must be a table with the keys of a dialect file")
        return writable_part(given)


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """A checked recipe with every default filled in. Each kind of task adds its own keys."""

    kind: ClassVar[str]
    splits: ClassVar[tuple[str, ...]]

    name: Annotated[str, Text()]
    # Each kind declares this key, with its own splits.
    sizes: dict[str, int]
    difficulty: Annotated[tuple[int, int], _DIFFICULTY]
    # As the recipe wrote it, so that a manifest holds no path of the machine that made it.
    vocabulary: str | None = None
    own_folder: Path | None = None

    @classmethod
    def checked_split(cls, split: object) -> str:
        if not isinstance(split, str) or split not in cls.splits:
            names = ", ".join(cls.splits)
            raise InputError(f"there is no split {split!r} of {cls.kind} tasks, only {names}")
        return split

    @classmethod
    def checked_size(cls, split: str, size: object) -> int:
        return _size(cls.checked_split(split), size)

    @property
    def vocabulary_folder(self) -> Path:
        # Resolved late: a cluster's workers may have reconbench installed elsewhere.
        return self.own_folder or SEEDS

    def with_sizes(self, sizes: Mapping[str, int]) -> Self:
        # Leaving out a split that this kind never has is no mistake.
        given = as_mapping("sizes", sizes).items()
        checked = {
            split: self.checked_size(split, size)
            for split, size in given
            if split in self.splits or split not in SPLITS or size != 0
        }
        return replace(self, sizes=self.sizes | checked)

    def with_difficulty(self, difficulty: Difficulty) -> Self:
        return replace(self, difficulty=_DIFFICULTY.read("difficulty", difficulty))

    def as_dict(self) -> dict[str, Any]:
        """Return the recipe in the keys of a recipe file, as a manifest records it."""
        content = {"kind": self.kind, **Record(type(self)).write(self)}
        if self.vocabulary is not None:
            content["vocabulary"] = self.vocabulary
            content["vocabulary_sha256"] = vocabulary_sha256(self.vocabulary_folder)
        return content

    @cached_property
    def digest(self) -> str:
        """A hash of all that decides a task: not the sizes, nor where the vocabulary lies."""
        content = self.as_dict() | {"sizes": None, "vocabulary": None}
        return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
