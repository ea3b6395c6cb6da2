"""Reads JSON and JSON Lines with any line ends, blank lines or gzip, and writes JSON files."""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from os import PathLike
from typing import Any

from reconbench.errors import InputError
from reconbench.storage.text import read_pieces, read_text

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
    """Say what a value is in JSON's terms, for an error message."""
    return _JSON_NAMES.get(type(value), type(value).__name__)


def read_lines(path: StrPath) -> Iterator[tuple[int, str]]:
    """Yield each line that is not blank, with its number."""
    number = size = 0
    unfinished: list[str] = []
    for piece in chain(read_pieces(path), ["\n"]):
        *lines, rest = piece.split("\n")
        if lines:
            lines[0] = "".join([*unfinished, lines[0]])
            unfinished, size = [], 0
        for line in lines:
            number += 1
            # Files that were joined with `cat` keep a mark at the start of each part.
            if line := line.lstrip("\ufeff").strip():
                yield number, line
        unfinished.append(rest)
        size += len(rest)
        if size - len(rest) < MAX_LINE <= size and not _OBJECT_START.match("".join(unfinished)):
            cause = f"not JSON Lines: the line is over {MAX_LINE >> 20} MB, and no object"
            raise InputError(cause, path, number + 1)


def _parsed(text: str, path: StrPath, first_line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        cause = f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
        raise InputError(cause, path, first_line + error.lineno - 1) from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply", path, first_line) from None
    except ValueError:
        raise InputError("a number has too many digits", path, first_line) from None


def parse_row(line: str, path: StrPath, number: int) -> dict[str, Any]:
    """Return the object on one line."""
    if line in ("[", "{", "[{"):
        cause = "not JSON Lines: each line must hold one whole object, with no list around them"
        raise InputError(cause, path, number)
    row = _parsed(line, path, number)
    if not isinstance(row, dict):
        raise InputError(f"each line must hold one JSON object, not {kind_of(row)}", path, number)
    return row


def read_rows(path: StrPath) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield (line number, object) for each row of a JSON Lines file."""
    for number, line in read_lines(path):
        yield number, parse_row(line, path, number)


def read_object(path: StrPath) -> dict[str, Any]:
    """Return the one object of a JSON file."""
    value = _parsed(read_text(path), path, 1)
    if not isinstance(value, dict):
        raise InputError(f"the file must hold one JSON object, not {kind_of(value)}", path)
    return value


def encode_object(value: Mapping[str, Any]) -> bytes:
    """Return the bytes of a JSON file. They are ASCII, which any default encoding reads alike."""
    return (json.dumps(value, indent=1) + "\n").encode("ascii")


def object_pieces(value: object) -> Iterator[str]:
    """Yield the text of `encode_object` in pieces, so that a large result is never held twice."""
    tokens = json.JSONEncoder(indent=1, allow_nan=False).iterencode(value)
    while piece := "".join(islice(tokens, _PIECES_AT_ONCE)):
        yield piece
    yield "\n"
