"""An exact comparison: no tolerance, calendar or name logic, and no fees, charges or reversals."""

from decimal import ROUND_HALF_UP, Context

from reconbench import taxonomy
from reconbench.kinds.pair.scoring.field_values import carriers, decimal_of
from reconbench.scoring.grader import Baseline
from reconbench.scoring.predictions import Prediction
from reconbench.task import Fields, Record

_EXACT = Context(prec=200, rounding=ROUND_HALF_UP)
_COMPARED = {
    "beneficiary": taxonomy.BENEFICIARY_MISMATCH,
    "beneficiary_account": taxonomy.BENEFICIARY_MISMATCH,
    "counterparty": taxonomy.COUNTERPARTY_MISMATCH,
    "value_date": taxonomy.VALUE_DATE_MISMATCH,
}


def match_exactly(fields: Fields) -> str:
    ledger, entries = fields["ledger"], carriers(fields)
    if not entries:
        return taxonomy.MISSING_MESSAGE
    found = {taxonomy.DUPLICATE if len(entries) > 1 else taxonomy.MATCH}
    for entry in entries:
        found.add(_compare_amounts(ledger, entry))
        for key, label in _COMPARED.items():
            if ledger.get(key) and entry.get(key) and ledger[key] != entry[key]:
                found.add(label)
    return min(found, key=taxonomy.LABELS.index)


def _compare_amounts(ledger: Record, entry: Record) -> str:
    ours, theirs = decimal_of(ledger.get("amount")), decimal_of(entry.get("amount"))
    rate = decimal_of(ledger.get("fx_rate"))
    if ours is None or theirs is None or ours.is_signed() != theirs.is_signed():
        return taxonomy.AMOUNT_MISMATCH
    original = decimal_of(ledger.get("original_amount"))
    if ledger.get("currency") != entry.get("currency"):
        if rate is None:
            return taxonomy.AMOUNT_MISMATCH
        original, ours = original or ours, _EXACT.quantize(_EXACT.multiply(ours, rate), theirs)
    stated = decimal_of(entry.get("original_amount"))
    if original and stated and abs(original) != abs(stated):
        return taxonomy.AMOUNT_MISMATCH
    if ours == theirs:
        return taxonomy.MATCH
    return taxonomy.AMOUNT_MISMATCH if rate is None else taxonomy.FX_CONVERSION_ERROR


BASELINE = Baseline(
    "Finds the entries that carry the reference, and compares values for equality",
    lambda train: lambda tasks: [Prediction(match_exactly(task["fields"])) for task in tasks],
    columns=("fields",),
)
