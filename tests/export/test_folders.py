import json
import shutil

import pytest
from click.testing import CliRunner

import reconbench
from reconbench import InputError, export_dataset, load
from reconbench.cli import main
from tests.dataset.helpers import files_limited_to


def run(*arguments):
    return CliRunner().invoke(main, ["export", "--jobs", "1", *map(str, arguments)])


def content(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_the_command_reports_prompt_lengths(tiny, tmp_path):
    assert "Tokens are estimated" in run(tiny, "--format", "hf", "--out", tmp_path).stdout
    printed = json.loads(run(tiny, "--format", "sft", "--out", tmp_path, "--json").stdout)
    assert printed == json.loads((tmp_path / "export.json").read_text("ascii"))
    assert printed["counts"] == {"train": 6, "validation": 2}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--rationale"], "are for --format sft"),
        (["--public"], "needs --push"),
        (["--format", "sft", "--split", "contrast"], "its splits are: train, validation, test"),
        (["--push", "a/b/c"], "not a repository name"),
    ],
)
def test_a_bad_option_exits_2_before_anything_is_written(tiny, tmp_path, arguments, message):
    result = run(tiny, "--out", tmp_path / "out", *arguments)
    assert (result.exit_code, message in result.stderr) == (2, True)
    assert not (tmp_path / "out").exists()


def test_other_peoples_files_and_the_dataset_are_left_alone(tiny, tmp_path):
    (tmp_path / "README.md").write_text("mine", encoding="utf-8")
    for out in (tmp_path, tiny, tiny.parent):
        before = content(out)
        with pytest.raises(InputError):
            export_dataset(tiny, out, jobs=1)
        assert content(out) == before


def test_a_new_export_drops_the_old_ones_files_and_keeps_the_users(tiny, tmp_path):
    export_dataset(tiny, tmp_path, format="sft", splits=["train", "test"], jobs=1)
    (tmp_path / "README.md").write_text("mine", encoding="utf-8")
    export_dataset(tiny, tmp_path, format="sft", splits=["train"], jobs=1)
    assert sorted(file.name for file in content(tmp_path)) == [
        ".reconbench.sha256",
        "README.md",
        "export.json",
        "train.jsonl",
    ]
    with pytest.raises(InputError, match=r"README\.md: this is not a file of an export"):
        export_dataset(tiny, tmp_path, format="hf", jobs=1)


def test_an_edited_shard_is_refused_and_the_old_export_stays(tiny, tmp_path):
    export_dataset(tiny, tmp_path / "out", jobs=1)
    before = content(tmp_path / "out")
    shard = shutil.copytree(tiny, tmp_path / "edited") / "test-00000.jsonl"
    shard.write_bytes(shard.read_bytes().replace(b"\n", b"\r\n"))
    assert export_dataset(shard.parent, tmp_path / "crlf", jobs=1)["counts"]["test"] == 4
    shard.write_bytes(shard.read_bytes().partition(b"\n")[2])
    with pytest.raises(InputError, match="differs from its manifest"):
        export_dataset(shard.parent, tmp_path / "out", jobs=1)
    assert content(tmp_path / "out") == before


@pytest.mark.parametrize(
    ("format", "added"),
    [
        ("hf", ["wire/notes.md", "wire/.hidden", "fields/test-00007.parquet", "extra/a/b.txt"]),
        ("sft", ["test.jsonl", "wire/notes.md"]),
        ("files", ["test/{id}/ledger.xlsx", "test/{id}/statements/002.sta", "test/a/ledger.csv"]),
    ],
)
def test_exporting_again_keeps_every_file_that_the_user_added(tiny, tmp_path, format, added):
    export_dataset(tiny, tmp_path, format=format, jobs=1)
    task_id = load(tiny, "test")[0]["id"]
    own = [tmp_path / name.format(id=task_id) for name in added]
    for file in own:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(b"mine")
    before = content(tmp_path)
    export_dataset(tiny, tmp_path, format=format, jobs=1)
    assert content(tmp_path) == before
    export_dataset(tiny, tmp_path, format="sft", splits=["train"], jobs=1)
    ours = (tmp_path / name for name in ("train.jsonl", "export.json", ".reconbench.sha256"))
    assert set(content(tmp_path)) == {*own, *ours}


@pytest.mark.parametrize(
    ("format", "name"),
    [
        *(("hf", name) for name in ("README.md", "croissant.json", "wire/test-00000.parquet")),
        *(("files", name) for name in ("test/*/ledger.*", "answers.jsonl", "export.json")),
        *((format, "train.jsonl") for format in ("sft", "prompt-completion", "grpo")),
    ],
)
def test_a_file_that_the_user_edited_is_neither_replaced_nor_deleted(tiny, tmp_path, format, name):
    export_dataset(tiny, tmp_path, format=format, jobs=1)
    with (edited := min(tmp_path.glob(name))).open("ab") as file:
        file.write(b"\n")
    before = content(tmp_path)
    for options in (["--format", format], ["--format", "sft", "--split", "test"]):
        result = run(tiny, "--out", tmp_path, *options)
        assert (result.exit_code, str(edited) in result.stderr) == (2, True)
    assert content(tmp_path) == before


def test_answers_that_were_cut_are_not_scored_as_the_whole(tiny, tmp_path):
    reconbench.export_dataset(tiny, tmp_path, format="files", jobs=1)
    given = {reconbench.load(tiny, "test")[0]["id"]: "MATCH"}
    assert reconbench.score(tmp_path, given, baseline=None)["metrics"]["accuracy"]["n"] == 4
    answers = tmp_path / "answers.jsonl"
    answers.write_bytes(b"".join(answers.read_bytes().splitlines(keepends=True)[:-1]))
    with pytest.raises(reconbench.InputError, match="cut or edited"):
        reconbench.score(tmp_path, given, baseline=None)
    assert reconbench.score(answers, given, baseline=None)["metrics"]["accuracy"]["n"] == 3


def test_a_report_goes_with_the_tasks_that_it_is_about(tiny, tmp_path):
    out, other = tmp_path / "out", tmp_path / "other"
    reconbench.generate(
        other, seed=4, sizes={"train": 1, "validation": 0, "test": 0, "contrast": 0}
    )
    reconbench.export_dataset(tiny, out, jobs=1)
    CliRunner().invoke(main, ["verify", str(out), "--jobs=1", f"--out={out}/verification.json"])
    (out / "contamination.json").write_text('{"mine": 1}', "utf-8")
    for dataset, stays in ((tiny, True), (other, False)):
        reconbench.export_dataset(dataset, out, jobs=1)
        assert (out / "verification.json").exists() == stays
        assert (out / "contamination.json").exists()


@pytest.mark.posix
@pytest.mark.parametrize(
    ("format", "name"),
    [("hf", "wire/train-00000.parquet"), ("sft", "train.jsonl"), ("files", "train")],
)
def test_a_full_disk_names_the_file_and_leaves_the_old_export(tiny, tmp_path, format, name):
    export_dataset(tiny, tmp_path, format="sft", jobs=1)
    before = content(tmp_path)
    with files_limited_to(100):
        result = run(tiny, "--out", tmp_path, "--format", format)
    assert (result.exit_code, str(tmp_path / name) in result.stderr) == (2, True)
    assert content(tmp_path) == before
