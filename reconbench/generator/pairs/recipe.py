"""What a dataset of pair tasks is made of. docs/recipes.md describes the keys."""

import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from reconbench.errors import InputError
from reconbench.generator.drawing.draw import HARDEST, Weighted
from reconbench.generator.drawing.vocabulary import load_vocabulary, vocabulary_sha256
from reconbench.generator.pairs.faults import FAULTS
from reconbench.generator.pairs.layout import TaskLayout
from reconbench.generator.pairs.option_keys import (
    LATER_KEYS,
    OWN_DIALECT,
    options_of,
)
from reconbench.generator.pairs.options import PairOptions
from reconbench.generator.pairs.places import places_of
from reconbench.generator.pairs.recipe_checks import check_recipe
from reconbench.generator.recipe import UNIT, Recipe, scaled
from reconbench.generator.recipe_files import RecipeReader, RecipeSource
from reconbench.generator.writers import STATEMENT_FORMATS
from reconbench.generator.writers.formats import StatementFormat
from reconbench.generator.writers.ledgers import LEDGER_FORMATS
from reconbench.generator.writers.ledgers.instruction import LedgerFormat
from reconbench.generator.writers.own_dialect import OWN, own_dialect, writable_part
from reconbench.resources import SEEDS
from reconbench.storage.toml import parse_toml
from reconbench.task import SPLITS
from reconbench.taxonomy import MATCH

_TABLES: dict[str, Collection[str]] = {
    "classes": FAULTS,
    "ledger_formats": LEDGER_FORMATS,
    "statement_formats": STATEMENT_FORMATS,
}


# What `based_on` may name.
_BASES = ("default", "small", "hard", "realistic")
_FORMAT_KEYS = {"ledger_formats", "statement_formats", "dialects", "dialect_file", "own_dialect"}
# These tables change the base recipe's key by key, and all others replace it.
_MERGED = ("practice", "near_misses", "dates", "amounts", "remittance")


class Mix(NamedTuple):
    labels: Weighted[str]
    exceptions: Weighted[str]
    ledger_formats: Weighted[LedgerFormat]
    statement_formats: Weighted[StatementFormat]
    options: PairOptions


@dataclass(frozen=True, kw_only=True)
class PairRecipe(Recipe):
    kind = "pair"
    splits = SPLITS

    exception_rate: int
    classes: dict[str, int]
    ledger_formats: dict[str, int]
    statement_formats: dict[str, int]
    # Those of LATER_KEYS that the recipe gives.
    later: dict[str, Any] = field(default_factory=dict)

    def __getstate__(self) -> dict[str, Any]:
        # A worker has the formats already, and its caches know them by identity.
        return {name: value for name, value in vars(self).items() if name != "mix"}

    @classmethod
    def checked_size(cls, split: str, size: object) -> int:
        size = super().checked_size(split, size)
        if split == "contrast" and size % 2:
            raise InputError(f"contrast holds pairs, so its size must be even, not {size}")
        return size

    def as_dict(self) -> dict[str, Any]:
        content: dict[str, Any] = {
            "name": self.name,
            "sizes": dict(self.sizes),
            "exception_rate": self.exception_rate / UNIT,
            "difficulty": [level / HARDEST for level in self.difficulty],
        }
        for table in _TABLES:
            content[table] = {key: weight / UNIT for key, weight in getattr(self, table).items()}
        if self.vocabulary is not None:
            content["vocabulary"] = self.vocabulary
            content["vocabulary_sha256"] = vocabulary_sha256(self.vocabulary_folder)
        return content | self.later

    def _statement_format(self, name: str) -> StatementFormat:
        weights = {
            key.removeprefix(f"{name}."): round(weight * UNIT)
            for key, weight in self.later.get("dialects", {}).items()
            if key.startswith(f"{name}.")
        }
        statement = STATEMENT_FORMATS[name]
        if "own_dialect" in self.later and OWN_DIALECT.startswith(f"{name}."):
            own = own_dialect(self.later["own_dialect"], 0)
            statement = replace(statement, dialects=(*statement.dialects, own))
            if OWN not in weights and OWN_DIALECT not in self.later.get("held_out", {}).get(
                "layouts", ()
            ):
                weights = {OWN: 1}
        return statement.with_weights(weights) if weights else statement

    @cached_property
    def mix(self) -> Mix:
        clean = (UNIT - self.exception_rate) * sum(self.classes.values())
        faulty = [(label, weight * self.exception_rate) for label, weight in self.classes.items()]
        return Mix(
            Weighted([*faulty, (MATCH, clean)]),
            Weighted(self.classes.items()),
            Weighted((LEDGER_FORMATS[name], n) for name, n in self.ledger_formats.items()),
            Weighted(
                (self._statement_format(name), n) for name, n in self.statement_formats.items()
            ),
            options_of(self.later),
        )

    def allows(self, layout: TaskLayout, held_out: bool) -> bool:
        options = self.mix.options
        if options.held_out and layout.is_among(options.held_out) != held_out:
            return False
        if not options.practice.trade_routes:
            return True
        if not (layout.occurs() and layout.dialect.country):
            return layout.occurs()
        vocabulary = load_vocabulary(
            self.vocabulary_folder, "test", options.practice.bank_calendars
        )
        return places_of(options, vocabulary).serves(layout.dialect.country)


def _take_base(reader: RecipeReader) -> None:
    content = dict(reader.content)
    with reader.at("based_on"):
        if (name := content.pop("based_on", "default")) not in _BASES:
            raise InputError(f"based_on must be one of {', '.join(_BASES)}, not {name!r:.80}")
    base = tomllib.loads((SEEDS / f"{name}.toml").read_text("utf-8"))
    del base["name"]
    if not _FORMAT_KEYS.isdisjoint(content):
        # Who chooses formats wants no others in test.
        base.pop("held_out", None)
    for table in _MERGED:
        if table in base and isinstance(content.get(table), Mapping):
            content[table] = {**base[table], **content[table]}
    reader.content = base | content


def dialect_path(reader: RecipeReader) -> Path | None:
    written = reader.text("dialect_file")
    return None if written is None else (reader.path.parent if reader.path else Path()) / written


def _read_dialect_file(path: Path) -> dict[str, Any]:
    try:
        return writable_part(parse_toml(path.read_bytes(), path)[0])
    except OSError as error:
        raise InputError(f"can't read this dialect ({error.strerror})", path) from None


def read_recipe(reader: RecipeReader) -> PairRecipe:
    _take_base(reader)
    if path := dialect_path(reader):
        with reader.at("dialect_file"):
            reader.content["own_dialect"] = _read_dialect_file(path)
    keys = ("based_on", "dialect_file", "exception_rate", *_TABLES, *LATER_KEYS)
    shared = reader.begin(PairRecipe, keys, defaults="default")
    with reader.at("exception_rate"):
        exception_rate = scaled(reader.content["exception_rate"], "exception_rate", UNIT, 1)
    tables: dict[str, Any] = {
        name: reader.weights(name, list(keys)) for name, keys in _TABLES.items()
    }
    later = {key: read(reader) for key, read in LATER_KEYS.items() if key in reader.content}
    recipe = PairRecipe(**shared, later=later, exception_rate=exception_rate, **tables)
    check_recipe(reader, recipe)
    return recipe


def load_recipe(source: RecipeSource = "default") -> PairRecipe:
    return read_recipe(RecipeReader.open(source))


def recipe_from_dict(content: Mapping[str, Any]) -> PairRecipe:
    return read_recipe(RecipeReader(content))
