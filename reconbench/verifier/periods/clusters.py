"""From a pass's candidates to the clusters of its best choices."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from math import comb, prod
from typing import Literal

from reconbench.verifier.periods.best_choices import best_packings, best_pairings
from reconbench.verifier.periods.candidates import Candidates, Lot, Pattern
from reconbench.verifier.periods.items import PeriodItem
from reconbench.verifier.periods.steps import Steps, rationed
from reconbench.verifier.periods.union_find import connected

Outcome = Literal["certain", "interchangeable", "tie", "unsearched"]


@dataclass(slots=True, eq=False)
class Cluster:
    """Candidates of best choices that are joined by what they share, and what becomes of them."""

    outcome: Outcome
    lots: dict[int, Lot]
    patterns: list[Pattern]
    # Candidates that want some of its items, but are in no best choice.
    ruled_out: list[list[Lot]]

    def count(self, pattern: Pattern) -> int:
        """How many candidates a pattern stands for."""
        return prod(comb(self.lots[n].count, taken) for n, taken in Counter(pattern).items())

    def candidates(self, pattern: Pattern, spare: int | None = None) -> Iterator[list[PeriodItem]]:
        """All of them, or those among the first `spare` items more than it takes of each lot."""
        options: list[Iterable[Sequence[PeriodItem]]] = []
        for number, taken in Counter(pattern).items():
            lot = self.lots[number]
            items = lot.items if spare is None else lot.items[: taken + spare]
            options.append([lot.items] if lot.short else combinations(items, taken))
        for choice in product(*options):
            yield [item for items in choice for item in items]


def clusters(found: Candidates, without: frozenset[str]) -> Iterator[Cluster]:
    """Each connected set of candidates is settled apart."""
    lots, sets = found.lots, [*found.patterns, *found.unsearched]

    def cluster(outcome: Outcome, patterns: list[Pattern]) -> Cluster:
        return Cluster(outcome, {n: lots[n] for pattern in patterns for n in pattern}, patterns, [])

    def unsearched(places: list[int]) -> Cluster:
        return Cluster("unsearched", {n: lots[n] for at in places for n in sets[at]}, [], [])

    def search(places: list[int], steps: Steps) -> tuple[list[Pattern], set[int]]:
        patterns = [found.patterns[at] for at in places]
        if all(len(p) == 2 and lots[p[0]].is_row != lots[p[1]].is_row for p in patterns):
            return best_pairings(lots, patterns, steps)
        return best_packings(lots, patterns, steps)

    contested = []
    for places in connected(sets):
        if places[-1] >= len(found.patterns):
            yield unsearched(places)
        elif len(places) == 1 and all(lots[n].count == 1 for n in sets[places[0]]):
            yield cluster("certain", [found.patterns[places[0]]])
        else:
            contested.append(places)

    for places, best in zip(contested, rationed(contested, search), strict=True):
        if best is None:
            yield unsearched(places)
            continue
        viable, unused = best
        patterns = [found.patterns[at] for at in places]
        if len(viable) < len(patterns) and "elimination" in without:
            yield cluster("tie", patterns)
            continue
        made = [cluster("tie", [viable[at] for at in shared]) for shared in connected(viable)]
        home = {number: each for each in made for number in each.lots}
        for pattern in sorted(set(patterns).difference(viable)):
            for each in {home[number] for number in pattern if number in home}:
                each.ruled_out.append([lots[number] for number in pattern])
        for each in made:
            if len(each.patterns) == 1 and each.count(each.patterns[0]) == 1:
                each.outcome = "certain"
            elif unused.isdisjoint(each.lots) and "interchangeable" not in without:
                each.outcome = "interchangeable"
        yield from made
