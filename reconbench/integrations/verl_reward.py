"""The reward function in verl's shape, for the rows of `export --format verl`."""

import json
from typing import Any

from reconbench.errors import InputError
from reconbench.scoring.rewards import grade


def compute_score(
    data_source: str, solution_str: str, ground_truth: str, extra_info: Any = None, **_: Any
) -> dict[str, float]:
    """Return the reply's skill as `score`, and as `acc` whether all of it is right."""
    try:
        task = dict(json.loads(ground_truth))
    except (TypeError, ValueError):
        cause = f"this row of {data_source!r:.60} is not from `reconbench export --format verl`"
        raise InputError(cause) from None
    graded = grade(task, solution_str, costs=task.get("costs"))
    return {"score": graded.reward, "acc": float(graded.right)}
