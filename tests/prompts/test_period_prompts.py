import csv
import json

import pytest

import reconbench
from reconbench.clauses import CLAUSES
from reconbench.export.lengths import token_counter
from reconbench.kinds.period import KIND
from tests.runner.server import completion, serving

# Never edit a line: give the changed prompt a new version, and add lines for it.
HASHES = {
    ("default", "wire", 1): "e7ed7cf5c3dde35a",
    ("default", "fields", 1): "34a47619d699a346",
    ("default", "desk", 1): "2bd2c9b488f11e27",
    ("names-only", "wire", 1): "4b5cdbf49582ea86",
    ("names-only", "fields", 1): "7ee40a043c930cd1",
    ("names-only", "desk", 1): "0f5ecf62a5d3c475",
    ("rationale", "wire", 1): "1922460a05a9b618",
    ("rationale", "fields", 1): "77f9db9ee5713bde",
    ("costs", "wire", 1): "d048b7a44833ec6b",
    ("costs", "fields", 1): "7d4ea8340e4ba1bb",
    ("costs", "desk", 1): "311b7a16e35f3e63",
}
EVERY_PROMPT = [
    (name, view)
    for name, prompt in KIND.prompting.prompts.items()
    for view in (*KIND.prompting.views, *(() if prompt.asks else ["desk"]))
]


@pytest.fixture(scope="module")
def tasks(periods):
    return reconbench.load(periods, "test")


def test_the_whole_rules_take_at_most_1200_tokens():
    try:
        count, _ = token_counter("HuggingFaceTB/SmolLM2-1.7B-Instruct")
    except reconbench.ReconbenchError as error:
        pytest.skip(f"needs a tokenizer from Hugging Face: {error}")
    assert (
        max(count(KIND.prompting.prompts["default"].system(view)) for view in KIND.prompting.views)
        <= 1200
    )


@pytest.mark.parametrize(("prompt", "view"), EVERY_PROMPT)
def test_a_version_has_one_hash(prompt, view):
    record = KIND.prompting.prompt_record(view, prompt)
    assert record["sha256"][:16] == HASHES[prompt, view, record["version"]]


def test_names_only_withholds_the_clauses(tasks):
    default, names = (
        reconbench.messages(tasks[0], prompt=one)[0] for one in ("default", "names-only")
    )
    assert all(clause.text in default["content"] for clause in CLAUSES)
    assert not any(clause.text in names["content"] for clause in CLAUSES)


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
