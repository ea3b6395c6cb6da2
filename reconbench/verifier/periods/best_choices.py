"""Find which candidates are in some best choice, without listing the choices.

A choice is a set of candidates that share no item. It is best if no other covers a strict superset
of its lines and short groups. In general this is set packing, which takes exponential time. Where
every candidate pairs one row with one line or short group, it is bipartite matching, which stays
exact for thousands of items. Where some choice covers every line, full_covers.py is quickest.
"""

from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from reconbench.verifier.periods.candidates import EquivalentItems, Pattern
from reconbench.verifier.periods.full_covers import full_covers
from reconbench.verifier.periods.steps import OutOfStepsError, StepBudget

_SOURCE, _SINK = -1, -2
_STEPS_PER_MOVE = 6


class BestChoices(NamedTuple):
    # The patterns that some best choice has.
    viable: list[Pattern]
    # Buckets of which some best choice leaves an item. Each cluster that has any has one here.
    unused: set[int]


def best_choices(
    buckets: list[EquivalentItems], patterns: list[Pattern], steps: StepBudget
) -> BestChoices:
    """Solve one connected component of patterns."""
    if all(len(p) == 2 and buckets[p[0]].is_row != buckets[p[1]].is_row for p in patterns):
        return _best_matchings(buckets, patterns, steps)
    with suppress(OutOfStepsError):
        if found := full_covers(buckets, patterns, StepBudget(steps.left)):
            return BestChoices(*found)
    return _SetPacking(buckets, patterns, steps).best()


def _best_matchings(
    buckets: list[EquivalentItems], patterns: list[Pattern], steps: StepBudget
) -> BestChoices:
    """Solve one-to-one patterns as a maximum flow from the lines' buckets to the rows'.

    A matching whose lines no other matching covers along with more is a maximum matching, so here
    best by inclusion is best by count. A short group takes the part of a line.
    """
    rows_of: dict[int, list[int]] = defaultdict(list)
    # How many items of each bucket are not matched yet.
    spare = {}
    for one, other in patterns:
        line, row = (other, one) if buckets[one].is_row else (one, other)
        rows_of[line].append(row)
        spare[line], spare[row] = buckets[line].count, buckets[row].count
    # For each row's bucket, how many of its items go to each line's bucket.
    flow: dict[int, dict[int, int]] = {bucket: {} for bucket in spare if bucket not in rows_of}
    exhausted: set[int] = set()
    for line in sorted(rows_of):
        while spare[line] and _augment(line, rows_of, flow, spare, exhausted, steps):
            pass

    # Maximum flows differ by cycles of the residual graph. So a pattern is in some maximum flow if
    # its two buckets are in one strongly connected component of that graph.
    residual: dict[int, list[int]] = {_SOURCE: [], _SINK: []}
    for line, rows in rows_of.items():
        residual[line] = [*rows, _SOURCE] if spare[line] < buckets[line].count else rows
        if spare[line]:
            residual[_SOURCE].append(line)
    for row, lines in flow.items():
        residual[row] = [*lines, _SINK] if spare[row] else list(lines)
        if lines:
            residual[_SINK].append(row)
    cycle = _strong_components(residual)
    viable = [pattern for pattern in patterns if cycle[pattern[0]] == cycle[pattern[1]]]
    return BestChoices(viable, {bucket for bucket, count in spare.items() if count})


def _augment(
    start: int,
    rows_of: dict[int, list[int]],
    flow: dict[int, dict[int, int]],
    spare: dict[int, int],
    exhausted: set[int],
    steps: StepBudget,
) -> bool:
    """Match more of a line's bucket along a shortest augmenting path, if there is one.

    The path moves other lines to other rows where that makes room.
    """
    came_from = {start: start}
    queue = deque([start])
    while queue:
        line = queue.popleft()
        steps.take(len(rows_of[line]))
        for row in rows_of[line]:
            if row in came_from or row in exhausted:
                continue
            came_from[row] = line
            if spare[row]:
                _shift(row, came_from, flow, spare)
                return True
            for other in flow[row]:
                if other not in came_from:
                    came_from[other] = row
                    queue.append(other)
    # No later path can lead through these either.
    exhausted.update(came_from)
    return False


def _shift(
    end: int, came_from: dict[int, int], flow: dict[int, dict[int, int]], spare: dict[int, int]
) -> None:
    """Send as much flow as fits along the path that `_augment` found to the row `end`."""
    path = [end]
    while came_from[path[-1]] != path[-1]:
        path.append(came_from[path[-1]])
    rows, lines = path[0::2], path[1::2]
    undone = list(zip(rows[1:], lines, strict=False))
    count = min(spare[end], spare[lines[-1]], *(flow[row][line] for row, line in undone))
    for row, line in zip(rows, lines, strict=True):
        flow[row][line] = flow[row].get(line, 0) + count
    for row, line in undone:
        flow[row][line] -= count
        if not flow[row][line]:
            del flow[row][line]
    spare[end] -= count
    spare[lines[-1]] -= count


def _strong_components(graph: dict[int, list[int]]) -> dict[int, int]:
    """Map each node to the root of its component, by Kosaraju's algorithm without recursion."""
    finished, seen = [], set()
    sources = defaultdict(list)
    for root in graph:
        if root in seen:
            continue
        seen.add(root)
        stack = [(root, iter(graph[root]))]
        while stack:
            node, onward = stack[-1]
            for following in onward:
                sources[following].append(node)
                if following not in seen:
                    seen.add(following)
                    stack.append((following, iter(graph[following])))
                    break
            else:
                finished.append(stack.pop()[0])
    component: dict[int, int] = {}
    for root in reversed(finished):
        waiting = [root]
        while waiting:
            if (node := waiting.pop()) not in component:
                component[node] = root
                waiting += sources[node]
    return component


class _SetPacking:
    """Solve patterns of any shape by dynamic programming.

    The buckets of lines and short groups are taken in order of date. A *move* either applies a
    pattern to the first that has items left, or gives that bucket up. A *state* is how many items
    each bucket has left, less the rows that no later pattern can use. Choices that reach one state
    are followed only once, so windows that overlap little keep the states few.

    A state is packed into one integer. Each count has a guard bit above it, which a subtraction
    clears if it takes too many. One subtraction so compares all the counts of two states.
    """

    def __init__(
        self, buckets: list[EquivalentItems], patterns: list[Pattern], steps: StepBudget
    ) -> None:
        self._steps = steps
        numbers = {number for pattern in patterns for number in pattern}
        order = sorted(numbers, key=lambda n: (buckets[n].is_row, buckets[n].day, n))
        # Wide states take longer to work on.
        self._weight = 1 + len(order) // 200
        steps.take(_STEPS_PER_MOVE * len(patterns) * self._weight)
        # For each bucket, the mask of its count, and for each bit, its bucket.
        self._field: dict[int, int] = {}
        self._bucket_at: list[int] = []
        one = {}
        # All guard bits, the first state, and the counts of the lines and short groups.
        self._guards = self._start = self._coverable = 0
        for number in order:
            count = buckets[number].count
            one[number] = 1 << len(self._bucket_at)
            self._field[number] = one[number] * ((1 << count.bit_length()) - 1)
            self._bucket_at += [number] * (count.bit_length() + 1)
            self._guards |= one[number] << count.bit_length()
            self._start |= one[number] * count
            if not buckets[number].is_row:
                self._coverable |= self._field[number]
        # Each pattern is tried at the first of its buckets that it covers.
        self._takes: dict[int, dict[int, Pattern]] = defaultdict(dict)
        for pattern in patterns:
            taken = sum([one[number] for number in pattern])
            self._takes[self._first(taken)][taken] = pattern
        # For each bucket, the counts that still matter once all before it have been dealt with.
        self._still_needed = {}
        needed = self._coverable
        for number in reversed(order):
            for other in {n for pattern in self._takes[number].values() for n in pattern}:
                needed |= self._field[other]
            self._still_needed[number] = needed

    def _first(self, counts: int) -> int:
        """Return the first bucket whose count is not zero."""
        return self._bucket_at[(counts & -counts).bit_length() - 1]

    def _moves(self, state: int) -> Iterator[tuple[int, int]]:
        """Yield what each move takes (0 if it gives up), and the state that it leads to."""
        bucket, guards = self._first(state), self._guards
        guarded = state | guards
        possible = [taken for taken in self._takes[bucket] if (guarded - taken) & guards == guards]
        self._steps.take(
            (len(self._takes[bucket]) + _STEPS_PER_MOVE * (len(possible) + 3)) * self._weight
        )
        for taken in (*possible, 0):
            left = state - taken if taken else state & ~self._field[bucket]
            yield taken, left & self._still_needed[self._first(left)] if left else 0

    def _maximal(self, covered: set[int], everything: int) -> set[int]:
        """Keep the sets of counts that no other one contains."""
        if everything in covered:
            return {everything}
        kept: list[int] = []
        guards = self._guards
        for counts in sorted(covered, reverse=True):
            self._steps.take(len(kept) * self._weight)
            if not any((other - counts) & guards == guards for other in kept):
                kept.append(counts | guards)
        return {counts ^ guards for counts in kept}

    def best(self) -> BestChoices:
        """Return the viable patterns, in three sweeps over the states."""
        coverable = self._coverable

        # First, list the states that can be reached.
        moves: dict[int, list[tuple[int, int]]] = {0: []}
        waiting = [self._start]
        while waiting:
            if (state := waiting.pop()) not in moves:
                moves[state] = list(self._moves(state))
                waiting += [following for _, following in moves[state] if following not in moves]

        # Second, find the maximal sets that can be covered from each state. Every move leads to a
        # smaller integer, so ascending order has each state after those that it leads to.
        order = sorted(moves)[1:]
        best = {0: {0}}
        for state in order:
            reachable = [
                (taken & coverable) + rest
                for taken, following in moves[state]
                for rest in best[following]
            ]
            self._steps.take(len(reachable) * self._weight)
            best[state] = self._maximal(set(reachable), state & coverable)

        # Third, follow from the start only the moves that lie on a best choice. `aims` has what
        # such a choice still covers from each state, which is always maximal from there.
        aims: dict[int, set[int]] = defaultdict(set, {self._start: best[self._start]})
        viable, unused = set(), 0
        for state in reversed(order):
            if state not in aims:
                continue
            for taken, following in moves[state]:
                gain = taken & coverable
                if onward := [rest for rest in best[following] if gain + rest in aims[state]]:
                    aims[following].update(onward)
                    unused |= state - taken - following
                    if taken:
                        viable.add(self._takes[self._first(state)][taken])
        left = {bucket for bucket, bits in self._field.items() if bits & unused}
        return BestChoices(sorted(viable), left)
