"""Defines what the readers return: records, messages and warnings. docs/rules.md has each key."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING

from reconbench.errors import InputError
from reconbench.readers.identifiers import compact
from reconbench.readers.packed import PackedRecords, RecordStore
from reconbench.task import Record

if TYPE_CHECKING:
    from reconbench.readers.dialects import Dialects

BOOKED = "BOOK"
PENDING = "PDNG"

# The flag of an entry that each MT transaction type and ISO 20022 subfamily sets.
FLAGS_BY_CODE = {
    **dict.fromkeys(("NCHG", "FCHG", "CHRG"), "fee"),
    **dict.fromkeys(("NINT", "FINT", "INTR"), "interest"),
    **dict.fromkeys(("NRTI", "FRTI", "RRTN", "XRTN"), "reversal"),
}

LARGEST_FILE = 256 * 2**20
MOST_WARNINGS = 1000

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
LEDGER_KEYS: tuple[str, ...] = ("format", "references", *_SHARED_KEYS)
ENTRY_KEYS: tuple[str, ...] = (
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
# `kind_by_dialect` (no code of the rules makes it a fee or interest). Any detailed reading adds
# `is_cheque` where a code or a column says that a reference is a cheque's number.
BLANK_DETAILED_ENTRY: Record = BLANK_ENTRY | ENTRY_DETAILS


class WarningKind(Enum):
    """What a warning is about, so that no logic has to read its text."""

    SKIPPED_FILE = auto()
    SKIPPED_MESSAGE = auto()
    # An entry or a row that holds an amount, or may hold one.
    SKIPPED_ENTRY = auto()
    # A title, a note or a total.
    SKIPPED_TEXT = auto()
    # A ledger's row is marked as cancelled, and is left out.
    VOID = auto()
    # A balance, a count or a control sum is missing, can't be read or does not add up.
    BALANCE = auto()
    # A page or a statement is missing between others.
    SEQUENCE = auto()
    REPEAT = auto()
    CURRENCY = auto()
    ENCODING = auto()
    # A record is read like any other, though it may be void or belong to another account.
    DOUBTFUL_ENTRY = auto()
    # No rule speaks against a match, but something else does.
    DOUBTFUL_MATCH = auto()
    # A search for matches gave up, or the rule `crowd` cut it short.
    SEARCH_LIMIT = auto()
    # A row in another currency has no rate, so it is in no total.
    NO_RATE = auto()
    # An entry is not booked yet.
    PENDING = auto()
    # The file left something open, and the warning says how it was read.
    ASSUMPTION = auto()
    # A column, a code or a schema was not used.
    UNUSED = auto()
    # Further warnings are left out. If any may hide money, so do some that are shown.
    TOO_MANY = auto()

    @property
    def may_hide_money(self) -> bool:
        """Whether such a warning rules out an all-clear, as any not known to be harmless does."""
        return self.name not in _HARMLESS


_HARMLESS = frozenset(
    {
        "SKIPPED_TEXT",
        "VOID",
        "REPEAT",
        "CURRENCY",
        "ENCODING",
        "PENDING",
        "ASSUMPTION",
        "UNUSED",
        "TOO_MANY",
    }
)


@dataclass(frozen=True, slots=True)
class FileWarning:
    """Something that a user should know about how a file was read."""

    kind: WarningKind
    text: str
    line: int | None = None
    file: str | None = None

    def __str__(self) -> str:
        text = f"line {self.line}: {self.text}" if self.line else self.text
        return f"{self.file}, {text}" if self.file else text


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
    # An MT942 with a floor limit leaves out the smaller entries.
    has_floor: bool = False
    # None until checked, and where there are not both balances.
    adds_up: bool | None = None
    # The name of the user's file that held it.
    file: str = ""

    @property
    def format(self) -> str:
        """The type without its version, as a task's `ledger_format` names it."""
        return self.type[:8]

    def warning(self, kind: WarningKind, text: str) -> FileWarning:
        return FileWarning(kind, text, self.line, self.file)


@dataclass(slots=True)
class FileContents:
    """The messages of one text, and what a user should know about how they were read."""

    detailed: bool = False
    messages: list[Message] = field(default_factory=list)
    warnings: list[FileWarning] = field(default_factory=list)
    # The records that a ledger marks as cancelled, which are in no message.
    cancelled: list[Record] = field(default_factory=list)
    # Where a large file's entries are packed.
    store: RecordStore | None = None
    # For users' files, and tasks in a dialect. The reading is then a detailed one.
    dialects: "Dialects | None" = None
    unknown_codes: set[str] = field(default_factory=set)

    def new_records(self) -> list[Record] | PackedRecords:
        return [] if self.store is None else PackedRecords(self.store)

    def refuse_if_empty(self) -> None:
        if not self.messages:
            reason = f" ({self.warnings[0]})" if self.warnings else ""
            raise InputError(f"found no statement or payment that can be read{reason}")

    def warn(self, kind: WarningKind, line: int | None, text: str) -> None:
        add_warning(self.warnings, FileWarning(kind, text, line))


def add_warning(warnings: list[FileWarning], warning: FileWarning) -> None:
    """Append up to a limit, so that a million faulty statements don't give a million lines.

    Past the limit, one that may hide money is still kept, so that no all-clear is given.
    """
    if len(warnings) < MOST_WARNINGS or (
        warning.kind.may_hide_money and not warnings[-1].kind.may_hide_money
    ):
        warnings.append(warning)
    elif all(each.kind is not WarningKind.TOO_MANY for each in warnings[-2:]):
        text = f"further warnings about the statements are left out, past {MOST_WARNINGS:,}"
        warnings.append(FileWarning(WarningKind.TOO_MANY, text))


def other_side(entry: Record) -> str:
    """Return the key of the other party's name. A reversal names the parties of what it undoes."""
    return "beneficiary" if (entry["amount"][0] == "-") != entry["reversal"] else "payer"


def other_party(entry: Record, statement: Message) -> tuple[str | None, str | None]:
    """Return the name and account of a detailed debit's payee, or of a credit's payer.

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
    """Quote a value from a file, and cut it short enough for a message."""
    return repr(text if len(text) <= limit else text[:limit] + "...")
