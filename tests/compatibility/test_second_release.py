"""Files that commit 431156c wrote open whole. store.py wrote them."""

import json
import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import reconbench as rb
from tests.compatibility.calls import RELEASED
from tests.compatibility.store import RUN, SCORED, SEED, figures
from tests.compatibility.test_results import changes
from tests.dataset.helpers import contents
from tests.desk.agent import serving_desks
from tests.runner.server import answer

QUICK = {"second_opinion": "none", "jobs": 1}
# Version 2 of the scoring charges a review for a part of a group, and half for an unchecked one.
RESCORED = {
    "desk-run": {"skill": -17 / 18, "operational_cost": 35 / 18, "mismatch_rate": 1 / 18},
    "links.csv": {"skill": 6 / 18, "operational_cost": 12 / 18, "case_accuracy": 0.0},
}


@pytest.fixture(autouse=True)
def _stored(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(RELEASED / "431156c", tmp_path / "stored"))
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)


def stored(name):
    return json.loads(Path(name).read_bytes())


@pytest.mark.parametrize(("folder", "count"), [("sealed", 10), ("periods", 3), ("periods-hf", 3)])
def test_a_dataset_loads_verifies_and_is_searched(folder, count):
    tasks = rb.load(folder)
    report = rb.verify(folder, **QUICK)
    assert (len(tasks), report["agreed"], report["problems"]) == (count, count, [])
    assert rb.show(folder, tasks[0]["id"])["ledger"] == tasks[0]["ledger"]
    assert rb.measure_contamination(folder, jobs=1)["leaks"] == 0


@pytest.mark.parametrize("folder", ["sealed", "periods"])
def test_a_dataset_is_exported_again(folder):
    rb.export_dataset(folder, "again", jobs=1)
    assert rb.load("again") == rb.load(folder)
    assert rb.verify("again", **QUICK)["ok"]


@pytest.mark.parametrize("earlier", ["sealed-hf", "periods-hf"])
def test_an_export_is_exported_over_unless_it_was_edited(earlier):
    shard, croissant = Path(earlier, "wire/test-00000.parquet"), Path(earlier, "croissant.json")
    table = pq.read_table(shard)
    for file, edit in [
        (shard, table.slice(1)),
        (shard, table.append_column("notes", table["id"])),
        (shard, table.drop(["messages"]).append_column("messages", table["messages"][::-1])),
        (croissant, croissant.read_bytes().replace(b"synthetic", b"ours", 1)),
    ]:
        written = file.read_bytes()
        file.write_bytes(edit) if isinstance(edit, bytes) else pq.write_table(edit, file)
        with pytest.raises(rb.InputError, match=f"{file.name}: .*left alone"):
            rb.export_dataset("sealed", earlier, format="sft", jobs=1)
        file.write_bytes(written)
    for out in (earlier, "fresh"):
        rb.export_dataset("sealed", out, format="sft", jobs=1)
    assert contents(Path(earlier)) == contents(Path("fresh"))


def test_an_export_without_answers_still_has_none():
    tasks = rb.load("sealed-hf")
    assert [task["id"] for task in tasks] == [task["id"] for task in rb.load("sealed")]
    assert not any("label" in task for task in tasks)


def test_regenerating_older_pairs_names_the_commit_that_can():
    with pytest.raises(rb.InputError, match="431156c"):
        rb.verify("sealed", regenerate=True, secret="seed.txt", **QUICK)


def test_the_period_recipe_gives_new_tasks_and_no_old_test_party_is_in_their_train():
    rb.generate("again", seed=SEED, recipe="periods.toml", sizes={"train": 30}, jobs=1)
    assert rb.verify("again", **QUICK)["ok"]

    def parties(tasks):
        rows = [row for task in tasks for row in task["fields"]["rows"]]
        return {row[key] for row in rows for key in ("party", "party_account")} - {None}

    assert parties(rb.load("periods", "test"))
    assert not parties(rb.load("periods", "test")) & parties(rb.load("again", "train"))


def test_regenerating_its_periods_names_the_commit_that_can():
    with pytest.raises(rb.InputError, match="use commit 431156c"):
        rb.verify("periods", regenerate=True, **QUICK)


@pytest.mark.parametrize("recipe", ["pairs.toml", "sealed/manifest.json"])
def test_the_pair_recipe_gives_tasks_in_its_own_dialect(recipe):
    source = stored(recipe)["recipe"] if recipe.endswith(".json") else recipe
    tasks = list(rb.tasks(3, "train", recipe=source, size=12))
    in_mt = [task for task in tasks if task["statement_format"] == "MT940"]
    assert in_mt and all("dialect" in task["policy"] for task in in_mt)


@pytest.mark.parametrize("run", SCORED)
def test_a_run_has_the_scores_that_it_had(run):
    assert list(changes(stored("scores.json")[run] | RESCORED.get(run, {}), figures(run))) == []


@pytest.mark.parametrize("run", ["pair-run", "desk-run"])
def test_a_run_is_audited(run):
    assert rb.audit_runs(SCORED[run], [run])["candidate"] == run


def test_a_stopped_desk_run_resumes_under_the_prompt_that_it_began_with():
    with serving_desks(rb.load("periods", "test")) as server:
        assert rb.run("periods", base_url=server.url, out="stopped-desk-run", tools=True, **RUN)[
            "ok"
        ]
    resumed = rb.score("periods", "stopped-desk-run", baseline=None)["metrics"]
    assert resumed["skill"]["value"] == pytest.approx(RESCORED["desk-run"]["skill"])
    assert stored("stopped-desk-run/run.json")["prompt"] == stored("desk-run/run.json")["prompt"]


def test_a_batch_takes_its_replies():
    requests = Path("batch/requests-001.jsonl").read_bytes().splitlines()
    replies = [
        {
            "custom_id": json.loads(request)["custom_id"],
            "response": {"status_code": 200, "body": json.loads(answer(task["label"]).body)},
        }
        for request, task in zip(requests, rb.load("sealed", "test"), strict=False)
    ]
    Path("output.jsonl").write_text("".join(json.dumps(one) + "\n" for one in replies), "utf-8")
    assert rb.read_batch("sealed", "batch", "output.jsonl")["ok"]
    assert rb.score("sealed", "batch", baseline=None)["metrics"]["accuracy"]["value"] == 1


def test_a_dialect_file_reads_as_it_did():
    report = rb.check("ledger.csv", "statement.sta", dialect="bank.toml")
    assert list(changes(stored("check.json"), json.loads(json.dumps(report)))) == []
