"""Users can see their errors, and a sealed test's stay out of what is shared."""

import csv
import json

import pytest
from click.testing import CliRunner

import reconbench
from reconbench import InputError
from reconbench.cli import main
from tests.scoring.cases import write_rows
from tests.scoring.periods import group, link
from tests.scoring.test_period_fairness import ANNERLEY, TARNWICK, settled

TASK = settled(
    *(("L1", 100, ANNERLEY, "INV-31007"), ("B1", 90, ANNERLEY, "INV-31007")),
    *(("L2", 200, TARNWICK, None), ("B2", 200, TARNWICK, None)),
    *(("L3", 300, "Olbrandt KG", None), ("B3", 300, "Olbrandt KG", None)),
    ("B4", 7, "=Vexley Ltd", None),
)
ANSWER = {
    "groups": [link("L2", "B2"), group("L1", "B1"), group("L3", "B3")],
    "open": [{"id": "=X\x1b[2J", "reason": "BANK_ONLY"}],
}


def command(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)))
    assert result.exit_code == 0, result.output
    return result.stdout


def test_every_wrong_case_is_written_costliest_first(tmp_path):
    out = tmp_path / "wrong.jsonl"
    result = reconbench.score([TASK], {"p": ANSWER}, baseline=None, wrong_cases=out)
    cases = list(map(json.loads, out.read_text().splitlines()))
    assert [(one["true_class"], one["outcome"], one["cost"]) for one in cases] == [
        ("AMOUNT_MISMATCH", "mismatched", 20),
        ("INVENTED", "misjudged", 2),
        ("UNIDENTIFIED", "left_out", 1),
        ("CLEAN", "unchecked", 0.5),
    ]
    assert result["metrics"]["operational_cost"]["value"] == 23.5 / 4
    assert cases[0]["expected"] == "L1 + B1 linked, AMOUNT_MISMATCH"
    assert cases[0]["given"] == "L1 + B1 linked, clean"
    assert "cites INV-31007" in cases[0]["evidence"][0] and "90.00" in cases[0]["evidence"][-1]
    assert reconbench.grade(TASK, ANSWER).wrong_cases == cases


def test_the_table_keeps_text_as_text_and_replaces_only_its_own_file(tmp_path):
    out, run = tmp_path / "wrong.csv", write_rows(tmp_path / "run.jsonl", [{"id": "p", **ANSWER}])
    for _ in range(2):
        reconbench.score([TASK], run, baseline=None, wrong_cases=out)
    rows = list(csv.DictReader(out.open(encoding="utf-8", newline="")))
    assert (len(rows), rows[0]["cost"], rows[1]["items"]) == (4, "20", "'=X\\x1b[2J")
    out.write_text(out.read_text() + "my notes")
    for path, cause in ((out, "left alone"), (run, "inputs"), (tmp_path / "a.txt", "must end")):
        with pytest.raises(InputError, match=cause):
            reconbench.score([TASK], run, baseline=None, wrong_cases=path)


def test_a_pair_has_both_labels_and_the_verifiers_grounds(dataset, tmp_path):
    tasks = reconbench.load(dataset, "test")
    run = write_rows(tmp_path / "run.jsonl", [{"id": one["id"], "label": "MATCH"} for one in tasks])
    out = tmp_path / "wrong.jsonl"
    printed = command("score", dataset, run, "--baseline", "none", "--wrong-cases", out)
    cases = list(map(json.loads, out.read_text().splitlines()))
    assert len(cases) == sum(task["label"] != "MATCH" for task in tasks)
    assert [one["cost"] for one in cases] == sorted((one["cost"] for one in cases), reverse=True)
    assert all(one["evidence"] and one["given"] == "MATCH" != one["expected"] for one in cases)
    assert f"Task {cases[0]['task']}: miss, cost 20" in printed
    assert "given:    MATCH" in command("show", dataset, cases[0]["task"], run)
    assert reconbench.show(iter(tasks), cases[0]["task"], run)["wrong_cases"] == cases[:1]


def test_show_takes_an_engines_links_on_a_dataset_or_its_files(periods, tmp_path):
    files, links = tmp_path / "files", tmp_path / "links.csv"
    command("export", periods, "--format", "files", "--limit", 2, "--out", files, "--jobs", 1)
    task = reconbench.load(periods, "test")[1]
    assert [len(list((files / split).iterdir())) for split in ("train", "test")] == [2, 2]
    links.write_text(f"task,group,id\n{task['id']},1,nowhere\n")
    for tasks in (periods, files):
        printed = command("show", tasks, task["id"], links)
        assert "given:    nowhere linked, unchecked" in printed and "Linked by: " in printed
    assert "ranked on links" in command("score", files, links)


@pytest.mark.parametrize("recipe", ["default", "periods"])
def test_a_sealed_test_shows_no_task_unless_asked(tmp_path, recipe):
    sealed, sizes = tmp_path / "sealed", {"train": 0, "validation": 0, "test": 2}
    sizes |= {"contrast": 0} if recipe == "default" else {}
    reconbench.generate(sealed, secret=tmp_path / "secret", recipe=recipe, sizes=sizes, jobs=1)
    reconbench.export_dataset(sealed, tmp_path / "files", format="files", jobs=1)
    tasks = reconbench.load(sealed)
    true = [{key: one[key] for key in ("id", "label", "answer") if key in one} for one in tasks]
    a = write_rows(tmp_path / "a.jsonl", true)
    b = write_rows(tmp_path / "b.jsonl", [{"id": task["id"], "output": None} for task in tasks])
    for source in (sealed, sealed / "test-00000.jsonl", tmp_path / "files"):
        for form in ([], ["--json"]):
            printed = command("score", source, b, "--baseline", "none", *form)
            printed += command("compare", source, a, b, *form)
            assert not any(task["id"] in printed for task in tasks)
    reconbench.score(sealed, b, baseline=None, wrong_cases=tmp_path / "wrong.csv")
    assert tasks[0]["id"] in (tmp_path / "wrong.csv").read_text(encoding="utf-8")
