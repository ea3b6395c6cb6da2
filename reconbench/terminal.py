"""Output that every command shares. Text from a user's file never steers the terminal."""

import csv
import io
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import click

from reconbench.storage.jsonl import object_pieces

# C0 and C1 controls, line separators, direction overrides and lone surrogates.
_UNSAFE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
_ROWS_AT_ONCE = 500

jobs_option = click.option(
    "--jobs", type=click.IntRange(min=1), help="Processes.  [default: every core]"
)
json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON object and nothing else."
)


@dataclass(frozen=True)
class Printing:
    """A kind's `printing` part. Each function prints what is the kind's own in a result."""

    score: Callable[[Any], None]
    comparison: Callable[[Any], None]
    # Prints the whole result of `show`.
    task: Callable[[Any], None]


def printable(text: str, *, keep_newlines: bool = False) -> str:
    """Spell out control characters, as `\\x1b`."""
    if keep_newlines:
        return "\n".join(map(printable, text.replace("\r\n", "\n").split("\n")))
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def say(text: str = "", *, err: bool = False) -> None:
    """Print a line, spelling out control characters and any that the stream can't encode."""
    encoding = getattr(sys.stderr if err else sys.stdout, "encoding", None) or "utf-8"
    safe = printable(text, keep_newlines=True)
    click.echo(safe.encode(encoding, "backslashreplace").decode(encoding), err=err)


def say_json(result: Any) -> None:
    """Print a result of any size, a piece at a time."""
    for piece in object_pieces(result):
        click.echo(piece, nl=False)


def say_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    cells = [[printable(str(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    say("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells))


def csv_pieces(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    """Yield a CSV, some whole rows at a time."""
    remaining = chain([header], rows)
    while some := list(islice(remaining, _ROWS_AT_ONCE)):
        out = io.StringIO()
        # Quoted throughout, so that a spreadsheet that splits at semicolons finds no cell here.
        csv.writer(out, quoting=csv.QUOTE_ALL).writerows(some)
        yield out.getvalue()


def as_cell(text: str | None) -> str:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    text = printable(text or "")
    return "'" + text if text.lstrip().startswith(_FORMULA_STARTS) else text


def say_task_heading(task: Mapping[str, Any], *more_columns: str) -> None:
    """Print a task's id, and those of its short columns that have a value."""
    columns = ("split", "difficulty", *more_columns)
    facts = [f"{name} {task[name]}" for name in columns if task.get(name) is not None]
    say(printable(", ".join([f"Task {task['id']}", *facts])))


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a `progress(done, total)` callback that draws on standard error."""
    with ExitStack() as stack:
        bar = None

        def progress(done: int, total: int) -> None:
            nonlocal bar
            if bar is None:
                bar = stack.enter_context(
                    click.progressbar(length=total, label=label, file=sys.stderr, show_pos=True)
                )
            bar.update(done - bar.pos)

        yield progress
