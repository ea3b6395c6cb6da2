"""A task's formats and the fields that they carry, which decide the faults that it can hold."""

from dataclasses import dataclass

from reconbench.generator.drawing.draw import Draw
from reconbench.generator.pairs.options import PairOptions
from reconbench.generator.writers.formats import Dialect, StatementFormat
from reconbench.generator.writers.ledgers.instruction import LedgerFormat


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

    def is_among(self, names: frozenset[str]) -> bool:
        statement = self.statement_format.name
        own = self.ledger_format.name, statement, f"{statement}.{self.dialect.name}"
        return bool(self.ledger_dialect) or not names.isdisjoint(own)

    def occurs(self) -> bool:
        """Whether a bank would send this statement to such an owner."""
        if self.ledger_format.is_company_row:
            return not self.statement_format.is_interbank
        return not self.dialect.is_retail


def _held_out_dialects(
    draw: Draw, ledger: LedgerFormat, statement: StatementFormat, names: frozenset[str]
) -> tuple[str, Dialect | None]:
    ledgers = [name for name in ledger.dialects if f"{ledger.name}.{name}" in names]
    dialects = [each for each in statement.dialects if f"{statement.name}.{each.name}" in names]
    return draw.pick(ledgers or [""]), draw.pick(dialects) if dialects else None


def draw_layout(
    draw: Draw,
    ledger_format: LedgerFormat,
    statement: StatementFormat,
    options: PairOptions,
    held_out: bool = False,
) -> TaskLayout:
    """With `held_out`, each side takes a dialect that is held out, if it has one."""
    ledger_dialect, dialect, practice = "", None, options.practice
    if held_out:
        ledger_dialect, dialect = _held_out_dialects(
            draw, ledger_format, statement, options.held_out
        )
    dialect = dialect or statement.draw_dialect(draw)
    shown, word = dialect.shown, draw.word
    name, account = word() % 100 < shown.name, word() % 100 < shown.account
    bank, original = word() % 100 < shown.bank, word() % 100 < shown.conversion
    treasury, converted = ledger_format.treasury, ledger_format.conversion_percent
    credit = draw.percent(ledger_format.credit_percent)
    if options.conversion_percent is not None and not treasury:
        converted = options.conversion_percent
    conversion = draw.percent(converted)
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
        original and not (practice.exact_settlement and ledger_format.is_deal),
        statement.has_pending and not (practice.booked_statements and statement.is_final),
        ledger_dialect,
    )
