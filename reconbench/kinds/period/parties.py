"""How the baselines decide whether two sides name the same party, however it is spelled."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

_LETTERS = str.maketrans({"Ø": "O", "Æ": "AE", "Œ": "OE", "Ł": "L", "Đ": "D", "Þ": "TH", "-": " "})
_SPELLED_OUT = re.compile("(?<=[AOU])E+|(?<=A)A+")
# Banks cut names at 27 characters or more, of which some are spaces and punctuation.
_FEWEST_OF_A_CUT_NAME = 16


class Party(NamedTuple):
    words: tuple[str, ...]
    account: str


NOBODY = Party((), "")


def party_of(record: Mapping[str, Any]) -> Party:
    account = (record.get("party_account") or "").replace(" ", "").upper()
    return Party(_words(record.get("party") or ""), account)


@lru_cache(maxsize=2**16)
def _words(name: str) -> tuple[str, ...]:
    plain = unicodedata.normalize("NFKD", name.upper().translate(_LETTERS))
    words = re.sub(r"[^\w\s]", "", plain.replace("&", " AND ")).split()
    if len(words) > 2 and "AND".startswith(words[-1]):
        words.pop()  # The name was cut inside that word.
    return tuple(word for word in words if word != "AND")


@lru_cache(maxsize=2**16)
def _letters(words: tuple[str, ...]) -> str:
    return _SPELLED_OUT.sub("", "".join(words))


def _abbreviates(short: tuple[str, ...], long: tuple[str, ...]) -> bool:
    def shortens(part: str, word: str) -> bool:
        rest = iter(word)
        return part[0] == word[0] and all(letter in rest for letter in _SPELLED_OUT.sub("", part))

    return len(short) <= len(long) and all(map(shortens, short, long))


@lru_cache(maxsize=2**16)
def _names_agree(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    short, long = sorted((_letters(one), _letters(other)), key=len)
    is_cut = len(short) >= _FEWEST_OF_A_CUT_NAME and long.startswith(short)
    return short == long or is_cut or _abbreviates(one, other) or _abbreviates(other, one)


def agree(one: Party, other: Party) -> bool:
    """Return whether two parties have the same account or the same name."""
    if one.account and one.account == other.account:
        return True
    return bool(one.words and other.words) and _names_agree(one.words, other.words)


def differ(one: Party, other: Party) -> bool:
    """Return whether two parties clearly differ.

    What one side lacks is not compared, and neither is an IBAN with another kind of number.
    """
    is_iban = [bool(re.match(r"[A-Z]{2}\d\d", party.account)) for party in (one, other)]
    if one.account and other.account and is_iban[0] == is_iban[1] and one.account != other.account:
        return True
    return bool(one.words and other.words) and not _names_agree(one.words, other.words)


class PartyIndex:
    """Finds the known parties that agree with a party, without comparing it with all."""

    def __init__(self, parties: Iterable[Party]) -> None:
        self._under: defaultdict[tuple[str, str], list[Party]] = defaultdict(list)
        self._found: dict[Party, list[Party]] = {}
        for party in dict.fromkeys(parties):
            for key in _index_keys(party, is_sought=False):
                self._under[key].append(party)

    def agreeing(self, party: Party) -> list[Party]:
        if party not in self._found:
            near = (
                one
                for key in _index_keys(party, is_sought=True)
                for one in self._under.get(key, ())
            )
            self._found[party] = [one for one in dict.fromkeys(near) if agree(party, one)]
        return self._found[party]


def _index_keys(party: Party, *, is_sought: bool) -> list[tuple[str, str]]:
    """Return keys that survive abbreviation, which keeps initials but may drop later words."""
    keys = [("account", party.account)] if party.account else []
    if not party.words:
        return keys
    initials = "".join(word[0] for word in party.words[:2])
    keys += [("letters", _letters(party.words)[:_FEWEST_OF_A_CUT_NAME]), ("initials", initials)]
    if is_sought:
        return [*keys, ("initials", initials[0]) if initials[1:] else ("first", initials)]
    return [*keys, ("first", initials[0])]
