import json

import numpy as np

from reconbench.taxonomy import ESCALATE, LABELS, MATCH


def from_confusion(confusion):
    """Tasks and predictions that give confusion[true][answer]."""
    pairs = [
        (label, answer)
        for label, counts in confusion.items()
        for answer, count in counts.items()
        for _ in range(count)
    ]
    tasks = [{"id": f"t{index}", "label": label} for index, (label, _) in enumerate(pairs)]
    return tasks, {task["id"]: answer for task, (_, answer) in zip(tasks, pairs, strict=True)}


def labelled(n, seed=0):
    random = np.random.default_rng(seed)
    return [
        {"id": f"t{index}", "label": MATCH if index % 2 else LABELS[random.integers(9)]}
        for index in range(n)
    ]


def noisy(tasks, error, seed=0):
    """Rows that are replaced by a random answer at the rate `error`."""
    random = np.random.default_rng(seed)
    answers = (*LABELS, ESCALATE)
    return [
        {
            "id": task["id"],
            "label": answers[random.integers(11)] if random.random() < error else task["label"],
            "confidence": round(random.random(), 2),
        }
        for task in tasks
    ]


def write_rows(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def write_run(folder, rows, **record):
    write_rows(folder / "predictions.jsonl", rows)
    (folder / "run.json").write_text(json.dumps(record), encoding="utf-8")
    return folder


def values(result):
    return {name: figure["value"] for name, figure in result["metrics"].items()}


def figures_in(value):
    if isinstance(value, dict) and "ci" in value:
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from figures_in(part)
