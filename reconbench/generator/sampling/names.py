"""Party names: their pools, their short forms, and when two of them are different."""

import re
import unicodedata
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from reconbench.generator.sampling.draw import Draw
from reconbench.generator.sampling.pools import pool_of_number

# A name cut after this many characters is still the same name.
SHORTEST_CUT = 27

# Latin letters that Unicode does not take apart into a plain letter and an accent.
_WHOLE_LETTERS = {
    **{"Æ": "Ae", "Œ": "Oe", "Þ": "Th", "ẞ": "Ss"},
    **dict(zip("ÐĐĦŁŊØŦ", "DDHLNOT", strict=True)),
}
_TYPOGRAPHY = {
    **dict.fromkeys("\u2018\u2019\u201a\u02bc", "'"),
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-"),
}
# Unicode's blocks of Latin letters, and its ligatures.
_LATIN = (*range(0xC0, 0x250), *range(0x1E00, 0x1F00), *range(0xFB00, 0xFB07))


def _ascii_letters() -> dict[int, str]:
    given = _WHOLE_LETTERS | {one.lower(): text.lower() for one, text in _WHOLE_LETTERS.items()}
    given["\N{LATIN SMALL LETTER DOTLESS I}"] = "i"
    # `translate` is slow on each character that its table lacks.
    table = {chr(code): chr(code) for code in range(128)} | _TYPOGRAPHY
    for letter in map(chr, _LATIN):
        parts = filter(str.isalpha, unicodedata.normalize("NFKD", letter))
        if (plain := "".join(given.get(part, part) for part in parts)).isascii() and plain:
            table[letter] = plain
    return str.maketrans(table | given)


_ACCENTS_DROPPED = _ascii_letters()
_ACCENTS_EXPANDED = _ACCENTS_DROPPED | str.maketrans(
    {one: _ACCENTS_DROPPED[ord(one)] + ("a" if one in "Åå" else "e") for one in "ÄÖÜØÅäöüøå"}
)
_STOP = re.compile("[./]")
_WORD = re.compile(r"[^ ,-]+")
_WORD_AND_GAP = re.compile(f"({_WORD.pattern})")


def to_ascii(text: str, *, expand: bool = False) -> str:
    """Spell Latin letters in ASCII, and keep other scripts. With `expand`, "ü" is "ue", not "u"."""
    if text.isascii():
        return text
    return text.translate(_ACCENTS_EXPANDED if expand else _ACCENTS_DROPPED)


def _longest_spelling(text: str) -> int:
    """Return the length of a text once its umlauts and ampersands are written out."""
    return len(to_ascii(text, expand=True)) + 2 * text.count("&")


def _without_vowels(word: str) -> str:
    return word[0] + word[1:].encode().translate(None, b"aeiouAEIOU").decode()


def pool_of_name(name: str) -> str:
    """Return a name's pool, by its initial and next two consonants, which every spelling keeps."""
    first_word = _WORD.findall(to_ascii(name))[0]
    return pool_of_number(zlib.crc32(_without_vowels(first_word.upper())[:3].encode()))


@dataclass(slots=True)
class SplitName:
    """A name, taken apart to be shortened."""

    name: str
    # Words and the gaps between them alternate, after a gap that is usually empty.
    parts: list[str]
    # The first words, as far as every spelling shows them whole and alike.
    words: list[str]


def split_name(name: str, visible: int) -> SplitName:
    """Find the words whose short form stays partial when `name` is cut at `visible` characters."""
    parts = _WORD_AND_GAP.split(name)
    fits = visible - _longest_spelling(name) + len(name)
    if len(name) <= fits and "." not in name and "/" not in name:
        return SplitName(name, parts, parts[1::2])
    words: list[str] = []
    end = 0
    for at in range(1, len(parts), 2):
        word = parts[at]
        end += len(parts[at - 1]) + len(word)
        # "S.p.A." is one word or three, depending on who reads it.
        if "." in word or "/" in word or (end > fits and _longest_spelling(name[:end]) > visible):
            break
        words.append(word)
    return SplitName(name, parts, words)


def shortened_by_clerk(
    draw: Draw, whole: SplitName, table: Mapping[str, list[str]], kept: int
) -> str:
    """Return a partial form that keeps `kept` words whole, and shortens others by the table."""
    short = whole.words[:]
    if draw.percent(65):
        short[kept:] = [draw.pick(table[one]) if one in table else one for one in short[kept:]]
    return _partial(whole, short)


def cut_early(draw: Draw, whole: SplitName) -> str:
    """Cut a name within a word, just too early to stay the same name. A short name gives ""."""
    safe = "".join(whole.parts[: 2 * len(whole.words)])
    for end in range(min(len(safe) - 1, SHORTEST_CUT - 1 - draw.below(2)), 19, -1):
        around = safe[end - 2 : end + 1]
        if around.isascii() and around.isalpha() and _longest_spelling(safe[:end]) < SHORTEST_CUT:
            return safe[:end]
    return ""


def _partial(whole: SplitName, short: list[str]) -> str:
    """Join the words, and drop the last while they would pass for the name, whole or cut."""
    name, parts, words = whole.name, whole.parts, whole.words
    parts[1 : 2 * len(short) : 2] = short
    while True:
        text = "".join(parts[1 : 2 * len(short)])
        if len(short) == 1:
            return text
        if text != name and short[-1] != "&":
            only_end_differs = short[:-1] == words[: len(short) - 1]
            if not (only_end_differs and _longest_spelling(text) > SHORTEST_CUT - 3):
                return text
        short.pop()


@lru_cache(maxsize=4096)
def _spellings(word: str) -> set[str]:
    """Return a word in capitals, with its umlauts written out and without."""
    word = word.replace("&", "and")
    return {to_ascii(word).upper(), to_ascii(word, expand=True).upper()}


def _has_in_order(word: str, letters: str) -> bool:
    remaining = iter(word)
    return all(letter in remaining for letter in letters)


def clearly_differ(name: str, other: str) -> bool:
    """Say whether two words, early enough to survive any cut, cannot shorten to one another."""
    for one, two in zip(_WORD.finditer(name), _WORD.finditer(other), strict=False):
        heads = name[: one.end()], other[: two.end()]
        if max(map(_longest_spelling, heads)) > SHORTEST_CUT or _STOP.search(one[0] + two[0]):
            return False
        ones, twos = _spellings(one[0]), _spellings(two[0])
        if not any(_has_in_order(a, b) or _has_in_order(b, a) for a in ones for b in twos):
            return True
    return False
