"""Chat JSON Lines for supervised fine-tuning: one file for each split."""

import json
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from reconbench.errors import InputError
from reconbench.export.source import Contents, Options, Shard, Source
from reconbench.parallel import ordered_map
from reconbench.prompts import messages
from reconbench.task import Task
from reconbench.verifier import judge

DEFAULT_SPLITS = ("train", "validation")


def write(source: Source, folder: Path, options: Options) -> dict[str, Any]:
    shards, contents = source.of(*options.splits), Contents()
    total = sum(shard.tasks for shard in shards)
    convert = partial(_convert, options.view, options.prompt, options.rationale)
    with closing(ordered_map(convert, shards, jobs=options.jobs)) as results:
        for shard, (lines, counted) in zip(shards, results, strict=True):
            with (folder / f"{shard.split}.jsonl").open("ab") as file:
                file.write(lines)
            contents.merge(counted)
            if options.progress:
                options.progress(contents.tasks.total(), total)
    return {
        "counts": dict(contents.tasks),
        "rationale": options.rationale,
        "prompt_lengths": contents.prompt_lengths(options),
    }


def _convert(view: str, prompt: str, rationale: bool, shard: Shard) -> tuple[bytes, Contents]:
    tasks, contents, lines = shard.read(), Contents(), []
    contents.count(shard.split, tasks)
    for task in tasks:
        chat = messages(task, view=view, prompt=prompt)
        contents.lengths[view, shard.split].add(chat, sample=shard.is_first)
        # No confidence: the label is certain, and a target of 1.0 would teach a model to claim so.
        answer = {"rationale": _rationale(task, shard)} if rationale else {}
        answer["label"] = task["label"]
        chat.append({"role": "assistant", "content": json.dumps(answer, ensure_ascii=False)})
        lines.append(json.dumps({"id": task["id"], "messages": chat}) + "\n")
    return "".join(lines).encode("ascii"), contents


def _rationale(task: Task, shard: Shard) -> str:
    verdict = judge(task["fields"], task["policy"])
    if verdict.label != task["label"]:
        cause = f"task {task['id']} is labelled {task['label']}, and the verifier says "
        raise InputError(cause + verdict.label, shard.path)
    details = (item.detail for item in verdict.evidence if item.rule == verdict.label)
    return " ".join(dict.fromkeys(details))
