"""Reads MT940, MT942 and MT950."""

import re
from functools import lru_cache
from sys import intern

from reconbench.errors import InputError
from reconbench.readers.dates import booking_date, mt_date
from reconbench.readers.identifiers import NO_REFERENCE
from reconbench.readers.money import currency_code, decimal_text
from reconbench.readers.mt.dialect import read_in_dialect
from reconbench.readers.mt.fields import LINE_WIDTHS, Field
from reconbench.readers.mt.narrative import read_narrative
from reconbench.readers.records import (
    BLANK_DETAILED_ENTRY,
    BLANK_ENTRY,
    FLAGS_BY_CODE,
    PENDING,
    FileContents,
    Message,
    WarningKind,
    quoted,
)
from reconbench.task import Record

STATEMENT_TYPES = ("940", "942", "950")
OPENING = ("60F", "60M", "60")
CLOSING = ("62F", "62M", "62")
FLOOR_OR_TOTAL = ("34F", "90C", "90D")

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
_FLAGS_BY_TYPE = {code: flag for code, flag in FLAGS_BY_CODE.items() if code[0] in "NF"}

_AFTER_ACCOUNT = ("28", "28C", "NS", "34F", "13D", "13", *OPENING)
# After an entry's text, a header field is one only if it leads on to a later header field.
_LEADS_TO = {
    "20": ("21", "25", "25P", *_AFTER_ACCOUNT),
    "25": _AFTER_ACCOUNT,
    "25P": _AFTER_ACCOUNT,
    "28": _AFTER_ACCOUNT[3:],
    "28C": _AFTER_ACCOUNT[3:],
}
_STATEMENT_STARTS = frozenset((*_LEADS_TO, *OPENING))
# Any other is one only if its value starts as it should.
_STARTS = {
    **dict.fromkeys((*OPENING, *CLOSING, "64", "65"), re.compile(r"\s*[CD]? ?[0-9]{6}")),
    **dict.fromkeys(("90C", "90D"), re.compile(r"\s*[0-9]{1,9}[A-Z]{3}[0-9]")),
    "34F": re.compile(r"\s*[A-Z]{3}[CD]?[0-9]"),
    "61": re.compile(r"\s*[0-9]{4}"),
}
# This starts with a fixed character, so it is far quicker to look for than the whole.
_END_OF_AN_AMOUNT = re.compile(r",[0-9]{0,4}[NSF]")
_LIKE_AN_ENTRY = re.compile(r"[0-9]{6}[RE]?[CD][A-Z]?[0-9]{1,15},[0-9]{0,4}[NSF][A-Z0-9 ]{3}")


class StatementReader:
    """Reads runs of fields. The last statement stays open, since the next run may carry it on."""

    def __init__(self, contents: FileContents) -> None:
        self._contents = contents
        self._message: Message | None = None
        # Each field 61 with the fields 86 and NS behind it. They wait until the currency is known.
        self._entries: list[list[Field]] = []

    def read(self, kind: str | None, fields: list[Field]) -> None:
        contents, entries = self._contents, self._entries
        entry: list[Field] | None = None
        has_body = False
        for field in rejoined(fields, contents):
            tag = field[0]
            if entry and tag in ("86", "NS"):
                entry.append(field)
                continue
            if tag != "61" and (tag == "20" or (has_body and tag in _STATEMENT_STARTS)):
                self.close()
                has_body = False
            if self._message is None:
                records = contents.new_records()
                self._message = Message(intern(f"MT{kind or 940}"), field[2], True, records)
            if tag == "61":
                entries.append(entry := [field])
                has_body = True
            else:
                entry, has_body = None, has_body or tag in CLOSING
                _read_header(self._message, field, contents)
                if tag in FLOOR_OR_TOTAL and not (kind or self._message.opening_balance):
                    self._message.type = "MT942"
        if self._message and self._message.currency:
            self._read_entries(self._message)
        if contents.detailed:
            _warn_of_lost_entries(fields, contents)

    def close(self) -> None:
        """End the open statement, if there is one."""
        message, contents = self._message, self._contents
        if message is None:
            return
        if message.currency is None and (suffix := _ACCOUNT_CURRENCY.search(message.account or "")):
            message.currency = suffix[0]
        self._read_entries(message)
        if message.opening_balance and not message.closing_balance:
            text = "the statement has no closing balance; it may be cut short"
            contents.warn(WarningKind.BALANCE, message.line, text)
        if message.currency is None and message.records:
            contents.warn(WarningKind.CURRENCY, message.line, "the statement names no currency")
        before = contents.messages[-1:]
        if before and before[0].closing_balance == message.opening_balance:
            message.opening_balance = before[0].closing_balance  # One string in memory.
        contents.messages.append(message)
        self._message = None

    def _read_entries(self, message: Message) -> None:
        contents, currency, add = self._contents, message.currency, message.records.append
        detailed, dialects = contents.detailed, contents.dialects
        for fields in self._entries:
            _, value, line = fields[0]
            found, details = None if "\n" in value else _LINE.match(value), ""
            if not found:
                found, details = unwrapped(value, line)
            entry = _entry(found, currency, line if detailed else None)
            non_swift = None
            if len(fields) == 2 and fields[1][0] == "86":
                narrative = fields[1][1]
            else:
                narrative = _joined([text for tag, text, _ in fields if tag == "86"])
                non_swift = [text for tag, text, _ in fields if tag == "NS"]
            if dialects:
                read_in_dialect(entry, found[6] or " ", details, narrative, message, contents)
            elif narrative or details:
                read_narrative(entry, details, narrative)
            if non_swift:
                _add_non_swift(entry, non_swift)
            add(entry)
        self._entries.clear()


def rejoined(fields: list[Field], contents: FileContents) -> list[Field]:
    """Return the fields, with wrapped text that looks like a tag put back and no closing `-`."""
    kept: list[Field] = []
    previous = ""
    for at, field in enumerate(fields):
        tag, value, _ = field
        if tag != "86" and (tag != "61" or not value[:4].isdigit()):
            if previous in ("86", "61") and _is_text(fields, at, contents):
                _, text, line = kept[-1]
                # Past any field's real length the rest is kept apart, so that joining stays linear.
                if len(text) < 10_000:
                    kept[-1] = (previous, f"{text}\n:{tag}:{value}", line)
                else:
                    kept.append(("86", f":{tag}:{value}", field[2]))
                continue
            if kept and "\n" in kept[-1][1]:
                _cut_last_field(kept, ends_statement=tag in _STATEMENT_STARTS)
        elif kept and "\n-" in kept[-1][1]:
            _cut_last_field(kept, ends_statement=False)
        kept.append(field)
        previous = tag
    _cut_last_field(kept, ends_statement=True)
    return kept


def _cut_last_field(fields: list[Field], *, ends_statement: bool) -> None:
    """Drop the `-` that ends a page, and after a statement the next one's preamble too."""
    tag, value, line = fields[-1]
    if ends_statement:
        value = _MESSAGE_END.split(value, 1)[0]
    fields[-1] = (tag, value.removesuffix("\n-"), line)


def _is_text(fields: list[Field], at: int, contents: FileContents) -> bool:
    """Tell whether a line after an entry's text only looks like a tag, as `:20:11` may."""
    tag, value, line = fields[at]
    if tag in _LEADS_TO:
        return at + 1 == len(fields) or fields[at + 1][0] not in _LEADS_TO[tag]
    if tag == "NS" or (tag in _STARTS and _STARTS[tag].match(value)):
        return False
    if tag != "61":
        return True
    # A broken entry is an error, unless the line before it was full and so may have been wrapped.
    before, text, _ = fields[at - 1]
    if before != "86" or len(text.rpartition("\n")[2]) not in LINE_WIDTHS:
        return False
    contents.warn(
        WarningKind.SKIPPED_ENTRY,
        line,
        f"{quoted(':61:' + value)} is no entry, and is taken for wrapped text",
    )
    return True


def _warn_of_lost_entries(fields: list[Field], contents: FileContents) -> None:
    """Warn of an entry whose tag is damaged, as it would pass for another field's text."""
    for tag, value, line in fields:
        text = value.partition(",")[2] if tag == "61" else value
        if (
            "," in text
            and _END_OF_AN_AMOUNT.search(text)
            and (found := _LIKE_AN_ENTRY.search(text))
        ):
            at = line + value.count("\n") - text.count("\n", found.start())
            warning = f"{found[0]!r} looks like an entry, but has no :61: and is not read"
            contents.warn(WarningKind.SKIPPED_ENTRY, at, warning)


def _read_header(message: Message, field: Field, contents: FileContents) -> None:
    tag, value, line = field
    if tag == "34F" and any(digit in value for digit in "123456789"):
        message.has_floor = True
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
            contents.warn(WarningKind.BALANCE, line, f"the balance {quoted(value)} can't be read")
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
    elif message.currency is None and tag in FLOOR_OR_TOTAL:
        found = _CURRENCY_OF_FLOOR_OR_TOTAL.match(value)
        message.currency = found[1] if found else None


def unwrapped(value: str, line: int) -> tuple[re.Match[str], str]:
    """Return field 61's first line, mended if it was wrapped, and its supplementary details."""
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


def _entry(first_line: re.Match[str], currency: str | None, line: int | None) -> Record:
    """Return what field 61's first line says. Given its `line`, the entry is a detailed one."""
    day, booked, mark, whole, fraction, kind, references = first_line.groups("")
    reference, _, servicer = references.partition("//")
    reference, servicer = reference.strip(), servicer.strip()
    amount = decimal_text(whole, fraction, currency)

    entry = (BLANK_ENTRY if line is None else BLANK_DETAILED_ENTRY).copy()
    entry["references"] = [] if reference in NO_REFERENCE else [reference]
    entry["amount"] = "-" + amount if mark in _DEBIT_MARKS else amount
    entry["currency"] = currency
    entry["value_date"], booking_day = _days(day, booked)
    if servicer not in NO_REFERENCE:
        entry["servicer_reference"] = servicer
    if mark in ("EC", "ED"):
        entry["status"] = PENDING
    elif mark in ("RC", "RD"):
        entry["reversal"] = True
    if kind in _FLAGS_BY_TYPE and _FLAGS_BY_TYPE[kind] in entry:
        entry[_FLAGS_BY_TYPE[kind]] = True
    if line is not None:
        entry["line"], entry["booking_date"] = line, booking_day
        if kind in ("NCHK", "FCHK"):
            entry["is_cheque"] = True
    return entry


@lru_cache(maxsize=4096)
def _days(value_day: str, booked: str) -> tuple[str, str | None]:
    """Return field 61's value date and booking date."""
    day = mt_date(value_day, True)
    return day, booking_date(booked, day) if booked not in ("", "0000") else None


def _joined(values: list[str]) -> str:
    """Join an entry's fields 86. Some banks repeat the tag on every line of the narrative."""
    if len(values) == 1:
        return values[0]
    return "".join(value if len(value) in LINE_WIDTHS else value + " " for value in values)


def _add_non_swift(entry: Record, values: list[str]) -> None:
    """Add field NS to the narrative. It may hold a reference after each line's two digits."""
    words = _NS_LINE_CODE.sub(r"\g<0> ", "\n".join(values)).split()
    for key in entry.keys() & {"narrative", "purpose"}:
        entry[key] = " ".join([entry[key] or "", *words]).strip() or None
