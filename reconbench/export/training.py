"""JSON Lines for training, one file for each split, in the three forms that TRL takes."""

import json
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from reconbench.errors import InputError
from reconbench.export.lengths import Longest, length_to_set
from reconbench.export.source import Contents, ExportOptions, StoredDataset, StoredShard
from reconbench.parallel import ordered_map
from reconbench.prompts.prompt import Prompt
from reconbench.prompts.prompting import RATIONALE
from reconbench.storage.atomic import os_errors_in

SFT, PROMPT_COMPLETION, GRPO = TRAINING_FORMATS = ("sft", "prompt-completion", "grpo")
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
        if form == GRPO
    }
    convert = partial(_convert, form, prompt, asks, shared)
    examples, replies = Longest(), Longest()
    with closing(ordered_map(convert, shards, jobs=options.jobs)) as results:
        for shard, (lines, counted, of_examples, of_replies) in zip(shards, results, strict=True):
            with os_errors_in(path := folder / f"{shard.split}.jsonl"), path.open("ab") as file:
                file.write(lines)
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


def _convert(
    form: str, prompt: Prompt, asks: set[str], shared: dict[str, Any], shard: StoredShard
) -> tuple[bytes, Contents, Longest, Longest]:
    """Return one shard's lines, its counts, and its longest examples and replies."""
    tasks, contents, lines = shard.read(), Contents(), []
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
        elif form == PROMPT_COMPLETION:
            row = {"prompt": asked, "completion": completion}
        else:
            row = {"messages": asked + completion}
        lines.append(json.dumps({"id": task["id"], **row}) + "\n")
    return "".join(lines).encode("ascii"), contents, examples, replies


def _reward_columns(prompt: Prompt, task: Any) -> dict[str, Any]:
    """Return what a reward, and a desk if there is one, reads of a task."""
    names = [prompt.kind.answer_column, "difficulty", *prompt.kind.grader.graded_columns]
    names += prompt.columns if prompt.uses_desk else ()
    # Objects are JSON text, since a table would merge their keys and turn dates into times.
    return {
        name: json.dumps(task[name]) if isinstance(task[name], dict) else task[name]
        for name in names
    }
