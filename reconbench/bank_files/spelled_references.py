"""References that a user's statement has, but not whole: cut, in groups, or in capitals."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Literal

from reconbench.task import Record

# "same" is the reference for certain, "alike" differs in case or signs, and "within" is a part of
# something longer, or no more than similar.
Nearness = Literal["same", "alike", "within"]

_RUN = re.compile(r"\d+|[^\W\d_]+")
_ASCII_RUN = re.compile("[0-9]+|[A-Za-z]+")
_EDGES = re.compile(r"^[\W_]+|[\W_]+$")
_JOINED_ON = re.compile(r"[^\W_]|-")
_GLUED_WORD = re.compile(r"(?<=\d)[^\W\d_]{3}")
# ISO 11649, and numbers as long as the Belgian, Swiss, Dutch and Nordic ones.
_STRUCTURED = re.compile(r"RF[0-9]{2}[0-9A-Z]+|[0-9]{10,}")
_SHORTEST, _LONGEST = 4, 70
# Below these lengths, words or numbers that happen to stand side by side could make a reference.
_SHORTEST_WITH_SPACES, _SHORTEST_NUMBER = 6, 8


def _letters(text: str) -> str:
    return "".join(_RUN.findall(text)).upper()


class SpelledReferences:
    """A reference's key is its letters and digits; a number's is without its leading zeros."""

    def __init__(self, references: Iterable[str]) -> None:
        self._references: dict[str, dict[str, None]] = defaultdict(dict)
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for reference in references:
            key = _letters(reference)
            key = key.lstrip("0") if key.isdecimal() else key
            if _SHORTEST <= len(key) <= _LONGEST and len(self._references[key]) < 10:
                self._references[key][reference] = None
                self._lengths[key[:_SHORTEST]].add(len(key))

    def __bool__(self) -> bool:
        return bool(self._references)

    def within(self, entry: Record) -> Iterator[tuple[str, Nearness]]:
        text = " | ".join([*entry["references"], entry.get("purpose") or entry["narrative"] or ""])
        pattern = _ASCII_RUN if text.isascii() else _RUN
        runs = [run.upper() for run in pattern.findall(text)]
        joined, starts = "".join(runs), [0, *accumulate(map(len, runs))]
        ends: dict[int, int] = {}
        places: list[tuple[int, int]] = []
        for first, run in enumerate(runs):
            start = starts[first]
            for at in (start, start + len(run) - len(run.lstrip("0")))[: 1 + (run[0] == "0")]:
                for length in self._lengths.get(joined[at : at + _SHORTEST], ()):
                    if not (references := self._references.get(joined[at : at + length])):
                        continue
                    if not places:
                        places = [found.span() for found in pattern.finditer(text)]
                        ends = {end: last for last, end in enumerate(starts[1:])}
                    if (last := ends.get(at + length)) is not None:
                        for reference in references:
                            yield (
                                reference,
                                _nearness(reference, text, places[first][0], places[last][1]),
                            )


def _nearness(reference: str, text: str, start: int, end: int) -> Nearness:
    theirs, ours = text[start:end], _EDGES.sub("", reference)
    key, their_key = _letters(ours), _letters(theirs)
    is_structured = _STRUCTURED.fullmatch(key) is not None
    # A full line may end with a long reference, and the next start with a word.
    is_glued = len(key) >= 10 and _GLUED_WORD.match(text, end)
    is_led = start and _JOINED_ON.match(text, start - 1) and not (is_structured and len(key) > 20)
    if is_led or "|" in theirs or (_JOINED_ON.match(text, end) and not is_glued):
        return "within"
    if theirs == ours:
        return "same"
    if key.isdecimal():
        is_long = len(key.lstrip("0")) >= _SHORTEST_NUMBER or max(len(key), len(their_key)) >= 20
        is_spaced = theirs.replace(" ", "").isdecimal() and ours.replace(" ", "").isdecimal()
        if is_long and (is_spaced or is_structured):
            return "same"
    elif key != their_key:
        return "within"
    elif is_structured:
        return "same"
    is_long = len(key) >= (_SHORTEST_NUMBER if key.isdecimal() else _SHORTEST_WITH_SPACES)
    if is_long and "".join(theirs.split()) == "".join(ours.split()):
        return "same"
    # A bank puts all of a reference into one case. Any other mixture is another reference.
    is_folded = theirs in (theirs.upper(), theirs.lower())
    return "alike" if is_folded or _RUN.findall(theirs) == _RUN.findall(ours) else "within"
