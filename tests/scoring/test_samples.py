"""Figures from repeated samples, and the tasks that it takes to settle a margin."""

from dataclasses import replace
from itertools import combinations
from statistics import mean

import numpy as np
import pytest
from pytest import approx

from reconbench import compare, score
from reconbench.kinds.period.grader import GRADER
from reconbench.scoring import intervals
from reconbench.scoring.intervals import Sampling, figure, is_clear, tasks_to_settle
from reconbench.scoring.predictions import Prediction, Predictions
from tests.scoring.periods import plain_periods

RIGHT = ["yyyyy", "ynyyn", "nnnny", "nnnnn", "yy"]


def test_pass_rates_are_those_of_every_choice_of_samples():
    tasks = [{"id": str(at), "label": "MATCH"} for at in range(len(RIGHT))]
    rows = [
        {"id": task["id"], "requests": [{"output": "MATCH" * (one == "y")} for one in tries]}
        for task, tries in zip(tasks, RIGHT, strict=True)
    ]
    rates = score(tasks, rows, baseline=None)["pass_rates"]
    assert [one["k"] for one in rates] == [1, 2, 4, 5]
    for one in rates:
        chosen = [some for tries in RIGHT for some in combinations(tries.ljust(5, "n"), one["k"])]
        assert one["pass_at_k"]["value"] == approx(mean("y" in some for some in chosen))
        assert one["pass_all_k"]["value"] == approx(mean("n" not in some for some in chosen))


@pytest.mark.parametrize(
    "row",
    [
        {"requests": [{"output": "MATCH"}]},
        {"requests": [{"prompt_tokens": 5}] * 2},
        {"requests": [{"output": "Let me look."}, {"output": "MATCH"}], "ended": "finished"},
    ],
)
def test_one_attempt_has_no_pass_rates(row):
    task = {"id": "1", "label": "MATCH"}
    assert "pass_rates" not in score([task], [task | row], baseline=None)


def margin_of_periods(draw):
    """Forty periods, of which B gives up on a few."""
    tasks = plain_periods(40, 20)

    def outcomes(found):
        rows = {
            task["id"]: Prediction({"groups": task["answer"]["groups"][:count]})
            for task, count in zip(tasks, found, strict=True)
        }
        return GRADER.outcomes(tasks, Predictions("run", rows), GRADER.options())

    a, b = draw.binomial(20, 0.98, 40), draw.binomial(20, 0.98, 40) * (np.arange(40) > 2)
    return GRADER.margins([outcomes(a)], [outcomes(b)])["match_rate"]


def margin_of_pairs(draw):
    return intervals.mean(draw.permutation([1.0] * 14 + [-1.0] * 8 + [0.0] * 78))


@pytest.mark.parametrize("make", [margin_of_periods, margin_of_pairs])
def test_so_many_tasks_settle_a_margin_about_four_times_in_five(make):
    draw = np.random.default_rng(7)
    margin = make(draw)
    assert not is_clear(figure(margin, Sampling()))

    def share_settled(size):
        drawn = (margin.columns[draw.integers(len(margin.columns), size=size)] for _ in range(100))
        return mean(is_clear(figure(replace(margin, columns=one), Sampling())) for one in drawn)

    needed = tasks_to_settle(margin, Sampling())
    assert 0.65 < share_settled(needed) < 0.95


def test_only_a_margin_that_is_neither_clear_nor_zero_gets_an_estimate():
    tasks = [{"id": str(at), "label": ("MATCH", "DUPLICATE")[at % 2]} for at in range(60)]
    true = {task["id"]: task["label"] for task in tasks}
    needed = compare(tasks, true, true | {"0": "ESCALATE"})["tasks_to_settle"]
    assert 200 < needed["accuracy"] < 800 and "parse_rate" not in needed
    assert "accuracy" not in compare(tasks, true, dict.fromkeys(true, "MATCH"))["tasks_to_settle"]
