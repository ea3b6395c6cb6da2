from dataclasses import dataclass
from random import Random
from typing import Annotated

from reconbench.dataset.task_maker import Rejection, TaskMaker
from reconbench.generator.recipe import Recipe, Sizes


@dataclass(frozen=True, kw_only=True)
class ToyRecipe(Recipe):
    kind = "toy"
    splits = ("train", "test")

    sizes: Annotated[dict[str, int], Sizes(splits)]


class ToyMaker(TaskMaker):
    generator_version = 1

    def read_recipe(self, reader):
        return reader.read(ToyRecipe(name="toy", sizes={"train": 0, "test": 0}, difficulty=(0, 0)))

    def draft(self, seed, recipe, split, index, redraws):
        id = f"{seed}-{split}-{index}"
        amounts = Random(f"{id} {redraws}").sample(range(-99, 100), 3)
        row = {"id": id, "kind": "toy", "split": split, "difficulty": 0.0}
        return row | {"amounts": list(map(str, amounts)), "total": str(sum(amounts))}

    def admit(self, drafts):
        wrong = Rejection("the total is wrong", ["task"])
        return [one if one["total"] == self.explain(one)["evidence"] else wrong for one in drafts]

    def check(self, task, tally, validation):
        if task["total"] == self.explain(task)["evidence"]:
            tally["agreed"] += 1
        else:
            yield "total", "the amounts have another sum"

    def explain(self, task):
        return {"evidence": str(sum(map(int, task["amounts"])))}

    def as_files(self, task):
        return {"amounts.txt": "\n".join(task["amounts"])}


MAKER = ToyMaker()
