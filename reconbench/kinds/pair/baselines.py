"""The baselines of pair tasks, from constant answers to boosted trees.

They read values as a simple program would, so to them a corrupt value is just unreadable.
To add one, list it in BASELINES at the end.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from decimal import ROUND_HALF_UP, Context, Decimal, InvalidOperation
from difflib import SequenceMatcher
from itertools import takewhile
from typing import Any

import numpy as np

from reconbench import taxonomy
from reconbench.errors import InputError
from reconbench.registry import Row
from reconbench.scoring import learning
from reconbench.scoring.grader import Baseline, Predictor
from reconbench.scoring.intervals import Floats
from reconbench.scoring.learning import ABSENT, magnitude
from reconbench.scoring.predictions import Prediction
from reconbench.task import WEEKDAYS, Fields, Policy, Record

_TEXTS = (
    *("amount", "currency", "value_date", "beneficiary", "beneficiary_account", "counterparty"),
    *("fx_rate", "original_amount", "original_currency"),
)
_LEDGER_TYPES: dict[str, Any] = dict.fromkeys(_TEXTS, str | None) | {"references": list}
_ENTRY_TYPES = _LEDGER_TYPES | dict.fromkeys(("status", "charges", "narrative"), str | None)
_ENTRY_TYPES |= dict.fromkeys(("fee", "reversal"), bool)
_EXACT = Context(prec=200, rounding=ROUND_HALF_UP)
_COMPARED = {
    "beneficiary": taxonomy.BENEFICIARY_MISMATCH,
    "beneficiary_account": taxonomy.BENEFICIARY_MISMATCH,
    "counterparty": taxonomy.COUNTERPARTY_MISMATCH,
    "value_date": taxonomy.VALUE_DATE_MISMATCH,
}
_COMPARED_TEXTS = (
    "currency",
    "original_currency",
    "beneficiary",
    "beneficiary_account",
    "counterparty",
)


def check_fields(tasks: Iterable[Mapping[str, Any]]) -> None:
    """Check the types in the `fields` column, which a user may have edited."""
    for task in tasks:
        entries = ((entry, _ENTRY_TYPES) for entry in task["fields"]["entries"])
        for record, kinds in ((task["fields"]["ledger"], _LEDGER_TYPES), *entries):
            wrong = [key for key, kind in kinds.items() if not isinstance(record.get(key, 0), kind)]
            if wrong or not all(isinstance(one, str) for one in record["references"]):
                raise InputError(
                    f"the fields of task {task['id']} lack a sound {(wrong or ['references'])[0]}; "
                    "`reconbench verify` compares them with the text"
                )


def decimal_of(text: object) -> Decimal | None:
    try:
        value = Decimal(str(text))
    except InvalidOperation:
        return None
    return value if value.is_finite() and abs(value.adjusted()) < 20 else None


def date_of(text: object) -> date | None:
    try:
        return date.fromisoformat(str(text))
    except ValueError:
        return None


def decimals(text: object) -> int:
    return len(str(text or "").partition(".")[2])


def _entries_with_reference(fields: Fields) -> list[Record]:
    """Return the entries in which a reference of the ledger occurs."""
    references = fields["ledger"].get("references") or ()
    return [
        entry
        for entry in fields["entries"]
        if any(
            reference in (entry.get("references") or ())
            or reference in (entry.get("narrative") or "")
            for reference in references
        )
    ]


def _draw_labels(tasks: Sequence[Row]) -> list[Prediction]:
    labels = sorted(task["label"] for task in tasks)
    draws = (hashlib.sha256(b"stratified:" + task["id"].encode()).digest() for task in tasks)
    return [Prediction(labels[int.from_bytes(draw[:8]) % len(labels)]) for draw in draws]


def _is_closed(record: Record, policy: Policy) -> bool:
    day = date_of(record["value_date"])
    closed = {*policy["weekend"], *policy["closed_days"]}
    return day is not None and bool(closed & {WEEKDAYS[day.weekday()], day.isoformat()})


def _one_sided_label(task: Row, sides: Sequence[str]) -> str:
    """Name a fault that shows without comparing the two sides, or else escalate."""
    # Imported late: scoring alone needs no XML library.
    from reconbench.verifier.pairs.case import impossible_values

    entries = task["fields"]["entries"]
    if "statement" in sides and not entries:
        return taxonomy.MISSING_MESSAGE
    records = {"ledger": [task["fields"]["ledger"]], "statement": entries}
    seen = [record for side in sides for record in records[side]]
    if any(map(impossible_values, seen)):
        return taxonomy.FIELD_CORRUPTION
    if any(_is_closed(record, task["policy"]) for record in seen):
        return taxonomy.VALUE_DATE_MISMATCH
    return taxonomy.ESCALATE


def match_exactly(fields: Fields) -> str:
    """Compare values for equality. This knows no tolerance, calendar, name rule or fee."""
    ledger, entries = fields["ledger"], _entries_with_reference(fields)
    if not entries:
        return taxonomy.MISSING_MESSAGE
    found = {taxonomy.DUPLICATE if len(entries) > 1 else taxonomy.MATCH}
    for entry in entries:
        found.add(_compare_amounts(ledger, entry))
        for key, label in _COMPARED.items():
            if ledger.get(key) and entry.get(key) and ledger[key] != entry[key]:
                found.add(label)
    return min(found, key=taxonomy.LABELS.index)


def _compare_amounts(ledger: Record, entry: Record) -> str:
    ours, theirs = decimal_of(ledger.get("amount")), decimal_of(entry.get("amount"))
    rate = decimal_of(ledger.get("fx_rate"))
    if ours is None or theirs is None or ours.is_signed() != theirs.is_signed():
        return taxonomy.AMOUNT_MISMATCH
    original = decimal_of(ledger.get("original_amount"))
    if ledger.get("currency") != entry.get("currency"):
        if rate is None:
            return taxonomy.AMOUNT_MISMATCH
        original, ours = original or ours, _EXACT.quantize(_EXACT.multiply(ours, rate), theirs)
    stated = decimal_of(entry.get("original_amount"))
    if original and stated and abs(original) != abs(stated):
        return taxonomy.AMOUNT_MISMATCH
    if ours == theirs:
        return taxonomy.MATCH
    return taxonomy.AMOUNT_MISMATCH if rate is None else taxonomy.FX_CONVERSION_ERROR


def _whole_texts(tasks: Sequence[Row]) -> list[str]:
    return [
        f"{task['ledger']}\n{task['statement'] or 'NOSTATEMENT'}\n{json.dumps(task['policy'])}"
        for task in tasks
    ]


def _fit_tfidf(train: Sequence[Row]) -> Predictor:
    """Fit a bag of words. It can't compare the sides, so it shows what wording gives away."""
    with learning.fitting():
        words = learning.vectorizer()
        model = learning.logistic_regression()
        model.fit(words.fit_transform(_whole_texts(train)), [task["label"] for task in train])
    return lambda tasks: learning.most_likely(model, words.transform(_whole_texts(tasks)))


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
    return [
        abs((ours - theirs).days) if ours and theirs else ABSENT,
        _is_closed(ledger, policy) if ours else ABSENT,
        _is_closed(entry, policy) if theirs else ABSENT,
    ]


def _task_features(task: Row) -> list[float]:
    ledger, found, policy = (
        task["fields"]["ledger"],
        _entries_with_reference(task["fields"]),
        task["policy"],
    )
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
        *(
            value
            for key in _COMPARED_TEXTS
            for value in _text_features(ledger.get(key), entry.get(key))
        ),
    ]


def _features(tasks: Sequence[Row]) -> Floats:
    return np.array([_task_features(task) for task in tasks], dtype=np.float64)


def _fit_trees(train: Sequence[Row]) -> Predictor:
    """Fit boosted trees on differences between the ledger and the entries with its reference."""
    with learning.fitting():
        model = learning.boosted_trees(60).fit(_features(train), [task["label"] for task in train])

    def predict(tasks: Sequence[Row]) -> list[Prediction]:
        with learning.fitting():
            return learning.most_likely(model, _features(tasks))

    return predict


def _constant(answer: str) -> Baseline:
    return Baseline.from_rule(f"Answers {answer} to every task", lambda task: answer, trivial=True)


def _one_sided(description: str, *sides: str) -> Baseline:
    return Baseline.from_rule(
        description,
        lambda task: _one_sided_label(task, sides),
        columns=("fields", "policy"),
        trivial=True,
        check_rows=check_fields,
    )


BASELINES = {
    "always-match": _constant(taxonomy.MATCH),
    "always-flag": _constant(taxonomy.AMOUNT_MISMATCH),
    "always-escalate": _constant(taxonomy.ESCALATE),
    "stratified-random": Baseline(
        "Draws each answer at random, as often as it is the true label",
        lambda train: _draw_labels,
        trivial=True,
    ),
    "ledger-only": _one_sided(
        "Names an impossible value or a closed value date in the ledger, and escalates the rest",
        "ledger",
    ),
    "statement-only": _one_sided(
        "Names a missing statement, or an impossible value or a closed value date in the "
        "statement, and escalates the rest",
        "statement",
    ),
    "one-sided": _one_sided(
        "Combines ledger-only and statement-only, and never compares the two sides",
        "ledger",
        "statement",
    ),
    "naive": Baseline.from_rule(
        "Finds the entries that carry the reference, and compares values for equality",
        lambda task: match_exactly(task["fields"]),
        columns=("fields",),
        check_rows=check_fields,
    ),
    "tfidf": Baseline(
        "TF-IDF of the wire text and policy, with logistic regression",
        _fit_tfidf,
        columns=("ledger", "statement", "policy"),
        train_size=2000,
    ),
    "trees": Baseline(
        "Boosted trees on engineered comparisons of the fields",
        _fit_trees,
        columns=("fields", "policy"),
        train_size=8000,
        check_rows=check_fields,
    ),
}
