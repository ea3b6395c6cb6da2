"""Every clause that shows in a task's fields, with what a solver does that doesn't know it.

Datasets store these names, in this order. A change of either, or of a meaning, changes their bytes.
"""

import re
from collections.abc import Container, Iterable, Sequence
from functools import lru_cache, partial

from reconbench.errors import InputError
from reconbench.readers.internal import INTERNAL
from reconbench.readers.money import is_decimal, negated, plain, total
from reconbench.readers.records import BOOKED
from reconbench.task import Fields, Policy, Record
from reconbench.taxonomy import (
    BENEFICIARY_MISMATCH,
    COUNTERPARTY_MISMATCH,
    EXCEPTIONS,
    MATCH,
    RULES,
)
from reconbench.verifier.pairs.case import CheckedRecord, PairCase
from reconbench.verifier.pairs.name_clauses import likeness_without
from reconbench.verifier.pairs.postings import standing
from reconbench.verifier.pairs.rules import CHECKS
from reconbench.verifier.references import searched_text, whole_at

CLAUSES = {
    # Finding postings
    "no_posting": "takes a task without a posting for a match",
    "any_reference": "searches for the ledger's first reference only",
    "reference_in_narrative": "searches reference fields only",
    "whole_reference": "takes part of a longer reference for the reference",
    "reference_hyphen": "lets a hyphen end a reference",
    "reference_case": "finds a reference in any case",
    "wrapped_reference": "does not join the lines of free text",
    "subfield_boundary": "takes the digits of ?nn for part of a reference",
    "pending": "takes a pending entry for a posting",
    "fee_line": "takes a fee line for a posting",
    "fee_words": "takes an entry for a fee line because its narrative speaks of fees",
    "resent_entry": "counts a resent entry twice",
    "batch": "gives a transaction the amount of its whole batch",
    # Reversals
    "reversal": "takes a reversal for one more posting",
    "reversal_cancels": "lets a reversal cancel nothing",
    "reversal_latest": "cancels the earliest posting",
    "reversal_earlier": "cancels a posting that comes after the reversal",
    "reversal_amount": "cancels a posting of another amount",
    "reversal_reference": "lets a reversal without the reference cancel",
    "reversal_booked": "lets a pending reversal cancel",
    # Corruption
    "corrupt_currency": "takes an unknown currency as written",
    "corrupt_amount": "takes digits past the minor unit as written",
    "corrupt_date": "takes an impossible date as written",
    "corrupt_bic": "takes a malformed BIC as written",
    "corrupt_iban": "does not test check digits",
    "corrupt_rate": "takes an impossible rate as written",
    "corrupt_charges": "takes impossible charges as written",
    "corrupt_original": "takes an impossible original amount or currency as written",
    # Amounts
    "direction": "does not compare directions",
    "currency": "does not compare currencies",
    "amount": "does not compare amounts outside conversions",
    "amount_tolerance": "allows no difference outside conversions",
    "converted_amount": "does not compare amounts in conversions",
    "fx_tolerance": "allows amount_tolerance in conversions too",
    "at_limit": "takes a difference equal to the limit for a fault",
    "included_charges": "leaves charges in the amount",
    "charges_on_credit": "takes charges off a credit too",
    "settlement_amount": "expects the instructed amount",
    "deal_leg": "always expects an MT300's bought leg",
    "csv_rate": "does not let a CSV rate explain another currency",
    "only_csv_rate": "lets a message's rate explain another currency",
    "idle_csv_rate": "applies a CSV rate though the currencies agree",
    "original_amount": "does not compare original amounts",
    "original_currency": "compares original amounts without their currencies",
    # Duplicates and parties
    "duplicate": "does not count postings",
    "account": "does not compare accounts",
    "account_spelling": "minds case and spaces in accounts",
    "iban_with_iban": "compares an IBAN with another kind of number",
    "bank": "does not compare banks",
    "branch": "does not compare branches",
    "branch_xxx": "takes XXX for a branch",
    "absent_field": "takes a name, account or BIC that one side lacks for a mismatch",
    # Names
    "name": "lets different names pass",
    "name_case": "minds case",
    "name_spacing": "minds spacing",
    "name_punctuation": "minds punctuation",
    "name_accents": "minds accents",
    "name_umlauts": "does not know UE for Ü, AA for Å or SS for ß",
    "name_ampersand": "does not know AND for &",
    "name_cut": "does not take a cut name for the same",
    "cut_length": "takes a name cut inside a word, after 20 characters, for the same",
    "dropped_words": "does not let a partial name drop words",
    "shortened_words": "does not let a partial name shorten words",
    "first_letter": "lets a shortened word lose its first letter",
    "letter_order": "lets a word's letters change places",
    "word_order": "pairs words off in any order",
    "name_hyphens": "takes hyphenated words for one",
    # Dates
    "value_date": "does not compare value dates",
    "weekend": "does not read the policy's weekend",
    "closed_days": "does not read the policy's closed days",
    # All rules
    "every_posting": "checks the values of the first posting only",
    "rule_order": "reports the heaviest fault, and not the first",
}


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


HEAVIEST_FIRST = tuple(rule.label for rule in sorted(RULES, key=lambda rule: -rule.weight))
_PARTY_FIELDS = {
    BENEFICIARY_MISMATCH: ("beneficiary", "beneficiary_account"),
    COUNTERPARTY_MISMATCH: ("counterparty",),
}
_CORRUPTION_CLAUSES = {
    "currency": "corrupt_currency",
    "amount": "corrupt_amount",
    "value_date": "corrupt_date",
    "counterparty": "corrupt_bic",
    "beneficiary_account": "corrupt_iban",
    "fx_rate": "corrupt_rate",
    "charges": "corrupt_charges",
    "original_amount": "corrupt_original",
    "original_currency": "corrupt_original",
}
_NUMBERS = ("amount", "fx_rate", "charges", "original_amount")


def label_without(fields: Fields, policy: Policy, clauses: Iterable[str]) -> str:
    """The label from a solver that lacks all these clauses. With none, it is `judge`'s."""
    without = frozenset([clauses] if isinstance(clauses, str) else clauses)
    if unknown := sorted(without - CLAUSES.keys()):
        raise InputError(f"no such clause: {', '.join(unknown)}")
    carriers = carriers_without(fields, list(range(len(fields["entries"]))), without)
    case = case_without(
        fields, standing_without(fields["entries"], carriers, without), policy, without
    )
    read_amounts(case, without)
    case.likeness = partial(likeness_without, without)
    return first_firing(case, HEAVIEST_FIRST if "rule_order" in without else EXCEPTIONS)


def first_firing(case: PairCase, order: Sequence[str] = EXCEPTIONS) -> str:
    for rule in order:
        if fires(case, rule):
            return rule
    return MATCH


def fires(case: PairCase, rule: str) -> bool:
    if CHECKS[rule](case):
        return True
    if rule in _PARTY_FIELDS:
        ours = case.ledger.record
        for posting in case.postings:
            for field in _PARTY_FIELDS[rule]:
                if (not ours[field]) != (not posting.record[field]):
                    return "absent_field" in case.without
    return False


def case_without(
    fields: Fields, stand: list[int], policy: Policy, without: Container[str]
) -> PairCase:
    entries = fields["entries"]
    if stand[1:] and "every_posting" in without:
        stand = stand[:1] * len(stand)
    postings = [_checked(in_batch(entries[at], entries, without), without, at) for at in stand]
    ledger = _checked(fields["ledger"], without)
    return PairCase(ledger, postings, entries, [], policy, without=without, explains=False)


def _checked(record: Record, without: Container[str], index: int | None = None) -> CheckedRecord:
    checked = CheckedRecord(record, index)
    for field in list(checked.impossible):
        is_usable = field not in _NUMBERS or is_decimal(record[field])
        # A CSV row's original amount is its amount over again.
        own = field.removeprefix("original_") if record.get("format") == INTERNAL else field
        if is_usable and _CORRUPTION_CLAUSES[own] in without:
            del checked.impossible[field]
            checked.sound[field] = record[field]
    return checked


def read_amounts(case: PairCase, without: Container[str]) -> None:
    _read_expected_amount(case.ledger, without)
    for posting in case.postings:
        _read_charges(posting, without)


def _read_charges(posting: CheckedRecord, without: Container[str]) -> None:
    amount, charges = posting.sound["amount"], posting.sound["charges"]
    if not (amount and charges):
        return
    if "included_charges" in without:
        posting.sound = {**posting.sound, "charges": None}
    elif amount[0] != "-" and "charges_on_credit" in without:
        posting.sound = {**posting.sound, "charges": negated(charges)}


def _read_expected_amount(ledger: CheckedRecord, without: Container[str]) -> None:
    ours = ledger.sound
    amount, original = ours["amount"], ours["original_amount"]
    if ours["format"] == INTERNAL or not (amount and original) or amount[0] != "-":
        return
    currency, its_currency = ours["currency"], ours["original_currency"]
    if ours["format"] == "MT300":
        if "deal_leg" in without:
            leg = {"amount": original, "currency": its_currency}
            ledger.sound = {**ours, **leg, "original_amount": amount[1:]}
            ledger.sound["original_currency"] = currency
    elif (amount[1:], currency) != (original, its_currency) and "settlement_amount" in without:
        ledger.sound = {**ours, "amount": negated(original), "currency": its_currency}
