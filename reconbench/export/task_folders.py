"""Plain files for a matching engine: a folder for each task, and the answers in one file apart."""

from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from reconbench.export.source import ExportOptions, StoredDataset, StoredShard
from reconbench.parallel import ordered_map
from reconbench.registry import Kind
from reconbench.runner.workspace import folder_name, write_files
from reconbench.storage.atomic import os_errors_in
from reconbench.storage.manifest import file_sha256
from reconbench.storage.rows import encode_task
from reconbench.storage.tasks import ANSWERS, TASK_LIST


def write(source: StoredDataset, folder: Path, options: ExportOptions) -> dict[str, Any]:
    shards = source.shards_of(*options.splits)
    counts, total = dict.fromkeys(options.splits, 0), sum(shard.tasks for shard in shards)
    convert = partial(_convert, source.kind, folder)
    results = ordered_map(convert, shards, jobs=options.jobs)
    with closing(results), os_errors_in(folder / ANSWERS), (folder / ANSWERS).open("wb") as answers:
        for shard, rows in zip(shards, results, strict=True):
            # Without answers, the file still lists the tasks.
            listed = ({"id": row["id"], "split": row["split"]} for row in rows)
            answers.writelines(map(encode_task, rows if options.answers else listed))
            counts[shard.split] += shard.tasks
            options.progress(sum(counts.values()), total)
    if options.answers:
        return {"counts": counts, "answers_sha256": file_sha256(folder / ANSWERS)}
    (folder / ANSWERS).rename(folder / TASK_LIST)
    return {"counts": counts}


def _convert(kind: Kind, folder: Path, shard: StoredShard) -> list[dict[str, Any]]:
    # Scoring needs the policy, and none of the messages.
    kept = set(kind.column_names) - (set(kind.question_columns) - {"policy"})
    rows = []
    for task in shard.read():
        write_files(folder / shard.split / folder_name(task, shard.path), kind.maker.as_files(task))
        rows.append({name: task[name] for name in kept if name in task})
    return rows
