"""Write one file so that it holds the old content or the new, and lock out other runs."""

import errno
import os
import shutil
import stat
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from reconbench.errors import InputError
from reconbench.storage.jsonl import StrPath


def resolved(path: StrPath) -> Path:
    """Return the absolute path with its links followed. A loop among them is bad input."""
    try:
        os.stat(path)
    except OSError as error:
        if error.errno == errno.ELOOP:
            raise InputError("its symbolic links go round in a loop", path) from None
    return Path(os.path.realpath(path))


def _own_output(path: StrPath) -> int | None:
    """Return the descriptor of standard output or error, if `path` leads to the same place."""
    # By name too, since macOS gives these a device of their own.
    for descriptor, name in ((1, "/dev/stdout"), (2, "/dev/stderr")):
        with suppress(OSError):
            found = os.stat(path)
            is_same = found.st_ino and os.path.samestat(found, os.fstat(descriptor))
            if is_same or os.fspath(path) == name:
                return descriptor
    return None


def is_stream(path: StrPath) -> bool:
    """Tell whether a path is a pipe, a device or our own output, which is never replaced."""
    return not stat.S_ISREG(os.stat(path).st_mode) or _own_output(path) is not None


@contextmanager
def os_errors_in(path: StrPath, draft: Path | None = None) -> Iterator[None]:
    """Name `path` in an OSError that names no file, as a full disk's, or that names its draft."""
    try:
        yield
    except OSError as error:
        named = Path(error.filename) if isinstance(error.filename, str) else None
        if draft and named and named.is_relative_to(draft):
            path = Path(path, named.relative_to(draft))
        elif error.filename is not None or not error.errno:
            raise
        raise OSError(error.errno, os.strerror(error.errno or 0), os.fspath(path)) from None


@contextmanager
def open_for_replace(path: StrPath) -> Iterator[BinaryIO]:
    """Yield a file that takes the place of `path` when the block ends well.

    It asks no questions. Where a user's file may lie, go through reports.py or folders.py.
    """
    target = Path(path)
    if target.is_dir():
        raise InputError("this is a folder, and a file name is needed", path)
    if target.exists() and is_stream(target):
        # Opening /dev/stdout anew would cut a file that the shell appends to.
        own = _own_output(target)
        with os_errors_in(path), open(os.dup(own) if own else target, "wb") as stream:
            yield stream
        return
    target = resolved(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name[:100]}.{uuid.uuid4().hex[:12]}.tmp")
    try:
        with os_errors_in(path, draft):
            with draft.open("xb", buffering=2**20) as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def write_bytes(path: StrPath, data: bytes) -> None:
    """Write a whole file, making its folder if need be."""
    with open_for_replace(path) as file:
        file.write(data)


def append_line(path: Path, line: bytes) -> None:
    """Add a line to a file, whole or not at all, so that the next is not glued to half of it."""
    with os_errors_in(path), path.open("ab", buffering=0) as file:
        size, rest = os.fstat(file.fileno()).st_size, memoryview(line)
        try:
            while rest:
                rest = rest[file.write(rest) :]
            os.fsync(file.fileno())
        except OSError:
            file.truncate(size)
            raise


@contextmanager
def exclusive(lock: Path, target: Path) -> Iterator[None]:
    """Hold the file `lock` while writing `target`, or refuse at once if another run holds it.

    The operating system releases the lock when its process ends, however it ends.
    """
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
