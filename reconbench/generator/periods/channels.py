"""The kinds of account that a period can have, and what the statements of each can show."""

from typing import NamedTuple

from reconbench.generator.sampling.countries import COUNTRIES, HOME_CURRENCIES
from reconbench.generator.sampling.money import CURRENCY_BY_CODE
from reconbench.generator.writers.bank_csv import BANK_CSV
from reconbench.generator.writers.camt import CAMT_053
from reconbench.generator.writers.mt940 import MT940
from reconbench.generator.writers.mt950 import MT950
from reconbench.generator.writers.statement import Dialect, StatementFormat

PROFILES = ("company", "nostro")
# A ledger has its parties in columns of their own, or only inside descriptions.
LEDGER_FORMATS = ("columns", "descriptions")


def _named(statement_format: StatementFormat, *names: str) -> dict[str, Dialect]:
    """Return a format's first dialects, under a recipe's names for them."""
    return dict(zip(names, statement_format.dialects, strict=False))


# An MT950 has no choice of dialects.
DIALECTS = {
    "MT940": _named(MT940, "slash", "german", "text"),
    "MT950": _named(MT950, ""),
    "camt.053": _named(CAMT_053, "v02", "v08"),
    "CSV": _named(BANK_CSV, "columns", "descriptions"),
}


class Channel(NamedTuple):
    """A kind of account, and the form in which its statements arrive."""

    profile: str
    # The owner's country, or "" where the recipe leaves it open.
    country: str
    currency: str
    statement_format: str
    dialect: str
    ledger_format: str
    writer: Dialect
    # How many months its statements reach back before the one to close.
    settled_months: int = 0

    def objection(self) -> str | None:
        """Return why no such account exists, or None if one does."""
        is_company = self.profile == "company"
        if is_company and self.statement_format == "MT950":
            return "an MT950 goes only to banks, so it needs the profile nostro"
        if not is_company and self.statement_format == "CSV":
            return "a CSV goes only to companies, so it needs the profile company"
        if not is_company and self.ledger_format == "descriptions":
            return "only a company's ledger has descriptions, so it needs the profile company"
        if is_company and self.currency not in HOME_CURRENCIES:
            return f"no company here banks in {self.currency}, so it needs the profile nostro"
        if self.settled_months and "names" not in self.features():
            return "habits belong to parties, so settled_months needs statements that name them"
        currency = CURRENCY_BY_CODE[self.currency]
        if self.settled_months and (currency.minor_units != 2 or currency.extra_digits):
            return (
                f"with settled_months, a unit must be worth about a euro, and {self.currency} isn't"
            )
        if only_in := self.writer.country:
            own = _currency_of(only_in)
            if not (is_company and self.currency == own and self.country in ("", only_in)):
                return f"the dialect {self.dialect} is for a company in {own} in {only_in} alone"
        if self.country and is_company != (_currency_of(self.country) == self.currency):
            own = _currency_of(self.country)
            return f"in {self.country}, a company banks in {own} and a nostro in another currency"
        return None

    def features(self) -> frozenset[str]:
        """Return what such an account can show, which a case can name in its `needs`."""
        writer = self.writer
        names = bool(writer.shown.name) or writer.names_in_text
        fields = bool(writer.shown.name) and self.ledger_format == "columns"
        accounts = fields and (not writer.codes or "account" in writer.codes)
        has = {
            # A line names its party, in a field or in its text.
            "names": names,
            "no_names": not names,
            "names_in_text": writer.names_in_text,
            # The ledger has a column for its parties, or descriptions that lines' names stand in.
            "party_column": self.ledger_format == "columns",
            "descriptions": names and self.ledger_format == "descriptions",
            # Both sides have fields for the party's name, and for its account.
            "name_fields": fields,
            "accounts": accounts,
            # The ledger holds accounts as national numbers, where the bank gives IBANs.
            "national_numbers": accounts and self.profile == "company",
            # It has room for a name and a list of references.
            "text": writer.has_narrative,
            # It can declare the charges that it includes.
            "charges": writer.declares_charges,
            # The rules round a converted row to decimals that an account in forints never uses.
            "conversions": not CURRENCY_BY_CODE[self.currency].zero_decimals,
            "cheques": any(
                country.cheques and (writer.country or self.country) in ("", country.code)
                for country in COUNTRIES.values()
                if country.currency.code == self.currency
            ),
        }
        return frozenset(feature for feature, there in has.items() if there)


def _currency_of(country: str) -> str:
    return COUNTRIES[country].currency.code
