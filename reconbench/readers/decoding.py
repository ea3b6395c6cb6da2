"""From a file's bytes to its text."""

import codecs
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

from reconbench.errors import InputError
from reconbench.storage.byte_order import marked_wide_encoding

StrPath = str | os.PathLike[str]

LARGEST_FILE = 256 * 2**20

_NOT_TEXT = {
    b"PK\x03\x04": "an archive or an office document other than .xlsx; save the table as CSV",
    b"\xd0\xcf\x11\xe0": "an old Excel workbook, or one with a password; save it as .xlsx or CSV",
    b"\x1f\x8b": "compressed with gzip; unpack it first",
    b"%PDF": "a PDF; ask the bank for MT940 or camt.053",
}
_DECLARED = re.compile(rb"""\s*<\?xml[^>]*encoding\s*=\s*["']([\w.-]{1,40})["']""")
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")
# Windows-1252 is Latin-1 with letters in place of most control codes.
_WINDOWS_1252 = [bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256)]


@contextmanager
def errors_in(path: StrPath) -> Iterator[None]:
    """Name the file in any InputError that does not name one yet."""
    try:
        yield
    except InputError as error:
        raise InputError(error.cause, error.path or path, error.line) from None


def read_bytes(path: StrPath) -> bytes:
    too_large = f"the file is larger than the limit of {LARGEST_FILE // 2**20} MiB; split it"
    try:
        with open(path, "rb") as file:
            size = os.fstat(file.fileno()).st_size
            if size > LARGEST_FILE:
                raise InputError(too_large, path)
            data = file.read() if size else file.read(LARGEST_FILE + 1)  # A pipe tells no size.
    except OSError as error:
        raise InputError(f"the file can't be read: {error.strerror}", path) from None
    if len(data) > LARGEST_FILE:
        raise InputError(too_large, path)
    return data


def read_text(path: StrPath, encoding: str | None = None) -> str:
    with errors_in(path):
        return decoded_text(read_bytes(path), encoding)


def decoded_text(data: bytes, encoding: str | None) -> str:
    for start, kind in _NOT_TEXT.items():
        if data.startswith(start):
            raise InputError(f"the file is {kind}")
    text = _decoded(data, encoding or _wide_encoding(data))
    del data
    text = text.lstrip("\ufeff").rstrip("\x00\x1a")  # Padding, and the end-of-file mark of DOS.
    if not text or text.isspace():
        raise InputError("the file is empty")
    return text


def _wide_encoding(data: bytes) -> str | None:
    if encoding := marked_wide_encoding(data):
        return encoding
    even, odd = data[0:400:2].count(0), data[1:400:2].count(0)
    if max(even, odd) > len(data[:400]) // 4 and min(even, odd) * 10 < max(even, odd):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _decoded(data: bytes, encoding: str | None) -> str:
    if encoding is None:
        # A byte order mark would make Python hold every character of the text in two bytes.
        return _guessed(data.removeprefix(codecs.BOM_UTF8))
    try:
        return data.decode(encoding)
    except LookupError:
        raise InputError(f"there is no text encoding called {encoding!r}") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"the text is not {encoding}; see --encoding", line=line) from None


def _guessed(data: bytes) -> str:
    """Text in another encoding is hardly ever valid UTF-8, so that goes first."""
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        pass
    if declared := _DECLARED.match(data):
        try:
            name = codecs.lookup(declared[1].decode("ascii")).name
            if name != "iso8859-1" and not name.startswith("utf"):
                return data.decode(name)
        except (LookupError, UnicodeError):
            pass
    # Byte by byte, since files joined together can be part UTF-8 and part Windows-1252.
    text = data.decode("utf-8", "surrogateescape")
    return _ESCAPED_BYTE.sub(lambda found: _WINDOWS_1252[ord(found[0]) - 0xDC00], text)
