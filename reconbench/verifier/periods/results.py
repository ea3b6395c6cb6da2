"""The types that `settle` and `reconcile` return. Every amount is a decimal string."""

from typing import Literal, TypedDict

from reconbench.task import BankLine, LedgerRow, Link, OpenItem, PeriodPolicy
from reconbench.verifier.results import Outcome

# Open for these reasons, an item needs nobody's attention.
EXPECTED = ("OUTSTANDING", "BANK_ONLY")

NotCounted = Literal["pending", "resent", "foreign", "later", "deleted"]


class CitationEvidence(TypedDict):
    """A line cites `rows` rows, whose reference, number or batch is `text`."""

    line: str
    kind: Literal["reference", "number", "batch"]
    text: str
    rows: int


class GroupEvidence(TypedDict):
    """Why these rows and lines are a group, and why it has its flags."""

    ledger_total: str
    bank_total: str
    # "fee", "discount", "terms", "amount_tolerance", "fx_tolerance" or None. It is "several" where
    # the parts of an interchangeable group need one each.
    allowance: str | None
    citations: list[CitationEvidence]
    # Up to three candidates that wanted its items, but are in no best choice.
    ruled_out: list[Link]
    compared: list[str]
    # The fields that the ledger has and no line of the group gives. Where "party_account" is among
    # them, a payment to a wrong account goes unseen.
    not_compared: list[str]
    # The reasons for its flags, in sentences.
    notes: list[str]
    # The habits that bore on it, in sentences.
    habits: list[str]
    # The line's amount by the party's terms, without declared charges, if they give one.
    expected: str | None


class OpenEvidence(TypedDict):
    """Why a row or a line is open."""

    side: Literal["ledger", "bank"]
    # In the account's currency: a row's after conversion, and a line's without declared charges.
    amount: str | None
    # The AMBIGUOUS items of one tie share this number.
    tie: int | None
    # Up to three of the tie's candidates.
    rivals: list[Link]
    notes: list[str]


class PeriodEvidence(TypedDict):
    """The evidence of the answer's groups and open items, in their order."""

    groups: list[GroupEvidence]
    open: list[OpenEvidence]


class ExplainedGroup(Link, GroupEvidence):
    """A group of the answer, with its evidence."""

    flags: list[str]
    # The last pass that added to it, one of `reconbench.task.PASSES`, or "booking".
    by: str
    # The lines' sum less the rows', before any allowance.
    difference: str
    interchangeable: bool
    # Whether a later period takes it as settled. With a flag or a doubt, a person must say so.
    confirmed: bool


class ExplainedItem(OpenItem, OpenEvidence):
    """An open row or line with its reason, and its evidence."""

    # The days from its date to the period's end. It is negative for a later date.
    age: int


class BankSide(TypedDict):
    """The bank's balance at the period's end, and the rows that it has yet to see."""

    # None if the statements give none, and then `adjusted` is None too.
    balance: str | None
    # The OUTSTANDING rows.
    deposits_in_transit: str
    outstanding_payments: str
    adjusted: str | None


class BookSide(TypedDict):
    """The books' balance at the period's end, and what is still to book."""

    # None if neither the ledger nor `book_balance` gives one, and then `adjusted` is None too.
    balance: str | None
    # The BANK_ONLY lines.
    bank_credits: str
    bank_debits: str
    # Of the groups with no flag: the charges within their lines, their differences, and their rows
    # that are dated after the period's end.
    declared_charges: str
    allowances: str
    booked_later: str
    # The differences and write-offs of groups that were settled before, if the books lack them.
    settled_differences: str
    adjusted: str | None


class Unexplained(TypedDict):
    """What makes the bank's adjusted balance exceed the books'."""

    # Their lines as booked, less their rows of the period.
    flagged_groups: str
    # The open items that need attention. A row has the opposite of its own sign here.
    bank_receipts: str
    bank_payments: str
    ledger_receipts: str
    ledger_payments: str
    # The rest, which no item explains. None without both balances.
    untraced: str | None
    total: str


class ReconciliationStatement(TypedDict):
    """In each of the three parts, the last amount is the sum of the signed amounts before it."""

    bank: BankSide
    books: BookSide
    unexplained: Unexplained
    # The sum of the rows dated after the period's end, which the books' balance leaves out.
    later_rows: str
    # Where the balances come from, or why one is absent, in sentences.
    notes: list[str]


class Proof(TypedDict):
    """The totals in bank - ledger = differences - charges + open_bank - open_ledger + residual.

    The proof `holds` if the residual is zero and every row and line stands in the answer exactly
    once. Rows `without_rate` are in none of the totals.
    """

    bank: str
    ledger: str
    differences: str
    charges: str
    open_bank: str
    open_ledger: str
    residual: str
    without_rate: list[str]
    holds: bool


class OpenMoney(TypedDict):
    """The total of some items. Money in and out are apart, so that neither hides the other."""

    count: int
    money_in: str
    money_out: str


class PeriodSummary(TypedDict):
    """The counts and totals of a reconciliation."""

    rows: int
    lines: int
    groups: int
    # The groups that were settled before. Their rows and lines are in no other count.
    settled: int
    # The flagged groups, and the open items other than OUTSTANDING and BANK_ONLY ones.
    attention: int
    # Counts by pass, by flag and by reason.
    by: dict[str, int]
    flags: dict[str, int]
    reasons: dict[str, int]
    # The money on open lines, and on open rows.
    unclaimed: OpenMoney
    unmatched: OpenMoney
    # The groups in which the statement gave nothing to compare with a name or account of the
    # ledger.
    partly_compared: int


class LeftOut(TypedDict):
    """An entry that is not counted: pending, resent, in a foreign currency, or after the period.

    An item of an earlier report is "deleted" if the files that cover its date no longer have it.
    """

    id: str
    why: NotCounted
    amount: str
    value_date: str | None
    party: str | None
    narrative: str | None


class PartyHabit(TypedDict):
    """A habit that the settled groups show, in a sentence."""

    party: str
    text: str


class Reconciliation(Outcome):
    """The statement, and every row and line, each in one group or open, with the evidence."""

    # As the statements write it, if they do.
    account: str | None
    currency: str
    # The date of the first opening balance or entry, if there is one, and the period's end.
    opening_date: str | None
    closing_date: str
    statement: ReconciliationStatement
    groups: list[ExplainedGroup]
    open: list[ExplainedItem]
    proof: Proof
    summary: PeriodSummary
    # Those of the parties that have a row or a line in the period.
    habits: list[PartyHabit]
    # The rest is what was read and applied.
    policy: PeriodPolicy
    rows: list[LedgerRow]
    lines: list[BankLine]
    left_out: list[LeftOut]
