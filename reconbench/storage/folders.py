"""Replace what reconbench wrote in a folder, and nothing else, safely against a kill.

Datasets, exports and audit reports are all written this way:

1. The new files collect in a draft, `<folder>/.unfinished/<run>/`. The old ones stay whole.
2. The draft gets a list of the files to remove, and is renamed to `.unfinished/complete/`. From
   then on the new content is safe, and the next run finishes the steps below after a kill.
3. The listed files are removed, and then the list.
4. The new files move into the folder.

The folder's record, such as manifest.json, goes first and comes last, so that no reader takes a
half-replaced folder for a whole one. The folder itself is never renamed, since it may be a mount
point or a shell's working directory.
"""

import json
import os
import re
import shutil
import stat
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from reconbench.errors import InputError
from reconbench.storage.atomic import exclusive, resolved, write_bytes
from reconbench.storage.jsonl import StrPath
from reconbench.storage.manifest import UNFINISHED
from reconbench.storage.reports import stale_reports

LEFT_ALONE = "the folder is left alone, so choose a new or empty one"

_LOCK = ".reconbench.lock"
_COMPLETE = "complete"
_TO_REMOVE = ".remove.json"
_DRAFT_NAME = re.compile(rf"[0-9a-f]{{32}}|draft|{_COMPLETE}")


@dataclass(frozen=True)
class Output:
    """One sort of folder that reconbench writes. Files are named by their path from the folder.

    `written_files` lists what the record in a folder says was written there, the record included,
    and is empty if there is no such record. `check` may refuse a folder with an InputError.
    """

    # For messages, such as "a dataset".
    name: str
    record: str
    # A regular expression for every file that a draft may hold.
    draft_files: str
    written_files: Callable[[Path], Collection[str]]
    check: Callable[[Path], None] = lambda folder: None


@contextmanager
def staged_folder(out: StrPath, output: Output) -> Iterator[Path]:
    """Yield an empty draft, which is published in `out` if the block ends well."""
    with claim_folder(out, output) as folder:
        draft = folder.draft()
        try:
            yield draft
            folder.publish(draft)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


@contextmanager
def claim_folder(out: StrPath, output: Output) -> Iterator["ClaimedFolder"]:
    """Make and lock the folder `out`, or refuse it if it holds something else."""
    path = resolved(out)
    is_new = not path.exists()
    if not is_new and not path.is_dir():
        raise InputError("this is a file, and a folder is needed", out)
    path.mkdir(parents=True, exist_ok=True)
    try:
        with exclusive(path / _LOCK, Path(out)):
            folder = ClaimedFolder(path, output)
            try:
                yield folder
            finally:
                _remove_if_empty([*(path / UNFINISHED).glob("*"), path / UNFINISHED])
    finally:
        if is_new:
            _remove_if_empty([path])


class ClaimedFolder:
    """A folder whose lock is held. `recovered` says that a killed run's files were moved in."""

    def __init__(self, path: Path, output: Output) -> None:
        self._path = path
        self._output = output
        self._unfinished = path / UNFINISHED
        self._complete = self._unfinished / _COMPLETE
        was_stopped = self._holds_a_stopped_run()
        self.recovered = self._complete.exists()
        if self.recovered:
            self._move_in()
        if not was_stopped and not output.written_files(path):
            self._require_empty()
        output.check(path)

    def draft(self, run: str | None = None) -> Path:
        """Return a folder for the new files.

        It is empty unless `run` is given: 32 hexadecimal digits that stand for all that decides
        the files' bytes. Then it keeps the files that a stopped run with that name finished.
        """
        draft = self._unfinished / (run or "draft")
        if run is None:
            shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True, exist_ok=True)
        for half_written in draft.glob(".*.tmp"):
            half_written.unlink(missing_ok=True)
        return draft

    def publish(self, draft: Path) -> None:
        """Put the files that the draft's record lists in the place of the folder's old ones."""
        # Again, since the folder may have changed while the draft was written.
        self._output.check(self._path)
        new = set(self._output.written_files(draft))
        old = self._replaceable(new, draft)
        unlisted = (name for name in files_under(draft, os.listdir(draft)) if name not in new)
        removed = [
            *sorted(old, key=self._removal_order),
            *(f"{UNFINISHED}/{_COMPLETE}/{name}" for name in unlisted if name != _TO_REMOVE),
        ]
        write_bytes(draft / _TO_REMOVE, json.dumps(removed).encode("ascii"))
        draft.rename(self._complete)
        self._move_in()

    def _replaceable(self, new: set[str], draft: Path) -> set[str]:
        """Return the old files that go, and refuse if any other stands in a new one's way.

        Only this method decides whether a file is ours to remove or to replace.
        """
        ours = {*self._output.written_files(self._path), *stale_reports(self._path, draft)}
        present = self._files_near(ours | new)
        for name in sorted(present - ours):
            if os.path.lexists(draft / name):
                raise self._in_the_way(name)
        for name in sorted(new - present):
            if (self._path / name).is_dir():
                raise self._in_the_way(name)
        return present & ours

    def _files_near(self, names: Iterable[str]) -> set[str]:
        """Return the files under those top-level entries in which any of `names` lies.

        Only what this finds is ever removed, so no link and no ".." leads out of the folder.
        """
        tops = {name.partition("/")[0] for name in names} & set(os.listdir(self._path))
        return set(files_under(self._path, tops))

    def _in_the_way(self, name: str) -> InputError:
        cause = f"{name} is not from {self._output.name}, or was edited"
        return InputError(f"{cause}; move it, or use a new folder", self._path)

    def _removal_order(self, name: str) -> tuple[bool, bool, str]:
        return name != self._output.record, "/" in name, name

    def _move_in(self) -> None:
        """Take steps 3 and 4, from wherever a kill left them."""
        listing = self._complete / _TO_REMOVE
        if listing.exists():
            listed = json.loads(listing.read_bytes())
            present = self._files_near(listed)
            names = [Path(name) for name in listed if name in present]
            for name in names:
                (self._path / name).unlink()
            emptied = {parent for name in names for parent in name.parents[:-1]}
            _remove_if_empty(self._path / name for name in sorted(emptied, reverse=True))
            listing.unlink()
        record = self._output.record
        for entry in sorted(
            self._complete.iterdir(), key=lambda one: (one.name == record, one.is_file(), one)
        ):
            self._move(entry.name)
        shutil.rmtree(self._unfinished)

    def _move(self, name: str) -> None:
        source, target = self._complete / name, self._path / name
        if not os.path.lexists(target):
            source.rename(target)
        elif source.is_dir() and target.is_dir():
            # The user's own files kept this folder from being removed.
            for inner in os.listdir(source):
                self._move(f"{name}/{inner}")
        else:
            raise self._in_the_way(name)

    def _holds_a_stopped_run(self) -> bool:
        """Everything under .unfinished is removed in the end, so it must all be ours."""
        if not os.path.lexists(self._unfinished):
            return False
        own_file = re.compile(rf"{self._output.draft_files}|\..+\.tmp|{re.escape(_TO_REMOVE)}")
        for name in files_under(self._path, [UNFINISHED]):
            draft, _, file = name.removeprefix(f"{UNFINISHED}/").partition("/")
            if not (_DRAFT_NAME.fullmatch(draft) and own_file.fullmatch(file)):
                raise InputError(f"{name} is not ours; {LEFT_ALONE}", self._path)
        return any(self._unfinished.iterdir())

    def _require_empty(self) -> None:
        """Hidden entries may be there, as in a fresh clone of an empty repository."""
        for name in sorted(os.listdir(self._path)):
            if not name.startswith(".") and name != "lost+found":
                cause = f"not {self._output.name}, and it holds {name}; {LEFT_ALONE}"
                raise InputError(cause, self._path)


def files_under(folder: Path, entries: Iterable[str]) -> Iterator[str]:
    """Yield each file or link at or below the named entries, by its path from `folder`."""
    for name in sorted(entries):
        try:
            is_folder = stat.S_ISDIR(os.lstat(f"{folder}/{name}").st_mode)
        except FileNotFoundError:
            continue
        if is_folder:
            yield from files_under(folder, [f"{name}/{one}" for one in os.listdir(folder / name)])
        else:
            yield name


def _remove_if_empty(folders: Iterable[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()
