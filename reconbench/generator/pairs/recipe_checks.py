"""Refuses a pair recipe whose keys are sound one by one, but leave no task to draw together."""

from __future__ import annotations

from itertools import product
from typing import TYPE_CHECKING

from reconbench.errors import InputError
from reconbench.generator.drawing.draw import Draw
from reconbench.generator.drawing.vocabulary import load_vocabulary
from reconbench.generator.pairs.faults import FAULTS
from reconbench.generator.pairs.layout import draw_layout
from reconbench.generator.pairs.option_keys import OWN_DIALECT
from reconbench.generator.pairs.places import floats_against
from reconbench.generator.recipe_files import RecipeReader
from reconbench.storage.toml import line_of
from reconbench.taxonomy import MATCH

if TYPE_CHECKING:
    from reconbench.generator.pairs.recipe import PairRecipe

# Beyond this, a balance could outgrow the 14 digits of a message.
_LARGEST_TURNOVER = 5 * 10**10
_TABLES = ("classes", "ledger_formats", "statement_formats", "dialects", "held_out")


def check_recipe(reader: RecipeReader, recipe: PairRecipe) -> None:
    _require_own_dialect(reader, recipe)
    _require_room_for_amounts(reader, recipe)
    _require_places(reader, recipe)
    _require_room_for_classes(reader, recipe)


def _require_room_for_amounts(reader: RecipeReader, recipe: PairRecipe) -> None:
    later, options = recipe.later, recipe.mix.options
    smallest = min(options.customer_amounts.smallest, options.treasury_amounts.smallest)
    tolerance = options.amount_tolerance[1] if options.amount_tolerance else 500
    if 2 * tolerance > smallest:
        with reader.at("amounts" if "amounts" in later else "amount_tolerance"):
            raise InputError(
                f"amounts start at {smallest / 100:.2f}, and amount_tolerance, which reaches "
                f"{tolerance / 100:.2f}, must stay within half of that; change either"
            )
    for kind, (_, largest) in later.get("amounts", {}).items():
        if options.entries and options.entries[1] * largest > _LARGEST_TURNOVER:
            with reader.at("amounts", kind):
                raise InputError(
                    f"{options.entries[1]} entries of up to {largest:,.0f} could outgrow a balance"
                )


def _require_own_dialect(reader: RecipeReader, recipe: PairRecipe) -> None:
    if "own_dialect" in recipe.later:
        if "MT940" not in recipe.statement_formats:
            with reader.at("statement_formats"):
                raise InputError("a dialect is written as MT940, so that format needs a weight")
        return
    held_out = recipe.later.get("held_out", {}).get("layouts", ())
    for table, names in (("dialects", recipe.later.get("dialects", ())), ("held_out", held_out)):
        if OWN_DIALECT in names:
            with reader.at(table):
                raise InputError(f"{OWN_DIALECT} needs a dialect_file")


def _require_places(reader: RecipeReader, recipe: PairRecipe) -> None:
    options = recipe.mix.options
    for table in ("countries", "party_countries"):
        for country in recipe.later.get(table, ()):
            locales = load_vocabulary(recipe.vocabulary_folder, "test").locales
            if country not in (known := sorted({locale.country for locale in locales})):
                with reader.at(table, country):
                    raise InputError(
                        f"there are no names from {country!r:.80}, only from {', '.join(known)}; "
                        "`reconbench freeze` makes a vocabulary with others"
                    )
    if foreign := options.foreign_currencies:
        for own in options.currencies.options:
            if not any(floats_against(own, other) for other in foreign.options):
                with reader.at("foreign_currencies"):
                    raise InputError(
                        f"[foreign_currencies] has none that floats against {own.code}"
                    )


def _homeless(recipe: PairRecipe, held_out: bool) -> list[str]:
    """The labels that no layout can carry."""
    draw, mix = Draw("layouts"), recipe.mix
    homeless = [MATCH, *recipe.classes]
    for formats in list(product(mix.ledger_formats.options, mix.statement_formats.options)) * 200:
        layout = draw_layout(draw, *formats, mix.options, held_out)
        if recipe.allows(layout, held_out):
            homeless = [one for one in homeless if one != MATCH and not FAULTS[one].fits(layout)]
            if not homeless:
                break
    return homeless


def _require_room_for_classes(reader: RecipeReader, recipe: PairRecipe) -> None:
    if homeless := _homeless(recipe, held_out=False):
        tables = (*_TABLES, "conversion_rate")
        with reader.at(*[name for name in tables if line_of(reader.toml, [name])][:1], homeless[0]):
            if MATCH in homeless:
                raise InputError(
                    "no account has these formats, unless they are held out: with trade_routes, "
                    "an MT950 goes to banks, version 02 of camt to companies, and MT940.german "
                    "to a company's euro account in DE"
                )
            raise InputError(
                f"these formats lack the fields for {', '.join(homeless)}; "
                "add formats, or list the other classes under [classes]"
            )
    if recipe.mix.options.held_out and (homeless := _homeless(recipe, held_out=True)):
        with reader.at("held_out", "layouts"):
            if MATCH in homeless:
                raise InputError("none of these layouts belongs to a format of this recipe")
            raise InputError(
                f"these layouts lack the fields for {', '.join(homeless)}; hold out another too"
            )
