"""The business whose books they are: its account, its bank's statements and its policy."""

import zlib
from dataclasses import dataclass
from typing import NamedTuple

from reconbench.generator.periods.channels import Channel
from reconbench.generator.periods.month import Month, draw_months
from reconbench.generator.periods.unique_numbers import Series, UniqueNumbers
from reconbench.generator.recipe import Recipe
from reconbench.generator.sampling.banks import (
    draw_account_number,
    draw_bank,
    is_iban,
    outside_qr_range,
)
from reconbench.generator.sampling.calendars import load_calendars
from reconbench.generator.sampling.countries import (
    CENTRES,
    COUNTRIES,
    HOME_CURRENCIES,
    Country,
    Phrases,
    homes,
    phrase_book,
)
from reconbench.generator.sampling.draw import Draw, Weighted
from reconbench.generator.sampling.money import (
    BENFORD_WEIGHTS,
    CURRENCY_BY_CODE,
    Currency,
    decimal_text,
    draw_charge,
)
from reconbench.task import PeriodPolicy

# From this difficulty on, a crowded party is as hard as the rules allow.
HARDEST_SUMS_FROM = 800
_OLDEST_ROW_DAYS = 60
# The edition of the rules that the cases are written for.
_EDITION = 2
_FIRST_DIGITS = Weighted(BENFORD_WEIGHTS.items())


class Limits(NamedTuple):
    """The policy's limits, in minor units. `fx_tolerance` is in ten-thousandths."""

    tolerance: int
    fx_tolerance: int
    fees: list[int]
    max_parts: int


@dataclass(frozen=True, slots=True, eq=False)
class Business:
    """All that is fixed before any case is planned."""

    channel: Channel
    is_nostro: bool
    pool: str
    # A month's rows and lines, without those of regulars.
    items: int
    difficulty: int
    currency: Currency
    country: Country
    # The words of the bank that keeps the account.
    phrases: Phrases
    # The BICs of that bank, and of the one that receives its statements over Swift.
    servicer: str
    owner_bank: str
    account: str
    overdrawn: bool
    # The worth of a middling invoice or deal, in US cents.
    usual_cents: int
    features: frozenset[str]
    # Any settled months, and then the one to close.
    months: list[Month]
    limits: Limits
    numbers: UniqueNumbers
    # The business's own series of references, such as "sales" and "payments".
    series: dict[str, Series]

    @property
    def month(self) -> Month:
        """The month to close."""
        return self.months[-1]

    @property
    def days(self) -> list[int]:
        """The business days that the statements cover."""
        return [day for month in self.months for day in month.days]

    def units(self, cents: int) -> int:
        """Return about the worth of so many US cents, in the account's minor units."""
        scale: int = 10**self.currency.extra_digits
        return cents * scale

    def money(self, units: int, currency: Currency | None = None) -> str:
        """Return a signed amount as a task stores it."""
        text = (currency or self.currency).text(abs(units))
        return f"-{text}" if units < 0 else text

    def policy(self) -> PeriodPolicy:
        policy: PeriodPolicy = {
            "amount_tolerance": self.money(self.limits.tolerance),
            "fx_tolerance": decimal_text(self.limits.fx_tolerance, 4).rstrip("0"),
            "window": [self.month.earliest, self.month.latest],
            "fees": [self.money(fee) for fee in self.limits.fees],
            "max_parts": self.limits.max_parts,
            "rules": _EDITION,
        }
        if codes := self.channel.writer.codes:
            policy["dialect"] = dict(codes)
        return policy


def most_unquoted_parts(difficulty: int) -> int:
    """Return how many parts an unquoted sum may have at this difficulty."""
    return 2 + 4 * min(difficulty, HARDEST_SUMS_FROM) // HARDEST_SUMS_FROM


def draw_account(draw: Draw, pool: str, bic: str) -> str:
    """Draw an account number. All accounts at one BIC have the same national bank code."""
    code = zlib.crc32(bic.encode())
    return draw_account_number(
        draw, pool, bic, outside_qr_range(code) if bic[4:6] == "CH" else code
    )


def _draw_limits(draw: Draw, currency: Currency, difficulty: int) -> Limits:
    scale: int = 10**currency.extra_digits
    fees = sorted({draw_charge(draw, currency) for _ in range(draw.between(1, 3))})
    parts = max(most_unquoted_parts(difficulty), draw.between(3, 5))
    return Limits(draw.between(1, 150) * scale, draw.between(10, 150), fees, parts)


def _draw_usual_cents(draw: Draw, nostro: bool, items: int) -> int:
    """Draw the worth of a middling item. Many items need large amounts, to stay apart."""
    zeros = draw.pick((7, 7, 6) if nostro else (4, 4, 5) if items < 3000 else (5,))
    scale: int = 10**zeros
    return _FIRST_DIGITS.pick(draw) * scale


def _draw_series(draw: Draw, phrases: Phrases, year: int, items: int) -> dict[str, Series]:
    """Draw the series of references, each sparse enough for its numbers to be drawn at random."""
    book = phrase_book()
    prefixes = {name: phrases[name] for name in ("sales", "credit_notes", "payments", "runs")}
    prefixes |= {route: entry["prefixes"] for route, entry in book["interbank"].items()}
    prefixes |= {"journal": ["JE", "GL-", "J{yy}-"], "hub": ["PH", "OUT", "GP{yy}", "MSG"]}
    series = {}
    for name, options in prefixes.items():
        prefix = draw.pick(options)
        start = draw.between(10_000, draw.pick((60_000, 800_000)))
        if prefix.endswith("{yy}"):
            # The year and the counter read as one number.
            prefix, start = prefix.removesuffix("{yy}"), year % 100 * 10**7 + start
        width = draw.pick((0, 0, 7, 8))
        series[name] = Series(prefix.format(yy=year % 100), start, 4 + items // 6, width)
    if draw.percent(12):
        series["sales"] = series["sales"]._replace(prefix=f"{year}-")
    first_cheque = draw.pick((draw.between(3000, 7000), draw.between(100_000, 400_000)))
    return series | {"cheques": Series("", first_cheque, 2 + items // 50)}


def draw_business(
    draw: Draw, recipe: Recipe, channel: Channel, pool: str, items: int, difficulty: int
) -> Business:
    currency = CURRENCY_BY_CODE[channel.currency]
    nostro = channel.profile == "nostro"
    home = None
    if not nostro and (only_in := channel.country or channel.writer.country):
        home = COUNTRIES[only_in]
    elif currency.code in HOME_CURRENCIES:
        home = homes(currency).pick(draw)
    country = COUNTRIES.get(channel.country, home)
    # A nostro is an account abroad.
    while country is None or (nostro and country.currency is currency):
        country = CENTRES.pick(draw)
    servicer = draw_bank(draw, pool, home.code if home else currency.country)
    if channel.settled_months:
        # The slowest schedule pays a row after 108 days.
        window = -draw.between(1, 6), draw.between(110, 130)
    elif nostro:
        window = -draw.between(1, 3), draw.between(2, 8)
    else:
        window = -draw.between(1, 6), draw.between(6, 24)
    calendar = load_calendars(recipe.vocabulary_folder)[currency.code]
    months = draw_months(draw, pool, calendar, window, channel.settled_months)
    limits = _draw_limits(draw, currency, difficulty)
    numbers = UniqueNumbers(months[0].days[0] - max(_OLDEST_ROW_DAYS, window[1] + 30))
    phrases = phrase_book()["en" if nostro else country.language]
    features = channel.features()
    if draw.percent(15):
        features -= {"accounts", "national_numbers"}
    account = draw_account(draw, pool, servicer)
    if not (is_iban(account) and draw.percent(30)):
        features -= {"national_numbers"}
    if not country.cheques:
        features -= {"cheques"}
    return Business(
        channel=channel,
        is_nostro=nostro,
        pool=pool,
        items=items,
        difficulty=difficulty,
        currency=currency,
        country=country,
        phrases=phrases,
        servicer=servicer,
        owner_bank=draw_bank(draw, pool, country.code),
        account=account,
        overdrawn=draw.percent(12),
        usual_cents=_draw_usual_cents(draw, nostro, items),
        features=features,
        months=months,
        limits=limits,
        numbers=numbers,
        series=_draw_series(draw, phrases, months[-1].year, items),
    )
