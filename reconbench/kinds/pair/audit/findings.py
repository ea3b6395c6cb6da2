"""The audit of pair tasks: a case is a task, and its class is its label."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

from reconbench.audit.checks.finding import (
    FAIL,
    NOT_MEASURED,
    PASS,
    WARN,
    clear_sign,
    finding,
    percent,
    sign,
)
from reconbench.audit.checks.trivial_baselines import (
    DRAW_HARDER,
    SOLVED,
    difficulty_bites,
    one_sided_tells,
)
from reconbench.audit.results import AuditFinding, AuditVerdict, ProbeResult
from reconbench.audit.study import AuditKind, Study
from reconbench.audit.systems import Pairing
from reconbench.contamination.measure import surface_overlap
from reconbench.kinds.pair.audit.probes import PROBED, ProbeScores, fit_probes, probe_results
from reconbench.kinds.pair.prompts.render import VIEWS, prompt_hash
from reconbench.kinds.pair.prompts.texts import PROMPTS
from reconbench.kinds.pair.scoring.outcomes import PairOutcomes
from reconbench.scoring.display import in_full, number, with_interval
from reconbench.scoring.grader import Row
from reconbench.scoring.inputs import TaskSet
from reconbench.scoring.intervals import Mask, average, figure, point, proportion
from reconbench.taxonomy import EXCEPTIONS, MATCH, RULES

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
        # MATCH is defined by the nine rules that do not fire.
        recorded = record.get("prompt") or {}
        needed = [rule for rule in RULES if rule.label == name] or RULES
        for prompt_name, prompt in PROMPTS.items():
            for view in VIEWS:
                by_name = not recorded.get("sha256") and recorded.get("name") == prompt_name
                if by_name or recorded.get("sha256") == prompt_hash(view, prompt_name):
                    return all(rule.fires_when in prompt.system(view) for rule in needed)
        return None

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
