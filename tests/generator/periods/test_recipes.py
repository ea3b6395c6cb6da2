"""Recipes of period tasks: sizes, pools, errors, and the bytes that they give."""

import hashlib
import json
import re
import shutil
from collections import Counter
from dataclasses import replace
from itertools import product
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest

import reconbench
from reconbench.errors import InputError
from reconbench.generator.periods import draw_period, read_recipe
from reconbench.generator.periods.cases import FAMILIES
from reconbench.generator.periods.party_names import UniqueNames, never_agree, without_legal_form
from reconbench.generator.recipe_files import RecipeReader
from reconbench.generator.sampling.countries import COUNTRIES
from reconbench.generator.sampling.draw import Draw
from reconbench.generator.sampling.names import pool_of_name
from reconbench.generator.sampling.pools import POOLS
from reconbench.generator.sampling.vocabulary import load_vocabulary
from reconbench.kinds.period.making import MAKER
from reconbench.resources import SEEDS
from reconbench.verifier.names import likeness
from tests.generator.periods.drafts import assert_agreed, drawn, items, published, recipe_of

PINS = json.loads((Path(__file__).parent / "pins.json").read_bytes())
LABELS = {"layout": "labels", "reference": "Ref:", "name": "Naam:", "text": "Tekst:"}


def digest(tasks):
    return hashlib.sha256(json.dumps(tasks, sort_keys=True).encode()).hexdigest()


def test_the_bundled_recipes_give_the_bytes_of_their_release():
    """A change to these bytes needs a new GENERATOR_VERSION."""
    large = read_recipe(RecipeReader.open("periods-large"))
    history = read_recipe(RecipeReader.open("history"))
    assert {
        "periods": digest(published()),
        "periods-large": digest(draw_period(7, large, "train", 0).row),
        "history": digest([draw_period(7, history, "test", index).row for index in (2, 3, 15)]),
    } == PINS


def test_a_later_family_at_weight_0_moves_nothing():
    before = drawn(3, items=60)
    with patch.dict(FAMILIES, {"a_new_one": FAMILIES["errors"]}):
        assert drawn(3, items=60) == before
    bundled = recipe_of().as_dict()
    zeros = {"currencies": bundled["currencies"] | {"KRW": 0}}
    assert drawn(3, items=60, **zeros) == before


def test_a_period_depends_on_its_index_and_not_on_the_sizes():
    recipe = recipe_of(items=30)
    third = draw_period(7, replace(recipe, sizes={"test": 5}), "test", 2).row
    tasks = drawn(3, items=30)
    assert third == tasks[2]
    assert len({task["ledger"] for task in [*tasks, *drawn(3, seed=8, items=30)]}) == 6


@pytest.mark.parametrize("count", [20, 21, 33, 300, 1501])
def test_a_period_has_exactly_the_items_asked_for(count):
    for task in drawn(max(1, 200 // count), items=count):
        assert len({item["id"] for item in items(task)}) == count


def test_a_recipe_reads_back_from_its_manifest():
    recipe = recipe_of(profiles={"company": 1}, items=np.array([20, 40]))
    assert "MT950" not in recipe.statement_formats
    assert read_recipe(RecipeReader(recipe.as_dict())) == recipe


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"items": 19}, "from 20 to 100000"),
        ({"items": [20, 100_001]}, "from 20 to 100000"),
        ({"items": [50, 30]}, r"\[lowest, highest\]"),
        ({"items": 30.5}, "whole number"),
        ({"sizes": {"contrast": 2}}, "no key 'contrast'"),
        ({"cases": {"crowd": 1}}, "did you mean crowds"),
        ({"cases": {"crowds": -1}}, "weight of crowds"),
        ({"profiles": {}}, "weight above 0"),
        ({"profiles": {"company": 1}, "statement_formats": {"MT950": 1}}, "only to banks"),
        ({"profiles": {"company": 1}, "currencies": {"EUR": 1, "KWD": 1}}, "banks in KWD"),
        ({"currencies": {"USD": 1}, "dialects": {"german": 1, "slash": 1}}, "company in EUR"),
        ({"statement_formats": {"MT950": 1}, "dialects": {"v02": 1}}, "needs camt.053"),
        ({"statement_formats": {"MT940": 1}, "dialects": {}}, "slash, german, text"),
        ({"statement_formats": {"MT950": 1}, "cases": {"crowds": 1}}, "no case of crowds"),
        ({"profiles": {"nostro": 1}, "cases": {"payouts": 1}}, "no case of payouts"),
        ({"profiles": {"nostro": 1}, "statement_formats": {"CSV": 1}}, "only to companies"),
        ({"countries": {"XX": 1}}, "no key 'XX'"),
        ({"countries": {"NL": 1}, "dialects": {"german": 1, "slash": 1}}, "in DE alone"),
        (
            {"countries": {"NL": 1}, "profiles": {"company": 1}, "currencies": {"USD": 1}},
            "in NL, a company banks in EUR",
        ),
        ({"dialects": {"own": 1}}, "needs a dialect_file"),
        ({"own_dialect": LABELS, "statement_formats": {"CSV": 1}}, "written as MT940"),
        ({"exception_rate": 1.5}, "from 0 to 1"),
        ({"difficulty": 0, "cases": {"crowds": 1}}, "no case of crowds at difficulty 0"),
    ],
)
def test_what_cannot_go_together_is_named(keys, message):
    with pytest.raises(InputError, match=message):
        recipe_of(**keys)


def test_countries_say_where_the_owner_is():
    tasks = drawn(40, items=20, countries={"NL": 3, "GB": 1}, profiles={"company": 1})
    currencies = Counter(task["fields"]["currency"] for task in tasks)
    assert currencies.keys() == {"EUR", "GBP"}
    assert 24 <= currencies["EUR"] <= 36
    nostros = drawn(10, items=20, countries={"NL": 1}, statement_formats={"MT950": 1})
    assert "EUR" not in {task["fields"]["currency"] for task in nostros}
    assert all(re.match(r"\{1:F01[A-Z]{4}NL", task["statements"][0]) for task in nostros)


@pytest.mark.parametrize("rate", [0, 0.05, 0.6])
def test_the_rate_of_exceptions_holds_to_within_a_few_cases_in_each_period(rate):
    tasks = drawn(5, items=150, exception_rate=rate)
    assert_agreed(tasks)
    for task in tasks:
        groups, left_open = task["answer"]["groups"], task["answer"]["open"]
        exceptions = len(left_open) + sum(bool(group["flags"]) for group in groups)
        assert abs(exceptions - rate * (len(groups) + len(left_open))) <= 1 + 4 * rate
        assert len(items(task)) == 150


@pytest.mark.parametrize(
    "keys",
    [
        {"dialect_file": str(Path(__file__).parents[3] / "examples" / "dialect" / "bank.toml")},
        {"own_dialect": LABELS},
        {"own_dialect": {"layout": "subfields", "name": "32", "text": ["21", "22"]}},
    ],
)
def test_a_users_dialect_is_written_verified_and_exported(keys, tmp_path):
    recipe = {"kind": "period", "items": 60, "sizes": {"test": 2}, **keys}
    recipe["statement_formats"] = {"MT940": 1}
    reconbench.generate(tmp_path / "data", seed=7, recipe=recipe, jobs=1)
    assert reconbench.verify(tmp_path / "data", regenerate=True, jobs=1)["ok"]
    for task in reconbench.load(tmp_path / "data"):
        assert any(line["party"] for line in task["fields"]["lines"])
        assert '"dialect"' in reconbench.messages(task)[-1]["content"]
        assert "layout" in MAKER.as_files(task)["dialect.toml"]


def test_an_error_gives_its_line(tmp_path):
    path = tmp_path / "mine.toml"
    lines = ['kind = "period"', "[profiles]", "company = 1", "[statement_formats]", "MT950 = 1"]
    path.write_text("\n".join(lines), encoding="utf-8")
    with pytest.raises(InputError, match="only to banks") as raised:
        read_recipe(RecipeReader.open(path))
    assert raised.value.line == 5


def test_a_vocabulary_of_ones_own_gives_all_the_names(tmp_path):
    (tmp_path / "names").mkdir()
    shutil.copy(SEEDS / "names" / "fi_FI.json", tmp_path / "names")
    finnish = (SEEDS / "names" / "fi_FI.json").read_text("utf-8")
    rows = [
        row
        for task in drawn(4, items=50, vocabulary=str(tmp_path), cases={})
        for row in items(task)
    ]
    surnames = {
        re.split("[ ,-]", row["party"])[0] for row in rows if row.get("currency") and row["party"]
    }
    assert len(surnames) > 10
    assert all(name in finnish or json.dumps(name)[1:-1] in finnish for name in surnames)


def parties_accounts_and_banks(tasks):
    text = "".join(text for task in tasks for text in task["statements"]).replace("\r\n", "")
    banks = re.findall(r"(?:<BIC(?:FI)?>|/BIC/|\?30|F01)([A-Z]{6}[A-Z0-9]0)", text)
    records = [item for task in tasks for item in items(task)]
    return {item[key] for item in records for key in ("party", "party_account")} - {None} | {*banks}


def test_no_party_account_or_bank_of_test_is_in_another_seeds_train():
    train = parties_accounts_and_banks(drawn(40, "train", seed=8))
    assert len(train) > 2000
    assert not train & parties_accounts_and_banks(published())


@pytest.mark.parametrize("pool", POOLS)
def test_names_never_run_out_and_stay_in_their_pool(pool):
    namer = UniqueNames(Draw(pool), load_vocabulary(SEEDS, pool))
    # Japan has the fewest surnames, and the vocabulary at most 1,150 firms of a pool.
    japan = COUNTRIES["JP"]
    names = [make(japan).full for make in (namer.firm, namer.person) for _ in range(1500)]
    assert len(set(names)) == len(names)
    assert {pool_of_name(name) for name in names} == {pool}


def test_no_later_name_agrees_with_one_that_is_set_apart():
    def namesakes(*apart):
        namer = UniqueNames(Draw("namesakes"), load_vocabulary(SEEDS, "test"))
        for name in apart:
            namer.set_apart(name)
        names = [namer.firm(COUNTRIES["JP"]).full for _ in range(800)]
        return [name for name in names if likeness(name, "Kondo Ishikawa") != "different"]

    assert namesakes()
    assert not namesakes("Kondo Ishikawa K.K.")


def test_names_that_the_generator_holds_apart_differ_for_the_verifier():
    names = ["Kondo & Ishikawa Co. Ltd.", "Kondo-Ishikawa Metals K.K.", "Kondo Ito Metals K.K."]
    names += [
        "Barr Metals Ltd",
        "Barry Metals PLC",
        "Barr Metals PLC",
        "Åberg Kemi AB",
        "Aberg Kemi AB",
    ]
    apart = [(one, other) for one, other in product(names, names) if never_agree(one, other)]
    assert len(apart) > len(names) ** 2 // 2
    for one, other in apart:
        assert likeness(without_legal_form(one), other) == "different"
