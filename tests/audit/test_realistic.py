"""In the recipe `realistic` every clause decides, the policy must be read, and nothing tells."""

import tomllib
from collections import Counter
from pathlib import Path

import pytest
from sklearn.metrics import roc_auc_score

import reconbench
from exports.shortcut_probes import gaps, guess_past, layout_scores
from reconbench.kinds.pair.probes import PROBED, fit_probes, probe_results
from reconbench.taxonomy import AMOUNT_MISMATCH, BENEFICIARY_MISMATCH, FX_CONVERSION_ERROR, MATCH
from reconbench.verifier import deciding_clauses
from reconbench.verifier.pairs.clauses import CLAUSES, label_without
from reconbench.verifier.pairs.postings import postings

SEEDS = Path(__file__).resolve().parents[2] / "seeds"


def draw(split, size, recipe="realistic", **changes):
    table = tomllib.loads((SEEDS / f"{recipe}.toml").read_text("utf-8"))
    return list(reconbench.tasks(seed=7, split=split, recipe=table | changes, size=size))


@pytest.fixture(scope="module")
def published():
    return draw("test", 2000)


@pytest.fixture(scope="module")
def train():
    return draw("train", 1500)


def test_every_clause_decides_fifteen_test_tasks(published):
    counts = Counter(name for task in published for name in task["decided_by"])
    assert {name: counts[name] for name in CLAUSES if counts[name] < 15} == {}
    # The column is no proof of itself: drop each clause, and count the answers that go wrong.
    for name in CLAUSES:
        decided = [task for task in published if name in task["decided_by"]][:15]
        labels = [label_without(task["fields"], task["policy"], [name]) for task in decided]
        assert all(label != task["label"] for label, task in zip(labels, decided, strict=True))


def test_the_column_lacks_no_clause(published):
    for task in published[:60]:
        fields, policy, label = task["fields"], task["policy"], task["label"]
        deciding = [name for name in CLAUSES if label_without(fields, policy, [name]) != label]
        assert task["decided_by"] == deciding == deciding_clauses(fields, policy)


def blind_accuracy(train, test):
    known, unseen = ([gap for gap in gaps(tasks) if gap.is_near] for tasks in (train, test))
    guesses = guess_past(known, unseen)
    return sum(guess == gap.is_past for guess, gap in zip(guesses, unseen, strict=True)) / len(
        unseen
    )


def test_near_a_limit_the_policy_must_be_read(train, published):
    assert sum(gap.is_near for gap in gaps(published)) >= 100
    assert blind_accuracy(train, published) <= 0.6
    assert blind_accuracy(draw("train", 600, "default"), draw("test", 300, "default")) > 0.8


def test_amounts_are_as_often_one_unit_past_a_limit_as_at_it(train, published):
    is_past = [gap.is_past for gap in gaps(train + published) if gap.is_on_edge]
    assert len(is_past) >= 80
    assert 0.4 <= sum(is_past) / len(is_past) <= 0.6


def test_no_probe_finds_a_tell(train, published):
    held_out = published + draw("contrast", 600)
    results = probe_results(held_out, fit_probes(train, held_out))
    assert {one["fault"] for one in results} == set(PROBED)
    assert [one for one in results if one["verdict"] != "pass"] == []


def test_layout_alone_says_less_than_in_the_default_recipe(train, published):
    label = {task["id"]: task["label"] for task in published}
    aucs = {
        fault: roc_auc_score([label[id_] == fault for id_ in scores], list(scores.values()))
        for fault, scores in layout_scores(train, published).items()
    }
    # A layout without a rate or a name can't carry these faults, so they never fall to chance.
    # In `default` they are 0.86 and 0.75.
    assert 0.55 < aucs[FX_CONVERSION_ERROR] < 0.83
    assert 0.55 < aucs[BENEFICIARY_MISMATCH] < 0.74
    assert max(aucs.values()) < 0.83
    assert abs(aucs[AMOUNT_MISMATCH] - 0.5) < 0.08


def misfit_aucs(recipe):
    """For each side, how well a country that is rare for the currency shows a wrong currency."""
    tasks = draw(
        "train",
        900,
        recipe,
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
    found = []
    for side in (0, 1):
        wrong, clean = ([one[side] for one in each if one[side][1]] for each in sides.values())
        # As the probes do, against the clean tasks that could carry the fault.
        clean = [route for route in clean if route[0] in dict(wrong)]
        routes, clean = Counter(clean[::2]), clean[1::2]
        currencies = Counter(currency for currency, _ in routes.elements())
        scores = [-(routes[one] + 0.1) / (currencies[one[0]] + 3) for one in wrong + clean]
        assert min(len(wrong), len(clean)) >= 15
        found.append(roc_auc_score([True] * len(wrong) + [False] * len(clean), scores))
    return found


def test_a_wrong_currency_fits_the_country_as_well_as_a_right_one():
    assert max(misfit_aucs("default")) > 0.62
    assert misfit_aucs("realistic") == pytest.approx([0.5, 0.5], abs=0.1)
