"""Finds the MT messages in a text, with or without FIN blocks, and splits them into fields."""

import re
from collections.abc import Iterator
from itertools import accumulate, count, repeat
from operator import add
from typing import NamedTuple

from reconbench.errors import InputError
from reconbench.readers.records import FileContents, WarningKind

# A tag, its value with any line breaks, and the line on which it starts.
Field = tuple[str, str, int]

LONGEST_FIELD = 100_000
PIECE = 2**18
LINE_WIDTHS = (61, 65)  # Banks wrap at 65 characters, with or without the tag.

# A large text is cut before an entry or a closing balance, which always carry a statement on.
_CUT_IN_LINE = re.compile(r":(?:61:|62[FM]:[CD])[0-9]{6}")
_CUT = re.compile(r":(?:(?<=[\r\n]:)|(?<=@@:))(?:61:|62[FM]:[CD])[0-9]{6}")

_TAG = re.compile(r"\n[ \t]*:([0-9]{2}[A-Z]?|NS):")

_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ufeff]")
_PRINTABLE_ASCII = bytes([*range(32, 127), ord("\n")])
_LINE_END = re.compile("\r{0,2}\n|[\r\x85\u2028\u2029]")
# SOH and ETX frame a message, and the next may follow on the same line.
_FRAME_BEFORE_TAG = re.compile("(?<=[^\x00-\x1f\ufeff])[\x01\x03\x0c\x1a\ufeff]+(?=:20:)")
_TAG_IN_LINE = re.compile(r"(?=:(?:2[015]|28C?|34F|13D|6[02][FM]|6[145]|86|90[CD]):)")
_BROKEN_TAG = re.compile(r"\n:([0-9]{0,2})\n([0-9]{0,2}):")
_TEXT_END = re.compile(r"-\}|\{[15S]:|\n[ \t]*\}")
TYPE = re.compile(r"\{2:\s*[IO]?([0-9]{3})")
_UETR = re.compile(r"\{121:([^{}]*)\}")


class Block(NamedTuple):
    """A text block, with what its headers say. Without headers it may hold many messages."""

    type: str | None
    uetr: str | None
    fields: list[Field]
    # A long block comes in parts, and each but the first carries on a statement.
    is_continued: bool = False


def blocks(text: str, contents: FileContents) -> Iterator[Block]:
    """Yield the text blocks. The text is cleaned and split a piece at a time, to spare memory."""
    start, line, is_open = 0, 1, False
    last = Block(None, None, [])
    while start < len(text):
        end = _end_of_piece(text, start)
        plain = cleaned(text[start:end])
        if end < len(text):
            plain = plain.removesuffix("\n")
        if is_open:  # A text block that the last piece left open goes on to its own end.
            plain = "{4:" + plain
        for at, block in enumerate(_blocks_in(plain, line, contents)):
            last = Block(last.type, last.uetr, block.fields, True) if start and not at else block
            yield last
        if end < len(text):
            _, opened, rest = plain.rpartition("{4:")
            is_open = bool(opened) and _text_end(rest) == len(rest)
            line += plain.count("\n") + 1
        start = end


def _end_of_piece(text: str, start: int) -> int:
    if len(text) - start <= PIECE:
        return len(text)
    has_lines = any(end in text[:PIECE].strip() for end in ("\n", "\r", "@@:"))
    found = (_CUT if has_lines else _CUT_IN_LINE).search(text, start + PIECE)
    return found.start() if found else len(text)


def cleaned(text: str) -> str:
    """Return the text with one kind of line end, tags at a line's start, and no control bytes."""
    if "@@:" in text:  # The line end of the German home banking formats.
        text = text.replace("@@", "\n")
    plain = text.replace("\r\n", "\n")
    if not _is_printable(plain):
        plain = _CONTROLS.sub("", _FRAME_BEFORE_TAG.sub("\n", _LINE_END.sub("\n", text)))
        plain = plain.replace("\t", " ")
    if "\n" not in plain.strip() and ":61:" in plain:  # The line ends were lost on the way.
        plain = _TAG_IN_LINE.sub("\n", plain).lstrip()
    if plain.count(" \n") > 0.8 * plain.count("\n"):
        plain = "\n".join(map(_unpadded, plain.split("\n")))
    return _BROKEN_TAG.sub(_mended, plain)


def _is_printable(text: str) -> bool:
    if text.isascii():  # Bytes are several times quicker to look through.
        return not text.encode().translate(None, _PRINTABLE_ASCII)
    return text.replace("\n", "").isprintable()


def _unpadded(line: str) -> str:
    """Cut a line's padding to one space. A full line was wrapped, and had no space there."""
    text = line.rstrip(" ")
    return text if len(text) in (65, 69) or text == line else text + " "


def _mended(tag: re.Match[str]) -> str:
    """Join a tag that a line break cut in two. The break moves behind it, to keep the count."""
    whole = tag[1] + tag[2]
    return f"\n:{whole}:\n" if whole in ("61", "86") else tag[0]


def split_fields(text: str, line: int) -> list[Field]:
    """Split a clean text that starts on this line."""
    parts = _TAG.split("\n" + text)
    tags, texts = parts[1::2], parts[::2]
    # A field starts one line after the last, and a line more for each break within that one.
    lines = map(add, accumulate(map(str.count, texts, repeat("\n"))), count(line))
    fields = list(zip(tags, texts[1:], lines, strict=False))
    if len(text) > LONGEST_FIELD and max(map(len, texts[1:]), default=0) > LONGEST_FIELD:
        tag, _, line = next(field for field in fields if len(field[1]) > LONGEST_FIELD)
        cause = f"field {tag} is longer than the limit of {LONGEST_FIELD:,} characters"
        raise InputError(cause, line=line)
    return fields


def _blocks_in(plain: str, line: int, contents: FileContents) -> Iterator[Block]:
    outside, *pieces = plain.split("{4:")
    for piece in pieces:
        if "\n:" in outside or outside[:1] == ":":
            yield Block(None, None, split_fields(outside.partition("{1:")[0], line))
        line += outside.count("\n")
        if piece.lstrip()[:1] == "{":  # An acknowledgement; the message itself follows it.
            if "{451:1}" in piece:
                contents.warn(
                    WarningKind.DOUBTFUL_ENTRY,
                    line,
                    "the network rejected the message that follows (NAK)",
                )
            outside = piece
            continue
        header = outside[max(outside.rfind("{1:"), 0) :]
        kind, uetr, end = TYPE.search(header), _UETR.search(header), _text_end(piece)
        body, outside = piece[:end], piece[end:]
        fields = split_fields(body, line)
        if not fields:
            contents.warn(
                WarningKind.SKIPPED_MESSAGE, line, "a message's text block holds no fields"
            )
        yield Block(kind[1] if kind else None, uetr[1] if uetr else None, fields)
        line += body.count("\n")
    if ":2" in outside or ":6" in outside:
        yield Block(None, None, split_fields(outside, line))


def _text_end(piece: str) -> int:
    end = piece.find("\n-}")
    if end >= 0:
        return end
    found = _TEXT_END.search(piece)
    return found.start() if found else len(piece)
