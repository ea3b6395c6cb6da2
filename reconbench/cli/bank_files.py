"""The commands for a user's own files: `parse`, `check` and `reconcile`."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar, Unpack

import click

from reconbench.bank_files.options import Option, ParseOptions, ReadingOptions, declared
from reconbench.errors import InputError
from reconbench.terminal import json_option, printable, say, say_json

_Command = TypeVar("_Command", bound=Callable[..., Any])

_FILE = click.Path(path_type=Path)
_STANDARD_OUTPUT = Path("-")
_MOST_IN_A_SECTION = 50


def _flags_of(options: type) -> Callable[[_Command], _Command]:
    """Give a command one flag for each of these reading options."""

    def decorate(command: _Command) -> _Command:
        for keyword, option in reversed(declared(options).items()):
            command = _flag(keyword, option)(command)
        return command

    return decorate


def _flag(keyword: str, option: Option) -> Callable[[_Command], _Command]:
    flag = "--" + keyword.replace("_", "-")
    how: dict[str, Any]
    if isinstance(option.takes, tuple):
        how = {"type": click.Choice(option.takes, case_sensitive=False)}
    elif option.takes == "OURS=YOURS":
        flag = flag.removesuffix("s")  # Each use of the flag maps one column.
        how = {"metavar": option.takes, "multiple": True, "callback": _columns}
    else:
        how = {"metavar": option.takes, "type": _FILE if option.takes == "FILE" else str}
    return click.option(flag, keyword, help=option.help, **how)


def _columns(_context: click.Context, _option: Any, pairs: tuple[str, ...]) -> dict[str, str]:
    columns = {}
    for pair in pairs:
        ours, _, theirs = pair.partition("=")
        if not theirs:
            raise click.BadParameter(f"{pair!r} is not of the form amount=Betrag")
        columns[ours.strip()] = theirs
    return columns


def _csv_option(text: str) -> Callable[[_Command], _Command]:
    kind = click.Path(path_type=Path, allow_dash=True)
    return click.option("--csv", "csv_file", type=kind, metavar="FILE", help=text)


_statements_argument = click.argument(
    "statements", metavar="STATEMENT...", nargs=-1, required=True, type=_FILE
)


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=_FILE)
@click.option(
    "--xsd-dir",
    type=click.Path(path_type=Path, exists=True, file_okay=False),
    help="Validate XML against the official schemas in this folder, such as camt.053.001.08.xsd; "
    "exit 1 if it is invalid. A document whose schema is not there is an error.",
)
@_flags_of(ParseOptions)
@json_option
def parse(
    files: tuple[Path, ...], xsd_dir: Path | None, as_json: bool, **options: Unpack[ReadingOptions]
) -> None:
    """Print the entries of bank files, or of a folder or a ZIP of them.

    Reads MT940, MT942, MT950, MT900, MT910, MT103, MT202, MT300, camt.052, camt.053, camt.054,
    pacs.008, pacs.009, pain.001, and the tables of banks and ledgers, as CSV or .xlsx. The content
    tells the format.
    """
    from reconbench.bank_files.parsing import parse_files
    from reconbench.bank_files.printing import say_parsed

    parsed, is_one_file = parse_files(files, xsd_dir, options, lazily=True)
    if as_json:
        say_json(parsed)
    else:
        say_parsed(parsed, names_files=not is_one_file)
    _say_warnings(parsed["warnings"])
    place = f"{files[0]}, " if is_one_file else ""
    for problem in parsed["problems"]:
        say(printable(f"Invalid: {place}{problem}"), err=True)
    if parsed["problems"]:
        raise SystemExit(1)


@click.command()
@click.argument("ledger", type=_FILE)
@_statements_argument
@click.option(
    "--policy",
    type=_FILE,
    help="JSON with any of amount_tolerance, fx_tolerance, weekend and closed_days. By default "
    "amounts must be exact, conversions within 0.1%, and the currency's bundled calendar applies.",
)
@_flags_of(ReadingOptions)
@_csv_option("Write the results as CSV too, or with - print them in place of the table.")
@json_option
def check(
    ledger: Path,
    statements: tuple[Path, ...],
    policy: Path | None,
    csv_file: Path | None,
    as_json: bool,
    **options: Unpack[ReadingOptions],
) -> None:
    """Check each record of your own ledger against the bank's statements, by its reference.

    LEDGER is a table (CSV or .xlsx), or a file of pain.001, MT103, MT202, MT300, pacs.008 or
    pacs.009. STATEMENT is a file of MT940, MT942, MT950, MT900, MT910, camt or a bank's CSV, or a
    folder or a ZIP of them. Exits 1 if any record is not MATCH, or a doubt remains.
    """
    from reconbench.bank_files.checking import check_files
    from reconbench.bank_files.printing import say_check_report, say_unclaimed_money
    from reconbench.bank_files.report_files import CHECK_CSV, check_csv

    prints_csv = _prints_csv(csv_file, as_json)
    if csv_file and not prints_csv:
        CHECK_CSV.check(csv_file, [ledger, *statements, policy, _dialect_file(options)])
    report = check_files(ledger, statements, policy, options, lazily=True)
    if csv_file and not prints_csv:
        CHECK_CSV.save(csv_file, check_csv(report))
    if as_json:
        say_json(report)
    elif prints_csv:
        _say_csv(check_csv(report))
        if report["unclaimed_money"]:
            say_unclaimed_money(report, err=True)
    else:
        say_check_report(report)
    _say_warnings(report["warnings"])
    if not report["ok"]:
        raise SystemExit(1)


@click.command()
@click.argument("ledger", type=_FILE)
@_statements_argument
@click.option(
    "--policy",
    type=_FILE,
    metavar="FILE",
    help='JSON with any of these keys, shown with their defaults: {"amount_tolerance": "0", '
    '"fx_tolerance": "0.001", "window": [-3, 20], "fees": [], "max_parts": 4, "rules": 2}.',
)
@click.option(
    "--settled",
    type=_FILE,
    metavar="FILE",
    multiple=True,
    help="An earlier month's --csv or --out, or a table of group, id and flags. Its groups are "
    "taken out and teach each party's habits, and its open items carry forward. Repeat for more.",
)
@click.option(
    "--period-end",
    metavar="YYYY-MM-DD",
    help="The period's last day. By default it is that of the statements.",
)
@click.option(
    "--book-balance",
    metavar="AMOUNT",
    help="The books' balance at the period's end. By default it is the ledger's own.",
)
@click.option("--out", type=_FILE, metavar="FILE", help="Write the result as JSON too.")
@_csv_option("Write every row and line as CSV too, or with - print them in place of the report.")
@click.option("--html", type=_FILE, metavar="FILE", help="Write the report as a page too.")
@click.option(
    "--all",
    "in_full",
    is_flag=True,
    help=f"Print every group and open item, not only {_MOST_IN_A_SECTION} of each kind.",
)
@json_option
@_flags_of(ReadingOptions)
def reconcile(
    ledger: Path,
    statements: tuple[Path, ...],
    policy: Path | None,
    settled: tuple[Path, ...],
    period_end: str | None,
    book_balance: str | None,
    out: Path | None,
    csv_file: Path | None,
    html: Path | None,
    in_full: bool,
    as_json: bool,
    **options: Unpack[ReadingOptions],
) -> None:
    """Match a whole ledger with one account's statements, with or without references.

    LEDGER is a table (CSV, TSV or .xlsx) or a file of payments. Each STATEMENT is a file of MT940,
    MT950 or camt, a bank's table, or a folder or ZIP of them. Exits 1 if a group is flagged, an
    item is open for any reason but OUTSTANDING and BANK_ONLY, or a doubt remains.
    """
    from reconbench.bank_files import reconciling, report_files
    from reconbench.verifier.periods.rendering import report_lines

    prints_csv = _prints_csv(csv_file, as_json)
    asked = {"--out": out, "--csv": None if prints_csv else csv_file, "--html": html}
    paths = {flag: path for flag, path in asked.items() if path}
    kinds = {
        "--out": (report_files.RECONCILE_JSON, report_files.reconcile_json),
        "--csv": (report_files.RECONCILE_CSV, report_files.reconcile_csv),
        "--html": (report_files.RECONCILE_PAGE, report_files.reconcile_page),
    }
    taken: dict[Path, str] = {}
    for flag, path in paths.items():
        kinds[flag][0].check(path, [ledger, *statements, *settled, policy, _dialect_file(options)])
        if (other := taken.setdefault(path.resolve(), flag)) != flag:
            raise InputError(f"{other} and {flag} name the same file", path)

    report = reconciling.reconcile(
        ledger,
        statements,
        policy,
        settled=settled,
        period_end=period_end,
        book_balance=book_balance,
        **options,
    )
    for flag, path in paths.items():
        kind, pieces = kinds[flag]
        kind.save(path, pieces(report))
    if as_json:
        for piece in report_files.reconcile_json(report):
            click.echo(piece, nl=False)
    elif prints_csv:
        _say_csv(report_files.reconcile_csv(report))
    else:
        say("\n".join(report_lines(report, None if in_full else _MOST_IN_A_SECTION)))
    _say_warnings(report["warnings"])
    if not report["ok"]:
        raise SystemExit(1)


def _prints_csv(csv_file: Path | None, as_json: bool) -> bool:
    if csv_file == _STANDARD_OUTPUT and as_json:
        raise click.UsageError("--json and --csv - can't both have standard output")
    return csv_file == _STANDARD_OUTPUT


def _dialect_file(options: ReadingOptions) -> Path | None:
    return file if isinstance(file := options.get("dialect"), Path) else None


def _say_csv(pieces: Iterable[str]) -> None:
    for piece in pieces:
        say(piece.rstrip())


def _say_warnings(warnings: list[str]) -> None:
    for warning in warnings:
        say(printable(f"Warning: {warning}"), err=True)
