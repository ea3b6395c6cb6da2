"""Drafts, as the generator draws them before any gate, shared by the tests of this folder."""

from functools import cache

from reconbench.generator.periods import draw_period, read_recipe
from reconbench.generator.recipe_files import RecipeReader
from reconbench.verifier.periods import read_period, settle


def recipe_of(**keys):
    return read_recipe(RecipeReader({"kind": "period", **keys}))


def drawn(count, split="test", seed=7, **keys):
    recipe = recipe_of(**keys)
    return [draw_period(seed, recipe, split, index).row for index in range(count)]


@cache
def published():
    """Seed 7's test split."""
    recipe = read_recipe(RecipeReader.open("periods"))
    return [draw_period(7, recipe, "test", index).row for index in range(recipe.sizes["test"])]


def items(task):
    return task["fields"]["rows"] + task["fields"]["lines"]


def assert_agreed(tasks):
    for task in tasks:
        fields = read_period(task["ledger"], task["statements"])
        assert fields == task["fields"]
        assert settle(fields, task["policy"]).answer == task["answer"]


def cases(answer):
    """What a system is scored on."""
    groups = {(*group["ledger"], *group["bank"], *group["flags"]) for group in answer["groups"]}
    return groups | {(item["id"], item["reason"]) for item in answer["open"]}
