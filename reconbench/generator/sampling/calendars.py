"""Settlement calendars, as frozen in calendars.json."""

import json
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache, lru_cache
from pathlib import Path

from reconbench.resources import SEEDS
from reconbench.task import WEEKDAYS

_POLICY_WINDOW = timedelta(21)
_DAY = timedelta(1)

# YYYY-MM-DD. A task asks for the same few days many times, and `isoformat` is slow.
iso_day = lru_cache(maxsize=4096)(date.isoformat)


@dataclass(frozen=True, slots=True, eq=False)
class Calendar:
    weekend: tuple[str, ...]
    closed_days: frozenset[date]

    def is_open(self, day: date) -> bool:
        return WEEKDAYS[day.weekday()] not in self.weekend and day not in self.closed_days


def own_calendar_file(folder: Path) -> Path | None:
    """Return a vocabulary folder's calendars.json, unless it uses the bundled one."""
    path = folder / "calendars.json"
    return path if folder != SEEDS and path.is_file() else None


@cache
def load_calendars(folder: Path) -> dict[str, Calendar]:
    """Return the calendars by their currency's code: a folder's own, or else the bundled ones."""
    own = own_calendar_file(folder)
    path, bundled = (own, load_calendars(SEEDS)) if own else (SEEDS / "calendars.json", {})
    return bundled | {
        code: Calendar(
            tuple(entry["weekend"]), frozenset(map(date.fromisoformat, entry["closed_days"]))
        )
        for code, entry in json.loads(path.read_bytes())["calendars"].items()
    }


@cache
def joint_calendar(one: Calendar, other: Calendar) -> Calendar:
    """Of two with the same weekend."""
    return Calendar(one.weekend, one.closed_days | other.closed_days)


def _next_open(day: date, step: timedelta, calendars: tuple[Calendar, ...]) -> date:
    while True:
        day += step
        weekday = WEEKDAYS[day.weekday()]
        for calendar in calendars:
            if weekday in calendar.weekend or day in calendar.closed_days:
                break
        else:
            return day


def open_day(day: date, steps: int, *calendars: Calendar) -> date:
    """The day that lies `steps` days from `day`, counting those open in every calendar."""
    step = _DAY if steps > 0 else -_DAY
    for _ in range(abs(steps)):
        day = _next_open(day, step, calendars)
    return day


@cache
def _open_days(calendar: Calendar, year: int) -> tuple[date, ...]:
    """Of the year, and six more on either side."""
    first, last = (
        open_day(date(year, 1, 1), -6, calendar),
        open_day(date(year, 12, 31), 6, calendar),
    )
    days = map(date.fromordinal, range(first.toordinal(), last.toordinal() + 1))
    return tuple(filter(calendar.is_open, days))


def open_days_around(day: date, *calendars: Calendar) -> tuple[date, ...]:
    """Six days open in every calendar; the fifth is `day`, or the last open day before it."""
    first = _open_days(calendars[0], day.year)
    after = bisect_right(first, day)
    days = first[after - 5 : after + 1]
    for other in calendars[1:]:
        if other.weekend != calendars[0].weekend or not other.closed_days.isdisjoint(days):
            walked = [_next_open(day, _DAY, calendars)]
            for _ in range(5):
                walked.append(_next_open(walked[-1], -_DAY, calendars))
            return tuple(reversed(walked))
    return days


@cache
def _holidays(calendar: Calendar) -> tuple[date, ...]:
    return tuple(sorted(calendar.closed_days))


@cache
def weekday_holidays(calendar: Calendar, first: date, last: date) -> list[date]:
    days = (day for day in _holidays(calendar) if first <= day <= last)
    return [day for day in days if WEEKDAYS[day.weekday()] not in calendar.weekend]


def holidays_around(day: date, calendar: Calendar) -> tuple[date, ...]:
    """What a policy lists: a whole year of closed days would only lengthen every prompt."""
    days = _holidays(calendar)
    return days[bisect_left(days, day - _POLICY_WINDOW) : bisect_right(days, day + _POLICY_WINDOW)]
