"""The real huggingface_hub client against a Hub on loopback."""

import base64
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from click.testing import CliRunner

import reconbench
from reconbench.cli import main
from reconbench.export import hub as hub_module


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.private = None
        self.files = {}
        self.commits = 0
        self.failures = {}
        self.wait_header = ("Retry-After", "7")

    def answer(self, step, body):
        if self.failures.get(step):
            return self.failures[step].pop(0)
        if step == "create":
            if self.private is not None:
                return 409, {"error": "exists"}
            asked = json.loads(body)
            self.private = asked.get("visibility") == "private" or asked.get("private") is True
            return 200, {"url": f"{self.url}/datasets/me/recon"}
        if step == "preupload":
            regular = {"uploadMode": "regular", "shouldIgnore": False}
            return 200, {
                "files": [regular | {"path": x["path"]} for x in json.loads(body)["files"]]
            }
        if step == "commit":
            self.commits += 1
            for line in map(json.loads, body.splitlines()):
                if line["key"] == "file":
                    self.files[line["value"]["path"]] = base64.b64decode(line["value"]["content"])
                elif line["key"] == "deletedFile":
                    del self.files[line["value"]["path"]]
            return 200, {"commitUrl": f"{self.url}/datasets/me/recon/commit/1", "commitOid": "1"}
        if step not in ("recon", "validate-yaml"):
            return 404, {}
        siblings = [{"rfilename": name} for name in self.files]
        return 200, {"id": "me/recon", "private": self.private, "siblings": siblings}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        step = self.path.split("?")[0].removesuffix("/main").rpartition("/")[2]
        status, reply = self.server.answer(step, body)
        if status is None:
            return
        data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        if status == 429:
            self.send_header(*self.server.wait_header)
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(monkeypatch):
    from huggingface_hub import constants

    with Hub() as server:
        server.waits = []
        monkeypatch.setattr(constants, "ENDPOINT", server.url)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(hub_module, "sleep", server.waits.append)
        monkeypatch.setenv("HF_TOKEN", "hf_for_the_mock")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def push(tiny, hub, tmp_path):
    def run(*options):
        arguments = [tiny, "--out", tmp_path / "out", "--push", "me/recon", "--jobs", 1, *options]
        return CliRunner().invoke(main, ["export", *map(str, arguments)])

    return run


def test_one_private_commit_whose_download_verifies(hub, push, tmp_path):
    assert f"Pushed: {hub.url}/datasets/me/recon/commit/1" in push().stdout
    assert (hub.private, hub.commits) == (True, 1)
    for name, data in hub.files.items():
        assert data == (tmp_path / "out" / name).read_bytes()
        (tmp_path / "down" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "down" / name).write_bytes(data)
    assert len(hub.files) == 11
    described = json.loads(hub.files["croissant.json"])
    assert described["url"].endswith("/datasets/me/recon") and described["creator"]["name"] == "me"
    assert reconbench.verify(tmp_path / "down", jobs=1)["ok"]


def test_public_only_when_told(hub, push):
    assert push("--public").exit_code == 0
    assert (hub.private, hub.commits) == (False, 1)
    result = push()
    assert (result.exit_code, hub.commits) == (2, 1)
    assert "exists and is public" in result.stderr


def test_a_second_push_removes_stale_shards_and_nothing_else(hub, push, tmp_path):
    push()
    hub.files |= {"wire/train-00001.parquet": b"stale", "paper.pdf": b"theirs"}
    (tmp_path / "out/notes.txt").write_text("not for upload", encoding="utf-8")
    assert (push().exit_code, hub.commits) == (0, 2)
    assert {"wire/train-00001.parquet", "paper.pdf", "notes.txt"} & set(hub.files) == {"paper.pdf"}


@pytest.mark.parametrize(
    ("header", "wait"), [(("Retry-After", "7"), 7), (("ratelimit", '"api";r=0;t=240'), 241)]
)
def test_429_and_500_are_retried(hub, push, header, wait):
    hub.wait_header = header
    hub.failures = {"create": [(429, {})], "commit": [(500, {}), (503, {})]}
    assert (push().exit_code, hub.commits, hub.waits) == (0, 1, [wait, 1, 2])


@pytest.mark.parametrize(
    ("step", "failure", "message"),
    [
        ("create", (401, {"error": "who?"}), "HF_TOKEN"),
        ("create", (200, b"<html>"), "failed"),
        ("preupload", (200, {"files": "none"}), "failed"),
        ("commit", (500, {}), "500"),
        ("commit", (None, None), "failed"),
    ],
)
def test_a_failed_push_exits_2_and_leaves_the_export(hub, push, tmp_path, step, failure, message):
    hub.failures = {step: [failure] * 10}
    result = push()
    assert (result.exit_code, hub.commits) == (2, 0)
    assert message in result.stderr
    assert "hf_for_the_mock" not in result.output
    assert len(reconbench.load(tmp_path / "out")) == 12
