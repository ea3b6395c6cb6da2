"""Find references that an entry carries whole: with no letter, digit or hyphen next to them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from reconbench.readers.identifiers import SEPA_CODES
from reconbench.task import Record

_START = re.compile(r"(?<![^\W_])(?<!-)|(?<=\?[0-9]{2})")
_END = re.compile(rf"(?![^\W_]|-)|(?:{SEPA_CODES})\+")
_WORD = re.compile(r"(?:[^\W_]|-)+")
# A reference is indexed by so many of its words.
_WORDS_INDEXED = 20
# A long text is indexed in chunks of at least so many characters.
_CHUNK = 500
_LONGEST_CODE = 6
_BOUNDARY_CODE = re.compile(rf"\?[0-9]{{2}}|(?:{SEPA_CODES})\+")


def searched_text(entry: Record) -> str:
    """Join the entry's references and narrative, with both readings of a wrapped narrative."""
    narrative = entry["narrative"] or ""
    if "\n" in narrative:  # A short line may end a word, or may have been wrapped in one.
        narrative += "\n" + narrative.replace("\n", "")
    references = "\n".join(entry["references"])
    return f"{references}\n{entry['servicer_reference'] or ''}\n{narrative}"


def whole_at(text: str, reference: str, start: int = 0, end: int | None = None) -> list[int]:
    """Return the positions at which the text, or a part of it, holds the reference whole."""
    places = []
    at = text.find(reference, start, end)
    while at >= 0:
        if _START.match(text, at) and _END.match(text, at + len(reference)):
            places.append(at)
        at = text.find(reference, at + 1, end)
    return places


def carried(references: Sequence[str], entry: Record) -> str | None:
    """Return the first of the references that the entry carries whole."""
    text = searched_text(entry)
    for reference in references:
        if reference in text and whole_at(text, reference):
            return reference
    return None


class _LongEntry(NamedTuple):
    text: str
    # By a reference's first words, where each chunk of the text starts that may hold it.
    chunks: dict[str, list[int]]
    # The first entry with this text.
    original: int


class ReferenceIndex:
    """Find the entries that carry a reference, without reading every entry for each one.

    A whole reference is a run of whole words of the entry's text. The references' words form a
    trie, so one pass over each entry's words finds the candidates, and `carried` confirms them.
    A long text is indexed in overlapping chunks, so that confirming reads only one of them.
    """

    def __init__(self, references: Iterable[str], entries: Sequence[Record]) -> None:
        self._entries = entries
        # For each key, the entries in whose text it stands.
        self._candidates: dict[str, list[int]] = defaultdict(list)
        self._admitted: set[tuple[str, int]] = set()
        self._long: dict[int, _LongEntry] = {}
        # Each reference's key, which is its first words. The keys' prefixes form the trie.
        self._keys = {reference: _key(reference) for reference in references}
        self._wanted = set(self._keys.values())
        self._starts = set(self._wanted)
        for key in self._wanted:
            while key := key.rpartition(" ")[0]:
                self._starts.add(key)
        # A code that bounds a reference must be in its chunk too.
        self._overlap = max(map(len, self._keys), default=0) + 2 * _LONGEST_CODE
        self._step = max(_CHUNK, self._overlap)
        self._has_phrases = any(" " in key for key in self._wanted)
        originals: dict[str, int] = {}
        if not self._wanted:
            return
        for index, entry in enumerate(entries):
            text = searched_text(entry)
            keys: Iterable[str]
            if len(text) <= 2 * self._step:
                keys = self._keys_in(text)
            elif keys := self._chunks(text):
                self._long[index] = _LongEntry(text, keys, originals.setdefault(text, index))
            for key in keys:
                self._candidates[key].append(index)

    def untouched(self) -> Iterator[int]:
        """Yield the entries in which no reference stands."""
        is_touched = bytearray(len(self._entries))
        for index in chain.from_iterable(self._candidates.values()):
            is_touched[index] = True
        return (index for index, touched in enumerate(is_touched) if not touched)

    def admit(self, reference: str, index: int) -> None:
        """Let an entry carry a reference that it has in another spelling."""
        if (reference, index) not in self._admitted:
            self._admitted.add((reference, index))
            self._candidates[self._key(reference)].append(index)

    def _keys_in(self, text: str) -> set[str]:
        """Return the keys of the references that may stand in the text."""
        has_codes = "?" in text or "+" in text
        if not (has_codes or self._has_phrases):
            return self._wanted.intersection(_WORD.findall(text))
        runs = _runs(text, self._starts)
        if has_codes:
            runs |= _runs(_codes_apart(text), self._starts)
        return runs & self._wanted

    def _chunks(self, text: str) -> dict[str, list[int]]:
        """Return, for each key in a long text, where the chunks start that hold it."""
        found: dict[str, list[int]] = {}
        for start in range(0, len(text), self._step):
            for key in self._keys_in(text[start : start + self._step + self._overlap]):
                found.setdefault(key, []).append(start)
        return found

    def _key(self, reference: str) -> str:
        return self._keys.get(reference) or _key(reference)

    def _candidates_of(self, reference: str) -> Sequence[int]:
        key = self._key(reference)
        return self._candidates.get(key, ()) if key else range(len(self._entries))

    def candidates(self, references: Sequence[str]) -> int:
        """Count the entries that `carriers` would have to read."""
        return sum(map(len, map(self._candidates_of, references)))

    def carriers(self, references: Sequence[str]) -> list[int]:
        """Return the entries that carry one of these indexed references."""
        found = {index for reference in references for index in self._candidates_of(reference)}
        return [index for index in sorted(found) if self.carried(references, index)]

    def carried(self, references: Sequence[str], index: int) -> str | None:
        """Do as the function `carried`, for indexed references and an entry's index."""
        for reference in references:
            if (reference, index) in self._admitted:
                return reference
        if (long := self._long.get(index)) is None:
            return carried(references, self._entries[index])
        size = self._step + self._overlap
        for reference in references:
            key = self._key(reference)
            starts = long.chunks.get(key, ()) if key else range(0, len(long.text), self._step)
            if any(whole_at(long.text, reference, start, start + size) for start in starts):
                return reference
        return None

    def first_alike(self, index: int) -> int | None:
        """For a long entry, return the first that has the same references and narrative."""
        return self._long[index].original if index in self._long else None


def _codes_apart(text: str) -> str:
    return _BOUNDARY_CODE.sub(lambda code: f" {code[0]} ", text)


def _key(reference: str) -> str:
    """Return a reference's first words, with single spaces between."""
    if _WORD.fullmatch(reference):
        return reference
    return " ".join(_WORD.findall(_codes_apart(reference))[:_WORDS_INDEXED])


def _runs(text: str, starts: set[str]) -> set[str]:
    """Return the runs of consecutive words in the text with which some reference starts."""
    words = _WORD.findall(text)
    runs = set()
    for first, run in enumerate(words):
        if run not in starts:
            continue
        following = first + 1
        while run in starts:
            runs.add(run)
            if following == len(words):
                break
            run = f"{run} {words[following]}"
            following += 1
    return runs
