"""JSON and JSON Lines as people save them: any line ends, a BOM, UTF-16, blank lines, gzip."""

import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import islice
from os import PathLike
from typing import IO, Any

from reconbench.errors import InputError
from reconbench.storage.byte_order import marked_wide_encoding

StrPath = str | PathLike[str]

# A period or a model's reply may be of any length, so a line that starts as an object has no
# limit. For any other, this one keeps a file that is not JSON Lines from filling the memory.
MAX_LINE = 64 * 2**20
_OBJECT_START = re.compile(r'[\s\ufeff]*\{\s*"')
_PIECES_AT_ONCE = 2**13

_JSON_NAMES = {
    dict: "an object",
    list: "a list",
    str: "text",
    int: "a number",
    float: "a number",
    bool: "true or false",
    type(None): "null",
}


def kind_of(value: object) -> str:
    """What a value is, in JSON's terms, for error messages."""
    return _JSON_NAMES.get(type(value), type(value).__name__)


@contextmanager
def open_text(path: StrPath) -> Iterator[IO[str]]:
    try:
        with ExitStack() as stack:
            raw: Any = stack.enter_context(open(path, "rb", buffering=2**16))
            if raw.peek(2).startswith(b"\x1f\x8b"):
                raw = stack.enter_context(gzip.GzipFile(fileobj=raw))
            encoding = marked_wide_encoding(raw.peek(4)) or "utf-8"
            # Undecodable bytes become surrogates, so that the error can name their line.
            yield stack.enter_context(io.TextIOWrapper(raw, encoding, "surrogateescape"))
    except FileNotFoundError:
        raise InputError("no such file", path) from None
    except IsADirectoryError:
        raise InputError("this is a folder, and a file is needed", path) from None
    except UnicodeError:
        raise InputError("the text does not follow its byte order mark", path) from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"the gzip data is damaged or cut short ({error})", path) from None
    except OSError as error:
        raise InputError(f"can't be read: {error.strerror or error}", path) from None


def read_lines(path: StrPath) -> Iterator[tuple[int, str]]:
    """Yield each line that is not blank, with its number."""
    with open_text(path) as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE), ""), 1):
            if len(line) == MAX_LINE and not line.endswith("\n"):
                if not _OBJECT_START.match(line):
                    cause = f"not JSON Lines: the line is over {MAX_LINE >> 20} MB, and no object"
                    raise InputError(cause, path, number)
                line += file.readline()
            # Files that were joined with `cat` keep a mark at the start of each part.
            if line := line.lstrip("\ufeff").strip():
                yield number, line


def _decode(text: str, path: StrPath, first_line: int) -> Any:
    try:
        if not text.isascii():
            text.encode("utf-8")
        return json.loads(text)
    except UnicodeEncodeError as error:
        line = first_line + text.count("\n", 0, error.start)
        byte = ord(text[error.start]) & 0xFF
        raise InputError(f"not UTF-8 (byte 0x{byte:02x}); save it as UTF-8", path, line) from None
    except json.JSONDecodeError as error:
        cause = f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
        raise InputError(cause, path, first_line + error.lineno - 1) from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply", path, first_line) from None
    except ValueError:
        raise InputError("a number has too many digits", path, first_line) from None


def parse_row(line: str, path: StrPath, number: int) -> dict[str, Any]:
    """The object on one line."""
    if line in ("[", "{", "[{"):
        cause = "not JSON Lines: each line must hold one whole object, with no list around them"
        raise InputError(cause, path, number)
    row = _decode(line, path, number)
    if not isinstance(row, dict):
        raise InputError(f"each line must hold one JSON object, not {kind_of(row)}", path, number)
    return row


def read_rows(path: StrPath) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield (line number, object) for each row of a JSON Lines file."""
    for number, line in read_lines(path):
        yield number, parse_row(line, path, number)


def read_object(path: StrPath) -> dict[str, Any]:
    """The one object of a JSON file."""
    with open_text(path) as file:
        value = _decode(file.read().lstrip("\ufeff"), path, 1)
    if not isinstance(value, dict):
        raise InputError(f"the file must hold one JSON object, not {kind_of(value)}", path)
    return value


def encode_object(value: Mapping[str, Any]) -> bytes:
    """The bytes of a JSON file that we save. ASCII reads the same under any default encoding."""
    return (json.dumps(value, indent=1) + "\n").encode("ascii")


def object_pieces(value: object) -> Iterator[str]:
    """The text of `encode_object` in pieces, so that a large result is never held twice."""
    tokens = json.JSONEncoder(indent=1, allow_nan=False).iterencode(value)
    while piece := "".join(islice(tokens, _PIECES_AT_ONCE)):
        yield piece
    yield "\n"
