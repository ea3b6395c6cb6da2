"""Company names in pairs of look-alikes, from a Faker locale's surnames."""

import difflib
import re
import tomllib
from collections.abc import Callable, Iterable
from typing import Any

from faker import Faker
from faker.config import AVAILABLE_LOCALES

from reconbench.errors import InputError
from reconbench.generator.sampling.draw import Draw, Weighted
from reconbench.generator.sampling.names import clearly_differ, pool_of_name, to_ascii
from reconbench.resources import SEEDS

_PAIRS = {"train": 1150, "validation": 200, "test": 400}
_PATTERNS = Weighted(
    [
        ("{head} {trade} {form}", 34),
        ("{head} {partner} {form}", 8),
        ("{head} {partner} {trade} {form}", 8),
        ("{head} & {partner} {form}", 10),
        ("{head}-{partner} {trade} {form}", 10),
        ("{head} & {partner} {trade} {form}", 8),
        ("{head} {qualifier} {trade} {form}", 10),
        ("{head}, {partner} & {third} {trade} {form}", 5),
        ("{head} {partner} {qualifier} {trade} & {sideline} {form}", 7),
    ]
)
_SURNAME = r"[A-Z][A-Za-z]{2,13}"
_PLACE = r"[A-Za-z][A-Za-z .-]{2,26}"
_LEGAL_FORM = r"[A-Za-z][A-Za-z .]{1,11}"


def _writable(texts: Iterable[str], pattern: str) -> list[str]:
    """Those that SWIFT's character set can spell, by the benchmark's rules for accents."""
    return sorted(text for text in set(texts) if re.fullmatch(pattern, to_ascii(text, expand=True)))


def _sample(provider: Callable[[], str], pattern: str, draws: int) -> list[str]:
    return _writable((provider() for _ in range(draws)), pattern)


def _respelled(draw: Draw, surname: str, surnames: list[str]) -> str:
    """A real surname close to this one, or else this one with another vowel."""
    same_initial = [other for other in surnames if other[0] == surname[0] and other != surname]
    if close := difflib.get_close_matches(surname, same_initial, cutoff=0.72):
        return draw.pick(close)
    vowels = [place for place, letter in enumerate(surname) if letter in "aeiou"]
    if not vowels:
        return surname
    place = draw.pick(vowels)
    return surname[:place] + draw.pick("aeio") + surname[place + 1 :]


def _pairs(locale: str, pool: str, parts: dict[str, list[str]]) -> list[list[str]]:
    draw = Draw(f"names|{locale}|{pool}")
    surnames = parts["partner"]
    parts = parts | {"head": [name for name in surnames if pool_of_name(name) == pool]}
    pairs: list[list[str]] = []
    taken: set[str] = set()
    for _ in range(50 * _PAIRS[pool] if parts["head"] else 0):
        pattern = _PATTERNS.pick(draw)
        chosen = {part: draw.pick(options) for part, options in parts.items()}
        part = draw.pick([part for part in ("head", "partner", "trade") if part in pattern])
        respell = part == "head" or (part == "partner" and draw.percent(60))
        changed = _respelled(draw, chosen[part], surnames) if respell else draw.pick(parts[part])
        pair = [pattern.format_map(chosen), pattern.format_map(chosen | {part: changed})]
        if (
            len(set(chosen.values())) == len(chosen)
            and taken.isdisjoint(pair)
            and pool_of_name(pair[1]) == pool
            and clearly_differ(*pair)
        ):
            taken.update(pair)
            pairs.append(pair)
        if len(pairs) == _PAIRS[pool]:
            return sorted(pairs)
    raise InputError(f"locale {locale} has too few surnames in Latin script to fill {pool}")


def locale_vocabulary(locale: str) -> dict[str, Any]:
    if locale not in AVAILABLE_LOCALES or not re.fullmatch(r"[a-z]+_[A-Z]{2}", locale):
        raise InputError(f"{locale!r} is not a Faker locale with a country, such as pt_BR")
    language, country = locale.split("_")
    table = tomllib.loads((SEEDS / "trades.toml").read_text("utf-8"))
    words = table["languages"].get(language, table["languages"]["en"])
    known = table["locales"].get(locale, {})
    faker = Faker(locale, use_weighting=False)
    faker.seed_instance(0)
    surnames = _sample(getattr(faker, "last_romanized_name", faker.last_name), _SURNAME, 8000)
    towns = known.get("towns") or _sample(faker.city, _PLACE, 40)
    streets = known.get("streets") or _sample(faker.street_name, _PLACE, 120)
    if not (surnames and towns and streets):
        raise InputError(f"locale {locale} has no surnames, towns or streets in Latin script")
    parts = {
        "partner": surnames,
        "third": surnames,
        "trade": words["trades"],
        "sideline": words["trades"],
        "qualifier": words["qualifiers"],
        "form": known.get("forms") or _sample(faker.company_suffix, _LEGAL_FORM, 60) or ["Ltd"],
    }
    names = {pool: _pairs(locale, pool, parts) for pool in _PAIRS}
    return {"country": country, "towns": towns, "streets": streets, "names": names}
