"""Spells numbers, names and texts in one way, and finds them in any text."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

_LETTERS = str.maketrans(
    {"Ø": "O", "Æ": "AE", "Œ": "OE", "Ł": "L", "Đ": "D", "&": " AND ", "-": " "}
)
_ASCII_SPACES = bytes(byte for byte in range(128) if chr(byte).isspace())
_STARTS_OF_OTHER_SPACES = b"\xc2\xe1\xe2\xe3"
_NOT_A_WORD = re.compile(r"[^\w\s]")
_ADDED_VOWEL = re.compile("(?<=[AOU])E+|(?<=A)A+")
_NUMBER = re.compile(r"[+-]?0*(\d+)(?:\.(\d*?)0*)?")


def squashed(text: str) -> bytes:
    """Return the text in lower case, without any white space."""
    data = text.lower().encode("utf-8", "surrogatepass")
    if any(first in data for first in _STARTS_OF_OTHER_SPACES):
        return "".join(text.lower().split()).encode("utf-8", "surrogatepass")
    return data.translate(None, _ASCII_SPACES)


def unescaped(text: str) -> str:
    """Undo the escapes of a Python repr, or of JSON that was not read."""
    if "\\" not in text:
        return text
    return text.replace("\\r", "\r").replace("\\n", "\n").replace('\\"', '"')


def plain_number(text: str) -> str:
    """Drop a number's sign and padding zeros. A corrupt number stays as written."""
    if not (found := _NUMBER.fullmatch(text)):
        return text
    return f"{found[1]}.{found[2]}" if found[2] else found[1]


@lru_cache(maxsize=1 << 16)
def name_words(name: str) -> tuple[str, ...]:
    """Split a name without case, accents or punctuation. MÜLLER and MUELLER both give MULLER."""
    letters = unicodedata.normalize("NFKD", name.upper().translate(_LETTERS))
    return tuple(_ADDED_VOWEL.sub("", _NOT_A_WORD.sub("", letters)).split())


SHORTEST_NEEDLE = 8
_TABLE_BITS = 22
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)

_TOKEN = re.compile(r"[0-9][0-9.,']*(?<=[0-9])")
_GROUPED = re.compile(r"[1-9]\d{0,2}([,.'])\d{3}(?:\1\d{3})*(?:(?!\1)[.,](\d+))?")
_GROUP_MARKS = "\u00a0\u202f’"


class NeedleIndex:
    """Finds many strings at once: every 8 bytes of a text are tried against their last 8."""

    def __init__(self, needles: Iterable[bytes]) -> None:
        self._needles = {needle for needle in needles if len(needle) >= SHORTEST_NEEDLE}
        lengths = defaultdict(set)
        for needle in self._needles:
            lengths[needle[-SHORTEST_NEEDLE:]].add(len(needle))
        self._lengths = {ending: tuple(each) for ending, each in lengths.items()}
        self._endings = np.sort(np.frombuffer(b"".join(lengths), dtype="<u8"))
        self._table = np.zeros(1 << _TABLE_BITS, dtype=np.bool_)
        self._table[_slots(self._endings)] = True

    def search(self, data: bytes) -> set[bytes]:
        """Return the needles that stand in `data`."""
        if len(data) < SHORTEST_NEEDLE:
            return set()
        windows = np.ndarray((len(data) - SHORTEST_NEEDLE + 1,), "<u8", data, strides=(1,))
        starts = np.flatnonzero(self._table.take(_slots(windows)))
        likely = windows[starts]
        sure = self._endings.take(self._endings.searchsorted(likely), mode="clip") == likely
        return self._needles.intersection(
            data[max(0, end - length) : end]
            for end in (starts[sure] + SHORTEST_NEEDLE).tolist()
            for length in self._lengths[data[end - SHORTEST_NEEDLE : end]]
        )


def _slots(windows: NDArray[np.uint64]) -> NDArray[np.int64]:
    return ((windows * _MULTIPLIER) >> np.uint64(64 - _TABLE_BITS)).view(np.int64)


def numbers_in(text: str) -> set[str]:
    """Find all that could be an amount (1234,5 or 1,234.50), as `plain_number` spells it."""
    if not text.isascii():
        for mark in _GROUP_MARKS:
            text = text.replace(mark, "'")
    tokens = set(_TOKEN.findall(text))
    whole = set(filter(str.isdigit, tokens))
    # Leading zeros mark an id.
    found = {token for token in whole if token[0] != "0"}
    return found.union(*map(_readings, tokens - whole))


def _readings(token: str) -> list[str]:
    """Return each number that digits with separators among them could stand for."""
    whole, _, fraction = token.replace(",", ".").partition(".")
    is_simple = whole.isdigit() and fraction.isdigit()
    found = [_plain(whole, fraction)] if is_simple else []
    if is_simple and len(fraction) < 3:
        return found
    if grouped := _GROUPED.fullmatch(token):
        whole = token[: grouped.start(2) - 1] if grouped[2] else token
        found.append(_plain(whole.replace(grouped[1], ""), grouped[2] or ""))
    # A comma may also end a cell of a CSV row.
    return found + [_plain(*cell.partition(".")[::2]) for cell in token.split(",")]


def _plain(whole: str, fraction: str) -> str:
    return f"{whole}.{fraction.rstrip('0')}".rstrip(".")
