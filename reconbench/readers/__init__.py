"""Reads MT messages, ISO 20022 XML and a task's CSV ledger. The content tells the format.

There is one reader for each format, and three depths of reading. A *plain* reading gives a pair
task's `fields`. A *detailed* one adds balances, lines, payers and batches. One with *dialects*
also follows banks' own habits, as users' files need. Users' tables are read by `tables`.
"""

import re
from typing import Literal

from reconbench.arguments import as_text
from reconbench.readers.dialects import Dialects, DialectSource, dialects_with
from reconbench.readers.internal import read_internal
from reconbench.readers.mt import read_mt
from reconbench.readers.packed import MemoryBudget, RecordStore, entries_of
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
        return _read(text, FileContents(detailed, store=store))
    contents = _read(text, FileContents(True, store=store, dialects=dialects_with(dialect)))
    return contents if detailed else without_details(contents)


def read_users_file(content: Content, dialects: Dialects, budget: MemoryBudget) -> FileContents:
    """Read a user's MT or XML file. Its entries are packed unless they fit the `budget`."""
    if isinstance(content, bytes):
        entries = content.count(b"Ntry>") + content.count(b"TxDtls>")
    else:
        marks = ("Ntry>", "TxDtls>") if syntax_of(content) == "xml" else (":61:",)
        entries = sum(map(content.count, marks))
    store = None if budget.reserve(entries) else RecordStore()
    return _read(content, FileContents(True, store=store, dialects=dialects))


def _read(content: Content, contents: FileContents) -> FileContents:
    if isinstance(content, bytes) or (syntax := syntax_of(content)) == "xml":
        # Imported late, so that scoring stored fields does not load lxml.
        import reconbench.readers.iso20022 as iso20022

        iso20022.read_file(content, contents)
    elif syntax == "mt":
        read_mt(content, contents)
    else:
        read_internal(content, contents)
    contents.refuse_if_empty()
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
