"""Which files in a folder an export wrote. Only those may be replaced by the next one."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from reconbench.errors import InputError
from reconbench.export.training import TRAINING_FORMATS
from reconbench.registry import all_kinds
from reconbench.storage.folders import Output, files_under
from reconbench.storage.jsonl import read_object, read_rows
from reconbench.storage.manifest import MANIFEST, read_manifest
from reconbench.storage.tasks import ANSWERS, EXPORT_RECORD, TASK_LIST
from reconbench.task import SPLITS

EXPORT_VERSION = 1
CARD = "README.md"
CROISSANT = "croissant.json"

_SPLIT = f"({'|'.join(SPLITS)})"
# The files that hold tasks, in each format. On the Hub there is nothing to go by but these names.
TASK_FILES = {
    "hf": rf"\w+/{_SPLIT}-\d+\.parquet",
    **dict.fromkeys(TRAINING_FORMATS, rf"{_SPLIT}\.jsonl"),
    "files": rf"{_SPLIT}/[^/]+/.+",
}
_OTHER_FILES = (EXPORT_RECORD, MANIFEST, CARD, CROISSANT, ANSWERS, TASK_LIST)


def card_sha256(data: bytes) -> str:
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()


def written_files(folder: Path) -> set[str]:
    """Return the names of what the export in `folder` wrote, as far as its own records say."""
    record = _read_record(folder)
    if record is None:
        return set()
    names = {EXPORT_RECORD}
    with suppress(InputError):  # Without its list, a file is taken for the user's.
        if record.get("format") in TRAINING_FORMATS:
            names.update(f"{split}.jsonl" for split in record["counts"])
        elif record.get("format") == "files":
            listing = ANSWERS if record.get("answers", True) else TASK_LIST
            names.update([listing, *_files_of_tasks(folder, listing)])
        elif record.get("format") == "hf":
            names.update([CARD, MANIFEST, CROISSANT])
            stems = [Path(shard["name"]).stem for shard in read_manifest(folder)["shards"]]
            names.update(f"{view}/{stem}.parquet" for view in record["prompts"] for stem in stems)
    card, written = folder / CARD, record.get("card_sha256")
    if written and card.is_file() and card_sha256(card.read_bytes()) != written:
        names.discard(CARD)
    return names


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


def _files_of_tasks(folder: Path, listing: str) -> Iterator[str]:
    homes = {(row.get("split"), row.get("id")) for _, row in read_rows(folder / listing)}
    # A listing without answers does not say which kind its tasks are.
    own_name = re.compile("|".join(kind.maker.file_names for kind in all_kinds()))
    for name in files_under(folder, SPLITS):
        split, id, file = [*name.split("/", 2), "", ""][:3]
        if (split, id) in homes and own_name.fullmatch(file):
            yield name


EXPORT = Output(
    name="an export",
    record=EXPORT_RECORD,
    draft_files="|".join([*TASK_FILES.values(), *map(re.escape, _OTHER_FILES)]),
    written_files=written_files,
)
