"""Details of a ledger record that no rule compares: the payer, and addresses."""

from dataclasses import dataclass

from reconbench.generator.drawing import banks
from reconbench.generator.drawing.draw import Draw
from reconbench.generator.drawing.vocabulary import Locale
from reconbench.generator.writers.ledgers.instruction import Owner


@dataclass(slots=True)
class Address:
    street: str
    building: int
    town: str
    country: str

    @property
    def line(self) -> str:
        number_first = self.country in ("AU", "CA", "FR", "GB", "IE", "JP", "US")
        return (
            f"{self.building} {self.street}" if number_first else f"{self.street} {self.building}"
        )


def draw_address(draw: Draw, owner: Owner, locale: Locale) -> Address:
    spell = owner.spelling.whole
    streets, towns, word = locale.streets, locale.towns, draw.word
    street, town = spell(streets[word() % len(streets)]), spell(towns[word() % len(towns)])
    return Address(street, 1 + word() % 180, town, locale.country)


def draw_customer(draw: Draw, owner: Owner) -> tuple[str, str]:
    """The name and account number of a customer of the ledger's owner."""
    name, _ = owner.home.draw_names(draw, owner.plain_names)
    code = banks.outside_qr_range(draw.word())
    return name, banks.draw_account_number(draw, owner.vocabulary.pool, owner.bank, code)
