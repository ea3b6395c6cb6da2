"""One side of a task must not show its label."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import reconbench
from reconbench.audit.probes import BAND, aucs
from reconbench.kinds.pair.features import Market
from reconbench.kinds.pair.probes import PROBED, fit_probes, probe_results
from reconbench.taxonomy import FX_CONVERSION_ERROR, MATCH


def draw(tmp_path, classes, *, train, pairs, clean):
    """Tasks to fit on, and twins and further clean tasks that are held out."""

    def tasks(split, size, exception_rate):
        recipe = tmp_path / f"{split}.toml"
        weights = "\n".join(f"{label} = 1" for label in classes)
        recipe.write_text(f"exception_rate = {exception_rate}\n[classes]\n{weights}", "utf-8")
        return list(reconbench.tasks(seed=11, split=split, recipe=recipe, size=size))

    return tasks("train", train, 0.6), tasks("contrast", 2 * pairs, 0.5) + tasks("test", clean, 0)


def test_no_probe_finds_a_tell(tmp_path):
    train, held_out = draw(tmp_path, PROBED, train=3500, pairs=7 * 510, clean=2000)
    results = probe_results(held_out, fit_probes(train, held_out))
    assert len(results) == 7 * 2 * 2 * 2
    assert min(min(one["faulty"], one["clean"]) for one in results) >= 500
    assert [one for one in results if not BAND[0] <= one["auc"]["value"] <= BAND[1]] == []


def test_planted_tells_are_found_on_the_side_that_has_them(tmp_path):
    classes = [FX_CONVERSION_ERROR, "DUPLICATE"]
    train, held_out = draw(tmp_path, classes, train=900, pairs=200, clean=300)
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
def test_a_few_tasks_are_no_proof_of_a_tell(each, verdict):
    tasks = [{"id": str(i), "label": "DUPLICATE" if i % 2 else MATCH} for i in range(2 * each)]
    scores = {task["id"]: {"DUPLICATE": [int(task["id"]) % 2] * 4} for task in tasks}
    assert {one["verdict"] for one in probe_results(tasks, scores)} == {verdict}
