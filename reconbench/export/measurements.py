"""The card's measurements. Each takes a bounded number of tasks, so that its cost is flat."""

from itertools import islice
from typing import Any

from reconbench.contamination.measure import compare_shards
from reconbench.contamination.results import ContaminationReport
from reconbench.export.reading import StoredDataset, StoredShard
from reconbench.scoring.baseline_runs import baseline_scores
from reconbench.scoring.grader import UnavailableError

SCORED_TASKS = 2_000
COMPARED_TRAIN_TASKS = 20_000
COMPARED_HELD_OUT_TASKS = 2_000
# Large tasks come few to a shard, so this bounds their cost.
_MOST_SHARDS = 20


def baselines(source: StoredDataset) -> dict[str, Any] | None:
    if not source.of("test"):
        return None
    kind = source.kind
    test = _first_tasks(source.of("test"), SCORED_TASKS)
    scores, absent = baseline_scores(test, split="test"), {}
    if (fitted := kind.grader.default_baseline) not in scores:
        train = _first_tasks(source.of("train"), kind.grader.baselines[fitted].train_size)
        try:
            scores |= baseline_scores([*train, *test], split="test", names=[fitted])
        except UnavailableError as error:
            absent[fitted] = str(error)
    return {
        "test_tasks": len(test),
        "of": sum(shard.tasks for shard in source.of("test")),
        "scores": {
            name: {metric: scores[name]["metrics"][metric] for metric in kind.maker.card.metrics}
            for name in kind.grader.baselines
            if name in scores
        },
        "descriptions": {name: scored["description"] for name, scored in scores.items()},
        "absent": absent,
    }


def contamination(
    source: StoredDataset, jobs: int | None, answers: bool
) -> ContaminationReport | None:
    train = _first_shards(source.of("train"), COMPARED_TRAIN_TASKS)
    held_out = [
        shard
        for split in source.splits
        if split != "train"
        for shard in _first_shards(source.of(split), COMPARED_HELD_OUT_TASKS)
    ]
    if not train or not held_out:
        return None
    report = compare_shards([one.path for one in train], [one.path for one in held_out], jobs=jobs)
    # The overlap is counted by class.
    return report if answers else report | {"surface": None}


def _first_shards(shards: list[StoredShard], limit: int) -> list[StoredShard]:
    chosen = []
    for shard in shards[:_MOST_SHARDS]:
        if limit <= 0:
            break
        chosen.append(shard)
        limit -= shard.tasks
    return chosen


def _first_tasks(shards: list[StoredShard], limit: int) -> list[Any]:
    return list(
        islice((task for shard in _first_shards(shards, limit) for task in shard.read()), limit)
    )
