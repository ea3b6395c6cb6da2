import re
from itertools import pairwise
from statistics import fmean

import pytest

import reconbench
from reconbench.cli.scoring import score as score_command
from reconbench.kinds.pair.baselines import match_exactly
from reconbench.kinds.pair.grader import GRADER
from reconbench.registry import KINDS, kind_named
from reconbench.scoring.baselines import baseline_scores
from reconbench.storage.tasks import read_tasks

LEDGER = {"references": ["R1"], "amount": "-10.00", "currency": "EUR", "beneficiary": "Acme"}


@pytest.mark.parametrize(
    ("entries", "label"),
    [
        ([{"amount": "-10"}], "MATCH"),
        ([{"references": [], "narrative": "pays R1", "beneficiary": None}], "MATCH"),
        ([{"references": ["R2"]}], "MISSING_MESSAGE"),
        ([{"amount": "-10.01"}], "AMOUNT_MISMATCH"),
        ([{"amount": "-12.00", "charges": "2.00"}], "AMOUNT_MISMATCH"),
        ([{}, {"fee": True}], "DUPLICATE"),
        ([{"beneficiary": "ACME"}], "BENEFICIARY_MISMATCH"),
    ],
)
def test_the_naive_matcher_knows_only_equality(entries, label):
    assert match_exactly({"ledger": LEDGER, "entries": [LEDGER | one for one in entries]}) == label


def test_the_naive_matcher_falls_steadily_with_difficulty():
    def accuracy_at(difficulty):
        tasks = reconbench.tasks(seed=7, split="test", difficulty=difficulty)[:360]
        # Equality can't name a partial name or a corrupt value at any difficulty.
        known = [one for one in tasks if one["label"] not in ("PARTIAL_MATCH", "FIELD_CORRUPTION")]
        return fmean(match_exactly(task["fields"]) == task["label"] for task in known)

    accuracy = [accuracy_at(difficulty) for difficulty in (0, 0.25, 0.5, 0.75, 1)]
    assert all(easier > harder for easier, harder in pairwise(accuracy)), accuracy
    assert accuracy[0] - accuracy[-1] >= 0.3
    assert accuracy[0] > 0.85


def test_the_baselines_rank_as_their_knowledge_does(dataset):
    scores = baseline_scores(dataset, names=GRADER.baselines)
    accuracy = {name: one["metrics"]["accuracy"]["value"] for name, one in scores.items()}
    assert accuracy["oracle"] == 1
    assert accuracy["trees"] > accuracy["naive"] > accuracy["stratified-random"] > 0.15
    assert accuracy["tfidf"] < accuracy["always-match"] + 0.1
    assert scores["always-escalate"]["metrics"]["skill"]["value"] == 0


def test_a_baseline_is_never_fitted_on_the_tasks_it_answers(dataset):
    result = reconbench.score(list(read_tasks(dataset, "train"))[:50], {})
    assert "fitted on the tasks that it is scored on" in result["absent"]["baseline"]


def test_edited_fields_get_an_error_that_names_the_task(dataset):
    task = next(read_tasks(dataset, "test"))
    task["fields"]["ledger"]["amount"] = 12.5
    with pytest.raises(reconbench.InputError, match=f"{task['id']} lack a sound amount"):
        baseline_scores([task], names=["naive"])


def test_one_side_alone_earns_a_little_skill_and_both_earn_more(dataset):
    scores = baseline_scores(dataset, names=["ledger-only", "statement-only", "one-sided"])
    ledger, statement, both = (one["metrics"]["skill"]["value"] for one in scores.values())
    assert 0 < min(ledger, statement) <= max(ledger, statement) < both < 0.2


def test_a_one_sided_baseline_reads_only_its_side(dataset):
    tasks = list(read_tasks(dataset, "test"))
    for name, other in (("ledger-only", "entries"), ("statement-only", "ledger")):
        swapped = [
            task | {"fields": task["fields"] | {other: tasks[0]["fields"][other]}} for task in tasks
        ]
        predict = GRADER.baselines[name].build([])
        assert predict(swapped) == predict(tasks)


@pytest.mark.parametrize("kind", KINDS)
def test_the_help_names_every_baseline(kind):
    [option] = [one for one in score_command.params if one.name == "baseline"]
    assert set(kind_named(kind).grader.baselines) <= set(re.findall(r"[\w-]+", option.help))
