"""A whole ledger against a month of statements. The answer is its groups and open items.

`checks` and `files` are imported late, since scoring alone needs no XML library.
"""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from reconbench.generator.periods import (
    GENERATOR_VERSION,
    Draft,
    PeriodRecipe,
    draw_period,
    read_recipe,
)
from reconbench.kinds.period.card import CARD, card_rows, classes
from reconbench.kinds.period.columns import COLUMNS
from reconbench.kinds.period.prompts import render, texts
from reconbench.kinds.period.prompts.answers import parse_period_answer
from reconbench.kinds.period.rewards import own_skills, reward_columns, skill_rewards
from reconbench.kinds.period.scoring.grader import PERIOD_GRADER
from reconbench.prompts.parts import RATIONALE
from reconbench.registry import Kind, Objection, Row, Validation, Vote
from reconbench.scoring.predictions import Prediction
from reconbench.task import PeriodTask

# Rows and lines in a shard, at most: about 10 MB.
SHARD_ITEMS = 15_000
# A sum can have a second explanation by chance, so a party is redrawn now and then.
_ITEMS_A_REDRAW = 1000


class PeriodKind(Kind):
    name = "period"
    columns = COLUMNS
    telling_columns = ("answer", "statements")
    question_columns = ("ledger", "statements", "policy")
    answer_column = "answer"
    generator_version = GENERATOR_VERSION
    redrawn_part = "parties"
    views = render.VIEWS
    prompts = texts.PROMPTS
    specimens = (render.SPECIMEN,)
    desk_columns = ("fields", "statements", "policy")
    example_share = 0.1
    harness_metrics = (*CARD.metrics, "operational_cost", "coverage", "parse_rate")
    card = CARD
    grader = PERIOD_GRADER

    read_recipe = staticmethod(read_recipe)
    classes = staticmethod(classes)
    shown = staticmethod(render.shown)
    question = staticmethod(render.question)
    rules = staticmethod(texts.rules)
    answer_form = staticmethod(texts.answer_form)
    costs_prompt = staticmethod(texts.costs_prompt)
    answer_schema = staticmethod(texts.answer_schema)
    rewards = staticmethod(own_skills)
    skill_rewards = staticmethod(skill_rewards)
    reward_columns = staticmethod(reward_columns)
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

    def parse_reply(self, output: str | None, cut_off: bool) -> Vote:
        reply = parse_period_answer(output, cut_off=cut_off)
        return Vote(reply.answer, None, reply.strict, output)

    def prediction(self, answer: dict[str, Any] | None) -> Prediction:
        return Prediction(None, answer=answer)

    def right_reply(self, task: PeriodTask, asks: Collection[str] = ()) -> str:
        groups: list[dict[str, Any]] = [
            {"ledger": group["ledger"], "bank": group["bank"], "flags": group["flags"]}
            for group in task["answer"]["groups"]
        ]
        answer: dict[str, Any] = {"groups": groups, "open": task["answer"]["open"]}
        if RATIONALE in asks:
            from reconbench.kinds.period import checks

            answer = checks.with_rationales(task)
        return json.dumps(answer, ensure_ascii=False)

    def target(self, task: Row) -> str:
        return json.dumps(task["answer"])

    def graded_columns(self, target: str) -> dict[str, Any]:
        return {"kind": self.name, "answer": json.loads(target)}

    def as_files(self, task: PeriodTask) -> dict[str, str]:
        from reconbench.kinds.period.files import as_files

        return as_files(task)


KIND = PeriodKind()
