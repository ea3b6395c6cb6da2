"""The audit of period tasks: a case is a true group or open item, of its first flag or reason."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np

from reconbench.audit.checks.trivial_baselines import (
    DRAW_HARDER,
    SOLVED,
    difficulty_bites,
    furthest_from_chance,
    one_sided_tells,
)
from reconbench.audit.findings import FAIL, NOT_MEASURED, PASS, WARN, finding, percent, sign
from reconbench.audit.probes import LINK
from reconbench.audit.report.case_views import CaseViews
from reconbench.audit.results import AuditFinding, AuditVerdict, ProbeResult
from reconbench.audit.study import AuditKind, Pairing, Run, SavedScores, Study
from reconbench.errors import InputError, name_some
from reconbench.kinds.period.features import PROBED_CLASSES
from reconbench.kinds.period.marking import CLASSES, CLEAN, LEFT_OUT, MISMATCHED, RIGHT, MarkedCase
from reconbench.kinds.period.outcomes import PeriodOutcomes
from reconbench.kinds.period.probes import fit_period_probes, period_probe_results
from reconbench.prompts.prompt import recorded_prompt
from reconbench.registry import Row, kind_named
from reconbench.scoring.inputs import TaskSet
from reconbench.scoring.intervals import Mask, average, figure
from reconbench.scoring.printing import in_full, number, with_interval
from reconbench.scoring.results import Figure
from reconbench.verifier.periods import settle
from reconbench.verifier.periods.rendering import grounds, policy_sentence

# The probes learn from the first periods of train, up to about so many rows and lines.
_TRAIN_PERIODS, _TRAIN_ITEMS = 500, 80_000
_PROBE_COLUMNS = {"fields", "answer"}


class PeriodAudit(AuditKind):
    task_word, case_word = "period", "case"
    fewest_tasks = 10
    # The greedy matcher knows the rules, so it is no shortcut.
    shortcuts = ("reference-only", "amount-and-date")
    text_columns = frozenset({"ledger", "statements"})
    recall, precision = "match_rate", "match_precision"
    sliced_for_baselines = ("skill", "closed", "case_accuracy", "match_rate")

    def fitted_on(self, tasks: TaskSet) -> tuple[list[Row], list[Row]]:
        train: list[Row] = []
        items = 0
        for task in islice(tasks.of_split("train"), _TRAIN_PERIODS):
            if items > _TRAIN_ITEMS:
                break
            train.append(task)
            items += 2 * str(task.get("ledger", "")).count("\n")
        return train, list(tasks.rows if tasks.split == "test" else tasks.of_split("test"))

    def fit_probes(self, train: Sequence[Row], held_out: Sequence[Row]) -> SavedScores:
        is_whole = all(task.keys() >= _PROBE_COLUMNS for task in (*train, *held_out))
        return fit_period_probes(train, held_out) if is_whole else {}

    def probe_results(self, tasks: TaskSet, scores: SavedScores, seed: int) -> list[ProbeResult]:
        return period_probe_results(scores, seed)

    def probe_findings(self, probes: Sequence[ProbeResult]) -> list[AuditFinding]:
        of_faults = [one for one in probes if one["fault"] != LINK]
        of_links = [one for one in probes if one["fault"] == LINK]
        return [_link_tells(of_links), one_sided_tells(of_faults, PROBED_CLASSES)]

    def dataset_findings(self, study: Study) -> list[AuditFinding]:
        present = [name for name in self.shortcuts if name in study.cards]
        return [*(_shortcut(name, study) for name in present), *difficulty_bites(study, "greedy")]

    def bought_recall(self, floor: Pairing) -> AuditFinding:
        """Linking on a guess raises the match rate, and flagging every group the flag recall."""
        rate, precision = map(floor.value_of_a, (self.recall, self.precision))
        guessed = _share(floor, "AMBIGUOUS", lambda run: run.having(MISMATCHED))
        flagged = _share(floor, CLEAN, lambda run: run.cases["raised"], "linked")
        verdict: AuditVerdict = PASS
        reading, advice = (
            "",
            "Quote the match rate only beside the match precision, or quote skill.",
        )
        if precision["value"] is not None and precision["value"] < 0.5:
            verdict, reading = FAIL, " Most of its groups are wrong."
        elif (flagged["value"] or 0) > 0.5:
            verdict, reading = FAIL, " Its flag recall comes from flagging most groups."
            advice = "Don't quote its flag recall: flagging every group has as much. Quote skill."
        elif not sign(rate) and sign(floor.value_of_a("skill")) > 0:
            verdict, reading = FAIL, " Its skill comes from open items, with not one link."
            advice = (
                "Claim no skill: open items can be guessed from one side. Quote the match rate."
            )
        elif (guessed["value"] or 0) > 0.5:
            verdict, reading = WARN, " It guesses where nothing decides."
            advice = "Leave ties to a person: a guess counts as a mismatch, even a lucky one."
        elif sign(rate) and sign(floor.gain("operational_cost")) < 0:
            verdict, reading = WARN, " Its errors cost more than its matches save."
        elif precision["value"] is None:
            return finding(NOT_MEASURED, f"{floor.a.name} links nothing.")
        sentence = (
            f"{floor.a.name} has match rate {with_interval(rate)} at match precision "
            f"{in_full(precision)}. The share of AMBIGUOUS items that it links is "
            f"{in_full(guessed)}, and of the clean groups that it links it flags "
            f"{in_full(flagged)}.{reading}"
        )
        return finding(verdict, sentence, self.precision, precision, advice=advice)

    def wrong_cases(self, outcomes: PeriodOutcomes) -> Mask:
        return ~outcomes.having(RIGHT)

    def prompt_defines(self, record: Mapping[str, Any], name: str) -> bool | None:
        prompt = recorded_prompt(kind_named("period"), record.get("prompt") or {})
        return None if prompt is None else not prompt.omitted_rules(name, ())

    def overlap_with_train(self, study: Study, pairing: Pairing, name: str) -> dict[str, Any]:
        names: set[str] = set()
        for task, period in zip(pairing.tasks, pairing.of_a[0].periods, strict=True):
            ids = {item for case in period.cases if case.of_class == name for item in case.ids}
            names |= _parties(task, ids)
        seen = set[str]().union(*(_parties(task) & names for task in study.tasks.of_split("train")))
        return {"names": {"seen": len(seen), "total": len(names)}}


def _parties(task: Row, ids: set[str] | None = None) -> set[str]:
    rows = (task.get("fields") or {}).get("rows", ())
    return {
        row["party"].upper()
        for row in rows
        if row.get("party") and (ids is None or row["id"] in ids)
    }


def _share(floor: Pairing, name: str, hits: Any, only: str | None = None) -> Figure:
    """Among the cases of a class; with `only`, those for which that column holds."""
    each = []
    for run in floor.of_a:
        among = np.asarray(run.cases["of_class"] == CLASSES.index(name))
        each.append(run.share(run.cases, hits(run), among & run.cases[only] if only else among))
    return figure(average(each), floor.sampling)


def _link_tells(probes: Sequence[ProbeResult]) -> AuditFinding:
    if not probes:
        return finding(NOT_MEASURED, "No probe of links ran: too few links share a day.")
    worst = furthest_from_chance(probes)
    which = f"from {worst['sees']}, the AUC is {in_full(worst['auc'])}, where dates alone give 0.5"
    sentence = f"None of {len(probes)} probes finds links better than dates do. At most: {which}."
    if found := sum(one["verdict"] != PASS for one in probes):
        sentence = f"{found} of {len(probes)} probes find links better than dates do: {which}."
    advice = f"Mend the tasks: links can be found from their {worst['sees']}."
    return finding(worst["verdict"], sentence, "AUC of links", worst["auc"], advice=advice)


def _shortcut(name: str, study: Study) -> AuditFinding:
    metrics, confusion = study.cards[name]["metrics"], study.cards[name]["confusion"]
    rate, precision = metrics["match_rate"], metrics["match_precision"]
    is_solved = min(rate["value"] or 0, precision["value"] or 0) >= SOLVED
    cases = sum(sum(counts.values()) for counts in confusion.values())
    sentence = (
        f"The baseline {name} {'nearly finds every link, with' if is_solved else 'has'} match rate "
        f"{in_full(rate)} at precision {number(precision['value'])}, and skill "
        f"{number(metrics['skill']['value'])}, where "
        f"{percent(sum(confusion[CLEAN].values()) / max(cases, 1))} of cases are clean groups."
    )
    verdict: AuditVerdict = FAIL if is_solved else PASS
    if is_solved and len(study.tasks.rows) < study.kind.fewest_tasks:
        verdict, sentence = NOT_MEASURED, f"{sentence} So few periods can't tell that from luck."
    return finding(verdict, sentence, f"match_rate of {name}", rate, advice=DRAW_HARDER)


AUDIT = PeriodAudit()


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
            "answers": [case and _case_answer(case) for case in marked],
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


def _case_answer(case: MarkedCase) -> dict[str, Any]:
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
