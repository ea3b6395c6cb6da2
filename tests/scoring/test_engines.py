"""From exported files to a score, as a matching engine's user goes."""

import runpy
from pathlib import Path

import pytest
from click.testing import CliRunner

import reconbench
from reconbench.cli import main
from reconbench.scoring.baselines import baseline_scores
from tests.scoring.cases import values

EXAMPLE = Path(__file__).parents[2] / "examples/files_matcher.py"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("engines")
    sizes = {"train": 0, "validation": 0, "test": 6}
    reconbench.generate(folder / "tasks", seed=7, recipe="periods", sizes=sizes, jobs=1)
    reconbench.export_dataset(folder / "tasks", folder / "files", format="files", jobs=1)
    return folder / "files"


def test_the_example_matcher_beats_silence_and_finds_fewer_links_than_greedy(files, tmp_path):
    assert "import reconbench" not in EXAMPLE.read_text(encoding="utf-8")
    runpy.run_path(str(EXAMPLE))["main"](files / "test", tmp_path / "links.csv")
    result = reconbench.score(files, tmp_path / "links.csv")
    assert not any("Found" in warning for warning in result["warnings"])
    ranked = [row["name"] for row in result["links"]]
    assert values(result)["skill"] > 0 and sorted(ranked) == ["greedy", "this run"]
    assert (
        values(result)["match_rate"]
        < result["links"][ranked.index("greedy")]["metrics"]["match_rate"]["value"]
    )
    assert values(result)["match_rate"] > 0.4
    assert values(result)["match_precision"] > 0.95


@pytest.mark.parametrize(("option", "suffix"), [("--out", "json"), ("--csv", "csv")])
def test_what_reconcile_writes_is_a_perfect_answer(files, tmp_path, option, suffix):
    for task in (files / "test").iterdir():
        inputs = [task / "ledger.csv", task / "statements", "--policy", task / "policy.json"]
        out = tmp_path / f"{task.name}.{suffix}"
        CliRunner().invoke(main, ["reconcile", *map(str, [*inputs, option, out])])
    result = reconbench.score(files, tmp_path, baseline=None)
    assert values(result)["closed"] == 1
    assert not any("Found" in warning for warning in result["warnings"])


def test_the_greedy_matcher_closes_easy_generated_periods():
    # It reads parties from their own fields alone.
    recipe = {"kind": "period", "ledger_formats": {"columns": 1}, "dialects": {"slash": 1}}
    tasks = reconbench.tasks(seed=7, recipe=recipe, split="test", difficulty=0)[:12]
    metrics = baseline_scores(tasks, names=["greedy"])["greedy"]["metrics"]
    assert metrics["closed"]["value"] > 0.8
