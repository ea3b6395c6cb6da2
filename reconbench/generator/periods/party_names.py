"""Names for any number of parties. Each starts with a word of its pool, as a pair's names do."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from reconbench.generator.sampling.countries import Country, phrase_book
from reconbench.generator.sampling.draw import Draw
from reconbench.generator.sampling.names import clearly_differ, to_ascii
from reconbench.generator.sampling.vocabulary import Locale, Vocabulary

_WORD = re.compile(r"[^ ,-]+")
_TWO_WORDS = re.compile(r"[^ ,-]+[ ,&-]+[^ ,-]+")
_PARTNER = re.compile(r"[^ ,-]+(?:-| & |, )([^ ,-]+)")
_LEGAL_FORM = re.compile(
    r" (GmbH & Co\. KG|Sp\. z o\.o\.|Co\. Ltd\.|Pty (Ltd|Limited)|(?:[A-Za-z]{1,2}[./])+[A-Z]?"
    r"|Kft\.|Zrt\.|Nyrt\."
    r"|GmbH|Ltd\.?|Limited|Inc\.?|Corporation|Company|Aktiebolag|ApS|SpA|Srl|Oyj?|Ky|[A-Z]{2,4})$"
)
# A name that is taken this often gets one more surname.
_TRIES = 3


class Name(NamedTuple):
    full: str
    # Another firm's, easily taken for this one.
    lookalike: str | None = None


class _NameParts(NamedTuple):
    pairs: list[list[str]]
    surnames: list[str]
    known: frozenset[str]
    # Surnames of any pool, for second place.
    partners: list[str]
    # What follows the surname in a name such as "Barlow Metals Limited".
    tails: list[str]


@cache
def _name_parts(locale: Locale) -> _NameParts:
    # The second of a pair may be misspelt on purpose.
    names = [pair[0] for pair in locale.pairs]
    surnames = sorted({_WORD.findall(name)[0] for name in names})
    tails = [name.partition(" ")[2] for name in names if not re.search("[,&-]", name)]
    partners = sorted({found[1] for found in map(_PARTNER.match, names) if found}.union(surnames))
    return _NameParts(locale.pairs, surnames, frozenset(surnames), partners, tails)


def without_legal_form(name: str) -> str:
    """Return a name as a clerk keys it. Two words or more are left, so it stays one party's."""
    short = _LEGAL_FORM.sub("", name)
    return short if " " in short else name


def first_name_first(name: str) -> str:
    """Turn a person's name around, which `UniqueNames.person` gives with the surname first."""
    surname, _, first = name.rpartition(" ")
    return f"{first} {surname}"


def never_agree(name: str, other: str) -> bool:
    """Say whether no way of writing the two, with or without legal forms, makes them agree."""
    if to_ascii(name[0]) != to_ascii(other[0]):
        return True
    name, other = without_legal_form(name), without_legal_form(other)
    return _differ(_first_two_words(name), _first_two_words(other)) or _differ(name, other)


def _first_two_words(name: str) -> str:
    """Return the start of a name, which recurs often enough for `_differ` to cache."""
    found = _TWO_WORDS.match(name)
    return found[0] if found else name


@lru_cache(maxsize=1 << 14)
def _differ(name: str, other: str) -> bool:
    # An ampersand is a word to some, and punctuation to others.
    ones, twos = ({each, each.replace(" & ", " ")} for each in (name, other))
    return all(clearly_differ(one, two) for one in ones for two in twos)


def _initials(name: str) -> set[str]:
    """Return the first two initials, which names that agree share. "&" may be read as "and"."""
    first, second, *others = _WORD.findall(to_ascii(name).upper() + " &")
    return (
        {first[0] + "A", first[0] + others[0][0]}
        if second == "&" and others
        else {first[0] + second[0]}
    )


class UniqueNames:
    """Draws names for the parties of one period, and gives no name twice."""

    def __init__(self, draw: Draw, vocabulary: Vocabulary) -> None:
        self.draw = draw
        self._locales = vocabulary.locales
        self._by_country = {locale.country: locale for locale in vocabulary.locales}
        self._taken: set[str] = set()
        self._set_apart: dict[str, list[str]] = {}

    def _parts_of(self, country: Country) -> _NameParts:
        # A user's own vocabulary need not have every country.
        return _name_parts(self._by_country.get(country.code) or self.draw.pick(self._locales))

    def _claim(self, name: str) -> bool:
        """Take the name, and say whether it may be used."""
        short = without_legal_form(name)
        if short in self._taken:
            return False
        self._taken.add(short)
        return not self._set_apart or all(
            never_agree(name, other)
            for initials in _initials(name)
            for other in self._set_apart.get(initials, ())
        )

    def set_apart(self, name: str) -> None:
        """Keep every later name from agreeing with this one, even in part."""
        for initials in _initials(name):
            self._set_apart.setdefault(initials, []).append(name)

    def _composed(self, parts: _NameParts, tails: list[str], tries: int, joints: list[str]) -> Name:
        """Join surnames and a tail into a new name. Failed tries add surnames."""
        draw = self.draw
        while True:
            surnames = [draw.pick(parts.surnames)]
            surnames += [draw.pick(parts.partners) for _ in range(tries // _TRIES)]
            joint = draw.pick(joints) if len(surnames) == 2 else joints[0]
            name = f"{joint.join(surnames)} {draw.pick(tails)}"
            if surnames[1:] != surnames[:1] and self._claim(name):
                return Name(name)
            tries += 1

    def firm(self, country: Country) -> Name:
        """Return a firm of the vocabulary, or a composed one when those are running out."""
        parts = self._parts_of(country)
        for _ in range(_TRIES):
            name, other = self.draw.pick(parts.pairs)
            if self._claim(name):
                spelt_right = _WORD.findall(other)[0] in parts.known
                return Name(name, other if spelt_right else None)
        return self._composed(parts, parts.tails, _TRIES, [" ", "-", " & "])

    def institution(self, country: Country, trades: list[str]) -> Name:
        """Return a firm in one of these trades, such as a bank or a utility."""
        tails = [f"{trade} {country.form}" for trade in trades]
        return self._composed(self._parts_of(country), tails, 0, [" ", " & "])

    def person(self, country: Country) -> Name:
        """Return a person's name with the surname first, as payroll files have it."""
        first_names = phrase_book()[country.language]["first_names"]
        return self._composed(self._parts_of(country), first_names, 0, ["-"])
