"""A run that was started with an older version of a prompt goes on with that version."""

import json

import pytest

import reconbench
from reconbench.prompts import prompt
from reconbench.runner.journal import open_journal
from reconbench.runner.mcp_session import McpSession
from reconbench.runner.plan import plan_run
from reconbench.storage.runs import read_record
from tests.desk.agent import calling, serving_desks
from tests.runner.server import answer, failure, serving


@pytest.fixture
def older_release(monkeypatch):
    """Within it, reconbench knows only version 1."""
    read_versions = prompt.read_versions

    def older_release(work):
        with monkeypatch.context() as patch:
            patch.setattr(prompt, "read_versions", lambda folder: read_versions(folder)[-1:])
            return work()

    return older_release


def system_messages(server):
    return {call.body["messages"][0]["content"] for call in server.calls}


@pytest.mark.parametrize("options", [{}, {"prompt": "costs", "costs": {"miss": 50}}, {"file": 1}])
def test_a_run_resumes_with_its_own_version(ask, tasks, out, tmp_path, older_release, options):
    if "file" in options:
        options = {"prompt": tmp_path / "mine.txt"}
        options["prompt"].write_text("Be exact. {{rules}}", encoding="utf-8")
    with serving(tasks) as server:
        older_release(lambda: ask(server, limit=1, **options))
        recorded = read_record(out)["prompt"]
        assert ask(server, **options)["answered"] == 3
        assert len(system_messages(server)) == 1 and read_record(out)["prompt"] == recorded
        ask(server, out=tmp_path / "new", limit=1, **options)
        assert len(system_messages(server)) == 2


def test_another_version_by_name_is_refused(ask, tasks):
    with serving(tasks) as server:
        ask(server, limit=1, prompt="default@1")
        with pytest.raises(reconbench.InputError, match=r'"version": 1.*"version": 2'):
            ask(server, prompt="default@2")


def test_a_start_that_got_no_reply_does_not_keep_the_old_version(ask, tasks, out, older_release):
    with serving(tasks, lambda call: failure(404)) as server, pytest.raises(reconbench.InputError):
        older_release(lambda: ask(server))
    with serving(tasks) as server:
        ask(server)
    assert read_record(out)["prompt"]["version"] == 2


def test_a_batch_is_read_back_and_written_again_as_it_was(task_file, out, tmp_path, older_release):
    def write():
        (file,) = reconbench.write_batch(task_file, model="m", out=out, limit=3)["files"]
        return list(map(json.loads, (out / file).read_text("ascii").splitlines()))

    first, *rest = older_release(write)
    response = {"status_code": 200, "body": json.loads(answer("MATCH").body)}
    replies = tmp_path / "output.jsonl"
    replies.write_text(json.dumps({"custom_id": first["custom_id"], "response": response}), "ascii")
    assert reconbench.read_batch(task_file, out, replies)["answered"] == 1
    assert write() == rest


def test_work_at_a_desk_goes_on_with_its_own_version(periods, out, older_release):
    def script(call):
        return [calling(("list_items", {"side": "bank"})), failure(503), calling(("finish", {}))][
            call.nth
        ]

    with serving_desks(reconbench.load(periods, "test")[:1], script) as server:
        options = {"model": "m", "base_url": server.url, "out": out, "limit": 1, "retries": 0}
        assert not older_release(lambda: reconbench.run(periods, tools=True, **options))["ok"]
        assert reconbench.run(periods, tools=True, **options)["ended"] == {"finished": 1}
    assert server.calls[2].body == server.calls[1].body


def test_an_mcp_session_goes_on_with_its_own_version(periods, out, older_release):
    def opening():
        plan = plan_run(periods, out, model="m", libraries={}, tools=True)
        record = plan.record | {"channel": "mcp"}
        with open_journal(out, record, plan.prompt.kind, plan.ids, False) as journal:
            session = McpSession(plan, journal)
            text = session.call("open_period", {})
            session.call("list_items", {"side": "bank"})
            session.leave()
        return text

    first = older_release(opening)
    assert opening() == f"{first} You have taken 1, and what you placed stands."
