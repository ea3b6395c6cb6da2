"""The clauses of a pair's rules, and the label that a solver gives when it lacks some of them.

A clause is dropped in one of two ways. Where a rule only skips or adds a test, the rule itself
looks the clause up in `without`. Where the solver would misread a record, this module changes the
record before the rules see it. ablation.py finds which clauses decide a task.
"""

import re
from collections.abc import Container, Iterable, Sequence
from functools import lru_cache, partial

from reconbench.errors import InputError
from reconbench.readers.internal import INTERNAL
from reconbench.readers.money import is_decimal, negated, plain, total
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

# Every clause that shows in a task's fields, with what a solver does that doesn't know it. Datasets
# store these names in this order, so a change of a name, a place or a meaning changes their bytes.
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

HEAVIEST_FIRST = tuple(rule.label for rule in sorted(RULES, key=lambda rule: -rule.weight))

PARTY_FIELDS = {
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
_FEE_WORDS = re.compile(
    r"(?:FEES?|CHARGES?|CHRG|COMMISSIONI?|COMISION|GEB(?:UE|Ü)HR(?:EN)?|ENTGELT|SPESEN?|FRAIS|KOSTEN)"
    r"(?![A-Z])"
)
_SUBFIELD = re.compile(r"\?(?=[0-9]{2})")
# The reader gives the transactions of a batch its servicer reference, with /1, /2 and so on.
IN_BATCH = re.compile(r"(.+)/([0-9]+)")


def label_without(fields: Fields, policy: Policy, clauses: Iterable[str]) -> str:
    """Return the label from a solver that lacks all these clauses. With none, it is `judge`'s."""
    without = frozenset([clauses] if isinstance(clauses, str) else clauses)
    if unknown := sorted(without - CLAUSES.keys()):
        raise InputError(f"no such clause: {', '.join(unknown)}")
    ledger, entries = fields["ledger"], fields["entries"]
    carrying = carriers_without(ledger, entries, mentions(ledger, entries), without)
    stand = standing(entries, carrying, without=without)
    postings = [CheckedRecord(entries[at], at) for at in stand]
    case = PairCase(CheckedRecord(ledger), postings, entries, [], policy, explains=False)
    case.without, case.likeness = without, partial(likeness_without, without)
    misread_records(case)
    misread_amounts(case)
    return first_firing(case, HEAVIEST_FIRST if "rule_order" in without else EXCEPTIONS)


def first_firing(case: PairCase, order: Sequence[str] = EXCEPTIONS) -> str:
    """Return the label of a case. `Ablation` tries `absent_field` by itself."""
    minds_absence = "absent_field" in case.without
    for rule in order:
        if CHECKS[rule](case) or (minds_absence and lacks_field(case, rule)):
            return rule
    return MATCH


def lacks_field(case: PairCase, rule: str) -> bool:
    """Tell whether only one side has a name, account or BIC that the rule would compare."""
    ours = case.ledger.record
    for field in PARTY_FIELDS.get(rule, ()):
        for posting in case.postings:
            if (not ours[field]) != (not posting.record[field]):
                return True
    return False


def mentions(ledger: Record, entries: Sequence[Record]) -> dict[int, bool]:
    """Return the only entries that a solver could take for carriers, whatever it lacks.

    True marks one whose text has a ledger reference in any case, whole or not. False marks a
    reversal that has none.
    """
    references = [reference.upper() for reference in ledger["references"]]
    found = {}
    for at, entry in enumerate(entries):
        text = searched_text(entry).upper()
        if entry["reversal"]:
            found[at] = False
        for reference in references:
            if reference in text:
                found[at] = True
    return found


def carriers_without(
    ledger: Record, entries: Sequence[Record], among: dict[int, bool], without: Container[str]
) -> list[int]:
    """Return those of the `mentions` that a solver without these clauses takes for carriers."""
    found = []
    for at, is_mentioned in among.items():
        entry = entries[at]
        if (
            (is_mentioned and carries_without(entry, ledger["references"], without))
            or (entry["reversal"] and "reversal_reference" in without)
        ) and not (speaks_of_fees(entry) and "fee_words" in without):
            found.append(at)
    return found


def carries_without(entry: Record, references: list[str], without: Container[str]) -> bool:
    """Tell whether a solver without these clauses finds one of the references in the entry."""
    if references[0] in entry["references"]:
        return True
    # These clauses make a solver miss a reference.
    if len(references) > 1 and "any_reference" in without:
        references = references[:1]
    if not set(references).isdisjoint(entry["references"]):
        return True
    if narrative := entry["narrative"]:
        if "\n" in narrative and "wrapped_reference" in without:
            entry = entry | {"narrative": (narrative := narrative.replace("\n", " "))}
        if "?" in narrative and "subfield_boundary" in without:
            entry = entry | {"narrative": _SUBFIELD.sub(" ", narrative)}
        if "reference_in_narrative" in without:
            entry = entry | {"narrative": None}
    text = searched_text(entry)
    for reference in references:
        if whole_at(text, reference):
            return True
    # These make it find one where there is none.
    if "reference_case" in without:
        text, references = text.upper(), [reference.upper() for reference in references]
    if not (references := [reference for reference in references if reference in text]):
        return False
    if "whole_reference" in without:
        return True
    if "-" in text and "reference_hyphen" in without:
        text, references = text.replace("-", "_"), [each.replace("-", "_") for each in references]
    return any(whole_at(text, reference) for reference in references)


def speaks_of_fees(entry: Record) -> bool:
    """Tell whether an entry that is not coded as a fee line has a word for fees in its text."""
    return not entry["fee"] and _has_fee_word(entry["narrative"] or "")


@lru_cache(maxsize=16)
def _has_fee_word(narrative: str) -> bool:
    text = " " + narrative.upper()
    return any(not text[word.start() - 1].isalpha() for word in _FEE_WORDS.finditer(text))


def misread_records(case: PairCase) -> None:
    """Replace the case's records with those of a solver that lacks `case.without`."""
    without, postings = case.without, case.postings
    if len(postings) > 1 and "every_posting" in without:
        postings = postings[:1] * len(postings)
    case.postings = []
    for posting in postings:
        batch = IN_BATCH.fullmatch(posting.record["servicer_reference"] or "")
        if batch and "batch" in without:
            posting = _as_whole_batch(posting, batch[1], case.entries)
        case.postings.append(_trusted(posting, without) if posting.impossible else posting)
    if case.ledger.impossible:
        case.ledger = _trusted(case.ledger, without)


def _as_whole_batch(posting: CheckedRecord, batch: str, entries: Sequence[Record]) -> CheckedRecord:
    amounts = {
        entry["servicer_reference"]: entry["amount"]
        for entry in entries
        if (entry["servicer_reference"] or "").startswith(batch + "/")
    }
    if not all(amount and is_decimal(amount) for amount in amounts.values()):
        return posting
    return CheckedRecord(posting.record | {"amount": plain(total(amounts.values()))}, posting.index)


def _trusted(side: CheckedRecord, without: Container[str]) -> CheckedRecord:
    """Take each impossible value as written whose clause is dropped, if it can be used at all."""
    record, noticed = side.record, {}
    for field, wrong in side.impossible.items():
        is_usable = field not in _NUMBERS or is_decimal(record[field])
        # A CSV row's original amount is its amount over again.
        own = field.removeprefix("original_") if record.get("format") == INTERNAL else field
        if not (is_usable and _CORRUPTION_CLAUSES[own] in without):
            noticed[field] = wrong
    return CheckedRecord(record, side.index, noticed)


def misread_amounts(case: PairCase) -> None:
    """Do as `misread_records`, for the clauses that change only what rules 3 and 4 see."""
    case.ledger = _misread_expected_amount(case.ledger, case.without)
    case.postings = [_misread_charges(posting, case.without) for posting in case.postings]


def _misread_expected_amount(ledger: CheckedRecord, without: Container[str]) -> CheckedRecord:
    ours = ledger.valid
    amount, original = ours["amount"], ours["original_amount"]
    if ours["format"] == INTERNAL or not (amount and original) or amount[0] != "-":
        return ledger
    currency, its_currency = ours["currency"], ours["original_currency"]
    if ours["format"] == "MT300":
        if "deal_leg" in without:
            other_leg = {"original_amount": amount[1:], "original_currency": currency}
            return _with_values(ledger, amount=original, currency=its_currency, **other_leg)
    elif (amount[1:], currency) != (original, its_currency) and "settlement_amount" in without:
        return _with_values(ledger, amount=negated(original), currency=its_currency)
    return ledger


def _misread_charges(posting: CheckedRecord, without: Container[str]) -> CheckedRecord:
    amount, charges = posting.valid["amount"], posting.valid["charges"]
    if amount and charges:
        if "included_charges" in without:
            return _with_values(posting, charges=None)
        if amount[0] != "-" and "charges_on_credit" in without:
            return _with_values(posting, charges=negated(charges))
    return posting


def _with_values(side: CheckedRecord, **values: str | None) -> CheckedRecord:
    changed = CheckedRecord(side.record, side.index, side.impossible)
    changed.valid = side.valid | values
    return changed
