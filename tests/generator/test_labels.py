from collections import Counter
from itertools import pairwise

import pytest

from reconbench.generator import load_recipe
from reconbench.generator.pairs.faults import FAULTS
from reconbench.task import LEDGER_FORMATS, STATEMENT_FORMATS
from reconbench.taxonomy import EXCEPTIONS
from reconbench.verifier import judge
from tests.generator.corpus import corpus


def relabelled(order):
    return [t for t in corpus() if judge(t["fields"], t["policy"], order=order).label != t["label"]]


@pytest.mark.parametrize("recipe, split", [("default", "test"), ("hard", "contrast")])
def test_the_rules_that_fire_are_the_faults_injected_with_no_redraw(recipe, split):
    for task in corpus(split, recipe=recipe) if recipe != "default" else corpus():
        verdict = judge(task["fields"], task["policy"])
        assert (verdict.label, list(verdict.fired)) == (task["label"], task["faults"]), task["id"]


def test_every_exception_has_a_fault():
    assert tuple(FAULTS) == EXCEPTIONS


def test_two_fifths_of_the_test_split_are_clean_and_each_exception_has_its_share():
    counts = Counter(task["label"] for task in corpus())
    assert 790 <= counts["MATCH"] <= 810
    weights = load_recipe().as_dict()["classes"]
    assert all(abs(counts[label] - 10 * weights[label]) <= 10 for label in EXCEPTIONS)


def test_every_pairing_of_formats_occurs_but_an_mt950_for_a_company():
    pairs = {(task["ledger_format"], task["statement_format"]) for task in corpus()}
    every = {(one, two) for one in LEDGER_FORMATS for two in STATEMENT_FORMATS}
    assert every - pairs == {("INTERNAL", "MT950")}


@pytest.mark.parametrize("rule", EXCEPTIONS)
def test_dropping_a_rule_changes_labels(rule):
    changed = relabelled([label for label in EXCEPTIONS if label != rule])
    assert {task["label"] for task in changed} == {rule}


@pytest.mark.parametrize("first, second", list(pairwise(EXCEPTIONS)))
def test_swapping_two_neighbouring_rules_changes_labels(first, second):
    changed = relabelled([{first: second, second: first}.get(label, label) for label in EXCEPTIONS])
    assert {task["label"] for task in changed} == {first}


def twins():
    tasks = corpus("contrast", recipe="hard")
    for pair in zip(tasks[::2], tasks[1::2], strict=True):
        yield sorted(pair, key=lambda task: task["label"] != "MATCH")


def test_twins_differ_by_one_fault_and_have_equally_many_entries():
    for clean, faulty in twins():
        assert (clean["twin"], faulty["twin"]) == (faulty["id"], clean["id"])
        assert (clean["faults"], faulty["faults"]) == ([], [faulty["label"]])
        assert (clean["policy"], clean["difficulty"]) == (faulty["policy"], faulty["difficulty"])
        assert len(clean["fields"]["entries"]) == len(faulty["fields"]["entries"])


def test_either_twin_comes_first():
    firsts = [task["label"] == "MATCH" for task in corpus("contrast", recipe="hard")[::2]]
    assert 0.45 < sum(firsts) / len(firsts) < 0.55


@pytest.mark.parametrize("label", [label for label in EXCEPTIONS if label != "DUPLICATE"])
def test_a_fault_lands_on_either_side(label):
    sides = Counter(
        (clean["ledger"] != faulty["ledger"], clean["statement"] != faulty["statement"])
        for clean, faulty in twins()
        if faulty["label"] == label
    )
    # Both sides change where they agree on a closed day.
    one_side = sides[True, False], sides[False, True]
    assert min(one_side) > sum(one_side) / 6
