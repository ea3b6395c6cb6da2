"""One MT940, MT950 or payment with CRLF line ends, in printable ASCII, with nothing around it."""

import re

from reconbench.readers.formats import MT_PAYMENTS
from reconbench.readers.money import decimal_text
from reconbench.readers.mt_payment import read_payment
from reconbench.readers.mt_statement import entry_of
from reconbench.readers.records import FileContents, Message

# Without @ and braces, which could end a line or a block.
_CHARACTER = r"[ -?A-z]"
# A line that starts otherwise could be a tag, or end the message.
_MORE_LINES = rf"(?:\r\n(?! *[-:$]){_CHARACTER}{{1,80}}+){{0,9}}"
_LINE = rf"{_CHARACTER}{{1,80}}+"
_BALANCE = r"([CD])[0-9]{6}([A-Z]{3})([0-9]{1,15}),([0-9]{0,15})\r\n"

_BLOCKS = re.compile(
    r"\{1:F01[A-Z0-9]{22}\}\{2:[IO]([0-9]{3})[A-Z0-9]++\}"
    r"(?:\{3:(?:\{108:[-/A-Z0-9]++\})?(?:\{119:STP\})?(?:\{121:([-0-9a-f]++)\})?\})?\{4:\r\n"
)
_END = re.compile(r"-\}(?:\{5:(?:\{[A-Z]{3}:[A-Z0-9]*+\})+\})?")
_HEAD = re.compile(rf":20:({_LINE})\r\n:25:({_LINE})\r\n:28C:[0-9/]++\r\n:60F:{_BALANCE}")
_ENTRY = re.compile(
    r":61:([0-9]{6})([0-9]{4}|)(R?[CD])[A-Z]?([0-9]{1,15}),([0-9]{0,15})([NSF][A-Z0-9]{3})"
    r"([-.0-9A-Za-z]{1,16}+//[-.0-9A-Za-z]{1,16}+)\r\n"
    rf"(?:(/{_CHARACTER}{{0,80}}+(?<! ))\r\n|)(?::86:({_LINE}{_MORE_LINES})\r\n|)"
)
_TAIL = re.compile(rf":62F:{_BALANCE}")
_FIELD = re.compile(rf":([0-9]{{2}}[A-Z]?):({_CHARACTER}{{0,80}}+{_MORE_LINES})\r\n")


def read(text: str) -> Message | None:
    # Where many lines end in a space, the general reader asks whether they are padded.
    if text.count(" \r") * 2 > text.count("\r"):
        return None
    if text[0] == ":":
        return _statement("MT940", text, 0)
    blocks = _BLOCKS.match(text)
    if blocks is None:
        return None
    kind, uetr = blocks.groups()
    if kind in ("940", "950"):
        return _statement("MT" + kind, text, blocks.end())
    return _payment(kind, uetr, text, blocks.end()) if kind in MT_PAYMENTS else None


def _statement(kind: str, text: str, start: int) -> Message | None:
    found = _HEAD.match(text, start)
    if found is None:
        return None
    reference, account, side, currency, whole, fraction = found.groups()
    message = Message(
        kind, 2 if start else 1, True, [], reference.strip(), account.strip(), currency
    )
    message.opening_balance = "-" * (side == "D") + decimal_text(whole, fraction, currency)
    at = found.end()
    while found := _ENTRY.match(text, at):
        *line, details, narrative = found.groups("")
        narrative = narrative.replace("\r", "")
        message.records.append(entry_of(line, details, narrative, currency, None))
        at = found.end()
    found = _TAIL.match(text, at)
    if not found or not (
        _END.fullmatch(text, found.end()) if start else text[found.end() :] == "-\r\n"
    ):
        return None
    side, _, whole, fraction = found.groups()
    message.closing_balance = "-" * (side == "D") + decimal_text(whole, fraction, currency)
    return message


def _payment(kind: str, uetr: str | None, text: str, at: int) -> Message | None:
    fields, line = [], 2
    while found := _FIELD.match(text, at):
        tag, value = found.groups()
        fields.append((tag, value.replace("\r", ""), line))
        at, line = found.end(), line + 1 + value.count("\r")
    starts = [tag for tag, _, _ in fields if tag in ("15A", "20")]
    is_one = starts == [tag for tag, _, _ in fields[: len(starts)]] and starts in (
        ["20"],
        ["15A", "20"],
    )
    if not (is_one and _END.fullmatch(text, at)):
        return None
    contents = FileContents()
    read_payment(kind, MT_PAYMENTS[kind], uetr, fields, contents)
    return contents.messages[0]
