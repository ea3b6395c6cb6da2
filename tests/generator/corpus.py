"""Generated tasks with the verifier's reading of them, shared by the tests of this folder."""

from functools import cache

from reconbench.generator import draw_task, load_recipe
from reconbench.verifier import read_fields
from reconbench.verifier.pairs.postings import postings


@cache
def corpus(split="test", size=2000, seed=7, recipe="default"):
    loaded = load_recipe(recipe)
    tasks = [draw_task(seed, loaded, split, index) for index in range(size)]
    return [task | {"fields": read_fields(task["ledger"], task["statement"])} for task in tasks]


def sound(tasks):
    return [task for task in tasks if "FIELD_CORRUPTION" not in task["faults"]]


def standing(task):
    return [task["fields"]["entries"][index] for index in postings(task["fields"])]
