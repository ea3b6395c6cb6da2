"""Reads dates as spreadsheets and people write them. The whole column tells their order."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import date, timedelta
from functools import lru_cache

from reconbench.errors import InputError
from reconbench.readers.dates import full_year, weekday
from reconbench.readers.records import quoted
from reconbench.readers.tables.amounts import AmbiguousValueError

DATE_ORDERS = ("dmy", "mdy", "ymd")

# How each month's name starts in English, German, French, Dutch, Spanish, Italian or Portuguese.
_MONTHS = (
    "jan ene gen",
    "feb fev",
    "mar maa mrt mrz mae",
    "apr avr abr",
    "may mai mei mag",
    "jun juin giu",
    "jul juil lug",
    "aug aou ago",
    "sep set",
    "oct okt ott out",
    "nov",
    "dec dez dic",
)
_MONTH_NUMBERS = {start: n for n, starts in enumerate(_MONTHS, 1) for start in starts.split()}

_TIME = re.compile(r"(?:t|,? )[0-9]{1,2}:[0-9]{2}.*")
_NUMERIC = re.compile(r"([0-9]{1,4}) ?([-/. ]) ?([0-9]{1,2}) ?\2 ?([0-9]{1,4})\.?")
_SERIAL = re.compile(r"([2-7][0-9]{4})(?:[.,][0-9]+)?")
_PIECES = re.compile("[a-z]+|[0-9]+")
_SERIAL_EPOCH = date(1899, 12, 30)
# DATEV writes 4 June as 0406, from which a spreadsheet takes the zero.
_NO_YEAR = re.compile(r"([0-9]{1,2})([-/.])([0-9]{1,2})\.?|([0-9]{1,2})()([0-9]{2})")
_NO_YEAR_BY_NAME = re.compile(r"[0-9]{1,2}[-. ]*[^\W\d]{3,9}\.?|[^\W\d]{3,9}[-. ]*[0-9]{1,2}")
_LEAP_YEAR = "2000"
_IN_A_TITLE = re.compile(
    r"(?<![\w.])(?:20[1-7][0-9]-[0-9]{2}-[0-9]{2}|[0-9]{1,2}[./][0-9]{1,2}[./]20[1-7][0-9]"
    r"|(?:([^\W\d]{3,9})\.? (?:[0-9]{1,2},? )?)?(20[1-7][0-9]))\b"
)

# The date under each order that puts a month in the month's place. One that needs none is under "".
Readings = dict[str, str]


def _iso(year: str, month: str, day: str) -> str | None:
    if len(year) not in (2, 4) or not 1 <= int(month) <= 12 or len(day) > 2:
        return None
    return f"{full_year(year)}-{month:0>2}-{day:0>2}"


def _under(orders: Sequence[str], parts: Sequence[str]) -> Readings:
    dates = {order: _iso(*(parts[order.index(unit)] for unit in "ymd")) for order in orders}
    return {order: iso for order, iso in dates.items() if iso}


@lru_cache(maxsize=4096)
def _readings(written: str, chosen: str | None) -> Readings | None:
    """Return the date under each order that fits, or None if the text has no date's shape."""
    text = unicodedata.normalize("NFKD", written.lower()).encode("ascii", "ignore").decode()
    text = _TIME.sub("", " ".join(text.split()))
    if found := _NUMERIC.fullmatch(text):
        first, separator, second, third = found.groups()
        if len(first) == 4:
            return {"": _iso(first, second, third) or written}
        # Hardly anyone writes a two-digit year first, unless with hyphens.
        orders = DATE_ORDERS if separator == "-" or chosen else DATE_ORDERS[:2]
        return _under(orders, (first, second, third))
    if found := _SERIAL.fullmatch(text):
        return {"": (_SERIAL_EPOCH + timedelta(int(found[1]))).isoformat()}
    if text.isdigit() and len(text) in (6, 8):
        if len(text) == 6:
            return _under(DATE_ORDERS, (text[:2], text[2:4], text[4:]))
        if text[:2] in ("19", "20") and (iso := _iso(text[:4], text[4:6], text[6:])):
            return {"": iso}
        parts = (text[:2], text[2:4], text[4:])
        return _under(DATE_ORDERS[:2], parts) if text[4:6] in ("19", "20") else {}
    return _with_month_name(_PIECES.findall(text), written, chosen)


def _with_month_name(pieces: list[str], written: str, chosen: str | None) -> Readings | None:
    numbers = [piece for piece in pieces if piece.isdigit()]
    months = [_MONTH_NUMBERS.get(piece[:4]) or _MONTH_NUMBERS.get(piece[:3]) for piece in pieces]
    month = next(filter(None, reversed(months)), None)  # The last: "mardi" comes before "mai".
    if month is None or len(numbers) != 2:
        return None
    year_first = len(numbers[0]) == 4 or (chosen == "ymd" and len(numbers[1]) != 4)
    year, day = numbers if year_first else numbers[::-1]
    return {"": _iso(year, str(month), day) or written}


def days_named(titles: str) -> list[str]:
    """Return the days that a report's titles name. A year alone stands for its first and last."""
    days: list[str] = []
    years: list[str] = []
    for found in _IN_A_TITLE.finditer(titles):
        month, year = found.groups()
        readings = _readings(f"15 {month} {year}" if year else found[0], None)
        days += filter(weekday, (readings or {}).values())
        years += [f"{year}-01-01", f"{year}-12-31"] if year else []
    return days or years


def _in_a_leap_year(written: str) -> str | None:
    """Complete a date that has no year, and return None for any other."""
    if found := _NO_YEAR.fullmatch(written):
        first, separator, second = found.groups()[:3] if found[1] else found.groups()[3:]
        return (separator or "/").join((first, second, _LEAP_YEAR))
    return f"{written} {_LEAP_YEAR}" if _NO_YEAR_BY_NAME.fullmatch(written) else None


def _in_period(iso: str, period: Sequence[str], written: str, line: int) -> str:
    """Move a date to the year that puts it in the period, or nearest to it."""
    if period:
        start, end = date.fromisoformat(min(period)), date.fromisoformat(max(period))
        gaps = {}
        for year in range(start.year - 1, end.year + 2):
            day = date.fromisoformat(f"{year}{iso[4:]}".replace("-02-29", "-02-28"))
            gaps[f"{year}{iso[4:]}"] = max(start - day, day - end, timedelta(0))
        nearest = [day for day, gap in gaps.items() if gap == min(gaps.values())]
        if len(nearest) == 1:
            return nearest[0]
    raise InputError(
        f"the value_date {quoted(written)} has no year, and the rows above the header don't "
        "settle it; add a first row that names the month, such as 'June 2025'",
        line=line,
    )


def iso_dates(
    lines: dict[str, int], chosen: str | None, period: Sequence[str], flag: str
) -> dict[str, str]:
    """Return each spelling's ISO date. One that no calendar holds stays as written.

    `lines` has the first line of each spelling in the column, and `period` the days that the
    table's titles name, for dates without a year. `flag` is the option that chooses an order.
    """
    readings: dict[str, Readings] = {}
    for written, line in lines.items():
        in_full = _in_a_leap_year(written)
        found = _readings(in_full or written, chosen) if len(written) < 60 else None
        if found and in_full:
            found = {
                order: _in_period(iso, period, written, line) if weekday(iso) else written
                for order, iso in found.items()
            }
        if found is None:
            raise InputError(f"the value_date {quoted(written)} is not a date", line=line)
        readings[written] = found
    orders = {chosen} if chosen else _orders_that_fit(readings, lines, flag)
    dates = {}
    for written, found in readings.items():
        possible = sorted({iso for order, iso in found.items() if not order or order in orders})
        if len(possible) > 1:
            raise AmbiguousValueError(
                f"the value_date {quoted(written)} is ambiguous: it could be "
                f"{' or '.join(possible)}. Settle it with "
                + " or ".join(f"{flag} {order}" for order in found if order in orders),
                line=lines[written],
            )
        dates[written] = possible[0] if possible and weekday(possible[0]) else written
    return dates


def _orders_that_fit(readings: dict[str, Readings], lines: dict[str, int], flag: str) -> set[str]:
    orders = set(DATE_ORDERS)
    narrowed_by = None
    ordered = {written: found for written, found in readings.items() if found and "" not in found}
    for written, found in ordered.items():
        if orders.isdisjoint(found):
            raise InputError(
                f"the value_date {quoted(written)} has its day and month in another order than "
                f"{narrowed_by!r}. Say which is right with {flag} dmy or {flag} mdy",
                line=lines[written],
            )
        if not orders <= found.keys():
            orders, narrowed_by = orders & found.keys(), written
    # Dates with dots are day first wherever they are in use.
    if "dmy" in orders and all("." in written[:3] for written in ordered):
        return {"dmy"}
    return orders
