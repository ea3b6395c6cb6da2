"""Each registered format, given a weight, whether or not a bundled recipe has it."""

import re
from pathlib import Path

import pytest

import reconbench
from reconbench.generator.writers import STATEMENT_FORMATS

RECIPE = """
[sizes]
test = 100
[classes]
MISSING_MESSAGE = 1
FIELD_CORRUPTION = 1
AMOUNT_MISMATCH = 1
"""


@pytest.mark.parametrize("name", STATEMENT_FORMATS)
def test_a_statement_format_generates_and_verifies(name, tmp_path):
    recipe = tmp_path / "recipe.toml"
    recipe.write_text(f'{RECIPE}[statement_formats]\n"{name}" = 1\n', "utf-8")
    reconbench.generate(tmp_path / "data", seed=1, recipe=recipe, jobs=1)
    report = reconbench.verify(tmp_path / "data", second_opinion="none", jobs=1)
    assert (report["problems"], report["agreed"]) == ([], 100)
    formats = {task["statement_format"] for task in reconbench.load(tmp_path / "data")}
    assert formats - {None} == {name}


def test_the_generators_page_shows_real_tasks_and_real_code():
    root = Path(__file__).parents[2]
    page = (root / "docs" / "generator.md").read_text("utf-8")
    _, statement, rows, code = re.findall(r"```\w+\n(.*?)```", page, re.DOTALL)
    faulty, clean = reconbench.tasks(seed=7, split="contrast")[96:98]
    assert (faulty["label"], clean["label"]) == ("AMOUNT_MISMATCH", "MATCH")
    assert statement.replace("\n", "\r\n") in faulty["statement"] == clean["statement"]
    assert rows.splitlines() == [task["ledger"].splitlines()[1] for task in (clean, faulty)]
    assert (root / "reconbench" / "writers" / "camt052.py").read_text("utf-8").endswith(code)
