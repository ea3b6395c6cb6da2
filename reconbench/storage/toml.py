"""TOML as people save it, and the line that a key stands on."""

import codecs
import re
import tomllib
from collections.abc import Sequence
from typing import Any

from reconbench.errors import InputError
from reconbench.storage.jsonl import StrPath


def parse_toml(data: bytes, path: StrPath) -> tuple[dict[str, Any], str]:
    """A file's content, and its text for `line_of`. It may have a BOM and any line ends."""
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = re.sub(r"\r\n?", "\n", data.decode("utf-16" if is_wide else "utf-8-sig"))
    except UnicodeDecodeError as error:
        raise InputError("is not UTF-8", path, data.count(b"\n", 0, error.start) + 1) from None
    try:
        return tomllib.loads(text), text
    except (ValueError, RecursionError) as error:
        cause, _, place = str(error).partition(" (at ")
        line = re.search(r"line (\d+)", place)
        number = int(line[1]) if line else text.rstrip("\n").count("\n") + 1
        raise InputError(f"is not valid TOML: {cause}", path, number) from None


def line_of(text: str, keys: Sequence[str]) -> int | None:
    """tomllib keeps no positions, so each key is looked for below the one before it."""
    lines, found = text.split("\n"), None
    for key in keys:
        pattern = re.compile(rf"""^[^#]*(?<![\w-]){re.escape(key)}["']?\s*[=\].]""")
        numbers = range(found or 1, len(lines) + 1)
        found = next((number for number in numbers if pattern.match(lines[number - 1])), found)
    return found
