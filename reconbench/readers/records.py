"""What the readers return. docs/rules.md describes each key; they are fixed per format version."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from reconbench.readers.identifiers import compact
from reconbench.readers.packed import PackedRecords, RecordStore
from reconbench.task import Record

if TYPE_CHECKING:
    from reconbench.readers.dialects import Dialects

BOOKED = "BOOK"
PENDING = "PDNG"

MOST_WARNINGS = 1000
_TOO_MANY = f"further warnings about the statements are left out, past {MOST_WARNINGS:,}"

_SHARED_KEYS = (
    "amount",
    "currency",
    "value_date",
    "beneficiary",
    "beneficiary_account",
    "counterparty",
    "fx_rate",
    "original_amount",
    "original_currency",
)
LEDGER_KEYS = ("format", "references", *_SHARED_KEYS)
ENTRY_KEYS = (
    "references",
    "servicer_reference",
    *_SHARED_KEYS,
    "status",
    "reversal",
    "fee",
    "charges",
    "narrative",
)

# Readers copy these and fill in what they find, which is the quickest way to build a dict.
BLANK_LEDGER: Record = dict.fromkeys(LEDGER_KEYS)
BLANK_ENTRY: Record = {
    **dict.fromkeys(ENTRY_KEYS),
    "status": BOOKED,
    "reversal": False,
    "fee": False,
}
# What a detailed reading adds to each entry and transaction of a statement.
ENTRY_DETAILS: Record = {
    "payer": None,
    "booking_date": None,
    "payer_account": None,
    "interest": False,
    "return_reason": None,
    # The narrative as running text: wrapped lines joined, and of `?nn` subfields the purpose alone.
    "purpose": None,
    # On a listed transaction, the `MsgId` and `PmtInfId` of its batch.
    "batch_references": (),
    "line": None,
}
# A reading by dialects adds these where it finds them: `returned` (the reversal is a return, and so
# may differ from its payment by fees), `stated_charges` (not known to be included),
# `ultimate_party` (beside the party that is named), `names_own_account` (as the other side's) and
# `kind_by_dialect` (no code of the rules makes it a fee or interest).
BLANK_DETAILED_ENTRY: Record = BLANK_ENTRY | ENTRY_DETAILS


@dataclass(slots=True)
class Message:
    """One statement, advice or payment message.

    A payment's records have the ledger's keys, and a statement's an entry's. A reader asked for
    detail adds `ENTRY_DETAILS` to an entry, and keeps a batch as one record with `transactions`.
    To a payment it adds `line`, `payer`, `payer_account` and `narrative`.
    """

    type: str
    line: int
    is_statement: bool
    records: list[Record] | PackedRecords = field(default_factory=list)
    reference: str | None = None
    account: str | None = None
    currency: str | None = None
    opening_balance: str | None = None
    closing_balance: str | None = None
    opening_date: str | None = None
    closing_date: str | None = None
    # The statement's place in its account's sequence, and this page's place in the statement.
    number: int | None = None
    page: int | None = None
    owner: str | None = None
    follows_a_page: bool = False
    precedes_a_page: bool = False
    # A report within the day may list only the entries since the last one.
    is_intraday: bool = False
    # None until checked, and where there are not both balances.
    adds_up: bool | None = None
    # The name of the user's file that held it.
    file: str = ""

    @property
    def format(self) -> str:
        """The type without its version, as a task's `ledger_format` names it."""
        return self.type[:8]


@dataclass(slots=True)
class FileContents:
    """The messages of one text, and what a user should know about how they were read."""

    detailed: bool = False
    messages: list[Message] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # Only for a large text, which is read in pieces.
    store: RecordStore | None = None
    # Then its entries are kept as they are, and not in the store.
    has_room: bool = False
    # For users' files, and tasks in a dialect. The reading is then a detailed one.
    dialects: "Dialects | None" = None
    unknown_codes: set[str] = field(default_factory=set)

    def new_records(self) -> list[Record] | PackedRecords:
        return [] if self.store is None or self.has_room else PackedRecords(self.store)

    def warn(self, line: int | None, text: str) -> None:
        add_warning(self.warnings, f"line {line}: {text}" if line else text)


def add_warning(warnings: list[str], text: str) -> None:
    """A file of a million faulty statements must not be answered with a million lines."""
    if len(warnings) < MOST_WARNINGS:
        warnings.append(text)
    elif warnings[-1] != _TOO_MANY:
        warnings.append(_TOO_MANY)


def other_party(entry: Record, statement: Message) -> tuple[str | None, str | None]:
    """The name and account of a debit's payee or a credit's payer, from a detailed entry.

    A return's party is that of the payment. Some banks keep the payment's roles on it and some
    swap them, so there the party is whichever is not the account's owner.
    """
    payee = entry["beneficiary"], entry["beneficiary_account"]
    payer = entry["payer"], entry["payer_account"]
    was_debit = (entry["amount"] or "").startswith("-") != entry["reversal"]
    party, other = (payee, payer) if was_debit else (payer, payee)
    if entry["reversal"] and any(other) and not _is_owner(*other, statement):
        return party if any(party) and not _is_owner(*party, statement) else other
    return party


def _is_owner(name: str | None, account: str | None, statement: Message) -> bool:
    if account and statement.account:
        # Field 25 may put a bank's code before the number, and a currency after it.
        return compact(account) in compact(statement.account)
    return bool(name and statement.owner and compact(name) == compact(statement.owner))


def quoted(text: str, limit: int = 70) -> str:
    """A value from a file, short enough for a message."""
    return repr(text if len(text) <= limit else text[:limit] + "...")
