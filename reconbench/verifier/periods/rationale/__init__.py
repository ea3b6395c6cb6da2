"""A period's rationales: the grounds of each group and open item, with their values."""

from reconbench.task import PeriodFields, PeriodPolicy
from reconbench.verifier.periods.evidence import Witness
from reconbench.verifier.periods.items import Period
from reconbench.verifier.periods.passes import Passes
from reconbench.verifier.periods.rationale.groups import of_group
from reconbench.verifier.periods.rationale.near_misses import RivalFinder
from reconbench.verifier.periods.rationale.open_items import of_open

__all__ = ["rationales_of"]


def rationales_of(fields: PeriodFields, policy: PeriodPolicy) -> tuple[list[str], list[str]]:
    """Those of the groups and those of the open items, in the order of the answer."""
    passes = Passes(Period(fields, policy, frozenset()))
    witness, near = Witness(passes), RivalFinder(passes)
    return (
        [of_group(match, passes, policy, witness, near) for match in passes.matches],
        [of_open(item, passes, witness, near) for item in passes.open],
    )
