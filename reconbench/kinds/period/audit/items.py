"""A period's rows and lines as the probes see them: each with its place, and its true case."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

from reconbench.errors import InputError
from reconbench.scoring.grader import Row


@dataclass(frozen=True, eq=False)
class ProbedItem:
    """`case` is its true group or open item. `in_day` is its place among its side's items of that
    day, of which there are `of_day`."""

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


def items_of(task: Row) -> list[ProbedItem]:
    """The rows, and then the lines."""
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


def _items(side: str, records: Sequence[Row], case_of: Mapping[str, Row]) -> list[ProbedItem]:
    of_day = Counter(record["value_date"] for record in records)
    seen: defaultdict[str, int] = defaultdict(int)
    items = []
    for place, record in enumerate(records):
        written, case, amount = (
            record["value_date"],
            case_of[record["id"]],
            Decimal(record["amount"]),
        )
        day = date.fromisoformat(written).toordinal()
        items.append(
            ProbedItem(record, side, case, amount, day, place, seen[written], of_day[written])
        )
        seen[written] += 1
    return items
