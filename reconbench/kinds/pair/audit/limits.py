"""Whether a pair's policy must be read: how well amounts alone tell which side of a limit it is."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from reconbench.kinds.pair.audit.features import as_matrix
from reconbench.kinds.pair.scoring.field_values import magnitude
from reconbench.readers.internal import INTERNAL
from reconbench.readers.money import MINOR_UNITS
from reconbench.scoring import learning
from reconbench.scoring.grader import Row
from reconbench.task import Record
from reconbench.taxonomy import FIELD_CORRUPTION
from reconbench.verifier.pairs.postings import net_amount, postings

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
