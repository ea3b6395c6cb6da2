"""Finds anonymised, shuffled or cut copies: rows with more of a task's values than chance gives.

Whoever disguises a task changes some families of its values (references, names, amounts) and
leaves others. So each family is weighed alone. If a row holds a share q of the task's values, and
would hold the value v by chance with probability p(v), the evidence that it was copied is the log
likelihood ratio: log2(1 - q + q / p(v)) for each value that it holds, and log2(1 - q) for each
that it lacks. A row with many values has a high p, so size alone is no evidence.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from math import log2

from reconbench.contamination.results import NEAR_THRESHOLD
from reconbench.contamination.text import (
    NeedleIndex,
    name_words,
    numbers_in,
    plain_number,
    squashed,
)

# Odds of 2^32, on chances that are all set too high: docs/contamination.md measures the margin.
NEAR_BITS = 32

AMOUNTS = "amounts"
# The other families, with the bits of one value: less than in the generator's pools.
_BITS = {
    "names": 13,
    # Most parties of one business are of one country, which has few names.
    "parties": 10,
    "accounts": 20,
    "banks": 12,
    "references": 14,
    # An amount tells more when it is the ledger's own in both tasks, and in the same currency.
    "payments": 8,
    # A whole task that has no statement, and so too few values for the other families.
    "lone ledgers": NEAR_BITS + 1,
}
_OF_A_PARTY = ("names", "parties", "accounts", "banks")
# A name with its account and its bank may be just another payment to the same party.
_MOST_FOR_ONE_PARTY = 24
_IN_TEXT = (*_OF_A_PARTY, "references")
# A text is taken to hold one value of each of these families in so many characters.
_CHARACTERS_PER_VALUE = 2000
# Formats cut names, but not before this.
_NAME_LENGTH = 16
_SAME_START = 4
_MOST_DIGITS = 9
# Over thousands of values even a slight error in the chances adds up to false evidence. So in a
# row with this many values they count double, and in larger ones up to four times.
_MANY_VALUES = 500

Values = Mapping[str, set[str]]


def amounts(given: Iterable[str | None]) -> set[str]:
    return {plain_number(one) for one in set(given) if one}


def words(given: Iterable[str | None], length: int | None = None) -> set[str]:
    """Spell values as they stand in a squashed text, cut to `length`."""
    return {"".join(one.lower().split())[:length] for one in set(given) if one}


def names(given: Iterable[str | None]) -> set[str]:
    return words(given, _NAME_LENGTH)


def one_spelling_each(given: Iterable[str | None]) -> set[str]:
    """Keep the first of the names that start alike, since one party is one coincidence."""
    first: dict[str, str] = {}
    for name in filter(None, dict.fromkeys(given)):
        first.setdefault("".join(name_words(name))[:_SAME_START], name)
    return names(first.values())


def similarity(bits: float) -> float:
    """Put evidence on the scale of the other measures, with NEAR_BITS at their threshold."""
    return bits / (bits + NEAR_BITS * (1 - NEAR_THRESHOLD) / NEAR_THRESHOLD)


def _size(amount: str) -> int:
    """Count the digits before the point. The count is negative if there is no point."""
    return place if (place := amount.find(".")) >= 0 else -len(amount)


def _amount_chance(amount: str) -> float:
    """Estimate how often an amount of this size is this very one.

    At most one in 12,345 is 123.45, and one in 5 is 500.
    An amount that is all but round, as 38,000.57 or 999.99, is commoner than its digits say.
    """
    digits = amount.replace(".", "").strip("0")[:_MOST_DIGITS]
    if not digits.isdecimal():
        return 1.0
    number, unit = int(digits), 10 ** max(0, len(digits) - 2)
    leading = (number + unit // 2) // unit
    return 1 / min(number, 4 * leading * max(1, abs(number - leading * unit)))


class ValueIndex:
    """The values of the test tasks, which are known by position."""

    def __init__(self, test: Sequence[Values]) -> None:
        self._sizes = [{family: len(each) for family, each in task.items()} for task in test]
        holders: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for position, task in enumerate(test):
            for family, values in task.items():
                for value in values:
                    holders[family][value].append(position)
        self._holders = {family: dict(each) for family, each in holders.items()}
        self._chance = {family: _chances(family, each) for family, each in holders.items()}

    def evidence(self, row: Values, least: float, unlisted: float = 0) -> dict[int, float]:
        """Return the bits of evidence for each test task that has `least` or more.

        A text lists only the names and such that test has; `unlisted` is how many it may hold.
        """
        telling, most = [], 0.0
        for family, values in row.items():
            chances = self._chance.get(family, {})
            if not (common := chances.keys() & values):
                continue
            # An amount could only have been one of the row's that are about as large.
            like = Counter(map(_size, values)) if family == AMOUNTS else None
            count = max(len(values), unlisted if family in _IN_TEXT else 0)
            caution = min(4, 1 + len(values) / _MANY_VALUES)
            # Sorted, since a sum of floats depends on its order.
            for value in sorted(common):
                chance = chances[value] * caution * (like[_size(value)] if like else count)
                if chance < 0.5:
                    telling.append((family, value, chance))
                    most -= log2(chance)
        if most < least:
            return {}
        shared: dict[int, list[tuple[str, float]]] = defaultdict(list)
        bound: dict[int, float] = defaultdict(float)
        for family, value, chance in telling:
            found, bits = (family, chance), -log2(chance)
            for position in self._holders[family][value]:
                shared[position].append(found)
                bound[position] += bits
        weighed = {at: self._weigh(at, shared[at]) for at in shared if bound[at] >= least}
        return {position: bits for position, bits in weighed.items() if bits >= least}

    def _weigh(self, position: int, shared: list[tuple[str, float]]) -> float:
        total = one_party = 0.0
        for family, size in self._sizes[position].items():
            if chances := [chance for its_family, chance in shared if its_family == family]:
                share = len(chances) / size
                bits = sum(log2(1 - share + share / chance) for chance in chances)
                lacking = (size - len(chances)) * log2(1 - share) if share < 1 else 0
                if family in _OF_A_PARTY and len(chances) == 1:
                    one_party += max(0.0, bits + lacking)
                else:
                    total += max(0.0, bits + lacking)
        return total + min(one_party, _MOST_FOR_ONE_PARTY)

    def evidence_in_text(self, text: str, least: float, quoted: Values) -> dict[int, float]:
        """Weigh any text as `evidence` does. `quoted` are the values of records read from it."""
        needles = self._needles.search(squashed(text))
        found = {needle.decode("utf-8", "surrogatepass") for needle in needles}
        row = {family: found & self._chance.get(family, {}).keys() for family in _IN_TEXT}
        unlisted = len(text) / _CHARACTERS_PER_VALUE
        return self.evidence({**quoted, **row, AMOUNTS: numbers_in(text)}, least, unlisted)

    @cached_property
    def _needles(self) -> NeedleIndex:
        values = (value for family in _IN_TEXT for value in self._holders.get(family, ()))
        return NeedleIndex(value.encode("utf-8", "surrogatepass") for value in values)


def _chances(family: str, holders: Mapping[str, Sequence[int]]) -> dict[str, float]:
    """Estimate the chance of each value of a family. Test itself shows which are common."""
    total = sum(map(len, holders.values()))
    # Twins share their values, so two holders show nothing.
    repeats = {value: max(0, len(each) - 2) for value, each in holders.items()}
    if family == AMOUNTS:
        return {value: max(_amount_chance(value), repeats[value] / total) for value in holders}
    # Where test draws on a small pool, even a value that it holds once is common.
    usual = max(2.0 ** -_BITS[family], sum(count**2 for count in repeats.values()) / total**2)
    return {value: max(usual, repeats[value] / total) for value in holders}
