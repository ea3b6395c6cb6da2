"""Boosted trees on differences between the ledger and the entries that carry its reference."""

from collections.abc import Sequence
from decimal import Decimal
from difflib import SequenceMatcher
from itertools import takewhile

import numpy as np

from reconbench.kinds.pair.scoring.field_values import (
    ABSENT,
    carriers,
    date_of,
    decimal_of,
    decimals,
    magnitude,
)
from reconbench.scoring import learning
from reconbench.scoring.grader import Baseline, Predictor, Row
from reconbench.scoring.intervals import Floats
from reconbench.scoring.predictions import Prediction
from reconbench.task import WEEKDAYS, Policy, Record

_TEXTS = ("currency", "original_currency", "beneficiary", "beneficiary_account", "counterparty")


def _amount_features(ledger: Record, entry: Record, policy: Policy) -> list[float]:
    ours, theirs = decimal_of(ledger.get("amount")), decimal_of(entry.get("amount"))
    rate, charges = decimal_of(ledger.get("fx_rate")), decimal_of(entry.get("charges"))
    if not ours or theirs is None:
        return [ABSENT] * 5
    if rate and ledger.get("currency") != entry.get("currency"):
        ours *= rate
    gap = min(abs(theirs - ours), abs(theirs + abs(charges or Decimal(0)) - ours))
    originals = [decimal_of(side.get("original_amount")) for side in (ledger, entry)]
    return [
        rate is not None,
        ours.is_signed() == theirs.is_signed(),
        magnitude(gap) - magnitude(Decimal(policy["amount_tolerance"])),
        magnitude(gap / ours) - magnitude(Decimal(policy["fx_tolerance"])),
        abs(originals[0]) == abs(originals[1]) if originals[0] and originals[1] else ABSENT,
    ]


def _text_features(ours: str | None, theirs: str | None) -> list[float]:
    if not ours or not theirs:
        return [ABSENT] * 4
    ours, theirs = ours.casefold(), theirs.casefold()
    return [
        SequenceMatcher(None, ours, theirs).ratio(),
        sum(takewhile(bool, map(str.__eq__, ours, theirs))),
        min(len(ours), len(theirs)),
        abs(len(ours) - len(theirs)),
    ]


def _date_features(ledger: Record, entry: Record, policy: Policy) -> list[float]:
    ours, theirs = date_of(ledger.get("value_date")), date_of(entry.get("value_date"))
    closed = {*policy["weekend"], *policy["closed_days"]}
    return [
        abs((ours - theirs).days) if ours and theirs else ABSENT,
        *(
            bool(closed & {WEEKDAYS[day.weekday()], day.isoformat()}) if day else ABSENT
            for day in (ours, theirs)
        ),
    ]


def _task_features(task: Row) -> list[float]:
    ledger, found, policy = task["fields"]["ledger"], carriers(task["fields"]), task["policy"]
    special = [
        [entry for entry in found if entry.get("fee")],
        [entry for entry in found if entry.get("reversal")],
        [entry for entry in found if entry.get("status") != "BOOK"],
    ]
    plain = [entry for entry in found if not any(entry in kind for kind in special)]
    entry = plain[-1] if plain else {}
    return [
        *map(len, (task["fields"]["entries"], found, plain, *special)),
        *(decimals(side.get("amount")) for side in (ledger, entry)),
        *_amount_features(ledger, entry, policy),
        *_date_features(ledger, entry, policy),
        *(value for key in _TEXTS for value in _text_features(ledger.get(key), entry.get(key))),
    ]


def _features(tasks: Sequence[Row]) -> Floats:
    return np.array([_task_features(task) for task in tasks], dtype=np.float64)


def _fit(train: Sequence[Row]) -> Predictor:
    with learning.fitting():
        model = learning.boosted_trees(60).fit(_features(train), [task["label"] for task in train])

    def predict(tasks: Sequence[Row]) -> list[Prediction]:
        with learning.fitting():
            return learning.most_likely(model, _features(tasks))

    return predict


BASELINE = Baseline(
    "Boosted trees on engineered comparisons of the fields",
    _fit,
    columns=("fields", "policy"),
    train_size=8000,
)
