"""A period's rows and lines as the baselines see them, in the account's currency."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from reconbench.errors import InputError
from reconbench.kinds.period.parties import Party, party_of
from reconbench.registry import Row

Answer = dict[str, list[dict[str, Any]]]


def in_account_currency(
    row: Mapping[str, Any], key: str, currency: str, unit: Decimal
) -> Decimal | None:
    """Convert a row's `amount` or `discount`. Return None for a foreign one with no rate."""
    amount = Decimal(row.get(key) or 0)
    if row.get("currency") in (None, currency):
        return amount
    if not row.get("fx_rate"):
        return None
    return (amount * Decimal(row["fx_rate"])).quantize(unit, ROUND_HALF_UP)


def minor_unit(fields: Mapping[str, Any]) -> Decimal:
    """Read the currency's minor unit off a line, since each is written with all decimals."""
    written = fields["lines"][0]["amount"] if fields["lines"] else "0.00"
    return Decimal(1).scaleb(-len(written.partition(".")[2]))


def unsound_fields(task: Row) -> InputError:
    return InputError(
        f"the fields or policy of task {task['id']} are not sound; "
        "`reconbench verify` compares them with the text"
    )


@dataclass(eq=False, slots=True)
class BookItem:
    """A ledger row or a bank line.

    Amounts are in minor units of the account's currency, and `net` is after any discount. `type`
    is a line's own, or for a row "row", "converted" or "unpriced" (foreign, with no rate).
    """

    id: str
    is_row: bool
    type: str
    amount: int
    net: int
    day: int
    place: int
    party: Party
    record: Mapping[str, Any]

    @property
    def is_banks_own(self) -> bool:
        return self.type in ("fee", "interest")


def by_age(item: BookItem) -> tuple[int, int]:
    return item.day, item.place


class Books:
    """A period's rows and lines, oldest first, and its policy in minor units and days."""

    def __init__(self, task: Row) -> None:
        fields, policy = task["fields"], task["policy"]
        self._currency, self._unit = fields["currency"], minor_unit(fields)
        self.rows = sorted(map(self._row, enumerate(fields["rows"])), key=by_age)
        self.lines = sorted(map(self._line, enumerate(fields["lines"])), key=by_age)
        self._settled = fields.get("settled", ())
        self.closing_day = _day(fields["closing_date"])
        self.earliest, self.latest = map(int, policy["window"])
        self.fees = [self._units(fee) for fee in policy["fees"]]
        self.tolerance = self._units(policy["amount_tolerance"])
        self.fx_tolerance = Decimal(policy["fx_tolerance"])
        self.max_parts = int(policy["max_parts"])

    def settled(self) -> Iterator[tuple[list[BookItem], list[BookItem], Sequence[str]]]:
        """Yield the rows, lines and flags of each group that was closed before."""
        for group in self._settled:
            rows, lines = enumerate(group["rows"]), enumerate(group["lines"])
            yield list(map(self._row, rows)), list(map(self._line, lines)), group["flags"]

    def _units(self, amount: str | Decimal | None) -> int:
        return int(Decimal(amount or 0) / self._unit)

    def _row(self, numbered: tuple[int, Mapping[str, Any]]) -> BookItem:
        place, row = numbered
        priced = in_account_currency(row, "amount", self._currency, self._unit)
        amount = self._units(priced)
        off = self._units(in_account_currency(row, "discount", self._currency, self._unit))
        is_foreign = row.get("currency") not in (None, self._currency)
        kind = "unpriced" if priced is None else "converted" if is_foreign else "row"
        net, day = amount - off if amount > 0 else amount + off, _day(row["value_date"])
        return BookItem(row["id"], True, kind, amount, net, day, place, party_of(row), row)

    def _line(self, numbered: tuple[int, Mapping[str, Any]]) -> BookItem:
        place, line = numbered
        amount = self._units(line["amount"]) + self._units(line.get("charges"))
        day, party = _day(line["value_date"]), party_of(line)
        return BookItem(line["id"], False, line["type"], amount, amount, day, place, party, line)

    def window_of(self, item: BookItem) -> tuple[int, int]:
        """Return the first and last day on which an item's counterpart may be dated."""
        if item.is_row:
            return item.day + self.earliest, item.day + self.latest
        return item.day - self.latest, item.day - self.earliest

    def in_window(self, row: BookItem, line: BookItem) -> bool:
        return self.earliest <= line.day - row.day <= self.latest

    def balances(self, group: Sequence[BookItem]) -> bool:
        """Return whether a group balances, allowing for a fee, discounts or the tolerance."""
        rows = [item for item in group if item.is_row]
        booked = sum(row.amount for row in rows)
        paid = sum(item.amount for item in group if not item.is_row)
        converted = sum(abs(row.amount) for row in rows if row.type == "converted")
        return (
            abs(paid - booked) <= (self.fx_tolerance * converted if converted else self.tolerance)
            or (booked - paid in self.fees and booked * paid > 0)
            or paid == sum(row.net for row in rows)
        )

    def reason(self, item: BookItem) -> str:
        if item.is_row:
            return "OUTSTANDING" if item.day + self.latest > self.closing_day else "MISSING_MESSAGE"
        return "BANK_ONLY" if item.is_banks_own else "UNIDENTIFIED"

    def left_open(self, items: Iterable[BookItem]) -> list[dict[str, Any]]:
        return [{"id": item.id, "reason": self.reason(item)} for item in items]


def books_of(task: Row) -> Books:
    try:
        return Books(task)
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError):
        raise unsound_fields(task) from None


def _day(text: str) -> int:
    return date.fromisoformat(text).toordinal()


class ItemsByKey:
    """An index of items by key, oldest first. Taking an item removes it under all its keys."""

    def __init__(
        self, items: Iterable[BookItem], keys_of: Callable[[BookItem], Iterable[Hashable]]
    ) -> None:
        self._keys_of = keys_of
        self._under: defaultdict[Hashable, list[BookItem]] = defaultdict(list)
        for item in items:
            for key in keys_of(item):
                self._under[key].append(item)

    def between(self, key: Hashable, first_day: int, last_day: int) -> Iterator[BookItem]:
        items = self._under.get(key, [])
        for at in range(bisect_left(items, (first_day, -1), key=by_age), len(items)):
            if items[at].day > last_day:
                return
            yield items[at]

    def take(self, item: BookItem) -> None:
        for key in self._keys_of(item):
            del self._under[key][bisect_left(self._under[key], by_age(item), key=by_age)]


def link(items: Sequence[BookItem]) -> dict[str, Any]:
    return {
        "ledger": [item.id for item in items if item.is_row],
        "bank": [item.id for item in items if not item.is_row],
    }
