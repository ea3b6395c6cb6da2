"""Decides which cases a period has, how large each is, and which parties it happens to.

A redraw keeps the cases, so it can neither thin out the hard ones nor change the size. Every
case finds its party in the same way, so how often a party recurs says nothing about its cases.
"""

from collections import deque
from collections.abc import Container, Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from reconbench.generator.periods.activity import Activity
from reconbench.generator.periods.business import Business
from reconbench.generator.periods.case import MONTHLY, Case, party_types
from reconbench.generator.periods.cases import FAMILIES
from reconbench.generator.periods.cases.payments import LAST_ITEM, PLAIN_TRANSFER
from reconbench.generator.periods.month import Month
from reconbench.generator.periods.parties import IN, Party, PartyType, draw_party
from reconbench.generator.periods.party_names import UniqueNames, never_agree
from reconbench.generator.periods.recipe import PeriodRecipe
from reconbench.generator.periods.regulars import draw_regulars
from reconbench.generator.periods.simulator import Simulator
from reconbench.generator.periods.unique_numbers import UniqueNumbers
from reconbench.generator.recipe_keys import UNIT
from reconbench.generator.sampling.draw import HARDEST, Draw, Weighted
from reconbench.generator.sampling.vocabulary import Vocabulary

_NEW_PARTY_PERCENT = 22
_TRIES = 6
# The most items of a party, by whether it quotes. Unquoted sums must not meet by chance.
_MOST_ITEMS = {True: 60, False: 16}
# In a case of up to so many parties, no two have names that could be taken for each other.
_MOST_COMPARED = 6
# A case takes at most a sixth of a period, or this many items if that is more.
_ALWAYS_FITS = 12
# The product of a rate and a recipe's weight that stands for one case in each period.
_ONE_A_PERIOD = 1000 * HARDEST**2 * UNIT
# The search for a rate of exceptions ends after so many tries, as some mixes can't reach it.
_MOST_SWAPS_AN_ITEM = 20

# Of the cases of settled months that leave items open, so many in a hundred still do at the close.
_STILL_OPEN_PERCENT = 25
_FACTOR = PartyType("factor", IN, True, "plain")
_REGULARS_A_FACTOR = 12

_Sized = tuple[Case, int]


class PlannedCase(NamedTuple):
    """One occurrence of a case, with its direction and the other parties in it."""

    case: Case
    size: int
    sign: int
    others: list[Party]
    month: Month

    def run(self, sim: Simulator) -> None:
        sim.sign, sim.others, sim.month = self.sign, self.others, self.month
        if self.month is sim.business.month:
            self.case.simulate(sim, self.size)
            return
        activity, sim.activity = sim.activity, Activity()
        self.case.simulate(sim, self.size)
        activity.add_earlier(sim.activity, stays_open=sim.draw.percent(_STILL_OPEN_PERCENT))
        sim.activity = activity


def draw_plan(
    key: str,
    business: Business,
    vocabulary: Vocabulary,
    recipe: PeriodRecipe,
    regular_items: int,
    redraws: Mapping[str, int],
) -> dict[Party, list[PlannedCase]]:
    """Return each party's cases. Those of a party that the gate refused go to new parties."""
    draw = Draw(f"{key}|plan", 1024)
    rates = [
        (case, case.rate(business) * weight)
        for family, weight in sorted(recipe.cases.items())
        for case in FAMILIES[family]
    ]
    everyday = [(case, rate // 1000) for case, rate in rates if not case.per_items]
    mix = Weighted([(PLAIN_TRANSFER, PLAIN_TRANSFER.rate(business) * UNIT // 1000), *everyday])
    picker = _PartyPicker(draw, business, vocabulary)
    plan: dict[Party, list[PlannedCase]] = {}
    for at, regular in enumerate(list(draw_regulars(draw, business, regular_items))):
        if at % _REGULARS_A_FACTOR == 0:
            factor = picker.isolated_party(_FACTOR)
        party, planned = picker.cast(regular.case, regular.size, business.month)
        plan[party] = [planned._replace(others=[*planned.others, factor])]
    for month in business.months:
        cases = list(_draw_cases(draw, business, rates, mix))
        if (rate := recipe.exception_rate) is not None:
            cases = _at_exception_rate(draw, business, vocabulary, cases, mix, rate)
        for case, size in cases:
            party, planned = picker.cast(case, size, month)
            plan.setdefault(party, []).append(planned)
    for party in [party for party in plan if party.key in redraws]:
        again = Draw(f"{key}|{party.key}|{redraws[party.key]}|parties")
        new, planned_again = picker.recast(again, party, plan.pop(party))
        plan[new] = planned_again
    return plan


def _draw_cases(
    draw: Draw, business: Business, rates: list[tuple[Case, int]], mix: Weighted[Case]
) -> Iterator[_Sized]:
    """Yield the cases that are counted by the period, and fill the rest of it from the mix."""
    room = business.items
    counted = [(case, rate, case.per_items) for case, rate in rates if rate and case.per_items]
    for case, rate, per_items in sorted(counted, key=lambda each: _priority(each[0])):
        expected = rate * max(business.items, per_items) // per_items
        count = (expected + draw.below(_ONE_A_PERIOD)) // _ONE_A_PERIOD
        for _ in range(min(count, 1) if per_items == MONTHLY else count):
            if not (size := _draw_size(draw, business, case, room)):
                break
            room -= size
            yield case, size
    while room > 1:
        case = mix.pick(draw)
        if not (size := _draw_size(draw, business, case, room)):
            case, size = PLAIN_TRANSFER, 2
        room -= size
        yield case, size
    if room:
        yield LAST_ITEM, 1


def _at_exception_rate(
    draw: Draw,
    business: Business,
    vocabulary: Vocabulary,
    cases: list[_Sized],
    mix: Weighted[Case],
    rate: int,
) -> list[_Sized]:
    """Swap cases for others of the mix, until flagged groups and open items have this share."""
    scratch = replace(business, numbers=UniqueNumbers(business.month.days[0]))
    picker = _PartyPicker(draw, scratch, vocabulary)

    @cache
    def excess(case: Case, size: int) -> int:
        """Try a case, and return how many exceptions it has beyond its share, in millionths."""
        party, planned = picker.cast(case, size, scratch.month)
        activity = Activity()
        planned.run(Simulator(draw, scratch, party, activity))
        clean = sum(not match.flags for match in activity.matches)
        every = len(activity.matches) + len(activity.open_rows) + len(activity.open_lines)
        return (every - clean) * UNIT - every * rate

    def filling(room: int) -> int:
        return room // 2 * excess(PLAIN_TRANSFER, 2) + room % 2 * excess(LAST_ITEM, 1)

    # The cases by whether they raise the share, and the items that swaps have left free.
    queues: tuple[deque[_Sized], ...] = (deque(), deque())
    for one in draw.shuffled(cases):
        queues[excess(*one) > 0].append(one)
    total, room = sum(excess(*one) for one in cases), 0
    for _ in range(_MOST_SWAPS_AN_ITEM * business.items):
        gap = total + filling(room)
        if abs(gap) <= UNIT // 2:
            break
        case = mix.pick(draw)
        size = _draw_size(draw, business, case, business.items)
        if not size or (excess(case, size) > 0) == (gap > 0):
            continue
        while room < size and queues[gap > 0]:
            gone = queues[gap > 0].popleft()
            total, room = total - excess(*gone), room + gone[1]
        if size <= room:
            queues[gap <= 0].append((case, size))
            total, room = total + excess(case, size), room - size
    kept = [*queues[0], *queues[1], *[(PLAIN_TRANSFER, 2)] * (room // 2)]
    kept += [(LAST_ITEM, 1)] * (room % 2)
    return sorted(draw.shuffled(kept), key=lambda one: not one[0].alone)


def _priority(case: Case) -> tuple[bool, int]:
    """Give scarce room to crowds first, and then to the cases that difficulty brings most of."""
    easy, hard = case.company
    return not case.alone, easy - hard


def _draw_size(draw: Draw, business: Business, case: Case, room: int) -> int:
    """Return a size that fits, or 0. Only a crowd may take over a small period."""
    largest = room if case.alone else min(room, max(_ALWAYS_FITS, business.items // 6))
    return draw.pick([size for size in case.sizes_for(business) if size <= largest] or [0])


class _PartyPicker:
    """Finds parties for cases. A party that has appeared often is the likelier to appear again."""

    def __init__(self, draw: Draw, business: Business, vocabulary: Vocabulary) -> None:
        self._draw = draw
        self._business = business
        self._names = UniqueNames(draw, vocabulary)
        self._appearances: dict[PartyType, list[Party]] = {}
        self._count = 0

    def cast(self, case: Case, size: int, month: Month) -> tuple[Party, PlannedCase]:
        """Return a case's main party, and the case with its direction and its other parties."""
        party_type = party_types(self._business.channel.profile, case.party).pick(self._draw)
        if case.alone:
            party, others = self.isolated_party(party_type), []
        else:
            party, *others = self._parties(party_type, case.party_count(size), size)
        others += [self._new_party(party_type) for _ in range(case.strangers)]
        sign = party_type.sign or case.party.sign or self._draw.sign()
        return party, PlannedCase(case, size, sign, others, month)

    def recast(
        self, draw: Draw, party: Party, cases: list[PlannedCase]
    ) -> tuple[Party, list[PlannedCase]]:
        """Return the same cases with new parties, since a name can be why the gate refused them."""
        self._draw = self._names.draw = draw
        new = draw_party(draw, self._names, self._business, party.type, party.key)
        return new, [
            case._replace(others=[self._new_party(other.type) for other in case.others])
            for case in cases
        ]

    def _parties(self, party_type: PartyType, count: int, items: int) -> list[Party]:
        """Return `count` different parties, which share so many items."""
        chosen: dict[Party, None] = {}
        share = items // count
        while len(chosen) < count:
            party = self._candidate(party_type, share, chosen)
            if (
                not chosen
                or count > _MOST_COMPARED
                or all(never_agree(party.name, other.name) for other in chosen)
            ):
                chosen[party] = None
                party.item_count += share
        self._appearances.setdefault(party_type, []).extend(chosen)
        return list(chosen)

    def isolated_party(self, party_type: PartyType) -> Party:
        """Return a new party that will have no namesake, whose rows would swell its crowd.

        Isolated parties are planned first, so only later names need to be checked.
        """
        party = self._new_party(party_type)
        self._names.set_apart(party.name)
        return party

    def _candidate(self, party_type: PartyType, items: int, chosen: Container[Party]) -> Party:
        draw, appearances = self._draw, self._appearances.get(party_type)
        # Rent, or a phone bill, is collected once a month.
        if appearances and party_type.role != "collector" and not draw.percent(_NEW_PARTY_PERCENT):
            most = _MOST_ITEMS[party_type.quotes]
            for _ in range(_TRIES if chosen else 1):
                party = draw.pick(appearances)
                if party not in chosen and party.item_count + items <= most:
                    return party
        return self._new_party(party_type)

    def _new_party(self, party_type: PartyType) -> Party:
        self._count += 1
        key = f"party-{self._count}"
        return draw_party(self._draw, self._names, self._business, party_type, key)
