"""`run-engine`, with real programs."""

import json
import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

import reconbench
from reconbench import InputError
from reconbench.kinds.period import KIND
from tests.adapters.scripted import POLICY
from tests.dataset.helpers import cli

pytestmark = pytest.mark.posix

ENGINE = [sys.executable, "-S", POLICY]


def shell(script):
    return ["sh", "-c", f'cd "$0" && {script}']


def rows_of(run):
    return list(map(json.loads, (run / "predictions.jsonl").read_text().splitlines()))


def wait_until_gone(pid):
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        # Nothing reaps an orphan in some containers.
        for _ in range(600):
            if process.status() == psutil.STATUS_ZOMBIE:
                return
            with suppress(psutil.TimeoutExpired):
                process.wait(0.1)
        pytest.fail("the engine's child is still running")


def test_the_policy_earns_its_skill(any_months, tmp_path):
    result = reconbench.run_engine(any_months.folder, ENGINE, out=tmp_path)
    assert result["ok"] and result["answered"] == 3 and result["seconds"] > 0
    pairs = zip(any_months.tasks, rows_of(tmp_path), strict=True)
    earned = {task["id"]: reconbench.grade(task, row).reward for task, row in pairs}
    assert earned == any_months.rewards
    assert any_months.skill(tmp_path) == any_months.policy_skill


def test_the_folder_holds_the_periods_files_alone(any_months, tmp_path):
    reconbench.run_engine(any_months.folder, shell("find .. -type f"), out=tmp_path, limit=1)
    task, (row,) = any_months.tasks[0], rows_of(tmp_path)
    wanted = {f"../{task['id']}/{name}" for name in KIND.maker.as_files(task)}
    assert set(row["requests"][0]["printed"].split()) == wanted


def test_it_resumes_on_tasks_without_answers_and_is_compared_and_audited(months, tmp_path):
    public, run, idle = tmp_path / "public", tmp_path / "run", tmp_path / "idle"
    reconbench.export_dataset(months.folder, public, answers=False, jobs=1)
    reconbench.run_engine(public, ENGINE, out=run, limit=1)
    first = rows_of(run)
    assert reconbench.run_engine(public, ENGINE, out=run)["resumed"] == 1
    assert rows_of(run)[:1] == first and months.skill(run) == months.policy_skill
    with pytest.raises(InputError, match="engine was"):
        reconbench.run_engine(public, ENGINE, out=run, timeout=5)

    reconbench.run_engine(public, ["sh", "-c", "echo {} > {folder}/answer.json"], out=idle)
    margin = reconbench.compare(months.folder, run, idle)["margins"]["skill"]
    assert margin["value"] == pytest.approx(months.policy_skill)
    audit = json.dumps(reconbench.audit_runs(months.folder, [run, idle]))
    assert "All 2 runs have the same tools and settings" in audit


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("exit 3", "neither answer.json nor links.csv (exit status 3)"),
        ("touch answer.json links.csv", "both"),
        ("touch answer.json", "the file is empty"),
        ("mkfifo answer.json", "neither"),
        ("echo '{\"groups\": [' > answer.json", "answer.json, line 1: not valid JSON"),
        ("echo '{\"another\": {}}' > answer.json", "no answer to this period"),
        ("echo done > links.csv", "neither JSON nor a CSV"),
    ],
)
def test_a_bogus_answer_is_a_failure(months, tmp_path, script, cause):
    result = reconbench.run_engine(months.folder, shell(script), out=tmp_path, limit=1)
    assert (result["ok"], result["failed"]) == (False, 1) and cause in result["last_error"]
    assert months.skill(tmp_path) == 0


def test_the_run_stays_json_whatever_the_answer_holds(months, tmp_path):
    command = shell("""echo '{"groups": [[NaN, 1e999]]}' > answer.json""")
    reconbench.run_engine(months.folder, command, out=tmp_path, limit=1)
    assert rows_of(tmp_path)[0]["answer"]["groups"] == [["NaN", "Infinity"]]


def test_a_failure_is_kept_until_it_is_retried(months, tmp_path):
    group = months.tasks[0]["answer"]["groups"][0]
    links, run = tmp_path / "links.csv", tmp_path / "run"
    script = f"printf '\\033[2Jlost\\n'; cp {links} .; exit 1"
    command = ("run-engine", months.folder, "--out", run, "--limit", 1)
    failed = cli(*command, "--", *shell(script))
    assert failed.exit_code == 1 and "\\x1b[2Jlost" in failed.stderr
    links.write_text(
        "group,id\n" + "".join(f"1,{id_}\n" for id_ in group["ledger"] + group["bank"])
    )
    assert cli(*command, "--", *shell(script)).exit_code == 1
    again = cli(*command, "--retry-failed", "--", *shell(script))
    assert again.exit_code == 0 and "exit status was not 0" in again.stderr
    assert months.skill(run) > 0


@pytest.mark.parametrize(("ending", "timeout"), [("wait", 0.5), ("true", 60)])
def test_no_process_outlives_its_period(months, tmp_path, ending, timeout):
    command = shell(f"echo {{}} > answer.json; sleep 600 & echo $!; {ending}")
    result = reconbench.run_engine(months.folder, command, out=tmp_path, limit=1, timeout=timeout)
    (row,), is_late = rows_of(tmp_path), ending == "wait"
    assert (result["timed_out"], row["answer"] is None) == (is_late, is_late)
    for pid in row["requests"][0]["printed"].split():
        wait_until_gone(int(pid))


def test_a_signal_stops_the_program_too(months, tmp_path):
    pid, run = tmp_path / "pid", tmp_path / "run"
    script = f"sleep 600 & echo $! > {pid}; sleep 0.1; kill -{signal.SIGTERM.value} $PPID; wait"
    command = ["run-engine", months.folder, "--out", run, "--", *shell(script)]
    done = subprocess.run([sys.executable, "-m", "reconbench", *command], capture_output=True)
    assert done.returncode == 130 and b"the same command resumes" in done.stderr
    wait_until_gone(int(pid.read_text()))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"command": "python engine.py"}, "must be a list"),
        ({"command": ["sh", 3]}, "each word"),
        ({"command": ["no-such-engine"]}, "can't be started"),
        ({"command": ["sh", "sk-" + "a1" * 12], "name": "mine"}, "holds a key"),
        ({"timeout": 0}, "above 0"),
    ],
)
def test_bad_input_binds_the_folder_to_nothing(months, tmp_path, options, cause):
    with pytest.raises(InputError, match=cause):
        reconbench.run_engine(months.folder, **{"command": ENGINE, **options}, out=tmp_path)
    assert reconbench.run_engine(months.folder, ENGINE, out=tmp_path, limit=1)["ok"]


def test_pairs_and_a_users_folder_are_refused(months, dataset, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="is for period tasks"):
        reconbench.run_engine(dataset, ENGINE, out=tmp_path)
    with pytest.raises(InputError, match="left alone"):
        reconbench.run_engine(months.folder, ENGINE, out=tmp_path)
