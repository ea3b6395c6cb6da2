"""The kinds of party, by what they do and the habits that they keep all month."""

from functools import cache
from typing import NamedTuple

from reconbench.generator.drawing.draw import Weighted

IN, OUT, EITHER = 1, -1, 0


class Habit(NamedTuple):
    """`terms`: plain; pays in bundles; takes a discount; abroad, where banks take fees; or foreign,
    invoiced in its own currency. A nostro's roles are named after their routes."""

    role: str
    sign: int
    quotes: bool
    terms: str


def _habits(role: str, sign: int, **terms: tuple[int, int]) -> dict[Habit, int]:
    """The weights of those who quote references, and of those who don't."""
    return {
        Habit(role, sign, quotes, name): weight
        for name, weights in terms.items()
        for quotes, weight in zip((True, False), weights, strict=True)
    }


_TRADERS = {
    "company": _habits(
        "customer", IN, plain=(30, 10), bundles=(5, 3), discount=(7, 2), abroad=(3, 1)
    )
    | _habits("supplier", OUT, plain=(26, 4), bundles=(4, 1), discount=(5, 1), abroad=(2, 1)),
    "nostro": _habits("fx", EITHER, plain=(20, 9), bundles=(3, 1))
    | _habits("money_market", EITHER, plain=(9, 4))
    | _habits("bank_transfer", EITHER, plain=(16, 9))
    | _habits("securities", EITHER, plain=(7, 4))
    | _habits("cross_border", EITHER, abroad=(13, 5)),
}
# These take part only in the cases that ask for their role.
_OTHERS = (
    _habits("foreign_customer", IN, foreign=(1, 0))
    | _habits("foreign_supplier", OUT, foreign=(1, 0))
    | _habits("collector", OUT, plain=(3, 1))
    | _habits("employee", OUT, plain=(1, 0))
    | _habits("subscriber", IN, plain=(3, 1))
    | _habits("provider", IN, plain=(1, 0))
    | _habits("bank", EITHER, plain=(1, 0))
)


class Who(NamedTuple):
    """The parties that a case can happen to. What is left out may be anything."""

    sign: int = EITHER
    quotes: bool | None = None
    terms: tuple[str, ...] = ()
    roles: tuple[str, ...] = ()
    except_role: str = ""


@cache
def habits_of(profile: str, who: Who) -> Weighted[Habit]:
    return Weighted(
        (habit, weight)
        for habit, weight in (_OTHERS if who.roles else _TRADERS[profile]).items()
        if habit.sign * who.sign >= 0
        and who.quotes in (None, habit.quotes)
        and habit.terms in (who.terms or (habit.terms,))
        and habit.role in (who.roles or (habit.role,))
        and habit.role != who.except_role
    )
