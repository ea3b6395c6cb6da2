import json
import signal
import subprocess
import sys
import threading

import pytest

import reconbench
from reconbench.storage.runs import read_record
from tests.runner.server import Reply, answer, failure, serving


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize(("stop", "status"), [("SIGKILL", -9), ("SIGINT", 130)])
def test_a_stopped_run_resumes_with_no_reply_lost_or_asked_twice(
    ask, tasks, task_file, out, rows, stop, status
):
    midway = threading.Event()

    def script(call):
        if (call.index, call.nth) == (2, 1):
            midway.set()
            return Reply(fault="hang")
        return answer(call.label)

    with serving(tasks, script) as server:
        options = f"--model m --base-url {server.url} --limit 4 --samples 2 --concurrency 1"
        command = [sys.executable, "-m", "reconbench", "run", task_file, "--out", out]
        with subprocess.Popen(
            [*command, *options.split()],
            stderr=subprocess.PIPE,
            # A test runner in the background passes on an ignored SIGINT.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as first:
            try:
                assert midway.wait(60)
                with pytest.raises(reconbench.InputError, match="another run is writing"):
                    ask(server, limit=4, samples=2)
            finally:
                first.send_signal(getattr(signal, stop))
            assert b"Traceback" not in first.communicate(timeout=30)[1]
        assert first.returncode == status
    with serving(tasks) as server:
        result = ask(server, limit=4, samples=2)
    assert server.asked == {2: 1, 3: 2} and result["resumed"] == 2
    assert [(row["label"], len(row["requests"])) for row in rows()] == [
        (task["label"], 2) for task in tasks[:4]
    ]
    assert resumes(out) == [(2, 2, 0)]
    assert contents(out).keys() == {"run.json", "predictions.jsonl"}


@pytest.mark.parametrize(("cut", "asked"), [(0, {}), (1, {}), (30, {2: 1})])
def test_a_torn_last_line_is_asked_again_unless_it_is_whole(ask, tasks, out, rows, cut, asked):
    with serving(tasks) as server:
        ask(server, concurrency=1)
    file = out / "predictions.jsonl"
    file.write_bytes(file.read_bytes()[: -cut or None])
    with serving(tasks) as server:
        ask(server, limit=4)
    assert server.asked == {**asked, 3: 1}
    assert [row["id"] for row in rows()] == read_record(out)["ids"] == [t["id"] for t in tasks[:4]]


@pytest.mark.parametrize("status", [500, 403])
def test_a_resume_asks_again_only_the_requests_that_got_no_reply(ask, tasks, rows, status):
    def script(call):
        return failure(status) if (call.index, call.nth) == (1, 1) else answer("DUPLICATE")

    with serving(tasks, script) as server:
        assert not ask(server, samples=3, retries=0)["ok"]
    assert str(status) in rows()[1]["requests"][1]["error"]
    with serving(tasks, lambda call: answer("MATCH")) as server:
        assert ask(server, samples=3)["ok"]
    assert server.asked == {1: 1}
    assert [row["confidence"] for row in rows()] == [1, 2 / 3, 1]


@pytest.mark.parametrize(
    "change",
    [
        {"model": "other"},
        {"view": "fields"},
        {"prompt": "names-only"},
        {"samples": 2},
        {"temperature": 0},
        {"max_tokens": 5},
        {"extra_body": {"top_k": 1}},
        {"group": "g"},
        {"train_seed": 0},
        {"hardware": "other"},
        {"preregistration": __file__},
        {"limit": 2},
    ],
    ids=lambda change: next(iter(change)),
)
def test_other_settings_are_refused_by_name(ask, tasks, out, change):
    with serving(tasks) as server:
        ask(server)
        before = contents(out)
        with pytest.raises(reconbench.InputError, match=f"other settings.*{next(iter(change))}"):
            ask(server, **change)
    assert contents(out) == before and len(server.calls) == 3


def test_other_tasks_are_refused(ask, tasks, task_file):
    with serving(tasks) as server:
        ask(server)
        task_file.write_bytes(task_file.read_bytes().replace(b'"SAT"', b'"MON"', 1))
        with pytest.raises(reconbench.InputError, match="dataset was"):
            ask(server)


def test_a_resume_notes_other_versions(ask, tasks, out):
    with serving(tasks) as server:
        ask(server)
        record = read_record(out)
        older = {**record["versions"], "openai": "0.1"}
        (out / "run.json").write_text(json.dumps({**record, "versions": older}), encoding="utf-8")
        ask(server, limit=4)
    assert read_record(out)["versions"] == older
    assert read_record(out)["resumed_with"] == [record["versions"]]


@pytest.mark.parametrize("name", ["notes.txt", "predictions.jsonl", "run.json"])
def test_a_foreign_folder_is_left_alone(ask, tasks, out, name):
    out.mkdir()
    (out / name).write_bytes(b"{}")
    with serving(tasks) as server, pytest.raises(reconbench.InputError, match="left alone"):
        ask(server)
    assert contents(out) == {name: b"{}"}


@pytest.mark.parametrize("line", [b"{broken\n", b'{"id": "stranger", "requests": []}\n'])
def test_damage_before_the_last_line_is_reported_and_kept(ask, tasks, out, line):
    with serving(tasks) as server:
        ask(server)
        file = out / "predictions.jsonl"
        file.write_bytes(line + file.read_bytes())
        before = contents(out)
        with pytest.raises(reconbench.InputError, match=r"predictions\.jsonl, line 1"):
            ask(server)
    assert contents(out) == before


def resumes(out):
    return [(one["found"], one["missing"], one["deleted"]) for one in read_record(out)["resumes"]]


@pytest.mark.parametrize(
    ("kept", "was_killed"), [([1, 2], False), ([0, 1], False), ([0, 2], True)], ids=str
)
def test_a_resume_records_a_deleted_row_once(ask, tasks, out, kept, was_killed):
    file = out / "predictions.jsonl"
    with serving(tasks) as server:
        ask(server, concurrency=1)
        if was_killed:
            (out / "run.json").write_text(json.dumps(read_record(out) | {"rows_written": 0}))
        lines = file.read_bytes().splitlines(keepends=True)
        file.write_bytes(b"".join(lines[at] for at in kept))
        ask(server)
        ask(server, limit=5)
    assert resumes(out) == [(2, 1, 1), (3, 2, 0)]


def test_a_failed_or_refused_row_may_be_asked_again_or_deleted(ask, tasks, out):
    with serving(tasks, lambda call: failure([500, 400, 400][call.index])) as server:
        ask(server, retries=0, concurrency=1)
    file = out / "predictions.jsonl"
    file.write_bytes(b"".join(file.read_bytes().splitlines(keepends=True)[:2]))
    with serving(tasks) as server:
        assert ask(server, retry_refused=True)["ok"]
    assert resumes(out) == [(0, 3, 0)]


def test_a_reply_that_is_passed_off_as_a_failure_counts_as_deleted(ask, tasks, out):
    with serving(tasks) as server:
        ask(server)
        file = out / "predictions.jsonl"
        file.write_bytes(file.read_bytes().replace(b'"attempts"', b'"retryable"', 1))
        ask(server)
    assert resumes(out) == [(2, 1, 1)]


def test_deleting_the_whole_file_of_rows_counts_too(ask, tasks, out):
    with serving(tasks[:3]) as server:
        ask(server, limit=3)
        (out / "predictions.jsonl").unlink()
        ask(server, limit=3)
    assert [resume[-1] for resume in resumes(out)] == [3]


def test_a_new_start_leaves_a_record_that_was_edited(ask, tasks, out):
    with serving(tasks[:3], lambda call: failure(404)) as server:
        for model in ("mistyped", "m"):
            with pytest.raises(reconbench.InputError, match="no such model"):
                ask(server, model=model)
        edited = (out / "run.json").read_bytes().replace(b"{", b'{"notes": "mine",', 1)
        (out / "run.json").write_bytes(edited)
        with pytest.raises(reconbench.InputError, match=r"run\.json: .*left alone"):
            ask(server)
    assert contents(out) == {"run.json": edited}
