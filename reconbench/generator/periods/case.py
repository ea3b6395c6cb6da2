"""How a case describes itself to the plan: when it can happen, how often, and how large it is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from reconbench.generator.drawing.draw import HARDEST
from reconbench.generator.periods.business import Business
from reconbench.generator.periods.habits import Who
from reconbench.generator.periods.story import Story

Rate = tuple[int, int]
NEVER = (0, 0)
ANYONE = Who()
# As `per_items`: never twice in a period, whatever its weight.
MONTHLY = 10**9


def no_guests(size: int) -> int:
    return 0


def one_guest(size: int) -> int:
    return 1


@dataclass(frozen=True, slots=True, eq=False)
class CaseType:
    """`tell` writes exactly as many rows and lines as it is asked to, one of `sizes`."""

    tell: Callable[[Story, int], None]
    sizes: Sequence[int] | Callable[[Business], Sequence[int]]
    # At difficulty 0 and at 1: a weight beside the plain transfer's, of about 1,000 in all.
    company: Rate = NEVER
    nostro: Rate = NEVER
    who: Who = ANYONE
    # Features of the account, as Channel.features names them.
    needs: tuple[str, ...] = ()
    # How many other parties of the same habit take part, by size.
    guests: Callable[[int], int] = no_guests
    # Where given, the rate is instead per thousand periods, or per so many items of a larger one.
    per_items: int | None = None
    # Whether the party has nothing else in the month.
    alone: bool = False

    def rates(self, profile: str) -> Rate:
        return self.company if profile == "company" else self.nostro

    def can_happen(self, profile: str, features: frozenset[str], difficulty: int = HARDEST) -> bool:
        """At this difficulty or below."""
        easy, hard = self.rates(profile)
        return bool(easy or (hard and difficulty)) and features.issuperset(self.needs)

    def rate(self, business: Business) -> int:
        """In millionths. It rises with the square of difficulty, as errors add up over a month."""
        if not business.features.issuperset(self.needs):
            return 0
        easy, hard = self.rates(business.channel.profile)
        return easy * HARDEST**2 + (hard - easy) * business.difficulty**2

    def sizes_for(self, business: Business) -> Sequence[int]:
        return self.sizes(business) if callable(self.sizes) else self.sizes
