"""The labels of a pair task, in the order in which the verifier applies their rules."""

from dataclasses import dataclass
from typing import Literal

MATCH = "MATCH"
ESCALATE = "ESCALATE"

MISSING_MESSAGE = "MISSING_MESSAGE"
FIELD_CORRUPTION = "FIELD_CORRUPTION"
AMOUNT_MISMATCH = "AMOUNT_MISMATCH"
FX_CONVERSION_ERROR = "FX_CONVERSION_ERROR"
DUPLICATE = "DUPLICATE"
BENEFICIARY_MISMATCH = "BENEFICIARY_MISMATCH"
COUNTERPARTY_MISMATCH = "COUNTERPARTY_MISMATCH"
PARTIAL_MATCH = "PARTIAL_MATCH"
VALUE_DATE_MISMATCH = "VALUE_DATE_MISMATCH"


@dataclass(frozen=True)
class Rule:
    """An exception. `weight` scales the cost of missing it, and a dataset's card shows the rest."""

    label: str
    weight: float
    severity: Literal["low", "medium", "high"]
    fires_when: str


# In order of precedence: the first rule that fires gives the label.
RULES = (
    Rule(MISSING_MESSAGE, 0.6, "medium", "there is no statement, or no posting stands"),
    Rule(
        FIELD_CORRUPTION,
        0.2,
        "low",
        "the ledger or a posting holds an impossible value: a currency not in ISO 4217, non-zero "
        "digits past its minor units, no such date, malformed BIC, wrong IBAN check digits",
    ),
    Rule(
        AMOUNT_MISMATCH,
        1.0,
        "high",
        "wrong direction; or another currency with no rate to explain it; or, with no "
        "conversion, more than amount_tolerance from the expected amount; or, in a conversion, "
        "the posting states an original amount other than the ledger's",
    ),
    Rule(
        FX_CONVERSION_ERROR,
        1.0,
        "high",
        "in a conversion, more than fx_tolerance x expected amount from the expected amount",
    ),
    Rule(DUPLICATE, 0.2, "low", "two or more postings stand"),
    Rule(
        BENEFICIARY_MISMATCH,
        0.9,
        "high",
        "the beneficiary's accounts differ, or the names are neither the same nor partial",
    ),
    Rule(
        COUNTERPARTY_MISMATCH,
        0.9,
        "high",
        "the counterparty BICs differ in their first eight characters",
    ),
    Rule(
        PARTIAL_MATCH,
        0.5,
        "medium",
        "the names are partial, or the BICs differ in the branch alone (none equals XXX)",
    ),
    Rule(
        VALUE_DATE_MISMATCH,
        0.6,
        "medium",
        "the value dates differ, or one is a weekend or closed day of the policy",
    ),
)

EXCEPTIONS = tuple(rule.label for rule in RULES)
LABELS = (*EXCEPTIONS, MATCH)

# In units of one review by a person. `miss` is multiplied by the exception's weight.
DEFAULT_COSTS = {"review": 1.0, "false_flag": 2.0, "wrong_type": 2.0, "miss": 20.0}
