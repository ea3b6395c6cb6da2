"""What `verify` has found so far, in one part of a dataset or in the whole."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

# Past this, problems are counted and not kept, so that a ruined dataset can't fill the memory.
MAX_LISTED = 1000


class Problem(NamedTuple):
    id: str | None
    file: str
    line: int | None
    check: str
    detail: str


@dataclass
class Findings:
    problems: list[Problem] = field(default_factory=list)
    problem_count: int = 0
    tally: Counter[str] = field(default_factory=Counter)
    labels: Counter[tuple[str, str]] = field(default_factory=Counter)

    def add(self, problem: Problem) -> None:
        self.problem_count += 1
        if len(self.problems) < MAX_LISTED:
            self.problems.append(problem)

    def merge(self, other: "Findings") -> None:
        self.problems += other.problems[: MAX_LISTED - len(self.problems)]
        self.problem_count += other.problem_count
        self.tally += other.tally
        self.labels += other.labels
