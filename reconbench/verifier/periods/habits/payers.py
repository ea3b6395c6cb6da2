"""Learn who pays for each party, such as a parent or a factor: the clause `payer`."""

from collections import Counter, defaultdict
from itertools import takewhile
from typing import NamedTuple

from reconbench.verifier.periods.habits.catalogue import FEW
from reconbench.verifier.periods.habits.precedents import (
    Direction,
    Identity,
    Precedent,
    runs_in,
    sign_of,
)
from reconbench.verifier.periods.items import Period, PeriodItem


class Payer(NamedTuple):
    # The precedents that it reaches, the latest first.
    reached: list[Precedent]
    # The party's number, if the payer has several parties. Equally long ones are all needed.
    numbers: frozenset[str]


def payer_of(line: PeriodItem) -> Identity:
    account = line.party.account
    return ("", account) if account else (line.party.name.upper(), "")


class Payers:
    """The payers of a history. Those of no line in the period are never looked into."""

    def __init__(self, period: Period, precedents: dict[Direction, list[Precedent]]) -> None:
        self._period = period
        self._precedents = precedents
        # For each payer, its lines for each party, the latest first.
        self._lines: dict[Identity, dict[Direction, list[PeriodItem]]] = defaultdict(dict)
        for direction, its in precedents.items():
            for each in its:
                self._lines[payer_of(each.line)].setdefault(direction, []).append(each.line)
        self._lines.pop(("", ""), None)
        self._learned: dict[Direction, Payer] = {}
        # For each payer, its parties by one of their numbers, or by "" if they need none.
        self._by_number: dict[Identity, dict[str, list[Direction]]] = {}

    def of_party(self, direction: Direction) -> Payer | None:
        self._parties_of(payer_of(self._precedents[direction][0].line))
        return self._learned.get(direction)

    def paid_for(self, line: PeriodItem) -> list[Direction]:
        """Return the parties whose payer this line is of."""
        payers = {payer_of(line), (line.party.name.upper(), "")} & self._lines.keys()
        if not payers:
            return []
        numbers = self._numbers(line)
        return sorted(
            direction
            for payer in payers
            for number in ("", *numbers)
            for direction in self._parties_of(payer).get(number, ())
            if direction[1] == sign_of(line) and self._learned[direction].numbers <= numbers
        )

    def _numbers(self, line: PeriodItem) -> set[str]:
        return {run for runs in runs_in(line, self._period) for run in runs if run.isdecimal()}

    def _shared_numbers(self, lines: list[PeriodItem]) -> set[str]:
        return set.intersection(*map(self._numbers, lines)) if len(lines) >= FEW else set()

    def _parties_of(self, payer: Identity) -> dict[str, list[Direction]]:
        if payer in self._by_number:
            return self._by_number[payer]
        found = self._by_number[payer] = {}
        lines = self._lines.get(payer, {})
        latest: dict[Identity, set[str]] = defaultdict(set)
        for (identity, _), its in lines.items():
            latest[identity] |= self._shared_numbers(its[:FEW])
        holders = Counter(number for numbers in latest.values() for number in numbers)
        for direction in lines:
            precedents = self._precedents[direction]
            reached = [*takewhile(lambda each: payer_of(each.line) == payer, precedents)]
            if len(reached) < FEW:
                continue
            numbers: frozenset[str] = frozenset()
            if len(latest) > 1:
                shared = self._shared_numbers([each.line for each in reached])
                if not (own := [number for number in shared if holders[number] == 1]):
                    continue
                longest = max(map(len, own))
                numbers = frozenset(number for number in own if len(number) == longest)
            self._learned[direction] = Payer(reached, numbers)
            found.setdefault(min(numbers, default=""), []).append(direction)
        return found
