"""Decide whether two names are the same, partial or different, as docs/rules.md defines it."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from typing import Literal, NamedTuple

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
    {"ẞ": "SS", "Æ": "AE", "Œ": "OE", "Þ": "TH"}
    | {"Ð": "D", "Đ": "D", "Ł": "L", "Ħ": "H", "Ŋ": "N", "Ø": "O", "Ŧ": "T", "\u02bc": ""}
)
HYPHENS = re.compile("[-\u2010-\u2015\u2212]")
_PUNCTUATION = re.compile(r"[^\w\s]|_")


class Spellings(NamedTuple):
    """The ways to write a name in capitals, without accents or punctuation.

    "Müller & Co" has four, since Ü may be U or UE, and & may be AND or nothing.
    """

    words: tuple[tuple[str, ...], ...]
    # The same spellings, each with its words joined.
    letters: frozenset[str]


@lru_cache(maxsize=16384)
def spellings(name: str) -> Spellings:
    """Return every spelling of a name. A name of punctuation alone has one with no words."""
    if name.isascii() and "&" not in name:
        words = _words(name.upper())
        return Spellings((words,), frozenset(["".join(words)]))
    pieces = _AT_TWO_WAYS.split(unicodedata.normalize("NFC", name).upper())
    marks = pieces[1::2]
    if len(marks) <= _MOST_MIXED:
        choices = list(product(*map(_TWO_WAYS.__getitem__, marks)))
    else:
        choices = [
            tuple(_TWO_WAYS[mark][ampersand if mark == "&" else accent] for mark in marks)
            for ampersand, accent in product((0, 1), repeat=2)
        ]
    found = {}
    for choice in choices:
        pieces[1::2] = choice
        words = _words("".join(pieces))
        found[words] = "".join(words)
    return Spellings(tuple(found), frozenset(found.values()))


def _words(spelling: str) -> tuple[str, ...]:
    if not spelling.isascii():
        # Decomposed accents are not word characters, so they go with the punctuation.
        spelling = unicodedata.normalize("NFKD", spelling.replace("´", ""))
        spelling = HYPHENS.sub(" ", spelling.translate(_WITHOUT_BASE))
    return tuple(_PUNCTUATION.sub("", spelling.replace("-", " ")).split())


def written_length(name: str) -> int:
    """Count a name's characters, leaving out the `+` with which banks mark a cut."""
    return len(unicodedata.normalize("NFC", name).removesuffix("+"))


def is_cut_from(name: str, other: str, shortest: int = SHORTEST_CUT) -> bool:
    """Tell whether `name` is `other` cut off after `shortest` or more characters."""
    return written_length(name) >= shortest and any(
        whole.startswith(own)
        for own in spellings(name).letters
        for whole in spellings(other).letters
    )


def shortens(short: str, word: str) -> bool:
    """Tell whether `short` is the word, or keeps its first letter and some others in order."""
    if short == word:
        return True
    if short[0] != word[0] or len(short) >= len(word):
        return False
    remaining = iter(word)
    return all(letter in remaining for letter in short)


def comes_from(short: Sequence[str], long: Sequence[str]) -> bool:
    """Tell whether one spelling is another with trailing words dropped, or words shortened."""
    return len(short) <= len(long) and all(map(shortens, short, long))


def likeness_surname_first(one: str, other: str) -> Likeness:
    """Compare two names as if the first word of one belonged at its end, as in "DOE, JANE M"."""
    found: Likeness = "different"
    for pair in product(spellings(one).words, spellings(other).words):
        for a, b in (pair, pair[::-1]):
            if len(a) > 1 and len(b) > 1 and len(a[0]) > 1 and a[0] == b[-1]:
                if a[1:] == b[:-1]:
                    return "same"
                if comes_from(a[1:], b[:-1]) or comes_from(b[:-1], a[1:]):
                    found = "partial"
    return found


def are_spelled_alike(one: str, other: str) -> bool:
    """Tell whether two names share a spelling, or one is a placeholder such as "-"."""
    letters, others = spellings(one).letters, spellings(other).letters
    return not letters.isdisjoint(others) or "" in letters or "" in others


# Rules 6 and 8 ask about the same pair in turn.
@lru_cache(maxsize=64)
def likeness(one: str, other: str) -> Likeness:
    """Compare two names. The order of the two has no effect."""
    if one.upper() == other.upper() or are_spelled_alike(one, other):
        return "same"
    if is_cut_from(one, other) or is_cut_from(other, one):
        return "same"
    for a, b in product(spellings(one).words, spellings(other).words):
        if comes_from(a, b) or comes_from(b, a):
            return "partial"
    return "different"
