"""Pass 1: find which rows each line cites, and the groups that citations connect.

ledger_keys.py finds the keys that stand in a line. This module applies the limits on citing to
them: `short_number`, `fee_line`, `shared_reference`, `whole_batch` and `whole_reference`.

Thousands of lines may cite the same thousands of rows, as with a payment run or a standing
reference. So a citation is a slice of a list that those lines share, and never a copy.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Container, Iterable
from operator import attrgetter
from typing import NamedTuple

from reconbench.verifier.periods.items import Period, PeriodItem
from reconbench.verifier.periods.ledger_keys import KeyKind, LedgerKeys
from reconbench.verifier.periods.parties import NO_PARTY, AgreementIndex, PartyKey, agree
from reconbench.verifier.periods.steps import OutOfStepsError, search_each
from reconbench.verifier.periods.union_find import UnionFind

_SHORTEST_WITHOUT_LETTER = 8

_LATER_WAYS: dict[KeyKind, tuple[KeyKind, ...]] = {
    "reference": ("zeros", "marked", "number"),
    "zeros": ("marked", "number"),
    "marked": ("number",),
}

_day = attrgetter("day")
_day_and_position = attrgetter("day", "position")
# Up to so many rows of one number, or its square in parties of one key, each is looked at in turn.
_FEW = 8


class Citation(NamedTuple):
    """A line cites `rows[start:end]`, by the text `key`."""

    kind: KeyKind
    key: str
    rows: list[PeriodItem]
    start: int
    end: int

    @property
    def cited_rows(self) -> list[PeriodItem]:
        return self.rows[self.start : self.end]


def is_short_number(key: str) -> bool:
    """Tell whether a key is a number so short that it may stand in a text by chance."""
    return len(key) < _SHORTEST_WITHOUT_LETTER and key.isdecimal()


def _digits(key: str) -> str:
    return "".join(filter(str.isdecimal, key))


def citations(
    period: Period, keys: LedgerKeys
) -> tuple[dict[PeriodItem, list[Citation]], list[PeriodItem]]:
    """Return what each line cites, if anything, and the lines that reached the limit of steps."""
    index = _CitationFinder(period, keys)
    cited, unread = {}, []
    for line in period.lines:
        try:
            if its := index.cited_by(line):
                cited[line] = its
        except OutOfStepsError:
            unread.append(line)
    return cited, unread


def connected_by_citations(
    period: Period, cited: dict[PeriodItem, list[Citation]]
) -> Iterable[tuple[list[PeriodItem], list[PeriodItem]]]:
    """Return the rows and lines of each connected component of the citations, by union-find."""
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


class _RowsOfKey:
    """The rows that have one key. Each selection of them is in order of date, and is made once."""

    def __init__(self, rows: list[PeriodItem]) -> None:
        self.rows = sorted(rows, key=_day)
        self._selections: dict[object, list[PeriodItem]] = {}
        self.by_party: dict[PartyKey, list[PeriodItem]] = defaultdict(list)
        self.by_amount: dict[int, list[PeriodItem]] = defaultdict(list)
        for row in self.rows:
            self.by_party[row.party].append(row)
            self.by_amount[row.amount].append(row)

    def of_parties(self, parties: frozenset[PartyKey], amount: int | None) -> list[PeriodItem]:
        """Return the rows of these parties, and of this amount if one is given."""
        if (parties, amount) not in self._selections:
            if amount is None:
                lists = [self.by_party[party] for party in self.by_party.keys() & parties]
                rows = sorted([row for each in lists for row in each], key=_day_and_position)
            else:
                rows = [row for row in self.by_amount[amount] if row.party in parties]
            self._selections[parties, amount] = rows
        return self._selections[parties, amount]


class _CitationFinder:
    """Find the citations of one line after another.

    Throughout, `same_amount` says that the line may cite only rows of its own amount.
    """

    def __init__(self, period: Period, keys: LedgerKeys) -> None:
        self._period = period
        self._without = period.without
        self._keys = keys
        self._rows = self._keys.rows
        self._rows_of_key: dict[tuple[KeyKind, str], _RowsOfKey] = {}
        self._lesser_keys: dict[tuple[KeyKind, str], set[str]] = {}
        self._by_number_kept: dict[object, list[PeriodItem]] = {}
        # For each line's party, the rows' parties that agree, or None past the limit of steps.
        self._partners: dict[PartyKey, frozenset[PartyKey] | None] | None = None

    def cited_by(self, line: PeriodItem) -> list[Citation]:
        """Return the line's citations: by reference, loosely, by number, by quote and by batch."""
        keys, numbers = self._keys.found_in(line)
        same_amount = line.is_bank_charge and "fee_line" not in self._without
        ways: dict[str, KeyKind] = {k: "reference" for k in keys if k in self._rows["reference"]}
        cited: list[Citation] = []
        # For each way to cite, the keys of the references that an earlier way has cited.
        spent: dict[KeyKind, set[str]] = defaultdict(set)
        for key, kind in (ways | self._keys.loosely_in(line)).items():
            if key in spent[kind]:
                continue
            if its := self._by_reference(kind, key, line, same_amount):
                cited += its
                if "whole_reference" not in self._without:
                    for later in _LATER_WAYS[kind]:
                        spent[later].update(self._keys_beside(kind, key))
        for number in numbers:
            if number not in spent["number"]:
                cited += self._by_number(number, line, same_amount, keys)
        if self._period.history:
            cited += self._by_quote(self._period.history.quotes_in(line), line, cited)
        if not cited or "whole_batch" in self._without:
            for key in keys:
                if key in self._rows["batch"]:
                    cited += self._by_batch(key, line, same_amount)
        return cited

    def _by_quote(
        self,
        quotes: Iterable[tuple[str, list[PeriodItem]]],
        line: PeriodItem,
        cited: list[Citation],
    ) -> list[Citation]:
        """Cite the rows of each quote, unless it only ends a reference that the line cites."""
        references = {self._keys.key_of[each.rows[each.start]] for each in cited}
        ends = {key[-size:] for key in map(_digits, references) for size in (4, 5, 6)}
        if "shared_reference" in self._without:
            return [Citation("quote", k, rows, 0, len(rows)) for k, rows in quotes if k not in ends]
        return [self._in_window("quote", k, rows, line) for k, rows in quotes if k not in ends]

    def _keys_beside(self, kind: KeyKind, key: str) -> Iterable[str]:
        """Return the lesser keys of the rows that have a key."""
        rows, lesser_keys = self._rows[kind][key], self._keys.lesser_keys
        if len(rows) == 1:
            return lesser_keys[rows[0]]
        if (kind, key) not in self._lesser_keys:
            self._lesser_keys[kind, key] = {each for row in rows for each in lesser_keys[row]}
        return self._lesser_keys[kind, key]

    def _by_reference(
        self, kind: KeyKind, key: str, line: PeriodItem, same_amount: bool
    ) -> list[Citation]:
        """Of the rows with a key, cite those that agree, if any, then those in the window."""
        rows, needs_support = self._rows[kind][key], self._needs_support(kind, key)
        if len(rows) == 1 and not (needs_support or same_amount):
            return [Citation(kind, key, rows, 0, 1)]
        if "shared_reference" in self._without:
            return self._all_allowed(kind, key, line, same_amount)
        rows = self._select(kind, key, line, agreeing=True, same_amount=same_amount)
        rows = rows or self._select(
            kind, key, line, agreeing=False, same_amount=same_amount or needs_support
        )
        return [self._in_window(kind, key, rows, line)] if rows else []

    def _in_window(
        self, kind: KeyKind, key: str, rows: list[PeriodItem], line: PeriodItem
    ) -> Citation:
        """Cite those of the rows that are in the window, if any, or else all."""
        first, last = self._period.days_for(line)
        start, end = bisect_left(rows, first, key=_day), bisect_right(rows, last, key=_day)
        return Citation(kind, key, rows, *((start, end) if start < end else (0, len(rows))))

    def _by_number(
        self, number: str, line: PeriodItem, same_amount: bool, whole: dict[str, None]
    ) -> list[Citation]:
        """Cite the agreeing rows of a number, but for those whose `whole` reference was found."""
        sharing = self._rows["number"][number]
        if len(sharing) == 1 and self._keys.key_of[sharing[0]] in whole:
            return []
        rows = self._select("number", number, line, agreeing=True, same_amount=same_amount)
        if len(sharing) <= _FEW:
            rows = self._in_window_by_reference(rows, line, whole)
        elif rows:
            # Where many rows share a number, the lines of one day share the result, or the time
            # would be quadratic. A row that the line also cites whole may then be cited again.
            skipped = frozenset(self._keys.split_apart.intersection(whole))
            if (question := (id(rows), line.day, skipped)) not in self._by_number_kept:
                self._by_number_kept[question] = self._in_window_by_reference(rows, line, skipped)
            rows = self._by_number_kept[question]
        return [Citation("number", number, rows, 0, len(rows))] if rows else []

    def _in_window_by_reference(
        self, rows: list[PeriodItem], line: PeriodItem, skipped: Container[str]
    ) -> list[PeriodItem]:
        """Apply `shared_reference` to the rows of a number, which may have several references."""
        key_of, in_window = self._keys.key_of, self._period.in_window
        rows = [row for row in rows if key_of[row] not in skipped]
        if "shared_reference" in self._without:
            return rows
        met = {key_of[row] for row in rows if in_window(row, line)}
        return [row for row in rows if key_of[row] not in met or in_window(row, line)]

    def _by_batch(self, key: str, line: PeriodItem, same_amount: bool) -> list[Citation]:
        """Cite a batch's rows, unless the line agrees with some of them and not with all."""
        if "whole_batch" not in self._without:
            agreeing = self._select("batch", key, line, agreeing=True, same_amount=False)
            if 0 < len(agreeing) < len(self._rows["batch"][key]):
                return []
        return self._all_allowed("batch", key, line, same_amount)

    def _all_allowed(
        self, kind: KeyKind, key: str, line: PeriodItem, same_amount: bool
    ) -> list[Citation]:
        """Cite every row of a key that `short_number` and `fee_line` leave."""
        needs_support = self._needs_support(kind, key)
        lists = [
            self._select(kind, key, line, agreeing=False, same_amount=same_amount or needs_support)
        ]
        if needs_support and not same_amount:
            lists.append(self._select(kind, key, line, agreeing=True, same_amount=False))
        return [Citation(kind, key, rows, 0, len(rows)) for rows in lists if rows]

    def _needs_support(self, kind: KeyKind, key: str) -> bool:
        """Tell whether a key cites only rows that agree with the line, or have its amount."""
        if kind in ("zeros", "marked"):
            return True
        return is_short_number(key) and "short_number" not in self._without

    def _select(
        self, kind: KeyKind, key: str, line: PeriodItem, *, agreeing: bool, same_amount: bool
    ) -> list[PeriodItem]:
        """Return a key's rows in order of date: all, or those that agree or have the amount."""
        if (kind, key) not in self._rows_of_key:
            self._rows_of_key[kind, key] = _RowsOfKey(self._rows[kind][key])
        of_key = self._rows_of_key[kind, key]
        if agreeing:
            amount = line.amount if same_amount else None
            return of_key.of_parties(self._partners_of(line, of_key), amount)
        return of_key.by_amount[line.amount] if same_amount else of_key.rows

    def _partners_of(self, line: PeriodItem, of_key: _RowsOfKey) -> frozenset[PartyKey]:
        """Return a set that has those of the key's parties that agree with the line's."""
        if line.party == NO_PARTY:
            return frozenset()
        if len(of_key.by_party) <= _FEW**2:
            return frozenset([party for party in of_key.by_party if agree(party, line.party)])
        if self._partners is None:
            index = AgreementIndex(row.party for row in self._period.rows)
            parties = list({line.party for line in self._period.lines})
            self._partners = dict(zip(parties, search_each(parties, index.agreeing), strict=True))
        if (partners := self._partners[line.party]) is None:
            raise OutOfStepsError
        return partners
