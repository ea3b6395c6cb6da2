"""Finds what speaks against a match though no rule does. A doubt leaves labels and flags alone."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from reconbench.bank_files.corrections import MOST_COMPARED, may_undo
from reconbench.bank_files.entries import Batch, Entry, as_records
from reconbench.readers.identifiers import bare, compact, ibans_in, is_iban, is_same_account
from reconbench.readers.internal import INTERNAL
from reconbench.readers.kind_words import KindWords
from reconbench.readers.money import EXACT, distance, is_decimal, negated, plain, total
from reconbench.readers.packed import Mapped
from reconbench.readers.records import BOOKED, FileWarning, WarningKind, quoted
from reconbench.task import Record
from reconbench.taxonomy import MATCH
from reconbench.verifier.balances import days_between
from reconbench.verifier.names import likeness
from reconbench.verifier.pairs.postings import net_amount
from reconbench.verifier.periods.flags import is_excessive
from reconbench.verifier.periods.names_in_text import names_in_text
from reconbench.verifier.periods.parties import AgreementIndex, agree, party_of
from reconbench.verifier.periods.steps import search_each
from reconbench.verifier.references import ReferenceIndex
from reconbench.verifier.results import RecordResult, RelatedEntry

_CZECH_NUMBER = re.compile(r"\b(?:[0-9]{1,6}-)?[0-9]{6,10}/[0-9]{4}\b")
_DIGITS = re.compile(r"(?<![\w./-])[0-9]+(?:\.[0-9]+)*(?![\w/-])")
_OTHER_NUMBER = re.compile(r"\b(?:ref|reference|inv|invoice|order|mandate)\W{1,3}[0-9]+", re.I)
_SHORTEST_ACCOUNT = 7
_MOST_CANDIDATES = 10
_MOST_RETURNS = 20
# Further apart, an equal payment is likelier to be the next of a series than a second of the same.
_DAYS_OF_A_REPEAT = 14


class Doubt(NamedTuple):
    """A warning of `check`, with the index of the entry that it is about."""

    entry: int
    warning: FileWarning


def _doubt(
    at: int, entry: Entry, text: str, kind: WarningKind = WarningKind.DOUBTFUL_MATCH
) -> Doubt:
    return Doubt(at, FileWarning(kind, text, entry["line"], entry["file"]))


def result_doubts(
    record: Record, result: RecordResult, entries: Sequence[Entry], own_accounts: Collection[str]
) -> Iterator[Doubt]:
    """Yield the doubts about the entries that carry one record's reference."""
    related = result["entries"]
    if result["label"] == MATCH:
        yield from _amount_doubts(result, entries)
    for each in related:
        at, role = each["entry"], each["role"]
        if each["amount"] is None:
            yield _doubt(at, entries[at], "this transaction of a batch has no amount to compare")
        if result["label"] != MATCH:
            continue
        if role == "posting":
            text = _party_doubt(record, result, entries[at], own_accounts)
        else:
            text = _return_doubt(record, result, each)
        if text:
            yield _doubt(at, entries[at], text)


def _amount_doubts(result: RecordResult, entries: Sequence[Entry]) -> Iterator[Doubt]:
    """Yield what a match's amount leaves unproved: it was not compared, or charges ate it up."""
    postings = [each for each in result["entries"] if each["role"] == "posting" and each["amount"]]
    if not postings:
        return
    at = postings[0]["entry"]
    posting = entries[at]
    if not {"amount", "original_amount"}.intersection(result["compared"]):
        yield _doubt(at, posting, "this entry's amount can't be compared with the ledger's")
    fees = [each["amount"] or "" for each in result["entries"] if each["role"] == "fee"]
    declared = posting["charges"]
    if not declared and posting["currency"] in (None, result["currency"]):
        # Charges that the bank merely names count as included where they make up the difference.
        declared = posting.get("stated_charges") if posting["amount"] != result["amount"] else None
    if not (fees or declared) or not all(map(is_decimal, [*fees, declared or "0"])):
        return
    charges = EXACT.subtract(Decimal(declared or 0), total(fees))
    amount = net_amount({"amount": posting["amount"], "charges": declared})
    if charges > 0 and is_excessive(charges, amount):
        text = f"charges of {plain(charges, posting['currency'])} are out of all proportion to"
        yield _doubt(at, posting, f"{text} {quoted(result['reference'] or '')}")


def _party_doubt(
    record: Record, result: RecordResult, posting: Entry, own_accounts: Collection[str]
) -> str | None:
    if "beneficiary_account" in result["not_compared"]:
        account = None if posting.get("names_own_account") else posting["beneficiary_account"]
        text, references = posting["purpose"] or "", [*record["references"], *posting["references"]]
        return account_doubt(record["beneficiary_account"], account, text, references, own_accounts)
    ours, theirs = record.get("payer"), posting["payer"]
    if record["format"] == INTERNAL and ours and theirs and likeness(ours, theirs) == "different":
        return f"the payer is {quoted(theirs)}, but the ledger's is {quoted(ours)}"
    return None


def _return_doubt(record: Record, result: RecordResult, other: RelatedEntry) -> str | None:
    reference, role, amount = quoted(record["references"][0]), other["role"], other["amount"] or ""
    if role == "reversal":
        roles = Counter(each["role"] for each in result["entries"])
        if roles["reversal"] > roles["cancelled"]:
            return f"this reversal of {reference} cancels no posting"
    if role not in ("fee", "pending") or not is_decimal(amount):
        return None
    what = "fee is large enough to" if role == "fee" else "pending entry may"
    is_against = may_undo(Decimal(amount), Decimal(result["amount"]))
    return f"this {what} be a return of {reference}" if is_against else None


def account_doubt(
    ours: str, theirs: str | None, text: str, references: Collection[str], own: Collection[str]
) -> str | None:
    """Where no rule could compare the payee's account, say what suggests that it is another."""
    if theirs:
        if is_iban(compact(ours)) == is_iban(compact(theirs)) or is_same_account(ours, theirs):
            return None
        return f"this entry pays {quoted(theirs)}, which is no form of the ledger's {quoted(ours)}"
    named = _accounts_in(text, ours, references)
    if any(is_same_account(ours, each) for each in named):
        return None
    for each in named:
        if not any(is_same_account(each, account) for account in own):
            doubt = f"this entry's text has {quoted(each)}, which may be the account paid"
            return f"{doubt}; the ledger's is {quoted(ours)}"
    return None


def _accounts_in(text: str, ours: str, references: Collection[str]) -> list[str]:
    """Return the IBANs in a text, and the numbers that are shaped like our account's."""
    number, known = bare(ours), set(map(bare, references))
    named = list(ibans_in(text))
    for each in _DIGITS.findall(_OTHER_NUMBER.sub("", text)):
        if is_iban(number):  # In Poland, the national number has the check digits too.
            length = len(each.replace(".", ""))
            fits = length in (len(number) - 4, len(number) - 2) and number[4:].isdigit()
        else:
            fits = len(bare(each)) == len(number) >= _SHORTEST_ACCOUNT
        if fits and bare(each) not in known:
            named.append(each)
    if _CZECH_NUMBER.fullmatch(ours):
        named += _CZECH_NUMBER.findall(text)
    return named


def other_parties(
    records: Sequence[Record], unnamed: Sequence[tuple[Record, int]], entries: Sequence[Entry]
) -> Iterator[Doubt]:
    """Yield the postings whose text names another of the ledger's parties than their record's.

    `unnamed` has each matched record whose posting has no party of its own, and that posting.
    """
    if not unnamed:
        return
    known = {name: party_of(name, None, frozenset()) for name in map(party_name, records) if name}
    texts = [(False, entries[at]["purpose"] or "") for _, at in unnamed]
    found = names_in_text(texts, {(True, name) for name in known})
    named = {name: party_of(name, None, frozenset()) for name in found if name}
    index = AgreementIndex(known.values())
    agreeing = dict(zip(named, search_each(list(named.values()), index.agreeing), strict=True))
    for (record, at), theirs in zip(unnamed, found, strict=True):
        ours = party_name(record) or ""
        # None means that the search reached its limit, and then someone should look.
        if theirs and agreeing[theirs] != frozenset() and not agree(known[ours], named[theirs]):
            text = f"this entry's text names {quoted(theirs)}, but the ledger has {quoted(ours)}"
            yield _doubt(at, entries[at], text)


def party_name(side: Record | Entry) -> str | None:
    """Return the name of a payment's payee, or of a receipt's payer."""
    return side["beneficiary"] if (side["amount"] or "").startswith("-") else side.get("payer")


def cancelled_but_booked(
    results: Iterable[RecordResult], entries: Sequence[Entry], claims: Container[int]
) -> Iterator[Doubt]:
    """Yield the postings of cancelled records, unless another record claims them."""
    for result in results:
        for each in result["entries"]:
            if each["role"] == "posting" and each["entry"] not in claims:
                text = f"the bank booked {quoted(result['reference'] or '')}, which is cancelled"
                yield _doubt(each["entry"], entries[each["entry"]], f"{text} in the ledger")


def shared_claims(entries: Sequence[Entry], claims: Counter[int]) -> Iterator[Doubt]:
    """Yield the entries that several records claim. The rules see only one record at a time."""
    for at, count in claims.items():
        if count > 1:
            yield _doubt(at, entries[at], f"{count} ledger records claim this one entry")


def uneven_batches(batches: Iterable[Batch]) -> Iterator[Doubt]:
    """Yield the batches whose transactions do not make up their amount, whose rest goes unseen."""
    for booking, indices in batches:
        parts, amount, currency = booking["transactions"], booking["amount"], booking["currency"]
        if all(each["amount"] and each["currency"] == currency for each in parts):
            listed = total(each["amount"] or "" for each in parts)
            if listed != Decimal(amount or 0) and listed.copy_abs() != net_amount(dict(booking)):
                text = f"the entry is {amount}, its transactions {plain(listed, currency)}"
                yield _doubt(indices[0], booking, text, WarningKind.BALANCE)


def near_references(
    not_found: Iterable[str],
    near: Mapping[str, list[int]],
    entries: Sequence[Entry],
    claims: Container[int],
) -> Iterator[Doubt]:
    """Yield the unclaimed entries that nearly carry a reference which no entry carries whole."""
    spelling = "in another case or spelling, or as a part of more, which is not whole"
    for reference in not_found:
        for at in near.get(reference, ()):
            if at not in claims:
                yield _doubt(at, entries[at], f"this entry has {quoted(reference)} {spelling}")


def unclaimed_repeats(
    matched: Sequence[Record],
    near: Mapping[str, list[int]],
    entries: Sequence[Entry],
    unclaimed: Sequence[int],
) -> Iterator[Doubt]:
    """Yield the entries that may pay a matched record again, without its reference whole."""
    if not matched:
        return
    by_amount: dict[str | None, list[Record]] = defaultdict(list)
    for record in matched:
        by_amount[record["amount"]].append(record)
    for at in unclaimed:
        entry = entries[at]
        if entry["status"] != BOOKED or entry["fee"] or entry["reversal"]:
            continue
        for record in by_amount.get(entry["amount"], [])[:MOST_COMPARED]:
            is_named = any(at in near.get(each, ()) for each in record["references"])
            if is_named or _is_alike(record, entry):
                text = f"this entry may pay {quoted(record['references'][0])} a second time"
                yield _doubt(at, entry, text)
                break


def _is_alike(record: Record, entry: Entry) -> bool:
    """Say whether an entry that has no reference of its own has a record's party, and its date."""
    days = days_between(record["value_date"], entry["value_date"])
    if entry["references"] or days is None or abs(days) > _DAYS_OF_A_REPEAT:
        return False
    ours, theirs = party_name(record), party_name(entry)
    return bool(ours and theirs and likeness(ours, theirs) != "different")


def unclaimed_returns(
    matched: Sequence[Record], entries: Sequence[Entry], unclaimed: Sequence[int], words: KindWords
) -> Iterator[Doubt]:
    """Yield the returns that may undo a match. A bank may send money back without its reference."""
    if not matched:
        return
    by_amount = {negated(record["amount"]): record for record in matched}
    directions = {amount[0] == "-" for amount in by_amount}
    sizes = sorted(map(Decimal, by_amount))
    returns: dict[int, tuple[str, list[str]]] = {}
    for at in unclaimed:
        entry = entries[at]
        if (amount := entry["amount"]) and not entry["fee"] and (amount[0] == "-") in directions:
            text = entry["narrative"] or ""
            if entry["reversal"] or (_is_near(amount, sizes) and words.speaks_of_a_return(text)):
                returns[at] = amount, entry["references"]
    # The return of a payment that is not in the ledger either says nothing about those that are.
    wanted = {reference for _, references in returns.values() for reference in references}
    index = ReferenceIndex(wanted, as_records(Mapped(entries.__getitem__, unclaimed)))
    strays = [
        at
        for at, (amount, references) in returns.items()
        if amount in by_amount
        or index.candidates(references) > _MOST_CANDIDATES
        or all(unclaimed[other] in returns for other in index.carriers(references))
    ]
    for count, at in enumerate(strays[:_MOST_RETURNS], 1):
        amount = returns[at][0]
        text = f"this return of {amount} carries no record's reference, and may undo "
        if record := by_amount.get(amount):
            text += f"{quoted(record['references'][0])}, which is MATCH"
        else:
            text += "one that is MATCH"
        if count == _MOST_RETURNS < len(strays):
            text += f"; so may {len(strays) - count:,} more"
        yield _doubt(at, entries[at], text)


def _is_near(amount: str, sizes: list[Decimal]) -> bool:
    """Say whether it is one of the sorted sizes, with fees of up to a tenth against the account."""
    ours = Decimal(amount)
    at = bisect_left(sizes, ours)
    return at < len(sizes) and distance(sizes[at], ours) * 10 <= sizes[at].copy_abs()
