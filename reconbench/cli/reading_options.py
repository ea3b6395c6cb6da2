"""The options that say how to read a user's files, for `parse`, `check` and `reconcile`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from reconbench.terminal import printable, say

Command = TypeVar("Command", bound=Callable[..., Any])

_DECIMAL = click.Choice(["point", "comma"], case_sensitive=False)
_DATE_ORDER = click.Choice(["dmy", "mdy", "ymd"], case_sensitive=False)


def _columns(_context: click.Context, _option: Any, pairs: tuple[str, ...]) -> dict[str, str]:
    columns = {}
    for pair in pairs:
        ours, _, theirs = pair.partition("=")
        if not theirs:
            raise click.BadParameter(f"{pair!r} is not of the form amount=Betrag")
        columns[ours.strip()] = theirs
    return columns


def _column_option(flag: str, keyword: str, text: str) -> Callable[[Any], Any]:
    return click.option(
        flag, keyword, multiple=True, metavar="OURS=YOURS", callback=_columns, help=text
    )


_READING = (
    click.option(
        "--account",
        metavar="NUMBER",
        help="Read the statements of this account only. Its last four digits will do.",
    ),
    click.option(
        "--currency",
        metavar="CODE",
        help="The currency of a table that names none. A ledger takes the statement's by default.",
    ),
    _column_option(
        "--column",
        "columns",
        "Map a table's column, as in amount=Betrag, or with party=- pass over one. Repeat for "
        "more. debit (paid out) and credit (received) stand in for amount.",
    ),
    click.option(
        "--money-out",
        metavar="MARK",
        help="In a column of marks such as D and C, the mark of money paid out.",
    ),
    click.option("--decimal", type=_DECIMAL, help="A table's decimal mark, which settles 1,234."),
    click.option("--date-order", type=_DATE_ORDER, help="How a table means 03/04/2025."),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook that has several."),
    click.option(
        "--dialect",
        type=click.Path(path_type=Path),
        metavar="FILE",
        help="A TOML file of your bank's own codes for name, account, reference, fee and return.",
    ),
    click.option("--encoding", help="Such as cp1250. By default Unicode, or else Windows-1252."),
)
_STATEMENT = (
    _column_option("--statement-column", "statement_columns", "--column, for a bank's table."),
    click.option("--statement-decimal", type=_DECIMAL, help="--decimal, for a bank's table."),
    click.option(
        "--statement-date-order", type=_DATE_ORDER, help="--date-order, for a bank's table."
    ),
    click.option("--statement-money-out", metavar="MARK", help="--money-out, for a bank's table."),
)


def reading_options(command: Command) -> Command:
    for option in reversed(_READING):
        command = option(command)
    return command


def statement_options(command: Command) -> Command:
    """For a command that may have two tables before it, a ledger and a bank's."""
    for option in reversed(_STATEMENT):
        command = option(command)
    return command


def say_warnings(warnings: list[str]) -> None:
    for warning in warnings:
        say(printable(f"Warning: {warning}"), err=True)
