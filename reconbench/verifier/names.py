"""Whether two names are the same, partial or different."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from typing import Literal

from reconbench.readers.identifiers import SHORTEST_CUT

Likeness = Literal["same", "partial", "different"]

_TWO_WAYS = {
    "Ä": ("A", "AE"),
    "Ö": ("O", "OE"),
    "Ü": ("U", "UE"),
    "Ø": ("O", "OE"),
    "Å": ("A", "AA"),
    "&": (" ", " AND "),
}
_AT_TWO_WAYS = re.compile(f"([{''.join(_TWO_WAYS)}])")
# Past this many such characters, a name's accents are taken to be spelled all one way.
_MOST_MIXED = 6
# Letters that Unicode does not decompose into a base letter and an accent.
_WITHOUT_BASE = str.maketrans(
    {"ẞ": "SS", "Æ": "AE", "Œ": "OE", "Þ": "TH", "Ð": "D", "Đ": "D", "Ł": "L", "Ħ": "H", "Ŧ": "T"}
)
HYPHENS = re.compile("[-\u2010-\u2015\u2212]")
_PUNCTUATION = re.compile(r"[^\w\s]|_")


def _words(spelling: str) -> list[str]:
    if spelling.isascii():
        return _PUNCTUATION.sub("", spelling.replace("-", " ")).split()
    # Decomposed accents are not word characters, so they go with the punctuation.
    spelling = unicodedata.normalize("NFKD", spelling.replace("´", "")).translate(_WITHOUT_BASE)
    return _PUNCTUATION.sub("", HYPHENS.sub(" ", spelling)).split()


def spellings(name: str) -> list[list[str]]:
    """The name's words in capitals, once for each way to write it without accents."""
    if name.isascii() and "&" not in name:
        return [_words(name.upper())]
    pieces = _AT_TWO_WAYS.split(name.upper())
    marks = pieces[1::2]
    if len(marks) <= _MOST_MIXED:
        choices = list(product(*map(_TWO_WAYS.__getitem__, marks)))
    else:
        choices = [
            tuple(_TWO_WAYS[mark][ampersand if mark == "&" else accent] for mark in marks)
            for ampersand, accent in product((0, 1), repeat=2)
        ]
    found = []
    for choice in choices:
        pieces[1::2] = choice
        found.append(_words("".join(pieces)))
    return found


def is_cut_from(
    name: str, letters: set[str], other_letters: set[str], shortest: int = SHORTEST_CUT
) -> bool:
    return len(name.removesuffix("+")) >= shortest and any(
        other.startswith(own) for own in letters for other in other_letters
    )


def _shortens(short: str, word: str) -> bool:
    if short == word:
        return True
    if short[0] != word[0] or len(short) >= len(word):
        return False
    remaining = iter(word)
    return all(letter in remaining for letter in short)


def comes_from(short: Sequence[str], long: Sequence[str]) -> bool:
    """Whether one spelling is another with trailing words dropped, or words shortened."""
    return len(short) <= len(long) and all(map(_shortens, short, long))


# Rules 6 and 8 ask about the same pair in turn.
@lru_cache(maxsize=64)
def likeness(one: str, other: str) -> Likeness:
    if one.upper() == other.upper():
        return "same"
    one, other = unicodedata.normalize("NFC", one), unicodedata.normalize("NFC", other)
    ones, others = spellings(one), spellings(other)
    letters, other_letters = set(map("".join, ones)), set(map("".join, others))
    if (
        letters & other_letters
        # A placeholder such as "-" or "." names nobody, so there is nothing to differ from.
        or "" in letters | other_letters
        or is_cut_from(one, letters, other_letters)
        or is_cut_from(other, other_letters, letters)
    ):
        return "same"
    if any(comes_from(a, b) or comes_from(b, a) for a in ones for b in others):
        return "partial"
    return "different"
