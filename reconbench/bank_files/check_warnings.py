"""What the rules pass over, since they judge one record at a time, and a user should still know."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal

from reconbench.bank_files.bank_spellings import account_doubt, may_undo
from reconbench.readers.internal import INTERNAL
from reconbench.readers.kind_words import KindWords
from reconbench.readers.money import distance, is_decimal, negated, plain, total
from reconbench.readers.packed import Mapped
from reconbench.readers.records import quoted
from reconbench.task import Record
from reconbench.verifier.names import likeness
from reconbench.verifier.pairs.postings import net_amount
from reconbench.verifier.references import ReferenceIndex
from reconbench.verifier.results import RecordResult

# An entry's index, its line, and a sentence.
Doubt = tuple[int, int, str]

_MOST_CANDIDATES = 10
_MOST_RETURNS = 20


def shared_claims(lines: Sequence[int], claims: Counter[int]) -> Iterator[Doubt]:
    for at, count in claims.items():
        if count > 1:
            yield at, lines[at], f"{count} ledger records claim this one entry"


def doubtful_match(
    record: Record, entries: Sequence[Record], result: RecordResult, own: Collection[str]
) -> Iterator[Doubt]:
    """For a record that is MATCH, what speaks against it though no rule does."""
    related, is_unchecked = result["entries"], "beneficiary_account" in result["not_compared"]
    if len(related) == 1 and not (record.get("payer") or is_unchecked):
        return
    roles = Counter(each["role"] for each in related)
    for each in related:
        at = each["entry"]
        if each["role"] == "reversal" and roles["reversal"] > roles["cancelled"]:
            reference = quoted(record["references"][0])
            yield at, entries[at]["line"], f"this reversal of {reference} cancels no posting"
        elif each["role"] in ("fee", "pending") and _may_undo(each["amount"], result["amount"]):
            what = "fee is large enough to" if each["role"] == "fee" else "pending entry may"
            yield (
                at,
                entries[at]["line"],
                f"this {what} be a return of {quoted(record['references'][0])}",
            )
        elif each["role"] == "posting" and is_unchecked:
            entry = entries[at]
            theirs = None if entry.get("names_own_account") else entry["beneficiary_account"]
            text = entry.get("purpose") or ""
            known = [*record["references"], *entry["references"]]
            if doubt := account_doubt(record["beneficiary_account"], theirs, text, known, own):
                yield at, entry["line"], doubt
        elif each["role"] == "posting" and record["format"] == INTERNAL and record.get("payer"):
            ours, theirs = record["payer"], entries[at]["payer"]
            if theirs and likeness(ours, theirs) == "different":
                doubt = f"the payer is {quoted(theirs)}, but the ledger's is {quoted(ours)}"
                yield at, entries[at]["line"], doubt


def _may_undo(amount: str | None, paid: str) -> bool:
    return bool(amount and is_decimal(amount) and may_undo(Decimal(amount), Decimal(paid)))


def uneven_batches(bookings: Iterable[tuple[Record, range]]) -> Iterator[Doubt]:
    """Transactions stand in for their entry, so the rest of its amount would go unseen."""
    for entry, indices in bookings:
        batch, currency = entry.get("transactions"), entry["currency"]
        if batch and all(each["amount"] and each["currency"] == currency for each in batch):
            listed = total(each["amount"] for each in batch)
            if listed != Decimal(entry["amount"]) and listed.copy_abs() != net_amount(entry):
                made = plain(listed, currency)
                doubt = f"the entry is {entry['amount']}, its transactions {made}"
                yield indices[0], entry["line"], doubt


def near_references(
    references: list[str],
    near: Mapping[str, list[int]],
    lines: Sequence[int],
    claims: Container[int],
) -> Iterator[Doubt]:
    for reference in references:
        for at in near.get(reference, ()):
            if at not in claims:
                spelling = "in another case or spelling, or as a part of more, which is not whole"
                yield at, lines[at], f"this entry has {quoted(reference)} {spelling}"


def _is_near(amount: str, whole: list[Decimal]) -> bool:
    """Whether it is one of these amounts, with fees of up to a tenth against the account."""
    ours = Decimal(amount)
    at = bisect_left(whole, ours)
    return at < len(whole) and distance(whole[at], ours) * 10 <= whole[at].copy_abs()


def unclaimed_returns(
    matched: Sequence[Record], entries: Sequence[Record], unclaimed: Sequence[int], words: KindWords
) -> Iterator[Doubt]:
    """A bank may send a payment back without its reference."""
    by_amount = {negated(record["amount"]): record for record in matched}
    directions = {amount[0] == "-" for amount in by_amount}
    sizes = sorted(map(Decimal, by_amount))
    returns: dict[int, Record] = {}
    for at in unclaimed if matched else ():
        entry = entries[at]
        if (amount := entry["amount"]) and not entry["fee"] and (amount[0] == "-") in directions:
            text = entry["narrative"] or ""
            if entry["reversal"] or (_is_near(amount, sizes) and words.speaks_of_a_return(text)):
                returns[at] = {"references": entry["references"], "amount": amount}
    # The return of a payment that is not in the ledger either says nothing about those that are.
    wanted = {reference for each in returns.values() for reference in each["references"]}
    index = ReferenceIndex(wanted, Mapped(entries.__getitem__, unclaimed))
    strays = [
        at
        for at, each in returns.items()
        if each["amount"] in by_amount
        or index.candidates(each["references"]) > _MOST_CANDIDATES
        or all(unclaimed[other] in returns for other in index.carriers(each["references"]))
    ]
    for count, at in enumerate(strays[:_MOST_RETURNS], 1):
        amount = returns[at]["amount"]
        doubt = f"this return of {amount} carries no record's reference, and may undo "
        if (record := by_amount.get(amount)) is None:
            doubt += "one that is MATCH"
        else:
            doubt += f"{quoted(record['references'][0])}, which is MATCH"
        if count == _MOST_RETURNS < len(strays):
            doubt += f"; so may {len(strays) - count:,} more"
        yield at, entries[at]["line"], doubt
