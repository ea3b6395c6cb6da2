import gzip
import hashlib
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from reconbench.errors import InputError
from reconbench.storage.manifest import read_manifest
from reconbench.storage.rows import encode_task
from reconbench.storage.tasks import read_tasks, split_sha256, task_files
from tests.storage.rows import make_row, write_rows

ROWS = [make_row(number) for number in range(3)]
TEXT = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)
MANIFEST = {
    "format_version": 1,
    "generator_version": 1,
    "seed": 7,
    "recipe": {},
    "counts": {"test": 3},
    "redraws": 0,
    "shards": [{"name": "test-00000.jsonl", "split": "test", "tasks": 3, "sha256": "0"}],
}


def write_parquet(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    as_text = [row | {key: json.dumps(row[key]) for key in ("policy", "fields")} for row in rows]
    pq.write_table(pa.Table.from_pylist([row | {"messages": "x"} for row in as_text]), path)
    return path


@pytest.mark.parametrize(
    "data",
    [
        pytest.param(TEXT.encode(), id="plain"),
        pytest.param(TEXT.encode("utf-8-sig"), id="bom"),
        pytest.param(TEXT.replace("\n", "\n\ufeff").encode(), id="joined-boms"),
        pytest.param(TEXT.encode("utf-16"), id="utf-16"),
        pytest.param(TEXT.replace("\n", "\r\n").encode(), id="crlf"),
        pytest.param(TEXT.replace("\n", "\r").encode(), id="cr"),
        pytest.param(("\n" + TEXT.replace("\n", " \n\t\n")).encode(), id="blank-lines"),
        pytest.param(TEXT.rstrip("\n").encode(), id="no-last-newline"),
        pytest.param(gzip.compress(TEXT.encode(), mtime=0), id="gzip"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, data):
    (path := tmp_path / "rows.jsonl").write_bytes(data)
    assert list(read_tasks(path)) == ROWS


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"id": "a", "label": ', "not valid JSON"),
        (b"[1, 2]", "one JSON object, not a list"),
        (b"[", "not JSON Lines"),
        (b'{"id": "M\xfcller"}', "not UTF-8 (byte 0xfc)"),
        (b"[" * 100_000, "nested too deeply"),
        (b'{"id": ' + b"9" * 5000 + b"}", "too many digits"),
        (b'{"label": "MATCH"}', "`id` is missing"),
        (b'{"id": "a"}', "`split` of task a is missing"),
        ({"label": "MATHC"}, "`label` of task task-0 is 'MATHC'"),
        ({"label": ["MATCH"]}, "`label` of task task-0 is ['MATCH']"),
        ({"ledger": None}, "`ledger` of task task-0 is null"),
        ({"ledger": 5}, "must be text, not a number"),
        ({"statement": "\ud800"}, "half of a surrogate pair"),
        ({"difficulty": float("nan")}, "from 0 to 1, not nan"),
        ({"faults": "DUPLICATE"}, "must be a list, not text"),
        ({"policy": {}}, "has no amount_tolerance"),
        ({"policy": ROWS[0]["policy"] | {"fx_tolerance": 0.1}}, "must be decimal text"),
        ({"policy": ROWS[0]["policy"] | {"weekend": ["Sat"]}}, "has weekend ['Sat']"),
        ({"policy": ROWS[0]["policy"] | {"closed_days": ["20250501"]}}, "has closed_days"),
        ({"fields": {"ledger": {}, "entries": [1]}}, "list of objects under entries"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_row_is_named_by_file_line_and_cause(tmp_path, line, cause):
    if isinstance(line, dict):
        line = json.dumps(make_row(**line)).encode()
    (path := tmp_path / "rows.jsonl").write_bytes(encode_task(ROWS[1]) + b"\n" + line + b"\n")
    with pytest.raises(InputError) as caught:
        list(read_tasks(path))
    assert str(caught.value).startswith(f"{path}, line 3: ")
    assert cause in caught.value.cause


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "holds no tasks"),
        (b"PAR1 and then nothing", "not a readable Parquet file"),
        (gzip.compress(TEXT.encode(), mtime=0)[:-20], "gzip data is damaged"),
        (TEXT.encode("utf-16")[:-1], "line 3: the text is not UTF-16"),
    ],
    ids=["empty", "parquet", "gzip", "utf-16"],
)
def test_a_damaged_file_is_bad_input(tmp_path, data, cause):
    (path := tmp_path / "rows").write_bytes(data)
    with pytest.raises(InputError, match=cause):
        list(read_tasks(path))


def test_only_the_required_columns_need_be_there(tmp_path):
    path = write_rows(tmp_path / "rows.jsonl", [{"id": 4, "label": "MATCH", "difficulty": None}])
    tasks = read_tasks(path, "test", required=("id", "label"))
    assert list(tasks) == [{"id": "4", "label": "MATCH"}]


def test_one_file_is_split_by_its_column(tmp_path):
    path = write_rows(tmp_path / "rows.jsonl", [make_row(1, "train"), make_row(2, "test")])
    assert [task["id"] for task in read_tasks(path, "test")] == ["task-2"]
    with pytest.raises(InputError, match="'contrast'; its splits are: train, test"):
        list(read_tasks(path, "contrast"))


def test_shards_come_in_order_of_split_and_number(tmp_path):
    names = ["train-99999.jsonl", "train-100000.jsonl", "validation-00000.jsonl"]
    for name in [*names, "test-00000.jsonl", "notes.jsonl"]:
        write_rows(tmp_path / name, ROWS)
    assert [file.name for file in task_files(tmp_path)] == [*names, "test-00000.jsonl"]


def test_a_folder_an_export_and_one_file_have_one_hash(tmp_path):
    lines = [encode_task(row) for row in ROWS]
    (folder := tmp_path / "dataset").mkdir()
    (folder / "test-00000.jsonl").write_bytes(b"".join(lines[:2]))
    (folder / "test-00001.jsonl").write_bytes(lines[2])
    parquet = write_parquet(tmp_path / "export" / "fields" / "test-00000.parquet", ROWS)
    mixed = write_rows(tmp_path / "all.jsonl", [make_row(9, "train"), *ROWS])
    assert list(read_tasks(parquet)) == ROWS
    for path in (folder, tmp_path / "export", parquet, mixed):
        assert split_sha256(path, "test") == hashlib.sha256(b"".join(lines)).hexdigest()


def test_a_missing_shard_is_not_read_as_a_smaller_split(tmp_path):
    write_rows(tmp_path / "manifest.json", [MANIFEST])
    write_rows(tmp_path / "test-00001.jsonl", ROWS)
    with pytest.raises(InputError, match=r"test-00000\.jsonl is missing"):
        list(read_tasks(tmp_path, "test"))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format_version": 2, "shards": None}, "format version 2 is newer"),
        ({"seed": "7"}, "`seed` must be a whole number"),
        ({"counts": {"dev": 3}}, "`counts` must be one of"),
        (
            {"shards": [MANIFEST["shards"][0] | {"name": "../test-00000.jsonl"}]},
            "must be such as test-00000.jsonl",
        ),
    ],
)
def test_a_bad_manifest_is_bad_input(tmp_path, changes, cause):
    write_rows(tmp_path / "manifest.json", [MANIFEST | changes])
    with pytest.raises(InputError, match=cause):
        read_manifest(tmp_path)
