import json

import pytest

import reconbench
from reconbench.kinds.pair.prompts.render import VIEWS, messages, prompt_record
from reconbench.kinds.pair.prompts.texts import PROMPTS
from reconbench.kinds.pair.replies import parse_answer
from reconbench.taxonomy import LABELS, RULES

# Never edit a line: give the changed prompt a new version, and add lines for it.
HASHES = {
    ("default", "wire", 1): "093676dad08b2493",
    ("default", "fields", 1): "ebc85f5ac5e9c49a",
    ("names-only", "wire", 1): "f0681baa0d9c419b",
    ("names-only", "fields", 1): "479f594a8a90d8cf",
    ("label-only", "wire", 1): "3630a4057f4c1478",
    ("label-only", "fields", 1): "5a713fcfd7343209",
    ("rationale", "wire", 1): "ba903d2540c731c3",
    ("rationale", "fields", 1): "a180f5e9cad6b5f4",
    ("costs", "wire", 1): "f73cacaf72fd4eca",
    ("costs", "fields", 1): "3d8c9fdc13df030a",
}
EVERY_PROMPT = [(prompt, view) for prompt in PROMPTS for view in VIEWS]


@pytest.fixture(scope="module")
def tasks():
    return list(reconbench.tasks(seed=7, split="test")[:60])


@pytest.mark.parametrize(("prompt", "view"), EVERY_PROMPT)
def test_a_version_has_one_hash(prompt, view):
    record = prompt_record(view, prompt)
    assert record["sha256"][:16] == HASHES[prompt, view, record["version"]]


@pytest.mark.parametrize("view", VIEWS)
def test_the_default_defines_every_label_in_order(tasks, view):
    system = messages(tasks[0], view=view)[0]["content"]
    lines = [f"{rule.label}: {rule.fires_when}" for rule in RULES]
    assert system.splitlines()[1:11] == [*lines, "MATCH: none of the above"]


def test_names_only_withholds_the_definitions_and_the_order(tasks):
    system = messages(tasks[0], prompt="names-only")[0]["content"]
    assert ", ".join(sorted(LABELS)) in system
    assert not any(rule.fires_when in system for rule in RULES)


@pytest.mark.parametrize(("prompt", "view"), EVERY_PROMPT)
def test_only_the_two_sides_and_the_policy_are_shown(tasks, prompt, view):
    systems = set()
    for task in tasks:
        system, user = messages(task, view=view, prompt=prompt)
        bare = {column: task[column] for column in VIEWS[view]}
        assert messages(bare, view=view, prompt=prompt) == [system, user]
        assert json.dumps(task["policy"]) in user["content"]
        assert not any(secret in user["content"] for secret in (task["id"], *LABELS))
        systems.add(system["content"])
    assert len(systems) == 1
    assert parse_answer(systems.pop()).label is None, "repeating the prompt must be no answer"


def test_the_wire_view_shows_both_messages_whole(tasks):
    for task in tasks:
        user = messages(task)[1]["content"]
        assert task["ledger"].strip() in user and (task["statement"] or "").strip() in user
    assert "(none arrived)" in messages({**tasks[0], "statement": None})[1]["content"]


def test_the_fields_view_loses_nothing(tasks):
    for task in tasks:
        lines = messages(task, view="fields")[1]["content"].splitlines()
        records = [task["fields"]["ledger"], *task["fields"]["entries"]]
        assert [json.loads(line) for line in lines if line.startswith("{")] == [
            {key: value for key, value in record.items() if value} for record in records
        ]


@pytest.mark.parametrize("view", VIEWS)
def test_a_row_of_an_export_gives_the_same_messages(tasks, view):
    task = tasks[0]
    as_text = {name: json.dumps(task[name], sort_keys=True) for name in ("policy", "fields")}
    assert messages({**task, **as_text}, view=view) == messages(task, view=view)


@pytest.mark.parametrize("broken", [{"policy": {}}, {"policy": "{"}, {"ledger": None}])
def test_a_broken_task_is_named(tasks, broken):
    with pytest.raises(reconbench.InputError, match=tasks[0]["id"]):
        messages({**tasks[0], **broken})
