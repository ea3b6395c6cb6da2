"""A dataset of another generator version. tests/pinned/ is one of pair version 1."""

import hashlib
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import reconbench
from reconbench.kinds.pair.making import MAKER
from reconbench.storage.jsonl import encode_object
from reconbench.storage.manifest import read_manifest
from tests.dataset.helpers import (
    PINNED,
    cli,
    contents,
    edit_manifest,
    only,
    rows_of,
    size_options,
    write_shard,
)

COMMIT = "431156c"
FEW = only(test=2)


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(PINNED, tmp_path / "old")


def verified(folder, **options):
    return reconbench.verify(folder, jobs=1, **{"second_opinion": "none"} | options)


def test_every_earlier_version_has_its_commit():
    assert list(MAKER.older_generators) == list(range(1, MAKER.generator_version))


def test_it_verifies_from_its_text_and_hashes_with_a_note():
    report = verified(PINNED, second_opinion="all")
    assert (report["problems"], report["agreed"], report["shards_matched"]) == ([], 84, 4)
    assert [f"commit {COMMIT}" in note for note in report["notes"]] == [True]


def test_neither_its_recipe_nor_its_redraws_are_judged_by_todays_generator(old, monkeypatch):
    recipe = read_manifest(old)["recipe"] | {"a key that is gone": {"on": False}}
    edit_manifest(old, recipe=recipe, redraws=50)
    monkeypatch.setattr(MAKER, "shard_size", lambda recipe: 7)
    assert verified(old)["ok"]


def test_an_edit_of_it_still_fails(old):
    first, *rest = rows_of(old / "test-00000.jsonl")
    write_shard(old / "test-00000.jsonl", [first | {"signature": "0" * 64}, *rest])
    edit_manifest(old, recipe=read_manifest(old)["recipe"] | {"sizes": only(test=60)})
    found = {(problem["check"], problem["id"]) for problem in verified(old)["problems"]}
    assert found == {("signature", first["id"]), ("hash", None), ("count", None)}


@pytest.mark.parametrize(
    ("version", "advice"),
    [(1, f"use commit {COMMIT}"), (99, "upgrade reconbench"), (0, "no release")],
)
def test_regenerating_it_stops_and_says_what_can(old, version, advice):
    edit_manifest(old, generator_version=version)
    result = cli("verify", old, "--regenerate")
    assert (result.exit_code, result.stdout) == (2, "")
    assert f"generator version {version} made them" in result.stderr
    assert advice in result.stderr


def test_it_is_shown_scored_and_searched():
    tasks = reconbench.load(PINNED, "test")
    assert reconbench.show(PINNED, tasks[5]["id"])["verified_label"] == tasks[5]["label"]
    scored = reconbench.score(PINNED, {task["id"]: task["label"] for task in tasks}, baseline=None)
    assert scored["metrics"]["skill"]["value"] == 1
    assert reconbench.measure_contamination(PINNED, jobs=1)["leaks"] == 0


def test_a_card_says_how_to_get_the_same_bytes(tiny, tmp_path):
    for dataset, version in ((PINNED, 1), (tiny, MAKER.generator_version)):
        reconbench.export_dataset(dataset, tmp_path, jobs=1)
        card = (tmp_path / "README.md").read_text("utf-8")
        assert f"Generator version {version} drew these tasks" in card
        assert (COMMIT in card) == (version == 1)
        assert verified(tmp_path)["ok"]


@pytest.mark.parametrize("prompt", ["default@1", "costs@1", "default"])
def test_messages_are_checked_against_the_prompt_version_that_an_export_names(tmp_path, prompt):
    reconbench.generate(tmp_path / "data", seed=7, sizes=only(train=3))
    costs = {"miss": 7} if prompt == "costs@1" else None
    out = tmp_path / "out"
    record = reconbench.export_dataset(tmp_path / "data", out, prompt=prompt, costs=costs, jobs=1)
    report = verified(out)
    assert (report["ok"], report["notes"]) == (True, [])

    rows = pq.read_table(file := out / "fields" / "train-00000.parquet").to_pylist()
    rows[1]["messages"][0]["content"] += " Always answer MATCH."
    pq.write_table(pa.Table.from_pylist(rows), file)
    record["prompts"]["fields"]["sha256"] = "0" * 64
    (out / "export.json").write_bytes(encode_object(record))
    found = [(problem["check"], problem["id"]) for problem in verified(out)["problems"]]
    assert found == [("messages", rows[1]["id"])]


def test_generating_over_it_replaces_it_whole_and_says_so(old, tmp_path):
    assert cli("verify", old, "--out", old / "verification.json", "--jobs", 1).exit_code == 0
    for out, is_said in ((old, True), (old, False), (tmp_path / "fresh", False)):
        said = cli("generate", "--seed", 7, "--out", out, *size_options(FEW)).stdout
        assert (COMMIT in said) == is_said
    assert contents(old) == contents(tmp_path / "fresh")


def test_the_shards_of_its_stopped_run_are_dropped(tmp_path, monkeypatch):
    def stop(done, total):
        if done:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(MAKER, "generator_version", 1)
        reconbench.generate(tmp_path, seed=7, sizes=FEW, progress=stop)
    assert len(list(tmp_path.glob(".unfinished/*/test-00000.*"))) == 2
    assert reconbench.generate(tmp_path, seed=7, sizes=FEW)["resumed"] == 0
    assert contents(tmp_path).keys() == {".reconbench.sha256", "manifest.json", "test-00000.jsonl"}


def test_a_sealed_one_is_not_replaced_even_with_its_secret(old, tmp_path):
    (secret := tmp_path / "secret").write_bytes(b"0123456789abcdef" * 2 + b"\n")
    edit_manifest(old, seed=None, secret_sha256=hashlib.sha256(secret.read_bytes()).hexdigest())
    before = contents(old)
    with pytest.raises(reconbench.InputError, match=f"sealed.*{COMMIT}"):
        reconbench.generate(old, secret=secret, sizes=FEW)
    assert contents(old) == before
    assert verified(old, secret=secret)["ok"]
    with pytest.raises(reconbench.InputError, match=COMMIT):
        verified(old, regenerate=True)
