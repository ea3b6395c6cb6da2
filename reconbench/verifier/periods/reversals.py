"""Find the free rows that cancel each other, so that the bank owes nothing for them: `reversal`."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from reconbench.verifier.periods.items import Period, PeriodItem, total
from reconbench.verifier.periods.numbers import (
    LONGEST_NUMBER,
    SHORTEST_REFERENCE,
    KeyFinder,
    marked_numbers,
    plain_numbers,
    runs_of,
    without_dates,
)
from reconbench.verifier.periods.parties import PartyKey, differ
from reconbench.verifier.periods.steps import StepBudget, search_each
from reconbench.verifier.periods.union_find import connected

_STEPS_PER_PAIR = 100

_Rows = list[PeriodItem]


def _key(text: str | None) -> str:
    """Return the joined runs of a reference or an id. A mere word, such as EFT, has no key."""
    key = "".join(runs_of(text or ""))
    return "" if key.isalpha() else key


def _related(rows: _Rows) -> list[tuple[_Rows, _Rows]]:
    """Pair the rows that mention a key with the rows of the opposite amount that have it."""
    having: dict[tuple[int, str], _Rows] = defaultdict(list)
    mentioning: dict[tuple[int, str], _Rows] = defaultdict(list)
    spellable = set()
    for row in rows:
        reference, own_id = _key(row.reference), _key(row.id)
        keys = {
            key for key in (reference, own_id) if SHORTEST_REFERENCE <= len(key) <= LONGEST_NUMBER
        }
        spellable |= keys
        for key in {reference, *keys, *(n.key for n in plain_numbers(row.reference or ""))} - {""}:
            having[row.amount, key].append(row)
    finder = KeyFinder(spellable)
    for row in rows:
        keys = {_key(row.reference)}
        for text in (row.reference or "", row.text):
            keys.update(key for _, key in finder.places(runs_of(text)))
            keys.update(number.key for number in marked_numbers(without_dates(text)))
        for key in keys:
            mentioning[-row.amount, key].append(row)
    return [(them, having[key]) for key, them in mentioning.items() if key in having]


def reversed_rows(period: Period, free: list[PeriodItem]) -> Iterator[_Rows]:
    """Yield each set of rows that links connect and that sums to zero."""
    amounts = {item.amount for item in free if item.is_row and item.amount}
    items = [item for item in free if item.amount in amounts and -item.amount in amounts]
    line_days = defaultdict(list)
    for day, amount in sorted((item.day, item.amount) for item in items if not item.is_row):
        line_days[amount].append(day)

    def alike(rows: _Rows) -> dict[tuple[PartyKey, bool], list[int]]:
        """Sort rows by their party, and by whether a line of their amount is in the window."""
        found = defaultdict(list)
        for row in rows:
            days, (first, last) = line_days[row.amount], period.days_for(row)
            found[row.party, bisect_left(days, first) < bisect_right(days, last)].append(
                row.position
            )
        return found

    def links(sides: tuple[_Rows, _Rows], steps: StepBudget) -> list[list[int]]:
        ours, theirs = map(alike, sides)
        steps.take(_STEPS_PER_PAIR * len(ours) * len(theirs))
        pairs = [
            (a, b) for a, b in product(ours, theirs) if not (differ(a[0], b[0]) or (a[1] and b[1]))
        ]
        return [
            *([ours[a][0], theirs[b][0]] for a, b in pairs),
            *(ours[a] for a in {a for a, _ in pairs}),
            *(theirs[b] for b in {b for _, b in pairs}),
        ]

    related = _related([item for item in items if item.is_row])
    sets = [each for found in search_each(related, links) for each in found or ()]
    for places in connected(sets):
        rows = [period.rows[at] for at in sorted({at for place in places for at in sets[place]})]
        if not total(rows):
            yield rows
