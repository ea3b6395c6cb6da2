"""Reads MT messages, ISO 20022 XML and a task's CSV ledger. The content tells the format.

There is one reader for each format, and three depths of reading. A *plain* reading gives a pair
task's `fields`. A *detailed* one adds balances, lines, payers and batches. One with *dialects*
also follows banks' own habits, as users' files need. Users' tables are read by `tables`.
"""

import re
from typing import Literal

from reconbench.arguments import as_text
from reconbench.errors import InputError
from reconbench.readers.dialects import Dialects, DialectSource, dialects_with
from reconbench.readers.internal import read_internal
from reconbench.readers.iso20022 import read_iso20022
from reconbench.readers.iso20022.parsing import Tree
from reconbench.readers.mt import read_mt
from reconbench.readers.packed import RecordStore, Room, entries_of
from reconbench.readers.records import ENTRY_KEYS, LEDGER_KEYS, FileContents

Syntax = Literal["mt", "xml", "csv"]
# A file's text, or the bytes of XML, which names its own encoding.
Content = str | bytes

# The statements of a longer text are packed, so that they take little memory.
LARGE_TEXT = 2**20

_STARTS: dict[str, Syntax] = {"{1:": "mt", ":20": "mt", "<?x": "xml"}
# Whichever of these comes first decides, since either may quote the other in its free text.
_FIRST_SIGN = re.compile(
    r"(?P<mt>(?:\A|[\n\r\x00-\x08\x85\u2028\ufeff@$}])[ \t]*"
    r"(?:\{[124]:|:(?:20|25|15A|60F|61):))"
    r"|(?P<xml><\?xml\s|<!DOCTYPE|<(?:[\w.-]{1,40}:)?(?:Document|AppHdr)[\s>]"
    r"|\A[\s\ufeff]*<[\w!])"
)


def syntax_of(content: Content) -> Syntax:
    if isinstance(content, bytes):
        return "xml"
    if syntax := _STARTS.get(content[:3]):
        return syntax
    found = None if content.startswith("reference,") else _FIRST_SIGN.search(content)
    if found is None:
        return "csv"
    return "mt" if found.lastgroup == "mt" else "xml"


def read_messages(
    text: Content, *, detailed: bool = False, dialect: DialectSource | None = None
) -> FileContents:
    """Read a task's text. `dialect` is that of its statement, as a TOML file or a dict."""
    if not isinstance(text, bytes):
        text = as_text("text", text)
    store = RecordStore() if len(text) > LARGE_TEXT else None
    if dialect is None:
        return read_into(FileContents(detailed, store=store), text)
    contents = read_into(FileContents(True, store=store, dialects=dialects_with(dialect)), text)
    return contents if detailed else without_details(contents)


def read_users_file(content: Content, dialects: Dialects, room: Room) -> FileContents:
    """Read a user's MT or XML file. Its entries are packed unless there is `room` for them."""
    if isinstance(content, bytes):
        entries = content.count(b"Ntry>") + content.count(b"TxDtls>")
    else:
        marks = ("Ntry>", "TxDtls>") if syntax_of(content) == "xml" else (":61:",)
        entries = sum(map(content.count, marks))
    store = None if room.takes(entries) else RecordStore()
    return read_into(FileContents(True, store=store, dialects=dialects), content)


def read_into(contents: FileContents, source: Content | Tree) -> FileContents:
    """Read as deeply as `contents` says. `source` may be XML that has been parsed already."""
    if isinstance(source, Tree):
        read_iso20022(source, contents)
    elif isinstance(source, bytes) or (syntax := syntax_of(source)) == "xml":
        read_iso20022(Tree.of_file(source), contents)
    elif syntax == "mt":
        read_mt(source, contents)
    else:
        read_internal(source, contents)
    if not contents.messages:
        reason = f" ({contents.warnings[0]})" if contents.warnings else ""
        raise InputError(f"found no statement or payment that can be read{reason}")
    return contents


def without_details(contents: FileContents) -> FileContents:
    """Cut a detailed reading's records down to those of a plain one."""
    for message in contents.messages:
        if message.is_statement:
            keys, records = ENTRY_KEYS, entries_of([message])
        else:
            keys, records = LEDGER_KEYS, message.records
        message.records = [{key: record[key] for key in keys} for record in records]
    contents.detailed = False
    return contents
