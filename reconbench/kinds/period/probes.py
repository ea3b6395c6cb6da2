"""The probes of period tasks, which are fitted on train.

Some try to find links from ids, order or the bank's references. The others try to spot a flag, a
reason or a planted trap from the ledger alone, or from the statements alone.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from reconbench.audit.probes import FEWEST_CASES, LINK, auc_over_tasks, with_verdicts
from reconbench.audit.results import ProbeResult
from reconbench.kinds.period.features import (
    LINK_PROBES,
    PROBED_CLASSES,
    SideFeatures,
    faulty_and_clean,
    items_of,
    swapped_pairs,
    traps_and_twins,
    words_of,
)
from reconbench.registry import Row
from reconbench.scoring import learning
from reconbench.scoring.learning import as_matrix
from reconbench.task import REASONS

# By period and probe, the scores of its true links or faulty items, and those of the others.
PeriodScores = dict[str, dict[str, list[list[int]]]]

_ROUNDS = 40
# The `fault` of the probes that set planted traps against their twins.
_TRAP = "TRAP"
# The most links that one probe sees in one split, shared out among its periods.
_MOST_LINKS = 6000

# Each probe's fault, what it sees, and its model.
_PROBES = (
    *((LINK, sees, "trees") for sees in LINK_PROBES),
    *(
        (name, side, model)
        for name, sides in (PROBED_CLASSES | {_TRAP: ("ledger", "statement")}).items()
        for side in sides
        for model in ("tfidf", "trees")
    ),
)
# What a probe sets its faulty examples against, if not clean groups.
_AGAINST = {LINK: "swapped", _TRAP: "twins"} | dict.fromkeys(REASONS, "settled")


class _Example(NamedTuple):
    task_id: str
    is_faulty: bool
    seen: Any


def fit_probes(train: Sequence[Row], held_out: Sequence[Row]) -> PeriodScores:
    scores: PeriodScores = {}
    if not train or not held_out:
        return scores
    with learning.fitting():
        to_fit, to_score = _examples(train), _examples(held_out)
        for probe in _PROBES:
            fit, score = to_fit[probe], to_score[probe]
            if sum(one.is_faulty for one in fit) < 2 * FEWEST_CASES or not score:
                continue
            for one, logit in zip(score, _logits(probe[2], fit, score), strict=False):
                of_task = scores.setdefault(one.task_id, {}).setdefault("|".join(probe), [[], []])
                of_task[not one.is_faulty].append(round(100 * float(logit)))
    return scores


def _logits(model: str, fit: Sequence[_Example], score: Sequence[_Example]) -> Any:
    seen, labels = [one.seen for one in (*fit, *score)], [one.is_faulty for one in fit]
    if model == "trees":
        matrix, learner = as_matrix(seen), learning.boosted_trees(_ROUNDS)
    else:
        try:
            matrix = learning.vectorizer().fit(seen[: len(fit)]).transform(seen)
        except ValueError:  # No word occurs twice.
            return []
        learner = learning.logistic_regression()
    return learner.fit(matrix[: len(fit)], labels).decision_function(matrix[len(fit) :])


def _examples(tasks: Sequence[Row]) -> dict[tuple[str, str, str], list[_Example]]:
    examples: dict[tuple[str, str, str], list[_Example]] = {probe: [] for probe in _PROBES}
    for task in tasks:
        for probe, is_faulty, seen in _seen_in(task, max(2, _MOST_LINKS // len(tasks))):
            examples[probe].append(_Example(task["id"], is_faulty, seen))
    return examples


def _seen_in(task: Row, most_links: int) -> Iterator[tuple[tuple[str, str, str], bool, Any]]:
    """Yield a probe, whether the example is faulty or a true link, and what it sees."""
    items = items_of(task)
    sides = dict.fromkeys(probe.sides for probe in LINK_PROBES.values())
    pairs = {each: swapped_pairs(task["id"], items, each, most_links) for each in sides}
    for sees, probe in LINK_PROBES.items():
        for is_true, some in zip((True, False), pairs[probe.sides], strict=True):
            yield from (((LINK, sees, "trees"), is_true, probe.features(*pair)) for pair in some)
    features = SideFeatures(items)
    for name, side, faulty, clean in faulty_and_clean(task, items):
        for is_faulty, item in ((True, faulty), *((False, one) for one in clean)):
            yield (name, side, "tfidf"), is_faulty, words_of(item)
            yield (name, side, "trees"), is_faulty, features(item)
    for is_trap, item in traps_and_twins(task, items):
        yield (_TRAP, item.side, "tfidf"), is_trap, words_of(item)
        yield (_TRAP, item.side, "trees"), is_trap, features(item)


def probe_results(scores: PeriodScores, seed: int = 0) -> list[ProbeResult]:
    results: list[ProbeResult] = []
    for probe in _PROBES:
        key, (fault, sees, model) = "|".join(probe), probe
        by_task = [scores[task_id][key] for task_id in sorted(scores) if key in scores[task_id]]
        faulty, clean = (sum(len(one[which]) for one in by_task) for which in (0, 1))
        if faulty >= FEWEST_CASES:
            results.append(
                {
                    "fault": fault,
                    "sees": sees,
                    "model": model,
                    "against": _AGAINST.get(fault, "clean"),
                    "faulty": faulty,
                    "clean": clean,
                    "auc": auc_over_tasks(by_task, seed),
                    "verdict": "pass",
                }
            )
    return with_verdicts(results)
