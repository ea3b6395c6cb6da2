"""Recipes that were written for generator version 1 still load, and give sound tasks."""

import hashlib
import json
import shutil
from collections import Counter
from datetime import date
from pathlib import Path

import pytest

from reconbench import InputError
from reconbench.generator import draw_task, load_recipe
from reconbench.kinds.pair.checks import admit
from reconbench.resources import SEEDS
from tests.generator.random_recipes import random_recipe

# Version 1 refused these seeds' recipes, whose own keys clash.
NEVER_VALID = (2, 17, 20, 26, 39, 45, 47, 48)


@pytest.mark.parametrize("seed", [seed for seed in range(60) if seed not in NEVER_VALID])
def test_a_random_recipe_loads_reads_back_and_passes_the_gate(seed):
    recipe = load_recipe(random_recipe(seed))
    assert load_recipe(json.loads(json.dumps(recipe.as_dict()))) == recipe
    for split in ("train", "test", "contrast"):
        for index in range(4):
            assert isinstance(admit([draw_task(1, recipe, split, index)])[0], dict)


def test_a_stored_manifests_recipe_keeps_its_values():
    manifest = Path(__file__).parents[1] / "pinned" / "manifest.json"
    stored = json.loads(manifest.read_bytes())["recipe"]
    assert load_recipe(stored).as_dict().items() >= stored.items()


def test_practice_is_dropped_and_a_switch_that_was_off_is_reported(caplog):
    assert load_recipe({"practice": {"overdrafts": True}}) == load_recipe({})
    assert not caplog.messages
    assert load_recipe({"practice": {"overdrafts": False, "due_dates": True}}) == load_recipe({})
    (message,) = caplog.messages
    assert "switches off overdrafts. That has no effect" in message


def test_a_vocabulary_keeps_its_hash_with_and_without_calendars(tmp_path):
    """Commit 431156c gave the first hash."""
    (tmp_path / "names").mkdir()
    names = Path(shutil.copy(SEEDS / "names" / "fi_FI.json", tmp_path / "names"))
    stored = {
        "vocabulary": tmp_path,
        "vocabulary_sha256": "976d2771827d7e7d405cfe9ae5bae3536a2a8ce30f04bbeec1d4db187c89522e",
    }
    assert load_recipe(stored).own_folder == tmp_path
    calendars = Path(shutil.copy(SEEDS / "calendars.json", tmp_path))
    with pytest.raises(InputError, match="not the vocabulary that vocabulary_sha256 names"):
        load_recipe(stored)
    both = hashlib.sha256(names.read_bytes() + calendars.read_bytes()).hexdigest()
    assert load_recipe(stored | {"vocabulary_sha256": both}).own_folder == tmp_path


def test_the_inherited_tolerance_gives_way_to_small_amounts():
    recipe = load_recipe({"amounts": {"customer": [10, 500]}}).as_dict()
    assert recipe["amount_tolerance"] == [0.2, 5]


def test_inherited_dates_give_way_and_keep_two_weeks_apart():
    recipe = load_recipe({"dates": {"validation": ["2024-12-10", "2025-04-01"]}})
    assert recipe.dates["train"] == (date(2023, 4, 24), date(2024, 11, 26))
    assert recipe.dates["test"] == (date(2025, 4, 15), date(2025, 11, 7))


def test_inherited_currencies_give_way_to_a_foreign_one():
    left_out = (
        load_recipe().currencies.keys()
        - load_recipe({"foreign_currencies": {"EUR": 1}}).currencies.keys()
    )
    assert left_out == {"EUR", "DKK"}


def test_inherited_dialects_gain_one_that_a_class_needs():
    """Of the inherited dialects only the German one shows a bank, and banks don't get it."""
    recipe = load_recipe({"ledger_formats": {"MT103": 1}, "statement_formats": {"MT940": 1}})
    assert recipe.classes == load_recipe().classes
    assert recipe.dialects.keys() - load_recipe().dialects.keys() == {"MT940.cntp"}


def test_inherited_classes_give_way_to_formats_with_a_warning(caplog):
    recipe = load_recipe({"statement_formats": {"MT950": 1}})
    dropped = [label for label in load_recipe().classes if label not in recipe.classes]
    assert dropped == ["BENEFICIARY_MISMATCH", "COUNTERPARTY_MISMATCH", "PARTIAL_MATCH"]
    assert f"lack the fields for {', '.join(dropped)}" in caplog.text


def test_formats_that_weigh_next_to_nothing_are_found_and_keep_their_ratio():
    weights = {"MT950": 10**6, "MT940": 0.000003, "camt.053": 0.000001}
    recipe = load_recipe(
        {"ledger_formats": {"INTERNAL": 1}, "statement_formats": weights, "exception_rate": 0}
    )
    counts = Counter(draw_task(1, recipe, "train", i)["statement_format"] for i in range(40))
    assert counts["MT940"] + counts["camt.053"] == 40
    assert 24 <= counts["MT940"] <= 36


@pytest.mark.parametrize(
    "keys, cause",
    [
        (
            {
                "ledger_formats": {"MT103": 1},
                "statement_formats": {"camt.053": 1},
                "dialects": {"camt.053.02": 1},
            },
            "camt.053.02 goes only to companies, so add another dialect",
        ),
        (
            {"countries": {"NL": 1}, "held_out": {"layouts": ["MT940.german"]}},
            "MT940.german is for accounts in DE, so add another dialect",
        ),
        (
            {"statement_formats": {"MT940": 1}, "held_out": {"layouts": ["MT940"]}},
            "every layout is held out",
        ),
    ],
)
def test_what_cannot_be_drawn_is_refused_with_the_reason(keys, cause):
    with pytest.raises(InputError, match=cause):
        load_recipe(keys)
