"""The audit of pair tasks: what its checks ask of them, and how the page shows one."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from reconbench.audit.checks.floor import DRAW_HARDER, SOLVED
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
from reconbench.audit.probes import one_sided_finding
from reconbench.audit.results import AuditFinding, AuditVerdict
from reconbench.audit.study import AuditKind, ReportLayout, Study
from reconbench.audit.systems import Pairing, Run
from reconbench.contamination.measure import surface_overlap
from reconbench.errors import InputError
from reconbench.kinds.pair.grader import outcome_name
from reconbench.kinds.pair.outcomes import ANSWERS, PairOutcomes
from reconbench.kinds.pair.probes import PROBED, fit_probes, probe_results
from reconbench.registry import Row
from reconbench.scoring.intervals import Mask, average, figure, point, proportion
from reconbench.scoring.printing import in_full, number, with_interval
from reconbench.taxonomy import EXCEPTIONS, LABELS, MATCH
from reconbench.verifier import deciding_spans, judge, locate_fields, read_fields

_FEWEST_TO_SOLVE = 20


_LAYOUT = ReportLayout(
    headings={
        "skill": "Skill",
        "operational_cost": "Cost",
        "accuracy": "Accuracy",
        "macro_f1": "Macro F1",
        "severity_weighted_recall": "Weighted recall",
        "flag_precision": "Flag precision",
        "flag_recall": "Flag recall",
        "flag_f1": "Flag F1",
        "coverage": "Coverage",
        "answered_accuracy": "Answered accuracy",
        "parse_rate": "Parse rate",
        "strict_parse_rate": "Strict parse rate",
        "brier": "Brier",
        "ece": "ECE",
        "relative_error": "Error / tfidf's",
        "pair_accuracy": "Both twins right",
    },
    compact=("skill", "accuracy"),
    quality=(
        *("skill", "operational_cost", "accuracy", "macro_f1", "severity_weighted_recall"),
        *("flag_precision", "flag_recall", "flag_f1"),
    ),
    quality_note="Cost is the mean for a task, counted in reviews by a person. Skill is 1 when "
    "every task is right, 0 at the cost of the best constant answer, and negative at a higher "
    "cost.",
    coverage=(
        *("coverage", "answered_accuracy", "parse_rate", "strict_parse_rate", "brier", "ece"),
        *("relative_error", "pair_accuracy"),
    ),
    coverage_title="Coverage and calibration",
    coverage_note="Coverage is the share of tasks that got a label, and not ESCALATE or no answer. "
    "Brier and ECE measure how far the stated confidences are from the truth, so lower is better.",
    slices={
        "classes": ("class", "accuracy"),
        "difficulty": ("difficulty", "accuracy"),
        "ledger-formats": ("ledger_format", "accuracy"),
        "statement-formats": ("statement_format", "accuracy"),
    },
    plots=("speed", "difficulty", "probes", "similarity", "reliability", "risk"),
    informative_baselines=("naive", "tfidf", "trees"),
    confusion_title="Confusion",
    confusion_note="Each cell counts tasks. Its row is the true label, and its column the answer.",
    class_title="True label",
    short_names={
        "MISSING_MESSAGE": "missing",
        "FIELD_CORRUPTION": "corrupt",
        "AMOUNT_MISMATCH": "amount",
        "FX_CONVERSION_ERROR": "FX",
        "BENEFICIARY_MISMATCH": "beneficiary",
        "COUNTERPARTY_MISMATCH": "counterparty",
        "PARTIAL_MATCH": "partial",
        "VALUE_DATE_MISMATCH": "value date",
    },
)
Span = tuple[int, int]
# A stretch of text, and 0 for plain, 1 for inside a cited entry, 2 for a deciding value.
Segment = tuple[str, int]
_LONGEST_OUTPUT = 2000


class PairAudit(AuditKind):
    task_word = case_word = "task"
    fewest_tasks = 30
    # The trees' features know the rules, so they are no shortcut.
    shortcuts = ("naive", "tfidf")
    difficulty_baseline = "naive"
    recall, precision = "severity_weighted_recall", "flag_precision"
    sliced_for_baselines = ("accuracy",)
    text_columns = frozenset({"ledger", "statement"})
    view_columns = text_columns | {"policy"}
    probe_columns = view_columns | {"fields"}
    probe_train_tasks = 8000
    probe_splits = ("test", "contrast")
    layout = _LAYOUT

    fit_probes = staticmethod(fit_probes)
    probe_results = staticmethod(probe_results)

    def dataset_findings(self, study: Study) -> list[AuditFinding]:
        of_probes = [one_sided_finding(study.probes, PROBED)] if study.probes else []
        return of_probes + [_shortcut(one, study) for one in self.shortcuts if one in study.cards]

    def recall_finding(self, floor: Pairing) -> AuditFinding:
        """Flagging every task gives high recall, so check that the system does not do that."""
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
            # Escalating is honest caution, if the labels that it does give beat the floor.
            is_cautious = clear_sign(gain) > 0 and (point(labelled, floor.sampling) or 0) <= 0.5
            verdict = WARN if is_cautious else FAIL
            reading = " Its recall comes from flagging or escalating most tasks."
        elif sign(floor.margin(self.recall)) > 0 and sign(gain) < 0:
            verdict, reading = WARN, f" It has more recall than {floor.b.name}, but costs more."
        sentence = (
            f"{floor.a.name} flags or escalates a share of {in_full(false_flags)} of the clean "
            f"tasks. With {percent(base_rate)} exceptions among the tasks, its severity-weighted "
            f"recall is {with_interval(recall)}, its flag precision {with_interval(precision)} "
            f"and its cost {with_interval(cost)}.{reading}"
        )
        advice = "Quote skill and coverage, and not recall, which flagging every task also gets."
        measure = "share of clean tasks flagged"
        return finding(verdict, sentence, measure, false_flags, advice=advice)

    def left_to_a_person(self, outcomes: PairOutcomes) -> Mask:
        return ~outcomes.answered

    def outcome_names(self, outcomes: PairOutcomes) -> list[str]:
        pairs = zip(outcomes.truth, outcomes.answer, strict=True)
        return [
            outcome_name(LABELS[true], ANSWERS[given]).replace("_", " ") for true, given in pairs
        ]

    def describe_outcomes(self, costs: Mapping[str, float]) -> list[tuple[str, str, str]]:
        return [
            ("right", "0", "The answer is the true label."),
            ("review", f"{costs['review']:g}", "The answer is ESCALATE, or there is none."),
            ("false flag", f"{costs['false_flag']:g}", "A clean task is called an exception."),
            ("wrong type", f"{costs['wrong_type']:g}", "An exception is given another's label."),
            ("miss", f"{costs['miss']:g} × its weight", "An exception is passed as MATCH."),
        ]

    def overlap_with_train(self, study: Study, pairing: Pairing, name: str) -> dict[str, Any]:
        of_class = [task for task in pairing.tasks if task["label"] == name]
        return dict(surface_overlap(study.tasks.of_split("train"), of_class)[name])

    def case_views(
        self, study: Study, runs: Sequence[Run], places: Sequence[int]
    ) -> list[dict[str, Any]]:
        return [_task_view(study.tasks.rows[place], place, runs) for place in places]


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
        f"The baseline {name}, which knows none of the rules, "
        f"{'nearly solves' if is_solved else 'does not solve'} these tasks. Its skill is "
        f"{number(metrics['skill']['value'])} and its accuracy {in_full(accuracy)}. Always "
        f"answering {MATCH} is right on {percent(base_rate)}."
    )
    return finding(FAIL if is_solved else PASS, sentence, measure, accuracy, advice=DRAW_HARDER)


def _task_view(task: Row, place: int, runs: Sequence[Run]) -> dict[str, Any]:
    evidence, ledger, statement = marked(task)
    statement_format = task.get("statement_format") or "none"
    return {
        "id": task["id"],
        "class": task["label"],
        "difficulty": task.get("difficulty"),
        "policy": _policy(task["policy"]),
        "evidence": evidence,
        "panels": [
            {"title": f"Ledger · {task.get('ledger_format') or ''}", "segments": ledger},
            {"title": f"Statement · {statement_format}", "segments": statement},
        ],
        "answers": [_case_answer(run, place, task) for run in runs],
    }


def marked(task: Row) -> tuple[list[tuple[str, str]], list[Segment], list[Segment]]:
    """Return why each rule fires, and both texts with the values that decide the label marked."""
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
        (one.rule if one.rule == verdict.label else f"Also {one.rule}, a later rule:", one.detail)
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
        f"Amounts may differ by {policy['amount_tolerance']}, and conversions by a share of "
        f"{policy['fx_tolerance']}. Banks are closed on {closed}."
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


AUDIT = PairAudit()
