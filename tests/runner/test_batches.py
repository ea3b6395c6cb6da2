import json

import pytest

import reconbench
from reconbench import InputError
from reconbench.runner import batches
from tests.dataset.helpers import cli
from tests.runner.server import answer, completion, failure, serving


def lines_of(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def replied(request, reply):
    response = {"status_code": reply.status, "request_id": "r", "body": json.loads(reply.body)}
    return {"id": "b", "custom_id": request["custom_id"], "response": response, "error": None}


@pytest.fixture
def write(task_file, out):
    def write(**options):
        result = reconbench.write_batch(
            task_file, **{"model": "m", "out": out, "limit": 4} | options
        )
        files = sorted(out.glob("requests-*.jsonl"))
        assert list(map(str, files)) == result["files"]
        return [line for file in files for line in lines_of(file)]

    return write


@pytest.fixture
def read(task_file, out, tmp_path):
    def read(lines):
        text = "".join(json.dumps(line) + "\n" for line in lines)
        (tmp_path / "output.jsonl").write_text(text, encoding="utf-8")
        return reconbench.read_batch(task_file, out, tmp_path / "output.jsonl")

    return read


def test_a_batch_sends_and_scores_what_a_run_does(ask, tasks, task_file, tmp_path):
    def script(call):
        return answer("MATCH" if call.nth == call.index else call.label)

    options = {"samples": 2, "temperature": 0.5, "answer_schema": "default"}
    with serving(tasks, script) as server:
        ask(server, concurrency=1, **options)
    folder, flags = tmp_path / "batch", "--samples 2 --temperature 0.5 --answer-schema default"
    printed = cli(
        "batch", "write", task_file, "--model=m", "--limit=3", "--out", folder, *flags.split()
    )
    assert "Wrote 6 requests" in printed.output
    requests = lines_of(folder / "requests-001.jsonl")
    assert [one["body"] for one in requests] == [call.body for call in server.calls]
    assert {(one["method"], one["url"]) for one in requests} == {("POST", "/v1/chat/completions")}

    replies = [replied(*pair) for pair in zip(requests, map(script, server.calls), strict=True)]
    files = [tmp_path / f"{at}.jsonl" for at in range(2)]
    for file, part in zip(files, (replies[1::2], replies[-2::-2]), strict=True):
        file.write_text("\r\n".join(map(json.dumps, part)), encoding="utf-8-sig")
    assert cli("batch", "read", task_file, folder, files[0]).exit_code == 1
    assert cli("batch", "read", task_file, folder, *files).exit_code == 0
    ours, theirs = (
        reconbench.score(task_file, run, baseline=None) for run in (folder, tmp_path / "run")
    )
    assert ours["metrics"] == theirs["metrics"]
    assert ours["usage"]["prompt_tokens"]["value"] == 200
    with pytest.raises(InputError, match="`reconbench batch read` makes a run"):
        reconbench.score(task_file, files[0], baseline=None)
    labelled = [replies[0] | {"id": tasks[0]["id"], "label": tasks[0]["label"]}]
    assert reconbench.score(tasks[:1], labelled, baseline=None)["metrics"]["accuracy"]["value"] == 1


def test_only_what_got_no_reply_is_written_again(write, read, ask, tasks, rows):
    first = write(limit=5)
    expired = {"custom_id": first[3]["custom_id"], "response": None, "error": {"code": "expired"}}
    replies = [answer("MATCH"), failure(400, "too long"), failure(500)]
    result = read([*map(replied, first, replies), expired])
    assert (result["ok"], result["requests"]["refused"], result["requests"]["failed"]) == (
        False,
        1,
        2,
    )
    assert write(limit=5) == first[2:]
    read([replied(first[0], answer("DUPLICATE")), replied(first[2], answer("DUPLICATE"))])
    with serving(tasks) as server:
        assert ask(server, limit=5)["ok"]
    assert sorted(server.asked) == [3, 4] and write(limit=5) == []
    assert [row["label"] for row in rows()][:3] == ["MATCH", None, "DUPLICATE"]


@pytest.mark.parametrize("refusal", [failure(400), completion(None, "content_filter")])
def test_a_reply_takes_the_place_of_a_refusal_in_any_order(write, read, rows, refusal):
    first, second = write(limit=2)
    read([replied(first, refusal), replied(second, refusal), replied(second, answer("MATCH"))])
    read([replied(first, answer("DUPLICATE")), replied(first, refusal)])
    assert [row["label"] for row in rows()] == ["DUPLICATE", "MATCH"]


def test_a_refused_parameter_is_renamed_in_the_next_batch(write, read):
    refusal = failure(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens'.")
    assert not read([replied(one, refusal) for one in write(max_tokens=9)])["ok"]
    assert [one["body"].get("max_completion_tokens") for one in write(max_tokens=9)] == [9] * 4


@pytest.mark.parametrize(("limit", "most"), [("MOST_REQUESTS", 3), ("MOST_BYTES", 20_000)])
def test_files_keep_within_openais_limits(write, out, monkeypatch, limit, most):
    whole = write()
    monkeypatch.setattr(batches, limit, most)
    assert write() == whole
    files = list(out.glob("requests-*.jsonl"))
    sizes = [len(lines_of(one) if limit == "MOST_REQUESTS" else one.read_bytes()) for one in files]
    assert len(files) > 1 and max(sizes) <= most


def test_requests_that_were_edited_stay_and_an_earlier_releases_go(write, read, out):
    first, file = write(), out / "requests-001.jsonl"
    read([replied(first[0], answer("MATCH"))])
    lines = [json.dumps(request) + "\n" for request in first]
    file.write_text("".join(lines[:3]), "ascii", newline="")
    with pytest.raises(InputError, match=r"requests-001\.jsonl: .*left alone"):
        write()
    assert lines_of(file) == first[:3]
    file.write_text("".join(lines), "ascii", newline="")
    assert write() == first[1:]


def test_a_wrong_file_or_other_settings_change_nothing(write, read, task_file, out, tmp_path):
    requests = write()
    reconbench.write_batch(task_file, model="other", out=tmp_path / "other", limit=1)
    (foreign,) = lines_of(tmp_path / "other" / "requests-001.jsonl")
    good = replied(requests[0], answer("MATCH"))
    for lines, says in [
        ([good, replied(foreign, answer("MATCH"))], "is no request of this run"),
        (requests, "a batch's requests, not its replies"),
        ([], "no replies"),
    ]:
        with pytest.raises(InputError, match=says):
            read(lines)
    with pytest.raises(InputError, match="model was"):
        write(model="other")
    with pytest.raises(InputError, match="a batch takes no option tools"):
        write(tools=True)
    assert not (out / "predictions.jsonl").exists() and write() == requests
