"""Amount faults in which a currency is wrong: the account's, or that of the original amount."""

from dataclasses import replace

from reconbench.generator.pairs.account import (
    draw_account_number,
    servicer_country,
)
from reconbench.generator.pairs.payment import party_odds
from reconbench.generator.pairs.scenario import Scenario
from reconbench.generator.sampling.currencies import MILLION, Currency, mid_rate
from reconbench.generator.sampling.draw import Draw, Weighted
from reconbench.taxonomy import FX_CONVERSION_ERROR


def _same_scale(one: Currency, other: Currency) -> bool:
    return (one.minor_units, one.extra_digits) == (other.minor_units, other.extra_digits)


def wrong_currency(draw: Draw, scenario: Scenario) -> bool:
    """Booked on the owner's account in another currency, at the same bank."""
    account = scenario.account
    other = account.sister
    # A row's rate would explain it.
    if other is None or account.unused_rate:
        return False
    servicer = account.servicer
    if not account.is_company:
        servicer = servicer[:4] + servicer_country(draw, account.layout, other) + servicer[6:]
    number = draw_account_number(draw, account.vocabulary.pool, servicer)
    booked = replace(account, currency=other, servicer=servicer, number=number)
    if account.layout.conversion:
        booked.foreign = account.currency if account.foreign is other else account.foreign
        booked.mid_rate = mid_rate(booked.foreign, other, account.booking_date, False)
    scenario.ledger_account = booked
    scenario.taken.add("amount")
    return True


def _foreign_odds(scenario: Scenario) -> dict[Currency, int]:
    """How likely each is, for all else that the ledger shows."""
    account, places = scenario.account, scenario.account.places
    home = account.home.country
    odds = dict(places.foreign(account.currency, account.sister, account.is_company, home).items())
    for currency in odds if account.is_company else ():
        parties = party_odds(replace(account, foreign=currency), True)
        share = dict(parties.items()).get(scenario.ledger.locale, 0)
        odds[currency] *= MILLION * share // parties.total
    return odds


def wrong_original_currency(draw: Draw, scenario: Scenario) -> bool:
    """The ledger has the same figure in another currency, so the converted amounts part too."""
    account, odds = scenario.account, _foreign_odds(scenario)
    calendars = account.vocabulary.calendars
    others = {
        currency: weight
        for currency, weight in odds.items()
        if weight
        and currency is not account.foreign
        and _same_scale(currency, account.foreign)
        and all(map(calendars[currency].is_open, account.days))
    }
    if not others or FX_CONVERSION_ERROR not in scenario.stackable:
        return False
    other, total = Weighted(others.items()).pick(draw), sum(others.values())
    # The Metropolis rule, so that no currency grows more common.
    if draw.below(total - others[other] + odds[account.foreign]) >= total:
        return False
    rate = mid_rate(
        other, account.currency, account.booking_date, account.layout.ledger_format.is_deal
    )
    scenario.ledger_account = replace(account, foreign=other, mid_rate=rate)
    scenario.implied = FX_CONVERSION_ERROR if scenario.past_tolerance() else ""
    scenario.taken.add("amount")
    return True
