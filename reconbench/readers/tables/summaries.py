"""Recognises the rows that sum up a table: its totals, and its opening and closing balances."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from enum import Enum, auto
from functools import lru_cache


class Role(Enum):
    OPENING = auto()
    CLOSING = auto()
    # The balance at the row's own place.
    BALANCE = auto()
    # A balance that may count entries which are not booked.
    AVAILABLE = auto()
    # A sum of rows, or a heading above the rows that the next total sums.
    TOTAL = auto()


@dataclass
class Summary:
    """A row that is left out of the records. `balances.py` checks that it hides no money."""

    role: Role
    line: int
    cells: dict[str, str]
    written: list[str]
    # The numbers in its columns of money. Once the table is signed, `amount` is their net.
    values: dict[str, Decimal] = field(default_factory=dict)
    # The same as they were written, in the columns of amounts.
    amounts: list[Decimal] = field(default_factory=list)
    day: str | None = None

    @property
    def balance(self) -> Decimal | None:
        return self.values.get("balance", self.values.get("amount"))


def _label(phrases: str) -> re.Pattern[str]:
    """Return a pattern for a whole cell: one of the phrases, perhaps with a day or a remark."""
    day = r"(?: (?:as )?(?:of|at|on|per|vom|am|zum|au|al|em|na|op))? (?:[a-z]{3,9} )?[0-9][^a-z]*"
    rest = rf":?(?: (?:as of|as at|as on) .*|{day}(?:[a-z]{{3,9}}[^a-z]+)?| ?\(.*\))?"
    return re.compile(rf"(?:{phrases}){rest}")


_LABELS = {
    Role.OPENING: _label(
        r"(?:opening|beginning|starting|start|initial|previous|prior) (?:ledger |book )?"
        r"bal(?:ance)?|(?:bal(?:ance)? )?(?:b/f(?:wd)?|b/d|brought forward)|balance (?:bf|forward)"
        r"|anfangs(?:saldo|bestand)|eröffnungs(?:saldo|bilanz)|saldovortrag|eb-wert"
        r"|(?:alter|letzter) (?:kontostand|saldo)|solde (?:initial|précédent|d'ouverture)"
        r"|ancien solde|(?:report )?[àa][ -]nouveaux?|beginsaldo"
        r"|saldo (?:inicial|anterior|iniziale|początkowe)"
        r"|(?:ingående|inngående|primo) (?:saldo|balans)"
    ),
    Role.CLOSING: _label(
        r"(?:closing|ending|end|end of day|daily|final|new) (?:ledger |book )?bal(?:ance)?"
        r"|(?:bal(?:ance)? )?(?:c/f(?:wd)?|c/d|carried forward)|balance cf"
        r"|(?:end|schluss|tages|tagesend)(?:saldo|bestand)|neuer (?:kontostand|saldo)"
        r"|solde (?:final|de clôture)|nouveau solde|saldo (?:finale?|końcowe)"
        r"|eindsaldo|(?:utgående|ultimo) (?:saldo|balans)"
    ),
}
# These are labels only on a row with no date. On a dated row they may describe a payment.
_UNDATED_LABELS = {
    Role.OPENING: _label(r"opening|vortrag"),
    Role.CLOSING: _label(r"closing"),
    Role.BALANCE: _label(
        r"(?:(?:current|account|ledger|book|bank|statement) )*balance"
        r"|(?:aktueller )?(?:saldo|kontostand|bestand)|übertrag|solde|saldo (?:contabile|actual)"
    ),
    Role.AVAILABLE: _label(
        r"(?:available|cleared) balance|verfügbarer (?:saldo|kontostand)|sald[oe] disponibi?le"
    ),
}
_LONGEST_LABEL = 60

# A word of a total's label. A payee's name may have one too, so only the sums can confirm it.
has_word_of_total = re.compile(
    r"(?:tota+l(?:e?s|[ei]|t)?|totaux|\bsum(?:a|ma)?|summen?|\bgesamt\w*|saldo\w*|\bbalance|bestand"
    r"|kontostand|übertrag|forward|net (?:movement|change|activity)|\bsolde|\brazem|\bcelkem"
    r"|\bi alt|yhteensä|összesen|итого|\bturnover|verkehrszahlen)\b|合計|合计|^\*+(?: |$)",
    re.IGNORECASE,
).search
is_label_of_total = re.compile(
    r"(?:grand |sub-?|zwischen)?(?:totals?|sum|summe|gesamt)\W*", re.IGNORECASE
).fullmatch


def balance_role(cells: Iterable[str], *, is_dated: bool) -> Role | None:
    """Return the role of a row in which one whole cell is the label of a balance."""
    for cell in cells:
        if 2 < len(cell) <= _LONGEST_LABEL and (role := _role_of(cell, is_dated)):
            return role
    return None


@lru_cache(maxsize=1024)
def _role_of(cell: str, is_dated: bool) -> Role | None:
    text = cell.casefold().strip(" '\"*:.")
    if text[:1].isalpha():
        for labels in (_LABELS,) if is_dated else (_LABELS, _UNDATED_LABELS):
            for role, label in labels.items():
                if label.fullmatch(text):
                    return role
    return None
