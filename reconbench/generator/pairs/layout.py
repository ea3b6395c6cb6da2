"""A task's formats and the fields that they carry, which decide the faults that it can hold."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import product

from reconbench.generator.pairs.places import places_of
from reconbench.generator.pairs.recipe import PairRecipe
from reconbench.generator.sampling.draw import Draw, Weighted
from reconbench.generator.sampling.vocabulary import load_vocabulary
from reconbench.generator.writers import LEDGER_FORMATS, STATEMENT_FORMATS
from reconbench.generator.writers.ledger import LedgerFormat
from reconbench.generator.writers.own_dialect import own_dialect
from reconbench.generator.writers.statement import Dialect, StatementFormat


@dataclass(slots=True)
class TaskLayout:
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


class Layouts:
    """The formats and dialects of one recipe, and which of them go together."""

    def __init__(self, recipe: PairRecipe) -> None:
        self._recipe = recipe
        self._held_out = frozenset(recipe.held_out.layouts)
        self.ledger_formats = Weighted(
            (LEDGER_FORMATS[name], weight) for name, weight in recipe.ledger_formats.items()
        )
        self.statement_formats = Weighted(
            (STATEMENT_FORMATS[name], weight) for name, weight in recipe.statement_formats.items()
        )
        self._dialects: dict[StatementFormat, Weighted[Dialect]] = {}
        self._held_out_dialects: dict[StatementFormat, list[Dialect]] = {}
        for statement in self.statement_formats.options:
            dialects = list(statement.dialects)
            if recipe.own_dialect and statement.name == "MT940":
                dialects.append(own_dialect(recipe.own_dialect))
            named = {one: f"{statement.name}.{one.name}" for one in dialects}
            weights = {one: recipe.dialects.get(name, 0) for one, name in named.items()}
            # A format with one dialect needs no weight.
            self._dialects[statement] = Weighted(
                weights.items() if len(dialects) > 1 else [(dialects[0], 1)]
            )
            self._held_out_dialects[statement] = [
                one for one, name in named.items() if name in self._held_out
            ]

    def format_pairs(self) -> list[tuple[LedgerFormat, StatementFormat]]:
        return list(product(self.ledger_formats.options, self.statement_formats.options))

    def draw(
        self, draw: Draw, ledger: LedgerFormat, statement: StatementFormat, held_out: bool
    ) -> TaskLayout | None:
        """Return None if no account has the layout drawn, or if it is of the wrong split.

        With `held_out`, each side takes a dialect that is held out, if it has one.
        """
        names, ledger_dialect, dialects = self._held_out, "", None
        if held_out:
            ledgers = [one for one in ledger.dialects if f"{ledger.name}.{one}" in names]
            ledger_dialect = draw.pick(ledgers or [""])
            dialects = self._held_out_dialects[statement]
        dialect = draw.pick(dialects) if dialects else self._dialects[statement].pick(draw)
        layout = _draw_fields(
            draw, ledger, ledger_dialect, statement, dialect, self._recipe.conversion_rate
        )
        is_held_out = (
            bool(ledger_dialect)
            or ledger.name in names
            or statement.name in names
            or dialect in self._held_out_dialects[statement]
        )
        return layout if is_held_out == held_out and self._occurs(layout) else None

    def _occurs(self, layout: TaskLayout) -> bool:
        """Whether a bank would send this statement to one of the recipe's owners."""
        if layout.ledger_format.is_company_row:
            if layout.statement_format.is_interbank:
                return False
        elif layout.dialect.is_retail:
            return False
        if country := layout.dialect.country:
            vocabulary = load_vocabulary(self._recipe.vocabulary_folder, "test")
            return places_of(self._recipe, vocabulary).serves(country)
        return True


layouts_of = lru_cache(maxsize=32)(Layouts)


def _draw_fields(
    draw: Draw,
    ledger_format: LedgerFormat,
    ledger_dialect: str,
    statement: StatementFormat,
    dialect: Dialect,
    conversion_percent: int,
) -> TaskLayout:
    shown, word = dialect.shown, draw.word
    name, account = word() % 100 < shown.name, word() % 100 < shown.account
    bank, original = word() % 100 < shown.bank, word() % 100 < shown.conversion
    treasury = ledger_format.treasury
    credit = draw.percent(ledger_format.credit_percent)
    conversion = draw.percent(100 * ledger_format.is_deal if treasury else conversion_percent)
    ledger_name = ledger_account = not treasury
    ledger_bank = True
    if ledger_format.is_company_row:
        # A converted receipt names nobody, or its only amount fault would be two faults.
        ledger_name = draw.percent(90) if not credit else not conversion and draw.percent(50)
        ledger_account = ledger_name and draw.percent(80)
        ledger_bank = draw.percent(85)
    name = name and not treasury
    return TaskLayout(
        ledger_format,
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
        original and not ledger_format.is_deal,
        statement.has_pending and not statement.is_final,
        ledger_dialect,
    )
