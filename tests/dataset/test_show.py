import json

import reconbench
from tests.dataset.helpers import cli, write_shard


def test_show_gives_the_task_and_the_evidence_for_its_label(tiny):
    for task in reconbench.load(tiny, "test"):
        shown = json.loads(cli("show", tiny, task["id"], "--json").stdout)
        assert shown.items() >= task.items()
        assert (shown["verified_label"], shown["fired"]) == (task["label"], task["faults"])
        assert shown["evidence"][0]["rule"] == task["label"]

        text = cli("show", tiny, task["id"]).stdout
        assert f"Label: {task['label']}" in text
        assert shown["evidence"][0]["detail"] in text
        for side in (task["ledger"], task["statement"] or "Nothing arrived."):
            assert side.replace("\r\n", "\n").rstrip() in text


def test_a_twin_is_not_taken_for_the_task_that_it_names(tiny):
    first, second = reconbench.load(tiny, "contrast")[:2]
    assert reconbench.show(tiny, first["twin"])["id"] == second["id"]


def test_show_reads_an_export(tiny, tmp_path):
    reconbench.export_dataset(tiny, tmp_path, jobs=1)
    task_id = reconbench.load(tiny, "contrast")[3]["id"]
    assert reconbench.show(tmp_path, task_id) == reconbench.show(tiny, task_id)


def test_an_unknown_id_is_exit_2(tiny):
    result = cli("show", tiny, "nothing")
    assert result.exit_code == 2
    assert "no task with the id 'nothing'" in result.stderr


def test_show_says_when_a_label_is_wrong_and_prints_no_escape_code(tiny, tmp_path):
    task = reconbench.load(tiny)[0] | {"id": "é\x1b[2J", "label": "\x1b[31m"}
    write_shard(file := tmp_path / "rows.jsonl", [task])
    text = cli("show", file, task["id"]).stdout
    assert "The stored label is \\x1b[31m, which the text does not support." in text
    assert text.startswith("Task é\\x1b[2J")
