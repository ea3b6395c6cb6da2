"""Reads a user's ledger from a table, a workbook, pain.001 or payment messages."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from typing import TypeGuard

from reconbench.arguments import as_path
from reconbench.errors import InputError, ReconbenchError
from reconbench.readers import read_messages, syntax_of
from reconbench.readers.file_options import FileOptions
from reconbench.readers.input_files import InputFile, InputFiles
from reconbench.readers.iso20022.payments import PAIN
from reconbench.readers.records import FileContents, FileWarning, WarningKind
from reconbench.readers.tables.header import HeaderError
from reconbench.readers.tables.ledgers import (
    ledger_balances,
    ledger_rows,
    read_ledger_table,
    read_period_table,
)
from reconbench.readers.tables.rows import Cells
from reconbench.readers.tables.statements import statement_likelihood
from reconbench.storage.jsonl import StrPath
from reconbench.task import LedgerRow, Record
from reconbench.verifier.pairs.postings import sold_leg

SWAPPED = "Are the arguments swapped? Always give the ledger first, then the statements"

_UETR = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class LedgerFile:
    """A ledger, which `check` reads as `records` and `reconcile` as `rows`.

    Both take the account's currency for the rows that name none, and fill `warnings`. `records`
    also fills `cancelled`, and `rows` the books' balance after the last row, if the ledger has one.
    """

    def __init__(self, path: StrPath, options: FileOptions) -> None:
        as_path("ledger", path)
        self._path, self._options = path, options
        self.warnings: list[FileWarning] = []
        self.cancelled: list[Record] = []
        self.holds_orders = False
        self.closing_balance: str | None = None

    def records(self, account_currency: str | None) -> list[Record]:
        with self._reading() as content:
            if is_table(content):
                contents = read_ledger_table(content, self._options, account_currency)
            else:
                contents = _payments(content)
            records = [record for message in contents.messages for record in message.records]
            self.cancelled = contents.cancelled
            self._finish(contents, len(records) + len(self.cancelled))
            return records

    def rows(self, account_currency: str | None) -> list[LedgerRow]:
        with self._reading() as content:
            if is_table(content):
                table = read_period_table(content, self._options, account_currency)
                contents, rows, lines = table.contents, table.rows, table.lines
                self.closing_balance = ledger_balances(table)[1]
            else:
                contents = _payments(content)
                records = [record for message in contents.messages for record in message.records]
                rows = [_as_cells(record, account_currency) for record in records]
                lines = [record["line"] for record in records]
                self.holds_orders = all(record["format"] == PAIN for record in records)
            self._finish(contents, len(rows))
            return ledger_rows(rows, lines)

    def is_same_as(self, path: StrPath, text: str) -> bool:
        """Say whether a table among the statements is this ledger, or a copy of it."""
        # A pipe can be read only once, and the ledger's faults are raised when it is read.
        if os.path.isfile(self._path):
            with suppress(ReconbenchError):
                is_this = os.path.isfile(path) and os.path.samefile(path, self._path)
                return is_this or text == self._opened[1]
        return False

    @cached_property
    def _opened(self) -> tuple[InputFile, str | bytes]:
        is_folder = os.path.isdir(self._path)
        source = None if is_folder else next(InputFiles().under([self._path]), None)
        if source is None or not source.is_given:
            cause = f"the ledger must be one file, not a folder or a ZIP. {SWAPPED}"
            raise InputError(cause, self._path)
        return source, source.content(self._options)

    @contextmanager
    def _reading(self) -> Iterator[str | bytes]:
        source, content = self._opened
        with source.errors():
            try:
                yield content
            except HeaderError as error:
                is_banks = is_table(content) and statement_likelihood(content)
                hint = f"\nThis looks like a bank's table. {SWAPPED}" if is_banks else ""
                raise InputError(error.cause + hint, line=error.line) from None

    def _finish(self, contents: FileContents, count: int) -> None:
        if not count:
            raise InputError("the ledger holds no records")
        self.warnings = warnings_of(self._opened[0], contents)


def is_table(content: str | bytes) -> TypeGuard[str]:
    return isinstance(content, str) and syntax_of(content) == "csv"


def warnings_of(source: InputFile, contents: FileContents) -> list[FileWarning]:
    """Return the warnings of decoding and of reading a file, each with the file's name."""
    return [replace(each, file=source.name) for each in (*source.warnings, *contents.warnings)]


def _payments(content: str | bytes) -> FileContents:
    contents = read_messages(content, detailed=True)
    statements = [message for message in contents.messages if message.is_statement]
    if len(statements) == len(contents.messages):
        raise InputError(f"{statements[0].type} can't be the ledger. {SWAPPED}")
    for message in statements:
        text = f"{message.type} is no part of a ledger, and is left out"
        contents.warn(WarningKind.SKIPPED_MESSAGE, message.line, text)
    contents.messages = [message for message in contents.messages if not message.is_statement]
    return contents


def _as_cells(record: Record, account_currency: str | None) -> Cells:
    """Return a payment message as a row. Its amount is the one to settle, so no rate applies."""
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
        "description": record.get("narrative"),
        **{key: record[key] for key in ("amount", "currency", "value_date")},
    }
    return {column: value or "" for column, value in cells.items()}
