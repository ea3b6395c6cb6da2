"""Which files in a folder an earlier export wrote. Only those may be replaced."""

import filecmp
import hashlib
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from reconbench.errors import InputError
from reconbench.export.training import TRAINING_FORMATS
from reconbench.storage.jsonl import read_object, read_rows
from reconbench.storage.manifest import MANIFEST, read_manifest
from reconbench.storage.reports import reports_in
from reconbench.storage.tasks import ANSWERS, EXPORT_RECORD, TASK_LIST
from reconbench.task import SPLITS

EXPORT_VERSION = 1
CARD = "README.md"

_SPLIT = "|".join(SPLITS)
_TASK_FILE = re.compile(
    r"ledger\.(csv|fin|xml)|policy\.json|statements(-csv)?/[0-9]{3,}\.(sta|xml|csv)"
)
_HF_FILES = (CARD, MANIFEST, "croissant.json")
# On the Hub there is nothing to go by but names.
PUSHED_NAMES = {
    "hf": re.compile(rf"\w+/({_SPLIT})-\d+\.parquet"),
    **dict.fromkeys(TRAINING_FORMATS, re.compile(rf"({_SPLIT})\.jsonl")),
}


def earlier_record(folder: Path) -> dict[str, Any] | None:
    try:
        record = read_object(folder / EXPORT_RECORD)
    except InputError:
        return None
    version = record.get("reconbench_export")
    if type(version) is int and version > EXPORT_VERSION:
        raise InputError(f"export version {version} is newer than this reconbench writes", folder)
    is_whole = all(isinstance(record.get(key), dict) for key in ("counts", "prompts"))
    return record if version == EXPORT_VERSION and is_whole else None


def card_sha256(data: bytes) -> str:
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()


def written_files(folder: Path) -> set[str]:
    """The names of what the export in `folder` wrote, as far as its own records say."""
    record = earlier_record(folder)
    if record is None:
        return set()
    names = {EXPORT_RECORD}
    with suppress(InputError):  # Without its list, a file is taken for the user's.
        if record.get("format") in TRAINING_FORMATS:
            names.update(f"{split}.jsonl" for split in record["counts"])
        elif record.get("format") == "files":
            listing = ANSWERS if record.get("answers", True) else TASK_LIST
            names.update([listing, *_task_files(folder, listing)])
        elif record.get("format") == "hf":
            names.update(_HF_FILES)
            stems = [Path(shard["name"]).stem for shard in read_manifest(folder)["shards"]]
            names.update(f"{view}/{stem}.parquet" for view in record["prompts"] for stem in stems)
    card = folder / CARD
    written = record.get("card_sha256")
    if written and card.is_file() and card_sha256(card.read_bytes()) != written:
        names.discard(CARD)
    return names


def stale_reports(old: Path, new: Path) -> set[str]:
    """Reports on the tasks in `old` would pass for ones on other tasks in `new`."""
    if not (old / MANIFEST).is_file():
        return set()
    is_same = (new / MANIFEST).exists() and filecmp.cmp(old / MANIFEST, new / MANIFEST, False)
    return set() if is_same else {report.name for report in reports_in(old)}


def _task_files(folder: Path, listing: str) -> Iterator[str]:
    homes = {(row.get("split"), row.get("id")) for _, row in read_rows(folder / listing)}
    for name in files_under(folder, SPLITS):
        split, id, file = [*name.split("/", 2), "", ""][:3]
        if (split, id) in homes and _TASK_FILE.fullmatch(file):
            yield name


def files_under(folder: Path, tops: Iterable[str]) -> Iterator[str]:
    """Each file or link at or below the entries `tops`, by its name from `folder`."""
    for top in sorted(tops):
        entry = folder / top
        if entry.is_symlink() or entry.is_file():
            yield top
        elif entry.is_dir():
            yield from files_under(folder, [f"{top}/{name}" for name in os.listdir(entry)])


def carry_over(old: Path, new: Path, ours: set[str]) -> None:
    """Take the user's files along from those entries of `old` that `new` will replace."""
    replaced = {name.partition("/")[0] for name in ours} | set(os.listdir(new))
    for name in files_under(old, replaced):
        if name in ours:
            continue
        if os.path.lexists(new / name):
            cause = f"{name} is not from an export, or was edited; move it, or use a new folder"
            raise InputError(cause, old)
        (new / name).parent.mkdir(parents=True, exist_ok=True)
        try:
            os.link(old / name, new / name, follow_symlinks=False)
        except (OSError, NotImplementedError):
            shutil.copy2(old / name, new / name, follow_symlinks=False)
