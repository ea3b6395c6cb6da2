"""Reads a user's books: a ledger, and statements in any number of files, folders and ZIPs."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar, cast

from reconbench.arguments import as_path, is_path
from reconbench.bank_files.accounts import of_account, refuse_several_accounts, sorted_messages
from reconbench.bank_files.entries import Entry, placed
from reconbench.bank_files.ledgers import SWAPPED, LedgerFile, is_table, warnings_of
from reconbench.bank_files.options import ReadingOptions, check_values
from reconbench.bank_files.sequence import in_sequence
from reconbench.errors import EncodingError, InputError, MissingExtraError
from reconbench.readers import read_users_file, syntax_of
from reconbench.readers.dialects import Dialects, dialects_with
from reconbench.readers.file_options import FileOptions
from reconbench.readers.input_files import InputFile, InputFiles
from reconbench.readers.money import USERS_CURRENCIES
from reconbench.readers.packed import MemoryBudget
from reconbench.readers.records import FileContents, FileWarning, Message, WarningKind
from reconbench.readers.tables.amounts import named_currency
from reconbench.readers.tables.header import HeaderError
from reconbench.readers.tables.ledgers import read_ledger_table
from reconbench.readers.tables.statements import (
    CERTAIN,
    ledger_evidence,
    read_statement_table,
    statement_likelihood,
)
from reconbench.storage.jsonl import StrPath
from reconbench.verifier.validation.xml import read_and_validate

Paths = StrPath | Iterable[StrPath]
_Item = TypeVar("_Item")

# A file that has one of these is a statement, and without it the result would be wrong.
_STATEMENT_SIGN = re.compile(r":6[01][FM]?:|camt\.05[234]|BkToCstmr")
# What macOS and Windows leave in folders and archives.
_SYSTEM_FILE = re.compile(r"[/\\](?:\._[^/\\]*|\.DS_Store|Thumbs\.db|desktop\.ini)$")


@dataclass
class BankFiles:
    """The messages of the bank's files, each once and in order, and what to know about them."""

    dialects: Dialects
    messages: list[Message] = field(default_factory=list)
    warnings: list[FileWarning] = field(default_factory=list)
    # What the official schemas find, with the file of each. Only `parse` asks for them.
    problems: list[tuple[str, str]] = field(default_factory=list)

    def entries(self, position: int) -> Iterator[Entry]:
        """Yield the entries of the statement at this position. A batch is one entry."""
        message = self.messages[position]
        return map(partial(placed, message, position), message.records)

    @cached_property
    def currencies(self) -> list[str]:
        found = {message.currency for message in self.messages}
        for message in self.messages:
            if message.currency is None:
                found.update(record["currency"] for record in message.records)
        return sorted(filter(None, found))

    @property
    def own_accounts(self) -> set[str]:
        return {message.account for message in self.messages if message.account}


class Books(NamedTuple, Generic[_Item]):
    """A ledger's records or rows, and the statements to hold them against."""

    ledger: list[_Item]
    ledger_file: LedgerFile
    bank: BankFiles
    # The `currency` option, as a code.
    given_currency: str | None


def read_books(
    ledger: StrPath,
    statements: Paths,
    options: ReadingOptions,
    read_ledger: Callable[[LedgerFile, str | None], list[_Item]],
    *,
    one_account: bool = False,
    lazily: bool = False,
) -> Books[_Item]:
    """Read both sides. `read_ledger` is `LedgerFile.records` or `LedgerFile.rows`."""
    ledger_file = LedgerFile(ledger, own := own_options(options))
    bank = read_bank_files(as_paths("statement", statements), options, ledger_file, lazily=lazily)
    if one_account:
        refuse_several_accounts(bank.messages)
        bank.messages = sorted_messages(bank.messages)
    items = read_ledger(ledger_file, bank.currencies[0] if len(bank.currencies) == 1 else None)
    return Books(items, ledger_file, bank, own.currency)


def read_bank_files(
    paths: list[StrPath],
    options: ReadingOptions,
    ledger: LedgerFile | None,
    *,
    xsd_dir: Path | None = None,
    lazily: bool = False,
) -> BankFiles:
    """Read the statements beside a ledger, or with no ledger, all that the files hold.

    With `lazily`, all but the first few thousand entries stay packed.
    """
    file_options = own_options(options)
    if ledger:
        file_options = _statement_options(options, file_options)
    found = BankFiles(dialects_with(options.get("dialect")))
    budget = MemoryBudget(for_command=lazily)
    _Reader(found, file_options, ledger, xsd_dir, budget).read_all(paths)
    if not found.messages:
        reasons = "".join(f"\n{warning}" for warning in found.warnings[:10])
        names = ", ".join(os.fspath(path) for path in paths[:5])
        raise InputError(f"found no statement{reasons}", names)
    if account := options.get("account"):
        found.messages = of_account(found.messages, account)
    found.messages = in_sequence(found.messages, found.warnings, counts_once=ledger is not None)
    return found


def as_paths(name: str, paths: Paths) -> list[StrPath]:
    """Return each path as it was given, which is how errors name it."""
    is_one = is_path(paths) or isinstance(paths, bytes | dict) or not isinstance(paths, Iterable)
    found: list[Any] = [paths] if is_one else list(cast(Iterable[StrPath], paths))
    for path in found:
        as_path(name, path)
    if not found:
        raise InputError(f"{name} must name at least one file")
    return found


def own_options(options: ReadingOptions) -> FileOptions:
    """Return the options of the ledger, or of the files that `parse` reads."""
    check_values(options)
    currency = options.get("currency")
    code = currency and named_currency(currency)
    if currency and code not in USERS_CURRENCIES:
        raise InputError(f"currency must be a code such as EUR, not {currency!r:.40}")
    return FileOptions(
        columns=options.get("columns") or {},
        decimal=options.get("decimal"),
        date_order=options.get("date_order"),
        money_out=options.get("money_out"),
        encoding=options.get("encoding"),
        sheet=options.get("sheet"),
        currency=code,
    )


def _statement_options(options: ReadingOptions, ledger: FileOptions) -> FileOptions:
    return FileOptions(
        columns=options.get("statement_columns") or {},
        decimal=options.get("statement_decimal"),
        date_order=options.get("statement_date_order"),
        money_out=options.get("statement_money_out"),
        encoding=options.get("statement_encoding"),
        currency=ledger.currency,
        ledger=ledger,
    )


class _OpenFile(NamedTuple):
    source: InputFile
    content: str | bytes
    # If the file can't be decoded, `content` only serves to tell whether it is a statement.
    undecodable: EncodingError | None = None


@dataclass
class _Reader:
    """Reads files into `found`.

    A file that the user named must be readable. One in a folder or a ZIP is left out with a
    warning if it is no statement, but stops the command if it is a broken statement.
    """

    found: BankFiles
    options: FileOptions
    ledger: LedgerFile | None
    xsd_dir: Path | None
    budget: MemoryBudget

    def read_all(self, paths: list[StrPath]) -> None:
        sources = InputFiles()
        tables = []
        for source in sources.under(paths):
            if not source.is_given and _SYSTEM_FILE.search(source.name):
                continue
            file = self._open(source)
            if file and not source.is_given and is_table(file.content):
                tables.append(file)
            elif file:
                self._add(file)
            del file  # Or two large files would be held at once.
        for path in sources.passed_over:
            self._leave_out(str(path), "it is no plain file or folder")
        self._add_likeliest(tables)

    def _open(self, source: InputFile) -> _OpenFile | None:
        try:
            return _OpenFile(source, source.content(self.options))
        except (InputError, MissingExtraError) as error:
            if source.is_given:
                raise
            if isinstance(error, EncodingError):
                return _OpenFile(source, _markup(source.data), error)
            self._leave_out(
                source.name, error.cause if isinstance(error, InputError) else str(error)
            )
            return None

    def _add_likeliest(self, tables: list[_OpenFile]) -> None:
        """Of the tables in folders, read those that are most plainly a bank's.

        Beside MT or XML statements, a table is a copy of them, a ledger or a report.
        """
        has_messages = any(message.is_statement for message in self.found.messages)
        likelihoods = list(map(self._likelihood, tables))
        likeliest = max(likelihoods, default=0)
        for file, likelihood in zip(tables, likelihoods, strict=True):
            if self._is_the_ledger(file):
                self._leave_out(file.source.name, "it is the ledger itself", WarningKind.REPEAT)
            elif not likelihood:
                self._leave_out(file.source.name, "it is no statement")
            elif has_messages or likelihood < likeliest:
                reason = "beside other statements, it is read only if you name it"
                self._leave_out(file.source.name, reason)
            else:
                self._add(file)

    def _likelihood(self, table: _OpenFile) -> int:
        if self._is_the_ledger(table):
            return 0
        is_binary = table.undecodable and b"\0" in table.source.data
        if self.ledger and self.options.columns and not is_binary:
            return CERTAIN
        return statement_likelihood(_markup(table.content))

    def _add(self, file: _OpenFile) -> None:
        source = file.source
        try:
            with source.errors():
                contents = self._read(file)
        except InputError as error:
            if source.is_given or _is_broken_statement(file.content, error):
                raise
            self._leave_out(source.name, error.cause)
            return
        for message in contents.messages:
            message.file = source.name
        self.found.messages += contents.messages
        self.found.warnings += warnings_of(source, contents)

    def _is_the_ledger(self, file: _OpenFile) -> bool:
        path, content = file.source.path, file.content
        return bool(self.ledger and is_table(content) and self.ledger.is_same_as(path, content))

    def _read(self, file: _OpenFile) -> FileContents:
        source, content, undecodable = file
        if self._is_the_ledger(file):
            raise InputError("this is the ledger itself, and no MT message, XML or bank's table")
        if undecodable:
            raise undecodable
        if self.xsd_dir and syntax_of(content) == "xml":
            contents, problems = read_and_validate(content, self.found.dialects, self.xsd_dir)
            self.found.problems += [(source.name, problem) for problem in problems]
            return contents
        if is_table(content):
            contents = (_bank_table if self.ledger else _any_table)(content, self.options)
        else:
            contents = read_users_file(content, self.found.dialects, self.budget)
            if self.ledger:
                _keep_statements(contents, source)
        if self.xsd_dir:
            contents.warn(WarningKind.UNUSED, None, "the file is not XML, so no schema applies")
        return contents

    def _leave_out(
        self, name: str, reason: str, kind: WarningKind = WarningKind.SKIPPED_FILE
    ) -> None:
        text = f"{name} is left out: {reason}"
        self.found.warnings.append(FileWarning(kind, text))


def _markup(content: str | bytes) -> str:
    """Return text in which tags and column names can be sought, whatever the encoding."""
    return content if isinstance(content, str) else content.replace(b"\0", b"").decode("latin-1")


def _is_broken_statement(content: str | bytes, error: InputError) -> bool:
    if not is_table(content):
        return _STATEMENT_SIGN.search(_markup(content)) is not None
    is_in_a_row = error.line is not None and not isinstance(error, HeaderError)
    return is_in_a_row or isinstance(error, EncodingError)


def _any_table(text: str, options: FileOptions) -> FileContents:
    mapped = options.columns
    if "narrative" in mapped or (
        "reference" not in mapped and statement_likelihood(text) == CERTAIN
    ):
        return read_statement_table(text, options)
    return read_ledger_table(text, options, needs_references=False)


def _bank_table(text: str, options: FileOptions) -> FileContents:
    if not options.columns and (sign := ledger_evidence(text)):
        raise InputError(
            f"this is no MT message, XML or bank's table, but a ledger: {sign}. {SWAPPED}. "
            "If it is the bank's, name a column, as in --statement-column amount=amount"
        )
    try:
        return read_statement_table(text, options)
    except HeaderError as error:
        raise HeaderError(f"{error.cause}\n{SWAPPED}", line=error.line) from None


def _keep_statements(contents: FileContents, source: InputFile) -> None:
    others = [message for message in contents.messages if not message.is_statement]
    if len(others) == len(contents.messages):
        hint = f". {SWAPPED}" if source.is_given else ""
        raise InputError(f"{others[0].type} can't be the statement{hint}")
    for message in others:
        text = f"{message.type} is no part of a statement, and is left out"
        contents.warn(WarningKind.SKIPPED_MESSAGE, message.line, text)
    contents.messages = [message for message in contents.messages if message.is_statement]
