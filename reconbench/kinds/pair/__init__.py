"""One ledger record against a short statement. The answer is a label.

`checks` is imported late, since scoring alone needs no XML library.
"""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from reconbench.generator import GENERATOR_VERSION, draw_task
from reconbench.generator.pairs.recipe import PairRecipe, read_recipe
from reconbench.generator.recipe_files import RecipeReader
from reconbench.kinds.pair.card import CARD, card_rows
from reconbench.kinds.pair.columns import COLUMNS
from reconbench.kinds.pair.prompts import render, texts
from reconbench.kinds.pair.prompts.answers import parse_answer
from reconbench.kinds.pair.rewards import balanced_rewards, skill_rewards
from reconbench.kinds.pair.scoring.grader import PAIR_GRADER
from reconbench.prompts.parts import CONFIDENCE, RATIONALE
from reconbench.registry import Kind, Objection, Row, Twin, Validation, Vote
from reconbench.scoring.predictions import Prediction
from reconbench.task import Task
from reconbench.taxonomy import MATCH

# About 6 MB. It is even, so that twins share a shard.
SHARD_SIZE = 1000


class PairKind(Kind):
    name = "pair"
    columns = COLUMNS
    telling_columns = ("label", "statement", "ledger_format")
    question_columns = ("ledger", "statement", "policy")
    answer_column = "label"
    generator_version = GENERATOR_VERSION
    redrawn_part = "tasks"
    drafted_ahead = 32
    views = render.VIEWS
    prompts = texts.PROMPTS
    specimens = render.SPECIMENS
    # The YAML file of the lm-eval task lists the same.
    harness_metrics = (*CARD.metrics, "coverage", "parse_rate", "strict_parse_rate")
    card = CARD
    grader = PAIR_GRADER

    shown = staticmethod(render.shown)
    question = staticmethod(render.question)
    rules = staticmethod(texts.rules)
    costs_prompt = staticmethod(texts.costs_prompt)
    answer_schema = staticmethod(texts.answer_schema)
    rewards = staticmethod(balanced_rewards)
    skill_rewards = staticmethod(skill_rewards)
    card_rows = staticmethod(card_rows)

    def read_recipe(self, reader: RecipeReader) -> PairRecipe:
        recipe = read_recipe(reader)
        if "own_dialect" in recipe.later:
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

    def answer_form(self, view: str) -> str:
        return texts.LABEL_FORM

    def parse_reply(self, output: str | None, cut_off: bool) -> Vote:
        answer = parse_answer(output, cut_off=cut_off)
        return Vote(answer.label, answer.confidence, answer.strict, output)

    def prediction(self, answer: str | None) -> Prediction:
        return Prediction(answer)

    def right_reply(self, task: Task, asks: Collection[str] = ()) -> str:
        from reconbench.kinds.pair import checks

        reply = {RATIONALE: checks.rationale(task)} if RATIONALE in asks else {}
        certain = {CONFIDENCE: 1.0} if CONFIDENCE in asks else {}
        return json.dumps({**reply, "label": task["label"], **certain}, ensure_ascii=False)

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

    def target(self, task: Row) -> str:
        return str(task["label"])

    def graded_columns(self, target: str) -> dict[str, Any]:
        return {"label": target}


KIND = PairKind()
