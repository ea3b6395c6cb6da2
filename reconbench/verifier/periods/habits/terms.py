"""The catalogue of terms, and what any of them deduct from a payment.

Terms are a column of integers, with a place for the rate, the fees and each line of the table of
twists. A twist is a range of values in its place, and zero is no twist. Within a range, a higher
value never deducts less. So the two corners of a *box* of terms bound all that lies between them,
which is what terms_search.py relies on.

Amounts are in minor units, and signed so that the line is positive.
"""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate, product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reconbench.verifier.periods.habits.catalogue import LIMITS

Integers = NDArray[Any]

# ROW_FEE is part of a row's deduction. FEE comes on top, for each row if PER_ROW is set.
PLACES = RATE, ROW_FEE, VAT, BOUND, CONDITION, SERIES, RESERVE, ON_TOTAL, PER_ROW, FEE = range(10)
TWIST_PLACES = (VAT, BOUND, CONDITION, SERIES, RESERVE)

# A rate counts steps of 0.05%.
WHOLE = 2000
MOST_RATE = 200
MOST_LINE_FEE = 50
MOST_BOUND = 100
VATS = (0, 25, 21, 20, 19)
LARGE = LIMITS[::-1]
EARLY = (7, 10, 14, 21, 30)
SURCHARGES = tuple(range(5, 61, 5))
LONGEST_LAG = 6
_RESERVED = (5, 10)
RESERVES = ((0, 0), *product(_RESERVED, range(1, LONGEST_LAG + 1)))

_LARGE, _EARLY, _SURCHARGES = np.array(LARGE), np.array(EARLY), np.array(SURCHARGES, np.int32)
_CELLS_PER_BATCH = 60_000


class Row(NamedTuple):
    amount: int
    # The days from the row to its line.
    age: int
    series: str


class Payment(NamedTuple):
    """A line with its rows, and the totals of the party's payments before it, the latest first."""

    rows: tuple[Row, ...]
    paid: int
    earlier: tuple[int, ...]

    @property
    def total(self) -> int:
        return sum([row.amount for row in self.rows])


def share(amount: int, part: int, whole: int) -> int:
    """Return `part / whole` of an amount, rounded half away from zero."""
    size = (2 * abs(amount) * part + whole) // (2 * whole)
    return size if amount >= 0 else -size


def twist_ranges(series: int) -> list[tuple[str, int, int, int]]:
    """Return each twist's clause, its place, and its least and greatest value there."""
    each = len(SURCHARGES)
    return [
        ("net_of_vat", VAT, 1, len(VATS) - 1),
        ("floor", BOUND, 1, MOST_BOUND),
        ("cap", BOUND, MOST_BOUND + 1, 2 * MOST_BOUND),
        ("large_rows", CONDITION, 1, len(LARGE)),
        ("early_rows", CONDITION, len(LARGE) + 1, len(LARGE) + len(EARLY)),
        *(("series_rate", SERIES, 1 + at * each, (at + 1) * each) for at in range(series)),
        *(("reserve", RESERVE, at, at) for at in range(1, len(RESERVES))),
    ]


def limit_of(condition: int) -> int:
    return LARGE[condition - 1] if 0 < condition <= len(LARGE) else 0


class PaymentTable:
    """Some payments, laid out so that thousands of terms can be tried on them at once.

    Each payment's total follows its rows as one more row, which only a rate on the total sees.
    """

    def __init__(self, payments: Sequence[Payment], series: Sequence[str], unit: int) -> None:
        rows = [row for each in payments for row in (*each.rows, Row(each.total, 0, ""))]
        ends = [*accumulate(len(each.rows) + 1 for each in payments)]
        self.size = len(rows)
        self._spans = [*map(slice, [0, *ends], ends)]
        most = max(
            sum([abs(row.amount) + unit for row in each.rows])
            + abs(each.paid)
            + max(map(abs, each.earlier), default=0) // 10
            for each in payments
        )
        # The narrowest integers are the quickest, and Python's own can't overflow.
        most = max(most, MOST_BOUND * unit) * (MOST_RATE + SURCHARGES[-1]) + WHOLE
        self.dtype = dtype = np.dtype(
            np.int32 if most < 2**31 else np.int64 if most < 2**63 else object
        )
        amounts = np.array([row.amount for row in rows], dtype)[:, None]
        gross = 100 + np.array(VATS, dtype)
        self._net = (200 * abs(amounts) + gross) // (2 * gross)
        self._credit_notes = np.flatnonzero(amounts < 0)

        ages = np.array([row.age for row in rows])[:, None]
        totals = [end - 1 for end in ends]
        # For each value of CONDITION, and last for a rate on the total, the rows with a deduction.
        self._applies = applies = np.ones((len(rows), 1 + len(LARGE) + len(EARLY) + 1), dtype)
        applies[:, 1 : 1 + len(LARGE)] = amounts > unit * _LARGE
        applies[:, 1 + len(LARGE) : -1] = ages <= _EARLY
        applies[:, -1] = applies[totals] = 0
        applies[totals, -1] = 1

        numbers = {name: at for at, name in enumerate(series)}
        self._series = np.array([numbers.get(row.series, len(series)) for row in rows], np.int32)
        self._floors, self._caps = _bounds(unit, dtype)

        # For each payment: how often a fee on top is taken, by the value of PER_ROW, and how much
        # less than its rows it pays apart from the reserve, by the value of RESERVE.
        self.fee_counts = np.array([(1, len(each.rows)) for each in payments], dtype)
        self.shortfalls = np.array([_shortfalls(each) for each in payments], dtype)

    def deductions(self, corners: Integers) -> Integers:
        """Return what terms deduct before the fee on top, by payment, corner and box.

        `corners` is by place, corner and box. A box has two corners, or one for single terms.
        """
        parts = self._net.take(corners[VAT], axis=1)
        if corners[SERIES].any():
            which, steps = np.divmod(corners[SERIES] - 1, len(SURCHARGES))
            is_dearer = self._series[:, None, None] == which
            parts *= is_dearer * _SURCHARGES.take(steps) + corners[RATE]
        else:
            parts *= corners[RATE]
        parts += WHOLE // 2
        parts //= WHOLE
        notes = self._credit_notes
        if len(notes):  # The highest rate deducts the least from a credit note.
            parts[notes] = -parts[notes, ::-1]
        parts += corners[ROW_FEE]
        if corners[BOUND].any():
            np.maximum(parts, self._floors.take(corners[BOUND]), out=parts)
            np.minimum(parts, self._caps.take(corners[BOUND]), out=parts)
        applies = self._applies.take(corners[CONDITION] - corners[ON_TOTAL], axis=1)
        if len(notes):
            applies[notes] = np.where(parts[notes] < 0, applies[notes, ::-1], applies[notes])
        parts *= applies
        return np.array([np.add.reduce(parts[span], dtype=self.dtype) for span in self._spans])

    def excess(self, terms: Integers) -> Integers:
        """Return how much more than the terms expect each line pays, by payment and terms."""
        fees = self.fee_counts.take(terms[PER_ROW], axis=1) * terms[FEE]
        shortfalls = self.shortfalls.take(terms[RESERVE], axis=1)
        excess: Integers = self.deductions(terms[:, None])[:, 0] + fees - shortfalls
        return excess


@cache
def _bounds(unit: int, dtype: np.dtype[Any]) -> tuple[Integers, Integers]:
    """Return the least and the most that a row's deduction may be, by the value of BOUND."""
    endless = 10**100 if dtype.hasobject else np.iinfo(dtype).max
    bounds, none = [*range(unit, (MOST_BOUND + 1) * unit, unit)], [endless] * MOST_BOUND
    floors = np.array([-endless, *bounds, *[-endless] * MOST_BOUND], dtype)
    return floors, np.array([endless, *none, *bounds], dtype)


def _shortfalls(payment: Payment) -> list[int]:
    total = payment.total
    found = [total - payment.paid]
    for percent in _RESERVED:
        rest = found[0] - share(total, percent, 100)
        found += [rest + share(each, percent, 100) for each in payment.earlier]
        found += [rest] * (LONGEST_LAG - len(payment.earlier))
    return found


class Terms(NamedTuple):
    """All of a party's terms that count, by place and terms. The plainest come first."""

    columns: Integers
    # The series that the values of SERIES stand for.
    series: tuple[str, ...]
    # One unit of the currency.
    unit: int
    reach: int

    @property
    def first(self) -> list[int]:
        values: list[int] = self.columns[:, 0].tolist()
        return values

    @property
    def are_zero(self) -> bool:
        return not any(self.first)

    @property
    def have_reserve(self) -> bool:
        return bool(self.columns[RESERVE].any())

    def amounts(self, rows: tuple[Row, ...], earlier: tuple[int, ...]) -> list[int]:
        """Return the different amounts that these terms expect for some rows, in order."""
        table = PaymentTable([Payment(rows, 0, earlier)], self.series, self.unit)
        found: set[int] = set()
        for columns in in_batches(self.columns, table):
            found.update((-table.excess(columns)[0]).tolist())
        return sorted(found)

    def row_shares(self, rows: Sequence[Row]) -> list[int]:
        """Return each row's share of what the first terms expect. `line_share` is the rest."""
        table = PaymentTable([Payment((row,), 0, ()) for row in rows], self.series, self.unit)
        fee = -self.line_share(())
        return [fee - excess for excess in table.excess(self.columns[:, :1])[:, 0].tolist()]

    def line_share(self, earlier: tuple[int, ...]) -> int:
        first = self.first
        percent, lag = RESERVES[first[RESERVE]]
        released = share(earlier[lag - 1], percent, 100) if 0 < lag <= len(earlier) else 0
        return released - (0 if first[PER_ROW] else first[FEE])

    def rounding(self, rows: int) -> int:
        """Return how far the shares of so many rows can miss, as a total is rounded only once."""
        first = self.first
        halves = bool(first[RESERVE]) + first[ON_TOTAL] * (1 + bool(first[VAT]))
        return halves * (rows + 1) // 2


def in_batches(array: Integers, table: PaymentTable) -> list[Integers]:
    """Split terms or boxes into batches whose arithmetic fits a processor's cache."""
    size = max(16, _CELLS_PER_BATCH // table.size)
    return [array[..., start : start + size] for start in range(0, array.shape[-1], size)]
