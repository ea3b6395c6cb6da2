"""The page in a real browser."""

import re
import unicodedata
from dataclasses import replace

import pytest

import reconbench
from reconbench.audit.auditor import conclude
from reconbench.audit.report import write_report
from reconbench.storage.tasks import read_tasks
from tests.audit.audits import Lab, escalating, study_for, study_of
from tests.scoring.cases import write_run

MARKUP = '</script><img src=x onerror="window.hacked=1"><script>window.hacked=1</script><!--'
HIDDEN = "\u202e\u2066\u200f\u061c\x1b\x07\x85\u200b"
PHONE, LAPTOP = {"width": 390, "height": 844}, {"width": 1280, "height": 720}
# The width of A4 inside the page's margins, in CSS pixels.
PAPER = {"width": 703, "height": 1000}


@pytest.fixture
def show(browser, tmp_path):
    """Opens a study's page, which must then raise no error and load nothing."""
    page, problems = browser.new_page(viewport=LAPTOP), []
    page.set_default_timeout(20_000)
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))
    page.on("request", lambda one: "audit.html" in one.url or problems.append(one.url))

    def opened(study, plan=None):
        result = conclude(study, plan)
        write_report(tmp_path, result, study)
        page.goto((tmp_path / "audit.html").as_uri())
        return page, result

    yield opened
    page.close()
    assert problems == []


def in_view(page, locator):
    box, size = locator.bounding_box(), page.viewport_size
    across = box["x"] >= 0 and box["x"] + box["width"] <= size["width"]
    return across and box["y"] >= 0 and box["y"] + box["height"] <= size["height"]


def assert_each_systems_errors_are_listed(page, result):
    """In every class, by the counts of the confusion tables."""
    cards = {card["name"]: card for card in result["leaderboard"]}
    for system in page.locator("#by-system option").all_inner_texts()[1:]:
        counted = page.evaluate(
            """system => {
                const [label, wrong, list, count] = ["by-label", "by-system", "list", "count"]
                    .map(id => document.getElementById(id));
                wrong.selectedIndex = [...wrong.options].findIndex(one => one.text === system);
                const classes = [...label.options].filter(one => one.value !== "Whole period");
                return classes.slice(1).map(({ value }) => {
                    label.value = value;
                    label.onchange();
                    return [value, list.length, count.textContent];
                });
            }""",
            system,
        )
        for name, listed, told in counted:
            counts = cards[system]["confusion"][name]
            errors = sum(counts.values()) - counts.get(name, counts.get("right"))
            assert (listed > 0) == (errors > 0)
            assert (
                f"holds {listed} of the {errors:,} {name}" if errors else "There are no"
            ) in told


def test_with_no_run(show, dataset, monkeypatch):
    # Far fewer than there are errors, as on a dataset of full size.
    monkeypatch.setattr("reconbench.audit.report.page._MOST_BY_CLASS", 10)
    monkeypatch.setattr("reconbench.audit.report.page._MOST_ERRORS_OF_THE_FIRST", 20)
    page, result = show(study_for(dataset))
    summary = page.locator("#summary").inner_text()
    assert summary.startswith("Passed. No check failed: 2 passed and 5 need a run to judge.")
    assert "200 test tasks, from seed 7, recipe default" in summary
    assert page.locator(".check h3 .badge").count() == 7
    parts = page.locator("#leaderboard .part").all_inner_texts()
    assert [part.split()[0] for part in parts] == ["Built-in", "Trivial", "Ceilings,"]
    assert_each_systems_errors_are_listed(page, result)


def test_with_several_runs_and_a_plan(show, dataset, tmp_path):
    lab = Lab(dataset, tmp_path).register(margin=0.9, seeds=[1, 2])
    lab.seeds("tuned", [escalating(lab.tasks, 0.1, seed) for seed in (1, 2)])
    lab.run("a-base-model-with-a-very-long-name-and-a-date-2025", lab.baseline("naive"), samples=5)
    page, _ = show(study_for(dataset, lab.runs, plan=lab.plan), lab.plan)

    for size in (LAPTOP, PHONE):
        page.set_viewport_size(size)
        assert in_view(page, page.locator("#summary"))
    summary = page.locator("#summary").inner_text()
    assert summary.startswith("Failed. 1 of the 7 checks failed.")
    for words in (
        "tuned (with no tools): 2 runs",
        "not followed. Neither",
        "Check 6: Run every system",
    ):
        assert words in summary
    names = page.locator("#leaderboard table").first.locator("tbody th").all_inner_texts()
    assert (names[:3], names[-1]) == (
        ["The candidate with no tools", "tuned-1", "tuned-2"],
        "oracle",
    )

    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    row = page.locator("#leaderboard tbody tr", has_text="long-name").first
    row.evaluate("row => row.scrollIntoView({block: 'center'})")
    assert in_view(page, row.locator("th")) and in_view(page, row.locator("td").first)
    page.locator("#leaderboard .scroll").first.evaluate("box => box.scrollLeft = 9999")
    assert in_view(page, row.locator("th")) and in_view(page, row.locator("td").last)

    page.emulate_media(media="print")
    page.set_viewport_size(PAPER)
    spilling = """[...document.querySelectorAll("table, td, th")]
        .filter(one => one.scrollWidth > one.clientWidth + 1
            || one.getBoundingClientRect().right > innerWidth)
        .map(one => one.textContent)"""
    assert page.evaluate(spilling) == []
    key = page.locator(".legend .key").first
    assert key.evaluate("key => getComputedStyle(key).printColorAdjust") == "exact"


def test_a_task_has_a_link_and_marks_out_of_view_are_announced(show, dataset):
    page, _ = show(study_for(dataset))
    page.select_option("#by-label", "DUPLICATE")
    page.select_option("#by-system", label="tfidf")
    page.select_option("#list", index=2)
    chosen = page.locator("#facts").inner_text()
    assert page.locator("#link").inner_text() in page.url
    page.reload()
    assert page.locator("#facts").inner_text() == chosen
    assert page.input_value("#by-label") == "DUPLICATE"

    base = page.url.partition("#")[0]
    page.goto(f"{base}#task=no-such-task")
    page.get_by_text("Nothing on this page fits").wait_for()

    tasks = read_tasks(dataset, "test")
    long = max((t for t in tasks if t["label"] == "DUPLICATE"), key=lambda t: len(t["statement"]))
    page.goto(f"{base}#task={long['id']}")
    statement = page.locator("#messages > div").last
    statement.get_by_text(re.compile(r"out of view: \d below")).wait_for()
    assert in_view(page, page.locator("#link"))
    statement.get_by_role("button").click()
    statement.get_by_text(re.compile(r"out of view: \d above")).wait_for()


def test_users_text_stays_visible_text(show, dataset, tmp_path):
    hostile = MARKUP + HIDDEN
    tasks = list(read_tasks(dataset, "test"))
    recipe = {"classes": {"COUNTERPARTY_MISMATCH": 1}, "ledger_formats": {"MT103": 1}}
    drawn = reconbench.tasks(7, "test", recipe=recipe | {"exception_rate": 1})[:20]
    target = next(task for task in drawn if "\n-}" in task["ledger"]) | {"id": tasks[-1]["id"]}
    tasks[-1] = target
    target["ledger"] = target["ledger"].replace("\n-}", f"\n:72:{MARKUP}\u202e\n-}}", 1)
    request = {"latency_s": 2, "prompt_tokens": 1000, "completion_tokens": 10}
    rows = [row | {"output": hostile, "requests": [request]} for row in escalating(tasks, 0.3)]
    rows[0]["label"] = hostile
    prices = {"input_per_million": "1", "output_per_million": "10"}
    record = {"model": hostile, "group": hostile, "stated": {hostile: hostile}, "prices": prices}
    run = write_run(tmp_path / "run", rows, **record)
    page, _ = show(replace(study_for(dataset, {hostile: run}, rows=tasks), shows_tasks=True))

    row = page.locator("#leaderboard tbody tr", has_text="window.hacked").first.inner_text()
    assert all(text in row for text in (MARKUP + r"\u202e", "0.700", "2.0 s", "1.100"))
    page.fill("#search", target["id"])
    ledger, statement = page.locator("#messages pre").all()
    shown = target["ledger"].replace("\u202e", r"\u202e")
    assert ledger.text_content().split("\n") == shown.splitlines()
    assert statement.text_content().splitlines() == target["statement"].splitlines()
    assert ledger.bounding_box()["y"] == statement.bounding_box()["y"]
    assert target["fields"]["ledger"]["counterparty"] in ledger.locator("mark").all_inner_texts()
    assert page.locator("pre.output").text_content().startswith(MARKUP)

    assert page.evaluate("window.hacked") is None
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
    for text in (page.content(), (tmp_path / "audit.md").read_bytes().decode("utf-8")):
        assert {one for one in text if unicodedata.category(one)[0] == "C"} == {"\n"}


def test_a_periods_wrong_case_is_shown_with_its_true_group(show, months):
    study = study_of(months)
    task, group, other = next(
        (task, *task["answer"]["groups"][:2])
        for task in study.tasks.rows
        if [one["by"] for one in task["answer"]["groups"][:2]] == ["reference"] * 2
    )
    wrong = {"groups": [{"ledger": group["ledger"], "bank": other["bank"], "flags": []}]}
    rows = [
        {"id": t["id"], "answer": wrong if t is task else t["answer"]} for t in study.tasks.rows
    ]
    page, result = show(study_for(months, {"engine": rows}))
    assert "40 test periods" in page.locator("#summary").inner_text()
    assert_each_systems_errors_are_listed(page, result)

    page.goto(f"{page.url.partition('#')[0]}#task={task['id']}/{group['ledger'][0]}")
    page.locator("#link", has_text=f"{task['id']}/{group['ledger'][0]}").wait_for()
    facts = page.locator("#facts").inner_text()
    assert "cites" in facts
    assert "engine mismatched" in facts and " + ".join(group["ledger"] + other["bank"]) in facts
    shaded = page.locator("#messages .true td:first-child").all_inner_texts()
    assert shaded == group["ledger"] + group["bank"]
    assert other["bank"][0] in page.locator("#messages td:first-child").all_inner_texts()
    page.set_viewport_size(PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
