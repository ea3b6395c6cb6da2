import csv
import json
import re

import jsonschema
import pytest

import reconbench
from reconbench.kinds.period import KIND
from reconbench.prompts.prompt import load_prompt
from tests.runner.server import completion, serving


@pytest.fixture(scope="module")
def tasks(periods):
    return reconbench.load(periods, "test")


def example_in(system):
    """Return the example answer, and its ids."""
    example = system.splitlines()[-1]
    return example, re.findall(r"<(?:row|line) \d>", example)


@pytest.mark.parametrize("view", KIND.prompting.views)
@pytest.mark.parametrize("name", ["default", "names-only", "rationale", "costs"])
def test_the_example_is_an_answer_in_the_form_asked_for_and_earns_nothing(tasks, name, view):
    prompt = load_prompt(KIND, view, name)
    example, ids = example_in(prompt.system)
    reply = KIND.prompting.parse_reply(example, cut_off=False)
    assert reply.strict and reply.answer["groups"] and reply.answer["open"]
    jsonschema.validate(reply.answer, KIND.prompting.answer_schema(prompt.asks))
    assert sorted(ids) == [
        *(f"<line {n}>" for n in (1, 2, 3)),
        *(f"<row {n}>" for n in range(1, 5)),
    ]
    assert reconbench.reward(completions=[example], answer=[reply.answer]) == [1]
    truths = [task["answer"] for task in tasks]
    assert max(reconbench.reward(completions=[example] * len(tasks), answer=truths)) <= 0


def test_the_calls_in_the_desks_example_enter_the_same_answer(tasks):
    example, ids = example_in(load_prompt(KIND, "wire", "default").system)
    fields = tasks[0]["fields"]
    rows = [fields["rows"][0] | {"id": id} for id in ids if "row" in id]
    lines = [fields["lines"][0] | {"id": id} for id in ids if "line" in id]
    desk = reconbench.Desk()
    desk.reset(**tasks[0] | {"fields": fields | {"rows": rows, "lines": lines}})
    for call in load_prompt(KIND, "wire", "default", tools=True).system.splitlines()[-5:]:
        assert not desk(*call.split(" ", 1)).startswith("Error")
    assert desk.finished and desk.answer == json.loads(example)


@pytest.mark.parametrize("view", KIND.prompting.views)
def test_a_view_reads_its_own_columns_and_echoing_it_earns_nothing(tasks, view):
    task = tasks[0]
    shown = reconbench.messages(task, view=view)
    bare = {"kind": "period", **{name: task[name] for name in KIND.prompting.views[view]}}
    assert reconbench.messages(bare, view=view) == shown
    echoes = [turn["content"] for turn in shown]
    assert max(reconbench.reward(completions=echoes, answer=[task["answer"]] * 2)) <= 0


def test_the_tables_lose_nothing(tasks):
    for task in tasks:
        parts = reconbench.messages(task, view="fields")[1]["content"].split("\n\n")
        rows, lines = (list(csv.DictReader(part.splitlines(True)[1:])) for part in parts[1:3])
        usual = {"currency": task["fields"]["currency"], "type": "payment"}
        for shown, item in zip(
            rows + lines, task["fields"]["rows"] + task["fields"]["lines"], strict=True
        ):
            for key, value in item.items():
                written = " | ".join(value) if key == "references" else value or ""
                assert (shown.get(key) or usual.get(key, "")) == written


def test_a_period_earns_its_skill(tasks):
    task = tasks[0]
    cases = len(task["answer"]["groups"]) + len(task["answer"]["open"])
    short = {**task["answer"], "groups": task["answer"]["groups"][1:]}
    replies = [json.dumps(task["answer"]), json.dumps(short), "I can't."]
    earned = reconbench.reward(completions=replies, answer=[json.dumps(task["answer"])] * 3)
    assert earned == pytest.approx([1, 1 - 1 / cases, 0])


def test_run_asks_periods_and_a_cut_off_reply_keeps_its_complete_groups(periods, tasks, tmp_path):
    def script(call):
        whole = KIND.prompting.right_reply(tasks[call.index])
        return completion(whole[: len(whole) // 2], "length") if call.index else completion(whole)

    with serving(tasks, script) as server:
        options = {"model": "m", "base_url": server.url, "out": tmp_path, "limit": 2}
        assert reconbench.run(periods, **options)["answered"] == 2
    metrics = reconbench.score(periods, tmp_path, baseline=None)["metrics"]
    assert (metrics["closed"]["value"], metrics["match_precision"]["value"]) == (0.5, 1)
    assert 0.5 < metrics["skill"]["value"] < 1
