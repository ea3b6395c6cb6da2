"""A statement in no format yet, what a format made of it, and how a format describes itself.

Amounts are unsigned minor units, and absent text is "". References are in Swift's X set, and at
most 35 long. Names and remittance texts are given whole: a writer spells and cuts them.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal, NamedTuple

from reconbench.generator.sampling.draw import Draw
from reconbench.generator.sampling.money import Currency, Rate
from reconbench.generator.writers.codes import UNDOING, TransactionCode
from reconbench.generator.writers.spelling import NameField, Spelling

# What a payer who has no end-to-end id sends in its place.
NOT_PROVIDED = "NOTPROVIDED"

Delivery = Literal["file", "fin", "fin or file"]


class Conversion(NamedTuple):
    """The amount as it was instructed, in another currency than the account's."""

    amount: int
    currency: Currency
    rate: Rate


@dataclass(slots=True, eq=False)
class Transaction:
    """One payment. `party` is the other side; on a return, that of the payment returned."""

    # The amount as booked, with `included_charges`. None prints no amount, as under a fee.
    amount: int | None
    # The account owner's own reference, such as field 20 of its instruction.
    reference: str = ""
    end_to_end: str = ""
    uetr: str = ""
    party: str = ""
    party_account: str = ""
    party_bank: str = ""
    remittance: str = ""
    conversion: Conversion | None = None
    # Written in place of the account's currency, to corrupt it.
    currency_code: str = ""
    included_charges: int = 0
    # Charges that are declared here, and booked on a fee line.
    separate_charges: int = 0
    mandate: str = ""
    cheque: str = ""
    # One of codes.RETURN_REASONS.
    return_reason: str = ""
    # A reference within `remittance`. It starts a subfield, whose mark would else split it.
    quoted: str = ""
    # Written in place of the original amount and of the included charges, to corrupt them.
    impossible_original: str = ""
    impossible_charges: str = ""


@dataclass(slots=True, eq=False)
class Entry:
    """One booking. Several transactions are listed where the dialect can, and else left out."""

    code: TransactionCode
    # The entry's own direction. A return's is the opposite of its payment's.
    credit: bool
    amount: int
    # YYYY-MM-DD, as text, so that it can be a day that no calendar has.
    value_date: str
    transactions: Sequence[Transaction] = ()
    # At most 16 long.
    servicer_reference: str = ""
    # A format without pending entries leaves them out.
    pending: bool = False
    # The id of the payment run, and its number of payments where they are not listed.
    batch: str = ""
    batch_size: int = 0
    # The bank's own words, printed where there is no remittance text.
    information: str = ""

    @property
    def outgoing(self) -> bool:
        """Whether the other side is the payee. A return keeps the parties of its payment."""
        return self.credit == (self.code.type in UNDOING)


@dataclass(slots=True)
class Style:
    """A bank's habits in one dialect, from `Dialect.draw_style`."""

    trims_zeros: bool = False
    # Field 61 says NONREF, and the reference is in field 86 alone.
    hides_reference: bool = False
    id_prefix: str = ""
    # An MT statement counts thirty days to every month, and so to February.
    february_30: bool = False
    # Free text in field 86 has lines of 35 characters, as in the payment that it came from.
    short_lines: bool = False


@dataclass(slots=True)
class BankAccount:
    """An account, and how its servicer reports on it."""

    number: str
    currency: Currency
    # BICs of eight characters: who sends the statement, and who receives it over Swift.
    servicer: str
    receiver: str
    spelling: Spelling
    style: Style
    # How an MT statement arrives. A FIN message that would be too long comes in pages, or
    # under "fin or file" as one file.
    delivery: Delivery = "file"
    shows_conversions: bool = True
    # An MT950 gives the start of the remittance text on field 61's second line.
    shows_details: bool = False
    # An XML statement comes in an envelope with an AppHdr, as between banks.
    app_header: bool = False


@dataclass(slots=True)
class Statement:
    """One day of one account. Balances are signed."""

    account: BankAccount
    day: date
    # The day of the statement before.
    previous_day: date
    opening: int
    entries: Sequence[Entry]
    # Without a number, an MT statement is numbered by its date.
    number: int | None = None

    @property
    def closing(self) -> int:
        balance = self.opening
        for entry in self.entries:
            if not entry.pending:
                balance += entry.amount if entry.credit else -entry.amount
        return balance


@dataclass(slots=True)
class Printed:
    """What a statement shows of an entry or a listed transaction. None means not printed."""

    entry: Entry
    transaction: Transaction | None
    # The servicer's reference, with /1, /2 for listed transactions.
    id: str
    # The amount as booked: the entry's, or the listed transaction's.
    amount: int
    # The references in fields of their own, in order, without repeats or placeholders.
    references: list[str]
    # The date as it stands in the text, which is all that can be said of an impossible one.
    value_date: str
    # All the free text, unwrapped. On an MT940, that includes field 86's codes.
    narrative: str | None = None
    # The remittance text within it, as spelled and cut.
    remittance: str | None = None
    # These come only from fields of their own. A name in free text is in the narrative alone.
    party: str | None = None
    party_account: str | None = None
    party_bank: str | None = None
    original: tuple[int, Currency] | None = None
    rate: Rate | None = None
    included_charges: int = 0
    currency_code: str = ""

    def add_reference(self, reference: str) -> str:
        """Note a reference that is being printed, and return it."""
        if reference not in self.references:
            self.references.append(reference)
        return reference


class WrittenStatement(NamedTuple):
    """One message, or several where it is sent in pages, and what they show."""

    pages: list[str]
    printed: list[Printed]

    @property
    def text(self) -> str:
        return "\r\n".join(self.pages)


class FieldShares(NamedTuple):
    """How many banks in a hundred give each of these in a field of its own."""

    name: int = 0
    account: int = 0
    bank: int = 0
    conversion: int = 0


def _plain_style(draw: Draw, difficulty: int) -> Style:
    return Style()


@dataclass(frozen=True, slots=True, eq=False)
class Dialect:
    """One way in which banks write a format: a version, or a layout of field 86."""

    name: str
    write: Callable[[Draw, Statement], WrittenStatement]
    names: NameField
    shown: FieldShares
    draw_style: Callable[[Draw, int], Style] = _plain_style
    # The country in which the account's servicer must be.
    country: str | None = None
    # Whether an entry has room for more than a reference, and whether names stand in free text.
    has_narrative: bool = True
    names_in_text: bool = False
    has_uetr: bool = False
    declares_charges: bool = False
    lists_batches: bool = False
    # Banks send it to their customers, and not to each other.
    is_retail: bool = False
    # The codes of a user's own dialect, which a reader must be told.
    codes: Mapping[str, Any] | None = None


@dataclass(frozen=True, eq=False)
class StatementFormat:
    """A type of statement message, and what it can carry."""

    name: str
    dialects: tuple[Dialect, ...]
    has_balances: bool = True
    has_pending: bool = False
    # Its standard means it for booked entries alone, though its schema allows others.
    is_final: bool = False
    # Only banks receive it.
    is_interbank: bool = False
    # Whether each entry names its currency, or only the balances do.
    has_entry_currency: bool = False
    # Whether a return is a transaction type of its own (NRTI).
    has_return_type: bool = False
