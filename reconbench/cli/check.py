import csv
import io
import os
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import click

from reconbench.cli.cells import as_cell
from reconbench.cli.entry_tables import ENTRY_HEADER, Streamed, clipped, entry_row, say_long_table
from reconbench.cli.reading_options import reading_options, say_warnings, statement_options
from reconbench.errors import InputError
from reconbench.storage.reports import ReportFile
from reconbench.terminal import json_option, printable, say, say_json, say_table

Report = dict[str, Any]

_FIRST_COLUMNS = ("reference", "label", "amount", "currency", "value_date", "fired", "evidence")
_CSV = ReportFile.csv("check report", *_FIRST_COLUMNS)
_MOST_ENTRIES_NAMED = 5
_ROWS_AT_ONCE = 5000


@click.command("check")
@click.argument("ledger", type=click.Path(path_type=Path))
@click.argument(
    "statements", metavar="STATEMENT...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@click.option(
    "--policy",
    type=click.Path(path_type=Path),
    help="JSON with tolerances and calendar. By default amounts must be exact, conversions "
    "within 0.1%, and the currency's bundled calendar applies.",
)
@reading_options
@statement_options
@click.option(
    "--csv",
    "csv_file",
    type=click.Path(path_type=Path, allow_dash=True),
    metavar="FILE",
    help="Write the results as CSV too, or with - print them in place of the table.",
)
@json_option
def command(
    ledger: Path,
    statements: tuple[Path, ...],
    policy: Path | None,
    csv_file: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Check each record of your own ledger against the bank's statements, by its reference.

    LEDGER is a table (CSV or .xlsx), or a file of pain.001, MT103, MT202, MT300, pacs.008 or
    pacs.009. STATEMENT is a file of MT940, MT942, MT950, MT900, MT910, camt or a bank's CSV, or a
    folder or a ZIP of them. Exits 1 if any record is not MATCH.
    """
    from reconbench.bank_files.checking import check_lazily
    from reconbench.readers.options import ReadingOptions

    prints_csv = csv_file == Path("-")
    if prints_csv and as_json:
        raise click.UsageError("--json and --csv - can't both have standard output")
    if csv_file and not prints_csv:
        _CSV.check(csv_file)
        inputs = filter(os.path.isfile, (ledger, *statements))
        if csv_file.is_file() and any(map(csv_file.samefile, inputs)):
            raise InputError("--csv would overwrite this input", csv_file)
    report = check_lazily(ledger, statements, policy, ReadingOptions(**options))
    if csv_file and not prints_csv:
        with _CSV.open(csv_file) as file:
            file.writelines(piece.encode("utf-8") for piece in _csv_pieces(report))
    if as_json:
        lazy = ("results", "unclaimed", "entry_lines")
        say_json(report | {key: Streamed.of(report[key]) for key in lazy})
    elif prints_csv:
        for piece in _csv_pieces(report):
            say(piece.rstrip())
    else:
        _say_report(report)
    if prints_csv and report["unclaimed_money"]:
        say(_unclaimed_money(report), err=True)
    say_warnings(report["warnings"])
    if set(report["totals"]) != {"MATCH"}:
        raise SystemExit(1)


def _details(result: Report) -> str:
    sentences, rule = [], result["label"]
    for evidence in result["evidence"]:
        if evidence["rule"] != rule:
            rule = evidence["rule"]
            sentences.append(f"Also {rule}:")
        sentences.append(evidence["detail"])
    return " ".join(sentences)


def _places(report: Report) -> Callable[[int], str]:
    """An entry's line, and its file if there are several."""
    from reconbench.bank_files.statement_entries import file_of

    files, lines = report["files"], report["entry_lines"]
    names = {each["file"] for each in files}
    if len(names) == 1:
        return lambda entry: str(lines[entry])
    short = {name: os.path.basename(name) for name in names}
    if len(set(short.values())) < len(names):
        short = {name: name for name in names}
    return lambda entry: f"{short[file_of(files, entry)]}:{lines[entry]}"


def _entries(related: list[Report], place: Callable[[int], str]) -> list[str]:
    return [
        " ".join(filter(None, [each["role"], each["amount"], f"at {place(each['entry'])}"]))
        for each in related
    ]


def _csv_pieces(report: Report) -> Iterator[str]:
    place = _places(report)
    rows = (
        [
            as_cell(result["reference"]),
            result["label"],
            result["amount"],
            as_cell(result["currency"]),
            as_cell(result["value_date"]),
            " ".join(result["fired"]),
            as_cell(_details(result)),
            " ".join(result["compared"]),
            " ".join(result["not_compared"]),
            as_cell(", ".join(_entries(result["entries"], place))),
        ]
        for result in report["results"]
    )
    some = [[*_FIRST_COLUMNS, "compared", "not_compared", "entries"]]
    while some:
        out = io.StringIO()
        # Quoted throughout, so that a spreadsheet that splits at semicolons finds no cell here.
        csv.writer(out, quoting=csv.QUOTE_ALL).writerows(some)
        yield out.getvalue()
        some = list(islice(rows, _ROWS_AT_ONCE))


def _some(names: list[str]) -> str:
    more = len(names) - _MOST_ENTRIES_NAMED
    return ", ".join(names[:_MOST_ENTRIES_NAMED]) + (f" and {more:,} more" if more > 0 else "")


def _result_row(result: Report, place: Callable[[int], str]) -> list[str]:
    postings = [each["entry"] for each in result["entries"] if each["role"] == "posting"]
    others = [each for each in result["entries"] if each["role"] != "posting"]
    sentences = [] if result["label"] == "MATCH" else [clipped(_details(result), 300)]
    if postings:
        sentences.append(f"Compared: {', '.join(result['compared'])}.")
    if postings and result["not_compared"]:
        sentences.append(f"Not compared: {', '.join(result['not_compared'])}.")
    if others:
        sentences.append(f"With its reference: {_some(_entries(others, place))}.")
    return [
        clipped(result["reference"], 40),
        result["amount"],
        clipped(result["currency"], 10),
        result["label"],
        _some(list(map(place, postings or [each["entry"] for each in others]))),
        " ".join(sentences),
    ]


def _unclaimed_money(report: Report) -> str:
    sums = [
        f"{currency} {money[side]} {word}".lstrip()
        for currency, money in report["unclaimed_money"].items()
        for side, word in (("debits", "debited"), ("credits", "credited"))
        if money[side].strip("0.")
    ]
    return printable("Unclaimed money: " + (", ".join(sums) or "none"))


def _say_report(report: Report) -> None:
    place = _places(report)
    header = ("reference", "amount", "currency", "label", "entry line", "evidence")
    say_long_table(header, (_result_row(result, place) for result in report["results"]))
    say(f"\nEntries that no record claims: {len(report['unclaimed']):,}")
    if report["unclaimed"]:
        rows = (entry_row(place(entry["entry"]), entry) for entry in report["unclaimed"])
        say_long_table(ENTRY_HEADER, rows)
    say()
    say_table(("label", "records"), list(report["totals"].items()))
    say()
    if gaps := [f"{field} in {count:,}" for field, count in report["not_compared"].items()]:
        say(f"Not compared: {', '.join(gaps)} of the records that have a posting")
    unclaimed = _unclaimed_money(report)
    say(unclaimed)
    at_risk = [f"{code} {amount}".lstrip() for code, amount in report["amount_at_risk"].items()]
    otherwise = "none" if unclaimed.endswith("none") else "only the unclaimed money"
    say("Amount at risk: " + printable(", ".join(at_risk) or otherwise))
