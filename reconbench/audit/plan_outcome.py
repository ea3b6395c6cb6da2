"""Holds the runs to their pre-registration."""

from collections.abc import Iterator, Mapping

from reconbench.audit.checks.finding import FAIL, PASS, finding
from reconbench.audit.checks.seeds import describe_copies
from reconbench.audit.preregistration import Preregistration
from reconbench.audit.results import AuditFinding, PlanOutcome
from reconbench.audit.study import Study
from reconbench.audit.systems import Pairing
from reconbench.scoring.display import in_full
from reconbench.storage.rows import rows_sha256

_NOT_FOLLOWED = "Claim neither registered conclusion, or make the runs again as the plan says."
_NOT_MET = "Report the conclusion that was registered for this case."


def judge_plan(plan: Preregistration, study: Study) -> PlanOutcome:
    """A broken protocol supports neither of the registered conclusions."""
    pairing = study.pairings[0]
    protocol = list(_protocol(plan, pairing, study))
    outcome = [
        _gain(pairing, plan.metric, plan.min_margin, "Primary endpoint"),
        *_over_the_floor(plan, pairing, study),
        *(_guard(metric, bounds, pairing) for metric, bounds in plan.guards.items()),
    ]
    followed, met = (all(one["verdict"] == PASS for one in part) for part in (protocol, outcome))
    conclusion = plan.if_met if met else plan.if_not_met
    return {
        "verdict": PASS if followed and met else FAIL,
        "outcome": "not followed" if not followed else "met" if met else "not met",
        "conclusion": conclusion if followed else None,
        "date": plan.date,
        "sha256": plan.sha256,
        "candidate": pairing.a.name,
        "reference": pairing.b.name,
        "findings": protocol + outcome,
    }


def _either(holds: bool, if_so: str, if_not: str) -> AuditFinding:
    return finding(PASS if holds else FAIL, if_so if holds else if_not, advice=_NOT_FOLLOWED)


def _protocol(plan: Preregistration, pairing: Pairing, study: Study) -> Iterator[AuditFinding]:
    tasks, candidate = study.tasks, pairing.a
    # Tasks in memory come with no hash.
    sha256 = tasks.sha256 or rows_sha256(tasks.rows)
    yield _either(
        sha256 == plan.test_sha256,
        "The tasks have the registered hash.",
        f"The tasks have the hash {sha256}, and {plan.test_sha256} was registered.",
    )
    unbound = [
        run.name
        for run in candidate.runs
        if run.record.get("preregistration_sha256") != plan.sha256
    ]
    yield _either(
        not unbound,
        f"Every run of {candidate.name} records this file's hash.",
        f"This file's hash is not in the record of {', '.join(unbound)}: the file was changed "
        "or written after the run, or the run was made without --preregistration.",
    )
    yield _either(
        len(pairing.tasks) == len(tasks.rows),
        "Both systems were given every task.",
        f"The systems share a subset: {len(pairing.tasks):,} of {len(tasks.rows):,} tasks.",
    )
    if plan.seeds:
        seeds = [run.record.get("train_seed") for run in candidate.runs]
        yield _either(
            sorted(map(str, seeds)) == sorted(map(str, plan.seeds)),
            f"{candidate.name} has one run for each registered seed, and no other.",
            f"{candidate.name} has runs of the seeds {seeds}, and {plan.seeds} were registered.",
        )
        copies = describe_copies(candidate, study)
        yield _either(not copies, f"No run of {candidate.name} copies another.", copies or "")


def _over_the_floor(plan: Preregistration, pairing: Pairing, study: Study) -> list[AuditFinding]:
    """Whatever the reference, the margin must also hold over the best trivial baseline."""
    floor = study.floor(pairing.a, plan.metric)
    best = floor.point(floor.of_b, plan.metric)
    is_perfect = best == int(pairing.grader.metrics[plan.metric].higher_is_better)
    # Flagging everything has a recall of 1, yet a gain in recall over a sound reference is real.
    if best is None or (is_perfect and not study.is_hopeless(pairing.b)):
        return [_gain(study.floor(pairing.a), "skill", 0, "Best trivial baseline")]
    if floor.b is pairing.b:
        return []
    return [_gain(floor, plan.metric, plan.min_margin, "Best trivial baseline")]


def _gain(pairing: Pairing, metric: str, least: float, title: str) -> AuditFinding:
    gain = pairing.gain(metric)
    met = gain["ci"] is not None and round(gain["ci"][0], 10) > least
    sentence = (
        f"{title}: the gain in {metric} of {pairing.a.name} over {pairing.b.name} is "
        f"{in_full(gain, signed=True)}; the interval had to lie above {least:g}."
    )
    return finding(PASS if met else FAIL, sentence, f"gain in {metric}", gain, advice=_NOT_MET)


def _guard(metric: str, bounds: Mapping[str, float], pairing: Pairing) -> AuditFinding:
    figure = pairing.value_of_a(metric)
    value = None if figure["value"] is None else round(figure["value"], 10)
    held = value is not None and bounds.get("min", value) <= value <= bounds.get("max", value)
    words = {"min": "at least", "max": "at most"}
    limits = " and ".join(f"{words[name]} {bound:g}" for name, bound in bounds.items())
    sentence = f"Guard: {metric} is {in_full(figure)}, and had to be {limits}."
    return finding(PASS if held else FAIL, sentence, metric, figure, advice=_NOT_MET)
