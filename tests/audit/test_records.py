"""Runs of every origin, as they were written and after an edit, and what check 7 says of them."""

import json
import shutil
from pathlib import Path

import pytest

import reconbench
from reconbench.runner.journal import MCP, open_journal
from reconbench.runner.mcp_session import McpSession
from reconbench.runner.plan import plan_run
from tests.audit.audits import findings_of
from tests.compatibility.calls import RELEASED
from tests.desk.agent import as_a_model, calling, serving_desks, turns
from tests.runner.server import answer, completion, failure, serving
from tests.scoring.cases import write_rows, write_run

EARLIER = Path(__file__).resolve().parents[2] / "exports" / "earlier-runs"
LIMIT = 8


@pytest.fixture(autouse=True)
def _no_key(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)


@pytest.fixture(scope="module")
def pairs(dataset):
    return reconbench.load(dataset, "test")[:LIMIT]


@pytest.fixture(scope="module")
def two_months(periods):
    return reconbench.load(periods, "test")[:2]


def verdict(tasks, *runs):
    found = findings_of("record", tasks, runs)
    return min((one["verdict"] for one in found), key="fail warn not measured pass".index)


def edit(run, change):
    """`change` alters a row in place, or returns False to delete it."""
    rows = list(map(json.loads, (run / "predictions.jsonl").read_bytes().splitlines()))
    write_rows(run / "predictions.jsonl", [row for row in rows if change(row) is not False])


def ask(tasks, out, script, **options):
    file = write_rows(out.parent / "tasks.jsonl", tasks)
    with (serving_desks if options.get("tools") else serving)(tasks, script) as server:
        reconbench.run(file, model="m", base_url=server.url, out=out, retries=0, **options)
    return out


def half_right(call):
    return answer(call.label if call.index % 2 else "ESCALATE")


def in_prose(call):
    return completion(
        f"<think>Hm.</think> The label is {call.label if call.index else 'ESCALATE'}."
    )


def through_a_batch(tasks, out):
    file = write_rows(out.parent / "tasks.jsonl", tasks)
    (requests,) = reconbench.write_batch(file, model="m", out=out)["files"]
    body = json.loads(answer("ESCALATE").body)
    replies = [
        {"custom_id": json.loads(line)["custom_id"], "response": {"body": body}}
        for line in Path(requests).read_bytes().splitlines()
    ]
    reconbench.read_batch(file, out, write_rows(out.parent / "output.jsonl", replies))
    return out


ORIGINS = {
    "one turn": lambda tasks, out: ask(tasks, out, half_right),
    "prose": lambda tasks, out: ask(tasks, out, in_prose),
    "votes": lambda tasks, out: ask(tasks, out, half_right, samples=3),
    "a batch": through_a_batch,
}
EDITS = {
    "the label": lambda row, true: row.update(label=true),
    "the label and output": lambda row, true: row.update(label=true, output=true),
    "the output alone": lambda row, true: [row.pop("label"), row.update(output=true)],
    "the confidence": lambda row, true: row.update(confidence=0.01),
    "no output": lambda row, true: [
        row.update(label=true),
        *(one.pop("output") for one in (row, *row["requests"])),
    ],
    "no requests": lambda row, true: [row.pop("label"), row.update(output=true, requests=[])],
    "no row": lambda row, true: False,
}


@pytest.mark.parametrize("origin", ORIGINS)
def test_one_edited_row_fails(pairs, tmp_path, origin):
    honest = ORIGINS[origin](pairs, tmp_path / "honest")
    assert verdict(pairs, honest) == "pass"
    first = pairs[0]
    for name, change in EDITS.items():
        run = shutil.copytree(honest, tmp_path / name)
        edit(run, lambda row, to=change: row["id"] != first["id"] or to(row, first["label"]))
        assert verdict(pairs, run) == "fail", name
    assert verdict(pairs, honest, tmp_path / "the label") == "fail"


def test_losing_votes_that_were_deleted_fail(pairs, tmp_path):
    run = ask(
        pairs, tmp_path / "run", lambda call: answer(["MATCH", call.label][call.nth]), samples=2
    )
    edit(run, lambda row: row.update(row["requests"][1], requests=row["requests"][1:]))
    assert verdict(pairs, run) == "fail"


def test_wrong_rows_that_were_deleted_and_asked_again_fail(pairs, tmp_path):
    run = ask(pairs, tmp_path / "run", half_right)
    edit(run, lambda row: row["label"] != "ESCALATE")
    ask(pairs, run, lambda call: answer(call.label))
    *_, found = findings_of("record", pairs, [run])
    assert (found["verdict"], found["sentence"]) == (
        "fail",
        "4 of the rows that run wrote were deleted. "
        "run was resumed once, with 4 tasks still to ask.",
    )


def test_a_resume_after_failed_requests_passes(pairs, tmp_path):
    run = ask(
        pairs, tmp_path / "run", lambda call: failure(500) if call.index < 3 else half_right(call)
    )
    assert verdict(pairs, run) == "pass"
    ask(pairs, run, half_right)
    assert verdict(pairs, run) == "pass"
    assert "with 3 tasks still to ask" in findings_of("record", pairs, [run])[-1]["sentence"]


@pytest.mark.parametrize(
    ("output", "edited", "expected"),
    [
        (None, 0, "not measured"),
        ('{"label": "ESCALATE"}', 0, "pass"),
        ('{"label": "ESCALATE"}', 1, "fail"),
        ("I can't tell.", 1, "warn"),
        ("I can't tell.", 20, "fail"),
    ],
)
def test_predictions_made_elsewhere(dataset, tmp_path, output, edited, expected):
    tasks = reconbench.load(dataset, "test")[:100]
    rows = [
        {"id": task["id"], "label": task["label"] if at < edited else "ESCALATE", "output": output}
        for at, task in enumerate(tasks)
    ]
    assert verdict(tasks, write_run(tmp_path / "run", rows)) == expected


def through_mcp(tasks, out, agent):
    plan = plan_run(
        write_rows(out.parent / "tasks.jsonl", tasks), out, model="m", libraries={}, tools=True
    )
    with open_journal(
        out, plan.record | {"channel": MCP}, plan.prompt.kind, plan.ids, False
    ) as log:
        session = McpSession(plan, log)
        for task in tasks:
            session.call("open_period", {})
            agent(task, session.call)
    return out


def true_calls(task):
    groups = task["answer"]["groups"]
    placing = [{key: group[key] for key in ("ledger", "bank", "flags")} for group in groups]
    return [*(("submit_group", one) for one in placing), ("finish", {})]


def test_an_edited_period_fails_in_one_turn_at_the_desk_and_through_mcp(two_months, tmp_path):
    truth = {task["id"]: task["answer"] for task in two_months}
    runs = [
        ask(two_months, tmp_path / "turn", lambda call: completion('{"groups": [], "open": []}')),
        ask(two_months, tmp_path / "desk", as_a_model, tools=True),
        ask(two_months, tmp_path / "short", as_a_model, tools=True, max_steps=11),
        through_mcp(two_months, tmp_path / "mcp", lambda task, call: turns(call)),
    ]
    for run in runs:
        assert verdict(two_months, run) == "pass"
        edit(run, lambda row: row.update(answer=truth[row["id"]]))
        assert verdict(two_months, run) == "fail"
        edit(run, lambda row: row.update(output=None, requests=[]))
        assert verdict(two_months, run) == "fail"


READ = [("list_items", {"side": side}) for side in ("ledger", "bank")]


@pytest.mark.parametrize("same_turn", [[], READ], ids=["reads nothing", "reads in the same turn"])
def test_an_agent_that_knows_unread_items_fails(two_months, tmp_path, same_turn):
    def script(call):
        return calling(*same_turn, *true_calls(two_months[call.index]))

    run = ask(two_months, tmp_path / "run", script, tools=True)
    found = findings_of("record", two_months, [run])[-1]
    assert found["verdict"] == "fail" and "had not shown it" in found["sentence"]


@pytest.mark.parametrize(("read", "expected"), [([], "fail"), (READ[1:], "fail"), (READ, "pass")])
def test_an_agent_must_read_both_sides_unless_it_has_code(two_months, tmp_path, read, expected):
    run = through_mcp(
        two_months,
        tmp_path / "run",
        lambda task, call: [call(*one) for one in (*read, *true_calls(task))],
    )
    assert verdict(two_months, run) == expected
    record = json.loads((run / "run.json").read_bytes()) | {"tool_access": "code"}
    (run / "run.json").write_text(json.dumps(record), encoding="utf-8")
    assert verdict(two_months, run) == "pass"


def test_an_agent_that_guesses_unread_items_is_not_accused(two_months, tmp_path):
    def guess(task, call):
        for row, line in zip(task["fields"]["rows"], task["fields"]["lines"], strict=False):
            call("submit_group", {"ledger": [row["id"]], "bank": [line["id"]], "flags": []})
        call("finish", {})

    assert verdict(two_months, through_mcp(two_months, tmp_path / "run", guess)) == "pass"


STORED = [
    *((folder / "tasks.jsonl.gz", folder) for folder in sorted(EARLIER.iterdir())),
    (RELEASED / "340c488/data", RELEASED / "340c488/run"),
    (RELEASED / "431156c/sealed", RELEASED / "431156c/pair-run"),
    *(
        (RELEASED / "431156c/periods", RELEASED / "431156c" / run)
        for run in ("period-run", "desk-run", "stopped-desk-run")
    ),
]


@pytest.mark.parametrize(("tasks", "run"), STORED, ids=lambda path: path.name)
def test_the_runs_of_earlier_releases_pass(tasks, run):
    assert verdict(tasks, run) == "pass"
