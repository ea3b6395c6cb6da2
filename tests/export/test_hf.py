import json
import shutil
from collections import Counter

import pytest

import reconbench
from reconbench import export_dataset, messages
from reconbench.export import hf
from tests.dataset.helpers import cli


def load_dataset(folder, cache, *config):
    import datasets

    return datasets.load_dataset(str(folder), *config, cache_dir=str(cache))


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    import datasets.config

    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)


@pytest.mark.parametrize(("config", "view"), [((), "wire"), (("fields",), "fields")])
def test_datasets_opens_each_view_with_ready_messages(dataset, exported, tmp_path, config, view):
    loaded = load_dataset(exported, tmp_path, *config)
    assert loaded.num_rows == {"train": 400, "validation": 40, "test": 200, "contrast": 100}
    for row, task in zip(loaded["test"], reconbench.load(dataset, "test"), strict=True):
        assert row.pop("messages") == messages(task, view=view)
        assert row | {key: json.loads(row[key]) for key in ("policy", "fields")} == task
    assert loaded["test"].features["twin"].dtype == "string"


def test_datasets_serves_the_new_rows_after_a_new_export(tiny, tmp_path):
    for prompt in ("default", "names-only"):
        export_dataset(tiny, tmp_path / "hf", prompt=prompt, jobs=1)
        row = load_dataset(tmp_path / "hf", tmp_path / "cache")["test"][0]
        assert row["messages"] == messages(row, prompt=prompt)


def test_a_copy_of_an_export_verifies_scores_and_is_clean(dataset, exported, tmp_path):
    copy = shutil.copytree(exported, tmp_path / "downloaded")
    assert reconbench.verify(copy, jobs=1)["ok"]
    answers = {task["id"]: task["label"] for task in reconbench.load(dataset, "test")}
    scored = reconbench.score(copy, answers, baseline=None)
    assert scored["metrics"]["accuracy"]["value"] == 1
    record = json.loads((copy / "export.json").read_text("ascii"))
    assert reconbench.measure_contamination(copy, jobs=1) == record["contamination"]
    leaked = reconbench.measure_contamination(copy / "fields/test-00000.parquet", dataset, jobs=1)
    assert len(leaked["exact"]) == leaked["leaks"] == 200


def test_croissant_is_valid_and_leads_to_the_rows(dataset, exported):
    import mlcroissant

    described = mlcroissant.Dataset(exported / "croissant.json")
    assert not described.metadata.issues.errors
    records = list(described.records("wire-validation"))
    tasks = reconbench.load(dataset, "validation")
    assert [row["wire-validation/id"].decode() for row in records] == [t["id"] for t in tasks]
    asked = records[0]["wire-validation/messages"][-1]["wire-validation/messages/content"]
    assert asked.decode() == messages(tasks[0])[-1]["content"]


def test_the_card_holds_this_datasets_own_figures(dataset, exported):
    from huggingface_hub import DatasetCard

    card = DatasetCard.load(exported / "README.md")
    clean = Counter(task["split"] for task in reconbench.load(dataset) if task["label"] == "MATCH")
    assert card.data.license == "apache-2.0"
    assert f"| `MATCH` | {' | '.join(map(str, clean.values()))} |" in card.text
    always_match = next(line for line in card.text.split("\n") if "| always-match" in line)
    assert f"| {clean['test'] / 200:.3f} (" in always_match
    for part in ("## Rules", "## Limits", "ReconForge", "| tfidf |", "| test | all 200 | 0 | 0 |"):
        assert part in card.text
    assert str(dataset) not in card.text


def test_the_card_says_what_it_measured_in_part_or_not_at_all(tiny, tmp_path, monkeypatch):
    monkeypatch.setattr(hf, "_SCORED_TASKS", 3)
    export_dataset(tiny, tmp_path / "part", jobs=1)
    card = (tmp_path / "part/README.md").read_text("utf-8")
    assert "the first 3 of 4 test tasks" in card
    assert "Not measured: tfidf needs a train split" in card
    sizes = {"train": 2, "validation": 0, "test": 0, "contrast": 0}
    reconbench.generate(seed=1, out=tmp_path / "train", sizes=sizes, jobs=1)
    export_dataset(tmp_path / "train", tmp_path / "none", jobs=1)
    assert (tmp_path / "none/README.md").read_text("utf-8").count("Not measured") == 2


def test_an_export_of_an_export_has_the_same_bytes_with_any_jobs(tiny, tmp_path):
    export_dataset(tiny, tmp_path / "a", jobs=1)
    export_dataset(tmp_path / "a", tmp_path / "b", jobs=2)
    first, second = (
        {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*.*")}
        for folder in (tmp_path / "a", tmp_path / "b")
    )
    assert len(first) == 11
    assert first == second


def test_the_card_shows_recall_with_precision_and_cost(exported):
    lines = (exported / "README.md").read_text("utf-8").splitlines()
    header, row = (
        next(line for line in lines if line.startswith(f"| {first} |")).split("|")
        for first in ("Baseline", "always-escalate")
    )
    cells = {name.strip(" `"): cell.strip() for name, cell in zip(header, row, strict=True)}
    assert cells.keys() >= {"severity_weighted_recall", "flag_precision", "flag_f1"}
    assert cells["operational_cost"] == "1.000 (1.000 to 1.000)"
    assert cells["flag_recall"].startswith("1.000")


def test_croissant_says_who_publishes_or_what_it_lacks(tiny, tmp_path):
    import mlcroissant

    assert "give --url, --creator, --published." in cli("export", tiny, "--out", tmp_path).stdout
    facts = {"url": "https://example.org/d", "creator": "Lab", "published": "2027-01-31"}
    assert "croissant_lacks" not in export_dataset(tiny, tmp_path, jobs=1, **facts)
    described = mlcroissant.Dataset(tmp_path / "croissant.json").metadata
    day = described.date_published.date().isoformat()
    assert [described.url, described.creators[0].name, day] == list(facts.values())
    for name, wrong in {"url": "example.org", "creator": " ", "published": "today"}.items():
        with pytest.raises(reconbench.InputError, match=name):
            export_dataset(tiny, tmp_path, **{name: wrong})
