"""The scripted agent does the same through Inspect and MCP as at the plain desk."""

import asyncio
import itertools
import json
import os
import signal
import subprocess
import sys
from contextlib import asynccontextmanager

import pytest

import reconbench
from reconbench.runner.journal import MCP, open_journal
from reconbench.runner.mcp_session import McpSession
from reconbench.runner.plan import plan_run
from reconbench.scoring.harness_logs import read_log
from reconbench.storage.runs import read_record
from tests.dataset.helpers import files_limited_to
from tests.desk.agent import calling, next_calls, serving_desks, turns
from tests.runner.server import failure


@pytest.fixture(scope="module")
def skill(tasks, plain):
    answers = {id: answer for id, (answer, _) in plain.items()}
    return reconbench.score(tasks, answers, baseline=None)["metrics"]["skill"]["value"]


def assert_scores_as_plain(periods, run, plain, skill):
    scored = reconbench.score(periods, run, baseline=None)
    assert scored["metrics"]["skill"]["value"] == skill
    assert scored["usage"]["steps"]["value"] * 3 == pytest.approx(sum(n for _, n in plain.values()))
    return scored


@pytest.fixture
def inspect_eval(periods, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))

    def inspect_eval(server, **options):
        (log,) = pytest.importorskip("inspect_ai").eval(
            "reconbench/desk",
            task_args={"dataset": str(periods)},
            model="openai/m",
            model_base_url=server.url,
            model_args={"responses_api": False, "api_key": "none"},
            **{"limit": 3, "log_dir": str(tmp_path / "logs"), "display": "none", **options},
        )
        return log

    return inspect_eval


def test_through_inspect(inspect_eval, periods, tasks, plain, skill, tmp_path):
    with serving_desks(tasks) as server:
        log = inspect_eval(server)
        turns_taken = len(server.calls)
        reconbench.run(
            periods, model="m", base_url=server.url, out=tmp_path / "run", limit=1, tools=True
        )
    assert log.results.scores[0].metrics["skill"].value == skill
    scored = assert_scores_as_plain(periods, log.location, plain, skill)
    assert scored["usage"]["prompt_tokens"]["value"] * 3 == pytest.approx(100 * turns_taken)
    of_log, of_run = read_log(log.location)[0], read_record(tmp_path / "run")
    assert all(of_log[key] == of_run[key] for key in ("prompt", "view", "tools"))


def test_inspects_own_loop_can_use_the_tools_and_an_error_keeps_what_was_placed(
    inspect_eval, periods, tasks
):
    item = tasks[0]["answer"]["open"][0]

    def script(call):
        placing = calling(("leave_open", {"ids": [item["id"]], "reason": item["reason"]}))
        return failure(400) if call.nth else placing

    with serving_desks(tasks, script) as server:
        solver = pytest.importorskip("inspect_ai.solver").generate()
        log = inspect_eval(server, limit=1, solver=solver, fail_on_error=False)
    scored = reconbench.score(periods, log.location, baseline=None)
    assert scored["confusion"][item["reason"]]["right"] == 1
    assert any("broken off" in warning for warning in scored["warnings"])
    assert read_log(log.location)[0]["prompt"]["name"] == "default, altered"


def test_inspect_goes_on_after_a_call_that_the_server_rejects(inspect_eval, tasks):
    replies = [failure(400, "Failed to call a function."), calling(("finish", {}))]
    with serving_desks(tasks, lambda call: replies[call.nth]) as server:
        (row,) = read_log(inspect_eval(server, limit=1).location)[1]
    assert (row["ended"], row["steps"]) == ("finished", 2)


@pytest.mark.posix
@pytest.mark.parametrize("full_at", [0, 3, "finish"])
def test_mcp_goes_on_and_resumes_after_a_brief_full_disk(periods, plain, tmp_path, full_at):
    plan = plan_run(periods, tmp_path, model="m", libraries={}, tools=True, limit=1)
    opening = (tmp_path, plan.record | {"channel": MCP}, plan.prompt.kind, plan.ids, False)
    journal_file, numbers, errors = tmp_path / "unfinished.jsonl", itertools.count(), []

    def call(name, arguments):
        if full_at in (next(numbers), name):
            # At `finish` there is room for the call, and not for the period's row.
            size = journal_file.stat().st_size if journal_file.exists() else 0
            if name == "finish":
                (tmp_path / "predictions.jsonl").write_bytes(b"\n" * size)
            with files_limited_to(size + (500 if name == "finish" else 20)):
                errors.append(session.call(name, arguments))
            assert all(map(json.loads, journal_file.read_bytes().splitlines()))
        return session.call(name, arguments)

    with pytest.raises(KeyboardInterrupt), open_journal(*opening) as journal:
        session = McpSession(plan, journal)
        session.call("open_period", {})
        turns(call)
        raise KeyboardInterrupt
    named = "predictions.jsonl" if full_at == "finish" else "unfinished.jsonl"
    assert len(errors) == 1 and errors[0].startswith("Error: ") and named in errors[0]
    with open_journal(*opening) as journal:
        ((id, row),) = journal.rows.items()
    assert (row["answer"], row["steps"]) == plain[id]


def mcp_command(periods, out):
    return [sys.executable, "-m", "reconbench", "mcp", str(periods), "--limit=3", f"--out={out}"]


@asynccontextmanager
async def mcp_client(periods, out):
    mcp = pytest.importorskip("mcp")
    program, *arguments = mcp_command(periods, out)
    started = mcp.StdioServerParameters(command=program, args=arguments, env=dict(os.environ))
    async with (
        mcp.stdio_client(started, sys.__stderr__) as pipes,
        mcp.ClientSession(*pipes) as client,
    ):
        await client.initialize()
        yield client


def test_through_mcp_with_a_break_in_the_second_period(periods, plain, skill, tmp_path, rows_of):
    async def work(client, results, until=None):
        opened = await client.call_tool("open_period", {})
        while len(results) != until and not (results and results[-1].startswith("Finished")):
            for name, arguments in next_calls(results):
                result = await client.call_tool(name, arguments)
                results.append(result.content[0].text)
                assert result.is_error == results[-1].startswith("Error: ")
        return opened.content[0].text

    async def visit():
        second = []
        async with mcp_client(periods, tmp_path) as client:
            assert len((await client.list_tools()).tools) == 9
            assert "Call open_period" in (await client.call_tool("finish", {})).content[0].text
            assert "AMBIGUOUS: " in await work(client, [])
            await work(client, second, until=4)
        async with mcp_client(periods, tmp_path):
            pass  # A client that starts its servers and does nothing.
        assert [row["ended"] for row in rows_of(tmp_path).values()] == ["finished", "left"]
        async with mcp_client(periods, tmp_path) as client:
            assert (await work(client, second)).startswith("Period 2 of 3")
            await work(client, [])
            last = await client.call_tool("open_period", {})
        assert last.content[0].text == "Every period is done."

    asyncio.run(visit())
    assert {id: (row["answer"], row["steps"]) for id, row in rows_of(tmp_path).items()} == plain
    assert_scores_as_plain(periods, tmp_path, plain, skill)
    assert "temperature" not in read_record(tmp_path)


@pytest.mark.posix
def test_an_mcp_server_that_is_terminated_hands_in_what_was_placed(periods, tmp_path, rows_of):
    pytest.importorskip("mcp")
    client = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    placing = {"name": "leave_open", "arguments": {"ids": ["L1"], "reason": "OUTSTANDING"}}
    said = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "open_period"}},
        {"id": 3, "method": "tools/call", "params": placing},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(mcp_command(periods, tmp_path), encoding="utf-8", **pipes) as server:
        for message in said:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            assert "id" not in message or "result" in json.loads(server.stdout.readline())
        server.send_signal(signal.SIGTERM)
        assert server.wait(30) == 128 + signal.SIGTERM
    (row,) = rows_of(tmp_path).values()
    assert row["answer"]["open"] == [{"id": "L1", "reason": "OUTSTANDING"}]


def test_exported_rows_lay_out_desks_whose_rewards_are_the_skill(periods, skill, tmp_path):
    """As TRL does it. tests/trl has the real trainer."""
    reconbench.export_dataset(periods, tmp_path, format="grpo", splits=["test"], tools=True, jobs=1)
    rows = list(map(json.loads, (tmp_path / "test.jsonl").read_text("ascii").splitlines()[:3]))
    desks = [reconbench.Desk() for _ in rows]
    for desk, row in zip(desks, rows, strict=True):
        desk.reset(**row)
        turns(lambda name, arguments, desk=desk: getattr(desk, name, dict)(**arguments))
    answers = [row["answer"] for row in rows]
    earned = reconbench.skill_reward(completions=["Done."] * 3, answer=answers, environments=desks)
    assert min(reconbench.reward(completions=["Done."] * 3, answer=answers, environments=desks))
    assert sum(earned) / 3 == pytest.approx(skill)
