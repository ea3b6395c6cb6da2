"""The keys that describe one's own bank."""

import json
import random
import re
import tomllib
from collections import Counter
from dataclasses import fields
from decimal import Decimal
from pathlib import Path

import pytest

import reconbench
from reconbench import InputError
from reconbench.dataset.task_maker import Validation
from reconbench.generator import draw_task, load_recipe
from reconbench.generator.pairs.near_misses import NearMisses
from reconbench.generator.pairs.recipe import PairRecipe
from reconbench.generator.periods.recipe import PeriodRecipe
from reconbench.generator.recipe_keys import Record
from reconbench.kinds.pair.checks import admit, problems
from reconbench.resources import SEEDS
from reconbench.scoring.baselines import baseline_scores

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "recipes.md").read_text("utf-8")


def clean(size=60, **keys):
    recipe = {"exception_rate": 0, **keys}
    return list(reconbench.tasks(1, "test", recipe=recipe, size=size))


def entries(tasks):
    return [entry for task in tasks for entry in task["fields"]["entries"]]


def verified(tmp_path, recipe, size):
    sizes = {"train": 0, "validation": 0, "test": size, "contrast": 10}
    reconbench.generate(tmp_path / "data", seed=1, recipe=recipe, sizes=sizes, jobs=1)
    assert reconbench.verify(tmp_path / "data", second_opinion="none", jobs=1)["problems"] == []
    return list(reconbench.load(tmp_path / "data", "test"))


def test_the_pages_recipe_for_ones_own_bank(tmp_path):
    path = ROOT / "examples" / "my-bank.toml"
    assert re.search(r"```toml\n(.*?)```", PAGE, re.S)[1] == path.read_text("utf-8")
    tasks = [task for task in verified(tmp_path, path, 60) if task["statement"]]
    assert {task["ledger_format"] for task in tasks} == {"INTERNAL"}
    for task in tasks:
        assert re.search(r":25:NL|<Acct><Id><IBAN>NL", task["statement"])
        assert ("/OMSC/" in task["statement"].replace("\r\n", "")) == ("dialect" in task["policy"])
        assert ("dialect" in task["policy"]) == (task["statement_format"] == "MT940")
    own = next(task for task in tasks if "dialect" in task["policy"])
    assert '"name": "TGNM"' in reconbench.messages(own)[1]["content"]
    oracle = baseline_scores(tmp_path / "data", names=["oracle"])["oracle"]
    assert oracle["metrics"]["accuracy"]["value"] == 1


@pytest.mark.parametrize("kind", [PairRecipe, PeriodRecipe])
def test_the_page_names_every_key(kind):
    assert [key for key in Record(kind).keys if not re.search(rf"`\[?{key}\]?`", PAGE)] == []


def test_the_pages_other_examples_are_recipes():
    _, held_out, period = map(tomllib.loads, re.findall(r"```toml\n(.*?)```", PAGE, re.S))
    assert load_recipe(held_out) == load_recipe({})
    assert reconbench.tasks(1, "test", recipe=period)[0]["kind"] == "period"


def test_currencies_and_countries():
    tasks = clean(
        currencies={"SEK": 3, "JPY": 1},
        foreign_currencies={"CHF": 1},
        countries={"FI": 1},
        party_countries={"PL": 1},
        ledger_formats={"MT103": 1},
    )
    counts = Counter(task["fields"]["ledger"]["currency"] for task in tasks)
    assert counts["SEK"] > counts["JPY"] == len(tasks) - counts["SEK"] > 0
    assert {e["original_currency"] for e in entries(tasks) if e["fx_rate"]} == {"CHF"}
    assert {task["ledger"][10:12] for task in tasks} == {"FI"}
    assert {task["fields"]["ledger"]["counterparty"][4:6] for task in tasks} == {"PL"}


def test_dates_tolerances_and_amounts():
    tasks = clean(
        dates={"test": ["2030-06-10", "2030-06-20"]},
        currencies={"EUR": 1},
        conversion_rate=0,
        amount_tolerance=[1, 2],
        fx_tolerance=0.02,
        amounts={"customer": [250, 4000]},
        ledger_formats={"INTERNAL": 1},
        classes={"DUPLICATE": 1},
    )
    ledgers = [task["fields"]["ledger"] for task in tasks]
    assert {ledger["value_date"][:7] for ledger in ledgers} == {"2030-06"}
    sizes = sorted(abs(Decimal(ledger["amount"])) for ledger in ledgers)
    assert 250 <= sizes[0] < 400 < 3000 < sizes[-1] <= 4000
    tolerances = {Decimal(task["policy"]["amount_tolerance"]) for task in tasks}
    assert 1 <= min(tolerances) < max(tolerances) <= 2
    assert {task["policy"]["fx_tolerance"] for task in tasks} == {"0.02"}


@pytest.mark.parametrize("name", ["MT940", "MT950", "camt.053"])
def test_a_statement_of_hundreds_of_entries(name, tmp_path):
    recipe = {"entries": 500, "statement_formats": {name: 1}, "classes": {"DUPLICATE": 1}}
    assert all(500 <= len(t["fields"]["entries"]) < 505 for t in verified(tmp_path, recipe, 2))


def test_remittance_texts():
    texts = {"payments": ["Miete {month}"], "receipts": ["Danke {ref}"]}
    keys = {"ledger_formats": {"INTERNAL": 1}, "statement_formats": {"camt.053": 1}}
    tasks = clean(remittance=texts, near_misses={"fee_words": 0}, **keys)
    plain = [e for e in entries(tasks) if not (e["fee"] or e["reversal"])]
    words = Counter((e["amount"][0] == "-", e["narrative"][:5].upper()) for e in plain)
    assert {word for word, _ in words.most_common(2)} == {(True, "MIETE"), (False, "DANKE")}
    assert not words[False, "MIETE"] + words[True, "DANKE"]


def test_a_near_miss_has_its_weight_and_the_others_keep_theirs():
    def count(**weights):
        tasks = clean(100, near_misses=weights, ledger_formats={"INTERNAL": 1})
        return Counter(name for task in tasks for name in task["decided_by"])

    never, often = count(unused_rate=0), count(unused_rate=100)
    assert (never["idle_csv_rate"], often["idle_csv_rate"] > 15) == (0, True)
    assert never["fee_words"] + often["fee_words"] > 0


def test_any_format_can_be_held_out():
    recipe = load_recipe({"held_out": {"share": 0.5, "layouts": ["camt.054"]}})
    formats = {
        split: Counter(draw_task(1, recipe, split, i)["statement_format"] for i in range(100))
        for split in ("train", "test")
    }
    assert formats["train"]["camt.054"] == 0
    assert 35 < formats["test"]["camt.054"] < 65


@pytest.mark.parametrize("seed", range(8))
def test_near_misses_go_together_in_any_way(seed, tmp_path):
    chance = random.Random(seed)
    recipe = {
        "near_misses": {field.name: chance.choice((0, 30, 100)) for field in fields(NearMisses)},
    }
    assert len(verified(tmp_path, recipe, 40)) == 40


def test_a_manifests_recipe_reads_back_whole():
    for source in ("realistic", ROOT / "examples" / "my-bank.toml"):
        recipe = load_recipe(source)
        assert load_recipe(json.loads(json.dumps(recipe.as_dict()))) == recipe


@pytest.mark.parametrize(
    "dialect, mark",
    [
        ({"layout": "subfields", "text": ["21", "22"], "name": ["27", "28"], "fee": "810"}, "?27"),
        ({"layout": "labels", "reference": "KENMERK:", "name": "NAAM:", "text": "OMS:"}, "NAAM: "),
    ],
)
def test_each_layout_of_a_dialect_is_written(dialect, mark, tmp_path):
    recipe = {"own_dialect": dialect}
    tasks = [t for t in verified(tmp_path, recipe, 60) if t["statement_format"] == "MT940"]
    named = [task for task in tasks if mark in task["statement"]]
    assert len(named) > 8
    assert all(any(e["beneficiary"] for e in task["fields"]["entries"]) for task in named)


@pytest.mark.parametrize("sign", "~+-/:{§")
def test_any_separator_is_written_and_read_back(sign):
    dialect = {"layout": "subfields", "separator": [sign, "^"], "text": ["20", "21"], "name": "32"}
    formats = {"ledger_formats": {"MT103": 1, "INTERNAL": 1}, "statement_formats": {"MT940": 1}}
    recipe = load_recipe({"own_dialect": dialect | {"reference": "25"}, **formats})
    tasks = admit([draw_task(1, recipe, "train", index) for index in range(30)])
    for task in tasks:
        assert not list(problems(task, Counter(), Validation(None, "none")))
        assert "?" not in (task["statement"] or "")
    assert sum(f"{sign}32" in (task["statement"] or "") for task in tasks) > 20
    assert sum(bool(entry["beneficiary"]) for entry in entries(tasks)) > 50


@pytest.mark.parametrize("sign", "~+-/")
def test_any_separator_is_written_and_read_back_in_a_period(sign, tmp_path):
    dialect = {"layout": "subfields", "separator": sign, "text": ["20", "21"], "name": "32"}
    recipe = {"kind": "period", "own_dialect": dialect, "statement_formats": {"MT940": 1}}
    sizes = {"train": 0, "validation": 0, "test": 2}
    reconbench.generate(tmp_path, seed=1, recipe=recipe | {"items": 60}, sizes=sizes, jobs=1)
    assert reconbench.verify(tmp_path, second_opinion="none", jobs=1)["problems"] == []
    for period in reconbench.load(tmp_path, "test"):
        assert f"{sign}32" in "".join(period["statements"])
        assert sum(bool(line["party"]) for line in period["fields"]["lines"]) > 5


def test_the_bundled_dialect_with_a_tilde_is_written_as_a_file(tmp_path):
    tasks = verified(tmp_path, {"dialect_file": SEEDS / "dialects" / "tilde.toml"}, 40)
    statements = [task["statement"] for task in tasks if task["statement_format"] == "MT940"]
    assert len(statements) > 8
    assert all(text.startswith(":20:") and "~20" in text for text in statements)


@pytest.mark.parametrize(
    "dialect, cause",
    [
        ('fee = "N808"', "needs a layout"),
        ('layout = "subfields"\ntext = "20"\nseparator = "~~"', "one visible sign"),
        ('layout = "slash"\ntext = "OMSC"\nname = "n@me"', "can't be written"),
        ('layout = "slash"\ntext = "OMSC"\nnmae = "NAAM"', "bank.toml, line 3"),
        ('layout = "slash"\ntext = "OMSC"\nname = "NAAM"\nfee = "NTRF"', "does not read back"),
        ("layout = ", "not valid TOML"),
    ],
)
def test_a_dialect_that_cannot_be_written_or_read_back_is_refused(dialect, cause, tmp_path):
    (tmp_path / "bank.toml").write_text(dialect, "utf-8")
    (tmp_path / "recipe.toml").write_text('\ndialect_file = "bank.toml"', "utf-8")
    with pytest.raises(InputError, match=cause) as caught:
        reconbench.tasks(1, recipe=tmp_path / "recipe.toml")
    assert "recipe.toml, line 2: " in str(caught.value)


@pytest.mark.parametrize(
    "text, line, cause",
    [
        ('\nbased_on = "periods"', 2, "must be one of default"),
        ("annotations = 1", 1, "true or false"),
        ("entries = [4, 501]", 1, "500"),
        ("entries = [9, 5]", 1, "[lowest, highest], not [9, 5]"),
        ("conversion_rate = 0.333", 1, "steps of 0.01"),
        ("amount_tolerance = 0.005", 1, "steps of 0.01"),
        ("\namount_tolerance = [0, 80]", 2, "within half"),
        ("fx_tolerance = 0.5", 1, "from 0.0001 to 0.05"),
        ("[amounts]\ncustomer = [100, 200]", 2, "ten times"),
        ("entries = 400\n[amounts]\ntreasury = [1e6, 1e9]", 3, "outgrow a balance"),
        ("[currencies]\nEUR = 1\nEURO = 1", 3, "did you mean EUR?"),
        ("[currencies]\nEUR = 1\n[foreign_currencies]\nDKK = 1", 3, "floats against EUR"),
        ("[countries]\nNL = 1\nBE = 1", 3, "no names from 'BE'"),
        ("party_countries = 3", 1, "must be a table"),
        ("[dates]\ntest = [2024-01-01, 2024-02-01]", 2, "validation must end before"),
        ('[dates]\ntest = ["2025-13-01", "2026-01-01"]', 2, "not 2025-13-01"),
        ('[remittance]\npayments = ["Inv {invoice}"]', 2, "braces other than {ref}"),
        ('[remittance]\nreceipts = ["INV{ref}"]', 2, "apart from its neighbours"),
        ('[remittance]\nreceipts = "Thanks"', 2, "must be a list"),
        ('[held_out]\nlayouts = ["MT941"]', 2, "no layout 'MT941'"),
        ('classes.PARTIAL_MATCH = 1\nheld_out.layouts = ["MT950"]', 1, "hold out another"),
        ('[held_out]\nlayouts = ["camt.052"]', 2, "none of these layouts"),
        ("[near_misses]\nfee_lines = 1", 2, "did you mean fee_line?"),
        ("[near_misses]\nfee_line = 1\nrebooked = 0.5", 3, "whole number"),
        ("\n[dialects]\nMT940.own = 1", 2, "needs a dialect_file"),
        ('dialect_file = "nowhere.toml"', 1, "can't read this dialect"),
        (
            'based_on = "realistic"\n[ledger_formats]\nINTERNAL=1\n[statement_formats]\nMT950=1',
            2,
            "an MT950 goes only to banks, so add",
        ),
    ],
)
def test_a_bad_value_names_its_line(tmp_path, text, line, cause):
    (tmp_path / "recipe.toml").write_text(text, "utf-8")
    with pytest.raises(InputError) as caught:
        load_recipe(tmp_path / "recipe.toml")
    assert f"recipe.toml, line {line}: " in str(caught.value)
    assert cause in str(caught.value)
