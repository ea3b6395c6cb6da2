"""Limit every search by a count of steps, so that an answer never depends on the clock.

Each module weighs its own work, so that ten million steps take a second or two.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

# Every search may take this many, more than a sum of six among thirty rows needs with ten fees.
FREE_STEPS = 100_000
# The searches of one owner that need more share this many evenly, and none gets over MOST_STEPS.
SHARED_STEPS = 40_000_000
MOST_STEPS = 10_000_000
# What it costs to ask a party's terms for the amount of some rows.
STEPS_FOR_TERMS = 500

Job = TypeVar("Job")
Found = TypeVar("Found")


class OutOfStepsError(Exception):
    """A search has reached its limit."""


class StepBudget:
    """The steps that one search has left."""

    __slots__ = ("left",)

    def __init__(self, limit: int) -> None:
        self.left = limit

    def take(self, count: int) -> None:
        """Spend some steps, and raise `OutOfStepsError` if that is more than were left."""
        self.left -= count
        if self.left < 0:
            raise OutOfStepsError


def search_each(
    jobs: Sequence[Job],
    search: Callable[[Job, StepBudget], Found],
    owner: Callable[[Job], Hashable] = lambda _: None,
) -> list[Found | None]:
    """Run a search on each job, and return its result, or None where it reached its limit.

    Every job is tried with the free steps. Those that need more are tried again with an even share,
    so the order of the jobs has no effect. Only the jobs of one `owner`, such as a party, share.
    """
    results: list[Found | None] = [None] * len(jobs)

    def attempt(places: Sequence[int], limit: int) -> list[int]:
        failed = []
        for at in places:
            try:
                results[at] = search(jobs[at], StepBudget(limit))
            except OutOfStepsError:
                failed.append(at)
        return failed

    by_owner = defaultdict(list)
    for at in attempt(range(len(jobs)), FREE_STEPS):
        by_owner[owner(jobs[at])].append(at)
    for hard in by_owner.values():
        if (share := min(MOST_STEPS, SHARED_STEPS // len(hard))) > FREE_STEPS:
            attempt(hard, share)
    return results
