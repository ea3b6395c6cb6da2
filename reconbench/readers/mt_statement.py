"""MT940, MT942 and MT950."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise
from sys import intern

from reconbench.errors import InputError
from reconbench.readers.dates import booking_date, mt_date
from reconbench.readers.dialects.mt import read_in_dialect
from reconbench.readers.fin import Field
from reconbench.readers.identifiers import NO_REFERENCE
from reconbench.readers.money import currency_code, decimal_text
from reconbench.readers.mt_narrative import read_narrative
from reconbench.readers.mt_sections import CLOSING, LINE_WIDTHS, OPENING, statements
from reconbench.readers.records import (
    BLANK_DETAILED_ENTRY,
    BLANK_ENTRY,
    PENDING,
    FileContents,
    Message,
    quoted,
)
from reconbench.task import Record

_UP_TO_AMOUNT = (
    r" *+([0-9]{6}) ?+([0-9]{4})? *+([RE]?[CD])[A-Z]? *+([0-9]{1,30}|(?=,[0-9]))"
    # Without a comma, only a type's usual first letters can end the amount.
    r"(?:[,.]([0-9]{0,30})|(?= ?[NSF]| *$))"
)
_LINE = re.compile(_UP_TO_AMOUNT + r" ?([A-Z][A-Za-z0-9 ]{3})(.*)")
# The type is short, left out, blank, or has signs in it.
_LINE_WITH_ODD_TYPE = re.compile(
    _UP_TO_AMOUNT + r"((?:[A-Z][A-Z0-9]{0,2}| ?)(?=$|//)| {2,}|[NSF].{3})(.*)"
)
_NS_LINE_CODE = re.compile(r"^[0-9]{2}", re.MULTILINE)
_REST_OF_REFERENCES = re.compile(r"[^/\s:]{0,16}//[^/]*$")
BALANCE = re.compile(
    r"\s*([CD]) ?([0-9]{6}) ?([^\s,.]*?) *(-?)([0-9]{1,30}|(?=,[0-9]))(?:[,.]([0-9]{0,30}))?"
    r"[ -]*(?:\n|$)"
)
_NUMBER_AND_PAGE = re.compile(r"\s*([0-9]{1,18})(?: ?/ ?([0-9]{1,18}))?")
_CURRENCY_OF_FLOOR_OR_TOTAL = re.compile(r"\s*[0-9]{0,9}([A-Z]{3})")
_ACCOUNT_CURRENCY = re.compile(r"(?<![A-Z])[A-Z]{3}$")
_MESSAGE_END = re.compile(r"\n *(?:-|-XXX|\$) *(?=\n|$)")

_DEBIT_MARKS = ("D", "RC", "ED")
_FEE_TYPES = ("NCHG", "FCHG")
_INTEREST_TYPES = ("NINT", "FINT")
_RETURN_TYPES = ("NRTI", "FRTI")


def read_statements(kind: str | None, runs: Iterable[list[Field]], contents: FileContents) -> None:
    """Read every statement of a block. Each run of fields carries on where the last one ended."""
    current = None
    for run, following in pairwise(chain(runs, [[]])):
        parts = statements(run, contents)
        for fields, after in pairwise(chain(parts, [[]])):
            current = current or _StatementReader(kind, fields[0][2], contents)
            is_last = bool(after or not following)
            current.read(fields, is_last)
            current = None if is_last else current


class _StatementReader:
    """One statement, which in a large file comes in several parts."""

    def __init__(self, kind: str | None, line: int, contents: FileContents) -> None:
        self.kind, self.contents = kind, contents
        self.message = Message(intern(f"MT{kind or 940}"), line, True, contents.new_records())
        # Field 61, its line, and its fields 86 and NS. They wait here until the currency is known.
        self.entries: list[tuple[str, int, list[str], list[str]]] = []

    def read(self, fields: list[Field], is_last: bool) -> None:
        message, contents, entries = self.message, self.contents, self.entries
        tag, value, line = fields[-1]
        if is_last and "\n" in value:  # Whatever follows the closing `-` is the next preamble.
            fields[-1] = (tag, _MESSAGE_END.split(value, 1)[0], line)
        in_entry = False
        for tag, value, line in fields:
            value = value.removesuffix("\n-")  # Some banks end every page so.
            if tag == "61":
                in_entry = True
                entries.append((value, line, [], []))
            elif tag in ("86", "NS"):
                if in_entry:
                    _, _, narrative, non_swift = entries[-1]
                    (narrative if tag == "86" else non_swift).append(value)
            else:
                in_entry = False
                _read_header(message, tag, value, line, contents)
                if tag in ("34F", "90C", "90D") and not (self.kind or message.opening_balance):
                    message.type = "MT942"
        if is_last and message.currency is None and message.account:
            suffix = _ACCOUNT_CURRENCY.search(message.account)
            message.currency = suffix[0] if suffix else None
        if is_last or message.currency:
            self._read_entries()
        if is_last:
            self._close()

    def _read_entries(self) -> None:
        message, contents = self.message, self.contents
        for value, line, narrative, non_swift in self.entries:
            text = narrative[0] if len(narrative) == 1 else _repeated_fields(narrative)
            subfields, details = _parts(value, line)
            if contents.dialects:
                entry = entry_of(subfields, "", "", message.currency, line)
                read_in_dialect(entry, subfields[5] or " ", details, text, message, contents)
            else:
                place = line if contents.detailed else None
                entry = entry_of(subfields, details, text, message.currency, place)
            if non_swift:
                _add_non_swift(entry, non_swift)
            message.records.append(entry)
        self.entries.clear()

    def _close(self) -> None:
        message, warn = self.message, self.contents.warn
        if message.opening_balance and not message.closing_balance:
            warn(message.line, "the statement has no closing balance; it may be cut short")
        if message.currency is None and message.records:
            warn(message.line, "the statement names no currency")
        before = self.contents.messages[-1:]
        if before and before[0].closing_balance == message.opening_balance:
            message.opening_balance = before[0].closing_balance  # One string in memory.
        self.contents.messages.append(message)


def _add_non_swift(entry: Record, values: list[str]) -> None:
    """Field NS may carry a reference, after the two digits that start each of its lines."""
    words = _NS_LINE_CODE.sub(r"\g<0> ", "\n".join(values)).split()
    for key in entry.keys() & {"narrative", "purpose"}:
        entry[key] = " ".join([entry[key] or "", *words]).strip() or None


def _repeated_fields(values: list[str]) -> str:
    """Some banks repeat the tag on every line of the narrative."""
    return "".join(value if len(value) in LINE_WIDTHS else value + " " for value in values)


def _read_header(message: Message, tag: str, value: str, line: int, contents: FileContents) -> None:
    if tag == "20":
        message.reference = value.partition("\n")[0].strip()
    elif tag in ("25", "25P"):
        message.account = intern(value.partition("\n")[0].strip())
    elif tag in ("28C", "28"):
        if contents.detailed and (found := _NUMBER_AND_PAGE.match(value)):
            message.number, message.page = int(found[1]), int(found[2]) if found[2] else None
    elif tag in OPENING or tag in CLOSING:
        found = BALANCE.match(value)
        if not found:
            contents.warn(line, f"the balance {quoted(value)} can't be read")
            return
        mark, day, code, minus, whole, fraction = found.groups("")
        message.currency = message.currency or currency_code(intern(code))
        sign = "-" if mark == "D" or minus else ""
        balance = sign + decimal_text(whole, fraction, message.currency)
        if tag in OPENING:
            message.opening_balance, message.opening_date = balance, mt_date(day, True)
            message.follows_a_page = tag == "60M"
        else:
            message.closing_balance, message.closing_date = balance, mt_date(day, True)
            message.precedes_a_page = tag == "62M"
    elif message.currency is None and tag in ("34F", "90C", "90D"):
        found = _CURRENCY_OF_FLOOR_OR_TOTAL.match(value)
        message.currency = found[1] if found else None


def unwrapped(value: str, line: int) -> tuple[re.Match[str], str]:
    """Field 61's first line, mended if the bank wrapped it, and its supplementary details."""
    first, *rest = [part for part in value.split("\n") if part.strip()] or [""]
    while rest and _runs_on(first, rest[0]):
        first += rest.pop(0)
    found = _LINE.match(first) or _LINE_WITH_ODD_TYPE.match(first)
    if not found:
        raise InputError(
            f"the entry {quoted(':61:' + value.strip())} can't be read: expected a date (YYMMDD), "
            "C or D, an amount and a type such as NTRF",
            line=line,
        )
    return found, "".join(rest).strip()


def _runs_on(first: str, following: str) -> bool:
    found = _LINE.match(first)
    if not found:
        odd = _LINE_WITH_ODD_TYPE.match(first)
        return len(first) < max(LINE_WIDTHS) and not (odd and odd[7])
    _, slashes, servicer = found[7].partition("//")
    if not slashes:
        return _REST_OF_REFERENCES.match(following) is not None
    return len(first) in LINE_WIDTHS and len(servicer + following) <= 16 and following[0] != "/"


def _parts(value: str, line: int) -> tuple[Sequence[str], str]:
    details = ""
    found = None if "\n" in value else _LINE.match(value)
    if not found:
        found, details = unwrapped(value, line)
    return found.groups(""), details


def entry_of(
    subfields: Sequence[str], details: str, narrative: str, currency: str | None, line: int | None
) -> Record:
    """From field 61's parts and field 86. With its `line`, the entry is a detailed one."""
    day, booked, mark, whole, fraction, kind, references = subfields
    reference, _, servicer = references.partition("//")
    reference, servicer = reference.strip(), servicer.strip()
    is_debit = mark in _DEBIT_MARKS
    amount = decimal_text(whole, fraction, currency)

    entry = (BLANK_ENTRY if line is None else BLANK_DETAILED_ENTRY).copy()
    entry["references"] = [] if reference in NO_REFERENCE else [reference]
    entry["amount"] = "-" + amount if is_debit else amount
    entry["currency"] = currency
    entry["value_date"] = mt_date(day, True)
    if servicer not in NO_REFERENCE:
        entry["servicer_reference"] = servicer
    if mark[0] == "E":
        entry["status"] = PENDING
    if is_reversal := mark[0] == "R" or kind in _RETURN_TYPES:
        entry["reversal"] = True
    if kind in _FEE_TYPES:
        entry["fee"] = True
    if narrative or details:
        # A reversal names the parties of the entry that it undoes.
        read_narrative(entry, details, narrative, is_debit != is_reversal)
    if line is not None:
        entry["interest"] = kind in _INTEREST_TYPES
        is_dated = booked not in ("", "0000")
        entry["booking_date"] = booking_date(booked, entry["value_date"]) if is_dated else None
        entry["line"] = line
    return entry
