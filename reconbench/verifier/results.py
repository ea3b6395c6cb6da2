"""What `parse` and `check` return, and what their commands print with `--json`.

Amounts are decimal strings, and money paid out is negative.
"""

from collections.abc import Iterable
from typing import Any, TypedDict

from reconbench.readers.records import FileWarning
from reconbench.task import Record

# The heading of the doubts in every report.
DOUBTS = "Doubts: money may be wrong or unseen"


class Outcome(TypedDict):
    """The verdict of `check` or `reconcile`. The command exits 1 unless it is `ok`."""

    # Whether nothing needs attention, and there is no doubt.
    ok: bool
    # The warnings behind which money may be wrong or unseen.
    doubts: list[str]
    # All that was odd in the files or in the search, with the doubts among it.
    warnings: list[str]


def add_warnings(outcome: Outcome, warnings: Iterable[FileWarning]) -> None:
    """Put warnings into a result. Every warning comes this way, so that no doubt can pass."""
    for warning in warnings:
        outcome["warnings"].append(str(warning))
        if warning.kind.may_hide_money:
            outcome["doubts"].append(str(warning))
            outcome["ok"] = False


class MessageSummary(TypedDict):
    """A statement or a payment message, with the line of each of its entries."""

    type: str
    reference: str | None
    account: str | None
    currency: str | None
    opening_balance: str | None
    closing_balance: str | None
    opening_date: str | None
    closing_date: str | None
    # The statement's number in its account, and this page's number in the statement.
    number: int | None
    page: int | None
    # None where the message lacks a balance.
    adds_up: bool | None
    file: str
    entry_lines: list[int]


class ParsedFiles(TypedDict):
    """The entries in the order of their `messages`, and the `problems` that schemas find."""

    # One for each `:61:`, `Ntry`, payment or row. It has the keys of a task's entry, and `payer`,
    # `payer_account`, `booking_date`, `interest`, `return_reason` and a batch's `transactions`.
    # An interbank payment does not say whose account it moves, so its amount has no sign, and an
    # MT300 gives its bought leg. Overlapping advices and statements are all listed.
    entries: list[Record]
    messages: list[MessageSummary]
    warnings: list[str]
    problems: list[str]


class RelatedEntry(TypedDict):
    """An entry that carries a record's reference, by its index, and the part that it plays."""

    entry: int
    # "posting", "fee", "pending", "reversal", "cancelled" or "resent".
    role: str
    amount: str | None
    currency: str | None


class RecordResult(TypedDict):
    """One ledger record's label, and what it rests on.

    Where the statements have accounts in both currencies of an MT300, both legs are checked, and
    the result is that of the leg whose rule comes first.
    """

    reference: str | None
    label: str
    amount: str
    currency: str | None
    value_date: str | None
    # Every rule that fires, and the evidence of each. The label's comes first.
    fired: list[str]
    evidence: list[dict[str, Any]]
    # The record's line in the ledger.
    line: int
    # The fields that a rule compared, and the record's other fields. For those the statement gave
    # no value, or none that can be compared, such as a national number for an IBAN. No rule
    # compares a receipt's payer.
    compared: list[str]
    not_compared: list[str]
    # Each transaction of a batch is an entry of its own, unless the record is the whole batch.
    entries: list[RelatedEntry]


class UnclaimedMoney(TypedDict):
    """The unclaimed booked entries of one currency: how many, and their sums without signs."""

    entries: int
    debits: str
    credits: str


class StatementFile(TypedDict):
    """A run of entries from one file: `entries` of them, from the index `first_entry` on."""

    file: str
    first_entry: int
    entries: int


class CheckReport(Outcome):
    """`entry`, wherever it stands, is an index into `entry_lines`."""

    # One for each ledger record, in the ledger's order.
    results: list[RecordResult]
    # The entries that carry no record's reference, and all fee lines, each with its `entry`,
    # `file` and `line`.
    unclaimed: list[Record]
    # The line of each entry in its file.
    entry_lines: list[int]
    # The number of records with each label.
    totals: dict[str, int]
    # By currency, the sum without signs of the records that are not MATCH.
    amount_at_risk: dict[str, str]
    # By currency. This is no part of `amount_at_risk`.
    unclaimed_money: dict[str, UnclaimedMoney]
    # By field, how many records with a posting have the field and could not compare it.
    not_compared: dict[str, int]
    files: list[StatementFile]
