"""The tables on the recipe `realistic`, and those that hold it against `default`.

Its tasks are drawn in memory. Whatever needs fitting is read from exports/baselines-realistic/, so
that a report needs no train split.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np

import reconbench
from exports.scorecards import SEED, cards_of
from exports.shortcut_probes import gaps, guess_past, layout_scores
from reconbench.audit.fitted import save_fitted
from reconbench.audit.probes import aucs
from reconbench.audit.report.tables import ReportTable, compact_leaderboard, probes
from reconbench.audit.results import AuditResult
from reconbench.errors import InputError
from reconbench.kinds.pair.probes import probe_results
from reconbench.registry import Row
from reconbench.scoring.inputs import TaskSet, read_task_set
from reconbench.scoring.intervals import wilson
from reconbench.scoring.printing import in_full, with_interval
from reconbench.storage.atomic import write_bytes
from reconbench.storage.jsonl import encode_object, read_object, read_rows
from reconbench.storage.rows import rows_sha256
from reconbench.taxonomy import EXCEPTIONS, MATCH
from reconbench.verifier import deciding_clauses, judge
from reconbench.verifier.pairs.clauses import CLAUSES

FOLDER = "baselines-realistic"
_SHORTCUTS = "shortcuts.json"
# So many tasks of train show whether it has changed.
_TRAIN_SAMPLE = 50
_LIMIT_ROWS = {
    "near": "The probe is right, within 5% of a limit",
    "past": "Tasks that are past the limit, of those",
    "edge": "One unit past the limit, of those at it or one past",
    "solver": "A solver with the probe for a policy is right, on all tasks",
}


def publish_realistic(
    exports: Path, fit: bool, sizes: Mapping[str, int] | None = None, **stated: str
) -> dict[str, ReportTable]:
    """`sizes` are by default the recipe's. `stated` describes the machine that fits."""
    sizes = {**(sizes or {}), **({} if fit else {"train": _TRAIN_SAMPLE})}
    folder, default = exports / FOLDER, read_task_set(exports / f"seed-{SEED}")
    train, test, contrast = (
        list(reconbench.tasks(SEED, split, recipe="realistic", size=sizes.get(split)))
        for split in ("train", "test", "contrast")
    )
    tasks = TaskSet(test, "test", rows_sha256(test), [*train, *test, *contrast])
    inputs = rows_sha256([*train[:_TRAIN_SAMPLE], *test, *contrast, *default.rows])
    if fit:
        save_fitted(tasks, folder, **stated)
        found = {"default": _shortcuts(default), "realistic": _shortcuts(tasks)}
        write_bytes(folder / _SHORTCUTS, encode_object({"inputs_sha256": inputs, "recipes": found}))
    saved = read_object(folder / _SHORTCUTS)
    if saved["inputs_sha256"] != inputs:
        raise InputError("fitted on other tasks; `make baselines` fits them again", folder)

    cards = cards_of(tasks, exports / "runs-realistic", folder)
    scores = {row["id"]: row["scores"] for _, row in read_rows(folder / "probes.jsonl")}
    found = {"leaderboard": cards, "probes": probe_results([*test, *contrast], scores)}
    result = cast(AuditResult, {"kind": "pair", **found})
    return {
        "realistic-leaderboard": compact_leaderboard(result),
        "realistic-held-out": _held_out_table(cards),
        "realistic-probes": probes(result),
        "pair-clauses": _clause_table({"default": default.rows, "realistic": test}),
        "pair-limits": _limit_table(saved["recipes"]),
        "pair-layouts": _layout_table(saved["recipes"]),
    }


def _shortcuts(tasks: TaskSet) -> dict[str, Any]:
    train = list(tasks.of_split("train"))
    return {"limits": _limits(train, tasks.rows), "layouts": _layouts(train, tasks.rows)}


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


def _held_out_table(cards: Sequence[Row]) -> ReportTable:
    rows = [
        [
            card["name"],
            *(in_full(one["accuracy"]) for one in card["slices"]["layout"].values()),
            with_interval(card["held_out_gap"]["accuracy"], signed=True),
        ]
        for card in cards
        if card["role"] == "baseline"
    ]
    return ReportTable("Held-out layouts", ["System", "Shared", "Held-out", "Difference"], rows)


def _clause_table(tests: Mapping[str, Sequence[Row]]) -> ReportTable:
    counts = [
        Counter(name for task in test for name in deciding_clauses(task["fields"], task["policy"]))
        for test in tests.values()
    ]
    rows = [[name, does, *(f"{one[name]:,}" for one in counts)] for name, does in CLAUSES.items()]
    return ReportTable("Clauses", ["Clause", "A solver without it", *tests], rows)


def _limit_table(recipes: Mapping[str, Row]) -> ReportTable:
    rows = [
        [words, *(in_full(one["limits"][name]) for one in recipes.values())]
        for name, words in _LIMIT_ROWS.items()
    ]
    return ReportTable("Without the policy", ["Share", *recipes], rows)


def _layout_table(recipes: Mapping[str, Row]) -> ReportTable:
    rows = [
        [fault, *(in_full(one["layouts"][fault]) for one in recipes.values())]
        for fault in EXCEPTIONS
        if all(fault in one["layouts"] for one in recipes.values())
    ]
    return ReportTable("Layout alone", ["Against all clean tasks", *recipes], rows)
