"""What a simulation leaves in the ledger and at the bank, and which items belong together.

Amounts are signed minor units of the account's currency, days are ordinals, and absent text is "".
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from reconbench.generator.sampling.money import Currency, Rate

# As `Line.undoes`, where the bank takes back its own entry.
REVERSAL = "reversal"


class ForeignAmount(NamedTuple):
    """An unsigned amount in another currency, and the rate that multiplies it."""

    units: int
    currency: Currency
    rate: Rate | None


@dataclass(slots=True, eq=False)
class Row:
    """A row of the ledger."""

    # The key of the party in whose cases it arose.
    owner: str
    # A random number, which sorts the row among those of its day.
    order: int
    amount: int
    day: int
    reference: str
    party: str = ""
    account: str = ""
    batch: str = ""
    discount: int = 0
    # The party's own number for it.
    their_order: str = ""
    # What a ledger of descriptions says beside the party's name, where the case decides that.
    purpose: str = ""
    foreign: ForeignAmount | None = None
    # These two are set when the ledger is written.
    id: str = ""
    position: int = 0


@dataclass(slots=True, eq=False)
class Line:
    """A line of a statement. It holds only what the account's statements can show."""

    owner: str
    order: int
    # The amount before `charges` are taken.
    amount: int
    # The value date.
    day: int
    # How the money moved, such as "sepa", "cheque" or "fee". It decides the transaction code.
    route: str
    text: str = ""
    party: str = ""
    account: str = ""
    bic: str = ""
    # The sender's reference: the business's own on a payment, and the payer's on a receipt.
    reference: str = ""
    batch: str = ""
    mandate: str = ""
    charges: int = 0
    foreign: ForeignAmount | None = None
    # The ISO reason code of a return, or REVERSAL.
    undoes: str = ""
    # The day of its statement, where the case decides that.
    booked_on: int | None = None
    # How many payments it stands for, where a batch is booked as one line.
    count: int = 0
    # These two are set when the statements are written.
    id: str = ""
    position: int = 0


class Match(NamedTuple):
    """Rows and lines that belong together, and the pass of the rules that finds them."""

    rows: list[Row]
    lines: list[Line]
    by: str
    flags: tuple[str, ...] = ()
    interchangeable: bool = False
    # The ways to split an interchangeable match, unless any row goes with any line.
    candidates: list[tuple[list[Row], list[Line]]] | None = None


class Planted(NamedTuple):
    """A trap for a clause of the rules, or its twin, and the items whose outcome is at stake."""

    clause: str
    is_trap: bool
    items: tuple[Row | Line, ...]


@dataclass(slots=True)
class Activity:
    """All that happened in a period. Every row and line is in one match, or open for a reason."""

    # The matches of earlier months. A write-off has only a row, or only a line.
    settled: list[Match] = field(default_factory=list)
    matches: list[Match] = field(default_factory=list)
    open_rows: list[tuple[Row, str]] = field(default_factory=list)
    open_lines: list[tuple[Line, str]] = field(default_factory=list)
    planted: list[Planted] = field(default_factory=list)
    # The closing month's lines of regulars, each under every habit of its party.
    habits: list[tuple[str, Line]] = field(default_factory=list)

    def add_earlier(self, case: "Activity", *, stays_open: bool) -> None:
        """Take in a case of a settled month. What it left open mostly did not stay so."""
        self.settled += case.matches
        reasons = {reason for _, reason in (*case.open_rows, *case.open_lines)}
        if stays_open and reasons.isdisjoint(("AMBIGUOUS", "BANK_ONLY")):
            self.open_rows += case.open_rows
            self.open_lines += case.open_lines
        else:
            self.settled += [Match([], [line], "") for line, _ in case.open_lines]

    def rows(self) -> list[Row]:
        matched = [row for match in (*self.settled, *self.matches) for row in match.rows]
        return matched + [row for row, _ in self.open_rows]

    def lines(self) -> list[Line]:
        matched = [line for match in (*self.settled, *self.matches) for line in match.lines]
        return matched + [line for line, _ in self.open_lines]
