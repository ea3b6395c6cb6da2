"""Who the business deals with. A party stays the same when its story is redrawn."""

from dataclasses import dataclass

from reconbench.generator.drawing.banks import draw_bank
from reconbench.generator.drawing.countries import (
    CENTRES,
    COUNTRIES,
    Country,
    Phrases,
    phrase_book,
)
from reconbench.generator.drawing.currencies import Currency
from reconbench.generator.drawing.draw import Draw
from reconbench.generator.periods.business import Business, draw_account
from reconbench.generator.periods.figures import Series
from reconbench.generator.periods.habits import IN, Habit
from reconbench.generator.periods.party_names import Name, Namer, without_legal_form
from reconbench.generator.periods.quoting import STYLES

# A party's usual amount, in per cent of the business's. They lie close together, so that an amount
# does not look out of place beside the wrong party.
_SHARES = {"collector": (10, 40), "provider": (50, 150), "cross_border": (10, 30)}
_USUAL_SHARE = (70, 150)
_SMALLEST_SCALE = 50_000
# Its amounts lie between one of these thousandths of that and the next, which is 1.4 times as much.
NARROW_STEPS = (364, 510, 714, 1000, 1400, 1960)
_STEPS = (133, 186, 260, *NARROW_STEPS, *NARROW_STEPS, 2744, 3842, 5378)
_SALARY_STEPS = (510, 714, 1000)
# Amounts go by powers of ten, which would leave these salaries under the minimum wage.
_PAY_FACTORS = {"PLN": 4}
_OWN_PREFIXES = ("", "", "E2E", "PMT-", "TRF", "AP-", "DOC", "P", "ERP", "OP")
_BANK_PREFIXES = ("FT", "TR", "S", "IB", "PAY", "C", "OT", "GTS")


@dataclass(slots=True, eq=False)
class Counterparty:
    key: str
    habit: Habit
    name: str
    ledger_name: str
    lookalike: str | None
    country: Country
    bic: str
    account: str
    ledger_has_account: bool
    route: str
    # Its invoices' currency, where that is not the account's.
    foreign: Currency | None
    # What it, or the business when it pays this party, writes with a payment.
    phrases: Phrases
    style: str
    purpose: str
    # The references of its rows; `instructed` where those are the business's own payment orders.
    series: Series
    instructed: bool
    # The references of its payments, and of papers that the ledger does not hold.
    own_series: Series
    papers: Series
    customer_number: int
    scale: int
    steps: tuple[int, ...]
    lag: int
    discount_percent: int
    fee: int
    # How many items it has so far.
    load: int = 0


def _is_sepa(business: Business, country: Country) -> bool:
    return business.currency.code == "EUR" and country.sepa


def _country(draw: Draw, business: Business, habit: Habit) -> Country:
    if business.is_nostro:
        return CENTRES.pick(draw)
    partners = [COUNTRIES[code] for code in business.country.partners]
    if habit.terms == "abroad":
        return draw.pick([other for other in partners if not _is_sepa(business, other)])
    if habit.terms == "foreign":
        own = business.currency
        return draw.pick(
            [c for c in partners if c.currency is not own and c.currency.code != own.peg]
        )
    neighbours = [other for other in partners if _is_sepa(business, other)]
    if neighbours and habit.role in ("customer", "supplier") and draw.percent(18):
        return draw.pick(neighbours)
    return business.country


def _route(business: Business, habit: Habit, country: Country) -> str:
    if business.is_nostro:
        return habit.role
    if habit.terms in ("abroad", "foreign"):
        return "cross_border"
    return "sepa" if _is_sepa(business, country) else "domestic"


def _scale(draw: Draw, business: Business, role: str) -> int:
    if role == "employee":
        factor = _PAY_FACTORS.get(business.currency.code, 1)
        return business.units(draw.between(220_000, 380_000)) * factor
    cents = business.usual_cents * draw.between(*_SHARES.get(role, _USUAL_SHARE)) // 100
    return business.units(max(cents, _SMALLEST_SCALE))


def _name(namer: Namer, role: str, country: Country, trades: list[str]) -> Name:
    if role in ("employee", "subscriber"):
        return namer.person(country)
    return namer.institution(country, trades) if trades else namer.firm(country)


def draw_party(
    draw: Draw, namer: Namer, business: Business, habit: Habit, key: str
) -> Counterparty:
    book, role, month = phrase_book(), habit.role, business.month
    country = _country(draw, business, habit)
    # Across a language border, people write English.
    phrases = book[country.language if country.language == business.country.language else "en"]
    trades: list[str] = []
    purpose, prefixes = "", book[country.language]["purchases"]
    if role == "collector":
        trade, purpose = draw.pick(phrases["collectors"])
        trades = [trade]
    elif role == "provider":
        phrases = phrases | book["payouts"]
        trades, prefixes = phrases["trades"], phrases["prefixes"]
    elif role in book["interbank"]:
        phrases = book["en"] | {"invoices": ["{refs}", "NET {refs}"]} | book["interbank"][role]
        trades = phrases["trades"]
    name = _name(namer, role, country, trades)

    instructed = business.is_nostro or (
        habit.sign != IN and role != "collector" and habit.terms not in ("bundles", "discount")
    )
    instructed = instructed and (role != "supplier" or draw.percent(60))
    if role in book["interbank"]:
        series = business.series[role]
    elif instructed:
        series = business.series["payments"]
    elif habit.sign == IN and role != "provider":
        series = business.series["sales"]
    else:
        prefix = draw.pick(prefixes).format(yy=month.year % 100)
        series = Series(prefix, draw.between(10_000, 900_000), draw.between(2, 60))
    own_prefix = draw.pick(_BANK_PREFIXES if business.is_nostro else _OWN_PREFIXES)
    bic = draw_bank(draw, business.pool, country.code)
    pays_late = role in ("customer", "foreign_customer")
    careless = draw.percent(10) or draw.when_hard(50, business.difficulty)
    return Counterparty(
        key=key,
        habit=habit,
        name=name.full,
        ledger_name=without_legal_form(name.full) if draw.percent(25) else name.full,
        lookalike=name.lookalike,
        country=country,
        bic=bic,
        account=draw_account(draw, business.pool, bic),
        ledger_has_account=draw.percent(45 if habit.sign == IN else 85),
        route=_route(business, habit, country),
        foreign=country.currency if habit.terms == "foreign" else None,
        phrases=phrases,
        style=draw.pick(STYLES) if careless else "exact",
        purpose=purpose,
        series=series,
        instructed=instructed,
        own_series=Series(own_prefix, draw.between(10**6, 10**9), draw.between(5, 900)),
        papers=Series("", draw.between(10_000, 900_000), draw.between(2, 30)),
        customer_number=business.figures.number(draw.between(10_000, 999_999)),
        scale=_scale(draw, business, role),
        steps=_SALARY_STEPS if role == "employee" else _STEPS,
        lag=min(draw.below(month.latest), draw.below(month.latest)) if pays_late else 0,
        discount_percent=draw.pick((1, 2, 2, 3)) if habit.terms == "discount" else 0,
        fee=draw.pick(business.limits.fees),
    )
