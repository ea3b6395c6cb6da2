import json
import shutil
import sys

import pytest
from click.testing import CliRunner

from exports.build_report import build
from reconbench import InputError, audit_runs
from reconbench.audit.auditor import conclude
from reconbench.audit.report import write_report
from reconbench.audit.report.markdown import as_text
from reconbench.audit.report.marks import entry_spans, mark_ledger, mark_statement
from reconbench.cli import main
from reconbench.storage.tasks import read_tasks
from reconbench.verifier import judge
from tests.audit.audits import escalating, evidence_for
from tests.scoring.cases import labelled, write_rows, write_run

HOSTILE = '</script><img src=x onerror="window.hacked=1"><script>window.hacked=1</script><!--'
CHROMIUM_FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]


def test_the_command_writes_three_files_and_spares_others(tmp_path):
    tasks = write_rows(tmp_path / "tasks.jsonl", labelled(30))
    out = tmp_path / "report"
    arguments = ["audit", str(tasks), str(tasks), "--out", str(out)]
    done = CliRunner().invoke(main, arguments)
    assert (done.exit_code, "Exploratory" in done.stdout) == (0, True)
    first = {file.name: file.read_bytes() for file in out.iterdir()}
    assert sorted(first) == ["audit.html", "audit.json", "audit.md"]
    assert json.loads(first["audit.json"])["status"] == "exploratory"

    (out / "notes.txt").write_bytes(b"mine")
    CliRunner().invoke(main, arguments)
    assert {file.name: file.read_bytes() for file in out.iterdir()} == first | {
        "notes.txt": b"mine"
    }
    (tmp_path / "audit.json").write_bytes(b'{"vulnerabilities": []}')
    with pytest.raises(InputError, match="left alone"):
        audit_runs(tasks, out=tmp_path)


def test_runs_with_one_name_stay_apart(tmp_path):
    tasks = labelled(10)
    runs = [write_rows(tmp_path / folder / "oracle.jsonl", tasks) for folder in "ab"]
    names = [card["name"] for card in audit_runs(tasks, runs)["leaderboard"]]
    assert {"oracle (run 1)", "oracle (run 2)"} < set(names)


def test_markdown_keeps_text_as_text():
    assert as_text("a|b\n<i>[x](y) _z_ A_B") == r"a\|b \<i\>[x\](y) \_z\_ A_B"


def test_evidence_is_found_in_the_wire_text(dataset):
    for task in read_tasks(dataset, "train"):
        evidence = judge(task["fields"], task["policy"]).evidence
        statement = task["statement"] or ""
        assert len(entry_spans(statement)) >= len(task["fields"]["entries"])
        for text, mark, value in (
            (task["ledger"], mark_ledger, evidence[0].ledger_value),
            (statement, mark_statement, evidence[0].statement_value),
        ):
            segments = mark(text, evidence)
            assert "".join(part for part, _ in segments) == text
            if (
                value
                and task["label"] != "FIELD_CORRUPTION"
                and "currency" not in evidence[0].field
            ):
                assert any(level == 2 for _, level in segments), (task["id"], evidence[0])


def test_the_published_report_is_rebuilt_byte_for_byte_with_no_fitting(
    dataset, tmp_path, monkeypatch
):
    exports, readme = tmp_path / "exports", tmp_path / "README.md"
    shutil.copytree(dataset, exports / "seed-7")
    write_run(exports / "runs" / "a-model", escalating(list(read_tasks(dataset, "test")), 0.5))
    stale = "Top\n<!-- report:leaderboard -->\nold\n<!-- /report:leaderboard -->\nEnd\n"
    readme.write_text(stale, encoding="utf-8")

    def published():
        return [file.read_bytes() for file in (readme, *sorted((exports / "report").iterdir()))]

    build(tmp_path, fit=True)
    first = published()
    assert b"| a-model | 200 | 0.500 [" in first[0]
    assert b"\nold\n" not in first[0]

    readme.write_text(stale, encoding="utf-8")
    shutil.rmtree(exports / "report")
    monkeypatch.setitem(sys.modules, "sklearn.ensemble", None)
    build(tmp_path)
    assert published() == first

    write_rows(exports / "seed-7" / "train-00000.jsonl", list(read_tasks(dataset, "train"))[1:])
    with pytest.raises(InputError, match="fitted on other tasks"):
        build(tmp_path)
    assert published() == first


def test_the_page_in_chromium(dataset, tmp_path):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("no chromium on PATH")
    from playwright.sync_api import sync_playwright

    tasks = list(read_tasks(dataset))
    test = [task for task in tasks if task["split"] == "test"]
    target = next(t for t in test if t["label"] == "COUNTERPARTY_MISMATCH" and "{" in t["ledger"])
    target["ledger"] = target["ledger"].replace("\n-}", f"\n:72:{HOSTILE}\r\n-}}", 1)
    assert HOSTILE in target["ledger"]
    request = {"latency_s": 2, "prompt_tokens": 1000, "completion_tokens": 10}
    rows = [row | {"output": HOSTILE, "requests": [request]} for row in escalating(test, 0.3)]
    prices = {"input_per_million": "1", "output_per_million": "10"}
    run = write_run(tmp_path / "run", rows, model=HOSTILE, group=HOSTILE, prices=prices)
    evidence = evidence_for(dataset, {HOSTILE: run}, rows=tasks)
    write_report(tmp_path, conclude(evidence), evidence)

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)
        page = browser.new_page()
        problems, requests = [], []
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: problems.append(message.text))
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / "audit.html").as_uri())

        assert page.locator("section").first.locator(".check h3 .badge").count() == 6
        row = page.locator("#leaderboard tbody tr", has_text="window.hacked").first.inner_text()
        assert all(text in row for text in (HOSTILE, "0.700", "2.0 s", "1.100"))
        assert page.locator("#plots svg").count() == 6

        page.select_option("#by-label", "DUPLICATE")
        duplicates = sum(task["label"] == "DUPLICATE" for task in test)
        assert page.locator("#list option").count() == duplicates
        page.select_option("#by-label", "")
        page.select_option("#by-system", "0")
        assert page.locator("#list option").count() == 60
        page.select_option("#by-system", "")
        page.fill("#search", target["id"])
        ledger, statement = page.locator("#messages pre").all()
        assert (ledger.text_content(), statement.text_content()) == (
            target["ledger"],
            target["statement"],
        )
        assert ledger.bounding_box()["y"] == statement.bounding_box()["y"]
        assert (
            target["fields"]["ledger"]["counterparty"] in ledger.locator("mark").all_inner_texts()
        )
        assert page.locator("pre.output").text_content() == HOSTILE

        assert page.evaluate("window.hacked") is None
        assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
        assert (problems, len(requests)) == ([], 1)
        page.set_viewport_size({"width": 390, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") == 390
