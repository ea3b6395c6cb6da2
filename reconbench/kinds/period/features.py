"""What the probes of periods see: examples of links and of faults, and their features."""

import hashlib
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import pairwise
from statistics import median
from typing import Any, NamedTuple

from reconbench.errors import InputError
from reconbench.registry import Row
from reconbench.scoring.learning import Features, magnitude

_NUMBER = re.compile(r"\d{1,15}")
_ACROSS = ("ledger", "statement")
_CLEAN_FOR_EACH = 2
_MOST_DAYS_APART = 4
_BOTH = ("ledger", "statement")
# The sides on which each class should be invisible. The rest show by their nature: a return is on
# the statement, a fee has its code, a tie has equal amounts, and an OUTSTANDING row is recent.
PROBED_CLASSES = {
    "RETURNED": ("ledger",),
    "DUPLICATE": _BOTH,
    "FX_CONVERSION_ERROR": _BOTH,
    "AMOUNT_MISMATCH": _BOTH,
    "BENEFICIARY_MISMATCH": _BOTH,
    "VALUE_DATE_MISMATCH": _BOTH,
    "PARTY_MISMATCH": _BOTH,
    "REFERENCE_MISMATCH": _BOTH,
    "EXCESSIVE_CHARGES": ("ledger",),
    "MISSING_MESSAGE": ("ledger",),
    "UNIDENTIFIED": ("statement",),
}
# The sides on which a trap should look like its twin. The others show what makes them traps, as a
# short number or a reversed row does, and give away no outcome by that.
PROBED_TRAPS = {
    "national_account": _BOTH,
    "other_number": _BOTH,
    "other_party": _BOTH,
    "party_balance": _BOTH,
    "PARTY_MISMATCH": _BOTH,
    "REFERENCE_MISMATCH": ("ledger",),
    "EXCESSIVE_CHARGES": ("ledger",),
    "return_line": ("statement",),
}


@dataclass(frozen=True, eq=False)
class Item:
    """A ledger row or bank line, with its true group or open item in `case`.

    `place` is its position on its side. `in_day` is its position among the `of_day` items of its
    side that have its date.
    """

    record: Mapping[str, Any]
    side: str
    case: Mapping[str, Any]
    amount: Decimal
    day: int
    place: int
    in_day: int
    of_day: int

    @property
    def id(self) -> str:
        return str(self.record["id"])


def items_of(task: Row) -> list[Item]:
    """Return a period's rows, and then its lines."""
    try:
        answer, fields = task["answer"], task["fields"]
        case_of = {one["id"]: one for one in answer["open"]}
        for group in answer["groups"]:
            case_of |= dict.fromkeys([*group["ledger"], *group["bank"]], group)
        sides = (("ledger", fields["rows"]), ("statement", fields["lines"]))
        return [item for side, records in sides for item in _items(side, records, case_of)]
    except (LookupError, TypeError, ValueError, ArithmeticError):
        cause = (
            f"the fields of task {task['id']} don't fit its answer; `reconbench verify` checks it"
        )
        raise InputError(cause) from None


def _items(side: str, records: Sequence[Row], case_of: Mapping[str, Row]) -> list[Item]:
    of_day = Counter(record["value_date"] for record in records)
    seen: defaultdict[str, int] = defaultdict(int)
    items = []
    for place, record in enumerate(records):
        written, case = record["value_date"], case_of[record["id"]]
        amount = Decimal(record["amount"])
        day = date.fromisoformat(written).toordinal()
        items.append(Item(record, side, case, amount, day, place, seen[written], of_day[written]))
        seen[written] += 1
    return items


ItemPair = tuple[Item, Item]


class LinkProbe(NamedTuple):
    """A probe of links. `sides` are the sides of the two items that it looks at."""

    sides: tuple[str, str]
    features: Callable[[Item, Item], Features]


def _shuffle_key(task_id: str, item: Item) -> bytes:
    """Return a sort key that is the same everywhere, and says nothing of ids or order."""
    return hashlib.sha256(f"{task_id}|{item.side}|{item.place}".encode(errors="replace")).digest()


def swapped_pairs(
    task_id: str, items: Sequence[Item], sides: tuple[str, str], most: int
) -> tuple[list[ItemPair], list[ItemPair]]:
    """Return true pairs, at most one from each group, and as many false ones.

    The false pairs are the same items with their partners swapped within a day. Both sets then
    have the very same dates, so dates alone score exactly 0.5.
    """
    alike = defaultdict(list)
    for first, second in _true_pairs(task_id, items, sides):
        # A listed transaction's id shows that it is one, so it swaps only within its entry.
        entry = second.id.rpartition("/")[0] if second.side == "statement" else ""
        alike[second.day, second.amount > 0, entry].append((first, second))
    true: list[ItemPair] = []
    false: list[ItemPair] = []
    for pairs in alike.values():
        for one, other in zip(pairs[::2], pairs[1::2], strict=False):
            if len(true) < most:
                true += [one, other]
                false += [(one[0], other[1]), (other[0], one[1])]
    return true, false


def _true_pairs(task_id: str, items: Sequence[Item], sides: tuple[str, str]) -> Iterator[ItemPair]:
    members = defaultdict(list)
    for item in sorted(items, key=lambda item: _shuffle_key(task_id, item)):
        members[id(item.case)].append(item)
    for of_case in members.values():
        first = next((item for item in of_case if item.side == sides[0]), None)
        second = next((one for one in of_case if one.side == sides[1] and one is not first), None)
        if first and second:
            yield first, second


def _in_day(item: Item) -> float:
    return (item.in_day + 0.5) / item.of_day


def _order(one: Item, other: Item) -> Features:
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
    """Measure how near the numbers in two texts are, and how much of one is in the other."""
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


def _ids(row: Item, line: Item) -> Features:
    return {"days apart": line.day - row.day, **_likeness("ids", row.id, line.id)}


def _bank_references(row: Item, line: Item) -> Features:
    """Leave out the payer's references, since one that resembles ours is a fair clue."""
    features = {"days apart": line.day - row.day}
    for key in ("reference", "amount", "value_date", "party_account"):
        features |= _likeness(key, row.record.get(key), line.id)
    return features


LINK_PROBES = {
    "ids": LinkProbe(_ACROSS, _ids),
    "bank references": LinkProbe(_ACROSS, _bank_references),
    "order": LinkProbe(_ACROSS, _order),
    "order of a group's rows": LinkProbe(("ledger", "ledger"), _order),
    "order of a group's lines": LinkProbe(("statement", "statement"), _order),
}


def faulty_and_clean(
    task: Row, items: Sequence[Item]
) -> Iterator[tuple[str, str, Item, list[Item]]]:
    """Yield a class, a side, a faulty item of both, and the most similar clean items.

    The clean items are from the same period and near in date, so that what differs between
    periods, such as difficulty, gives no hint.
    """
    own_currency = (None, task["fields"]["currency"])
    in_batches = {id(item.case) for item in items if item.record.get("batch")}
    converted = {id(item.case) for item in items if item.record.get("currency") not in own_currency}

    def sort_of(item: Item, by: str | None) -> tuple[Any, ...]:
        """Match a flagged group with groups of its pass, and an open item by its side alone."""
        case, record = id(item.case), item.record
        is_named = bool(record.get("party") or record.get("party_account"))
        own = (
            item.amount > 0,
            is_named,
            bool(record.get("batch")),
            *map(record.get, ("type", "currency")),
        )
        return item.side, *own, by and (by, case in in_batches, case in converted)

    # Of a payment that was made twice, the side that shows it twice is no secret.
    alone = [
        item
        for item in sorted(items, key=lambda item: (item.day, _shuffle_key(task["id"], item)))
        if len(item.case.get("ledger" if item.side == "ledger" else "bank", [item.id])) == 1
    ]
    clean = defaultdict(list)
    for item in alone:
        if item.case.get("flags") == [] and not item.case.get("interchangeable"):
            for by in {None, item.case.get("by")}:
                clean[sort_of(item, by)].append(item)
    for item in alone:
        for name in item.case.get("flags", [item.case.get("reason")]):
            # A line that quotes a wrong number is to look like one that quotes a right one.
            by = "reference" if name == "REFERENCE_MISMATCH" else item.case.get("by")
            like = clean[sort_of(item, by)]
            if item.side in PROBED_CLASSES.get(name, ()) and len(like) >= _CLEAN_FOR_EACH:
                at = bisect_left(like, item.day, key=lambda one: one.day)
                around = like[max(0, at - _CLEAN_FOR_EACH) : at + _CLEAN_FOR_EACH]
                around.sort(key=lambda one: abs(one.day - item.day))
                # A row from long before the month is late for all to see, and has no like.
                if abs(around[_CLEAN_FOR_EACH - 1].day - item.day) <= _MOST_DAYS_APART:
                    yield name, item.side, item, around[:_CLEAN_FOR_EACH]


def traps_and_twins(task: Row, items: Sequence[Item]) -> Iterator[tuple[bool, Item]]:
    """Yield whether an item is a trap's, and the item, where its side should not tell."""
    by_id = {item.id: item for item in items}
    for clause, ids in task.get("traps", {}).items():
        for role in ("trap", "twin"):
            for item in filter(None, map(by_id.get, ids[role])):
                if item.side in PROBED_TRAPS.get(clause, ()):
                    yield role == "trap", item


def words_of(item: Item) -> str:
    record = item.record
    parts = (record.get(key) for key in ("reference", "party", "description", "narrative"))
    return " ".join(filter(None, (*parts, *record.get("references", ()))))


class SideFeatures:
    """Measures an item against the other items of its side."""

    def __init__(self, items: Sequence[Item]) -> None:
        self._counts = Counter(
            (item.side, key, item.record.get(key))
            for item in items
            for key in ("amount", "party", "party_account", "reference")
        )
        sizes: defaultdict[tuple[str, str | None], list[float]] = defaultdict(list)
        for item in items:
            sizes[item.side, None].append(magnitude(item.amount))
            if party := item.record.get("party"):
                sizes[item.side, party].append(magnitude(item.amount))
        self._usual = {key: median(each) for key, each in sizes.items()}

    def __call__(self, item: Item) -> Features:
        record, size = item.record, magnitude(item.amount)
        digits = record["amount"].replace(".", "").lstrip("-0") or "0"
        party = record.get("party") or ""
        return {
            "size in its period": size - self._usual[item.side, None],
            "size for its party": size - self._usual[item.side, party or None],
            "closing zeros": len(digits) - len(digits.rstrip("0")),
            "first digit": ord(digits[0]),
            "weekday": item.day % 7,
            "place in its day": (item.in_day + 0.5) / item.of_day,
            "name words": len(party.split()),
            "name in capitals": party.isupper(),
            "references": len(record.get("references", ())),
            **{
                f"{key} length": len(record.get(key) or "")
                for key in (
                    "party",
                    "party_account",
                    "reference",
                    "description",
                    "narrative",
                    "discount",
                    "charges",
                    "fx_rate",
                )
            },
            **{
                f"items with its {key}": self._counts[item.side, key, record[key]]
                for key in ("amount", "party", "party_account", "reference")
                if record.get(key)
            },
        }
