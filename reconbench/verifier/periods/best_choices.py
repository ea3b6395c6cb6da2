"""The best choices among one-to-one candidates, which are the maximum matchings."""

from collections import defaultdict, deque
from collections.abc import Iterator

from reconbench.verifier.periods.candidates import Lot, Pattern
from reconbench.verifier.periods.steps import Steps

_SOURCE, _SINK = -1, -2


def best_pairings(
    lots: list[Lot], patterns: list[Pattern], steps: Steps
) -> tuple[list[Pattern], set[int]]:
    """The patterns that some best choice has, and the lots of which one of them leaves an item."""
    rows_of: dict[int, list[int]] = defaultdict(list)
    spare = {}
    for one, other in patterns:
        line, row = (other, one) if lots[one].is_row else (one, other)
        rows_of[line].append(row)
        spare[line], spare[row] = lots[line].count, lots[row].count
    # For each row's lot, how many of its items go to each line's lot.
    flow: dict[int, dict[int, int]] = {lot: {} for lot in spare if lot not in rows_of}
    exhausted: set[int] = set()
    for line in sorted(rows_of):
        while spare[line] and _augment(line, rows_of, flow, spare, exhausted, steps):
            pass

    # Maximum flows differ by cycles of the residual graph, so a pattern is in one if it is on one.
    residual: dict[int, list[int]] = {_SOURCE: [], _SINK: []}
    for line, rows in rows_of.items():
        residual[line] = [*rows, _SOURCE] if spare[line] < lots[line].count else rows
        if spare[line]:
            residual[_SOURCE].append(line)
    for row, lines in flow.items():
        residual[row] = [*lines, _SINK] if spare[row] else list(lines)
        if lines:
            residual[_SINK].append(row)
    cycle = _strong_components(residual)
    viable = [pattern for pattern in patterns if cycle[pattern[0]] == cycle[pattern[1]]]
    return viable, {lot for lot, count in spare.items() if count}


def _augment(
    start: int,
    rows_of: dict[int, list[int]],
    flow: dict[int, dict[int, int]],
    spare: dict[int, int],
    exhausted: set[int],
    steps: Steps,
) -> bool:
    """Explain more of a line's lot, moving other lines to other rows where that makes room."""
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
    """Kosaraju's algorithm, without recursion: for each node, one that stands for its component."""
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


_STEPS_PER_MOVE = 6


class _Packing:
    """A state is one integer that holds how many items each lot has left.

    Each count has a guard bit above it, which a subtraction clears if it takes too many.
    """

    def __init__(self, lots: list[Lot], patterns: list[Pattern], steps: Steps) -> None:
        self._steps = steps
        numbers = {number for pattern in patterns for number in pattern}
        order = sorted(numbers, key=lambda n: (lots[n].is_row, lots[n].day, n))
        # Wide states take longer to work on.
        self._weight = 1 + len(order) // 200
        steps.take(_STEPS_PER_MOVE * len(patterns) * self._weight)
        self._field: dict[int, int] = {}
        self._lot_at: list[int] = []
        one = {}
        self._guards = self._start = self._explainable = 0
        for number in order:
            count = lots[number].count
            one[number] = 1 << len(self._lot_at)
            self._field[number] = one[number] * ((1 << count.bit_length()) - 1)
            self._lot_at += [number] * (count.bit_length() + 1)
            self._guards |= one[number] << count.bit_length()
            self._start |= one[number] * count
            if not lots[number].is_row:
                self._explainable |= self._field[number]
        # Each pattern is tried at the first of its lots that it explains.
        self._takes: dict[int, dict[int, Pattern]] = defaultdict(dict)
        for pattern in patterns:
            taken = sum([one[number] for number in pattern])
            self._takes[self._first(taken)][taken] = pattern
        self._still_needed = {}
        needed = self._explainable
        for number in reversed(order):
            for other in {n for pattern in self._takes[number].values() for n in pattern}:
                needed |= self._field[other]
            self._still_needed[number] = needed

    def _first(self, counts: int) -> int:
        return self._lot_at[(counts & -counts).bit_length() - 1]

    def _moves(self, state: int) -> Iterator[tuple[int, int]]:
        """What each move takes (0 if it gives up), and the state that it leads to."""
        lot, guards = self._first(state), self._guards
        guarded = state | guards
        possible = [taken for taken in self._takes[lot] if (guarded - taken) & guards == guards]
        self._steps.take(
            (len(self._takes[lot]) + _STEPS_PER_MOVE * (len(possible) + 3)) * self._weight
        )
        for taken in (*possible, 0):
            left = state - taken if taken else state & ~self._field[lot]
            yield taken, left & self._still_needed[self._first(left)] if left else 0

    def _maximal(self, explained: set[int], everything: int) -> set[int]:
        if everything in explained:
            return {everything}
        kept: list[int] = []
        guards = self._guards
        for counts in sorted(explained, reverse=True):
            self._steps.take(len(kept) * self._weight)
            if not any((other - counts) & guards == guards for other in kept):
                kept.append(counts | guards)
        return {counts ^ guards for counts in kept}

    def best(self) -> tuple[list[Pattern], set[int]]:
        explainable = self._explainable
        moves: dict[int, list[tuple[int, int]]] = {0: []}
        waiting = [self._start]
        while waiting:
            if (state := waiting.pop()) not in moves:
                moves[state] = list(self._moves(state))
                waiting += [following for _, following in moves[state] if following not in moves]

        # Every move leads to a smaller state. What can be explained from each, at best?
        order = sorted(moves)[1:]
        best = {0: {0}}
        for state in order:
            reachable = [
                (taken & explainable) + rest
                for taken, following in moves[state]
                for rest in best[following]
            ]
            self._steps.take(len(reachable) * self._weight)
            best[state] = self._maximal(set(reachable), state & explainable)

        # The end of a best choice is the best from where it starts.
        aims: dict[int, set[int]] = defaultdict(set, {self._start: best[self._start]})
        viable, unused = set(), 0
        for state in reversed(order):
            for taken, following in moves[state] if state in aims else ():
                gain = taken & explainable
                if onward := [rest for rest in best[following] if gain + rest in aims[state]]:
                    aims[following].update(onward)
                    unused |= state - taken - following
                    if taken:
                        viable.add(self._takes[self._first(state)][taken])
        return sorted(viable), {lot for lot, bits in self._field.items() if bits & unused}


def best_packings(
    lots: list[Lot], patterns: list[Pattern], steps: Steps
) -> tuple[list[Pattern], set[int]]:
    """The patterns that some best choice has, and the lots of which one of them leaves an item."""
    return _Packing(lots, patterns, steps).best()
