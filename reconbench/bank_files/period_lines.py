"""The bank lines of a user's period, with what was left out or doubtful on the way."""

from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal

from reconbench.readers.dates import weekday
from reconbench.readers.money import EXACT, plain
from reconbench.readers.records import Message, other_party, quoted
from reconbench.verifier.periods.lines import (
    TracedEntry,
    closing_date,
    trace_entries,
    value_date_fault,
)
from reconbench.verifier.periods.results import LeftOut

_MOST_WARNINGS = 20


class StatementLines:
    def __init__(
        self, statements: Sequence[tuple[str, Message]], currency: str, taken: Collection[str]
    ) -> None:
        entries = ((name, each, entry) for name, each in statements for entry in each.records)
        traced = trace_entries(entries, currency, taken)
        self.lines = [each.line for each in traced if each.line and not each.left_out]
        self.hints = {
            each.line["id"]: each.entry for each in traced if each.line and not each.left_out
        }
        self.left_out: list[LeftOut] = [
            {
                "id": each.entry["servicer_reference"] or f"{each.file}:{each.entry['line']}",
                "why": each.left_out,
                "amount": each.entry["amount"],
                "value_date": each.entry["value_date"],
                "party": other_party(each.entry, each.statement)[0],
                "narrative": each.entry["purpose"] or " ".join(each.entry["references"]) or None,
            }
            for each in traced
            if each.left_out
        ]
        found = [
            f"{each.file}, line {each.entry['line']}: {text}"
            for each in traced
            for text in _faults(each, currency)
        ]
        self.warnings = found[:_MOST_WARNINGS]
        if more := len(found) - len(self.warnings):
            self.warnings.append(f"and {more:,} more warnings about entries")
        self.closing_date = closing_date(each for _, each in statements)
        self.undated_until = max(
            (
                booked
                if weekday(booked := each.entry["booking_date"] or "")
                else each.line["value_date"]
                for each in traced
                if each.line and not weekday(each.statement.closing_date or "")
            ),
            default="",
        )


def _faults(traced: TracedEntry, currency: str) -> Iterator[str]:
    entry, line = traced.entry, traced.line
    if traced.left_out == "foreign":
        yield (
            f"the entry is in {quoted(entry['currency'])}, but the account in {currency}, "
            f"so its {entry['amount']} is not counted"
        )
    if line is None:
        return
    if traced.rest_of:
        listed = plain(EXACT.subtract(Decimal(traced.rest_of), Decimal(line["amount"])), currency)
        yield (
            f"the entry of {traced.rest_of} lists transactions of {listed}; "
            f"the other {line['amount']} is a line of its own"
        )
    if line["value_date"] != (entry["value_date"] or entry["booking_date"]):
        yield f"{value_date_fault(entry['value_date'])}, so the entry is dated {line['value_date']}"
    if traced.first_in is traced.statement and traced.statement.adds_up:
        yield (
            f"the entry {quoted(line['id'])} of {line['amount']} stands twice and "
            "counts once, but the balances count both: it may have been booked twice"
        )
