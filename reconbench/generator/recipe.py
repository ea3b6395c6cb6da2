"""What every recipe has, whatever its kind of task. docs/recipes.md describes the keys."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from reconbench.arguments import as_mapping, as_whole_number
from reconbench.errors import InputError
from reconbench.generator.drawing.draw import HARDEST
from reconbench.resources import SEEDS
from reconbench.task import SPLITS

RECIPE_FORMAT_VERSION = 1
# Rates and weights are kept as whole millionths.
UNIT = 1_000_000

Difficulty = float | Sequence[float]


def scaled(value: object, name: str, unit: int, most: int) -> int:
    """A number from 0 to `most`, in whole parts of 1/`unit`."""
    if not isinstance(value, bool) and isinstance(value, Real | Decimal):
        # By way of its text, 0.1 is a tenth in any precision.
        number = Decimal(str(value if "/" not in str(value) else float(value)))
        if number.is_finite() and 0 <= number <= most:
            return round(number * unit)
    raise InputError(f"{name} must be a number from 0 to {most}, not {value!r:.80}")


def difficulty_range(given: object) -> tuple[int, int]:
    is_range = isinstance(given, list | tuple) or (isinstance(given, np.ndarray) and given.ndim)
    ends: Any = given if is_range else (given, given)
    levels = [scaled(end, "difficulty", HARDEST, 1) for end in ends]
    if len(levels) != 2 or levels[0] > levels[1]:
        raise InputError(f"difficulty must be one number or [lowest, highest], not {given}")
    return levels[0], levels[1]


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """Each kind of task adds its own keys."""

    kind: ClassVar[str]
    splits: ClassVar[tuple[str, ...]]

    name: str
    sizes: dict[str, int]
    difficulty: tuple[int, int]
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
        return as_whole_number(f"the size of {cls.checked_split(split)}", size)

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
        return replace(self, difficulty=difficulty_range(difficulty))

    def as_dict(self) -> dict[str, Any]:
        """In the keys of a recipe file, with every default filled in."""
        raise NotImplementedError

    @cached_property
    def digest(self) -> str:
        """Of all that decides a task: not the sizes, nor where the vocabulary lies."""
        content = self.as_dict() | {"sizes": None, "vocabulary": None}
        return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
