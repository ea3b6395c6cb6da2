"""The wrong amount, direction or currency."""

from collections.abc import Callable

from reconbench.generator.pairs.faults.currency import wrong_currency, wrong_original_currency
from reconbench.generator.pairs.layout import TaskLayout
from reconbench.generator.pairs.scenario import Scenario
from reconbench.generator.sampling import amounts
from reconbench.generator.sampling.draw import HARDEST, Draw, Weighted

_TRIES = 200


def fits(layout: TaskLayout) -> bool:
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
    return _set_principal(draw, scenario, lambda right: amounts.swap_digits(draw, right, size))


def _hundredfold(draw: Draw, scenario: Scenario) -> bool:
    size, mix, like = scenario.ledger.size, scenario.account.amounts, scenario.ledger.principal
    up = size.roundness == "exact" or (size.roundness == "round" and draw.percent(50))
    roundness: amounts.Roundness = (
        "round" if size.roundness == "round" else "whole" if up else "exact"
    )
    new_size = amounts.Size(roundness, size.digits + (2 if up else -2))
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
    if account.sister and draw.percent(near.wrong_currency) and wrong_currency(draw, scenario):
        return True
    return (
        account.layout.entry_original
        and (
            (draw.perhaps(near.original_currency) and wrong_original_currency(draw, scenario))
            or _swapped_digits(draw, scenario)
            or _just_past_tolerance(draw, scenario)
        )
    ) or _wrong_direction(draw, scenario)


def inject(draw: Draw, scenario: Scenario) -> bool:
    if "amount" in scenario.taken:
        return False
    account, hard = scenario.account, scenario.account.difficulty
    near = account.near
    if account.layout.conversion:
        return _in_conversion(draw, scenario)
    if draw.percent(near.wrong_currency // 5) and wrong_currency(draw, scenario):
        return True
    # Where no clean task comes near the limit, a fault near it would need no policy.
    just_past = 0 if account.settles_exactly else near.past_amount_limit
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
