"""Finds the entries that carry a ledger record's reference, among all of a user's statements.

A task's statement holds a reference whole or not at all. A user's may also hold it cut by a line
break or written in groups, and may list a payment run that the ledger books as one row.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Literal

from reconbench.bank_files.entries import Batch, Entry, IndexedEntries, Overlay, as_records
from reconbench.errors import InputError
from reconbench.readers.identifiers import is_placeholder
from reconbench.readers.kind_words import KindWords
from reconbench.readers.records import quoted
from reconbench.task import Record
from reconbench.verifier.references import ReferenceIndex

# References that many records and many entries share would make the work quadratic.
_PAIRS_PER_ITEM = 10
_SPARE_PAIRS = 100_000
_MOST_NEAR = 10
_MOST_WITH_ONE_KEY = 10

# "same" is the reference for certain, "alike" differs in case or signs, and "within" is a part of
# something longer, or no more than similar.
_Nearness = Literal["same", "alike", "within"]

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


class ReferenceSearch:
    """Indexes the entries once, by the references of all the records."""

    def __init__(self, records: list[Record], indexed: IndexedEntries, words: KindWords) -> None:
        self._entries = indexed.entries
        references = [each for record in records for each in record["references"]]
        self._placeholders = set(filter(is_placeholder, references))
        references = [each for each in references if each not in self._placeholders]
        self.index = ReferenceIndex(references, as_records(self._entries))
        # For each reference, a few entries that have it in a spelling that does not count.
        self.near: dict[str, list[int]] = defaultdict(list)
        self._find_other_spellings(references, words)
        self._runs = _PaymentRuns(references, indexed.batches())
        # The further transactions of each run that a record claims whole.
        self.claimed_in_runs: set[range] = set()
        self._refuse_shared_references(records)

    def carriers(self, record: Record) -> tuple[Sequence[Entry], list[int]]:
        """Return the entries as this record sees them, and the indices of those that carry it.

        A payment run that the record books whole stands in the place of its first transaction.
        """
        references = self._sought(record)
        carrying = self.index.carriers(references)
        runs = self._runs.booked_as_one(record, references, self._entries, carrying)
        if not runs:
            return self._entries, carrying
        for run, reference in runs:
            self.index.admit(reference, run.indices[0])
            self.claimed_in_runs.add(run.indices[1:])
        apart = [at for at in carrying if not any(at in run.indices for run, _ in runs)]
        bookings = {run.indices[0]: run.booking for run, _ in runs}
        return Overlay(self._entries, bookings), sorted([*apart, *bookings])

    def _sought(self, record: Record) -> list[str]:
        return [each for each in record["references"] if each not in self._placeholders]

    def _find_other_spellings(self, references: list[str], words: KindWords) -> None:
        if next(self.index.untouched(), None) is None:
            return
        spellings = _Spellings(references)
        for at in self.index.untouched():
            entry = self._entries[at]
            for reference, nearness in dict.fromkeys(spellings.within(entry)):
                # A return counts in any spelling, since a payment that came back must never pass.
                is_return = nearness == "alike" and (
                    entry["reversal"] or words.speaks_of_a_return(entry["narrative"] or "")
                )
                if nearness == "same" or is_return:
                    self.index.admit(reference, at)
                elif len(near := self.near[reference]) < _MOST_NEAR and at not in near:
                    near.append(at)

    def _refuse_shared_references(self, records: list[Record]) -> None:
        pairs = [self.index.candidates(self._sought(record)) for record in records]
        if sum(pairs) > _PAIRS_PER_ITEM * (len(records) + len(self._entries)) + _SPARE_PAIRS:
            worst = records[pairs.index(max(pairs))]
            raise InputError(
                "the references do not tell the payments apart: many records share entries, and "
                f"{quoted(', '.join(worst['references']))} alone is in {max(pairs):,} of them",
                line=worst["line"],
            )


class _PaymentRuns:
    """The batches that a ledger may book as one row, though the bank lists their transactions."""

    def __init__(self, references: list[str], batches: Iterable[Batch]) -> None:
        # A run pays nobody in particular, and its transactions are entries of their own.
        self._runs = [
            Batch(booking | {"transactions": ()}, indices)
            for booking, indices in batches
            if len(indices) > 1
        ]
        bookings = [run.booking for run in self._runs]
        self._index = ReferenceIndex(references if bookings else (), as_records(bookings))

    def booked_as_one(
        self, record: Record, references: list[str], entries: Sequence[Entry], carrying: list[int]
    ) -> list[tuple[Batch, str]]:
        """Return each run that is the record, with the reference that shows it.

        Such a run has the reference itself, or in each of its transactions. But if a transaction
        has the reference and the record's amount too, the record is that transaction.
        """
        if not self._runs:
            return []
        named = set(self._index.carriers(references))
        touched = {
            bisect_left(self._runs, at + 1, key=lambda run: run.indices.start) - 1
            for at in carrying
        }
        found = []
        for number in sorted((named | touched) - {-1}):
            booking, indices = run = self._runs[number]
            first, last = bisect_left(carrying, indices.start), bisect_left(carrying, indices.stop)
            inside = carrying[first:last]
            if any(entries[at]["amount"] == record["amount"] for at in inside):
                continue
            is_sum = len(inside) == len(indices) and booking["amount"] == record["amount"]
            if is_sum or (number in named and len(inside) in (0, len(indices))):
                found.append((run, self._index.carried(references, number) or references[0]))
        return found


class _Spellings:
    """Finds references by their key: their letters and digits, less a number's leading zeros."""

    def __init__(self, references: Iterable[str]) -> None:
        self._references: dict[str, dict[str, None]] = defaultdict(dict)
        # By a key's first characters, the lengths of the keys that start so.
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for reference in references:
            key = _letters(reference)
            key = key.lstrip("0") if key.isdecimal() else key
            is_usable = _SHORTEST <= len(key) <= _LONGEST
            if is_usable and len(self._references[key]) < _MOST_WITH_ONE_KEY:
                self._references[key][reference] = None
                self._lengths[key[:_SHORTEST]].add(len(key))

    def within(self, entry: Entry) -> Iterator[tuple[str, _Nearness]]:
        """Yield each reference whose key is spelled by consecutive runs of the entry's text."""
        text = " | ".join([*entry["references"], entry["purpose"] or entry["narrative"] or ""])
        pattern = _ASCII_RUN if text.isascii() else _RUN
        runs = [run.upper() for run in pattern.findall(text)]
        joined, starts = "".join(runs), [0, *accumulate(map(len, runs))]
        run_ending_at: dict[int, int] = {}
        spans: list[tuple[int, int]] = []
        for first, run in enumerate(runs):
            start = starts[first]
            offsets = [start, start + len(run) - len(run.lstrip("0"))] if run[0] == "0" else [start]
            for at in offsets:
                for length in self._lengths.get(joined[at : at + _SHORTEST], ()):
                    if not (references := self._references.get(joined[at : at + length])):
                        continue
                    if not spans:  # Most entries never get this far.
                        spans = [found.span() for found in pattern.finditer(text)]
                        run_ending_at = {end: last for last, end in enumerate(starts[1:])}
                    if (last := run_ending_at.get(at + length)) is not None:
                        span = spans[first][0], spans[last][1]
                        yield from ((each, _nearness(each, text, *span)) for each in references)


def _letters(text: str) -> str:
    return "".join(_RUN.findall(text)).upper()


def _nearness(reference: str, text: str, start: int, end: int) -> _Nearness:
    """Say how near `text[start:end]`, which has the reference's key, is to the reference."""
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
