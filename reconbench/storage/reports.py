"""Single output files, which carry their own checksum and are replaced only while it holds.

The checksum stands at the file's end, where other programs take no harm from it, and so it goes
wherever the file is copied. A folder of output lists its checksums instead: see folders.py.
"""

import errno
import hashlib
import os
import re
import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from reconbench.errors import InputError
from reconbench.storage.atomic import is_stream, open_for_replace
from reconbench.storage.jsonl import StrPath
from reconbench.storage.manifest import MANIFEST
from reconbench.storage.runs import RECORD
from reconbench.storage.tasks import EXPORT_RECORD

_DIGITS = 16
_BLANKS = str.maketrans("01", " \t")
_JSON_ENDING = re.compile(rb"[ \t]{%d}(?=\n\Z)" % (4 * _DIGITS))
_ROW_END = re.compile(r"\r?\n")


def not_as_written(path: StrPath, what: str) -> InputError:
    """Return the error for a file that a command would have to replace or delete, and may not."""
    return InputError(
        f"this is not {what} as reconbench wrote it, so it may hold your work, and is left alone. "
        "Move or delete it, or write somewhere else",
        path,
    )


@dataclass(frozen=True)
class ReportFile:
    """One sort of file, such as "a check report". It replaces only an unedited one of its sort.

    The name goes into the checksum, so a new name disowns the files that users have.
    """

    name: str
    # "json" is also for JSON Lines, and "html" for Markdown.
    format: Literal["json", "csv", "html"]

    def check(self, path: StrPath, inputs: Iterable[StrPath | None] = ()) -> None:
        """Refuse a path that the file can't or mustn't be saved at. Call it before the work.

        `inputs` are the files and folders that the command reads.
        """
        try:
            found = os.stat(path)
        except FileNotFoundError:
            found = None
        except OSError as error:
            loop = error.errno == errno.ELOOP
            cause = "its symbolic links go round in a loop" if loop else error.strerror
            raise InputError(f"can't be written: {cause}", path) from None
        if found and stat.S_ISDIR(found.st_mode):
            raise InputError("this is a folder, and a file name is needed", path)
        if found and is_stream(path):
            return
        for source in filter(None, inputs):
            _refuse_input(path, Path(source))
        if found and found.st_size and not self.is_at(path):
            raise not_as_written(path, self.name)
        above = next((one for one in Path(os.path.realpath(path)).parents if one.exists()), None)
        if above is None or not (above.is_dir() and os.access(above, os.W_OK)):
            raise InputError("can't be written: it is not in a folder that you may write to", path)

    def save(self, path: StrPath, pieces: Iterable[str]) -> None:
        """Write the text as UTF-8. Each piece of a CSV must hold whole rows, the header first."""
        # Again, since the file may have been edited while the work ran.
        self.check(path)
        is_file = not (os.path.exists(path) and is_stream(path))
        with open_for_replace(path) as file:
            file.writelines(self.encode(pieces) if is_file else map(_utf8, pieces))

    def encode(self, pieces: Iterable[str]) -> Iterator[bytes]:
        """Yield the file's bytes, with the checksum on its last line."""
        pieces = _without_last_line_end(pieces)
        digest = hashlib.sha256(self.name.encode())
        for data in map(_utf8, _with_column(pieces) if self.format == "csv" else pieces):
            digest.update(data)
            yield data
        yield self._ending(digest.hexdigest())

    def is_at(self, path: StrPath) -> bool:
        """Tell whether a file is, byte for byte, one of this sort that `save` wrote."""
        if not os.path.isfile(path):
            return False
        digest = hashlib.sha256(self.name.encode())
        left = os.path.getsize(path) - len(self._ending(digest.hexdigest()))
        with open(path, "rb") as file:
            while left > 0 and (data := file.read(min(left, 2**20))):
                digest.update(data)
                left -= len(data)
            return file.read() == self._ending(digest.hexdigest())

    def _ending(self, sha256: str) -> bytes:
        checksum = sha256[:_DIGITS]
        endings = {
            # JSON has no comments, and a key would change the data. Blanks change nothing.
            "json": f"{int(checksum, 16):0{4 * _DIGITS}b}\n".translate(_BLANKS),
            "csv": f',"reconbench {checksum}"\r\n',
            "html": f"\n<!-- checksum: reconbench {checksum} -->\n",
        }
        return endings[self.format].encode("ascii")


VERIFICATION = ReportFile("a verification report", "json")
CONTAMINATION = ReportFile("a contamination report", "json")


def without_checksum(data: bytes) -> bytes:
    """Return a JSON file's bytes as they were before `save` added the checksum."""
    return _JSON_ENDING.sub(b"", data)


def _utf8(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")


def _without_last_line_end(pieces: Iterable[str]) -> Iterator[str]:
    held = ""
    for piece in filter(None, pieces):
        yield held
        held = piece
    yield held.removesuffix("\n").removesuffix("\r")


def _with_column(pieces: Iterable[str]) -> Iterator[str]:
    """Add the column `checksum` to a CSV. Its cell in the last row is still to come."""
    cell = "checksum"
    for piece in pieces:
        # Every second part lies outside the quotes, where a line end is the end of a row.
        parts = piece.split('"')
        for place in range(0, len(parts), 2):
            if "\n" in parts[place]:
                *rows, rest = _ROW_END.split(parts[place])
                ended = "".join(f'{row},"{"" if n else cell}"\r\n' for n, row in enumerate(rows))
                parts[place], cell = ended + rest, ""
        yield '"'.join(parts)


def _refuse_input(path: StrPath, source: Path) -> None:
    """Refuse a path that is an input by any name or link, or that the next run would read."""
    exists, files = os.path.exists(path), [source]
    # Of a dataset, an export or a run, only files of fixed names are read.
    records = (source / name for name in (MANIFEST, EXPORT_RECORD, RECORD))
    if source.is_dir() and not any(map(os.path.isfile, records)):
        above = filter(os.path.exists, Path(os.path.realpath(path)).parents)
        if any(map(source.samefile, above)):
            raise InputError(f"this lies in {source}, which is an input; write outside it", path)
        files = list(source.rglob("*")) if exists else []
    if exists and any(os.path.exists(file) and os.path.samefile(file, path) for file in files):
        raise InputError("this is one of the command's inputs; choose another name", path)
