"""Asks a model about a pair task, and reads its reply."""

import json
from collections.abc import Collection
from typing import Any

from reconbench.kinds.pair.card import CARD
from reconbench.kinds.pair.grader import GRADER
from reconbench.kinds.pair.prompts import render, texts
from reconbench.kinds.pair.replies import parse_answer
from reconbench.kinds.pair.rewards import balanced_rewards, skill_rewards
from reconbench.prompts.parts import CONFIDENCE, RATIONALE
from reconbench.prompts.prompting import Prompting, Vote
from reconbench.registry import Row
from reconbench.scoring.predictions import Prediction
from reconbench.task import Task


class PairPrompting(Prompting):
    grader = GRADER
    views = render.VIEWS
    prompts = texts.PROMPTS
    specimens = render.SPECIMENS
    # The YAML file of the lm-eval task lists the same.
    harness_metrics = (*CARD.metrics, "coverage", "parse_rate", "strict_parse_rate")

    shown = staticmethod(render.shown)
    question = staticmethod(render.question)
    rules = staticmethod(texts.rules)
    costs_prompt = staticmethod(texts.costs_prompt)
    answer_schema = staticmethod(texts.answer_schema)
    rewards = staticmethod(balanced_rewards)
    skill_rewards = staticmethod(skill_rewards)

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

    def target(self, task: Row) -> str:
        return str(task["label"])

    def graded_columns(self, target: str) -> dict[str, Any]:
        return {"label": target}


PROMPTING = PairPrompting()
