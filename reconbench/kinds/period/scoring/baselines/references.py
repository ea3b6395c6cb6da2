"""The first rule of a matcher: a line belongs with the rows whose reference it quotes."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from reconbench.kinds.period.scoring.baselines.books import BookItem, Books
from reconbench.kinds.period.scoring.baselines.parties import agree

_RUN = re.compile(r"[^\W\d_]+|\d+")
_SHORTEST_REFERENCE = 4
_SHORTEST_NUMBER = 5
# A bare number shorter than this turns up by chance, so something else must fit too.
_SHORTEST_SAFE_NUMBER = 8


def _runs(text: object) -> list[str]:
    return _RUN.findall(str(text or "").upper())


class _QuotedRows:
    def __init__(self, books: Books) -> None:
        self._books = books
        self._by_reference: dict[str, list[BookItem]] = defaultdict(list)
        self._by_batch: dict[str, list[BookItem]] = defaultdict(list)
        self._by_number: dict[str, list[BookItem]] = defaultdict(list)
        for row in books.rows:
            if row.type == "unpriced":
                continue
            runs = _runs(row.record.get("reference"))
            self._by_reference["".join(runs)].append(row)
            self._by_batch["".join(_runs(row.record.get("batch")))].append(row)
            numbers = [run.lstrip("0") for run in reversed(runs) if run.isdigit()]
            if len(number := max(numbers, key=len, default="")) >= _SHORTEST_NUMBER:
                self._by_number[number].append(row)
        self._longest = max(map(len, [*self._by_reference, *self._by_batch]), default=0)

    def _spans(self, runs: Sequence[str]) -> Iterator[str]:
        for start in range(len(runs)):
            span = ""
            for at in range(start, len(runs)):
                span += runs[at]
                if len(span) > self._longest:
                    break
                if len(span) >= _SHORTEST_REFERENCE:
                    yield span

    def quoted_by(self, line: BookItem) -> list[BookItem]:
        texts = [
            _runs(one)
            for one in (*(line.record.get("references") or ()), line.record.get("narrative"))
        ]
        spans = dict.fromkeys(span for runs in texts for span in self._spans(runs))
        found: dict[str, dict[BookItem, None]] = defaultdict(dict)
        for span in filter(self._by_reference.__contains__, spans):
            found[span] = dict.fromkeys(
                row for row in self._by_reference[span] if _fits(span, row, line)
            )
        for number in (run.lstrip("0") for runs in texts for run in runs if run.isdigit()):
            for row in self._by_number.get(number, ()):
                if agree(row.party, line.party):
                    found["".join(_runs(row.record["reference"]))][row] = None
        rows = [row for alike in found.values() for row in self._likeliest(list(alike), line)]
        batches = filter(self._by_batch.__contains__, spans)
        return rows or [row for span in batches for row in self._of_batch(span, line)]

    def _likeliest(self, rows: list[BookItem], line: BookItem) -> list[BookItem]:
        """Rent has the same reference each month."""
        rows = [row for row in rows if not line.is_banks_own or row.amount == line.amount]
        if len(rows) > 1:
            rows = _preferring(rows, lambda row: agree(row.party, line.party))
            rows = _preferring(rows, lambda row: self._books.in_window(row, line))
        return rows

    def _of_batch(self, span: str, line: BookItem) -> list[BookItem]:
        """A line that names one of a run's payees is that payment, and not the run."""
        rows = self._by_batch[span]
        if len({agree(row.party, line.party) for row in rows}) > 1:
            return []
        rows = [row for row in rows if not line.is_banks_own or row.amount == line.amount]
        return [row for row in rows if _fits(span, row, line)]


def _fits(span: str, row: BookItem, line: BookItem) -> bool:
    if span.isdigit() and len(span) < _SHORTEST_SAFE_NUMBER:
        return row.amount == line.amount or agree(row.party, line.party)
    return True


def _preferring(rows: list[BookItem], is_better: Callable[[BookItem], bool]) -> list[BookItem]:
    return list(filter(is_better, rows)) or rows


def groups_by_reference(books: Books) -> list[list[BookItem]]:
    """Lines that quote the same row, such as instalments, end up in one group."""
    quoted = _QuotedRows(books)
    group_of: dict[BookItem, list[BookItem]] = {}
    for line in books.lines:
        for row in quoted.quoted_by(line):
            small, large = sorted((group_of.setdefault(one, [one]) for one in (row, line)), key=len)
            if small is not large:
                large += small
                group_of.update(dict.fromkeys(small, large))
    return list({id(group): group for group in group_of.values()}.values())
