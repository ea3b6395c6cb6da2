"""Readers of MT, ISO 20022 and CSV text. The format is told from the content."""

import re
from collections.abc import Callable
from typing import Literal

from reconbench.arguments import as_text
from reconbench.errors import InputError
from reconbench.readers.dialects import Dialects, DialectSource, dialects_with
from reconbench.readers.internal import INTERNAL, read_internal
from reconbench.readers.iso20022 import read_iso20022
from reconbench.readers.mt import read_mt
from reconbench.readers.packed import RecordStore, Room, entries_of
from reconbench.readers.records import ENTRY_KEYS, LEDGER_KEYS, FileContents

Syntax = Literal["mt", "xml", "csv"]

LARGE_TEXT = 2**20

# Whichever of these comes first decides, since either may quote the other in its free text.
_FIRST_SIGN = re.compile(
    r"(?P<mt>(?:\A|[\n\r\x00-\x08\x85\u2028\ufeff@$}])[ \t]*"
    r"(?:\{[124]:|:(?:20|25|15A|60F|61):))"
    r"|(?P<xml><\?xml\s|<!DOCTYPE|<(?:[\w.-]{1,40}:)?(?:Document|AppHdr)[\s>]"
    r"|\A[\s\ufeff]*<[\w!])"
)
_DECLARED_TYPE = re.compile(
    r"\{2:[IO]([0-9]{3})|xmlns=\"urn:iso:[^\"]*:((?:camt|pacs)\.[0-9]{3})\."
)
_USUAL_STARTS: dict[str, Syntax] = {"{1:": "mt", ":20": "mt", "<?x": "xml"}
_READERS: dict[Syntax, Callable[[str, FileContents], None]] = {
    "mt": read_mt,
    "xml": read_iso20022,
    "csv": read_internal,
}


def syntax_of(text: str) -> Syntax:
    if syntax := _USUAL_STARTS.get(text[:3]):
        return syntax
    if text.startswith("reference,"):
        return "csv"
    found = _FIRST_SIGN.search(text)
    if found is None:
        return "csv"
    return "mt" if found.lastgroup == "mt" else "xml"


def read_messages(
    text: str, *, detailed: bool = False, dialect: DialectSource | None = None
) -> FileContents:
    """Read a task's text. `dialect` is that of its statement, as a TOML file or a dict."""
    text = as_text("text", text)
    if dialect is None:
        return _read(text, detailed, None)
    contents = _read(text, True, dialects_with(dialect))
    return contents if detailed else without_details(contents)


def without_details(contents: FileContents) -> FileContents:
    """Turn a detailed reading into what a plain reading of the same text gives."""
    for message in contents.messages:
        if message.is_statement:
            keys, records = ENTRY_KEYS, entries_of([message])
        else:
            keys, records = LEDGER_KEYS, message.records
        message.records = [{key: record[key] for key in keys} for record in records]
    contents.detailed = False
    return contents


def read_users_file(text: str, dialects: Dialects, room: Room) -> FileContents:
    """Its entries are packed unless there is `room` for them."""
    marks = ("Ntry>", "TxDtls>") if syntax_of(text) == "xml" else (":61:",)
    has_room = room.takes(sum(map(text.count, marks)))
    store = None if has_room and len(text) <= LARGE_TEXT else RecordStore()
    contents = FileContents(True, store=store, has_room=has_room, dialects=dialects)
    _READERS[syntax_of(text)](text, contents)
    return with_messages(contents)


def _read(text: str, detailed: bool, dialects: Dialects | None) -> FileContents:
    """A large text is read in pieces, and its statements' records are packed."""
    store = RecordStore() if len(text) > LARGE_TEXT else None
    contents = FileContents(detailed, store=store, dialects=dialects)
    _READERS[syntax_of(text)](text, contents)
    return with_messages(contents)


def with_messages(contents: FileContents) -> FileContents:
    if not contents.messages:
        reason = f" ({contents.warnings[0]})" if contents.warnings else ""
        raise InputError(f"found no statement or payment that can be read{reason}")
    return contents


def detect_format(text: str) -> str:
    """The format's name, as in a task's `ledger_format` or `statement_format`."""
    if syntax_of(as_text("text", text)) == "csv":
        return INTERNAL
    if declared := _DECLARED_TYPE.search(text, 0, 800 if "<AppHdr" in text[:200] else 300):
        return declared[2] or "MT" + declared[1]
    return read_messages(text).messages[0].format
