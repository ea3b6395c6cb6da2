"""A period's rewards: its own skill, and its part in the skill over many periods."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from reconbench.arguments import is_number
from reconbench.errors import InputError
from reconbench.registry import Row
from reconbench.scoring.rewards import Grade, Rewards
from reconbench.storage.rows import as_task

_MEAN_CASES = "mean_cases"


class PeriodRewards(Rewards):
    harness_metrics = (
        *("skill", "closed", "match_rate", "match_precision", "flag_recall", "flag_precision"),
        *("operational_cost", "coverage", "parse_rate"),
    )
    shared = (_MEAN_CASES,)

    def reference_cost(self, task: Row, cases: int, costs: Mapping[str, float]) -> float:
        """Return the cost of leaving a period of mean size, or else this one, to a person.

        Skill pools the cases of all periods, so a mistake must cost the same in a large one.
        """
        if not costs["review"]:
            raise InputError("skill is undefined: with these costs, leaving all out costs nothing")
        mean = task.get(_MEAN_CASES)
        if mean is not None and not is_number(mean, 1, math.inf):
            raise InputError(f"{_MEAN_CASES} must be a number from 1 up, not {mean!r:.60}")
        return costs["review"] * float(mean or max(1, cases))

    def teaching_reward(self, task: Row, grade: Grade) -> float:
        return 1 - grade.cost / max(1, grade.cases)

    def shared_columns(self, tasks: Iterable[Any]) -> dict[str, Any]:
        cases = [len(task["answer"]["groups"]) + len(task["answer"]["open"]) for task in tasks]
        return {_MEAN_CASES: max(1.0, sum(cases) / len(cases))}

    def batch_columns(self, tasks: Sequence[Row], class_mix: Row | None) -> dict[str, Any]:
        if class_mix is not None:
            raise InputError("class_mix is for pair tasks; a period earns its skill")
        if all(task.get(_MEAN_CASES) is not None for task in tasks):
            return {}
        answers = ({"answer": task["answer"]} for task in tasks)
        return self.shared_columns(as_task(one, required=["answer"]) for one in answers)


REWARDS = PeriodRewards()
