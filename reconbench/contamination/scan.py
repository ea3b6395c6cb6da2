"""Compares one piece of the training data with all of the test tasks, in a worker."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from reconbench.contamination.results import SurfaceOverlap
from reconbench.contamination.shared_values import AMOUNTS, NEAR_BITS, ValueIndex, Values
from reconbench.contamination.text import squashed, unescaped
from reconbench.contamination.training_files import Piece, text_of
from reconbench.errors import InputError
from reconbench.gc_pause import collector_paused
from reconbench.registry import KINDS, kind_named

# What a model could memorise without seeing a task, such as ("banks", "SILVCHZ0").
Form = tuple[str, str]


@dataclass(frozen=True)
class HeldOut:
    """What the search keeps of a test task. `sides` are the two columns that hold its text."""

    parser: type["ParsedTask"]
    sides: Mapping[str, Any]
    id: str
    split: str | None
    surface_class: str
    signature: str
    values: Values
    forms: set[Form]

    @cached_property
    def parsed(self) -> "ParsedTask":
        """Read the task again. Only the few tasks that some text may quote need this."""
        return self.parser(self.sides)

    @cached_property
    def _renderings(self) -> list[list[bytes]]:
        # Training text is searched with its escapes undone, and the fields view has some.
        views = self.parsed.renderings()
        return [[squashed(unescaped(part)) for part in parts] for parts in views]

    def is_quoted_in(self, squashed_text: bytes) -> bool:
        return any(all(part in squashed_text for part in parts) for parts in self._renderings)


class ParsedTask(ABC):
    """A task that was read from its text, since stored columns could hide a copy.

    A kind's subclass is its `contamination` part.
    """

    kind: ClassVar[str]
    # The column, beside `ledger`, that holds the bank's side; and all columns of a stored row.
    bank_column: ClassVar[str]
    columns: ClassVar[Collection[str]]
    # The table of forms has a column for each form, and a row for each value of `class_column`.
    form_names: ClassVar[Sequence[str]]
    class_column: ClassVar[str]
    class_heading: ClassVar[str]
    class_order: ClassVar[Sequence[str]]
    default_class: ClassVar[str]

    def __init__(
        self, row: Mapping[str, Any], path: Path | None = None, line: int | None = None
    ) -> None:
        self._sides = {name: row.get(name) for name in ("ledger", self.bank_column)}
        self.surface_class = str(row.get(self.class_column) or self.default_class)
        try:
            if not isinstance(row.get("ledger"), str):
                raise InputError("`ledger` must be text")
            self.read(row["ledger"], row.get(self.bank_column))
        except InputError as error:
            raise InputError(f"task {row.get('id')} can't be read: {error}", path, line) from None

    # The task's amounts, names and so on, by family. `read` sets them.
    values: Values

    @abstractmethod
    def read(self, ledger: str, bank_side: object) -> None: ...

    @abstractmethod
    def signature(self) -> str: ...

    @abstractmethod
    def forms(self) -> set[Form]: ...

    @abstractmethod
    def renderings(self) -> Iterable[Sequence[str]]:
        """Return, for each view of the prompt, the parts that together make the task whole."""

    def independent_values(self) -> Values:
        """Leave out values that follow from others, which would count one coincidence twice."""
        return self.values

    def forms_on_show(self) -> set[Form]:
        """Return the forms that a model which was trained on this task has seen."""
        return self.forms()

    def share_mentioned(self, text: str, squashed_text: bytes) -> float:
        """Return the similarity of a text that names this task without quoting it whole."""
        return 0.0

    def held_out(self, task_id: str, split: str | None) -> HeldOut:
        return HeldOut(
            parser=type(self),
            sides=self._sides,
            id=task_id,
            split=split,
            surface_class=self.surface_class,
            signature=self.signature(),
            values=self.independent_values(),
            forms=self.forms(),
        )

    @classmethod
    def scanner(cls, test: Sequence[Any], *, only_tasks: bool) -> "Scanner":
        return Scanner(test, only_tasks=only_tasks)

    @classmethod
    def overlap(cls, test: Iterable[tuple[str, set[Form]]], seen: set[Form]) -> SurfaceOverlap:
        """Count the distinct forms of test, and those of them in `seen`, by class and form."""
        by_class: dict[str, set[Form]] = defaultdict(set)
        for name, forms in test:
            by_class[name] |= forms
        known = [name for name in cls.class_order if name in by_class]
        overlap: SurfaceOverlap = {}
        for name in known + sorted(by_class.keys() - known):
            overlap[name] = {}
            for form_name in cls.form_names:
                forms = {form for form in by_class[name] if form[0] == form_name}
                overlap[name][form_name] = {"seen": len(forms & seen), "total": len(forms)}
        return overlap


def parsers() -> list[type[ParsedTask]]:
    return [kind_named(name).contamination for name in KINDS]


def parser_for(row: object) -> type[ParsedTask] | None:
    """Choose by the row's columns. Return None for a row that is no task."""
    if not isinstance(row, dict) or "ledger" not in row:
        return None
    fitting = [parser for parser in parsers() if parser.bank_column in row]
    # A table that holds both kinds has both columns, and one of them is null.
    return max(fitting, key=lambda parser: row[parser.bank_column] is not None, default=None)


# For the test tasks by position: the highest figure so far, and the row that gave it.
Best = dict[int, tuple[float, str]]


def keep_best(best: Best, position: int, figure: float, name: str) -> None:
    """Keep the higher figure. The earliest row wins a tie."""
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
    """Searches by shared values. It travels to each worker once, and builds its indexes there."""

    # For the report: the settings of any further searches, and the ways in which they find a task.
    method: ClassVar[Mapping[str, Any]] = {}
    ways: ClassVar[Sequence[str]] = ()
    # Less evidence is not worth reporting even as the nearest row.
    least_bits: ClassVar[float] = 8
    # A long text is searched in stretches of this length, which overlap by half.
    stretch: ClassVar[int] = 4 << 20

    def __init__(self, test: Sequence[HeldOut], *, only_tasks: bool) -> None:
        self._only_tasks = only_tasks
        self._parser = test[0].parser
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
        with collector_paused():
            self.search(piece, found)
        return found

    def search(self, piece: Piece, found: PieceOverlap) -> None:
        for name, content in self.contents(piece, found):
            if isinstance(content, str):
                if near := self.weigh_text(content, name, found, {}):
                    found.to_confirm.append((name, content, near))
                continue
            self.weigh_task(content, name, found)
            # Equal tasks have equal amounts, so few rows need hashing.
            if frozenset(content.values[AMOUNTS]) in self._amounts:
                found.signatures.setdefault(content.signature(), name)

    def contents(self, piece: Piece, found: PieceOverlap) -> Iterator[tuple[str, ParsedTask | str]]:
        """Yield each row's name with the row as a task of the test's kind, then with its text."""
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
        _note(self._index.evidence(task.values, self.least_bits), name, found)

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
    """Return None for a row that is to be searched as text."""
    try:
        return parser(row, piece.path, line)
    except InputError:
        # One of our own rows is damaged. Anyone else's may hold anything under these names.
        if "ledger_format" in row or "statement_format" in row or piece.path is None:
            raise
        return None
