"""A party's name in the form that a record has, and the name that it is easily taken for."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from reconbench.generator.pairs.account import TaskAccount
from reconbench.generator.sampling.countries import pair_book
from reconbench.generator.sampling.draw import Draw
from reconbench.generator.sampling.names import (
    SHORTEST_CUT,
    cut_early,
    shortened_by_clerk,
    split_name,
)
from reconbench.generator.sampling.vocabulary import Locale
from reconbench.resources import SEEDS

_SYLLABLES = re.compile(r"[A-Z][^aeiouy]*[aeiouy]*[^aeiouy]+(?:[aeiouy]+[^aeiouy]+)?(?=[a-z]{3})")
_SURNAME = re.compile(r"[A-Z][a-z]{2,9}(?= )")
_TRADE_PREFIXES = ("Euro", "Inter", "Agro", "Bio", "Nord", "Trans", "Multi")
_INITIALS = "BCDGHKLMPRSTW"
_EXPANDING = re.compile("[ÄÖÜØÅäöüøåß]")


@dataclass(slots=True)
class PartyName:
    """`name` is the form in use: the full name or, as often, a shortened one."""

    name: str
    full_name: str
    look_alike: str
    # Where the two differ in their first words alone, the length of those in `full_name`.
    head: int = 0


NOBODY = PartyName("", "", "")


class _NameParts(NamedTuple):
    """Parts of one locale's names. Each surname is of the locale's pool."""

    surnames: list[str]
    # What follows the founders: a trade, and then the rest, which ends in a legal form.
    tails: list[tuple[str, str]]
    plain_tails: list[tuple[str, str]]
    accented: list[list[str]]


@cache
def _abbreviations() -> dict[str, list[str]]:
    languages = tomllib.loads((SEEDS / "trades.toml").read_text("utf-8"))["languages"].values()
    words = [word for one in languages for word in one["trades"] + one["qualifiers"]]
    cuts = ((word, _SYLLABLES.match(word)) for word in words if word.isascii())
    table = {word: [cut[0]] for word, cut in cuts if cut and len(cut[0]) > 2}
    known: dict[str, list[str]] = pair_book()["abbreviations"]
    return table | known


def _tails(pairs: list[list[str]]) -> list[tuple[str, str]]:
    trades, tails = _abbreviations(), []
    for name, _ in pairs:
        words = name.split()
        for at in range(1, len(words) - 1):
            if words[at] in trades:
                tails.append((words[at], " ".join(words[at + 1 :])))
                break
    return tails


@cache
def _name_parts(locale: Locale) -> _NameParts:
    # The second of a pair may be misspelt on purpose.
    surnames = {match[0] for name, _ in locale.pairs if (match := _SURNAME.match(name))}
    expands = _EXPANDING.search
    return _NameParts(
        sorted(surnames),
        _tails(locale.pairs),
        _tails(locale.plain_pairs),
        [pair for pair in locale.pairs if expands(pair[0]) and expands(pair[1])],
    )


def _confusable_names(
    draw: Draw, account: TaskAccount, parts: _NameParts
) -> tuple[str, str, int] | None:
    """Perhaps make two names that a careless comparison takes for one, in either order.

    The number is the length of the first one's head, in which they differ.
    """
    near, plain = account.near, account.plain_names
    tails, chance = parts.plain_tails if plain else parts.tails, draw.below(100) - near.word_order
    if chance >= near.first_letter + near.letter_order or not (tails and parts.surnames):
        return None
    first, (trade, rest) = draw.pick(parts.surnames), draw.pick(tails)
    # Not every system writes a hyphen or an ampersand.
    joint, tail = " " if plain else draw.pick("--- "), f"{trade} {rest}"
    if chance < 0:
        second = draw.pick(parts.surnames)
        joint = " & " if joint == " " and not plain else joint
        one, other = f"{first}{joint}{second}", f"{second}{joint}{first}"
        if first[0] == second[0]:
            return None
    elif chance < near.first_letter:
        longer = draw.pick(_TRADE_PREFIXES) + trade.lower()
        one, other, tail = f"{first}{joint}{trade}", f"{first}{joint}{longer}", rest
        if longer[0] == trade[0]:
            return None
    else:
        a, b, c = draw.pick(_INITIALS), draw.pick(_INITIALS), draw.pick(_INITIALS)
        one, other = f"{first}{joint}{a}{b}{c}", f"{first}{joint}{a}{c}{b}"
    if plain and len(other) + len(tail) >= SHORTEST_CUT:
        tail = rest
    if one == other or (plain and len(other) + len(tail) >= SHORTEST_CUT):
        return None
    if draw.word() & 1:
        one, other = other, one
    return f"{one} {tail}", f"{other} {tail}", len(one)


def short_form(draw: Draw, account: TaskAccount, name: str, head: int = 0) -> str:
    parts = split_name(name, account.visible_name_length)
    if draw.percent(account.near.early_cut) and (cut := cut_early(draw, parts)):
        return cut
    return shortened_by_clerk(draw, parts, _abbreviations(), 2 if head else 1)


def draw_party(draw: Draw, account: TaskAccount, locale: Locale, short: bool) -> PartyName:
    parts, head = _name_parts(locale), 0
    if parts.accented and not account.plain_names and draw.percent(account.near.accented_name):
        name, look_alike = draw.pick(parts.accented)[:: draw.sign()]
    elif pair := _confusable_names(draw, account, parts):
        name, look_alike, head = pair
    else:
        name, look_alike = locale.draw_names(draw, account.plain_names)
    return PartyName(
        short_form(draw, account, name, head) if short else name, name, look_alike, head
    )


def with_other_head(party: PartyName) -> PartyName | None:
    """Return the look-alike in the party's own form, if that form shows those words whole."""
    tail = party.full_name[party.head :]
    if not party.head or not party.name.startswith(party.full_name[: party.head]):
        return None
    head = party.look_alike.removesuffix(tail)
    form = head + party.name[party.head :]
    return PartyName(form, party.look_alike, party.full_name, len(head))
