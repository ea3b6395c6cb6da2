"""The parties that a business deals with."""

import re
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from reconbench.generator.periods.business import Business, draw_account
from reconbench.generator.periods.party_names import (
    Name,
    UniqueNames,
    first_name_first,
    without_legal_form,
)
from reconbench.generator.periods.unique_numbers import Series
from reconbench.generator.sampling.banks import draw_bank
from reconbench.generator.sampling.countries import (
    BANK_PREFIXES,
    CENTRES,
    COUNTRIES,
    PAYER_PREFIXES,
    Country,
    Phrases,
    phrase_book,
)
from reconbench.generator.sampling.draw import Draw
from reconbench.generator.sampling.money import Currency

# The direction of money, as the business sees it.
IN, OUT, EITHER = 1, -1, 0


class PartyType(NamedTuple):
    """What a party is to the business, and how it behaves throughout."""

    # Such as "customer". A nostro's parties have the name of their route, such as "fx".
    role: str
    sign: int
    # Whether its payments quote the ledger's references.
    quotes: bool
    # "plain"; "bundles" (several invoices at once); "discount"; "abroad" (banks take fees on the
    # way); or "foreign" (invoiced in its own currency).
    terms: str


def _types(role: str, sign: int, **terms: tuple[int, int]) -> dict[PartyType, int]:
    """Return a role's types. Each of `terms` has a weight for those who quote, and for the rest."""
    return {
        PartyType(role, sign, quotes, name): weight
        for name, weights in terms.items()
        for quotes, weight in zip((True, False), weights, strict=True)
    }


TRADING_TYPES = {
    "company": _types(
        "customer", IN, plain=(30, 10), bundles=(5, 3), discount=(7, 2), abroad=(3, 1)
    )
    | _types("supplier", OUT, plain=(26, 4), bundles=(4, 1), discount=(5, 1), abroad=(2, 1)),
    "nostro": _types("fx", EITHER, plain=(20, 9), bundles=(3, 1))
    | _types("money_market", EITHER, plain=(9, 4))
    | _types("bank_transfer", EITHER, plain=(16, 9))
    | _types("securities", EITHER, plain=(7, 4))
    | _types("cross_border", EITHER, abroad=(13, 5)),
}
# These take part only in the cases that ask for their role.
SPECIAL_TYPES = (
    _types("foreign_customer", IN, foreign=(1, 0))
    | _types("foreign_supplier", OUT, foreign=(1, 0))
    | _types("collector", OUT, plain=(3, 1))
    | _types("employee", OUT, plain=(1, 0))
    | _types("subscriber", IN, plain=(3, 1))
    | _types("provider", IN, plain=(1, 0))
    | _types("factor", IN, plain=(1, 0))
    | _types("bank", EITHER, plain=(1, 0))
)
_PERSONS = ("employee", "subscriber")

# A party's usual amount, in per cent of the business's. They lie close together, so that an amount
# does not look out of place beside the wrong party.
_SHARES = {"collector": (10, 40), "provider": (50, 150), "cross_border": (10, 30)}
_USUAL_SHARE = (70, 150)
SMALLEST_USUAL_CENTS = 50_000
# Each amount lies between one of these thousandths of the usual amount, and 1.4 times that.
NARROW_STEPS = (364, 510, 714, 1000, 1400, 1960)
_STEPS = (133, 186, 260, *NARROW_STEPS, *NARROW_STEPS, 2744, 3842, 5378)
_SALARY_STEPS = (510, 714, 1000)
# Currencies are scaled by powers of ten, which would leave these salaries under the minimum wage.
_PAY_FACTORS = {"PLN": 4, "CZK": 2, "HUF": 2, "RON": 3}
# Each style keeps a reference's letters and digits, so the payment still cites it.
_CARELESS_STYLES = ("lower", "joined", "joined", "spaced", "spaced", "slashes", "dots")
_SEPARATORS = {"joined": "", "spaced": " ", "slashes": "/", "dots": "."}

# Splits a reference into its runs of letters and of digits.
reference_runs = re.compile(r"[A-Za-z]+|[0-9]+").findall


@dataclass(slots=True, eq=False)
class Party:
    """A customer, supplier or other counterparty, with its habits."""

    key: str
    type: PartyType
    # Its name as the bank has it and as the ledger has it, and another firm's that is much like it.
    name: str
    ledger_name: str
    lookalike: str | None
    country: Country
    bic: str
    account: str
    ledger_has_account: bool
    route: str
    # What it writes with a payment, or what the business writes when it pays this party.
    phrases: Phrases
    reference_style: str
    # What a collector's bills are for.
    purpose: str
    # The references of its rows. `instructed` says that they are the business's payment orders.
    row_series: Series
    instructed: bool
    # The references of its own payments, and of documents that the ledger does not hold.
    payment_series: Series
    document_series: Series
    customer_number: int
    usual_amount: int
    amount_steps: tuple[int, ...]
    days_late: int
    discount_percent: int
    # What banks take from its payments abroad: one of the policy's fees.
    fee: int
    # How many items the plan has given it so far.
    item_count: int = 0

    def restyle(self, reference: str) -> str:
        """Return a reference with the case and separators that this party gives it."""
        style = self.reference_style
        if style in _SEPARATORS:
            return _SEPARATORS[style].join(reference_runs(reference))
        return reference.lower() if style == "lower" else reference


def draw_party(
    draw: Draw, names: UniqueNames, business: Business, party_type: PartyType, key: str
) -> Party:
    book, month = phrase_book(), business.month
    role, sign, _, terms = party_type
    country = _draw_country(draw, business, party_type)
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
    elif role == "factor":
        trades = ["Factoring", "Commercial Finance", "Receivables"]
    elif role in book["interbank"]:
        phrases = book["en"] | {"invoices": ["{refs}", "NET {refs}"]} | book["interbank"][role]
        trades = phrases["trades"]
    name = _draw_name(names, role, country, trades)
    as_keyed = first_name_first if role in _PERSONS else without_legal_form
    payers_prefixes = BANK_PREFIXES if business.is_nostro else PAYER_PREFIXES

    instructed = business.is_nostro or (
        sign != IN and role != "collector" and terms not in ("bundles", "discount")
    )
    instructed = instructed and (role != "supplier" or draw.percent(60))
    if role in book["interbank"]:
        row_series = business.series[role]
    elif instructed:
        row_series = business.series["payments"]
    elif sign == IN and role != "provider":
        row_series = business.series["sales"]
    else:
        prefix = draw.pick(prefixes).format(yy=month.year % 100)
        row_series = Series(prefix, draw.between(10_000, 900_000), draw.between(2, 60))
    # The party's own references must not have the form of its rows', which they would contradict.
    ours = reference_runs(row_series.prefix)[:1]
    while reference_runs(payment_prefix := draw.pick(payers_prefixes)) == ours:
        pass
    bic = draw_bank(draw, business.pool, country.code)
    pays_late = role in ("customer", "foreign_customer")
    careless = draw.percent(10) or draw.perhaps(50, business.difficulty)
    return Party(
        key=key,
        type=party_type,
        name=name.full,
        ledger_name=as_keyed(name.full) if draw.percent(25) else name.full,
        lookalike=name.lookalike,
        country=country,
        bic=bic,
        account=draw_account(draw, business.pool, bic),
        ledger_has_account=draw.percent(45 if sign == IN else 85),
        route=_route(business, party_type, country),
        phrases=phrases,
        reference_style=draw.pick(_CARELESS_STYLES) if careless else "exact",
        purpose=purpose,
        row_series=row_series,
        instructed=instructed,
        payment_series=Series(payment_prefix, draw.between(10**6, 10**9), draw.between(5, 900)),
        document_series=Series("", draw.between(10_000, 900_000), draw.between(2, 30)),
        customer_number=business.numbers.serial(draw.between(10_000, 999_999)),
        usual_amount=_draw_usual_amount(draw, business, role),
        amount_steps=_SALARY_STEPS if role == "employee" else _STEPS,
        days_late=min(draw.below(month.latest), draw.below(month.latest)) if pays_late else 0,
        discount_percent=draw.pick((1, 2, 2, 3)) if terms == "discount" else 0,
        fee=draw.pick(business.limits.fees),
    )


def _is_sepa(currency: Currency, country: Country) -> bool:
    return currency.code == "EUR" and country.sepa


@cache
def _foreign_countries(home: Country, currency: Currency, terms: str) -> list[Country]:
    """Return the trading partners of `home` in which a party on these terms can be."""
    partners = [COUNTRIES[code] for code in home.partners]
    if terms == "abroad":
        return [other for other in partners if not _is_sepa(currency, other)]
    if terms == "foreign":
        own = (currency.code, currency.peg)
        return [other for other in partners if other.currency.code not in own]
    return [other for other in partners if _is_sepa(currency, other)]


def _draw_country(draw: Draw, business: Business, party_type: PartyType) -> Country:
    if business.is_nostro:
        return CENTRES.pick(draw)
    countries = _foreign_countries(business.country, business.currency, party_type.terms)
    if party_type.terms in ("abroad", "foreign"):
        return draw.pick(countries)
    if countries and party_type.role in ("customer", "supplier") and draw.percent(18):
        return draw.pick(countries)
    return business.country


def _draw_name(names: UniqueNames, role: str, country: Country, trades: list[str]) -> Name:
    if role in _PERSONS:
        return names.person(country)
    return names.institution(country, trades) if trades else names.firm(country)


def _route(business: Business, party_type: PartyType, country: Country) -> str:
    if business.is_nostro:
        return party_type.role
    if party_type.terms in ("abroad", "foreign"):
        return "cross_border"
    return "sepa" if _is_sepa(business.currency, country) else "domestic"


def _draw_usual_amount(draw: Draw, business: Business, role: str) -> int:
    if role == "employee":
        factor = _PAY_FACTORS.get(business.currency.code, 1)
        return business.units(draw.between(220_000, 380_000)) * factor
    cents = business.usual_cents * draw.between(*_SHARES.get(role, _USUAL_SHARE)) // 100
    return business.units(max(cents, SMALLEST_USUAL_CENTS))
