"""Pass 1: which rows each line cites, and the groups that citations join."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Container, Iterable
from operator import attrgetter
from typing import NamedTuple

from reconbench.verifier.periods.items import Period, PeriodItem
from reconbench.verifier.periods.ledger_keys import KeyKind, LedgerKeys
from reconbench.verifier.periods.parties import NOBODY, AgreementIndex, PartyKey, agree
from reconbench.verifier.periods.steps import OutOfStepsError, rationed
from reconbench.verifier.periods.union_find import UnionFind

SHORTEST_WITHOUT_LETTER = 8

_day = attrgetter("day")
# Up to so many rows of one key, or its square in parties, it is quickest to look at each.
_FEW = 8


class Citation(NamedTuple):
    """A line cites `rows[start:end]`, which many lines may share, by the text `key`."""

    kind: KeyKind
    key: str
    rows: list[PeriodItem]
    start: int
    end: int


class _Holders:
    """The rows that have one reference, number or batch, in order of date."""

    __slots__ = ("_by_amount", "by_party", "kept", "rows")

    def __init__(self, rows: list[PeriodItem]) -> None:
        self.rows = sorted(rows, key=_day)
        self.kept: dict[object, list[PeriodItem]] = {}
        self.by_party: dict[PartyKey, list[PeriodItem]] = defaultdict(list)
        self._by_amount: dict[int, list[PeriodItem]] = defaultdict(list)
        for row in self.rows:
            self.by_party[row.party].append(row)
            self._by_amount[row.amount].append(row)

    def of_amount(self, amount: int) -> list[PeriodItem]:
        return self._by_amount.get(amount, [])

    def of_parties(
        self, parties: frozenset[PartyKey], amount: int | None = None
    ) -> list[PeriodItem]:
        if (parties, amount) not in self.kept:
            if amount is None:
                known = self.by_party.keys() & parties
                rows = sorted((row for party in known for row in self.by_party[party]), key=_day)
            else:
                rows = [row for row in self.of_amount(amount) if row.party in parties]
            self.kept[parties, amount] = rows
        return self.kept[parties, amount]


class _Index:
    def __init__(self, period: Period) -> None:
        self._period = period
        self._without = period.without
        self._keys = LedgerKeys(period)
        self._rows = self._keys.rows
        self._holders: dict[tuple[KeyKind, str], _Holders] = {}
        self._kept: dict[object, list[PeriodItem]] = {}
        self._partners: dict[PartyKey, frozenset[PartyKey] | None] | None = None

    def _partners_of(self, line: PeriodItem, holders: _Holders) -> frozenset[PartyKey]:
        if line.party == NOBODY:
            return frozenset()
        if len(holders.by_party) <= _FEW**2:
            return frozenset([party for party in holders.by_party if agree(party, line.party)])
        if self._partners is None:
            index = AgreementIndex(row.party for row in self._period.rows)
            parties = list({line.party for line in self._period.lines})
            self._partners = dict(zip(parties, rationed(parties, index.agreeing), strict=True))
        if (partners := self._partners[line.party]) is None:
            raise OutOfStepsError
        return partners

    def _narrowed(
        self, kind: KeyKind, key: str, line: PeriodItem, *, agreeing: bool, equal: bool
    ) -> list[PeriodItem]:
        """The rows of a key in order of date: those that agree, of the line's amount, or both."""
        rows = self._rows[kind][key]
        if len(rows) <= _FEW:
            rows = [
                row
                for row in rows
                if (not equal or row.amount == line.amount)
                and (not agreeing or agree(row.party, line.party))
            ]
            return sorted(rows, key=_day) if len(rows) > 1 else rows
        if (kind, key) not in self._holders:
            self._holders[kind, key] = _Holders(rows)
        holders = self._holders[kind, key]
        if agreeing:
            return holders.of_parties(
                self._partners_of(line, holders), line.amount if equal else None
            )
        return holders.of_amount(line.amount) if equal else holders.rows

    def _is_weak(self, key: str) -> bool:
        return (
            len(key) < SHORTEST_WITHOUT_LETTER
            and key.isdecimal()
            and "short_number" not in self._without
        )

    def _all_allowed(
        self, kind: KeyKind, key: str, line: PeriodItem, equal: bool
    ) -> list[Citation]:
        """Every row of a key that the first two rows of fine print leave."""
        weak = self._is_weak(key)
        lists = [self._narrowed(kind, key, line, agreeing=False, equal=equal or weak)]
        if weak and not equal:
            lists.append(self._narrowed(kind, key, line, agreeing=True, equal=False))
        return [Citation(kind, key, rows, 0, len(rows)) for rows in lists if rows]

    def _in_window(
        self, kind: KeyKind, key: str, rows: list[PeriodItem], line: PeriodItem
    ) -> Citation:
        """Those in the window, if any, or else all."""
        first, last = self._period.days_for(line)
        start, end = bisect_left(rows, first, key=_day), bisect_right(rows, last, key=_day)
        return Citation(kind, key, rows, *((start, end) if start < end else (0, len(rows))))

    def _by_reference(self, key: str, line: PeriodItem, equal: bool) -> list[Citation]:
        rows, weak = self._rows["reference"][key], self._is_weak(key)
        if len(rows) == 1 and not (weak or equal):
            return [Citation("reference", key, rows, 0, 1)]
        if "shared_reference" in self._without:
            return self._all_allowed("reference", key, line, equal)
        rows = self._narrowed("reference", key, line, agreeing=True, equal=equal)
        rows = rows or self._narrowed("reference", key, line, agreeing=False, equal=equal or weak)
        return [self._in_window("reference", key, rows, line)] if rows else []

    def _by_number(
        self, number: str, line: PeriodItem, equal: bool, whole: dict[str, None]
    ) -> list[Citation]:
        """Rows whose whole reference stands in the line have been dealt with."""
        holders = self._rows["number"][number]
        if len(holders) == 1 and self._keys.key_of[holders[0]] in whole:
            return []
        rows = self._narrowed("number", number, line, agreeing=True, equal=equal)
        if len(holders) <= _FEW:
            rows = self._timely(rows, line, whole)
        elif rows:
            # Lines of one day share the result. To cite most rows a second time does no harm.
            skipped = frozenset(self._keys.split_apart.intersection(whole))
            if (question := (id(rows), line.day, skipped)) not in self._kept:
                self._kept[question] = self._timely(rows, line, skipped)
            rows = self._kept[question]
        return [Citation("number", number, rows, 0, len(rows))] if rows else []

    def _timely(
        self, rows: list[PeriodItem], line: PeriodItem, skipped: Container[str]
    ) -> list[PeriodItem]:
        """Of the rows of each reference, those in the window, if any."""
        key_of, in_window = self._keys.key_of, self._period.in_window
        rows = [row for row in rows if key_of[row] not in skipped]
        if "shared_reference" in self._without:
            return rows
        met = {key_of[row] for row in rows if in_window(row, line)}
        return [row for row in rows if key_of[row] not in met or in_window(row, line)]

    def _by_batch(self, key: str, line: PeriodItem, equal: bool) -> list[Citation]:
        if "whole_batch" not in self._without:
            agreeing = self._narrowed("batch", key, line, agreeing=True, equal=False)
            if 0 < len(agreeing) < len(self._rows["batch"][key]):
                return []
        return self._all_allowed("batch", key, line, equal)

    def cited_by(self, line: PeriodItem) -> list[Citation]:
        keys, numbers = self._keys.standing_in(self._period.line_fields(line))
        equal = line.is_bank_charge and "fee_line" not in self._without
        cited = []
        for key in keys:
            if key in self._rows["reference"]:
                cited += self._by_reference(key, line, equal)
        for number in numbers:
            cited += self._by_number(number, line, equal, keys)
        if not cited or "whole_batch" in self._without:
            for key in keys:
                if key in self._rows["batch"]:
                    cited += self._by_batch(key, line, equal)
        return cited


def citations(period: Period) -> tuple[dict[PeriodItem, list[Citation]], list[PeriodItem]]:
    """What each line cites, if anything, and the lines that were too costly to read."""
    index = _Index(period)
    cited, unread = {}, []
    for line in period.lines:
        try:
            if its := index.cited_by(line):
                cited[line] = its
        except OutOfStepsError:
            unread.append(line)
    return cited, unread


def joined_by(
    period: Period, cited: dict[PeriodItem, list[Citation]]
) -> Iterable[tuple[list[PeriodItem], list[PeriodItem]]]:
    """The rows and lines of each group, in their order."""
    joined = UnionFind(len(period.rows) + len(period.lines))
    spans: dict[int, list[Citation]] = defaultdict(list)
    for line, its in cited.items():
        for citation in its:
            joined.join(citation.rows[citation.start].position, line.position)
            if citation.end - citation.start > 1:
                spans[id(citation.rows)].append(citation)
    # Many lines may cite the same rows, so each row is joined to its neighbour only once.
    for overlapping in spans.values():
        rows, reached = overlapping[0].rows, 0
        for start, end in sorted({(each.start, each.end) for each in overlapping}):
            for at in range(max(start + 1, reached), end):
                joined.join(rows[at - 1].position, rows[at].position)
            reached = max(reached, end)
    groups: dict[int, tuple[list[PeriodItem], list[PeriodItem]]] = defaultdict(lambda: ([], []))
    for line in cited:
        groups[joined.root(line.position)][1].append(line)
    for row in period.rows:
        if group := groups.get(joined.root(row.position)):
            group[0].append(row)
    return groups.values()
