"""Injects the faults that concern money: a wrong amount, direction, currency or rate."""

from collections.abc import Callable
from dataclasses import replace

from reconbench.generator.pairs.account import (
    draw_account_number,
    servicer_country,
)
from reconbench.generator.pairs.scenario import Scenario
from reconbench.generator.sampling.draw import HARDEST, Draw, Weighted
from reconbench.generator.sampling.money import (
    MILLION,
    Currency,
    Roundness,
    Size,
    mid_rate,
    swap_digits,
)
from reconbench.taxonomy import FX_CONVERSION_ERROR

_TRIES = 200


def _same_scale(one: Currency, other: Currency) -> bool:
    return (one.minor_units, one.extra_digits) == (other.minor_units, other.extra_digits)


def _wrong_currency(draw: Draw, scenario: Scenario) -> bool:
    """Book the payment on the owner's account in another currency, at the same bank."""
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
    """Return how likely each foreign currency is, given all else that the ledger shows."""
    account, places = scenario.account, scenario.account.places
    home = account.home.country
    odds = dict(places.foreign(account.currency, account.sister, account.is_company, home).items())
    if not account.is_company:
        return odds
    for currency in odds:
        parties = places.parties(currency, account.sister, True, home)
        share = dict(parties.items()).get(scenario.ledger.locale, 0)
        odds[currency] *= MILLION * share // parties.total
    return odds


def _wrong_original_currency(draw: Draw, scenario: Scenario) -> bool:
    """Give the ledger the same figure in another currency, which converts to another amount."""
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


def _set_principal(draw: Draw, scenario: Scenario, wrong: Callable[[int], int]) -> bool:
    changed, kept = scenario.sides(draw)
    before, changed.principal = changed.principal, wrong(kept.principal)
    if changed.principal <= 0:
        done = False
    elif scenario.account.layout.conversion:
        # Rule 3 alone: the original amounts differ, and the converted ones still agree.
        done = changed.principal != kept.principal and not scenario.past_tolerance()
    else:
        done = scenario.past_tolerance()
    if not done:
        changed.principal = before
    return done


def _just_past_tolerance(draw: Draw, scenario: Scenario) -> bool:
    account = scenario.account
    tolerance = 0 if account.layout.conversion else account.amount_tolerance
    by_one = draw.percent(account.near.one_unit_past)
    gap = tolerance + (1 if by_one else draw.between(2, 2 * tolerance + 20))
    return scenario.ledger.size.roundness == "exact" and _set_principal(
        draw, scenario, lambda right: right + draw.sign() * gap
    )


def _swapped_digits(draw: Draw, scenario: Scenario) -> bool:
    size = scenario.ledger.size
    return _set_principal(draw, scenario, lambda right: swap_digits(draw, right, size))


def _hundredfold(draw: Draw, scenario: Scenario) -> bool:
    size, mix, like = scenario.ledger.size, scenario.account.amounts, scenario.ledger.principal
    up = size.roundness == "exact" or (size.roundness == "round" and draw.percent(50))
    roundness: Roundness = "round" if size.roundness == "round" else "whole" if up else "exact"
    new_size = Size(roundness, size.digits + (2 if up else -2))
    # The Metropolis rule: as many amounts move down as up, so no size grows more common.
    if draw.below(mix.weight(size, like) or 1) >= mix.weight(new_size, like):
        return False
    changed, kept = scenario.sides(draw)
    changed.principal = kept.principal * 100 if up else kept.principal // 100
    changed.size = new_size
    return True


def _another_amount(draw: Draw, scenario: Scenario) -> bool:
    size, mix, currency = scenario.ledger.size, scenario.account.amounts, scenario.account.currency
    return _set_principal(draw, scenario, lambda _: mix.draw_amount(draw, size, currency))


def _wrong_direction(draw: Draw, scenario: Scenario) -> bool:
    layout = scenario.account.layout
    # A receipt's beneficiary is the account's owner, whom no debit would name.
    if "direction" in scenario.taken or (layout.credit and layout.ledger_name):
        return False
    # Only a refund runs the other way under the ledger's reference.
    if not layout.ledger_format.is_deal:
        if not (scenario.opposite.refund or layout.conversion):
            return False
        scenario.opposite.refund = True
    scenario.move_to(scenario.opposite)
    scenario.taken |= {"slot", "name", "account"}
    return True


def _in_conversion(draw: Draw, scenario: Scenario) -> bool:
    account, near = scenario.account, scenario.account.near
    if account.sister and draw.percent(near.wrong_currency) and _wrong_currency(draw, scenario):
        return True
    return (
        account.layout.entry_original
        and (
            (draw.perhaps(near.original_currency) and _wrong_original_currency(draw, scenario))
            or _swapped_digits(draw, scenario)
            or _just_past_tolerance(draw, scenario)
        )
    ) or _wrong_direction(draw, scenario)


def inject_amount_mismatch(draw: Draw, scenario: Scenario) -> bool:
    """Make the amount, the direction or the currency wrong."""
    if "amount" in scenario.taken:
        return False
    account, hard = scenario.account, scenario.account.difficulty
    near = account.near
    if account.layout.conversion:
        return _in_conversion(draw, scenario)
    if draw.percent(near.wrong_currency // 5) and _wrong_currency(draw, scenario):
        return True
    # Banks settle exactly between themselves, so there a fault near the limit needs no policy.
    just_past = near.past_amount_limit if account.is_company else 0
    ways = Weighted(
        [
            (_just_past_tolerance, just_past * hard),
            (_swapped_digits, near.swapped_digits * HARDEST),
            (_hundredfold, near.hundredfold * HARDEST),
            (_wrong_direction, near.wrong_direction * HARDEST),
            (_another_amount, 30 * (HARDEST - hard) or not near.hundredfold),
        ]
    )
    if ways.pick(draw)(draw, scenario) or any(
        _another_amount(draw, scenario) for _ in range(_TRIES)
    ):
        return True
    # A narrow range of amounts may hold none that is far enough away.
    return _set_principal(draw, scenario, lambda right: 2 * right + account.amount_tolerance)


def _inverted(scenario: Scenario) -> bool:
    """Invert the rate, if the entry has no original amount and the result is of a usual size."""
    account, posting = scenario.account, scenario.ours.payment
    digits, places, _ = account.mid_rate
    if account.layout.entry_original or not 10**places < 2 * digits < 4 * 10**places:
        return False
    posting.inverted = True
    posting.inverted = scenario.past_tolerance()
    return posting.inverted


def inject_fx_error(draw: Draw, scenario: Scenario) -> bool:
    """Convert at a stale rate, or at the inverse of the right one."""
    if "amount" in scenario.taken:
        return False
    account = scenario.account
    near, spread = account.near, account.recipe.spread_ppm
    if draw.percent(near.inverted_rate) and _inverted(scenario):
        return True
    changed, kept = scenario.sides(draw)
    gap, sign = account.fx_tolerance_ppm, draw.sign()
    # Banks settle exactly between themselves, so there a fault near the limit needs no policy.
    if not draw.perhaps(near.just_past_fx_limit, account.difficulty) or not account.is_company:
        gap = draw.between(2 * gap, spread)
    while True:
        # Wrapping round keeps the wrong rate evenly spread over the band of right ones.
        shifted = (kept.spread_ppm or 0) + spread + sign * gap
        changed.spread_ppm = shifted % (2 * spread) - spread
        if scenario.past_tolerance():
            return True
        gap += gap // 50
