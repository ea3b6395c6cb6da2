"""verifiers' own `vf-eval` and bash harness, in its subprocess runtime, with a scripted server."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.adapters.scripted import PATH, POLICY_COMMAND, serving_agent, shell_agent

vf = pytest.importorskip("verifiers.v1", reason="too heavy for CI; run `make test-adapters`")


def evaluate(months, command, out):
    with serving_agent(shell_agent(command)) as server:
        words = [Path(sys.executable).with_name("vf-eval"), "reconbench-verifiers", "-m", "m"]
        words += ["--env.taskset.dataset", months.folder, "--env.taskset.container", "False"]
        words += ["--env.agent.runtime.type", "subprocess", "--env.agent.harness.id", "bash"]
        words += ["--client.base-url", server.url, "--client.api-key-var", "LOCAL_KEY"]
        variables = os.environ | {"PATH": PATH, "LOCAL_KEY": "none"}
        subprocess.run([*words, "--no-push", "--no-rich", "-o", out], env=variables, check=True)
    (file,) = out.rglob("traces.jsonl")
    episodes = map(json.loads, file.read_text("utf-8").splitlines())
    traces = [trace for episode in episodes for trace in episode["traces"]]
    return {one["task"]["data"]["id"]: one["rewards"]["skill"]["score"] for one in traces}


def test_the_policy_earns_its_skill(any_months, tmp_path):
    assert evaluate(any_months, POLICY_COMMAND, tmp_path) == any_months.rewards


def test_no_answer_earns_0(months, tmp_path):
    assert evaluate(months, "ls", tmp_path) == dict.fromkeys(months.rewards, 0)


def test_by_default_the_agent_has_a_container_and_no_network(months):
    from reconbench_verifiers import PeriodConfig, PeriodTaskset
    from verifiers.v1.utils.compile import resolve_runtime_config

    task = next(iter(PeriodTaskset(PeriodConfig(dataset=str(months.folder)))))
    docker = resolve_runtime_config(vf.DockerConfig(), task)
    assert (docker.image, docker.allow) == ("python:3.12-slim", [])
    with pytest.raises(ValueError, match="has no container"):
        resolve_runtime_config(vf.SubprocessConfig(), task)
