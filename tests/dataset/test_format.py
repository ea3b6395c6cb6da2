"""The stored format: its JSON Schemas, and the pinned dataset that every version must verify."""

import json

import pytest
from jsonschema import Draft202012Validator

import reconbench
from reconbench.registry import kind_named
from reconbench.resources import SCHEMAS
from reconbench.storage.manifest import read_manifest
from reconbench.task import LEDGER_FORMATS, SPLITS, STATEMENT_FORMATS
from reconbench.taxonomy import EXCEPTIONS, LABELS
from tests.dataset.helpers import PINNED


def validator(name):
    schema = json.loads((SCHEMAS / f"{name}.schema.json").read_bytes())
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema, format_checker=Draft202012Validator.FORMAT_CHECKER)


def test_the_pinned_dataset_holds_every_label_format_and_split():
    tasks = reconbench.load(PINNED)
    assert {task["label"] for task in tasks} == set(LABELS)
    assert {task["ledger_format"] for task in tasks} == set(LEDGER_FORMATS)
    assert {task["statement_format"] for task in tasks} == {*STATEMENT_FORMATS, None}
    assert {task["split"] for task in tasks} == set(SPLITS)


def test_real_output_follows_the_schemas(tiny):
    task, policy, manifest = map(validator, ("task", "policy", "manifest"))
    for folder in (tiny, PINNED):
        manifest.validate(read_manifest(folder))
        for row in reconbench.load(folder):
            task.validate(row)
            policy.validate(row["policy"])


@pytest.mark.parametrize(
    "changes",
    [
        {"label": "ESCALATE"},
        {"extra": 1},
        {"statement_format": "camt 53"},
        {"policy": {}},
        {"signature": "abc"},
        {"fields": {"ledger": {"amount": 1.5}, "entries": []}},
    ],
    ids=str,
)
def test_the_task_schema_rejects_a_wrong_row(tiny, changes):
    assert not validator("task").is_valid(reconbench.load(tiny, "train")[0] | changes)


def test_the_schemas_name_what_the_code_does():
    task = validator("task").schema
    columns = task["properties"]
    pair = kind_named("pair")
    assert tuple(columns) == pair.column_names
    assert task["required"] == [column.name for column in pair.columns if not column.optional]
    assert tuple(columns["label"]["enum"]) == LABELS
    assert tuple(columns["faults"]["items"]["enum"]) == EXCEPTIONS
    assert task["$defs"]["policy"].items() <= validator("policy").schema.items()
