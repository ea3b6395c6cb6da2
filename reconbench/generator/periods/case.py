"""How a kind of case describes itself to the plan: its sizes, its rate, and whom it happens to."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cache, partial
from typing import Any, NamedTuple

from reconbench.generator.periods.activity import Planted
from reconbench.generator.periods.business import Business
from reconbench.generator.periods.parties import EITHER, SPECIAL_TYPES, TRADING_TYPES, PartyType
from reconbench.generator.periods.simulator import Items, Simulator
from reconbench.generator.sampling.draw import HARDEST, Weighted

# As `Case.per_items`: never twice in a period, whatever its weight.
MONTHLY = 10**9


class PartyFilter(NamedTuple):
    """The types of party that a case can happen to. A field that is left out allows any value."""

    sign: int = EITHER
    quotes: bool | None = None
    terms: tuple[str, ...] = ()
    roles: tuple[str, ...] = ()
    except_role: str = ""


ANY_PARTY = PartyFilter()


@cache
def party_types(profile: str, wanted: PartyFilter) -> Weighted[PartyType]:
    """Return the profile's types of party that pass the filter, with their weights."""
    return Weighted(
        (each, weight)
        for each, weight in (SPECIAL_TYPES if wanted.roles else TRADING_TYPES[profile]).items()
        if each.sign * wanted.sign >= 0
        and wanted.quotes in (None, each.quotes)
        and (not wanted.terms or each.terms in wanted.terms)
        and (not wanted.roles or each.role in wanted.roles)
        and each.role != wanted.except_role
    )


@dataclass(frozen=True, slots=True, eq=False)
class Case:
    """One thing that can happen in a month, such as an invoice that is paid twice."""

    # It takes a size, and must write exactly that many rows and lines together.
    simulate: Callable[[Simulator, int], None]
    # The sizes to pick from. One that is listed twice is twice as likely.
    sizes: Sequence[int] | Callable[[Business], Sequence[int]]
    party: PartyFilter = ANY_PARTY
    _: KW_ONLY
    # By profile, its rate at difficulty 0 and at 1: a weight among cases, of about 1,000 in all.
    company: tuple[int, int] = (0, 0)
    nostro: tuple[int, int] = (0, 0)
    # A feature that the account must have, as `Channel.features` names them.
    needs: str | None = None
    # How many parties of one type take part, which may depend on the size.
    parties: int | Callable[[int], int] = 1
    # How many more take part that have no row in the ledger. They come last.
    strangers: int = 0
    # Where this is given, the rate is instead a count in a thousand periods of up to so many
    # items. A larger period gets more in proportion.
    per_items: int | None = None
    # Whether the party has no other case in the month.
    alone: bool = False

    def _rates(self, profile: str, features: frozenset[str]) -> tuple[int, int]:
        if self.needs and self.needs not in features:
            return 0, 0
        return self.company if profile == "company" else self.nostro

    def can_happen(self, profile: str, features: frozenset[str], difficulty: int = HARDEST) -> bool:
        """Say whether such an account can have the case, at this difficulty or below."""
        easy, hard = self._rates(profile, features)
        return bool(easy or (hard and difficulty))

    def rate(self, business: Business) -> int:
        """Return the rate times a million. It follows the square of the difficulty."""
        easy, hard = self._rates(business.channel.profile, business.features)
        return easy * HARDEST**2 + (hard - easy) * business.difficulty**2

    def sizes_for(self, business: Business) -> Sequence[int]:
        return self.sizes(business) if callable(self.sizes) else self.sizes

    def party_count(self, size: int) -> int:
        return self.parties(size) if callable(self.parties) else self.parties


# It writes a trap, or else its twin, and returns the items whose outcome is at stake.
_Trap = Callable[[Simulator, bool], Items]


def trap_and_twin(
    clause: str,
    trap: _Trap,
    party: PartyFilter,
    sizes: tuple[int, int] = (2, 2),
    *,
    company: int = 0,
    nostro: int = 0,
    **options: Any,
) -> list[Case]:
    """Return a case that a clause of the rules decides, and a harmless one that looks like it.

    The two are equally common, so their looks say nothing. Their rates rise from 0 to those given.
    """
    return [
        Case(
            partial(_plant, clause, trap, is_trap),
            [size],
            party,
            company=(0, company),
            nostro=(0, nostro),
            **options,
        )
        for is_trap, size in zip((True, False), sizes, strict=True)
    ]


def _plant(clause: str, trap: _Trap, is_trap: bool, sim: Simulator, size: int) -> None:
    sim.activity.planted.append(Planted(clause, is_trap, trap(sim, is_trap)))


# The cases of each family, by the family's key in a recipe's [cases].
Families = dict[str, tuple[Case, ...]]
