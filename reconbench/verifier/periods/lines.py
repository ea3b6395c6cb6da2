"""Turn the entries of one account's statements into the bank lines of a period."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from reconbench.errors import InputError
from reconbench.readers.dates import weekday
from reconbench.readers.identifiers import make_ids_distinct
from reconbench.readers.money import EXACT, iso_code, plain, total
from reconbench.readers.records import BOOKED, Message, other_party, quoted
from reconbench.task import BankLine, Record
from reconbench.verifier.balances import counts_every_entry
from reconbench.verifier.periods.results import NotCounted


@dataclass(slots=True)
class TracedEntry:
    """An entry, or a transaction of a batch, and what became of it."""

    # What errors call the statement's file.
    file: str
    statement: Message
    entry: Record
    # A pending or foreign entry has no line. A resent or later one has one, not counted.
    line: BankLine | None = None
    left_out: NotCounted | None = None
    # For the part of a batch that its transactions do not make up, the whole batch's amount.
    rest_of: str | None = None


def bank_lines(
    statements: Sequence[tuple[str, Message]], currency: str, row_ids: Collection[str] = ()
) -> list[BankLine]:
    """Return the lines of a task's statements, each of which comes with a name."""
    entries = ((name, each, entry) for name, each in statements for entry in each.records)
    lines = []
    for traced in trace_entries(entries, currency, row_ids):
        if traced.left_out == "foreign":
            cause = f"the entry is in {quoted(traced.entry['currency'])}, but the account in"
            raise InputError(f"{cause} {currency}", traced.file, traced.entry["line"])
        if traced.line and not traced.left_out:
            lines.append(traced.line)
    return lines


def closing_date(statements: Iterable[Message]) -> str | None:
    """Return the date of the latest closing balance."""
    days = (each.closing_date for each in statements)
    return max((day for day in days if day and weekday(day)), default=None)


def trace_entries(
    entries: Iterable[tuple[str, Message, Record]], currency: str, row_ids: Collection[str]
) -> list[TracedEntry]:
    """Make a line of each booked entry. The lines' ids differ from each other and `row_ids`."""
    traced: list[TracedEntry] = []
    for file, statement, entry in entries:
        own = entry["currency"] or currency
        if entry["status"] != BOOKED:
            traced.append(TracedEntry(file, statement, entry, left_out="pending"))
        elif own != currency and iso_code(own) != iso_code(currency):
            traced.append(TracedEntry(file, statement, entry, left_out="foreign"))
        elif entry.get("transactions"):
            for part, rest_of in _batch_parts(entry, currency):
                line = _line(file, statement, part)
                traced.append(TracedEntry(file, statement, part, line, rest_of=rest_of))
        else:
            traced.append(TracedEntry(file, statement, entry, _line(file, statement, entry)))
    _leave_out_resent(traced)
    counted = [each.line for each in traced if each.line and not each.left_out]
    make_ids_distinct("B", counted, row_ids)
    return traced


def _batch_parts(batch: Record, currency: str) -> Iterator[tuple[Record, str | None]]:
    """Yield a batch's transactions if it lists them with amounts, or else the batch as one."""
    listed = batch["transactions"]
    if len(listed) < 2 or not all(
        each["amount"] and each["currency"] in (None, currency) for each in listed
    ):
        references = [*batch["references"], *(r for each in listed for r in each["references"])]
        texts = [batch["purpose"], *(each["purpose"] for each in listed)]
        purpose = " ".join(dict.fromkeys(filter(None, texts))) or None
        yield batch | {"references": list(dict.fromkeys(references)), "purpose": purpose}, None
        return
    yield from ((each, None) for each in listed)
    if rest := EXACT.subtract(Decimal(batch["amount"]), total(each["amount"] for each in listed)):
        reference = batch["servicer_reference"]
        own: Record = {
            "servicer_reference": reference and f"{reference}/rest",
            "amount": plain(rest, currency),
            "references": [],
            "purpose": None,
            "charges": None,
            "fee": batch["fee"] or rest == -Decimal(batch["charges"] or 0),
        }
        yield batch | own, batch["amount"]


def _line(file: str, statement: Message, entry: Record) -> BankLine:
    party, account = other_party(entry, statement)
    references = entry["references"]
    if entry["batch_references"]:
        references = list(dict.fromkeys([*references, *entry["batch_references"]]))
    return {
        "id": entry["servicer_reference"] or "",
        "amount": entry["amount"],
        "charges": entry["charges"],
        "value_date": _day(file, statement, entry),
        "party": party,
        "party_account": account,
        "references": references,
        "narrative": entry["purpose"],
        "type": _type(entry),
    }


def _day(file: str, statement: Message, entry: Record) -> str:
    day: str | None
    for day in (entry["value_date"], entry["booking_date"], statement.closing_date):
        if day and weekday(day):
            return day
    fault = value_date_fault(entry["value_date"])
    raise InputError(f"{fault}, and the entry has no other date", file, entry["line"])


def value_date_fault(written: str | None) -> str:
    return f"the value date {quoted(written)} is no date" if written else "no value date"


def _type(entry: Record) -> Literal["payment", "fee", "interest", "return"]:
    if entry["fee"]:
        return "fee"
    if entry["interest"]:
        return "interest"
    return "return" if entry["reversal"] else "payment"


def _leave_out_resent(traced: list[TracedEntry]) -> None:
    """Mark each line that repeats an earlier one whole, under the same bank reference.

    A line that its statement's balances count is money that moved again, and is not marked.
    """
    first_with_id: dict[str, TracedEntry] = {}
    later_ones: set[str] = set()
    for each in traced:
        if not (each.line and each.line["id"]):
            continue
        first = first_with_id.setdefault(each.line["id"], each)
        if first is each:
            continue
        whole = repr(each.line)
        is_repeat = first.line == each.line or whole in later_ones
        if is_repeat and not counts_every_entry(each.statement):
            each.left_out = "resent"
        later_ones.add(whole)
