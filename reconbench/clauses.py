"""The clauses of a period's rules that can be switched off. docs/period-rules.md defines them."""

from typing import Literal, NamedTuple

Part = Literal["term", "allowance", "citing", "pass", "choice", "flag", "reason"]


class Clause(NamedTuple):
    """`settle(..., without={name})` switches it off. A dataset's card shows its `text`, if any."""

    name: str
    part: Part
    text: str = ""


# Passes, flags and reasons stand in their order of precedence.
CLAUSES = (
    Clause("declared_charges", "term"),
    Clause("conversion", "term"),
    Clause("batch_citation", "citing"),
    Clause("number_citation", "citing"),
    Clause("fee_allowance", "allowance"),
    Clause("discount_allowance", "allowance"),
    Clause("amount_tolerance", "allowance"),
    Clause("fx_tolerance", "allowance"),
    Clause("short_number", "citing"),
    Clause("fee_line", "citing"),
    Clause("shared_reference", "citing"),
    Clause("whole_batch", "citing"),
    Clause("reference", "pass", "Lines are grouped with the rows whose references they quote."),
    Clause("party", "pass", "Rows and lines of one party, close in date, balance exactly."),
    Clause("allowance", "pass", "They balance once a fee or the discounts are allowed for."),
    Clause("amount", "pass", "A row and a line have equal amounts, and one names no party."),
    Clause("zero_sum", "choice"),
    Clause("crowd", "choice"),
    Clause("elimination", "choice"),
    Clause("interchangeable", "choice"),
    Clause("RETURNED", "flag", "The group does not balance, and has a return or a reversal."),
    Clause("DUPLICATE", "flag", "It would balance without one of two equal amounts."),
    Clause("FX_CONVERSION_ERROR", "flag", "It does not balance, and has a converted row."),
    Clause("AMOUNT_MISMATCH", "flag", "It does not balance, for any other cause."),
    Clause("BENEFICIARY_MISMATCH", "flag", "A debit's payee differs from that of every row."),
    Clause("VALUE_DATE_MISMATCH", "flag", "A line's date is outside the window of every row."),
    Clause("AMBIGUOUS", "reason", "The item fits in several ways, and nothing decides."),
    Clause("OUTSTANDING", "reason", "The row may still be paid after the closing date."),
    Clause("MISSING_MESSAGE", "reason", "The row was due, and no line settles it."),
    Clause("BANK_ONLY", "reason", "The line is a fee or interest that the ledger lacks."),
    Clause("UNIDENTIFIED", "reason", "The line is any other that no row explains."),
)

SWITCHES = tuple(clause.name for clause in CLAUSES)

# The cost of one case, in units of one review by a person.
DEFAULT_COSTS = {"review": 1.0, "misjudged": 2.0, "mismatched": 20.0}
