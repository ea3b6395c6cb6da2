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

SFT, PROMPT_COMPLETION, GRPO = TRAINING_FORMATS = ("sft", "prompt-completion", "grpo")
DEFAULT_SPLITS = ("train", "validation")


def write(form: str, source: StoredDataset, folder: Path, options: ExportOptions) -> dict[str, Any]:
    shards, contents = source.of(*options.splits), Contents()
    total, (wording,) = sum(shard.tasks for shard in shards), options.wordings
    asks = {*wording.asks, *([RATIONALE] if options.rationale else ())}
    shared = {}
    if form == GRPO:
        first = source.of(options.splits[0])
        shared = source.kind.rewards.shared_columns(
            task for shard in first for task in shard.read()
        )
    convert = partial(_convert, form, wording, asks, shared)
    examples, replies = Longest(), Longest()
    with closing(ordered_map(convert, shards, jobs=options.jobs)) as results:
        for shard, (lines, counted, of_examples, of_replies) in zip(shards, results, strict=True):
            with (folder / f"{shard.split}.jsonl").open("ab") as file:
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
            if not wording.uses_desk
        },
    }


def _convert(
    form: str, wording: Prompt, asks: set[str], shared: dict[str, Any], shard: StoredShard
) -> tuple[bytes, Contents, Longest, Longest]:
    tasks, contents, lines = shard.read(), Contents(), []
    examples, replies = Longest(), Longest()
    contents.tasks[shard.split] = len(tasks)
    for task in tasks:
        prompt = wording.messages(task)
        contents.lengths[wording.view, shard.split].add(prompt, sample=shard.is_first)
        try:
            reply = wording.kind.prompting.right_reply(task, asks)
        except InputError as error:
            raise InputError(error.cause, shard.path) from None
        examples.add("".join(turn["content"] for turn in prompt) + reply)
        replies.add(reply)
        completion = [{"role": "assistant", "content": reply}]
        row: dict[str, Any]
        if form == GRPO:
            row = {"prompt": prompt, **_for_rewards(wording, task), **shared}
        elif form == PROMPT_COMPLETION:
            row = {"prompt": prompt, "completion": completion}
        else:
            row = {"messages": prompt + completion}
        lines.append(json.dumps({"id": task["id"], **row}) + "\n")
    return "".join(lines).encode("ascii"), contents, examples, replies


def _for_rewards(wording: Prompt, task: Any) -> dict[str, Any]:
    """Objects are JSON text, since a table would merge their keys and turn dates into times."""
    names = (
        wording.kind.answer_column,
        "difficulty",
        *(wording.columns if wording.uses_desk else ()),
    )
    return {
        name: json.dumps(task[name]) if isinstance(task[name], dict) else task[name]
        for name in names
    }
