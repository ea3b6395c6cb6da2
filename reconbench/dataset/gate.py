"""The gate: a drawn task counts only when the verifier, from its text alone, agrees with it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from reconbench.dataset.seeds import Seed
from reconbench.dataset.task_maker import Objection
from reconbench.errors import ReconbenchError
from reconbench.generator.recipe import Difficulty, Recipe
from reconbench.generator.recipe_files import RecipeReader, RecipeSource
from reconbench.registry import Kind, kind_named

# Disagreement is rare by design, so this many in a row is a bug and not bad luck.
MAX_ATTEMPTS = 20


class GateError(ReconbenchError):
    """The generator and the verifier disagree on a task, and drawing it again does not help."""


def resolve_recipe(
    source: RecipeSource,
    difficulty: Difficulty | None = None,
    sizes: Mapping[str, int] | None = None,
) -> Recipe:
    reader = RecipeReader.open(source)
    with reader.at("kind"):
        kind = kind_named(reader.content.get("kind"))
    recipe = kind.maker.read_recipe(reader)
    if difficulty is not None:
        recipe = recipe.with_difficulty(difficulty)
    return recipe if sizes is None else recipe.with_sizes(sizes)


@dataclass(frozen=True)
class GatedSplit:
    """One split of one seed and recipe: a task for every index from 0 up."""

    seed: Seed
    recipe: Recipe
    split: str

    @cached_property
    def kind(self) -> Kind:
        return kind_named(self.recipe.kind)

    @cached_property
    def together(self) -> int:
        return self.kind.maker.drawn_together(self.split)

    def task(self, index: int) -> Any:
        place = index % self.together
        first = index - place
        return self._pass(first, self._drafts(first, {}))[0][place]

    def passes(self, start: int, stop: int) -> Iterator[tuple[list[Any], int]]:
        """Yield (the tasks that passed together, their redraws). `start` is the first of such."""
        firsts, ahead = range(start, stop, self.together), self.kind.maker.drafted_ahead
        for at in range(0, len(firsts), ahead):
            drafted = [(first, self._drafts(first, {})) for first in firsts[at : at + ahead]]
            yield from [self._pass(*one) for one in drafted]

    def _drafts(self, first: int, redraws: Mapping[str, int]) -> list[Any]:
        draft, indices = self.kind.maker.draft, range(first, first + self.together)
        return [
            draft(self.seed.number, self.recipe, self.split, index, redraws) for index in indices
        ]

    def _pass(self, first: int, drafts: list[Any]) -> tuple[list[Any], int]:
        redraws: dict[str, int] = {}
        for _ in range(MAX_ATTEMPTS):
            judged = list(map(self.kind.maker.admit, drafts))
            objections = [one for one in judged if isinstance(one, Objection)]
            if not objections:
                return judged, sum(redraws.values())
            if not all(one.parts for one in objections):
                break
            for part in sorted({part for one in objections for part in one.parts}):
                redraws[part] = redraws.get(part, 0) + 1
            drafts = self._drafts(first, redraws)
        raise GateError(
            f"task {first} of {self.split}, {self.seed}, failed the gate: "
            f"{objections[-1].reason}. This is a bug in reconbench"
        )
