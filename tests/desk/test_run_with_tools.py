import json

import pytest

import reconbench
from reconbench import InputError
from reconbench.storage.runs import read_record
from tests.dataset.helpers import cli
from tests.desk.agent import as_a_model, calling, serving_desks
from tests.runner.server import Reply, completion, failure


@pytest.fixture
def ask(periods, tmp_path):
    def ask(server, out="run", **options):
        settings = {"model": "m", "base_url": server.url, "limit": 3, "tools": True, **options}
        return reconbench.run(periods, out=tmp_path / out, **settings)

    return ask


def outcomes(rows):
    return {id: (row["answer"], row["steps"]) for id, row in rows.items()}


def test_a_run_scores_as_the_plain_desk_and_keeps_its_transcript(
    periods, tasks, plain, rows_of, tmp_path
):
    with serving_desks(tasks) as server:
        options = f"--model m --base-url {server.url} --limit 3 --tools --out".split()
        printed = cli("run", periods, *options, tmp_path)
    assert printed.exit_code == 0 and "steps: 3 finished" in printed.output
    rows = rows_of(tmp_path)
    assert outcomes(rows) == plain
    for row in rows.values():
        calls = [call for request in row["requests"] for call in request["tool_calls"]]
        assert len(calls) == row["steps"] and calls[-1]["result"].startswith("Finished.")
    scored = reconbench.score(periods, tmp_path, baseline=None)
    assert read_record(tmp_path)["view"] == "desk"
    assert 0 < scored["metrics"]["match_rate"]["value"] < 1
    assert scored["usage"]["steps"]["value"] * 3 == pytest.approx(sum(n for _, n in plain.values()))
    assert scored["usage"]["prompt_tokens"]["value"] * 3 == pytest.approx(100 * len(server.calls))


@pytest.mark.parametrize("status", [503, 401])
def test_a_resume_goes_on_within_a_period_with_the_same_requests(
    ask, tasks, plain, rows_of, tmp_path, status
):
    def asked(*servers):
        return sorted({json.dumps(call.body) for server in servers for call in server.calls})

    def failing(call):
        return failure(status) if call.nth == 5 else as_a_model(call)

    with serving_desks(tasks) as whole:
        ask(whole, "whole")
    with serving_desks(tasks, failing) as first:
        if status == 401:  # It ends the command at once, as a kill does.
            with pytest.raises(InputError, match="valid key"):
                ask(first, concurrency=1)
        else:
            assert not ask(first, retries=0)["ok"]
    with serving_desks(tasks) as second:
        assert ask(second)["ok"]
    assert outcomes(rows_of(tmp_path / "run")) == plain
    assert asked(first, second) == asked(whole)
    assert second.asked[0] == whole.asked[0] - 5
    with pytest.raises(InputError, match="tools was"):
        ask(second, max_steps=9)


def test_a_model_that_never_ends_or_never_calls_is_stopped(ask, periods, tasks, rows_of, tmp_path):
    def script(call):
        if call.index == 0:
            return calling(("list_items", "{broken"), ("search", {"side": "bank"}))
        if call.index == 1:
            return completion(json.dumps(tasks[1]["answer"]))
        placing = calling(("leave_open", {"ids": ["L1"], "reason": "OUTSTANDING"}))
        return failure(400, "the context is too long") if call.nth else placing

    with serving_desks(tasks, script) as server:
        result = ask(server, max_steps=5)
    assert result["ended"] == {"out of steps": 1, "stopped calling": 1, "refused": 1}
    assert [server.asked[at] for at in range(3)] == [3, 3, 2]
    rows = [rows_of(tmp_path / "run")[task["id"]] for task in tasks]
    assert [row["answer"] and len(row["answer"]["open"]) for row in rows] == [None, None, 1]
    warnings = reconbench.score(periods, tmp_path / "run", baseline=None)["warnings"]
    assert any("1 of 3 tasks was broken off (refused: 1)" in one for one in warnings)
    last = {call.index: call.body["messages"] for call in server.calls}
    assert last[0][2]["tool_calls"][0]["function"]["arguments"] == "{}"
    assert "not valid JSON" in last[0][3]["content"]
    assert last[1][-1]["content"].startswith("Only tool calls count")


def test_a_long_history_drops_whole_turns_and_keeps_the_rules(ask, tasks):
    reply = calling(("list_items", {"side": "bank"}), reasoning_content="x" * 2000)
    with serving_desks(tasks, lambda call: reply) as server:
        ask(server, limit=1, max_steps=20, max_history=8000)
    sent = [call.body["messages"] for call in server.calls]
    for messages in sent:
        turns = ("assistant", "tool") * (len(messages) // 2 - 1)
        assert [one["role"] for one in messages] == ["system", "user", *turns]
        assert sum(len(one["content"] or one["reasoning_content"]) for one in messages[2:]) <= 8000
    assert "no longer shown" in sent[-1][1]["content"] and len(sent[-1]) > 2


@pytest.mark.parametrize(
    "thought",
    [
        {"reasoning_details": [{"signature": "s"}]},
        {"reasoning": "Rows first, then the lines."},
        {"reasoning_content": ""},
    ],
    ids=["signed", "vLLM", "DeepSeek"],
)
def test_reasoning_and_the_servers_ids_go_back(ask, tasks, thought):
    with serving_desks(tasks, lambda call: calling(("add_up", {}), **thought)) as server:
        ask(server, limit=1, max_steps=2)
    said, answered = server.calls[1].body["messages"][2:]
    assert {key: said[key] for key in said if "reasoning" in key} == thought
    assert said["tool_calls"][0]["id"] == answered["tool_call_id"] == "call0"


@pytest.mark.parametrize(
    "refusal",
    [
        failure(400, "'messages.2' : property 'reasoning' is unsupported"),
        Reply('{"loc":["messages",2,"reasoning"],"msg":"Extra inputs are not permitted"}', 422),
    ],
)
def test_a_server_that_refuses_its_own_reasoning_gets_none(ask, tasks, refusal):
    def script(call):
        is_refused = "reasoning" in call.body["messages"][-2]
        return refusal if is_refused else calling(("add_up", {}), reasoning="Hm.")

    with serving_desks(tasks, script) as server:
        result = ask(server, limit=1, max_steps=3)
    assert (result["ended"], result["adapted"]) == ({"out of steps": 1}, ["no_reasoning"])


@pytest.mark.parametrize(
    "rejection",
    [
        Reply('{"error": {"message": "flags is missing", "code": "tool_use_failed"}}', 400),
        failure(500, "error parsing tool call: invalid character ']'"),
        completion(None, "function_call_filter: MALFORMED_FUNCTION_CALL"),
    ],
    ids=["Groq", "Ollama", "Gemini"],
)
def test_a_call_that_the_server_rejects_costs_a_step(
    ask, periods, tasks, plain, rows_of, tmp_path, rejection
):
    def script(call):
        return {2: rejection, 4: failure(402)}.get(call.nth) or as_a_model(call)

    with serving_desks(tasks, script) as server:
        assert not ask(server, limit=1)["ok"]
        assert ask(server, limit=1)["ended"] == {"finished": 1}
    assert "rejected your tool call" in server.calls[3].body["messages"][-1]["content"]
    assert server.calls[4].body == server.calls[5].body
    ((id, outcome),) = outcomes(rows_of(tmp_path / "run")).items()
    assert outcome == (plain[id][0], plain[id][1] + 1)
    assert reconbench.score(periods, tmp_path / "run", baseline=None)["usage"]["prompt_tokens"][
        "value"
    ]


@pytest.mark.parametrize(
    "message",
    ["Invalid schema for function 'search'", "malformed tool_call_id", "set --tool-call-parser"],
)
def test_an_error_in_our_request_is_not_taken_for_the_models(ask, tasks, message):
    with serving_desks(tasks, lambda call: failure(400, message)) as server:
        assert ask(server, limit=1)["ended"] == {"refused": 1}


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ({"samples": 2}, "not put to a vote"),
        ({"view": "fields"}, "takes no view"),
        ({"shots": 1}, "--tools takes neither"),
        ({"prompt": "rationale"}, "which a desk doesn't take"),
        ({"extra_body": {"tools": []}}, "tools is given twice"),
        ({"tools": False, "max_steps": 5}, "need --tools"),
    ],
)
def test_options_that_a_desk_cannot_use_are_refused(ask, tasks, tmp_path, options, says):
    with serving_desks(tasks) as server, pytest.raises(InputError, match=says):
        ask(server, **options)
    assert not (tmp_path / "run").exists()


def test_pairs_have_no_desk(dataset):
    with pytest.raises(InputError, match="the desk is for period tasks"):
        reconbench.messages(reconbench.load(dataset, "validation")[0], tools=True)


def test_the_audit_compares_steps_tokens_and_limits(ask, periods, tasks, tmp_path):
    with serving_desks(tasks) as server:
        ask(server, "long")
        ask(server, "capped", max_steps=500)
    with serving_desks(tasks, lambda call: calling(("finish", {}))) as server:
        ask(server, "brief")

    def conditions(*runs):
        folders = [tmp_path / run for run in runs]
        report = reconbench.audit_runs(periods, folders, out=tmp_path / "audit")
        findings = (found for check in report["checks"] for found in check["findings"])
        return {found["measure"]: found for found in findings}

    found = conditions("long", "brief")
    assert found["conditions that match"]["verdict"] == "pass"
    assert found["ratio of steps"]["verdict"] == found["ratio of tokens"]["verdict"] == "warn"
    assert "Steps per period" in (tmp_path / "audit" / "audit.html").read_text("utf-8")
    found = conditions("long", "capped")
    steps = found["ratio of steps"]
    assert (steps["verdict"], steps["figure"]["value"]) == ("pass", 1)
    assert "differ in max_steps" in found["conditions that match"]["sentence"]
