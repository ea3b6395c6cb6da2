"""`parse`: what the readers find in a file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from reconbench.task import Record
from reconbench.verifier.balances import has_balances, imbalance
from reconbench.verifier.files.table import TableOptions, read_table
from reconbench.verifier.files.text import StrPath, errors_in, read_text
from reconbench.verifier.readers import read_messages, syntax_of
from reconbench.verifier.readers.internal import INTERNAL
from reconbench.verifier.records import ENTRY_KEYS, Message, Reading
from reconbench.verifier.validation.xml import file_problems

_SHOWN_KEYS = (*ENTRY_KEYS, "payer", "booking_date")


def parse(
    path: StrPath,
    *,
    xsd_dir: StrPath | None = None,
    encoding: str | None = None,
    columns: Mapping[str, str] | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
) -> dict[str, Any]:
    """Read a bank file or a ledger table, whose format is told from its content.

    Returns `entries` (one per `:61:`, `Ntry`, payment or row), `messages`, `warnings`, and the
    `problems` that the schemas in `xsd_dir` find. `columns`, `decimal` and `date_order` are as
    for `check`. Raises InputError, with the line, for anything that can't be read.
    """
    options = TableOptions(columns or {}, decimal, date_order)
    text = read_text(path, encoding)
    with errors_in(path):
        reading = read_file(text, options)
        problems = []
        if xsd_dir is not None and syntax_of(text) == "xml":
            problems = file_problems(text, Path(xsd_dir), reading)
        elif xsd_dir is not None:
            reading.warn(None, "the file is not XML, so no schema applies")
    entries = []
    for message in reading.messages:
        for record in message.records:
            entry = shown(record)
            # A payment message does not say whose account it moves, so its amount has no sign.
            if not message.is_statement and message.type != INTERNAL:
                entry["amount"] = entry["amount"].lstrip("-")
            entry["transactions"] = [shown(each) for each in record.get("transactions", ())]
            entries.append(entry)
    return {
        "entries": entries,
        "messages": [_summary(message) for message in reading.messages],
        "warnings": reading.warnings,
        "problems": problems,
    }


def read_file(text: str, options: TableOptions) -> Reading:
    if syntax_of(text) == "csv":
        return read_table(text, options)
    reading = read_messages(text, detailed=True)
    for message in reading.messages:
        if problem := imbalance(message):
            reading.warn(message.line, problem)
    return reading


def shown(record: Record) -> Record:
    return {key: record.get(key) for key in _SHOWN_KEYS}


def _summary(message: Message) -> dict[str, Any]:
    return {
        "type": message.type,
        "reference": message.reference,
        "account": message.account,
        "currency": message.currency,
        "opening_balance": message.opening_balance,
        "closing_balance": message.closing_balance,
        "adds_up": imbalance(message) is None if has_balances(message) else None,
        "entry_lines": [record["line"] for record in message.records],
    }
