"""Why two unequal names are the same, partial or different."""

import unicodedata
from itertools import product, takewhile

from reconbench.readers.identifiers import SHORTEST_CUT
from reconbench.verifier.names import comes_from, is_cut_from, likeness, spellings
from reconbench.verifier.pairs.name_clauses import clauses_on, likeness_without
from reconbench.verifier.wording import listed

_IGNORED = {
    "name_case": "case",
    "name_spacing": "spacing",
    "name_punctuation": "punctuation",
    "name_accents": "accents",
    "name_umlauts": "accented letters spelled out",
    "name_ampersand": "& for AND",
}


def _spellings(name: str) -> list[list[str]]:
    return spellings(unicodedata.normalize("NFC", name))


def _cut_at(one: str, other: str, shortest: int) -> int | None:
    """After how many characters one name is the other cut off."""
    ones, others = ({"".join(words) for words in _spellings(name)} for name in (one, other))
    for name, own, whole in ((one, ones, others), (other, others, ones)):
        if not own & whole and is_cut_from(name, own, whole, shortest):
            return len(name.removesuffix("+"))
    return None


def why_same(one: str, other: str) -> str:
    if [] in (*_spellings(one), *_spellings(other)):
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


def _paired(one: str, other: str) -> tuple[list[str], list[str], int]:
    """The spellings, the shorter first, that pair off furthest, and for how many words."""
    ways = [*product(_spellings(one), _spellings(other))]
    ways += [(b, a) for a, b in ways]

    def reach(short: list[str], long: list[str]) -> int:
        pairs = zip(short, long, strict=False)
        return len([*takewhile(lambda pair: comes_from(pair[:1], pair[1:]), pairs)])

    def merit(way: tuple[list[str], list[str]]) -> tuple[bool, int, int]:
        return comes_from(*way), reach(*way), sum(map(str.__eq__, *way))

    short, long = max(ways, key=merit)
    return short, long, reach(short, long)


def _asides(one: str, other: str, *, is_cut_in_word: bool) -> str:
    matters = likeness_without(frozenset(["name_hyphens"]), one, other) != likeness(one, other)
    asides = ["hyphens separate words"] if matters else []
    if is_cut_in_word and (cut := _cut_at(one, other, SHORTEST_CUT - 7)):
        asides.append(f"a cut after {cut} characters is short of the {SHORTEST_CUT} for the same")
    return f" ({'; '.join(asides)})" if asides else ""


def why_partial(one: str, other: str) -> str:
    short, long, _ = _paired(one, other)
    said = [f"{b} is shortened to {a}" for a, b in zip(short, long, strict=False) if a != b]
    asides = _asides(one, other, is_cut_in_word=bool(said))
    if dropped := long[len(short) :]:
        said.append(f"the trailing {' '.join(dropped)} is dropped")
    return listed(said) + asides


def why_different(one: str, other: str) -> str:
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
