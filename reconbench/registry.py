"""The kinds of task, and the parts that each one has.

A kind is a package under `reconbench.kinds`, named in `KINDS`. Every other package asks a kind for
the one part that it needs, and never tests which kind it has. tests/kinds/toy/ is a small kind
to start from.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any, cast

from reconbench.errors import InputError

if TYPE_CHECKING:
    from reconbench.audit.study import AuditKind
    from reconbench.contamination.scan import ParsedTask
    from reconbench.dataset.task_maker import TaskMaker
    from reconbench.export.card import Card
    from reconbench.prompts.prompting import Prompting
    from reconbench.scoring.grader import Grader
    from reconbench.scoring.rewards import Rewards
    from reconbench.storage.rows import Column
    from reconbench.terminal import Printing

Row = Mapping[str, Any]

# The first is the kind of rows and recipes that name none.
KINDS = ["pair", "period"]


@dataclass(frozen=True, eq=False)
class Kind:
    """A kind's columns, and its parts. A part is imported on first use, to keep start-up short."""

    name: str
    columns: Sequence["Column"]
    # Any of them shows that a row without a `kind` column is of this kind.
    telling_columns: Sequence[str]
    # The columns that state the task, and the one that answers it.
    question_columns: Sequence[str]
    answer_column: str
    # What a task's answer is counted as: its label, or the class of each of its cases.
    classes: Callable[[Any], Iterable[str]]

    @cached_property
    def maker(self) -> "TaskMaker":
        return cast("TaskMaker", self._part("making", "MAKER"))

    @cached_property
    def card(self) -> "Card":
        return cast("Card", self._part("card", "CARD"))

    @cached_property
    def prompting(self) -> "Prompting":
        return cast("Prompting", self._part("prompting", "PROMPTING"))

    @cached_property
    def grader(self) -> "Grader[Any]":
        return cast("Grader[Any]", self._part("grader", "GRADER"))

    @cached_property
    def rewards(self) -> "Rewards":
        return cast("Rewards", self._part("rewards", "REWARDS"))

    @cached_property
    def audit(self) -> "AuditKind":
        return cast("AuditKind", self._part("audit", "AUDIT"))

    @cached_property
    def printing(self) -> "Printing":
        return cast("Printing", self._part("printing", "PRINTING"))

    @cached_property
    def contamination(self) -> "type[ParsedTask]":
        return cast("type[ParsedTask]", self._part("contamination", "PARSER"))

    def _part(self, module: str, name: str) -> Any:
        return getattr(import_module(f"reconbench.kinds.{self.name}.{module}"), name)

    @cached_property
    def column_names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    def is_whole(self, row: Row) -> bool:
        """Tell whether a row has every column that is not optional."""
        return all(column.name in row or column.optional for column in self.columns)

    def __reduce__(self) -> tuple[Any, ...]:
        return kind_named, (self.name,)


def kind_named(name: object = None) -> Kind:
    """Return the kind that a user or a file names. With no name, it is the first."""
    if name is not None and (not isinstance(name, str) or name not in KINDS):
        raise InputError(f"there is no kind of task {name!r:.60}; the kinds are {', '.join(KINDS)}")
    return _load(name or KINDS[0])


def all_kinds() -> list[Kind]:
    return list(map(_load, KINDS))


@cache
def _load(name: str) -> Kind:
    # On first use, so that work on one kind does not wait for another's data.
    kind: Kind = import_module(f"reconbench.kinds.{name}").KIND
    return kind


def kind_of(row: Mapping[str, Any]) -> Kind:
    """Return the kind that a row names, or else the one that its columns show."""
    named = row.get("kind")
    if isinstance(named, str) and named in KINDS:
        return _load(named)
    for name in KINDS:
        if any(column in row for column in _load(name).telling_columns):
            return _load(name)
    return kind_named(named)
