"""What all sorts of habit share: how many precedents they need, limits, and series."""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

# The precedents that a payer or a quote must reach, and in which a twist or a wait must show.
FEW = 2
# The precedents that a schedule or terms must reach.
MANY = 5

LIMITS = tuple(
    sorted(
        {10_000}
        | {tens * scale for tens in (*range(10, 100, 10), 15, 25, 75) for scale in (10, 100)}
    )
)
ROUNDEST = frozenset((100, 200, 250, 500, 1000, 2000, 2500, 5000, 10_000))

_LETTERS = re.compile(r"[^\W\d_]+").match

Habit = TypeVar("Habit")


def series_of(reference: str | None) -> str:
    """Return the letters that start a reference, in capitals."""
    found = _LETTERS(reference or "")
    return found[0].upper() if found else ""


def roundest(habits: Sequence[Habit], limit_of: Callable[[Habit], int]) -> list[Habit]:
    """Drop the habits with a less round limit, if one has a roundest. Zero is no limit."""
    if ROUNDEST.isdisjoint(map(limit_of, habits)):
        return list(habits)
    return [habit for habit in habits if limit_of(habit) in ROUNDEST or not limit_of(habit)]
