"""Write a pair's rationale: the rules in order, with the task's values, up to the one that fires.

Each step takes the case and whether its rule fires, and yields sentences.
"""

from collections.abc import Callable, Iterable

from reconbench import taxonomy
from reconbench.task import Fields, Policy
from reconbench.verifier.pairs.case import CheckedRecord, PairCase
from reconbench.verifier.pairs.postings import carriers
from reconbench.verifier.pairs.rationale import parties, postings, values
from reconbench.verifier.pairs.rules import judge

# Each rule's heading and step. No heading is a label, since replies are searched for labels.
_STEPS: dict[str, tuple[str, Callable[[PairCase, bool], Iterable[str]]]] = {
    taxonomy.MISSING_MESSAGE: ("Posting", postings.explain_postings),
    taxonomy.FIELD_CORRUPTION: ("Values", values.explain_validity),
    taxonomy.AMOUNT_MISMATCH: ("Amount", values.explain_amount),
    taxonomy.FX_CONVERSION_ERROR: ("Conversion", values.explain_conversion),
    taxonomy.DUPLICATE: ("Count", postings.explain_count),
    taxonomy.BENEFICIARY_MISMATCH: ("Beneficiary", parties.explain_beneficiary),
    taxonomy.COUNTERPARTY_MISMATCH: ("Bank", parties.explain_bank),
    taxonomy.PARTIAL_MATCH: ("Partial", parties.explain_partial),
    taxonomy.VALUE_DATE_MISMATCH: ("Date", values.explain_value_date),
}


def rationale_of(fields: Fields, policy: Policy) -> str:
    """Return one numbered line for each rule. The last holds the verdict's own evidence."""
    verdict = judge(fields, policy)
    ledger, entries = fields["ledger"], fields["entries"]
    stand = [CheckedRecord(entries[at], at) for at in verdict.postings]
    case = PairCase(CheckedRecord(ledger), stand, entries, carriers(ledger, entries), policy)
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
