"""Which of a statement's entries stand as postings of a ledger record."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from operator import itemgetter

from reconbench.readers.money import EXACT, is_decimal, negated
from reconbench.readers.records import BOOKED, ENTRY_KEYS
from reconbench.task import Fields, Record
from reconbench.verifier.references import ReferenceIndex, carried

_all_but_text = itemgetter(*(key for key in ENTRY_KEYS if key not in ("references", "narrative")))


def postings(fields: Fields) -> list[int]:
    """The indices, in `fields["entries"]`, of the entries that stand as postings."""
    entries = fields["entries"]
    return standing(entries, carriers(fields["ledger"], entries))


def carriers(ledger: Record, entries: Sequence[Record]) -> list[int]:
    """The entries that carry one of the ledger's references whole, postings or not."""
    references = ledger["references"]
    return [index for index, entry in enumerate(entries) if carried(references, entry)]


def standing(
    entries: Sequence[Record], carrying: list[int], known: ReferenceIndex | None = None
) -> list[int]:
    """Of the entries that carry a reference, the postings that no reversal has cancelled."""
    booked = [
        index
        for index in carrying
        if entries[index]["status"] == BOOKED and not entries[index]["fee"]
    ]
    if len(booked) < 2:
        return [index for index in booked if not entries[index]["reversal"]]
    stand: set[int] = set()
    undone = []
    by_size: dict[Decimal, list[int]] = defaultdict(list)
    for index in _without_resent(entries, booked, known):
        stacks = [by_size[size] for size in reversible_sizes(entries[index])]
        if not entries[index]["reversal"]:
            stand.add(index)
            for stack in stacks:
                stack.append(index)
            continue
        if "undoes" in entries[index]:  # Only in a user's file: see fitting.py.
            undone.append(entries[index]["undoes"])
            continue
        for stack in stacks:
            while stack and stack[-1] not in stand:
                stack.pop()
        stand.discard(max((stack[-1] for stack in stacks if stack), default=-1))
    return sorted(stand.difference(undone))


def _without_resent(
    entries: Sequence[Record], indices: list[int], known: ReferenceIndex | None
) -> Iterable[int]:
    """An entry repeated whole under the same servicer reference counts once."""
    first: dict[object, int] = {}
    for index in indices:
        entry = entries[index]
        alike = known.first_alike(index) if known else None
        text = (*entry["references"], entry["narrative"]) if alike is None else alike
        whole = (text, _all_but_text(entry))
        first.setdefault(whole if entry["servicer_reference"] else index, index)
    return first.values()


def net_amount(entry: Record) -> Decimal:
    """The entry's size without the charges that it includes."""
    size = Decimal(entry["amount"]).copy_abs()
    if not entry["charges"]:
        return size
    leave_out = EXACT.subtract if entry["amount"][0] == "-" else EXACT.add
    return leave_out(size, Decimal(entry["charges"]))


def reversible_sizes(entry: Record) -> set[Decimal]:
    """A bank reverses a posting with its charges or without them."""
    if not (is_decimal(entry["amount"] or "") and is_decimal(entry["charges"] or "0")):
        return set()
    return {Decimal(entry["amount"]).copy_abs(), net_amount(entry)}


def sold_leg(bought: Record) -> Record:
    return {
        **bought,
        "amount": negated(bought["original_amount"]),
        "currency": bought["original_currency"],
        "original_amount": bought["amount"],
        "original_currency": bought["currency"],
    }


def leg_on_account(bought: Record, currency: str | None, entries: Sequence[Record]) -> Record:
    """An MT300's leg in the account's currency.

    Where neither is in it, one is corrupt or misbooked, and the posting's direction tells which.
    """
    if currency == bought["currency"]:
        return bought
    if currency == bought["original_currency"]:
        return sold_leg(bought)
    stand = standing(entries, carriers(bought, entries))
    is_debit = stand and (entries[stand[0]]["amount"] or "").startswith("-")
    return sold_leg(bought) if is_debit else bought
