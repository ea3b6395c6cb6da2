"""Find the candidates of pass 4: a row and a line of equal amount that nothing speaks against."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from functools import cached_property
from operator import attrgetter
from typing import Literal, NamedTuple

from reconbench.verifier.names import shortens
from reconbench.verifier.periods.candidates import Candidates, EquivalentItems, Pattern, buckets_of
from reconbench.verifier.periods.items import Period, PeriodItem
from reconbench.verifier.periods.ledger_keys import LedgerKeys
from reconbench.verifier.periods.numbers import Numbered
from reconbench.verifier.periods.parties import NO_PARTY
from reconbench.verifier.periods.steps import StepBudget, search_each
from reconbench.verifier.periods.words import (
    BANK_WORDS,
    FEE_WORDS,
    PAYEE_WORDS,
    RETURN_WORDS,
    STOCK_WORDS,
    split_text,
)

_STEPS_PER_PATTERN = 40
_STEPS_PER_PAIR = 10
_SHORTEST_WORD = 3
_day = attrgetter("day")

Objection = Literal["fee", "parties", "other_number", "return_line", "other_party"]


class _Traits(NamedTuple):
    """All that pass 4 asks of an item, besides its amount and date."""

    has_party: bool
    # A fee or interest line, or a row that books one.
    is_charge: bool
    is_return: bool
    numbers: tuple[Numbered, ...]
    # A row has a name, or a line has none but a phrase after a payee word.
    names_somebody: bool
    # If so, the word that tells the row's name from the ledger's others, or the line's words.
    words: tuple[str, ...]


def _objection(row: _Traits, line: _Traits) -> Objection | None:
    if row.has_party and line.is_charge and not row.is_charge:
        return "fee"
    if row.has_party and line.has_party and not line.is_charge:
        return "parties"
    if any(a.form == b.form and a.value != b.value for b in line.numbers for a in row.numbers):
        return "other_number"
    if line.is_return and not row.is_return:
        return "return_line"
    if row.names_somebody and line.names_somebody:
        pairs = ((own, word) for own in row.words for word in line.words)
        if not any(shortens(word, own) or word.startswith(own) for own, word in pairs):
            return "other_party"
    return None


def _telling_words(text: str) -> tuple[str, ...]:
    words = split_text(text).words
    return tuple(
        [word for word in words if len(word) >= _SHORTEST_WORD and word not in STOCK_WORDS]
    )


class AmountPass:
    """Decide which rows and lines their amount alone may join."""

    def __init__(self, period: Period, keys: LedgerKeys) -> None:
        self._period = period
        self._without = period.without
        self._keys = keys

    def objection(self, row: PeriodItem, line: PeriodItem) -> Objection | None:
        """Say what keeps a row and a line from being a candidate, besides amounts and dates."""
        return _objection(self._row_traits(row), self._line_traits(line))

    @cached_property
    def _names_starting_with(self) -> Counter[tuple[str, ...]]:
        names = {
            split_text(name).words: name for name in {row.party.name for row in self._period.rows}
        }
        return Counter(_telling_words(name)[:1] for name in names.values())

    def _row_traits(self, row: PeriodItem) -> _Traits:
        name, text = row.party.name, split_text(row.text)
        is_charge = "fee_row" not in self._without and (
            any(word.endswith(BANK_WORDS) for word in split_text(name).words)
            or not (text.phrases or FEE_WORDS.isdisjoint(text.words))
        )
        first = _telling_words(name)[:1]
        return _Traits(
            row.party != NO_PARTY,
            is_charge,
            not RETURN_WORDS.isdisjoint(text.words + split_text(row.reference or "").words),
            self._keys.forms_of(row),
            bool(name),
            first if self._names_starting_with[first] == 1 else (),
        )

    def _line_traits(self, line: PeriodItem) -> _Traits:
        text, without = split_text(line.text), self._without
        is_return = line.is_return or (line.is_payment and not RETURN_WORDS.isdisjoint(text.words))
        names_somebody = not (
            line.party.name or line.is_bank_charge or "other_party" in without
        ) and any(
            end - start > 1 and not PAYEE_WORDS.isdisjoint(text.words[:start])
            for start, end in text.phrases
        )
        return _Traits(
            line.party != NO_PARTY,
            line.is_bank_charge,
            is_return and "return_line" not in without,
            () if "other_number" in without else tuple(sorted(self._keys.quoted_by(line))),
            names_somebody,
            _telling_words(line.text) if names_somebody else (),
        )

    def candidates(self, free: list[PeriodItem]) -> Candidates:
        """Return the candidates among the free items."""
        by_amount: dict[int, list[PeriodItem]] = defaultdict(list)
        for item in free:
            by_amount[item.amount].append(item)
        # Rows come first, so these are the amounts that both sides have.
        sets = [items for items in by_amount.values() if items[0].is_row and not items[-1].is_row]
        classes: dict[PeriodItem, tuple[int, ...]] = {}
        undecided = set()
        for items, found in zip(sets, search_each(sets, self._classes), strict=True):
            classes |= found or dict.fromkeys(items, ())
            if found is None:
                undecided.add(items[0].amount)
        buckets = buckets_of(classes, lambda i: (i.day, i.is_row, i.amount, classes[i]), ())
        of_amount: dict[int, list[EquivalentItems]] = defaultdict(list)
        for bucket in buckets:
            of_amount[bucket.amount].append(bucket)

        def patterns_of(its: list[EquivalentItems], steps: StepBudget) -> list[Pattern] | None:
            if its[0].amount in undecided:
                return None
            rows = defaultdict(list)
            for row in its:
                if row.is_row:
                    steps.take(len(classes[row.items[0]]))
                    for line_class in classes[row.items[0]]:
                        rows[line_class].append(row)
            patterns: list[Pattern] = []
            for line in (bucket for bucket in its if not bucket.is_row):
                pool = rows[classes[line.items[0]][0]]
                first, last = self._period.days_for(line.items[0])
                within = pool[
                    bisect_left(pool, first, key=_day) : bisect_right(pool, last, key=_day)
                ]
                steps.take(_STEPS_PER_PATTERN * len(within))
                patterns += [tuple(sorted((line.number, row.number))) for row in within]
            return patterns

        candidates, jobs = Candidates(buckets), list(of_amount.values())
        for its, patterns in zip(jobs, search_each(jobs, patterns_of), strict=True):
            if patterns is None:
                candidates.unsearched.append([bucket.number for bucket in its])
            candidates.patterns += patterns or ()
        return candidates

    def _classes(
        self, items: list[PeriodItem], steps: StepBudget
    ) -> dict[PeriodItem, tuple[int, ...]]:
        """Number the lines of one amount by their traits, and give each row those that it fits."""
        traits = {i: self._row_traits(i) if i.is_row else self._line_traits(i) for i in items}
        rows = {its for item, its in traits.items() if item.is_row}
        lines = sorted({its for item, its in traits.items() if not item.is_row})
        steps.take(_STEPS_PER_PAIR * len(rows) * sum(1 + len(line.numbers) // 4 for line in lines))
        numbers = {line: (at,) for at, line in enumerate(lines)}
        fitting = {
            row: tuple([at for at, line in enumerate(lines) if not _objection(row, line)])
            for row in rows
        }
        return {item: (fitting if item.is_row else numbers)[its] for item, its in traits.items()}
