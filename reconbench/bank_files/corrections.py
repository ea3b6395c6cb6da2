"""Corrects how an entry is read, where only the ledger can show what it means.

A task's statement says all that the rules need, and a user's often does not. It may write the
payee's account in another form, name the payee only as the ultimate party, state charges without
saying that they are included, or call a return a return only in its text. `_corrections` decides
each of these. `check` asks it about the entries that carry a record's reference, and `reconcile`
about the lines of each group. The rules then apply as they do to a task.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Literal, NamedTuple, TypedDict, TypeVar, cast

from reconbench.bank_files.entries import Entry, Overlay, as_records, resent_key
from reconbench.clauses import WORDS
from reconbench.readers.identifiers import compact, has_wrong_check_digits, is_same_account
from reconbench.readers.iso20022.payments import PAIN
from reconbench.readers.kind_words import KindWords
from reconbench.readers.money import EXACT, MARKET_CODES, distance, is_decimal, plain, total
from reconbench.readers.records import BOOKED
from reconbench.task import BankLine, LedgerRow, Record
from reconbench.verifier.names import likeness
from reconbench.verifier.pairs.postings import net_amount, reversible_sizes, standing
from reconbench.verifier.periods.numbers import runs_of
from reconbench.verifier.periods.results import ExplainedGroup, Reconciliation
from reconbench.verifier.references import ReferenceIndex

# Comparing each row of a group with each line, or each return with each posting, is quadratic.
MOST_COMPARED = 50

CHEQUE_WORDS = frozenset(WORDS["cheque"].split())
_RATE_TOLERANCE = Decimal("0.01")
_POLISH_NUMBER = re.compile("[0-9]{26}")

_Side = TypeVar("_Side", Record, Entry)


class _LedgerSide(NamedTuple):
    """What a ledger record or row says."""

    amount: str
    party: str | None
    account: str | None


class _BankSide(NamedTuple):
    """An entry, with the other party's account and the text as the rules at hand read them."""

    entry: Entry
    account: str | None
    text: str | None
    is_bank_charge: bool


class _Correction(TypedDict, total=False):
    """The values to take in place of those that were read, under the keys of a `BankLine`."""

    party: str | None
    party_account: str | None
    charges: str | None
    type: Literal["payment", "fee", "interest", "return"]


def _corrections(
    ledger: Sequence[_LedgerSide],
    bank: Sequence[_BankSide],
    shortfall: Decimal | None,
    words: KindWords,
) -> list[_Correction]:
    """Return the correction of each entry that was matched with these items of the ledger.

    `shortfall` is the ledger's sum less the bank's, or None if the amounts are not in question.
    """
    found = [_party_correction(ledger, each.entry, each.account) for each in bank]
    if shortfall is not None:
        stated = [each.entry.get("stated_charges") for each in bank]
        are_included = total(filter(None, stated)) == shortfall
        for correction, theirs, charges in zip(found, bank, stated, strict=True):
            if charges and are_included:
                correction["charges"] = charges
            elif _is_return(ledger, theirs, words):
                correction["type"] = "return"
    return found


def _party_correction(
    ledger: Sequence[_LedgerSide], entry: Entry, account: str | None
) -> _Correction:
    correction: _Correction = {}
    if not account:
        return correction
    ours = [each.account for each in ledger if each.account]
    if ours and account not in ours:
        forms = [_comparable_account(each, account) for each in ours]
        # An account that may be the owner's is no evidence against the ledger's.
        otherwise = None if entry.get("names_own_account") else forms[0]
        correction["party_account"] = next((form for form in forms if form in ours), otherwise)
    ultimate = entry.get("ultimate_party")
    if ultimate and any(_is_paid_through(each, ultimate, account) for each in ledger):
        correction["party"] = ultimate
    return correction


def _comparable_account(ours: str, theirs: str) -> str:
    """Return the statement's account as the ledger would write it, where that can be known."""
    one, other = compact(ours), compact(theirs)
    if one == other or has_wrong_check_digits(theirs):
        return theirs
    # With its slash, a national number would be read as field 25 is.
    if is_same_account(ours, theirs.replace("/", "")):
        return ours
    if one.startswith("PL") and _POLISH_NUMBER.fullmatch(other):
        return "PL" + other
    return other[2:] if other.startswith("PL") and _POLISH_NUMBER.fullmatch(one) else theirs


def _is_paid_through(ours: _LedgerSide, ultimate: str, account: str) -> bool:
    """Say whether the money went to the ledger's account, whose party is the ultimate one."""
    if not (ours.account and is_same_account(ours.account, account)):
        return False
    return likeness(ours.party or "", ultimate) == "same"


def _is_return(ledger: Sequence[_LedgerSide], theirs: _BankSide, words: KindWords) -> bool:
    """Say whether an entry goes against the ledger's items, and speaks of a return."""
    entry = theirs.entry
    if theirs.is_bank_charge or entry.get("returned"):
        return False
    amount, booked = _amount(entry), [Decimal(each.amount) for each in ledger]
    if any(amount * each > 0 for each in booked):
        return False
    whole = total(each.amount for each in ledger)
    is_against = any(may_undo(amount, each) for each in (whole, *booked))
    is_against = is_against or (entry["reversal"] and amount * whole < 0)
    return is_against and words.speaks_of_a_return(theirs.text or "")


def may_undo(amount: Decimal, payment: Decimal) -> bool:
    """Say whether an amount goes against a payment, and is of its size but for banks' charges."""
    size, paid = amount.copy_abs(), payment.copy_abs()
    return amount * payment < 0 and paid <= 2 * size <= 4 * paid


def mark_as_cheque(line: BankLine) -> None:
    """Add the word by which the rules know a debit's bare number for a cheque's."""
    text = line["narrative"] or ""
    if line["amount"][0] == "-" and CHEQUE_WORDS.isdisjoint(runs_of(text)):
        line["narrative"] = f"{text} (cheque)".lstrip()


def correct_lines(report: Reconciliation, entries: Mapping[str, Entry], words: KindWords) -> bool:
    """Correct the lines of a settled period in place, and say whether any has changed.

    `entries` gives the entry of each line, by the line's id.
    """
    has_changed = False
    for group, rows, lines in group_members(report):
        ledger = [_LedgerSide(row["amount"], row["party"], row["party_account"]) for row in rows]
        bank = [
            _BankSide(
                # A line that an earlier report carried forward was corrected then.
                entries.get(line["id"])
                or cast(Entry, {"amount": line["amount"], "reversal": False}),
                line["party_account"],
                line["narrative"],
                line["type"] in ("fee", "interest"),
            )
            for line in lines
        ]
        differs = "AMOUNT_MISMATCH" in group["flags"] or "DUPLICATE" in group["flags"]
        shortfall = -Decimal(group["difference"]) if differs else None
        found = _corrections(ledger if len(rows) <= MOST_COMPARED else [], bank, shortfall, words)
        for line, correction in zip(lines, found, strict=True):
            if not correction.items() <= line.items():
                line.update(cast(BankLine, correction))
                has_changed = True
    return has_changed


def group_members(
    report: Reconciliation,
) -> Iterator[tuple[ExplainedGroup, list[LedgerRow], list[BankLine]]]:
    """Yield each group with its rows and its lines."""
    rows = {row["id"]: row for row in report["rows"]}
    lines = {line["id"]: line for line in report["lines"]}
    for group in report["groups"]:
        yield (
            group,
            [rows[each] for each in group["ledger"]],
            [lines[each] for each in group["bank"]],
        )


def corrected_entries(
    record: Record,
    entries: Sequence[Entry],
    carrying: list[int],
    words: KindWords,
    index: ReferenceIndex,
) -> Sequence[Entry]:
    """Return the entries, with those at the indices `carrying` corrected for this one record."""
    corrected = {}
    for at in carrying:
        entry = entries[at]
        if (changed := _corrected_entry(record, entry, words)) is not entry:
            corrected[at] = changed
    if 1 < len(carrying) <= MOST_COMPARED:
        overlay = Overlay(entries, corrected)
        for at, posting in _inexact_returns(overlay, carrying, index).items():
            corrected[at] = overlay[at] | {"undoes": posting}
    return Overlay(entries, corrected) if corrected else entries


def _as_ordered(entry: Entry) -> tuple[str, str] | None:
    """Return the amount and currency that the bank says it converted, unless its rate denies it."""
    amount, original, currency = (
        entry["amount"],
        entry["original_amount"],
        entry["original_currency"],
    )
    if not (amount and original and currency and is_decimal(amount) and is_decimal(original)):
        return None
    if currency == entry["currency"] or not Decimal(original):
        return None
    if entry["fx_rate"] and is_decimal(entry["fx_rate"]):
        booked, ordered, rate = (
            net_amount(dict(entry)),
            Decimal(original),
            Decimal(entry["fx_rate"]),
        )
        # Banks quote the rate either way round.
        ratios = ((ordered * rate, booked), (booked * rate, ordered))
        if all(distance(one, other) > other * _RATE_TOLERANCE for one, other in ratios):
            return None
    return "-" * (amount[0] == "-") + original, currency


def convert_orders(rows: Iterable[LedgerRow], currency: str, entries: Iterable[Entry]) -> None:
    """Give each order in another currency the rate at which the bank converted that very order."""
    orders = {
        (row["reference"], row["amount"], row["currency"]): row
        for row in rows
        if row["currency"] != currency
    }
    for entry in entries:
        ordered = _as_ordered(entry) if orders else None
        for reference in entry["references"]:
            if ordered and (row := orders.get((reference, *ordered))):
                rate = net_amount(dict(entry)) / Decimal(ordered[0]).copy_abs()
                row["fx_rate"] = plain(round(rate, 12).normalize())


def _corrected_entry(record: Record, entry: Entry, words: KindWords) -> Entry:
    # An order names no rate, so only what the bank says it converted can be compared.
    ordered = _as_ordered(entry) if record["format"] == PAIN else None
    if ordered and ordered[1] == record["currency"]:
        entry = entry | {"amount": ordered[0], "currency": ordered[1], "charges": None}
    amount, shortfall = entry["amount"], None
    if amount and amount != record["amount"] and is_decimal(amount):
        shortfall = EXACT.subtract(Decimal(record["amount"]), Decimal(amount))
    ours = _LedgerSide(record["amount"], record["beneficiary"], record["beneficiary_account"])
    theirs = _BankSide(entry, entry["beneficiary_account"], entry["narrative"], entry["fee"])
    (correction,) = _corrections([ours], [theirs], shortfall, words)
    if correction:
        entry = entry | {
            "beneficiary": correction.get("party", entry["beneficiary"]),
            "beneficiary_account": correction.get("party_account", entry["beneficiary_account"]),
            "charges": correction.get("charges", entry["charges"]),
        }
    if "type" in correction:
        entry = entry | {"reversal": True, "returned": True}
    if entry["fee"] and entry.get("kind_by_dialect") and amount == record["amount"]:
        entry = entry | {"fee": False}  # The ledger has booked this very fee.
    return in_iso_currency(entry)


def in_iso_currency(side: _Side) -> _Side:
    """Return a record or an entry with ISO codes for market codes: CNH is the same money as CNY."""
    currency, original = side["currency"] or "", side["original_currency"] or ""
    if currency in MARKET_CODES:
        side = side | {"currency": MARKET_CODES[currency]}
    if original in MARKET_CODES:
        side = side | {"original_currency": MARKET_CODES[original]}
    return side


def _inexact_returns(
    entries: Sequence[Entry], carrying: list[int], index: ReferenceIndex
) -> dict[int, int]:
    """Return, for each reversal that cancels nothing by its amount, the posting that it undoes."""
    records = as_records(entries)
    booked = [at for at in carrying if entries[at]["status"] == BOOKED and not entries[at]["fee"]]
    reversals = [at for at in booked if entries[at]["reversal"]]
    postings = standing(records, carrying, index) if reversals else []
    if not postings or not all(is_decimal(entries[at]["amount"] or "") for at in booked):
        return {}
    cancelled = [at for at in booked if at not in postings and at not in reversals]
    spare = []
    for at in reversals:
        sizes = reversible_sizes(records[at])
        used = [each for each in cancelled if each < at and sizes & reversible_sizes(records[each])]
        if used:
            cancelled.remove(used[-1])
        else:
            spare.append(at)
    # Beside a return of the whole amount, a small one is its fee.
    may_be_small = len(spare) == len(reversals)
    undoes, seen = {}, set()
    for at in sorted(spare, key=lambda at: -_amount(entries[at]).copy_abs()):
        entry = entries[at]
        same = entry["servicer_reference"], entry["amount"]
        undone = [
            each for each in postings if _undoes(entry, entries[each], each < at, may_be_small)
        ]
        if undone and not (resent_key(entry) and same in seen):
            postings.remove(undone[-1])
            undoes[at], may_be_small = undone[-1], False
        seen.add(same)
    return undoes


def _undoes(reversal: Entry, posting: Entry, stands_later: bool, may_be_small: bool) -> bool:
    amount, paid = _amount(reversal), _amount(posting)
    if amount * paid >= 0 or not (stands_later or _day(reversal) > _day(posting)):
        return False
    if reversal.get("returned"):
        return may_be_small or may_undo(amount, paid)
    original = reversal["original_amount"] or ""
    if is_decimal(original) and Decimal(original) == paid.copy_abs():
        return True
    # A bank's correction is exact. What leaves the account poorer is a return with a fee.
    return may_undo(amount, paid) and EXACT.add(amount, paid) <= 0


def _amount(entry: Entry) -> Decimal:
    return Decimal(entry["amount"] or 0)


def _day(entry: Entry) -> str:
    return entry["booking_date"] or entry["value_date"] or ""
