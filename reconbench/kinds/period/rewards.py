"""A period's rewards: its own skill, and its part in the skill over many periods."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from reconbench.arguments import is_number
from reconbench.errors import InputError
from reconbench.registry import Row
from reconbench.scoring.rewards import Grade, Rewards

_MEAN_CASES = "mean_cases"


class PeriodRewards(Rewards):
    harness_metrics = (
        *("skill", "closed", "match_rate", "match_precision", "flag_recall", "flag_precision"),
        *("operational_cost", "coverage", "parse_rate"),
    )

    def rewards(
        self, grades: Sequence[Grade], class_mix: Mapping[str, float] | None
    ) -> list[float]:
        _refuse_class_mix(class_mix)
        return [1 - grade.cost / max(1, grade.cases) for grade in grades]

    def reference_costs(
        self,
        grades: Sequence[Grade],
        costs: Mapping[str, float],
        class_mix: Mapping[str, float] | None,
        columns: Row,
    ) -> list[float]:
        """Return the cost of leaving a period of mean size to a person.

        Skill pools the cases of all periods, so a mistake must cost the same in a large one.
        """
        _refuse_class_mix(class_mix)
        if not costs["review"]:
            raise InputError("skill is undefined: with these costs, leaving all out costs nothing")
        stated = columns.get(_MEAN_CASES)
        if stated is None:
            stated = max(1, sum(grade.cases for grade in grades) / max(1, len(grades)))
        means = list(stated) if isinstance(stated, Iterable) else [stated] * len(grades)
        if len(means) != len(grades) or not all(is_number(mean, 1, math.inf) for mean in means):
            cause = f"{_MEAN_CASES} must be a number from 1 up, or one for each completion"
            raise InputError(cause)
        return [costs["review"] * float(mean) for mean in means]

    def shared_columns(self, tasks: Iterable[Any]) -> dict[str, Any]:
        cases = [len(task["answer"]["groups"]) + len(task["answer"]["open"]) for task in tasks]
        return {_MEAN_CASES: max(1.0, sum(cases) / len(cases))}


def _refuse_class_mix(class_mix: object) -> None:
    if class_mix is not None:
        raise InputError("class_mix is for pair tasks; a period earns its skill")


REWARDS = PeriodRewards()
