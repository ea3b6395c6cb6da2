"""A Hugging Face dataset: Parquet for each view, a card and Croissant metadata."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from reconbench.contamination.measure import compare_shards
from reconbench.contamination.results import ContaminationReport
from reconbench.export.card import MESSAGES, card, citation, title_of
from reconbench.export.ownership import CARD, CROISSANT
from reconbench.export.source import Contents, ExportOptions, StoredDataset, StoredShard
from reconbench.parallel import ordered_map
from reconbench.prompts.prompt import Prompt
from reconbench.registry import Kind
from reconbench.scoring.baselines import baseline_scores
from reconbench.scoring.grader import UnavailableError
from reconbench.storage.atomic import os_errors_in, write_bytes
from reconbench.storage.jsonl import encode_object
from reconbench.storage.manifest import MANIFEST
from reconbench.storage.rows import Column, rows_sha256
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

# The card's baselines and contamination take so many tasks at most, so that their cost is flat.
_SCORED_TASKS = 2_000
_COMPARED_TRAIN_TASKS = 20_000
_COMPARED_HELD_OUT_TASKS = 2_000
# Large tasks come few to a shard, so this bounds their cost.
_MOST_SHARDS = 20

_CROISSANT_TERMS = """
citeAs column extract field fileProperty fileObject fileSet format includes isLiveDataset jsonPath
key md5 parentField path recordSet references regex repeated replace samplingRate separator source
subField transform equivalentProperty
""".split()  # noqa: SIM905

_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    **{term: f"cr:{term}" for term in _CROISSANT_TERMS},
}


def write(source: StoredDataset, folder: Path, options: ExportOptions) -> dict[str, Any]:
    """Write the export, and return this format's part of its record."""
    kind = source.kind
    for view in kind.prompting.views:
        (folder / view).mkdir()
    contents, total = Contents(), sum(shard.tasks for shard in source.shards)
    columns, hashes = source.columns(options.answers), []
    convert = partial(_convert, kind, [column.name for column in columns], folder, options.prompts)
    with closing(ordered_map(convert, source.shards, jobs=options.jobs)) as results:
        for counted, sha256 in results:
            contents.merge(counted)
            hashes.append(sha256)
            options.progress(contents.tasks.total(), total)
    record: dict[str, Any] = {
        "counts": dict(contents.tasks),
        "prompt_lengths": contents.prompt_lengths(options),
        "baselines": _baselines(source) if options.answers else None,
        "contamination": _contamination(source, options.jobs, options.answers),
    }
    digests = {prompt.view: _digest(prompt, hashes) for prompt in options.prompts}
    columns.append(MESSAGES)
    text = card(source, columns, contents, record, digests, options).encode("utf-8", "replace")
    write_bytes(folder / CARD, text)
    write_bytes(folder / CROISSANT, encode_object(_croissant(source, columns, options.publication)))
    write_bytes(folder / MANIFEST, _manifest(source, options.answers, hashes))
    if lacking := [name for name, value in options.publication.items() if value is None]:
        record["croissant_lacks"] = lacking
    return record | {"card_sha256": hashlib.sha256(text).hexdigest()}


def _manifest(source: StoredDataset, answers: bool, hashes: list[str]) -> bytes:
    """Return the dataset's manifest. Without answers, it gets the hashes of what is left."""
    if answers:
        return (source.folder / MANIFEST).read_bytes()
    manifest, shards = source.manifest.copy(), source.manifest["shards"]
    manifest["shards"] = [{**one, "sha256": new} for one, new in zip(shards, hashes, strict=True)]
    manifest["split_sha256"] = {name: split_sha256(source.folder, name) for name in source.splits}
    return encode_object(manifest)


def _digest(prompt: Prompt, hashes: list[str]) -> str:
    """Return a hash that changes whenever the rows of a view do."""
    parts = [prompt.record()["sha256"], *hashes]
    return hashlib.sha256(" ".join(parts).encode("ascii")).hexdigest()


def _convert(
    kind: Kind, names: list[str], folder: Path, prompts: Sequence[Prompt], shard: StoredShard
) -> tuple[Contents, str]:
    """Write one shard in each view. Return its counts, and the hash of the rows written."""
    tasks, contents = shard.read(), Contents()
    contents.tasks[shard.split] = len(tasks)
    for task in tasks:
        contents.classes.update(kind.classes(task))
        for table in kind.card.tables:
            contents.rows.update((shard.split, table.heading, row) for row in table.rows_of(task))
    arrays = {}
    for column in (one for one in kind.columns if one.name in names):
        values = [task[column.name] for task in tasks]
        stored = map(_compact, values) if column.stored_as == "json" else values
        arrays[column.name] = pa.array(stored, _TYPES[column.stored_as])
    short = [name for name in arrays if arrays[name].nbytes < _SHORT * len(tasks)]
    for prompt in prompts:
        view, chats = prompt.view, [prompt.messages(task) for task in tasks]
        for chat in chats:
            contents.lengths[view, shard.split].add(chat, sample=shard.is_first)
        with os_errors_in(file := folder / view / f"{shard.path.stem}.parquet"):
            pq.write_table(
                pa.table({**arrays, "messages": pa.array(chats, _TYPES["chat"])}),
                file,
                compression="zstd",
                # Nearly every value is distinct, and too long for a useful minimum or maximum.
                use_dictionary=False,
                write_statistics=short,
            )
    if kind.answer_column in names:
        return contents, shard.sha256
    return contents, rows_sha256({name: task[name] for name in names} for task in tasks)


def _croissant(
    source: StoredDataset, columns: Sequence[Column], publication: Mapping[str, str | None]
) -> dict[str, Any]:
    """Return Croissant 1.0 metadata, with one record set for each view and split."""
    kind, manifest, splits = source.kind, source.manifest, source.splits
    parts = [(view, split) for view in kind.prompting.views for split in splits]
    creator = publication["creator"]
    stated = {
        "url": publication["url"],
        "creator": creator and {"@type": "sc:Organization", "name": creator},
        "datePublished": publication["published"],
    }
    return {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": "-".join(re.findall(r"\w+", title_of(manifest))),
        "citeAs": citation(manifest),
        "description": kind.card.summary,
        **{key: value for key, value in stated.items() if value},
        "license": "https://www.apache.org/licenses/LICENSE-2.0",
        "version": f"{manifest['format_version']}.{manifest['generator_version']}.0",
        "keywords": ["bank reconciliation", "SWIFT MT", "ISO 20022", "synthetic"],
        "rai:dataCollection": "Generated by a program from a seed; no real payments.",
        "distribution": [
            {
                "@type": "cr:FileSet",
                "@id": f"{view}-{split}-files",
                "name": f"{view}-{split}-files",
                "encodingFormat": "application/x-parquet",
                "includes": f"{view}/{split}-*.parquet",
            }
            for view, split in parts
        ],
        "recordSet": [
            {
                "@type": "cr:RecordSet",
                "@id": f"{view}-{split}",
                "name": f"{view}-{split}",
                "description": f"The {split} split, with prompts in the {view} view.",
                "field": [_croissant_field(f"{view}-{split}", column) for column in columns],
            }
            for view, split in parts
        ],
    }


def _croissant_field(records: str, column: Column) -> dict[str, Any]:
    source = {"fileSet": {"@id": f"{records}-files"}, "extract": {"column": column.name}}
    field: dict[str, Any] = {
        "@type": "cr:Field",
        "@id": f"{records}/{column.name}",
        "name": column.name,
        "description": column.holds,
    }
    if column.stored_as in ("texts", "chat"):
        field["repeated"] = True
    if column.stored_as != "chat":
        data_type = "sc:Float" if column.stored_as == "number" else "sc:Text"
        return {**field, "dataType": data_type, "source": source}
    field["subField"] = [
        {
            "@type": "cr:Field",
            "@id": f"{records}/{column.name}/{key}",
            "name": key,
            "dataType": "sc:Text",
            "source": {**source, "transform": {"jsonPath": key}},
        }
        for key in ("role", "content")
    ]
    return field


def _baselines(source: StoredDataset) -> dict[str, Any] | None:
    if not source.shards_of("test"):
        return None
    kind = source.kind
    test = _first_tasks(source.shards_of("test"), _SCORED_TASKS)
    scores, absent = baseline_scores(test, split="test"), {}
    if (fitted := kind.grader.default_baseline) not in scores:
        train = _first_tasks(source.shards_of("train"), kind.grader.baselines[fitted].train_size)
        try:
            scores |= baseline_scores([*train, *test], split="test", names=[fitted])
        except UnavailableError as error:
            absent[fitted] = str(error)
    return {
        "test_tasks": len(test),
        "of": sum(shard.tasks for shard in source.shards_of("test")),
        "scores": {
            name: {metric: scores[name]["metrics"][metric] for metric in kind.card.metrics}
            for name in kind.grader.baselines
            if name in scores
        },
        "descriptions": {name: scored["description"] for name, scored in scores.items()},
        "absent": absent,
    }


def _contamination(
    source: StoredDataset, jobs: int | None, answers: bool
) -> ContaminationReport | None:
    train = _first_shards(source.shards_of("train"), _COMPARED_TRAIN_TASKS)
    held_out = [
        shard
        for split in source.splits
        if split != "train"
        for shard in _first_shards(source.shards_of(split), _COMPARED_HELD_OUT_TASKS)
    ]
    if not train or not held_out:
        return None
    report = compare_shards([one.path for one in train], [one.path for one in held_out], jobs=jobs)
    # The overlap is counted by class.
    return report if answers else report | {"surface": None}


def _first_shards(shards: list[StoredShard], limit: int) -> list[StoredShard]:
    chosen = []
    for shard in shards[:_MOST_SHARDS]:
        if limit <= 0:
            break
        chosen.append(shard)
        limit -= shard.tasks
    return chosen


def _first_tasks(shards: list[StoredShard], limit: int) -> list[Any]:
    return list(
        islice((task for shard in _first_shards(shards, limit) for task in shard.read()), limit)
    )
