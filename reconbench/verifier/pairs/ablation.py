"""The label that a solver gives without some clauses, and the clauses that so decide a task."""

from collections.abc import Container, Iterable
from functools import partial

from reconbench.task import Fields, Policy
from reconbench.taxonomy import (
    AMOUNT_MISMATCH,
    BENEFICIARY_MISMATCH,
    EXCEPTIONS,
    FX_CONVERSION_ERROR,
    MATCH,
    PARTIAL_MATCH,
)
from reconbench.verifier.names import likeness
from reconbench.verifier.pairs.case import CheckedRecord, PairCase
from reconbench.verifier.pairs.clauses import (
    CLAUSES,
    HEAVIEST_FIRST,
    candidates,
    carriers_without,
    case_without,
    fires,
    first_firing,
    read_amounts,
    standing_without,
)
from reconbench.verifier.pairs.name_clauses import clauses_on, likeness_without
from reconbench.verifier.pairs.rules import CHECKS

_PLACES = {name: place for place, name in enumerate(CLAUSES)}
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
        self._case = case = case_without(fields, self._stand, policy, asked)
        asked.step = "amounts"
        read_amounts(case, asked)
        self.fired: list[str] = []
        for asked.step in EXCEPTIONS:
            if fires(case, asked.step):
                self.fired.append(asked.step)
        self.label = self.fired[0] if self.fired else MATCH

    def deciding(self) -> dict[str, str]:
        """Each clause that decides, in the order of CLAUSES, with the label without it."""
        labels = {
            name: self._label_without((name,), steps) for name, steps in self._asked.steps.items()
        }
        if self.fired[1:]:
            labels["rule_order"] = min(self.fired, key=HEAVIEST_FIRST.index)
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
            read_amounts(case, without)
            label = self._relabel(_AMOUNT_RULES)
            for record, sound in zip(records, before, strict=True):
                record.sound = sound
            return label
        if steps[0] == "records":
            return first_firing(case_without(fields, self._stand, case.policy, without))
        carriers = self._carriers
        if steps[0] == "carriers":
            carriers = carriers_without(fields, self._among, without)
        stand = standing_without(fields["entries"], carriers, without)
        if stand == self._stand:
            return self.label
        known = {posting.index: posting for posting in case.postings}
        postings = [known.get(at) or CheckedRecord(fields["entries"][at], at) for at in stand]
        return first_firing(PairCase(case.ledger, postings, (), [], case.policy, explains=False))

    def _relabel(self, changed: Container[str]) -> str:
        for rule in EXCEPTIONS:
            if fires(self._case, rule) if rule in changed else rule in self.fired:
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
