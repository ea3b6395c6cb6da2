"""A pair task on the page: both messages, marked where the readers found the deciding values."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from reconbench.audit.report.case_views import CaseViews
from reconbench.audit.systems import Run
from reconbench.errors import InputError
from reconbench.kinds.pair.scoring.outcomes import ANSWERS
from reconbench.scoring.grader import Row
from reconbench.taxonomy import LABELS
from reconbench.verifier import deciding_spans, judge, locate_fields, read_fields

Span = tuple[int, int]
# A stretch of text, and 0 for plain, 1 for inside a cited entry, 2 for a deciding value.
Segment = tuple[str, int]

_LONGEST_OUTPUT = 2000


class PairViews(CaseViews):
    class_title = "True label"
    classes = LABELS
    columns = frozenset({"ledger", "statement", "policy"})

    def cases(self) -> list[tuple[int, str]]:
        return [(at, task["label"]) for at, task in enumerate(self.study.tasks.rows)]

    def view(self, place: int) -> dict[str, Any]:
        task = self.study.tasks.rows[place]
        evidence, ledger, statement = marked(task)
        return {
            "id": task["id"],
            "class": task["label"],
            "difficulty": task.get("difficulty"),
            "policy": _policy(task["policy"]),
            "evidence": evidence,
            "panels": [
                {"title": f"Ledger · {task.get('ledger_format') or ''}", "segments": ledger},
                {
                    "title": f"Statement · {task.get('statement_format') or 'none'}",
                    "segments": statement,
                },
            ],
            "answers": [_answer(run, place, task) for run in self.runs],
        }


def marked(task: Row) -> tuple[list[tuple[str, str]], list[Segment], list[Segment]]:
    """Why each rule fires, and both texts. Only the rule that gives the label is marked."""
    ledger, statement = task["ledger"], task["statement"]
    dialect = task["policy"].get("dialect")
    try:
        verdict = judge(read_fields(ledger, statement, dialect=dialect), task["policy"])
        deciding = [one for one in verdict.evidence if one.rule == verdict.label]
        ours, theirs = deciding_spans(ledger, statement, deciding, dialect=dialect)
        positions = locate_fields(ledger, statement, dialect=dialect)["entries"]
    except InputError as error:
        return [("UNREADABLE", str(error))], _segments(ledger), _segments(statement or "")
    entries = [
        span for one in deciding if one.entry is not None for span in positions[one.entry]["record"]
    ]
    reasons = [
        (one.rule if one.rule == verdict.label else f"Also {one.rule}, later in order:", one.detail)
        for one in verdict.evidence
    ]
    return reasons, _segments(ledger, ours), _segments(statement or "", theirs, entries)


def _segments(
    text: str, values: Sequence[Span] = (), entries: Sequence[Span] = ()
) -> list[Segment]:
    def level(at: int) -> int:
        if any(start <= at < end for start, end in values):
            return 2
        return int(any(start <= at < end for start, end in entries))

    # An edge inside CR LF would leave a lone CR, which the page spells out.
    edges = {edge for span in (*entries, *values) for edge in span}
    whole = sorted({0, len(text), *(at - (text[at - 1 : at + 1] == "\r\n") for at in edges)})
    return [(text[start:end], level(start)) for start, end in pairwise(whole)]


def _policy(policy: Any) -> str:
    closed = ", ".join([*policy["weekend"], *policy["closed_days"]]) or "no day"
    return (
        f"Policy: amounts within {policy['amount_tolerance']}, FX within "
        f"{policy['fx_tolerance']}; closed on {closed}."
    )


def _answer(run: Run, place: int, task: Row) -> dict[str, Any] | None:
    if not run.given[place]:
        return None
    outcomes: Any = run.outcomes
    label, confidence = ANSWERS[outcomes.answer[place]], outcomes.confidence[place]
    answer = {"label": label, "right": label == task["label"], "abstains": label not in LABELS}
    if confidence >= 0:
        answer["confidence"] = round(float(confidence), 3)
    row = run.predictions.rows.get(task["id"])
    if row and row.output:
        cut = f"[The last {_LONGEST_OUTPUT:,} characters] " * (len(row.output) > _LONGEST_OUTPUT)
        answer["output"] = cut + row.output[-_LONGEST_OUTPUT:]
    return answer
