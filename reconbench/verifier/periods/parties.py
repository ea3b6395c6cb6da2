"""Decide whether two parties agree or differ, and find all the parties that agree with one.

The two are not opposites. Parties with nothing to compare do neither, and parties with one name and
two accounts do both.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from reconbench.readers.identifiers import compact, is_iban
from reconbench.verifier.names import Likeness, likeness, likeness_surname_first, spellings
from reconbench.verifier.periods.name_index import STEPS_TO_COMPARE, NameIndex
from reconbench.verifier.periods.steps import StepBudget

# Twice what ISO 20022 allows. Comparing names takes time, so what follows is not read.
LONGEST_NAME = 280
_LONGEST_IBAN = 34
_SHORTEST_NATIONAL = 6

_STEPS_TO_KEEP = 100
# Up to so many names of one initial, comparing with each is quicker than indexing their words.
_FEW = 4


class Outweighs(IntEnum):
    """Which agreement of names an account that differs overrules."""

    NOTHING = 0
    PARTIAL_NAME = 1
    ANY_NAME = 2


class PartyKey(NamedTuple):
    """A name in capitals and a compact account, each empty where it is absent.

    The other fields carry the clauses that compare parties, so two keys are all that `agree` needs.
    """

    name: str
    account: str
    # `national_account`: the runs of digits that an IBAN must have to hold this account.
    digits: tuple[str, ...] = ()
    # `name_order`
    any_order: bool = False
    # `account_decides`
    outweighs: Outweighs = Outweighs.NOTHING
    # `payer`: the rows' parties that agree with this line's only by that habit.
    pays_for: tuple[Any, ...] = ()


NO_PARTY = PartyKey("", "")


@lru_cache(maxsize=16384)
def party_of(name: str | None, account: str | None, without: frozenset[str]) -> PartyKey:
    """Return the key of a party as it is written.

    A placeholder such as "-" counts as absent, because it would otherwise agree with everybody.
    """
    name = (name or "")[:LONGEST_NAME]
    if name.isascii():
        name = name.upper() if any(map(str.isalnum, name)) else ""
    elif not _word_lists(name):
        name = ""
    party = PartyKey(name, "", any_order=bool(name) and "name_order" not in without)
    if not account or not any(map(str.isalnum, number := compact(account))):
        return party
    runs = re.findall("[0-9]+", account)
    is_national = not (is_iban(number) or "*" in number or "XX" in number)
    if (
        is_national
        and len("".join(runs)) >= _SHORTEST_NATIONAL
        and "national_account" not in without
    ):
        party = party._replace(digits=tuple(filter(None, (run.lstrip("0") for run in runs))))
    outweighs = Outweighs.NOTHING if "account_decides" in without else Outweighs.PARTIAL_NAME
    return party._replace(account=number, outweighs=outweighs)


def _word_lists(name: str) -> tuple[tuple[str, ...], ...]:
    """Return the words of each spelling of a name, or nothing for a placeholder."""
    ways = spellings(name).words
    return () if () in ways else ways


@lru_cache(maxsize=16384)
def _likeness(one: str, other: str, any_order: bool) -> Likeness:
    if one == other:
        return "same"
    # In one order, names that are the same or partial start with one letter, accents aside.
    initials = one[0] + other[0]
    is_apart = one[0] != other[0] and initials.isascii() and initials.isalnum()
    found: Likeness = "different" if is_apart else likeness(one, other)
    if (
        found != "same"
        and any_order
        and (turned := likeness_surname_first(one, other)) != "different"
    ):
        return turned
    return found


def same_account(one: PartyKey, other: PartyKey) -> bool | None:
    """Tell whether the accounts are equal, or return None if they can't be compared."""
    if not (one.account and other.account):
        return None
    if is_iban(one.account) == is_iban(other.account):
        return one.account == other.account
    digits, iban = (one.digits, other.account) if one.digits else (other.digits, one.account)
    return all(run in iban[:_LONGEST_IBAN] for run in digits) if digits else None


def agree(one: PartyKey, other: PartyKey) -> bool:
    """Tell whether the accounts are equal, or the names alike and no account speaks against it."""
    if (is_same := same_account(one, other)) or one in other.pays_for or other in one.pays_for:
        return True
    if not (one.name and other.name):
        return False
    names = _likeness(one.name, other.name, one.any_order)
    outweighs = Outweighs.NOTHING if is_same is None else max(one.outweighs, other.outweighs)
    if names == "same":
        return outweighs < Outweighs.ANY_NAME
    return names == "partial" and not outweighs


def differ(one: PartyKey, other: PartyKey) -> bool:
    """Tell whether the accounts or the names, where both parties have them, are different."""
    if same_account(one, other) is False:
        return True
    has_names = bool(one.name and other.name)
    return has_names and _likeness(one.name, other.name, one.any_order) == "different"


def account_kind(party: PartyKey) -> tuple[bool, bool, bool]:
    """Return all that decides which accounts this party's can be compared with."""
    return bool(party.account), is_iban(party.account), bool(party.digits)


class AccountIndex:
    """Find the parties that have a given account, as an IBAN or as its national number."""

    def __init__(self, parties: Iterable[PartyKey]) -> None:
        by_account = defaultdict(list)
        # National numbers by the length of their longest run of digits, and by that run.
        self._national: dict[int, dict[str, list[PartyKey]]] = defaultdict(dict)
        for party in {party for party in parties if party.account}:
            by_account[party.account].append(party)
            if party.digits:
                run = max(party.digits, key=len)
                self._national[len(run)].setdefault(run, []).append(party)
        self._by_account = {key: frozenset(them) for key, them in by_account.items()}
        # By a length, the IBANs that have each text of that length.
        self._ibans: dict[int, dict[str, list[str]]] = {}

    def equal(self, party: PartyKey) -> frozenset[PartyKey]:
        """Return the parties whose account is written as this one's."""
        return self._by_account.get(party.account, frozenset())

    def in_other_form(self, party: PartyKey) -> Iterator[PartyKey]:
        """Yield the parties whose IBAN may hold this one's number, or the reverse."""
        if party.digits:
            run = max(party.digits, key=len)
            if len(run) not in self._ibans:
                self._ibans[len(run)] = defaultdict(list)
                for iban in filter(is_iban, self._by_account):
                    for text in _slices(iban, len(run)):
                        self._ibans[len(run)][text].append(iban)
            for iban in self._ibans[len(run)].get(run, ()):
                yield from self._by_account[iban]
        elif is_iban(party.account):
            for length, by_run in self._national.items():
                for text in _slices(party.account, length):
                    yield from by_run.get(text, ())

    def has(self, party: PartyKey) -> bool:
        """Tell whether any party has this one's account."""
        others = self.in_other_form(party)
        return bool(self.equal(party)) or any(same_account(party, other) for other in others)


def _slices(iban: str, length: int) -> set[str]:
    return {iban[at : at + length] for at in range(min(len(iban), _LONGEST_IBAN) - length + 1)}


class AgreementIndex:
    """Find the parties that `agree` with a given one, without comparing it with them all.

    Accounts are looked up. Names are split by initial, and a `NameIndex` narrows those of one
    initial down to the few that are then compared in full.
    """

    def __init__(self, parties: Iterable[PartyKey]) -> None:
        self._parties = distinct = set(parties)
        self._accounts = AccountIndex(distinct)
        by_name = defaultdict(list)
        for party in distinct:
            by_name[party.name].append(party)
        self._by_name = {key: frozenset(them) for key, them in by_name.items() if key}
        # Names that are the same or partial start with one letter.
        self._by_initial: dict[str, list[tuple[tuple[str, ...], str]]] = defaultdict(list)
        for name in self._by_name:
            for words in _word_lists(name):
                self._by_initial[words[0][0]].append((words, name))
        self._indexed: dict[str, NameIndex] = {}
        self._kinds: dict[str, list[frozenset[PartyKey]]] = {}

    def agreeing(self, party: PartyKey, steps: StepBudget) -> frozenset[PartyKey]:
        """Return the indexed parties that agree with this one."""
        names = self._alike(party, steps)
        if party.outweighs:
            # Namesakes with one kind of account agree alike, but for those with this very account.
            kinds = (them for name in names for them in self._by_kind(name))
            found = [them for them in kinds if _agrees_by_name(party, next(iter(them)))]
        else:
            found = [self._by_name[name] for name in names]
        found.append(self._accounts.equal(party))
        if party.pays_for:
            found.append(frozenset(self._parties.intersection(party.pays_for)))
        for other in self._accounts.in_other_form(party):
            steps.take(STEPS_TO_COMPARE)
            if same_account(party, other):
                found.append(frozenset([other]))
        # Thousands may share one name or one account, and then they share this set too.
        largest = max(found, key=len)
        if all(each is largest or each <= largest for each in found):
            return largest
        steps.take(_STEPS_TO_KEEP * sum(map(len, found)))
        return largest.union(*found)

    def possibly_agreeing(self, parties: Sequence[PartyKey]) -> set[PartyKey]:
        """Return all that have the account or the initial of one of these. It takes no steps."""
        initials = {
            word[0]
            for party in parties
            for words in _word_lists(party.name)
            for word in (words if party.any_order else words[:1])
        }
        names = {name for initial in initials for _, name in self._by_initial.get(initial, ())}
        found = [*map(self._accounts.equal, parties), *map(self._accounts.in_other_form, parties)]
        found += [self._parties.intersection(party.pays_for) for party in parties]
        return set().union(*found, *map(self._by_name.__getitem__, names))

    def _by_kind(self, name: str) -> list[frozenset[PartyKey]]:
        """Return the parties of one name, split by their kind of account."""
        if name not in self._kinds:
            by_kind = defaultdict(list)
            for party in self._by_name[name]:
                by_kind[account_kind(party)].append(party)
            self._kinds[name] = list(map(frozenset, by_kind.values()))
        return self._kinds[name]

    @cached_property
    def _by_moved_word(self) -> dict[tuple[bool, str, str], list[str]]:
        """The names by `_moved_words`."""
        names = defaultdict(list)
        for spelled in self._by_initial.values():
            for words, name in spelled:
                for key in _moved_words(words):
                    names[key].append(name)
        return names

    def _alike(self, party: PartyKey, steps: StepBudget) -> set[str]:
        """Return the indexed names that are the same as this party's, or partial."""
        found: set[str] = set()
        doubtful: set[str] = set()
        ways = _word_lists(party.name)
        for words in ways:
            if party.any_order:
                for is_first, *key in _moved_words(words):
                    doubtful.update(self._by_moved_word.get((not is_first, key[0], key[1]), ()))
            initial = words[0][0]
            spelled = self._by_initial.get(initial, [])
            if len(spelled) <= _FEW:
                doubtful.update([other for _, other in spelled])
                continue
            if initial not in self._indexed:
                self._indexed[initial] = NameIndex(spelled)
            found.update(self._indexed[initial].partial(words, steps))
            for other in self._indexed[initial].maybe_same(words, party.name):
                steps.take(STEPS_TO_COMPARE)
                doubtful.add(other)
        for other in doubtful - found:
            # Each spelling of one is compared with each of the other.
            steps.take(STEPS_TO_COMPARE * len(ways) * len(_word_lists(other)))
            if _likeness(party.name, other, party.any_order) != "different":
                found.add(other)
        return found


def _moved_words(words: tuple[str, ...]) -> list[tuple[bool, str, str]]:
    """Return whether it is the first, the word, and the rest's initial, for both ends of a name."""
    return [(True, words[0], words[1][0]), (False, words[-1], words[0][0])] if words[1:] else []


def _agrees_by_name(party: PartyKey, other: PartyKey) -> bool:
    """Tell whether two parties of alike names would agree even if their accounts were unequal."""
    if same_account(party, other) is None:
        return True
    is_same = _likeness(party.name, other.name, party.any_order) == "same"
    return is_same and party.outweighs < Outweighs.ANY_NAME
