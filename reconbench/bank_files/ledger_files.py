"""A user's ledger, from a table, a workbook, pain.001 or payment messages."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from reconbench.arguments import as_path
from reconbench.bank_files.statement_files import SWAPPED
from reconbench.errors import InputError
from reconbench.readers import read_messages, syntax_of
from reconbench.readers.input_files import InputFiles
from reconbench.readers.options import ReadingOptions
from reconbench.readers.records import FileContents, WarningKind
from reconbench.readers.tables.header import HeaderError
from reconbench.readers.tables.ledgers import ledger_rows, read_ledger_table, read_period_table
from reconbench.readers.tables.rows import Cells
from reconbench.readers.tables.statements import as_banks
from reconbench.storage.jsonl import StrPath
from reconbench.task import LedgerRow, Record
from reconbench.verifier.pairs.postings import sold_leg

_UETR = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class LedgerRows(NamedTuple):
    rows: list[LedgerRow]
    lines: list[int]
    warnings: list[str]


def read_ledger_records(
    path: StrPath, options: ReadingOptions, account_currency: str | None
) -> tuple[list[Record], list[str]]:
    """The records that `check` judges, and the warnings."""
    with _ledger_text(path, options) as text:
        if syntax_of(text) == "csv":
            contents = read_ledger_table(text, options.own, account_currency)
        else:
            contents = _payments(text)
        records = [record for message in contents.messages for record in message.records]
        return records, _warnings(path, contents, len(records))


def read_ledger_rows(
    path: StrPath, options: ReadingOptions, account_currency: str | None = None
) -> LedgerRows:
    """The rows of a period. `account_currency` is that of the rows which name none."""
    with _ledger_text(path, options) as text:
        if syntax_of(text) == "csv":
            table = read_period_table(text, options.own, account_currency)
            contents, rows, lines = table.contents, table.rows, table.lines
        else:
            contents = _payments(text)
            records = [record for message in contents.messages for record in message.records]
            rows = [_as_cells(record, account_currency) for record in records]
            lines = [record["line"] for record in records]
        warnings = _warnings(path, contents, len(rows))
        return LedgerRows(ledger_rows(rows, lines, Path(path).name), lines, warnings)


@contextmanager
def _ledger_text(path: StrPath, options: ReadingOptions) -> Iterator[str]:
    file = as_path("ledger", path)
    source = None if file.is_dir() else next(InputFiles().under([path]), None)
    if source is None or not source.is_given:
        raise InputError(f"the ledger must be one file, not a folder or a ZIP. {SWAPPED}", path)
    with source.errors():
        text = source.content(options.own)
        try:
            yield text
        except HeaderError as error:
            hint = f"\nThis looks like a bank's table. {SWAPPED}" if as_banks(text) else ""
            raise InputError(error.cause + hint, line=error.line) from None


def _payments(text: str) -> FileContents:
    contents = read_messages(text, detailed=True)
    statements = [message for message in contents.messages if message.is_statement]
    if len(statements) == len(contents.messages):
        raise InputError(f"{statements[0].type} can't be the ledger. {SWAPPED}")
    for message in statements:
        contents.warn(
            WarningKind.SKIPPED_MESSAGE,
            message.line,
            f"{message.type} is no part of a ledger, and is left out",
        )
    contents.messages = [message for message in contents.messages if not message.is_statement]
    return contents


def _warnings(path: StrPath, contents: FileContents, records: int) -> list[str]:
    if not records:
        raise InputError("the ledger holds no records")
    return [f"{os.fspath(path)}, {warning}" for warning in contents.warnings]


def _as_cells(record: Record, account_currency: str | None) -> Cells:
    """A payment message as a row. Its amount is the one to be settled, so no rate applies."""
    references = record["references"]
    if record["format"] == "MT300" and record["original_currency"] == account_currency:
        record = sold_leg(record)
    elif record["format"] == "pacs.008":
        # Of InstrId, EndToEndId and UETR, a statement must repeat the second.
        references = [each for each in references if not _UETR.fullmatch(each)][-1:] or references
    cells = {
        "reference": references[0] if references else None,
        "party": record["beneficiary"],
        "party_account": record["beneficiary_account"],
        "batch": record.get("batch"),
        **{key: record[key] for key in ("amount", "currency", "value_date")},
    }
    return {column: value or "" for column, value in cells.items()}
