"""A secret seed, the hash that commits to it, and an export without answers."""

import hashlib
import itertools
import json
import shutil
from contextlib import suppress
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import reconbench
from tests.dataset.helpers import cli, contents, only, size_options
from tests.runner.server import completion, serving

SIZES = only(test=6, train=2)


@pytest.fixture(scope="module", params=["pair", "period"])
def sealed(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sealed")
    recipe = {"kind": "period", "items": [20, 30]} if request.param == "period" else "default"
    reconbench.generate(folder / "data", secret=folder / "secret", recipe=recipe, sizes=SIZES)
    reconbench.export_dataset(folder / "data", folder / "public", answers=False, jobs=1)
    return folder


def test_nothing_shows_the_secret_and_the_manifest_commits_to_it(sealed, tmp_path):
    secret, data = sealed / "secret", sealed / "data"
    digits = secret.read_text("ascii").strip()
    printed = cli("verify", data, "--secret", secret, "--regenerate", "--json")
    assert (printed.exit_code, json.loads(printed.stdout)["notes"]) == (0, [])
    audit = cli("audit", data, "--out", tmp_path / "audit")
    written = [*contents(data).values(), *contents(sealed / "public").values()]
    written += [*contents(tmp_path).values(), printed.stdout_bytes, audit.stdout_bytes]
    for shown in (digits[:20], str(int("1" + digits, 16))[:20]):
        assert not any(shown.encode() in text for text in written)
    commitment = hashlib.sha256(secret.read_bytes()).hexdigest()
    manifest = json.loads((data / "manifest.json").read_bytes())
    assert (manifest["seed"], manifest["secret_sha256"]) == (None, commitment)
    assert commitment in (sealed / "public" / "README.md").read_text("utf-8")


def test_the_same_secret_gives_the_same_bytes_and_another_is_found_out(tmp_path):
    for name, secret in (("a", "one"), ("b", "one"), ("c", "two")):
        options = ("--secret", tmp_path / secret, "--out", tmp_path / name, *size_options(SIZES))
        assert cli("generate", *options).exit_code == 0
    assert contents(tmp_path / "a") == contents(tmp_path / "b") != contents(tmp_path / "c")
    assert cli("verify", tmp_path / "a", "--secret", tmp_path / "two").exit_code == 1
    assert cli("verify", tmp_path / "a", "--regenerate").exit_code == 2
    assert "is a secret" in reconbench.verify(tmp_path / "a")["notes"][0]


@pytest.mark.parametrize("text", ["7", "hunter2" * 9, "0" * 64, ""])
def test_a_secret_that_could_be_guessed_is_refused_and_kept(tmp_path, text):
    (secret := tmp_path / "secret").write_text(text, "ascii")
    with pytest.raises(reconbench.InputError, match="random hexadecimal digits"):
        reconbench.generate(tmp_path / "data", secret=secret, sizes=SIZES)
    assert contents(tmp_path) == {"secret": text.encode()}


def test_a_secret_is_not_put_beside_the_tasks_or_given_with_a_seed(tmp_path):
    for options in ({"secret": tmp_path / "data" / "s"}, {"secret": tmp_path / "s", "seed": 7}):
        with pytest.raises(reconbench.InputError, match=r"outside the dataset|not both"):
            reconbench.generate(tmp_path / "data", sizes=SIZES, **options)
    assert not contents(tmp_path)


def test_an_export_without_answers_is_run_by_others_and_scored_by_the_owner(sealed, tmp_path):
    public, whole = sealed / "public", reconbench.load(sealed / "data", "test")
    for file in public.rglob("*.parquet"):
        assert not {"label", "faults", "twin", "answer"} & set(pq.read_schema(file).names)
    assert "The answer:" not in (public / "README.md").read_text("utf-8")
    assert all(
        a.items() < b.items() for a, b in zip(reconbench.load(public, "test"), whole, strict=True)
    )

    def right(call):
        task = whole[call.index]
        return completion(json.dumps(task.get("answer") or {"label": task["label"]}))

    with serving(whole, right) as server:
        reconbench.run(public, model="m", base_url=server.url, out=tmp_path)
    scored = reconbench.score(sealed / "data", tmp_path, baseline=None)
    assert scored["metrics"]["operational_cost"]["value"] == 0
    for arguments in (("score", public, tmp_path), ("verify", public)):
        refused = cli(*arguments)
        assert (refused.exit_code, "holds no answers" in refused.stderr) == (2, True)


def test_plain_files_go_without_answers_too(sealed, tmp_path):
    for answers in (True, False, False):
        reconbench.export_dataset(
            sealed / "data", tmp_path, format="files", answers=answers, jobs=1
        )
    assert not (tmp_path / "answers.jsonl").exists()
    assert not any(b"MATCH" in text or b"groups" in text for text in contents(tmp_path).values())


def test_the_card_describes_only_what_is_there(tmp_path):
    recipe = {"exception_rate": 0.05, "sizes": {"test": 90}}
    reconbench.generate(tmp_path / "data", seed=1, recipe=recipe)
    reconbench.export_dataset(tmp_path / "data", tmp_path / "out", jobs=1)
    card = (tmp_path / "out" / "README.md").read_text("utf-8")
    tasks = reconbench.load(tmp_path / "data")
    share = sum(task["label"] != "MATCH" for task in tasks) / 90
    assert f"- {share:.0%} of these tasks are exceptions" in card
    assert "holds twins" not in card and "Train shares" not in card
    assert any(task["ledger"].replace("\r", "").strip() in card for task in tasks)
    assert "pip install" in card and "@misc{reconbench" in card


def test_an_export_without_answers_does_not_count_them_either(sealed):
    card = (sealed / "public" / "README.md").read_text("utf-8")
    composition = card.split("## Composition")[1].split("## Rules")[0]
    assert "Statement format" in composition
    assert "MATCH" not in composition + card.split("## Prompt lengths")[1]
    assert "% of these tasks" not in card
    record = json.loads((sealed / "public" / "export.json").read_bytes())
    assert (record["baselines"], record["contamination"]["surface"]) == (None, None)


def test_only_its_own_secret_replaces_a_sealed_dataset(sealed, tmp_path):
    data = shutil.copytree(sealed / "data", tmp_path / "data")
    for origin in ({"secret": tmp_path / "mistyped"}, {"seed": 7}):
        with pytest.raises(reconbench.InputError, match="sealed with another secret"):
            reconbench.generate(data, sizes=only(test=1), **origin)
    assert contents(data) == contents(sealed / "data")
    assert reconbench.generate(data, secret=sealed / "secret", sizes=only(test=1))["ok"]


def test_withholding_the_answers_of_a_public_seed_is_warned_of(tiny, tmp_path):
    done = cli("export", tiny, "--no-answers", "--format", "files", "--out", tmp_path, "--jobs", 1)
    assert "anyone can regenerate the answers" in done.stderr
    with pytest.raises(reconbench.InputError, match="holds no answers"):
        reconbench.score(tmp_path, {})


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize("renames", [2, 3, 4, 6])
def test_answers_do_not_come_back_after_a_kill(tiny, tmp_path, monkeypatch, in_place, renames):
    out, rename, count = tmp_path / "out", Path.rename, itertools.count()
    reconbench.export_dataset(tiny, out, format="files", jobs=1)
    (out / "notes").write_bytes(b"mine")
    monkeypatch.chdir(out if in_place else tmp_path)

    def dying(path, target):
        if next(count) == renames:
            raise KeyboardInterrupt
        return rename(path, target)

    with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
        patch.setattr(Path, "rename", dying)
        reconbench.export_dataset(tiny, out, format="files", answers=False, jobs=1)
    reconbench.export_dataset(tiny, out, format="files", answers=False, jobs=1)
    left = {entry.name for entry in out.iterdir()}
    assert left - {".reconbench.sha256"} == {
        "export.json",
        "notes",
        "tasks.jsonl",
        "test",
        "train",
        "validation",
    }


@pytest.mark.parametrize("given", ["12345", "0x1F3A9", "9c2e" * 16])
def test_a_secret_given_in_place_of_its_file_is_refused_unquoted(tmp_path, monkeypatch, given):
    monkeypatch.chdir(tmp_path)
    result = cli("generate", "--secret", given, "--out", "data", *size_options(only(test=1)))
    assert result.exit_code == 2 and "name of a file" in result.stderr
    assert given not in result.output and not list(tmp_path.iterdir())


def test_generate_says_when_it_makes_the_secret(tmp_path):
    options = ("--secret", tmp_path / "words", "--out", tmp_path / "data")
    said = [cli("generate", *options, *size_options(only(test=1))).stdout for _ in range(2)]
    assert ["a new random secret" in text for text in said] == [True, False]
