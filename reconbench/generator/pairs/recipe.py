"""The keys of a recipe of pair tasks. seeds/default.toml has their defaults."""

import re
import unicodedata
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Annotated, Any

from reconbench.errors import InputError
from reconbench.generator.pairs.near_misses import NearMisses
from reconbench.generator.recipe import OwnDialect, Recipe, Sizes
from reconbench.generator.recipe_keys import (
    UNIT,
    Day,
    ListOf,
    Number,
    Range,
    Record,
    Switch,
    Table,
    Weights,
    Whole,
)
from reconbench.generator.sampling.draw import Weighted
from reconbench.generator.sampling.money import (
    COMMERCIAL,
    CURRENCY_BY_CODE,
    MILLION,
    TREASURY,
    AmountMix,
)
from reconbench.generator.sampling.pools import POOLS
from reconbench.generator.writers import LEDGER_FORMATS, STATEMENT_FORMATS
from reconbench.generator.writers.own_dialect import OWN
from reconbench.task import SPLITS
from reconbench.taxonomy import EXCEPTIONS, MATCH

OWN_DIALECT = f"MT940.{OWN}"
DIALECTS = [
    *(f"{name}.{one.name}" for name, each in STATEMENT_FORMATS.items() for one in each.dialects),
    OWN_DIALECT,
]
_LAYOUTS = [
    *LEDGER_FORMATS,
    *(f"{name}.{one}" for name, each in LEDGER_FORMATS.items() for one in each.dialects),
    *STATEMENT_FORMATS,
    *DIALECTS,
]
_LONGEST_TEXT = 80
_TEXT_FIELDS = ("ref", "number", "order", "date", "month")
_TEXT_FIELD = re.compile(r"\{(\w*)\}")
_SMALLEST_SPREAD_PPM = 12_000


def format_of(dialect: str) -> str:
    """Return "camt.053" for "camt.053.02"."""
    return dialect.rpartition(".")[0]


class _DialectWeights(Weights):
    """A format of which the recipe weighs no dialect keeps its inherited weights."""

    def read(self, name: str, given: Any, inherited: Any = None) -> dict[str, int]:
        weights = super().read(name, given)
        named = set(map(format_of, weights))
        kept = {key: one for key, one in (inherited or {}).items() if format_of(key) not in named}
        return kept | weights


class _AmountRange(Range):
    def read(self, name: str, given: Any, inherited: Any = None) -> tuple[int, int]:
        smallest, largest = super().read(name, given)
        if largest < 10 * smallest:
            raise InputError(f"{name} must end at ten times its start or more, not {given}")
        return smallest, largest


class _LayoutSet(ListOf):
    def read(self, name: str, given: Any, inherited: Any = None) -> tuple[str, ...]:
        return tuple(sorted(set(super().read(name, given))))


def _layout(name: Any) -> str:
    if name not in _LAYOUTS:
        raise InputError(f"there is no layout {name!r:.80}, only {', '.join(_LAYOUTS)}")
    return str(name)


def _remittance_text(text: object) -> str:
    if not isinstance(text, str) or not text.isprintable() or len(text) > _LONGEST_TEXT:
        raise InputError(
            f"a text is one line of up to {_LONGEST_TEXT} characters, not {text!r:.99}"
        )
    unknown = set(_TEXT_FIELD.findall(text)) - set(_TEXT_FIELDS)
    if unknown or re.search("[{}]", _TEXT_FIELD.sub("", text)):
        known = ", ".join(f"{{{name}}}" for name in _TEXT_FIELDS)
        raise InputError(f"{text!r} has braces other than {known}")
    if re.search(r"[^ (:.#]\{ref\}|\{ref\}[^ ),.]|\{ref\}.*\{ref\}", text):
        raise InputError(f"{{ref}} must stand once and apart from its neighbours, unlike {text!r}")
    # Some editors save a letter and its accent as two characters.
    return unicodedata.normalize("NFC", text)


_PERCENT = Number(0, 1, 100, exact=True)
_AMOUNTS = _AmountRange(Number(1, 10**9, 100, exact=True))
# The frozen calendars reach a year further on both sides.
_DAYS = Range(Day(date(2016, 1, 1), date(2034, 12, 31)))
_TEXTS = ListOf(_remittance_text, "Invoice {ref}")

Ends = tuple[int, int]
Shares = dict[str, int]


@dataclass(frozen=True)
class HeldOut:
    """Formats and dialects that only test and contrast have, and their share there in per cent."""

    share: Annotated[int, _PERCENT]
    layouts: Annotated[tuple[str, ...], _LayoutSet(_layout, "MT940.cntp")]


@dataclass(frozen=True, kw_only=True)
class PairRecipe(Recipe):
    """Money is in US cents, and rates are in millionths. A key that is None or empty is unset."""

    kind = "pair"
    splits = SPLITS

    sizes: Annotated[dict[str, int], Sizes(SPLITS)]
    annotations: Annotated[bool, Switch()]
    exception_rate: Annotated[int, Number(0, 1, UNIT)]
    # An account's references are numbered to a thousand, and near ones need gaps.
    entries: Annotated[Ends, Range(Whole(4, 500))]
    conversion_rate: Annotated[int, _PERCENT]
    amount_tolerance: Annotated[Ends, Range(Number(0, 10**9, 100, exact=True))]
    fx_tolerance: Annotated[Ends, Range(Number(0.0001, 0.05, MILLION))]
    classes: Annotated[Shares, Weights(EXCEPTIONS)]
    ledger_formats: Annotated[Shares, Weights(LEDGER_FORMATS)]
    statement_formats: Annotated[Shares, Weights(STATEMENT_FORMATS)]
    dialects: Annotated[Shares, _DialectWeights(DIALECTS)]
    own_dialect: Annotated[dict[str, Any] | None, OwnDialect()] = None
    held_out: Annotated[HeldOut, Record(HeldOut)]
    currencies: Annotated[Shares, Weights(CURRENCY_BY_CODE)]
    foreign_currencies: Annotated[Shares | None, Weights(CURRENCY_BY_CODE)] = None
    # Where the account's owner is, and the other side. The vocabulary says which there are.
    countries: Annotated[Shares | None, Weights()] = None
    party_countries: Annotated[Shares | None, Weights()] = None
    amounts: Annotated[dict[str, Ends], Table({"customer": _AMOUNTS, "treasury": _AMOUNTS})]
    dates: Annotated[dict[str, tuple[date, date]], Table(dict.fromkeys(POOLS, _DAYS))]
    remittance: Annotated[
        dict[str, tuple[str, ...]], Table({"payments": _TEXTS, "receipts": _TEXTS})
    ] = field(default_factory=dict)
    near_misses: Annotated[NearMisses, Record(NearMisses)] = field(default_factory=NearMisses)

    def __hash__(self) -> int:
        return hash(self.digest)

    @cached_property
    def labels(self) -> Weighted[str]:
        clean = (UNIT - self.exception_rate) * sum(self.classes.values())
        faulty = [(label, weight * self.exception_rate) for label, weight in self.classes.items()]
        return Weighted([*faulty, (MATCH, clean)])

    @cached_property
    def exceptions(self) -> Weighted[str]:
        return Weighted(self.classes.items())

    @cached_property
    def customer_amounts(self) -> AmountMix:
        return COMMERCIAL.between(*self.amounts["customer"])

    @cached_property
    def treasury_amounts(self) -> AmountMix:
        ends = self.amounts.get("treasury")
        return TREASURY.between(*ends) if ends else TREASURY

    @cached_property
    def spread_ppm(self) -> int:
        """Dealt rates lie this close to the mid rate. A stale one needs twice the tolerance."""
        return max(_SMALLEST_SPREAD_PPM, self.fx_tolerance[1] * 12 // 5)
