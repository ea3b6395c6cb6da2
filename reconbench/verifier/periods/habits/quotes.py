"""Learn by what a party names its rows, other than their references: the clause `quote`."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from reconbench.verifier.periods.habits.catalogue import FEW
from reconbench.verifier.periods.habits.precedents import Precedent, runs_in
from reconbench.verifier.periods.items import Period, PeriodItem
from reconbench.verifier.periods.numbers import LONGEST_NUMBER, KeyFinder, runs_of

# A way to quote is a count of last digits, or this.
ORDER = 0
_WAYS = (ORDER, 4, 5, 6)


class Quotes(NamedTuple):
    ways: list[int]
    reach: int


def quote_of(row: PeriodItem, way: int, period: Period) -> str:
    """Return the text by which a row is quoted in one way, or nothing if it can't be."""
    if way == ORDER:
        return _joined(period.row_fields(row).get("order"))
    digits = "".join(filter(str.isdecimal, runs_of(row.reference or "")))
    return digits[-way:] if len(digits) >= way else ""


def _joined(text: str | None) -> str:
    key = "".join(runs_of(text or ""))
    return key if len(key) <= LONGEST_NUMBER else ""


def _spelled(keys: set[str], texts: list[list[str]], way: int) -> set[str]:
    """Return the keys that stand in some texts. Last digits must be one whole run."""
    if way != ORDER:
        return keys & {run for runs in texts for run in runs}
    finder = KeyFinder(keys - {""})
    return {key for runs in texts for _, key in finder.places(runs)}


def learn_quotes(precedents: list[Precedent], period: Period) -> Quotes | None:
    """Return the ways to quote that count, if any fit."""
    ways, reach, shows = list(_WAYS), 0, 0
    for line, rows, _ in precedents:
        texts = runs_in(line, period)
        keys = {way: {quote_of(row, way, period) for row in rows} for way in ways}
        holding = [way for way in ways if _spelled(keys[way], texts, way) == keys[way]]
        if not holding:
            break
        ways, reach = holding, reach + 1
        if shows < FEW:  # A whole reference has its last digits too, and teaches nothing.
            references = {_joined(row.reference) for row in rows}
            shows += _spelled(references, texts, ORDER) != references
    return Quotes(ways, reach) if shows >= FEW else None


class QuotedRows:
    """A party's rows of the period, by the texts that quote them."""

    def __init__(self, quotes: Quotes, rows: Iterable[PeriodItem], period: Period) -> None:
        self._period = period
        self._rows: dict[str, dict[PeriodItem, None]] = defaultdict(dict)
        self._digits: set[str] = set()
        orders: set[str] = set()
        for row in sorted(rows, key=lambda row: row.day):
            for way in quotes.ways:
                if key := quote_of(row, way, period):
                    self._rows[key][row] = None
                    (orders if way == ORDER else self._digits).add(key)
        self._orders = KeyFinder(orders)
        self._lists = {key: list(its) for key, its in self._rows.items()}

    def found_in(self, line: PeriodItem) -> dict[str, list[PeriodItem]]:
        """Return the quotes in a line, each with its rows in order of date."""
        keys = []
        for runs in runs_in(line, self._period):
            keys += [key for _, key in self._orders.places(runs)]
            keys += [run for run in runs if run in self._digits]
        return {key: self._lists[key] for key in keys}
