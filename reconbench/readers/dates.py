"""Turns written dates into ISO strings. One that no calendar holds stays as it was written."""

import re
from calendar import isleap
from datetime import date
from functools import lru_cache

from reconbench.task import WEEKDAYS

_ISO = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
# Swift's own window for two-digit years is 1980 to 2079.
_FIRST_YEAR_OF_WINDOW = "80"


@lru_cache(maxsize=16384)
def weekday(iso: str) -> str | None:
    """Return `MON` to `SUN`, or None where there is no such date."""
    try:
        return WEEKDAYS[date.fromisoformat(iso).weekday()] if _ISO.fullmatch(iso) else None
    except ValueError:
        return None


def full_year(year: str) -> str:
    if len(year) != 2:
        return year
    return ("20" if year < _FIRST_YEAR_OF_WINDOW else "19") + year


def _checked(iso: str, written: str, on_statement: bool) -> str:
    if weekday(iso):
        return iso
    # Banks that count 30 days to every month date February's interest the 29th or 30th.
    if on_statement and iso[4:] in ("-02-29", "-02-30") and weekday(iso[:8] + "28"):
        return iso[:8] + ("29" if isleap(int(iso[:4])) else "28")
    return written


@lru_cache(maxsize=16384)
def mt_date(written: str, on_statement: bool = False) -> str:
    """Read YYMMDD or YYYYMMDD."""
    iso = f"{full_year(written[:-4])}-{written[-4:-2]}-{written[-2:]}"
    return _checked(iso, written, on_statement)


@lru_cache(maxsize=16384)
def xml_date(written: str, on_statement: bool = False) -> str:
    """Read a date or a timestamp, whose day is taken as written, whatever its zone."""
    written = written.strip()
    if len(written) == 8 and written.isdigit():
        return mt_date(written, on_statement)
    iso = written if written[10:11].isdigit() else written[:10]
    return _checked(iso, written, on_statement)


@lru_cache(maxsize=4096)
def booking_date(month_and_day: str, value_date: str) -> str:
    """Give field 61's booking date the year that puts it nearest to the value date."""
    if not weekday(value_date):
        return month_and_day
    months_ahead = int(month_and_day[:2]) - int(value_date[5:7])
    year = int(value_date[:4]) + (months_ahead < -6) - (months_ahead > 6)
    return _checked(f"{year:04}-{month_and_day[:2]}-{month_and_day[2:]}", month_and_day, True)
