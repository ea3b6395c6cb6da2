"""The pair kind's `maker` part: it draws tasks, and writes one as files."""

import json
from collections.abc import Mapping
from dataclasses import replace
from types import MappingProxyType
from typing import Any

from reconbench.dataset.task_maker import Rejection, TaskMaker, Twin
from reconbench.errors import InputError
from reconbench.generator import GENERATOR_VERSION, draw_task
from reconbench.generator.pairs.recipe import OWN_DIALECT, HeldOut, PairRecipe
from reconbench.generator.pairs.recipe_reading import read_recipe
from reconbench.generator.pairs.tasks import draw_tasks
from reconbench.generator.recipe_files import RecipeReader
from reconbench.kinds.pair import checks
from reconbench.readers.dialects import read_dialect
from reconbench.task import Task
from reconbench.taxonomy import MATCH

_DIALECT_TRIALS = 150


class PairMaker(TaskMaker):
    generator_version = GENERATOR_VERSION
    older_generators = MappingProxyType({1: "431156c"})
    twin_split = "contrast"
    drafted_ahead = 64

    admit = staticmethod(checks.admit)
    check = staticmethod(checks.problems)
    explain = staticmethod(checks.explain)

    def read_recipe(self, reader: RecipeReader) -> PairRecipe:
        recipe = read_recipe(reader)
        if recipe.own_dialect:
            _check_own_dialect(reader, recipe)
        return recipe

    def draft(
        self, seed: int, recipe: PairRecipe, split: str, index: int, redraws: Mapping[str, int]
    ) -> dict[str, Any]:
        return draw_task(seed, recipe, split, index, redraws.get("task", 0))

    def first_drafts(
        self, seed: int, recipe: PairRecipe, split: str, indices: range
    ) -> list[dict[str, Any]]:
        return draw_tasks(seed, recipe, split, indices)

    def twin(self, task: Task) -> Twin:
        return Twin(task["twin"], len(task["faults"]) or int(task["label"] != MATCH))

    def as_files(self, task: Task) -> dict[str, str]:
        ending = {"<": "xml", "{": "fin"}.get(task["ledger"][:1], "csv")
        policy = dict(task["policy"])
        dialect: Any = policy.pop("dialect", None)
        files = {
            f"ledger.{ending}": task["ledger"],
            "policy.json": json.dumps(policy, indent=1) + "\n",
        }
        if dialect:
            files["dialect.toml"] = "".join(
                f"{key} = {json.dumps(value, ensure_ascii=False)}\n"
                for key, value in dialect.items()
            )
        if statement := task["statement"]:
            files[f"statements/001.{'xml' if statement[0] == '<' else 'sta'}"] = statement
        return files


def _check_own_dialect(reader: RecipeReader, recipe: PairRecipe) -> None:
    """Refuse a recipe whose own dialect is malformed, or does not read back as it is written."""
    path = reader.path_of("dialect_file")
    trial = replace(
        recipe,
        exception_rate=0,
        statement_formats={"MT940": 1},
        dialects={OWN_DIALECT: 1},
        held_out=HeldOut(0, ()),
        entries=(4, 4),
    )
    with reader.at("dialect_file" if path else "own_dialect"):
        read_dialect(path or reader.content["own_dialect"])
        drafts = [draw_task(0, trial, "train", index) for index in range(_DIALECT_TRIALS)]
        judged = checks.admit(drafts)
        rejections = [one for one in judged if isinstance(one, Rejection)]
        # One may be chance, which the gate redraws.
        if len(rejections) > 1:
            raise InputError(f"this dialect does not read back as written: {rejections[0].reason}")


MAKER = PairMaker()
