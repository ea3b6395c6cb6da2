"""The probes of pair tasks, which try to spot a fault from the ledger or the statement alone.

They are fitted on train. Twins are all in the contrast split, so none is fitted on.
"""

import json
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from reconbench import taxonomy
from reconbench.audit.probes import FEWEST_CASES, aucs, with_verdicts
from reconbench.audit.results import ProbeResult
from reconbench.kinds.pair.baselines import check_fields
from reconbench.kinds.pair.features import (
    Market,
    ledger_features,
    owner_of,
    read_separately,
    statement_features,
)
from reconbench.registry import Row
from reconbench.scoring import learning
from reconbench.scoring.learning import as_matrix
from reconbench.verifier.pairs.postings import postings

# Per task and fault, one score for each of _PROBES. Higher means more likely faulty.
ProbeScores = dict[str, dict[str, list[int]]]

_PROBES = (("ledger", "tfidf"), ("ledger", "trees"), ("statement", "tfidf"), ("statement", "trees"))
_ROUNDS = 40


def _both_carry(*keys: str) -> Callable[[Row], bool]:
    def check(task: Row) -> bool:
        fields = task["fields"]
        return any(
            fields["ledger"][key] and fields["entries"][index][key]
            for index in postings(fields)
            for key in keys
        )

    return check


def _is_conversion(task: Row) -> bool:
    return bool(task["fields"]["ledger"]["fx_rate"])


# The faults that only both sides together can show, and which clean tasks could carry each.
PROBED: dict[str, Callable[[Row], bool]] = {
    taxonomy.MISSING_MESSAGE: lambda task: True,
    taxonomy.AMOUNT_MISMATCH: lambda task: True,
    taxonomy.FX_CONVERSION_ERROR: _is_conversion,
    taxonomy.DUPLICATE: lambda task: True,
    taxonomy.BENEFICIARY_MISMATCH: _both_carry("beneficiary", "beneficiary_account"),
    taxonomy.COUNTERPARTY_MISMATCH: _both_carry("counterparty"),
    taxonomy.PARTIAL_MATCH: _both_carry("beneficiary", "counterparty"),
}


def _faults_to_score(task: Row, label_of: dict[str, str]) -> list[str]:
    """Return the faults for which a task is an example, faulty or clean."""
    if task["label"] != taxonomy.MATCH:
        return [task["label"]]
    if task.get("twin"):
        return [label_of.get(task["twin"], taxonomy.MATCH)]
    return [fault for fault, could_carry in PROBED.items() if could_carry(task)]


def fit_probes(train: Sequence[Row], held_out: Sequence[Row]) -> ProbeScores:
    """For each fault, learn to tell its tasks from the clean tasks that could have had it."""

    def probed(tasks: Sequence[Row]) -> list[Row]:
        return [t for t in tasks if t["statement"] and t["label"] in (*PROBED, taxonomy.MATCH)]

    train, held_out = probed(train), probed(held_out)
    tasks = [*train, *held_out]
    check_fields(tasks)
    label_of = {task["id"]: task["label"] for task in tasks}
    faults = [_faults_to_score(task, label_of) for task in tasks]
    scores: ProbeScores = {}
    if len(train) < 2 * FEWEST_CASES or not held_out:
        return scores
    with learning.fitting():
        inputs = _inputs(tasks, len(train))
        for fault in PROBED:
            fit = [at for at in range(len(train)) if fault in faults[at]]
            score = [at for at in range(len(train), len(tasks)) if fault in faults[at]]
            is_faulty = [tasks[at]["label"] == fault for at in fit]
            if not score or min(map(is_faulty.count, (True, False))) < FEWEST_CASES:
                continue
            for (_, kind), matrix in zip(_PROBES, inputs, strict=True):
                trees = kind == "trees"
                model = learning.boosted_trees(_ROUNDS) if trees else learning.logistic_regression()
                logits = model.fit(matrix[fit], is_faulty).decision_function(matrix[score])
                for at, logit in zip(score, logits, strict=True):
                    of_task = scores.setdefault(tasks[at]["id"], {})
                    of_task.setdefault(fault, []).append(round(1000 * float(logit)))
    return scores


def _inputs(tasks: Sequence[Row], train_size: int) -> list[Any]:
    """Return a matrix of features for each of _PROBES."""
    read = [read_separately(task) for task in tasks]
    market = Market(
        {owner_of(task): [one.ledger, *one.entries] for task, one in zip(tasks, read, strict=True)}
    )
    matrices = []
    for side, features in (("ledger", ledger_features), ("statement", statement_features)):
        texts = [f"{task[side]}\n{json.dumps(task['policy'])}" for task in tasks]
        words = learning.vectorizer().fit(texts[:train_size]).transform(texts)
        numbers = [features(task, one, market) for task, one in zip(tasks, read, strict=True)]
        matrices += [words, as_matrix(numbers)]
    return matrices


def probe_results(held_out: Sequence[Row], scores: ProbeScores, seed: int = 0) -> list[ProbeResult]:
    """Return each probe's AUC against the twins, and against all clean tasks."""
    results: list[ProbeResult] = []
    for fault in PROBED:
        scored = [task for task in held_out if fault in scores.get(task["id"], ())]
        faulty = [task for task in scored if task["label"] == fault]
        twinned = [task for task in faulty if fault in scores.get(task.get("twin", ""), ())]
        clean = [
            task for task in scored if task["label"] == taxonomy.MATCH and not task.get("twin")
        ]
        populations = {
            "twins": ([task["id"] for task in twinned], [task["twin"] for task in twinned]),
            "clean": ([task["id"] for task in faulty], [task["id"] for task in clean]),
        }
        for against, ids in populations.items():
            if min(map(len, ids)) < FEWEST_CASES:
                continue
            ours, theirs = (np.array([scores[one][fault] for one in side]) for side in ids)
            figures = aucs(ours, theirs, paired=against == "twins", seed=seed)
            results += [
                {
                    "fault": fault,
                    "sees": sees,
                    "model": model,
                    "against": against,
                    "faulty": len(ours),
                    "clean": len(theirs),
                    "auc": auc,
                    "verdict": "pass",
                }
                for (sees, model), auc in zip(_PROBES, figures, strict=True)
            ]
    return with_verdicts(results)
