"""How well a probe's scores tell two sets of cases apart, and whether that is a tell."""

import math
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from reconbench.audit.results import AuditVerdict, ProbeResult
from reconbench.scoring.intervals import Floats, divide, percentile_figure, resample_counts
from reconbench.scoring.results import Figure

LINK = "LINK"
# The AUCs that are no tell. Links are many, so a smaller tell can be shown among them.
BAND, LINK_BAND = (0.42, 0.58), (0.46, 0.54)
# In a period, what quotes no reference is likelier to stay open, by the rules themselves. A hint
# of this size leaves a guess at so rare a class wrong far more often than right.
REASON_BAND = (0.3, 0.7)
# The chance that any of an audit's probes, with no tell to find, is taken for one.
_FALSE_ALARMS = 0.01


def aucs(faulty: Floats, clean: Floats, *, paired: bool, seed: int) -> list[Figure]:
    """Per column, the chance that a faulty task outscores a clean one; a tie counts half."""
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
    """A task has the scores of some faulty cases and of some clean ones. It is resampled whole."""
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


def band_of(probe: ProbeResult) -> tuple[float, float]:
    if probe["fault"] == LINK:
        return LINK_BAND
    return REASON_BAND if probe["against"] == "settled" else BAND


def _beyond_chance(faulty: int, clean: int, probes: int) -> float:
    """How far from 0.5 luck may put an AUC, when so many probes are tried."""
    spread = math.sqrt((faulty + clean + 1) / (12 * faulty * clean))
    return NormalDist().inv_cdf(1 - _FALSE_ALARMS / (2 * probes)) * spread


def tell_verdict(result: ProbeResult, probes: int) -> AuditVerdict:
    """A few tasks can give any AUC, so a tell must also stand out from chance among all probes."""
    value, (low, high) = result["auc"]["value"] or 0, result["auc"]["ci"] or (0, 1)
    band, limit = band_of(result), _beyond_chance(result["faulty"], result["clean"], probes)
    if abs(value - 0.5) <= limit or band[0] <= value <= band[1]:
        return "pass"
    return "fail" if low > band[1] or high < band[0] else "warn"
