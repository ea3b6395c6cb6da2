"""What `generate`, `verify` and `show` return."""

from typing import Any, TypedDict

from reconbench.scoring.results import CaseResult
from reconbench.storage.manifest import Manifest


class GenerateResult(Manifest):
    """The manifest, with the count of `tasks` and of those `resumed` from a stopped run.

    `ok` is false when so much had to be redrawn that it means a bug.
    """

    ok: bool
    tasks: int
    resumed: int


class ReportedProblem(TypedDict):
    """`check` names the kind of problem, such as label, fields or hash. `id` is the task's."""

    id: str | None
    file: str
    line: int | None
    check: str
    detail: str


class VerifyResult(TypedDict):
    """`ok` is the verdict, and `agreed` counts the tasks whose answer the text bears out.

    `labels` counts each split's labels, or its periods' cases. `problems` lists the first 1,000
    of `problem_count`, and `notes` say what could not be checked.
    """

    ok: bool
    tasks: int
    agreed: int
    messages_validated: int
    second_opinions: int
    shards: int
    shards_matched: int
    labels: dict[str, dict[str, int]]
    problem_count: int
    problems: list[ReportedProblem]
    notes: list[str]


class _Explained(TypedDict):
    id: str
    ledger: str
    policy: dict[str, Any]
    evidence: Any


class ShowResult(_Explained, total=False):
    """The columns that the task has, and what the verifier finds in its text, with `evidence`.

    A pair has `verified_label`, the rules that `fired`, and for each clause that decides it the
    `label_without` it. A period has `verified_answer`, and `evidence` as `reconcile` returns it.
    """

    kind: str
    split: str
    difficulty: float
    statement: str | None
    statements: list[str]
    ledger_format: str
    statement_format: str | None
    label: str
    faults: list[str]
    twin: str | None
    answer: dict[str, Any]
    traps: dict[str, Any]
    fields: dict[str, Any]
    signature: str
    layout: str
    decided_by: list[str]
    verified_label: str
    fired: list[str]
    label_without: dict[str, str]
    verified_answer: dict[str, Any]
    wrong_cases: list[CaseResult]
