"""Learn which open rows a party's line pays: the clause `schedule`, with its waits.

At a precedent, the paid rows and the rows left open put a schedule's cut-off between two days. The
64 cut-offs are the bits of a mask, so each wait is tried with all of them at once.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import date
from functools import lru_cache
from itertools import islice, pairwise, tee
from typing import NamedTuple

from reconbench.verifier.periods.habits.catalogue import FEW, LIMITS, MANY, roundest
from reconbench.verifier.periods.steps import StepBudget

CUT_OFFS = (
    *(("day", count) for count in range(46)),
    *(("weekday", count) for count in range(1, 11)),
    *((kind, count) for kind in ("week", "half month") for count in range(1, 5)),
)
_WAIT_DAYS = (7, 14, 30)
# No cut-off lies so many days before its line.
_TOO_EARLY = 66
_OVERDUE = _TOO_EARLY + max(_WAIT_DAYS)
_EVERY_CUT_OFF = 2 ** len(CUT_OFFS) - 1
# The most precedents that a loose schedule is learned from.
_LOOSE_REACH = 12
_STEPS_PER_ROW = 2


class DatedRow(NamedTuple):
    day: int
    # In whole units of the currency, rounded up, and negative for a credit note.
    size: int
    series: str


class Payday(NamedTuple):
    """A precedent: its day, the rows that it paid, and those up to that day that it left open."""

    day: int
    paid: list[DatedRow]
    left: list[DatedRow]


class Wait(NamedTuple):
    """The rows over `limit`, or those of `series`, wait so many `days` longer."""

    days: int = 0
    limit: int = 0
    series: str | None = None

    def days_of(self, rows: Sequence[DatedRow]) -> list[int]:
        """Return the first cut-off that takes each row."""
        days, limit, waiting = self
        if limit:
            return [day + days if size > limit else day for day, size, _ in rows]
        return [day + days if series == waiting else day for day, _, series in rows]


class Schedule(NamedTuple):
    # Its place in CUT_OFFS.
    cut_off: int
    wait: Wait

    def last_day(self, day: int) -> int:
        return day - _lags(day)[self.cut_off]


class Schedules(NamedTuple):
    counting: list[Schedule]
    reach: int
    # Whether they hold only but for some rows that were held back.
    are_loose: bool = False


@lru_cache(maxsize=4096)
def _lags(day: int) -> list[int]:
    """Return how many days before a line of this day each cut-off lies."""
    before = {lag: date.fromordinal(max(day - lag, 1)) for lag in range(_TOO_EARLY)}
    lags = range(1, _TOO_EARLY)
    found = {
        "day": range(1, _TOO_EARLY),
        "weekday": [lag for lag in lags if (day - lag) % 7 not in (6, 0)],
        "week": [lag for lag in lags if (day - lag) % 7 == 0],
        "half month": [lag for lag in lags if before[lag - 1].day in (1, 16)],
    }
    return [found[kind][count - 1] if count else 0 for kind, count in CUT_OFFS]


@lru_cache(maxsize=4096)
def _masks(day: int) -> list[int]:
    """Return, for each age from -1 up, the cut-offs that take a row of that age."""
    lags = _lags(day)
    return [
        sum([1 << at for at, lag in enumerate(lags) if lag <= age]) for age in range(-1, _TOO_EARLY)
    ]


def _taking(day: int, row_day: int) -> int:
    """Return the mask of the cut-offs with which a line takes a row."""
    return _masks(day)[min(max(day - row_day + 1, 0), _TOO_EARLY)]


def _holding(payday: Payday, wait: Wait, steps: StepBudget) -> int:
    """Return the mask of the cut-offs that hold in a precedent."""
    day, paid, left = payday
    steps.take(_STEPS_PER_ROW * (len(paid) + len(left)))
    mask = _taking(day, max(wait.days_of(paid)))
    return mask & ~_taking(day, min(wait.days_of(left))) if mask and left else mask


def waits_for(rows: Collection[DatedRow], without: frozenset[str]) -> list[Wait]:
    """Return the waits that may show among a party's rows."""
    largest = max([row.size for row in rows], default=0)
    limits = [] if "limit_wait" in without else [limit for limit in LIMITS if limit < largest]
    series = [] if "series_wait" in without else sorted({row.series for row in rows} - {""})
    return [
        *(Wait(days, limit) for days in _WAIT_DAYS for limit in limits),
        *(Wait(days, 0, name) for days in _WAIT_DAYS for name in series),
    ]


def _schedules_in(mask: int, wait: Wait) -> list[Schedule]:
    return [Schedule(at, wait) for at in range(len(CUT_OFFS)) if mask >> at & 1]


def learn_schedules(
    paydays: Iterator[Payday], waits: Sequence[Wait], steps: StepBudget
) -> Schedules | None:
    """Return the schedules that count, or else the loose ones. `paydays` has the latest first."""
    latest: Iterator[tuple[Payday, int]] = ((it, _holding(it, Wait(), steps)) for it in paydays)

    def going_back() -> Iterator[tuple[Payday, int]]:
        """Start from the latest precedent. Most waits fail at once, so few others are ever read."""
        nonlocal latest
        latest, again = tee(latest)
        return again

    def furthest(wait: Wait) -> tuple[int, int]:
        """Return the longest reach of a fitting schedule with this wait, and its cut-offs."""
        alive, found = _EVERY_CUT_OFF, (0, 0)
        # The cut-offs with which the wait has shown once and twice.
        once = twice = 0 if wait.days else _EVERY_CUT_OFF
        for reach, (payday, plain) in enumerate(going_back(), 1):
            if not (alive := alive & (_holding(payday, wait, steps) if wait.days else plain)):
                break
            once, twice = once | ~plain, twice | (once & ~plain)
            if reach >= MANY and alive & twice:
                found = reach, alive & twice
        return found

    reach, mask = furthest(Wait())
    counting = _schedules_in(mask, Wait())
    if any(islice(going_back(), reach, None)):
        found = {wait: furthest(wait) for wait in waits}
        if (longest := max(found.values(), default=(0, 0))[0]) > reach:
            reach = longest
            best = [(mask, wait) for wait, (its, mask) in found.items() if its == reach]
            counting = [schedule for each in best for schedule in _schedules_in(*each)]
    if not reach:
        return _loose_schedules([each for each, _ in islice(latest, _LOOSE_REACH)], waits, steps)
    return Schedules(roundest(counting, lambda each: each.wait.limit), reach)


def _loose_schedules(
    paydays: Sequence[Payday], waits: Sequence[Wait], steps: StepBudget
) -> Schedules | None:
    """Return the schedules that hold but for the fewest rows held back, if those are few."""
    paid = sum([len(payday.paid) for payday in paydays])
    if len({payday.day for payday in paydays}) < len(paydays) or paid < 2 * len(paydays):
        return None
    most = min(len(paydays), paid // 4)
    overdue = [row for row in paydays[0].left if row.day < paydays[0].day - _OVERDUE]
    if len(set(overdue)) > most:
        return None
    counts: dict[Schedule, int] = {}
    for wait in (Wait(), *waits):
        alive = _EVERY_CUT_OFF
        for payday in paydays:
            alive &= _holding(payday._replace(left=[]), wait, steps)
        if not alive:
            continue
        # For each row that was left open, the cut-offs by which it was due.
        held: dict[DatedRow, int] = defaultdict(int)
        for day, _, left in paydays:
            steps.take(_STEPS_PER_ROW * len(left))
            for row, first in zip(left, wait.days_of(left), strict=True):
                held[row] |= _taking(day, first)
        # The cut-offs with no fewer held rows than the index. A wait must save two to be worth it.
        at_least = [alive] * (1 + FEW * bool(wait.days)) + [0] * (most + 1)
        for mask in held.values():
            if mask & alive & ~at_least[most + 1]:
                at_least[1:] = [more | (fewer & mask) for fewer, more in pairwise(at_least)]
        for count in range(most + 1):
            if mask := at_least[count] & ~at_least[count + 1]:
                counts |= dict.fromkeys(_schedules_in(mask, wait), count)
                most = count
                break
    if not counts:
        return None
    counting = [schedule for schedule, count in counts.items() if count == most]
    return Schedules(counting, len(paydays), are_loose=True)


def agreed_rows(
    schedules: Sequence[Schedule], days: list[int], rows: Sequence[DatedRow], steps: StepBudget
) -> tuple[dict[int, list[int]], dict[int, list[int]]]:
    """Give rows to some sorted days, and return their places by day.

    The first result has the days on which all the schedules agree. The second has each row on the
    first day to which any gives it.
    """
    agreed, first = None, [len(days)] * len(rows)
    for schedule in schedules:
        steps.take(2 * _STEPS_PER_ROW * (len(rows) + len(days)))
        last_days = [schedule.last_day(day) for day in days]
        numbers = [bisect_left(last_days, day) for day in schedule.wait.days_of(rows)]
        given, first = _by_day(numbers, days), [*map(min, first, numbers)]
        agreed = {
            day: its
            for day, its in (given if agreed is None else agreed).items()
            if given[day] == its
        }
    return agreed or {}, _by_day(first, days)


def _by_day(numbers: list[int], days: list[int]) -> dict[int, list[int]]:
    places: dict[int, list[int]] = {day: [] for day in days}
    for at, number in enumerate(numbers):
        if number < len(days):
            places[days[number]].append(at)
    return places
