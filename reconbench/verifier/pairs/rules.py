"""Rules 1 and 5: exactly one posting should stand."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from reconbench import taxonomy
from reconbench.errors import InputError
from reconbench.readers.dates import weekday
from reconbench.readers.identifiers import bank_and_branch, compact, is_iban
from reconbench.readers.internal import INTERNAL
from reconbench.readers.records import BOOKED
from reconbench.task import Fields, Policy, Record
from reconbench.taxonomy import (
    BENEFICIARY_MISMATCH,
    COUNTERPARTY_MISMATCH,
    DUPLICATE,
    EXCEPTIONS,
    FIELD_CORRUPTION,
    MATCH,
    MISSING_MESSAGE,
    PARTIAL_MATCH,
    VALUE_DATE_MISMATCH,
)
from reconbench.verifier.pairs.amount_rules import amount_mismatch, fx_conversion_error
from reconbench.verifier.pairs.case import (
    AMOUNTS,
    UNEXPLAINED,
    CheckedRecord,
    DecidingValue,
    Evidence,
    PairCase,
    deciding,
)
from reconbench.verifier.pairs.postings import carriers, standing
from reconbench.verifier.references import ReferenceIndex


def missing_message(case: PairCase) -> list[Evidence]:
    if case.postings or "no_posting" in case.without:
        return []
    if case.carriers:
        return [
            on_reference(case, MISSING_MESSAGE, index, *_why_not(case.entries[index]))
            for index in case.carriers
        ]
    references = ", ".join(case.ledger.record["references"])
    if not case.entries:
        detail = "There is no statement, or it has no entries."
    elif references:
        detail = f"No entry carries a ledger reference whole ({references})."
    else:
        detail = "The ledger record has no reference by which to find a posting."
    values = deciding(None, "references")
    return [Evidence(MISSING_MESSAGE, None, "references", references or None, None, detail, values)]


def _why_not(entry: Record) -> tuple[str, str]:
    """A sentence, and the value that decides. The reversal has evidence of its own."""
    if entry["status"] != BOOKED:
        return f"An entry carries {{}} but is not booked (status {entry['status']}).", "status"
    if entry["fee"]:
        return "An entry carries {} but is a fee line.", "fee"
    if entry["reversal"]:
        return "An entry carries {} but is a reversal.", "reversal"
    return "A posting carried {} but was reversed.", "amount"


def duplicate(case: PairCase) -> list[Evidence]:
    count = len(case.postings)
    if count < 2 or "duplicate" in case.without:
        return []
    return [
        on_reference(
            case,
            DUPLICATE,
            index,
            f"Posting {n} of {count} that stand under {{}}.",
            "servicer_reference",
        )
        for n, posting in enumerate(case.postings, 1)
        if (index := posting.index) is not None
    ]


def on_reference(case: PairCase, rule: str, index: int, detail: str, *also: str) -> Evidence:
    """Evidence about an entry, with the reference that it carries in place of `{}`."""
    if not case.explains:
        return UNEXPLAINED
    reference = case.reference_in(index) or ""
    detail = detail.replace("{}", reference, 1)
    values = deciding(None, "references") + deciding(index, "references", *also)
    return Evidence(rule, index, "references", reference, reference, detail, values)


def field_corruption(case: PairCase) -> list[Evidence]:
    found = []
    ledger = case.ledger.record
    for field, wrong in case.ledger.impossible.items():
        # A CSV row's original amount is its amount over again.
        if not (field.startswith("original") and ledger["format"] == INTERNAL):
            detail = f"The ledger's {field.replace('_', ' ')} {ledger[field]} {wrong}."
            values = _values(None, field)
            found.append(
                Evidence(FIELD_CORRUPTION, None, field, ledger[field], None, detail, values)
            )
    for posting in case.postings:
        for field, wrong in posting.impossible.items():
            value = posting.record[field]
            detail = f"The posting's {field.replace('_', ' ')} {value} {wrong}."
            ours, values = ledger.get(field), _values(posting.index, field)
            found.append(
                Evidence(FIELD_CORRUPTION, posting.index, field, ours, value, detail, values)
            )
    return found


def _values(entry: int | None, field: str) -> list[DecidingValue]:
    """An amount is impossible only in its currency."""
    return deciding(entry, field, *[currency for amount, currency in AMOUNTS if amount == field])


def _unequal(case: PairCase, field: str) -> list[tuple[CheckedRecord, str, str]]:
    """The postings that carry the field, as the ledger does, and spell it another way."""
    ours = case.ledger.sound[field]
    found = []
    if ours:
        for posting in case.postings:
            theirs = posting.sound[field]
            if theirs and theirs != ours:
                found.append((posting, ours, theirs))
    return found


def _accounts_differ(case: PairCase, one: str, other: str) -> bool:
    if one == other:
        differ = "account_spelling" in case.without
    else:
        differ = is_iban(one) == is_iban(other) or "iban_with_iban" in case.without
    return differ and "account" not in case.without


def beneficiary_mismatch(case: PairCase) -> list[Evidence]:
    found = []
    for posting, ours, theirs in _unequal(case, "beneficiary_account"):
        if _accounts_differ(case, compact(ours), compact(theirs)):
            detail = f"The posting pays account {theirs}, but the ledger {ours}."
            found.append(
                case.evidence(BENEFICIARY_MISMATCH, posting, "beneficiary_account", detail)
            )
    for posting, ours, theirs in _unequal(case, "beneficiary"):
        if case.likeness(ours, theirs) == "different" and "name" not in case.without:
            detail = f'The names "{ours}" and "{theirs}" are neither the same nor partial.'
            found.append(case.evidence(BENEFICIARY_MISMATCH, posting, "beneficiary", detail))
    return found


def counterparty_mismatch(case: PairCase) -> list[Evidence]:
    found = []
    for posting, ours, theirs in _unequal(case, "counterparty"):
        if bank_and_branch(ours)[0] != bank_and_branch(theirs)[0] and "bank" not in case.without:
            detail = f"The BICs {ours} and {theirs} differ in their first eight characters."
            found.append(case.evidence(COUNTERPARTY_MISMATCH, posting, "counterparty", detail))
    return found


def partial_match(case: PairCase) -> list[Evidence]:
    found = []
    for posting, ours, theirs in _unequal(case, "beneficiary"):
        if case.likeness(ours, theirs) == "partial":
            detail = f'Of "{ours}" and "{theirs}", one drops or shortens words of the other.'
            found.append(case.evidence(PARTIAL_MATCH, posting, "beneficiary", detail))
    for posting, ours, theirs in _unequal(case, "counterparty"):
        (bank, branch), (their_bank, their_branch) = bank_and_branch(ours), bank_and_branch(theirs)
        if bank != their_bank:
            continue
        differ = branch != their_branch or (
            compact(ours) != compact(theirs) and "branch_xxx" in case.without
        )
        if differ and "branch" not in case.without:
            detail = f"The BICs {ours} and {theirs} differ in the branch alone."
            found.append(case.evidence(PARTIAL_MATCH, posting, "counterparty", detail))
    return found


def value_date_mismatch(case: PairCase) -> list[Evidence]:
    found = []
    ours = case.ledger.sound["value_date"]
    for posting in case.postings:
        theirs = posting.sound["value_date"]
        if ours and theirs and ours != theirs and "value_date" not in case.without:
            detail = f"The posting's value date is {theirs}, but the ledger's is {ours}."
        else:
            detail = _closed(ours or theirs, case)
        if detail:
            found.append(case.evidence(VALUE_DATE_MISMATCH, posting, "value_date", detail))
    return found


def _closed(day: str | None, case: PairCase) -> str:
    if day is None:
        return ""
    if weekday(day) in case.policy["weekend"] and "weekend" not in case.without:
        return f"The value date {day} is a {weekday(day)}, a weekend day of the policy."
    if day in case.policy["closed_days"] and "closed_days" not in case.without:
        return f"The value date {day} is a closed day of the policy."
    return ""


# The order of precedence is taxonomy.RULES's, not this table's.
CHECKS: dict[str, Callable[[PairCase], list[Evidence]]] = {
    taxonomy.AMOUNT_MISMATCH: amount_mismatch,
    taxonomy.BENEFICIARY_MISMATCH: beneficiary_mismatch,
    taxonomy.COUNTERPARTY_MISMATCH: counterparty_mismatch,
    taxonomy.DUPLICATE: duplicate,
    taxonomy.FIELD_CORRUPTION: field_corruption,
    taxonomy.FX_CONVERSION_ERROR: fx_conversion_error,
    taxonomy.MISSING_MESSAGE: missing_message,
    taxonomy.PARTIAL_MATCH: partial_match,
    taxonomy.VALUE_DATE_MISMATCH: value_date_mismatch,
}


MATCH_DETAIL = "The posting under {} stands, and no rule fires on it."


@dataclass(frozen=True, slots=True)
class Verdict:
    """The label, every rule that fires, and the evidence of each; the label's comes first."""

    label: str
    fired: tuple[str, ...]
    evidence: tuple[Evidence, ...]


def judge(fields: Fields, policy: Policy, *, order: Sequence[str] = EXCEPTIONS) -> Verdict:
    """Apply the rules in `order`. The first that fires gives the label."""
    if order is not EXCEPTIONS and (unknown := [rule for rule in order if rule not in CHECKS]):
        raise InputError(f"no such rule: {', '.join(unknown)}")
    ledger, entries = fields["ledger"], fields["entries"]
    return judge_carriers(ledger, entries, carriers(ledger, entries), policy, order)


def judge_carriers(
    ledger: Record,
    entries: Sequence[Record],
    carrying: list[int],
    policy: Policy,
    order: Sequence[str] = EXCEPTIONS,
    index: ReferenceIndex | None = None,
) -> Verdict:
    """`judge`, for a caller that has already found the entries that carry a reference."""
    stand = standing(entries, carrying, index)
    postings = [CheckedRecord(entries[at], at) for at in stand]
    case = PairCase(CheckedRecord(ledger), postings, entries, carrying, policy, index)
    fired: list[str] = []
    evidence: list[Evidence] = []
    for rule in order:
        if found := CHECKS[rule](case):
            fired.append(rule)
            evidence += found
    if fired:
        return Verdict(fired[0], tuple(fired), tuple(evidence))
    return Verdict(MATCH, (), tuple([on_reference(case, MATCH, at, MATCH_DETAIL) for at in stand]))
