"""Currencies and their exchange rates. Amounts are whole minor units throughout."""

import tomllib
from bisect import bisect_right
from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from typing import NamedTuple

from reconbench.resources import SEEDS

MILLION = 1_000_000
# Looking a number up is several times as fast as formatting it.
TWO_DIGITS = [f"{number:02}" for number in range(100)]
POWERS_OF_TEN: list[int] = [10**power for power in range(30)]


@dataclass(frozen=True, slots=True, eq=False)
class Currency:
    """One entry of seeds/currencies.toml, which explains the fields."""

    code: str
    minor_units: int
    country: str
    foreign: int
    extra_digits: int
    rank: int
    typos: list[str]
    per_usd: list[Fraction | int]
    peg: str | None = None


_TABLE = tomllib.loads((SEEDS / "currencies.toml").read_text("utf-8"), parse_float=Fraction)
_RATE_DATES: list[date] = _TABLE["rate_dates"]

CURRENCIES = [Currency(code, **entry) for code, entry in _TABLE["currencies"].items()]
CURRENCY_BY_CODE = {currency.code: currency for currency in CURRENCIES}


def decimal_text(units: int, places: int, mark: str = ".") -> str:
    """Write `units` / 10**places, unsigned. Swift's comma stands even with no decimals after it."""
    if places == 2:
        return f"{units // 100}{mark}{TWO_DIGITS[units % 100]}"
    if not places:
        return f"{units}," if mark == "," else str(units)
    digits = str(units).zfill(places + 1)
    return f"{digits[:-places]}{mark}{digits[-places:]}"


class Rate(NamedTuple):
    """The rate digits / 10**places. It multiplies the foreign amount, unless it `divides`."""

    digits: int
    places: int
    divides: bool

    def text(self, mark: str = ".") -> str:
        return decimal_text(self.digits, self.places, mark)

    def shortest_text(self) -> str:
        return self.text().rstrip("0").rstrip(".") if self.places else self.text()


def _per_usd(currency: Currency, day: date) -> tuple[int, int]:
    """Return a dollar's worth as a fraction: linear between two dated levels, and flat beyond."""
    levels = currency.per_usd
    if len(levels) == 1:
        return levels[0].as_integer_ratio()
    after = bisect_right(_RATE_DATES, day)
    if not 0 < after < len(levels):
        return levels[after and -1].as_integer_ratio()
    start, end = _RATE_DATES[after - 1 : after + 1]
    first, over_first = levels[after - 1].as_integer_ratio()
    last, over_last = levels[after].as_integer_ratio()
    gone, left = (day - start).days, (end - day).days
    numerator = first * over_last * left + last * over_first * gone
    return numerator, over_first * over_last * (gone + left)


def mid_rate(foreign: Currency, own: Currency, day: date, market_quote: bool) -> Rate:
    """Return a rate of six significant digits. A market quote has the lower rank as its base."""
    divides = market_quote and own.rank < foreign.rank
    base, quote = (own, foreign) if divides else (foreign, own)
    (quoted, over_quoted), (based, over_based) = _per_usd(quote, day), _per_usd(base, day)
    numerator, denominator = quoted * over_based, over_quoted * based
    places = 0
    while numerator < 100_000 * denominator:
        numerator *= 10
        places += 1
    digits, rest = divmod(numerator, denominator)
    # Half to even.
    return Rate(digits + (2 * rest + digits % 2 > denominator), places, divides)
