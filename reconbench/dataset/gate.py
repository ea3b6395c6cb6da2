"""Draw verified tasks from a seed and a recipe, for `generate`, `verify` and `tasks`.

Every task passes the gate: it counts only if the verifier, from its text alone, agrees with it.
"""

import hashlib
import operator
import os
import re
import secrets
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, overload

from reconbench.arguments import as_path, as_whole_number
from reconbench.dataset.task_maker import Rejection
from reconbench.errors import InputError, ReconbenchError
from reconbench.generator.recipe import Difficulty, Recipe
from reconbench.generator.recipe_files import RecipeReader, RecipeSource
from reconbench.registry import Kind, kind_named
from reconbench.storage.jsonl import StrPath
from reconbench.task import PeriodTask, Task

# A shorter secret could be found by trying, from the hash or from any task's id.
_SECRET = re.compile(rb"[0-9a-f]{32,128}")
_SEED_AS_NAME = re.compile(r"[-+]?(0x)?(?=.*[0-9])[0-9a-f][0-9a-f_,. -]*", re.I)
# Disagreement is rare by design, so this many in a row is a bug and not bad luck.
_MAX_ATTEMPTS = 20


class GateError(ReconbenchError):
    """The generator and the verifier disagree on a task, and drawing it again does not help."""


@dataclass(frozen=True, repr=False)
class Seed:
    """A public number or a secret one. Of a secret, only the file's `sha256` is ever shown."""

    number: int
    sha256: str | None = None

    def __repr__(self) -> str:
        return "a secret seed" if self.sha256 else f"seed {self.number}"


def resolve_seed(seed: object, secret: StrPath | None, *, create: bool = False) -> Seed:
    """Return the public `seed`, or the one in the file `secret`, which `create` may make."""
    if (seed is None) == (secret is None):
        raise InputError("give a seed or a secret, and not both")
    if secret is None:
        return Seed(as_whole_number("the seed", seed, 0, 2**64 - 1))
    path = as_path("secret", secret)
    if _SEED_AS_NAME.fullmatch(path.name) and not os.path.lexists(path):
        # The name is not quoted, since it may be the secret.
        raise InputError(
            "--secret takes the name of a file, and not the secret itself. Name a file that holds "
            "it, or for `generate` a new one, such as test.secret"
        )
    try:
        if create and not os.path.lexists(path):
            _write_secret(path)
        digits = path.read_bytes().strip().removeprefix(b"\xef\xbb\xbf").lower()
    except OSError as error:
        raise InputError(f"the secret can't be read or made: {error.strerror}", path) from None
    if not _SECRET.fullmatch(digits) or len(set(digits)) < 8:
        cause = "a secret is 32 to 128 random hexadecimal digits; name a new file, and one is made"
        raise InputError(cause, path)
    # The leading 1 keeps it apart from every public seed. The hash is that of our own file.
    return Seed(int(b"1" + digits, 16), hashlib.sha256(digits + b"\n").hexdigest())


def _write_secret(path: Path) -> None:
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        try:
            file.write(secrets.token_hex(32).encode("ascii") + b"\n")
            file.flush()
            os.fsync(file.fileno())
        except OSError:
            # A part of a secret could pass for a whole one.
            with suppress(OSError):
                path.unlink()
            raise


def resolve_recipe(
    source: RecipeSource,
    difficulty: Difficulty | None = None,
    sizes: Mapping[str, int] | None = None,
) -> Recipe:
    """Read a recipe of any kind, and apply the caller's overrides."""
    reader = RecipeReader.open(source)
    with reader.at("kind"):
        kind = kind_named(reader.content.get("kind"))
    recipe = kind.maker.read_recipe(reader)
    if difficulty is not None:
        recipe = recipe.with_difficulty(difficulty)
    return recipe if sizes is None else recipe.with_sizes(sizes)


@dataclass(frozen=True)
class GatedSplit:
    """One split of one seed and recipe, which has a verified task for every index from 0 up."""

    seed: Seed
    recipe: Recipe
    split: str

    @cached_property
    def kind(self) -> Kind:
        return kind_named(self.recipe.kind)

    @cached_property
    def batch_size(self) -> int:
        """How many tasks in a row pass the gate together, or are redrawn together."""
        return 2 if self.split == self.kind.maker.twin_split else 1

    def task(self, index: int) -> Any:
        place = index % self.batch_size
        first = index - place
        return next(self.batches(first, first + self.batch_size))[0][place]

    def batches(self, start: int, stop: int) -> Iterator[tuple[list[Any], int]]:
        """Yield each batch's tasks and its count of redraws. `start` is the first of a batch."""
        size, maker = self.batch_size, self.kind.maker
        for at in range(start, stop, size * maker.drafted_ahead):
            firsts = range(at, stop, size)[: maker.drafted_ahead]
            indices = range(at, firsts[-1] + size)
            drafts = maker.first_drafts(self.seed.number, self.recipe, self.split, indices)
            judged = maker.admit(drafts)
            for first in firsts:
                yield self._redrawn(first, judged[first - at : first - at + size])

    def _drafts(self, first: int, redraws: Mapping[str, int]) -> list[Any]:
        draft, indices = self.kind.maker.draft, range(first, first + self.batch_size)
        return [
            draft(self.seed.number, self.recipe, self.split, index, redraws) for index in indices
        ]

    def _redrawn(self, first: int, judged: list[Any]) -> tuple[list[Any], int]:
        """Draw a batch's rejected parts again until it passes. Return it and the redraws."""
        redraws: dict[str, int] = {}
        for _ in range(_MAX_ATTEMPTS):
            rejections = [one for one in judged if isinstance(one, Rejection)]
            if not rejections:
                return judged, sum(redraws.values())
            if not all(one.parts for one in rejections):
                break
            for part in sorted({part for one in rejections for part in one.parts}):
                redraws[part] = redraws.get(part, 0) + 1
            judged = self.kind.maker.admit(self._drafts(first, redraws))
        raise GateError(
            f"task {first} of {self.split}, {self.seed}, failed the gate: "
            f"{rejections[-1].reason}. This is a bug in reconbench"
        )


@dataclass(frozen=True, repr=False, eq=False)
class TaskSequence(Sequence[Any]):
    """A sequence that draws and verifies a task each time it is asked for. It can be pickled."""

    _source: GatedSplit
    _indices: range

    def __len__(self) -> int:
        return len(self._indices)

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return TaskSequence(self._source, self._indices[index])
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"no task {index} among {len(self)}; pass a larger size= for more")
        return self._source.task(self._indices[index])

    def __iter__(self) -> Iterator[Any]:
        indices, size = self._indices, self._source.batch_size
        if indices.step != 1 or indices.start % size or indices.stop % size:
            return map(self._source.task, indices)
        batches = self._source.batches(indices.start, indices.stop)
        return (task for batch, _ in batches for task in batch)

    def __repr__(self) -> str:
        return f"<{len(self):,} {self._source.split} tasks of {self._source.seed}>"


@overload
def tasks(
    seed: int,
    split: str = ...,
    *,
    recipe: Literal["default", "small", "hard", "realistic"] = ...,
    difficulty: Difficulty | None = ...,
    size: int | None = ...,
) -> Sequence[Task]: ...


@overload
def tasks(
    seed: int,
    split: str = ...,
    *,
    recipe: Literal["periods", "periods-large", "history"],
    difficulty: Difficulty | None = ...,
    size: int | None = ...,
) -> Sequence[PeriodTask]: ...


@overload
def tasks(
    seed: int,
    split: str = ...,
    *,
    recipe: RecipeSource,
    difficulty: Difficulty | None = ...,
    size: int | None = ...,
) -> Sequence[Any]: ...


def tasks(
    seed: int,
    split: str = "train",
    *,
    recipe: RecipeSource = "default",
    difficulty: Difficulty | None = None,
    size: int | None = None,
) -> Sequence[Any]:
    """Return, as a lazy sequence, the verified tasks that `generate` writes for these arguments.

    Any index costs the same, and a slice is lazy too. `size` is by default the recipe's; a large
    one, such as 10**12, costs nothing and makes the data endless.
    """
    resolved = resolve_recipe(recipe, difficulty)
    split = resolved.checked_split(split)
    count = resolved.sizes[split] if size is None else as_whole_number("size", size, 0, sys.maxsize)
    return TaskSequence(GatedSplit(resolve_seed(seed, None), resolved, split), range(count))
