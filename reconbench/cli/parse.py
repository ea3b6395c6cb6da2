from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from reconbench.cli.entry_tables import ENTRY_HEADER, Streamed, clipped, entry_row, say_long_table
from reconbench.cli.reading_options import reading_options, say_warnings
from reconbench.terminal import json_option, printable, say, say_json

if TYPE_CHECKING:
    from reconbench.bank_files.parsing import Parsing
    from reconbench.readers.records import Message


@click.command("parse")
@click.argument(
    "files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@click.option(
    "--xsd-dir",
    type=click.Path(path_type=Path, exists=True, file_okay=False),
    help="Validate XML against the official schemas in this folder; exit 1 if it is invalid.",
)
@reading_options
@json_option
def command(files: tuple[Path, ...], xsd_dir: Path | None, as_json: bool, **options: Any) -> None:
    """Print the entries of bank files, or of a folder or a ZIP of them.

    Reads MT940, MT942, MT950, MT900, MT910, MT103, MT202, MT300, camt.052, camt.053, camt.054,
    pacs.008, pacs.009, pain.001, and the tables of banks and ledgers, as CSV or .xlsx. The content
    tells the format.
    """
    from reconbench.bank_files.parsing import read_for_parsing
    from reconbench.readers.options import ReadingOptions
    from reconbench.readers.packed import Room

    parsed = read_for_parsing(files, xsd_dir, ReadingOptions(**options), Room.tight())
    if as_json:
        say_json(_as_json(parsed))
    else:
        _say_messages(parsed)
    say_warnings(parsed.warnings)
    for problem in parsed.problems:
        place = f"{files[0]}, " if parsed.is_one_file else ""
        say(printable(f"Invalid: {place}{problem}"), err=True)
    if parsed.problems:
        raise SystemExit(1)


def _count(parsed: "Parsing") -> int:
    return sum(len(message.records) for message in parsed.messages)


def _as_json(parsed: "Parsing") -> dict[str, Any]:
    """What the function `parse` returns."""
    from reconbench.bank_files.parsing import entry_shown, summary

    def streamed(message: "Message") -> Iterator[dict[str, Any]]:
        for record in message.records:
            yield entry_shown(record, message, Streamed.of)

    entries = (entry for message in parsed.messages for entry in streamed(message))
    summaries = (summary(message, Streamed.of) for message in parsed.messages)
    return {
        "entries": Streamed(entries, _count(parsed)),
        "messages": Streamed(summaries, len(parsed.messages)),
        "warnings": parsed.warnings,
        "problems": parsed.problems,
    }


def _rows(message: "Message") -> Iterator[list[object]]:
    from reconbench.bank_files.parsing import entry_shown

    for record in message.records:
        entry = entry_shown(record, message, Streamed.of)
        yield entry_row(record["line"], entry)
        yield from (entry_row("  +", each) for each in entry["transactions"])


def _say_messages(parsed: "Parsing") -> None:
    for message in parsed.messages:
        facts = [
            f"{key.replace('_', ' ')} {clipped(value, 40)}"
            for key in ("reference", "account", "opening_balance", "closing_balance")
            if (value := getattr(message, key))
        ]
        place = "" if parsed.is_one_file else f"{message.file}: "
        say(printable(place + ", ".join([message.type, *facts])))
        if message.records:
            say_long_table(ENTRY_HEADER, _rows(message))
        say()
    say(f"Entries: {_count(parsed):,}")
