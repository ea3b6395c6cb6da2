"""All that a run or a harness fixes about its questions, and the record of it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from reconbench.arguments import as_flag, as_whole_number
from reconbench.errors import InputError
from reconbench.prompts.answer_schemas import response_format
from reconbench.prompts.episode import DeskLimits, desk_limits, desk_record
from reconbench.prompts.examples import choose_examples, examples_record, refuse_overlap
from reconbench.prompts.wording import Wording, wording_of
from reconbench.registry import Kind, Row
from reconbench.storage.jsonl import StrPath
from reconbench.storage.tasks import read_tasks

# From the columns that are needed to the tasks.
TaskSource = Callable[[Iterable[str]], Iterable[Row]]


@dataclass(frozen=True)
class Setting:
    """`record` is its part of a run.json. `desk` is None where a task is one question."""

    wording: Wording
    response_format: dict[str, Any] | None
    desk: DeskLimits | None
    record: dict[str, Any]


def stored(path: StrPath, split: str) -> TaskSource:
    return lambda columns: read_tasks(path, split, required=("id", *columns))


def setting_of(
    kind: Kind,
    asked: TaskSource,
    train: TaskSource,
    *,
    view: str,
    prompt: StrPath,
    costs: Mapping[str, float] | None = None,
    shots: int = 0,
    shots_from: StrPath | None = None,
    shots_seed: int = 0,
    answer_schema: StrPath | None = None,
    tools: bool = False,
    max_steps: int | None = None,
    max_history: int | None = None,
) -> Setting:
    shots, seed = as_whole_number("shots", shots), as_whole_number("shots_seed", shots_seed)
    tools, limits = as_flag("tools", tools), desk_limits(max_steps, max_history)
    if not shots and (shots_from is not None or seed):
        raise InputError("--shots-from and --shots-seed need --shots")
    if not tools and (max_steps, max_history) != (None, None):
        raise InputError("--max-steps and --max-history need --tools")
    if tools and (shots or answer_schema is not None):
        raise InputError("--shots and --answer-schema are for one reply, and --tools takes neither")
    wording = wording_of(kind, view, prompt, costs, at_desk=tools)
    record: dict[str, Any] = {"prompt": wording.record(), "view": wording.view}
    if shots:
        source = train if shots_from is None else stored(shots_from, "train")
        try:
            examples = choose_examples(wording, source(wording.example_columns), shots, seed)
        except InputError as error:
            cause = f"no examples can be taken from train: {error.cause}; see --shots-from"
            raise InputError(cause, error.path, error.line) from None
        refuse_overlap(wording, examples, asked(wording.columns))
        wording = wording.with_examples(examples)
        record["shots"] = examples_record(wording, examples, seed)
    sent = None
    if answer_schema is not None:
        sent, record["answer_schema"] = response_format(wording, answer_schema)
    if tools:
        record["tools"] = desk_record(limits)
    return Setting(wording, sent, limits if tools else None, record)
