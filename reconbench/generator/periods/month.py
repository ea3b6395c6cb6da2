"""A period's month: its business days, and its policy's window. Days are date ordinals."""

from bisect import bisect_left, bisect_right
from datetime import date
from functools import cache

from reconbench.generator.sampling.calendars import Calendar
from reconbench.generator.sampling.draw import Draw

# Whole months inside each pool's dates, with room before them for rows brought forward.
_MONTHS = {
    "train": [(2023, month) for month in range(7, 13)] + [(2024, month) for month in range(1, 12)],
    "validation": [(2025, 2)],
    "test": [(2025, month) for month in range(6, 11)],
}
_DAYS_BEFORE = 45
# A history's rows start months before it does, and no rate is older than April 2023.
_FIRST_SETTLED_MONTH = 2023 * 12 + 9


@cache
def _open_days(calendar: Calendar, first: int, last: int) -> list[int]:
    return [day for day in range(first, last + 1) if calendar.is_open(date.fromordinal(day))]


@cache
def iso_date(day: int) -> str:
    return date.fromordinal(day).isoformat()


class Month:
    """The business days of one calendar month, and of the weeks before it, which only rows have.

    A line is in a row's window when it comes `earliest` to `latest` days after the row.
    """

    def __init__(self, year: int, number: int, calendar: Calendar, window: tuple[int, int]):
        self.year, self.number = year, number
        first = date(self.year, self.number, 1).toordinal()
        last = date(self.year + self.number // 12, self.number % 12 + 1, 1).toordinal() - 1
        self.earliest, self.latest = window
        self.days = _open_days(calendar, first, last)
        self.closing = self.days[-1]
        self._row_days = _open_days(calendar, first - max(_DAYS_BEFORE, self.latest + 20), last)
        self.previous_day = self._row_days[-len(self.days) - 1]
        new_year = date(self.year, 1, 1).toordinal()
        self.statements_before = len(_open_days(calendar, new_year, first - 1))

    def row_days(self, first: int, last: int) -> list[int]:
        """Return the business days from `first` to `last`, in this month or before it."""
        days = self._row_days
        return days[bisect_left(days, first) : bisect_right(days, last)]

    def line_days(self, first: int, last: int) -> list[int]:
        """Return the business days from `first` to `last`, in this month alone."""
        return self.days[bisect_left(self.days, first) : bisect_right(self.days, last)]

    def row_day(self, line_day: int, lag: int) -> int:
        """Return a business day about `lag` days before a line, whose window holds that line."""
        lag = min(max(lag, self.earliest), self.latest)
        at = bisect_right(self._row_days, line_day - lag) - 1
        return self._row_days[at + (self._row_days[at] < line_day - self.latest)]

    def is_due(self, row_day: int) -> bool:
        """Say whether the row's window ends within the month."""
        return row_day + self.latest <= self.closing


def draw_months(
    draw: Draw, pool: str, calendar: Calendar, window: tuple[int, int], settled: int
) -> list[Month]:
    """Return so many settled months, and then the one to close, which is of the pool's dates."""
    counts = [year * 12 + number - 1 for year, number in _MONTHS[pool]]
    last = draw.pick([n for n in counts if not settled or n - settled >= _FIRST_SETTLED_MONTH])
    return [Month(n // 12, n % 12 + 1, calendar, window) for n in range(last - settled, last + 1)]
