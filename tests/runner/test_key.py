import base64
import traceback
from functools import partial

import pytest
from click.testing import CliRunner

import reconbench
from reconbench.cli import main
from reconbench.storage.runs import read_record
from tests.runner.server import Reply, completion, failure, serving

KEY = "sk-Zq81/test+Vw40mK7pLx3Rd9"
QUOTED = "sk-Zq81%2Ftest%2BVw40mK7pLx3Rd9"
PARTS = ("Zq81", "Vw40", base64.b64encode(f"me:{KEY}".encode()).decode())

PLACES = {
    "environment": lambda url: url,
    "query": lambda url: f"{url}?api-key={QUOTED}",
    "password": lambda url: url.replace("//", f"//me:{QUOTED}@"),
}
ECHOES = {
    "answer": lambda text: completion(f"MATCH {text}", reasoning_content=text),
    "400": lambda text: failure(400, text),
    "401": lambda text: failure(401, text),
    "500 cut short": lambda text: Reply("x" * 470 + text, 500),
    "escaped": lambda text: Reply(failure(400, text).body.replace("/", "\\/"), 400),
    "broken": Reply,
}


def run(task_file, out, url, *options):
    given = [task_file, "--model", "m", "--base-url", url, "--out", out, *options]
    done = CliRunner().invoke(main, ["run", *map(str, given), "--limit=1", "--retries=0"])
    written = [file.read_text(encoding="utf-8") for file in out.glob("*")]
    return done, "".join([done.output, *written])


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("echo", ECHOES)
def test_a_key_that_the_server_echoes_is_hidden(tasks, task_file, out, monkeypatch, place, echo):
    if place == "environment":
        monkeypatch.setenv("OPENAI_API_KEY", KEY + "\n")

    def sent(call):
        return call.path.partition("?")[2] or call.authorization

    with serving(tasks[:1], lambda call: ECHOES[echo](sent(call))) as server:
        _, everything = run(task_file, out, PLACES[place](server.url))
    assert server.calls[0].path.partition("?")[0] == "/v1/chat/completions"
    assert any(part in sent(server.calls[0]) for part in PARTS)
    assert "[hidden]" in everything
    assert not any(part in everything for part in PARTS)


def test_a_key_in_the_path_is_hidden(tasks, task_file, out):
    with serving(tasks, lambda call: failure(404, call.path)) as server:
        done, everything = run(task_file, out, server.url.replace("/v1", f"/{QUOTED}/v1"))
    assert done.exit_code == 2 and "/[hidden]/v1" in everything and "Vw40" not in everything


@pytest.mark.parametrize(
    ("key", "options"),
    [
        (KEY, ["--extra-body", f'{{"api_key": "{KEY}"}}']),
        (KEY, ["--api-key-env", KEY]),
        (KEY, ["--base-url", f"htp://me:{KEY}@127.0.0.1/v1"]),
        (f"{KEY}\nmore", []),
        (f"{KEY}é", []),
    ],
)
def test_a_misplaced_key_is_refused_unquoted(tasks, task_file, out, monkeypatch, key, options):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    with serving(tasks[:1]) as server:
        done, everything = run(task_file, out, server.url, *options)
    assert done.exit_code == 2 and "Vw40" not in everything and not server.calls


def test_a_traceback_holds_no_key(ask, tasks, monkeypatch):
    monkeypatch.setenv("OTHER_KEY", KEY)
    with (
        serving(tasks, lambda call: failure(401, call.authorization)) as server,
        pytest.raises(reconbench.InputError, match="OTHER_KEY") as raised,
    ):
        ask(server, api_key_env="OTHER_KEY")
    assert server.calls[0].authorization == f"Bearer {KEY}"
    assert "Vw40" not in "".join(traceback.format_exception(raised.value))


def test_a_stand_in_key_garbles_nothing(ask, tasks, rows, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "A")
    with serving(tasks, lambda call: completion("MATCH")) as server:
        ask(server, limit=1)
    assert rows()[0]["output"] == "MATCH"


@pytest.mark.parametrize(
    "options",
    [
        {"extra_body": {"api_key": "Vw40 of no shape"}},
        {"extra_body": {"extra_headers": {"X-Api-Key": "Vw40-abc"}}},
        {"extra_body": {"provider": [{"note": "ours: Vw40-in-a-variable"}]}},
        {"extra_body": {"user": "sk-ant-api03-Vw40" + "a1" * 20}},
        {"runtime": "vLLM at https://me:Vw40@host/v1"},
    ],
    ids=str,
)
def test_no_way_to_start_a_run_records_a_key(task_file, out, monkeypatch, options):
    monkeypatch.setenv("ANY_API_KEY", "Vw40-in-a-variable")
    with serving([]) as server:
        for start in (reconbench.write_batch, partial(reconbench.run, base_url=server.url)):
            with pytest.raises(reconbench.InputError, match="holds a key") as refusal:
                start(task_file, model="m", out=out, **options)
            assert "Vw40" not in str(refusal.value) and not out.exists()


def test_settings_that_look_like_keys_are_recorded_and_a_stored_key_is_not_quoted(task_file, out):
    body = {"eos_token": "<|im_end|>", "prompt_cache_key": "run-number-7", "api_key": "EMPTY"}
    model = "me/sk-llama-3-8b-instruct-task-tuned"
    reconbench.write_batch(task_file, model=model, out=out, limit=1, extra_body=body)
    assert read_record(out)["extra_body"] == body
    (out / "run.json").write_bytes((out / "run.json").read_bytes().replace(b"EMPTY", KEY.encode()))
    assert read_record(out)["extra_body"] == body | {"api_key": "[hidden]"}
