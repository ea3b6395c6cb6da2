"""Takes the rules in order of precedence, and stops at the first that fires."""

from collections.abc import Callable, Iterable

from reconbench import taxonomy
from reconbench.task import Fields, Policy
from reconbench.verifier.pairs.case import CheckedRecord, PairCase
from reconbench.verifier.pairs.postings import carriers, standing
from reconbench.verifier.pairs.rationale import amounts, parties, presence, values
from reconbench.verifier.pairs.rules import judge

# A heading, and the sentences for a case and whether the rule fires on it. No heading is a label,
# since replies are searched for labels.
_STEPS: dict[str, tuple[str, Callable[[PairCase, bool], Iterable[str]]]] = {
    taxonomy.MISSING_MESSAGE: ("Posting", presence.postings),
    taxonomy.FIELD_CORRUPTION: ("Values", values.possible),
    taxonomy.AMOUNT_MISMATCH: ("Amount", amounts.amount),
    taxonomy.FX_CONVERSION_ERROR: ("Conversion", amounts.conversion),
    taxonomy.DUPLICATE: ("Count", presence.count),
    taxonomy.BENEFICIARY_MISMATCH: ("Beneficiary", parties.beneficiary),
    taxonomy.COUNTERPARTY_MISMATCH: ("Bank", parties.bank),
    taxonomy.PARTIAL_MATCH: ("Partial", parties.partial),
    taxonomy.VALUE_DATE_MISMATCH: ("Date", values.value_date),
}


def rationale_of(fields: Fields, policy: Policy) -> str:
    """One numbered line for each rule. The last holds the verdict's own evidence."""
    verdict = judge(fields, policy)
    ledger, entries = fields["ledger"], fields["entries"]
    carrying = carriers(ledger, entries)
    postings = [CheckedRecord(entries[at], at) for at in standing(entries, carrying)]
    case = PairCase(CheckedRecord(ledger), postings, entries, carrying, policy)
    details = [*dict.fromkeys(e.detail for e in verdict.evidence if e.rule == verdict.label)]
    lines = []
    for number, rule in enumerate(taxonomy.EXCEPTIONS, 1):
        heading, step = _STEPS[rule]
        fires = rule == verdict.label
        said = [*step(case, fires), *([*details, "This rule fires."] if fires else [])]
        lines.append(f"{number}. {heading}: {' '.join(filter(None, said))}")
        if fires:
            return "\n".join(lines)
    return "\n".join([*lines, *details])
