from pathlib import Path
from typing import Any

import click

from reconbench.cli.reading_options import reading_options, say_warnings, statement_options
from reconbench.errors import InputError
from reconbench.storage.reports import ReportFile
from reconbench.terminal import json_option, say

_MOST_IN_A_SECTION = 50

_REPORTS = {
    "--out": ReportFile.json("reconciliation report", "groups", "open", "proof", "left_out"),
    "--csv": ReportFile.csv(
        "reconciliation report", "group", "id", "side", "flags", "reason", "by"
    ),
    "--html": ReportFile.html(
        "reconciliation page", '<meta name="generator" content="reconbench reconcile">'
    ),
}
_FILE = click.Path(path_type=Path)


@click.command("reconcile")
@click.argument("ledger", type=_FILE)
@click.argument("statements", metavar="STATEMENT...", nargs=-1, required=True, type=_FILE)
@click.option(
    "--policy",
    type=_FILE,
    metavar="FILE",
    help='JSON with any of these keys, shown with their defaults: {"amount_tolerance": "0", '
    '"fx_tolerance": "0.001", "window": [-3, 20], "fees": [], "max_parts": 4}.',
)
@click.option("--out", type=_FILE, metavar="FILE", help="Write the result as JSON too.")
@click.option(
    "--csv",
    "csv_file",
    type=click.Path(path_type=Path, allow_dash=True),
    metavar="FILE",
    help="Write every row and line as CSV too, or with - print them in place of the report.",
)
@click.option("--html", type=_FILE, metavar="FILE", help="Write a page of the groups too.")
@click.option(
    "--all",
    "in_full",
    is_flag=True,
    help=f"Print every group and open item, not only {_MOST_IN_A_SECTION} of each kind.",
)
@json_option
@reading_options
@statement_options
def command(
    ledger: Path,
    statements: tuple[Path, ...],
    out: Path | None,
    csv_file: Path | None,
    html: Path | None,
    in_full: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Match a whole ledger with one account's statements, with or without references.

    LEDGER is a table (CSV, TSV or .xlsx) or a file of payments. Each STATEMENT is a file of MT940,
    MT950 or camt, a bank's table, or a folder or ZIP of them. Exits 1 if a group is flagged, or an
    item is open for any reason but OUTSTANDING and BANK_ONLY.
    """
    from reconbench.bank_files.reconciling import reconcile
    from reconbench.cli.reconcile_files import csv_pieces, json_pieces, page_pieces
    from reconbench.verifier.periods.rendering import report_lines

    prints_csv = csv_file == Path("-")
    if prints_csv and as_json:
        raise click.UsageError("--json and --csv - can't both have standard output")
    asked = {"--out": out, "--csv": None if prints_csv else csv_file, "--html": html}
    files = {option: path for option, path in asked.items() if path}
    _check(files)

    report = reconcile(ledger, statements, **options)
    writers = {"--out": json_pieces, "--csv": csv_pieces, "--html": page_pieces}
    for option, path in files.items():
        with _REPORTS[option].open(path) as file:
            file.writelines(piece.encode("utf-8") for piece in writers[option](report))
    if as_json:
        for piece in json_pieces(report):
            click.echo(piece, nl=False)
    elif prints_csv:
        say("".join(csv_pieces(report)).rstrip())
    else:
        say("\n".join(report_lines(report, None if in_full else _MOST_IN_A_SECTION)))
    say_warnings(report["warnings"])
    if not report["ok"]:
        raise SystemExit(1)


def _check(files: dict[str, Path]) -> None:
    """Before the work. A ledger, a statement or a policy is no report, so none is replaced."""
    taken: dict[Path, str] = {}
    for option, path in files.items():
        _REPORTS[option].check(path)
        if (other := taken.setdefault(path.resolve(), option)) != option:
            raise InputError(f"{other} and {option} name the same file", path)
