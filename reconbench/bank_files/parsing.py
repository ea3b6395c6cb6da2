"""`parse`: what the readers find in a user's files."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

from reconbench.arguments import as_path
from reconbench.bank_files.statement_files import Paths, as_paths, read_bank_files
from reconbench.gc_pause import collector_paused
from reconbench.readers import read_users_file, syntax_of
from reconbench.readers.dialects import DialectSource, dialects_with
from reconbench.readers.input_files import InputFile
from reconbench.readers.internal import INTERNAL
from reconbench.readers.iso20022.payments import PAIN
from reconbench.readers.options import ReadingOptions
from reconbench.readers.packed import Mapped, Room
from reconbench.readers.records import (
    BLANK_DETAILED_ENTRY,
    ENTRY_KEYS,
    FileContents,
    Message,
    WarningKind,
)
from reconbench.readers.tables.ledgers import read_ledger_table
from reconbench.readers.tables.statements import PLAINLY, as_banks, read_statement_table
from reconbench.storage.jsonl import StrPath
from reconbench.task import Record
from reconbench.verifier.results import MessageSummary, ParsedFiles
from reconbench.verifier.validation.xml import file_problems

# The command passes one that never holds all the items.
AsList = Callable[[Sequence[Any]], list[Any]]

_SHOWN = (*ENTRY_KEYS, "payer", "booking_date", "payer_account", "interest", "return_reason")
_DETAILED = tuple(BLANK_DETAILED_ENTRY)
_NOT_SHOWN = [key for key in _DETAILED if key not in _SHOWN]


@collector_paused()
def parse(
    path: Paths,
    *,
    xsd_dir: StrPath | None = None,
    encoding: str | None = None,
    columns: Mapping[str, str] | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    currency: str | None = None,
    money_out: str | None = None,
    sheet: str | None = None,
    account: str | None = None,
    dialect: DialectSource | None = None,
) -> ParsedFiles:
    """Read bank files or a ledger table: a file, a folder, a ZIP archive, or a list of them.

    Returns `entries` (one per `:61:`, `Ntry`, payment or row), `messages`, `warnings`, and the
    `problems` that the schemas in `xsd_dir` find. The other options are as for `check`. Raises
    InputError, with the line, for anything that can't be read.
    """
    options = ReadingOptions(
        columns, decimal, date_order, encoding, currency, money_out, sheet, account, dialect=dialect
    )
    found = read_for_parsing(path, xsd_dir, options, Room.ample())
    return {
        "entries": [
            entry_shown(each, message) for message in found.messages for each in message.records
        ],
        "messages": list(map(summary, found.messages)),
        "warnings": found.warnings,
        "problems": found.problems,
    }


@dataclass
class Parsing:
    """What `parse` has read, before every entry is spelled out."""

    messages: list[Message]
    warnings: list[str]
    problems: list[str]
    # Then warnings and problems don't name their file.
    is_one_file: bool


@collector_paused()
def read_for_parsing(
    path: Paths, xsd_dir: StrPath | None, options: ReadingOptions, room: Room
) -> Parsing:
    schemas = None if xsd_dir is None else as_path("xsd_dir", xsd_dir)
    paths = as_paths("path", path)
    dialects = dialects_with(options.dialect)
    problems: list[str] = []
    given: list[bool] = []

    def read(source: InputFile, text: str) -> FileContents:
        given.append(source.is_given)
        if syntax_of(text) != "csv":
            contents = read_users_file(text, dialects, room)
        elif _is_a_banks(text, options):
            contents = read_statement_table(text, options.own)
        else:
            contents = read_ledger_table(text, options.own)
        if schemas and syntax_of(text) == "xml":
            problems.extend(f"{source.name}, {p}" for p in file_problems(text, schemas, contents))
        elif schemas:
            contents.warn(WarningKind.UNUSED, None, "the file is not XML, so no schema applies")
        return contents

    found = read_bank_files(paths, options, dialects, read, is_alone=True)
    prefix = f"{os.fspath(paths[0])}, " if given == [True] and len(paths) == 1 else ""
    warnings = [warning.removeprefix(prefix) for warning in found.warnings]
    problems = [problem.removeprefix(prefix) for problem in problems]
    return Parsing(found.messages, warnings, problems, bool(prefix))


def _is_a_banks(text: str, options: ReadingOptions) -> bool:
    mapped = options.columns or {}
    return "narrative" in mapped or ("reference" not in mapped and as_banks(text) == PLAINLY)


def entry_shown(record: Record, message: Message, as_list: AsList = list) -> Record:
    entry = shown(record)
    # A payment message does not say whose account it moves, so its amount has no sign.
    if not message.is_statement and message.type not in (INTERNAL, PAIN):
        entry["amount"] = entry["amount"].lstrip("-")
    batch = record.get("transactions")
    entry["transactions"] = as_list(Mapped(shown, batch)) if batch else []
    return entry


def shown(record: Record) -> Record:
    """With the same keys whatever the format, and nothing that depends on the file's layout."""
    if tuple(record) != _DETAILED:
        return dict(zip(_SHOWN, map(record.get, _SHOWN), strict=True))
    entry = record.copy()  # Which is five times as quick.
    for key in _NOT_SHOWN:
        del entry[key]
    return entry


def summary(message: Message, as_list: AsList = list) -> MessageSummary:
    return {
        "type": message.type,
        "reference": message.reference,
        "account": message.account,
        "currency": message.currency,
        "opening_balance": message.opening_balance,
        "closing_balance": message.closing_balance,
        "opening_date": message.opening_date,
        "closing_date": message.closing_date,
        "number": message.number,
        "page": message.page,
        "adds_up": message.adds_up,
        "file": message.file,
        "entry_lines": as_list(Mapped(itemgetter("line"), message.records)),
    }
