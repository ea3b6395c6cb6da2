"""Finds the rows that book what an earlier report left to book: a difference, or a bank's fee.

No line of the period settles such a row, and it may come at any time, so the rules leave it open.
"""

from collections import defaultdict
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal

from reconbench.readers.money import EXACT, MINOR_UNITS, plain, total
from reconbench.task import BankLine, LedgerRow, PeriodFields, SettledItems
from reconbench.verifier.periods.results import Reconciliation


def difference_of(group: SettledItems, currency: str) -> Decimal:
    """Return a group's lines as booked, less its rows in the account's currency."""
    booked, unit = Decimal(0), Decimal(1).scaleb(-MINOR_UNITS.get(currency, 2))
    for row in group["rows"]:
        amount = Decimal(row["amount"])
        if row["currency"] not in (None, currency):
            amount = EXACT.multiply(amount, Decimal(row["fx_rate"] or 0))
            amount = amount.quantize(unit, ROUND_HALF_UP, EXACT)
        booked = EXACT.add(booked, amount)
    return EXACT.subtract(total(line["amount"] for line in group["lines"]), booked)


class Unbooked:
    """The differences of settled groups that no row has booked since, for each earlier file."""

    def __init__(self, settled: Sequence[Sequence[SettledItems]], currency: str) -> None:
        self._files: list[dict[Decimal, list[SettledItems]]] = []
        # What each file still leaves to book, oldest first.
        self.totals: list[Decimal] = []
        for groups in settled:
            own: dict[Decimal, list[SettledItems]] = defaultdict(list)
            for group in groups:
                books = len(group["rows"]) == 1 and not group["lines"] and self.book(*group["rows"])
                if not books and (difference := difference_of(group, currency)):
                    own[difference].append(group)
            self._files.append(own)
            self.totals.append(total(amount for amount in own for _ in own[amount]))

    def book(self, row: LedgerRow) -> bool:
        """Strike what a row books, if anything: one group's difference, or all of one file's."""
        amount = Decimal(row["amount"])
        for at, differences in reversed(list(enumerate(self._files))):
            alike = differences.get(amount, [])
            group = next((group for group in alike if _may_book(row, group)), None)
            if group:
                alike.remove(group)
            elif amount and amount == self.totals[at] and sum(map(len, differences.values())) > 1:
                differences.clear()
            else:
                continue
            self.totals[at] = EXACT.subtract(self.totals[at], amount)
            return True
        return False


def _may_book(row: LedgerRow, group: SettledItems) -> bool:
    """A row of another party is a payment of its own, even if the amounts are equal."""
    return not row["party"] or any(
        row[key] and (row[key] or "").casefold() == (own[key] or "").casefold()
        for own in group["rows"]
        for key in ("party", "reference")
    )


def take_bookings(
    report: Reconciliation, fields: PeriodFields, unbooked: Unbooked, carried: set[str]
) -> list[SettledItems]:
    """Take each open row that is such a booking out of `fields`, with the fee that it books.

    `carried` has the ids of the lines that earlier reports had.
    """
    reasons = {item["id"]: item["reason"] for item in report["open"]}
    fees: dict[Decimal, list[BankLine]] = defaultdict(list)
    for line in fields["lines"]:
        if line["id"] in carried and reasons.get(line["id"]) == "BANK_ONLY":
            fees[Decimal(line["amount"])].append(line)
    found: list[SettledItems] = []
    for row in fields["rows"]:
        is_open = reasons.get(row["id"]) in ("OUTSTANDING", "MISSING_MESSAGE")
        if not is_open or row["currency"] not in (None, fields["currency"]):
            continue
        earlier = fees.get(Decimal(row["amount"]))
        if earlier and not row["party"] and earlier[0]["value_date"] <= row["value_date"]:
            found.append({"rows": [row], "lines": [earlier.pop(0)], "flags": []})
        elif unbooked.book(row):
            found.append({"rows": [row], "lines": [], "flags": []})
    taken = {item["id"] for each in found for item in (*each["rows"], *each["lines"])}
    fields["rows"] = [row for row in fields["rows"] if row["id"] not in taken]
    fields["lines"] = [line for line in fields["lines"] if line["id"] not in taken]
    return found


def add_bookings(report: Reconciliation, bookings: Sequence[SettledItems]) -> None:
    """List them as groups, so that the next month takes them as settled."""
    currency, summary = report["currency"], report["summary"]
    for each in bookings:
        report["rows"] += each["rows"]
        report["lines"] += each["lines"]
        report["groups"].append(
            {
                "ledger": [row["id"] for row in each["rows"]],
                "bank": [line["id"] for line in each["lines"]],
                "flags": [],
                "by": "booking",
                "difference": plain(difference_of(each, currency), currency),
                "interchangeable": False,
                "ledger_total": each["rows"][0]["amount"],
                "bank_total": plain(total(line["amount"] for line in each["lines"]), currency),
                "allowance": None,
                "citations": [],
                "ruled_out": [],
                "compared": ["amount"],
                "not_compared": [],
                "notes": [],
                "habits": [],
                "expected": None,
                "confirmed": True,
            }
        )
    summary["rows"], summary["lines"] = len(report["rows"]), len(report["lines"])
    summary["groups"] = len(report["groups"])
    summary["by"]["booking"] = len(bookings)
