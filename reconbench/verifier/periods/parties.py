"""Whether two parties agree or differ."""

import unicodedata
from functools import lru_cache
from typing import NamedTuple

from reconbench.readers.identifiers import compact, is_iban
from reconbench.verifier.names import likeness, spellings

# Twice what ISO 20022 allows. Comparing names takes time, so what follows is not read.
_LONGEST_NAME = 280


class PartyKey(NamedTuple):
    """A name in capitals and a compact account, each empty where it is absent."""

    name: str
    account: str


NOBODY = PartyKey("", "")


@lru_cache(maxsize=16384)
def party_of(name: str | None, account: str | None) -> PartyKey:
    """A placeholder such as "-" names nobody, and must not agree with everybody."""
    name = (name or "")[:_LONGEST_NAME]
    if name.isascii():
        name = name.upper() if any(map(str.isalnum, name)) else ""
    elif not spelled_out(name):
        name = ""
    account = compact(account or "")
    return PartyKey(name, account if any(map(str.isalnum, account)) else "")


@lru_cache(maxsize=16384)
def spelled_out(name: str) -> tuple[tuple[str, ...], ...]:
    ways = dict.fromkeys(map(tuple, spellings(unicodedata.normalize("NFC", name))))
    return () if () in ways else tuple(ways)


@lru_cache(maxsize=16384)
def alike(one: str, other: str) -> bool:
    initials = one[0] + other[0]
    if one[0] != other[0] and initials.isascii() and initials.isalnum():
        return False
    return one == other or likeness(one, other) != "different"


def agree(one: PartyKey, other: PartyKey) -> bool:
    if one.account and one.account == other.account:
        return True
    return bool(one.name and other.name) and alike(one.name, other.name)


def _comparable_accounts(one: PartyKey, other: PartyKey) -> bool:
    return bool(one.account and other.account) and is_iban(one.account) == is_iban(other.account)


def differ(one: PartyKey, other: PartyKey) -> bool:
    if one.account != other.account and _comparable_accounts(one, other):
        return True
    return bool(one.name and other.name) and not alike(one.name, other.name)
