"""Narrow thousands of names down to the few that may be the same as a given one, or partial."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

from reconbench.readers.identifiers import SHORTEST_CUT
from reconbench.verifier.names import comes_from
from reconbench.verifier.periods.steps import StepBudget

STEPS_TO_COMPARE = 100


class NameIndex:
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
        steps.take(STEPS_TO_COMPARE * near.bit_count())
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
