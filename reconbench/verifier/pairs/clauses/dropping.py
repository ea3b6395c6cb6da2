"""The label that a solver gives without some clauses, and the clauses that so decide a task."""

from collections.abc import Container, Iterable, Sequence
from functools import partial

from reconbench.errors import InputError
from reconbench.readers.internal import INTERNAL
from reconbench.readers.money import is_decimal, negated
from reconbench.task import Fields, Policy, Record
from reconbench.taxonomy import (
    AMOUNT_MISMATCH,
    BENEFICIARY_MISMATCH,
    COUNTERPARTY_MISMATCH,
    EXCEPTIONS,
    FX_CONVERSION_ERROR,
    MATCH,
    PARTIAL_MATCH,
    RULES,
)
from reconbench.verifier.names import likeness
from reconbench.verifier.pairs.clauses.catalogue import CLAUSES
from reconbench.verifier.pairs.clauses.names import clauses_on, likeness_without
from reconbench.verifier.pairs.clauses.postings import (
    candidates,
    carriers_without,
    in_batch,
    standing_without,
)
from reconbench.verifier.pairs.rules import CHECKS
from reconbench.verifier.pairs.rules.case import CheckedRecord, PairCase

_PLACES = {name: place for place, name in enumerate(CLAUSES)}
_HEAVIEST_FIRST = tuple(rule.label for rule in sorted(RULES, key=lambda rule: -rule.weight))
_PARTY_FIELDS = {
    BENEFICIARY_MISMATCH: ("beneficiary", "beneficiary_account"),
    COUNTERPARTY_MISMATCH: ("counterparty",),
}
_CORRUPTION_CLAUSES = {
    "currency": "corrupt_currency",
    "amount": "corrupt_amount",
    "value_date": "corrupt_date",
    "counterparty": "corrupt_bic",
    "beneficiary_account": "corrupt_iban",
    "fx_rate": "corrupt_rate",
    "charges": "corrupt_charges",
    "original_amount": "corrupt_original",
    "original_currency": "corrupt_original",
}
_NUMBERS = ("amount", "fx_rate", "charges", "original_amount")
_AMOUNT_RULES = (AMOUNT_MISMATCH, FX_CONVERSION_ERROR)
_NAME_RULES = (BENEFICIARY_MISMATCH, PARTIAL_MATCH)
_BEFORE_NAMES = EXCEPTIONS[: EXCEPTIONS.index(BENEFICIARY_MISMATCH)]


class _Asked:
    """Drops no clause, and notes each that is asked for, with the steps that asked."""

    def __init__(self) -> None:
        self.step = ""
        self.steps: dict[str, list[str]] = {}

    def __contains__(self, name: object) -> bool:
        self.steps.setdefault(str(name), []).append(self.step)
        return False


def label_without(fields: Fields, policy: Policy, clauses: Iterable[str]) -> str:
    """The label from a solver that lacks all these clauses. With none, it is `judge`'s."""
    without = frozenset([clauses] if isinstance(clauses, str) else clauses)
    if unknown := sorted(without - CLAUSES.keys()):
        raise InputError(f"no such clause: {', '.join(unknown)}")
    carriers = carriers_without(fields, list(range(len(fields["entries"]))), without)
    case = _case(fields, standing_without(fields["entries"], carriers, without), policy, without)
    _read_amounts(case, without)
    case.likeness = partial(likeness_without, without)
    return _first_firing(case, _HEAVIEST_FIRST if "rule_order" in without else EXCEPTIONS)


def deciding_clauses(fields: Fields, policy: Policy) -> list[str]:
    """The clauses of the prompt of which each, dropped alone, changes the task's label."""
    return list(Ablation(fields, policy).deciding())


class Ablation:
    """A task judged once, step by step. `fired` is as in `judge`'s verdict.

    A clause that no step asked for can't change the label, and a step that did not ask for a
    clause comes out the same without it. So few clauses are tried, each on few steps.
    """

    def __init__(self, fields: Fields, policy: Policy) -> None:
        self._fields, self._among = fields, candidates(fields)
        self._asked = asked = _Asked()
        asked.step = "carriers"
        self._carriers = carriers_without(fields, self._among, asked)
        asked.step = "standing"
        self._stand = standing_without(fields["entries"], self._carriers, asked)
        asked.step = "records"
        self._case = case = _case(fields, self._stand, policy, asked)
        asked.step = "amounts"
        _read_amounts(case, asked)
        self.fired: list[str] = []
        for asked.step in EXCEPTIONS:
            if _fires(case, asked.step):
                self.fired.append(asked.step)
        self.label = self.fired[0] if self.fired else MATCH

    def deciding(self) -> dict[str, str]:
        """Each clause that decides, in the order of CLAUSES, with the label without it."""
        labels = {
            name: self._label_without((name,), steps) for name, steps in self._asked.steps.items()
        }
        if self.fired[1:]:
            labels["rule_order"] = min(self.fired, key=_HEAVIEST_FIRST.index)
        if self.label not in _BEFORE_NAMES:
            labels.update(self._labels_without_names())
        found = [name for name, label in labels.items() if label != self.label]
        return {name: labels[name] for name in sorted(found, key=_PLACES.__getitem__)}

    def _label_without(self, without: tuple[str], steps: list[str]) -> str:
        case, fields = self._case, self._fields
        case.without = without
        if steps[0] in CHECKS:
            return self._relabel(steps)
        if steps[0] == "amounts":
            records = [case.ledger, *case.postings]
            before = [record.sound for record in records]
            _read_amounts(case, without)
            label = self._relabel(_AMOUNT_RULES)
            for record, sound in zip(records, before, strict=True):
                record.sound = sound
            return label
        if steps[0] == "records":
            return _first_firing(_case(fields, self._stand, case.policy, without))
        carriers = self._carriers
        if steps[0] == "carriers":
            carriers = carriers_without(fields, self._among, without)
        stand = standing_without(fields["entries"], carriers, without)
        if stand == self._stand:
            return self.label
        known = {posting.index: posting for posting in case.postings}
        postings = [known.get(at) or CheckedRecord(fields["entries"][at], at) for at in stand]
        return _first_firing(PairCase(case.ledger, postings, (), [], case.policy, explains=False))

    def _relabel(self, changed: Container[str]) -> str:
        for rule in EXCEPTIONS:
            if _fires(self._case, rule) if rule in changed else rule in self.fired:
                return rule
        return MATCH

    def _labels_without_names(self) -> Iterable[tuple[str, str]]:
        """Past the rule on duplicates, just one posting stands."""
        case = self._case
        ours, theirs = case.ledger.sound["beneficiary"], case.postings[0].sound["beneficiary"]
        if not (ours and theirs) or ours == theirs:
            return
        case.without, known = (), likeness(ours, theirs)
        for name in clauses_on(ours, theirs):
            case.likeness = partial(likeness_without, frozenset([name]))
            if case.likeness(ours, theirs) != known:
                yield name, self._relabel(_NAME_RULES)
        case.likeness = likeness


def _first_firing(case: PairCase, order: Sequence[str] = EXCEPTIONS) -> str:
    for rule in order:
        if _fires(case, rule):
            return rule
    return MATCH


def _fires(case: PairCase, rule: str) -> bool:
    if CHECKS[rule](case):
        return True
    if rule in _PARTY_FIELDS:
        ours = case.ledger.record
        for posting in case.postings:
            for field in _PARTY_FIELDS[rule]:
                if (not ours[field]) != (not posting.record[field]):
                    return "absent_field" in case.without
    return False


def _case(fields: Fields, stand: list[int], policy: Policy, without: Container[str]) -> PairCase:
    entries = fields["entries"]
    if stand[1:] and "every_posting" in without:
        stand = stand[:1] * len(stand)
    postings = [_checked(in_batch(entries[at], entries, without), without, at) for at in stand]
    ledger = _checked(fields["ledger"], without)
    return PairCase(ledger, postings, entries, [], policy, without=without, explains=False)


def _checked(record: Record, without: Container[str], index: int | None = None) -> CheckedRecord:
    checked = CheckedRecord(record, index)
    for field in list(checked.impossible):
        is_usable = field not in _NUMBERS or is_decimal(record[field])
        # A CSV row's original amount is its amount over again.
        own = field.removeprefix("original_") if record.get("format") == INTERNAL else field
        if is_usable and _CORRUPTION_CLAUSES[own] in without:
            del checked.impossible[field]
            checked.sound[field] = record[field]
    return checked


def _read_amounts(case: PairCase, without: Container[str]) -> None:
    _read_expected_amount(case.ledger, without)
    for posting in case.postings:
        _read_charges(posting, without)


def _read_charges(posting: CheckedRecord, without: Container[str]) -> None:
    amount, charges = posting.sound["amount"], posting.sound["charges"]
    if not (amount and charges):
        return
    if "included_charges" in without:
        posting.sound = {**posting.sound, "charges": None}
    elif amount[0] != "-" and "charges_on_credit" in without:
        posting.sound = {**posting.sound, "charges": negated(charges)}


def _read_expected_amount(ledger: CheckedRecord, without: Container[str]) -> None:
    ours = ledger.sound
    amount, original = ours["amount"], ours["original_amount"]
    if ours["format"] == INTERNAL or not (amount and original) or amount[0] != "-":
        return
    currency, its_currency = ours["currency"], ours["original_currency"]
    if ours["format"] == "MT300":
        if "deal_leg" in without:
            leg = {"amount": original, "currency": its_currency}
            ledger.sound = {**ours, **leg, "original_amount": amount[1:]}
            ledger.sound["original_currency"] = currency
    elif (amount[1:], currency) != (original, its_currency) and "settlement_amount" in without:
        ledger.sound = {**ours, "amount": negated(original), "currency": its_currency}
