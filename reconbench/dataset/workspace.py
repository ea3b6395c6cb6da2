"""The output folder while `generate` runs.

Shards collect under `.unfinished/<run>/`, where `<run>` is a digest of all that decides their
bytes, so only a like run takes them up. When all are there, that folder gets its manifest and is
renamed to `.unfinished/complete/`. From then on the new dataset is safe, and moving it into place
can be repeated after a kill.
"""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from reconbench.errors import InputError
from reconbench.storage.atomic import exclusive, resolved, write_bytes
from reconbench.storage.manifest import (
    MANIFEST,
    UNFINISHED,
    Manifest,
    encode_manifest,
    read_manifest,
)
from reconbench.storage.reports import reports_in
from reconbench.storage.tasks import export_views, split_files
from reconbench.task import SPLITS

_OUR_FILE = rf"manifest\.json|({'|'.join(SPLITS)})-[0-9]{{5,}}\.(jsonl|done)"
_OUR_UNFINISHED = re.compile(
    rf"([0-9a-f]{{32}}|complete)(/({_OUR_FILE}|\.({_OUR_FILE})\.\w+\.tmp))?"
)
_LOCK = ".generate.lock"
_LEFT_ALONE = "the folder is left alone, so choose a new or empty one"


class Workspace:
    def __init__(self, out: Path) -> None:
        self._out = out
        self._unfinished = resolved(out) / UNFINISHED
        self._complete = self._unfinished / "complete"

    @contextmanager
    def claim(self) -> Iterator[Manifest | None]:
        """Hold the folder. Yields the manifest of a killed run that only had to be moved in."""
        if self._out.exists() and not self._out.is_dir():
            raise InputError("this is a file, and a folder is needed", self._out)
        if self._out.is_dir() and not self._holds_a_stopped_run():
            self._refuse_foreign()
        self._out.mkdir(parents=True, exist_ok=True)
        with exclusive(self._out / _LOCK, self._out):
            recovered = self._move_in() if (self._complete / MANIFEST).exists() else None
            self._refuse_foreign()
            try:
                yield recovered
            finally:
                for folder in (*self._unfinished.glob("*"), self._unfinished):
                    with suppress(OSError):  # It holds finished shards.
                        folder.rmdir()

    def _holds_a_stopped_run(self) -> bool:
        """Everything under .unfinished is removed in the end, so it must all be ours."""
        home = self._unfinished
        if home.is_symlink() or home.is_file():
            raise InputError(f"{UNFINISHED} is not ours; {_LEFT_ALONE}", self._out)
        entries = sorted(home.rglob("*"))
        for entry in entries:
            name = entry.relative_to(home).as_posix()
            if not _OUR_UNFINISHED.fullmatch(name) or entry.is_dir() == ("/" in name):
                raise InputError(f"{UNFINISHED}/{name} is not ours; {_LEFT_ALONE}", self._out)
        return bool(entries)

    def _refuse_foreign(self) -> None:
        ours: set[str] = set()
        was_stopped = self._holds_a_stopped_run()
        if (self._out / MANIFEST).exists():
            try:
                ours = {shard["name"] for shard in read_manifest(self._out)["shards"]}
            except InputError as error:
                raise InputError(f"{error.cause}; {_LEFT_ALONE}", error.path, error.line) from None
            if export_views(self._out):
                raise InputError(f"this is an export; {_LEFT_ALONE}", self._out)
        elif not was_stopped:
            for entry in sorted(self._out.iterdir()):
                if not entry.name.startswith(".") and entry.name != "lost+found":
                    cause = f"not a dataset, and it holds {entry.name}; {_LEFT_ALONE}"
                    raise InputError(cause, self._out)
        for file in split_files(self._out, "jsonl"):
            if file.name not in ours:
                cause = "is named like a shard, but is not in the folder's manifest; move it away"
                raise InputError(cause, file)

    def refuse_another_seal(self, secret_sha256: str | None) -> None:
        """A sealed dataset can't be made again if its secret is lost, so only that replaces it."""
        if (self._out / MANIFEST).is_file():
            sealed = read_manifest(self._out).get("secret_sha256")
            if sealed not in (None, secret_sha256):
                cause = f"this dataset is sealed with another secret; {_LEFT_ALONE}"
                raise InputError(cause, self._out)

    def shard_folder(self, run: str) -> Path:
        """Where a run's shards collect. Half-written ones of a killed run are removed."""
        folder = self._unfinished / run
        folder.mkdir(parents=True, exist_ok=True)
        for draft in folder.glob(".*.tmp"):
            draft.unlink(missing_ok=True)
        return folder

    def publish(self, shards: Path, manifest: Manifest) -> None:
        """Make the finished shards the folder's dataset."""
        self._refuse_foreign()
        write_bytes(shards / MANIFEST, encode_manifest(manifest))
        shutil.rmtree(self._complete, ignore_errors=True)
        shards.rename(self._complete)
        self._move_in()

    def _move_in(self) -> Manifest:
        manifest = read_manifest(self._complete)
        names = {shard["name"] for shard in manifest["shards"]}
        self._remove_stale_reports(manifest)
        # With no manifest, nothing takes the folder for a dataset while its shards are mixed.
        (self._out / MANIFEST).unlink(missing_ok=True)
        for file in split_files(self._out, "jsonl"):
            if file.name not in names:
                file.unlink()
        for name in (*sorted(names), MANIFEST):
            if (self._complete / name).exists():
                (self._complete / name).replace(self._out / name)
        shutil.rmtree(self._unfinished, ignore_errors=True)
        return manifest

    def _remove_stale_reports(self, manifest: Manifest) -> None:
        """A report on the dataset that is replaced would pass for one on the new."""
        if not (self._out / MANIFEST).exists() or read_manifest(self._out) == manifest:
            return
        for report in reports_in(self._out):
            report.unlink()
