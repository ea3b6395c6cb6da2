"""Marks a system's claims about one period against the true answer.

Each entry of an answer is a statement, and is true or false whatever the other entries say. A case
pays for the dearest false statement about it, or else for the work that is left to a person. So a
true statement never raises a cost, and a false one never lowers it. docs/scoring.md has the table.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from reconbench.errors import InputError
from reconbench.kinds.period.books import BookItem, Books, books_of
from reconbench.kinds.period.claims import ClaimedGroup, Claims
from reconbench.kinds.period.parties import Party, agree, party_of
from reconbench.registry import Row
from reconbench.task import FLAGS, REASONS

# From the best to the worst.
VERDICT_TEXT = {
    "right": "The case is linked and checked, or open with its reason.",
    "unchecked": "A clean group is linked, but the answer does not say that it is clean.",
    "left_out": "Nothing false is said, but a link, a flag or a reason is left to a person.",
    "misjudged": "A flag or a reason is false, a grouped item is called open, or the answer "
    "guesses in a tie within one party.",
    "mismatched": "An item is linked with one of another case, or a flagged group is passed as "
    "clean.",
}
RIGHT, UNCHECKED, LEFT_OUT, MISJUDGED, MISMATCHED = VERDICTS = tuple(VERDICT_TEXT)
CLEAN = "CLEAN"
CLASSES = (CLEAN, *FLAGS, *REASONS)
# The class of an entry that holds an id which the period lacks.
INVENTED = "INVENTED"
# The columns that tell whether a part of a group balances, and what a tie holds.
MONEY_COLUMNS = ("fields", "policy")

_UNKNOWN_ID = "some ids are not in their period, and each entry with one is charged"
_SETTLED = "some entries hold only items that were settled before, and are not scored"
_USED_TWICE = "some ids are used twice, and each use is judged on its own"
_LONE = "some groups have one item (an unmatched item belongs under open)"
_SOME_FLAGS = "some groups have no flags key, though others do, and count as unchecked"
_NO_MONEY = (
    "some groups may be balanced parts or guesses in a tie, and get no credit for it, since the "
    "tasks lack the columns fields and policy"
)


def verdict_costs(costs: Mapping[str, float]) -> dict[str, float]:
    return {
        RIGHT: 0.0,
        UNCHECKED: costs["review"] / 2,
        LEFT_OUT: costs["review"],
        MISJUDGED: costs["misjudged"],
        MISMATCHED: costs["mismatched"],
    }


@dataclass(slots=True, eq=False)
class MarkedCase:
    """A true group or open item, and what the system made of it.

    `pieces` are the system's groups that hold nothing but this group's items, `wrong_groups` the
    others that hold one of them, and `reasons` what the system said of its items under `open`.
    """

    truth: Mapping[str, Any]
    ids: Sequence[str]
    of_class: str
    pieces: list[ClaimedGroup] = field(default_factory=list)
    wrong_groups: list[ClaimedGroup] = field(default_factory=list)
    reasons: list[tuple[str, str | None]] = field(default_factory=list)
    # Whether it has pieces and all are right links, and whether those hold all of its items.
    is_sound: bool = False
    is_linked: bool = False
    # The verdict if flags and open items are ignored.
    link_verdict: str = RIGHT
    verdict: str = RIGHT
    cost: float = 0.0

    @property
    def is_group(self) -> bool:
        return self.of_class not in (*REASONS, INVENTED)


@dataclass(frozen=True)
class MarkedPeriod:
    """`cases` are the true groups and then the true open items, in the true answer's order."""

    cases: list[MarkedCase]
    # A false case for each entry that holds an unknown id.
    invented: list[MarkedCase]
    wrong_groups: list[ClaimedGroup]
    claims: Claims


def mark(task: Row, claims: Claims, costs: Mapping[str, float]) -> MarkedPeriod:
    """Give each case its verdict. Faults in the claims' ids and flags go to their `problems`."""
    cases, case_of = _true_cases(task)
    _drop_settled(task, claims)
    money, invented, wrong = _Money(task, claims), [], []
    for group in claims.groups:
        touched = list({case_of[item]: None for item in group.ids if item in case_of})
        unknown = [item for item in group.ids if item not in case_of]
        if not unknown and len(touched) == 1 and touched[0].is_group:
            touched[0].pieces.append(group)
            continue
        wrong.append(group)
        verdict = MISJUDGED if not unknown and money.is_guess(group, touched) else MISMATCHED
        if unknown:
            invented.append(MarkedCase({}, unknown, INVENTED))
            touched.append(invented[-1])
        for case in touched:
            case.wrong_groups.append(group)
            case.link_verdict = max(case.link_verdict, verdict, key=VERDICTS.index)
    for item, reason in claims.open:
        if item not in case_of:
            invented.append(MarkedCase({}, [item], INVENTED))
        (case_of.get(item) or invented[-1]).reasons.append((item, reason))

    cost = verdict_costs(costs)
    for case in (*cases, *invented):
        if case.is_group and not case.wrong_groups:
            _mark_links(case, money)
        faults = {case.link_verdict, *_faults(case)}
        case.verdict, case.cost = (
            max(faults, key=VERDICTS.index),
            max(map(cost.__getitem__, faults)),
        )
    _note_problems(claims, case_of)
    return MarkedPeriod(cases, invented, wrong, claims)


def _drop_settled(task: Row, claims: Claims) -> None:
    """Drop the entries that hold only items of a history, which are no cases."""
    groups = task.get("fields", {}).get("settled", ())
    settled = {item["id"] for group in groups for item in group["rows"] + group["lines"]}
    if settled:
        entries = [*(group.ids for group in claims.groups), *([item] for item, _ in claims.open)]
        if dropped := [ids[0] for ids in entries if settled.issuperset(ids)]:
            claims.problems[_SETTLED] += dropped
        claims.groups = [group for group in claims.groups if not settled.issuperset(group.ids)]
        claims.open = [(item, reason) for item, reason in claims.open if item not in settled]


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


def _mark_links(case: MarkedCase, money: "_Money") -> None:
    """Decide whether a true group's pieces are right links, and whether they hold all of it."""
    parts = _joined(case.pieces)
    if len(parts) == 1 and len(parts[0]) == len(case.ids):
        case.is_sound = True
    elif parts:
        others = _without_candidates(parts, case.truth)
        case.is_sound = not others or (case.of_class == CLEAN and all(map(money.balances, others)))
    case.is_linked = case.is_sound and sum(map(len, parts)) == len(case.ids)
    case.link_verdict = RIGHT if case.is_linked else LEFT_OUT


def _joined(pieces: Sequence[ClaimedGroup]) -> list[set[str]]:
    """Join the pieces that share an item, as an engine writes them that links two at a time."""
    part_of: dict[str, set[str]] = {}
    for first, *others in (piece.ids for piece in pieces):
        part_of.setdefault(first, {first})
        for item in others:
            small, large = sorted((part_of.setdefault(item, {item}), part_of[first]), key=len)
            if small is not large:
                large |= small
                part_of.update(dict.fromkeys(small, large))
    return list({id(part): part for part in part_of.values()}.values())


def _without_candidates(parts: list[set[str]], truth: Mapping[str, Any]) -> list[set[str]]:
    """Drop the parts that the rules themselves allow, as those of an interchangeable group."""
    if not truth.get("interchangeable"):
        return parts
    if truth.get("candidates") is None:
        rows = set(truth["ledger"])
        return [part for part in parts if 2 * len(part & rows) != len(part)]
    allowed = {frozenset([*one["ledger"], *one["bank"]]) for one in truth["candidates"]}
    return [part for part in parts if part not in allowed]


def _faults(case: MarkedCase) -> Iterator[str]:
    """Yield the verdicts that a case's flags and reasons earn."""
    if not case.is_group:
        said = {reason for _, reason in case.reasons}
        if said - {None, case.of_class} or (said and case.of_class == INVENTED):
            yield MISJUDGED
        elif case.of_class not in said and not case.wrong_groups:
            yield LEFT_OUT
        return
    if case.reasons:
        yield MISJUDGED
    true = set(case.truth["flags"])
    raised = {flag for piece in case.pieces for flag in piece.flags or ()}
    passed = [piece.ids for piece in case.pieces if piece.flags == frozenset()]
    if raised - true:
        yield MISJUDGED
    elif case.is_linked and raised != true:
        yield LEFT_OUT
    elif case.is_linked and not true and len(set().union(*passed)) < len(case.ids):
        yield UNCHECKED
    # An interchangeable group's flag may be due to one candidate, and then the others are clean.
    is_raised_apart = case.truth.get("interchangeable") and raised & true
    if true and any(not is_raised_apart or len(set(ids)) == len(case.ids) for ids in passed):
        yield MISMATCHED


class _Money:
    """Answers what only a period's amounts and parties can. Most answers never need it."""

    def __init__(self, task: Row, claims: Claims) -> None:
        self._task, self._claims = task, claims

    @cached_property
    def _books(self) -> Books:
        return books_of(self._task)

    @cached_property
    def _item(self) -> dict[str, BookItem]:
        return {item.id: item for item in (*self._books.rows, *self._books.lines)}

    def balances(self, ids: Collection[str]) -> bool:
        if len(ids) < 2:
            return False
        if not all(column in self._task for column in MONEY_COLUMNS):
            self._claims.problems[_NO_MONEY].append(min(ids))
            return False
        items = [self._item[one] for one in ids if one in self._item]
        return len(items) == len(ids) and self._books.balances(items)

    def is_guess(self, group: ClaimedGroup, touched: Sequence[MarkedCase]) -> bool:
        """Tell whether a wrong group is a candidate of a tie that lies within one party."""
        ids = set(group.ids)
        # A candidate may also complete a short group.
        if (
            {case.of_class for case in touched} - {"AMOUNT_MISMATCH"} != {"AMBIGUOUS"}
            or len(ids) < sum(len(case.ids) for case in touched)
            or not self.balances(ids)
        ):
            return False
        ties = {self._tie_of.get(case.ids[0]) for case in touched if not case.is_group}
        rows, lines = self._sides(ids)
        free = [self._item[case.ids[0]] for case in touched if not case.is_group]
        return (
            len(ties) == 1
            and None not in ties
            and all(self._fits(item, lines if item.is_row else rows) for item in free)
            and self._is_one_party(ids.union(*filter(None, ties)))
        )

    def _fits(self, item: BookItem, others: Sequence[BookItem]) -> bool:
        first, last = self._books.window_of(item)
        return any(first <= other.day <= last for other in others)

    def _sides(self, ids: Collection[str]) -> tuple[list[BookItem], list[BookItem]]:
        items = [self._item[one] for one in sorted(ids)]
        return [one for one in items if one.is_row], [one for one in items if not one.is_row]

    def _is_one_party(self, ids: Collection[str]) -> bool:
        """A tie already joins its rows with its lines, so each side is compared with itself."""
        sides = [list(map(self._party, side)) for side in self._sides(ids)]
        return all(agree(side[0], other) for side in sides for other in side[1:])

    def _party(self, item: BookItem) -> Party:
        name = self._names_in_text.get(item.id)
        return party_of({**item.record, "party": name}) if name else item.party

    @cached_property
    def _names_in_text(self) -> dict[str, str | None]:
        from reconbench.verifier.periods.items import Period

        period = Period(self._task["fields"], self._task["policy"], frozenset())
        return {item.id: item.name_in_text for item in (*period.rows, *period.lines)}

    @cached_property
    def _tie_of(self) -> dict[str, frozenset[str]]:
        """For each AMBIGUOUS item, the items of its tie. A stored answer does not list them."""
        # Imported late: most scoring needs no verifier.
        from reconbench.verifier.periods import settle

        ties: dict[int, list[str]] = {}
        for item in settle(self._task["fields"], self._task["policy"]).report["open"]:
            if item["tie"]:
                ties.setdefault(item["tie"], []).append(item["id"])
        return {item: tie for tie in map(frozenset, ties.values()) for item in tie}


def _note_problems(claims: Claims, case_of: Mapping[str, MarkedCase]) -> None:
    uses = Counter(item for group in claims.groups for item in group.ids)
    uses.update(item for item, _ in claims.open)
    for item, count in uses.items():
        if item not in case_of or count > 1:
            claims.problems[_USED_TWICE if item in case_of else _UNKNOWN_ID].append(item)
    gives_flags = any(group.flags is not None for group in claims.groups)
    for group in claims.groups:
        if len(group.ids) == 1:
            claims.problems[_LONE].append(group.ids[0])
        if gives_flags and group.flags is None:
            claims.problems[_SOME_FLAGS].append(group.ids[0])
