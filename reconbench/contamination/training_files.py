"""Reads training data in pieces that workers decode on their own, and finds a row's text."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from reconbench.contamination.text import unescaped
from reconbench.errors import InputError
from reconbench.storage import jsonl, parquet
from reconbench.storage.manifest import MANIFEST, UNFINISHED
from reconbench.storage.tasks import EXPORT_RECORD, export_views, split_files, task_files
from reconbench.storage.text import read_pieces

PIECE_ROWS = 500
_PIECE_CHARACTERS = 8 << 20
_ROWS = (".jsonl", ".ndjson", ".parquet")
_TEXT = (".txt", ".md", ".csv", ".tsv", ".xml", ".sta", ".json")
# A text file is searched in parts, which overlap by more than a pair task is long.
_PART, _OVERLAP = 4 << 20, 1 << 16


@dataclass(frozen=True)
class Piece:
    """Numbered rows of one file, or of a caller's list: JSON text, or what is decoded already."""

    path: Path | None
    numbered: list[tuple[int, Any]]
    name: str = ""

    def rows(self) -> Iterator[tuple[int, Any]]:
        for number, row in self.numbered:
            yield number, _decoded(row, self.path or "", number) if isinstance(row, str) else row


class TrainingFiles(NamedTuple):
    searched: list[Path]
    passed_over: list[Path]


def is_dataset(path: Path) -> bool:
    """Tell whether reconbench wrote a folder. Other tools write a manifest.json too."""
    if not (path / MANIFEST).exists():
        return (path / UNFINISHED).exists()
    return bool(split_files(path, "jsonl") or export_views(path)) or _is_our_manifest(
        path / MANIFEST
    )


def _is_our_manifest(file: Path) -> bool:
    with suppress(InputError):
        return {"seed", "recipe", "shards"} <= jsonl.read_object(file).keys()
    return False


def training_files(path: Path) -> TrainingFiles:
    """List one file, a dataset's train split, or all that can be searched under a folder."""
    if not path.is_dir() or is_dataset(path):
        return TrainingFiles(task_files(path, "train"), [])
    found = TrainingFiles([], [])
    for file in sorted(_files_under(path)):
        if file.name not in (EXPORT_RECORD, MANIFEST):
            is_known = _suffix(file) in _ROWS + _TEXT and file.is_file()
            (found.searched if is_known else found.passed_over).append(file)
    if not found.searched:
        raise InputError(f"the folder holds no file that ends in {', '.join(_ROWS + _TEXT)}", path)
    return found


def _files_under(top: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> NoReturn:
        raise InputError(f"can't be read: {error.strerror}", error.filename)

    visited = set()
    for name, folders, files in os.walk(top, onerror=refuse, followlinks=True):
        folder = Path(name)
        if (real := folder.resolve()) in visited:
            folders.clear()
            continue
        visited.add(real)
        if is_dataset(folder):
            task_files(folder)  # Refuses shards that are cut or missing.
        # Hidden entries are a tool's own, such as .git.
        folders[:] = sorted(one for one in folders if not one.startswith("."))
        yield from (folder / one for one in files if not one.startswith("."))


def _suffix(file: Path) -> str:
    return Path(file.name.lower().removesuffix(".gz")).suffix


def pieces(
    files: Sequence[Path],
    columns: Sequence[str] | None = None,
    *,
    under: Path | None = None,
    any_text: bool = False,
) -> Iterator[Piece]:
    """Yield the files' rows in order, named by their place `under` a folder.

    Of a Parquet file only `columns` are read. With `any_text`, a file need not hold rows.
    """
    for path in files:
        rows: Iterable[tuple[int, Any]]
        if parquet.is_parquet(path):
            rows = parquet.read_rows(path, columns)
        elif any_text and _suffix(path) in _TEXT and not _starts_with_a_row(path):
            rows = _parts(path)
        else:
            rows = jsonl.read_lines(path)
        is_below = under is not None and under in path.parents
        yield from in_pieces(
            rows, path, path.relative_to(under or "").as_posix() if is_below else path.name
        )


def in_pieces(
    rows: Iterable[tuple[int, Any]], path: Path | None = None, name: str = "row"
) -> Iterator[Piece]:
    numbered: list[tuple[int, Any]] = []
    size = 0
    for number, row in rows:
        numbered.append((number, row))
        size += _characters(row)
        if len(numbered) == PIECE_ROWS or size > _PIECE_CHARACTERS:
            yield Piece(path, numbered, name)
            numbered, size = [], 0
    if numbered:
        yield Piece(path, numbered, name)


def _starts_with_a_row(path: Path) -> bool:
    """Tell JSON Lines from text, since it is often saved as .json or .txt."""
    if not path.is_file():
        return True
    with suppress(ValueError, RecursionError):
        _, line = next(jsonl.read_lines(path), (1, ""))
        return line.startswith("{") and isinstance(json.loads(line), dict)
    return False


def _parts(path: Path) -> Iterator[tuple[int, Any]]:
    """Yield a file's text as rows that are numbered by the line at which they start."""
    line, before = 1, ""
    for part in read_pieces(path, _PART):
        text = before + part
        if "\0" in text:
            raise InputError("not text, or UTF-16 without a byte order mark", path)
        yield line, {"text": text}
        before = text[-_OVERLAP:]
        line += text.count("\n") - before.count("\n")


def _characters(row: Any) -> int:
    if isinstance(row, str):
        return len(row)
    cells = (cell for value in row.values() for cell in (value if type(value) is list else [value]))
    return sum(len(cell) for cell in cells if isinstance(cell, str))


def _decoded(line: str, path: jsonl.StrPath, number: int) -> Any:
    # A training file's line may be a bare string, or a list of chat messages.
    if line[0] in '["':
        with suppress(ValueError, RecursionError):
            return json.loads(line)
    return jsonl.parse_row(line, path, number)


# A list of this many whole numbers is taken for token ids.
_FEWEST_TOKENS = 3
# Beside token ids, an id or a label is not the row's text.
_SHORTEST_TEXT = 100
_HAS_DIGIT = re.compile(r"\d").search


class RowText(NamedTuple):
    """`is_opaque`: the row's content is token ids or binary data, which can't be searched."""

    text: str
    is_opaque: bool


def text_of(row: Any) -> RowText:
    """Gather all that a row says, whatever its columns are called and however deep they nest."""
    parts: list[str] = []
    waiting, has_words, has_tokens, has_binary = [row], False, False, False
    while waiting:
        value = waiting.pop()
        if isinstance(value, bytes):
            has_binary |= b"\0" in value
            value = value.decode("utf-8", "replace")
        if isinstance(value, str):
            if "\\" in value and (inner := _json_in(value)) is not None:
                waiting.append(inner)
            else:
                parts.append(unescaped(value))
                has_words |= bool(value)
        elif isinstance(value, dict):
            waiting += reversed(value.values())
            # Such a key may be a reference, and not the name of a column.
            waiting += [key for key in value if isinstance(key, str) and _HAS_DIGIT(key)]
        elif isinstance(value, list | tuple):
            if len(value) >= _FEWEST_TOKENS and all(type(item) is int for item in value):
                has_tokens = True
            else:
                waiting += reversed(value)
        elif isinstance(value, int | float | Decimal) and not isinstance(value, bool):
            parts.append(str(value))
    text = "\n".join(parts) if has_words else ""
    return RowText(text, has_binary or (has_tokens and len(text) < _SHORTEST_TEXT))


def _json_in(cell: str) -> Any:
    """Read a cell that holds a list or an object as JSON. A ledger record stays text."""
    if cell[0] in "[{":
        with suppress(ValueError, RecursionError):
            if isinstance(value := json.loads(cell), list) or "references" not in value:
                return value
    return None
