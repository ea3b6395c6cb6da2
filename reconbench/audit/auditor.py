"""`audit_runs`: gathers what the checks judge, runs them, and writes the report."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np

from reconbench.arguments import as_flag, as_path
from reconbench.audit.checks import CHECKS, run_checks
from reconbench.audit.checks.conditions import checked_varies
from reconbench.audit.checks.similarity import distribution
from reconbench.audit.findings import FAIL, NOT_MEASURED, PASS, WARN, clear_sign, listed
from reconbench.audit.fitted import Fitted, fit, held_out_tasks, load_fitted, neighbours_in_train
from reconbench.audit.preregistration import Preregistration, judge_plan, read_preregistration
from reconbench.audit.report import report_folder, write_report
from reconbench.audit.results import (
    AuditCheck,
    AuditComparison,
    AuditResult,
    AuditVerdict,
    LeaderboardRow,
    PlanOutcome,
    Role,
)
from reconbench.audit.study import Study
from reconbench.audit.systems import Pairing, Run, RunSources, System, graded, read_systems
from reconbench.errors import InputError
from reconbench.scoring.figures import mcnemar
from reconbench.scoring.inputs import RESULT_FORMAT_VERSION, TaskSet, TaskSource, read_task_set
from reconbench.scoring.intervals import Sampling, estimate, figure, mean
from reconbench.scoring.outcomes import ScoringOptions
from reconbench.scoring.results import Scorecard
from reconbench.scoring.scorecard import scorecard
from reconbench.storage.manifest import MANIFEST, Manifest, read_manifest, seed_in_words
from reconbench.storage.runs import tool_access

_SHOWN_OF_RECORD = ("model", "group", "train_seed", "view", "prompt", "stated", "description")


def audit_runs(
    dataset: TaskSource,
    runs: RunSources = (),
    *,
    out: str | PathLike[str] | None = None,
    preregistration: str | PathLike[str] | None = None,
    varies: Sequence[str] = (),
    show_tasks: bool = False,
    split: str | None = None,
    costs: Mapping[str, float] | None = None,
    exception_rate: float | None = None,
    bins: int = 10,
    seed: int = 0,
) -> AuditResult:
    """Run the seven checks on a dataset of either kind, and on any runs.

    `runs` is a list of predictions, as `score` takes them, or a mapping from names to them. The
    first run's group is the candidate. It is compared with each other group, and with the best
    trivial baseline. `result["passed"]` is false if the candidate or the dataset fails a check,
    or if nothing could be checked. With `out`, audit.json, audit.md and audit.html are written
    into that folder.

    `varies` names the settings in which the runs are meant to differ, such as `["tools"]`. A
    report quotes tasks and answers only if their dataset has a public seed, or with `show_tasks`.
    """
    folder = None if out is None else as_path("out", out)
    path = None if preregistration is None else as_path("preregistration", preregistration)
    varies, show_tasks = checked_varies(varies), as_flag("show_tasks", show_tasks)
    tasks = read_task_set(dataset, split)
    options = tasks.grader.options(costs, exception_rate, bins, seed)
    plan = None if path is None else read_preregistration(path, tasks.grader)
    if plan is not None:
        if costs or exception_rate is not None or varies:
            raise InputError("a pre-registration fixes the costs, exception rate and what varies")
        options = tasks.grader.options(plan.costs, plan.exception_rate, bins, seed)
    systems = read_systems(runs, tasks, options)
    if varies and len(systems) < 2:
        raise InputError("varies names a difference between systems, so it needs runs of two")
    return audit_tasks(
        tasks, systems, options, plan=plan, out=folder, varies=varies, show_tasks=show_tasks
    )


def audit_tasks(
    tasks: TaskSet,
    systems: Sequence[System],
    options: ScoringOptions,
    *,
    plan: Preregistration | None = None,
    out: Path | None = None,
    fitted: Path | None = None,
    varies: Sequence[str] = (),
    show_tasks: bool = False,
) -> AuditResult:
    """Audit systems that are read already. `fitted` is a folder that `save_fitted` wrote."""
    systems = in_plan_order(systems, plan, tasks)
    # Entered first, so that a folder that can't be used is refused before the work.
    with nullcontext() if out is None else report_folder(out) as folder:
        answers = fit(tasks) if fitted is None else load_fitted(tasks, fitted)
        study = study_dataset(tasks, options, answers)
        study = replace(study, varies=varies, shows_tasks=show_tasks or study.shows_tasks)
        study = with_systems(study, systems, plan)
        result = conclude(study, plan)
        if folder is not None:
            write_report(folder, result, study)
    return result


def in_plan_order(
    systems: Sequence[System], plan: Preregistration | None, tasks: TaskSet
) -> Sequence[System]:
    """Put the plan's candidate first, and then its reference if that is a run."""
    if plan is None:
        return systems
    if not systems:
        raise InputError("a pre-registration is judged on runs, and none was given")
    names = [system.name for system in systems]
    for role, name, known in (
        ("candidate", plan.candidate, names),
        ("reference", plan.reference, [*names, *tasks.grader.baselines]),
    ):
        if name is not None and name not in known:
            raise InputError(f"the registered {role} {name!r} is not among: {', '.join(known)}")
    first = plan.candidate or next((name for name in names if name != plan.reference), names[0])
    if first == plan.reference:
        raise InputError(f"{first!r} can't be both the candidate and the reference")
    return sorted(systems, key=lambda one: (one.name != first, one.name != plan.reference))


def study_dataset(tasks: TaskSet, options: ScoringOptions, fitted: Fitted) -> Study:
    """Gather all that the checks can judge without a run."""
    grader, kind = tasks.grader, tasks.kind.audit
    baselines, cards = {}, {}
    for name, predictions in fitted.baselines.items():
        run, baseline = graded(predictions, tasks.rows, tasks, options), grader.baselines[name]
        baselines[name] = System(name, [run], is_baseline=True)
        scores = scorecard(tasks.rows, predictions, options, None, kind.sliced_for_baselines)
        role: Role = (
            "trivial" if baseline.trivial else "ceiling" if baseline.ceiling else "baseline"
        )
        cards[name] = _card(run, baselines[name], role, scores)
        if seconds := fitted.seconds.get(name):
            latency = figure(mean(np.array(seconds)), Sampling(options.seed))
            cards[name]["usage"] = {"latency_s": latency}
    neighbours, why_not = fitted.neighbours, None
    if not neighbours:
        neighbours, why_not = neighbours_in_train(tasks)
    probes = []
    if fitted.probes:
        probes = kind.probe_results(held_out_tasks(tasks), fitted.probes, options.seed)
    return Study(
        kind=kind,
        tasks=tasks,
        options=options,
        baselines=baselines,
        cards=cards,
        neighbours=neighbours,
        probes=probes,
        absent=fitted.absent | ({"similarity": why_not} if why_not else {}),
        # Rows with no manifest may have come from a sealed dataset.
        shows_tasks=(manifest := _manifest(tasks)) is not None and manifest["seed"] is not None,
    )


def with_systems(study: Study, systems: Sequence[System], plan: Preregistration | None) -> Study:
    """Add systems and their scorecards to the study of a dataset."""
    grader, cards = study.tasks.grader, {}
    usual = study.baselines.get(grader.default_baseline)
    against = usual.runs[0].predictions if usual else None
    for place, system in enumerate(systems):
        for run in system.runs:
            scores = scorecard(run.tasks, run.predictions, study.options, against)
            cards[run.name] = _card(run, system, "reference" if place else "candidate", scores)
    references = list(systems[1:])
    named = plan and plan.reference
    if named and all(system.name != named for system in systems):
        if named not in study.baselines:
            raise InputError(f"the registered reference can't run: {study.absent[named]}")
        references.insert(0, study.baselines[named])
    return replace(
        study,
        endpoint=plan.metric if plan else study.endpoint,
        varies=plan.varies if plan else study.varies,
        systems=systems,
        references=references,
        cards={**cards, **study.cards},
    )


def _card(run: Run, system: System, role: Role, scores: Scorecard) -> LeaderboardRow:
    return {
        "name": run.name,
        "kind": "baseline" if system.is_baseline else "run",
        "role": role,
        "system": system.name,
        "subset": not run.given.all(),
        "tool_access": "program" if system.is_baseline else tool_access(run.record),
        "record": {key: run.record[key] for key in _SHOWN_OF_RECORD if key in run.record},
        **scores,
    }


def conclude(study: Study, plan: Preregistration | None = None) -> AuditResult:
    """Run the checks on a study, and put the result together."""
    checks = run_checks(study)
    judged = None if plan is None else judge_plan(plan, study, checks)
    verdict, summary = _overall_verdict(study, checks, judged)

    cards = [one if study.shows_tasks else _unquoted(one, study) for one in study.cards.values()]

    def rank(card: LeaderboardRow) -> float:
        return -round(card["metrics"]["skill"]["value"] or 0, 10)

    return {
        "format_version": RESULT_FORMAT_VERSION,
        "kind": study.tasks.kind.name,
        "status": "exploratory" if plan is None else "pre-registered",
        "passed": verdict in (PASS, WARN),
        "verdict": verdict,
        "summary": summary,
        "candidate": study.candidate.name if study.candidate else None,
        "floor": study.bar.b.name,
        "source": _describe_source(study.tasks),
        "dataset": study.tasks.as_dict(),
        "settings": study.options.as_dict(),
        "endpoint": study.endpoint,
        "varies": list(study.varies),
        "shows_tasks": study.shows_tasks,
        "preregistration": judged,
        "checks": checks,
        "comparisons": [_comparison(pairing) for pairing in study.pairings],
        "leaderboard": sorted(cards, key=rank),
        "similarity": distribution(study),
        "probes": list(study.probes),
        "absent": dict(study.absent),
    }


def _unquoted(card: LeaderboardRow, study: Study) -> LeaderboardRow:
    """Drop the warnings on a run's answers, which name items and quote replies and errors."""
    # A baseline that answers nothing gets only the warnings on the dataset.
    kept = [one for one in card["warnings"] if one in study.cards[study.silence.name]["warnings"]]
    if card["kind"] == "run" and len(kept) < len(card["warnings"]):
        kept.append(f"`reconbench score` has warnings on {card['name']} that may quote tasks")
    return {**card, "warnings": kept}


def _comparison(pairing: Pairing) -> AuditComparison:
    one_each = len(pairing.of_a) == len(pairing.of_b) == 1
    return {
        "a": pairing.a.name,
        "b": pairing.b.name,
        "n": len(pairing.tasks),
        "margins": estimate(pairing.grader.margins(pairing.of_a, pairing.of_b), pairing.sampling),
        "mcnemar": mcnemar(pairing.of_a[0].right, pairing.of_b[0].right) if one_each else None,
    }


def _manifest(tasks: TaskSet) -> Manifest | None:
    if isinstance(tasks.source, Path) and (tasks.source / MANIFEST).is_file():
        return read_manifest(tasks.source)
    return None


def _describe_source(tasks: TaskSet) -> str:
    """Name the seed and recipe but no path, so that a report is the same on every machine."""
    if (manifest := _manifest(tasks)) is None:
        return "rows with no manifest, which may have been picked from a larger set"
    return f"{seed_in_words(manifest)}, recipe {manifest['recipe'].get('name') or 'unnamed'}"


def _overall_verdict(
    study: Study, checks: Sequence[AuditCheck], plan: PlanOutcome | None
) -> tuple[AuditVerdict, str]:
    """Return the verdict and its summary. What could not be measured never counts as passed."""
    if all(one["verdict"] == NOT_MEASURED for check in checks for one in check["findings"]):
        return NOT_MEASURED, "No check could be measured, so this is not a pass."
    sentences = [_count_checks(study, checks)]
    if plan is not None:
        sentences.append(f"The pre-registered plan was {plan['outcome']}.")
    ahead = [
        pairing.b.name
        for pairing in study.pairings
        if not pairing.b.is_baseline and clear_sign(pairing.gain(study.endpoint)) < 0
    ]
    if ahead:
        sentences.append(f"{study.systems[0].name} scores clearly worse than {listed(ahead)}.")
    trivial = study.tasks.grader.trivial_baselines
    is_floor_low = bool(study.candidate) and any(name not in study.baselines for name in trivial)
    if is_floor_low:
        sentences.append(
            "The tasks lack the columns that the one-sided baselines need, so the trivial "
            "baselines were easier to beat than usual."
        )
    verdicts = {check["verdict"] for check in checks}
    verdict: AuditVerdict = PASS
    if FAIL in verdicts or (plan is not None and plan["verdict"] == FAIL):
        verdict = FAIL
    elif WARN in verdicts or is_floor_low or PASS not in verdicts:
        verdict = WARN
    return verdict, " ".join(sentences)


def _count_checks(study: Study, checks: Sequence[AuditCheck]) -> str:
    """Say how many checks got each verdict, and why any were not measured."""
    waiting = [] if study.candidate else [one for one in checks if CHECKS[one["name"]].needs_a_run]
    counts = Counter(one["verdict"] for one in checks if one not in waiting)
    others = {
        "passed": counts[PASS],
        "gave a warning": counts[WARN],
        "could not be measured in full": counts[NOT_MEASURED],
        "need a run to judge": len(waiting),
    }
    rest = listed([f"{count} {words}" for words, count in others.items() if count])
    if not counts[FAIL]:
        return f"No check failed: {rest}."
    failed = f"{counts[FAIL]} of the {len(checks)} checks failed."
    return f"{failed} Of the others, {rest}." if rest else failed
