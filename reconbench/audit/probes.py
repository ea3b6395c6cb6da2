"""Judges probes. A probe is a model that sees too little of a task to know the answer.

If it still tells faulty cases from clean ones, the tasks hold a hint that a system could learn
in place of the rules. Each kind has its own probes, and this module turns their scores into AUCs.
"""

import math
from collections.abc import Iterable, Sequence
from statistics import NormalDist

import numpy as np

from reconbench.audit.findings import FAIL, NOT_MEASURED, PASS, WARN, WORST_FIRST, finding, listed
from reconbench.audit.results import AuditFinding, AuditVerdict, ProbeResult
from reconbench.scoring.intervals import Floats, divide, percentile_figure, resample_counts
from reconbench.scoring.printing import in_full
from reconbench.scoring.results import Figure

# The `fault` of a probe that looks for links between items, and not for a fault.
LINK = "LINK"
# The AUCs that count as no hint, by what a probe's faulty cases are set `against`.
AUC_BANDS = {
    "twins": (0.42, 0.58),
    "clean": (0.42, 0.58),
    # Links are many, so a smaller hint can be shown among them.
    "swapped": (0.46, 0.54),
    # By the rules themselves, an item that quotes no reference is likelier to stay open. A hint
    # of this size leaves a guess at so rare a class wrong far more often than right.
    "settled": (0.3, 0.7),
}
# A probe needs this many faulty cases, and as many clean ones.
FEWEST_CASES = 5
# The chance that any of an audit's probes, with no hint to find, reports one.
_FALSE_ALARMS = 0.01


def aucs(faulty: Floats, clean: Floats, *, paired: bool, seed: int) -> list[Figure]:
    """Return, for each column, the chance that a faulty task outscores a clean one.

    A tie counts half. With `paired`, row i of both arrays are twins, and are resampled together.
    """
    stream = np.random.PCG64(seed)
    # The first row takes every task once, and gives the value itself.
    of_faulty = np.vstack([np.ones(len(faulty)), *resample_counts(len(faulty), stream)])
    of_clean = of_faulty
    if not paired:
        of_clean = np.vstack([np.ones(len(clean)), *resample_counts(len(clean), stream)])
    figures = []
    for ours, theirs in zip(faulty.T, clean.T, strict=True):
        order = np.argsort(theirs, kind="stable")
        below = np.pad(np.cumsum(of_clean[:, order], axis=1), ((0, 0), (1, 0)))
        beaten = below[:, np.searchsorted(theirs[order], ours, "left")]
        not_above = below[:, np.searchsorted(theirs[order], ours, "right")]
        values = (of_faulty * (beaten + not_above)).sum(axis=1) / (2 * len(ours) * len(theirs))
        figures.append(percentile_figure(float(values[0]), values[1:], len(ours) + len(theirs)))
    return figures


def auc_over_tasks(tasks: Sequence[Sequence[Sequence[int]]], seed: int) -> Figure:
    """Return one AUC for tasks that each have scores of faulty and of clean cases.

    A task is resampled whole.
    """
    levels = np.unique([score for task in tasks for scores in task for score in scores])
    faulty, clean = (
        np.array(
            [np.bincount(np.searchsorted(levels, task[at]), None, len(levels)) for task in tasks],
            dtype=float,
        )
        for at in (0, 1)
    )
    # Halves of whole numbers, so that every machine adds them up alike.
    wins = faulty @ (np.cumsum(clean, axis=1) - clean / 2).T
    counts = np.vstack([np.ones(len(tasks)), *resample_counts(len(tasks), np.random.PCG64(seed))])
    pairs = (counts @ faulty.sum(axis=1)) * (counts @ clean.sum(axis=1))
    values = divide(((counts @ wins) * counts).sum(axis=1), pairs)
    return percentile_figure(float(values[0]), values[1:], int(faulty.sum() + clean.sum()))


def _beyond_chance(faulty: int, clean: int, probes: int) -> float:
    """Return how far from 0.5 luck may put an AUC, when so many probes are tried."""
    spread = math.sqrt((faulty + clean + 1) / (12 * faulty * clean))
    return NormalDist().inv_cdf(1 - _FALSE_ALARMS / (2 * probes)) * spread


def with_verdicts(results: Sequence[ProbeResult]) -> list[ProbeResult]:
    """Judge each probe. A few cases can give any AUC, so a hint must also be beyond chance."""

    def verdict(result: ProbeResult) -> AuditVerdict:
        value, (low, high) = result["auc"]["value"] or 0, result["auc"]["ci"] or (0, 1)
        least, most = AUC_BANDS[result["against"]]
        limit = _beyond_chance(result["faulty"], result["clean"], len(results))
        if abs(value - 0.5) <= limit or least <= value <= most:
            return PASS
        return FAIL if low > most or high < least else WARN

    return [{**result, "verdict": verdict(result)} for result in results]


def furthest_from_chance(probes: Sequence[ProbeResult]) -> ProbeResult:
    def rank(one: ProbeResult) -> tuple[int, float]:
        return WORST_FIRST.index(one["verdict"]), -abs((one["auc"]["value"] or 0) - 0.5)

    return min(probes, key=rank)


def one_sided_finding(probes: Sequence[ProbeResult], faults: Iterable[str]) -> AuditFinding:
    """Say whether any probe can spot a fault from the ledger alone, or the statement alone."""
    if not probes:
        return finding(NOT_MEASURED, "Too few tasks have each fault for a one-sided probe to run.")
    worst = furthest_from_chance(probes)
    found = sum(one["verdict"] != PASS for one in probes)
    others = "its clean twins" if worst["against"] == "twins" else "clean cases"
    sentence = (
        f"{found or 'None'} of {len(probes)} probes can spot a fault from one side alone. The "
        f"strongest, {worst['model']} on the {worst['sees']}, tells {worst['fault']} from "
        f"{others} with an AUC of {in_full(worst['auc'])}, where 0.5 is chance."
    )
    if unprobed := [fault for fault in faults if all(one["fault"] != fault for one in probes)]:
        sentence += f" There were too few cases to probe {listed(unprobed)}."
    advice = f"Change the recipe or the tasks: the {worst['sees']} alone hints at {worst['fault']}."
    return finding(worst["verdict"], sentence, "one-sided AUC", worst["auc"], advice=advice)
