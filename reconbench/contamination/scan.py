"""A worker's job: compare one piece of train with all of test."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

from reconbench.contamination.parsed import Form, HeldOut, ParsedTask
from reconbench.contamination.row_text import text_of
from reconbench.contamination.shared_values import AMOUNTS, NEAR_BITS, ValueIndex, Values
from reconbench.contamination.training_files import Piece
from reconbench.errors import InputError
from reconbench.kinds.pair.contamination.parsed import ParsedPair
from reconbench.kinds.period.contamination import ParsedPeriod

PARSERS: dict[str, type[ParsedTask]] = {one.kind: one for one in (ParsedPair, ParsedPeriod)}


def parser_for(row: object) -> type[ParsedTask] | None:
    """By the row's columns. None if it is no task."""
    if not isinstance(row, dict) or "ledger" not in row:
        return None
    fitting = [parser for parser in PARSERS.values() if parser.bank_column in row]
    # A table that holds both kinds has both columns, and one of them is null.
    return max(fitting, key=lambda parser: row[parser.bank_column] is not None, default=None)


# For the test tasks by position: the highest figure so far, and the row that gave it.
Best = dict[int, tuple[float, str]]


def keep_best(best: Best, position: int, figure: float, name: str) -> None:
    """The earliest row wins a tie."""
    if position not in best or figure > best[position][0]:
        best[position] = figure, name


@dataclass
class PieceOverlap:
    """What a piece of train shares with test. `to_confirm` are texts that may quote some tasks."""

    counts: Counter[str] = field(default_factory=Counter)
    signatures: dict[str, str] = field(default_factory=dict)
    seen: set[Form] = field(default_factory=set)
    bits: Best = field(default_factory=dict)
    jaccard: Best = field(default_factory=dict)
    lsh_confirmed: set[int] = field(default_factory=set)
    to_confirm: list[tuple[str, str, list[int]]] = field(default_factory=list)


class Scanner:
    """The search by shared values. It travels to each worker once, and builds its indexes there."""

    # Less is not worth reporting even as the nearest row.
    least_bits: ClassVar[float] = 8
    # A long text is searched in stretches of this length, which overlap by half.
    stretch: ClassVar[int] = 4 << 20

    def __init__(self, test: Sequence[HeldOut], *, only_tasks: bool) -> None:
        self._only_tasks = only_tasks
        self._parser = PARSERS[test[0].kind]
        self._values = [task.values for task in test]
        self._forms = set[Form]().union(*(task.forms for task in test))

    @cached_property
    def _index(self) -> ValueIndex:
        return ValueIndex(self._values)

    @cached_property
    def _amounts(self) -> set[frozenset[str]]:
        return {frozenset(values[AMOUNTS]) for values in self._values}

    def __call__(self, piece: Piece) -> PieceOverlap:
        found = PieceOverlap()
        for name, content in self.contents(piece, found):
            if isinstance(content, str):
                if near := self.weigh_text(content, name, found, {}):
                    found.to_confirm.append((name, content, near))
                continue
            self.weigh_task(content, name, found)
            # Equal tasks have equal amounts, so few rows need hashing.
            if frozenset(content.values()[AMOUNTS]) in self._amounts:
                found.signatures.setdefault(content.signature(), name)
        return found

    def contents(self, piece: Piece, found: PieceOverlap) -> Iterator[tuple[str, ParsedTask | str]]:
        """Under each row's name: the row as a task of the test's kind, and its other text."""
        for line, row in piece.rows():
            name, parser = _name(row, piece, line), parser_for(row)
            found.counts["rows"] += 1
            if parser is None and self._only_tasks:
                raise InputError("not a task with a `ledger` and a statement", piece.path, line)
            if parser is self._parser and (task := _parsed(parser, row, piece, line)):
                found.counts["tasks"] += 1
                found.seen |= task.forms_on_show() & self._forms
                yield name, task
                row = {key: value for key, value in row.items() if key not in parser.columns}
            elif parser is not None and parser is not self._parser:
                found.counts["of another kind"] += 1
                derived = set(parser.columns) - {"ledger", parser.bank_column}
                row = {key: value for key, value in row.items() if key not in derived}
                parser = None
            if row:
                text, is_opaque = text_of(row)
                found.counts["opaque"] += is_opaque and parser is None
                found.counts["texts"] += bool(text) and not is_opaque
                if text:
                    yield name, text

    def weigh_task(self, task: ParsedTask, name: str, found: PieceOverlap) -> None:
        _note(self._index.evidence(task.values(), self.least_bits), name, found)

    def weigh_text(self, text: str, name: str, found: PieceOverlap, quoted: Values) -> list[int]:
        """Note the evidence, and return the test tasks for which it is enough."""
        near, step = set(), self.stretch // 2
        for start in range(0, max(1, len(text) - step), step):
            part = text[start : start + self.stretch]
            evidence = self._index.evidence_in_text(part, self.least_bits, quoted)
            near.update(_note(evidence, name, found))
        return sorted(near)


def _note(evidence: dict[int, float], name: str, found: PieceOverlap) -> list[int]:
    for position, bits in evidence.items():
        keep_best(found.bits, position, bits, name)
    return [position for position, bits in evidence.items() if bits >= NEAR_BITS]


def _name(row: Any, piece: Piece, line: int) -> str:
    given = row.get("id") if isinstance(row, dict) else None
    return str(given) if type(given) in (str, int) and given != "" else f"{piece.name}:{line}"


def _parsed(parser: type[ParsedTask], row: Any, piece: Piece, line: int) -> ParsedTask | None:
    """None for a row to search as text."""
    try:
        return parser(row, piece.path, line)
    except InputError:
        # One of our own rows is damaged. Anyone else's may hold anything under these names.
        if "ledger_format" in row or "statement_format" in row or piece.path is None:
            raise
        return None
