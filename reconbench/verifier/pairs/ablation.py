"""Find the clauses that decide a task: those without which its label would be another.

The definition is `clauses.label_without`, once for each clause. `Ablation` gives the same result
in a small part of the time, which matters because every generated task stores its clauses.
"""

from collections.abc import Container, Iterator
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
    PARTY_FIELDS,
    carriers_without,
    first_firing,
    lacks_field,
    mentions,
    misread_amounts,
    misread_records,
)
from reconbench.verifier.pairs.name_clauses import clauses_on, likeness_without
from reconbench.verifier.pairs.postings import standing
from reconbench.verifier.pairs.rules import CHECKS

_PLACES = {name: place for place, name in enumerate(CLAUSES)}
_AMOUNT_RULES = (AMOUNT_MISMATCH, FX_CONVERSION_ERROR)
_NAME_RULES = (BENEFICIARY_MISMATCH, PARTIAL_MATCH)
# For each label, the rules that were tried on the way to it.
_TRIED = {label: EXCEPTIONS[: place + 1] for place, label in enumerate((*EXCEPTIONS, MATCH))}


def deciding_clauses(fields: Fields, policy: Policy) -> list[str]:
    """Return the clauses of the prompt of which each, dropped alone, changes the task's label."""
    return list(Ablation(fields, policy).deciding())


class _Recorder:
    """A `without` that drops no clause, but records which steps look each one up."""

    def __init__(self) -> None:
        self.step = ""
        self.steps: dict[str, list[str]] = {}

    def __contains__(self, name: object) -> bool:
        self.steps.setdefault(str(name), []).append(self.step)
        return False


class Ablation:
    """A task that has been judged once, step by step. `label` and `fired` are as in a `Verdict`.

    The steps are finding the carriers, finding those that stand, reading the records, reading the
    amounts, and then each rule. A clause that no step looked up can't change the label, and a step
    that did not look a clause up comes out the same without it. So `deciding` tries few clauses,
    and repeats few steps for each.
    """

    def __init__(self, fields: Fields, policy: Policy) -> None:
        ledger, entries = fields["ledger"], fields["entries"]
        self._recorder = recorder = _Recorder()
        self._mentions = mentions(ledger, entries)
        recorder.step = "carriers"
        carrying = carriers_without(ledger, entries, self._mentions, recorder)
        recorder.step = "standing"
        self._stand = standing(entries, carrying, None, recorder)
        self._ledger = CheckedRecord(ledger)
        self._postings = [CheckedRecord(entries[at], at) for at in self._stand]
        self._case = case = PairCase(
            self._ledger, self._postings, entries, carrying, policy, None, recorder, explains=False
        )
        recorder.step = "records"
        misread_records(case)
        recorder.step = "amounts"
        misread_amounts(case)
        self.fired: list[str] = []
        for rule in EXCEPTIONS:
            recorder.step = rule
            if CHECKS[rule](case):
                self.fired.append(rule)
        self.label = self.fired[0] if self.fired else MATCH
        self._label_with = {tuple(self._stand): self.label}

    def deciding(self) -> dict[str, str]:
        """Return each clause that decides, in the order of CLAUSES, with the label without it."""
        labels = {}
        tried = _TRIED[self.label]
        for rule in PARTY_FIELDS:
            if rule in tried and lacks_field(self._reset(()), rule):
                labels["absent_field"] = rule
                break
        for name, steps in self._recorder.steps.items():
            # A rule after the one that gave the label is never reached.
            if steps[0] in tried or steps[0] not in CHECKS:
                labels[name] = self._label_without(name, steps)
        if len(self.fired) > 1:
            labels["rule_order"] = min(self.fired, key=HEAVIEST_FIRST.index)
        if BENEFICIARY_MISMATCH in tried:
            labels.update(self._labels_without_name_clauses())
        found = [name for name, label in labels.items() if label != self.label]
        return {name: labels[name] for name in sorted(found, key=_PLACES.__getitem__)}

    def _reset(self, without: Container[str]) -> PairCase:
        """Undo what the last trial did to the case, and drop these clauses from it."""
        case = self._case
        case.ledger, case.postings, case.without = self._ledger, self._postings, without
        return case

    def _label_without(self, name: str, steps: list[str]) -> str:
        """Repeat the steps that looked a clause up, and those that depend on them, without it."""
        case = self._reset((name,))
        if steps[0] in CHECKS:
            return self._relabel(steps)
        if steps[0] == "amounts":
            misread_amounts(case)
            return self._relabel(_AMOUNT_RULES)
        if steps[0] == "records":
            misread_records(case)
            return first_firing(case)
        carrying, entries = case.carriers, case.entries
        if steps[0] == "carriers":
            carrying = carriers_without(self._ledger.record, entries, self._mentions, case.without)
            if carrying == case.carriers:
                return self.label
        stand = standing(entries, carrying, None, case.without)
        # Several clauses often leave the same postings, such as none.
        if (key := tuple(stand)) not in self._label_with:
            known = dict(zip(self._stand, self._postings, strict=True))
            case.postings = [known.get(at) or CheckedRecord(entries[at], at) for at in stand]
            self._label_with[key] = first_firing(case)
        return self._label_with[key]

    def _relabel(self, changed: Container[str]) -> str:
        """Return the label once the `changed` rules have been applied again."""
        for rule in EXCEPTIONS:
            if CHECKS[rule](self._case) if rule in changed else rule in self.fired:
                return rule
        return MATCH

    def _labels_without_name_clauses(self) -> Iterator[tuple[str, str]]:
        """Try the clauses on names. Rules 1 and 5 did not fire, so just one posting stands."""
        ours, theirs = self._ledger.valid["beneficiary"], self._postings[0].valid["beneficiary"]
        if not (ours and theirs) or ours == theirs:
            return
        case, known = self._reset(()), likeness(ours, theirs)
        for name in clauses_on(ours, theirs):
            case.likeness = partial(likeness_without, frozenset([name]))
            if case.likeness(ours, theirs) != known:
                yield name, self._relabel(_NAME_RULES)
        case.likeness = likeness
