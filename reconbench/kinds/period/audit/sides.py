"""Can a flag or a reason be told from the ledger alone, or from the statements alone?

Each faulty item is set against clean ones of its period that could have had the fault, so that
what differs between periods, such as difficulty, tells nothing.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import median
from typing import Any

from reconbench.kinds.pair.scoring.field_values import magnitude
from reconbench.kinds.period.audit.items import ProbedItem
from reconbench.kinds.period.audit.links import shuffled
from reconbench.scoring.grader import Row

Features = dict[str, Any]

_CLEAN_FOR_EACH = 2
_MOST_DAYS_APART = 4
_BOTH = ("ledger", "statement")
# Where each class should be invisible. A return shows on the statement, a fee line is BANK_ONLY by
# its code, a tie needs equal amounts, and only a late row is OUTSTANDING: that is their nature.
PROBED_CLASSES = {
    "RETURNED": ("ledger",),
    "DUPLICATE": _BOTH,
    "FX_CONVERSION_ERROR": _BOTH,
    "AMOUNT_MISMATCH": _BOTH,
    "BENEFICIARY_MISMATCH": _BOTH,
    "VALUE_DATE_MISMATCH": _BOTH,
    "MISSING_MESSAGE": ("ledger",),
    "UNIDENTIFIED": ("statement",),
}


def contrasted(
    task: Row, items: Sequence[ProbedItem]
) -> Iterator[tuple[str, str, ProbedItem, list[ProbedItem]]]:
    """A class, a side, an item of both, and the clean ones like it that are nearest in date."""
    own_currency = (None, task["fields"]["currency"])
    in_batches = {id(item.case) for item in items if item.record.get("batch")}
    converted = {id(item.case) for item in items if item.record.get("currency") not in own_currency}

    def sort_of(item: ProbedItem, by: str | None) -> tuple[Any, ...]:
        """A flagged group is held to groups of its pass. An open item has only its own side."""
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
        for item in sorted(items, key=lambda item: (item.day, shuffled(task["id"], item)))
        if len(item.case.get("ledger" if item.side == "ledger" else "bank", [item.id])) == 1
    ]
    clean = defaultdict(list)
    for item in alone:
        if item.case.get("flags") == [] and not item.case.get("interchangeable"):
            for by in {None, item.case.get("by")}:
                clean[sort_of(item, by)].append(item)
    for item in alone:
        for name in item.case.get("flags", [item.case.get("reason")]):
            like = clean[sort_of(item, item.case.get("by"))]
            if item.side in PROBED_CLASSES.get(name, ()) and len(like) >= _CLEAN_FOR_EACH:
                at = bisect_left(like, item.day, key=lambda one: one.day)
                around = like[max(0, at - _CLEAN_FOR_EACH) : at + _CLEAN_FOR_EACH]
                around.sort(key=lambda one: abs(one.day - item.day))
                # A row from long before the month is late for all to see, and has no like.
                if abs(around[_CLEAN_FOR_EACH - 1].day - item.day) <= _MOST_DAYS_APART:
                    yield name, item.side, item, around[:_CLEAN_FOR_EACH]


def words_of(item: ProbedItem) -> str:
    record = item.record
    parts = (record.get(key) for key in ("reference", "party", "narrative"))
    return " ".join(filter(None, (*parts, *record.get("references", ()))))


class SideFeatures:
    """What can be measured of an item among the others of its side."""

    def __init__(self, items: Sequence[ProbedItem]) -> None:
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

    def __call__(self, item: ProbedItem) -> Features:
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
