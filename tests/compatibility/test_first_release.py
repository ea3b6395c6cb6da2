"""Files that commit 340c488 wrote open whole. Their scores are pinned in test_results.py."""

import json
from collections import Counter

import pytest

import reconbench as rb
from tests.compatibility.calls import RUN, model
from tests.dataset.helpers import contents
from tests.runner.server import serving


def whole_rows(path):
    lines = path.read_bytes().splitlines(keepends=True) if path.exists() else []
    return [json.loads(line) for line in lines if line.endswith(b"\n")]


def test_the_recipe_keeps_its_settings(here):
    then = json.loads((here / "data" / "manifest.json").read_bytes())["recipe"]
    now = rb.generate("again", seed=11, recipe="recipe.toml", jobs=1)["recipe"]
    assert {key: now[key] for key in then} == then


def test_regenerating_names_the_commit_that_can(here):
    with pytest.raises(rb.InputError, match="431156c"):
        rb.verify("data", regenerate=True, jobs=1)


def test_a_finished_run_resumes_without_a_request(here):
    before = contents(here / "run")["predictions.jsonl"]
    with serving(rb.load("data", "test"), model) as server:
        result = rb.run("data", base_url=server.url, out="run", **RUN)
    assert (server.calls, result["ok"], result["resumed"]) == ([], True, 20)
    assert contents(here / "run")["predictions.jsonl"] == before


def test_a_half_finished_run_asks_only_for_what_it_lacks(here):
    tasks, folder = rb.load("data", "test"), here / "half-run"
    stored = whole_rows(folder / "unfinished.jsonl") + whole_rows(folder / "predictions.jsonl")
    requests = {row["id"]: row["requests"] for row in stored}
    had = Counter({key: sum(not one.get("error") for one in requests[key]) for key in requests})
    assert {2, 3} <= set(had.values())

    with serving(tasks, model) as server:
        assert rb.run("data", base_url=server.url, out=folder, samples=3, **RUN)["ok"]
    assert [server.asked[at] for at in range(20)] == [3 - had[task["id"]] for task in tasks]
    resumed, whole = (rb.score("data", run, baseline=None) for run in (folder, "run"))
    assert resumed["metrics"]["skill"] == whole["metrics"]["skill"]


def test_a_run_with_a_reply_of_36_megabytes_opens(here):
    rows = whole_rows(path := here / "run" / "predictions.jsonl")
    # The release stored a reply twice in its row.
    rows[0]["output"] = rows[0]["requests"][0]["output"] = " " * 36 * 2**20 + rows[0]["output"]
    before = rb.score("data", "run", baseline=None)["metrics"]["skill"]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), "ascii")
    assert rb.score("data", "run", baseline=None)["metrics"]["skill"] == before


def test_a_run_is_audited_under_its_plan(here):
    report = rb.audit_runs("export-hf", ["run"], preregistration="plan.toml")
    assert (
        report["preregistration"]["sha256"]
        == (json.loads((here / "run" / "run.json").read_bytes())["preregistration_sha256"])
    )


def test_an_hf_export_loads_verifies_and_is_searched(here):
    assert rb.load("export-hf") == rb.load("data")
    report = rb.verify("export-hf", second_opinion="none", jobs=1)
    assert (report["problems"], report["agreed"]) == ([], 36)
    assert rb.measure_contamination("export-hf", jobs=1) == rb.measure_contamination("data", jobs=1)


def test_an_sft_export_is_searched(here):
    report = rb.measure_contamination("export-sft", "data", split="contrast", jobs=1)
    assert len(report["exact"]) == 4


@pytest.mark.parametrize("earlier", ["export-hf", "export-sft"])
def test_an_export_that_nothing_proves_unedited_is_left_alone(here, earlier):
    before = contents(here / earlier)
    with pytest.raises(rb.InputError, match=r"(README\.md|contrast\.jsonl): .*left alone"):
        rb.export_dataset("data", earlier, format="sft", jobs=1)
    assert contents(here / earlier) == before
