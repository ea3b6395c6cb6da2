"""Reward functions in TRL's shape."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from reconbench.arguments import as_mapping
from reconbench.errors import InputError
from reconbench.registry import Kind, Row, all_kinds, kind_named
from reconbench.scoring.rewards import grade

Completion = str | Mapping[str, Any] | Sequence[Mapping[str, Any]] | None


def reward(
    prompts: Sequence[Any] | None = None,
    completions: Sequence[Completion] = (),
    *,
    label: Sequence[str] | None = None,
    class_mix: Mapping[str, float] | None = None,
    **columns: Any,
) -> list[float]:
    """Return one reward per completion, against the column `label`, or a period's `answer`.

    A right label earns 1 / (number of classes × its class's share), so every constant answer
    earns the same on average, and a perfect model 1. A wrong label and ESCALATE earn 0, and a reply
    with no single label -0.2. The shares are `class_mix`, or else an export's column
    `label_counts`, or else the default recipe's. A period earns its skill.
    """
    kind, batch = _batch("reward", completions, {"label": label, **columns}, class_mix)
    return [kind.rewards.teaching_reward(task, grade(task, reply)) for task, reply in batch]


def skill_reward(
    prompts: Sequence[Any] | None = None,
    completions: Sequence[Completion] = (),
    *,
    label: Sequence[str] | None = None,
    class_mix: Mapping[str, float] | None = None,
    costs: Mapping[str, float] | None = None,
    **columns: Any,
) -> list[float]:
    """Return one reward per completion, whose mean is the skill that `score` gives at `costs`.

    A right answer earns 1, and any other less by what it costs. With the default costs, ESCALATE
    and a reply with no answer earn 0, and a missed exception down to -19. `class_mix` and an
    export's columns `label_counts` and `mean_cases` set the scale; docs/training.md says how.
    Where TRL passes `environments`, each `Desk`'s answer is scored in place of its completion.
    """
    _, batch = _batch("skill_reward", completions, {"label": label, **columns}, class_mix)
    return [grade(task, reply, costs=costs).reward for task, reply in batch]


def _batch(
    function: str, completions: Any, columns: Row, class_mix: Row | None
) -> tuple[Kind, list[tuple[Row, Any]]]:
    """Return the kind that the columns are of, and each task with its completion or its desk."""
    kinds = all_kinds()
    kind = next((one for one in kinds if columns.get(one.answer_column) is not None), kind_named())
    column = kind.answer_column
    truths, replies = _as_list(columns.get(column)), _as_list(completions)
    if truths is None or replies is None or len(truths) != len(replies):
        raise InputError(
            f"{function} needs the dataset's `{column}` column, with one {column} per completion: "
            f"{function}(completions=[...], {column}=[...])"
        )
    if (desk := kind.prompting.desk) and (desks := _as_list(columns.get("environments"))):
        if len(desks) != len(replies):
            raise InputError(f"there are {len(desks)} environments for {len(replies)} completions")
        pairs = zip(desks, replies, strict=True)
        replies = [one if isinstance(one, desk.desk_class) else reply for one, reply in pairs]
    tasks = [{column: truth} for truth in truths]
    for name in (*kind.grader.graded_columns, *kind.rewards.shared):
        values = _as_list(columns.get(name)) or [columns.get(name)] * len(tasks)
        if len(values) != len(tasks):
            raise InputError(f"the column `{name}` must have one value for each completion")
        tasks = [task | {name: value} for task, value in zip(tasks, values, strict=True)]
    mix = None if class_mix is None else as_mapping("class_mix", class_mix)
    shared = kind.rewards.batch_columns(tasks, mix)
    return kind, [(task | shared, reply) for task, reply in zip(tasks, replies, strict=True)]


def _as_list(values: Any) -> list[Any] | None:
    is_many = isinstance(values, Iterable) and not isinstance(values, str | Mapping)
    return list(values) if is_many else None
