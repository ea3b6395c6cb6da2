"""The keys of a recipe of period tasks. seeds/periods.toml has their defaults."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Annotated, Any, Self

from reconbench.generator.periods.cases import FAMILIES
from reconbench.generator.periods.channels import DIALECTS, LEDGER_FORMATS, PROFILES, Channel
from reconbench.generator.recipe import Difficulty, OwnDialect, Recipe, Sizes
from reconbench.generator.recipe_files import RecipeReader, bundled_recipe
from reconbench.generator.recipe_keys import UNIT, Number, Range, RecipeKeyError, Weights, Whole
from reconbench.generator.sampling.countries import COUNTRIES
from reconbench.generator.sampling.draw import HARDEST, Draw, Weighted
from reconbench.generator.sampling.money import CURRENCY_BY_CODE
from reconbench.generator.writers.own_dialect import OWN, own_dialect

# In the order of a Channel's fields.
_CHANNEL_TABLES = (
    "profiles",
    "countries",
    "currencies",
    "statement_formats",
    "dialects",
    "ledger_formats",
)
_DIALECTS = [name for names in DIALECTS.values() for name in names if name] + [OWN]


@dataclass(frozen=True, kw_only=True)
class PeriodRecipe(Recipe):
    """The tables hold only what can be drawn, so that a key at weight 0 changes nothing."""

    kind = "period"
    splits = ("train", "validation", "test")

    sizes: Annotated[dict[str, int], Sizes(splits)]
    # The fewest and the most rows and lines of a month, together.
    items: Annotated[tuple[int, int], Range(Whole(20, 100_000))]
    # Regulars need six months to show their habits, and a bank's references recur after a year.
    settled_months: Annotated[int | None, Whole(6, 11)] = None
    profiles: Annotated[dict[str, int], Weights(sorted(PROFILES))]
    # Where the account's owner is. Without them, that follows from the currency.
    countries: Annotated[dict[str, int] | None, Weights(sorted(COUNTRIES))] = None
    currencies: Annotated[dict[str, int], Weights(sorted(CURRENCY_BY_CODE))]
    statement_formats: Annotated[dict[str, int], Weights(sorted(DIALECTS))]
    # A recipe of MT950s alone needs no dialects.
    dialects: Annotated[dict[str, int], Weights(sorted(_DIALECTS), may_be_empty=True)]
    ledger_formats: Annotated[dict[str, int], Weights(LEDGER_FORMATS)]
    own_dialect: Annotated[dict[str, Any] | None, OwnDialect()] = None
    cases: Annotated[dict[str, int], Weights(sorted(FAMILIES), may_be_empty=True)]
    # In millionths. Without it, the rate follows from the cases and the difficulty.
    exception_rate: Annotated[int | None, Number(0, 1, UNIT)] = None

    def with_difficulty(self, difficulty: Difficulty) -> Self:
        """Cases that can no longer happen give way, or the manifest's recipe would be refused."""
        recipe = super().with_difficulty(difficulty)
        hardest = recipe.difficulty[1]
        cases = {key: one for key, one in self.cases.items() if _has_cases(self, key, hardest)}
        return replace(recipe, cases=cases)

    def combinations(self) -> Iterator[Channel]:
        own = {OWN: own_dialect(self.own_dialect)} if self.own_dialect else {}
        writers = DIALECTS | {"MT940": DIALECTS["MT940"] | own}
        countries = self.countries or [""]
        for chosen in product(self.profiles, countries, self.currencies, self.statement_formats):
            for dialect, writer in writers[chosen[-1]].items():
                if not dialect or dialect in self.dialects:
                    yield from (
                        Channel(*chosen, dialect, one, writer, self.settled_months or 0)
                        for one in self.ledger_formats
                    )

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
            weights = getattr(self, table) or {}
            options = sorted({str(channel[at]) for channel in channels})
            chosen = Weighted((option, weights.get(option, 1)) for option in options).pick(draw)
            channels = [channel for channel in channels if channel[at] == chosen]
        return channels[0]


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


def _without_the_impossible(recipe: PeriodRecipe, written: Collection[str]) -> PeriodRecipe:
    """What the user wrote must be possible. What came from the bundled recipe gives way."""
    channels = recipe.channels
    possible = {
        table: {channel[at] for channel in channels} for at, table in enumerate(_CHANNEL_TABLES)
    }
    hardest = recipe.difficulty[1]
    possible["cases"] = {family for family in recipe.cases if _has_cases(recipe, family, hardest)}
    kept: dict[str, Any] = {}
    for table in (*reversed(_CHANNEL_TABLES), "cases"):
        if (weights := getattr(recipe, table)) is None:
            continue
        kept[table] = {key: weight for key, weight in weights.items() if key in possible[table]}
        for key in weights:
            if table in written and key not in kept[table]:
                raise RecipeKeyError(_why_not(recipe, table, key), table, key)
    if not channels:
        raise RecipeKeyError("[dialects] needs a weight above 0", "dialects")
    return replace(recipe, **kept)


def _fit_own_dialect(recipe: PeriodRecipe) -> PeriodRecipe:
    """Write every MT940 in the user's dialect, unless the recipe weighs it."""
    if recipe.own_dialect is None:
        if OWN in recipe.dialects:
            raise RecipeKeyError(f"the dialect {OWN} needs a dialect_file", "dialects", OWN)
        return recipe
    if "MT940" not in recipe.statement_formats:
        cause = "a dialect is written as MT940, so that format needs a weight"
        raise RecipeKeyError(cause, "statement_formats")
    if OWN in recipe.dialects:
        return recipe
    others = {name: one for name, one in recipe.dialects.items() if name not in DIALECTS["MT940"]}
    return replace(recipe, dialects=others | {OWN: UNIT})


def read_recipe(reader: RecipeReader) -> PeriodRecipe:
    reader.load_dialect_file()
    recipe = reader.read(bundled_recipe(PeriodRecipe, "periods"), ("dialect_file",))
    with reader.at():
        return _without_the_impossible(_fit_own_dialect(recipe), reader.content)
