import hashlib
import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from reconbench import InputError, audit_runs
from reconbench.audit.preregistration import read_preregistration
from reconbench.cli import main
from reconbench.kinds.pair.grader import GRADER as PAIR_GRADER
from reconbench.storage.tasks import read_tasks, split_sha256
from tests.audit.audits import escalating
from tests.scoring.cases import write_rows, write_run

PLAN = """\
date = 2025-11-03
test_sha256 = "HASH"
candidate = "tuned"
reference = "base"
seeds = [1, 2, 3]

[primary]
metric = "skill"
min_margin = 0.1

[guards]
flag_precision = { min = 0.8 }

[costs]
miss = 30

[conclusions]
if_met = "Tuning helps."
if_not_met = "It does not."
"""


@pytest.fixture
def study(dataset, tmp_path):
    """Writes a plan with one edit, and its runs. Gives the arguments of `audit`."""
    tasks = list(read_tasks(dataset, "test"))[:80]
    file = write_rows(tmp_path / "tasks.jsonl", tasks)

    def write(old="", new="", limit=None, **record):
        plan = tmp_path / "plan.toml"
        plan.write_text(PLAN.replace(old, new).replace("HASH", split_sha256(file, "test")), "utf-8")
        bound = {"preregistration_sha256": hashlib.sha256(plan.read_bytes()).hexdigest()} | record
        each = {seed: escalating(tasks, 0.05, seed)[:limit] for seed in (1, 2, 3)}
        ids = limit and [row["id"] for row in each[1]]
        tuned = [
            write_run(tmp_path / f"t{seed}", rows, group="tuned", train_seed=seed, ids=ids, **bound)
            for seed, rows in each.items()
        ]
        return file, [write_run(tmp_path / "base", escalating(tasks, 0.4)), *tuned], plan

    return write


@pytest.mark.parametrize(
    ("edit", "outcome", "conclusion"),
    [
        ({}, "met", "Tuning helps."),
        ({"old": '"skill"', "new": '"operational_cost"'}, "met", "Tuning helps."),
        ({"old": '"base"', "new": '"naive"'}, "met", "Tuning helps."),
        ({"old": "0.1", "new": "0.3"}, "not met", "It does not."),
        ({"old": "min = 0.8", "new": "min = 0.999"}, "not met", "It does not."),
        ({"old": "flag_precision = { min", "new": "ece = { max"}, "not met", "It does not."),
        ({"old": "HASH", "new": "0" * 64}, "not followed", None),
        ({"old": "2, 3]", "new": "2, 3, 4]"}, "not followed", None),
        ({"preregistration_sha256": "0" * 64}, "not followed", None),
        ({"limit": 60}, "not followed", None),
    ],
)
def test_the_audit_holds_runs_to_their_plan(study, tmp_path, edit, outcome, conclusion):
    tasks, runs, plan = study(**edit)
    arguments = ["audit", tasks, *runs, "--preregistration", plan, "--out", tmp_path / "report"]
    done = CliRunner().invoke(main, [*map(str, arguments), "--json"])
    result = json.loads(done.stdout)
    judged = result["preregistration"]
    assert (judged["outcome"], judged["conclusion"]) == (outcome, conclusion)
    assert done.exit_code == (outcome != "met")
    assert result["settings"]["costs"]["miss"] == 30
    assert "exploratory" not in (tmp_path / "report" / "audit.md").read_text("utf-8").lower()


def test_a_plan_is_judged_on_tasks_in_memory_too(study):
    file, runs, plan = study()
    tasks = list(read_tasks(file))
    assert audit_runs(tasks, runs, preregistration=plan)["preregistration"]["outcome"] == "met"


def test_a_plan_cannot_be_overridden_or_left_without_its_runs(study):
    tasks, runs, plan = study()
    with pytest.raises(InputError, match="fixes the costs"):
        audit_runs(tasks, runs, preregistration=plan, costs={"miss": 1})
    with pytest.raises(InputError, match="'base' is not among"):
        audit_runs(tasks, runs[1:], preregistration=plan)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seeds =", "seed =", "line 5: .*no key 'seed'"),
        ('"skill"', '"luck"', "line 8: primary.metric must be one of"),
        ("{ min = 0.8 }", "0.8", "line 12: guards.flag_precision must be a table"),
        ("miss = 30", "miss = -1", "line 15: costs.miss"),
        ("2025-11-03", '"soon"', "line 1: date must be"),
        ('if_not_met = "It does not."', "", "conclusions.if_not_met is missing"),
        ("[costs]", "[costs", "line 14: is not valid TOML"),
        ("{ min = 0.8 }", "{ least = 0.8 }", "line 12: .*no key 'least'"),
        ("miss = 30", "date = 30", r"line 15: \[costs\] has no key 'date'"),
        ("seeds =", "format_version = 2\nseeds =", "newer reconbench"),
    ],
)
def test_a_bad_plan_is_named(tmp_path, old, new, message):
    (tmp_path / "p.toml").write_text(PLAN.replace("HASH", "a" * 64).replace(old, new), "utf-8")
    with pytest.raises(InputError, match=message):
        read_preregistration(tmp_path / "p.toml", PAIR_GRADER)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_documented_plan_reads_as_windows_saves_it(tmp_path, encoding):
    page = (Path(__file__).parents[2] / "docs" / "audit.md").read_text(encoding="utf-8")
    text = re.search(r"```toml\n(.*?)```", page, re.S)[1]
    (tmp_path / "p.toml").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read_preregistration(tmp_path / "p.toml", PAIR_GRADER).seeds == [1, 2, 3]
