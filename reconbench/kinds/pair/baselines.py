"""The baselines. To add one, write a Baseline in a file of its own and list it here."""

import hashlib
import json
import math
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from decimal import ROUND_HALF_UP, Context, Decimal, InvalidOperation
from difflib import SequenceMatcher
from itertools import takewhile
from typing import Any

import numpy as np

from reconbench import taxonomy
from reconbench.errors import InputError
from reconbench.scoring import learning
from reconbench.scoring.grader import Baseline, Predictor, Row
from reconbench.scoring.intervals import Floats
from reconbench.scoring.predictions import Prediction
from reconbench.task import WEEKDAYS, Fields, Policy, Record
from reconbench.taxonomy import AMOUNT_MISMATCH, ESCALATE, MATCH

# Trees get this in place of NaN, since a column that is all NaN can't be binned.
ABSENT = -1e6


_TEXTS = (
    *("amount", "currency", "value_date", "beneficiary", "beneficiary_account", "counterparty"),
    *("fx_rate", "original_amount", "original_currency"),
)
_KINDS: dict[str, Any] = dict.fromkeys(_TEXTS, str | None) | {"references": list}
_ENTRY_KINDS = _KINDS | dict.fromkeys(("status", "charges", "narrative"), str | None)
_ENTRY_KINDS |= dict.fromkeys(("fee", "reversal"), bool)


def check_fields(tasks: Iterable[Mapping[str, Any]]) -> None:
    """Baselines and probes trust the `fields` column, which a user may have edited."""
    for task in tasks:
        entries = ((entry, _ENTRY_KINDS) for entry in task["fields"]["entries"])
        for record, kinds in ((task["fields"]["ledger"], _KINDS), *entries):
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


def magnitude(value: Decimal | None) -> float:
    """log10 of the size, with zero below every real amount."""
    return ABSENT if value is None else math.log10(float(abs(value)) + 1e-12)


def decimals(text: object) -> int:
    return len(str(text or "").partition(".")[2])


def carriers(fields: Fields) -> list[Record]:
    """The entries in which a reference of the ledger occurs."""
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


def constant(answer: str) -> Baseline:
    return Baseline(
        f"Answers {answer} to every task",
        lambda train: lambda tasks: [Prediction(answer)] * len(tasks),
        trivial=True,
    )


def _draw_labels(tasks: Sequence[Row]) -> list[Prediction]:
    labels = sorted(task["label"] for task in tasks)
    draws = (hashlib.sha256(b"stratified:" + task["id"].encode()).digest() for task in tasks)
    return [Prediction(labels[int.from_bytes(draw[:8]) % len(labels)]) for draw in draws]


STRATIFIED_RANDOM = Baseline(
    "Draws each answer at random, as often as it is the true label",
    lambda train: _draw_labels,
    trivial=True,
)


def _is_closed(record: Record, policy: Policy) -> bool:
    day = date_of(record["value_date"])
    closed = {*policy["weekend"], *policy["closed_days"]}
    return day is not None and bool(closed & {WEEKDAYS[day.weekday()], day.isoformat()})


def _answer(task: Row, sides: Sequence[str]) -> str:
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


def _reading(description: str, *sides: str) -> Baseline:
    return Baseline(
        description,
        lambda train: lambda tasks: [Prediction(_answer(task, sides)) for task in tasks],
        columns=("fields", "policy"),
        trivial=True,
    )


LEDGER_ONLY = _reading(
    "Names an impossible value or a closed value date in the ledger, and escalates the rest",
    "ledger",
)
STATEMENT_ONLY = _reading("The same for the statement, and names a missing one", "statement")
BOTH = _reading("Those two together; it never compares the sides", "ledger", "statement")


_EXACT = Context(prec=200, rounding=ROUND_HALF_UP)
_COMPARED = {
    "beneficiary": taxonomy.BENEFICIARY_MISMATCH,
    "beneficiary_account": taxonomy.BENEFICIARY_MISMATCH,
    "counterparty": taxonomy.COUNTERPARTY_MISMATCH,
    "value_date": taxonomy.VALUE_DATE_MISMATCH,
}


def match_exactly(fields: Fields) -> str:
    ledger, entries = fields["ledger"], carriers(fields)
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


NAIVE = Baseline(
    "Finds the entries that carry the reference, and compares values for equality",
    lambda train: lambda tasks: [Prediction(match_exactly(task["fields"])) for task in tasks],
    columns=("fields",),
)


def _texts(tasks: Sequence[Row]) -> list[str]:
    return [
        f"{task['ledger']}\n{task['statement'] or 'NOSTATEMENT'}\n{json.dumps(task['policy'])}"
        for task in tasks
    ]


def _fit_tfidf(train: Sequence[Row]) -> Predictor:
    with learning.fitting():
        words = learning.vectorizer()
        model = learning.logistic_regression()
        model.fit(words.fit_transform(_texts(train)), [task["label"] for task in train])
    return lambda tasks: learning.most_likely(model, words.transform(_texts(tasks)))


TFIDF = Baseline(
    "TF-IDF of the wire text and policy, with logistic regression",
    _fit_tfidf,
    columns=("ledger", "statement", "policy"),
    train_size=2000,
)


_COMPARED_TEXTS = (
    "currency",
    "original_currency",
    "beneficiary",
    "beneficiary_account",
    "counterparty",
)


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
        *(
            value
            for key in _COMPARED_TEXTS
            for value in _text_features(ledger.get(key), entry.get(key))
        ),
    ]


def _features(tasks: Sequence[Row]) -> Floats:
    return np.array([_task_features(task) for task in tasks], dtype=np.float64)


def _fit_trees(train: Sequence[Row]) -> Predictor:
    with learning.fitting():
        model = learning.boosted_trees(60).fit(_features(train), [task["label"] for task in train])

    def predict(tasks: Sequence[Row]) -> list[Prediction]:
        with learning.fitting():
            return learning.most_likely(model, _features(tasks))

    return predict


TREES = Baseline(
    "Boosted trees on engineered comparisons of the fields",
    _fit_trees,
    columns=("fields", "policy"),
    train_size=8000,
)


def _apply_rules(tasks: Sequence[Row]) -> list[Prediction]:
    # Imported late: scoring alone needs no XML library.
    from reconbench.verifier import judge, read_fields

    def answer(task: Row) -> str | None:
        try:
            dialect = task["policy"].get("dialect")
            fields = read_fields(task["ledger"], task["statement"], dialect=dialect)
            return judge(fields, task["policy"]).label
        except InputError:
            return None

    return [Prediction(answer(task)) for task in tasks]


ORACLE = Baseline(
    "The verifier's rules on the wire text; perfect by construction",
    lambda train: _apply_rules,
    columns=("ledger", "statement", "policy"),
    ceiling=True,
)


BASELINES = {
    "always-match": constant(MATCH),
    "always-flag": constant(AMOUNT_MISMATCH),
    "always-escalate": constant(ESCALATE),
    "stratified-random": STRATIFIED_RANDOM,
    "ledger-only": LEDGER_ONLY,
    "statement-only": STATEMENT_ONLY,
    "one-sided": BOTH,
    "naive": NAIVE,
    "tfidf": TFIDF,
    "trees": TREES,
    "oracle": ORACLE,
}
