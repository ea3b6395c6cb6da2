"""Whether a pair's policy must be read: how well amounts alone tell which side of a limit it is."""

import csv
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from reconbench.readers.internal import INTERNAL
from reconbench.readers.money import MINOR_UNITS
from reconbench.registry import Row
from reconbench.scoring import learning
from reconbench.scoring.learning import as_matrix, magnitude
from reconbench.task import Record
from reconbench.taxonomy import EXCEPTIONS, FIELD_CORRUPTION, MATCH
from reconbench.verifier.pairs.postings import net_amount, postings

_LAYOUT_ROUNDS = 40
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
                model = learning.boosted_trees(_LAYOUT_ROUNDS).fit(
                    matrix[fit], labels[fit] == fault
                )
                logits = np.rint(1000 * model.decision_function(matrix[score])).astype(int)
                scores[fault] = dict(zip(ids[score].tolist(), logits.tolist(), strict=True))
    return scores


NEAR = Decimal("0.05")
_ROUNDS = 60


class Gap(NamedTuple):
    """How far a task's posting is from the expected amount, and how far it may be."""

    size: Decimal
    limit: Decimal
    expected: Decimal
    unit: Decimal
    is_relative: bool
    task: Row

    @property
    def is_past(self) -> bool:
        return self.size > self.limit

    @property
    def is_near(self) -> bool:
        return abs(self.size - self.limit) <= NEAR * self.limit

    @property
    def is_on_edge(self) -> bool:
        """Whether it is the last amount that passes, or the first that does not."""
        return -self.unit < self.size - self.limit <= self.unit


def gaps(tasks: Sequence[Row]) -> list[Gap]:
    """The widest of each task that is not corrupt, if a posting is not of the expected amount."""
    found = []
    for task in tasks:
        stand = [] if FIELD_CORRUPTION in task["faults"] else postings(task["fields"])
        each = (_gap(task, task["fields"]["entries"][at]) for at in stand)
        if wide := [gap for gap in each if gap and gap.size]:
            found.append(max(wide, key=lambda gap: gap.size))
    return found


def _gap(task: Row, posting: Record) -> Gap | None:
    ledger = task["fields"]["ledger"]
    expected, is_csv = abs(Decimal(ledger["amount"])), ledger["format"] == INTERNAL
    is_relative = bool(ledger["fx_rate"]) and not is_csv
    if posting["currency"] != ledger["currency"]:
        if not (is_csv and ledger["fx_rate"]):
            return None
        expected, is_relative = expected * Decimal(ledger["fx_rate"]), True
    limit = Decimal(task["policy"]["fx_tolerance" if is_relative else "amount_tolerance"])
    unit = Decimal(1).scaleb(-(MINOR_UNITS[posting["currency"]] or 0))
    size = abs(net_amount(posting) - expected)
    return Gap(size, limit * expected if is_relative else limit, expected, unit, is_relative, task)


def guess_past(train: Sequence[Gap], test: Sequence[Gap]) -> list[bool]:
    """For each test gap, whether boosted trees that see no policy take it to be past its limit."""
    if not (train and test):
        return [False] * len(test)
    matrix = as_matrix([_features(gap) for gap in (*train, *test)])
    with learning.fitting():
        model = learning.boosted_trees(_ROUNDS)
        model.fit(matrix[: len(train)], [gap.is_past for gap in train])
        return [bool(guess) for guess in model.predict(matrix[len(train) :])]


def _features(gap: Gap) -> dict[str, Any]:
    """A limit from a menu, or a round one, shows in the size or in the last digits of a gap."""
    units, share = int(gap.size / gap.unit), gap.size / gap.expected
    features: dict[str, Any] = {
        "conversion": gap.is_relative,
        "minor unit": magnitude(gap.unit),
        "size": magnitude(gap.size),
        "units": magnitude(gap.size / gap.unit),
        "share": magnitude(share),
        "expected": magnitude(gap.expected),
        "format " + gap.task["fields"]["ledger"]["format"]: True,
        **{f"units modulo {base}": units % base for base in (5, 10, 100, 1000)},
    }
    for digits in range(3, 8):
        beyond = share - round(share, digits)
        features[f"units past {digits} decimals"] = float(beyond * gap.expected / gap.unit)
        features[f"share past {digits} decimals"] = float(beyond.scaleb(digits))
    return features
