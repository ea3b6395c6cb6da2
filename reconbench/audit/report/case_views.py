"""What the page's browser needs of a kind of task."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from reconbench.audit.study import Run, Study
from reconbench.registry import Row


class CaseViews(ABC):
    """Shows a case with its evidence, and with what each of `runs` made of it."""

    class_title: str
    classes: Sequence[str]
    columns: frozenset[str]

    def __init__(self, study: Study, runs: Sequence[Run]) -> None:
        self.study, self.runs = study, runs

    def can_show(self, task: Row) -> bool:
        return task.keys() >= self.columns

    @abstractmethod
    def cases(self) -> list[tuple[int, str]]:
        """The task's position and the class of every case, in the order of `wrong_cases`."""

    @abstractmethod
    def view(self, place: int) -> dict[str, Any]:
        """What page.js shows of the case at that place in `cases`."""
