"""The payment that the statement books twice is the ledger's."""

from reconbench.generator.pairs.layout import TaskLayout
from reconbench.generator.pairs.scenario import Scenario
from reconbench.generator.sampling.draw import Draw


def fits(layout: TaskLayout) -> bool:
    return True


def inject(draw: Draw, scenario: Scenario) -> bool:
    if "slot" in scenario.taken:
        return False
    scenario.move_to(scenario.doubled)
    return True
