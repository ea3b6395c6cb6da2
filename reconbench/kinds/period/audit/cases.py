"""A period's case on the page: its rows and lines, why they belong so, and what each system did."""

from collections.abc import Mapping, Sequence
from typing import Any

from reconbench.audit.report.case_views import CaseViews
from reconbench.audit.study import Study
from reconbench.audit.systems import Run
from reconbench.errors import InputError, name_some
from reconbench.kinds.period.scoring.marking import CLASSES, LEFT_OUT, RIGHT, MarkedCase
from reconbench.scoring.grader import Row
from reconbench.verifier.periods import settle
from reconbench.verifier.periods.rendering import grounds, policy_sentence

# A payment run may have thousands.
_MOST_ITEMS = 30
_MOST_GROUPS = 3
_LEDGER = ("id", "amount", "currency", "value_date", "reference", "batch", "discount", "fx_rate")
_BANK = ("id", "amount", "charges", "value_date", "type", "references")
_PARTY = ("party_account", "party")


class PeriodViews(CaseViews):
    class_title = "Flag or reason"
    classes = CLASSES
    columns = frozenset({"fields", "policy"})

    def __init__(self, study: Study, runs: Sequence[Run]) -> None:
        super().__init__(study, runs)
        silence: Any = study.baselines[study.tasks.grader.silence].runs[0].outcomes
        self._true: list[tuple[int, int, MarkedCase]] = [
            (at, place, case)
            for at, period in enumerate(silence.periods)
            for place, case in enumerate(period.cases)
        ]
        self._evidence: dict[int, dict[str, Any]] = {}

    def cases(self) -> list[tuple[int, str]]:
        return [(at, case.of_class) for at, _, case in self._true]

    def view(self, place: int) -> dict[str, Any]:
        at, within, true = self._true[place]
        task = self.study.tasks.rows[at]
        outcomes: list[Any] = [run.outcomes if run.given[at] else None for run in self.runs]
        marked = [one and one.periods[at].cases[within] for one in outcomes]
        evidence = self._evidence_of(at).get(true.ids[0], {})
        rivals = [*evidence.get("rivals", ()), *evidence.get("ruled_out", ())]
        others = [
            *(item for link in rivals for item in (*link["ledger"], *link["bank"])),
            *(
                item
                for case in filter(None, marked)
                for one in case.wrong_groups
                for item in one.ids
            ),
        ]
        fields = task["fields"]
        return {
            "id": f"{task['id']}/{true.ids[0]}",
            "class": true.of_class,
            "difficulty": task.get("difficulty"),
            "policy": _policy(task),
            "evidence": [
                _truth(true, evidence),
                *(("", note) for note in evidence.get("notes", ())),
            ],
            "panels": [
                _panel("Ledger rows", fields["rows"], (*_LEDGER, *_PARTY), true.ids, others),
                _panel(
                    "Bank lines", fields["lines"], (*_BANK, *_PARTY, "narrative"), true.ids, others
                ),
            ],
            "answers": [case and _answer(case) for case in marked],
        }

    def _evidence_of(self, at: int) -> Mapping[str, Any]:
        """By the id of a case's first item."""
        if at not in self._evidence:
            task = self.study.tasks.rows[at]
            try:
                report = settle(task["fields"], task["policy"]).report
            except InputError:
                return {}
            groups = {group["ledger"][0]: group for group in report["groups"] if group["ledger"]}
            self._evidence[at] = groups | {one["id"]: one for one in report["open"]}
        return self._evidence[at]


def _truth(case: MarkedCase, evidence: Any) -> tuple[str, str]:
    if not case.is_group:
        return "Open:", f"{case.ids[0]} is {case.of_class}."
    truth = case.truth
    linked = f"{name_some(truth['ledger'])} with {name_some(truth['bank'])}"
    flags = ", ".join(truth["flags"]) or "no flag"
    why = f" Grounds: {grounds(evidence)}." if "by" in evidence else ""
    return "Group:", f"{linked}; {flags}.{why}"


def _policy(task: Row) -> str:
    currency, closing = task["fields"]["currency"], task["fields"]["closing_date"]
    return (
        f"{policy_sentence(task['policy'])} The account is in {currency}, and closes on {closing}."
    )


def _panel(
    title: str,
    records: Sequence[Row],
    columns: Sequence[str],
    true: Sequence[str],
    others: Sequence[str],
) -> dict[str, Any]:
    """The case's own items, shaded, and then those that a rival or a wrong group has."""
    own, beside = set(true), set(others).difference(true)
    groups = [[one for one in records if one["id"] in ids] for ids in (own, beside)]
    shown = [(record["id"] in own, record) for group in groups for record in group[:_MOST_ITEMS]]
    used = [key for key in columns if any(record.get(key) for _, record in shown)]
    cut = sum(map(len, groups)) - len(shown)
    notes = {
        "none": not shown,
        "the case's own are shaded": all(groups),
        "none is the case's own": shown and not groups[0],
        f"{cut:,} more are not shown": cut,
    }
    return {
        "title": " · ".join([title, *(note for note, holds in notes.items() if holds)]),
        "header": [key.replace("_", " ") for key in used],
        "rows": [[is_own, *(_cell(record.get(key)) for key in used)] for is_own, record in shown],
    }


def _cell(value: Any) -> str:
    return ", ".join(value) if isinstance(value, list) else str(value or "")


def _answer(case: MarkedCase) -> dict[str, Any]:
    said = []
    for group in (*case.wrong_groups, *case.pieces)[:_MOST_GROUPS]:
        flags = (
            "no flags key" if group.flags is None else ", ".join(sorted(group.flags)) or "no flag"
        )
        said.append(f"linked {name_some(group.ids)} ({flags:.200})")
    said += [
        f"left {item} open as {reason or 'nothing':.80}"
        for item, reason in case.reasons[:_MOST_GROUPS]
    ]
    answer = {"label": case.verdict.replace("_", " "), "right": case.verdict == RIGHT}
    return answer | {
        "abstains": case.verdict == LEFT_OUT,
        "said": "" if answer["right"] else "; ".join(said),
    }
