"""Find references and numbers in a text, as runs of letters and digits.

A *run* is a maximal sequence of letters or of digits. A *marked number* follows a word such as
CHEQUE. A number's *form* is what it shares with others of its series, as INV###### for INV-25-0702.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate
from math import inf
from typing import NamedTuple
from unicodedata import combining, normalize

from reconbench.clauses import WORDS
from reconbench.verifier.periods.steps import OutOfStepsError

SHORTEST_REFERENCE = 4
# A reference of more letters and digits is a sentence, and has no number or form.
LONGEST_NUMBER = 35

_ASCII_RUNS = re.compile("[0-9]+|[A-Z]+").findall
_RUNS = re.compile(r"\d+|[^\W\d_]+").findall
_AS_FORM = str.maketrans("0123456789", "#" * 10)
_AT_DATES_AND_AMOUNTS = re.compile(
    r"(?=\d)(?<!\d)(?<!\d[./,-])"
    r"(?:\d\d?[./-]\d\d?[./-](?:\d{4}|\d\d)|\d{4}[./-]\d\d[./-]\d\d|\d\d?/20\d\d"
    r"|\d++(?:[.,]\d{3})*[.,]\d\d)(?![./-]?\d)"
).split

_CHEQUE, _INVOICE, _NUMBER = (
    WORDS[name].replace(" ", "|") for name in ("cheque", "invoice", "number")
)
_MARK = rf"(?:({_CHEQUE})|({_INVOICE}))(?![A-Z])(?:[\W_]++(?:{_NUMBER})(?![A-Z]))*+[\W_]*+"
_DIGITS = "([0-9]+(?:[-/][0-9]+)*)"
_MARKED = re.compile(rf"(?<![A-Z]){_MARK}{_DIGITS}")
_PLAIN = re.compile(rf"[\W_]*+(?:{_MARK})?{_DIGITS}[\W_]*").fullmatch
_HAS_CHEQUE_WORD = re.compile(rf"(?<![A-Z])(?:{_CHEQUE})(?![A-Z])").search


class MarkedNumber(NamedTuple):
    """A number's digits as they are written, and whether it is a "cheque" or an "invoice"."""

    mark: str
    digits: str

    @property
    def key(self) -> str:
        return f"{self.mark} {without_zeros(self.digits)}"


class Numbered(NamedTuple):
    """A number and its form. Two of one form and different values exclude each other."""

    form: str
    value: str
    # A quoted value without the leading zeros of its runs, if its form counts them.
    bare: str = ""


def runs_of(text: str) -> list[str]:
    """Split a text into its runs, in upper case."""
    if text.isascii():
        return _ASCII_RUNS(text.upper())
    # An accent may be a character of its own, and a digit may be full-width.
    return _RUNS(normalize("NFKC", text.upper()))


def without_zeros(run: str) -> str:
    return run.lstrip("0") or "0"


def without_dates(text: str) -> list[str]:
    """Return the parts of a text between its dates and amounts, in capitals without accents."""
    if not text.isascii():
        text = "".join(each for each in normalize("NFKD", text) if not combining(each))
    return _AT_DATES_AND_AMOUNTS(text.upper())


def _marked(cheque: str | None, invoice: str | None, digits: str) -> list[MarkedNumber]:
    """Return a number with its mark, or with each mark if it has none."""
    digits = digits.replace("-", "").replace("/", "")
    marks = ("cheque",) if cheque else ("invoice",) if invoice else ("cheque", "invoice")
    return [MarkedNumber(mark, digits) for mark in marks]


def marked_numbers(parts: Iterable[str]) -> list[MarkedNumber]:
    """Return the marked numbers in some parts of `without_dates`."""
    return [each for part in parts for found in _MARKED.findall(part) for each in _marked(*found)]


def first_marked_number(text: str) -> str | None:
    """Return the first marked number of a text, with its mark."""
    return next((found[0] for found in map(_MARKED.search, without_dates(text)) if found), None)


def cheque_numbers(references: list[str], narrative: str) -> list[MarkedNumber]:
    """Return a debit's references of digits alone, if its narrative speaks of a cheque."""
    numbers = [each for each in references if each.isascii() and each.isdecimal()]
    if numbers and any(map(_HAS_CHEQUE_WORD, without_dates(narrative))):
        return [MarkedNumber("cheque", digits) for digits in numbers]
    return []


def plain_numbers(reference: str) -> list[MarkedNumber]:
    """Return the marked numbers that mean this reference: two for digits alone, or one, or none."""
    first, *others = without_dates(reference)
    found = None if others else _PLAIN(first)
    return _marked(*found.groups()) if found else []


def marked_forms(numbers: Iterable[MarkedNumber]) -> Iterator[Numbered]:
    """Yield each number with its count of digits as written, and without leading zeros."""
    for mark, digits in numbers:
        value = without_zeros(digits)
        yield Numbered(f"{mark} {len(digits)}", value)
        yield Numbered(f"{mark} {len(value)} bare", value)


def reference_forms(reference: str) -> tuple[Numbered, ...]:
    """Return the forms in which a line may quote another number than this reference."""
    runs = runs_of(reference)
    written = "".join(runs)
    if len(written) > LONGEST_NUMBER:
        return ()
    forms = list(marked_forms(plain_numbers(reference)))
    if not (written.isdecimal() or written.isalpha()):
        for suffix, value in (("", written), (" bare", "".join(map(without_zeros, runs)))):
            if len(value) >= SHORTEST_REFERENCE:
                forms.append(Numbered(value.translate(_AS_FORM) + suffix, value))
    return tuple(forms)


def own_values(reference: str) -> set[str]:
    """Return the values that are this reference's own, with and without leading zeros."""
    runs = runs_of(reference)
    plain = {without_zeros(number.digits) for number in plain_numbers(reference)}
    return {"".join(runs), "".join(map(without_zeros, runs)), *plain}


class KeyFinder:
    """Find where consecutive whole runs spell one of many keys, each of four characters or more.

    The runs are joined. A key may start where a run starts, and must end where one ends. Its first
    characters tell which lengths are worth trying, so the time does not grow with the keys.
    """

    def __init__(self, keys: Iterable[str]) -> None:
        self._keys = set(keys)
        lengths = defaultdict(set)
        for key in self._keys:
            lengths[key[:SHORTEST_REFERENCE]].add(len(key))
        self._lengths = {start: sorted(its) for start, its in lengths.items()}

    def places(self, runs: list[str], lookups_left: float = inf) -> Iterator[tuple[int, str]]:
        """Yield each key that the runs spell, after where it starts in them when joined."""
        joined, start, lengths = "".join(runs), 0, self._lengths
        ends: set[int] = set()
        for run in runs:
            if (first := joined[start : start + SHORTEST_REFERENCE]) in lengths:
                ends = ends or set(accumulate(map(len, runs)))
                for length in lengths[first]:
                    lookups_left -= 1 + length // 16
                    if (
                        start + length in ends
                        and (key := joined[start : start + length]) in self._keys
                    ):
                        yield start, key
                if lookups_left < 0:
                    raise OutOfStepsError
            start += len(run)


class FormFinder:
    """Find the numbers in a line that have the form of some row's."""

    def __init__(self, forms: Iterable[str]) -> None:
        self._forms = set(forms)
        self._finder = KeyFinder(form.removesuffix(" bare") for form in self._forms if "#" in form)

    def numbers_in(self, parts: list[str], marked: Iterable[MarkedNumber]) -> set[Numbered]:
        found = set(marked_forms(marked))
        for runs in map(runs_of, parts):
            bare = [*map(without_zeros, runs)]
            for first, end, form in self._places(runs):
                found.add(Numbered(form, "".join(runs[first:end]), "".join(bare[first:end])))
            for first, end, form in self._places(bare):
                found.add(Numbered(f"{form} bare", "".join(bare[first:end])))
        return {number for number in found if number.form in self._forms}

    def _places(self, runs: list[str]) -> Iterator[tuple[int, int, str]]:
        """Yield each form that `runs[first:end]` have, after `first` and `end`."""
        starts = [0, *accumulate(map(len, runs))]
        for start, form in self._finder.places([run.translate(_AS_FORM) for run in runs]):
            yield bisect_left(starts, start), bisect_left(starts, start + len(form)), form
