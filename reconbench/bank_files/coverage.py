"""What a label rests on, and what it does not: the fields compared, and the entries passed over."""

from collections.abc import Sequence

from reconbench.readers.identifiers import compact, is_iban
from reconbench.readers.internal import INTERNAL
from reconbench.readers.records import BOOKED
from reconbench.readers.tables.table import ASSUMED
from reconbench.task import Record
from reconbench.taxonomy import FIELD_CORRUPTION
from reconbench.verifier.pairs.case import CheckedRecord
from reconbench.verifier.pairs.rules import Verdict
from reconbench.verifier.results import RelatedEntry

FIELDS = (
    *("reference", "amount", "currency", "value_date", "beneficiary", "beneficiary_account"),
    *("counterparty", "fx_rate", "original_amount", "payer", "payer_account"),
)


def compared_fields(
    record: Record, postings: Sequence[Record], verdict: Verdict
) -> tuple[list[str], list[str]]:
    """Of the fields that the record has, those that a rule compared, and the others."""
    sides = [record, *postings]
    if FIELD_CORRUPTION in verdict.fired:  # An impossible value is compared with nothing.
        sides = [CheckedRecord(each).valid for each in sides]
    done = set()
    for posting in sides[1:]:
        done |= _compared(sides[0], posting)
    given = _given(record, done)
    return [each for each in given if each in done], [each for each in given if each not in done]


def _given(record: Record, done: set[str]) -> list[str]:
    is_table = record["format"] == INTERNAL
    left_out = set()
    if ASSUMED in record:
        left_out.add("currency")
    if not is_table:  # A payment message's payer is the account's owner.
        left_out |= {"payer", "payer_account"}
    # The original amount counts only in a conversion, and a table's rate only if one took place.
    if not record["fx_rate"] or (is_table and "fx_rate" not in done):
        left_out.add("original_amount")
    given = [each for each in FIELDS if record.get(each) and each not in left_out]
    return ["reference", *given] if record["references"] else given


def _compared(ours: Record, theirs: Record) -> set[str]:
    done = {"reference"}
    done.update(field for field in FIELDS[1:7] if ours[field] and theirs[field])
    if "beneficiary_account" in done:
        one, other = (is_iban(compact(each["beneficiary_account"])) for each in (ours, theirs))
        if one != other:
            done.remove("beneficiary_account")
    differ = "currency" in done and ours["currency"] != theirs["currency"]
    if ours["fx_rate"] and (differ or ours["format"] != INTERNAL):
        # A message's rate is in its settlement amount already, and is never held against anything.
        done.update(["fx_rate"] if ours["format"] == INTERNAL and "amount" in done else [])
        if all(each["original_amount"] and each["original_currency"] for each in (ours, theirs)):
            done.add("original_amount")
    if differ and "fx_rate" not in done:
        done.discard("amount")
    return done


def related_entries(
    entries: Sequence[Record], carrying: list[int], standing: set[int]
) -> list[RelatedEntry]:
    """Every entry that carries the record's reference, with the part that it plays."""
    related: list[RelatedEntry] = []
    seen = set()
    for at in carrying:
        entry = entries[at]
        same = entry["servicer_reference"], entry["amount"], entry["reversal"], entry["status"]
        if at in standing:
            role = "posting"
        elif entry["status"] != BOOKED:
            role = "pending"
        elif entry["servicer_reference"] and same in seen:
            role = "resent"
        else:
            role = "fee" if entry["fee"] else "reversal" if entry["reversal"] else "cancelled"
        seen.add(same)
        related.append(
            {"entry": at, "role": role, "amount": entry["amount"], "currency": entry["currency"]}
        )
    return related
