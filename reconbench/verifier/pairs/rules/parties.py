"""Rules 6, 7 and 8: the beneficiary and the bank on the other side."""

from reconbench.readers.identifiers import bank_and_branch, compact, is_iban
from reconbench.taxonomy import BENEFICIARY_MISMATCH, COUNTERPARTY_MISMATCH, PARTIAL_MATCH
from reconbench.verifier.pairs.rules.case import CheckedRecord, Evidence, PairCase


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
