"""The hooks of the YAML files here. Run as a module, it prints the folder for `--include_path`."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from reconbench.errors import InputError, import_extra
from reconbench.integrations import harness
from reconbench.registry import KINDS, kind_named

# The kind of task, the target and the output.
Reply = tuple[str, str, str | None]
# For each kind, lm-eval's task and its default recipe.
_TASKS = {"pair": ("reconbench", "default"), "period": ("reconbench_periods", "periods")}


def documents(
    dataset: str | None = None,
    dataset_seed: int | None = None,
    split: str = "test",
    view: str = "wire",
    prompt: str = "default",
    group: str | None = None,
    train_seed: int | None = None,
    preregistration: str | None = None,
    recipe: str | None = None,
    costs: dict[str, float] | None = None,
    task_kind: str = KINDS[0],
    **model_args: Any,
) -> dict[str, Any]:
    """Return the tasks as lm-eval's documents.

    The arguments come from `--metadata`, into which lm-eval also merges `--model_args`.
    Models have a `seed` of their own there, hence `dataset_seed`.
    """
    if refused := [name for name in ("shots", "answer_schema") if model_args.get(name)]:
        raise InputError(f"the lm-eval task takes no {refused[0]}: use `reconbench run` or Inspect")
    run = harness.prepare(
        dataset,
        dataset_seed=dataset_seed,
        split=split,
        view=view,
        prompt=prompt,
        group=group,
        train_seed=train_seed,
        preregistration=preregistration,
        recipe=recipe,
        default_recipe=_TASKS[task_kind][1],
        costs=costs,
    )
    kind, tasks = run.kind, run.tasks
    if kind.name != task_kind:
        # A task's metrics are fixed in its YAML file.
        raise InputError(f"these are {kind.name} tasks: use --tasks {_TASKS[kind.name][0]}")
    model = model_args.get("model") or model_args.get("pretrained")
    # A samples file has no header, so each of its rows carries the record.
    carried = json.dumps({**run.record, "model": model if isinstance(model, str) else None})
    rows = []
    for task in tasks:
        turns = {turn["role"]: turn["content"] for turn in run.template.prompt.messages(task)}
        known = {"id": task["id"], "label": run.target(task), "split_size": len(tasks)}
        rows.append({"reconbench": carried, "kind": kind.name, **known, "system": "", **turns})
    return {"test": import_extra("datasets", "lm-eval").Dataset.from_list(rows)}


def replies(document: Mapping[str, Any], outputs: Sequence[str | None]) -> dict[str, Reply]:
    """Hand each metric the target and the reply, since it can only be worked out on all tasks."""
    kind = kind_named(document.get("kind"))
    return dict.fromkeys(kind.rewards.harness_metrics, (kind.name, document["label"], outputs[0]))


@lru_cache(maxsize=1)
def _figures(run: tuple[Reply, ...]) -> dict[str, float]:
    kind = kind_named(run[0][0])
    parsed = [kind.prompting.read_request({"output": output}) for _, _, output in run]
    return harness.figures(kind, [target for _, target, _ in run], parsed)


def __getattr__(name: str) -> Callable[[Sequence[Reply]], float]:
    """Return the aggregation of each metric, under the metric's name."""
    if not any(name in kind_named(kind).rewards.harness_metrics for kind in KINDS):
        raise AttributeError(name)

    def aggregate(run: Sequence[Reply]) -> float:
        return _figures(tuple(map(tuple, run)))[name]

    return aggregate


if __name__ == "__main__":
    print(Path(__file__).resolve().parent)
