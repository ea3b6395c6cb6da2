"""`parse`: lists what the readers find in a user's files."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from operator import itemgetter
from typing import Unpack, cast

from reconbench.arguments import as_path
from reconbench.bank_files.books import BankFiles, Paths, as_paths, read_bank_files
from reconbench.bank_files.entries import SHOWN_KEYS, Entry, as_list, shown
from reconbench.bank_files.options import ParseOptions, ReadingOptions, with_keywords
from reconbench.gc_pause import collector_paused
from reconbench.readers.internal import INTERNAL
from reconbench.readers.iso20022.payments import PAIN
from reconbench.readers.records import Message
from reconbench.storage.jsonl import StrPath
from reconbench.task import Record
from reconbench.verifier.results import MessageSummary, ParsedFiles


@with_keywords(ParseOptions)
def parse(
    path: Paths, *, xsd_dir: StrPath | None = None, **options: Unpack[ParseOptions]
) -> ParsedFiles:
    """Read bank files or a ledger table: a file, a folder, a ZIP archive, or a list of them.

    Returns `entries` (one per `:61:`, `Ntry`, payment or row), `messages`, `warnings`, and the
    `problems` that the schemas in `xsd_dir` find. The other options are as for `check`. Raises
    InputError, with the line, for anything that can't be read.
    """
    return parse_files(path, xsd_dir, cast(ReadingOptions, options), lazily=False)[0]


@collector_paused()
def parse_files(
    path: Paths, xsd_dir: StrPath | None, options: ReadingOptions, *, lazily: bool
) -> tuple[ParsedFiles, bool]:
    """Return the result of `parse`, and whether it is of one file, whose name it then leaves out.

    With `lazily`, the result's `entries` and `messages` can be gone through only once.
    """
    schemas = None if xsd_dir is None else as_path("xsd_dir", xsd_dir)
    paths = as_paths("path", path)
    found = read_bank_files(paths, options, None, xsd_dir=schemas, lazily=lazily)
    messages = found.messages
    is_one_file = len(paths) == 1 and messages[0].file == os.fspath(paths[0])
    count = sum(len(message.records) for message in messages)
    summaries = (_summary(message, lazily) for message in messages)
    return {
        "entries": as_list(_entries(found, lazily), count, lazily=lazily),
        "messages": as_list(summaries, len(messages), lazily=lazily),
        "warnings": [
            str(replace(each, file=None) if is_one_file else each) for each in found.warnings
        ],
        "problems": [text if is_one_file else f"{file}, {text}" for file, text in found.problems],
    }, is_one_file


def _entries(found: BankFiles, lazily: bool) -> Iterator[Record]:
    for message in found.messages:
        if not message.is_statement:
            yield from (_shown_payment(record, message) for record in message.records)
            continue
        for entry in cast(Iterable[Entry], message.records):
            listed, batch = shown(entry), entry.get("transactions")
            listed["transactions"] = (
                as_list(map(shown, batch), len(batch), lazily=lazily) if batch else []
            )
            yield listed


def _shown_payment(record: Record, message: Message) -> Record:
    """Return a payment, or a row of a ledger, with the keys of an entry."""
    listed: Record = {key: record.get(key) for key in SHOWN_KEYS}
    listed["transactions"] = []
    # A message between banks does not say whose account it moves, so its amount has no sign.
    if message.type not in (INTERNAL, PAIN):
        listed["amount"] = record["amount"].lstrip("-")
    return listed


def _summary(message: Message, lazily: bool) -> MessageSummary:
    lines = map(itemgetter("line"), message.records)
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
        "entry_lines": as_list(lines, len(message.records), lazily=lazily),
    }
