"""The generator's own `fields`, which the gate holds against the verifier's."""

import json

import pytest

from reconbench.generator import draw_task, load_recipe
from reconbench.verifier import read_fields

# Impossible values and absent statements are where a record is least like its scenario.
AWKWARD = {
    "difficulty": 1,
    "exception_rate": 1,
    "classes": {"FIELD_CORRUPTION": 3, "MISSING_MESSAGE": 2, "AMOUNT_MISMATCH": 1},
}


@pytest.mark.parametrize("content", [{}, AWKWARD], ids=["default", "awkward"])
def test_every_key_of_every_record_is_what_the_verifier_reads(content):
    recipe = load_recipe(content)
    for index in range(500):
        task = draw_task(3, recipe, "train", index)
        # As text, since the order of the keys is part of a shard's bytes.
        assert json.dumps(task["fields"]) == json.dumps(
            read_fields(task["ledger"], task["statement"])
        )
