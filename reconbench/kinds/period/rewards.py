"""Two rewards: each period's own skill, and its part in the skill over many periods."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from reconbench.arguments import is_number
from reconbench.errors import InputError
from reconbench.kinds.period.columns import true_answer
from reconbench.kinds.period.grader import GRADER
from reconbench.scoring.predictions import Prediction, Predictions
from reconbench.storage.rows import BadValueError

MEAN_CASES = "mean_cases"


def own_skills(
    given: Sequence[Any], answers: Sequence[Any], mix: Mapping[str, float] | None
) -> list[float]:
    marked = _costs_and_cases(given, answers, GRADER.default_costs, mix)
    return [1 - cost / max(1, cases) for cost, cases in marked]


def skill_rewards(
    given: Sequence[Any],
    answers: Sequence[Any],
    costs: Mapping[str, float],
    mix: Mapping[str, float] | None,
    columns: Mapping[str, Any],
) -> list[float]:
    """Skill pools the cases of all periods, so a mistake must cost the same in a large one."""
    if not costs["review"]:
        raise InputError("skill is undefined: with these costs, leaving all out costs nothing")
    marked = _costs_and_cases(given, answers, costs, mix)
    stated = columns.get(MEAN_CASES)
    if stated is None:
        stated = max(1, sum(cases for _, cases in marked) / max(1, len(marked)))
    means = list(stated) if isinstance(stated, Iterable) else [stated] * len(marked)
    if len(means) != len(marked) or not all(is_number(one, 1, math.inf) for one in means):
        raise InputError(f"{MEAN_CASES} must be a number from 1 up, or one for each completion")
    return [
        1 - cost / (costs["review"] * float(mean))
        for (cost, _), mean in zip(marked, means, strict=True)
    ]


def reward_columns(tasks: Iterable[Any]) -> dict[str, Any]:
    counts = [_cases(task["answer"]) for task in tasks]
    return {MEAN_CASES: max(1.0, sum(counts) / len(counts))}


def _cases(answer: Mapping[str, Any]) -> int:
    return len(answer["groups"]) + len(answer["open"])


def _costs_and_cases(
    given: Sequence[Any], answers: Sequence[Any], costs: Mapping[str, float], mix: object
) -> list[tuple[float, int]]:
    if mix is not None:
        raise InputError("class_mix is for pair tasks; a period earns its skill")
    marked, options = [], GRADER.options(costs)
    for answer, truth in zip(given, answers, strict=True):
        try:
            right = true_answer(truth)
        except BadValueError as error:
            raise InputError(f"the column `answer` {error}") from None
        run = Predictions("reply", {"reply": Prediction(answer)})
        outcomes = GRADER.outcomes([{"id": "reply", "answer": right}], run, options)
        marked.append((float(outcomes.cost[0]), _cases(right)))
    return marked
