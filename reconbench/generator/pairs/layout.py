"""A task's formats and the fields that they carry, which decide the faults that it can hold."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from itertools import product
from math import ceil
from typing import NamedTuple, TypeVar

from reconbench.generator.pairs.places import places_of
from reconbench.generator.pairs.recipe import OWN_DIALECT, PairRecipe, format_of
from reconbench.generator.recipe_keys import UNIT
from reconbench.generator.sampling.draw import Draw, Weighted
from reconbench.generator.sampling.vocabulary import load_vocabulary
from reconbench.generator.writers import LEDGER_FORMATS, STATEMENT_FORMATS
from reconbench.generator.writers.ledger import LedgerFormat
from reconbench.generator.writers.own_dialect import own_dialect
from reconbench.generator.writers.statement import Dialect, StatementFormat

T = TypeVar("T")

# The bundled recipes find a layout in a few tries, and never need this many.
_BLIND_TRIES = 1000


@dataclass(slots=True)
class TaskLayout:
    """The formats of one task, and which fields its ledger record and its entries show."""

    ledger_format: LedgerFormat
    statement_format: StatementFormat
    dialect: Dialect
    treasury: bool
    credit: bool
    conversion: bool
    ledger_name: bool
    ledger_account: bool
    ledger_bank: bool
    entry_name: bool
    entry_account: bool
    entry_bank: bool
    entry_original: bool
    has_pending: bool
    ledger_dialect: str

    @property
    def compares_names(self) -> bool:
        # A credit entry names the payer, who is not the beneficiary.
        return self.ledger_name and self.entry_name and not self.credit

    @property
    def compares_accounts(self) -> bool:
        return self.ledger_account and self.entry_account and not self.credit

    @property
    def compares_banks(self) -> bool:
        return self.ledger_bank and self.entry_bank


class _Formats(NamedTuple):
    ledger: LedgerFormat
    # Empty for the format's usual layout.
    ledger_dialect: str
    statement: StatementFormat
    dialect: Dialect


def _layout(
    formats: _Formats, conversion_percent: int, percent: Callable[[int], bool]
) -> TaskLayout:
    """Choose the fields that a task shows. `percent` decides each by its chance."""
    ledger, ledger_dialect, statement, dialect = formats
    shown, treasury = dialect.shown, ledger.treasury
    name, account = percent(shown.name) and not treasury, percent(shown.account)
    bank, original = percent(shown.bank), percent(shown.conversion)
    credit = percent(ledger.credit_percent)
    conversion = percent(100 * ledger.is_deal if treasury else conversion_percent)
    ledger_name = ledger_account = not treasury
    ledger_bank = True
    if ledger.is_company_row:
        # A converted receipt names nobody, or its only amount fault would be two faults.
        ledger_name = percent(90) if not credit else not conversion and percent(50)
        ledger_account = ledger_name and percent(80)
        ledger_bank = percent(85)
    return TaskLayout(
        ledger,
        statement,
        dialect,
        treasury,
        credit,
        conversion,
        ledger_name,
        ledger_account,
        ledger_bank,
        name,
        account and name,
        bank,
        # The correspondent that books one leg of a deal never sees the other.
        original and not ledger.is_deal,
        statement.has_pending and not statement.is_final,
        ledger_dialect,
    )


def _shares(weighted: Weighted[T]) -> list[tuple[T, Fraction]]:
    return [(option, Fraction(weight, weighted.total)) for option, weight in weighted.items()]


class Layouts:
    """A recipe's layouts: either those that all splits share, or those that are held out.

    A held-out layout has a held-out format or dialect on one side or on both.
    """

    def __init__(self, recipe: PairRecipe, held_out: bool) -> None:
        self._recipe, self._held_out = recipe, held_out
        self._ledgers = Weighted(
            (LEDGER_FORMATS[name], weight) for name, weight in recipe.ledger_formats.items()
        )
        self._statements = Weighted(
            (STATEMENT_FORMATS[name], weight) for name, weight in recipe.statement_formats.items()
        )
        self._ledger_dialects = {one: self._held_out_of(one) for one in self._ledgers.options}
        self._dialects = {one: self._dialects_of(one) for one in self._statements.options}
        self._odds: dict[_Formats, Fraction] = {}
        # Why banks would not send some of the recipe's formats.
        self.objections: set[str] = set()
        for formats, odds in self._combinations():
            if objection := self._objection(formats):
                self.objections.add(objection)
            else:
                self._odds[formats] = odds

    def has_any(self, fits: Callable[[TaskLayout], bool]) -> bool:
        return any(fits(self._fullest(formats)) for formats in self._odds)

    def draw(self, draw: Draw, fits: Callable[[TaskLayout], bool]) -> TaskLayout:
        """Draw until a layout fits, so that a fault has the very mix of the clean tasks like it."""
        conversions = self._recipe.conversion_rate
        for _ in range(_BLIND_TRIES):
            ledger, statement = self._ledgers.pick(draw), self._statements.pick(draw)
            ledger_dialect = draw.pick(self._ledger_dialects[ledger]) if self._held_out else ""
            formats = _Formats(
                ledger, ledger_dialect, statement, self._dialects[statement].pick(draw)
            )
            layout = _layout(formats, conversions, draw.percent)
            if formats in self._odds and fits(layout):
                return layout
        # The formats that fit weigh next to nothing, so draw among them alone.
        odds = {one: share for one, share in self._odds.items() if fits(self._fullest(one))}
        scale = UNIT / max(odds.values())
        fitting = Weighted((one, ceil(share * scale)) for one, share in odds.items())
        while not fits(layout := _layout(fitting.pick(draw), conversions, draw.percent)):
            pass
        return layout

    def _held_out_of(self, ledger: LedgerFormat) -> list[str]:
        names = self._recipe.held_out.layouts if self._held_out else ()
        return [one for one in ledger.dialects if f"{ledger.name}.{one}" in names] or [""]

    def _dialects_of(self, statement: StatementFormat) -> Weighted[Dialect]:
        recipe = self._recipe
        dialects = {f"{statement.name}.{one.name}": one for one in statement.dialects}
        if recipe.own_dialect and statement.name == format_of(OWN_DIALECT):
            dialects[OWN_DIALECT] = own_dialect(recipe.own_dialect)
        held_out = [one for name, one in dialects.items() if name in recipe.held_out.layouts]
        if self._held_out and held_out:
            return Weighted((one, 1) for one in held_out)
        # A format with one dialect needs no weight.
        unnamed = int(len(dialects) == 1)
        return Weighted((one, recipe.dialects.get(name, unnamed)) for name, one in dialects.items())

    def _combinations(self) -> Iterator[tuple[_Formats, Fraction]]:
        """Yield the formats on this side of [held_out], each with its chance of being drawn."""
        names = set(self._recipe.held_out.layouts)
        for (ledger, of_ledger), (statement, of_statement) in product(
            _shares(self._ledgers), _shares(self._statements)
        ):
            variants = self._ledger_dialects[ledger]
            for variant, (dialect, share) in product(variants, _shares(self._dialects[statement])):
                own = {ledger.name, statement.name, f"{statement.name}.{dialect.name}"}
                if bool(variant or own & names) == self._held_out:
                    odds = of_ledger * of_statement * share / len(variants)
                    yield _Formats(ledger, variant, statement, dialect), odds

    def _objection(self, formats: _Formats) -> str | None:
        """Say why no bank would send this statement to such an owner, and what would mend that."""
        ledger, _, statement, dialect = formats
        name, country = f"{statement.name}.{dialect.name}", dialect.country
        if ledger.is_company_row and statement.is_interbank:
            return (
                f"an {statement.name} goes only to banks, so add a statement format such as MT940, "
                "or a ledger format such as MT103"
            )
        if dialect.is_retail and not ledger.is_company_row:
            return (
                f"{name} goes only to companies, so add another dialect, "
                "or the ledger format INTERNAL"
            )
        vocabulary = load_vocabulary(self._recipe.vocabulary_folder, "test")
        if country and not places_of(self._recipe, vocabulary).serves(country):
            return (
                f"{name} is for accounts in {country}, so add another dialect, or let the "
                f"vocabulary, [countries] and [currencies] have {country} and its currency"
            )
        return None

    def _fullest(self, formats: _Formats) -> TaskLayout:
        """Return the layout of a payment that shows every field that these formats can."""
        payment = formats._replace(ledger=replace(formats.ledger, credit_percent=0))
        return _layout(payment, self._recipe.conversion_rate, bool)


layouts_of = lru_cache(maxsize=32)(Layouts)
