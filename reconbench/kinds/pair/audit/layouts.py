"""What a pair's layout, with every value left out, says of its class."""

import csv
import re
from collections.abc import Sequence

import numpy as np

from reconbench.readers.internal import INTERNAL
from reconbench.scoring import learning
from reconbench.scoring.grader import Row
from reconbench.taxonomy import EXCEPTIONS, MATCH

_ROUNDS = 40
# An element, an MT field, a slash code, a numbered subfield or a SEPA code.
_PART = re.compile(r"<\w+|^:\d\d[A-Z]?:|/[A-Z]{3,4}/|\?\d\d|[A-Z]{3}[A-Z]\+", re.MULTILINE)


def layout_of(task: Row) -> set[str]:
    """Both formats, and the parts that each side has: for a CSV row, the columns that it fills."""
    if task["ledger_format"] == INTERNAL:
        header, row = csv.reader(task["ledger"].splitlines())
        parts = [name for name, value in zip(header, row, strict=True) if value]
    else:
        parts = _PART.findall(task["ledger"])
    return {
        *(f"ledger {part}" for part in (task["ledger_format"], *parts)),
        *(task["statement_format"], *_PART.findall(task["statement"])),
    }


def layout_scores(train: Sequence[Row], test: Sequence[Row]) -> dict[str, dict[str, int]]:
    """By class and test id, how much the layout looks like that class, and not like any MATCH.

    Tasks without a statement are left out.
    """
    train, test = ([task for task in tasks if task["statement"]] for tasks in (train, test))
    layouts = [layout_of(task) for task in (*train, *test)]
    parts = sorted(set().union(*layouts[: len(train)]))
    matrix = np.array([[part in layout for part in parts] for layout in layouts], dtype=float)
    labels = np.array([task["label"] for task in (*train, *test)])
    is_train = np.arange(len(labels)) < len(train)
    ids = np.array([task["id"] for task in (*train, *test)])
    scores = {}
    with learning.fitting():
        for fault in EXCEPTIONS:
            used = np.isin(labels, [fault, MATCH])
            fit, score = used & is_train, used & ~is_train
            if len(set(labels[fit])) == len(set(labels[score])) == 2:
                model = learning.boosted_trees(_ROUNDS).fit(matrix[fit], labels[fit] == fault)
                logits = np.rint(1000 * model.decision_function(matrix[score])).astype(int)
                scores[fault] = dict(zip(ids[score].tolist(), logits.tolist(), strict=True))
    return scores
