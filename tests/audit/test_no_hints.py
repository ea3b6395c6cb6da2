"""Pair tasks give no hint of their label: every rule, the policy and both sides must be read."""

from collections import Counter

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import reconbench
from exports.shortcut_probes import gaps, guess_past, layout_scores
from reconbench.audit.probes import aucs
from reconbench.kinds.pair.features import Market
from reconbench.kinds.pair.probes import fit_probes, probe_results
from reconbench.taxonomy import AMOUNT_MISMATCH, BENEFICIARY_MISMATCH, FX_CONVERSION_ERROR, MATCH
from reconbench.verifier.pairs.clauses import CLAUSES, label_without
from reconbench.verifier.pairs.postings import postings


def draw(split, size, seed=7, **changes):
    """Draw tasks of the default recipe, with some of its keys changed."""
    return list(reconbench.tasks(seed=seed, split=split, recipe=changes or "default", size=size))


def draw_for_probes(classes, *, train, pairs, clean):
    """Draw tasks to fit on, and twins and further clean tasks that are held out."""
    evenly = {"seed": 11, "classes": dict.fromkeys(classes, 1)}
    held_out = draw("contrast", 2 * pairs, **evenly) + draw(
        "test", clean, exception_rate=0, **evenly
    )
    return draw("train", train, **evenly), held_out


@pytest.fixture(scope="module")
def published():
    return draw("test", 2000)


@pytest.fixture(scope="module")
def train():
    return draw("train", 1500)


def test_planted_hints_are_found_on_the_side_that_has_them():
    classes = [FX_CONVERSION_ERROR, "DUPLICATE"]
    train, held_out = draw_for_probes(classes, train=900, pairs=200, clean=300)
    for task in train + held_out:
        # A word for TF-IDF, and for the trees a rate that is only ever wrong far from the market.
        if task["label"] == "DUPLICATE":
            task["statement"] = task["statement"].replace(":20:", ":20:COPY ", 1)
            task["statement"] = task["statement"].replace("<MsgId>", "<MsgId>COPY ", 1)
        if task["label"] == FX_CONVERSION_ERROR:
            ledger = task["fields"]["ledger"]
            whole = ledger["amount"].lstrip("-").partition(".")[0]
            wrong = str(int(whole) * 13 // 10)
            for mark in (",", ".", "<"):
                task["ledger"] = task["ledger"].replace(whole + mark, wrong + mark)
    results = probe_results(held_out, fit_probes(train, held_out))
    failed = {
        (one["fault"], one["sees"], one["model"], one["against"])
        for one in results
        if one["verdict"] == "fail"
    }
    for against in ("twins", "clean"):
        assert ("DUPLICATE", "statement", "tfidf", against) in failed
        assert (FX_CONVERSION_ERROR, "ledger", "trees", against) in failed
    assert {one[:2] for one in failed} == {("DUPLICATE", "statement"), (classes[0], "ledger")}


def test_the_market_leaves_out_the_task_that_it_judges():
    def conversion(amount):
        return {
            "amount": amount,
            "currency": "USD",
            "original_amount": "100",
            "original_currency": "EUR",
            "value_date": "2025-05-02",
        }

    market = Market({"ours": [conversion("200")], "theirs": [conversion("100")]})
    assert market.gap(conversion("200"), "ours") == pytest.approx(np.log(2))


def test_auc_agrees_with_scikit_learn_on_ties():
    random = np.random.default_rng(0)
    faulty, clean = random.integers(2, 9, (60, 1)), random.integers(0, 7, (90, 1))
    (figure,) = aucs(faulty, clean, paired=False, seed=0)
    expected = roc_auc_score([1] * 60 + [0] * 90, np.vstack([faulty, clean]))
    assert figure["value"] == pytest.approx(expected)
    assert figure["ci"] == pytest.approx([expected - 0.08, expected + 0.08], abs=0.025)


@pytest.mark.parametrize(("each", "verdict"), [(5, "pass"), (40, "fail")])
def test_a_few_tasks_are_no_proof_of_a_hint(each, verdict):
    tasks = [{"id": str(i), "label": "DUPLICATE" if i % 2 else MATCH} for i in range(2 * each)]
    scores = {task["id"]: {"DUPLICATE": [int(task["id"]) % 2] * 4} for task in tasks}
    assert {one["verdict"] for one in probe_results(tasks, scores)} == {verdict}


def test_every_clause_decides_fifteen_test_tasks(published):
    counts = Counter(name for task in published for name in task["decided_by"])
    assert {name: counts[name] for name in CLAUSES if counts[name] < 15} == {}
    # The column is no proof of itself: drop each clause, and count the answers that go wrong.
    for name in CLAUSES:
        decided = [task for task in published if name in task["decided_by"]][:15]
        labels = [label_without(task["fields"], task["policy"], [name]) for task in decided]
        assert all(label != task["label"] for label, task in zip(labels, decided, strict=True))


def blind_accuracy(train, test):
    known, unseen = ([gap for gap in gaps(tasks) if gap.is_near] for tasks in (train, test))
    guesses = guess_past(known, unseen)
    return sum(guess == gap.is_past for guess, gap in zip(guesses, unseen, strict=True)) / len(
        unseen
    )


def test_near_a_limit_the_policy_must_be_read(train, published):
    assert sum(gap.is_near for gap in gaps(published)) >= 100
    assert blind_accuracy(train, published) <= 0.6
    # The probe does work: it learns limits that are the same in every task.
    fixed = {
        "amount_tolerance": [5, 5],
        "fx_tolerance": [0.002, 0.002],
        "currencies": {"EUR": 1, "USD": 1},
    }
    assert blind_accuracy(draw("train", 600, **fixed), draw("test", 300, **fixed)) > 0.7


def test_amounts_are_as_often_one_unit_past_a_limit_as_at_it(train, published):
    is_past = [gap.is_past for gap in gaps(train + published) if gap.is_on_edge]
    assert len(is_past) >= 80
    assert 0.4 <= sum(is_past) / len(is_past) <= 0.6


def test_layout_alone_says_little(train, published):
    label = {task["id"]: task["label"] for task in published}
    aucs = {
        fault: roc_auc_score([label[id_] == fault for id_ in scores], list(scores.values()))
        for fault, scores in layout_scores(train, published).items()
    }
    # A layout without a rate or a name can't carry these faults, so they never fall to chance.
    assert 0.55 < aucs[FX_CONVERSION_ERROR] < 0.83
    assert 0.55 < aucs[BENEFICIARY_MISMATCH] < 0.74
    assert max(aucs.values()) < 0.83
    assert abs(aucs[AMOUNT_MISMATCH] - 0.5) < 0.08


def misfit_auc(wrong, clean):
    """Return how well a country that is rare for the currency shows a wrong currency."""
    # As the probes do, compare with the clean tasks that could carry the fault.
    clean = [route for route in clean if route[0] in dict(wrong)]
    routes, clean = Counter(clean[::2]), clean[1::2]
    currencies = Counter(currency for currency, _ in routes.elements())
    scores = [-(routes[one] + 0.1) / (currencies[one[0]] + 3) for one in wrong + clean]
    assert min(len(wrong), len(clean)) >= 15
    return roc_auc_score([True] * len(wrong) + [False] * len(clean), scores)


def test_a_wrong_currency_fits_the_country_as_well_as_a_right_one():
    tasks = draw(
        "train",
        900,
        exception_rate=0.5,
        classes={AMOUNT_MISMATCH: 1},
        near_misses={"wrong_currency": 100},
        ledger_formats={"MT103": 1},
        statement_formats={"camt.053": 1},
        entries=[4, 4],
    )
    sides = {"wrong": [], "clean": []}
    for task in tasks:
        fields = task["fields"]
        records = fields["ledger"], fields["entries"][postings(fields)[0]]
        routes = [(one["currency"], (one["counterparty"] or "")[4:6]) for one in records]
        if routes[0][0] != routes[1][0] or task["label"] == MATCH:
            sides["clean" if task["label"] == MATCH else "wrong"].append(routes)
    for side in (0, 1):
        wrong, clean = ([one[side] for one in each if one[side][1]] for each in sides.values())
        assert misfit_auc(wrong, clean) == pytest.approx(0.5, abs=0.1)
        # The probe does work: it notices if half of the faults have a country that fits nothing.
        planted = [(one[0], "ZZ") if at % 2 else one for at, one in enumerate(wrong)]
        assert misfit_auc(planted, clean) > 0.62
