"""The rules of a period, clause by clause: the verifier's switches and the prompt's wording."""

from typing import Literal, NamedTuple

Part = Literal["term", "allowance", "fine print", "pass", "choice", "flag", "reason"]


class Clause(NamedTuple):
    """`settle(..., without={name})` switches a clause off, unless others are built on it."""

    name: str
    part: Part
    text: str
    switchable: bool = True


# In reading order. Passes, flags and reasons also stand in their order of precedence.
CLAUSES = (
    Clause(
        "difference",
        "term",
        "Negative amounts are payments. A group's difference is its lines' signed sum less its "
        "rows'; at zero it balances.",
        switchable=False,
    ),
    Clause(
        "declared_charges",
        "term",
        "Take a line's included charges off a debit, add them to a credit.",
    ),
    Clause(
        "conversion",
        "term",
        "A foreign-currency row is converted (amount and discount times fx_rate, rounded half up) "
        "and matches in pass 1 only; with no rate it stays open.",
    ),
    Clause(
        "agreement",
        "term",
        "A row and line agree if their accounts are equal or names same or partial. A line's "
        "party is a debit's payee, a credit's payer, or that of the payment returned.",
        switchable=False,
    ),
    Clause(
        "window",
        "term",
        "In the window means the line's value date less the row's, in calendar days, is in the "
        "policy's window, ends included.",
        switchable=False,
    ),
    Clause(
        "citation",
        "term",
        "A line cites a row if its references or narrative hold the row's reference (four or more "
        "characters) as consecutive whole runs of letters or of digits, ignoring case and "
        "separators: AB-12 is in 'ab12', not in 'AB-123'.",
        switchable=False,
    ),
    Clause("batch_citation", "term", "A row's batch is cited likewise."),
    Clause(
        "number_citation",
        "term",
        "If they agree, the reference's longest number (last of equals; five or more digits, "
        "leading zeros aside) suffices as a whole run.",
    ),
    Clause(
        "fee_allowance",
        "allowance",
        "A group balances with an allowance if its difference is minus one of the policy's fees, "
        "and both sums have one sign.",
    ),
    Clause(
        "discount_allowance",
        "allowance",
        "Or if moving all its rows toward zero by their discounts balances it.",
    ),
    Clause(
        "amount_tolerance",
        "allowance",
        "Or, in pass 1 only, if it is off by up to amount_tolerance.",
    ),
    Clause(
        "fx_tolerance",
        "allowance",
        "With converted rows that limit is fx_tolerance times the sum of their unsigned converted "
        "amounts. Allowances never add up.",
    ),
    Clause(
        "short_number",
        "fine print",
        "A reference or batch of under eight digits and no letter needs agreement or equal "
        "amounts.",
    ),
    Clause("fee_line", "fine print", "A fee or interest line cites only a row of its own amount."),
    Clause(
        "shared_reference",
        "fine print",
        "Of rows sharing a reference, keep those that agree, if any, then those in the window, if "
        "any.",
    ),
    Clause(
        "whole_batch",
        "fine print",
        "A line cites no batch if it cites a reference, or agrees with only some of the batch.",
    ),
    Clause(
        "reference",
        "pass",
        "Items joined by citations, even indirectly, are a group, whatever their amounts and "
        "dates. It is short unless it balances, with or without an allowance.",
    ),
    Clause(
        "party",
        "pass",
        "An anchor is a free item, or a short group that would be AMOUNT_MISMATCH. A free item is "
        "eligible if an opposite item of the anchor agrees and is in the window. A candidate is "
        "an anchor plus 1 to max_parts eligible items, all rows or all lines, that balances.",
    ),
    Clause("allowance", "pass", "The same, balancing only with an allowance."),
    Clause(
        "amount",
        "pass",
        "A candidate is a free row and line of equal amount in the window, if either (for a fee "
        "or interest line, the row) has neither party name nor account.",
    ),
    Clause(
        "zero_sum",
        "choice",
        "In passes 2 and 3, no subset of the eligible items taken may sum to zero.",
    ),
    Clause("crowd", "choice", "Of over 30 eligible rows, or lines, an anchor takes only one."),
    Clause(
        "best_choice",
        "choice",
        "In passes 2 to 4, a choice is a set of disjoint candidates. It is best if no other "
        "covers a strict superset of its lines and short groups.",
        switchable=False,
    ),
    Clause("elimination", "choice", "A candidate in every best choice is a group."),
    Clause(
        "interchangeable",
        "choice",
        "Best choices' other candidates cluster by overlap. If every best choice uses all a "
        "cluster's items, it is one group.",
    ),
    Clause(
        "tie",
        "choice",
        "Else its free items are AMBIGUOUS, its short groups stay as they were, and neither "
        "enters a later pass.",
        switchable=False,
    ),
    Clause("RETURNED", "flag", "Still short, with a return or reversal."),
    Clause(
        "DUPLICATE",
        "flag",
        "Else still short, but would balance (as in pass 1) without one of two equal amounts on "
        "one side.",
    ),
    Clause("FX_CONVERSION_ERROR", "flag", "Else still short, with a converted row."),
    Clause("AMOUNT_MISMATCH", "flag", "Else still short."),
    Clause(
        "BENEFICIARY_MISMATCH",
        "flag",
        "Also if a debit line, no return, differs from every row in account or name (not same or "
        "partial). Compare only what both have, and an IBAN only with an IBAN.",
    ),
    Clause("VALUE_DATE_MISMATCH", "flag", "Also if a line is in no row's window."),
    Clause("AMBIGUOUS", "reason", "In a tie that nothing breaks."),
    Clause("OUTSTANDING", "reason", "Else a row whose window ends after the last closing balance."),
    Clause("MISSING_MESSAGE", "reason", "Any other row."),
    Clause("BANK_ONLY", "reason", "Else a fee or interest line."),
    Clause("UNIDENTIFIED", "reason", "Any other line."),
)

SWITCHES = tuple(clause.name for clause in CLAUSES if clause.switchable)

# Of one case, in units of one review by a person.
DEFAULT_COSTS = {"review": 1.0, "misjudged": 2.0, "mismatched": 20.0}
