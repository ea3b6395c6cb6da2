"""Split a description or a narrative into words, and into the phrases that may be names."""

import re
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

from reconbench.clauses import WORDS
from reconbench.verifier.names import spellings

_LONGEST_TEXT = 500
_MONTHS = "JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER"

# A word in the first group, or else a break.
_TOKENS = re.compile(
    r"([^\W\d_](?:\.[^\W\d_](?![^\W_]))+|[^\W_]+(?:['\u2019][^\W_]+)*|&)"
    r"|[:;()\[\]/*|]|(?<=\w)\+(?=\w)|(?<=\s)[-\u2010-\u2015]|[-\u2010-\u2015](?=\s)"
).findall
_HAS_DIGIT = re.compile(r"\d").search


def _listed(*lists: str) -> frozenset[str]:
    words = " ".join(WORDS[name] for name in lists)
    return frozenset(f"{words} {words.replace('UE', 'U')}".split())


LEGAL_FORMS, RETURN_WORDS, PAYEE_WORDS = _listed("legal"), _listed("return"), _listed("payee")
FEE_WORDS, BANK_WORDS, _LINK_WORDS = _listed("fee"), tuple(_listed("bank")), _listed("link")
STOCK_WORDS = _listed("stock", "cheque", "invoice", "number", "return", "payee", "fee").union(
    _MONTHS.split()
)


class Span(NamedTuple):
    """The words from `start` up to `end`."""

    start: int
    end: int


class SplitText(NamedTuple):
    """The words of a text as written, the same in capitals without accents, and its phrases."""

    written: tuple[str, ...]
    words: tuple[str, ...]
    phrases: tuple[Span, ...]

    def has_legal_form(self, span: Span) -> bool:
        return self.words[span.end - 1] in LEGAL_FORMS


@lru_cache(maxsize=16384)
def _plain(word: str) -> tuple[str, str]:
    """Return a word and its plain form. The cache lets all texts share the two strings."""
    return word, "".join(spellings(word).words[0])


@lru_cache(maxsize=4096)
def split_text(text: str) -> SplitText:
    """Split the start of a text, as "Parties in text" in docs/period-rules.md says."""
    written: list[str] = []
    words: list[str] = []
    breaks = set()
    for token in _TOKENS(normalize("NFC", text[:_LONGEST_TEXT])):
        token, word = _plain("AND" if token == "&" else token)
        if not word:
            breaks.add(len(words))
        elif word != "AND":
            written.append(token)
            words.append(word)
        elif written:
            written[-1] += " &"  # It compares with a name that has AND, and with one that has not.
    pieces, start = [], 0
    for at, word in enumerate(words):
        if at in breaks or (at and words[at - 1] in LEGAL_FORMS and word not in LEGAL_FORMS):
            pieces.append((start, at))
            start = at
        is_number = _HAS_DIGIT(word) and LEGAL_FORMS.isdisjoint(words[at + 1 : at + 2])
        if is_number or word in _LINK_WORDS:
            pieces.append((start, at))
            start = at + 1
    phrases = []
    for first, end in (*pieces, (start, len(words))):
        kept = [at for at in range(first, end) if words[at] not in STOCK_WORDS]
        if kept and not LEGAL_FORMS.issuperset(words[kept[0] : kept[-1] + 1]):
            phrases.append(Span(kept[0], kept[-1] + 1))
    return SplitText(tuple(written), tuple(words), tuple(phrases))
