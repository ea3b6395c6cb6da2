"""Everything that can happen in a month, in families that a recipe's [cases] can weigh.

To add a family, write its function in the module of its theme, and put its cases in that module's
`FAMILIES`. The order and the rates of a family's cases decide the bytes of every recipe that gives
it a weight. A family at weight 0 changes nothing.
"""

from reconbench.generator.periods.case import Families
from reconbench.generator.periods.cases import (
    batches,
    differences,
    entry_traps,
    errors,
    number_traps,
    party_traps,
    payments,
    references,
    sums,
    ties,
)

_THEMES = (batches, differences, errors, payments, references, sums, ties)
_TRAPS = (entry_traps, number_traps, party_traps)

FAMILIES: Families = dict(
    sorted(item for theme in (*_THEMES, *_TRAPS) for item in theme.FAMILIES.items())
)
