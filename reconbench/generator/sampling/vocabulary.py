"""The frozen names and calendars that tasks draw on."""

import gzip
import hashlib
import json
import re
import unicodedata
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

from reconbench.errors import InputError
from reconbench.generator.sampling.calendars import Calendar, load_calendars, own_calendar_file
from reconbench.generator.sampling.draw import Draw
from reconbench.generator.sampling.money import CURRENCIES, Currency
from reconbench.generator.sampling.names import SHORTEST_CUT, to_ascii
from reconbench.resources import SEEDS
from reconbench.storage.reports import without_checksum

# A name that every format writes unchanged.
_PLAIN = re.compile(rf"[A-Za-z .]{{1,{SHORTEST_CUT}}}")
# What Swift's X set lacks, though an ampersand can be written out. "?" would start a subfield.
_UNWRITABLE = re.compile(r"[^A-Za-z0-9/:().,'+ &-]")
# Recipes draw on these, whatever else comes to lie beside them.
_BUNDLED_LOCALES = (
    "cs_CZ da_DK de_AT de_CH de_DE en_AU en_CA en_GB en_IE en_US es_ES fi_FI fr_FR hu_HU it_IT "
    "ja_JP nl_NL no_NO pl_PL ro_RO sv_SE"
)
_EURO_COUNTRIES = ("AT", "DE", "ES", "FI", "FR", "IE", "IT", "NL")


@dataclass(frozen=True, slots=True, eq=False)
class Locale:
    """One country's names, in pairs of look-alikes, so a wrong one is as common as a right one."""

    country: str
    towns: list[str]
    streets: list[str]
    pairs: list[list[str]]
    plain_pairs: list[list[str]]

    def draw_names(self, draw: Draw, plain: bool) -> tuple[str, str]:
        """Draw a name and its look-alike. `plain` ones are written unchanged by every format."""
        pairs = self.plain_pairs if plain else self.pairs
        one, other = pairs[draw.word() % len(pairs)]
        return (other, one) if draw.word() % 100 < 50 else (one, other)


@dataclass(frozen=True, slots=True, eq=False)
class Vocabulary:
    """One pool's share of a frozen folder."""

    pool: str
    locales: list[Locale]
    calendars: dict[Currency, Calendar]


def home_countries(currency: Currency) -> tuple[str, ...]:
    return _EURO_COUNTRIES if currency.code == "EUR" else (currency.country,)


def _name_files(folder: Path) -> list[Path]:
    if folder == SEEDS:
        return [SEEDS / "names" / f"{locale}.json" for locale in _BUNDLED_LOCALES.split()]
    files = sorted((folder / "names").glob("*.json"), key=lambda path: path.name)
    if not files:
        raise InputError("holds no names/*.json; `reconbench freeze` writes them", folder)
    return files


def vocabulary_sha256(folder: Path) -> str:
    """Hash a folder's names, and then its calendars.

    Without calendars of its own, the hash ends in fixed bytes. They can never change, as stored
    manifests hold the hash, and period tasks are keyed by it.
    """
    names = b"".join(without_checksum(path.read_bytes()) for path in _name_files(folder))
    if own := own_calendar_file(folder):
        return hashlib.sha256(names + without_checksum(own.read_bytes())).hexdigest()
    suffix = gzip.decompress((SEEDS / "vocabulary_hash_suffix.gz").read_bytes())
    return hashlib.sha256(names + suffix).hexdigest()


def _read_own_names(path: Path, pool: str) -> dict[str, Any]:
    """Read a file that a user may have edited, and refuse a text that some format can't spell."""
    # Some editors save a letter and its accent as two characters.
    written = json.dumps(json.loads(path.read_bytes()), ensure_ascii=False)
    entry: dict[str, Any] = json.loads(unicodedata.normalize("NFC", written))
    for text in chain(entry["towns"], entry["streets"], *entry["names"][pool]):
        if found := _UNWRITABLE.search(to_ascii(text)):
            raise InputError(f"{text!r} holds {found[0]!r}, which an MT message can't spell", path)
    return entry


def _locale(entry: dict[str, Any], pool: str) -> Locale:
    pairs = entry["names"][pool]
    # In some languages, hardly a name has no accent.
    short = (pair for pair in pairs if len(pair[0]) <= SHORTEST_CUT)
    spelled = ([to_ascii(name, expand=True) for name in pair] for pair in short)
    plain = [[one, two] for one, two in spelled if _PLAIN.fullmatch(one) and _PLAIN.fullmatch(two)]
    if len(plain) < 2 or not entry["towns"] or not entry["streets"]:
        raise ValueError(f"too few names, towns or streets for {pool}")
    return Locale(entry["country"], entry["towns"], entry["streets"], pairs, plain)


@cache
def load_vocabulary(folder: Path, pool: str) -> Vocabulary:
    locales = []
    path = folder / "calendars.json"
    try:
        calendars = {currency: load_calendars(folder)[currency.code] for currency in CURRENCIES}
        for path in _name_files(folder):
            is_bundled = folder == SEEDS
            entry = json.loads(path.read_bytes()) if is_bundled else _read_own_names(path, pool)
            locales.append(_locale(entry, pool))
    except InputError:
        raise
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"is not as `reconbench freeze` writes it: {error!r}", path) from error
    return Vocabulary(pool, locales, calendars)
