"""The input of a rule, which is a `PairCase`, and its output, which is `Evidence`."""

import dataclasses
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import TypedDict

from reconbench.readers.dates import weekday
from reconbench.readers.identifiers import has_wrong_check_digits, is_bic
from reconbench.readers.money import CURRENCIES, fits_currency, is_decimal
from reconbench.task import Policy, Record
from reconbench.verifier.names import Likeness, likeness
from reconbench.verifier.references import ReferenceIndex, carried

# Each amount of a record, with the field that holds its currency.
CURRENCY_OF = {"amount": "currency", "original_amount": "original_currency", "charges": "currency"}


class DecidingValue(TypedDict):
    """A key of a record, or its `direction`. `entry` is an index, or None for the ledger."""

    entry: int | None
    field: str


def deciding(entry: int | None, *fields: str) -> list[DecidingValue]:
    return [{"entry": entry, "field": field} for field in fields]


@dataclass(frozen=True, slots=True)
class Evidence:
    """Why a rule fired: the entry (an index, or None), the field, both values and a sentence.

    `decided_by` names every value that the finding rests on, such as a rate or a return's code.
    """

    rule: str
    entry: int | None
    field: str | None
    ledger_value: str | None
    statement_value: str | None
    detail: str
    decided_by: list[DecidingValue] = dataclasses.field(default_factory=list, compare=False)


# Stands for any evidence in a case that does not explain.
UNEXPLAINED = Evidence("", None, None, None, None, "")


class CheckedRecord:
    """A record whose values have been checked. `index` is an entry's, or None for the ledger."""

    __slots__ = ("impossible", "index", "record", "valid")

    def __init__(
        self, record: Record, index: int | None = None, impossible: dict[str, str] | None = None
    ) -> None:
        self.record = record
        self.index = index
        self.impossible = impossible_values(record) if impossible is None else impossible
        # The record with None for each impossible value. Rules compare these values only.
        self.valid: Record = record | dict.fromkeys(self.impossible) if self.impossible else record


def impossible_values(record: Record) -> dict[str, str]:
    """Return what is wrong with each corrupt field, as the end of a sentence."""
    wrong = {}
    for field, currency_field in CURRENCY_OF.items():
        currency, amount = record[currency_field], record.get(field)
        if currency is not None and currency not in CURRENCIES:
            wrong[currency_field] = "is not an ISO 4217 currency"
        if amount is None:
            continue
        if not is_decimal(amount):
            wrong[field] = "is not a number"
        elif not fits_currency(amount, currency):
            wrong[field] = f"has digits past the minor unit of {currency}"
    if (day := record["value_date"]) is not None and not weekday(day):
        wrong["value_date"] = "is no date"
    if (account := record["beneficiary_account"]) and has_wrong_check_digits(account):
        wrong["beneficiary_account"] = "has wrong IBAN check digits"
    if (bic := record["counterparty"]) and not is_bic(bic):
        wrong["counterparty"] = "is not a well-formed BIC"
    # Only the ledger's rate counts, and banks write 0 on an entry for "no conversion".
    rate = record["fx_rate"]
    if rate and "status" not in record and not (is_decimal(rate) and Decimal(rate) > 0):
        wrong["fx_rate"] = "is not a positive number"
    return wrong


@dataclass(slots=True)
class PairCase:
    """A ledger record, its standing postings and the policy."""

    ledger: CheckedRecord
    postings: list[CheckedRecord]
    entries: Sequence[Record]
    # Every entry that carries a ledger reference, whether or not it stands as a posting.
    carriers: list[int]
    policy: Policy
    index: ReferenceIndex | None = None
    # The clauses to drop (see clauses.py). A rule tests `name in without` last, only where the
    # clause could make a difference, because `Ablation` tries exactly the names that were tested.
    without: Container[str] = ()
    likeness: Callable[[str, str], Likeness] = likeness
    # False where only the label is wanted, so that no evidence is built.
    explains: bool = True

    def reference_in(self, entry: int) -> str | None:
        """Return the first of the ledger's references that the entry carries."""
        references = self.ledger.record["references"]
        if self.index is None:
            return carried(references, self.entries[entry])
        return self.index.carried(references, entry)

    def evidence(
        self,
        rule: str,
        posting: CheckedRecord,
        field: str,
        detail: str,
        in_ledger: Sequence[str] = (),
        in_posting: Sequence[str] = (),
    ) -> Evidence:
        """Build the evidence on a field. That field decides, unless other values are named."""
        if not self.explains:
            return UNEXPLAINED
        ours, theirs = self.ledger.record[field], posting.record[field]
        decided_by = deciding(None, *in_ledger or [field])
        decided_by += deciding(posting.index, *in_posting or [field])
        return Evidence(rule, posting.index, field, ours, theirs, detail, decided_by)
