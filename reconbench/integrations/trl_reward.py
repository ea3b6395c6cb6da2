"""Reward functions in TRL's shape."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from reconbench.arguments import as_costs, as_mapping
from reconbench.errors import InputError
from reconbench.registry import Kind, all_kinds, kind_named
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
    with no single label -0.2. `class_mix` gives each label's count or share in your training data,
    if it is not the default recipe's: bind it with `functools.partial`. A period earns its
    skill.
    """
    kind, truths, answers = _answers("reward", completions, {"label": label, **columns})
    mix = None if class_mix is None else as_mapping("class_mix", class_mix)
    return kind.rewards.rewards(grade(kind, truths, answers), mix)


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
    and a reply with no answer earn 0, and a missed exception down to -19. `class_mix` and a
    period's `mean_cases` column only set the scale; docs/training.md says how. Where TRL passes
    `environments`, each `Desk`'s answer is scored in place of its completion.
    """
    kind, truths, answers = _answers("skill_reward", completions, {"label": label, **columns})
    mix = None if class_mix is None else as_mapping("class_mix", class_mix)
    chosen = as_costs(kind.grader.default_costs, costs)
    grades = grade(kind, truths, answers, chosen)
    references = kind.rewards.reference_costs(grades, chosen, mix, columns)
    return [1 - one.cost / reference for one, reference in zip(grades, references, strict=True)]


def _answers(
    function: str, completions: Any, columns: Mapping[str, Any]
) -> tuple[Kind, list[Any], list[Any]]:
    """Return the kind that the columns are of, the true answers, and those that were given."""
    kinds = all_kinds()
    kind = next((one for one in kinds if columns.get(one.answer_column) is not None), kind_named())
    column = kind.answer_column
    truths, replies = _as_list(columns.get(column)), _as_list(completions)
    if truths is None or replies is None or len(truths) != len(replies):
        raise InputError(
            f"{function} needs the dataset's `{column}` column, with one {column} per completion: "
            f"{function}(completions=[...], {column}=[...])"
        )
    desk_type = kind.prompting.desk
    desks = _as_list(columns.get("environments")) if desk_type else None
    if desks and len(desks) != len(replies):
        raise InputError(f"there are {len(desks)} environments for {len(replies)} completions")
    answers = [
        desk.answer
        if desk_type and isinstance(desk, desk_type.desk_class)
        else kind.prompting.read_request(_request(reply)).answer
        for desk, reply in zip(desks or [None] * len(replies), replies, strict=True)
    ]
    return kind, truths, answers


def _as_list(values: Any) -> list[Any] | None:
    is_many = isinstance(values, Iterable) and not isinstance(values, str | Mapping)
    return list(values) if is_many else None


def _request(completion: Completion) -> dict[str, Any]:
    """Return a completion as a request. Of a turn's messages, the model's last one answers."""
    if isinstance(completion, str):
        return {"output": completion}
    try:
        turn = [completion] if isinstance(completion, Mapping) else completion or ()
        own = [message for message in turn if message.get("role", "assistant") == "assistant"]
        last = own[-1] if own else {}
        content = last.get("content") or ""
        if not isinstance(content, str):
            content = "".join(part.get("text") or "" for part in content)
        # Not its reasoning: here nothing says whether that was cut off.
        return {"output": content, "tool_calls": last.get("tool_calls")}
    except (AttributeError, TypeError):
        cause = f"a completion must be text or chat messages, not {completion!r:.60}"
        raise InputError(cause) from None
