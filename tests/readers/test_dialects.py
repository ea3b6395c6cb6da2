"""A bank's dialect as a TOML file."""

import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from reconbench import InputError, check, parse, reconcile
from reconbench.cli import main
from reconbench.verifier import judge, locate_fields, read_fields
from reconbench.verifier.pairs.fields import examine_pair
from tests.verifier.wire import OTHER_IBAN, POLICY, camt, line, mt940, ntry, row, saved

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "dialect"
FILES = EXAMPLE / "ledger.csv", EXAMPLE / "statement.sta"
DIALECT = EXAMPLE / "bank.toml"


def test_the_example_is_as_the_page_shows_it():
    page = (ROOT / "docs" / "dialects.md").read_text(encoding="utf-8")
    assert DIALECT.read_text(encoding="utf-8") in page
    report = check(*FILES, dialect=DIALECT)
    shown = re.findall(r"^(INK-\d+) +\S+ +EUR +([A-Z_]+)", page, re.MULTILINE)
    assert [(each["reference"], each["label"]) for each in report["results"]] == shown
    assert [label for _, label in shown] == ["MATCH", "BENEFICIARY_MISMATCH", "MISSING_MESSAGE"]
    assert report["warnings"] == []
    flags = [group["flags"] for group in reconcile(*FILES, dialect=DIALECT)["groups"]]
    assert flags == [[], ["BENEFICIARY_MISMATCH"], ["RETURNED"]]


def test_without_the_dialect_each_unknown_code_of_a_party_is_named_once():
    codes = [re.search("'(/.*?/)'", each)[1] for each in check(*FILES)["warnings"]]
    assert sorted(codes) == ["/TGNM/", "/TGRK/"]


@pytest.mark.parametrize("command", ["parse", "check", "reconcile"])
def test_each_command_takes_the_option(command):
    files = map(str, FILES[command == "parse" :])
    result = CliRunner().invoke(main, [command, *files, "--dialect", str(DIALECT), "--json"])
    assert json.loads(result.stdout)["warnings"] == []


@pytest.mark.parametrize(
    ("dialect", "text"),
    [
        (
            {"layout": "slash", "reference": "/R/", "name": "N", "account": "A", "charges": "FEE"},
            f"/R/E1/N/NORD A/S/A/{OTHER_IBAN}/FEE/EUR2,50/REMI/RENT",
        ),
        (
            {"layout": "subfields", "separator": "#", "reference": "11", "name": ["40", "41"]}
            | {"account": "32", "charges": "50"},
            f"700#11E1#20RENT#32{OTHER_IBAN}#40NORD #41A/S#502,50",
        ),
        (
            {"layout": "labels", "reference": "Viite:", "name": "Saaja:", "account": "Tili"}
            | {"charges": "Kulut:"},
            f"VIITE: E1 SAAJA: NORD A/S\nTILI {OTHER_IBAN} KULUT: 2,50 EUR",
        ),
    ],
)
def test_each_layout_is_read_in_files_and_in_tasks(tmp_path, dialect, text):
    statement = mt940(line(amount="102,50", text=text), closing="897,50")
    (entry,) = parse(saved(tmp_path, statement), dialect=dialect)["entries"]
    keys = ("references", "beneficiary", "beneficiary_account", "charges")
    assert [entry[key] for key in keys] == [["PAY1", "E1"], "NORD A/S", OTHER_IBAN, "2.50"]

    ledger = row(beneficiary="SUED GMBH")
    fields = read_fields(ledger, statement, dialect=dialect)
    (plain,) = fields["entries"]
    assert plain == {key: entry[key] for key in read_fields(ledger, statement)["entries"][0]}
    assert judge(fields, POLICY).fired == ("BENEFICIARY_MISMATCH",)
    assert examine_pair(ledger, statement, dialect=dialect).fields == fields
    spans = locate_fields(ledger, statement, dialect=dialect)["entries"][0]["beneficiary_account"]
    assert [statement[start:end] for start, end in spans] == [OTHER_IBAN]


def test_a_task_without_a_dialect_is_read_by_the_rules_alone():
    statement = mt940(line(kind="NCOM", text="/RTRN/AC04/BBAN/12345678"))
    (entry,) = read_fields(row(), statement)["entries"]
    assert (entry["fee"], entry["reversal"], entry["beneficiary_account"]) == (False, False, None)
    assert judge(read_fields(row(currency="CNH"), statement), POLICY).label == "FIELD_CORRUPTION"


@pytest.mark.parametrize(
    ("dialect", "statement", "key"),
    [
        ({"return": "X77"}, camt(ntry(code="X77")), "reversal"),
        ({"fee": "093"}, mt940(line(text="093?00POSTEN")), "fee"),
        ({"fee": "093"}, mt940(line(kind="N093")), "fee"),
        ({"interest": "09001"}, mt940(line(text="/TRCD/09001/")), "interest"),
        ({"return_words": "hylätty*"}, mt940(line(text="Maksu HYLÄTTYNÄ")), "reversal"),
        (
            {"layout": "subfields", "reasons": {"777": "AC04"}},
            mt940(line(text="166?34777")),
            "reversal",
        ),
    ],
)
def test_a_banks_own_codes_mark_fees_and_returns(tmp_path, dialect, statement, key):
    file = saved(tmp_path, statement)
    assert not parse(file)["entries"][0][key]
    assert parse(file, dialect=dialect)["entries"][0][key]


@pytest.mark.parametrize(
    ("content", "number", "cause"),
    [
        ('layout = "slash"\nacount = "A"', 2, "did you mean account?"),
        ('# ours\nlayout = "dots"', 2, "layout must be"),
        ('fee = "N808"\nname = "NM"', 2, "give a layout"),
        ('layout = "subfields"\n\nname = 32', 3, "text in quotes"),
        ('layout = "subfields"\nname = "?32"', 2, "two digits"),
        ('layout = "subfields"\nseparator = "ab"', 2, "one sign"),
        ('layout = "slash"\nseparator = "~"', 2, "needs layout"),
        ('layout = "slash"\nname = "X"\naccount = "X"', 3, "under name already"),
        ('fee = "N1"\nreturn = ["N2", "n1"]', 2, "under fee already"),
        ('return_words = "*"', 1, "no word"),
        ('[reasons]\n901 = "AC01"\nfee = "N808"', 3, "move it above"),
        ('layout = "slash"\nname = NM', 2, "not valid TOML"),
        ("", None, "names no code"),
    ],
)
def test_a_fault_in_the_file_is_named_with_its_line(tmp_path, content, number, cause):
    file = saved(tmp_path, content, "bank.toml")
    with pytest.raises(InputError, match=re.escape(cause)) as raised:
        parse(FILES[1], dialect=file)
    assert (Path(raised.value.path), raised.value.line) == (file, number)


@pytest.mark.parametrize("dialect", [7, "no-such.toml", EXAMPLE, {"fee": None}])
def test_what_is_no_dialect_is_refused(dialect):
    with pytest.raises(InputError, match="dialect"):
        check(*FILES, dialect=dialect)
