"""A Hugging Face dataset: Parquet for each view, a card and Croissant metadata."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from reconbench.export.card import MESSAGES, card
from reconbench.export.croissant import croissant
from reconbench.export.measurements import baselines, contamination
from reconbench.export.ownership import CARD, card_sha256
from reconbench.export.reading import Contents, ExportOptions, StoredDataset, StoredShard
from reconbench.parallel import ordered_map
from reconbench.prompts.wording import Wording
from reconbench.registry import Kind
from reconbench.storage.jsonl import encode_object
from reconbench.storage.manifest import MANIFEST, encode_manifest
from reconbench.storage.rows import rows_sha256
from reconbench.storage.tasks import split_sha256

_TYPES = {
    "text": pa.string(),
    "json": pa.string(),
    "number": pa.float64(),
    "texts": pa.list_(pa.string()),
    "chat": pa.list_(pa.struct([("role", pa.string()), ("content", pa.string())])),
}
# Bytes of a value, on average, in a column that is worth filtering by.
_SHORT = 40
_compact = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False, check_circular=False).encode


def write(source: StoredDataset, folder: Path, options: ExportOptions) -> dict[str, Any]:
    kind = source.kind
    for view in kind.prompting.views:
        (folder / view).mkdir()
    contents, total = Contents(), sum(shard.tasks for shard in source.shards)
    columns, hashes = source.columns(options.answers), []
    convert = partial(_convert, kind, [column.name for column in columns], folder, options.wordings)
    with closing(ordered_map(convert, source.shards, jobs=options.jobs)) as results:
        for counted, sha256 in results:
            contents.merge(counted)
            hashes.append(sha256)
            options.progress(contents.tasks.total(), total)
    record = {
        "counts": dict(contents.tasks),
        "prompt_lengths": contents.prompt_lengths(options),
        "baselines": baselines(source) if options.answers else None,
        "contamination": contamination(source, options.jobs, options.answers),
    }
    digests = {wording.view: _digest(wording, hashes) for wording in options.wordings}
    columns.append(MESSAGES)
    text = card(source, columns, contents, record, digests, options).encode("utf-8", "replace")
    (folder / CARD).write_bytes(text)
    (folder / "croissant.json").write_bytes(encode_object(croissant(source, columns)))
    (folder / MANIFEST).write_bytes(_manifest(source, options.answers, hashes))
    return record | {"card_sha256": card_sha256(text)}


def _manifest(source: StoredDataset, answers: bool, hashes: list[str]) -> bytes:
    if answers:
        return (source.folder / MANIFEST).read_bytes()
    manifest, shards = source.manifest.copy(), source.manifest["shards"]
    manifest["shards"] = [{**one, "sha256": new} for one, new in zip(shards, hashes, strict=True)]
    manifest["split_sha256"] = {name: split_sha256(source.folder, name) for name in source.splits}
    return encode_manifest(manifest)


def _digest(wording: Wording, hashes: list[str]) -> str:
    parts = [wording.record()["sha256"], *hashes]
    return hashlib.sha256(" ".join(parts).encode("ascii")).hexdigest()


def _convert(
    kind: Kind, names: list[str], folder: Path, wordings: Sequence[Wording], shard: StoredShard
) -> tuple[Contents, str]:
    """Returns what the shard holds, and the hash of the rows that were written."""
    tasks, contents = shard.read(), Contents()
    contents.count(kind, shard.split, tasks)
    arrays = {}
    for column in (one for one in kind.columns if one.name in names):
        values = [task[column.name] for task in tasks]
        stored = map(_compact, values) if column.stored_as == "json" else values
        arrays[column.name] = pa.array(stored, _TYPES[column.stored_as])
    short = [name for name in arrays if arrays[name].nbytes < _SHORT * len(tasks)]
    for wording in wordings:
        view, chats = wording.view, [wording.messages(task) for task in tasks]
        for chat in chats:
            contents.lengths[view, shard.split].add(chat, sample=shard.is_first)
        pq.write_table(
            pa.table({**arrays, "messages": pa.array(chats, _TYPES["chat"])}),
            folder / view / f"{shard.path.stem}.parquet",
            compression="zstd",
            # Nearly every value is distinct, and too long to have a useful minimum or maximum.
            use_dictionary=False,
            write_statistics=short,
        )
    if kind.answer_column in names:
        return contents, shard.sha256
    return contents, rows_sha256({name: task[name] for name in names} for task in tasks)
