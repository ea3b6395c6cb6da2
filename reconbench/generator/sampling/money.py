"""Currencies, exchange rates, and amounts as businesses pay them, in whole minor units."""

import tomllib
from bisect import bisect_right
from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from typing import Literal, NamedTuple

from reconbench.generator.sampling.draw import Draw, Weighted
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
    zero_decimals: str = ""

    def text(self, units: int) -> str:
        """Write an unsigned amount with the decimals that ISO 4217 gives the currency."""
        if self.minor_units == 2:
            return f"{units // 100}.{TWO_DIGITS[units % 100]}"
        return decimal_text(units, self.minor_units) + self.zero_decimals

    def too_precise(self, units: int, digit: int | str) -> str:
        """Write an impossible amount, which has this digit after its last decimal."""
        text = self.text(units)
        return f"{text}{digit}" if "." in text else f"{text}.{digit}"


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


Roundness = Literal["exact", "whole", "round"]


class Size(NamedTuple):
    """A kind of amount. `digits` counts those of the same worth in US cents."""

    roundness: Roundness
    digits: int


BENFORD_WEIGHTS = {digits: 100_000 // digits for digits in range(10, 100)}


class AmountMix:
    """How often each size of amount occurs. The first two digits follow Benford's law."""

    __slots__ = ("_first_digits", "_weights", "sizes", "smallest")

    def __init__(
        self, roundness: dict[Roundness, int], decades: dict[int, int], ends: tuple[int, int] | None
    ) -> None:
        self._weights = {
            Size(r, d): i * j for r, i in roundness.items() for d, j in decades.items()
        }
        smallest, largest = ends or (10 ** (min(decades) - 1), 10 ** max(decades))
        self.smallest: int = smallest
        self._first_digits: dict[int, Weighted[int]] = {}
        for digits in decades:
            scale = 10 ** (digits - 2)
            if within := range(max(10, -(-self.smallest // scale)), min(100, largest // scale)):
                self._first_digits[digits] = Weighted(
                    (first, BENFORD_WEIGHTS[first]) for first in within
                )
        self.sizes = Weighted(
            (size, weight * (self._first_digits[size.digits].total if ends else 1))
            for size, weight in self._weights.items()
            if size.digits in self._first_digits
        )

    def between(self, smallest: int, largest: int) -> "AmountMix":
        """Return a mix that is as round, and even on a log scale between these US cents."""
        roundness = {
            size.roundness: self._weights[size._replace(digits=7)] for size in self._weights
        }
        decades = range(len(str(smallest)), len(str(largest)) + 1)
        return AmountMix(roundness, dict.fromkeys(decades, 1), (smallest, largest))

    def weight(self, size: Size, like: int) -> int:
        """Return how likely an amount of this size is that starts with the digits of `like`."""
        first = self._first_digits.get(size.digits)
        return self._weights[size] if first and int(str(like)[:2]) in first.options else 0

    def draw_amount(self, draw: Draw, size: Size, currency: Currency) -> int:
        roundness, digits = size
        scale = POWERS_OF_TEN[digits + currency.extra_digits - 2]
        rest = draw.word() % scale
        if roundness == "whole":
            rest -= rest % 100
        elif roundness == "round":
            rest = scale // 2 if rest % 4 == 0 else 0
        return self._first_digits[digits].pick(draw) * scale + rest


COMMERCIAL = AmountMix(
    {"exact": 62, "whole": 22, "round": 16}, {5: 10, 6: 30, 7: 33, 8: 20, 9: 7}, None
)
TREASURY = AmountMix({"exact": 45, "whole": 15, "round": 40}, {7: 8, 8: 32, 9: 43, 10: 17}, None)


def draw_charge(draw: Draw, currency: Currency) -> int:
    """Draw a bank's fee, of about 2.50 to 35 US dollars."""
    scale: int = 10**currency.extra_digits
    return 50 * draw.between(5, 70) * scale


def swap_digits(draw: Draw, amount: int, size: Size) -> int:
    """Transpose two neighbours, sparing the digits that Benford's law or roundness decide."""
    digits = str(amount)
    last = len(digits) - {"exact": 2, "whole": 4, "round": len(digits)}[size.roundness]
    if last < 2:
        return amount
    at = draw.between(2, last)
    return int(digits[:at] + digits[at + 1] + digits[at] + digits[at + 2 :])
