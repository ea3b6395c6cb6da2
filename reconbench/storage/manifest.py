"""manifest.json: what a dataset was made from, and the hash of each shard."""

import hashlib
import re
from pathlib import Path
from typing import Any, NotRequired, TypedDict, cast

from reconbench.errors import InputError
from reconbench.registry import Kind, kind_named
from reconbench.storage.jsonl import StrPath, encode_object, read_object
from reconbench.storage.schemas import check_against
from reconbench.task import FORMAT_VERSION, SPLITS

MANIFEST = "manifest.json"
# Where a folder's new files are kept until all are there. See folders.py.
UNFINISHED = ".unfinished"

_SHARD_NAME = re.compile(rf"({'|'.join(SPLITS)})-([0-9]{{5,}})\.jsonl")


class Shard(TypedDict):
    """One item of a manifest's `shards`, which are in order of split and then of task."""

    name: str
    split: str
    tasks: int
    sha256: str


class Manifest(TypedDict):
    """`recipe` has its overrides applied, and `counts` gives the tasks of each split.

    A sealed dataset has `secret_sha256` and no `seed`. An export without answers has
    `split_sha256`: the hash of each split with them.
    """

    format_version: int
    generator_version: int
    seed: int | None
    recipe: dict[str, Any]
    counts: dict[str, int]
    redraws: int
    shards: list[Shard]
    secret_sha256: NotRequired[str]
    split_sha256: NotRequired[dict[str, str]]


def shard_name(split: str, number: int) -> str:
    return f"{split}-{number:05d}.jsonl"


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def unedited_sha256(path: Path, keys: type) -> str | None:
    """Return a record's hash if it has our layout and no key beyond those of a TypedDict.

    That is all the proof there is for a record that an earlier release wrote.
    """
    content = read_object(path)
    is_ours = set(content) <= set(keys.__annotations__)
    return hashlib.sha256(encode_object(content)).hexdigest() if is_ours else None


def read_manifest(folder: StrPath) -> Manifest:
    """Return the checked manifest of a dataset or of an export."""
    path = Path(folder) / MANIFEST
    if not path.exists():
        refuse_unfinished(Path(folder))
        cause = f"not a dataset: no {MANIFEST}" if Path(folder).is_dir() else "no such folder"
        raise InputError(cause, folder)
    manifest = read_object(path)
    version = manifest.get("format_version")
    if type(version) is int and version > FORMAT_VERSION:
        raise InputError(
            f"format version {version} is newer than this reconbench reads ({FORMAT_VERSION}); "
            "upgrade reconbench",
            path,
        )
    check_against("manifest", manifest, path)
    for number, shard in enumerate(manifest["shards"], 1):
        name = _SHARD_NAME.fullmatch(shard["name"])
        if name is None or name[1] != shard["split"]:
            raise InputError(f"shard {number} is not named for its split, {shard['split']}", path)
    return cast(Manifest, manifest)


def seed_in_words(manifest: Manifest) -> str:
    sealed = f"sealed ({manifest.get('secret_sha256', '')[:12]})"
    return sealed if manifest["seed"] is None else f"seed {manifest['seed']}"


def kind_in(manifest: Manifest) -> Kind:
    return kind_named(manifest["recipe"].get("kind"))


def refuse_unfinished(folder: Path) -> None:
    if (folder / UNFINISHED).is_dir() and not (folder / MANIFEST).exists():
        raise InputError(
            "not a dataset yet: `generate` or `export` has not finished here. "
            "If it was stopped, run the same command again",
            folder,
        )
