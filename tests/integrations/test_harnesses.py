"""The real Inspect and lm-eval, against a scripted server.

Each takes seconds to start, so a test checks all that it can of one evaluation.
"""

import json
import math
import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

import reconbench
from reconbench.integrations import harness
from reconbench.kinds.pair import KIND
from reconbench.kinds.period import KIND as PERIOD
from reconbench.scoring.harness_logs import read_log
from reconbench.storage.runs import read_record
from tests.runner.server import answer, completion, failure, serving

LIMIT = 16
KEY = "sk-test-Vw40mK7pLx3Rd9"
CONDITIONS = ("dataset", "ids", "prompt", "view", "samples", "temperature", "max_tokens", "group")

# The `lm_eval` command, spared from indexing the thousands of tasks that it ships with.
LM_EVAL = """
from functools import partialmethod
from lm_eval.__main__ import cli_evaluate
from lm_eval.tasks import TaskManager
TaskManager.__init__ = partialmethod(TaskManager.__init__, include_defaults=False)
cli_evaluate()
"""


def mixed(call):
    return [
        answer(call.label, 0.9),
        completion(f'<think>MATCH or DUPLICATE?</think>\n{{"label": "{call.label}"}}'),
        completion(f'Checked.\n\n```json\n{{"label": "{call.label}", "confidence": 0.6}}\n```'),
        answer("DUPLICATE", 0.4),
        answer("ESCALATE"),
        completion("MATCH or DUPLICATE"),
        completion(f"<think>It is {call.label}, unless", "length"),
        completion(""),
    ][call.index % 8]


@pytest.fixture
def tasks(dataset):
    return reconbench.load(dataset, "test")[:LIMIT]


@pytest.fixture
def tool(tmp_path):
    def tool(*command, **variables):
        own = dict.fromkeys(("HF_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"), str(tmp_path / "home"))
        done = subprocess.run(
            [sys.executable, *map(str, command)],
            env={**os.environ, **own, "HF_HUB_OFFLINE": "1", "OPENAI_API_KEY": KEY, **variables},
            cwd=tmp_path,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return tool


@pytest.fixture
def inspect(tmp_path, monkeypatch):
    """Inspect's own `eval`, in this process, since its command takes seconds to start."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("LOCAL_API_KEY", KEY)

    def inspect(server, dataset, arguments=None, **options):
        (log,) = pytest.importorskip("inspect_ai").eval(
            "reconbench/reconcile",
            task_args={"dataset": str(dataset), **(arguments or {})},
            model="openai-api/local/m",
            model_base_url=server.url,
            **{"log_dir": str(tmp_path / "inspect"), "display": "none", **options},
        )
        return Path(log.location)

    return inspect


def shown_by_inspect(log):
    from inspect_ai.log import read_eval_log

    metrics = read_eval_log(log, header_only=True).results.scores[0].metrics
    return {name: metrics[name].value for name in KIND.rewards.harness_metrics}


def metrics_of(dataset, predictions):
    return reconbench.score(dataset, predictions, baseline=None)["metrics"]


def test_the_same_answers_score_the_same_through_run_inspect_and_lm_eval(
    dataset, tasks, tool, inspect, tmp_path
):
    with serving(tasks, mixed) as server:
        settings = {"limit": LIMIT, "temperature": 0, "max_tokens": 50, "group": "g"}
        reconbench.run(dataset, model="m", base_url=server.url, out=tmp_path / "run", **settings)
        log = inspect(server, dataset, {"group": "g"}, limit=LIMIT, temperature=0, max_tokens=50)
        tool(
            *("-c", LM_EVAL, "--tasks", "reconbench", "--model", "local-chat-completions"),
            *("--include_path", tool("-m", "reconbench.integrations.lm_eval_task").strip()),
            *("--model_args", f"model=m,base_url={server.url}/chat/completions"),
            *("--metadata", json.dumps({"dataset": str(dataset), "group": "g"})),
            *("--gen_kwargs", "max_gen_toks=50", "--limit", LIMIT, "--apply_chat_template"),
            *("--log_samples", "--output_path", tmp_path / "lm"),
        )
    assert server.asked == dict.fromkeys(range(LIMIT), 3)
    for call in server.calls:
        assert call.body["messages"] == reconbench.messages(tasks[call.index])
        assert call.body.get("stop") in (None, ["<|endoftext|>"])

    (samples,) = (tmp_path / "lm").rglob("samples_*.jsonl")
    ours = metrics_of(dataset, tmp_path / "run")
    assert (ours["parse_rate"]["value"], ours["strict_parse_rate"]["value"]) == (5 / 8, 4 / 8)
    assert metrics_of(dataset, log) == metrics_of(dataset, samples) == ours

    values = pytest.approx({name: ours[name]["value"] for name in KIND.rewards.harness_metrics})
    assert shown_by_inspect(log) == values
    results = json.loads(next((tmp_path / "lm").rglob("results_*.json")).read_bytes())
    assert {
        n: results["results"]["reconbench"][f"{n},none"] for n in KIND.rewards.harness_metrics
    } == values

    own = read_record(tmp_path / "run")
    for path, model in ((log, "openai-api/local/m"), (samples, "m")):
        record, _ = read_log(path)
        assert {key: record[key] for key in CONDITIONS} == {key: own[key] for key in CONDITIONS}
        assert (record["model"], record["extra_body"]) == (model, None)
        assert KEY not in json.dumps(record)


def test_periods_score_the_same_through_run_inspect_and_lm_eval(periods, tool, inspect, tmp_path):
    tasks = reconbench.load(periods, "test")[:3]
    (mine := tmp_path / "mine.txt").write_text("Be exact. {{answer_form}}", encoding="utf-8")

    def half_right(call):
        whole = PERIOD.prompting.right_reply(tasks[call.index])
        return completion(whole[: len(whole) // 2], "length") if call.index else completion(whole)

    with serving(tasks, half_right) as server:
        settings = {"limit": 3, "prompt": mine, "shots": 1, "answer_schema": "default"}
        reconbench.run(periods, model="m", base_url=server.url, out=tmp_path / "run", **settings)
        arguments = {"prompt": str(mine), "shots": 1, "answer_schema": "default"}
        log = inspect(server, periods, arguments, limit=3)
        tool(
            *("-c", LM_EVAL, "--tasks", "reconbench_periods", "--model", "local-chat-completions"),
            *("--include_path", Path(harness.__file__).parent),
            *("--model_args", f"model=m,base_url={server.url}/chat/completions"),
            *("--metadata", json.dumps({"dataset": str(periods), "prompt": str(mine)})),
            *("--limit", 3, "--apply_chat_template"),
            *("--log_samples", "--output_path", tmp_path / "lm"),
        )
    ours, inspects, lm_evals = (call.body for call in server.calls if call.index == 0)
    assert inspects["messages"] == ours["messages"]
    schema = ours["response_format"]["json_schema"]
    assert {key: inspects["response_format"]["json_schema"][key] for key in schema} == schema
    assert lm_evals["messages"] == ours["messages"][::3]
    own, of_log = read_record(tmp_path / "run"), read_log(log)[0]
    assert all(
        own[key] == of_log[key] for key in ("prompt", "shots", "answer_schema", "extra_body")
    )

    (samples,) = (tmp_path / "lm").rglob("samples_*.jsonl")
    skill = metrics_of(periods, tmp_path / "run")["skill"]
    assert 0.3 < skill["value"] < 1
    assert metrics_of(periods, log)["skill"] == metrics_of(periods, samples)["skill"] == skill
    results = json.loads(next((tmp_path / "lm").rglob("results_*.json")).read_bytes())["results"]
    assert results["reconbench_periods"]["skill,none"] == skill["value"]
    assert all(
        f"{name},none" in results["reconbench_periods"] for name in PERIOD.rewards.harness_metrics
    )


def test_inspect_keeps_refused_requests_and_lets_epochs_vote(dataset, tasks, inspect):
    def script(call):
        if call.index == 0:
            return failure(400, "not allowed")
        if call.index == 1 and call.nth == 0:
            return answer("ESCALATE")
        return answer(call.label)

    options = {"epochs": 3, "fail_on_error": False, "log_format": "json", "system_message": "Hello"}
    with serving(tasks, script) as server:
        log = inspect(server, dataset, limit=4, **options)
    accuracy = metrics_of(dataset, log)["accuracy"]
    assert (accuracy["value"], accuracy["n"]) == (shown_by_inspect(log)["accuracy"], 4) == (0.75, 4)
    record, rows = read_log(log)
    by_id = {row["id"]: row for row in rows}
    assert [by_id[task["id"]]["confidence"] for task in tasks[:4]] == [None, 2 / 3, 1, 1]
    assert "not allowed" in by_id[tasks[0]["id"]]["requests"][0]["error"]
    assert (record["samples"], record["prompt"]["sha256"]) == (3, None)


def test_inspect_gives_no_figure_if_every_request_failed(dataset, tasks, inspect):
    with serving(tasks, lambda call: failure(400)) as server:
        log = inspect(server, dataset, limit=2, fail_on_error=False)
    assert all(map(math.isnan, shown_by_inspect(log).values()))


def test_tasks_of_a_seed_have_the_hash_of_the_dataset(dataset, monkeypatch):
    monkeypatch.setattr(harness.gate, "tasks", partial(harness.gate.tasks, size=40))
    unset = dict.fromkeys(("dataset_seed", "recipe", "group", "train_seed", "preregistration"))
    run = harness.prepare(None, split="validation", **unset)
    assert run.record["dataset"] == reconbench.run_record(dataset, split="validation")["dataset"]


def lm_eval_row(**changes):
    record = json.dumps({"prompt": {"name": "default", "sha256": "a"}, "versions": {}})
    document = {"reconbench": record, "id": "a", "split_size": 1, "system": "S", "user": "U"}
    arguments = {"gen_args_0": {"arg_0": "<s>S<u>U", "arg_1": {"until": []}}}
    row = {"doc_id": 0, "doc": document, "filtered_resps": ["MATCH"], "arguments": arguments}
    return json.dumps(row | {"resps": [["MATCH"]]} | changes).encode() + b"\n"


def test_lm_eval_without_a_chat_template_is_another_prompt(tmp_path):
    path = tmp_path / "samples.jsonl"
    path.write_bytes(lm_eval_row())
    assert read_log(path)[0]["prompt"]["sha256"] == "a"
    path.write_bytes(lm_eval_row(arguments={"gen_args_0": {"arg_0": "SU", "arg_1": {}}}))
    assert read_log(path)[0]["prompt"]["sha256"] is None


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("log.eval", b"PK\x03\x04 cut short", "can't read"),
        ("log.json", b'{"version": 2, "status": "success", "eval": {', "can't read"),
        ("samples.jsonl", lm_eval_row(doc={"question": "?"}), "not of reconbench's own task"),
        ("samples.jsonl", lm_eval_row(filtered_resps=[]), "damaged"),
        ("samples.jsonl", lm_eval_row() + lm_eval_row(doc={"reconbench": "{}"}), "two runs"),
        ("samples.jsonl", lm_eval_row() + lm_eval_row()[:20], "line 2"),
        ("results.json", b'{\n  "results": {\n    "reconbench": {', "--log_samples"),
    ],
    ids=range(7),
)
def test_a_bad_log_is_named(tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(reconbench.InputError, match=cause):
        read_log(tmp_path / name)


@pytest.mark.parametrize("data", [b"", b'{"id": "a", "label": "MATCH"}\n', b"id,label\n"])
def test_other_files_are_not_logs(tmp_path, data):
    (tmp_path / "file.jsonl").write_bytes(data)
    assert read_log(tmp_path / "file.jsonl") is None
    assert read_log(tmp_path) is None


def test_the_documented_inspect_command_suits_a_chat_server(dataset, tasks, tool, tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "integrations.md").read_text("utf-8")
    command = page.replace("\\\n", "").partition("\ninspect eval ")[2].partition("\n")[0]
    with serving(tasks) as server:
        given = {"logs": tmp_path, "dataset=exports/seed-7": f"dataset={dataset}"}
        given["http://localhost:8000/v1"] = server.url
        arguments = [given.get(word, word) for word in command.split()]
        options = ["--limit", 2, "--display", "none", "--max-retries", 0]
        tool("-m", "inspect_ai", "eval", *arguments, *options, OPENAI_API_KEY=KEY)
    assert shown_by_inspect(next(tmp_path.glob("*.eval")))["accuracy"] == 1
