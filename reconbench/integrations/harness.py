"""What the Inspect and lm-evaluation-harness tasks share: their tasks, record and figures."""

import math
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

from reconbench.dataset import gate
from reconbench.errors import InputError
from reconbench.prompts.prompting import Vote
from reconbench.prompts.setting import Setting, TaskSource, setting_of, stored
from reconbench.registry import Kind, kind_of
from reconbench.scoring.scorecard import score
from reconbench.storage.rows import rows_sha256
from reconbench.storage.runs import RUN_FORMAT_VERSION, checked_record, preregistration_sha256

PUBLISHED_SEED = 7


def prepare(
    source: str | None,
    *,
    seed: int | None,
    recipe: str | None = None,
    split: str,
    group: str | None,
    train_seed: int | None,
    preregistration: str | None,
    **asking: Any,
) -> tuple[Setting, list[Any], dict[str, Any]]:
    """How to ask, the tasks of a dataset or of a seed, and what is known now of a run's record.

    `asking` are the options of `setting_of`.
    """
    if source is not None and (seed, recipe) != (None, None):
        raise InputError("give a dataset, or a seed and a recipe, not both")

    def tasks_of(name: str) -> TaskSource:
        if source is not None:
            return stored(str(source), name)
        chosen = PUBLISHED_SEED if seed is None else seed
        return lambda columns: gate.tasks(chosen, name, recipe=recipe or "default")

    kind = kind_of(next(iter(tasks_of(split)(()))))
    setting = setting_of(kind, tasks_of(split), tasks_of("train"), **asking)
    record = {
        "format_version": RUN_FORMAT_VERSION,
        **setting.record,
        "group": None if group is None else str(group),
        "train_seed": train_seed,
        "preregistration_sha256": preregistration_sha256(preregistration),
        "versions": {"reconbench": version("reconbench")},
    }
    tasks = list(tasks_of(split)((kind.answer_column, *setting.wording.columns)))
    record["dataset"] = {"split": split, "sha256": rows_sha256(tasks)}
    return setting, tasks, checked_record(record)


def figures(kind: Kind, replies: Sequence[tuple[str, Vote]]) -> dict[str, float]:
    """`reconbench score`'s figures for each target and its vote; NaN where one is undefined."""
    tasks = [
        {"id": str(at), **kind.prompting.graded_columns(one)} for at, (one, _) in enumerate(replies)
    ]
    rows = [
        {"id": str(at), kind.answer_column: one.answer, "output": one.output or "", "requests": []}
        for at, (_, one) in enumerate(replies)
    ]
    metrics = score(tasks, rows, baseline=None)["metrics"]
    values = {
        name: metrics[name]["value"] for name in kind.prompting.harness_metrics if name in metrics
    }
    defined = {name: value for name, value in values.items() if value is not None}
    return {name: defined.get(name, math.nan) for name in kind.prompting.harness_metrics}


def figures_if(
    has_replies: bool, kind: Kind, replies: Sequence[tuple[str, Vote]]
) -> dict[str, float]:
    """With no reply at all, a skill of 0 would pass for the model's."""
    return (
        figures(kind, replies)
        if has_replies
        else dict.fromkeys(kind.prompting.harness_metrics, math.nan)
    )
