"""The period kind's `maker` part: it draws tasks, and writes one as files."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from reconbench.dataset.task_maker import Rejection, TaskMaker
from reconbench.generator.periods import (
    GENERATOR_VERSION,
    Draft,
    PeriodRecipe,
    draw_period,
    read_recipe,
)
from reconbench.kinds.period import checks
from reconbench.kinds.period.tables import lines_csv
from reconbench.readers import read_messages
from reconbench.registry import Row
from reconbench.task import PeriodTask
from reconbench.verifier.periods.lines import bank_lines

# Rows and lines in a shard, at most: about 10 MB.
SHARD_ITEMS = 15_000
# A sum can have a second explanation by chance, so a party is redrawn now and then.
_FREE_REDRAWS, _ITEMS_PER_REDRAW = 10, 1000


class PeriodMaker(TaskMaker):
    generator_version = GENERATOR_VERSION
    redrawn_part = "parties"

    read_recipe = staticmethod(read_recipe)
    check = staticmethod(checks.problems)
    explain = staticmethod(checks.explain)

    def draft(
        self, seed: int, recipe: PeriodRecipe, split: str, index: int, redraws: Mapping[str, int]
    ) -> Draft:
        return draw_period(seed, recipe, split, index, redraws)

    def shard_size(self, recipe: Row) -> int:
        return max(1, SHARD_ITEMS // _most_items(recipe))

    def redraw_limit(self, recipe: Row, tasks: int) -> int:
        return _FREE_REDRAWS + tasks * _most_items(recipe) // _ITEMS_PER_REDRAW

    def admit(self, drafts: Sequence[Draft]) -> list[dict[str, Any] | Rejection]:
        return list(map(checks.admit, drafts))

    def as_files(self, task: PeriodTask) -> dict[str, str]:
        # The CSV copies lie apart, so that an engine that reads a folder finds no line twice.
        files = {"ledger.csv": task["ledger"], "policy.json": json.dumps(task["policy"]) + "\n"}
        currency, lines = task["fields"]["currency"], iter(task["fields"]["lines"])
        digits = max(3, len(str(len(task["statements"]))))
        for number, text in enumerate(task["statements"], 1):
            name = f"{number:0{digits}}"
            files[f"statements/{name}.{'xml' if text.startswith('<') else 'sta'}"] = text
            messages = [(name, message) for message in read_messages(text, detailed=True).messages]
            own = [next(lines) for _ in bank_lines(messages, currency)]
            files[f"statements-csv/{name}.csv"] = lines_csv(own, currency)
        return files


def _most_items(recipe: Row) -> int:
    """Return the size of the largest period. A manifest's recipe may hold anything."""
    match recipe.get("items"):
        case [*_, int(most)] if most > 0:
            return most
    return 1


MAKER = PeriodMaker()
