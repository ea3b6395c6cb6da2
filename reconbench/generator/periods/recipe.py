"""What a dataset of period tasks is made of. docs/period-generator.md describes the keys."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any, Self

from reconbench.arguments import as_whole_number
from reconbench.errors import InputError
from reconbench.generator.drawing.currencies import CURRENCY_BY_CODE
from reconbench.generator.drawing.draw import HARDEST, Draw, Weighted
from reconbench.generator.drawing.vocabulary import vocabulary_sha256
from reconbench.generator.periods.cases import FAMILIES
from reconbench.generator.periods.channels import DIALECTS, PROFILES, Channel
from reconbench.generator.recipe import UNIT, Difficulty, Recipe
from reconbench.generator.recipe_files import RecipeReader

FEWEST_ITEMS, MOST_ITEMS = 20, 100_000

# The first four are in the order of a Channel's fields.
_TABLES = {
    "profiles": PROFILES,
    "currencies": tuple(CURRENCY_BY_CODE),
    "statement_formats": tuple(DIALECTS),
    "dialects": tuple(name for names in DIALECTS.values() for name in names if name),
    "cases": tuple(FAMILIES),
}
_CHANNEL_TABLES = tuple(_TABLES)[:4]


@dataclass(frozen=True, kw_only=True)
class PeriodRecipe(Recipe):
    """The tables hold only what can be drawn, so that a key at weight 0 changes nothing."""

    kind = "period"
    splits = ("train", "validation", "test")

    # The fewest and the most rows and lines of a period, together.
    items: tuple[int, int]
    profiles: dict[str, int]
    currencies: dict[str, int]
    statement_formats: dict[str, int]
    dialects: dict[str, int]
    cases: dict[str, int]

    def as_dict(self) -> dict[str, Any]:
        content: dict[str, Any] = {
            "kind": self.kind,
            "name": self.name,
            "sizes": dict(self.sizes),
            "difficulty": [level / HARDEST for level in self.difficulty],
            "items": list(self.items),
        }
        for table in _TABLES:
            content[table] = {key: weight / UNIT for key, weight in getattr(self, table).items()}
        if self.vocabulary is not None:
            content["vocabulary"] = self.vocabulary
            content["vocabulary_sha256"] = vocabulary_sha256(self.vocabulary_folder)
        return content

    def with_difficulty(self, difficulty: Difficulty) -> Self:
        """Cases that can no longer happen give way, or the manifest's recipe would be refused."""
        recipe = super().with_difficulty(difficulty)
        hardest = recipe.difficulty[1]
        cases = {key: one for key, one in self.cases.items() if _has_cases(self, key, hardest)}
        return replace(recipe, cases=cases)

    def combinations(self) -> Iterator[Channel]:
        for chosen in product(self.profiles, self.currencies, self.statement_formats):
            for dialect in DIALECTS[chosen[-1]]:
                if not dialect or dialect in self.dialects:
                    yield Channel(*chosen, dialect)

    @cached_property
    def channels(self) -> list[Channel]:
        return [channel for channel in self.combinations() if not channel.objection()]

    @cached_property
    def accounts(self) -> set[tuple[str, frozenset[str]]]:
        """The channels, as cases see them."""
        return {(channel.profile, channel.features()) for channel in self.channels}

    def draw_channel(self, draw: Draw) -> Channel:
        """Each part by its weight, among those that go with the parts before it."""
        channels = self.channels
        for at, table in enumerate(_CHANNEL_TABLES):
            weights = getattr(self, table)
            options = sorted({channel[at] for channel in channels})
            chosen = Weighted((option, weights.get(option, 1)) for option in options).pick(draw)
            channels = [channel for channel in channels if channel[at] == chosen]
        return channels[0]


def _item_range(given: object) -> tuple[int, int]:
    is_range = isinstance(given, list | tuple) or bool(getattr(given, "ndim", 0))
    ends: Any = given if is_range else (given, given)
    counts = [as_whole_number("items", end) for end in ends]
    if len(counts) != 2 or counts[0] > counts[1]:
        raise InputError(f"items must be one number or [fewest, most], not {given}")
    if counts[0] < FEWEST_ITEMS or counts[1] > MOST_ITEMS:
        raise InputError(f"a period has {FEWEST_ITEMS} to {MOST_ITEMS:,} items, not {given}")
    return counts[0], counts[1]


def _weights(reader: RecipeReader, table: str) -> dict[str, int]:
    """A recipe can do without cases, and one of MT950s alone without dialects."""
    keys = _TABLES[table]
    if table in ("cases", "dialects") and all(
        weight == 0 and weight is not False for weight in reader.table(table, keys).values()
    ):
        return {}
    return dict(sorted(reader.weights(table, keys).items()))


def _has_cases(recipe: PeriodRecipe, family: str, difficulty: int) -> bool:
    return any(
        case.can_happen(*account, difficulty)
        for case in FAMILIES[family]
        for account in recipe.accounts
    )


def _why_not(recipe: PeriodRecipe, table: str, key: str) -> str:
    if table == "cases":
        if _has_cases(recipe, key, HARDEST):
            return (
                f"there is no case of {key} at difficulty 0; raise it, or take {key} out of [cases]"
            )
        return (
            f"these profiles, currencies and formats have no case of {key}; "
            "add to them, or take it out of [cases]"
        )
    at = _CHANNEL_TABLES.index(table)
    for channel in recipe.combinations():
        if channel[at] == key and (objection := channel.objection()):
            return f"{key} goes with nothing else in this recipe: {objection}"
    if table == "dialects":
        needed = next(name for name, dialects in DIALECTS.items() if key in dialects)
        return f"the dialect {key} needs {needed} among the [statement_formats]"
    formats = [key] if table == "statement_formats" else recipe.statement_formats
    needed = ", ".join(dialect for name in formats for dialect in DIALECTS[name])
    return f"{' or '.join(formats)} needs one of the [dialects] {needed}"


def _without_the_impossible(
    reader: RecipeReader, recipe: PeriodRecipe, written: set[str]
) -> PeriodRecipe:
    """What the user wrote must be possible. What came from the bundled recipe gives way."""
    channels = recipe.channels
    possible = {
        table: {channel[at] for channel in channels} for at, table in enumerate(_CHANNEL_TABLES)
    }
    hardest = recipe.difficulty[1]
    possible["cases"] = {family for family in recipe.cases if _has_cases(recipe, family, hardest)}
    kept: dict[str, Any] = {}
    for table in (*reversed(_CHANNEL_TABLES), "cases"):
        weights = getattr(recipe, table)
        kept[table] = {key: weight for key, weight in weights.items() if key in possible[table]}
        for key in weights:
            if table in written and key not in kept[table]:
                with reader.at(table, key):
                    raise InputError(_why_not(recipe, table, key))
    if not channels:
        with reader.at("dialects"):
            raise InputError("[dialects] needs a weight above 0")
    return replace(recipe, **kept)


def read_recipe(reader: RecipeReader) -> PeriodRecipe:
    written = set(reader.content)
    shared = reader.begin(PeriodRecipe, ("items", *_TABLES), defaults="periods")
    with reader.at("items"):
        items = _item_range(reader.content["items"])
    tables: dict[str, Any] = {table: _weights(reader, table) for table in _TABLES}
    return _without_the_impossible(reader, PeriodRecipe(**shared, items=items, **tables), written)
