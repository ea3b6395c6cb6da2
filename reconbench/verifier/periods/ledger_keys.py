"""Index a ledger's references, numbers and batches, and find them in a line's text.

A *key* is a text by which a line may cite a row. INV-25-031007 has the "reference" key INV25031007,
the "zeros" key "INV 25 31007 ", the "marked" key "invoice 25031007" and the "number" key 31007.
Whether a key that stands in a line is a citation is for citations.py to say.
"""

from functools import cached_property
from typing import Literal

from reconbench.readers.identifiers import NO_REFERENCE
from reconbench.verifier.periods.items import Period, PeriodItem
from reconbench.verifier.periods.numbers import (
    LONGEST_NUMBER,
    SHORTEST_REFERENCE,
    FormFinder,
    KeyFinder,
    MarkedNumber,
    Numbered,
    cheque_numbers,
    marked_numbers,
    plain_numbers,
    reference_forms,
    runs_of,
    without_dates,
    without_zeros,
)

_SHORTEST_NUMBER = 5
# The limit on `found_in`, for each run of the text.
_LOOKUPS_PER_RUN = 32

KeyKind = Literal["reference", "zeros", "marked", "number", "batch", "quote"]


def _longest_number(runs: list[str]) -> str:
    """Return the longest run of digits without its leading zeros, and the last of equals."""
    longest = ""
    for run in runs:
        if run.isdecimal() and len(run := run.lstrip("0")) >= len(longest):
            longest = run
    return longest


def _spaced(runs: list[str]) -> list[str]:
    """Drop leading zeros. A space ends each run, so that 1-012 does not become 11-2."""
    return [f"{without_zeros(run)} " for run in runs]


class LedgerKeys:
    """The keys of a period's rows."""

    def __init__(self, period: Period) -> None:
        self._period = period
        # The rows that have each key, in the order of the ledger.
        self.rows: dict[KeyKind, dict[str, list[PeriodItem]]] = {
            "reference": {},
            "zeros": {},
            "marked": {},
            "number": {},
            "batch": {},
        }
        # The key of each row's reference, however short, and its other keys.
        self.key_of: dict[PeriodItem, str] = {}
        self.lesser_keys: dict[PeriodItem, tuple[str, ...]] = {}
        by_batch = "batch_citation" not in period.without
        for row, fields in zip(period.rows, period.fields["rows"], strict=True):
            if row.lacks_rate:
                continue
            if row.reference and row.reference not in NO_REFERENCE:
                self._add(row, row.reference)
            if (batch := fields["batch"]) and by_batch and batch not in NO_REFERENCE:
                key = "".join(runs_of(batch))
                if len(key) >= SHORTEST_REFERENCE:
                    self.rows["batch"].setdefault(key, []).append(row)
        # References whose rows split them into different numbers, as A-12-34567 and A1234567.
        self.split_apart: set[str] = set()
        for key, rows in self.rows["reference"].items():
            if len(rows) > 1:
                spellings = {row.reference or "" for row in rows}
                if len({_longest_number(runs_of(each)) for each in spellings}) > 1:
                    self.split_apart.add(key)
        self._whole = KeyFinder([*self.rows["reference"], *self.rows["batch"]])
        self._but_for_zeros = KeyFinder(self.rows["zeros"])

    def _add(self, row: PeriodItem, reference: str) -> None:
        runs, without = runs_of(reference), self._period.without
        key = self.key_of[row] = "".join(runs)
        if len(key) >= SHORTEST_REFERENCE:
            self.rows["reference"].setdefault(key, []).append(row)
        lesser: list[tuple[KeyKind, str]] = []
        if len(key) <= LONGEST_NUMBER and not key.isalpha():
            spaced = "".join(_spaced(runs))
            if "leading_zeros" not in without and len(spaced) - len(runs) >= SHORTEST_REFERENCE:
                lesser.append(("zeros", spaced))
            if "marked_number" not in without:
                lesser += [("marked", number.key) for number in plain_numbers(reference)]
        if (
            "number_citation" not in without
            and len(number := _longest_number(runs)) >= _SHORTEST_NUMBER
        ):
            lesser.append(("number", number))
        for kind, its in lesser:
            self.rows[kind].setdefault(its, []).append(row)
        self.lesser_keys[row] = tuple([its for _, its in lesser])

    def found_in(self, line: PeriodItem) -> tuple[dict[str, None], dict[str, None]]:
        """Return the references and batches that stand in a line, and the numbers, in order."""
        keys: dict[str, None] = {}
        numbers: dict[str, None] = {}
        for text in (*self._period.line_fields(line)["references"], line.text):
            runs = runs_of(text)
            for _, key in self._whole.places(runs, _LOOKUPS_PER_RUN * (len(runs) + 500)):
                keys[key] = None
            for run in runs:
                if (number := run.lstrip("0")) in self.rows["number"]:
                    numbers[number] = None
        return keys, numbers

    def loosely_in(self, line: PeriodItem) -> dict[str, KeyKind]:
        """Return the keys of the kinds "zeros" and "marked" that stand in a line, in order."""
        found: dict[str, KeyKind] = {}
        if self.rows["zeros"] or self.rows["marked"]:
            parts, marked = self._numbers(line)
            for part in parts:
                for _, key in self._but_for_zeros.places(_spaced(runs_of(part))):
                    found[key] = "zeros"
            for number in marked:
                if (key := number.key) in self.rows["marked"]:
                    found[key] = "marked"
        return found

    def _numbers(self, line: PeriodItem) -> tuple[list[str], list[MarkedNumber]]:
        """Return the parts of a line's texts between dates and amounts, and its marked numbers."""
        references = self._period.line_fields(line)["references"]
        parts = [part for text in (*references, line.text) for part in without_dates(text)]
        marked = marked_numbers(parts)
        if line.amount < line.charges:
            marked += cheque_numbers(references, line.text)
        return parts, marked

    def forms_of(self, row: PeriodItem) -> tuple[Numbered, ...]:
        return reference_forms(row.reference) if row.reference else ()

    def quoted_by(self, line: PeriodItem) -> set[Numbered]:
        """Return the line's numbers that have the form of some row's."""
        if (
            not any(map(str.isdecimal, line.text))
            and not self._period.line_fields(line)["references"]
        ):
            return set()
        parts, marked = self._numbers(line)
        if line.amount >= line.charges:  # The payer numbers a cheque that is paid in.
            marked = [number for number in marked if number.mark != "cheque"]
        return self._form_finder.numbers_in(parts, marked)

    @cached_property
    def _form_finder(self) -> FormFinder:
        return FormFinder(number.form for row in self.key_of for number in self.forms_of(row))
