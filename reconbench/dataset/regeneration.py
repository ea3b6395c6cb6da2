"""Name the tasks behind a failed hash, by drawing the shard again.

A hash says only that something changed. A row that was deleted, moved, or edited so that it still
agrees with itself can be named only by comparing it with what the generator wrote.
"""

import hashlib
from collections.abc import Iterator, Sequence

from reconbench.dataset.findings import Problem
from reconbench.dataset.gate import Source
from reconbench.dataset.row_checks import first_difference
from reconbench.storage.manifest import Shard
from reconbench.storage.rows import COLUMNS, encode_task
from reconbench.task import Task


def compare_with_generator(
    source: Source, start: int, shard: Shard, file: str, rows: Sequence[tuple[int, Task]]
) -> Iterator[Problem]:
    """`start` is the index of the shard's first task, and `rows` are its (line, task) as read."""
    drawn = [task for group, _ in source.groups(start, start + shard["tasks"]) for task in group]
    if hashlib.sha256(b"".join(map(encode_task, drawn))).hexdigest() != shard["sha256"]:
        detail = "the manifest's seed and recipe do not give the hash that it holds for this shard"
        yield Problem(None, file, None, "manifest", detail)
    originals = {task["id"]: task for task in drawn}
    present = {task["id"] for _, task in rows}
    if rows and present.isdisjoint(originals):
        detail = f"no task here is the generator's, whose first is {drawn[0]['id']}"
        yield Problem(rows[0][1]["id"], file, rows[0][0], "edit", detail)
        return

    kept: dict[str, int] = {}
    for line, task in rows:
        id = task["id"]
        if id not in originals or id in kept:
            yield Problem(id, file, line, "edit", "this row was added to the shard")
            continue
        kept[id] = line
        if task != originals[id]:
            detail = first_difference("", task, originals[id], "the generator")
            yield Problem(id, file, line, "edit", detail)
        elif encode_task(task) != encode_task(originals[id]) or tuple(task) != COLUMNS:
            yield Problem(id, file, line, "edit", "the row's keys or numbers were rewritten")

    for id in originals:
        if id not in kept:
            yield Problem(id, file, None, "edit", "this task is missing from the shard")
    in_order = (id for id in originals if id in kept)
    for found, wanted in zip(kept, in_order, strict=True):
        if found != wanted:
            detail = f"rows were moved: the generator has {wanted} in this place"
            yield Problem(found, file, kept[found], "edit", detail)
            break
