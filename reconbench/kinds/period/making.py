"""Draws, checks and exports period tasks."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from reconbench.dataset.task_maker import Objection, TaskMaker, Validation
from reconbench.generator.periods import (
    GENERATOR_VERSION,
    Draft,
    PeriodRecipe,
    draw_period,
    read_recipe,
)
from reconbench.kinds.period.card import CARD, card_rows, classes
from reconbench.registry import Row
from reconbench.task import PeriodTask

# Rows and lines in a shard, at most: about 10 MB.
SHARD_ITEMS = 15_000
# A sum can have a second explanation by chance, so a party is redrawn now and then.
_ITEMS_A_REDRAW = 1000


class PeriodMaker(TaskMaker):
    generator_version = GENERATOR_VERSION
    redrawn_part = "parties"
    card = CARD

    read_recipe = staticmethod(read_recipe)
    classes = staticmethod(classes)
    card_rows = staticmethod(card_rows)

    def shard_size(self, recipe: PeriodRecipe) -> int:
        return max(1, SHARD_ITEMS // recipe.items[1])

    def draft(
        self, seed: int, recipe: PeriodRecipe, split: str, index: int, redraws: Mapping[str, int]
    ) -> Draft:
        return draw_period(seed, recipe, split, index, redraws)

    def admit(self, draft: Draft) -> dict[str, Any] | Objection:
        from reconbench.kinds.period import checks

        return checks.admit(draft)

    def redraw_excess(self, redraws: int, tasks: int, recipe: Row) -> str | None:
        sizes = recipe.get("items")
        most = sizes[-1] if isinstance(sizes, list) and sizes and type(sizes[-1]) is int else 0
        if redraws <= 10 + tasks * most // _ITEMS_A_REDRAW:
            return None
        return (
            f"{redraws:,} parties redrawn in {tasks:,} periods is more than one for each "
            f"{_ITEMS_A_REDRAW:,} items"
        )

    def check(
        self, task: PeriodTask, tally: Counter[str], validation: Validation
    ) -> Iterable[tuple[str, str]]:
        from reconbench.kinds.period import checks

        return checks.problems(task, tally, validation)

    def explain(self, task: PeriodTask) -> dict[str, Any]:
        from reconbench.kinds.period import checks

        return checks.explain(task)

    def as_files(self, task: PeriodTask) -> dict[str, str]:
        from reconbench.kinds.period.files import as_files

        return as_files(task)


MAKER = PeriodMaker()
