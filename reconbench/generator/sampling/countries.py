"""Countries, and what payers and banks write in their languages, from seeds/business/."""

import tomllib
from dataclasses import dataclass
from datetime import date
from functools import cache, lru_cache
from typing import Any

from reconbench.generator.sampling.draw import Weighted
from reconbench.generator.sampling.money import CURRENCY_BY_CODE, Currency
from reconbench.resources import SEEDS

Phrases = dict[str, Any]

# How companies, and banks, start the references of their own payments.
PAYER_PREFIXES = ("", "", "E2E", "PMT-", "TRF", "AP-", "DOC", "P", "ERP", "OP")
BANK_PREFIXES = ("FT", "TR", "S", "IB", "PAY", "C", "OT", "GTS")
# The C library's names of months depend on the locale.
_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")


@dataclass(frozen=True, slots=True, eq=False)
class Country:
    """One entry of countries.toml, which explains the fields."""

    code: str
    currency: Currency
    language: str
    weight: int
    form: str
    partners: list[str]
    sepa: bool = False
    cheques: bool = False


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((SEEDS / "business" / name).read_text("utf-8"))


_TABLE = _read("countries.toml")
COUNTRIES = {
    code: Country(code, **entry | {"currency": CURRENCY_BY_CODE[entry["currency"]]})
    for code, entry in _TABLE["countries"].items()
}
# The financial centres, in which a nostro's owner and its parties are.
CENTRES = Weighted((COUNTRIES[code], weight) for code, weight in _TABLE["centres"].items())
# The currencies that a company can call its own.
HOME_CURRENCIES = frozenset(country.currency.code for country in COUNTRIES.values())


@cache
def homes(currency: Currency) -> Weighted[Country]:
    """Return the countries whose own currency this is."""
    return Weighted(
        (country, country.weight) for country in COUNTRIES.values() if country.currency is currency
    )


@cache
def phrase_book() -> dict[str, Phrases]:
    """Return phrases.toml: by language, what payers and banks write."""
    return _read("phrases.toml")


@cache
def pair_book() -> dict[str, Any]:
    """Return pairs.toml: the words that only pair tasks use."""
    return _read("pairs.toml")


@lru_cache(maxsize=4096)
def written_date(ordinal: int, pattern: str) -> str:
    """Return a day as a payer writes it, by a `strftime` pattern from the phrase book."""
    day = date.fromordinal(ordinal)
    return day.strftime(pattern.replace("%b", _MONTHS[day.month - 1]))
