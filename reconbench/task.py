"""A task as it is stored: one row of a dataset. docs/datasets.md describes each column."""

from typing import Any, Literal, NotRequired, TypedDict

from reconbench.errors import InputError

FORMAT_VERSION = 1

SPLITS = ("train", "validation", "test", "contrast")
# The formats of the default recipe, in the order of tables. A task may have another.
LEDGER_FORMATS = ("MT103", "MT202", "MT300", "pacs.008", "pacs.009", "INTERNAL")
STATEMENT_FORMATS = ("MT940", "MT950", "camt.053", "camt.054")
WEEKDAYS = ("MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN")

Record = dict[str, Any]


def check_split(split: str) -> str:
    if split not in SPLITS:
        raise InputError(f"there is no split {split!r}; the splits are {', '.join(SPLITS)}")
    return split


class Policy(TypedDict):
    """One account's tolerances, as decimal strings, and its calendar."""

    amount_tolerance: str
    fx_tolerance: str
    weekend: list[str]
    closed_days: list[str]
    # The bank's own codes, where a task's statement is written in a user's dialect.
    dialect: NotRequired[dict[str, Any]]


class Fields(TypedDict):
    """What the verifier's readers extract from the two messages."""

    ledger: Record
    entries: list[Record]


class Task(TypedDict):
    """A ledger record, a statement and a policy, with their label."""

    id: str
    split: str
    difficulty: float
    ledger: str
    statement: str | None
    ledger_format: str
    statement_format: str | None
    policy: Policy
    label: str
    faults: list[str]
    twin: str | None
    fields: Fields
    signature: str
    layout: NotRequired[str]
    decided_by: NotRequired[list[str]]


# In order of precedence; those after the first four stand beside any other.
FLAGS = (
    "RETURNED",
    "DUPLICATE",
    "FX_CONVERSION_ERROR",
    "AMOUNT_MISMATCH",
    "BENEFICIARY_MISMATCH",
    "VALUE_DATE_MISMATCH",
    "PARTY_MISMATCH",
    "REFERENCE_MISMATCH",
    "EXCESSIVE_CHARGES",
)
REASONS = ("AMBIGUOUS", "OUTSTANDING", "MISSING_MESSAGE", "BANK_ONLY", "UNIDENTIFIED")
PASSES = ("reference", "party", "allowance", "amount", "reversal", "schedule")


class PeriodPolicy(TypedDict):
    """What may differ in a match: tolerances and fees as decimal strings, and days."""

    amount_tolerance: str
    fx_tolerance: str
    window: list[int]
    fees: list[str]
    max_parts: int
    # The edition of the rules. Without it, the edition is 1.
    rules: NotRequired[int]
    # The bank's own codes, where a task's statements are written in a user's dialect.
    dialect: NotRequired[dict[str, Any]]


class LedgerRow(TypedDict):
    """What was booked. A negative amount is a payment, and `party` is the other side."""

    id: str
    reference: str | None
    amount: str
    currency: str | None
    value_date: str
    party: str | None
    party_account: str | None
    batch: str | None
    discount: str | None
    fx_rate: str | None
    description: NotRequired[str]
    # The other side's number for it, such as a purchase order's.
    order: NotRequired[str]


class BankLine(TypedDict):
    """A booked entry, or a listed transaction. `amount` is as booked, with its `charges`."""

    id: str
    amount: str
    charges: str | None
    value_date: str
    party: str | None
    party_account: str | None
    references: list[str]
    narrative: str | None
    type: Literal["payment", "fee", "interest", "return"]


class SettledItems(TypedDict):
    """A group that was closed before. A write-off has only rows, or only lines."""

    rows: list[LedgerRow]
    lines: list[BankLine]
    flags: list[str]


class PeriodFields(TypedDict):
    """What the verifier's readers extract from a period's ledger and statements.

    `rows` and `lines` are those still to place, and `settled` holds the others.
    """

    currency: str
    closing_date: str
    rows: list[LedgerRow]
    lines: list[BankLine]
    settled: NotRequired[list[SettledItems]]


class Link(TypedDict):
    """Ids of rows and of lines that belong together."""

    ledger: list[str]
    bank: list[str]


class SettledGroup(Link):
    """The ids of a group that was closed before, and its flags."""

    flags: list[str]


class Group(Link):
    """`candidates` are the ways to split an interchangeable group; None is any row to any line."""

    flags: list[str]
    by: str
    difference: str
    interchangeable: bool
    candidates: NotRequired[list[Link] | None]


class OpenItem(TypedDict):
    id: str
    reason: str


class PeriodAnswer(TypedDict):
    """Every row and line, each in one group or open."""

    groups: list[Group]
    open: list[OpenItem]


class Trap(TypedDict):
    """The ids of items whose cases a clause decides, and of harmless ones that look like them."""

    trap: list[str]
    twin: list[str]


class PeriodTask(TypedDict):
    """A month's ledger, its statements and a policy, with their answer."""

    id: str
    kind: Literal["period"]
    split: str
    difficulty: float
    ledger: str
    statements: list[str]
    statement_format: str
    policy: PeriodPolicy
    settled: NotRequired[list[SettledGroup]]
    answer: PeriodAnswer
    # By the name of the clause.
    traps: NotRequired[dict[str, Trap]]
    # By the name of a habit, the ids of the lines whose parties have it.
    habits: NotRequired[dict[str, list[str]]]
    fields: PeriodFields
    signature: str
