"""A ledger record in no format yet, what a format made of it, and how a format describes itself."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

from reconbench.generator.sampling import banks
from reconbench.generator.sampling.draw import Draw
from reconbench.generator.sampling.money import Currency, Rate
from reconbench.generator.sampling.vocabulary import Locale, Vocabulary
from reconbench.generator.writers.spelling import NameField, Spelling
from reconbench.generator.writers.statement import Conversion

_ANY_NAME = NameField((140,))


@dataclass(slots=True)
class Owner:
    """The bank or company that keeps the ledger, and the account that is reconciled."""

    bank: str
    servicer: str
    account: str
    currency: Currency
    # The day on which its instructions go out.
    day: date
    spelling: Spelling
    home: Locale
    # Writers draw from it the details that no rule compares: the payer, and addresses.
    vocabulary: Vocabulary
    plain_names: bool
    difficulty: int
    # One of its format's `dialects`, or none.
    dialect: str = ""


@dataclass(slots=True)
class Instruction:
    """One payment or deal. Amounts are unsigned minor units, and absent text is ""."""

    reference: str
    end_to_end: str
    uetr: str
    credit: bool
    # What settles on the account.
    amount: int
    # The part of `amount` that is charges: added (71G) if positive, and else taken (71F).
    charges: int
    conversion: Conversion | None
    value_date: date
    # The other side, and where it is.
    party: str
    party_account: str
    party_bank: str
    locale: Locale
    remittance: str
    # A field's name, and the impossible text that is written in its place.
    damage: tuple[str, str] = ("", "")
    # A row's rate to the currency of the books, where nothing is converted.
    unused_rate: Rate | None = None

    def written(self, field: str, sound: str) -> str:
        """Return the field's impossible text if it is the damaged one, and else its sound text."""
        return self.damage[1] if self.damage[0] == field else sound


@dataclass(slots=True)
class WrittenLedger:
    """A message, and what it shows. None means not printed."""

    text: str
    references: list[str]
    # These two are as they stand in the text, which is all that can be said of an impossible value.
    amount: str
    value_date: str
    counterparty: str | None
    beneficiary: str | None = None
    beneficiary_account: str | None = None
    original: tuple[int, Currency] | None = None
    rate: Rate | None = None


@dataclass(frozen=True, slots=True, eq=False)
class LedgerFormat:
    """A type of ledger record, and what it can carry."""

    name: str
    write: Callable[[Draw, Owner, Instruction], WrittenLedger]
    # How back offices start its references.
    prefixes: tuple[str, ...]
    names: NameField = _ANY_NAME
    # The most of a name that its first line holds, where a name may take several.
    name_line: int | None = None
    # It is between banks, with no customer on either side.
    treasury: bool = False
    # How many records in a hundred are receipts.
    credit_percent: int = 0
    has_uetr: bool = False
    has_end_to_end: bool = False
    has_charges: bool = False
    # It gives both legs of an exchange, at a market quote.
    is_deal: bool = False
    # A company's row: it may leave columns empty, and it gives a conversion's original amount
    # and rate, but not what settles.
    is_company_row: bool = False
    # The transaction type that it gets on a statement sent over Swift.
    mt_type: str = "NTRF"
    # Its other layouts, which a recipe can hold out for test.
    dialects: tuple[str, ...] = ()


@dataclass(slots=True)
class Address:
    street: str
    building: int
    town: str
    country: str

    @property
    def line(self) -> str:
        if self.country in ("AU", "CA", "FR", "GB", "IE", "JP", "US"):
            return f"{self.building} {self.street}"
        return f"{self.street} {self.building}"


def draw_address(draw: Draw, owner: Owner, locale: Locale) -> Address:
    spell = owner.spelling.uncut
    streets, towns, word = locale.streets, locale.towns, draw.word
    street, town = spell(streets[word() % len(streets)]), spell(towns[word() % len(towns)])
    return Address(street, 1 + word() % 180, town, locale.country)


def draw_customer(draw: Draw, owner: Owner) -> tuple[str, str]:
    """Draw the name and account number of a customer of the ledger's owner."""
    name, _ = owner.home.draw_names(draw, owner.plain_names)
    code = banks.outside_qr_range(draw.word())
    return name, banks.draw_account_number(draw, owner.vocabulary.pool, owner.bank, code)
