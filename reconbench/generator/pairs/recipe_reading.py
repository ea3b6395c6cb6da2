"""Reads a pair recipe, and makes sure that its keys leave tasks to draw when taken together.

A setting that the recipe inherits gives way to those that its user gave. Only a clash between
the user's own settings, or with what banks do, is an error.
"""

import logging
from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta
from functools import partial
from itertools import pairwise
from typing import Any

from reconbench.arguments import as_choice
from reconbench.generator.pairs.faults import can_carry
from reconbench.generator.pairs.layout import layouts_of
from reconbench.generator.pairs.places import floats_against
from reconbench.generator.pairs.recipe import DIALECTS, OWN_DIALECT, PairRecipe, format_of
from reconbench.generator.recipe_files import RecipeReader, RecipeSource, bundled_recipe
from reconbench.generator.recipe_keys import UNIT, RecipeKeyError
from reconbench.generator.sampling.money import CURRENCY_BY_CODE
from reconbench.generator.sampling.pools import POOLS
from reconbench.generator.sampling.vocabulary import load_vocabulary
from reconbench.generator.writers.spelling import unwritable_in_mt
from reconbench.taxonomy import MATCH

_BASES = ("default", "small", "hard", "realistic")
_FORMAT_KEYS = ("ledger_formats", "statement_formats", "dialects", "dialect_file", "own_dialect")
# Beyond this many cents, a balance could outgrow the 14 digits of a message.
_LARGEST_TURNOVER = 5 * 10**12
# Value dates stray by some days from their statement's.
_BETWEEN_SPLITS = timedelta(14)

_LOG = logging.getLogger("reconbench")

Given = Mapping[str, Any]


def load_recipe(source: RecipeSource = "default") -> PairRecipe:
    return read_recipe(RecipeReader.open(source))


def read_recipe(reader: RecipeReader) -> PairRecipe:
    given = reader.content
    _drop_practice(reader)
    with reader.at("based_on"):
        base = as_choice("based_on", given.get("based_on", "default"), _BASES)
    reader.load_dialect_file()
    recipe = reader.read(bundled_recipe(PairRecipe, base, "default"), ("based_on", "dialect_file"))
    with reader.at():
        _check_countries(recipe)
        _check_texts(recipe)
        for fit in (_fit_dates, _fit_amounts, _fit_currencies, _fit_own_dialect, _fit_layouts):
            recipe = fit(recipe, given)
    return recipe


def _drop_practice(reader: RecipeReader) -> None:
    """Migrate a recipe of generator version 1, whose [practice] switched realistic behaviour on."""
    switches = reader.content.get("practice")
    if isinstance(switches, Mapping):
        del reader.content["practice"]
        if off := [str(name) for name, value in switches.items() if value is not True]:
            _LOG.warning(
                "The recipe's [practice] switches off %s. That has no effect, as every practice "
                "is always on. You can delete the table.",
                ", ".join(off),
            )


def _check_countries(recipe: PairRecipe) -> None:
    for table in ("countries", "party_countries"):
        for country in getattr(recipe, table) or ():
            locales = load_vocabulary(recipe.vocabulary_folder, "test").locales
            if country not in (known := sorted({locale.country for locale in locales})):
                raise RecipeKeyError(
                    f"there are no names from {country!r:.80}, only from {', '.join(known)}; "
                    "`reconbench freeze` makes a vocabulary with others",
                    table,
                    country,
                )


def _check_texts(recipe: PairRecipe) -> None:
    formats = (*recipe.ledger_formats, *recipe.statement_formats)
    if not any(name.startswith("MT") for name in formats):
        return
    for kind, texts in recipe.remittance.items():
        for text in texts:
            if sign := unwritable_in_mt(text):
                raise RecipeKeyError(
                    f"{text!r} holds {sign!r}, which an MT message can't spell; use Latin letters "
                    "and common signs, or leave out the MT formats",
                    "remittance",
                    kind,
                )


def _fit_dates(recipe: PairRecipe, given: Given) -> PairRecipe:
    """Keep the splits' dates in order, by shortening inherited ranges where that is enough."""
    dates, own = dict(recipe.dates), given.get("dates", ())
    for earlier, later in pairwise(POOLS):
        (first, end), (start, last) = dates[earlier], dates[later]
        if later not in own and end < last:
            start = min(last, max(start, end + _BETWEEN_SPLITS))
        elif earlier not in own and first < start:
            end = max(first, min(end, start - _BETWEEN_SPLITS))
        if end >= start:
            raise RecipeKeyError(
                f"{later} starts on {start}, so {earlier} must end before that, not on {end}",
                "dates",
                later if later in own else earlier,
            )
        dates[earlier], dates[later] = (first, end), (start, last)
    return replace(recipe, dates=dates)


def _fit_amounts(recipe: PairRecipe, given: Given) -> PairRecipe:
    """Keep the tolerance within half of the smallest amount, and balances within their field."""
    for kind, (_, largest) in recipe.amounts.items():
        if recipe.entries[1] * largest > _LARGEST_TURNOVER:
            cause = f"{recipe.entries[1]} entries of up to {largest // 100:,}"
            raise RecipeKeyError(f"{cause} could outgrow a balance", "amounts", kind)
    smallest = min(recipe.customer_amounts.smallest, recipe.treasury_amounts.smallest)
    lowest, highest = recipe.amount_tolerance
    if 2 * highest <= smallest:
        return recipe
    if "amount_tolerance" in given:
        raise RecipeKeyError(
            f"amounts start at {smallest / 100:.2f}, and amount_tolerance, which reaches "
            f"{highest / 100:.2f}, must stay within half of that; change either",
            "amounts" if "amounts" in given else "amount_tolerance",
        )
    return replace(recipe, amount_tolerance=(min(lowest, smallest // 2), smallest // 2))


def _fit_currencies(recipe: PairRecipe, given: Given) -> PairRecipe:
    """Keep the account currencies that can be converted into one of the foreign ones."""
    if recipe.foreign_currencies is None:
        return recipe
    foreign = [CURRENCY_BY_CODE[code] for code in recipe.foreign_currencies]
    kept = {}
    for code, weight in recipe.currencies.items():
        if any(floats_against(CURRENCY_BY_CODE[code], other) for other in foreign):
            kept[code] = weight
        elif "currencies" in given:
            cause = f"[foreign_currencies] has none that floats against {code}"
            raise RecipeKeyError(cause, "foreign_currencies")
    return replace(recipe, currencies=kept)


def _fit_own_dialect(recipe: PairRecipe, given: Given) -> PairRecipe:
    """Write every MT940 in the user's dialect, unless the recipe weighs it or holds it out."""
    places = {"dialects": recipe.dialects, "held_out": recipe.held_out.layouts}
    named = [table for table, names in places.items() if OWN_DIALECT in names]
    if recipe.own_dialect is None:
        if named:
            raise RecipeKeyError(f"{OWN_DIALECT} needs a dialect_file", named[0])
        return recipe
    if "MT940" not in recipe.statement_formats:
        cause = "a dialect is written as MT940, so that format needs a weight"
        raise RecipeKeyError(cause, "statement_formats")
    if named:
        return recipe
    others = {name: one for name, one in recipe.dialects.items() if format_of(name) != "MT940"}
    return replace(recipe, dialects=others | {OWN_DIALECT: UNIT})


def _fit_layouts(recipe: PairRecipe, given: Given) -> PairRecipe:
    """Keep the classes that have formats to be drawn on, both shared and held out."""
    chosen = [key for key in given if key in _FORMAT_KEYS]
    if chosen and "held_out" not in given:
        # A user who chooses formats wants no others in test.
        recipe = replace(recipe, held_out=replace(recipe.held_out, layouts=()))
    if "dialects" not in given and not recipe.own_dialect:
        recipe = _with_needed_dialects(recipe)
    recipe = _fit_classes(recipe, given, False, next(iter(chosen), "held_out"))
    return _fit_classes(recipe, given, True, "held_out") if recipe.held_out.layouts else recipe


def _missing_classes(recipe: PairRecipe, held_out: bool) -> list[str]:
    layouts = layouts_of(recipe, held_out)
    return [label for label in recipe.classes if not layouts.has_any(partial(can_carry, label))]


def _with_needed_dialects(recipe: PairRecipe) -> PairRecipe:
    """Add to the inherited dialects any that has the fields for a class which they lack."""
    for name in DIALECTS:
        siblings = [n for one, n in recipe.dialects.items() if format_of(one) == format_of(name)]
        missing = _missing_classes(recipe, False)
        if missing and siblings and name not in recipe.dialects:
            wider = replace(recipe, dialects=recipe.dialects | {name: min(siblings)})
            if _missing_classes(wider, False) != missing:
                recipe = wider
    return recipe


def _fit_classes(recipe: PairRecipe, given: Given, held_out: bool, table: str) -> PairRecipe:
    layouts = layouts_of(recipe, held_out)
    objections = sorted(layouts.objections)
    formats = "the held-out layouts" if held_out else "these formats"
    if not layouts.has_any(partial(can_carry, MATCH)):
        if objections:
            raise RecipeKeyError(f"no account has {formats}: {'; '.join(objections)}", table)
        if held_out:
            cause = "none of these layouts belongs to a format of this recipe"
            raise RecipeKeyError(cause, "held_out", "layouts")
        raise RecipeKeyError("every layout is held out, so train has none", "held_out", "layouts")
    if not (missing := _missing_classes(recipe, held_out)):
        return recipe
    lack = f"{formats} lack the fields for {', '.join(missing)}"
    if "classes" in given:
        fix = "hold out another layout too" if held_out else "add formats"
        cause = "; ".join([f"{lack}, so {fix}, or take that out of [classes]", *objections])
        raise RecipeKeyError(cause, "classes", missing[0])
    _LOG.warning("The recipe has fewer classes than it inherits, as %s.", lack)
    classes = {label: one for label, one in recipe.classes.items() if label not in missing}
    return replace(recipe, classes=classes)
