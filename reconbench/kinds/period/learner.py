"""The baseline `learner`: `greedy`, with what accounting products learn from past matches.

It learns who pays for each party, whether a party pays its oldest rows first, and a flat rate with
a fixed charge. It knows no schedule and no twist. Where its rate only comes close, it links a line
and gives no flags, and where nothing comes close it leaves the line to a person. It shares no code
with the verifier.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import accumulate, combinations, pairwise
from typing import Any, NamedTuple

from reconbench.kinds.period.books import Answer, BookItem, Books, by_age, link
from reconbench.kinds.period.greedy import flags_of, greedy_answer, groups_by_reference
from reconbench.kinds.period.parties import NOBODY, Party

_NUMBER = re.compile(r"\d{4,}")
_FEWEST_FOR_A_PAYER, _FEWEST_FOR_A_RATE, _MOST_FOR_A_RATE = 2, 5, 10
_MOST_TO_CHOOSE_FROM = 16
# A line that is within this share of what an exact rate gives is taken to be off that rate.
_NEAR = Fraction(1, 100)
_WIDEST = Fraction(2, 100)
_CONFIDENCE = {"exact": 0.95, "near": 0.7}

Words = tuple[str, ...]


class _Past(NamedTuple):
    """A settled line, and the rows of one party that it paid."""

    line: BookItem
    rows: list[BookItem]
    flags: Sequence[str]


class _Rate(NamedTuple):
    """A line is `kept` times its rows, plus a `charge`. The past was off by `error` at most."""

    kept: Fraction
    charge: Fraction
    on_each_row: bool
    error: Fraction = Fraction(0)
    is_exact: bool = True

    def miss(self, rows: Sequence[BookItem], line: BookItem) -> Fraction:
        charges = self.charge * (len(rows) if self.on_each_row else 1)
        return abs(line.amount - self.kept * _total(rows) - charges)

    def explains(self, rows: Sequence[BookItem], line: BookItem) -> bool:
        """An exact rate may still be rounded on each row."""
        return self.miss(rows, line) <= (len(rows) + 1 if self.is_exact else 2 * self.error)


def _total(rows: Sequence[BookItem]) -> int:
    return sum(row.amount for row in rows)


def _least_squares(past: Sequence[_Past], on_each_row: bool) -> _Rate:
    points = [
        (_total(rows), len(rows) if on_each_row else 1, line.amount) for line, rows, _ in past
    ]
    xx, xn, nn, xy, ny = (
        sum(point[a] * point[b] for point in points)
        for a, b in ((0, 0), (0, 1), (1, 1), (0, 2), (1, 2))
    )
    if determinant := xx * nn - xn * xn:
        kept, charge = (
            Fraction(top, determinant) for top in (xy * nn - ny * xn, ny * xx - xy * xn)
        )
    else:
        kept, charge = Fraction(xy, xx or 1), Fraction(0)
    rate = _Rate(kept, charge, on_each_row)
    return rate._replace(
        error=max(rate.miss(rows, line) for line, rows, _ in past),
        is_exact=all(rate.explains(rows, line) for line, rows, _ in past),
    )


def _learn_rate(past: Sequence[_Past]) -> _Rate | None:
    """Return the exact rate of the longest recent past, or else the nearest rate."""
    clean = [one for one in past if "AMOUNT_MISMATCH" not in one.flags]
    rates = [
        _least_squares(clean[-count:], on_each_row)
        for count in range(min(len(clean), _MOST_FOR_A_RATE), _FEWEST_FOR_A_RATE - 1, -1)
        for on_each_row in (False, True)
    ]
    nearest = min(rates[:2], key=lambda rate: rate.error, default=None)
    return next((rate for rate in rates if rate.is_exact), nearest)


def _payer(line: BookItem) -> str | Words:
    return line.party.account or line.party.words


def _numbers(line: BookItem) -> set[str]:
    return set(_NUMBER.findall(line.record.get("narrative") or ""))


def _pays_oldest_first(past: Sequence[_Past]) -> bool:
    return all(
        max(row.day for row in earlier.rows) <= min(row.day for row in later.rows)
        for earlier, later in pairwise(past[-_FEWEST_FOR_A_RATE:])
    )


class _Learner:
    def __init__(self, books: Books) -> None:
        self._books = books
        self._past: defaultdict[Words, list[_Past]] = defaultdict(list)
        for rows, lines, flags in books.settled():
            if len(lines) == 1 and len({row.party.words for row in rows} - {()}) == 1:
                self._past[rows[0].party.words].append(_Past(lines[0], rows, flags))
        for past in self._past.values():
            past.sort(key=lambda one: one.line.day)
        self._rates = {
            party: rate for party, past in self._past.items() if (rate := _learn_rate(past))
        }
        self._open: defaultdict[Words, list[BookItem]] = defaultdict(list)
        for row in books.rows:
            if row.type == "row":
                self._open[row.party.words].append(row)
        self._party_of = dict(self._payers())
        self._groups: list[dict[str, Any]] = []
        self._placed: set[BookItem] = set()

    def _payers(self) -> Iterator[tuple[BookItem, Words]]:
        """Yield each line that a known payer sent, with the party that it pays for."""
        clients = defaultdict(list)
        for party, past in self._past.items():
            last = [one.line for one in past[-_FEWEST_FOR_A_PAYER:]]
            if len(last) == _FEWEST_FOR_A_PAYER and len(set(map(_payer, last))) == 1:
                clients[_payer(last[0])].append((party, set.intersection(*map(_numbers, last))))
        for line in self._books.lines:
            if line.type != "payment" or line.party == NOBODY:
                continue
            known = clients.get(_payer(line), [])
            if len(known) > 1:  # A factor, which gives each client a number.
                shared = set.intersection(*(numbers for _, numbers in known))
                known = [one for one in known if (one[1] - shared) & _numbers(line)]
            if len(known) == 1:
                yield line, known[0][0]

    def run(self) -> Answer:
        books = self._books
        for line, party in self._party_of.items():
            # A payee keeps its own name, so that a payment to a stranger is still flagged.
            if line.amount > 0:
                line.party = Party(party, "")
        cited = groups_by_reference(books)
        self._placed.update(item for group in cited for item in group)
        for group in cited:
            rows = [item for item in group if item.is_row]
            is_one_party = len({row.party.words for row in rows}) == 1
            if (
                is_one_party
                and len(rows) + 1 == len(group)
                and self._takes_off(rows[0].party.words)
            ):
                self._add(rows, next(item for item in group if not item.is_row))
            else:
                self._groups.append(
                    {**link(group), "flags": flags_of(group, books), "confidence": 0.99}
                )
        unsure: set[BookItem] = set()
        for line, party in self._party_of.items():
            if line in self._placed:
                continue
            rows = [row for row in self._open[party] if row not in self._placed]
            if found := self._by_number(rows, line) or self._by_rate(party, rows, line):
                self._add(found, line)
            elif self._takes_off(party):
                unsure.update([line, *(row for row in rows if row.day <= line.day)])
        for side in (books.rows, books.lines):
            side[:] = [item for item in side if item not in self._placed and item not in unsure]
        rest = greedy_answer(books)
        return {"groups": self._groups + rest["groups"], "open": rest["open"]}

    def _takes_off(self, party: Words) -> bool:
        """Tell whether a party mostly pays another amount than its rows."""
        last = self._past[party][-_FEWEST_FOR_A_RATE:] if party in self._rates else []
        return 2 * sum(line.amount != _total(rows) for line, rows, _ in last) > len(last)

    def _by_number(self, rows: list[BookItem], line: BookItem) -> list[BookItem]:
        """Return the rows whose order a line quotes, or the end of whose reference."""
        numbers = tuple(_numbers(line) - {line.record["value_date"][:4]})
        return [
            row
            for row in rows
            if row.record.get("order") in numbers
            or re.sub(r"\D", "", row.record.get("reference") or "").endswith(numbers)
        ]

    def _by_rate(self, party: Words, rows: list[BookItem], line: BookItem) -> Sequence[BookItem]:
        """Return the one set of rows that the party's rate makes this line of, if there is one."""
        if (rate := self._rates.get(party)) is None:
            return []
        rows = sorted((row for row in rows if row.day <= line.day), key=by_age)
        oldest = list(accumulate([row] for row in rows))
        if not rate.is_exact:
            # With a wide margin, the wrong rows fit as readily as the right ones.
            is_safe = rate.error <= _WIDEST * abs(line.amount)
            ways = [way for way in oldest if is_safe and rate.explains(way, line)]
            return ways[0] if len(ways) == 1 and _pays_oldest_first(self._past[party]) else []
        ways = [way for way in oldest if rate.explains(way, line)] or [
            list(way)
            for size in range(1, min(self._books.max_parts, 4) + 1)
            for way in combinations(rows[:_MOST_TO_CHOOSE_FROM], size)
            if rate.explains(way, line)
        ]
        if not ways and _pays_oldest_first(self._past[party]):
            near = _NEAR * abs(line.amount)
            ways = [w for w in oldest if rate.miss(w, line) <= near or _total(w) == line.amount]
        return ways[0] if len(ways) == 1 else []

    def _add(self, rows: Sequence[BookItem], line: BookItem) -> None:
        group, party = [*rows, line], rows[0].party.words
        self._placed.update(group)
        flags = flags_of(group, self._books)
        made: dict[str, Any] = {**link(group), "flags": flags, "confidence": _CONFIDENCE["exact"]}
        if self._takes_off(party):
            rate = self._rates[party]
            flags[:] = [flag for flag in flags if flag != "AMOUNT_MISMATCH"]
            if not rate.is_exact:
                made |= {"flags": flags or None, "confidence": _CONFIDENCE["near"]}
            elif not rate.explains(rows, line):
                flags.insert(0, "AMOUNT_MISMATCH")
        self._groups.append(made)


def learner_answer(books: Books) -> Answer:
    return _Learner(books).run()
