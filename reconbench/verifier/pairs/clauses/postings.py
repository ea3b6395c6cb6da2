"""Which entries stand as postings for a solver that lacks some clauses."""

import re
from collections.abc import Container, Sequence
from functools import lru_cache

from reconbench.readers.money import is_decimal, plain, total
from reconbench.readers.records import BOOKED
from reconbench.task import Fields, Record
from reconbench.verifier.pairs.postings import standing
from reconbench.verifier.references import searched_text, whole_at

_FEE_WORDS = re.compile(
    r"(?:FEES?|CHARGES?|CHRG|COMMISSIONI?|COMISION|GEB(?:UE|Ü)HR(?:EN)?|ENTGELT|SPESEN?|FRAIS|KOSTEN)"
    r"(?![A-Z])"
)
_SUBFIELD = re.compile(r"\?(?=[0-9]{2})")
_IN_BATCH = re.compile(r"(.+/)[0-9]+")


def candidates(fields: Fields) -> list[int]:
    """The entries that some solver could take for a posting or a reversal."""
    references = [reference.upper() for reference in fields["ledger"]["references"]]
    found = []
    for index, entry in enumerate(fields["entries"]):
        if entry["reversal"] or any(map(searched_text(entry).upper().__contains__, references)):
            found.append(index)
    return found


def carriers_without(fields: Fields, among: list[int], without: Container[str]) -> list[int]:
    references, entries = fields["ledger"]["references"], fields["entries"]
    return [
        at
        for at in among
        if _carries(entries[at], references, without)
        or (entries[at]["reversal"] and "reversal_reference" in without)
    ]


def standing_without(
    entries: Sequence[Record], carriers: list[int], without: Container[str]
) -> list[int]:
    stand: list[int] = []
    reversals: list[int] = []
    seen: list[Record] = []
    for at in carriers:
        entry = entries[at]
        if not _counts(entry, without):
            continue
        if entry["servicer_reference"] and entry in seen and "resent_entry" not in without:
            continue
        seen.append(entry)
        (reversals if entry["reversal"] and "reversal" not in without else stand).append(at)
    for reversal in reversals:
        could = [
            at
            for at in stand
            if (at < reversal or "reversal_earlier" in without)
            and (_is_of_amount(entries[at], entries[reversal]) or "reversal_amount" in without)
        ]
        if could and "reversal_cancels" not in without:
            stand.remove(could[0] if could[1:] and "reversal_latest" in without else could[-1])
    return stand


def _carries(entry: Record, references: list[str], without: Container[str]) -> bool:
    if not references:
        return False
    if references[0] in entry["references"]:
        return True
    if len(references) > 1 and "any_reference" in without:
        references = references[:1]
    if set(references).isdisjoint(entry["references"]) and (narrative := entry["narrative"]):
        if "\n" in narrative and "wrapped_reference" in without:
            narrative = narrative.replace("\n", " ")
        if "?" in narrative and "subfield_boundary" in without:
            narrative = _SUBFIELD.sub(" ", narrative)
        entry = {**entry, "narrative": None if "reference_in_narrative" in without else narrative}
    text = searched_text(entry)
    if any(whole_at(text, reference) for reference in references):
        return True
    if "reference_case" in without:
        text, references = text.upper(), [reference.upper() for reference in references]
    if not (references := [reference for reference in references if reference in text]):
        return False
    if "whole_reference" in without:
        return True
    if "-" in text and "reference_hyphen" in without:
        text, references = text.replace("-", "_"), [each.replace("-", "_") for each in references]
    return any(whole_at(text, reference) for reference in references)


def _counts(entry: Record, without: Container[str]) -> bool:
    on_status = "reversal_booked" if entry["reversal"] else "pending"
    if entry["status"] != BOOKED and on_status not in without:
        return False
    if entry["fee"]:
        return "fee_line" in without
    return not (_speaks_of_fees(entry["narrative"] or "") and "fee_words" in without)


@lru_cache(maxsize=16)
def _speaks_of_fees(narrative: str) -> bool:
    text = " " + narrative.upper()
    return any(not text[word.start() - 1].isalpha() for word in _FEE_WORDS.finditer(text))


def _is_of_amount(posting: Record, reversal: Record) -> bool:
    ours, theirs = posting["amount"] or "", reversal["amount"] or ""
    if not (posting["charges"] or reversal["charges"]) and ours.lstrip("-") == theirs.lstrip("-"):
        return bool(is_decimal(ours))
    counted = {"status": BOOKED, "fee": False}
    return not standing([{**posting, **counted}, {**reversal, **counted}], [0, 1])


def in_batch(posting: Record, entries: Sequence[Record], without: Container[str]) -> Record:
    """The transactions of a batch have its servicer reference, with /1, /2 and so on."""
    batch = _IN_BATCH.fullmatch(posting["servicer_reference"] or "")
    if not batch or "batch" not in without:
        return posting
    amounts = {
        entry["servicer_reference"]: entry["amount"]
        for entry in entries
        if (entry["servicer_reference"] or "").startswith(batch[1])
    }
    if not all(amount and is_decimal(amount) for amount in amounts.values()):
        return posting
    return {**posting, "amount": plain(total(amounts.values()))}
