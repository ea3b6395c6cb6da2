"""The account that a task reconciles: its currency, dates, banks, policy and house styles."""

from dataclasses import dataclass
from datetime import date, timedelta

from reconbench.generator.pairs.layout import TaskLayout
from reconbench.generator.pairs.near_misses import NearMisses
from reconbench.generator.pairs.places import Places, places_of
from reconbench.generator.pairs.recipe import PairRecipe
from reconbench.generator.pairs.references import References
from reconbench.generator.pairs.remittance import sales_prefix
from reconbench.generator.sampling import banks
from reconbench.generator.sampling.calendars import (
    Calendar,
    holidays_around,
    iso_day,
    joint_calendar,
    open_days_around,
    weekday_holidays,
)
from reconbench.generator.sampling.draw import HARDEST, Draw, Weighted
from reconbench.generator.sampling.money import (
    AmountMix,
    Currency,
    Rate,
    decimal_text,
    mid_rate,
)
from reconbench.generator.sampling.vocabulary import Locale, Vocabulary, home_countries
from reconbench.generator.writers.spelling import Spelling, draw_spelling
from reconbench.task import Policy

_PAR = Rate(1, 0, False)


@dataclass(slots=True)
class TaskAccount:
    """All that the payments of one task have in common."""

    layout: TaskLayout
    vocabulary: Vocabulary
    recipe: PairRecipe
    near: NearMisses
    places: Places
    is_company: bool
    difficulty: int
    currency: Currency
    # The currency of the owner's other account, if it has one. `calendar` has its holidays too.
    sister: Currency | None
    foreign: Currency
    mid_rate: Rate
    calendar: Calendar
    # Open days in order. The statement is for days[4], and instructions go out on days[2].
    days: tuple[date, ...]
    amount_tolerance: int
    fx_tolerance_ppm: int
    home: Locale
    owner_bank: str
    servicer: str
    number: str
    references: References
    # Any large number, which picks how the owner's other references start.
    series: int
    amounts: AmountMix
    # Where the other side of a payment is: without a conversion, and with one.
    party_places: tuple[Weighted[Locale], Weighted[Locale]]
    plain_names: bool
    ledger_spelling: Spelling
    bank_spelling: Spelling
    ledger_writes_xxx: bool
    bank_writes_xxx: bool
    # Harmless habits of the bank and of the ledger.
    short_lines: bool
    unused_rate: bool = False
    national_accounts: bool = False
    lower_case_accounts: bool = False
    uetr_alone: bool = False
    # What both sides show of a name on one line, closing plus aside.
    visible_name_length: int = 0

    @property
    def booking_date(self) -> date:
        return self.days[4]

    def policy(self) -> Policy:
        holidays = holidays_around(self.booking_date, self.calendar)
        policy: Policy = {
            "amount_tolerance": self.currency.text(self.amount_tolerance),
            "fx_tolerance": decimal_text(self.fx_tolerance_ppm, 6).rstrip("0"),
            "weekend": list(self.calendar.weekend),
            "closed_days": list(map(iso_day, holidays)),
        }
        if codes := self.layout.dialect.codes:
            policy["dialect"] = dict(codes)
        return policy


def servicer_country(draw: Draw, layout: TaskLayout, currency: Currency) -> str:
    return layout.dialect.country or draw.pick(home_countries(currency))


def draw_account_number(draw: Draw, pool: str, bic: str) -> str:
    return banks.draw_account_number(draw, pool, bic, banks.outside_qr_range(draw.word()))


def _draw_currencies_and_home(
    draw: Draw, layout: TaskLayout, places: Places
) -> tuple[Currency, Currency | None, Currency, Locale]:
    """Return the account's currency, its sister's, the foreign one, and where the owner is."""
    company, country = layout.ledger_format.is_company_row, layout.dialect.country
    currency, sister = places.currencies(company, country).pick(draw), None
    # A deal has a leg in either currency, and a company's rate would explain the wrong one.
    if not (country or layout.ledger_format.is_deal or (company and layout.conversion)):
        sister = places.draw_sister(draw, currency, company)
    home = places.homes(currency, sister, company, country).pick(draw)
    foreign = places.foreign(currency, sister, company, home.country).pick(draw)
    return currency, sister, foreign, home


def _day_near_holiday(
    draw: Draw, recipe: PairRecipe, layout: TaskLayout, calendar: Calendar, pool: str
) -> date | None:
    """Perhaps choose a day on which the calendar matters, as chance alone gives too few."""
    near, (first, last) = recipe.near_misses, recipe.dates[pool]
    # In XML, 30 February would be no valid date.
    is_mt = layout.statement_format.has_return_type
    if is_mt and layout.ledger_format.is_company_row and draw.perhaps(near.february_30):
        ends = (date(year, 3, 1) - timedelta(1) for year in range(first.year, last.year + 1))
        return draw.pick([day for day in ends if first <= day <= last] or [None])
    if draw.perhaps(near.after_holiday) and (holidays := weekday_holidays(calendar, first, last)):
        return min(last, draw.pick(holidays) + timedelta(draw.between(1, 6)))
    return None


def _draw_tolerances(draw: Draw, recipe: PairRecipe, currency: Currency) -> tuple[int, int]:
    """Draw tolerances that are not round, or a round gap would show that it is the limit."""
    scale: int = 10**currency.extra_digits
    lowest, highest = recipe.amount_tolerance
    return draw.log_uniform(lowest * scale, highest * scale), draw.log_uniform(*recipe.fx_tolerance)


def draw_account(
    draw: Draw, layout: TaskLayout, vocabulary: Vocabulary, difficulty: int, recipe: PairRecipe
) -> TaskAccount:
    pool, near, ledger_format = vocabulary.pool, recipe.near_misses, layout.ledger_format
    places, company = places_of(recipe, vocabulary), ledger_format.is_company_row
    currency, sister, foreign, home = _draw_currencies_and_home(draw, layout, places)
    calendar = vocabulary.calendars[currency]
    if sister:
        calendar = joint_calendar(calendar, vocabulary.calendars[sister])
    first, last = recipe.dates[pool]
    day = first + timedelta(draw.between(0, (last - first).days))
    day = _day_near_holiday(draw, recipe, layout, calendar, pool) or day
    if layout.conversion:
        days = open_days_around(day, calendar, vocabulary.calendars[foreign])
    else:
        days = open_days_around(day, calendar)
    country = home.country if company else servicer_country(draw, layout, currency)
    servicer = banks.draw_bank(draw, pool, country)
    while (owner_bank := banks.draw_bank(draw, pool, home.country))[:4] == servicer[:4]:
        pass
    word = draw.word
    plain_names = word() % HARDEST >= difficulty
    upper = word() % 100 < 65
    bank_upper = upper if plain_names else word() % 100 < 65
    # Both sides expand umlauts alike: MULLER and MUELLER are only the same beside MÜLLER.
    expands_umlauts = word() % 100 < 60
    writes_xxx = word() % 100 < 35
    amount_tolerance, fx_tolerance_ppm = _draw_tolerances(draw, recipe, currency)
    series, invoices = draw.word(), ""
    if layout.credit and not ledger_format.is_deal:
        invoices = sales_prefix(home.country, series, days[2])
    short_lines = layout.dialect.names_in_text and draw.perhaps(near.short_lines)
    # Broken before its tail, a reference could be read as two. Quoted, it may lose its case.
    tails = 0 if short_lines else near.reference_tail
    cased = None if invoices or bank_upper else near.reference_case
    separator = str((layout.dialect.codes or {}).get("separator", "?"))
    # A company's invoice is in its partner's currency, and a bank converts into its payee's.
    in_own_currency = in_foreign_currency = places.parties(currency, sister, company, home.country)
    if company and layout.conversion:
        in_foreign_currency = places.parties(foreign, sister, company, home.country)
    account = TaskAccount(
        layout,
        vocabulary,
        recipe,
        near,
        places,
        company,
        difficulty,
        currency,
        sister,
        foreign,
        mid_rate(foreign, currency, days[4], ledger_format.is_deal) if layout.conversion else _PAR,
        calendar,
        days,
        amount_tolerance,
        fx_tolerance_ppm,
        home,
        owner_bank,
        servicer,
        draw_account_number(draw, pool, servicer),
        References(draw, ledger_format, days[2], invoices, tails, cased, separator),
        series,
        recipe.treasury_amounts if layout.treasury else recipe.customer_amounts,
        (in_own_currency, in_foreign_currency),
        plain_names,
        draw_spelling(draw, ledger_format.names, plain_names, upper, expands_umlauts),
        draw_spelling(draw, layout.dialect.names, plain_names, bank_upper, expands_umlauts),
        writes_xxx,
        writes_xxx != draw.perhaps(50, difficulty),
        short_lines,
    )
    _draw_habits(draw, account)
    on_ledger = ledger_format.name_line or account.ledger_spelling.width - 1
    account.visible_name_length = min(on_ledger, account.bank_spelling.width - 1)
    return account


def _draw_habits(draw: Draw, account: TaskAccount) -> None:
    """Give the ledger and the bank harmless ways of writing the same thing differently."""
    layout, near, difficulty = account.layout, account.near, account.difficulty
    ledger_format, ours, theirs = (
        layout.ledger_format,
        account.ledger_spelling,
        account.bank_spelling,
    )
    if not account.plain_names and draw.perhaps(near.opposite_spelling):
        # Wherever a format leaves the choice, the two systems choose differently.
        if layout.dialect.names.accents:
            theirs.accents = not ours.accents
        elif ledger_format.names.accents:
            ours.accents = True
        ours.punctuation = not theirs.punctuation
        theirs.width = min(layout.dialect.names.widths)
    if draw.perhaps(near.spaced_stops):
        draw.pick((ours, theirs)).spaces_stops = True
    if ledger_format.is_company_row:
        account.unused_rate = not layout.conversion and draw.perhaps(near.unused_rate, difficulty)
        account.national_accounts = draw.perhaps(near.national_account, difficulty)
        account.lower_case_accounts = draw.perhaps(near.lower_case_account, difficulty)
    elif ledger_format.has_uetr and layout.dialect.has_uetr:
        account.uetr_alone = draw.perhaps(near.uetr_alone, difficulty)
