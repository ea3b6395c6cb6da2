"""Files for training, one for each split: JSON Lines in TRL's three forms, or Parquet for verl."""

import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from reconbench.errors import InputError
from reconbench.export.lengths import Longest, length_to_set
from reconbench.export.source import Contents, ExportOptions, StoredDataset, StoredShard
from reconbench.parallel import ordered_map
from reconbench.prompts.prompt import Prompt
from reconbench.prompts.prompting import RATIONALE
from reconbench.scoring.rewards import grading_row
from reconbench.storage.atomic import os_errors_in

SFT, PROMPT_COMPLETION, GRPO, VERL = TRAINING_FORMATS = ("sft", "prompt-completion", "grpo", "verl")
# These hold what a reward needs, in place of a reply.
REWARD_FORMATS = (GRPO, VERL)
DEFAULT_SPLITS = ("train", "validation")


def write(form: str, source: StoredDataset, folder: Path, options: ExportOptions) -> dict[str, Any]:
    """Write a file for each split, and return this format's part of the export's record."""
    shards, contents = source.shards_of(*options.splits), Contents()
    total, (prompt,) = sum(shard.tasks for shard in shards), options.prompts
    asks = {*prompt.asks, *([RATIONALE] if options.rationale else ())}
    shared = {
        split: source.kind.rewards.shared_columns(
            task for shard in source.shards_of(split) for task in shard.read()
        )
        for split in options.splits
        if form in REWARD_FORMATS
    }
    convert = partial(_convert, form, prompt, asks, shared)
    examples, replies = Longest(), Longest()
    with (
        closing(ordered_map(convert, shards, jobs=options.jobs)) as results,
        _appending(form) as append,
    ):
        for shard, (rows, counted, of_examples, of_replies) in zip(shards, results, strict=True):
            with os_errors_in(path := folder / file_name(form, shard.split)):
                append(path, rows)
            contents.merge(counted)
            examples.merge(of_examples)
            replies.merge(of_replies)
            options.progress(contents.tasks.total(), total)
    lengths = {"max_length": examples, "max_completion_length": replies}
    return {
        "counts": dict(contents.tasks),
        "rationale": RATIONALE in asks,
        "prompt_lengths": contents.prompt_lengths(options),
        # At a desk, the length is that of the agent's work.
        **{
            name: length_to_set(longest, options.count_tokens)
            for name, longest in lengths.items()
            if not prompt.uses_desk
        },
    }


def file_name(form: str, split: str) -> str:
    return f"{split}.{'parquet' if form == VERL else 'jsonl'}"


@contextmanager
def _appending(form: str) -> Iterator[Callable[[Path, Any], None]]:
    """Yield a function that adds what `_convert` returned to a file."""
    writers: dict[Path, Any] = {}

    def append(path: Path, rows: Any) -> None:
        if path not in writers:
            opened = pq.ParquetWriter(path, rows.schema) if form == VERL else path.open("wb")
            writers[path] = files.enter_context(opened)
        writers[path].write(rows)

    with ExitStack() as files:
        yield append


def _convert(
    form: str, prompt: Prompt, asks: set[str], shared: dict[str, Any], shard: StoredShard
) -> tuple[Any, Contents, Longest, Longest]:
    """Return one shard's lines or table, its counts, and its longest examples and replies."""
    tasks, contents, rows = shard.read(), Contents(), []
    examples, replies = Longest(), Longest()
    contents.tasks[shard.split] = len(tasks)
    for task in tasks:
        asked = prompt.messages(task)
        contents.lengths[prompt.view, shard.split].add(asked, sample=shard.is_first)
        try:
            reply = prompt.kind.prompting.right_reply(task, asks)
        except InputError as error:
            raise InputError(error.cause, shard.path) from None
        examples.add("".join(turn["content"] for turn in asked) + reply)
        replies.add(reply)
        completion = [{"role": "assistant", "content": reply}]
        row: dict[str, Any]
        if form == GRPO:
            row = {"prompt": asked, **_reward_columns(prompt, task), **shared[shard.split]}
        elif form == VERL:
            row = {"prompt": asked, **_verl_columns(prompt, task, shared[shard.split])}
        elif form == PROMPT_COMPLETION:
            row = {"prompt": asked, "completion": completion}
        else:
            row = {"messages": asked + completion}
        rows.append({"id": task["id"], **row})
    if form == VERL:
        return pa.Table.from_pylist(rows), contents, examples, replies
    lines = "".join(json.dumps(row) + "\n" for row in rows)
    return lines.encode("ascii"), contents, examples, replies


def _verl_columns(prompt: Prompt, task: Any, shared: dict[str, Any]) -> dict[str, Any]:
    truth = grading_row(prompt.kind, task, prompt.costs) | shared
    # Without it a period earns its own skill, as it does in every adapter with a shell.
    truth.pop("mean_cases", None)
    return {
        "data_source": f"reconbench/{prompt.kind.name}",
        "ability": "reconciliation",
        "reward_model": {"style": "rule", "ground_truth": json.dumps(truth)},
        "extra_info": {
            "index": task["id"],
            "split": task["split"],
            "difficulty": task["difficulty"],
        },
    }


def _reward_columns(prompt: Prompt, task: Any) -> dict[str, Any]:
    """Return what a reward, and a desk if there is one, reads of a task."""
    names = [prompt.kind.answer_column, "difficulty", *prompt.kind.grader.graded_columns]
    names += prompt.columns if prompt.uses_desk else ()
    # Objects are JSON text, since a table would merge their keys and turn dates into times.
    return {
        name: json.dumps(task[name]) if isinstance(task[name], dict) else task[name]
        for name in names
    }
