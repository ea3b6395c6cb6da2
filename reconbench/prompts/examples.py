"""Worked examples from a train split, the same for every task of a run."""

import hashlib
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from reconbench.errors import InputError
from reconbench.prompts.parts import chats_sha256
from reconbench.prompts.wording import Wording
from reconbench.registry import Row, kind_of

# Examples come from so many first tasks, so that a longer split gives the same ones.
CANDIDATES = 200


def choose_examples(wording: Wording, train: Iterable[Row], shots: int, seed: int) -> list[Row]:
    """Each next example is of the classes that have been shown least."""
    kind, pool = wording.kind, list(islice(train, max(CANDIDATES, shots)))
    if pool and kind_of(pool[0]) is not kind:
        raise InputError(f"examples of {kind.name} tasks can't be {kind_of(pool[0]).name} tasks")
    if len(pool) < shots:
        raise InputError(f"{shots} examples are asked for, and train has {len(pool)} tasks")
    pool.sort(key=lambda task: len(kind.prompting.question(task, wording.view)))
    del pool[max(shots, math.ceil(kind.prompting.example_share * len(pool))) :]
    pool.sort(key=lambda task: hashlib.sha256(f"{seed} {task['id']}".encode()).digest())
    chosen: list[Row] = []
    seen: Counter[str] = Counter()
    while len(chosen) < shots:
        best = max(pool, key=lambda task: sum(2.0 ** -seen[one] for one in _classes(wording, task)))
        pool.remove(best)
        chosen.append(best)
        seen.update(_classes(wording, best))
    return chosen


def _classes(wording: Wording, task: Row) -> list[str]:
    return sorted(set(wording.kind.classes(task)))


def refuse_overlap(wording: Wording, examples: Sequence[Row], asked: Iterable[Row]) -> None:
    """By content, since a copy may have another id."""
    shown = {wording.kind.prompting.question(task, wording.view) for task in examples}
    for task in asked:
        if wording.kind.prompting.question(task, wording.view) in shown:
            raise InputError(
                f"task {task['id']} would be shown with its answer, as an example: ask another "
                "split, or take the examples from other tasks with --shots-from"
            )


def examples_record(wording: Wording, examples: Sequence[Row], seed: int) -> dict[str, Any]:
    ids = [task["id"] for task in examples]
    return {"ids": ids, "seed": seed, "sha256": chats_sha256([list(wording.examples)])}
