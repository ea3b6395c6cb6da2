"""`audit`: gathers what the checks judge, runs them, and writes the report."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np

from reconbench.arguments import as_path
from reconbench.audit.checks import run_checks
from reconbench.audit.checks.similarity import distribution
from reconbench.audit.findings import FAIL, NOT_MEASURED, PASS, WARN, clear_sign
from reconbench.audit.fitted import Fitted, fit, load_fitted, neighbours_in_train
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
from reconbench.audit.study import Pairing, Run, RunSources, Study, System, graded, read_systems
from reconbench.errors import InputError
from reconbench.registry import kind_named
from reconbench.scoring.figures import mcnemar
from reconbench.scoring.inputs import RESULT_FORMAT_VERSION, TaskSet, TaskSource, read_task_set
from reconbench.scoring.intervals import Sampling, estimate, figure, mean
from reconbench.scoring.outcomes import ScoringOptions
from reconbench.scoring.results import Scorecard
from reconbench.scoring.scorecard import scorecard
from reconbench.storage.manifest import MANIFEST, read_manifest, seed_in_words

_SHOWN_OF_RECORD = ("model", "group", "train_seed", "view", "prompt", "stated", "description")


def audit_runs(
    dataset: TaskSource,
    runs: RunSources = (),
    *,
    out: str | PathLike[str] | None = None,
    preregistration: str | PathLike[str] | None = None,
    split: str | None = None,
    costs: Mapping[str, float] | None = None,
    exception_rate: float | None = None,
    bins: int = 10,
    seed: int = 0,
) -> AuditResult:
    """Run the six checks on a dataset of either kind, and on any runs.

    `runs` is a list of predictions, as `score` takes them, or a mapping from names to them. The
    first run's group is the candidate. It is compared with each other group, and with the best
    trivial baseline. `result["passed"]` is false if the candidate or the dataset fails a check,
    or if nothing could be checked. With `out`, audit.json, audit.md and audit.html are written
    into that folder.
    """
    folder = None if out is None else as_path("out", out)
    path = None if preregistration is None else as_path("preregistration", preregistration)
    tasks = read_task_set(dataset, split)
    options = tasks.grader.options(costs, exception_rate, bins, seed)
    plan = None if path is None else read_preregistration(path, tasks.grader)
    if plan is not None:
        if costs or exception_rate is not None:
            raise InputError("a pre-registration fixes the costs and the exception rate")
        options = tasks.grader.options(plan.costs, plan.exception_rate, bins, seed)
    return audit_tasks(tasks, read_systems(runs, tasks, options), options, plan=plan, out=folder)


def audit_tasks(
    tasks: TaskSet,
    systems: Sequence[System],
    options: ScoringOptions,
    *,
    plan: Preregistration | None = None,
    out: Path | None = None,
    fitted: Path | None = None,
) -> AuditResult:
    """`fitted` is a folder from `save_fitted`, which takes the place of fitting."""
    systems = in_plan_order(systems, plan, tasks)
    # Entered first, so that a folder that can't be used is refused before the work.
    with nullcontext() if out is None else report_folder(out) as folder:
        answers = fit(tasks) if fitted is None else load_fitted(tasks, fitted)
        study = with_systems(study_dataset(tasks, options, answers), systems, plan)
        result = conclude(study, plan)
        if folder is not None:
            write_report(folder, result, study)
    return result


def in_plan_order(
    systems: Sequence[System], plan: Preregistration | None, tasks: TaskSet
) -> Sequence[System]:
    """The candidate first, and then the registered reference if that is a run."""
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
    """What the checks judge with no run."""
    grader, kind = tasks.grader, kind_named(tasks.grader.kind).audit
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
    return Study(
        kind=kind,
        tasks=tasks,
        options=options,
        baselines=baselines,
        cards=cards,
        neighbours=neighbours,
        probes=kind.probe_results(tasks, fitted.probes, options.seed) if fitted.probes else [],
        absent=fitted.absent | ({"similarity": why_not} if why_not else {}),
    )


def with_systems(study: Study, systems: Sequence[System], plan: Preregistration | None) -> Study:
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
        "record": {key: run.record[key] for key in _SHOWN_OF_RECORD if key in run.record},
        **scores,
    }


def conclude(study: Study, plan: Preregistration | None = None) -> AuditResult:
    checks = run_checks(study)
    judged = None if plan is None else judge_plan(plan, study)
    verdict, summary = overall_verdict(study, checks, judged)
    silence = study.baselines[study.tasks.grader.silence]

    def rank(card: LeaderboardRow) -> float:
        return -round(card["metrics"]["skill"]["value"] or 0, 10)

    return {
        "format_version": RESULT_FORMAT_VERSION,
        "kind": study.tasks.grader.kind,
        "status": "exploratory" if plan is None else "pre-registered",
        "passed": verdict in (PASS, WARN),
        "verdict": verdict,
        "summary": summary,
        "candidate": study.candidate.name if study.candidate else None,
        "floor": study.floor(study.candidate or silence).b.name,
        "source": describe_source(study.tasks),
        "dataset": study.tasks.as_dict(),
        "settings": study.options.as_dict(),
        "endpoint": study.endpoint,
        "preregistration": judged,
        "checks": checks,
        "comparisons": [_comparison(pairing) for pairing in study.pairings],
        "leaderboard": sorted(study.cards.values(), key=rank),
        "similarity": distribution(study.neighbours, study.options.seed),
        "probes": list(study.probes),
        "absent": dict(study.absent),
    }


def _comparison(pairing: Pairing) -> AuditComparison:
    one_each = len(pairing.of_a) == len(pairing.of_b) == 1
    return {
        "a": pairing.a.name,
        "b": pairing.b.name,
        "n": len(pairing.tasks),
        "margins": estimate(pairing.grader.margins(pairing.of_a, pairing.of_b), pairing.sampling),
        "mcnemar": mcnemar(pairing.of_a[0].right, pairing.of_b[0].right) if one_each else None,
    }


def describe_source(tasks: TaskSet) -> str:
    """With no path, so that a report has the same bytes wherever the dataset lies."""
    if not isinstance(tasks.source, Path) or not (tasks.source / MANIFEST).is_file():
        return "rows with no manifest, which may have been picked from more"
    manifest = read_manifest(tasks.source)
    return f"{seed_in_words(manifest)}, recipe {manifest['recipe'].get('name') or 'unnamed'}"


def overall_verdict(
    study: Study, checks: Sequence[AuditCheck], plan: PlanOutcome | None
) -> tuple[AuditVerdict, str]:
    """The verdict and its sentence. What could not be measured is never counted as passed."""
    who = study.candidate.name if study.candidate else "The dataset"
    verdicts: list[str] = [check["verdict"] for check in checks]
    failed, warned, passed, unknown = map(verdicts.count, (FAIL, WARN, PASS, NOT_MEASURED))
    if all(one["verdict"] == NOT_MEASURED for check in checks for one in check["findings"]):
        return NOT_MEASURED, "No check could be measured, so this is not a pass."
    sentence = f"{who} fails no check, but none could be measured in full."
    if unknown < len(checks):
        counts = ((f"fails {failed}", failed), (f"passes {passed}", passed))
        parts = [words for words, n in (*counts, (f"has a warning on {warned}", warned)) if n]
        listed = " and ".join(filter(None, (", ".join(parts[:-1]), parts[-1])))
        rest = f"; {unknown} could not be measured" if unknown else ""
        sentence = f"{who} {listed} of the {len(checks)} checks{rest}."
    if plan is not None:
        sentence += f" Its pre-registration is {plan['outcome']}."
    ahead = [
        pairing.b.name
        for pairing in study.pairings
        if not pairing.b.is_baseline and clear_sign(pairing.gain(study.endpoint)) < 0
    ]
    if ahead:
        sentence += f" It trails {', '.join(ahead)}."
    trivial = study.tasks.grader.trivial_baselines
    is_floor_low = bool(study.candidate) and any(name not in study.baselines for name in trivial)
    if is_floor_low:
        sentence += " The tasks lack the columns that the one-sided baselines need."
    if failed or (plan is not None and plan["verdict"] == FAIL):
        return FAIL, sentence
    return WARN if warned or is_floor_low or not passed else PASS, sentence
