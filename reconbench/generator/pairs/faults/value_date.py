"""The value dates differ, or fall on a day when the account's currency does not settle."""

from datetime import date, timedelta

from reconbench.generator.pairs.account import TaskAccount
from reconbench.generator.pairs.layout import TaskLayout
from reconbench.generator.pairs.payment import draw_other_value_day
from reconbench.generator.pairs.scenario import Scenario
from reconbench.generator.sampling.draw import Draw


def fits(layout: TaskLayout) -> bool:
    return True


def _closed_day(draw: Draw, account: TaskAccount) -> date:
    near = [account.booking_date + timedelta(step) for step in range(-7, 8)]
    holidays = [day for day in near if day in account.calendar.closed_days]
    if holidays and draw.percent(80):
        return draw.pick(holidays)
    return draw.pick([day for day in near[3:-3] if not account.calendar.is_open(day)])


def inject(draw: Draw, scenario: Scenario) -> bool:
    if "value_date" in scenario.taken:
        return False
    account = scenario.account
    changed, kept = scenario.sides(draw)
    # A closed day shows from one side, so it would give away a fault stacked above it.
    chance = account.near.closed_day
    if not scenario.faults and (
        draw.percent(chance // 5) or draw.perhaps(chance, account.difficulty)
    ):
        changed.value_date = _closed_day(draw, account)
        if draw.percent(80):
            kept.value_date = changed.value_date
    elif kept.value_date == account.booking_date:
        changed.value_date = draw_other_value_day(draw, account)
    else:
        changed.value_date = account.booking_date
    return True
