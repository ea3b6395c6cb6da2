"""Where real servers differ: their counts of tokens, the schemas they take, and huge replies."""

import gzip
import hashlib
import json
import tracemalloc

import pytest

import reconbench
from reconbench.runner import endpoint
from reconbench.scoring.harness_logs import inspect_request
from tests.runner.server import Reply, answer, serving

THOUGHT = {"completion_tokens_details": {"reasoning_tokens": 93}}


@pytest.mark.parametrize(
    "usage",
    [
        {"completion_tokens": 96, "total_tokens": 196, **THOUGHT},
        {"completion_tokens": 3, "total_tokens": 196, **THOUGHT},
        {"completion_tokens": 3, **THOUGHT},
        {"completion_tokens": 3, "total_tokens": 196},
        {"total_tokens": 196},
        {"prompt_tokens": 10, "cache_creation_input_tokens": 90, "completion_tokens": 96}
        | {"total_tokens": 196},
    ],
    ids=["OpenAI", "xAI", "no total", "Gemini", "all thought", "cache apart"],
)
def test_every_token_is_priced_once(ask, tasks, task_file, out, usage):
    body = json.loads(answer("MATCH").body) | {"usage": {"prompt_tokens": 100} | usage}
    with serving(tasks[:1], lambda call: Reply(json.dumps(body))) as server:
        ask(server, limit=1)
    used = reconbench.score(task_file, out, baseline=None)["usage"]
    assert (used["prompt_tokens"]["value"], used["completion_tokens"]["value"]) == (100, 96)


def test_inspects_cache_and_reasoning_are_counted():
    model = pytest.importorskip("inspect_ai.model")
    cache = {"input_tokens_cache_read": 20, "input_tokens_cache_write": 70}
    usage = model.ModelUsage(input_tokens=10, output_tokens=3, total_tokens=196, **cache)
    request = inspect_request(model.ModelOutput(usage=usage))
    assert (request["prompt_tokens"], request["completion_tokens"]) == (100, 96)


def test_our_schema_has_no_bounds_and_a_run_that_had_them_keeps_them(ask, tasks, out):
    with serving(tasks[:2]) as server:
        ask(server, limit=1, answer_schema="default")
        sent = json.loads(json.dumps(server.calls[0].body["response_format"]))
        confidence = sent["json_schema"]["schema"]["properties"]["confidence"]
        assert confidence == {"type": "number"}
        confidence |= {"minimum": 0, "maximum": 1}
        record = json.loads((out / "run.json").read_bytes())
        record["answer_schema"]["sha256"] = hashlib.sha256(json.dumps(sent).encode()).hexdigest()
        (out / "run.json").write_text(json.dumps(record), "ascii")
        assert ask(server, limit=2, answer_schema="default")["ok"]
    assert server.calls[1].body["response_format"] == sent


@pytest.mark.parametrize("status", [200, 400, 500])
@pytest.mark.parametrize("encoding", [None, "gzip", "gzip, gzip"])
def test_a_reply_is_read_no_further_than_the_limit(ask, tasks, rows, monkeypatch, status, encoding):
    monkeypatch.setattr(endpoint, "_LONGEST_REPLY", 2**22)
    huge = Reply(status=status, fault="flood")
    if encoding:
        packed = gzip.compress(b"x" * 2**20) * 1500
        packed = packed if encoding == "gzip" else gzip.compress(packed, 1)
        huge = Reply(packed, status, {"Content-Encoding": encoding})
    with serving(tasks[:2], lambda call: huge if call.index else answer("MATCH")) as server:
        ask(server, limit=1)
        tracemalloc.start()
        ask(server, limit=2, retries=0)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    cause = "the reply is larger than the limit of 4 MiB" if status == 200 else f"HTTP {status}"
    assert rows()[1]["requests"][0]["error"].startswith(cause) and peak < 50 * 2**20
