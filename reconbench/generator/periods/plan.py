"""Which cases a period has, how large each is, and whom it happens to.

A redraw leaves the plan alone, so it can neither thin out the hard cases nor change the size. Every
case finds its party in the same way, so how often a party recurs says nothing of what befalls it.
"""

from collections.abc import Container, Iterator, Mapping
from typing import NamedTuple

from reconbench.generator.drawing.draw import HARDEST, Draw, Weighted
from reconbench.generator.drawing.vocabulary import Vocabulary
from reconbench.generator.periods.business import Business
from reconbench.generator.periods.case import MONTHLY, CaseType
from reconbench.generator.periods.cases import FAMILIES, transfers
from reconbench.generator.periods.habits import Habit, habits_of
from reconbench.generator.periods.parties import Counterparty, draw_party
from reconbench.generator.periods.party_names import Namer, unlike
from reconbench.generator.recipe import UNIT

_NEWCOMERS = 22
_TRIES = 6
# The most items of a party, by whether it quotes. Unquoted sums must not meet by chance.
_MOST_ITEMS = {True: 60, False: 16}
# So many of an episode's parties are sure to differ from one another by name.
_COMPARED = 6
_ALWAYS_FITS = 12
_CERTAIN = 1000 * HARDEST**2 * UNIT


class Episode(NamedTuple):
    case: CaseType
    size: int
    sign: int
    guests: list[Counterparty]


class _Cast:
    """A party that has appeared often is the likelier to appear again."""

    def __init__(self, draw: Draw, business: Business, vocabulary: Vocabulary) -> None:
        self._draw = draw
        self._business = business
        self._namer = Namer(draw, vocabulary)
        self._appearances: dict[Habit, list[Counterparty]] = {}
        self._count = 0

    def newcomer(self, habit: Habit) -> Counterparty:
        self._count += 1
        return draw_party(self._draw, self._namer, self._business, habit, f"party-{self._count}")

    def loner(self, habit: Habit) -> Counterparty:
        """A namesake's rows would swell its crowd. Loners are planned first, so none has one."""
        party = self.newcomer(habit)
        self._namer.set_apart(party.name)
        return party

    def _candidate(self, habit: Habit, items: int, chosen: Container[Counterparty]) -> Counterparty:
        appearances = self._appearances.get(habit)
        # Rent, or a phone bill, comes once a month.
        if appearances and habit.role != "collector" and not self._draw.percent(_NEWCOMERS):
            for _ in range(_TRIES if chosen else 1):
                party = self._draw.pick(appearances)
                if party not in chosen and party.load + items <= _MOST_ITEMS[habit.quotes]:
                    return party
        return self.newcomer(habit)

    def parties(self, habit: Habit, count: int, items: int) -> list[Counterparty]:
        chosen: dict[Counterparty, None] = {}
        share = items // count
        while len(chosen) < count:
            party = self._candidate(habit, share, chosen)
            if count > _COMPARED or all(unlike(party.name, other.name) for other in chosen):
                chosen[party] = None
        for party in chosen:
            party.load += share
        self._appearances.setdefault(habit, []).extend(chosen)
        return list(chosen)


def _size(draw: Draw, business: Business, case: CaseType, room: int) -> int:
    """0 where there is no room. Only a crowd may take over a small period."""
    largest = room if case.alone else min(room, max(_ALWAYS_FITS, business.items // 6))
    return draw.pick([size for size in case.sizes_for(business) if size <= largest] or [0])


def _turn(case: CaseType) -> tuple[bool, int]:
    """Where room is short, crowds get it first, and then what difficulty brings most of."""
    easy, hard = case.company
    return not case.alone, easy - hard


def _cases(
    draw: Draw, business: Business, weights: Mapping[str, int]
) -> Iterator[tuple[CaseType, int]]:
    """With their sizes, which add up to the period's. Those that come once a month go first."""
    rates = [
        (case, case.rate(business) * weights[family])
        for family in sorted(weights)
        for case in FAMILIES[family]
    ]
    room = business.items
    for case, rate in sorted(rates, key=lambda pair: _turn(pair[0])):
        if rate and case.per_items:
            expected = rate * max(business.items, case.per_items) // case.per_items
            count = (expected + draw.below(_CERTAIN)) // _CERTAIN
            for _ in range(min(count, 1) if case.per_items == MONTHLY else count):
                if not (size := _size(draw, business, case, room)):
                    break
                room -= size
                yield case, size
    everyday = [(case, rate // 1000) for case, rate in rates if not case.per_items]
    mix = Weighted([(transfers.PLAIN, transfers.PLAIN.rate(business) * UNIT // 1000), *everyday])
    while room > 1:
        case = mix.pick(draw)
        if not (size := _size(draw, business, case, room)):
            case, size = transfers.PLAIN, 2
        room -= size
        yield case, size
    if room:
        yield transfers.LAST, 1


def draw_plan(
    draw: Draw, business: Business, vocabulary: Vocabulary, weights: Mapping[str, int]
) -> dict[Counterparty, list[Episode]]:
    cast = _Cast(draw, business, vocabulary)
    plan: dict[Counterparty, list[Episode]] = {}
    for case, size in _cases(draw, business, weights):
        habit = habits_of(business.channel.profile, case.who).pick(draw)
        if case.alone:
            party, guests = cast.loner(habit), []
        else:
            party, *guests = cast.parties(habit, 1 + case.guests(size), size)
        sign = habit.sign or case.who.sign or draw.sign()
        plan.setdefault(party, []).append(Episode(case, size, sign, guests))
    return plan
