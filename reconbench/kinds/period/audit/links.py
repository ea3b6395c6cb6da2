"""Can links be found from ids, order or the bank's references, better than from dates alone?

True pairs are set against the same items with partners swapped within a day. Both sets then have
the very same dates, so dates alone score exactly 0.5, and anything more comes from the rest.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from reconbench.kinds.period.audit.items import ProbedItem

Pair = tuple[ProbedItem, ProbedItem]
Features = dict[str, Any]

_NUMBER = re.compile(r"\d{1,15}")


class LinkProbe(NamedTuple):
    """`sides` are those of the two items of a pair."""

    sides: tuple[str, str]
    features: Callable[[ProbedItem, ProbedItem], Features]


def shuffled(task_id: str, item: ProbedItem) -> bytes:
    """A sort key that is the same everywhere, and says nothing of ids or places."""
    return hashlib.sha256(f"{task_id}|{item.side}|{item.place}".encode(errors="replace")).digest()


def swapped_pairs(
    task_id: str, items: Sequence[ProbedItem], sides: tuple[str, str], most: int
) -> tuple[list[Pair], list[Pair]]:
    """True pairs, at most one from a group, and as many false ones."""
    alike = defaultdict(list)
    for first, second in _true_pairs(task_id, items, sides):
        # A listed transaction's id shows that it is one, so it swaps only within its entry.
        entry = second.id.rpartition("/")[0] if second.side == "statement" else ""
        alike[second.day, second.amount > 0, entry].append((first, second))
    true: list[Pair] = []
    false: list[Pair] = []
    for pairs in alike.values():
        for one, other in zip(pairs[::2], pairs[1::2], strict=False):
            if len(true) < most:
                true += [one, other]
                false += [(one[0], other[1]), (other[0], one[1])]
    return true, false


def _true_pairs(
    task_id: str, items: Sequence[ProbedItem], sides: tuple[str, str]
) -> Iterator[Pair]:
    members = defaultdict(list)
    for item in sorted(items, key=lambda item: shuffled(task_id, item)):
        members[id(item.case)].append(item)
    for of_case in members.values():
        first = next((item for item in of_case if item.side == sides[0]), None)
        second = next((one for one in of_case if one.side == sides[1] and one is not first), None)
        if first and second:
            yield first, second


def _in_day(item: ProbedItem) -> float:
    return (item.in_day + 0.5) / item.of_day


def _order(one: ProbedItem, other: ProbedItem) -> Features:
    return {
        "days apart": other.day - one.day,
        "first's place in its day": _in_day(one),
        "second's place in its day": _in_day(other),
        "shares of the day apart": _in_day(other) - _in_day(one),
        "places in the day apart": other.in_day - one.in_day,
        "places apart": other.place - one.place,
        "distance": abs(other.place - one.place),
    }


def _numbers(text: str | None) -> list[int]:
    return [int(number) for number in _NUMBER.findall(text or "")]


def _likeness(name: str, ours: str | None, theirs: str | None) -> Features:
    """How near the numbers of two texts are, and how much of one stands in the other."""
    ours, theirs = ours or "", theirs or ""
    mine, others = _numbers(ours), _numbers(theirs)
    digits = "".join(filter(str.isdigit, ours))
    features = {
        "a number recurs": any(str(number) in theirs for number in mine),
        "pairs of characters shared": len(set(pairwise(ours)) & set(pairwise(theirs))),
        "runs of four digits shared": sum(
            digits[at : at + 4] in theirs for at in range(len(digits) - 3)
        ),
    }
    if mine and others:
        features["last numbers apart"] = others[-1] - mine[-1]
        features["nearest numbers"] = min(abs(a - b) for a in mine for b in others)
        for modulus in (10, 100, 1000):
            features[f"last numbers apart, modulo {modulus}"] = (others[-1] - mine[-1]) % modulus
    return {f"{name}: {key}": value for key, value in features.items()}


def _ids(row: ProbedItem, line: ProbedItem) -> Features:
    return {"days apart": line.day - row.day, **_likeness("ids", row.id, line.id)}


def _bank_references(row: ProbedItem, line: ProbedItem) -> Features:
    """The payer's references are left out: where they resemble ours, that is a citation."""
    features = {"days apart": line.day - row.day}
    for key in ("reference", "amount", "value_date", "party_account"):
        features |= _likeness(key, row.record.get(key), line.id)
    return features


_ACROSS = ("ledger", "statement")
LINK_PROBES = {
    "ids": LinkProbe(_ACROSS, _ids),
    "bank references": LinkProbe(_ACROSS, _bank_references),
    "order": LinkProbe(_ACROSS, _order),
    "order of a group's rows": LinkProbe(("ledger", "ledger"), _order),
    "order of a group's lines": LinkProbe(("statement", "statement"), _order),
}
