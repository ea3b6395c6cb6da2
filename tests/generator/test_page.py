"""docs/generator.md shows real tasks, and a family of cases that works."""

import re
from pathlib import Path
from unittest.mock import patch

from reconbench.generator.periods.cases import FAMILIES, payments
from tests.generator.periods.drafts import drawn
from tests.generator.periods.test_answers import assert_agreed

PAGE = (Path(__file__).parents[2] / "docs" / "generator.md").read_text("utf-8")
TWINS, ENTRY, ROWS, FAMILY = re.findall(r"```\w+\n(.*?)```", PAGE, re.S)


def test_the_twins_are_as_shown():
    names = {}
    exec(TWINS, names)
    faulty, clean = names["faulty"], names["clean"]
    assert (faulty["label"], clean["label"]) == ("AMOUNT_MISMATCH", "MATCH")
    assert faulty["statement"] == clean["statement"]
    assert ENTRY.replace("\n", "\r\n") in clean["statement"]
    assert [task["ledger"].splitlines()[1] for task in (faulty, clean)] == ROWS.splitlines()
    assert f"tolerance of {clean['policy']['amount_tolerance']}," in PAGE


def test_the_added_family_is_drawn_and_the_verifier_agrees_with_it():
    added = {}
    exec(FAMILY, vars(payments) | {"FAMILIES": added})
    # A recipe's keys are fixed on import, so the new cases stand in for an existing family's.
    with patch.dict(FAMILIES, {"errors": added["overpayments"]}):
        tasks = drawn(2, cases={"errors": 30}, items=40, difficulty=1, profiles={"company": 1})
    assert_agreed(tasks)
    flags = {
        flag for task in tasks for group in task["answer"]["groups"] for flag in group["flags"]
    }
    assert flags == {"AMOUNT_MISMATCH"}
