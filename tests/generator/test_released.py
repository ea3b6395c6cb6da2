"""Recipes give the same bytes in every release. released/pins.json was made by the first one.

Never update a pin: put the change behind a recipe key.
"""

import hashlib
import json
import shutil
import tomllib
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import pytest

import reconbench
from reconbench.generator import draw_task, load_recipe, recipe_from_dict
from reconbench.generator.drawing import vocabulary
from reconbench.generator.pairs import tasks
from reconbench.generator.pairs.faults import FAULTS
from reconbench.generator.pairs.recipe import LATER_KEYS
from reconbench.generator.writers import STATEMENT_FORMATS
from reconbench.generator.writers.ledgers import LEDGER_FORMATS
from reconbench.resources import SEEDS
from reconbench.taxonomy import EXCEPTIONS

RELEASED = Path(__file__).parent / "released"
PINS = json.loads((RELEASED / "pins.json").read_bytes())


def generated(name, tmp_path):
    """The recipe and the shards' hashes, as the manifest gives them."""
    recipe = name
    if name.endswith(".toml"):
        recipe = shutil.copy(RELEASED / name, tmp_path)
        (tmp_path / "words" / "names").mkdir(parents=True, exist_ok=True)
        for locale in ("de_DE", "ja_JP"):
            shutil.copy(SEEDS / "names" / f"{locale}.json", tmp_path / "words" / "names")
    out = tmp_path / f"{name}-data"
    reconbench.generate(out, seed=PINS["seed"], recipe=recipe, sizes=PINS["sizes"], jobs=1)
    manifest = json.loads((out / "manifest.json").read_bytes())
    return {"recipe": manifest["recipe"], "shards": [each["sha256"] for each in manifest["shards"]]}


@pytest.mark.parametrize("name", PINS["recipes"])
def test_a_recipe_gives_the_bytes_of_the_first_release(name, tmp_path):
    assert generated(name, tmp_path) == PINS["recipes"][name]


@pytest.mark.parametrize("name", PINS["files"])
def test_what_they_draw_on_is_unchanged(name):
    """A sample of tasks would miss a change to one name in 63,000, or to one holiday."""
    data = (SEEDS / name).read_bytes()
    if name.endswith(".toml"):
        data = json.dumps(tomllib.loads(data.decode()), default=str).encode()
    assert hashlib.sha256(data).hexdigest() == PINS["files"][name]


def inserted(registry, place, key, value):
    items = list(registry.items())
    items.insert(place, (key, value))
    return patch.dict(registry, items, clear=True)


def new_label():
    fault = SimpleNamespace(fits=lambda layout: True, inject=lambda draw, scenario: True)
    recipe = {"classes": {"LATE": 1}}
    return inserted(FAULTS, 6, "LATE", fault), recipe, lambda task: task["label"] == "LATE"


def new_statement_format():
    added = inserted(
        STATEMENT_FORMATS, 0, "MT970", replace(STATEMENT_FORMATS["MT940"], name="MT970")
    )
    return added, {"statement_formats": {"MT970": 1}}, lambda t: t["statement_format"] == "MT970"


def new_ledger_format():
    added = inserted(LEDGER_FORMATS, 0, "MT101", replace(LEDGER_FORMATS["MT103"], name="MT101"))
    return added, {"ledger_formats": {"MT101": 1}}, lambda t: t["ledger_format"] == "MT101"


def new_dialect():
    old = STATEMENT_FORMATS["MT940"]
    dutch = replace(old.dialects[1], name="dutch", weight=0, country="NL")
    added = patch.dict(STATEMENT_FORMATS, MT940=replace(old, dialects=(dutch, *old.dialects)))
    recipe = {"statement_formats": {"MT940": 1}, "dialects": {"MT940": {"dutch": 1}}}
    return added, recipe, lambda task: ":25:NL" in (task["statement"] or "")


@pytest.mark.parametrize("new", [new_label, new_statement_format, new_ledger_format, new_dialect])
def test_an_addition_changes_only_the_recipes_that_ask_for_it(new, tmp_path):
    added, content, shows = new()
    with added:
        asking = recipe_from_dict(content)
        assert sum(shows(draw_task(1, asking, "test", index)) for index in range(30)) > 8
        for name in ("hard", "stacked.toml"):
            assert generated(name, tmp_path) == PINS["recipes"][name]


def test_a_new_key_changes_only_the_recipes_that_give_it(tmp_path):
    with patch.dict(LATER_KEYS, greeting=lambda reader: reader.text("greeting")):
        asking = recipe_from_dict({"greeting": "hello"})
        assert asking.digest != recipe_from_dict({}).digest
        assert recipe_from_dict(asking.as_dict()) == asking
        assert generated("empty.toml", tmp_path) == PINS["recipes"]["empty.toml"]


def test_the_generators_version_is_no_part_of_a_stream(monkeypatch):
    before = draw_task(7, load_recipe(), "test", 0)
    monkeypatch.setattr(tasks, "GENERATOR_VERSION", 2)
    assert draw_task(7, load_recipe(), "test", 0) == before


def test_a_new_bundled_locale_stays_out_of_released_recipes(tmp_path, monkeypatch):
    seeds = shutil.copytree(SEEDS, tmp_path / "seeds")
    shutil.copy(seeds / "names" / "es_ES.json", seeds / "names" / "ca_ES.json")
    released = [locale.country for locale in vocabulary.load_vocabulary(SEEDS, "test").locales]
    monkeypatch.setattr(vocabulary, "SEEDS", seeds)
    assert [each.country for each in vocabulary.load_vocabulary(seeds, "test").locales] == released


def test_faults_are_registered_in_the_order_of_the_rules():
    assert tuple(FAULTS) == EXCEPTIONS
