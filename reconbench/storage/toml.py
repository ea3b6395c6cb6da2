"""Reads TOML with any line ends, and finds the line on which a key stands."""

import re
import tomllib
from collections.abc import Sequence
from typing import Any

from reconbench.errors import InputError, errors_in
from reconbench.storage.jsonl import StrPath
from reconbench.storage.text import decode


def parse_toml(data: bytes, path: StrPath) -> tuple[dict[str, Any], str]:
    """Return a file's content, and its text for `line_of`."""
    with errors_in(path):
        text = re.sub(r"\r\n?", "\n", decode(data))
    try:
        return tomllib.loads(text), text
    except (ValueError, RecursionError) as error:
        cause, _, place = str(error).partition(" (at ")
        line = re.search(r"line (\d+)", place)
        number = int(line[1]) if line else text.rstrip("\n").count("\n") + 1
        raise InputError(f"is not valid TOML: {cause}", path, number) from None


def line_of(text: str, keys: Sequence[str]) -> int | None:
    """Find a key's line. tomllib keeps no positions, so each key is sought below the last."""
    lines, found = text.split("\n"), None
    for key in keys:
        pattern = re.compile(rf"""^[^#]*(?<![\w-]){re.escape(key)}["']?\s*[=\].]""")
        numbers = range(found or 1, len(lines) + 1)
        found = next((number for number in numbers if pattern.match(lines[number - 1])), found)
    return found
