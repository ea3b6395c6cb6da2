import json
from collections import Counter

import pytest
from click.testing import CliRunner

from reconbench import InputError, freeze
from reconbench.cli import main
from reconbench.generator import draw_task, load_recipe
from reconbench.resources import SEEDS
from reconbench.verifier import judge, read_fields


def recipe_of(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "recipe.toml"
    path.write_bytes(text.encode(encoding))
    return load_recipe(path)


def test_bundled_recipes():
    default, small, hard = map(load_recipe, ("default", "small", "hard"))
    assert default.sizes == {"train": 8000, "validation": 1000, "test": 2000, "contrast": 2000}
    assert small.sizes["test"] == 800
    assert min(draw_task(7, hard, "test", index)["difficulty"] for index in range(50)) >= 0.8
    assert len({draw_task(7, recipe, "test", 0)["id"] for recipe in (default, small, hard)}) == 3


def test_realistic_is_another_name_for_the_default():
    assert load_recipe("realistic") == load_recipe("default")
    assert load_recipe({"based_on": "realistic"}) == load_recipe({})


def test_hard_and_small_change_one_key_of_the_default():
    default = load_recipe().as_dict()
    for name, key in (("small", "sizes"), ("hard", "difficulty")):
        own = load_recipe(name).as_dict()
        assert {one for one in default if own[one] != default[one]} == {"name", key}
    assert load_recipe("hard").difficulty[0] > load_recipe().difficulty[0]


def test_a_recipe_sets_the_rate_the_classes_and_the_formats(tmp_path):
    recipe = recipe_of(
        tmp_path,
        "exception_rate = 0.2\ndifficulty = 1\n[classes]\nAMOUNT_MISMATCH = 2\nDUPLICATE = 1\n"
        '[ledger_formats]\npacs.008 = 1\n[statement_formats]\n"camt.054" = 0.5\n',
    )
    tasks = [draw_task(1, recipe, "train", index) for index in range(180)]
    assert Counter(t["label"] for t in tasks) == {
        "MATCH": 144,
        "AMOUNT_MISMATCH": 24,
        "DUPLICATE": 12,
    }
    assert {fault for t in tasks for fault in t["faults"]} == {"AMOUNT_MISMATCH", "DUPLICATE"}
    assert {(t["ledger_format"], t["statement_format"]) for t in tasks} == {
        ("pacs.008", "camt.054")
    }


def test_sizes_order_and_encoding_do_not_change_the_tasks(tmp_path):
    one = recipe_of(tmp_path, "[ledger_formats]\nMT103 = 1\nMT202 = 2\n")
    text = "[sizes]\r\ntest = 5\r\n[ledger_formats]\r\nMT202 = 2.0\r\nMT103 = 1\r\nMT300 = 0\r\n"
    for encoding in ("utf-8-sig", "utf-16"):
        other = recipe_of(tmp_path, text, encoding)
        assert other.sizes == {"train": 0, "validation": 0, "test": 5, "contrast": 0}
        assert draw_task(7, other, "test", 3) == draw_task(7, one, "test", 3)


def test_a_manifests_recipe_reads_back():
    recipe = load_recipe("hard").with_difficulty(0.123).with_sizes({"test": 3})
    assert load_recipe(json.loads(json.dumps(recipe.as_dict()))) == recipe


def test_a_redraw_keeps_the_id_and_the_label():
    first, second = (draw_task(7, load_recipe(), "test", 5, attempt) for attempt in (0, 1))
    assert (first["id"], first["label"]) == (second["id"], second["label"])
    assert first["ledger"] != second["ledger"]


@pytest.mark.parametrize(
    "text, line, cause",
    [
        ("\nexception_rate = 1.5", 2, "from 0 to 1, not 1.5"),
        ("exception_rate = nan", 1, "not nan"),
        ('exception_rate = "half"', 1, "not 'half'"),
        ("# exeption_rate = 1\nexeption_rate = 1", 2, "did you mean exception_rate"),
        ("difficulty = [0.9, 0.1]", 1, "[lowest, highest]"),
        ("difficulty = []", 1, "[lowest, highest]"),
        ("[sizes]\ntrain = 1\ntest = -1", 3, "whole number from 0 up"),
        ("[sizes]\ntest = true", 2, "whole number"),
        ("[sizes]\ncontrast = 3", 2, "must be even"),
        ("\n\nsizes = { dev = 3 }", 3, "no key 'dev'"),
        ("sizes = 3", 1, "must be a table"),
        ("[classes]\nMATCH = 1", 2, "no key 'MATCH'"),
        ("\n[classes]\nDUPLICATE = 0", 2, "needs a weight above 0"),
        ('[ledger_formats]\nMT103 = 1\n"pacs.008" = -2', 3, "weight of pacs.008"),
        (
            "[statement_formats]\nMT950 = 1\n[classes]\nPARTIAL_MATCH = 1",
            4,
            "lack the fields for P",
        ),
        ("name = 3", 1, "must be text"),
        ('vocabulary = "nowhere"', 1, "holds no names"),
        ('vocabulary = "a\\u0000b"', 1, "must be a path"),
        ("format_version = 2", 1, "this release reads 1"),
        ("name = 'a'\nexception_rate = ", 2, "not valid TOML"),
    ],
)
def test_a_bad_recipe_names_its_file_line_and_cause(tmp_path, text, line, cause):
    with pytest.raises(InputError) as caught:
        recipe_of(tmp_path, text)
    assert f"recipe.toml, line {line}: " in str(caught.value)
    assert cause in str(caught.value)


def test_a_missing_recipe_names_the_bundled_ones():
    with pytest.raises(InputError, match="default, small, hard"):
        load_recipe("tiny")


def test_tasks_draw_on_a_users_own_locale(tmp_path):
    out = tmp_path / "words"
    result = CliRunner().invoke(main, ["freeze", "--locale", "pt_BR", "--out", str(out)])
    assert result.exit_code == 0, result.output
    recipe = recipe_of(tmp_path, 'vocabulary = "words"\n')
    assert recipe.as_dict()["vocabulary"] == "words"
    for index in range(200):
        task = draw_task(7, recipe, "test", index)
        fields = read_fields(task["ledger"], task["statement"])
        assert list(judge(fields, task["policy"]).fired) == task["faults"]
        if task["ledger_format"] == "pacs.008":
            assert "<Ctry>BR</Ctry>" in task["ledger"]


@pytest.mark.parametrize("locale, cause", [("xx_XX", "not a Faker locale"), ("ru_RU", "Latin")])
def test_an_unusable_locale_is_refused_and_nothing_is_written(tmp_path, locale, cause):
    with pytest.raises(InputError, match=cause):
        freeze(tmp_path, locales=[locale])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("frozen_now", [False, True])
def test_calendars_avoid_the_known_traps(tmp_path, frozen_now):
    path = freeze(tmp_path, calendars=True)[0] if frozen_now else SEEDS / "calendars.json"
    closed = {k: v["closed_days"] for k, v in json.loads(path.read_bytes())["calendars"].items()}
    assert "2025-10-03" not in closed["EUR"]
    assert "2026-07-03" not in closed["USD"]
    assert {"2025-04-21", "2025-08-25"} <= set(closed["GBP"])
    assert "2025-01-02" in closed["CHF"]
    assert "2025-12-24" not in closed["CHF"]
    assert {"2024-12-31", "2025-01-03"} <= set(closed["JPY"])


def test_a_recipe_chooses_dialects(tmp_path):
    recipe = recipe_of(tmp_path, '[dialects]\nMT940.german = 1\n"camt.053.02" = 0.5\n')
    tasks = [draw_task(1, recipe, "train", index) for index in range(100)]
    for name, mark in {"MT940": "?20EREF+", "camt.053": ".001.02", "camt.054": ".001.08"}.items():
        assert {mark in t["statement"] for t in tasks if t["statement_format"] == name} == {True}
    assert load_recipe(json.loads(json.dumps(recipe.as_dict()))) == recipe


@pytest.mark.parametrize(
    "text, cause",
    [
        ("[dialects]\nMT940.germen = 1", "did you mean MT940.german"),
        ("[dialects]\nMT940.german = 0", "needs a weight above 0"),
        ("dialects.MT940.text = 1\nstatement_formats.MT940 = 1\nclasses.PARTIAL_MATCH = 1", "lack"),
    ],
)
def test_wrong_dialects_are_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        recipe_of(tmp_path, text)
