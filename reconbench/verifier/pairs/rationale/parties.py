"""Explain rules 6, 7 and 8. They are reached only where just one posting stands."""

from collections.abc import Iterator, Sequence
from itertools import product, takewhile

from reconbench.readers.identifiers import SHORTEST_CUT, bank_and_branch, compact, is_iban
from reconbench.verifier.names import (
    are_spelled_alike,
    comes_from,
    is_cut_from,
    likeness,
    spellings,
    written_length,
)
from reconbench.verifier.pairs.case import PairCase
from reconbench.verifier.pairs.name_clauses import CARELESS_CUT, clauses_on, likeness_without
from reconbench.verifier.wording import listed, sentence

_IGNORED = {
    "name_case": "case",
    "name_spacing": "spacing",
    "name_punctuation": "punctuation",
    "name_accents": "accents",
    "name_umlauts": "accented letters spelled out",
    "name_ampersand": "& for AND",
}


def _both(case: PairCase, field: str) -> tuple[str, str]:
    return case.ledger.valid[field] or "", case.postings[0].valid[field] or ""


def _lacking(what: str, ours: str, theirs: str) -> str:
    side = "the posting" if ours else "the ledger" if theirs else "either side"
    return f"no {what} on {side}"


def explain_beneficiary(case: PairCase, fires: bool) -> Iterator[str]:
    accounts, (ours, theirs) = _both(case, "beneficiary_account"), _both(case, "beneficiary")
    narrative = case.postings[0].record["narrative"] or ""
    is_in_text = ours and not theirs and compact(ours) in compact(narrative)
    aside = "a name in free text does not count" if is_in_text else ""
    if not all(accounts) and [*map(bool, accounts)] == [bool(ours), bool(theirs)]:
        yield sentence(_lacking("name or account", ours, theirs), aside)
    else:
        yield sentence(_accounts(*accounts), _names(ours, theirs), aside)


def _accounts(ours: str, theirs: str) -> str:
    if not (ours and theirs):
        return _lacking("account", ours, theirs)
    if ours == theirs:
        return f"both accounts are {ours}"
    if compact(ours) == compact(theirs):
        return f"accounts {ours} and {theirs} differ only in case or spaces"
    if is_iban(compact(ours)) != is_iban(compact(theirs)):
        return f"accounts {ours} and {theirs} are not compared, as only one is an IBAN"
    return ""  # They differ, which the evidence says.


def _names(ours: str, theirs: str) -> str:
    if not (ours and theirs):
        return _lacking("name", ours, theirs)
    if ours == theirs:
        return f'both names are "{ours}"'
    both = f'the names "{ours}" and "{theirs}"'
    match likeness(ours, theirs):
        case "same":
            return f"{both} {_why_same(ours, theirs)}"
        case "partial":
            return f"{both} pair off, as {_why_partial(ours, theirs)}"
    return _why_different(ours, theirs)


def explain_bank(case: PairCase, fires: bool) -> Iterator[str]:
    ours, theirs = _both(case, "counterparty")
    if not (ours and theirs):
        yield sentence(_lacking("BIC", ours, theirs))
    elif ours == theirs:
        yield f"Both BICs are {ours}."
    elif not fires:
        yield f"Both BICs start {bank_and_branch(ours)[0]}."


def explain_partial(case: PairCase, fires: bool) -> Iterator[str]:
    ours, theirs = _both(case, "beneficiary")
    are_same = ours and theirs and likeness(ours, theirs) == "same"
    said = sentence("same names" if are_same else "", _branches(*_both(case, "counterparty")))
    yield said if said or fires else "Nothing to compare."


def _branches(ours: str, theirs: str) -> str:
    if not (ours and theirs):
        return ""
    one, other = bank_and_branch(ours)[1], bank_and_branch(theirs)[1]
    if one != other:
        implied = " (no branch equals XXX)" if len(compact(ours)) != len(compact(theirs)) else ""
        return f"the branches are {one} and {other}{implied}"
    if compact(ours) == compact(theirs):
        return "same BICs"
    return f"the BICs {ours} and {theirs} are equal, as no branch equals XXX"


def _cut_at(one: str, other: str, shortest: int) -> int | None:
    """Return after how many characters one name is the other cut off, if it is."""
    if not are_spelled_alike(one, other):
        for name, whole in ((one, other), (other, one)):
            if is_cut_from(name, whole, shortest):
                return written_length(name)
    return None


def _why_same(one: str, other: str) -> str:
    if "" in spellings(one).letters | spellings(other).letters:
        return "are not compared, as one is only punctuation"
    cut = _cut_at(one, other, SHORTEST_CUT)
    # In long names, the clause on cuts would hide a difference at the end.
    besides = [] if cut else ["name_cut"]
    minded = {
        clause
        for clause in clauses_on(one, other)
        if likeness_without(frozenset([clause, *besides]), one, other) != "same"
    }
    if "name_umlauts" in minded:
        minded.discard("name_accents")
    reasons = [reason for clause, reason in _IGNORED.items() if clause in minded]
    if not cut and one.count("&") != other.count("&") and "name_ampersand" not in minded:
        reasons = [*(reason for reason in reasons if reason != "spacing"), "an & left out"]
    if cut:
        reasons.append(f"a cut after {cut} characters ({SHORTEST_CUT} are enough)")
    return f"differ only in {listed(reasons or ['spelling'])}"


def _paired(one: str, other: str) -> tuple[Sequence[str], Sequence[str], int]:
    """Return the spellings, the shorter first, that pair off furthest, and for how many words."""
    ways = [*product(spellings(one).words, spellings(other).words)]
    ways += [(b, a) for a, b in ways]

    def reach(short: Sequence[str], long: Sequence[str]) -> int:
        pairs = zip(short, long, strict=False)
        return len([*takewhile(lambda pair: comes_from(pair[:1], pair[1:]), pairs)])

    def merit(way: tuple[Sequence[str], Sequence[str]]) -> tuple[bool, int, int]:
        return comes_from(*way), reach(*way), sum(map(str.__eq__, *way))

    short, long = max(ways, key=merit)
    return short, long, reach(short, long)


def _asides(one: str, other: str, *, is_cut_in_word: bool) -> str:
    matters = likeness_without(frozenset(["name_hyphens"]), one, other) != likeness(one, other)
    asides = ["hyphens separate words"] if matters else []
    if is_cut_in_word and (cut := _cut_at(one, other, CARELESS_CUT)):
        asides.append(f"a cut after {cut} characters is short of the {SHORTEST_CUT} for the same")
    return f" ({'; '.join(asides)})" if asides else ""


def _why_partial(one: str, other: str) -> str:
    short, long, _ = _paired(one, other)
    said = [f"{b} is shortened to {a}" for a, b in zip(short, long, strict=False) if a != b]
    asides = _asides(one, other, is_cut_in_word=bool(said))
    if dropped := long[len(short) :]:
        said.append(f"the trailing {' '.join(dropped)} is dropped")
    return listed(said) + asides


def _why_different(one: str, other: str) -> str:
    short, long, reach = _paired(one, other)
    asides = _asides(one, other, is_cut_in_word=True)
    if reach == min(len(short), len(long)):
        return f"the name with the shortened words has more words{asides}"
    a, b = sorted((short[reach], long[reach]), key=len)
    if comes_from([a], [b]):
        why = "so each name shortens a word of the other"
    elif sorted(short) == sorted(long):
        why = "and the order of words counts"
    elif a[0] != b[0]:
        why = "with another first letter"
    elif all(a.count(letter) <= b.count(letter) for letter in a):
        why = "with letters in another order"
    else:
        why = "and neither shortens the other"
    return f"word {reach + 1} of the names is {a} against {b}, {why}{asides}"
