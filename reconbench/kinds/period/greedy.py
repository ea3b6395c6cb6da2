"""The baseline `greedy`: rules applied in turn, as in accounting products.

A match is never undone. Among like items a rule takes the oldest. Where it finds two unlike
matches, it leaves their items to a person, and does not search for the choice that explains the
most. It shares no code with the verifier.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import combinations, islice, pairwise
from typing import NamedTuple

from reconbench.kinds.period.books import (
    Answer,
    BookItem,
    Books,
    ItemsByKey,
    by_age,
    link,
)
from reconbench.kinds.period.parties import NOBODY, PartyIndex, agree, differ, party_of

_RUN = re.compile(r"[^\W\d_]+|\d+")
_SHORTEST_REFERENCE = 4
_SHORTEST_NUMBER = 5
# A bare number shorter than this turns up by chance, so something else must fit too.
_SHORTEST_SAFE_NUMBER = 8
_MOST_PARTS = 6
_MOST_TO_CHOOSE_FROM = 30
# These are not calibrated. They only rank the rules.
_CONFIDENCE = {"reference": 0.99, "party": 0.9, "allowance": 0.8, "amount": 0.7, "oldest": 0.5}


def _runs(text: object) -> list[str]:
    return _RUN.findall(str(text or "").upper())


class _QuotedRows:
    """Finds the ledger rows whose reference or batch a bank line quotes."""

    def __init__(self, books: Books) -> None:
        self._books = books
        self._by_reference: dict[str, list[BookItem]] = defaultdict(list)
        self._by_batch: dict[str, list[BookItem]] = defaultdict(list)
        self._by_number: dict[str, list[BookItem]] = defaultdict(list)
        for row in books.rows:
            if row.type == "unpriced":
                continue
            runs = _runs(row.record.get("reference"))
            self._by_reference["".join(runs)].append(row)
            self._by_batch["".join(_runs(row.record.get("batch")))].append(row)
            numbers = [run.lstrip("0") for run in reversed(runs) if run.isdigit()]
            if len(number := max(numbers, key=len, default="")) >= _SHORTEST_NUMBER:
                self._by_number[number].append(row)
        self._longest = max(map(len, [*self._by_reference, *self._by_batch]), default=0)

    def _spans(self, runs: Sequence[str]) -> Iterator[str]:
        for start in range(len(runs)):
            span = ""
            for at in range(start, len(runs)):
                span += runs[at]
                if len(span) > self._longest:
                    break
                if len(span) >= _SHORTEST_REFERENCE:
                    yield span

    def quoted_by(self, line: BookItem) -> list[BookItem]:
        texts = [
            _runs(one)
            for one in (*(line.record.get("references") or ()), line.record.get("narrative"))
        ]
        spans = dict.fromkeys(span for runs in texts for span in self._spans(runs))
        found: dict[str, dict[BookItem, None]] = defaultdict(dict)
        for span in filter(self._by_reference.__contains__, spans):
            found[span] = dict.fromkeys(
                row for row in self._by_reference[span] if _fits(span, row, line)
            )
        for number in (run.lstrip("0") for runs in texts for run in runs if run.isdigit()):
            for row in self._by_number.get(number, ()):
                if agree(row.party, line.party):
                    found["".join(_runs(row.record["reference"]))][row] = None
        rows = [row for alike in found.values() for row in self._likeliest(list(alike), line)]
        batches = filter(self._by_batch.__contains__, spans)
        return rows or [row for span in batches for row in self._of_batch(span, line)]

    def _likeliest(self, rows: list[BookItem], line: BookItem) -> list[BookItem]:
        """Choose among rows that share a reference, as each month's rent does."""
        rows = [row for row in rows if not line.is_banks_own or row.amount == line.amount]
        if len(rows) > 1:
            rows = _preferring(rows, lambda row: agree(row.party, line.party))
            rows = _preferring(rows, lambda row: self._books.in_window(row, line))
        return rows

    def _of_batch(self, span: str, line: BookItem) -> list[BookItem]:
        """Return a batch's rows, unless the line names one payee and so is a single payment."""
        rows = self._by_batch[span]
        if len({agree(row.party, line.party) for row in rows}) > 1:
            return []
        rows = [row for row in rows if not line.is_banks_own or row.amount == line.amount]
        return [row for row in rows if _fits(span, row, line)]


def _fits(span: str, row: BookItem, line: BookItem) -> bool:
    if span.isdigit() and len(span) < _SHORTEST_SAFE_NUMBER:
        return row.amount == line.amount or agree(row.party, line.party)
    return True


def _preferring(rows: list[BookItem], is_better: Callable[[BookItem], bool]) -> list[BookItem]:
    return list(filter(is_better, rows)) or rows


def groups_by_reference(books: Books) -> list[list[BookItem]]:
    """Group each line with the rows that it quotes. Instalments end up in one group."""
    quoted = _QuotedRows(books)
    group_of: dict[BookItem, list[BookItem]] = {}
    for line in books.lines:
        for row in quoted.quoted_by(line):
            small, large = sorted((group_of.setdefault(one, [one]) for one in (row, line)), key=len)
            if small is not large:
                large += small
                group_of.update(dict.fromkeys(small, large))
    return list({id(group): group for group in group_of.values()}.values())


def _difference(group: Sequence[BookItem]) -> int:
    return sum(-item.amount if item.is_row else item.amount for item in group)


def _flag_of_gap(group: Sequence[BookItem], books: Books) -> str | None:
    """Return the flag that explains why a group does not balance, or None if it does."""
    if books.balances(group):
        return None
    if any(item.type == "return" for item in group):
        return "RETURNED"
    copies = Counter((item.is_row, item.amount) for item in group)
    for twice in {
        (one.is_row, one.amount): one for one in group if copies[one.is_row, one.amount] > 1
    }.values():
        if books.balances([item for item in group if item is not twice]):
            return "DUPLICATE"
    is_converted = any(item.type == "converted" for item in group)
    return "FX_CONVERSION_ERROR" if is_converted else "AMOUNT_MISMATCH"


def flags_of(group: Sequence[BookItem], books: Books) -> list[str]:
    rows = [item for item in group if item.is_row]
    lines = [item for item in group if not item.is_row]
    flags = [short] if (short := _flag_of_gap(group, books)) else []
    debits = (line for line in lines if line.amount < 0 and line.type != "return")
    if any(all(differ(row.party, line.party) for row in rows) for line in debits):
        flags.append("BENEFICIARY_MISMATCH")
    if any(not any(books.in_window(row, line) for row in rows) for line in lines):
        flags.append("VALUE_DATE_MISMATCH")
    return flags


class _Wanted(NamedTuple):
    """The total that rows, or lines, must add to a group. `net`: after discounts."""

    rows: bool
    total: int
    net: bool = False


class _Matcher:
    def __init__(self, books: Books) -> None:
        self._books = books
        self._groups = [(group, _CONFIDENCE["reference"]) for group in groups_by_reference(books)]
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

    def run(self) -> Answer:
        for rule in ("party", "allowance"):
            for most in (1, min(self._books.max_parts, _MOST_PARTS)):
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
        """Complete remittances that list only some invoices, and then match free items."""
        for at, (group, _) in enumerate(self._groups):
            is_short = _difference(group) and _flag_of_gap(group, self._books) == "AMOUNT_MISMATCH"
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
        """Return the first items that make a group balance, and a confidence."""
        if not self._tied.isdisjoint(group):
            return None
        options = (
            parts
            for wanted in self._wanted(group, rule)
            for parts in self._adding_up(group, wanted, most)
            if self._books.balances([*group, *parts])
        )
        return self._choice(group, list(islice(options, 2)), rule)

    def _choice(
        self, group: Sequence[BookItem], options: Sequence[Sequence[BookItem]], rule: str
    ) -> tuple[Sequence[BookItem], float] | None:
        if len(options) < 2 or set(options[0]) == set(options[1]):
            return (options[0], _CONFIDENCE[rule]) if options else None
        if _are_alike(*options):
            return options[0], _CONFIDENCE["oldest"]
        self._tied.update(group, *options)
        return None

    def _wanted(self, group: Sequence[BookItem], rule: str) -> Iterator[_Wanted]:
        gap = _difference(group)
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
        items = self._eligible(group, wanted.rows, None, _MOST_TO_CHOOSE_FROM + 1)
        values = [item.net if wanted.net else item.amount for item in items]
        has_no_discount = wanted.net and all(one.net == one.amount for one in (*group, *items))
        if len(items) > _MOST_TO_CHOOSE_FROM or has_no_discount:
            return iter(())
        return ([items[at] for at in places] for places in _sums(values, wanted.total, most))

    def _eligible(
        self, group: Sequence[BookItem], rows: bool, amount: Hashable, limit: int
    ) -> list[BookItem]:
        """Return the oldest free items of a group's parties and dates, of one amount or any."""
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
        """Match equal amounts where one side names no party, unless that strands a rival item."""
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
                ([line, rows[0]], _CONFIDENCE["oldest" if rivals or rows[1:] else "amount"])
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
    """Return an item's index keys: (side, party or None, (is net, amount) or None)."""
    side, party, amount = item.is_row, item.party, (False, item.amount)
    return [
        (side, party, None),
        (side, party, amount),
        (side, party, (True, item.net)),
        (side, None, amount),
    ]


def _sums(values: Sequence[int], total: int, most: int) -> Iterator[tuple[int, ...]]:
    """Yield the positions of two or more values that add up to `total`, fewest first."""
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


def _find_parties_in_text(books: Books) -> None:
    """Give an item with no party the known one whose first two words stand in its text."""
    items = [*books.rows, *books.lines]
    known = {item.party.words[:2]: item.party.words for item in items if item.party.words[1:]}
    for item in items:
        if not (item.party.words or item.is_banks_own):
            text = item.record.get("description") or item.record.get("narrative") or ""
            words = party_of({"party": re.sub(r"[/:;()+]", " ", text)}).words
            if name := next(filter(None, map(known.get, pairwise(words))), None):
                item.party = item.party._replace(words=name)


def greedy_answer(books: Books) -> Answer:
    _find_parties_in_text(books)
    return _Matcher(books).run()
