import json
import time
from email.utils import formatdate

import pytest

import reconbench
from reconbench.runner.chat_api import BLANK, retry_after
from tests.runner.server import Reply, answer, completion, failure, serving

PASSING = {
    "429": failure(429),
    "500": failure(500),
    "503 page": Reply("<html>busy</html>", 503),
    "dropped": Reply(fault="drop"),
    "empty": Reply(""),
    "page": Reply("<html>sign in</html>"),
    "half JSON": Reply(answer("MATCH").body[:40]),
    "short body": Reply("{", headers={"Content-Length": 99}),
    "bad gzip": Reply("{}", headers={"Content-Encoding": "gzip"}),
    "no choices": Reply('{"choices": []}'),
    "error with 200": failure(200),
    "null": Reply("null"),
    "the provider's error": completion('{"lab', "error"),
    "an error beside the choices": Reply(answer("MATCH").body[:-1] + ', "error": {"code": 502}}'),
    "a blank": completion("", None),
    "number as content": completion(7),
}


@pytest.mark.parametrize("kind", PASSING)
def test_a_passing_failure_is_retried(ask, tasks, rows, kind):
    with serving(tasks, lambda call: answer(call.label) if call.nth else PASSING[kind]) as server:
        assert ask(server, limit=1)["ok"]
    assert (rows()[0]["label"], rows()[0]["requests"][0]["attempts"]) == (tasks[0]["label"], 2)


@pytest.mark.parametrize("fault", ["hang", "trickle"])
def test_a_reply_that_never_ends_times_out_and_is_recorded(ask, tasks, rows, fault):
    with serving(tasks, lambda call: Reply(fault=fault)) as server:
        result = ask(server, limit=1, timeout=0.3, retries=1)
    (request,) = rows()[0]["requests"]
    assert (request["error"], request["attempts"]) == ("no reply within 0.3 s", 2)
    assert not result["ok"] and result["requests"]["failed"] == 1


def test_retry_after_is_honoured(ask, tasks):
    def script(call):
        return answer(call.label) if call.nth else failure(429, Retry_After="1")

    with serving(tasks, script) as server:
        assert ask(server, limit=1)["ok"]
    assert server.calls[1].time - server.calls[0].time >= 1


def test_retry_after_holds_back_other_tasks_too(ask, tasks):
    def script(call):
        return answer(call.label) if call.index else failure(429, Retry_After_Ms="400")

    with serving(tasks, script) as server:
        ask(server, limit=2, concurrency=1, retries=0)
    assert server.calls[1].time - server.calls[0].time >= 0.4


def test_retry_after_may_be_a_date_or_nonsense():
    assert 900 < retry_after({"retry-after": formatdate(time.time() + 1000, usegmt=True)}) <= 1000
    assert retry_after({"retry-after": "-5"}) == 0
    assert {retry_after({"retry-after": text}) for text in ("soon", "nan", "")} == {None}
    assert retry_after({}) is None


def test_a_wait_of_hours_stops_the_run(ask, tasks):
    with serving(tasks, lambda call: failure(429, Retry_After="7200")) as server:
        result = ask(server, concurrency=1)
    assert len(server.calls) == 1 and "7,200 s" in result["stopped"] and not result["ok"]


def test_a_server_that_stays_down_stops_the_run(ask, tasks):
    with serving(tasks, lambda call: failure(500)) as server:
        result = ask(server, limit=None, concurrency=1, retries=0)
    assert (result["recorded"], result["stopped"]) == (20, "20 requests in a row failed")


def test_tasks_that_always_fail_do_not_block_the_rest(ask, tasks, rows):
    with serving(
        tasks, lambda call: failure(500) if call.index < 22 else answer("MATCH")
    ) as server:
        ask(server, limit=None, concurrency=1, retries=0)
        result = ask(server, limit=None, concurrency=1, retries=0)
    assert result["stopped"] is None
    assert [row["label"] for row in rows()] == [None] * 22 + ["MATCH"] * 2


def test_what_is_refused_or_cut_off_is_recorded_and_stays_in_the_denominator(
    ask, tasks, task_file, out, rows
):
    replies = [
        failure(400, "maximum context length is 8 tokens"),
        completion("<think>MATCH, or", "length"),
        completion(None, refusal="I can't help"),
        completion(None, "content_filter"),
        answer(tasks[4]["label"]),
    ]
    with serving(tasks, lambda call: replies[call.index]) as server:
        result = ask(server, limit=5)
        ask(server, limit=5)
    assert server.asked == dict.fromkeys(range(5), 1)
    assert all(c.body["messages"] == reconbench.messages(tasks[c.index]) for c in server.calls)
    requests = [row["requests"][0] for row in rows()]
    assert "maximum context length" in requests[0]["error"]
    assert (requests[1]["output"], requests[1]["finish_reason"]) == ("<think>MATCH, or", "length")
    assert requests[2]["error"] == "refused: I can't help"
    assert requests[3]["finish_reason"] == "content_filter"
    assert (result["requests"]["refused"], result["requests"]["cut_off"]) == (2, 1)
    accuracy = reconbench.score(task_file, out, baseline=None)["metrics"]["accuracy"]
    assert (accuracy["value"], accuracy["n"]) == (0.2, 5)


def test_odd_but_usable_replies_are_kept(ask, tasks, task_file, out, rows):
    replies = [
        completion([{"type": "thinking"}, {"type": "text", "text": "MATCH"}]),
        completion("MATCH \ud83d\u2028", reasoning_content="not DUPLICATE"),
        Reply('{"choices": [{"message": {"content": "MATCH"}}], "usage": {"prompt_tokens": "?"}}'),
    ]
    with serving(tasks, lambda call: replies[call.index]) as server:
        ask(server)
    assert [row["label"] for row in rows()] == ["MATCH"] * 3
    assert rows()[1]["requests"][0]["reasoning"] == "not DUPLICATE"
    assert reconbench.score(task_file, out, baseline=None)["metrics"]["parse_rate"]["value"] == 1


@pytest.mark.parametrize(("status", "cause"), [(401, "OPENAI_API_KEY"), (404, "no such model")])
def test_a_wrong_key_or_model_stops_at_once_and_leaves_the_folder_free(ask, tasks, status, cause):
    with serving(tasks, lambda call: failure(status)) as server:
        with pytest.raises(reconbench.InputError, match=cause):
            ask(server, model="mistyped", concurrency=1)
        assert len(server.calls) == 1
    with serving(tasks) as server:
        assert ask(server)["ok"]


def test_a_server_that_does_not_listen_is_an_error(ask, tasks):
    with serving(tasks) as server:
        pass
    with pytest.raises(reconbench.InputError, match=r"can't reach http://127\.0\.0\.1"):
        ask(server, retries=1)


def tool_call(arguments):
    return [{"id": "c", "type": "function", "function": {"name": "answer", "arguments": arguments}}]


def test_an_answer_is_found_wherever_the_server_puts_it(ask, tasks, rows, task_file, out):
    said = '{"label": "DUPLICATE", "confidence": 0.8}'
    replies = [
        completion(None, reasoning_content=said),
        completion("", reasoning=said),
        completion("Is it MISSING_MESSAGE?", "tool_calls", tool_calls=tool_call(said)),
        completion(None, "tool_calls", tool_calls=tool_call(json.loads(said))),
        completion(None, "length", reasoning=said),
        completion("First, MISSING_MESSAGE. I look for the", "length"),
    ]
    with serving(tasks, lambda call: replies[call.index]) as server:
        assert ask(server, limit=6)["answered"] == 4
    assert [row["label"] for row in rows()] == ["DUPLICATE"] * 4 + [None] * 2
    assert rows()[2]["requests"][0]["tool_calls"] == [{"name": "answer", "arguments": said}]
    result = reconbench.score(task_file, out, baseline=None)
    assert result["metrics"]["strict_parse_rate"]["value"] == 4 / 6
    assert any("cut off" in warning for warning in result["warnings"])


@pytest.mark.parametrize(
    "refusal",
    [
        failure(400, "Your credit balance is too low to access the API."),
        failure(400, "Budget has been exceeded! Current cost: 5.1, Max budget: 5"),
        failure(402, "This request requires more credits."),
        failure(400, "Access denied, please make sure your account is in good standing."),
    ],
)
def test_running_out_of_credit_stops_the_run_and_a_resume_asks_again(ask, tasks, refusal):
    with serving(tasks, lambda call: refusal if call.index > 1 else answer(call.label)) as server:
        result = ask(server, limit=None, concurrency=1)
    assert (result["ok"], result["recorded"], result["requests"]["failed"]) == (False, 22, 20)
    with serving(tasks) as server:
        assert ask(server, limit=None)["answered"] == 24
    assert len(server.calls) == 22


def test_a_streak_of_refusals_stops_the_run_and_an_option_asks_them_again(ask, tasks, rows):
    with serving(tasks, lambda call: failure(400) if call.index else answer("MATCH")) as server:
        result = ask(server, limit=21, concurrency=1)
    assert (result["ok"], result["stopped"]) == (False, "20 requests in a row failed")
    with serving(tasks) as server:
        assert ask(server, limit=21)["requests"]["refused"] == 20
        assert not server.calls
        assert ask(server, limit=21, retry_refused=True)["requests"]["refused"] == 0
    assert server.asked == dict.fromkeys(range(1, 21), 1)
    assert [row["label"] for row in rows()[1:]] == [task["label"] for task in tasks[1:21]]


def test_a_server_that_wants_max_completion_tokens_gets_it(ask, tasks, out):
    def script(call):
        if "max_tokens" in call.body:
            refusal = "Unsupported parameter: 'max_tokens' is not supported with this model."
            return failure(400, f"{refusal} Use 'max_completion_tokens' instead.")
        return answer(call.label)

    with serving(tasks, script) as server:
        assert ask(server, max_tokens=50, concurrency=1, retries=0)["answered"] == 3
        assert ask(server, max_tokens=50, limit=4)["adapted"] == ["max_completion_tokens"]
    assert [call.body.get("max_completion_tokens") for call in server.calls] == [None] + [50] * 4
    assert json.loads((out / "run.json").read_bytes())["max_tokens"] == 50


@pytest.mark.parametrize(
    ("status", "cause"),
    [
        (400, "System role not supported"),
        (500, "Conversation roles must alternate user/assistant/user/assistant/..."),
        (400, "Unsupported value: 'messages[0].role' does not support 'system' with this model."),
        (500, "Only user, assistant and tool roles are supported, got system."),
        (200, "Error rendering prompt with jinja template: System role not supported"),
        (422, "This model doesn't support system messages"),
    ],
)
def test_a_template_that_refuses_a_system_message_gets_its_text(ask, tasks, out, status, cause):
    def script(call):
        return failure(status, cause) if len(call.body["messages"]) > 1 else answer(call.label)

    with serving(tasks, script) as server:
        assert ask(server, retries=0)["answered"] == 3
    whole = "\n\n".join(turn["content"] for turn in reconbench.messages(tasks[2]))
    assert [{"role": "user", "content": whole}] in [call.body["messages"] for call in server.calls]
    assert json.loads((out / "run.json").read_bytes())["adapted"] == ["no_system_message"]


@pytest.mark.parametrize(
    "cause",
    [
        "The system could not take this prompt: it is longer than max_tokens allows",
        "Invalid request: 'max_tokens' or 'max_completion_tokens' is too large: 5.",
    ],
)
def test_an_unrelated_refusal_changes_no_request(ask, tasks, cause):
    with serving(tasks, lambda call: failure(400, cause)) as server:
        assert ask(server, max_tokens=5)["adapted"] == []
    assert len(server.calls) == 3


def test_reasoning_and_cached_tokens_are_kept(ask, tasks, task_file, out):
    body = json.loads(answer("MATCH").body)
    body["usage"]["completion_tokens_details"] = {"reasoning_tokens": 5}
    body["usage"]["prompt_tokens_details"] = {"cached_tokens": 64}
    with serving(tasks, lambda call: Reply(json.dumps(body))) as server:
        ask(server)
    usage = reconbench.score(task_file, out, baseline=None)["usage"]
    assert (usage["reasoning_tokens"]["value"], usage["cached_tokens"]["value"]) == (5, 64)


def test_a_huge_reply_leaves_the_run_readable(ask, tasks, task_file, out):
    huge = completion('{"label": "MATCH"}', reasoning_content="x" * 36 * 2**20)
    with serving(tasks, lambda call: answer("MATCH") if call.index else huge) as server:
        ask(server, limit=1)
        assert ask(server, limit=2)["answered"] == 2
    assert reconbench.score(task_file, out, baseline=None)["metrics"]["parse_rate"]["value"] == 1


def test_a_resume_with_no_credit_stops_as_the_first_run_did(ask, tasks):
    with serving(tasks, lambda call: failure(400, "Insufficient balance")) as server:
        for calls in (20, 40):
            assert ask(server, limit=None, concurrency=1)["stopped"]
            assert len(server.calls) == calls


def test_a_bad_key_in_a_400_stops_at_once(ask, tasks):
    refusal = failure(400, "API key not valid. Please pass a valid API key.")
    with serving(tasks, lambda call: refusal) as server:
        with pytest.raises(reconbench.InputError, match="wants a valid key"):
            ask(server, concurrency=1)
        assert len(server.calls) == 1


def test_a_filtered_reply_is_asked_again_with_the_refusals(ask, tasks):
    def script(call):
        return answer(call.label) if call.index or call.nth else completion(None, "content_filter")

    with serving(tasks, script) as server:
        assert [ask(server)["answered"] for _ in range(2)] == [2, 2]
        assert ask(server, retry_refused=True)["answered"] == 3


def test_a_resume_asks_what_the_first_release_took_for_final(ask, tasks, task_file, out, rows):
    stored = [
        {"finish_reason": "error"},
        {"error": "HTTP 400: Your credit balance is too low"},
        {"error": "HTTP 400: System role not supported"},
        {"error": "HTTP 400: Use 'max_completion_tokens' instead."},
        {"error": "HTTP 400: the prompt is too long"},
    ]
    with serving(tasks) as server:
        ask(server, limit=5, max_tokens=9)
    old = [
        {"id": row["id"], "label": None, "output": None, "requests": [BLANK | request]}
        for row, request in zip(rows(), stored, strict=True)
    ]
    (out / "predictions.jsonl").write_text("".join(json.dumps(row) + "\n" for row in old), "utf-8")
    assert "5 of 5 tasks" in " ".join(reconbench.score(task_file, out, baseline=None)["warnings"])
    with serving(tasks) as server:
        assert ask(server, limit=5, max_tokens=9)["answered"] == 4
    assert sorted(server.asked) == [0, 1, 2, 3]
