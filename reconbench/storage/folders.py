"""Replace what reconbench wrote in a folder, and nothing else, safely against a kill.

A file is replaced or removed only if it has the hash that the folder's list of checksums gives it.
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
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from reconbench.errors import InputError
from reconbench.storage.atomic import exclusive, os_errors_in, resolved, write_bytes
from reconbench.storage.jsonl import StrPath
from reconbench.storage.manifest import MANIFEST, UNFINISHED, file_sha256
from reconbench.storage.reports import CONTAMINATION, VERIFICATION, not_as_written

LEFT_ALONE = "the folder is left alone, so choose a new or empty one"
# In the format of `sha256sum`.
CHECKSUMS = ".reconbench.sha256"

# The SHA-256 of each file by its name, or None where nothing proves the file unedited.
Checksums = dict[str, str | None]

_LISTED = re.compile(r"^([0-9a-f]{64})  (.+)$", re.M)
_REPORTS = {"verification.json": VERIFICATION, "contamination.json": CONTAMINATION}
_LOCK = ".reconbench.lock"
_COMPLETE = "complete"
_TO_REMOVE = ".remove.json"
_DRAFT_NAME = re.compile(rf"[0-9a-f]{{32}}|draft|{_COMPLETE}")


@dataclass(frozen=True)
class Output:
    """One sort of folder that reconbench writes. Files are named by their path from the folder.

    `recorded_files` is for a folder with no list of checksums, such as an earlier release's. It
    gives what the record there says was written, the record included. `check` may refuse a folder
    with an InputError.
    """

    # For messages, such as "a dataset".
    name: str
    record: str
    # A regular expression for every file that a draft may hold.
    draft_files: str
    recorded_files: Callable[[Path], Checksums] = lambda folder: {}
    check: Callable[[Path], None] = lambda folder: None


@contextmanager
def staged_folder(out: StrPath, output: Output) -> Iterator[Path]:
    """Yield an empty draft, which is published in `out` if the block ends well."""
    with claim_folder(out, output) as folder:
        draft = folder.draft()
        try:
            with os_errors_in(out, draft):
                yield draft
                names = files_under(draft, os.listdir(draft))
                folder.publish(draft, {name: file_sha256(draft / name) for name in names})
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
            self._move_in(after_a_kill=True)
        output.check(path)
        # Before the work, which may be long.
        if listed := self._listed():
            # Git may have brought another record, which the new one may yet turn out to equal.
            del listed[output.record]
            self._require_unchanged(listed, {})
        elif not was_stopped and not output.recorded_files(path):
            self._require_empty()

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

    def publish(self, draft: Path, new: Mapping[str, str]) -> None:
        """Put the draft's files that `new` gives a hash for in the place of the old ones."""
        # Again, since the folder may have changed while the draft was written.
        self._output.check(self._path)
        old = self._replaceable(new, draft)
        listing = "".join(f"{new[name]}  {name}\n" for name in sorted(new))
        write_bytes(draft / CHECKSUMS, listing.encode("utf-8"))
        removed = {name: old[name] for name in sorted(old, key=self._removal_order)}
        for name in files_under(draft, set(os.listdir(draft)) - {CHECKSUMS, _TO_REMOVE}):
            if name not in new:
                removed[f"{UNFINISHED}/{_COMPLETE}/{name}"] = file_sha256(draft / name)
        write_bytes(draft / _TO_REMOVE, json.dumps(removed).encode("ascii"))
        draft.rename(self._complete)
        self._move_in()

    def _listed(self) -> Checksums:
        """Return the list of checksums, unless it belongs to another sort of output."""
        listed = listed_checksums(self._path)
        is_own = all(re.fullmatch(self._output.draft_files, name) for name in listed)
        return listed if is_own and self._output.record in listed else {}

    def _replaceable(self, new: Mapping[str, str], draft: Path) -> dict[str, str]:
        """Return the old files that go, and refuse if one was edited or another is in the way."""
        ours = self._listed() or self._output.recorded_files(self._path)
        for name in (CHECKSUMS, *self._stale_reports(new)):
            if (self._path / name).is_file():
                ours[name] = file_sha256(self._path / name)
        present = self._files_near([*ours, *new])
        for name in sorted(present - set(ours)):
            if os.path.lexists(draft / name):
                ours[name] = None
        for name in sorted(set(new) - present):
            if (self._path / name).is_dir():
                raise self._in_the_way(name)
        return self._require_unchanged(ours, new)

    def _require_unchanged(self, ours: Checksums, new: Mapping[str, str]) -> dict[str, str]:
        """Return the hash of each of `ours` that is there. Only this decides that a file may go.

        A file that is the same as the `new` one of its name needs no other proof.
        """
        found = {}
        for name in sorted(self._files_near(ours) & set(ours)):
            file = self._path / name
            if file.is_symlink() or not file.is_file():
                raise self._in_the_way(name)
            found[name] = file_sha256(file)
            if found[name] not in (ours[name], new.get(name)):
                raise self._in_the_way(name)
        return found

    def _stale_reports(self, new: Mapping[str, str]) -> list[str]:
        """Name our reports on the old tasks, which would pass for reports on the new ones."""
        manifest = self._path / MANIFEST
        if not manifest.is_file() or file_sha256(manifest) == new.get(MANIFEST):
            return []
        return [name for name, report in _REPORTS.items() if report.is_at(self._path / name)]

    def _files_near(self, names: Iterable[str]) -> set[str]:
        """Return the files under those top-level entries in which any of `names` lies.

        Only what this finds is ever removed, so no link and no ".." leads out of the folder.
        """
        tops = {name.partition("/")[0] for name in names} & set(os.listdir(self._path))
        return set(files_under(self._path, tops))

    def _in_the_way(self, name: str) -> InputError:
        return not_as_written(self._path / name, f"a file of {self._output.name}")

    def _removal_order(self, name: str) -> tuple[bool, bool, str]:
        return name != self._output.record, "/" in name, name

    def _move_in(self, after_a_kill: bool = False) -> None:
        """Take steps 3 and 4, from wherever a kill left them."""
        listing = self._complete / _TO_REMOVE
        if listing.exists():
            listed = json.loads(listing.read_bytes())
            if after_a_kill:
                # An earlier release listed the names alone.
                listed = dict.fromkeys(listed) if isinstance(listed, list) else listed
                self._require_unchanged(listed, {})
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
        fixed = "|".join(map(re.escape, (_TO_REMOVE, CHECKSUMS)))
        own_file = re.compile(rf"{self._output.draft_files}|\..+\.tmp|{fixed}")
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


def listed_checksums(folder: Path) -> Checksums:
    """Return what the folder's list of checksums says, or nothing if it has none."""
    if not (folder / CHECKSUMS).is_file():
        return {}
    text = (folder / CHECKSUMS).read_text("utf-8", "replace")
    return {name: sha256 for sha256, name in _LISTED.findall(text)}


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
