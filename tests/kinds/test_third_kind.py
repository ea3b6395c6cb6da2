"""A new kind is one package and one name in `KINDS`. Nothing outside them knows of it."""

import subprocess
import sys
from pathlib import Path

import pytest

import reconbench
from reconbench import kinds, registry
from tests.dataset.helpers import PINNED, cli, contents, rehash, rows_of, write_shard

RECIPE = {"kind": "toy", "sizes": {"train": 5, "test": 3}}


@pytest.fixture
def toys(request, monkeypatch, tmp_path):
    """Register tests/kinds/toy/, and return a dataset of it."""
    monkeypatch.setattr(kinds, "__path__", [*kinds.__path__, str(Path(__file__).parent)])
    registry.KINDS.append("toy")
    request.addfinalizer(registry.KINDS.pop)
    assert reconbench.generate(tmp_path / "toys", seed=7, recipe=RECIPE)["ok"]
    return tmp_path / "toys"


def test_it_is_generated_loaded_and_shown(toys):
    tasks = reconbench.load(toys, "test")
    assert tasks == list(reconbench.tasks(7, "test", recipe=RECIPE))
    shown = cli("show", toys, "7-test-1").stdout
    assert shown == f"{' + '.join(tasks[1]['amounts'])} = {tasks[1]['total']}\n"


def test_it_verifies_and_an_edit_is_named(toys):
    report = reconbench.verify(toys, regenerate=True)
    assert (report["ok"], report["agreed"], sum(report["labels"]["test"].values())) == (True, 8, 3)
    first, second, third = rows_of(toys / "test-00000.jsonl")
    write_shard(toys / "test-00000.jsonl", [first, second | {"total": "1000"}, third])
    rehash(toys)
    problems = reconbench.verify(toys)["problems"]
    assert [(one["check"], one["id"]) for one in problems] == [("total", "7-test-1")]


def test_it_is_exported_as_files_and_again_over_them(toys, tmp_path):
    for splits in (["train", "test"], ["test"]):
        reconbench.export_dataset(toys, tmp_path / "out", format="files", splits=splits, jobs=1)
    folders = {f"test/7-test-{index}/amounts.txt" for index in range(3)}
    assert contents(tmp_path / "out").keys() == {
        ".reconbench.sha256",
        "export.json",
        "answers.jsonl",
        *folders,
    }
    totals = [task["total"] for task in reconbench.load(toys, "test")]
    assert [row["total"] for row in rows_of(tmp_path / "out" / "answers.jsonl")] == totals


def test_it_is_exported_for_training_and_for_the_hub(toys, tmp_path):
    reconbench.export_dataset(toys, tmp_path / "sft", format="sft", jobs=1)
    task, row = reconbench.load(toys)[0], rows_of(tmp_path / "sft" / "train.jsonl")[0]
    turns = ["Add the amounts up.", " ".join(task["amounts"]), task["total"]]
    assert [turn["content"] for turn in row["messages"]] == turns

    # A card scores and searches held-out tasks, which takes the kind's grader and contamination.
    reconbench.generate(toys, seed=7, recipe=RECIPE, sizes={"test": 0})
    reconbench.export_dataset(toys, hub := tmp_path / "hf", jobs=1)
    assert "| All | 15 |" in (hub / "README.md").read_text("utf-8")
    assert reconbench.load(hub) == reconbench.load(toys)
    report = reconbench.verify(hub)
    assert (report["ok"], report["notes"]) == (True, [])


def test_loading_and_scoring_import_no_generator(periods):
    code = (
        "import sys, reconbench\n"
        "for folder in sys.argv[1:]:\n"
        "    tasks = reconbench.load(folder, 'test')\n"
        "    answers = {task['id']: task.get('label') or task['answer'] for task in tasks}\n"
        "    reconbench.score(folder, answers, baseline=None)\n"
        "print(*sys.modules)"
    )
    imported = subprocess.check_output([sys.executable, "-c", code, PINNED, periods], text=True)
    assert {"reconbench.generator"}.isdisjoint(imported.split())
