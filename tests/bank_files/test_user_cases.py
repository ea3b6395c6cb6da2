"""Faults that users have met. Each case says `why` it matters, and most name a `source`."""

import json
import threading
from decimal import Decimal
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

    def start(replies, sent):
        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                sent.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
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
        if isinstance(value, dict) and key not in value:
            return "<absent>"
        value = value[int(key)] if isinstance(value, list) else value[key]
    return value


def _by_ledger_row(report):
    amounts = {line["id"]: line["amount"] for line in report["lines"]}
    paid_by = {row["id"]: [] for row in report["rows"]}
    cleared = []
    for group in report["groups"]:
        paid = sorted(map(amounts.get, group["bank"]), key=Decimal)
        paid_by |= dict.fromkeys(group["ledger"], paid)
        cleared += [] if group["flags"] else group["ledger"]
    is_cleared = {row: row in cleared for row in paid_by}
    return {"cleared": sorted(cleared), "is_cleared": is_cleared, "paid_by": paid_by}


def _json(path):
    return json.loads(path.read_text(encoding="utf-8"))


def _names(holds=lambda case: True):
    return [path.parent.name for path in sorted(CASES.glob("*/case.json")) if holds(_json(path))]


def _checks_one_label(case):
    return case["args"][0] == "check" and "results.0.label" in case["expect"]


@pytest.mark.parametrize("name", _names())
def test_the_command_gives_what_the_case_expects(name, serve, tmp_path, monkeypatch):
    monkeypatch.chdir(CASES / name)
    case = _json(Path("case.json"))
    filled, sent, stored = {"{out}": str(tmp_path)}, [], tmp_path / "predictions.jsonl"
    if "serve" in case:
        filled["{url}"] = serve(_json(Path(case["serve"])), sent)
    arguments = [filled.get(each, each) for each in case["args"]]
    result = CliRunner().invoke(main, [*arguments, "--json"])
    if result.exit_code == 2:  # The file is ambiguous, and the message must say why.
        assert any(word in result.stderr.lower() for word in case["refusal_holds"])
        return
    rows = stored.read_text("utf-8").splitlines() if stored.exists() else []
    output = {"sent": sent, "predictions": [*map(json.loads, rows)], **json.loads(result.stdout)}
    if arguments[0] == "reconcile":
        output |= _by_ledger_row(output)
    assert {path: _at(output, path) for path in case["expect"]} == case["expect"]


# `reconcile` has no calendar.
@pytest.mark.parametrize(
    "name", [each for each in _names(_checks_one_label) if "holiday" not in each]
)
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
