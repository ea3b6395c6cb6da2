"""The Harbor export and a job's results, without Harbor. test_real_harbor.py runs Harbor itself."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import pytest

import reconbench
from reconbench import InputError
from reconbench.kinds.period import KIND
from tests.dataset.helpers import cli

pytestmark = pytest.mark.posix

INVENTED = b'{"groups": [{"ledger": ["x"], "bank": ["y"], "flags": []}], "open": []}'


@pytest.fixture
def export(tmp_path):
    def export(months, **options):
        out = tmp_path / "tasks"
        reconbench.export_dataset(months.folder, out, format="harbor", jobs=1, **options)
        return [out / "test" / task["id"] for task in months.tasks]

    return export


@pytest.fixture
def trial(tmp_path):
    """Run a task's tests after a command, under a Python that has only what the image installs."""
    (libraries := tmp_path / "libraries").mkdir()
    for name in ("numpy", "webencodings"):
        for source in Path(import_module(name).__file__).parents[1].glob(f"{name}*"):
            (libraries / source.name).symlink_to(source)
    venv = tmp_path / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    (next(venv.glob("lib/*/site-packages")) / "image.pth").write_text(str(libraries))

    def trial(task, command, answer=None):
        root = tmp_path / "container"
        shutil.rmtree(root, ignore_errors=True)
        shutil.copytree(task, root)
        (root / "environment" / "period").rename(root / "app")
        if answer is not None:
            (root / "app" / "answer.json").write_bytes(answer)
        variables = {"PATH": f"{venv / 'bin'}:{os.environ['PATH']}"}
        script = f"{command} && ../tests/test.sh"
        subprocess.run(script, shell=True, cwd=root / "app", env=variables, check=True)
        return json.loads((root / "logs" / "verifier" / "reward.json").read_bytes())

    return trial


def files_in(folder):
    return {
        file.relative_to(folder).as_posix(): file.read_bytes()
        for file in folder.rglob("*")
        if file.is_file()
    }


def test_the_solution_earns_1_no_answer_0_and_the_policy_its_skill(any_months, export, trial):
    task = export(any_months)[0]
    assert trial(task, "../solution/solve.sh") == {"reward": 1}
    assert trial(task, "true") == {"reward": 0}
    reply = any_months.replies[task.name].encode("utf-8-sig")
    assert trial(task, "true", reply) == {"reward": any_months.rewards[task.name]}


def test_a_bogus_answer_earns_nothing(months, export, trial):
    task = export(months)[0]
    assert trial(task, "true", b"\xff\0 all matched") == {"reward": 0}
    assert trial(task, "ln -s ../tests/task.json answer.json") == {"reward": 0}
    assert trial(task, "true", INVENTED)["reward"] < 0


def test_a_guess_in_a_tie_is_graded_though_that_takes_the_verifier(tmp_path, export, trial):
    recipe = {"kind": "period", "items": 40, "difficulty": 1, "cases": {"ties": 30}}
    reconbench.generate(tmp_path / "ties", seed=7, recipe=recipe | {"sizes": {"test": 1}}, jobs=1)
    (task,) = reconbench.load(tmp_path / "ties", "test")
    left = reconbench.show(tmp_path / "ties", task["id"])["evidence"]["open"]
    guess = json.dumps({"groups": [next(item["rivals"][0] for item in left if item["tie"])]})
    (folder,) = export(SimpleNamespace(folder=tmp_path / "ties", tasks=[task]))
    assert trial(folder, "true", guess.encode())["reward"] == reconbench.grade(task, guess).reward


def test_the_reward_has_the_costs_that_the_instruction_states(months, export, trial):
    costs = {"review": 3}
    task = export(months, prompt="costs", costs=costs)[0]
    stated = reconbench.grade(months.tasks[0], INVENTED.decode(), costs=costs).reward
    usual = reconbench.grade(months.tasks[0], INVENTED.decode()).reward
    assert trial(task, "true", INVENTED)["reward"] == stated != usual


def test_the_agent_gets_the_rules_and_the_files_and_no_more(any_months, export):
    folder, task = export(any_months)[0], any_months.tasks[0]
    given = {name: text.encode() for name, text in KIND.maker.as_files(task).items()}
    assert files_in(folder / "environment" / "period") == given
    assert sorted(os.listdir(folder / "environment")) == ["Dockerfile", "period"]
    text = (folder / "instruction.md").read_text("utf-8")
    assert text.startswith(reconbench.messages(task)[0]["content"])
    assert all(f"- {name.split('/')[0]}" in text for name in given)
    assert ("settled.csv" in text) == ("settled" in task)
    config = tomllib.loads((folder / "task.toml").read_text("utf-8"))
    assert config["environment"]["network_mode"] == "no-network"
    assert config["verifier"]["environment_mode"] == "separate"
    names = zipfile.ZipFile(folder / "tests" / "grader.pyz").namelist()
    assert not [name for name in names if "/generator/" in name]


def test_without_answers_it_only_counts_them(months, export, trial):
    task = export(months, answers=False)[0]
    kept = {name for name in files_in(task) if not name.startswith("environment/")}
    assert kept == {"instruction.md", "task.toml", "tests/test.sh", "tests/run.json"}
    assert (trial(task, "true"), trial(task, "true", b"{}")) == ({"answered": 0}, {"answered": 1})


def test_a_sealed_datasets_answers_get_a_warning(tmp_path):
    sizes = [f"--size={name}" for name in ("train=0", "validation=0", "test=1")]
    data, secret = tmp_path / "data", tmp_path / "secret"
    cli("generate", "--secret", secret, "--recipe", "periods", *sizes, "--out", data, "--jobs", 1)
    command = ("export", data, "--format", "harbor", "--out", tmp_path / "tasks", "--jobs", 1)
    assert "answers of a sealed dataset" in cli(*command).stderr
    assert "Warning" not in cli(*command, "--no-answers").stderr
    assert not list(tmp_path.glob("tasks/test/*/solution"))


def test_an_export_is_the_same_each_time_and_spares_edits(months, export):
    task = export(months)[0]
    before = files_in(task)
    assert files_in(export(months)[0]) == before
    (task / "environment" / "Dockerfile").write_text("FROM mine")
    with pytest.raises(InputError, match="Dockerfile"):
        export(months, limit=1)
    assert (task / "environment" / "Dockerfile").read_text() == "FROM mine"


def test_what_harbor_cannot_take_is_refused(months, dataset, export, tmp_path):
    (prompt := tmp_path / "prompt.txt").write_text("{{policy}} {{ledger}} {{statement}}")
    with pytest.raises(InputError, match="a system message alone"):
        export(months, prompt=prompt)
    with pytest.raises(InputError, match="takes no --view"):
        export(months, view="fields")
    with pytest.raises(InputError, match="is for period tasks"):
        reconbench.export_dataset(dataset, tmp_path / "tasks", format="harbor")
    assert not (tmp_path / "tasks").exists()


def save(file, value):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(value if isinstance(value, str) else json.dumps(value), encoding="utf-8")


@pytest.fixture
def job(months, export, tmp_path):
    """The policy's job, with those of Harbor's keys that are read."""
    folder, tasks = tmp_path / "job", export(months)
    agent = {"name": "a", "model_name": "m", "kwargs": {"temperature": 0, "api_key": "k" * 20}}
    trials = [{"task": {"name": task.name}, "agent": agent} for task in tasks]
    save(folder / "config.json", {})
    save(folder / "lock.json", {"harbor": {"version": "0.26.0"}, "trials": trials})
    for task in tasks:
        result = {"task_name": f"reconbench/{task.name}", "agent_info": {**agent, "version": "1"}}
        result["verifier_result"] = {"rewards": {"reward": 1}}
        save(folder / task.name / "result.json", result)
        save(folder / task.name / "artifacts/app/answer.json", months.replies[task.name])
        save(folder / task.name / "verifier/run.json", (task / "tests/run.json").read_text())
    return folder


def test_a_job_is_graded_from_its_answers(months, job):
    assert months.skill(job) == months.policy_skill < 1
    audit = json.dumps(reconbench.audit_runs(months.folder, [job]))
    assert '"tool_access": "code"' in audit and "k" * 20 not in audit


def test_a_trial_that_is_gone_or_left_a_link_has_no_answer(months, job):
    gone, linked, kept = months.replies
    shutil.rmtree(job / gone)
    (answer := job / linked / "artifacts/app/answer.json").rename(job / "elsewhere")
    answer.symlink_to(job / "elsewhere")
    result = reconbench.score(months.folder, job, baseline=None)
    assert result["n"] == 3 and "left no answer.json" in " ".join(result["warnings"])
    assert months.skill(job) == months.skill([{"id": kept, "output": months.replies[kept]}])


def test_a_job_that_is_mixed_damaged_or_on_other_tasks_is_refused(months, periods, job):
    with pytest.raises(InputError, match="made on other tasks"):
        reconbench.score(periods, job)
    lock = json.loads((job / "lock.json").read_bytes())
    lock["trials"][0]["agent"]["model_name"] = "another"
    for changed, cause in [(lock, "several agents"), ({"trials": 1}, "damaged"), ({}, "one trial")]:
        save(job / "lock.json", changed)
        with pytest.raises(InputError, match=cause):
            months.skill(job)
