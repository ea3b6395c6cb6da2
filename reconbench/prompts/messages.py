"""A task of any kind as chat messages."""

from collections.abc import Iterable, Mapping
from typing import Any

from reconbench.arguments import as_flag
from reconbench.errors import InputError
from reconbench.prompts.examples import refuse_overlap
from reconbench.prompts.wording import wording_of
from reconbench.registry import kind_of
from reconbench.storage.jsonl import StrPath
from reconbench.storage.rows import as_task, numbered_rows


def messages(
    task: Mapping[str, Any],
    *,
    view: str = "wire",
    prompt: StrPath = "default",
    costs: Mapping[str, float] | None = None,
    examples: Iterable[Mapping[str, Any]] = (),
    tools: bool = False,
) -> list[dict[str, str]]:
    """The chat messages that ask a model for a task's answer.

    `view` is "wire" (the messages as sent) or "fields" (what the readers extract from them).
    `prompt` is a name from docs/prompts.md, or a file of your own; "costs" states `costs`.
    `examples` are other tasks, to show with their answers first. With `tools`, the messages open
    the work at a `Desk`, and what its `reset` returns is to follow them.
    """
    if hasattr(task, "to_dict"):
        task = task.to_dict()  # A row of a pandas frame.
    if not isinstance(task, Mapping):
        raise InputError(f"task must be a dict of its columns, not {task!r:.60}")
    kind = kind_of(task)
    wording = wording_of(kind, view, prompt, costs, at_desk=as_flag("tools", tools))
    needed = wording.example_columns
    solved = [as_task(row, required=needed, kind=kind) for _, row in numbered_rows(examples)]
    if solved and tools:
        raise InputError("examples are for one reply, and a desk takes none")
    if solved:
        refuse_overlap(wording, solved, [{"id": None, **task}])
    return wording.with_examples(solved).messages(task)
