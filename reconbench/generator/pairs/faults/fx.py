"""A conversion at a stale rate, or at the inverse of the right one."""

from reconbench.generator.pairs.layout import TaskLayout
from reconbench.generator.pairs.scenario import Scenario
from reconbench.generator.sampling.draw import Draw


def fits(layout: TaskLayout) -> bool:
    return layout.conversion


def _inverted(scenario: Scenario) -> bool:
    """Only where the entry states no original amount, and the result is of a usual size."""
    account, posting = scenario.account, scenario.ours.payment
    digits, places, _ = account.mid_rate
    if account.layout.entry_original or not 10**places < 2 * digits < 4 * 10**places:
        return False
    posting.inverted = True
    posting.inverted = scenario.past_tolerance()
    return posting.inverted


def inject(draw: Draw, scenario: Scenario) -> bool:
    if "amount" in scenario.taken:
        return False
    account = scenario.account
    near, spread = account.near, account.recipe.spread_ppm
    if draw.percent(near.inverted_rate) and _inverted(scenario):
        return True
    changed, kept = scenario.sides(draw)
    gap, sign = account.fx_tolerance_ppm, draw.sign()
    # Where no clean task comes near the limit, a fault near it would need no policy.
    if not draw.perhaps(near.just_past_fx_limit, account.difficulty) or account.settles_exactly:
        gap = draw.between(2 * gap, spread)
    while True:
        # Wrapping round keeps the wrong rate evenly spread over the band of right ones.
        shifted = (kept.spread_ppm or 0) + spread + sign * gap
        changed.spread_ppm = shifted % (2 * spread) - spread
        if scenario.past_tolerance():
            return True
        gap += gap // 50
