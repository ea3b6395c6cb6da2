"""Which profiles, currencies, formats and dialects go together, and what each can carry."""

from typing import NamedTuple

from reconbench.generator.sampling.countries import COUNTRIES, HOME_CURRENCIES
from reconbench.generator.writers import STATEMENT_FORMATS
from reconbench.generator.writers.statement import Dialect

PROFILES = ("company", "nostro")
# By format: a recipe's name for each dialect, and the writer's. An MT950 has no choice of them.
DIALECTS = {
    "MT940": {"slash": "slash", "german": "german", "text": "text"},
    "MT950": {"": "none"},
    "camt.053": {"v02": "02", "v08": "08"},
}
_WRITERS = {
    (format, name): dialect
    for format, names in DIALECTS.items()
    for name, writers_name in names.items()
    for dialect in STATEMENT_FORMATS[format].dialects
    if dialect.name == writers_name
}


class Channel(NamedTuple):
    """A kind of account, and the form in which its statements arrive."""

    profile: str
    currency: str
    statement_format: str
    dialect: str

    @property
    def writer(self) -> Dialect:
        return _WRITERS[self.statement_format, self.dialect]

    def objection(self) -> str | None:
        """Return why no such account exists, or None if one does."""
        if self.profile == "company" and self.statement_format == "MT950":
            return "an MT950 goes only to banks, so it needs the profile nostro"
        if self.profile == "company" and self.currency not in HOME_CURRENCIES:
            return f"no company here banks in {self.currency}, so it needs the profile nostro"
        if country := self.writer.country:
            currency = COUNTRIES[country].currency.code
            if (self.profile, self.currency) != ("company", currency):
                return f"the dialect {self.dialect} is for the profile company in {currency} alone"
        return None

    def features(self) -> frozenset[str]:
        """Return what such an account can show, which a case can name in its `needs`."""
        writer = self.writer
        has = {
            # A line gives its party's name, and its account, in fields of their own.
            "names": bool(writer.shown.name),
            "accounts": bool(writer.shown.name),
            # It has room for a name and a list of references.
            "text": writer.has_narrative,
            # It can declare the charges that it includes.
            "charges": writer.declares_charges,
            "cheques": any(
                country.cheques and writer.country in (None, country.code)
                for country in COUNTRIES.values()
                if country.currency.code == self.currency
            ),
        }
        return frozenset(feature for feature, there in has.items() if there)
