"""Letters that Swift lacks, and the countries and currencies that bring them."""

import json
import re
import shutil
import string
import unicodedata
from collections import Counter
from decimal import Decimal

import pytest
import schwifty

import reconbench
from reconbench import InputError
from reconbench.dataset.task_maker import Validation
from reconbench.generator import draw_task, load_recipe
from reconbench.generator.sampling.names import to_ascii
from reconbench.generator.writers.spelling import Spelling, unwritable_in_mt
from reconbench.kinds.pair.checks import admit, problems
from reconbench.resources import SEEDS
from reconbench.verifier.names import likeness

MT_ONLY = {"ledger_formats": {"MT103": 1}, "statement_formats": {"MT940": 1}, "exception_rate": 0}


def sound_tasks(keys, size):
    """Each must pass the gate at its first draw, and be valid."""
    recipe = load_recipe(keys)
    tasks = admit([draw_task(1, recipe, "test", index) for index in range(size)])
    for task in tasks:
        assert not list(problems(task, Counter(), Validation(None, "none")))
    return tasks


def texts(tasks):
    return "".join(task["ledger"] + (task["statement"] or "") for task in tasks)


@pytest.mark.parametrize(
    "text, written",
    [
        ("Zapłata za fakturę", "Zaplata za fakture"),
        ("Plată către Ștefan Țiriac", "Plata catre Stefan Tiriac"),
        ("Præmie Œuvre Þór Đorđe Straße", "Praemie Oeuvre Thor Dorde Strasse"),
        ("Işık İzmir Nguyễn Ħamrun Ĳssel", "Isik Izmir Nguyen Hamrun IJssel"),
        ("l\u2019été \u2013 «acompte»", "l'ete - 'acompte'"),
        ("Bill #12; 2% off 30€!", "Bill No.12, 2 pct off 30 EUR ."),
    ],
)
def test_a_text_is_spelled_in_swifts_characters(text, written):
    assert Spelling(False, False, False, False, True, 35, False).fin_text(text) == written
    assert Spelling(True, False, False, False, True, 35, False).fin_text(text) == written.upper()


def test_every_european_letter_and_ascii_sign_has_a_spelling():
    letters = [letter for letter in map(chr, range(0xC0, 0x180)) if letter.isalpha()]
    # These two were dropped from Greenlandic and Afrikaans.
    assert {letter for letter in letters if unwritable_in_mt(letter)} <= {"ĸ", "ŉ"}
    assert not unwritable_in_mt(string.punctuation)


@pytest.mark.parametrize("expand", [False, True])
def test_the_verifier_takes_each_spelling_of_a_letter_for_the_same_name(expand):
    for letter in map(chr, range(0xA0, 0x2300)):
        if (plain := to_ascii(f"Ba{letter}ko Ltd", expand=expand)).isascii():
            assert likeness(f"Ba{letter}ko Ltd", plain) == "same", letter


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_a_recipes_own_text_keeps_its_letters(form):
    own = [unicodedata.normalize(form, "Zapłata część {ref}")]
    tasks = sound_tasks(MT_ONLY | {"remittance": {"payments": own}}, 10)
    assert sum("ZAPLATA CZESC " in task["ledger"].upper() for task in tasks) > 5


def test_another_script_is_refused_unless_every_format_can_hold_it():
    own = {"remittance": {"payments": ["Счёт {ref}"]}}
    with pytest.raises(InputError, match="which an MT message can't spell"):
        load_recipe(own)
    xml = {"ledger_formats": {"pacs.008": 1}, "statement_formats": {"camt.053": 1}}
    assert "СЧЁТ " in texts(sound_tasks(own | xml, 5)).upper()


def vocabulary_with(folder, town):
    entry = json.loads((SEEDS / "names" / "pl_PL.json").read_bytes()) | {"towns": [town]}
    (folder / "names").mkdir()
    (folder / "names" / "pl_PL.json").write_text(json.dumps(entry), "utf-8")
    return {"vocabulary": folder}


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_a_vocabularys_own_town_keeps_its_letters(tmp_path, form):
    recipe = vocabulary_with(tmp_path, unicodedata.normalize(form, "Łódź"))
    assert "LODZ" in texts(sound_tasks(recipe | MT_ONLY, 5)).upper()


@pytest.mark.parametrize("town", ["Київ", "Lodz_2", "Lodz?20"])
def test_a_vocabulary_that_cannot_be_spelled_is_refused(tmp_path, town):
    with pytest.raises(InputError, match=r"pl_PL\.json.* which an MT message can't spell"):
        load_recipe(vocabulary_with(tmp_path, town))


def test_calendars_frozen_without_a_currency_get_the_bundled_one(tmp_path):
    (tmp_path / "names").mkdir()
    shutil.copy(SEEDS / "names" / "cs_CZ.json", tmp_path / "names")
    frozen = json.loads((SEEDS / "calendars.json").read_bytes())
    del frozen["calendars"]["CZK"]
    (tmp_path / "calendars.json").write_text(json.dumps(frozen), "utf-8")
    tasks = sound_tasks({"vocabulary": tmp_path, "currencies": {"CZK": 1}}, 30)
    assert "2025-10-28" in {day for task in tasks for day in task["policy"]["closed_days"]}


@pytest.mark.parametrize(
    "country, currency, letters, form, per_euro",
    [
        ("CZ", "CZK", "čřů", "s.r.o.", 25),
        ("HU", "HUF", "őű", "Kft.", 400),
        ("RO", "RON", "ășț", "SRL", 5),
    ],
)
def test_a_country_has_its_accounts_names_and_rates(country, currency, letters, form, per_euro):
    home = {"countries": {country: 1}, "currencies": {currency: 1}, "exception_rate": 0}
    tasks = sound_tasks(home | {"foreign_currencies": {"EUR": 1}}, 60)
    text = texts(tasks)
    ibans = set(re.findall(f"<IBAN>({country}.*?)<", text))
    assert len(ibans) > 20 and all(schwifty.IBAN(iban, validate_bban=True) for iban in ibans)
    assert set(letters) <= set(text.lower()) and form in text
    rates = [Decimal(task["fields"]["ledger"]["fx_rate"] or 0) for task in tasks]
    assert sum(abs(rate / per_euro - 1) < 0.07 for rate in rates) > 15

    recipe = {"kind": "period", "currencies": {currency: 1}, "profiles": {"company": 1}}
    recipe |= {"items": [60, 80], "statement_formats": {"MT940": 1, "camt.053": 1}}
    for period in reconbench.tasks(1, "test", recipe=recipe, size=3):
        assert re.search(rf"(:25:|<IBAN>){country}\d\d", period["statements"][0])


def test_hungarian_accounts_have_both_check_digits():
    text = texts(sound_tasks({"countries": {"HU": 1}, "exception_rate": 0}, 20))
    numbers = re.findall(r"<IBAN>HU\d\d(\d{8})(\d{16})<", text)
    assert len(numbers) > 10
    for part in (part for number in numbers for part in number):
        assert sum(int(digit) * (9, 7, 3, 1)[at % 4] for at, digit in enumerate(part)) % 10 == 0


def test_forints_are_whole():
    tasks = sound_tasks({"currencies": {"HUF": 1}, "exception_rate": 0}, 30)
    assert {entry["amount"][-3:] for t in tasks for entry in t["fields"]["entries"]} == {".00"}
