"""Index a ledger's references, numbers and batches, and find them in a line's text.

A *run* is a maximal sequence of letters or of digits. A *key* is the joined runs of a reference or
a batch, or a reference's longest number: INV-25-031007 has the keys INV25031007 and 31007. Whether
a key that stands in a line is a citation is for citations.py to say.
"""

import re
from collections import defaultdict
from itertools import accumulate
from typing import Literal
from unicodedata import normalize

from reconbench.readers.identifiers import NO_REFERENCE
from reconbench.task import BankLine
from reconbench.verifier.periods.items import Period, PeriodItem
from reconbench.verifier.periods.steps import OutOfStepsError

_SHORTEST_REFERENCE = 4
_SHORTEST_NUMBER = 5

# The limit on `found_in`, for each run of the text.
_LOOKUPS_PER_RUN = 32
_ASCII_RUNS = re.compile("[0-9]+|[A-Z]+").findall
_RUNS = re.compile(r"\d+|[^\W\d_]+").findall

KeyKind = Literal["reference", "number", "batch"]


def _runs(text: str) -> list[str]:
    """Split a text into its runs, in upper case."""
    if text.isascii():
        return _ASCII_RUNS(text.upper())
    # An accent may be a character of its own, and a digit may be full-width.
    return _RUNS(normalize("NFKC", text.upper()))


def _longest_number(runs: list[str]) -> str:
    """Return the longest run of digits without its leading zeros, and the last of equals."""
    longest = ""
    for run in runs:
        if run.isdecimal() and len(run := run.lstrip("0")) >= len(longest):
            longest = run
    return longest


class LedgerKeys:
    """The keys of a period's rows."""

    def __init__(self, period: Period) -> None:
        # The rows that have each key, in the order of the ledger.
        self.references: dict[str, list[PeriodItem]] = {}
        self.numbers: dict[str, list[PeriodItem]] = {}
        self.batches: dict[str, list[PeriodItem]] = {}
        self.rows: dict[KeyKind, dict[str, list[PeriodItem]]] = {
            "reference": self.references,
            "number": self.numbers,
            "batch": self.batches,
        }
        # The key of each row's reference, however short.
        self.key_of: dict[PeriodItem, str] = {}
        by_number = "number_citation" not in period.without
        by_batch = "batch_citation" not in period.without
        for row, fields in zip(period.rows, period.fields["rows"], strict=True):
            if row.lacks_rate:
                continue
            if (reference := fields["reference"]) and reference not in NO_REFERENCE:
                self._add(row, _runs(reference), by_number)
            if (batch := fields["batch"]) and by_batch and batch not in NO_REFERENCE:
                key = "".join(_runs(batch))
                if len(key) >= _SHORTEST_REFERENCE:
                    self.batches.setdefault(key, []).append(row)
        # References whose rows split them into different numbers, as A-12-34567 and A1234567.
        self.split_apart: set[str] = set()
        for key, rows in self.references.items():
            if len(rows) > 1:
                spellings = {period.row_fields(row)["reference"] or "" for row in rows}
                if len({_longest_number(_runs(each)) for each in spellings}) > 1:
                    self.split_apart.add(key)
        # By their first characters, the lengths of the references and batches.
        lengths = defaultdict(set)
        for key in (*self.references, *self.batches):
            lengths[key[:_SHORTEST_REFERENCE]].add(len(key))
        self._lengths = {start: sorted(its) for start, its in lengths.items()}

    def _add(self, row: PeriodItem, runs: list[str], by_number: bool) -> None:
        key = self.key_of[row] = "".join(runs)
        if len(key) >= _SHORTEST_REFERENCE:
            self.references.setdefault(key, []).append(row)
        if by_number and len(number := _longest_number(runs)) >= _SHORTEST_NUMBER:
            self.numbers.setdefault(number, []).append(row)

    def found_in(self, line: BankLine) -> tuple[dict[str, None], dict[str, None]]:
        """Return the references and batches that stand in a line, and the numbers, in order.

        The runs of each text are joined. A key may start where a run starts, and must end where one
        ends. Its first characters tell which lengths are worth trying, so the time does not grow
        with the ledger.
        """
        keys: dict[str, None] = {}
        numbers: dict[str, None] = {}
        lengths = self._lengths
        for text in (*line["references"], line["narrative"] or ""):
            runs = _runs(text)
            joined, start = "".join(runs), 0
            lookups_left = _LOOKUPS_PER_RUN * (len(runs) + 500)
            ends: set[int] = set()
            for run in runs:
                if (first := joined[start : start + _SHORTEST_REFERENCE]) in lengths:
                    ends = ends or set(accumulate(map(len, runs)))
                    for length in lengths[first]:
                        lookups_left -= 1 + length // 16
                        if start + length in ends:
                            key = joined[start : start + length]
                            if key in self.references or key in self.batches:
                                keys[key] = None
                    if lookups_left < 0:
                        raise OutOfStepsError
                if (number := run.lstrip("0")) in self.numbers:
                    numbers[number] = None
                start += len(run)
        return keys, numbers
