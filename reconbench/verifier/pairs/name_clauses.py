"""Compare names as a solver does that lacks some of the clauses on names.

The true comparison is `verifier.names.likeness`. Each mistake is described in `clauses.CLAUSES`.
"""

import re
import unicodedata
from collections.abc import Container, Sequence
from functools import lru_cache
from itertools import product

from reconbench.readers.identifiers import SHORTEST_CUT
from reconbench.verifier.names import (
    HYPHENS,
    Likeness,
    are_spelled_alike,
    is_cut_from,
    likeness,
    shortens,
    spellings,
)

# A solver without `cut_length` accepts a cut after so many characters.
CARELESS_CUT = 20
# A character that the solver wrongly minds becomes a digit, which both names must then have.
_MINDED = {
    "name_punctuation": (re.compile(r"(?!&|\+$)(?:[^\w\s]|_)"), "0"),
    "name_spacing": (re.compile(rf"\s|{HYPHENS.pattern}"), "1"),
    "name_accents": (re.compile(r"[^\W\x00-\x7f]"), "2"),
}
_WITHOUT_UMLAUTS = str.maketrans("ÄÖÜØÅäöüøåßẞ", "AOUOAaouoa33")


def clauses_on(one: str, other: str) -> list[str]:
    """Return the clauses of which one alone could change how two unequal names compare."""
    both, found = one + other, likeness(one, other)
    if both.isascii() and one.upper() == other.upper():
        return ["name_case"]
    if found == "same":
        clauses = ["name_case", "name_spacing"]
        if not both.replace(" ", "").isalnum():
            clauses += (
                ["name_punctuation", "name_ampersand"] if "&" in both else ["name_punctuation"]
            )
        if not both.isascii():
            clauses += ["name_accents", "name_umlauts"]
        return [*clauses, "name_cut"] if max(len(one), len(other)) >= SHORTEST_CUT else clauses
    if found == "partial":
        clauses = ["dropped_words", "shortened_words"]
    else:
        clauses = ["first_letter", "letter_order", "word_order"]
    if max(len(one), len(other)) >= CARELESS_CUT:
        clauses.append("cut_length")
    return [*clauses, "name_hyphens"] if HYPHENS.search(both) else clauses


# Rules 6 and 8 ask about the same pair in turn.
@lru_cache(maxsize=16)
def likeness_without(without: frozenset[str], one: str, other: str) -> Likeness:
    """Compare two names without these clauses."""
    one, other = unicodedata.normalize("NFC", one), unicodedata.normalize("NFC", other)
    if _are_same(one, other, without):
        if "name_case" in without and _differ_in_case(one, other):
            return "different"
        minded = _as_minded(one, without), _as_minded(other, without)
        return "same" if _are_same(*minded, without) else "different"
    if "name_hyphens" in without:
        one, other = HYPHENS.sub("", one), HYPHENS.sub("", other)
    for a, b in product(spellings(one).words, spellings(other).words):
        if _comes_from(a, b, without) or _comes_from(b, a, without):
            return "partial"
    return "different"


def _are_same(one: str, other: str, without: Container[str]) -> bool:
    if are_spelled_alike(one, other):
        return True
    is_careless = "cut_length" in without and not _ends_between_words(one, other)
    shortest = CARELESS_CUT if is_careless else SHORTEST_CUT
    return "name_cut" not in without and (
        is_cut_from(one, other, shortest) or is_cut_from(other, one, shortest)
    )


def _ends_between_words(one: str, other: str) -> bool:
    """Tell whether one name is the other's first words, which is a matter for `dropped_words`."""
    ones, others = spellings(one).words, spellings(other).words
    return any(a[: len(b)] == b[: len(a)] for a in ones for b in others)


def _differ_in_case(one: str, other: str) -> bool:
    if one.isupper() != other.isupper() or one.islower() != other.islower():
        return True
    words = other.split()
    return any(
        a != b and a.upper() == b.upper() and a not in words for a in one.split() for b in words
    )


def _as_minded(name: str, without: Container[str]) -> str:
    for clause, (pattern, digit) in _MINDED.items():
        if clause in without:
            name = pattern.sub(digit, name)
    if "name_umlauts" in without:
        name = name.translate(_WITHOUT_UMLAUTS)
    return name.replace("&", " ") if "name_ampersand" in without else name


def _comes_from(short: Sequence[str], long: Sequence[str], without: Container[str]) -> bool:
    if len(short) > len(long) or (len(short) < len(long) and "dropped_words" in without):
        return False
    if "word_order" not in without:
        return all(_shortens(a, b, without) for a, b in zip(short, long, strict=False))
    # Words pair off in any order if a matching covers them, which augmenting paths find.
    partner: dict[int, int] = {}

    def finds_partner(word: int, tried: set[int]) -> bool:
        for at, other in enumerate(long):
            if at not in tried and _shortens(short[word], other, without):
                tried.add(at)
                if at not in partner or finds_partner(partner[at], tried):
                    partner[at] = word
                    return True
        return False

    return all(finds_partner(word, set()) for word in range(len(short)))


def _shortens(short: str, word: str, without: Container[str]) -> bool:
    if short == word:
        return True
    if "shortened_words" in without or (short[0] != word[0] and "first_letter" not in without):
        return False
    if "letter_order" in without:
        return all(short.count(letter) <= word.count(letter) for letter in short)
    # The first letter has been dealt with, so any common one will do.
    return shortens(" " + short, " " + word)
