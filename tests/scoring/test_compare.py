import numpy as np
import pytest
from pytest import approx
from scipy import stats

from reconbench import InputError, compare
from reconbench.scoring.intervals import Sampling, average, figure, proportion, wilson
from reconbench.taxonomy import MATCH
from tests.scoring.cases import labelled, noisy, write_run


def discordant(b, c, both_right=100):
    tasks = [{"id": str(index), "label": MATCH} for index in range(b + c + both_right)]
    a_run = {str(i): "DUPLICATE" if b <= i < b + c else MATCH for i in range(len(tasks))}
    b_run = {str(i): "DUPLICATE" if i < b else MATCH for i in range(len(tasks))}
    return compare(tasks, a_run, b_run)


def test_mcnemar_is_continuity_corrected():
    test = discordant(40, 95)["mcnemar"]
    assert (test["b"], test["c"], test["chi2"]) == (40, 95, approx(21.6))
    assert test["p_value"] == approx(stats.chi2.sf(21.6, 1))


@pytest.mark.parametrize(("b", "c"), [(2, 9), (0, 5), (4, 4), (20, 4)])
def test_mcnemar_is_exact_for_small_counts(b, c):
    test = discordant(b, c)["mcnemar"]
    assert test["method"] == "exact"
    assert test["p_value"] == approx(stats.binomtest(b, b + c).pvalue)


def test_relative_error_reduction():
    assert discordant(40, 10)["relative_error_reduction"]["value"] == approx(0.75)
    assert discordant(0, 10)["relative_error_reduction"]["value"] is None


def test_the_bootstrap_is_paired():
    tasks = labelled(200)
    result = compare(tasks, noisy(tasks, 0.4), noisy(tasks, 0.4))
    assert {tuple(margin["ci"]) for margin in result["margins"].values()} == {(0, 0)}
    assert (result["mcnemar"]["p_value"], result["disagreements"]) == (1, [])


@pytest.mark.parametrize("rate", [None, 0.02])
def test_the_classes_sum_to_the_margin(rate):
    tasks = labelled(300)
    result = compare(tasks, noisy(tasks, 0.1), noisy(tasks, 0.5, seed=1), exception_rate=rate)
    assert {"skill", "accuracy", "severity_weighted_recall"} <= set(result["margin_by_class"])
    for name, parts in result["margin_by_class"].items():
        a, b = (result[side]["metrics"][name]["value"] for side in "ab")
        assert result["margins"][name]["value"] == approx(a - b)
        assert sum(part["value"] for part in parts.values()) == approx(a - b)
        assert a != b


def test_the_costliest_disagreement_comes_first():
    tasks = [{"id": "x", "label": MATCH}, {"id": "y", "label": "AMOUNT_MISMATCH"}]
    result = compare(tasks, tasks, {"x": "DUPLICATE", "y": MATCH})
    assert [(one["id"], one["cost_b"]) for one in result["disagreements"]] == [("y", 20), ("x", 2)]


def test_subsets_are_paired_on_the_tasks_they_share(tmp_path):
    tasks = labelled(30)

    def run(name, rows):
        return write_run(tmp_path / name, rows, ids=[row["id"] for row in rows])

    result = compare(tasks, run("a", tasks[:20]), run("b", tasks[12:]))
    assert (result["n"], result["subset"], result["margins"]["accuracy"]["value"]) == (8, True, 0)
    with pytest.raises(InputError, match="no task in common"):
        compare(tasks, run("c", tasks[:5]), run("d", tasks[5:]))


@pytest.mark.parametrize("hit", [False, True])
def test_runs_that_never_or_always_hit_have_no_narrower_interval_than_one(hit):
    one = proportion(np.full(77, hit))
    assert figure(average([one] * 3), Sampling()) == wilson(77 * hit, 77)
