"""Check 5: is a margin larger than what another training seed would change?"""

import math
from collections.abc import Iterator, Sequence
from statistics import fmean, stdev
from typing import Any

import numpy as np

from reconbench.audit.findings import (
    FAIL,
    NOT_MEASURED,
    PASS,
    WARN,
    about,
    clear_sign,
    finding,
)
from reconbench.audit.results import AuditFinding, AuditVerdict
from reconbench.audit.study import Study
from reconbench.audit.systems import Pairing, Run, System
from reconbench.scoring.intervals import percentile_figure, resample_counts
from reconbench.scoring.printing import number
from reconbench.scoring.results import Figure

# Student's t at 97.5% for 1 to 9 degrees of freedom. More seeds use the last, which errs wide.
T95 = (12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262)
# Two runs are copies if the cases that only one gets wrong are few among the errors of either,
# and also among all cases: weak systems share most of their errors by nature.
_FEW_OF_ERRORS, _FEW_OF_CASES = 0.2, 0.03
# Real seeds of a very good system may well share one or two errors.
_FEWEST_ERRORS = 3
_TRAIN_AGAIN = "Train with three seeds or more, each from scratch, and record each train_seed."
_REPORT_NO_GAIN = "Report that training led no further than that trivial baseline."


def check(study: Study) -> list[AuditFinding]:
    findings = []
    for system in study.systems:
        warnings = {
            _TRAIN_AGAIN: describe_copies(system, study),
            _REPORT_NO_GAIN: _describe_trivial(system, study),
        }
        for advice, sentence in warnings.items():
            if sentence:
                found = finding(WARN, sentence, advice=advice)
                findings.append(found if system is study.candidate else about(system.name, found))
    for pairing in study.pairings:
        found = _judge(pairing, study)
        is_context = study.is_weak_reference(pairing.b)
        findings.append(about(pairing.b.name, found) if is_context else found)
    return findings


def describe_copies(system: System, study: Study) -> str | None:
    """Say which runs claim a seed of their own but copy another run, if any do."""
    copies = []
    for first, run in _repeats(system):
        if not _trivial_twin(run, study):
            apart, errors, _ = _compare_errors(first, run)
            how = f"all but {apart:,} of their" if apart else "the very same"
            copies.append(f"{first.name} and {run.name} share {how} {errors:,} errors")
    if not copies:
        return None
    return f"Runs of {system.name} look like copies, and count as one seed: {'; '.join(copies)}."


def _describe_trivial(system: System, study: Study) -> str | None:
    """Real seeds that learn nothing end alike too, as a trivial baseline. They are no copies."""
    twins = [twin for _, run in _repeats(system) if (twin := _trivial_twin(run, study))]
    if not twins:
        return None
    return f"Runs of {system.name} have the errors of {twins[0]}, and so count as one seed."


def _repeats(system: System) -> Iterator[tuple[Run, Run]]:
    """Yield the pairs of runs that state different seeds, but count as one."""
    for first, *others in _trainings(system):
        for run in others:
            if run.record["train_seed"] != first.record["train_seed"]:
                yield first, run


def _trivial_twin(run: Run, study: Study) -> str | None:
    names = [name for name in study.tasks.grader.trivial_baselines if name in study.baselines]
    return next((name for name in names if _err_alike(run, study.baselines[name].runs[0])), None)


def _err_alike(one: Run, other: Run) -> bool:
    apart, errors, cases = _compare_errors(one, other)
    return errors >= _FEWEST_ERRORS and apart <= min(_FEW_OF_ERRORS * errors, _FEW_OF_CASES * cases)


def _compare_errors(one: Run, other: Run) -> tuple[int, int, int]:
    """Count the cases that only one run gets wrong, those that either does, and all cases."""
    shared = one.given & other.given
    ours, theirs = (~run.outcomes.only(shared).cases["right"] for run in (one, other))
    return int((ours ^ theirs).sum()), int((ours | theirs).sum()), len(ours)


def _trainings(system: System) -> list[list[Run]]:
    """Group the runs that state a seed, with repeats of a seed and copies in one group."""

    def is_same(one: Run, other: Run) -> bool:
        return one.record["train_seed"] == other.record["train_seed"] or _err_alike(one, other)

    seeded = [run for run in system.runs if run.record.get("train_seed") is not None]
    trainings: list[list[Run]] = []
    for run in sorted(seeded, key=lambda run: run.record["train_seed"]):
        for runs in trainings:
            if any(is_same(run, other) for other in runs):
                runs.append(run)
                break
        else:
            trainings.append([run])
    return trainings


def _by_seed(pairing: Pairing, study: Study) -> list[float]:
    """Return a score for each training of system A, as the mean of that training's runs."""
    outcomes = dict(zip((run.name for run in pairing.a.runs), pairing.of_a, strict=True))
    scores = []
    for runs in _trainings(pairing.a):
        values = [pairing.point([outcomes[run.name]], study.endpoint) for run in runs]
        if defined := [value for value in values if value is not None]:
            scores.append(fmean(defined))
    return scores


def _judge(pairing: Pairing, study: Study) -> AuditFinding:
    metric = study.endpoint
    ours, theirs = scores = [_by_seed(one, study) for one in (pairing, pairing.reversed())]
    margin = pairing.margin(metric)
    if max(map(len, scores)) < 2 or margin["value"] is None:
        sentence = (
            f"Neither {pairing.a.name} nor {pairing.b.name} has runs from two training seeds, so "
            "the margin between them may be one seed's luck."
        )
        if not any(any(_repeats(system)) for system in (pairing.a, pairing.b)):
            sentence += " To measure this, give runs the same group and each its own train_seed."
        return finding(NOT_MEASURED, sentence)
    spread = seed_spread(scores, margin["value"], study.options.seed)
    sd, ratio = spread["sd"]["value"], spread["sd_over_margin"]
    low, high = spread["margin_over_seeds"]
    verdict: AuditVerdict = WARN
    advice = _TRAIN_AGAIN
    if (ratio is None or ratio >= 1) and not _is_ahead_of_every_seed(pairing, scores, metric):
        verdict, reading = FAIL, "Another seed could undo the margin."
        advice = "Do not claim a difference. Report each seed's score, or train more seeds."
    elif low <= 0 <= high:
        reading = "With so few seeds, the true margin could still be zero."
        advice = "Train more seeds before you claim the margin."
    elif not clear_sign(margin):
        reading = "The seeds agree, but on so few tasks the margin could be chance."
        advice = "Score more tasks before you claim the margin."
    elif 1 in (len(ours), len(theirs)):
        once = pairing.a if len(ours) == 1 else pairing.b
        reading = f"{once.name} was trained once, so its spread over seeds is unknown."
    else:
        verdict, reading = PASS, "The margin is well beyond what another seed would change."
    sentence = (
        f"{pairing.describe_margin(metric, margin)}. Over {spread['sd']['n']} training seeds, "
        f"{metric} has a standard deviation of {number(sd, digits=4)}. {reading}"
    )
    by_seed = {pairing.a.name: ours, pairing.b.name: theirs}
    details = {"margin": margin, "scores": by_seed, **spread}
    measure = f"SD of {metric} over seeds"
    return finding(verdict, sentence, measure, spread["sd"], advice=advice, **details)


def _is_ahead_of_every_seed(pairing: Pairing, scores: list[list[float]], metric: str) -> bool:
    """Return whether a steady A beats every seed of B. B's spread then does not matter."""
    turn = 1 if pairing.grader.metrics[metric].higher_is_better else -1
    ours = [turn * one for one in scores[0] or [pairing.point(pairing.of_a, metric) or 0]]
    theirs = [turn * one for one in scores[1]]
    if len(theirs) < 2:
        return False
    return min(ours) - max(theirs) > (stdev(ours) if len(ours) > 1 else 0)


def seed_spread(scores: Sequence[Sequence[float]], margin: float, seed: int = 0) -> dict[str, Any]:
    """Compare the larger of the systems' sample standard deviations with the margin."""
    repeated = [seeds for seeds in scores if len(seeds) > 1]
    widest = max(repeated, key=lambda seeds: round(stdev(seeds), 10))
    error = math.sqrt(sum(stdev(seeds) ** 2 / len(seeds) for seeds in repeated))
    half = T95[min(min(map(len, repeated)) - 1, len(T95)) - 1] * error
    return {
        "sd": _sd(widest, seed),
        "sd_over_margin": stdev(widest) / abs(margin) if round(margin, 10) else None,
        "margin_over_seeds": [margin - half, margin + half],
    }


def _sd(scores: Sequence[float], seed: int) -> Figure:
    values, n = np.array(scores), len(scores)
    counts = np.vstack(list(resample_counts(n, np.random.PCG64(seed))))
    squares = (values - (counts @ values / n)[:, None]) ** 2
    return percentile_figure(stdev(scores), np.sqrt((counts * squares).sum(axis=1) / (n - 1)), n)
