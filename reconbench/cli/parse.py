from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from reconbench.cli.terminal import json_option, printable, say, say_json, say_table

Command = TypeVar("Command", bound=Callable[..., Any])


def _columns(_context: click.Context, _option: Any, pairs: tuple[str, ...]) -> dict[str, str]:
    columns = {}
    for pair in pairs:
        ours, _, theirs = pair.partition("=")
        if not theirs:
            raise click.BadParameter(f"{pair!r} is not of the form amount=Betrag")
        columns[ours.strip()] = theirs
    return columns


def reading_options(command: Command) -> Command:
    """How to read a user's files, for `parse` and `check`."""
    for option in (
        click.option(
            "--encoding", help="Such as cp1250. By default Unicode, or else Windows-1252."
        ),
        click.option(
            "--date-order",
            type=click.Choice(["dmy", "mdy", "ymd"], case_sensitive=False),
            help="How a ledger table means 03/04/2025.",
        ),
        click.option(
            "--decimal",
            type=click.Choice(["point", "comma"], case_sensitive=False),
            help="A ledger table's decimal mark, which settles 1,234.",
        ),
        click.option(
            "--column",
            "columns",
            multiple=True,
            metavar="OURS=YOURS",
            callback=_columns,
            help="Map a ledger table's column, as in amount=Betrag. Repeat for more. "
            "debit (paid out) and credit (received) stand in for amount.",
        ),
    ):
        command = option(command)
    return command


def say_warnings(warnings: list[str]) -> None:
    for warning in warnings:
        say(printable(f"Warning: {warning}"), err=True)


def clipped(text: str | None, width: int) -> str:
    text = text or ""
    return text if len(text) <= width else text[: width - 3] + "..."


ENTRY_HEADER = ("line", "value date", "amount", "currency", "references", "party", "notes")


def entry_row(line: object, entry: dict[str, Any]) -> list[object]:
    notes = [flag for flag in ("reversal", "fee") if entry[flag]]
    if entry["status"] not in (None, "BOOK"):
        notes.append(clipped(entry["status"], 10))
    is_credit = entry["status"] and not (entry["amount"] or "").startswith("-")
    return [
        line,
        clipped(entry["value_date"], 20),
        entry["amount"] or "",
        clipped(entry["currency"], 10),
        clipped(", ".join(entry["references"]), 40),
        clipped(entry["payer"] if is_credit else entry["beneficiary"], 35),
        clipped(", ".join(filter(None, [*notes, entry["narrative"]])).replace("\n", " "), 50),
    ]


@click.command("parse")
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--xsd-dir",
    type=click.Path(path_type=Path, exists=True, file_okay=False),
    help="Validate XML against the official schemas in this folder; exit 1 if it is invalid.",
)
@reading_options
@json_option
def command(file: Path, as_json: bool, **options: Any) -> None:
    """Print the entries of a bank file.

    Reads MT940, MT942, MT950, MT900, MT910, MT103, MT202, MT300, camt.052, camt.053, camt.054,
    pacs.008, pacs.009 and ledger tables. The content tells the format.
    """
    from reconbench.verifier import parse

    parsed = parse(file, **options)
    if as_json:
        say_json(parsed)
    else:
        _say_messages(parsed)
    say_warnings(parsed["warnings"])
    for problem in parsed["problems"]:
        say(printable(f"Invalid: {file}, {problem}"), err=True)
    if parsed["problems"]:
        raise SystemExit(1)


def _say_messages(parsed: dict[str, Any]) -> None:
    entries = iter(parsed["entries"])
    for message in parsed["messages"]:
        facts = [
            f"{key.replace('_', ' ')} {clipped(message[key], 40)}"
            for key in ("reference", "account", "opening_balance", "closing_balance")
            if message[key]
        ]
        say(printable(", ".join([message["type"], *facts])))
        rows = []
        for line, entry in zip(message["entry_lines"], entries, strict=False):
            rows.append(entry_row(line, entry))
            rows += [entry_row("  +", each) for each in entry["transactions"]]
        if rows:
            say_table(ENTRY_HEADER, rows)
        say()
    say(f"Entries: {len(parsed['entries']):,}")
