"""Draws, checks and exports pair tasks."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from reconbench.dataset.task_maker import Objection, TaskMaker, Twin, Validation
from reconbench.generator import GENERATOR_VERSION, draw_task
from reconbench.generator.pairs.recipe import PairRecipe
from reconbench.generator.pairs.recipe_reading import read_recipe
from reconbench.generator.recipe_files import RecipeReader
from reconbench.kinds.pair.card import CARD, card_rows
from reconbench.registry import Row
from reconbench.task import Task
from reconbench.taxonomy import MATCH

# About 6 MB. It is even, so that twins share a shard.
SHARD_SIZE = 1000


class PairMaker(TaskMaker):
    generator_version = GENERATOR_VERSION
    redrawn_part = "tasks"
    drafted_ahead = 32
    card = CARD
    card_rows = staticmethod(card_rows)

    def read_recipe(self, reader: RecipeReader) -> PairRecipe:
        recipe = read_recipe(reader)
        if recipe.own_dialect:
            from reconbench.kinds.pair.own_dialect import check_own_dialect

            check_own_dialect(reader, recipe)
        return recipe

    def shard_size(self, recipe: PairRecipe) -> int:
        return SHARD_SIZE

    def drawn_together(self, split: str) -> int:
        return 2 if split == "contrast" else 1

    def draft(
        self, seed: int, recipe: PairRecipe, split: str, index: int, redraws: Mapping[str, int]
    ) -> dict[str, Any]:
        return draw_task(seed, recipe, split, index, redraws.get("task", 0))

    def admit(self, draft: dict[str, Any]) -> dict[str, Any] | Objection:
        from reconbench.kinds.pair import checks

        return checks.admit(draft)

    def redraw_excess(self, redraws: int, tasks: int, recipe: Row) -> str | None:
        # One redraw is always allowed, as it says nothing of a rate.
        if redraws <= max(1, tasks // 1000):
            return None
        return f"{redraws:,} redraws in {tasks:,} tasks is more than 0.1%"

    def check(
        self, task: Task, tally: Counter[str], validation: Validation
    ) -> Iterable[tuple[str, str]]:
        from reconbench.kinds.pair import checks

        return checks.problems(task, tally, validation)

    def classes(self, task: Task) -> Iterable[str]:
        return [task["label"]]

    def twin(self, task: Task) -> Twin:
        return Twin(task["twin"], len(task["faults"]) or int(task["label"] != MATCH))

    def explain(self, task: Task) -> dict[str, Any]:
        from reconbench.kinds.pair import checks

        return checks.explain(task)

    def as_files(self, task: Task) -> dict[str, str]:
        ending = {"<": "xml", "{": "fin"}.get(task["ledger"][:1], "csv")
        policy = dict(task["policy"])
        dialect: Any = policy.pop("dialect", None)
        files = {
            f"ledger.{ending}": task["ledger"],
            "policy.json": json.dumps(policy, indent=1) + "\n",
        }
        if dialect:
            files["dialect.toml"] = "".join(f"{k} = {json.dumps(v)}\n" for k, v in dialect.items())
        if statement := task["statement"]:
            files[f"statements/001.{'xml' if statement[0] == '<' else 'sta'}"] = statement
        return files


MAKER = PairMaker()
