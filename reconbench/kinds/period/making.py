"""The period kind's `maker` part: it draws tasks, and writes one as files."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import Any

from reconbench.dataset.task_maker import Rejection, TaskMaker
from reconbench.errors import InputError
from reconbench.generator.periods import (
    GENERATOR_VERSION,
    Draft,
    PeriodRecipe,
    draw_period,
    read_recipe,
)
from reconbench.generator.recipe_files import RecipeReader
from reconbench.generator.writers.own_dialect import OWN
from reconbench.kinds.period import checks
from reconbench.kinds.period.tables import every_item, lines_csv, settled_csv
from reconbench.readers import syntax_of
from reconbench.readers.dialects import read_dialect
from reconbench.registry import Row
from reconbench.task import PeriodTask

# Rows and lines in a shard, at most: about 10 MB.
SHARD_ITEMS = 15_000
# A sum can have a second explanation by chance, so a party is redrawn now and then.
_FREE_REDRAWS, _ITEMS_PER_REDRAW = 10, 1000
_ENDINGS = {"mt": "sta", "xml": "xml", "csv": "csv"}


class PeriodMaker(TaskMaker):
    generator_version = GENERATOR_VERSION
    older_generators = MappingProxyType({1: "431156c"})
    redrawn_part = "parties"

    check = staticmethod(checks.problems)
    explain = staticmethod(checks.explain)

    def read_recipe(self, reader: RecipeReader) -> PeriodRecipe:
        recipe = read_recipe(reader)
        if recipe.own_dialect:
            _check_own_dialect(reader, recipe)
        return recipe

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
        policy = dict(task["policy"])
        dialect: Any = policy.pop("dialect", None)
        files = {"ledger.csv": task["ledger"], "policy.json": json.dumps(policy) + "\n"}
        if dialect:
            files["dialect.toml"] = "".join(
                f"{key} = {json.dumps(value, ensure_ascii=False)}\n"
                for key, value in dialect.items()
            )
        digits = max(3, len(str(len(task["statements"]))))
        for number, text in enumerate(task["statements"], 1):
            files[f"statements/{number:0{digits}}.{_ENDINGS[syntax_of(text)]}"] = text
        if "settled" in task:
            files["settled.csv"] = settled_csv(task["settled"])
        # The CSV copy lies apart, so that an engine that reads a folder finds no line twice.
        fields = task["fields"]
        lines = every_item(fields)[1]
        if "settled" in task:  # The settled lines stand in the order of their groups.
            lines.sort(key=lambda line: (line["value_date"], line["id"]))
        return files | {"statements-csv/001.csv": lines_csv(lines, fields["currency"])}


def _check_own_dialect(reader: RecipeReader, recipe: PeriodRecipe) -> None:
    """Refuse a recipe whose own dialect is malformed, or does not read back as it is written."""
    path = reader.path_of("dialect_file")
    trial = replace(recipe, statement_formats={"MT940": 1}, dialects={OWN: 1}, items=(100, 100))
    with reader.at("dialect_file" if path else "own_dialect"):
        read_dialect(path or reader.content["own_dialect"])
        judged = (checks.admit(draw_period(0, trial, "train", index)) for index in range(4))
        rejections = [one for one in judged if isinstance(one, Rejection)]
        # One may be chance, which the gate redraws.
        if len(rejections) > 1:
            raise InputError(f"this dialect does not read back as written: {rejections[0].reason}")


def _most_items(recipe: Row) -> int:
    """Return the size of the largest period. A manifest's recipe may hold anything."""
    match recipe.get("items"), recipe.get("settled_months", 0):
        case [*_, int(most)], int(months) if most > 0 <= months:
            return most * (months + 1)
    return 1


MAKER = PeriodMaker()
