"""What Inspect, lm-evaluation-harness and verifiers share: their tasks, record and figures."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

from reconbench.dataset import gate
from reconbench.errors import InputError
from reconbench.prompts.prompting import ParsedReply
from reconbench.prompts.request_template import (
    RequestTemplate,
    TaskSource,
    request_template,
    stored_tasks,
)
from reconbench.registry import Kind, Row, kind_of
from reconbench.runner import workspace
from reconbench.scoring.scorecard import score
from reconbench.storage.rows import rows_sha256
from reconbench.storage.runs import RUN_FORMAT_VERSION, checked_record, preregistration_sha256

_PUBLISHED_SEED = 7


@dataclass(frozen=True)
class HarnessRun:
    """The tasks to ask, how to ask them, and as much of a run's record as is known beforehand."""

    kind: Kind
    tasks: list[Any]
    template: RequestTemplate
    record: dict[str, Any]

    def target(self, task: Row) -> str:
        """Return all that grading reads of a task, as the one text that a harness keeps for it."""
        truth = task[self.kind.answer_column]
        more = {name: task[name] for name in self.kind.grader.graded_columns if name in task}
        return truth if isinstance(truth, str) else json.dumps(truth | more)

    def workspace(self, task: Row) -> tuple[str, dict[str, str]]:
        """Return the instruction and the files for an agent with a shell."""
        files = self.kind.maker.as_files(task)
        return workspace.instruction(self.template.prompt, task, files), files


def task_of(kind: Kind, target: str) -> dict[str, Any]:
    """Turn a `target` back into a task."""
    if not kind.grader.graded_columns:
        return {kind.answer_column: target}
    truth = json.loads(target)
    more = {name: truth.pop(name) for name in kind.grader.graded_columns if name in truth}
    return {kind.answer_column: truth, **more}


def prepare(
    dataset: str | None,
    *,
    dataset_seed: int | None,
    recipe: str | None,
    split: str,
    group: str | None = None,
    train_seed: int | None = None,
    preregistration: str | None = None,
    as_files: bool = False,
    default_recipe: str = "default",
    **template_options: Any,
) -> HarnessRun:
    """Read the tasks of a dataset, or generate those of a seed and a recipe."""
    if dataset is not None and (dataset_seed, recipe) != (None, None):
        raise InputError("give a dataset, or a seed and a recipe, not both")

    def tasks_of(name: str) -> TaskSource:
        if dataset is not None:
            return stored_tasks(str(dataset), name)
        seed = _PUBLISHED_SEED if dataset_seed is None else dataset_seed
        return lambda columns: gate.tasks(seed, name, recipe=recipe or default_recipe)

    kind = kind_of(next(iter(tasks_of(split)(()))))
    template = request_template(kind, tasks_of(split), tasks_of("train"), **template_options)
    record = {
        "format_version": RUN_FORMAT_VERSION,
        **template.record,
        "group": None if group is None else str(group),
        "train_seed": train_seed,
        "preregistration_sha256": preregistration_sha256(preregistration),
        "versions": {"reconbench": version("reconbench")},
    }
    columns = [kind.answer_column, *template.prompt.columns]
    if as_files:
        workspace.require_periods(kind, "work with a shell")
        workspace.require_rules_alone(template.prompt, template_options.get("prompt", ""))
        record, columns = workspace.with_code(record), [*columns, *kind.grader.graded_columns]
    tasks = list(tasks_of(split)(columns))
    record["dataset"] = {"split": split, "sha256": rows_sha256(tasks)}
    return HarnessRun(kind, tasks, template, checked_record(record))


def figures(
    kind: Kind, targets: Sequence[str], replies: Sequence[ParsedReply], *, has_replies: bool = True
) -> dict[str, float]:
    """Return the figures of `reconbench score`, with NaN for one that is undefined.

    Unless the run `has_replies`, all are NaN, since a skill of 0 would pass for the model's.
    """
    values = dict.fromkeys(kind.rewards.harness_metrics, math.nan)
    if not has_replies:
        return values
    tasks = [{"id": str(at), **task_of(kind, target)} for at, target in enumerate(targets)]
    rows = [
        {"id": task["id"], kind.answer_column: reply.answer, "output": reply.output or ""}
        for task, reply in zip(tasks, replies, strict=True)
    ]
    for name, figure in score(tasks, rows, baseline=None)["metrics"].items():
        if name in values and figure["value"] is not None:
            values[name] = figure["value"]
    return values
