"""The real Inspect, with its local sandbox and a scripted agent."""

from pathlib import Path

import pytest

import reconbench
from reconbench.scoring.harness_logs import read_log
from tests.adapters.scripted import PATH, POLICY_COMMAND, serving_agent, shell_agent
from tests.runner.server import failure

inspect_ai = pytest.importorskip("inspect_ai")
pytestmark = pytest.mark.posix


@pytest.fixture
def evaluate(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("LOCAL_API_KEY", "none")
    monkeypatch.setenv("PATH", PATH)

    def evaluate(months, script, **options):
        with serving_agent(script) as server:
            (log,) = inspect_ai.eval(
                "reconbench/shell",
                task_args={"dataset": str(months.folder)},
                model="openai-api/local/m",
                model_base_url=server.url,
                sandbox="local",
                **{"log_dir": str(tmp_path / "logs"), "display": "none", **options},
            )
        return log, server.calls

    return evaluate


def test_the_policy_earns_its_skill(months_of, evaluate):
    months = months_of("history")
    log, calls = evaluate(months, shell_agent(POLICY_COMMAND))
    assert [tool["function"]["name"] for tool in calls[0].body["tools"]] == ["bash", "python"]
    record, rows = read_log(log.location)
    assert {row["id"]: row["output"] for row in rows} == months.replies
    shown = log.results.scores[0].metrics["skill"].value
    assert shown == months.skill(log.location) == months.policy_skill
    assert (record["tool_access"], record["prompt"]["name"]) == ("code", "default")
    assert rows[0]["requests"][0]["prompt_tokens"] == 200


def test_epochs_without_an_answer_earn_nothing(months, evaluate):
    log, calls = evaluate(months, shell_agent("ls"), limit=1, epochs=2)
    assert "ledger.csv\npolicy.json\nstatements\n" in calls[-1].body["messages"][-1]["content"]
    result = reconbench.score(months.folder, log.location, baseline=None)
    assert result["metrics"]["skill"]["value"] == 0 == log.results.scores[0].metrics["skill"].value
    assert "left no answer.json" in " ".join(result["warnings"])


def test_an_answer_stands_if_the_server_then_fails(months, evaluate):
    def script(call):
        return failure(400) if call.nth else shell_agent(POLICY_COMMAND)(call)

    log, _ = evaluate(months, script, limit=1, fail_on_error=False)
    earned = pytest.approx(months.rewards[months.tasks[0]["id"]])
    assert log.samples[0].error and months.skill(log.location) == earned
    assert log.results.scores[0].metrics["skill"].value == earned


def test_its_default_is_a_container_with_no_network(months, dataset):
    import yaml
    from inspect_ai.util import ComposeConfig

    from reconbench.integrations.inspect_task import shell

    sandbox = shell(str(months.folder)).sandbox
    compose = ComposeConfig.model_validate(yaml.safe_load(Path(sandbox.config).read_bytes()))
    assert (sandbox.type, compose.services["default"].network_mode) == ("docker", "none")
    with pytest.raises(reconbench.InputError, match="is for period tasks"):
        shell(str(dataset))
