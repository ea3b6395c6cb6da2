import json

import numpy as np
import pytest
from click.testing import CliRunner
from pytest import approx

from reconbench import compare, score
from reconbench.cli import main
from reconbench.kinds.period.grader import GRADER as PERIOD_GRADER
from reconbench.scoring.intervals import Sampling, figure
from reconbench.scoring.predictions import Prediction, Predictions
from tests.scoring.cases import figures_in, values, write_rows
from tests.scoring.periods import (
    TASK,
    group,
    link,
    open_items,
    perfect,
    period,
    plain_periods,
    scored,
    true_group,
)

ANSWER = {
    "groups": [
        group("L1", "B1"),
        group("L2 L3", "B2"),
        group("L5", "B3", "AMOUNT_MISMATCH"),
        *(group(f"L{at + 2}", f"B{at}") for at in (4, 5, 6)),
    ],
    "open": open_items(L13="OUTSTANDING", B11="UNIDENTIFIED"),
}


def test_each_metric_of_a_worked_example():
    result = scored(ANSWER)
    # A wrong reason, a part of a group, a missing flag, and three cases left out.
    assert values(result) == approx(
        {
            "skill": 1 - 7 / 9,
            "operational_cost": 7 / 9,
            "closed": 0,
            "case_accuracy": 3 / 9,
            "mismatch_rate": 0,
            "coverage": 4 / 9,
            "link_skill": 3 / 5,
            "match_rate": 3 / 5,
            # The three pieces of the interchangeable group are one match.
            "match_precision": 3 / 4,
            "flag_recall": 1,
            "flag_precision": 1,
            "parse_rate": 1,
        }
    )
    assert [result["metrics"][name]["n"] for name in ("skill", "closed", "match_rate")] == [9, 1, 5]
    assert result["confusion"]["CLEAN"] == {
        "right": 2,
        "unchecked": 0,
        "left_out": 2,
        "misjudged": 0,
        "mismatched": 0,
    }


def test_slices_hold_their_own_cases():
    slices = scored(ANSWER, TASK | {"difficulty": 0.5, "statement_format": "MT950"})["slices"]
    found = {
        name: {
            key: (one["case_accuracy"]["n"], one["case_accuracy"]["value"])
            for key, one in each.items()
        }
        for name, each in slices.items()
    }
    assert found == {
        "pass": {"reference": (2, 1 / 2), "party": (3, 1 / 3)},
        "shape": {"one-to-one": (2, 1 / 2), "many-to-one": (1, 0), "interchangeable": (2, 1 / 2)},
        "group_size": {"2": (2, 1 / 2), "4-5": (2, 0), "6-7": (1, 1)},
        "flag": {"CLEAN": (4, 1 / 2), "AMOUNT_MISMATCH": (1, 0), "VALUE_DATE_MISMATCH": (1, 0)},
        "reason": {"AMBIGUOUS": (2, 0), "OUTSTANDING": (1, 1), "BANK_ONLY": (1, 0)},
        "size": {"1-50": (9, 3 / 9)},
        "difficulty": {"0.4-0.6": (9, 3 / 9)},
        "statement_format": {"MT950": (9, 3 / 9)},
    }


def with_amounts(task_id, currency, *amounts):
    row = dict.fromkeys(("reference", "party", "party_account", "batch", "discount", "fx_rate"))
    row |= {"currency": currency, "value_date": "2025-07-01"}
    line = dict.fromkeys(("charges", "party", "party_account", "narrative"))
    line |= {"value_date": "2025-07-01", "references": [], "type": "payment"}
    fields = {
        "currency": currency,
        "closing_date": "2025-07-31",
        "rows": [row | {"id": f"L{at}", "amount": one} for at, one in enumerate(amounts)],
        "lines": [line | {"id": f"B{at}", "amount": one} for at, one in enumerate(amounts)],
    }
    return plain_periods(1, len(amounts))[0] | {"id": task_id, "fields": fields}


def test_figures_by_amount():
    task = with_amounts("p", "EUR", "-700.00", "200.00", "60.00", "40.00")
    found = values(scored({"groups": [link("L0", "B0"), link("L2", "B3")]}, task))
    assert found["match_rate_by_amount"] == approx(0.7)
    assert found["match_precision_by_amount"] == approx(1400 / 1500)


def test_yen_do_not_outweigh_euros():
    tasks = [with_amounts("yen", "JPY", "9000000"), with_amounts("euro", "EUR", "50.00")]
    result = score(tasks, {"yen": perfect(tasks[0])}, baseline=None)
    assert values(result)["match_rate_by_amount"] == approx(0.5)


def ranked(size, wrong_at, **more):
    """Groups in falling confidence, of which some hold an unknown id."""
    return {
        "groups": [
            link(f"L{at}", "X" if at in wrong_at else f"B{at}", confidence=1 - at / size) | more
            for at in range(size)
        ]
    }


@pytest.mark.parametrize(
    ("wrong_at", "matched"),
    [((), 1000), ((10, 20), 998), ((10, 20, 30), 10), ((10, 777, 801), 499 + 277), ((0, 1, 2), 0)],
)
def test_the_match_rate_at_99_8_percent_takes_the_best_threshold(wrong_at, matched):
    [task] = plain_periods(1, 1000)
    assert values(scored(ranked(1000, wrong_at), task))["match_rate_at_99_8"] == matched / 1000


def test_equal_confidences_stand_or_fall_together():
    [task] = plain_periods(1, 1000)
    answer = ranked(1000, (997, 998, 999), confidence=0.9)
    assert values(scored(answer, task))["match_rate_at_99_8"] == 0


def test_the_match_rate_at_99_8_percent_says_why_it_is_absent():
    [small], [large] = plain_periods(1, 499), plain_periods(1, 500)
    assert "there are 499" in scored(ranked(499, ()), small)["absent"]["match_rate_at_99_8"]
    assert (
        "no group has a confidence" in scored(perfect(large), large)["absent"]["match_rate_at_99_8"]
    )


@pytest.mark.parametrize(
    ("periods", "size", "low"), [(1, 300, 0.21), (3, 100, 0.45), (300, 1, 0.988)]
)
def test_a_perfect_run_is_as_certain_as_its_periods_allow(periods, size, low):
    tasks = plain_periods(periods, size)
    metrics = score(tasks, {one["id"]: perfect(one) for one in tasks}, baseline=None)["metrics"]
    for name in ("skill", "closed", "match_rate", "match_precision"):
        assert metrics[name]["ci"] == [approx(low, abs=0.015), 1]
    assert metrics["mismatch_rate"]["ci"] == [0, approx(1 - low, abs=0.015)]


def test_intervals_cover_when_errors_come_a_period_at_a_time():
    """A tenth of periods are lost whole, so that a third of these samples hold none of them."""
    tasks, random, covered = plain_periods(10, 5), np.random.default_rng(0), 0
    for _ in range(100):
        rows = {one["id"]: Prediction(one["answer"]) for one in tasks if random.random() > 0.1}
        outcomes = PERIOD_GRADER.outcomes(tasks, Predictions("run", rows), PERIOD_GRADER.options())
        low, high = figure(PERIOD_GRADER.statistics([outcomes], ["skill"])["skill"], Sampling())[
            "ci"
        ]
        covered += low <= 0.9 <= high
    assert covered >= 95


def test_one_period_gives_no_clear_margin_unless_it_is_vast():
    [task] = plain_periods(1, 50)
    worse = {"groups": perfect(task)["groups"][:40]}
    margin = compare([task], {"p0": perfect(task)}, {"p0": worse})["margins"]["skill"]
    assert margin["value"] == approx(0.2)
    assert margin["ci"][0] < 0 < margin["ci"][1]


def test_a_comparison_splits_its_margin_by_class():
    tasks = [TASK | {"id": f"p{at}"} for at in range(8)]
    a = {task["id"]: perfect() for task in tasks}
    result = compare(tasks, a, a | {"p2": ANSWER, "p5": {"groups": [group("L98", "B99")]}})
    assert result["margins"]["skill"]["value"] == approx((7 + 29) / 72)
    for name, parts in result["margin_by_class"].items():
        assert sum(one["value"] for one in parts.values()) == approx(
            result["margins"][name]["value"]
        )
    assert result["margin_by_class"]["skill"]["BANK_ONLY"]["value"] == approx((2 + 1) / 72)
    assert (result["mcnemar"]["b"], result["mcnemar"]["c"]) == (2, 0)
    assert [(one["id"], one["a"], one["b"]) for one in result["disagreements"]] == [
        ("p5", "closed", "9 left out, 1 mismatched"),
        ("p2", "closed", "5 left out, 1 misjudged"),
    ]


def test_a_period_with_nothing_in_it_is_closed_and_has_no_skill():
    result = scored({"groups": []}, period("p", []))
    assert (values(result)["closed"], values(result)["skill"]) == (1, None)


def test_a_huge_interchangeable_group_and_a_giant_guess_are_marked_item_by_item():
    rows, lines = ([f"{side}{at}" for at in range(10_000)] for side in "LB")
    whole = true_group(" ".join(rows), " ".join(lines), interchangeable=True, candidates=None)
    pairs = [group(row, line) for row, line in zip(rows, reversed(lines), strict=True)]
    assert values(scored({"groups": pairs}, period("p", [whole])))["closed"] == 1
    [task] = plain_periods(1, 10_000)
    assert values(scored({"groups": [whole]}, task))["mismatch_rate"] == 1


def test_the_commands_print_periods(tmp_path):
    tasks = str(write_rows(tmp_path / "tasks.jsonl", [TASK]))
    a = str(write_rows(tmp_path / "a.jsonl", [{"id": "p1", "answer": ANSWER}]))
    b = str(write_rows(tmp_path / "b.jsonl", [{"id": "p1", "output": json.dumps(perfect())}]))
    printed = CliRunner().invoke(main, ["score", tasks, a, "--baseline", b]).stdout
    assert "skill minus the baseline's is -0.778" in " ".join(printed.split())
    assert "Not shown: figures by amount" in printed
    printed = CliRunner().invoke(main, ["compare", tasks, a, b]).stdout
    assert "A closes 0 periods that B does not, and B closes 1 " in printed
    result = json.loads(CliRunner().invoke(main, ["score", tasks, a, "--json"]).stdout)
    assert result["kind"] == "period"
    for one in figures_in(result):
        assert one["value"] is None or one["ci"][0] <= one["value"] <= one["ci"][1]
