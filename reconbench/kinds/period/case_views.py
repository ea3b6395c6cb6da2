"""How the audit's page shows one case of a period, and a whole period."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from reconbench.audit.study import Study
from reconbench.audit.systems import Run
from reconbench.clauses import CLAUSES
from reconbench.errors import InputError
from reconbench.kinds.period.case_results import case_results
from reconbench.kinds.period.marking import LEFT_OUT, RIGHT, UNCHECKED, MarkedCase
from reconbench.kinds.period.outcomes import PeriodOutcomes
from reconbench.registry import Row
from reconbench.scoring.results import CaseResult
from reconbench.verifier.periods import settle
from reconbench.verifier.periods.rendering import grounds, policy_sentence

_WHOLE = "Whole period"
# A payment run may have thousands of items, and a period a hundred thousand.
_MOST_OF_A_CASE = 30
_MOST_CASES_OF_A_WHOLE = 200
_LEDGER = (
    "id",
    "amount",
    "currency",
    "value_date",
    "reference",
    "batch",
    "discount",
    "fx_rate",
    "order",
)
_BANK = ("id", "amount", "charges", "value_date", "type", "references")
_PARTY = ("party_account", "party")
_DEFINITIONS = {clause.name: clause.text for clause in CLAUSES}


def case_views(study: Study, runs: Sequence[Run], places: Sequence[int]) -> list[dict[str, Any]]:
    tasks, every = study.tasks.rows, study.silence.runs[0]
    task_of = every.outcomes.cases["task"]
    true_cases, *by_run = map(_marked_cases, (every, *runs))
    in_words = zip(*(_in_words(tasks, run, places) for run in (every, *runs)), strict=True)
    evidence_of = cache(lambda at: _evidence_by_item(tasks[at]))
    views = []
    for place, (true_words, *given) in zip(places, in_words, strict=True):
        at, true = task_of[place], true_cases[place]
        evidence = evidence_of(at).get(true.ids[0], {})
        rivals = [*evidence.get("rivals", ()), *evidence.get("ruled_out", ())]
        others = [item for link in rivals for item in (*link["ledger"], *link["bank"])]
        for cases in by_run:
            others += [item for group in cases[place].wrong_groups for item in group.ids]
        view = {
            **_heading(tasks[at], f"{tasks[at]['id']}/{true.ids[0]}", true.of_class),
            "evidence": [
                ("True answer:", f"{true_words['expected']}."),
                ("Why:", _why(true, evidence)),
            ],
            "panels": _item_panels(tasks[at], true.ids, others),
            "answers": [
                _answer(words) if run.given[at] else None
                for run, words in zip(runs, given, strict=True)
            ],
        }
        views.append(view)
    return views


def whole_views(study: Study, runs: Sequence[Run]) -> list[dict[str, Any]]:
    """Show the costliest period of the first system, its middling one and its cheapest."""
    lead = runs[0] if runs else study.silence.runs[0]
    sizes = lead.outcomes.per_task(lead.outcomes.cases)
    can_show = [task.keys() >= study.kind.view_columns for task in study.tasks.rows]
    fitting = np.flatnonzero(lead.given & can_show & (sizes <= _MOST_CASES_OF_A_WHOLE))
    ranked = fitting[np.argsort(-lead.outcomes.cost[fitting], kind="stable")].tolist()
    chosen = dict.fromkeys(ranked[:1] + ranked[len(ranked) // 2 :][:1] + ranked[-1:])
    return [_whole_view(study, runs, at) for at in chosen]


def _whole_view(study: Study, runs: Sequence[Run], at: int) -> dict[str, Any]:
    tasks, every = study.tasks.rows, study.silence.runs[0]
    places = np.flatnonzero(every.outcomes.cases["task"] == at).tolist()
    evidence, given = _evidence_by_item(tasks[at]), [run for run in runs if run.given[at]]
    in_words = zip(*(_in_words(tasks, run, places) for run in (every, *given)), strict=True)
    lines = []
    for case, (true, *answers) in zip(_outcomes(every).periods[at].cases, in_words, strict=True):
        cost = answers[0]["cost"] if answers else 0
        cells = [true["expected"], *map(_in_a_cell, answers)]
        lines.append((cost, [cost > 0, *cells, _why(case, evidence.get(case.ids[0], {}))]))
    whose = f" · those that cost {given[0].name} are first, and shaded" if given else ""
    cases = {
        "title": f"{len(lines):,} cases{whose}",
        "header": ["true answer", *(run.name for run in given), "why"],
        "rows": [cells for _, cells in sorted(lines, key=lambda line: -line[0])],
        "in_words": True,
    }
    answers = [
        {
            "label": study.tasks.grader.describe_outcome(run.outcomes, at),
            "right": bool(run.outcomes.right[at]),
            "cost": float(run.outcomes.cost[at]),
        }
        if run.given[at]
        else None
        for run in runs
    ]
    return {
        **_heading(tasks[at], tasks[at]["id"], _WHOLE),
        "evidence": [],
        "panels": [cases, *_item_panels(tasks[at])],
        "answers": answers,
    }


def _outcomes(run: Run) -> PeriodOutcomes:
    assert isinstance(run.outcomes, PeriodOutcomes)
    return run.outcomes


def _marked_cases(run: Run) -> list[MarkedCase]:
    return [case for period in _outcomes(run).periods for case in period.cases]


def _in_words(tasks: Sequence[Row], run: Run, places: Sequence[int]) -> list[CaseResult]:
    """Word a run's cases. Given only ids, the grader seeks no evidence, which is found here."""
    return list(case_results([{"id": task["id"]} for task in tasks], _outcomes(run), places))


def _evidence_by_item(task: Row) -> dict[str, Any]:
    """Return the verifier's evidence for each case, under the id of the case's first item."""
    try:
        report = settle(task["fields"], task["policy"]).report
    except InputError:
        return {}
    groups = {(*group["ledger"], *group["bank"])[0]: group for group in report["groups"]}
    return groups | {one["id"]: one for one in report["open"]}


def _why(case: MarkedCase, evidence: Any) -> str:
    linked = f"Linked by: {grounds(evidence)}." if "by" in evidence else ""
    notes = evidence.get("notes") or [_DEFINITIONS.get(case.of_class, "")]
    return " ".join(filter(None, (linked, *notes)))


def _heading(task: Row, view_id: str, of_class: str) -> dict[str, Any]:
    currency, closing = task["fields"]["currency"], task["fields"]["closing_date"]
    account = f"The account is in {currency}, and closes on {closing}."
    return {
        "id": view_id,
        "class": of_class,
        "difficulty": task.get("difficulty"),
        "policy": f"{policy_sentence(task['policy'])} {account}",
    }


def _answer(words: CaseResult) -> dict[str, Any]:
    outcome = words["outcome"]
    return {
        "label": outcome.replace("_", " "),
        "right": outcome == RIGHT,
        "abstains": outcome in (UNCHECKED, LEFT_OUT),
        "said": "" if outcome == RIGHT else f"It said: {words['given']}.",
    }


def _in_a_cell(words: CaseResult) -> str:
    outcome = words["outcome"].replace("_", " ")
    if words["outcome"] in (RIGHT, UNCHECKED) or words["given"] == "nothing":
        return outcome
    return f"{outcome}: {words['given']}"


def _item_panels(
    task: Row, own: Sequence[str] | None = None, others: Sequence[str] = ()
) -> list[dict[str, Any]]:
    """List a case's `own` items and then those of a rival or a wrong group, or else every item."""
    fields = task["fields"]
    return [
        _panel("Ledger rows", fields["rows"], (*_LEDGER, *_PARTY, "description"), own, others),
        _panel("Bank lines", fields["lines"], (*_BANK, *_PARTY, "narrative"), own, others),
    ]


def _panel(
    title: str,
    records: Sequence[Row],
    columns: Sequence[str],
    true: Sequence[str] | None,
    others: Sequence[str],
) -> dict[str, Any]:
    shown, notes = [(False, record) for record in records], {}
    if true is not None:
        own, beside = set(true), set(others).difference(true)
        groups = [[one for one in records if one["id"] in ids] for ids in (own, beside)]
        shown = [(one["id"] in own, one) for group in groups for one in group[:_MOST_OF_A_CASE]]
        cut = sum(map(len, groups)) - len(shown)
        notes = {
            "none": not shown,
            "the case's own are shaded": all(groups),
            "none is the case's own": shown and not groups[0],
            f"{cut:,} more are not shown": cut,
        }
    used = [key for key in columns if any(record.get(key) for _, record in shown)]
    return {
        "title": " · ".join([title, *(note for note, holds in notes.items() if holds)]),
        "header": [key.replace("_", " ") for key in used],
        "rows": [[is_own, *(_cell(record.get(key)) for key in used)] for is_own, record in shown],
    }


def _cell(value: Any) -> str:
    return ", ".join(value) if isinstance(value, list) else str(value or "")
