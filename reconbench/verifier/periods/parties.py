"""Decide whether two parties agree or differ, and find all the parties that agree with one.

The two are not opposites. Parties with nothing to compare do neither, and parties with one name and
two accounts do both.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from reconbench.readers.identifiers import SHORTEST_CUT, compact, is_iban
from reconbench.verifier.names import comes_from, likeness, spellings
from reconbench.verifier.periods.steps import StepBudget

# Twice what ISO 20022 allows. Comparing names takes time, so what follows is not read.
_LONGEST_NAME = 280

_STEPS_TO_COMPARE = 100
_STEPS_TO_KEEP = 100
# Up to so many names of one initial, comparing with each is quicker than indexing their words.
_FEW = 4


class PartyKey(NamedTuple):
    """A name in capitals and a compact account, each empty where it is absent."""

    name: str
    account: str


NO_PARTY = PartyKey("", "")


@lru_cache(maxsize=16384)
def party_of(name: str | None, account: str | None) -> PartyKey:
    """Return the key of a party as it is written.

    A placeholder such as "-" counts as absent, because it would otherwise agree with everybody.
    """
    name = (name or "")[:_LONGEST_NAME]
    if name.isascii():
        name = name.upper() if any(map(str.isalnum, name)) else ""
    elif not _word_lists(name):
        name = ""
    account = compact(account or "")
    return PartyKey(name, account if any(map(str.isalnum, account)) else "")


def _word_lists(name: str) -> tuple[tuple[str, ...], ...]:
    """Return the words of each spelling of a name, or nothing for a placeholder."""
    ways = spellings(name).words
    return () if () in ways else ways


@lru_cache(maxsize=16384)
def _are_alike(one: str, other: str) -> bool:
    """Tell whether two names are the same or partial."""
    # Names that are the same or partial start with one letter, accents aside.
    initials = one[0] + other[0]
    if one[0] != other[0] and initials.isascii() and initials.isalnum():
        return False
    return one == other or likeness(one, other) != "different"


def agree(one: PartyKey, other: PartyKey) -> bool:
    """Tell whether the accounts are equal, or the names the same or partial."""
    if one.account and one.account == other.account:
        return True
    return bool(one.name and other.name) and _are_alike(one.name, other.name)


def _comparable_accounts(one: PartyKey, other: PartyKey) -> bool:
    return bool(one.account and other.account) and is_iban(one.account) == is_iban(other.account)


def differ(one: PartyKey, other: PartyKey) -> bool:
    """Tell whether the accounts or the names, where both parties have them, are different."""
    if one.account != other.account and _comparable_accounts(one, other):
        return True
    return bool(one.name and other.name) and not _are_alike(one.name, other.name)


class AgreementIndex:
    """Find the parties that `agree` with a given one, without comparing it with them all.

    Accounts are looked up. Names are split by initial, and a `_NameIndex` narrows those of one
    initial down to the few that are then compared in full.
    """

    def __init__(self, parties: Iterable[PartyKey]) -> None:
        by_account, by_name = defaultdict(list), defaultdict(list)
        for party in set(parties):
            by_account[party.account].append(party)
            by_name[party.name].append(party)
        self._by_account = {key: frozenset(them) for key, them in by_account.items() if key}
        self._by_name = {key: frozenset(them) for key, them in by_name.items() if key}
        # Names that are the same or partial start with one letter.
        self._by_initial: dict[str, list[tuple[tuple[str, ...], str]]] = defaultdict(list)
        for name in self._by_name:
            for words in _word_lists(name):
                self._by_initial[words[0][0]].append((words, name))
        self._indexed: dict[str, _NameIndex] = {}

    def agreeing(self, party: PartyKey, steps: StepBudget) -> frozenset[PartyKey]:
        """Return the indexed parties that agree with this one."""
        found = [self._by_name[name] for name in self._alike(party.name, steps)]
        found.append(self._by_account.get(party.account, frozenset()))
        # Thousands may share one name or one account, and then they share this set too.
        largest = max(found, key=len)
        if all(each is largest or each <= largest for each in found):
            return largest
        steps.take(_STEPS_TO_KEEP * sum(map(len, found)))
        return largest.union(*found)

    def possibly_agreeing(self, parties: Sequence[PartyKey]) -> set[PartyKey]:
        """Return all that have the account or the initial of one of these. It takes no steps."""
        accounts = {party.account for party in parties}
        initials = {words[0][0] for party in parties for words in _word_lists(party.name)}
        names = {name for initial in initials for _, name in self._by_initial.get(initial, ())}
        found = [self._by_account.get(account, ()) for account in accounts]
        return set().union(*found, *map(self._by_name.__getitem__, names))

    def _alike(self, name: str, steps: StepBudget) -> set[str]:
        """Return the indexed names that are the same as this one, or partial."""
        found: set[str] = set()
        doubtful: set[str] = set()
        ways = _word_lists(name)
        for words in ways:
            initial = words[0][0]
            spelled = self._by_initial.get(initial, [])
            if len(spelled) <= _FEW:
                doubtful.update([other for _, other in spelled])
                continue
            if initial not in self._indexed:
                self._indexed[initial] = _NameIndex(spelled)
            found.update(self._indexed[initial].partial(words, steps))
            for other in self._indexed[initial].maybe_same(words, name):
                steps.take(_STEPS_TO_COMPARE)
                doubtful.add(other)
        for other in doubtful - found:
            # Each spelling of one is compared with each of the other.
            steps.take(_STEPS_TO_COMPARE * len(ways) * len(_word_lists(other)))
            if _are_alike(name, other):
                found.add(other)
        return found


class _NameIndex:
    """Narrow down which names of one initial may be the same as a name, or partial.

    `spelled` has an entry for each spelling of each name. A set of entries is an integer with one
    bit for each, so that intersecting thousands is one operation.
    """

    def __init__(self, spelled: list[tuple[tuple[str, ...], str]]) -> None:
        self._spelled = spelled
        places: dict[int, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        self._by_letters: dict[str, list[str]] = defaultdict(list)
        self._cuts: dict[str, list[str]] = defaultdict(list)
        for at, (words, name) in enumerate(spelled):
            for place, word in enumerate(words):
                places[place][word].append(at)
            self._by_letters["".join(words)].append(name)
            if len(name) >= SHORTEST_CUT:
                self._cuts["".join(words)].append(name)
        self._places = list(map(_WordIndex, places.values()))
        self._sorted = sorted(self._by_letters)
        self._cut_lengths = set(map(len, self._cuts))

    def maybe_same(self, words: tuple[str, ...], name: str) -> Iterator[str]:
        """Yield the names with the same letters, and those of which either may be a cut."""
        letters = "".join(words)
        yield from self._by_letters.get(letters, ())
        for length in self._cut_lengths:
            if length < len(letters):
                yield from self._cuts.get(letters[:length], ())
        if len(name) >= SHORTEST_CUT:
            at = bisect_left(self._sorted, letters)
            while at < len(self._sorted) and self._sorted[at].startswith(letters):
                yield from self._by_letters[self._sorted[at]]
                at += 1

    def partial(self, words: tuple[str, ...], steps: StepBudget) -> Iterator[str]:
        """Yield the names that come from this spelling, or that it comes from."""
        # The names that may come from this one, and those that it may come from.
        shorter = longer = self._places[0].present
        for place, word in zip(self._places, words, strict=False):
            shortening, lengthening = place.fitting(word)
            shorter &= shortening | ~place.present
            longer &= lengthening
            if not (shorter or longer):
                return
        if len(words) < len(self._places):
            shorter &= ~self._places[len(words)].present
        near = shorter | (longer if len(words) <= len(self._places) else 0)
        steps.take(_STEPS_TO_COMPARE * near.bit_count())
        while near:
            at = near.bit_length() - 1
            near ^= 1 << at
            other, name = self._spelled[at]
            if comes_from(words, other) or comes_from(other, words):
                yield name


class _WordIndex:
    """The words that the names have in one place, such as the second, as sets of bits."""

    def __init__(self, names_with: dict[str, list[int]]) -> None:
        self._names_with = names_with
        initials: dict[str, list[int]] = defaultdict(list)
        lengths: dict[int, list[int]] = defaultdict(list)
        letters: dict[str, list[int]] = defaultdict(list)
        for word, names in names_with.items():
            initials[word[0]] += names
            lengths[len(word)] += names
            for letter in set(word):
                letters[letter] += names
        self._by_initial = {initial: _as_bits(names) for initial, names in initials.items()}
        self._by_length = {length: _as_bits(names) for length, names in lengths.items()}
        self._by_letter = {letter: _as_bits(names) for letter, names in letters.items()}
        # The names that have a word in this place.
        self.present = sum(self._by_length.values())
        # The results of `fitting` for words that many names have, such as GMBH.
        self._common: dict[str, tuple[int, int]] = {}

    def fitting(self, word: str) -> tuple[int, int]:
        """Return the names whose word may shorten this one, and those whose word it may shorten.

        Only initials, lengths and sets of letters are tested, so the order of letters is left to
        the caller. An equal word is in both.
        """
        if word in self._common:
            return self._common[word]
        shorter = longer = with_other_letters = 0
        for length, names in self._by_length.items():
            if length < len(word):
                shorter |= names
            elif length > len(word):
                longer |= names
        if longer:
            for letter in set(word):
                longer &= self._by_letter.get(letter, 0)
        if shorter:
            for letter, names in self._by_letter.items():
                if letter not in word:
                    with_other_letters |= names
        same = self._names_with.get(word, [])
        equal, initial = _as_bits(same), self._by_initial.get(word[0], 0)
        found = shorter & ~with_other_letters & initial | equal, longer & initial | equal
        if len(same) > 30:
            self._common[word] = found
        return found


def _as_bits(places: list[int]) -> int:
    """Return the integer that has these bits set, in linear time."""
    if len(places) < 8:
        return sum([1 << at for at in places])
    flags = bytearray(max(places) // 8 + 1)
    for at in places:
        flags[at >> 3] |= 1 << (at & 7)
    return int.from_bytes(flags, "little")
