"""Check 6 on runs that differ in their tools, on a difference under study, and on handicaps."""

import pytest

from reconbench import InputError, audit_runs
from reconbench.prompts.prompt import load_prompt
from reconbench.registry import kind_named
from reconbench.storage.runs import tool_access
from tests.audit.audits import escalating, findings_of
from tests.scoring.cases import labelled, write_run

TASKS = labelled(100)
RIGHT = escalating(TASKS, 0)


def settings(view="wire", prompt="default", **more):
    at_desk = {"tools": {"version": 1, "sha256": "d" * 64}} if view == "desk" else {}
    chosen = load_prompt(
        kind_named("period"), "wire" if at_desk else view, prompt, tools=bool(at_desk)
    )
    decoding = {"model": "m", "samples": 1, "temperature": 0, "max_tokens": 64}
    return {"prompt": chosen.record(), "view": chosen.view, **decoding, **at_desk, **more}


PROGRAM = {"tool_access": "program", "model": "engine"}


@pytest.fixture
def verdict(tmp_path):
    def verdict(*records, rows=(), varies=()):
        runs = [
            write_run(tmp_path / f"run-{at}", rows[at] if rows else RIGHT, **record)
            for at, record in enumerate(records)
        ]
        found = findings_of("matched_conditions", TASKS, runs, varies)
        return min((one["verdict"] for one in found), key="fail warn not measured pass".index)

    return verdict


@pytest.mark.parametrize(
    ("record", "tools"),
    [
        ({}, None),
        (settings(), "none"),
        (settings("desk"), "desk"),
        (settings("desk", tool_access="code"), "code"),
    ],
)
def test_a_record_implies_its_tools(record, tools):
    assert tool_access(record) == tools


@pytest.mark.parametrize(
    ("ours", "theirs", "varies", "expected"),
    [
        (settings("desk"), settings(), [], "fail"),
        (settings("desk"), settings(), ["tools"], "pass"),
        (settings("desk"), settings("fields"), ["tools"], "pass"),
        (settings("desk"), settings(prompt="names-only"), ["tools"], "fail"),
        (settings("desk"), settings(max_tokens=8), ["tools"], "fail"),
        (settings("desk"), settings(model="other"), ["tools"], "warn"),
        (settings("desk", tool_access="code"), settings("desk"), [], "fail"),
        (settings("fields"), settings(), ["view"], "pass"),
        (settings(samples=5, temperature=1), settings(), ["samples", "temperature"], "pass"),
        (settings(), settings(), ["max_tokens"], "fail"),
        (settings(group="g", samples=5), settings(group="g"), ["samples"], "fail"),
        (PROGRAM, PROGRAM, [], "pass"),
        (PROGRAM, settings(), [], "fail"),
        (PROGRAM, settings(), ["tools"], "pass"),
    ],
)
def test_only_a_declared_difference_is_allowed(verdict, ours, theirs, varies, expected):
    assert verdict(ours, theirs, varies=varies) == expected


@pytest.mark.parametrize(
    ("varies", "runs", "cause"), [("luck", 2, "must name some of tools"), ("tools", 1, "of two")]
)
def test_what_cannot_vary_is_refused(varies, runs, cause):
    with pytest.raises(InputError, match=cause):
        audit_runs(TASKS, [RIGHT] * runs, varies=[varies])


LOSSES = {
    "cut off": {"output": "<think>So", "requests": [{"finish_reason": "length"}]},
    "failed": {"label": None, "requests": [{"error": "HTTP 500"}]},
    "empty": {"output": " "},
    "null": {"label": None},
    "out of steps": {"label": None, "steps": 3, "ended": "out of steps"},
    "broken off": {"label": None, "steps": 3, "ended": "no reply"},
    "missing": None,
}


def losing(count, loss, rows=RIGHT):
    return [{"id": row["id"], **loss} for row in rows[:count] if loss] + rows[count:]


@pytest.mark.parametrize("loss", LOSSES)
def test_a_lead_over_a_reference_that_lost_tasks(verdict, loss):
    weak, both = escalating(TASKS, 0.5, 1), (settings(), settings())
    assert verdict(*both, rows=[RIGHT, losing(20, LOSSES[loss], weak)]) == "fail"
    assert verdict(*both, rows=[RIGHT, losing(3, LOSSES[loss], weak)]) == "warn"
    # Few tasks, but the whole of the margin.
    assert verdict(*both, rows=[RIGHT, losing(9, LOSSES[loss])]) == "fail"
    # Neither is favoured if both lost the same tasks, or if the candidate is behind.
    assert verdict(*both, rows=[losing(20, LOSSES[loss], one) for one in (RIGHT, weak)]) == "pass"
    assert verdict(*both, rows=[weak, losing(20, LOSSES[loss])]) == "pass"


@pytest.mark.parametrize(("loss", "expected"), [("cut off", "pass"), ("failed", "fail")])
def test_a_study_of_the_token_limit_excuses_only_replies_that_it_cut(verdict, loss, expected):
    rows = [RIGHT, losing(50, LOSSES[loss])]
    assert verdict(settings(), settings(max_tokens=8), rows=rows, varies=["max_tokens"]) == expected


def test_a_reply_with_no_answer_in_it_is_the_references_own_fault(verdict):
    rows = [RIGHT, losing(50, {"output": "Banks are complicated."})]
    assert verdict(settings(), settings(), rows=rows) == "pass"
