"""Writes that leave either the old content or the new, never a part."""

import errno
import json
import os
import shutil
import stat
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from reconbench.errors import InputError
from reconbench.storage.jsonl import StrPath

# Starts the names of what `staged_folder` keeps beside or in its target.
_ASIDE = ".reconbench-"


def resolved(path: StrPath) -> Path:
    """The absolute path, with its symbolic links followed. A loop among them is bad input."""
    try:
        os.stat(path)
    except OSError as error:
        if error.errno == errno.ELOOP:
            raise InputError("its symbolic links go round in a loop", path) from None
    return Path(os.path.realpath(path))


def _own_output(path: StrPath) -> int | None:
    """The descriptor of standard output or error, if `path` leads to the same place."""
    # By name too, since macOS gives these a device of their own.
    for descriptor, name in ((1, "/dev/stdout"), (2, "/dev/stderr")):
        with suppress(OSError):
            found = os.stat(path)
            is_same = found.st_ino and os.path.samestat(found, os.fstat(descriptor))
            if is_same or os.fspath(path) == name:
                return descriptor
    return None


def is_stream(path: StrPath) -> bool:
    """A pipe, a device, or the file that our own output goes to: written to, never replaced."""
    return not stat.S_ISREG(os.stat(path).st_mode) or _own_output(path) is not None


@contextmanager
def open_for_replace(path: StrPath) -> Iterator[BinaryIO]:
    """Yield a file that takes the place of `path` when the block ends well."""
    target = Path(path)
    if target.is_dir():
        raise InputError("this is a folder, and a file name is needed", path)
    if target.exists() and is_stream(target):
        # Opening /dev/stdout anew would cut a file that the shell appends to.
        own = _own_output(target)
        with open(os.dup(own) if own else target, "wb") as stream:
            yield stream
        return
    target = resolved(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name[:100]}.{uuid.uuid4().hex[:12]}.tmp")
    try:
        with draft.open("xb", buffering=2**20) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        # A full disk names no file, and the draft's name would mean nothing to the user.
        if error.errno and error.filename in (None, str(draft)):
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None
        raise
    finally:
        draft.unlink(missing_ok=True)


def write_bytes(path: StrPath, data: bytes) -> None:
    """Write a whole file, making its folder if need be."""
    with open_for_replace(path) as file:
        file.write(data)


def _is_hidden(entry: Path) -> bool:
    return entry.name.startswith(".")


def _entries(folder: Path) -> list[Path]:
    return [entry for entry in sorted(folder.iterdir()) if not entry.name.startswith(_ASIDE)]


@contextmanager
def staged_folder(
    out: StrPath, *, ours: Callable[[Path], bool], keep: Callable[[Path], bool] = _is_hidden
) -> Iterator[Path]:
    """Yield an empty folder, whose content becomes that of `out` when the block ends well.

    A folder that is not empty is replaced only if `ours(out)`. Its top-level entries for which
    `keep` holds (by default the hidden ones, such as `.git`) stay, unless they are written anew.
    """
    target = resolved(out)
    if target.exists() and not target.is_dir():
        raise InputError("this is a file, and a folder is needed", out)
    target.parent.mkdir(parents=True, exist_ok=True)
    # Renaming the whole folder is one step, but it can't be done to a mount point, and it would
    # strand a shell that stands in the folder. There the entries are moved one by one.
    in_place = target.is_dir() and (
        os.path.ismount(target) or target == Path.cwd() or not os.access(target.parent, os.W_OK)
    )
    home = target if in_place else target.parent
    ends = ("new", "old", "plan", "lock")
    new, old, plan, lock = (home / f"{_ASIDE}{target.name}.{end}" for end in ends)

    with exclusive(lock, Path(out)):
        if old.exists():
            # An earlier run was killed while it swapped, so its new content is complete.
            if not plan.exists():
                _write_plan(plan, old, keep)
            _swap(target, new, old, in_place, plan)
        if target.exists() and _entries(target) and not ours(target):
            cause = "the folder holds other files, and is left alone; choose a new or empty one"
            raise InputError(cause, out)
        shutil.rmtree(new, ignore_errors=True)
        new.mkdir()
        try:
            yield new
        except BaseException:
            shutil.rmtree(new, ignore_errors=True)
            raise
        _write_plan(plan, target, keep)
        _swap(target, new, old, in_place, plan)


def _write_plan(plan: Path, folder: Path, keep: Callable[[Path], bool]) -> None:
    """Name the entries that go. After a kill, the next run could no longer tell them."""
    entries = _entries(folder) if folder.exists() else []
    plan.write_text(json.dumps([one.name for one in entries if not keep(one)]), encoding="ascii")


def _swap(target: Path, new: Path, old: Path, in_place: bool, plan: Path) -> None:
    """Move `target` to `old` and `new` to `target`. It can be run again after a kill."""
    dropped = set(json.loads(plan.read_bytes()))
    if in_place:
        old.mkdir(exist_ok=True)
        if new.exists():
            for entry in _entries(target):
                if entry.name in dropped and not os.path.lexists(old / entry.name):
                    entry.rename(old / entry.name)
            for entry in _entries(new):
                if os.path.lexists(target / entry.name):
                    (target / entry.name).rename(old / entry.name)
                entry.rename(target / entry.name)
            new.rmdir()
    elif new.exists():
        if target.exists():
            shutil.copymode(target, new)
            target.rename(old)
        new.rename(target)
    if old.exists():
        for entry in _entries(old):
            if entry.name not in dropped and not os.path.lexists(target / entry.name):
                entry.rename(target / entry.name)
        shutil.rmtree(old)
    plan.unlink()


@contextmanager
def exclusive(lock: Path, target: Path) -> Iterator[None]:
    """Hold the file `lock` while writing `target`; refuse at once if another run holds it."""
    # FileLock itself leaves its file behind, and may fall back on a lock that outlives a kill.
    from filelock import lock_descriptor

    while True:
        with lock.open("ab") as file:
            if not lock_descriptor(file.fileno(), blocking=False):
                cause = "another run is writing here; wait for it, or choose another folder"
                raise InputError(cause, target)
            # The last holder may have removed the file between our opening and locking it.
            try:
                if not os.path.samestat(os.fstat(file.fileno()), lock.stat()):
                    continue
            except FileNotFoundError:
                continue
            try:
                yield
            finally:
                # Windows removes no file that is open: not by us, and so not by the next holder.
                if sys.platform == "win32":
                    file.close()
                with suppress(OSError):
                    # We never write to it, so one with content is somebody else's.
                    if not lock.stat().st_size:
                        lock.unlink()
            return
