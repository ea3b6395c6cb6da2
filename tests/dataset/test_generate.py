import json

import pytest

import reconbench
from tests.dataset.helpers import cli, contents, only, size_options

FEW = size_options(only(test=4))


def test_generate_prints_one_json_object_and_leaves_only_the_dataset(tmp_path):
    out = tmp_path / "new" / "folder"
    result = cli("generate", "--seed", 3, "--out", out, *FEW, "--json")
    printed, files = json.loads(result.stdout), contents(out)
    assert result.exit_code == 0
    assert sorted(path.name for path in out.iterdir()) == [
        ".reconbench.sha256",
        "manifest.json",
        "test-00000.jsonl",
    ]
    assert printed == {"ok": True, "tasks": 4, "resumed": 0, **json.loads(files["manifest.json"])}
    assert (printed["seed"], printed["counts"]) == (3, {"test": 4})


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--seed", "-1"], "from 0 to"),
        (["--size", "test"], "not SPLIT=N"),
        (["--size", "test=many"], "not SPLIT=N"),
        (["--size", "dev=5"], "dev"),
        (["--size", "test=-5"], "-5"),
        (["--size", "contrast=3"], "contrast"),
        (["--size", "test=0"], "size"),
        (["--difficulty", "1.5"], "1.5"),
        (["--difficulty", "nan"], "difficulty"),
        (["--jobs", "0"], "--jobs"),
        (["--recipe", "nowhere.toml"], "nowhere.toml"),
    ],
    ids=str,
)
def test_a_bad_option_is_exit_2_and_writes_nothing(tmp_path, options, cause):
    result = cli("generate", "--seed", 7, "--out", tmp_path / "out", *FEW, *options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "files",
    [
        {"thesis.tex": b"mine"},
        {"manifest.json": b'{"name": "a web app"}'},
        {"manifest.json": b"<xml/>"},
        {"manifest.json": b'{"format_version": 99}'},
        {"test-00000.jsonl": b'{"text": "my own data"}\n'},
    ],
    ids=str,
)
def test_a_foreign_folder_is_left_alone(tmp_path, files):
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    result = cli("generate", "--seed", 7, "--out", tmp_path, *FEW)
    assert result.exit_code == 2
    assert "left alone" in result.stderr
    assert contents(tmp_path) == files


def test_a_file_is_not_taken_for_a_folder(tmp_path):
    (out := tmp_path / "out").write_bytes(b"mine")
    for target in (out, out / "below"):
        assert cli("generate", "--seed", 7, "--out", target, *FEW).exit_code == 2
    assert out.read_bytes() == b"mine"


def test_a_new_dataset_replaces_the_old_shards_and_keeps_other_files(copy, tmp_path):
    (copy / "notes.md").write_bytes(b"mine")
    for out in (copy, tmp_path / "fresh"):
        reconbench.generate(out, seed=8, sizes=only(validation=4), jobs=1)
    assert contents(copy) == contents(tmp_path / "fresh") | {"notes.md": b"mine"}


@pytest.mark.parametrize("has_checksums", [True, False])
@pytest.mark.parametrize("name", ["manifest.json", "test-00000.jsonl"])
def test_an_edited_file_is_not_generated_over(copy, name, has_checksums):
    if not has_checksums:
        (copy / ".reconbench.sha256").unlink()
    (copy / name).write_bytes((copy / name).read_bytes().replace(b"{", b'{"note": 1, ', 1))
    before = contents(copy)
    with pytest.raises(reconbench.InputError, match=f"{name}.*left alone"):
        reconbench.generate(copy, seed=8, sizes=only(test=2), jobs=1)
    assert {name: data for name, data in contents(copy).items() if ".unf" not in name} == before


def test_a_file_named_like_a_shard_is_not_ours_to_remove(copy):
    (copy / "train-00007.jsonl").write_bytes(b"mine")
    before = contents(copy)
    with pytest.raises(reconbench.InputError, match="not in the folder's manifest"):
        reconbench.generate(copy, seed=8, sizes=only(test=4), jobs=1)
    assert contents(copy) == before


def test_a_fresh_clone_gets_its_shards_and_a_stale_manifest_is_rewritten(copy, tiny):
    for shard in copy.glob("*.jsonl"):
        shard.unlink()
    (copy / ".reconbench.sha256").unlink()
    manifest = copy / "manifest.json"
    manifest.write_bytes(manifest.read_bytes().replace(b'"sha256": "', b'"sha256": "0'))
    (copy / "verification.json").write_bytes(b"{}")
    reconbench.generate(copy, seed=7, sizes=only(train=10, test=30, contrast=10), jobs=1)
    assert contents(copy) == contents(tiny) | {"verification.json": b"{}"}


def test_progress_counts_tasks(small_shards, tmp_path):
    calls = []
    reconbench.generate(
        tmp_path, seed=7, sizes=only(test=25), jobs=1, progress=lambda *call: calls.append(call)
    )
    assert calls == [(0, 25), (10, 25), (20, 25), (25, 25)]
