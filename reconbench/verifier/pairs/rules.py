"""The nine rules of a pair, and `judge`, which applies them. docs/rules.md is the specification.

A rule takes a `PairCase` and returns its evidence, which is empty where it does not fire. Rules 3
and 4 are in amount_rules.py.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from reconbench.errors import InputError
from reconbench.readers.dates import weekday
from reconbench.readers.identifiers import bank_and_branch, compact, is_iban
from reconbench.readers.internal import INTERNAL
from reconbench.readers.records import BOOKED
from reconbench.task import Fields, Policy, Record
from reconbench.taxonomy import (
    AMOUNT_MISMATCH,
    BENEFICIARY_MISMATCH,
    COUNTERPARTY_MISMATCH,
    DUPLICATE,
    EXCEPTIONS,
    FIELD_CORRUPTION,
    FX_CONVERSION_ERROR,
    MATCH,
    MISSING_MESSAGE,
    PARTIAL_MATCH,
    VALUE_DATE_MISMATCH,
)
from reconbench.verifier.pairs.amount_rules import amount_mismatch, fx_conversion_error
from reconbench.verifier.pairs.case import (
    CURRENCY_OF,
    UNEXPLAINED,
    CheckedRecord,
    Evidence,
    PairCase,
    deciding,
)
from reconbench.verifier.pairs.postings import carriers, standing
from reconbench.verifier.references import ReferenceIndex

_MATCH_DETAIL = "The posting under {} stands, and no rule fires on it."


@dataclass(frozen=True, slots=True)
class Verdict:
    """The label, every rule that fires, and the evidence of each; the label's comes first.

    `postings` are the indices of the entries that stand.
    """

    label: str
    fired: tuple[str, ...]
    evidence: tuple[Evidence, ...]
    postings: tuple[int, ...] = ()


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
    """Do as `judge`, for a caller that has already found the entries that carry a reference."""
    stand = standing(entries, carrying, index)
    postings = [CheckedRecord(entries[at], at) for at in stand]
    case = PairCase(CheckedRecord(ledger), postings, entries, carrying, policy, index)
    fired: list[str] = []
    evidence: list[Evidence] = []
    for rule in order:
        if found := CHECKS[rule](case):
            fired.append(rule)
            evidence += found
    if not fired:
        evidence = [_on_reference(case, MATCH, at, _MATCH_DETAIL) for at in stand]
    return Verdict(fired[0] if fired else MATCH, tuple(fired), tuple(evidence), tuple(stand))


def _on_reference(case: PairCase, rule: str, index: int, detail: str, *also: str) -> Evidence:
    """Build the evidence on an entry, with the reference that it carries in place of `{}`."""
    if not case.explains:
        return UNEXPLAINED
    reference = case.reference_in(index) or ""
    detail = detail.replace("{}", reference, 1)
    values = deciding(None, "references") + deciding(index, "references", *also)
    return Evidence(rule, index, "references", reference, reference, detail, values)


def _missing_message(case: PairCase) -> list[Evidence]:
    """Apply rule 1: a posting stands."""
    if case.postings or "no_posting" in case.without:
        return []
    if not case.explains:
        return [UNEXPLAINED]
    if case.carriers:
        return [
            _on_reference(case, MISSING_MESSAGE, index, *_why_not_standing(case.entries[index]))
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


def _why_not_standing(entry: Record) -> tuple[str, str]:
    """Return a sentence, and the field that decides. A reversal has evidence of its own."""
    if entry["status"] != BOOKED:
        return f"An entry carries {{}} but is not booked (status {entry['status']}).", "status"
    if entry["fee"]:
        return "An entry carries {} but is a fee line.", "fee"
    if entry["reversal"]:
        return "An entry carries {} but is a reversal.", "reversal"
    return "A posting carried {} but was reversed.", "amount"


def _field_corruption(case: PairCase) -> list[Evidence]:
    """Apply rule 2: neither the ledger record nor a posting holds an impossible value."""
    found = []
    ledger = case.ledger.record
    for side in (case.ledger, *case.postings):
        for field in side.impossible:
            is_ledger, value = side is case.ledger, side.record[field]
            # A CSV row's original amount is its amount over again.
            if is_ledger and field.startswith("original") and ledger["format"] == INTERNAL:
                continue
            whose = "ledger" if is_ledger else "posting"
            detail = f"The {whose}'s {field.replace('_', ' ')} {value} {side.impossible[field]}."
            # An amount is impossible only in its currency, so that decides too.
            fields = (field, CURRENCY_OF[field]) if field in CURRENCY_OF else (field,)
            ours, theirs = ledger.get(field), None if is_ledger else value
            values = deciding(side.index, *fields)
            found.append(
                Evidence(FIELD_CORRUPTION, side.index, field, ours, theirs, detail, values)
            )
    return found


def _duplicate(case: PairCase) -> list[Evidence]:
    """Apply rule 5: no more than one posting stands."""
    count = len(case.postings)
    if count < 2 or "duplicate" in case.without:
        return []
    found = []
    for number, posting in enumerate(case.postings, 1):
        detail = f"Posting {number} of {count} that stand under {{}}."
        index = posting.index or 0
        found.append(_on_reference(case, DUPLICATE, index, detail, "servicer_reference"))
    return found


def _unequal(case: PairCase, field: str) -> list[tuple[CheckedRecord, str, str]]:
    """Return each posting that has the field, as the ledger does, but spells it another way."""
    found = []
    if ours := case.ledger.valid[field]:
        for posting in case.postings:
            theirs = posting.valid[field]
            if theirs and theirs != ours:
                found.append((posting, ours, theirs))
    return found


def _accounts_differ(case: PairCase, one: str, other: str) -> bool:
    if one == other:
        differ = "account_spelling" in case.without
    else:
        differ = is_iban(one) == is_iban(other) or "iban_with_iban" in case.without
    return differ and "account" not in case.without


def _beneficiary_mismatch(case: PairCase) -> list[Evidence]:
    """Apply rule 6: the accounts are equal, and the names the same or partial."""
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


def _counterparty_mismatch(case: PairCase) -> list[Evidence]:
    """Apply rule 7: the BICs name one bank."""
    found = []
    for posting, ours, theirs in _unequal(case, "counterparty"):
        if bank_and_branch(ours)[0] != bank_and_branch(theirs)[0] and "bank" not in case.without:
            detail = f"The BICs {ours} and {theirs} differ in their first eight characters."
            found.append(case.evidence(COUNTERPARTY_MISMATCH, posting, "counterparty", detail))
    return found


def _partial_match(case: PairCase) -> list[Evidence]:
    """Apply rule 8: the names are not merely partial, and the BICs name one branch."""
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


def _value_date_mismatch(case: PairCase) -> list[Evidence]:
    """Apply rule 9: the value dates agree, and fall on an open day."""
    found = []
    ours = case.ledger.valid["value_date"]
    for posting in case.postings:
        theirs = posting.valid["value_date"]
        if ours and theirs and ours != theirs and "value_date" not in case.without:
            detail = f"The posting's value date is {theirs}, but the ledger's is {ours}."
        else:
            detail = _why_closed(ours or theirs, case)
        if detail:
            found.append(case.evidence(VALUE_DATE_MISMATCH, posting, "value_date", detail))
    return found


def _why_closed(day: str | None, case: PairCase) -> str:
    """Return a sentence if the policy closes that day, and otherwise nothing."""
    if day is None:
        return ""
    if weekday(day) in case.policy["weekend"] and "weekend" not in case.without:
        return f"The value date {day} is a {weekday(day)}, a weekend day of the policy."
    if day in case.policy["closed_days"] and "closed_days" not in case.without:
        return f"The value date {day} is a closed day of the policy."
    return ""


# The order of precedence is that of taxonomy.RULES, not of this table.
CHECKS: dict[str, Callable[[PairCase], list[Evidence]]] = {
    MISSING_MESSAGE: _missing_message,
    FIELD_CORRUPTION: _field_corruption,
    AMOUNT_MISMATCH: amount_mismatch,
    FX_CONVERSION_ERROR: fx_conversion_error,
    DUPLICATE: _duplicate,
    BENEFICIARY_MISMATCH: _beneficiary_mismatch,
    COUNTERPARTY_MISMATCH: _counterparty_mismatch,
    PARTIAL_MATCH: _partial_match,
    VALUE_DATE_MISMATCH: _value_date_mismatch,
}
