"""Reads the recipe keys that the first release lacked, and makes options of their values."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from datetime import date, datetime
from functools import partial
from itertools import pairwise
from typing import Any

from reconbench.arguments import as_whole_number
from reconbench.errors import InputError
from reconbench.generator.drawing import amounts
from reconbench.generator.drawing.currencies import CURRENCY_BY_CODE, MILLION
from reconbench.generator.drawing.draw import Weighted
from reconbench.generator.drawing.pools import POOL_DATES, POOLS
from reconbench.generator.pairs.options import (
    RELEASED_NEAR_MISSES,
    NearMisses,
    PairOptions,
    Practice,
)
from reconbench.generator.pairs.wording import TEXT_FIELDS
from reconbench.generator.recipe import UNIT, scaled
from reconbench.generator.recipe_files import RecipeReader
from reconbench.generator.writers import STATEMENT_FORMATS
from reconbench.generator.writers.ledgers import LEDGER_FORMATS
from reconbench.generator.writers.own_dialect import OWN, writable_part

# An account's references are numbered to a thousand, and near ones need gaps.
MOST_ENTRIES = 500
_LARGEST_AMOUNT = 10**9
# The frozen calendars reach a year further on both sides.
_FIRST_DAY, _LAST_DAY = date(2016, 1, 1), date(2034, 12, 31)
_LONGEST_TEXT = 80
OWN_DIALECT = f"MT940.{OWN}"
_FIELD = re.compile(r"\{(\w*)\}")


def _given(reader: RecipeReader, table: str, keys: Sequence[str]) -> dict[str, Any]:
    """The keys that a table holds, and no others."""
    with reader.at(table):
        if not isinstance(content := reader.content[table], Mapping):
            raise InputError(f"{table} must be a table, not {content!r:.80}")
    reader.known_keys({str(key): value for key, value in content.items()}, keys, table)
    return {key: content[key] for key in keys if key in content}


def _each(
    table: str, keys: Sequence[str], read: Callable[[str, Any], Any], reader: RecipeReader
) -> dict[str, Any]:
    values = _given(reader, table, keys)
    for key, value in values.items():
        with reader.at(table, key):
            values[key] = read(key, value)
    return values


def _one(key: str, read: Callable[[str, Any], Any], reader: RecipeReader) -> Any:
    with reader.at(key):
        return read(key, reader.content[key])


def _weights(table: str, keys: Sequence[str], reader: RecipeReader) -> dict[str, float]:
    return {key: weight / UNIT for key, weight in reader.weights(table, keys).items()}


def _dialect_names() -> list[str]:
    formats = STATEMENT_FORMATS.values()
    bundled = [f"{each.name}.{dialect.name}" for each in formats for dialect in each.dialects]
    return [*bundled, OWN_DIALECT]


def _own_dialect(key: str, table: object) -> dict[str, Any]:
    if not isinstance(table, Mapping):
        raise InputError(f"{key} must be a table with the keys of a dialect file")
    return writable_part(table)


def _countries(table: str, reader: RecipeReader) -> dict[str, float]:
    """Which countries exist depends on the vocabulary, so the recipe checks that later."""
    given = reader.content[table]
    return _weights(table, sorted(map(str, given)) if isinstance(given, Mapping) else [], reader)


def _switch(key: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"{key} must be true or false, not {value!r:.80}")
    return value


def _share(key: str, value: object) -> float:
    if scaled(value, key, UNIT, 1) % (UNIT // 100):
        raise InputError(f"{key} goes in steps of 0.01, so it can't be {value}")
    return scaled(value, key, 100, 1) / 100


def _ends(key: str, value: Any, read: Callable[[Any], Any]) -> list[Any]:
    is_range = isinstance(value, list | tuple) or bool(getattr(value, "ndim", 0))
    ends = [read(end) for end in (value if is_range else (value, value))]
    if len(ends) != 2 or ends[0] > ends[1]:
        shown = ", ".join(map(str, value))
        raise InputError(f"{key} must be one value or [lowest, highest], not [{shown:.80}]")
    return ends


def _money(key: str, value: object) -> list[float]:
    def cents(end: object) -> float:
        if scaled(end, key, UNIT, _LARGEST_AMOUNT) % (UNIT // 100):
            raise InputError(f"{key} has two decimals at most, not {end}")
        return scaled(end, key, 100, _LARGEST_AMOUNT) / 100

    return _ends(key, value, cents)


def _amount_range(key: str, value: object) -> list[float]:
    smallest, largest = _money(key, value)
    if smallest < 1 or largest < 10 * smallest:
        raise InputError(
            f"{key} must start at 1 or more and end at ten times that or more, not {value}"
        )
    return [smallest, largest]


def _fx_tolerance(key: str, value: object) -> list[float]:
    ends = _ends(key, value, lambda end: scaled(end, key, MILLION, 1))
    if ends[0] < 100 or ends[1] > 50_000:
        raise InputError(f"{key} is a fraction from 0.0001 to 0.05, not {value}")
    return [end / MILLION for end in ends]


def _entries(key: str, value: object) -> list[int]:
    return _ends(key, value, lambda end: as_whole_number(key, end, 4, MOST_ENTRIES))


def _day(value: object) -> str:
    try:
        day = date.fromisoformat(value) if isinstance(value, str) else value
    except ValueError:
        day = None
    if isinstance(day, date) and not isinstance(day, datetime) and _FIRST_DAY <= day <= _LAST_DAY:
        return day.isoformat()
    raise InputError(f"a date must be from {_FIRST_DAY} to {_LAST_DAY}, not {value!s:.80}")


def _dates(reader: RecipeReader) -> dict[str, list[str]]:
    given = _each("dates", POOLS, lambda key, value: _ends(key, value, _day), reader)
    dates = {pool: given.get(pool) or list(map(str, POOL_DATES[pool])) for pool in POOLS}
    for earlier, later in pairwise(POOLS):
        if dates[earlier][1] >= dates[later][0]:
            with reader.at("dates", later if later in given else earlier):
                raise InputError(
                    f"{later} starts on {dates[later][0]}, so {earlier} must end before that, "
                    f"not on {dates[earlier][1]}"
                )
    return dates


def _text(text: object) -> str:
    if not isinstance(text, str) or not text.isprintable() or len(text) > _LONGEST_TEXT:
        raise InputError(
            f"a text is one line of up to {_LONGEST_TEXT} characters, not {text!r:.99}"
        )
    if set(_FIELD.findall(text)) - set(TEXT_FIELDS) or re.search("[{}]", _FIELD.sub("", text)):
        known = ", ".join(f"{{{name}}}" for name in TEXT_FIELDS)
        raise InputError(f"{text!r} has braces other than {known}")
    if re.search(r"[^ (:.#]\{ref\}|\{ref\}[^ ),.]|\{ref\}.*\{ref\}", text):
        raise InputError(f"{{ref}} must stand once and apart from its neighbours, unlike {text!r}")
    return text


def _texts(key: str, value: object) -> list[str]:
    if not isinstance(value, list | tuple) or not value:
        raise InputError(f'{key} must be a list such as ["Invoice {{ref}}"], not {value!r:.80}')
    return list(map(_text, value))


def _held_out(reader: RecipeReader) -> dict[str, Any]:
    ledgers = [f"{name}.{one}" for name, each in LEDGER_FORMATS.items() for one in each.dialects]
    known = [*LEDGER_FORMATS, *ledgers, *STATEMENT_FORMATS, *_dialect_names()]
    given = _given(reader, "held_out", ("share", "layouts"))
    with reader.at("held_out", "share"):
        share = _share("share", given.get("share", 0.2))
    with reader.at("held_out", "layouts"):
        layouts = given.get("layouts")
        if not isinstance(layouts, list | tuple):
            raise InputError(f'layouts must be a list such as ["MT940.cntp"], not {layouts!r:.80}')
        for name in layouts:
            if name not in known:
                raise InputError(f"there is no layout {name!r:.80}, only {', '.join(known)}")
    return {"share": share, "layouts": sorted(set(layouts))}


def _names(options: type) -> list[str]:
    return [field.name for field in fields(options)]


# Each with what reads its value as JSON. A recipe's streams are keyed by its content, so these
# have no default: one that is left out must change nothing.
LATER_KEYS: dict[str, Callable[[RecipeReader], Any]] = {
    "annotations": partial(_one, "annotations", _switch),
    "entries": partial(_one, "entries", _entries),
    "conversion_rate": partial(_one, "conversion_rate", _share),
    "amount_tolerance": partial(_one, "amount_tolerance", _money),
    "fx_tolerance": partial(_one, "fx_tolerance", _fx_tolerance),
    "dialects": lambda reader: _weights("dialects", _dialect_names(), reader),
    "own_dialect": partial(_one, "own_dialect", _own_dialect),
    "currencies": partial(_weights, "currencies", list(CURRENCY_BY_CODE)),
    "foreign_currencies": partial(_weights, "foreign_currencies", list(CURRENCY_BY_CODE)),
    "countries": partial(_countries, "countries"),
    "party_countries": partial(_countries, "party_countries"),
    "dates": _dates,
    "amounts": partial(_each, "amounts", ("customer", "treasury"), _amount_range),
    "remittance": partial(_each, "remittance", ("payments", "receipts"), _texts),
    "held_out": _held_out,
    "practice": partial(_each, "practice", _names(Practice), _switch),
    "near_misses": partial(
        _each, "near_misses", _names(NearMisses), lambda key, n: as_whole_number(key, n, 0, 100)
    ),
}


def _whole(ends: Sequence[float], unit: int) -> tuple[int, int]:
    return round(ends[0] * unit), round(ends[1] * unit)


def options_of(later: Mapping[str, Any]) -> PairOptions:
    given: dict[str, Any] = {
        "practice": Practice(**later.get("practice", {})),
        "near_misses": NearMisses(**later["near_misses"])
        if "near_misses" in later
        else RELEASED_NEAR_MISSES,
        "annotations": later.get("annotations", False),
    }
    for key in ("currencies", "foreign_currencies", "countries", "party_countries"):
        if key in later:
            given[key] = {code: round(weight * UNIT) for code, weight in later[key].items()}
            if key.endswith("currencies"):
                given[key] = Weighted((CURRENCY_BY_CODE[c], n) for c, n in given[key].items())
    for key, unit in (("amount_tolerance", 100), ("fx_tolerance", MILLION), ("entries", 1)):
        if key in later:
            given[key] = _whole(later[key], unit)
    if "fx_tolerance" in later:
        # A stale rate needs room for twice the tolerance.
        given["spread_ppm"] = max(PairOptions().spread_ppm, given["fx_tolerance"][1] * 12 // 5)
    if "conversion_rate" in later:
        given["conversion_percent"] = round(100 * later["conversion_rate"])
    if "dates" in later:
        given["dates"] = {
            pool: tuple(map(date.fromisoformat, ends)) for pool, ends in later["dates"].items()
        }
    for kind, ends in later.get("amounts", {}).items():
        mix = amounts.TREASURY if kind == "treasury" else amounts.COMMERCIAL
        given[f"{kind}_amounts"] = mix.between(*_whole(ends, 100))
    for key, texts in later.get("remittance", {}).items():
        given[f"{key.removesuffix('s')}_texts"] = tuple(texts)
    if "held_out" in later:
        given["held_out"] = frozenset(later["held_out"]["layouts"])
        given["held_out_percent"] = round(100 * later["held_out"]["share"])
    practice = given["practice"]
    given["worded"] = bool(
        practice.local_texts
        or practice.payer_references
        or practice.route_codes
        or given["near_misses"].fee_words
        or later.get("remittance")
    )
    given["may_round_past"] = "amounts" in later or "fx_tolerance" in later
    return PairOptions(**given)
