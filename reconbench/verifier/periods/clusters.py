"""Choose among the candidates of a pass, as "Choosing among candidates" in period-rules.md says.

best_choices.py finds the *viable* candidates, which are those that some best choice has. Viable
candidates that share items form a cluster, and a cluster becomes one group or one tie.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from math import comb, prod
from typing import Literal

from reconbench.verifier.periods.best_choices import BestChoices, best_choices
from reconbench.verifier.periods.candidates import Candidates, EquivalentItems, Pattern
from reconbench.verifier.periods.items import PeriodItem
from reconbench.verifier.periods.steps import StepBudget, search_each
from reconbench.verifier.periods.union_find import connected

# One candidate is in every best choice; every best choice uses all the items; some best choice
# leaves an item out; or a search reached its limit of steps.
Outcome = Literal["certain", "interchangeable", "tie", "unsearched"]


@dataclass(slots=True, eq=False)
class Cluster:
    """Viable candidates that are connected by the items they share, and what becomes of them."""

    outcome: Outcome
    buckets: dict[int, EquivalentItems]
    patterns: list[Pattern]
    # Candidates that want some of its items, but are in no best choice.
    ruled_out: list[list[EquivalentItems]]

    def count(self, pattern: Pattern) -> int:
        """Count the candidates that a pattern stands for."""
        return prod(comb(self.buckets[n].count, taken) for n, taken in Counter(pattern).items())

    def candidates(self, pattern: Pattern, spare: int | None = None) -> Iterator[list[PeriodItem]]:
        """Yield the items of each candidate of a pattern.

        With `spare`, only that many more items of each bucket are used than the pattern takes.
        """
        options: list[Iterable[Sequence[PeriodItem]]] = []
        for number, taken in Counter(pattern).items():
            bucket = self.buckets[number]
            items = bucket.items if spare is None else bucket.items[: taken + spare]
            options.append([bucket.items] if bucket.short_group else combinations(items, taken))
        for choice in product(*options):
            yield [item for items in choice for item in items]


def clusters(found: Candidates, without: frozenset[str]) -> Iterator[Cluster]:
    """Yield the clusters of one pass. Each connected component of candidates is solved apart."""
    buckets, sets = found.buckets, [*found.patterns, *found.unsearched]

    def unsearched(places: list[int]) -> Cluster:
        return Cluster("unsearched", {n: buckets[n] for at in places for n in sets[at]}, [], [])

    def search(places: list[int], steps: StepBudget) -> BestChoices:
        return best_choices(buckets, [found.patterns[at] for at in places], steps)

    contested = []
    for places in connected(sets):
        if places[-1] >= len(found.patterns):  # It touches one of the unsearched sets.
            yield unsearched(places)
        elif len(places) == 1 and all(buckets[n].count == 1 for n in sets[places[0]]):
            yield _cluster("certain", buckets, [found.patterns[places[0]]])
        else:
            contested.append(places)

    for places, best in zip(contested, search_each(contested, search, owner=min), strict=True):
        if best is None:
            yield unsearched(places)
        else:
            yield from _decide(buckets, [found.patterns[at] for at in places], best, without)


def _cluster(outcome: Outcome, buckets: list[EquivalentItems], patterns: list[Pattern]) -> Cluster:
    return Cluster(outcome, {n: buckets[n] for pattern in patterns for n in pattern}, patterns, [])


def _decide(
    buckets: list[EquivalentItems],
    patterns: list[Pattern],
    best: BestChoices,
    without: frozenset[str],
) -> list[Cluster]:
    """Apply `elimination`, `interchangeable` and `tie` to one component."""
    viable, unused = best
    if len(viable) < len(patterns) and "elimination" in without:
        return [_cluster("tie", buckets, patterns)]
    made = [_cluster("tie", buckets, [viable[at] for at in each]) for each in connected(viable)]
    cluster_of = {number: cluster for cluster in made for number in cluster.buckets}
    for pattern in sorted(set(patterns).difference(viable)):
        for cluster in {cluster_of[number] for number in pattern if number in cluster_of}:
            cluster.ruled_out.append([buckets[number] for number in pattern])
    for cluster in made:
        # A viable candidate that overlaps no other could be added to any choice, so all have it.
        if len(cluster.patterns) == 1 and cluster.count(cluster.patterns[0]) == 1:
            cluster.outcome = "certain"
        elif unused.isdisjoint(cluster.buckets) and "interchangeable" not in without:
            cluster.outcome = "interchangeable"
    return made
