"""Harbor's own loader and `harbor run`, with a local folder in place of each container."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import reconbench
from reconbench.scoring.harbor_jobs import read_job
from tests.adapters.scripted import PATH

pytest.importorskip("harbor", reason="Harbor is too heavy for CI; run `make test-adapters`")

POLICY = "tests.adapters.local_harbor:Policy"


@pytest.fixture
def harbor(tmp_path):
    def harbor(months, agent, *more, **options):
        reconbench.export_dataset(months.folder, tmp_path / "tasks", format="harbor", **options)
        job = tmp_path / "jobs" / agent.rpartition(":")[2]
        settings = {"HARBOR_TELEMETRY": "0", "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
        places = {"PATH": PATH, "HOME": str(tmp_path), "PYTHONPATH": str(Path(__file__).parents[2])}
        command = [Path(sys.executable).with_name("harbor"), "run", "-p", "tasks/test", "-a", agent]
        command += ["-e", "tests.adapters.local_harbor:Folder", "--job-name", job.name, *more]
        subprocess.run(command, cwd=tmp_path, env=os.environ | settings | places, check=True)
        return job

    return harbor


def rewards_in(job, key="reward"):
    results = [json.loads(file.read_bytes()) for file in job.glob("*/result.json")]
    assert {one["verifier_environment_mode"] for one in results} == {"separate"}
    return {
        one["task_name"].split("/")[1]: one["verifier_result"]["rewards"][key] for one in results
    }


def test_harbor_reads_a_task_as_it_is_meant(any_months, tmp_path):
    from harbor.models.task.task import Task
    from harbor.models.task.verifier_mode import resolve_verifier_environment_definition

    reconbench.export_dataset(any_months.folder, tmp_path, format="harbor")
    task = Task(tmp_path / "test" / any_months.tasks[0]["id"])
    verifier = resolve_verifier_environment_definition(task.config, task.paths)
    assert task.config.environment.network_mode == verifier.config.network_mode == "no-network"
    # The tests are uploaded once the agent is gone, and are in no image.
    assert verifier.directory == task.paths.environment_dir and not verifier.bundled_tests


def test_the_solution_earns_1_no_answer_0_and_the_policy_its_skill(any_months, harbor, tmp_path):
    jobs = [harbor(any_months, agent) for agent in ("oracle", "nop", POLICY)]
    best, none, policy = map(rewards_in, jobs)
    assert best == dict.fromkeys(any_months.rewards, 1)
    assert none == dict.fromkeys(any_months.rewards, 0)
    assert policy == any_months.rewards
    assert list(map(any_months.skill, jobs)) == [1, 0, any_months.policy_skill]
    audit = reconbench.audit_runs(any_months.folder, [jobs[0], jobs[2]], out=tmp_path / "audit")
    assert '"tool_access": "code"' in json.dumps(audit)


def test_a_job_on_some_tasks_with_attempts_and_no_answers(months, harbor):
    more = ("-k", "2", "-m", "lab/m", "--extra-instruction", "Be careful.")
    job = harbor(months, POLICY, *more, answers=False, limit=2)
    first = [task["id"] for task in months.tasks[:2]]
    assert rewards_in(job, "answered") == dict.fromkeys(first, 1)
    result = reconbench.score(months.folder, job, baseline=None)
    assert result["n"] == 2 and [one["k"] for one in result["pass_rates"]] == [1, 2]
    assert result["usage"]["prompt_tokens"]["value"] == 200 and "latency_s" in result["usage"]
    record, _ = read_job(job, months.rewards)
    assert (record["model"], record["prompt"]["name"]) == ("lab/m", "default, altered")
