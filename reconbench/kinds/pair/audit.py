"""The audit of pair tasks: a case is a task, and its class is its label."""

from collections.abc import Mapping, Sequence
from itertools import islice, pairwise
from typing import Any

from reconbench.audit.checks.trivial_baselines import (
    DRAW_HARDER,
    SOLVED,
    difficulty_bites,
    one_sided_tells,
)
from reconbench.audit.findings import (
    FAIL,
    NOT_MEASURED,
    PASS,
    WARN,
    clear_sign,
    finding,
    percent,
    sign,
)
from reconbench.audit.report.case_views import CaseViews
from reconbench.audit.results import AuditFinding, AuditVerdict, ProbeResult
from reconbench.audit.study import AuditKind, Pairing, Run, Study
from reconbench.contamination.measure import surface_overlap
from reconbench.errors import InputError
from reconbench.kinds.pair.outcomes import ANSWERS, PairOutcomes
from reconbench.kinds.pair.probes import PROBED, ProbeScores, fit_probes, probe_results
from reconbench.prompts.prompt import recorded_prompt
from reconbench.registry import Row, kind_named
from reconbench.scoring.inputs import TaskSet
from reconbench.scoring.intervals import Mask, average, figure, point, proportion
from reconbench.scoring.printing import in_full, number, with_interval
from reconbench.taxonomy import EXCEPTIONS, LABELS, MATCH
from reconbench.verifier import deciding_spans, judge, locate_fields, read_fields

_TRAIN_SIZE = 8000
_PROBE_COLUMNS = {"ledger", "statement", "policy", "fields"}
_FEWEST_TO_SOLVE = 20


def held_out_tasks(tasks: TaskSet) -> list[Row]:
    """What the probes are scored on, whichever split the runs were made on."""
    test, contrast = (
        tasks.rows if split == tasks.split else tasks.of_split(split)
        for split in ("test", "contrast")
    )
    return [*test, *contrast]


class PairAudit(AuditKind):
    task_word = case_word = "task"
    fewest_tasks = 30
    # The trees' features know the rules, so they are no shortcut.
    shortcuts = ("naive", "tfidf")
    text_columns = frozenset({"ledger", "statement"})
    recall, precision = "severity_weighted_recall", "flag_precision"
    sliced_for_baselines = ("accuracy",)

    def fitted_on(self, tasks: TaskSet) -> tuple[list[Row], list[Row]]:
        return list(islice(tasks.of_split("train"), _TRAIN_SIZE)), held_out_tasks(tasks)

    def fit_probes(self, train: Sequence[Row], held_out: Sequence[Row]) -> ProbeScores:
        is_whole = all(task.keys() >= _PROBE_COLUMNS for task in (*train, *held_out))
        return fit_probes(train, held_out) if is_whole else {}

    def probe_results(self, tasks: TaskSet, scores: ProbeScores, seed: int) -> list[ProbeResult]:
        return probe_results(held_out_tasks(tasks), scores, seed)

    def probe_findings(self, probes: Sequence[ProbeResult]) -> list[AuditFinding]:
        return [one_sided_tells(probes, PROBED)]

    def dataset_findings(self, study: Study) -> list[AuditFinding]:
        present = [name for name in self.shortcuts if name in study.cards]
        return [*(_shortcut(name, study) for name in present), *difficulty_bites(study, "naive")]

    def bought_recall(self, floor: Pairing) -> AuditFinding:
        """Flagging every task has high recall, so a system is held against that."""
        runs: Sequence[PairOutcomes] = floor.of_a
        recall, precision, cost = map(
            floor.value_of_a, (self.recall, self.precision, "operational_cost")
        )

        def of_clean_tasks(masks: list[Mask]) -> Any:
            pairs = zip(masks, runs, strict=True)
            return average([proportion(mask, among=~run.exception) for mask, run in pairs])

        false_flags = figure(of_clean_tasks([run.flagged for run in runs]), floor.sampling)
        labelled = of_clean_tasks([run.flagged & run.answered for run in runs])
        base_rate = point(proportion(runs[0].exception), floor.sampling) or 0
        gain = floor.gain("operational_cost")
        verdict: AuditVerdict = PASS
        reading = ""
        if min(false_flags["value"] or 0, floor.point(runs, "flag_recall") or 0) > 0.5:
            # Escalating is honest caution, where the answers that are given earn their keep.
            is_cautious = clear_sign(gain) > 0 and (point(labelled, floor.sampling) or 0) <= 0.5
            verdict = WARN if is_cautious else FAIL
            reading = " Its recall comes from flagging or escalating most tasks."
        elif sign(floor.margin(self.recall)) > 0 and sign(gain) < 0:
            verdict, reading = WARN, f" It has more recall than {floor.b.name}, but costs more."
        sentence = (
            f"{floor.a.name} has severity-weighted recall {with_interval(recall)} at cost "
            f"{with_interval(cost)} and flag precision {with_interval(precision)}, where "
            f"{percent(base_rate)} of tasks are exceptions; the share of clean tasks that it "
            f"flags is {in_full(false_flags)}.{reading}"
        )
        advice = (
            "Don't quote its recall: flagging every task has as much. Quote skill and coverage."
        )
        measure = "share of clean tasks flagged"
        return finding(verdict, sentence, measure, false_flags, advice=advice)

    def wrong_cases(self, outcomes: PairOutcomes) -> Mask:
        return ~outcomes.right

    def prompt_defines(self, record: Mapping[str, Any], name: str) -> bool | None:
        prompt = recorded_prompt(kind_named("pair"), record.get("prompt") or {})
        return None if prompt is None else not prompt.omitted_rules(name, ())

    def overlap_with_train(self, study: Study, pairing: Pairing, name: str) -> dict[str, Any]:
        of_class = [task for task in pairing.tasks if task["label"] == name]
        return dict(surface_overlap(study.tasks.of_split("train"), of_class)[name])


def _shortcut(name: str, study: Study) -> AuditFinding:
    metrics, confusion = study.cards[name]["metrics"], study.cards[name]["confusion"]
    accuracy, measure = metrics["accuracy"], f"accuracy of {name}"
    # Clean tasks and exceptions apart: where exceptions are rare, MATCH alone has high accuracy.
    kinds = ([MATCH], EXCEPTIONS)
    right = [sum(confusion[label][label] for label in kind) for kind in kinds]
    sizes = [sum(sum(confusion[label].values()) for label in kind) for kind in kinds]
    is_solved = all(hits >= SOLVED * size for hits, size in zip(right, sizes, strict=True))
    if is_solved and min(sizes) < _FEWEST_TO_SOLVE:
        sentence = (
            f"The baseline {name} has accuracy {in_full(accuracy)}, but it takes "
            f"{_FEWEST_TO_SOLVE} clean tasks and as many exceptions to tell a shortcut from luck."
        )
        return finding(NOT_MEASURED, sentence, measure, accuracy)
    base_rate = study.cards["always-match"]["metrics"]["accuracy"]["value"] or 0
    sentence = (
        f"The baseline {name} {'nearly solves these tasks, with' if is_solved else 'has'} skill "
        f"{number(metrics['skill']['value'])} and accuracy {in_full(accuracy)}, where "
        f"{percent(base_rate)} of tasks are {MATCH}."
    )
    return finding(FAIL if is_solved else PASS, sentence, measure, accuracy, advice=DRAW_HARDER)


AUDIT = PairAudit()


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
            "answers": [_case_answer(run, place, task) for run in self.runs],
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


def _case_answer(run: Run, place: int, task: Row) -> dict[str, Any] | None:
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
