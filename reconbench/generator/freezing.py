"""Freezes names and calendars, since the output of Faker and holidays changes between versions."""

import difflib
import json
import re
import tomllib
from collections.abc import Callable, Hashable, Iterable, Sequence
from datetime import date, timedelta
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from faker import Faker
from faker.config import AVAILABLE_LOCALES

from reconbench.arguments import as_path, as_text
from reconbench.errors import InputError, import_extra
from reconbench.generator.sampling.draw import Draw, Weighted
from reconbench.generator.sampling.names import clearly_differ, pool_of_name, to_ascii
from reconbench.resources import SEEDS
from reconbench.storage.reports import ReportFile
from reconbench.task import WEEKDAYS

_FROZEN = ReportFile("a frozen vocabulary", "json")


def _one_list_a_line(content: dict[str, Any]) -> str:
    text = json.dumps(content, ensure_ascii=False, indent=1)
    flat = re.sub(r"\[[^\[\]{}]*\]", lambda found: re.sub(r"\n *", "", found[0]), text)
    return f"{flat}\n"


def freeze(
    out: str | PathLike[str], *, locales: Sequence[str] = (), calendars: bool = False
) -> list[Path]:
    """Write `names/<locale>.json` for each Faker locale, and `calendars.json` if asked.

    A recipe's `vocabulary` key names the folder. Returns the files written.
    """
    out = as_path("out", out)
    if isinstance(locales, str | bytes) or not isinstance(locales, Iterable):
        raise InputError(f'locales must be a list, as in ["pt_BR"], not {locales!r:.80}')
    locales = [as_text("a locale", name) for name in locales]
    if not isinstance(calendars, Hashable) or calendars not in (True, False):
        raise InputError(f"calendars must be True or False, not {calendars!r:.80}")
    if not locales and not calendars:
        raise InputError("nothing to freeze: name a locale, or ask for calendars")
    contents = {Path(out, "names", f"{name}.json"): _locale_vocabulary(name) for name in locales}
    if calendars:
        contents[Path(out, "calendars.json")] = _settlement_calendars()
    texts = {path: _one_list_a_line(content) for path, content in contents.items()}
    # An earlier release wrote no checksum, and a file of its that is up to date can stay.
    due = [p for p, text in texts.items() if not (p.is_file() and p.read_bytes() == text.encode())]
    for path in due:
        _FROZEN.check(path)
    for path in due:
        _FROZEN.save(path, [texts[path]])
    return list(contents)


# Company names come in pairs of look-alikes. Each pool has this many.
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
    """Keep the texts that SWIFT's character set can spell, by the benchmark's rules for accents."""
    return sorted(text for text in set(texts) if re.fullmatch(pattern, to_ascii(text, expand=True)))


def _sample(provider: Callable[[], str], pattern: str, draws: int) -> list[str]:
    return _writable((provider() for _ in range(draws)), pattern)


def _respelled(draw: Draw, surname: str, surnames: list[str]) -> str:
    """Return a real surname close to this one, or else this one with another vowel."""
    same_initial = [other for other in surnames if other[0] == surname[0] and other != surname]
    if close := difflib.get_close_matches(surname, same_initial, cutoff=0.72):
        return draw.pick(close)
    vowels = [place for place, letter in enumerate(surname) if letter in "aeiou"]
    if not vowels:
        return surname
    place = draw.pick(vowels)
    return surname[:place] + draw.pick("aeio") + surname[place + 1 :]


def _look_alike_pairs(locale: str, pool: str, parts: dict[str, list[str]]) -> list[list[str]]:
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


def _locale_vocabulary(locale: str) -> dict[str, Any]:
    if locale not in AVAILABLE_LOCALES or not re.fullmatch(r"[a-z]+_[A-Z]{2}", locale):
        raise InputError(f"{locale!r} is not a Faker locale with a country, such as pt_BR")
    language, country = locale.split("_")
    table = tomllib.loads((SEEDS / "trades.toml").read_text("utf-8"))
    words = table["languages"].get(language, table["languages"]["en"])
    known = table["locales"].get(locale, {})
    faker = Faker(locale, use_weighting=False)
    faker.seed_instance(0)
    surnames = _sample(getattr(faker, "last_romanized_name", faker.last_name), _SURNAME, 8000)
    surnames = sorted({*surnames, *known.get("surnames", ())})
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
    names = {pool: _look_alike_pairs(locale, pool, parts) for pool in _PAIRS}
    return {"country": country, "towns": towns, "streets": streets, "names": names}


_FIRST_YEAR, _LAST_YEAR = 2015, 2035


class _CalendarSource(NamedTuple):
    system: str
    entity: str
    subdivision: str | None = None
    categories: tuple[str, ...] = ("public",)
    every_year: tuple[tuple[int, int], ...] = ()
    # In days after Easter Sunday.
    also_closed: tuple[int, ...] = ()
    still_open: tuple[int, ...] = ()
    weekend: tuple[str, ...] = ("SAT", "SUN")


_GULF_WEEKEND = ("FRI", "SAT")

# Where no settlement system is named, a national or exchange calendar stands in for it.
_CALENDAR_SOURCES = {
    "EUR": _CalendarSource("TARGET", "XECB"),
    "USD": _CalendarSource("Fedwire", "XFED"),
    "GBP": _CalendarSource("CHAPS", "GB", "ENG"),
    "JPY": _CalendarSource("BOJ-NET", "JP", categories=("public", "bank")),
    "CHF": _CalendarSource("SIC", "CH", "ZH", every_year=((1, 2),)),
    # Banks open on Easter Monday, which is a holiday for the government alone.
    "CAD": _CalendarSource(
        "Canadian bank holidays (Toronto)",
        "CA",
        "ON",
        ("public", "government", "optional"),
        still_open=(1,),
    ),
    "AUD": _CalendarSource(
        "Australian holidays (New South Wales)", "AU", "NSW", ("public", "bank")
    ),
    "SEK": _CalendarSource("Swedish bank holidays", "SE", categories=("public", "de_facto")),
    "NOK": _CalendarSource("Norwegian holidays", "NO", every_year=((12, 24),)),
    # Banks close on Constitution Day, on both eves, and on the Friday after Ascension.
    "DKK": _CalendarSource(
        "Danish bank holidays", "DK", every_year=((6, 5), (12, 24), (12, 31)), also_closed=(40,)
    ),
    "PLN": _CalendarSource("Polish holidays", "PL"),
    "CZK": _CalendarSource("Czech holidays", "CZ"),
    "HUF": _CalendarSource("Hungarian holidays and bridge days", "HU"),
    "RON": _CalendarSource("Romanian holidays", "RO"),
    "SGD": _CalendarSource("Singaporean holidays", "SG"),
    "KRW": _CalendarSource("Korean bank holidays", "KR", categories=("public", "bank")),
    "SAR": _CalendarSource("Saudi holidays", "SA", weekend=_GULF_WEEKEND),
    "KWD": _CalendarSource("Kuwaiti holidays", "KW", weekend=_GULF_WEEKEND),
    "BHD": _CalendarSource("Bahraini holidays", "BH", weekend=_GULF_WEEKEND),
}


def _closed_days(source: _CalendarSource) -> list[str]:
    holidays = import_extra("holidays", "freeze")
    years = range(_FIRST_YEAR, _LAST_YEAR + 1)
    find = holidays.country_holidays if len(source.entity) == 2 else holidays.financial_holidays
    days = set(
        find(source.entity, subdiv=source.subdivision, years=years, categories=source.categories)
    )
    days.update(date(year, month, day) for year in years for month, day in source.every_year)
    easters = list(map(import_extra("dateutil.easter", "freeze").easter, years))
    days.update(easter + timedelta(after) for easter in easters for after in source.also_closed)
    days -= {easter + timedelta(after) for easter in easters for after in source.still_open}
    return sorted(day.isoformat() for day in days if WEEKDAYS[day.weekday()] not in source.weekend)


def _settlement_calendars() -> dict[str, Any]:
    calendars = {
        code: {
            "system": source.system,
            "weekend": source.weekend,
            "closed_days": _closed_days(source),
        }
        for code, source in _CALENDAR_SOURCES.items()
    }
    return {"first_year": _FIRST_YEAR, "last_year": _LAST_YEAR, "calendars": calendars}
