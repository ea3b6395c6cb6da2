"""Run commands in this process, and read or edit what they wrote."""

import json
from contextlib import contextmanager
from pathlib import Path

from click.testing import CliRunner

from reconbench.cli import main
from reconbench.storage.jsonl import encode_object
from reconbench.storage.manifest import file_sha256, read_manifest
from reconbench.storage.rows import encode_task
from reconbench.task import SPLITS

ROOT = Path(__file__).resolve().parents[2]
PINNED = ROOT / "tests" / "pinned"


def cli(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def only(**sizes):
    """Sizes that leave out every other split."""
    return dict.fromkeys(SPLITS, 0) | sizes


def size_options(sizes):
    return [f"--size={split}={count}" for split, count in sizes.items()]


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@contextmanager
def files_limited_to(size):
    """Stand in for a full disk: a write past `size` bytes is cut short, and the next one fails."""
    import resource

    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def rows_of(shard):
    return [json.loads(line) for line in shard.read_bytes().splitlines()]


def write_shard(shard, rows):
    shard.write_bytes(b"".join(map(encode_task, rows)))


def edit_manifest(folder, **changes):
    (folder / "manifest.json").write_bytes(encode_object(read_manifest(folder) | changes))


def rehash(folder):
    """Make the manifest's hashes fit the shards, as a careful editor would."""
    shards = read_manifest(folder)["shards"]
    edit_manifest(folder, shards=[s | {"sha256": file_sha256(folder / s["name"])} for s in shards])
