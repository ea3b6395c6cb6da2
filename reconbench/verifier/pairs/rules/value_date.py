"""Rule 9: the value dates agree, and fall on an open day."""

from reconbench.readers.dates import weekday
from reconbench.taxonomy import VALUE_DATE_MISMATCH
from reconbench.verifier.pairs.rules.case import Evidence, PairCase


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
