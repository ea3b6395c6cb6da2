"""A waterfall of rules, as accounting products have. A match is never given back.

Among like items a rule takes the oldest. Where it finds two unlike matches, it leaves their items
to a person; it does not search for the choice that explains the most.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import combinations, islice
from typing import NamedTuple

from reconbench.kinds.period.scoring.baselines.books import (
    BookItem,
    Books,
    Closing,
    ItemsByKey,
    by_age,
    from_fields,
    link,
)
from reconbench.kinds.period.scoring.baselines.flags import (
    balances,
    difference,
    flags_of,
    shortfall,
)
from reconbench.kinds.period.scoring.baselines.parties import NOBODY, PartyIndex, agree
from reconbench.kinds.period.scoring.baselines.references import groups_by_reference

MOST_PARTS = 6
MOST_TO_CHOOSE_FROM = 30
# These only rank the rules.
_SURE = {"reference": 0.99, "party": 0.9, "allowance": 0.8, "amount": 0.7, "oldest": 0.5}


class _Wanted(NamedTuple):
    """The total that rows, or lines, must add to a group. `net`: after discounts."""

    rows: bool
    total: int
    net: bool = False


class _Waterfall:
    def __init__(self, books: Books) -> None:
        self._books = books
        self._groups = [(group, _SURE["reference"]) for group in groups_by_reference(books)]
        self._taken = {item for group, _ in self._groups for item in group}
        self._tied: set[BookItem] = set()
        free = self._free_items()
        self._index = ItemsByKey(free, _keys)
        self._parties = PartyIndex(item.party for item in free)

    def _free_items(self) -> list[BookItem]:
        every = (*self._books.lines, *self._books.rows)
        return [
            one
            for one in every
            if one not in self._taken and one.type not in ("converted", "unpriced")
        ]

    def run(self) -> Closing:
        for rule in ("party", "allowance"):
            for most in (1, min(self._books.max_parts, MOST_PARTS)):
                self._match_within_parties(rule, most)
        self._match_amounts()
        books, placed = self._books, self._taken | self._tied
        return {
            "groups": [
                {**link(group), "flags": flags_of(group, books), "confidence": confidence}
                for group, confidence in self._groups
            ],
            "open": books.left_open(
                one for one in (*books.rows, *books.lines) if one not in placed
            ),
        }

    def _take(self, items: Sequence[BookItem]) -> None:
        for item in items:
            self._taken.add(item)
            self._index.take(item)

    def _match_within_parties(self, rule: str, most: int) -> None:
        """A remittance that lists only some invoices is completed first, and then free items."""
        for at, (group, _) in enumerate(self._groups):
            is_short = difference(group) and shortfall(group, self._books) == "AMOUNT_MISMATCH"
            if is_short and (found := self._completion(group, rule, most)):
                self._take(found[0])
                self._groups[at] = ([*group, *found[0]], found[1])
        for item in self._free_items():
            if item not in self._taken and (found := self._completion([item], rule, most)):
                self._take([item, *found[0]])
                self._groups.append(([item, *found[0]], found[1]))

    def _completion(
        self, group: Sequence[BookItem], rule: str, most: int
    ) -> tuple[Sequence[BookItem], float] | None:
        """The first items that make a group balance, and how sure that is."""
        if not self._tied.isdisjoint(group):
            return None
        options = (
            parts
            for wanted in self._wanted(group, rule)
            for parts in self._adding_up(group, wanted, most)
            if balances([*group, *parts], self._books)
        )
        return self._choice(group, list(islice(options, 2)), rule)

    def _choice(
        self, group: Sequence[BookItem], options: Sequence[Sequence[BookItem]], rule: str
    ) -> tuple[Sequence[BookItem], float] | None:
        if len(options) < 2 or set(options[0]) == set(options[1]):
            return (options[0], _SURE[rule]) if options else None
        if _are_alike(*options):
            return options[0], _SURE["oldest"]
        self._tied.update(group, *options)
        return None

    def _wanted(self, group: Sequence[BookItem], rule: str) -> Iterator[_Wanted]:
        gap = difference(group)
        discounts = sum(item.amount - item.net for item in group)
        for rows in {not item.is_row: None for item in group}:
            sign = 1 if rows else -1
            if rule == "party":
                yield _Wanted(rows, sign * gap)
                continue
            if rows or discounts:
                yield _Wanted(rows, sign * (gap + discounts), net=rows)
            yield from (_Wanted(rows, sign * (gap + fee)) for fee in self._books.fees)

    def _adding_up(
        self, group: Sequence[BookItem], wanted: _Wanted, most: int
    ) -> Iterator[Sequence[BookItem]]:
        if most == 1:
            return (
                [item] for item in self._eligible(group, wanted.rows, (wanted.net, wanted.total), 2)
            )
        items = self._eligible(group, wanted.rows, None, MOST_TO_CHOOSE_FROM + 1)
        values = [item.net if wanted.net else item.amount for item in items]
        has_no_discount = wanted.net and all(one.net == one.amount for one in (*group, *items))
        if len(items) > MOST_TO_CHOOSE_FROM or has_no_discount:
            return iter(())
        return ([items[at] for at in places] for places in _sums(values, wanted.total, most))

    def _eligible(
        self, group: Sequence[BookItem], rows: bool, amount: Hashable, limit: int
    ) -> list[BookItem]:
        """The oldest free items of the group's parties in its windows, of one amount or any."""
        found: dict[BookItem, None] = {}
        others = {
            (one.party, self._books.window_of(one)): None for one in group if one.is_row != rows
        }
        for own, window in others:
            for party in self._parties.agreeing(own):
                items = self._index.between((rows, party, amount), *window)
                found.update(dict.fromkeys(islice(items, limit)))
        return sorted(found, key=by_age)[:limit]

    def _match_amounts(self) -> None:
        """Equal amounts, where one side names nobody, if the runner-up has another partner."""
        for line in self._books.lines:
            if line in self._taken or line in self._tied:
                continue
            if not (rows := self._of_equal_amount(line)):
                continue
            rival_rows = [] if _are_alike(rows[:1], rows[-1:]) else rows[1:]
            rival_lines = [one for one in self._of_equal_amount(rows[0]) if one is not line]
            rivals = rival_rows + rival_lines
            if any(len(self._of_equal_amount(one)) == 1 for one in rivals):
                self._tied.update([line, *rows, *rivals])
                continue
            self._take([line, rows[0]])
            self._groups.append(
                ([line, rows[0]], _SURE["oldest" if rivals or rows[1:] else "amount"])
            )

    def _of_equal_amount(self, item: BookItem) -> list[BookItem]:
        takes_anyone = item.party == NOBODY and not item.is_banks_own
        key = (not item.is_row, None if takes_anyone else NOBODY, (False, item.amount))
        found = self._index.between(key, *self._books.window_of(item))
        is_named = item.party != NOBODY
        return list(islice((one for one in found if not (is_named and one.is_banks_own)), 2))


def _are_alike(some: Sequence[BookItem], others: Sequence[BookItem]) -> bool:
    if sorted(one.amount for one in some) != sorted(one.amount for one in others):
        return False
    return some[0].party == others[0].party or agree(some[0].party, others[0].party)


def _keys(item: BookItem) -> list[Hashable]:
    """(side, party or any, (after discount, amount) or any)."""
    side, party, amount = item.is_row, item.party, (False, item.amount)
    return [
        (side, party, None),
        (side, party, amount),
        (side, party, (True, item.net)),
        (side, None, amount),
    ]


def _sums(values: Sequence[int], total: int, most: int) -> Iterator[tuple[int, ...]]:
    """The places of two or more values that add up to `total`, the fewest and oldest first."""
    if not sum(min(one, 0) for one in values) <= total <= sum(max(one, 0) for one in values):
        return
    places = range(len(values))
    for size in range(2, min(most, len(values)) + 1):
        # The later half is looked up, so that six of thirty take 8,000 steps and not 600,000.
        half = size // 2
        ends = defaultdict(list)
        for end, part in zip(combinations(places, half), combinations(values, half), strict=True):
            ends[sum(part)].append(end)
        starts = zip(
            combinations(places, size - half), combinations(values, size - half), strict=True
        )
        for start, part in starts:
            yield from (
                start + end for end in ends.get(total - sum(part), ()) if end[0] > start[-1]
            )


BASELINE = from_fields(
    "Rules in turn, the oldest first: reference; party and amount; sums; fees and discounts; "
    "amount alone. Gives flags and reasons, and leaves the ties that it sees to a person",
    lambda books: _Waterfall(books).run(),
)
