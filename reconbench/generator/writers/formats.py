"""How a format describes itself to the generators, which know no format by name."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from reconbench.generator.drawing.draw import Draw, Weighted
from reconbench.generator.drawing.names import NameField
from reconbench.generator.writers.statement import Statement, Style, WrittenStatement


class Shown(NamedTuple):
    """How many banks in a hundred give each of these in a field of its own."""

    name: int = 0
    account: int = 0
    bank: int = 0
    conversion: int = 0


def _one_style(draw: Draw, difficulty: int) -> Style:
    return Style()


@dataclass(frozen=True, slots=True, eq=False)
class Dialect:
    """One way in which banks write a format: a version, or a layout of field 86."""

    name: str
    # Its share where a recipe sets none. Released recipes depend on it: a new dialect takes 0.
    weight: int
    write: Callable[[Draw, Statement], WrittenStatement]
    names: NameField
    shown: Shown
    draw_style: Callable[[Draw, int], Style] = _one_style
    # Where the account's servicer must be.
    country: str | None = None
    # Whether an entry has room for more than a reference, and whether names stand in free text.
    has_narrative: bool = True
    names_in_text: bool = False
    has_uetr: bool = False
    declares_charges: bool = False
    lists_batches: bool = False
    # Whether it travels over Swift too, and has FIN's transaction types such as S103.
    over_fin: bool = False
    # Banks send it to their customers, and not to each other.
    is_retail: bool = False
    # Of a user's own dialect: what a reader must be told.
    codes: Mapping[str, object] | None = None


@dataclass(frozen=True, eq=False)
class StatementFormat:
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

    @cached_property
    def _shares(self) -> Weighted[Dialect]:
        return Weighted((dialect, dialect.weight) for dialect in self.dialects)

    def draw_dialect(self, draw: Draw) -> Dialect:
        return self._shares.pick(draw)

    def with_weights(self, weights: Mapping[str, int]) -> "StatementFormat":
        """With these shares of its dialects, and 0 for those left out."""
        dialects = (replace(each, weight=weights.get(each.name, 0)) for each in self.dialects)
        return replace(self, dialects=tuple(dialects))
