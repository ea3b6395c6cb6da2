"""Rules 6, 7 and 8. Past rule 5, just one posting stands."""

from collections.abc import Iterator

from reconbench.readers.identifiers import bank_and_branch, compact, is_iban
from reconbench.verifier.names import likeness
from reconbench.verifier.pairs.case import PairCase
from reconbench.verifier.pairs.rationale import names
from reconbench.verifier.wording import sentence


def _both(case: PairCase, field: str) -> tuple[str, str]:
    return case.ledger.sound[field] or "", case.postings[0].sound[field] or ""


def _lacking(what: str, ours: str, theirs: str) -> str:
    side = "the posting" if ours else "the ledger" if theirs else "either side"
    return f"no {what} on {side}"


def beneficiary(case: PairCase, fires: bool) -> Iterator[str]:
    accounts, (ours, theirs) = _both(case, "beneficiary_account"), _both(case, "beneficiary")
    narrative = case.postings[0].record["narrative"] or ""
    is_in_text = ours and not theirs and compact(ours) in compact(narrative)
    aside = "a name in free text does not count" if is_in_text else ""
    if not all(accounts) and [*map(bool, accounts)] == [bool(ours), bool(theirs)]:
        yield sentence(_lacking("name or account", ours, theirs), aside)
    else:
        yield sentence(_accounts(*accounts), _names(ours, theirs), aside)


def _accounts(ours: str, theirs: str) -> str:
    if not (ours and theirs):
        return _lacking("account", ours, theirs)
    if ours == theirs:
        return f"both accounts are {ours}"
    if compact(ours) == compact(theirs):
        return f"accounts {ours} and {theirs} differ only in case or spaces"
    if is_iban(compact(ours)) != is_iban(compact(theirs)):
        return f"accounts {ours} and {theirs} are not compared, as only one is an IBAN"
    return ""  # They differ, which the evidence says.


def _names(ours: str, theirs: str) -> str:
    if not (ours and theirs):
        return _lacking("name", ours, theirs)
    if ours == theirs:
        return f'both names are "{ours}"'
    both = f'the names "{ours}" and "{theirs}"'
    match likeness(ours, theirs):
        case "same":
            return f"{both} {names.why_same(ours, theirs)}"
        case "partial":
            return f"{both} pair off, as {names.why_partial(ours, theirs)}"
    return names.why_different(ours, theirs)


def bank(case: PairCase, fires: bool) -> Iterator[str]:
    ours, theirs = _both(case, "counterparty")
    if not (ours and theirs):
        yield sentence(_lacking("BIC", ours, theirs))
    elif ours == theirs:
        yield f"Both BICs are {ours}."
    elif not fires:
        yield f"Both BICs start {bank_and_branch(ours)[0]}."


def partial(case: PairCase, fires: bool) -> Iterator[str]:
    ours, theirs = _both(case, "beneficiary")
    are_same = ours and theirs and likeness(ours, theirs) == "same"
    said = sentence("same names" if are_same else "", _branches(*_both(case, "counterparty")))
    yield said if said or fires else "Nothing to compare."


def _branches(ours: str, theirs: str) -> str:
    if not (ours and theirs):
        return ""
    one, other = bank_and_branch(ours)[1], bank_and_branch(theirs)[1]
    if one != other:
        implied = " (no branch equals XXX)" if len(compact(ours)) != len(compact(theirs)) else ""
        return f"the branches are {one} and {other}{implied}"
    if compact(ours) == compact(theirs):
        return "same BICs"
    return f"the BICs {ours} and {theirs} are equal, as no branch equals XXX"
