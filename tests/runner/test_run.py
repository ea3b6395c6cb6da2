import asyncio
import hashlib
import json
import sys
import threading

import jsonschema
import pytest
from click.testing import CliRunner

import reconbench
from reconbench.cli import main
from reconbench.prompts.prompt import load_prompt
from reconbench.registry import kind_named
from reconbench.resources import SCHEMAS
from reconbench.storage.runs import read_record
from reconbench.storage.tasks import split_sha256
from tests.runner.server import answer, completion, failure, serving


def cli(task_file, out, server, *options):
    given = [task_file, "--model", "m", "--base-url", server.url, "--out", out, *options]
    return CliRunner().invoke(main, ["run", *map(str, given)])


def test_a_perfect_model_scores_one(ask, tasks, task_file, out):
    seen = []
    with serving(tasks) as server:
        result = ask(server, limit=None, progress=lambda *counts: seen.append(counts))
    assert result["ok"] and result["answered"] == 24
    assert seen == [(done, 24) for done in range(25)]
    assert sorted(entry.name for entry in out.iterdir()) == ["predictions.jsonl", "run.json"]
    card = reconbench.score(task_file, out, baseline=None)
    assert (card["metrics"]["accuracy"]["value"], card["n"], card["subset"]) == (1, 24, False)


def test_a_limited_run_is_scored_as_a_subset(ask, tasks, task_file, out):
    with serving(tasks) as server:
        ask(server)
    card = reconbench.score(task_file, out, baseline=None)
    assert (card["metrics"]["accuracy"]["value"], card["n"], card["subset"]) == (1, 3, True)


def test_only_the_model_and_the_messages_are_sent_by_default(ask, tasks):
    with serving(tasks) as server:
        ask(server, limit=1)
    assert server.calls[0].body == {"model": "m", "messages": reconbench.messages(tasks[0])}


def test_the_command_sends_and_records_its_options(tasks, task_file, out, rows, tmp_path):
    plan = tmp_path / "plan.toml"
    plan.write_bytes(b"date = 2025-01-01\n")
    options = (
        "--limit 1 --view fields --prompt names-only --temperature 0 --max-tokens 9 --group g "
        "--train-seed 0 --checkpoint c --runtime r --hardware h --input-price 0.10 "
        '--output-price 2 --extra-body {"top_k":3} --json'
    )
    with serving(tasks) as server:
        done = cli(task_file, out, server, *options.split(), "--preregistration", plan)
    assert done.exit_code == 0 and json.loads(done.stdout)["recorded"] == 1
    assert server.calls[0].body == {
        "model": "m",
        "messages": reconbench.messages(tasks[0], view="fields", prompt="names-only"),
        "temperature": 0,
        "max_tokens": 9,
        "top_k": 3,
    }
    record = read_record(out)
    schema = json.loads((SCHEMAS / "run.schema.json").read_bytes())
    jsonschema.validate(record, schema)
    jsonschema.validate(rows()[0], schema["$defs"]["prediction"])
    assert record.keys() <= schema["properties"].keys()
    assert record.pop("versions").keys() == {"reconbench", "openai", "python"}
    del record["started"]
    sha256 = load_prompt(kind_named("pair"), "fields", "names-only").record()["sha256"]
    assert record == {
        "format_version": 1,
        "model": "m",
        "dataset": {"split": "test", "sha256": split_sha256(task_file, "test")},
        "ids": [tasks[0]["id"]],
        "prompt": {"name": "names-only", "version": 1, "sha256": sha256},
        "view": "fields",
        "samples": 1,
        "temperature": 0,
        "max_tokens": 9,
        "extra_body": {"top_k": 3},
        "tool_access": "none",
        "rows_written": 1,
        "group": "g",
        "train_seed": 0,
        "preregistration_sha256": hashlib.sha256(plan.read_bytes()).hexdigest(),
        "stated": {"checkpoint": "c", "runtime": "r", "hardware": "h"},
        "prices": {"input_per_million": "0.10", "output_per_million": "2"},
    }
    (request,) = rows()[0]["requests"]
    assert request.pop("latency_s") >= 0
    assert request == {
        "output": rows()[0]["output"],
        "finish_reason": "stop",
        "prompt_tokens": 100,
        "completion_tokens": 7,
        "error": None,
        "served_model": "served",
        "attempts": 1,
    }
    assert reconbench.score(task_file, out, baseline=None)["usage"]["money_total"] == "0.000024"


def test_a_temperature_in_the_extra_body_is_recorded_as_one(ask, tasks, out):
    with serving(tasks) as server:
        ask(server, limit=1, extra_body={"temperature": 0.5})
    assert server.calls[0].body["temperature"] == 0.5
    assert (read_record(out)["temperature"], read_record(out)["extra_body"]) == (0.5, None)


def test_samples_vote_and_the_share_is_the_confidence(ask, tasks, rows):
    said = ["DUPLICATE", "MATCH", "no idea", "MATCH"]
    with serving(tasks, lambda call: answer(said[call.nth])) as server:
        ask(server, limit=1, samples=4)
    (row,) = rows()
    assert (row["label"], row["confidence"], len(row["requests"])) == ("MATCH", 0.5, 4)


def test_as_many_requests_are_in_flight_as_asked(ask, tasks):
    together, in_flight, most = threading.Barrier(3, timeout=30), set(), []

    def script(call):
        in_flight.add(call.index)
        most.append(len(in_flight))
        together.wait()
        in_flight.remove(call.index)
        return answer(call.label)

    with serving(tasks, script) as server:
        assert ask(server, limit=9, concurrency=3, retries=0)["ok"]
    assert max(most) == 3


def test_it_runs_inside_an_event_loop_as_in_a_notebook(ask, tasks):
    async def cell():
        return ask(server)

    with serving(tasks) as server:
        assert asyncio.run(cell())["ok"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--extra-body {top_k:3}", "not valid JSON"),
        ("--extra-body [1]", "JSON object"),
        ('--extra-body {"a":NaN}', "JSON object"),
        ('--extra-body {"n":3}', "use --samples"),
        ('--extra-body {"temperature":1} --temperature 0', "given twice"),
        ("--temperature nan", "temperature must be"),
        ("--timeout 0", "timeout must be"),
        ("--samples 0", "--samples"),
        ("--view xml", "wire, fields"),
        ("--prompt short", "default, label-only"),
        ("--split train", "its splits are: test"),
        ("--input-price 1", "both"),
        ("--input-price 1 --output-price $2", "decimal"),
        ("--preregistration absent.toml", "absent.toml"),
        ("--base-url 127.0.0.1/v1", "must look like"),
        ("--api-key-env NO_SUCH_VARIABLE", "not set"),
    ],
)
def test_a_bad_option_is_named_before_anything_is_done(tasks, task_file, out, options, cause):
    with serving(tasks[:0]) as server:
        done = cli(task_file, out, server, *options.split())
    assert done.exit_code == 2 and cause in done.stderr
    assert not server.calls and not out.exists()


def test_there_is_no_default_host(task_file, out):
    done = CliRunner().invoke(main, ["run", str(task_file), "--model", "m", "--out", str(out)])
    assert done.exit_code == 2 and "--base-url" in done.stderr


def test_repeated_task_ids_are_refused(ask, tasks, task_file):
    task_file.write_bytes(task_file.read_bytes() * 2)
    with serving(tasks) as server, pytest.raises(reconbench.InputError, match=tasks[0]["id"]):
        ask(server, limit=None)


def test_a_missing_extra_gives_the_install_command(tasks, task_file, out, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    with serving(tasks) as server:
        done = cli(task_file, out, server)
    assert done.exit_code == 2 and 'pip install ".[run]"' in done.stderr


@pytest.mark.parametrize(
    ("replies", "status"),
    [
        ([completion("prose"), completion("prose")], 0),
        ([answer("MATCH"), failure(400, "too long")], 0),
        ([answer("MATCH"), failure(500)], 1),
        ([failure(400, "\x1b[2J"), failure(400, "\x1b[2J")], 1),
        ([failure(401), failure(401)], 2),
    ],
)
def test_exit_status(tasks, task_file, out, replies, status):
    with serving(tasks, lambda call: replies[call.index]) as server:
        done = cli(task_file, out, server, "--limit", 2, "--retries", 0)
    assert done.exit_code == status and "\x1b" not in done.output
