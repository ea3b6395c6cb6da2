"""One module per exception.

Each change that a fault makes leaves the changed side's distribution as it was: the wrong value
could as well have been drawn as a right one. docs/generator.md gives the reasoning.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import Protocol

from reconbench import taxonomy
from reconbench.generator.pairs.faults import (
    amount,
    beneficiary,
    corruption,
    counterparty,
    duplicate,
    fx,
    missing,
    partial,
    value_date,
)
from reconbench.generator.pairs.layout import TaskLayout
from reconbench.generator.pairs.scenario import Scenario
from reconbench.generator.sampling.draw import Draw


class Fault(Protocol):
    def fits(self, layout: TaskLayout) -> bool:
        """Whether a clean task of this layout can always take the fault."""

    def inject(self, draw: Draw, scenario: Scenario) -> bool:
        """False, with nothing changed, when earlier faults have left no room."""


# In the order of the rules.
FAULTS: dict[str, Fault] = {
    taxonomy.MISSING_MESSAGE: missing,
    taxonomy.FIELD_CORRUPTION: corruption,
    taxonomy.AMOUNT_MISMATCH: amount,
    taxonomy.FX_CONVERSION_ERROR: fx,
    taxonomy.DUPLICATE: duplicate,
    taxonomy.BENEFICIARY_MISMATCH: beneficiary,
    taxonomy.COUNTERPARTY_MISMATCH: counterparty,
    taxonomy.PARTIAL_MATCH: partial,
    taxonomy.VALUE_DATE_MISMATCH: value_date,
}

_STACKING_PERCENT = (60, 25)


def _inject_first_possible(draw: Draw, scenario: Scenario, labels: Iterable[str]) -> bool:
    for label in labels:
        if FAULTS[label].fits(scenario.account.layout) and FAULTS[label].inject(draw, scenario):
            scenario.faults.append(label)
            if scenario.implied:
                scenario.faults.append(scenario.implied)
                scenario.implied = ""
            return True
    return False


def _stackable(draw: Draw, scenario: Scenario, allowed: Collection[str]) -> Sequence[str]:
    last = scenario.faults[-1]
    if scenario.faults[0] == taxonomy.MISSING_MESSAGE:
        # Corruption shows from one side, so it only joins a null statement, which shows too.
        stacks = not scenario.arrived and last == taxonomy.MISSING_MESSAGE
        return [taxonomy.FIELD_CORRUPTION] if stacks else []
    labels = [label for label in FAULTS if label in allowed]
    later = labels[labels.index(last) + 1 :]
    # Favouring the next rule makes the order of each neighbouring pair decide some labels.
    return later if draw.percent(60) else draw.shuffled(later)


def inject_faults(draw: Draw, scenario: Scenario, label: str, allowed: Collection[str]) -> None:
    """Inject `label`, and perhaps `allowed` faults of later rules under it."""
    scenario.stackable = () if scenario.paired else allowed
    _inject_first_possible(draw, scenario, [label])
    for percent in () if scenario.paired else _STACKING_PERCENT:
        if not draw.perhaps(percent, scenario.account.difficulty):
            return
        candidates = [later for later in _stackable(draw, scenario, allowed) if later in allowed]
        if not _inject_first_possible(draw, scenario, candidates):
            return
