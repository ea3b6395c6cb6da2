"""The files of an export, and what proves those of an earlier release unedited."""

import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from reconbench.errors import InputError
from reconbench.export.harbor import HARBOR
from reconbench.export.results import ExportResult
from reconbench.export.training import TRAINING_FORMATS, file_name
from reconbench.prompts.prompt import recorded_prompt
from reconbench.storage import parquet
from reconbench.storage.folders import Checksums, Output, files_under
from reconbench.storage.jsonl import encode_object, read_object
from reconbench.storage.manifest import (
    MANIFEST,
    Manifest,
    file_sha256,
    kind_in,
    read_manifest,
    unedited_sha256,
)
from reconbench.storage.rows import as_task, rows_sha256
from reconbench.storage.tasks import ANSWERS, EXPORT_RECORD, TASK_LIST
from reconbench.task import SPLITS

EXPORT_VERSION = 1
CARD = "README.md"
CROISSANT = "croissant.json"

_SPLIT = f"({'|'.join(SPLITS)})"
# The files that hold tasks, in each format. On the Hub there is nothing to go by but these names.
TASK_FILES = {
    "hf": rf"\w+/{_SPLIT}-\d+\.parquet",
    **{form: _SPLIT + re.escape(file_name(form, "")) for form in TRAINING_FORMATS},
    **dict.fromkeys(("files", HARBOR), rf"{_SPLIT}/[^/]+/.+"),
}
_OTHER_FILES = (EXPORT_RECORD, MANIFEST, CARD, CROISSANT, ANSWERS, TASK_LIST)
# What `_croissant_shape` gives for commit 431156c: one for each set of columns that it wrote.
_RELEASED_CROISSANTS = (
    "958c96860deac37c",
    "aab8f41007cd757e",
    "b3bdc8db95d1a9f8",
    "a530f9fb54b2f944",
    "5152c926a8208980",
    "21293ded3bbb1634",
)


def _recorded_files(folder: Path) -> Checksums:
    """Return the files of an export that has no list of checksums, as far as its records go."""
    record = _read_record(folder)
    if record is None:
        return {}
    files: Checksums = {EXPORT_RECORD: unedited_sha256(folder / EXPORT_RECORD, ExportResult)}
    if record.get("format") == "hf":
        return files | dict(_hf_files(folder, record))
    if record.get("format") in ("files", HARBOR):
        listing = ANSWERS if record.get("answers", True) else TASK_LIST
        names = files_under(folder, SPLITS)
        return files | dict.fromkeys(names) | {listing: record.get("answers_sha256")}
    return files | dict.fromkeys(
        file_name(record.get("format", ""), split) for split in record["counts"]
    )


def _read_record(folder: Path) -> dict[str, Any] | None:
    try:
        record = read_object(folder / EXPORT_RECORD)
    except InputError:
        return None
    version = record.get("reconbench_export")
    if type(version) is int and version > EXPORT_VERSION:
        raise InputError(f"export version {version} is newer than this reconbench writes", folder)
    is_whole = all(isinstance(record.get(key), dict) for key in ("counts", "prompts"))
    return record if version == EXPORT_VERSION and is_whole else None


def _hf_files(folder: Path, record: dict[str, Any]) -> Iterator[tuple[str, str | None]]:
    manifest = read_manifest(folder)
    yield MANIFEST, unedited_sha256(folder / MANIFEST, Manifest)
    yield CARD, record.get("card_sha256")
    if (file := folder / CROISSANT).is_file():
        is_released = _croissant_shape(file, manifest) in _RELEASED_CROISSANTS
        yield CROISSANT, file_sha256(file) if is_released else None
    for view, prompt in record["prompts"].items():
        for shard in manifest["shards"]:
            name = f"{view}/{Path(shard['name']).stem}.parquet"
            if (file := folder / name).is_file():
                is_whole = _rows_sha256(file, manifest, prompt) == shard["sha256"]
                yield name, file_sha256(file) if is_whole else None


def _rows_sha256(file: Path, manifest: Manifest, recorded: dict[str, Any]) -> str | None:
    """Return the hash of a shard's tasks, if it holds nothing else but the recorded prompt."""
    kind, tasks = kind_in(manifest), []
    prompt = recorded_prompt(kind, recorded)
    for number, row in parquet.read_rows(file):
        messages = row.pop("messages", None)
        if not (prompt and set(row) <= set(kind.column_names)):
            return None
        tasks.append(as_task(row, file, number, required=prompt.columns))
        if messages != prompt.messages(tasks[-1]):
            return None
    return rows_sha256(tasks)


def _croissant_shape(file: Path, manifest: Manifest) -> str | None:
    """Return a hash of all in a croissant.json that does not follow from the manifest."""
    content, splits = read_object(file), len(manifest["counts"])
    if encode_object(content) != file.read_bytes():
        return None
    parts = [*content.pop("distribution", ()), *content.pop("recordSet", ())]
    origin = rf"seed.{manifest['seed']}|sealed..?\w{{12}}\)?|Recipe [\w .-]*"
    varying = re.compile(rf"{origin}|\b({_SPLIT}|wire|fields)\b")
    texts = sorted({varying.sub("", json.dumps(part)) for part in (content, *parts)})
    return hashlib.sha256(repr((len(parts) / splits, texts)).encode()).hexdigest()[:16]


EXPORT = Output(
    name="an export",
    record=EXPORT_RECORD,
    draft_files="|".join([*TASK_FILES.values(), *map(re.escape, _OTHER_FILES)]),
    recorded_files=_recorded_files,
)
