"""The numbers that a probe can measure on one side of a pair task, with its policy."""

import math
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from reconbench.errors import InputError
from reconbench.kinds.pair.baselines import date_of, decimal_of, decimals
from reconbench.readers import read_messages
from reconbench.registry import Row
from reconbench.scoring.learning import ABSENT, Features, magnitude
from reconbench.task import LEDGER_FORMATS, STATEMENT_FORMATS, Policy, Record
from reconbench.verifier.pairs.fields import read_ledger

_QUOTES_EACH_WAY = 6
_REFERENCE = re.compile(r"(?=[A-Za-z-]*\d)[A-Za-z0-9-]{8,}")
_FLAGS = ("fee", "reversal", "charges", "beneficiary", "counterparty", "original_amount")


class _Quote(NamedTuple):
    day: int
    log_rate: float
    owner: str


def _implied_log_rate(record: Record) -> float | None:
    """Return the log of the rate between a record's two amounts, if it has two currencies."""
    if record["original_currency"] in (None, record["currency"]):
        return None
    amount, original = decimal_of(record["amount"]), decimal_of(record["original_amount"])
    return math.log(abs(amount / original)) if amount and original else None


def _day(record: Record) -> int:
    day = date_of(record["value_date"])
    return day.toordinal() if day else 0


class Market:
    """Usual rates and amounts, estimated from the records and never from their labels.

    `records` are by owner, which is a task or a pair of twins.
    """

    def __init__(self, records: Mapping[str, Sequence[Record]]) -> None:
        sizes = defaultdict(list)
        self._quotes: dict[str, dict[str, list[_Quote]]] = defaultdict(dict)
        for owner, owned in records.items():
            rates = defaultdict(list)
            for record in owned:
                sizes[record["currency"]].append(magnitude(decimal_of(record["amount"])))
                if (rate := _implied_log_rate(record)) is not None:
                    rates[record["original_currency"], record["currency"]].append(rate)
                    rates[record["currency"], record["original_currency"]].append(-rate)
            for (source, target), each in rates.items():
                quote = _Quote(_day(owned[0]), median(each), owner)
                self._quotes[source].setdefault(target, []).append(quote)
        for targets in self._quotes.values():
            for quotes in targets.values():
                quotes.sort()
        self._usual_size = {currency: median(each) for currency, each in sizes.items()}

    def usual_size(self, record: Record) -> float:
        return self._usual_size.get(record["currency"], ABSENT)

    def gap(self, record: Record, owner: str) -> float | None:
        """Return the log of a record's rate over the market's rate around its value date."""
        targets, rate = self._quotes[record["original_currency"]], _implied_log_rate(record)
        candidates = [targets.get(record["currency"], [])]
        if rate is None:
            stated = decimal_of(record["fx_rate"])
            if stated is None or stated <= 0:
                return None
            # A CSV row does not name the currency that its rate leads to, so the nearest is taken.
            candidates, rate = list(self._quotes[record["currency"]].values()), math.log(stated)
        around = (_rates_around(quotes, _day(record), owner) for quotes in candidates)
        return min((rate - median(rates) for rates in around if rates), key=abs, default=None)


def _rates_around(quotes: list[_Quote], day: int, owner: str) -> list[float]:
    # The owner's quote is left out, or the other side of the task would show through it.
    at = bisect_left(quotes, (day,))
    nearest = quotes[max(0, at - _QUOTES_EACH_WAY) : at + _QUOTES_EACH_WAY]
    return [quote.log_rate for quote in nearest if quote.owner != owner]


@dataclass(frozen=True)
class SeparateRecords:
    """Each side, read without the other. In a task's `fields`, an MT300 depends on both."""

    ledger: Record
    entries: Sequence[Record]
    opening: Decimal | None
    closing: Decimal | None


def owner_of(task: Row) -> str:
    """Return one name that both twins of a pair share."""
    return str(min(task["id"], task.get("twin") or task["id"]))


def read_separately(task: Row) -> SeparateRecords:
    try:
        ledger = read_ledger(task["ledger"])
        # Only a detailed reading has every format's balances.
        messages = read_messages(task["statement"], detailed=True).messages
    except InputError as error:
        raise InputError(f"task {task['id']} can't be read: {error}") from error
    entries = [entry for message in messages for entry in message.records]
    return SeparateRecords(
        ledger,
        [one for entry in entries for one in entry.get("transactions") or [entry]],
        decimal_of(messages[0].opening_balance),
        decimal_of(messages[-1].closing_balance),
    )


def ledger_features(task: Row, records: SeparateRecords, market: Market) -> Features:
    return {
        **_text_and_policy(task["ledger"], task["policy"]),
        **{name: task.get("ledger_format") == name for name in LEDGER_FORMATS},
        **_record_features(records.ledger, task, market),
    }


def statement_features(task: Row, records: SeparateRecords, market: Market) -> Features:
    entries = records.entries
    amounts = [decimal_of(entry["amount"]) or Decimal(0) for entry in entries]
    features = {
        **_text_and_policy(task["statement"], task["policy"]),
        **{name: task.get("statement_format") == name for name in STATEMENT_FORMATS},
        **{f"entries with {key}": sum(bool(entry[key]) for entry in entries) for key in _FLAGS},
        **_repeat_features(entries, amounts),
        "entries": len(entries),
        "debits": sum(amount < 0 for amount in amounts),
        "pending": sum(entry["status"] != "BOOK" for entry in entries),
        "largest over the rest": _lead_of_largest(amounts),
    }
    if records.opening is not None and records.closing is not None:
        booked = (x for x, entry in zip(amounts, entries, strict=True) if entry["status"] == "BOOK")
        features["balance gap"] = magnitude(records.opening + sum(booked) - records.closing)
        features["opening balance"] = magnitude(records.opening)
        features["closing over opening"] = magnitude(records.closing) - magnitude(records.opening)
    by_name: dict[str, list[float]] = {}
    times_booked = Counter(amounts)
    for entry, amount in zip(entries, amounts, strict=True):
        for name, value in _record_features(entry, task, market).items():
            by_name.setdefault(name, []).append(value)
            # If the ledger's payment looked unlike the others, a duplicate of it would too.
            if times_booked[amount] > 1:
                features[f"repeated entry's {name}"] = value
    for name, values in by_name.items():
        features[f"least {name}"], features[f"most {name}"] = min(values), max(values)
        features[f"mean {name}"] = sum(values) / len(values)
    if rates := [rate for rate in map(_implied_log_rate, entries) if rate is not None]:
        features["range of rates"] = max(rates) - min(rates)
    return features


def _text_and_policy(text: str, policy: Policy) -> Features:
    return {
        "characters": len(text),
        "lines": text.count("\n"),
        "amount tolerance": float(policy["amount_tolerance"]),
        "fx tolerance": float(policy["fx_tolerance"]),
        "closed days": len(policy["closed_days"]),
        "Friday off": "FRI" in policy["weekend"],
    }


def _record_features(record: Record, task: Row, market: Market) -> Features:
    features: Features = {
        "references": len(record["references"]),
        "reference length": max(map(len, record["references"]), default=0),
        **_amount_features(record, task, market),
        **_party_features(record),
    }
    if day := date_of(record["value_date"]):
        features["weekday"] = day.weekday()
    return features


def _amount_features(record: Record, task: Row, market: Market) -> Features:
    amount = decimal_of(record["amount"])
    if not amount:
        return {}
    digits = record["amount"].replace(".", "").lstrip("-0")
    features: Features = {
        "credit": amount > 0,
        "size": magnitude(amount),
        "size for its currency": magnitude(amount) - market.usual_size(record),
        "decimals": decimals(record["amount"]),
        "closing zeros": len(digits) - len(digits.rstrip("0")),
        "first digit": ord(digits[0]),
        "from a round number": magnitude(amount - round(amount / 100) * 100),
    }
    fx_tolerance = float(task["policy"]["fx_tolerance"]) or 1e-9
    if (gap := market.gap(record, owner_of(task))) is not None:
        features["rate over market"] = gap
        features["rate from market"] = abs(gap)
        features["rate from market, in tolerances"] = abs(gap) / fx_tolerance
    rate, implied = decimal_of(record["fx_rate"]), _implied_log_rate(record)
    if rate and rate > 0:
        features["rate digits"] = len(rate.normalize().as_tuple().digits)
        if implied is not None:
            error = abs(abs(math.log(rate)) - abs(implied))
            features["own conversion's error, in tolerances"] = error / fx_tolerance
    if implied is None and (original := decimal_of(record["original_amount"])):
        charges = decimal_of(record.get("charges")) or Decimal(0)
        features["from own original"] = magnitude(abs(abs(amount) - abs(original)) - abs(charges))
    return features


def _party_features(record: Record) -> Features:
    name, account, bic = (record[k] for k in ("beneficiary", "beneficiary_account", "counterparty"))
    features: Features = {}
    if words := (name or "").lower().split():
        features["name length"] = len(name)
        features["name words"] = len(words)
        features["shortest word"] = min(map(len, words))
        features["last word"] = len(words[-1])
        features["vowel share"] = sum(map(name.lower().count, "aeiou")) / len(name)
        features["capitals"] = name.isupper()
        features["full stops"] = name.count(".")
    if account:
        features["account length"] = len(account)
    if bic:
        features["BIC length"] = len(bic)
        features["has a branch"] = bic[8:] not in ("", "XXX")
    if account and bic and account[:2].isalpha():
        features["account and bank in one country"] = account[:2] == bic[4:6]
        features["account names the bank"] = bic[:4] in account
    return features


def _repeat_features(entries: Sequence[Record], amounts: Sequence[Decimal]) -> Features:
    references = [
        {*entry["references"], *_REFERENCE.findall(entry["narrative"] or "")} for entry in entries
    ]
    shared = [
        sum(bool(mine & other) for other in references) - bool(mine) for mine in references
    ] or [0]
    stems = Counter(stem for mine in references for stem in {one[:-2] for one in mine})
    features = {
        "entries that share a reference": sum(map(bool, shared)),
        "most entries under a reference": max(shared),
        "first repeat's place": next((at for at, others in enumerate(shared) if others), -1),
        "repeated reference stems": sum(count > 1 for count in stems.values()),
        "repeated amounts": len(amounts) - len(set(amounts)),
        "repeated sizes": len(amounts) - len(set(map(abs, amounts))),
        "nearest two sizes": min(
            (magnitude(b / a - 1) for a, b in pairwise(sorted(set(map(abs, amounts)))) if a),
            default=ABSENT,
        ),
    }
    for key in ("beneficiary", "beneficiary_account", "counterparty", "value_date"):
        values = [entry[key] for entry in entries if entry[key]]
        features[f"repeated {key}"] = len(values) - len(set(values))
    return features


def _lead_of_largest(amounts: Sequence[Decimal]) -> float:
    sizes = sorted(map(magnitude, amounts))
    return sizes[-1] - sizes[-2] if len(sizes) > 1 else ABSENT
