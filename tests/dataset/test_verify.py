import json
import re
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import reconbench
from reconbench.dataset import shard_checks, verification
from reconbench.verifier import read_fields
from reconbench.verifier.pairs.fields import signature
from tests.dataset.helpers import cli, edit_manifest, rehash, rows_of, write_shard

TEST, CONTRAST = "test-00000.jsonl", "contrast-00000.jsonl"


def problems(path, **options):
    """(check, task id) of each problem."""
    report = reconbench.verify(path, jobs=1, **{"second_opinion": "none"} | options)
    assert report["ok"] == (not report["problems"])
    return {(problem["check"], problem["id"]) for problem in report["problems"]}


def assert_fails_naming(path, task_id):
    result = cli("verify", path, "--jobs", 1, "--second-opinion", "none")
    assert result.exit_code == 1
    assert f"task {task_id}" in result.stdout


def rederived(task):
    fields = read_fields(task["ledger"], task["statement"])
    return task | {"fields": fields, "signature": signature(fields)}


def first_task(**columns):
    tasks = reconbench.tasks(7, "test")
    return next(task for task in tasks if all(task[key] == columns[key] for key in columns))


def with_larger_amount(task):
    return task | {"ledger": re.sub(r"(:32A:\d{6}[A-Z]{3})", r"\g<1>9", task["ledger"])}


def with_ledger_field(task, **changes):
    return task | {"fields": task["fields"] | {"ledger": task["fields"]["ledger"] | changes}}


EDITS = {
    "label": (lambda task: task | {"label": "DUPLICATE"}, "label"),
    "unknown label": (lambda task: task | {"label": "FINE"}, "label"),
    "faults": (lambda task: task | {"faults": ["DUPLICATE"]}, "faults"),
    "amount in the text": (with_larger_amount, "label"),
    "amount in text and fields": (lambda task: rederived(with_larger_amount(task)), "label"),
    "amount in the fields": (lambda task: with_ledger_field(task, amount="1.00"), "fields"),
    "broken fields": (lambda task: task | {"fields": {"ledger": {}, "entries": [{}]}}, "fields"),
    "signature": (lambda task: task | {"signature": "0" * 64}, "signature"),
    "format": (lambda task: task | {"ledger_format": "MT202"}, "format"),
    "statement removed": (lambda task: task | {"statement": None}, "format"),
    "unreadable text": (lambda task: task | {"statement": "<Document>"}, "message"),
    "invalid message": (
        lambda t: t | {"ledger": t["ledger"].replace(":71A:", ":71A:X")},
        "message",
    ),
    "split": (lambda task: task | {"split": "dev"}, "split"),
    "twin": (lambda task: task | {"twin": "another"}, "twin"),
}


def test_a_sound_dataset_verifies_and_its_report_names_no_path(tiny, tmp_path):
    result = cli("verify", tiny, "--json", "--jobs", 2, "--out", tmp_path / "report.json")
    report = json.loads(result.stdout)
    assert result.exit_code == 0
    assert (report["tasks"], report["agreed"], report["shards_matched"]) == (50, 50, 3)
    assert sum(report["labels"]["test"].values()) == 30
    assert 0 < report["second_opinions"] < report["messages_validated"]
    assert json.loads((tmp_path / "report.json").read_bytes()) == report
    assert tiny.parent.name not in result.stdout


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_is_found_from_the_row_alone(tmp_path, name):
    edit, check = EDITS[name]
    task = first_task(ledger_format="MT103", label="MATCH")
    write_shard(file := tmp_path / "rows.jsonl", [task])
    assert problems(file) == set()
    write_shard(file, [edit(task)])
    assert (check, task["id"]) in problems(file)
    assert_fails_naming(file, task["id"])


def test_the_label_is_recomputed_from_the_stored_fields_too(tmp_path):
    task = first_task(ledger_format="MT103", label="MATCH")
    write_shard(file := tmp_path / "rows.jsonl", [with_ledger_field(task, amount="1.00")])
    details = [problem["detail"] for problem in reconbench.verify(file)["problems"]]
    assert details[0].startswith("fields.ledger.amount is '1.00', and the text gives '-")
    assert details[1] == "the label is MATCH, and the stored fields give AMOUNT_MISMATCH"


SHARD_EDITS = {
    "label": lambda rows, row: [row | {"label": "FINE"} if r is row else r for r in rows],
    "consistent": lambda rows, row: [
        row | {"difficulty": 0.12345} if r is row else r for r in rows
    ],
    "id": lambda rows, row: [row | {"id": "renamed"} if r is row else r for r in rows],
    "deleted": lambda rows, row: [r for r in rows if r is not row],
    "cut short": lambda rows, row: rows[: rows.index(row)],
    "emptied": lambda rows, row: [],
    "repeated": lambda rows, row: [*rows, row],
    "moved": lambda rows, row: [row, *(r for r in rows if r is not row)],
}


@pytest.mark.parametrize("name", SHARD_EDITS)
def test_an_edit_of_a_shard_names_the_task_and_no_other(copy, name):
    rows = rows_of(copy / TEST)
    write_shard(copy / TEST, SHARD_EDITS[name](rows, rows[17]))
    assert_fails_naming(copy, rows[17]["id"])
    if name != "emptied":
        assert {row["id"] for row in rows[:17]}.isdisjoint(id for _, id in problems(copy))


def test_a_row_cut_in_half_is_an_edit_in_a_shard_and_bad_input_alone(copy):
    last = rows_of(copy / TEST)[-1]
    (copy / TEST).write_bytes((copy / TEST).read_bytes()[:-500])
    assert_fails_naming(copy, last["id"])
    alone = cli("verify", copy / TEST)
    assert alone.exit_code == 2
    assert f"{copy / TEST}, line 30: not valid JSON" in alone.stderr


def test_other_line_ends_fail_the_hash_and_blame_no_task(copy):
    (copy / TEST).write_bytes((copy / TEST).read_bytes().replace(b"\n", b"\r\n"))
    assert problems(copy) == {("hash", None)}
    assert problems(copy / TEST) == set()


def test_a_missing_shard_is_named(copy):
    first = rows_of(copy / TEST)[0]
    (copy / TEST).unlink()
    assert problems(copy) == {("shard", first["id"])}


def test_an_extra_shard_is_named_with_the_ids_that_it_repeats(copy):
    row = rows_of(copy / TEST)[4]
    write_shard(copy / "train-00001.jsonl", [row])
    assert problems(copy) == {(check, row["id"]) for check in ("shard", "split", "id")}


def test_a_mended_hash_hides_a_consistent_edit_only_until_regenerating(copy):
    rows = rows_of(copy / TEST)
    write_shard(copy / TEST, SHARD_EDITS["consistent"](rows, rows[17]))
    rehash(copy)
    assert problems(copy) == set()
    assert problems(copy, regenerate=True) == {("edit", rows[17]["id"]), ("manifest", None)}


@pytest.mark.parametrize(
    ("changes", "check"),
    [({"seed": 8}, "manifest"), ({"counts": {"test": 30}}, "count"), ({"redraws": 9}, "redraws")],
    ids=str,
)
def test_an_edit_of_the_manifest_fails(copy, changes, check):
    edit_manifest(copy, **changes)
    assert (check, None) in problems(copy)


def test_twins_must_name_each_other(copy, tmp_path):
    edit_manifest(copy, generator_version=999)
    rows = rows_of(copy / CONTRAST)
    write_shard(copy / CONTRAST, rows[1:])
    assert ("twin", rows[1]["id"]) in problems(copy)
    assert problems(copy / CONTRAST) == set()  # A selection of rows may leave a twin out.

    write_shard(file := tmp_path / "rows.jsonl", [rows[0] | {"twin": rows[2]["id"]}, *rows[1:]])
    assert problems(file) == {("twin", rows[0]["id"]), ("twin", rows[1]["id"])}
    a, b = [row for row in rows if row["label"] == "MATCH"][:2]
    write_shard(file, [a | {"twin": b["id"]}, b | {"twin": a["id"]}])
    assert problems(file) == {("twin", a["id"]), ("twin", b["id"])}


def test_ids_are_compared_after_they_spill_to_disk(copy, monkeypatch):
    monkeypatch.setattr(verification, "_HELD", 5)
    assert problems(copy) == set()
    row = rows_of(copy / "train-00000.jsonl")[2]
    write_shard(copy / "train-00001.jsonl", [row])
    assert ("id", row["id"]) in problems(copy)


def test_problems_past_the_limit_are_counted(copy, monkeypatch):
    monkeypatch.setattr(shard_checks, "MAX_LISTED", 5)
    write_shard(copy / TEST, [row | {"signature": ""} for row in rows_of(copy / TEST)])
    report = reconbench.verify(copy / TEST, second_opinion="none")
    assert (report["problem_count"], len(report["problems"])) == (30, 5)


def test_official_schemas_are_applied_when_given(tiny, shared, tmp_path):
    assert problems(tiny, xsd_dir=shared / "iso20022-xsd") == set()
    for schema in (shared / "iso20022-xsd").glob("*.xsd"):
        stricter = schema.read_bytes().replace(b'name="GrpHdr"', b'name="Other"')
        (tmp_path / schema.name).write_bytes(stricter)
    assert {check for check, _ in problems(tiny, xsd_dir=tmp_path)} == {"message"}


@pytest.mark.parametrize(
    "options", [["--xsd-dir", "nowhere"], ["--out", "manifest.json"], ["--jobs", "0"]], ids=str
)
def test_a_bad_option_is_exit_2(copy, monkeypatch, options):
    monkeypatch.chdir(copy)
    assert cli("verify", ".", *options).exit_code == 2


def test_what_is_no_dataset_is_exit_2(tmp_path):
    (tmp_path / "empty.jsonl").touch()
    for name, cause in (("", "no manifest"), ("none", "no such"), ("empty.jsonl", "no tasks")):
        result = cli("verify", tmp_path / name)
        assert (result.exit_code, cause in result.stderr) == (2, True)


@pytest.fixture(scope="module")
def export(tiny, tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    reconbench.export_dataset(tiny, folder, jobs=1)
    return folder


def test_an_export_verifies_whole_or_in_part(export, tiny, tmp_path):
    report = reconbench.verify(export, jobs=1, second_opinion="none")
    assert (report["ok"], report["notes"]) == (True, [])
    assert (report["tasks"], report["shards_matched"]) == (50, 6)
    assert problems(export / "wire" / "test-00000.parquet") == set()
    shutil.copytree(export, tmp_path / "part", ignore=shutil.ignore_patterns("wire"))
    assert problems(tmp_path / "part") == set()
    assert reconbench.load(tmp_path / "part") == reconbench.load(tiny)


@pytest.mark.parametrize("view", ["wire", "fields"])
@pytest.mark.parametrize("column", ["label", "messages"])
def test_an_edit_of_an_export_names_the_task(export, tmp_path, view, column):
    file = shutil.copytree(export, tmp_path / "copy") / view / "test-00000.parquet"
    rows = pq.read_table(file).to_pylist()
    rows[9][column] = next(row[column] for row in rows if row[column] != rows[9][column])
    pq.write_table(pa.Table.from_pylist(rows), file)
    assert_fails_naming(tmp_path / "copy", rows[9]["id"])


def test_tasks_in_memory_are_verified_and_left_as_they_were():
    tasks = list(reconbench.tasks(7, "contrast")[:6])
    assert problems(iter(tasks)) == set()
    tasks[3] |= {"signature": "0" * 64, "policy": json.dumps(tasks[3]["policy"])}
    assert problems(tasks) == {("signature", tasks[3]["id"])}
    assert isinstance(tasks[3]["policy"], str)


@pytest.mark.parametrize(
    "call, cause",
    [
        (lambda: reconbench.verify(None, jobs=1), "a path or a list of tasks, not NoneType"),
        (lambda: reconbench.verify({"id": "a"}), "a path or a list of tasks, not dict"),
        (lambda: reconbench.verify([]), "holds no tasks"),
        (lambda: reconbench.score([{"id": "a", "label": "MATCH"}], None), "predictions must be"),
        (lambda: reconbench.score([{"id": "a", "label": "MATCH"}], {}, costs=[1]), "costs must be"),
    ],
)
def test_an_argument_of_the_wrong_kind_is_named(call, cause):
    with pytest.raises(reconbench.InputError, match=cause):
        call()
