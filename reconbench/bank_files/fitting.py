"""A user's entries as one ledger record sees them. The rules then apply as they do to a task."""

from collections.abc import Sequence
from decimal import Decimal
from typing import cast

from reconbench.bank_files.bank_spellings import comparable_account, may_undo, paid_on_behalf
from reconbench.readers.dialects import Dialects
from reconbench.readers.money import EXACT, MARKET_CODES, is_decimal
from reconbench.readers.records import BOOKED
from reconbench.task import Record
from reconbench.verifier.pairs.postings import reversible_sizes, standing
from reconbench.verifier.references import ReferenceIndex

# Pairing returns that fit no amount is quadratic, and so many mean that the reference is shared.
_MOST_PAIRED = 50


class _Overlay(dict[int, Record]):
    """The entries, with a few in another form."""

    def __init__(self, entries: Sequence[Record]) -> None:
        self._entries = entries

    def __missing__(self, at: int) -> Record:
        return self._entries[at]

    def __len__(self) -> int:
        return len(self._entries)


def with_entries(entries: Sequence[Record], changed: dict[int, Record]) -> Sequence[Record]:
    if not changed:
        return entries
    overlay = _Overlay(entries)
    overlay.update(changed)
    return cast(Sequence[Record], overlay)


def in_iso_currency(record: Record) -> Record:
    """CNH is the same money as CNY."""
    if record["currency"] not in MARKET_CODES and record["original_currency"] not in MARKET_CODES:
        return record
    keys = ("currency", "original_currency")
    return record | {key: MARKET_CODES.get(record[key], record[key]) for key in keys}


def fitted(
    record: Record,
    entries: Sequence[Record],
    carrying: list[int],
    dialects: Dialects,
    index: ReferenceIndex,
) -> Sequence[Record]:
    changed = {}
    for at in carrying:
        entry = entries[at]
        if changes := _changes(record, entry, dialects):
            changed[at] = in_iso_currency(entry | changes)
    entries = with_entries(entries, changed)
    if 1 < len(carrying) <= _MOST_PAIRED:
        entries = with_entries(entries, _inexact_returns(entries, carrying, index))
    return entries


def _changes(record: Record, entry: Record, dialects: Dialects) -> Record:
    changes: Record = {}
    if entry["currency"] in MARKET_CODES or entry["original_currency"] in MARKET_CODES:
        changes["currency"] = entry["currency"]
    ours, theirs = record["beneficiary_account"], entry["beneficiary_account"]
    if ours and theirs and ours != theirs:
        form = comparable_account(ours, theirs)
        is_untold = entry.get("names_own_account") and form != ours
        changes["beneficiary_account"] = None if is_untold else form
    ultimate, name = entry.get("ultimate_party"), record["beneficiary"]
    if ultimate and name and paid_on_behalf(name, ours, theirs, ultimate):
        changes["beneficiary"] = ultimate
    if entry["amount"] == record["amount"] and entry["fee"] and entry.get("kind_by_dialect"):
        changes["fee"] = False  # The ledger has booked this very fee.
    if entry["amount"] == record["amount"] or not is_decimal(entry["amount"] or ""):
        return changes
    amount, expected = Decimal(entry["amount"]), Decimal(record["amount"])
    stated = entry.get("stated_charges")
    if stated and EXACT.add(amount, Decimal(stated)) == expected:
        changes["charges"] = stated
    elif not (entry["fee"] or entry.get("returned")):
        is_against = may_undo(amount, expected) or (entry["reversal"] and amount * expected < 0)
        if is_against and dialects.words.speaks_of_a_return(entry["narrative"] or ""):
            changes["reversal"] = changes["returned"] = True
    return changes


def _inexact_returns(
    entries: Sequence[Record], carrying: list[int], index: ReferenceIndex
) -> dict[int, Record]:
    """Each reversal that cancels nothing by its amount, with the posting that it `undoes`."""
    booked = [at for at in carrying if entries[at]["status"] == BOOKED and not entries[at]["fee"]]
    reversals = [at for at in booked if entries[at]["reversal"]]
    stand = standing(entries, carrying, index) if reversals else []
    if not stand or not all(is_decimal(entries[at]["amount"] or "") for at in booked):
        return {}
    cancelled = [at for at in booked if at not in stand and at not in reversals]
    spare = []
    for at in reversals:
        sizes = reversible_sizes(entries[at])
        used = [each for each in cancelled if each < at and sizes & reversible_sizes(entries[each])]
        if used:
            cancelled.remove(used[-1])
        else:
            spare.append(at)
    # Beside a return of the whole amount, a small one is its fee.
    takes_any = len(spare) == len(reversals)
    changed, seen = {}, set()
    for at in sorted(spare, key=lambda at: -Decimal(entries[at]["amount"]).copy_abs()):
        entry = entries[at]
        again = entry["servicer_reference"] or at, entry["amount"]
        undone = [each for each in stand if _undoes(entry, entries[each], each < at, takes_any)]
        if undone and again not in seen:
            stand.remove(undone[-1])
            changed[at], takes_any = entry | {"undoes": undone[-1]}, False
        seen.add(again)
    return changed


def _day(entry: Record) -> str:
    return entry.get("booking_date") or entry["value_date"] or ""


def _undoes(reversal: Record, posting: Record, stands_later: bool, takes_any: bool) -> bool:
    amount, paid = Decimal(reversal["amount"]), Decimal(posting["amount"])
    if amount * paid >= 0 or not (stands_later or _day(reversal) > _day(posting)):
        return False
    if reversal.get("returned"):
        return takes_any or may_undo(amount, paid)
    original = reversal["original_amount"]
    if is_decimal(original or "") and Decimal(original) == paid.copy_abs():
        return True
    # A correction is exact. What leaves the account poorer is a return with a fee.
    return may_undo(amount, paid) and EXACT.add(amount, paid) <= 0
