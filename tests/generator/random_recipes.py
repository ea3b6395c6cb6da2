"""Seeded random recipes, in the keys and within the bounds that generator version 1 took."""

import random
from dataclasses import fields
from datetime import date, timedelta

from reconbench.generator.pairs.near_misses import NearMisses
from reconbench.generator.sampling.countries import COUNTRIES
from reconbench.generator.sampling.money import CURRENCY_BY_CODE
from reconbench.taxonomy import EXCEPTIONS

LEDGERS = ["MT103", "MT202", "MT300", "pacs.008", "pacs.009", "INTERNAL"]
STATEMENTS = ["MT940", "MT950", "camt.053", "camt.054", "camt.052"]
DIALECTS = [f"MT940.{name}" for name in ("slash", "german", "text", "cntp")]
DIALECTS += ["camt.053.02", "camt.053.08", "camt.054.02", "camt.054.08"]
LAYOUTS = [*LEDGERS, *STATEMENTS, *DIALECTS, "INTERNAL.export", "MT103.full", "pacs.008.full"]
OWN_DIALECT = {"layout": "slash", "text": "OMSC", "name": "NAAM", "reference": "KENM"}
# The currencies and countries that version 1 had.
CURRENCIES = [code for code in CURRENCY_BY_CODE if code not in ("CZK", "HUF", "RON")]
HOMES = [code for code in COUNTRIES if code not in ("CZ", "HU", "RO")]


def random_recipe(seed, vocabularies=()):
    """Return a recipe that sets a few keys, and inherits the others."""
    rng = random.Random(seed)

    def some(names, most):
        return rng.sample(list(names), rng.randint(1, most))

    def weights(names, most):
        return {name: rng.choice((1, 1, 1, 2, 5, 30, 0.001, 10**6)) for name in some(names, most)}

    def ends(*values):
        return sorted(rng.choices(values, k=2))

    def dates():
        # Version 1 had these ranges, and any of them could be moved within its neighbours.
        edges = [date(2016, 1, 1), date(2024, 12, 7), date(2025, 1, 12), date(2025, 3, 8)]
        edges += [date(2025, 4, 13), date(2034, 12, 31)]
        room = {"train": (0, 2), "validation": (1, 4), "test": (3, 5)}
        split = rng.choice(list(room))
        first, last = (edges[at] for at in room[split])
        days = ends(0, (last - first).days, *rng.sample(range((last - first).days), 3))
        return {split: [str(first + timedelta(day)) for day in days]}

    def amounts():
        low = rng.choice((1, 10, 25, 100, 5000, 10**6))
        return [low, low * rng.choice((10, 35, 1000))]

    makers = {
        "based_on": lambda: rng.choice(("default", "small", "hard", "realistic")),
        "exception_rate": lambda: rng.choice((0, 0.1, 0.9, 1)),
        "difficulty": lambda: ends(0, 0.3, 1),
        "annotations": lambda: rng.random() < 0.5,
        "classes": lambda: weights(EXCEPTIONS, 4),
        "ledger_formats": lambda: weights(LEDGERS, 3),
        "statement_formats": lambda: weights(STATEMENTS, 3),
        "dialects": lambda: weights(DIALECTS, 3),
        "held_out": lambda: {"share": rng.choice((0.1, 1)), "layouts": some(LAYOUTS, 3)},
        "currencies": lambda: weights(CURRENCIES, 4),
        "foreign_currencies": lambda: weights(CURRENCIES, 4),
        "countries": lambda: weights(HOMES, 3),
        "party_countries": lambda: weights(HOMES, 3),
        "conversion_rate": lambda: rng.choice((0, 0.01, 0.3, 1)),
        "entries": lambda: ends(4, 5, 12, 30),
        "amount_tolerance": lambda: ends(0, 0.01, 0.5, 5, 50),
        "fx_tolerance": lambda: ends(0.0001, 0.001, 0.02, 0.05),
        "amounts": lambda: {kind: amounts() for kind in some(("customer", "treasury"), 2)},
        "dates": dates,
        "remittance": lambda: {rng.choice(("payments", "receipts")): ["Bill {ref}", "{month}"]},
        "practice": lambda: {"trade_routes": rng.random() < 0.5, "overdrafts": True},
        "near_misses": lambda: {
            field.name: rng.choice((0, 0, 30, 100)) for field in some(fields(NearMisses), 40)
        },
    }
    recipe = {key: makers[key]() for key in some(makers, 7)}
    if rng.random() < 0.02:
        recipe["own_dialect"] = OWN_DIALECT
    if vocabularies and rng.random() < 0.15:
        recipe["vocabulary"] = str(rng.choice(vocabularies))
    return recipe
