"""What a story leaves in the ledger and at the bank. Amounts are signed minor units."""

from dataclasses import dataclass, field
from typing import NamedTuple

from reconbench.generator.drawing.currencies import Currency, Rate


@dataclass(slots=True, eq=False)
class Row:
    # The party whose story it is.
    owner: str
    # Random: it sorts the row among those of its day.
    order: int
    # In the account's currency.
    amount: int
    day: int
    reference: str | None
    party: str | None = None
    account: str | None = None
    batch: str | None = None
    discount: int = 0
    foreign: "Foreign | None" = None
    id: str = ""
    position: int = 0


class Foreign(NamedTuple):
    """An unsigned amount in another currency, and the rate that multiplies it."""

    units: int
    currency: Currency
    rate: Rate | None


@dataclass(slots=True, eq=False)
class Line:
    """It holds only what the account's statements can show."""

    owner: str
    order: int
    # Without its `charges`.
    amount: int
    # Its value date.
    day: int
    route: str
    party: str | None = None
    account: str | None = None
    bic: str | None = None
    # The sender's: the business's own on a payment, the payer's on a receipt.
    reference: str | None = None
    batch: str | None = None
    mandate: str | None = None
    text: str = ""
    charges: int = 0
    foreign: Foreign | None = None
    # An ISO reason code, or REVERSAL where the bank takes back its own entry.
    undoes: str | None = None
    # The day of its statement, where the story decides that.
    booked_on: int | None = None
    # How many payments it stands for, where a batch is booked as one line.
    count: int = 0
    id: str = ""
    position: int = 0

    @property
    def booked(self) -> int:
        return self.amount - self.charges


REVERSAL = "reversal"


class TrueGroup(NamedTuple):
    """Rows and lines that belong together."""

    rows: list[Row]
    lines: list[Line]
    by: str
    flags: tuple[str, ...] = ()
    interchangeable: bool = False
    # The ways to split an interchangeable match, unless any row goes with any line.
    candidates: list[tuple[list[Row], list[Line]]] | None = None


@dataclass(slots=True)
class History:
    """All that happened in a period. Every row and line is in one match, or open for a reason."""

    matches: list[TrueGroup] = field(default_factory=list)
    open_rows: list[tuple[Row, str]] = field(default_factory=list)
    open_lines: list[tuple[Line, str]] = field(default_factory=list)

    def rows(self) -> list[Row]:
        matched = [row for match in self.matches for row in match.rows]
        return matched + [row for row, _ in self.open_rows]

    def lines(self) -> list[Line]:
        matched = [line for match in self.matches for line in match.lines]
        return matched + [line for line, _ in self.open_lines]
