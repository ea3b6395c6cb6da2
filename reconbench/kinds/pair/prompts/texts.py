"""The system prompts. A change of wording needs a new version: a test pins each hash to its own."""

from collections.abc import Collection, Mapping
from typing import Any

from reconbench.prompts.parts import CONFIDENCE, RATIONALE, Prompt, closed_object, number
from reconbench.taxonomy import DEFAULT_COSTS, ESCALATE, LABELS, MATCH, RULES

_JOB = "Reconcile a ledger record with a bank statement."

_ESCALATING = f"The label {ESCALATE} passes the task to a person."
_ANSWER = f'Reply with JSON only: {{"label": "<label>", "confidence": <0 to 1>}}. {_ESCALATING}'

_WIRE_TERMS = """\
References of the ledger: field 20, InstrId, EndToEndId, UETR (121), CSV reference; never NONREF \
or NOTPROVIDED.
Posting: a booked entry with one of them whole (same case, wrapped lines joined, no letter, digit \
or hyphen adjacent; ?nn is a boundary) in a reference field or narrative. Free text gives \
references only, never names. Not postings: pending entries (not BOOK; EC, ED), fee lines (NCHG, \
FCHG, CHRG), reversals (marks RC, RD but not CR, DR; RvslInd; returns, NRTI). A reversal with the \
reference cancels the latest earlier posting of that amount. An entry repeated whole with the \
same bank reference (after //, AcctSvcrRef) counts once. Each TxDtls of a batch is an entry.
Amount: take included charges (/CHGS/, ChrgInclInd true) off a debit, add them to a credit.
Expected amount: 32A or IntrBkSttlmAmt (a debit); the MT300 leg in the account's currency (32B \
credit, 33B debit); the CSV amount (negative is a debit), times fx_rate if currencies differ.
Conversion: the ledger gives a rate (36, XchgRate, fx_rate). Only a CSV rate explains another \
currency; it is ignored if currencies agree.
Original amount, compared exactly with its currency: 33B, InstdAmt, the other MT300 leg or the \
CSV amount; /OCMT/ or InstdAmt on an entry.
Beneficiary, the party paid: 59 (account, then first name line, or 1/ lines joined), Cdtr, \
CdtrAcct, /BENM/, ?31-?33 on a debit; never the payer. None on MT202, MT300, pacs.009.
Counterparty: 57A or CdtrAgt, else 58A or Cdtr's BIC; 87A on MT300; DbtrAgt on a credit; ?30 \
unless all digits; never a header.
Value date: 32A, 30V, IntrBkSttlmDt; the first date of 61, ValDt."""

_FIELDS_TERMS = """\
Records are JSON, one a line, without their empty fields. A negative amount is a debit.
Posting: an entry with status BOOK, neither fee nor reversal, that has a ledger reference whole \
(same case, no letter, digit or hyphen adjacent) in its references or narrative. A booked reversal \
with the reference cancels the latest earlier posting of that amount. An entry repeated whole with \
the same servicer_reference counts once.
Amount: take charges off the size of a debit, add them to a credit.
Expected amount: the ledger's amount; for format INTERNAL, times fx_rate if currencies differ.
Conversion: the ledger has an fx_rate. Only an INTERNAL rate explains another currency; it is \
ignored if currencies agree. original_amount and original_currency must agree exactly."""

_SHARED_TERMS = """\
Compare a field only if both sides have it. Accounts ignore case and spaces; compare an IBAN only \
with an IBAN. On statements, 29 or 30 February means the month's last day.
Names are the same if they differ only in case, spacing, punctuation, accents (Ä Ö Ü Ø may add an \
E, Å an A; ß is SS) or & for AND, or one is the other cut after 27 or more characters (a closing \
+ aside). They are partial if the shorter drops trailing words or shortens words, keeping first \
letter and letter order (INTL); words pair off from the left, and hyphens separate them."""


# The first prompts are frozen without these, though both decide labels of `realistic`.
_WIRE_ADDITION = """\
A ledger rate of zero or less is impossible. /CNTP/account/BIC/name/ gives the counterparty, and \
on a debit the beneficiary; /BIC/ gives the counterparty."""
_FIELDS_ADDITION = "A ledger fx_rate of zero or less is impossible."

LABEL_FORM = f'Reply with JSON only: {{"label": "<label>"}}. {_ESCALATING}'
_RATIONALE_FORM = (
    'Reply with JSON only: {"rationale": "<each rule in order on these values, until one '
    f'applies>", "label": "<label>"}}. {_ESCALATING}'
)


def _first_rules(view: str) -> str:
    return "\n".join(
        [
            f"{_JOB} Give the first label that applies, on any posting that stands:",
            *(f"{rule.label}: {rule.fires_when}" for rule in RULES),
            f"{MATCH}: none of the above",
            "",
            _WIRE_TERMS if view == "wire" else _FIELDS_TERMS,
            _SHARED_TERMS,
        ]
    )


def rules(view: str) -> str:
    return f"{_first_rules(view)}\n{_WIRE_ADDITION if view == 'wire' else _FIELDS_ADDITION}"


def _names_only(view: str) -> str:
    # Alphabetical, so that the order of precedence is withheld along with the definitions.
    return f"{_JOB} Give one label: {', '.join(sorted(LABELS))}.\n\n{_ANSWER}"


def costs_prompt(costs: Mapping[str, float]) -> Prompt:
    missed = ", ".join(f"{rule.label} {number(costs['miss'] * rule.weight)}" for rule in RULES)
    stated = (
        f"Give the answer with the lowest expected cost. The right label costs 0. {ESCALATE}, or "
        f"no answer, costs {number(costs['review'])}. An exception where {MATCH} is right costs "
        f"{number(costs['false_flag'])}, and one exception for another "
        f"{number(costs['wrong_type'])}. {MATCH} for an exception costs: {missed}."
    )
    return Prompt(1, lambda view: f"{rules(view)}\n\n{stated}\n\n{LABEL_FORM}")


def answer_schema(asks: Collection[str]) -> dict[str, Any]:
    properties = {
        RATIONALE: {"type": "string"},
        "label": {"type": "string", "enum": [*LABELS, ESCALATE]},
        CONFIDENCE: {"type": "number", "minimum": 0, "maximum": 1},
    }
    return closed_object(**{key: properties[key] for key in properties if key in (*asks, "label")})


PROMPTS = {
    "default": Prompt(1, lambda view: f"{_first_rules(view)}\n\n{_ANSWER}", (CONFIDENCE,)),
    "names-only": Prompt(1, _names_only, (CONFIDENCE,)),
    "label-only": Prompt(1, lambda view: f"{rules(view)}\n\n{LABEL_FORM}"),
    "rationale": Prompt(1, lambda view: f"{rules(view)}\n\n{_RATIONALE_FORM}", (RATIONALE,)),
    "costs": costs_prompt(DEFAULT_COSTS),
}
