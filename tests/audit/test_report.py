import json
import re
import shutil
import sys

import pytest
from click.testing import CliRunner

from exports import picture
from exports.build_report import KINDS, fill_tables, publish
from exports.period_facts import decided_by
from reconbench import InputError, ReconbenchError, audit_runs, generate
from reconbench.audit.report.markdown import as_text
from reconbench.cli import main
from reconbench.kinds.pair.audit import marked
from reconbench.storage.tasks import read_tasks
from tests.scoring.cases import labelled, write_rows, write_run


def test_the_command_writes_three_files_and_spares_others(tmp_path):
    tasks = write_rows(tmp_path / "tasks.jsonl", labelled(30))
    out = tmp_path / "report"
    arguments = ["audit", str(tasks), str(tasks), "--out", str(out)]
    done = CliRunner().invoke(main, arguments)
    assert (done.exit_code, "Exploratory" in done.stdout) == (0, True)
    first = {file.name: file.read_bytes() for file in out.iterdir()}
    assert sorted(first)[1:] == ["audit.html", "audit.json", "audit.md"]
    assert json.loads(first["audit.json"])["status"] == "exploratory"

    (out / "notes.txt").write_bytes(b"mine")
    CliRunner().invoke(main, arguments)
    assert {file.name: file.read_bytes() for file in out.iterdir()} == first | {
        "notes.txt": b"mine"
    }
    (tmp_path / "audit.json").write_bytes(b'{"vulnerabilities": []}')
    with pytest.raises(InputError, match="left alone"):
        audit_runs(tasks, out=tmp_path)


@pytest.mark.parametrize("kind", ["pair", "period"])
def test_no_report_of_a_sealed_set_quotes_a_task_or_an_answer(kind, tmp_path):
    sealed, out = tmp_path / "sealed", tmp_path / "report"
    recipe = {"kind": kind, "sizes": {"train": 0, "validation": 0, "test": 4}}
    recipe |= (
        {"items": [20, 20]} if kind == "period" else {"sizes": recipe["sizes"] | {"contrast": 0}}
    )
    generate(sealed, secret=tmp_path / "secret", recipe=recipe, jobs=1)
    tasks = list(read_tasks(sealed, "test"))
    lines = [line["id"] for task in tasks for line in task["fields"].get("lines", ())]
    # The reply is at odds with the stored answer, and both that and the error earn a warning.
    wrong = {"label": "MATCH", "answer": {"groups": [{"bank": lines[:1]}]}}
    reply = '{"label": "DUPLICATE", "groups": [], "open": [], "why": "a-secret-reply"}'
    rows = [{"id": task["id"], **wrong, "output": reply} for task in tasks[1:]]
    rows.append({"id": tasks[0]["id"], "requests": [{"error": tasks[0]["ledger"][-60:]}]})
    run = write_run(tmp_path / "run", rows)
    secrets = [*(task["id"] for task in tasks), *lines, "a-secret-reply", "the last with"]

    def quoted(source, *options):
        arguments = ["audit", source, run, "--out", out, "--json", *options]
        printed = CliRunner().invoke(main, list(map(str, arguments))).output
        assert '"checks"' in printed
        texts = [printed, *(file.read_text("utf-8") for file in out.glob("audit.*"))]
        return [one for one in secrets if any(one in text for text in texts)]

    assert quoted(sealed) == quoted(shutil.copy(sealed / "test-00000.jsonl", tmp_path)) == []
    assert tasks[0]["id"] in quoted(sealed, "--show-tasks")


def test_runs_with_one_name_stay_apart(tmp_path):
    tasks = labelled(10)
    runs = [write_rows(tmp_path / folder / "oracle.jsonl", tasks) for folder in "ab"]
    names = [card["name"] for card in audit_runs(tasks, runs)["leaderboard"]]
    assert {"oracle (run 1)", "oracle (run 2)"} < set(names)


def test_markdown_keeps_text_as_text():
    assert as_text("a|b\n<i>[x](y) _z_ A_B") == r"a\|b \<i\>[x\](y) \_z\_ A_B"
    assert as_text("a\u202eb\u200f\x1b") == r"a\\u202eb\\u200f\\x1b"


def test_the_deciding_value_is_marked(dataset):
    seen = set()
    for task in read_tasks(dataset, "test"):
        ((_, why), *_), *texts = marked(task)
        whole = ["".join(part for part, _ in text) for text in texts]
        assert whole == [task["ledger"], task["statement"] or ""]
        ours, theirs = ([part for part, level in text if level == 2] for text in texts)
        assert ours or theirs, task["id"]
        if "The ledger expects a" in why:
            seen.add("direction")
            assert any(re.match("R?[CD]|CRDT|DBIT", mark) for mark in theirs), task["id"]
        if task["label"] == "FX_CONVERSION_ERROR" and task["ledger_format"] == "INTERNAL":
            seen.add("rate")
            assert task["fields"]["ledger"]["fx_rate"] in ours
        if task["label"] == "VALUE_DATE_MISMATCH":
            seen.add("date")
            assert max(len(ours), len(theirs)) == 1, task["id"]
    assert seen == {"direction", "rate", "date"}


@pytest.mark.parametrize("kind", ["pairs", "periods"])
def test_the_published_report_is_rebuilt_byte_for_byte_with_no_fitting(kind, tmp_path, monkeypatch):
    ending = KINDS[kind].ending
    dataset, report = tmp_path / f"seed-7{ending}", tmp_path / f"report{ending}"
    recipe = {"sizes": {"train": 200, "validation": 0, "test": 60, "contrast": 0}}
    if kind == "periods":
        recipe = {
            "kind": "period",
            "items": [60, 60],
            "sizes": {"train": 4, "validation": 0, "test": 3},
        }
    generate(dataset, seed=7, recipe=recipe, jobs=1)
    write_run(tmp_path / f"runs{ending}" / "a-model", [])
    readme, marker = tmp_path / "README.md", f"report:{kind}"

    def published(fit):
        readme.write_text(f"Top\n<!-- {marker} -->\nold\n<!-- /{marker} -->\nEnd\n", "utf-8")
        fill_tables(readme, {kind: publish(tmp_path, kind, fit)})
        return [file.read_bytes() for file in (readme, *sorted(report.iterdir()))]

    first = published(fit=True)
    assert re.search(rb"-->\n\| System .*\| a-model \| [^|]*\| 0.00 .*End", first[0], re.S)
    shutil.rmtree(report)
    monkeypatch.setitem(sys.modules, "sklearn.ensemble", None)
    assert published(fit=False) == first

    shutil.rmtree(dataset)
    generate(dataset, seed=8, recipe=recipe, jobs=1)
    with pytest.raises(InputError, match="fitted on other tasks"):
        published(fit=False)
    assert [file.read_bytes() for file in sorted(report.iterdir())] == first[1:]


def test_ablation_counts_the_cases_that_a_clause_decides(months):
    tasks = list(read_tasks(months, "test"))
    late = [sum(one["reason"] == "OUTSTANDING" for one in t["answer"]["open"]) for t in tasks]
    assert sum(late) > 0
    assert decided_by("OUTSTANDING", tasks) == {"cases": sum(late), "periods": sum(map(bool, late))}


def test_the_picture_is_taken_again_only_when_what_it_shows_changes(tmp_path, monkeypatch):
    page, png = tmp_path / "audit.html", tmp_path / "audit.png"
    taken = []
    monkeypatch.setattr(picture, "_screenshot", lambda _, html: taken.append(html) or bytes(60))
    monkeypatch.setattr(shutil, "which", lambda name: name)
    for top, rest in (("a", "1"), ("a", "2"), ("b", "2")):
        page.write_text(f'{top}<section id="plots">{rest}', encoding="utf-8")
        picture.refresh_picture(page, png)
    assert taken == [b"a", b"b"]

    monkeypatch.setattr(shutil, "which", lambda name: None)
    picture.refresh_picture(page, png)
    page.write_text('c<section id="plots">', encoding="utf-8")
    with pytest.raises(ReconbenchError, match="stale"):
        picture.refresh_picture(page, png)
