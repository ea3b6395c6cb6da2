import json

import pytest

import reconbench
from reconbench import messages
from reconbench.kinds.pair.prompting import PROMPTING
from reconbench.kinds.pair.replies import parse_answer
from reconbench.taxonomy import LABELS

VIEWS = PROMPTING.views
PROMPTS = ("default", "names-only", "label-only", "rationale", "costs")
EVERY_PROMPT = [(prompt, view) for prompt in PROMPTS for view in VIEWS]


@pytest.fixture(scope="module")
def tasks():
    return list(reconbench.tasks(seed=7, split="test")[:60])


def test_names_only_withholds_the_definitions_and_the_order(tasks):
    system = messages(tasks[0], prompt="names-only")[0]["content"]
    assert ", ".join(sorted(LABELS)) in system
    assert not any(f"{label}:" in system for label in LABELS)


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
