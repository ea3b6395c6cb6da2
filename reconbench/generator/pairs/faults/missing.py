"""No statement; a payment that is pending, reversed or only charged for; or no such reference."""

from reconbench.generator.pairs.layout import TaskLayout
from reconbench.generator.pairs.payment import draw_payment
from reconbench.generator.pairs.references import draw_uetr
from reconbench.generator.pairs.scenario import Scenario
from reconbench.generator.sampling.draw import Draw


def fits(layout: TaskLayout) -> bool:
    return True


def inject(draw: Draw, scenario: Scenario) -> bool:
    account = scenario.account
    near = account.near
    if not scenario.paired and draw.percent(near.no_statement):
        scenario.arrived = False
    elif scenario.void and (
        draw.percent(near.void_booking // 3) or draw.perhaps(near.void_booking, account.difficulty)
    ):
        scenario.move_to(scenario.void)
    elif draw.perhaps(2 * near.near_reference, account.difficulty):
        changed, kept = scenario.sides(draw)
        changed.serial = account.references.near(draw, kept.serial)
        changed.uetr = draw_uetr(draw)
    else:
        stranger = draw_payment(draw, account, account.layout.conversion)
        if draw.percent(50):
            scenario.ledger = stranger
        else:
            scenario.ours.payment = stranger
    return True
