"""The habits that a party can have, as docs/habits.md lists them, and how they are drawn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

from reconbench.generator.periods.activity import Row
from reconbench.generator.sampling.draw import Draw, Weighted

# All amounts here are in cents, and rates in ten-thousandths.
LIMITS = (25_000, 50_000, 100_000, 200_000, 250_000, 500_000)
# Rows of a party's second series start with this, and no other reference does.
OTHER_SERIES = "SRV-"

# A party has at most one twist of each of these sets.
TWIST_SETS = (
    ("net_of_vat",),
    ("floor", "cap"),
    ("large_rows", "early_rows"),
    ("series_rate",),
    ("reserve",),
)
_CUT_OFFS = Weighted([("days", 5), ("weekdays", 2), ("weeks", 2), ("half months", 2)])
_LONGEST = {"days": 45, "weekdays": 10, "weeks": 4, "half months": 4}


class Payment(NamedTuple):
    """The day of one line, and the rows that it settles."""

    day: int
    rows: list[Row]


def _half_up(numerator: int, denominator: int) -> int:
    return (2 * numerator + denominator) // (2 * denominator)


def _is_of_other_series(row: Row) -> bool:
    return row.reference.startswith(OTHER_SERIES)


@dataclass(frozen=True, slots=True)
class Terms:
    """What a party takes off its payments. Each twist is a field of its clause's name, or 0."""

    rate: int = 0
    on_total: bool = False
    row_fee: int = 0
    line_fee: int = 0
    # In per cent.
    net_of_vat: int = 0
    floor: int = 0
    cap: int = 0
    large_rows: int = 0
    # In days.
    early_rows: int = 0
    series_rate: int = 0
    # In per cent, and in payments.
    reserve: int = 0
    released_after: int = 0

    def amounts(self, payments: Sequence[Payment]) -> list[int]:
        """Return the unsigned amount of each of a party's lines, from its first on."""
        totals = [sum(abs(row.amount) for row in rows) for _, rows in payments]
        held = [_half_up(total * self.reserve, 100) for total in totals]
        released = [0] * self.released_after + held
        return [
            total - self._deduction(payment, total) - held[at] + released[at]
            for at, (payment, total) in enumerate(zip(payments, totals, strict=True))
        ]

    def _deduction(self, payment: Payment, total: int) -> int:
        fees = self.line_fee + self.row_fee * len(payment.rows)
        if self.on_total:
            return fees + _half_up(total * self.rate, 10_000)
        return fees + sum(self._of_row(row, payment.day) for row in payment.rows)

    def _of_row(self, row: Row, day: int) -> int:
        amount = abs(row.amount)
        if amount <= self.large_rows or 0 < self.early_rows < day - row.day:
            return 0
        rate = self.rate + self.series_rate * _is_of_other_series(row)
        deduction = _half_up(_half_up(amount * 100, 100 + self.net_of_vat) * rate, 10_000)
        return min(max(deduction, self.floor), self.cap or amount)


def draw_terms(draw: Draw, twists: Sequence[str], usual: int, fee_on_rows: bool) -> Terms:
    """Draw terms whose floor, cap or limit lies amid rows of about `usual`, which is a limit."""
    rate = 5 * draw.between(6, 120)
    bound = 100 * min(max(usual * rate * draw.between(60, 160) // 10**8, 1), 100)
    values = {
        "net_of_vat": draw.pick((19, 20, 21, 25)),
        "floor": bound,
        "cap": bound,
        "large_rows": usual,
        "early_rows": draw.pick((7, 10, 14, 21, 30)),
        "series_rate": 25 * draw.between(1, 12),
        "reserve": draw.pick((5, 10)),
    }
    terms = Terms(
        rate=rate,
        on_total=set(twists) <= {"reserve"} and draw.percent(40),
        released_after=draw.between(1, 6),
        **{twist: values[twist] for twist in twists},
    )
    if fee_on_rows or draw.percent(30):
        terms = replace(terms, row_fee=5 * draw.between(1, 20))
    elif draw.percent(50):
        terms = replace(terms, line_fee=50 * draw.between(1, 100))
    is_fee_alone = (terms.row_fee or terms.line_fee) and not twists and draw.percent(20)
    return replace(terms, rate=0) if is_fee_alone else terms


@dataclass(frozen=True, slots=True)
class Schedule:
    """A line pays the rows up to `count` of these `units` back. Some rows wait `wait` days more."""

    units: str
    count: int
    wait: int = 0
    # The rows over this amount wait, or with 0, those of the other series.
    limit: int = 0

    def cut_off(self, day: int) -> int:
        for _ in range(self.count):
            day -= 1
            while not self._ends_a_unit(date.fromordinal(day)):
                day -= 1
        return day

    def _ends_a_unit(self, day: date) -> bool:
        if self.units == "half months":
            return day.day == 15 or date.fromordinal(day.toordinal() + 1).day == 1
        return day.weekday() in {"days": range(7), "weekdays": range(5), "weeks": (6,)}[self.units]

    def is_due(self, row: Row, cut_off: int) -> bool:
        waits = abs(row.amount) > self.limit if self.limit else _is_of_other_series(row)
        return row.day + self.wait * waits <= cut_off


def draw_schedule(draw: Draw, wait: str | None, usual: int) -> Schedule:
    units = _CUT_OFFS.pick(draw)
    count = min(draw.between(1, _LONGEST[units]), draw.between(1, _LONGEST[units]))
    days = draw.pick((7, 14, 30)) if wait else 0
    return Schedule(units, count, days, usual if wait == "limit_wait" else 0)
