"""Report files, which replace only an earlier report of their own sort."""

import codecs
import errno
import mmap
import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from reconbench.errors import InputError
from reconbench.storage.atomic import is_stream, open_for_replace
from reconbench.storage.jsonl import StrPath, read_object
from reconbench.storage.manifest import MANIFEST

_HEAD = 4096


@dataclass(frozen=True)
class ReportFile:
    """A kind of report, known by how its file starts and by marks that stand anywhere in it."""

    name: str
    start: bytes
    marks: tuple[bytes, ...] = ()

    @classmethod
    def json(cls, name: str, first_key: str, *other_keys: str) -> "ReportFile":
        start = rb'\s*\{\s*"%b"\s*:' % re.escape(first_key).encode()
        return cls(name, start, tuple(f'"{key}":'.encode() for key in other_keys))

    @classmethod
    def csv(cls, name: str, *first_columns: str) -> "ReportFile":
        cells = b",".join(b'"?%b"?' % re.escape(column).encode() for column in first_columns)
        return cls(name, cells + rb"[,\r\n]")

    @classmethod
    def html(cls, name: str, mark: str) -> "ReportFile":
        """Describe a page by `mark`: markup that only it has, such as its generator tag."""
        return cls(name, rb"(?i)\s*<!doctype html", (mark.encode(),))

    def check(self, path: StrPath) -> None:
        """Refuse a path that the report can't or mustn't be saved at. Call it before the work."""
        try:
            found = os.stat(path)
        except FileNotFoundError:
            _check_folder(path)
            return
        except OSError as error:
            loop = error.errno == errno.ELOOP
            cause = "its symbolic links go round in a loop" if loop else error.strerror
            raise InputError(f"can't be written: {cause}", path) from None
        if stat.S_ISDIR(found.st_mode):
            raise InputError("this is a folder, and a file name is needed", path)
        if is_stream(path):
            return
        if found.st_size and not self._is_at(path):
            cause = f"this file is not a {self.name}, and is left alone; choose another name"
            raise InputError(cause, path)
        _check_folder(path)

    @contextmanager
    def open(self, path: StrPath) -> Iterator[BinaryIO]:
        """Yield a file that takes the place of `path` when the block ends well."""
        # Again, since another file may have come there while the work ran.
        self.check(path)
        with open_for_replace(path) as file:
            yield file

    def save(self, path: StrPath, data: bytes) -> None:
        with self.open(path) as file:
            file.write(data)

    def _is_at(self, path: StrPath) -> bool:
        with open(path, "rb") as file:
            head = file.read(_HEAD)
            if len(head) < _HEAD and not head.strip():
                return True
            if not re.match(self.start, head.removeprefix(codecs.BOM_UTF8)):
                return False
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
                return all(content.find(mark) >= 0 for mark in self.marks)


def _check_folder(path: StrPath) -> None:
    """Refuse a path unless the nearest folder above it that exists may be written to."""
    above = next((one for one in Path(os.path.realpath(path)).parents if one.exists()), None)
    if above is None or not (above.is_dir() and os.access(above, os.W_OK)):
        raise InputError("can't be written: it is not in a folder that you may write to", path)


VERIFICATION = ReportFile.json("verification report", "ok", "agreed", "messages_validated")
CONTAMINATION = ReportFile.json("contamination report", "format_version", "leaks", "histogram")

_USUAL_NAMES = {"verification.json": VERIFICATION, "contamination.json": CONTAMINATION}


def stale_reports(folder: Path, draft: Path) -> Iterator[str]:
    """Name the reports on the tasks in `folder` that would pass for ones on those in `draft`."""
    old, new = folder / MANIFEST, draft / MANIFEST
    if not old.is_file():
        return
    with suppress(InputError):
        if read_object(old) == read_object(new):
            return
    for name, report in _USUAL_NAMES.items():
        with suppress(InputError):  # The file is the user's own.
            report.check(folder / name)
            yield name
