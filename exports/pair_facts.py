"""What decides the published pair tasks: clauses, the policy and the layout.

The probes need fitting, so `measure` is run by `make baselines` and its result is saved.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from exports.shortcut_probes import gaps, guess_past, layout_scores
from reconbench.audit.probes import aucs
from reconbench.audit.report.tables import ReportTable
from reconbench.audit.results import AuditResult
from reconbench.registry import Row
from reconbench.scoring.inputs import TaskSet
from reconbench.scoring.intervals import wilson
from reconbench.scoring.printing import in_full, with_interval
from reconbench.taxonomy import MATCH
from reconbench.verifier import judge
from reconbench.verifier.pairs.clauses import CLAUSES

_LIMIT_ROWS = {
    "near": "The probe is right, within 5% of a limit",
    "past": "Tasks that are past the limit, of those",
    "edge": "One unit past the limit, of those at it or one past",
    "solver": "A solver with the probe for a policy is right, on all tasks",
}


def measure(tasks: TaskSet) -> dict[str, Any]:
    train, test = list(tasks.of_split("train")), tasks.rows
    decided = Counter(name for task in test for name in task["decided_by"])
    return {
        "decided": {name: decided[name] for name in CLAUSES},
        "limits": _limits(train, test),
        "layouts": _layouts(train, test),
    }


def _limits(train: Sequence[Row], test: Sequence[Row]) -> dict[str, Any]:
    known, unseen = gaps(train), gaps(test)
    near = [gap for gap in unseen if gap.is_near]
    guesses = guess_past([gap for gap in known if gap.is_near], near)
    passes = {
        gap.task["id"]: not is_past
        for gap, is_past in zip(unseen, guess_past(known, unseen), strict=True)
    }
    # For each currency the commonest, which comes last.
    seen = Counter((_currency(task), *task["policy"]["weekend"]) for task in train)
    weekends = {currency: days for (currency, *days), _ in reversed(seen.most_common())}

    def blind_label(task: Row) -> str:
        tolerance = str(10**18) if passes.get(task["id"], True) else "0"
        policy = {"amount_tolerance": tolerance, "fx_tolerance": tolerance, "closed_days": []}
        return judge(task["fields"], policy | {"weekend": weekends.get(_currency(task), [])}).label

    hits = {
        "near": [guess == gap.is_past for guess, gap in zip(guesses, near, strict=True)],
        "past": [gap.is_past for gap in near],
        "edge": [gap.is_past for gap in unseen if gap.is_on_edge],
        "solver": [blind_label(task) == task["label"] for task in test],
    }
    return {name: wilson(sum(each), len(each)) for name, each in hits.items()}


def _currency(task: Row) -> str:
    return (task["fields"]["entries"] or [task["fields"]["ledger"]])[0]["currency"]


def _layouts(train: Sequence[Row], test: Sequence[Row]) -> dict[str, Any]:
    found, clean = {}, {task["id"] for task in test if task["label"] == MATCH}
    for fault, scores in layout_scores(train, test).items():
        faulty, others = (
            np.array([[score] for id_, score in scores.items() if (id_ in clean) == is_clean])
            for is_clean in (False, True)
        )
        (found[fault],) = aucs(faulty, others, paired=False, seed=0)
    return found


def tables(facts: Row, result: AuditResult) -> list[ReportTable]:
    return [
        ReportTable(
            "What each clause decides",
            ["Clause", "A solver without it", "Test tasks"],
            [[name, CLAUSES[name], f"{count:,}"] for name, count in facts["decided"].items()],
            "A clause decides a task if the label changes when that clause is dropped. The aim is "
            "15 tasks or more for each.",
        ),
        ReportTable(
            "Without the policy",
            ["Measure", "Share"],
            [[words, in_full(facts["limits"][name])] for name, words in _LIMIT_ROWS.items()],
            "The probe is boosted trees that see how far a posting is from the expected amount, "
            "with that gap's last digits, but no policy. It guesses whether the gap is past the "
            "tolerance. For the first row it is fitted on train's tasks within 5% of their limit, "
            "and the aim is 0.6 or less. The solver applies the rules with such a guess, no closed "
            "day, and the currency's commonest weekend.",
        ),
        ReportTable(
            "Layout alone",
            ["Class", "AUC"],
            [[name, in_full(auc)] for name, auc in facts["layouts"].items()],
            "The probe is boosted trees that see both formats and which tags, codes and columns "
            "occur, but no value. Each class stands against all clean tasks that have a statement. "
            "A layout without a rate, a name or a bank can't carry that fault, so those classes "
            "stay above the 0.5 of chance.",
        ),
        ReportTable(
            "Held-out layouts",
            ["System", "Shared layouts", "Held-out layouts", "Difference"],
            [_by_layout(card) for card in result["leaderboard"] if card["role"] == "baseline"],
            "This is accuracy on the layouts that train holds, and on those that it does not. Only "
            "`tfidf` reads the wire text, so the others show the effect of the mix of tasks.",
        ),
    ]


def _by_layout(card: Row) -> list[str]:
    return [
        card["name"],
        *(in_full(one["accuracy"]) for one in card["slices"]["layout"].values()),
        with_interval(card["held_out_gap"]["accuracy"], signed=True),
    ]
