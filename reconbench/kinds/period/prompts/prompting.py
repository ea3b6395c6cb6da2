"""Asks a model about a period task, and reads its reply."""

import json
from collections.abc import Collection
from typing import Any

from reconbench.kinds.period.card import CARD
from reconbench.kinds.period.grader import GRADER
from reconbench.kinds.period.prompts import render, texts
from reconbench.kinds.period.replies import parse_period_answer
from reconbench.kinds.period.rewards import own_skills, reward_columns, skill_rewards
from reconbench.prompts.parts import RATIONALE
from reconbench.prompts.prompting import Prompting, Vote
from reconbench.registry import Row
from reconbench.scoring.predictions import Prediction
from reconbench.task import PeriodTask


class PeriodPrompting(Prompting):
    grader = GRADER
    views = render.VIEWS
    prompts = texts.PROMPTS
    specimens = (render.SPECIMEN,)
    desk_columns = ("fields", "statements", "policy")
    example_share = 0.1
    harness_metrics = (*CARD.metrics, "operational_cost", "coverage", "parse_rate")
    shown = staticmethod(render.shown)
    question = staticmethod(render.question)
    rules = staticmethod(texts.rules)
    answer_form = staticmethod(texts.answer_form)
    costs_prompt = staticmethod(texts.costs_prompt)
    answer_schema = staticmethod(texts.answer_schema)
    rewards = staticmethod(own_skills)
    skill_rewards = staticmethod(skill_rewards)
    reward_columns = staticmethod(reward_columns)

    def parse_reply(self, output: str | None, cut_off: bool) -> Vote:
        reply = parse_period_answer(output, cut_off=cut_off)
        return Vote(reply.answer, None, reply.strict, output)

    def prediction(self, answer: dict[str, Any] | None) -> Prediction:
        return Prediction(answer)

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
        return {"kind": "period", "answer": json.loads(target)}


PROMPTING = PeriodPrompting()
