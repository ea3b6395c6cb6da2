"""Turn rows and lines into the items that the passes match: integers, day numbers and parties."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction
from functools import lru_cache
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from reconbench.clauses import later_clauses
from reconbench.errors import InputError
from reconbench.readers.money import EXACT, MINOR_UNITS, NO_CURRENCY
from reconbench.readers.records import quoted
from reconbench.task import BankLine, LedgerRow, PeriodFields, PeriodPolicy, SettledItems
from reconbench.verifier.periods.names_in_text import names_in_text
from reconbench.verifier.periods.numbers import first_marked_number
from reconbench.verifier.periods.parties import AccountIndex, Outweighs, PartyKey, party_of

if TYPE_CHECKING:
    from reconbench.verifier.periods.habits.history import History

_DECIMAL = re.compile(r"(-?[0-9]{1,30})(?:\.([0-9]{1,30}))?")


@dataclass(slots=True, eq=False)
class PeriodItem:
    """A row or a line.

    `amount` is the one that is matched, in the period's units: a row's after conversion, and a
    line's without its declared charges.
    """

    id: str
    is_row: bool
    # Its place among all items of the period, rows first. Settled items come last.
    position: int
    amount: int
    # The value date, as `date.toordinal` gives it.
    day: int
    party: PartyKey
    # The amount once the discount is taken.
    discounted: int
    is_converted: bool = False
    # A row in another currency with no rate has no amount on the account, and takes no part.
    lacks_rate: bool = False
    # The declared charges that were taken out of a line's amount.
    charges: int = 0
    # A fee or interest line.
    is_bank_charge: bool = False
    is_return: bool = False
    # A row's description, or a line's narrative.
    text: str = ""
    # A row's reference, which its description may have given.
    reference: str | None = None
    # The party's name as its text has it, if it was taken from there.
    name_in_text: str | None = None

    @property
    def is_payment(self) -> bool:
        return not (self.is_row or self.is_bank_charge or self.is_return)


class Settled(NamedTuple):
    """A group of the period's history."""

    rows: list[PeriodItem]
    lines: list[PeriodItem]
    flags: list[str]


position = attrgetter("position")


@lru_cache(maxsize=4096)
def _day_number(iso: str) -> int:
    try:
        return date.fromisoformat(iso).toordinal()
    except (TypeError, ValueError):
        raise InputError(f"{quoted(str(iso))} is no date") from None


def day_text(day: int) -> str:
    return date.fromordinal(max(1, min(day, date.max.toordinal()))).isoformat()


def total(items: Iterable[PeriodItem]) -> int:
    return sum([item.amount for item in items])


class Period:
    """The items of one period, its policy, and the clauses that are switched off.

    All amounts are integers of one unit, which is the currency's minor unit unless some amount has
    more digits. `units` and `text` convert to and from decimal strings.
    """

    def __init__(self, fields: PeriodFields, policy: PeriodPolicy, without: frozenset[str]) -> None:
        self.fields = fields
        self.without = without = without | later_clauses(policy.get("rules", 1))
        self.currency = fields["currency"]
        self.closing_day = _day_number(fields["closing_date"])
        self._minor_digits = 2 if self.currency == NO_CURRENCY else MINOR_UNITS.get(self.currency)
        self._digits = self._digits_needed()
        self._is_usual = re.compile(rf"-?[0-9]{{1,30}}\.[0-9]{{{self._digits}}}").fullmatch
        self.rows = [self._row(row, at) for at, row in enumerate(fields["rows"])]
        self.lines = [
            self._line(line, at) for at, line in enumerate(fields["lines"], len(self.rows))
        ]
        # What was read, by the position of its item.
        self._fields: list[Any] = [*fields["rows"], *fields["lines"]]
        self.settled = [self._settled(group) for group in fields.get("settled", ())]
        # What the settled groups teach, if there are any. The passes set it.
        self.history: History | None = None
        if "party_in_text" not in without:
            self._take_names_from_text()
        if "account_decides" not in without:
            self._mark_known_accounts()
        self.unit = unit = int(10**self._digits)
        self.minor_unit = unit // int(
            10 ** (2 if self._minor_digits is None else self._minor_digits)
        )
        # The least and the most days by which a line may follow its row.
        self.earliest, self.latest = policy["window"]
        self.max_parts = policy["max_parts"]
        self.tolerance = int(Fraction(policy["amount_tolerance"]) * unit)
        self.fx_tolerance = Fraction(policy["fx_tolerance"])
        fees = [] if "fee_allowance" in without else [Fraction(f) * unit for f in policy["fees"]]
        self.fees = frozenset(int(fee) for fee in fees if fee and fee.denominator == 1)

    def in_window(self, row: PeriodItem, line: PeriodItem) -> bool:
        return self.earliest <= line.day - row.day <= self.latest

    def days_for(self, item: PeriodItem) -> tuple[int, int]:
        """Return the first and last day on which an item of the other side is in the window."""
        if item.is_row:
            return item.day + self.earliest, item.day + self.latest
        return item.day - self.latest, item.day - self.earliest

    def row_fields(self, row: PeriodItem) -> LedgerRow:
        fields: LedgerRow = self._fields[row.position]
        return fields

    def line_fields(self, line: PeriodItem) -> BankLine:
        fields: BankLine = self._fields[line.position]
        return fields

    def is_present(self, item: PeriodItem) -> bool:
        """Tell whether an item is still to place, and not of the history."""
        return item.position < len(self.rows) + len(self.lines)

    def units(self, amount: str) -> int:
        """Convert a decimal string of this period to its integer."""
        if self._is_usual(amount):
            return int(amount.replace(".", ""))
        found = _DECIMAL.fullmatch(amount)
        if not found:
            raise InputError(f"{quoted(amount)} is no amount")
        return int(found[1] + (found[2] or "").ljust(self._digits, "0"))

    def text(self, units: int) -> str:
        """Write an amount with the currency's minor units, and any non-zero digits past them."""
        digits, least, written = self._digits, self._minor_digits or 0, str(units)
        if not digits:
            return written
        written = written.lstrip("-").rjust(digits + 1, "0")
        whole, fraction = written[:-digits], written[-digits:]
        if digits > least:
            fraction = fraction.rstrip("0").ljust(least, "0")
        return f"{'-' if units < 0 else ''}{whole}{'.' if fraction else ''}{fraction}"

    def fields_of(self, item: PeriodItem) -> LedgerRow | BankLine:
        return self.row_fields(item) if item.is_row else self.line_fields(item)

    def _take_names_from_text(self) -> None:
        settled = [item for group in self.settled for item in (*group.rows, *group.lines)]
        items = [item for item in (*self.rows, *self.lines, *settled) if not item.is_bank_charge]
        nameless = [item for item in items if item.text and not item.party.name]
        if not nameless:
            return
        given = {(item.is_row, item.party.name) for item in items if item.party.name}
        found = names_in_text([(item.is_row, item.text) for item in nameless], given)
        for item, name in zip(nameless, found, strict=True):
            if name:
                item.name_in_text = name
                item.party = party_of(name, self.fields_of(item)["party_account"], self.without)

    def _mark_known_accounts(self) -> None:
        """Let a line's account decide between namesakes, where the ledger has that account."""
        accounts = AccountIndex(row.party for row in self.rows)
        known = {
            party: party._replace(outweighs=Outweighs.ANY_NAME)
            for party in {line.party for line in self.lines if line.party.account}
            if accounts.has(party)
        }
        for line in self.lines:
            line.party = known.get(line.party, line.party)

    def _digits_needed(self) -> int:
        """Return the decimals that every amount fits, so that none is rounded into a match."""
        parts: list[PeriodFields | SettledItems] = [self.fields, *self.fields.get("settled", ())]
        rows = [r for part in parts for r in part["rows"] if r["currency"] in (None, self.currency)]
        lines = [line for part in parts for line in part["lines"]]
        most = 2 if self._minor_digits is None else self._minor_digits
        for amounts in (
            (row["amount"] for row in rows),
            (row["discount"] for row in rows),
            (line["amount"] for line in lines),
            (line["charges"] for line in lines),
        ):
            most = max([most, *[len(amount.partition(".")[2]) for amount in amounts if amount]])
        return most

    def _converted(self, amount: str, rate: str) -> int:
        """Multiply by the rate, and round half up to the currency's minor unit."""
        for number in (amount, rate):
            if not _DECIMAL.fullmatch(number):
                raise InputError(f"{quoted(number)} is no number")
        digits = self._digits if self._minor_digits is None else self._minor_digits
        exact = EXACT.multiply(Decimal(amount), Decimal(rate)).scaleb(digits, EXACT)
        return int(exact.to_integral_value(ROUND_HALF_UP)) * int(10 ** (self._digits - digits))

    def _settled(self, group: SettledItems) -> Settled:
        rows = [self._row(row, at) for at, row in enumerate(group["rows"], len(self._fields))]
        self._fields += group["rows"]
        lines = [self._line(line, at) for at, line in enumerate(group["lines"], len(self._fields))]
        self._fields += group["lines"]
        return Settled(rows, lines, group["flags"])

    def _row(self, row: LedgerRow, position: int) -> PeriodItem:
        party = party_of(row["party"], row["party_account"], self.without)
        item = PeriodItem(row["id"], True, position, 0, _day_number(row["value_date"]), party, 0)
        item.text, item.reference = row.get("description") or "", row["reference"]
        if not item.reference and item.text and "reference_in_text" not in self.without:
            item.reference = first_marked_number(item.text)
        if row["currency"] in (None, self.currency):
            item.amount = self.units(row["amount"])
            discount = self.units(row["discount"]) if row["discount"] else 0
        elif row["fx_rate"] and "conversion" not in self.without:
            item.amount, item.is_converted = self._converted(row["amount"], row["fx_rate"]), True
            discount = self._converted(row["discount"] or "0", row["fx_rate"])
        else:
            item.lacks_rate = True
            return item
        item.discounted = item.amount
        if discount and item.amount and "discount_allowance" not in self.without:
            item.discounted += -abs(discount) if item.amount > 0 else abs(discount)
        return item

    def _line(self, line: BankLine, position: int) -> PeriodItem:
        party = party_of(line["party"], line["party_account"], self.without)
        amount = self.units(line["amount"])
        item = PeriodItem(
            line["id"], False, position, amount, _day_number(line["value_date"]), party, amount
        )
        item.text = line["narrative"] or ""
        if line["charges"] and "declared_charges" not in self.without:
            item.charges = self.units(line["charges"])
            item.amount = item.discounted = amount + item.charges
        if line["type"] != "payment":
            item.is_return = line["type"] == "return"
            item.is_bank_charge = not item.is_return
        return item
