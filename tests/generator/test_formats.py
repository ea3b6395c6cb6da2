"""Each registered format, given a weight, whether or not a bundled recipe has it."""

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
