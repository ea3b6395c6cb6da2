"""The worked periods under tests/cases/periods, and awkward ones against a brute force."""

import json
from collections import Counter
from pathlib import Path
from random import Random

import pytest

from reconbench.clauses import later_clauses
from reconbench.task import FLAGS, PASSES, REASONS
from reconbench.verifier.periods import read_period, settle
from reconbench.verifier.periods.fields import period_signature
from tests.verifier.periods.brute_editions import brute_answer
from tests.verifier.periods.months import awkward, outline

CASES = sorted(p for p in (Path(__file__).parents[2] / "cases/periods").iterdir() if p.is_dir())


def _text(path):
    return path.read_text(encoding="utf-8")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_worked_period_has_its_answer(case):
    fields = read_period(_text(case / "ledger.csv"), [_text(case / "statement.sta")])
    policy = json.loads(_text(case / "policy.json"))
    settlement = settle(fields, policy)
    assert outline(settlement.answer) == outline(json.loads(_text(case / "expected.json")))
    assert settlement.answer == brute_answer(fields, policy)
    assert settlement.proof["holds"]
    assert not settlement.warnings


def test_a_brute_force_of_the_rules_agrees_on_awkward_periods():
    seen = Counter()
    for seed in range(450):
        fields, policy = awkward(seed)
        try:
            expected = brute_answer(fields, policy)
        except OverflowError:
            seen["too large"] += 1
            continue
        settlement = settle(fields, policy)
        assert settlement.answer == expected, seed
        assert settlement.report["proof"]["holds"]
        seen.update(item["reason"] for item in expected["open"])
        for group in expected["groups"]:
            seen.update([group["by"], *group["flags"], group["interchangeable"]])
    assert seen["too large"] < 10
    names = {*PASSES, *FLAGS, *REASONS, True} - later_clauses(1) - {"schedule"}
    assert min(seen[name] for name in names) >= 2


def test_cp_sat_agrees_on_awkward_periods():
    from tests.verifier.periods.cp_sat import SolverRules

    solved = 0
    for seed in range(300, 340):
        fields, policy = awkward(seed)
        solver = SolverRules(fields, policy)
        assert settle(fields, policy).answer == solver.answer(), seed
        solved += solver.seconds > 0
    assert solved >= 10


def test_the_indexes_for_large_periods_change_no_answer(monkeypatch):
    periods = [awkward(seed) for seed in range(700, 900)]
    answers = [settle(*period).answer for period in periods]
    for module in ("parties", "citations", "flags"):
        monkeypatch.setattr(f"reconbench.verifier.periods.{module}._FEW", 0)
    assert [settle(*period).answer for period in periods] == answers


def test_order_and_ids_change_neither_the_answer_nor_the_signature():
    for seed in range(500, 650):
        fields, policy = awkward(seed)
        draw, other, names = Random(seed), dict(fields), {}
        for side in ("rows", "lines"):
            shuffled = draw.sample(fields[side], len(fields[side]))
            other[side] = [{**item, "id": f"{draw.random()}"} for item in shuffled]
            names |= {new["id"]: old["id"] for old, new in zip(shuffled, other[side], strict=True)}
        groups, reasons = outline(settle(other, policy).answer)
        renamed = (
            {(frozenset(map(names.get, ids)), *rest) for ids, *rest in groups},
            {names[name]: reason for name, reason in reasons.items()},
        )
        assert renamed == outline(settle(fields, policy).answer), seed
        assert period_signature(other) == period_signature(fields)


def test_the_signature_changes_with_any_value():
    fields, _ = awkward(1)
    signatures = [period_signature(fields), period_signature({**fields, "currency": "USD"})]
    for side in ("rows", "lines"):
        first, *rest = fields[side]
        for key in first.keys() - {"id"}:
            signatures.append(period_signature({**fields, side: [{**first, key: "x"}, *rest]}))
    assert len(set(signatures)) == len(signatures)
