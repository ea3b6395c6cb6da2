"""Faults that users of other tools have reported, each with its `why` and `source`."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from click.testing import CliRunner

from reconbench.cli import main

CASES = Path(__file__).parents[1] / "cases" / "users"


@pytest.fixture
def serve():
    """Starts a loopback server that gives the replies in order, and the last one for good."""
    servers = []

    def start(replies):
        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                self.rfile.read(int(self.headers["Content-Length"]))
                reply = replies.pop(0) if len(replies) > 1 else replies[0]
                body = json.dumps(reply["body"]).encode()
                self.send_response(reply["status"])
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        servers.append(HTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=servers[-1].serve_forever, args=(0.01,), daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].server_port}/v1"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def _at(value, path):
    for key in path.split("."):
        value = value[int(key)] if isinstance(value, list) else value[key]
    return value


def _json(path):
    return json.loads(path.read_text(encoding="utf-8"))


def _names(command=None):
    cases = {path.parent.name: _json(path) for path in sorted(CASES.glob("*/case.json"))}
    return [name for name, case in cases.items() if command in (None, case["args"][0])]


@pytest.mark.parametrize("name", _names())
def test_the_command_gives_what_the_case_expects(name, serve, tmp_path, monkeypatch):
    monkeypatch.chdir(CASES / name)
    case = _json(Path("case.json"))
    filled = {"{out}": str(tmp_path / "run")}
    if "serve" in case:
        filled["{url}"] = serve(_json(Path(case["serve"])))
    arguments = [filled.get(each, each) for each in case["args"]]
    output = json.loads(CliRunner().invoke(main, [*arguments, "--json"]).stdout)
    assert {path: _at(output, path) for path in case["expect"]} == case["expect"]


# `reconcile` has no calendar.
@pytest.mark.parametrize("name", [each for each in _names("check") if "holiday" not in each])
def test_reconcile_agrees_with_check(name, monkeypatch):
    monkeypatch.chdir(CASES / name)
    case = _json(Path("case.json"))
    result = CliRunner().invoke(main, ["reconcile", *case["args"][1:], "--json"])
    flags = {"MATCH": [], "MISSING_MESSAGE": ["RETURNED"]}
    label = case["expect"]["results.0.label"]
    assert [each["flags"] for each in json.loads(result.stdout)["groups"]] == [
        flags.get(label, [label])
    ]
    assert result.exit_code == (label != "MATCH")
