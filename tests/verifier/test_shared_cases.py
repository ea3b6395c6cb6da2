"""The rule cases, and the banks' files that lie beside the checkout."""

import json
from decimal import Decimal
from pathlib import Path

import reconbench
from reconbench.verifier import judge, read_fields
from reconbench.verifier.validation import validate_message

RULE_CASES = Path(__file__).parents[1] / "cases" / "rules"
ENCODINGS = {"mt/raiffeisen-hu-mt940.sta": "cp852"}


def _expected(folder):
    return json.loads((folder / "expected.json").read_text(encoding="utf-8"))


def _rule_cases():
    for name, case in _expected(RULE_CASES).items():
        files = {path.stem: path for path in (RULE_CASES / name).iterdir()}
        texts = {stem: path.read_bytes().decode("utf-8") for stem, path in files.items()}
        yield name, case["label"], files, texts


def test_rule_cases_from_files_from_text_and_from_stored_fields():
    for name, label, files, texts in _rule_cases():
        report = reconbench.check(files["ledger"], files["statement"], policy=files["policy"])
        assert [result["label"] for result in report["results"]] == [label], name
        assert report["warnings"] == [], name
        fields = read_fields(texts["ledger"], texts["statement"])
        for view in (fields, json.loads(json.dumps(fields))):
            assert judge(view, json.loads(texts["policy"])).label == label, name


def test_rule_cases_in_mt_and_csv_are_valid_unless_corrupt():
    for name, label, _, texts in _rule_cases():
        sides = [texts[side] for side in ("ledger", "statement") if texts[side][0] != "<"]
        assert label == "FIELD_CORRUPTION" or not any(map(validate_message, sides)), name


def test_rule_cases_are_valid_under_the_official_schemas_unless_corrupt(shared):
    for name, label, _, texts in _rule_cases():
        problems = [
            problem
            for side in ("ledger", "statement")
            for problem in validate_message(texts[side], xsd_dir=shared / "iso20022-xsd")
        ]
        assert bool(problems) == (label == "FIELD_CORRUPTION"), (name, problems)


def _facts(entries):
    return [(Decimal(each["amount"]), each["currency"], each["value_date"]) for each in entries]


def test_public_statements(shared):
    folder = shared / "public-statements"
    for name, expected in _expected(folder).items():
        parsed = reconbench.parse(folder / name, encoding=ENCODINGS.get(name))
        assert _facts(parsed["entries"]) == _facts(expected["entries"]), name
        assert {message["type"] for message in parsed["messages"]} == {expected["type"]}, name
        sums = [message["adds_up"] for message in parsed["messages"]]
        balance = "fails" if False in sums else "holds" if True in sums else "none"
        assert balance == expected.get("balance_check", "none"), name
        # Many of these files are unrelated statements pasted together.
        own = [each for each in parsed["warnings"] if not each.endswith((")", "listed twice"))]
        assert len(own) == sums.count(False), name


def test_public_xml_is_valid_under_the_official_schemas(shared):
    folder, schemas = shared / "public-statements", shared / "iso20022-xsd"
    names = [
        name
        for name, expected in _expected(folder).items()
        if (schemas / f"{expected['type']}.xsd").exists()
    ]
    assert len(names) > 15
    for name in names:
        assert reconbench.parse(folder / name, xsd_dir=schemas)["problems"] == [], name
