"""The figures of docs/finetune.md are those of the runs under exports/finetune."""

import json
import re
import tomllib
from pathlib import Path
from statistics import fmean

import pytest

import reconbench
from reconbench.scoring.printing import with_interval
from reconbench.storage.manifest import file_sha256
from tests.dataset.helpers import ROOT, cli

STUDY = ROOT / "exports" / "finetune"
PAGE = " ".join((ROOT / "docs" / "finetune.md").read_text("utf-8").split())
TUNED = ["lora-1", "lora-2", "lora-3"]


def published(name):
    return json.loads((STUDY / name).read_bytes())


@pytest.fixture(scope="module")
def tasks(tmp_path_factory) -> Path:
    folder = tmp_path_factory.mktemp("finetune") / "data"
    recipe = STUDY / "recipe.toml"
    result = cli("generate", "--seed", "7", "--recipe", recipe, "--jobs", "1", "--out", folder)
    assert result.exit_code == 0, result.output
    return folder


def row_of(name, metrics):
    accuracy, skill = (with_interval(metrics[one]) for one in ("accuracy", "skill"))
    return f"| `{name}` | {accuracy} | {skill} |"


@pytest.mark.parametrize("name", ["base", *TUNED])
def test_a_run_follows_the_plan_and_has_the_scores_on_the_page(tasks, name):
    record = published(f"{name}/run.json")
    expected = reconbench.run_record(tasks, view="fields", prompt=STUDY / "prompt.txt")
    plan = tomllib.loads((STUDY / "plan.toml").read_text("utf-8"))
    assert record["dataset"]["sha256"] == expected["dataset"]["sha256"] == plan["test_sha256"]
    assert record["prompt"] == expected["prompt"]
    assert record["preregistration_sha256"] == file_sha256(STUDY / "plan.toml")
    assert row_of(name, reconbench.score(tasks, STUDY / name, baseline=None)["metrics"]) in PAGE


def test_the_page_has_the_audits_baselines_and_verdicts():
    audit = published("audit/audit.json")
    board = {row["name"]: row["metrics"] for row in audit["leaderboard"]}
    for name in ("always-match", "statement-only", "naive"):
        assert row_of(name, board[name]) in PAGE
    verdicts = re.findall(r"\| \d\. [^|]+ \| ([\w ]+) \|", PAGE)
    assert verdicts == [check["verdict"] for check in audit["checks"]]
    assert f"the plan **{audit['preregistration']['outcome']}**" in PAGE


def test_the_page_has_each_seeds_last_losses():
    losses = [fmean(published(f"{name}/training.json")["losses"][-20:]) for name in TUNED]
    assert "{:.2f}, {:.2f} and {:.2f}".format(*losses) in PAGE
