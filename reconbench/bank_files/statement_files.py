"""A user's statements, from any number of files, folders and ZIP archives."""

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import chain
from typing import Any, cast

from reconbench.arguments import as_path, is_path
from reconbench.bank_files.accounts import (
    gaps,
    of_account,
    refuse_several_accounts,
    sorted_messages,
)
from reconbench.bank_files.overlaps import count_once, repeats
from reconbench.errors import EncodingError, InputError, MissingExtraError, ReconbenchError
from reconbench.readers import read_users_file, syntax_of
from reconbench.readers.dialects import Dialects, dialects_with
from reconbench.readers.input_files import InputFile, InputFiles
from reconbench.readers.options import ReadingOptions
from reconbench.readers.packed import Room
from reconbench.readers.records import MOST_WARNINGS, FileContents, Message, WarningKind
from reconbench.readers.tables.header import HeaderError
from reconbench.readers.tables.statements import (
    PLAINLY,
    as_banks,
    ledger_sign,
    read_statement_table,
)
from reconbench.storage.jsonl import StrPath
from reconbench.verifier.balances import imbalance

SWAPPED = "Are the arguments swapped? Always give the ledger first, then the statements"

# A file that has one of these is a statement, and if it can't be read the result would be wrong.
_STATEMENT_SIGN = re.compile(r":6[01][FM]?:|camt\.05[234]|BkToCstmr")

# What macOS and Windows leave in folders and archives.
_SYSTEM_FILE = re.compile(r"[/\\](?:\._[^/\\]*|\.DS_Store|Thumbs\.db|desktop\.ini)$")

Paths = StrPath | Iterable[StrPath]


@dataclass
class BankFiles:
    """Detailed messages, each with its `file`, and warnings that name the file and line."""

    dialects: Dialects
    messages: list[Message] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def currency(self) -> str | None:
        """The statements' currency, if they have one and no other."""
        currencies = self.currencies
        return currencies[0] if len(currencies) == 1 else None

    @property
    def currencies(self) -> list[str]:
        found = {message.currency for message in self.messages}
        for message in self.messages:
            if message.currency is None:
                found.update(record["currency"] for record in message.records)
        return sorted(filter(None, found))

    @property
    def accounts(self) -> set[str]:
        return {message.account for message in self.messages if message.account}

    def warn(self, message: Message, text: str) -> None:
        if len(self.warnings) <= MOST_WARNINGS:
            self.warnings.append(f"{message.file}, line {message.line}: {text}")

    def leave_out(self, name: str, reason: str) -> None:
        self.warnings.append(f"{name} is left out: {reason}")


def as_paths(name: str, paths: Paths) -> list[StrPath]:
    """Each as it was given, which is how errors name it."""
    is_one = is_path(paths) or isinstance(paths, bytes | dict) or not isinstance(paths, Iterable)
    found: list[Any] = [paths] if is_one else list(cast(Iterable[StrPath], paths))
    for path in found:
        as_path(name, path)
    if not found:
        raise InputError(f"{name} must name at least one file")
    return found


def read_statement_files(
    paths: Paths,
    options: ReadingOptions,
    *,
    one_account: bool = False,
    ledger: StrPath | None = None,
    room: Room | None = None,
) -> BankFiles:
    """The statements, in the order of what they say, and each once.

    Give the `ledger`, so that it is not taken for a bank's table.
    """
    dialects, room = dialects_with(options.dialect), room or Room.ample()
    ledger_text = cache(lambda: _text_again(ledger, options))

    def read(source: InputFile, text: str) -> FileContents:
        if syntax_of(text) != "csv":
            return _statements_only(read_users_file(text, dialects, room), source)
        if text == ledger_text():
            raise InputError("this is the ledger itself, and no MT message, XML or bank's table")
        return _bank_table(text, options)

    found = read_bank_files(as_paths("statement", paths), options, dialects, read)
    if one_account:
        refuse_several_accounts(found.messages)
        found.messages = sorted_messages(found.messages)
    return found


def read_bank_files(
    paths: list[StrPath],
    options: ReadingOptions,
    dialects: Dialects,
    read: Callable[[InputFile, str], FileContents],
    *,
    is_alone: bool = False,
) -> BankFiles:
    """What `read` makes of each file. The messages of a lone file keep their order.

    `is_alone` is for `parse`: with no ledger, `sheet` must be these files', and a lone file is
    listed whole, repeats too.
    """
    found = BankFiles(dialects)
    tables: list[tuple[InputFile, str]] = []
    sources = InputFiles()
    for source in sources.under(paths):
        if not source.is_given and _SYSTEM_FILE.search(source.name):
            continue
        text = _text(source, options, is_alone, found)
        if text is not None and not source.is_given and syntax_of(text) == "csv":
            tables.append((source, text))
        elif text is not None:
            _add(found, source, text, read)
        del text
    for path in sources.passed_over:
        found.leave_out(str(path), "it is no plain file or folder")
    # Beside MT or XML, a table in a folder is a copy of them, a ledger or a report. And where
    # some tables are plainly a bank's, those that only may be are not.
    has_messages = any(message.is_statement for message in found.messages)
    likelihoods = [PLAINLY if options.statement_columns else as_banks(text) for _, text in tables]
    likeliest = max(likelihoods, default=0)
    for (source, text), likelihood in zip(tables, likelihoods, strict=True):
        if not likelihood:
            found.leave_out(source.name, "it is no statement")
        elif has_messages or likelihood < likeliest:
            found.leave_out(source.name, "beside other statements, it is read only if you name it")
        else:
            _add(found, source, text, read)
    if not found.messages:
        reasons = "".join(f"\n{warning}" for warning in found.warnings[:10])
        raise InputError(
            f"found no statement{reasons}", ", ".join(os.fspath(path) for path in paths[:5])
        )
    if options.account is not None:
        found.messages = of_account(found.messages, options.account)
    _put_in_sequence(found, is_alone)
    return found


def _text(
    source: InputFile, options: ReadingOptions, is_alone: bool, found: BankFiles
) -> str | None:
    try:
        return source.content(options.own if is_alone else options.of_statements)
    except (InputError, MissingExtraError) as error:
        cause = error.cause if isinstance(error, InputError) else str(error)
        is_statement = _STATEMENT_SIGN.search(source.data.replace(b"\0", b"").decode("latin-1"))
        if source.is_given or (isinstance(error, EncodingError) and is_statement):
            raise
        found.leave_out(source.name, cause)
        return None


def _add(
    found: BankFiles, source: InputFile, text: str, read: Callable[[InputFile, str], FileContents]
) -> None:
    try:
        with source.errors():
            contents = read(source, text)
    except InputError as error:
        is_table = syntax_of(text) == "csv"
        shown = text.decode("latin-1") if isinstance(text, bytes) else text
        is_statement = error.line is not None if is_table else _STATEMENT_SIGN.search(shown)
        if source.is_given or (is_statement and not isinstance(error, HeaderError)):
            raise InputError(error.cause, error.path or source.path, error.line) from None
        found.leave_out(source.name, error.cause)
        return
    for message in contents.messages:
        message.file = source.name
        if problem := imbalance(message):
            if message.is_intraday:
                continue
            contents.warn(WarningKind.BALANCE, message.line, problem)
        if message.opening_balance and message.closing_balance:
            message.adds_up = not problem
    found.messages += contents.messages
    found.warnings += [
        f"{source.name}, {warning}" for warning in source.warnings + contents.warnings
    ]


def _put_in_sequence(found: BankFiles, is_alone: bool) -> None:
    is_one_file = len({message.file for message in found.messages}) == 1
    ordered = found.messages if is_one_file else sorted_messages(found.messages)
    again = set()
    found.messages = []
    first_of = repeats(ordered)
    for at, message in enumerate(ordered):
        if (first := first_of.get(at)) is not None:
            again.add(id(message))
            is_kept = is_alone and is_one_file and first.line != message.line
            fate = "its entries are listed twice" if is_kept else "it is left out"
            found.warn(message, f"this repeats {first.file}, line {first.line}, so {fate}")
            if not is_kept:
                continue
        found.messages.append(message)
    statements = [each for each in ordered if each.is_statement and id(each) not in again]
    overlaps = () if is_alone else count_once(sorted_messages(statements))
    for message, problem in chain(overlaps, gaps(statements)):
        found.warn(message, problem)


def _text_again(ledger: StrPath | None, options: ReadingOptions) -> str | None:
    """None for a pipe, which can be read once only. Its faults are the ledger reader's to name."""
    with suppress(ReconbenchError):
        if ledger is not None and is_path(ledger) and os.path.isfile(ledger):
            for source in InputFiles().under([ledger]):
                return source.content(options.own)
    return None


def _statements_only(contents: FileContents, source: InputFile) -> FileContents:
    others = [message for message in contents.messages if not message.is_statement]
    if len(others) == len(contents.messages):
        hint = f". {SWAPPED}" if source.is_given else ""
        raise InputError(f"{others[0].type} can't be the statement{hint}")
    for message in others:
        contents.warn(
            WarningKind.SKIPPED_MESSAGE,
            message.line,
            f"{message.type} is no part of a statement, and is left out",
        )
    contents.messages = [message for message in contents.messages if message.is_statement]
    return contents


def _bank_table(text: str, options: ReadingOptions) -> FileContents:
    if not options.statement_columns and (sign := ledger_sign(text)):
        raise InputError(
            f"this is no MT message, XML or bank's table, but a ledger: {sign}. {SWAPPED}. "
            "If it is the bank's, name a column, as in --statement-column amount=amount"
        )
    try:
        return read_statement_table(text, options.of_statements)
    except HeaderError as error:
        raise HeaderError(f"{error.cause}\n{SWAPPED}", line=error.line) from None
