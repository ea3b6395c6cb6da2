import gzip
import json
import random
import shutil
import textwrap

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import reconbench
from reconbench import InputError, measure_contamination, messages
from reconbench.contamination import training_files
from tests.contamination.planting import new_references, write_rows
from tests.dataset.helpers import PINNED


@pytest.fixture(scope="module")
def tasks(dataset):
    return reconbench.load(dataset, "test")[:60]


@pytest.fixture(scope="module")
def test_file(tasks, tmp_path_factory):
    return write_rows(tmp_path_factory.mktemp("tasks") / "test.jsonl", tasks)


def question(task, view="wire"):
    return messages(task, view=view)[-1]["content"]


LAYOUTS = {
    "text": lambda task: {"text": f"Can you help? {task['ledger']} and {task['statement']} Thanks"},
    "chat": lambda task: {"messages": messages(task)},
    "fields view": lambda task: {"messages": messages(task, view="fields")},
    "content parts": lambda task: {"messages": [{"content": [{"text": question(task)}]}]},
    "sharegpt": lambda task: {"conversations": [{"from": "human", "value": question(task)}]},
    "alpaca": lambda task: {"instruction": task["ledger"], "input": task["statement"]},
    "json in a cell": lambda task: {"messages": json.dumps(messages(task, view="fields"))},
    "repr in a cell": lambda task: {"prompt": repr(question(task).replace("'", "' "))},
    "bare string": question,
    "bare list": messages,
    "one line": lambda task: {"text": " ".join(question(task).split())},
    "indented": lambda task: {"text": textwrap.indent(question(task).replace("\r", ""), "    ")},
    "wrapped": lambda task: {"text": "\n".join(textwrap.wrap(question(task), 11))},
    "lower case": lambda task: {"text": question(task).lower()},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_quoted_tasks_are_found_and_no_others(tasks, test_file, tmp_path, layout):
    train = write_rows(tmp_path / "mine.jsonl", map(LAYOUTS[layout], tasks[:40]))
    report = measure_contamination(train, test_file, jobs=1)
    assert report["exact"] == [
        {"id": task["id"], "neighbour": f"mine.jsonl:{line}", "similarity": 1.0}
        for line, task in enumerate(tasks[:40], 1)
    ]
    assert report["near"] == []
    assert report["surface"] is None


@pytest.mark.parametrize("layout", ["text", "chat", "one line", "indented"])
def test_a_quoted_task_with_new_references_is_near(tasks, test_file, tmp_path, layout):
    rng = random.Random(0)
    rows = [LAYOUTS[layout](task | new_references(task, rng)) for task in tasks]
    report = measure_contamination(write_rows(tmp_path / "t.jsonl", rows), test_file, jobs=1)
    assert [pair["id"] for pair in report["near"]] == [task["id"] for task in tasks]


def test_a_payment_retold_in_prose_is_near(tasks, test_file, tmp_path):
    # A round amount would prove too little.
    task, ledger = next(
        (task, ledger)
        for task in tasks
        if len((ledger := task["fields"]["ledger"])["references"][0]) >= 8
        and ledger["amount"][-1] != "0"
    )
    row = {"id": 5, "text": f"We paid {ledger['amount']} under {ledger['references'][0]}."}
    report = measure_contamination(write_rows(tmp_path / "t.jsonl", [row]), test_file)
    assert [(pair["id"], pair["neighbour"]) for pair in report["near"]] == [(task["id"], "5")]
    assert report["near_found_by"]["mention"] == 1


def test_tasks_packed_into_one_text_or_beside_a_task_are_found(dataset, tasks, test_file, tmp_path):
    few_shot = reconbench.load(dataset, "validation")[0] | {"example": question(tasks[9])}
    rows = [{"text": "\n".join(map(question, tasks[:9]))}, few_shot]
    report = measure_contamination(write_rows(tmp_path / "t.jsonl", rows), test_file)
    assert [pair["id"] for pair in report["exact"]] == [task["id"] for task in tasks[:10]]


def test_a_folder_of_parquet_gzip_and_utf16_files(tasks, test_file, tmp_path):
    rows = [LAYOUTS["chat"](task) for task in tasks[:3]]
    pq.write_table(pa.Table.from_pylist(rows[:1]), tmp_path / "a.parquet")
    (tmp_path / "b.jsonl.gz").write_bytes(gzip.compress(json.dumps(rows[1]).encode()))
    (tmp_path / "c.jsonl").write_bytes(f"\r\n{json.dumps(rows[2])}\r\n".encode("utf-16"))
    report = measure_contamination(tmp_path, test_file, jobs=1)
    neighbours = [pair["neighbour"] for pair in report["exact"]]
    assert neighbours == ["a.parquet:1", "b.jsonl.gz:1", "c.jsonl:2"]


def test_prompts_of_the_train_split_are_clean(dataset, tmp_path):
    train = reconbench.load(dataset, "train")[:150]
    rows = [LAYOUTS[layout](task) for task in train for layout in ("chat", "fields view")]
    report = measure_contamination(write_rows(tmp_path / "t.jsonl", rows), dataset, jobs=1)
    assert report["leaks"] == 0
    assert 0 < report["closest"][0]["similarity"] < 0.3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"input_ids": [1, 2, 3]}\n', "holds no text"),
        ('{"id": "a", "input_ids": [1, 2, 3]}\n', "holds no text"),
        ("\n", "holds no rows"),
        ('{"text": "a"}\n{"text": \n', "line 2: not valid JSON"),
        (
            '{"ledger": "?", "statement": null, "ledger_format": "MT103"}',
            "line 1: .* can't be read",
        ),
        ("PAR1 cut short", "not a readable Parquet file"),
    ],
)
def test_a_file_that_cannot_be_searched_is_an_error_not_a_pass(
    test_file, tmp_path, content, message
):
    (tmp_path / "t.jsonl").write_text(content, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        measure_contamination(tmp_path / "t.jsonl", test_file)


def nested(value, depth):
    for _ in range(depth):
        value = {"inner": [value]}
    return value


def test_text_is_found_at_any_depth_and_in_keys_and_numbers(tasks):
    ledger = tasks[1]["fields"]["ledger"]
    rows = [nested(question(tasks[0]), 5000), {ledger["references"][0]: float(ledger["amount"])}]
    report = measure_contamination(rows, tasks, jobs=1)
    assert [[one["id"] for one in report[how]] for how in ("exact", "near")] == [
        [tasks[0]["id"]],
        [tasks[1]["id"]],
    ]


def test_a_line_nested_beyond_what_python_reads_is_an_error(test_file, tmp_path):
    (tmp_path / "t.jsonl").write_text("[" * 100_000 + '"text"' + "]" * 100_000, "utf-8")
    with pytest.raises(InputError, match="nested too deeply"):
        measure_contamination(tmp_path / "t.jsonl", test_file)


def test_plain_text_and_json_files_are_searched_and_others_are_named(tasks, test_file, tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub" / "a.txt").write_bytes(question(tasks[0]).encode())
    (tmp_path / "b.json").write_text(json.dumps([messages(tasks[1])], indent=1), "utf-8")
    write_rows(tmp_path / "c.json", [{"id": 1, "input_ids": [5, 6, 7]}, LAYOUTS["chat"](tasks[2])])
    (tmp_path / "d.jsonl.zst").write_bytes(b"(\xb5/\xfd")
    (tmp_path / "manifest.json").write_text('{"made by": "another tool"}', "utf-8")
    report = measure_contamination(tmp_path, test_file, jobs=1)
    assert [pair["neighbour"] for pair in report["exact"]] == [
        "sub/a.txt:1",
        "b.json:1",
        "c.json:2",
    ]
    assert report["notes"] == [
        "Files of other types, which were not searched: d.jsonl.zst.",
        "Rows of token ids or binary data, which were not searched: 1.",
    ]


def test_a_long_text_file_is_searched_across_its_parts(tasks, test_file, tmp_path, monkeypatch):
    monkeypatch.setattr(training_files, "_PART", 20_000)
    (tmp_path / "all.txt").write_bytes("\n".join(map(question, tasks[:30])).encode())
    assert len(measure_contamination(tmp_path, test_file, jobs=1)["exact"]) == 30


@pytest.mark.posix
def test_linked_folders_are_followed_once(tasks, test_file, tmp_path):
    for name in ("train", "elsewhere"):
        (tmp_path / name).mkdir()
    write_rows(tmp_path / "elsewhere" / "t.jsonl", [LAYOUTS["chat"](tasks[0])])
    (tmp_path / "train" / "link").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "train" / "loop").symlink_to(tmp_path / "train")
    report = measure_contamination(tmp_path / "train", test_file, jobs=1)
    assert (report["leaks"], report["train"]["rows"]) == (1, 1)


@pytest.mark.parametrize("given", ["data", "."])
def test_a_cut_shard_is_refused_also_in_a_folder_of_datasets(test_file, tmp_path, given):
    shard = shutil.copytree(PINNED, tmp_path / "data") / "train-00000.jsonl"
    shard.write_bytes(shard.read_bytes().splitlines(keepends=True)[0])
    with pytest.raises(InputError, match="cut or edited"):
        measure_contamination(tmp_path / given, test_file, jobs=1)
