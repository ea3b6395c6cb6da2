"""Marks a system's claims about one period against the true answer, in linear time."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from reconbench.errors import InputError
from reconbench.kinds.period.claims import ClaimedGroup, Claims
from reconbench.registry import Row
from reconbench.task import FLAGS, REASONS

RIGHT, LEFT_OUT, MISJUDGED, MISMATCHED = VERDICTS = ("right", "left_out", "misjudged", "mismatched")
CLEAN = "CLEAN"
CLASSES = (CLEAN, *FLAGS, *REASONS)

_UNKNOWN_ID = "some ids are not in their period, and make their groups wrong"
_USED_TWICE = "some ids are used twice, and make their groups wrong"
_LONE = "some groups have one item, and are wrong (an unmatched item belongs under open)"
_SOME_FLAGS = (
    "some groups that need a flag have no flags key, though others do; each costs a review, "
    'where "flags": [] would be a mismatch'
)


def verdict_costs(costs: Mapping[str, float]) -> dict[str, float]:
    return {
        RIGHT: 0.0,
        LEFT_OUT: costs["review"],
        MISJUDGED: costs["misjudged"],
        MISMATCHED: costs["mismatched"],
    }


@dataclass(slots=True)
class MarkedCase:
    """A true group or open item, and what the system made of it.

    `pieces` are the system's groups that link it rightly, `wrong_groups` the others that hold one
    of its items, and `reasons` what the system said of its items under `open`.
    """

    truth: Mapping[str, Any]
    ids: Sequence[str]
    of_class: str
    verdict: str = LEFT_OUT
    pieces: list[ClaimedGroup] = field(default_factory=list)
    wrong_groups: list[ClaimedGroup] = field(default_factory=list)
    reasons: list[tuple[str, str | None]] = field(default_factory=list)

    @property
    def is_group(self) -> bool:
        return self.of_class not in REASONS

    @property
    def is_linked(self) -> bool:
        """Whether the system linked all of the group, whatever flags it gave."""
        return sum(len(piece.ids) for piece in self.pieces) == len(self.ids)


@dataclass(frozen=True)
class MarkedPeriod:
    """`cases` are the true groups and then the true open items, in the true answer's order."""

    cases: list[MarkedCase]
    wrong_groups: list[ClaimedGroup]
    claims: Claims


def mark(task: Row, claims: Claims, costs: Mapping[str, float]) -> MarkedPeriod:
    """Give each case its verdict. Faults in the claims' ids and flags go to their `problems`."""
    cases, case_of = _true_cases(task)
    uses = Counter(item for group in claims.groups for item in group.ids)
    uses.update(item for item, _ in claims.open)
    for item, count in uses.items():
        if item not in case_of or count > 1:
            claims.problems[_USED_TWICE if item in case_of else _UNKNOWN_ID].append(item)

    wrong, pieces = [], _ValidPieces()
    for group in claims.groups:
        touched = {id(case): case for item in group.ids if (case := case_of.get(item))}
        is_sound = len(touched) == 1 and all(uses[one] == 1 and one in case_of for one in group.ids)
        if is_sound and pieces.allows(case_of[group.ids[0]], group.ids):
            case_of[group.ids[0]].pieces.append(group)
            continue
        wrong.append(group)
        for case in touched.values():
            case.wrong_groups.append(group)
        if len(group.ids) == 1:
            claims.problems[_LONE].append(group.ids[0])
    for item, reason in claims.open:
        if item in case_of:
            case_of[item].reasons.append((item, reason))

    cost = verdict_costs(costs)
    rank = {verdict: (cost[verdict], place) for place, verdict in enumerate(VERDICTS)}
    for case in cases:
        case.verdict = max(_verdicts_that_apply(case), key=rank.__getitem__, default=RIGHT)
    _note_unraised_flags(cases, claims)
    return MarkedPeriod(cases, wrong, claims)


def _true_cases(task: Row) -> tuple[list[MarkedCase], dict[str, MarkedCase]]:
    try:
        answer = task["answer"]
        cases = [
            MarkedCase(group, [*group["ledger"], *group["bank"]], _class_of(group["flags"]))
            for group in answer["groups"]
        ]
        cases += [
            MarkedCase(one, [one["id"]], REASONS[REASONS.index(one["reason"])])
            for one in answer["open"]
        ]
        case_of = {item: case for case in cases for item in case.ids}
        if len(case_of) == sum(len(case.ids) for case in cases):
            return cases, case_of
    except (LookupError, TypeError, ValueError):
        pass
    raise InputError(
        f"the true answer of task {task['id']} must put each id once in groups of ledger, bank "
        "and flags, or under open with a reason; `reconbench verify` checks it"
    )


def _class_of(flags: Sequence[str]) -> str:
    return min(flags, key=FLAGS.index, default=CLEAN)


class _ValidPieces:
    """Decides whether a system's group is a true group, or a valid piece of one.

    Only an interchangeable group has pieces. Its candidates are indexed once.
    """

    def __init__(self) -> None:
        self._known: defaultdict[int, set[Any]] = defaultdict(set)

    def allows(self, case: MarkedCase, ids: Sequence[str]) -> bool:
        """`ids` must be distinct items of the case."""
        if not case.is_group or len(ids) == len(case.ids):
            return case.is_group
        if not case.truth.get("interchangeable"):
            return False
        known, candidates = self._known[id(case)], case.truth.get("candidates")
        if candidates is None:
            if not known:
                known.update(case.truth["ledger"])
            return len(ids) == 2 and (ids[0] in known) != (ids[1] in known)
        if not known:
            known.update(frozenset([*one["ledger"], *one["bank"]]) for one in candidates)
        return frozenset(ids) in known


def _verdicts_that_apply(case: MarkedCase) -> list[str]:
    """Return every verdict but RIGHT that applies to a case. The costliest one counts."""
    faults = [MISMATCHED] if case.wrong_groups else []
    placed = {item for item, _ in case.reasons}
    if not case.is_group:
        said = {reason for _, reason in case.reasons}
        if said - {None, case.of_class}:
            faults.append(MISJUDGED)
        return faults or ([] if case.of_class in said else [LEFT_OUT])
    if placed:
        faults.append(MISJUDGED)
    # A wrong group counts as placing its case, so that a huge one is never searched.
    linked = sum(len(piece.ids) for piece in case.pieces)
    if not case.wrong_groups and len(placed) + linked < len(case.ids):
        faults.append(LEFT_OUT)
    true = set(case.truth["flags"])
    stated = [piece.flags for piece in case.pieces if piece.flags is not None]
    raised = frozenset().union(*stated)
    if case.pieces and raised != true:
        faults.append(MISJUDGED if raised else MISMATCHED if stated else LEFT_OUT)
    return faults


def _note_unraised_flags(cases: Sequence[MarkedCase], claims: Claims) -> None:
    if any(group.flags is not None for group in claims.groups):
        for case in cases:
            if case.of_class in FLAGS and {piece.flags for piece in case.pieces} == {None}:
                claims.problems[_SOME_FLAGS].append(case.ids[0])
