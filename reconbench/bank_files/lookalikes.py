"""Most records agree with their one entry in every value. The rules run once for each such kind."""

from reconbench.readers.identifiers import has_wrong_check_digits
from reconbench.readers.money import is_decimal
from reconbench.readers.records import BOOKED
from reconbench.readers.tables.table import ASSUMED
from reconbench.task import Record
from reconbench.taxonomy import MATCH
from reconbench.verifier.names import likeness
from reconbench.verifier.pairs.case import deciding
from reconbench.verifier.pairs.rules import MATCH_DETAIL
from reconbench.verifier.results import RecordResult

# All that the rules can tell apart among records that agree with their entries.
PairKind = tuple[object, ...]


def kind_of_pair(record: Record, entry: Record) -> PairKind | None:
    """None unless the entry is a plain posting with the record's own values."""
    amount, currency, day = record["amount"], record["currency"], record["value_date"]
    name, their_name = record["beneficiary"], entry["beneficiary"]
    account, their_account = record["beneficiary_account"], entry["beneficiary_account"]
    if (
        (amount, day, BOOKED) != (entry["amount"], entry["value_date"], entry["status"])
        or entry["fee"]
        or entry["reversal"]
        or entry["charges"]
        or entry["original_amount"]
        or entry["original_currency"]
        or record["fx_rate"]
        or record["format"] == "MT300"
        or record["original_currency"] != currency
        or record["original_amount"] != amount.lstrip("-")
        or not is_decimal(amount)
        or (account and their_account and account != their_account)
        or ((account or their_account) and has_wrong_check_digits(account or their_account))
        or (name and their_name and name != their_name and likeness(name, their_name) != "same")
        or "ultimate_party" in entry
    ):
        return None
    return (
        *(record["format"], currency, entry["currency"], day, len(amount.partition(".")[2])),
        *(not name, not their_name, not account, not their_account),
        *(record["counterparty"], entry["counterparty"]),
        *(not record.get("payer"), not record.get("payer_account"), ASSUMED in record),
    )


def matched_like(model: RecordResult, record: Record, at: int, reference: str) -> RecordResult:
    """The result of a record of the same kind as one that is MATCH."""
    amount = record["amount"]
    return {
        "reference": record["references"][0],
        "label": MATCH,
        "amount": amount,
        "currency": record["currency"],
        "value_date": record["value_date"],
        "fired": [],
        "evidence": [
            {
                **model["evidence"][0],
                "entry": at,
                "ledger_value": reference,
                "statement_value": reference,
                "detail": MATCH_DETAIL.replace("{}", reference),
                "decided_by": deciding(None, "references") + deciding(at, "references"),
            }
        ],
        "line": record["line"],
        "compared": model["compared"].copy(),
        "not_compared": model["not_compared"].copy(),
        "entries": [{**model["entries"][0], "entry": at, "amount": amount}],
    }
