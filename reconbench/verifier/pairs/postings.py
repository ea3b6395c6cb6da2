"""Find the entries of a statement that stand as postings of a ledger record.

A *carrier* is an entry that carries one of the record's references. A booked carrier is a
*posting* unless it is a fee line or a reversal, and a posting *stands* until a reversal cancels it.
"""

from collections import defaultdict
from collections.abc import Container, Sequence
from decimal import Decimal
from functools import lru_cache
from operator import itemgetter

from reconbench.readers.money import EXACT, is_decimal, negated
from reconbench.readers.records import BOOKED, ENTRY_KEYS
from reconbench.task import Fields, Record
from reconbench.verifier.references import ReferenceIndex, carried

_all_but_text = itemgetter(*(key for key in ENTRY_KEYS if key not in ("references", "narrative")))


def postings(fields: Fields) -> list[int]:
    """Return the indices, in `fields["entries"]`, of the entries that stand as postings."""
    entries = fields["entries"]
    return standing(entries, carriers(fields["ledger"], entries))


def carriers(ledger: Record, entries: Sequence[Record]) -> list[int]:
    """Return the entries that carry one of the ledger's references whole, postings or not."""
    references = ledger["references"]
    return [index for index, entry in enumerate(entries) if carried(references, entry)]


def standing(
    entries: Sequence[Record],
    carrying: list[int],
    index: ReferenceIndex | None = None,
    without: Container[str] = (),
) -> list[int]:
    """Return the carriers that are postings and that no reversal cancels, in order.

    `without` names clauses to drop, as in `PairCase`.
    """
    counted = [at for at in carrying if _counts(entries[at], without)]
    if len(counted) > 1:
        distinct = _without_resent(entries, counted, index)
        if len(distinct) < len(counted) and "resent_entry" not in without:
            counted = distinct
    booked = [at for at in counted if not entries[at]["reversal"]]
    if len(booked) == len(counted) or "reversal" in without:
        return counted
    if not booked or "reversal_cancels" in without:
        return booked
    return _not_cancelled(entries, counted, booked, without)


def _counts(entry: Record, without: Container[str]) -> bool:
    """Tell whether an entry is booked and is no fee line."""
    clause = "reversal_booked" if entry["reversal"] else "pending"
    if entry["status"] != BOOKED and clause not in without:
        return False
    return not entry["fee"] or "fee_line" in without


def _without_resent(
    entries: Sequence[Record], counted: list[int], index: ReferenceIndex | None
) -> list[int]:
    """Keep only the first of the entries that are repeated whole under one servicer reference.

    In a user's file, a repeat that is `in_balances` is money that moved again, and is kept too.
    """
    if len({entries[at]["servicer_reference"] for at in counted}) == len(counted):
        return counted
    first: dict[object, int] = {}
    for at in counted:
        entry = entries[at]
        alike = index.first_alike(at) if index else None
        text = (*entry["references"], entry["narrative"]) if alike is None else alike
        whole = (text, _all_but_text(entry)) if entry["servicer_reference"] else at
        first.setdefault(at if whole in first and entry.get("in_balances") else whole, at)
    return list(first.values())


def _not_cancelled(
    entries: Sequence[Record], counted: list[int], booked: list[int], without: Container[str]
) -> list[int]:
    """Let each reversal cancel the latest earlier posting of its amount, and return the rest.

    `counted` has the postings and the reversals, and `booked` the postings alone. Each amount has
    a stack of its postings, so that thousands under one reference take linear time.
    """
    sizes = {at: reversible_sizes(entries[at]) for at in counted}
    if not frozenset.intersection(*sizes.values()) and "reversal_amount" in without:
        sizes = dict.fromkeys(counted, frozenset([Decimal(0)]))
    if counted[: len(booked)] != booked and "reversal_earlier" in without:
        counted = sorted(counted, key=lambda at: entries[at]["reversal"])
    top, pick = (0, min) if booked[1:] and "reversal_latest" in without else (-1, max)

    stand = set(booked)
    undone = []
    by_size: dict[Decimal, list[int]] = defaultdict(list)
    for at in counted:
        stacks = [by_size[size] for size in sizes[at]]
        if not entries[at]["reversal"]:
            for stack in stacks:
                stack.append(at)
        elif "undoes" in entries[at]:  # Only in a user's file: see bank_files/corrections.py.
            undone.append(entries[at]["undoes"])
        else:
            for stack in stacks:
                while stack and stack[top] not in stand:
                    stack.pop(top)
            stand.discard(pick([stack[top] for stack in stacks if stack], default=-1))
    return sorted(stand.difference(undone))


def net_amount(entry: Record) -> Decimal:
    """Return the entry's unsigned amount without the charges that it includes."""
    return _net(entry["amount"], entry["charges"])


def _net(amount: str, charges: str | None) -> Decimal:
    size = Decimal(amount).copy_abs()
    if not charges:
        return size
    leave_out = EXACT.subtract if amount[0] == "-" else EXACT.add
    return leave_out(size, Decimal(charges))


def reversible_sizes(entry: Record) -> frozenset[Decimal]:
    """Return the unsigned amount with and without charges, since a bank may reverse either."""
    return _sizes(entry["amount"] or "", entry["charges"])


# An ablation asks about the same few entries for each clause that it tries.
@lru_cache(maxsize=64)
def _sizes(amount: str, charges: str | None) -> frozenset[Decimal]:
    if not (is_decimal(amount) and is_decimal(charges or "0")):
        return frozenset()
    return frozenset([Decimal(amount).copy_abs(), _net(amount, charges)])


def sold_leg(bought: Record) -> Record:
    """Turn the record of an MT300's bought leg into that of its sold leg."""
    return {
        **bought,
        "amount": negated(bought["original_amount"]),
        "currency": bought["original_currency"],
        "original_amount": bought["amount"],
        "original_currency": bought["currency"],
    }


def leg_on_account(bought: Record, currency: str | None, entries: Sequence[Record]) -> Record:
    """Return an MT300's leg in the account's currency.

    Where neither is in it, one is corrupt or misbooked, and the posting's direction tells which.
    """
    if currency == bought["currency"]:
        return bought
    if currency == bought["original_currency"]:
        return sold_leg(bought)
    stand = standing(entries, carriers(bought, entries))
    is_debit = stand and (entries[stand[0]]["amount"] or "").startswith("-")
    return sold_leg(bought) if is_debit else bought
