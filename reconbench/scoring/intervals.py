"""95% intervals. Every figure is a function of column totals, so one bootstrap serves all."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from reconbench.scoring.results import Figure

RESAMPLES = 1000
Z95 = 1.959963984540054
_Z80 = 0.8416212335729143
_MOST_TIMES = 1e9
_CELLS_AT_ONCE = 2_000_000

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]
Key = TypeVar("Key")


@dataclass(frozen=True)
class Statistic:
    """A figure before it is estimated: a row of `columns` for each task, and a function.

    `value` maps each row of column totals to one number. `reweighted_interval` maps the tasks'
    weights to an interval, where Wilson's would be wrong. `unseen` holds the columns of a very
    bad and a very good task, which a sample may have missed.
    """

    columns: Floats
    value: Callable[[Floats], Floats]
    n: int
    is_proportion: bool = False
    reweighted_interval: Callable[[Floats], list[float]] | None = None
    unseen: Floats | None = None


@dataclass(frozen=True)
class Sampling:
    """How much each task weighs. Tasks of one unit, such as twins, are resampled together."""

    seed: int = 0
    weights: Floats | None = None
    units: Integers | None = None

    def only(self, keep: Mask) -> "Sampling":
        return Sampling(
            self.seed,
            None if self.weights is None else self.weights[keep],
            None if self.units is None else self.units[keep],
        )


def divide(above: Floats, below: Floats) -> Floats:
    """Divide, with NaN where the denominator is zero."""
    return np.where(below == 0, np.nan, above / np.where(below == 0, 1, below))


def stack(*columns: NDArray[Any]) -> Floats:
    return np.column_stack(columns).astype(np.float64)


def ratio(above: NDArray[Any], below: NDArray[Any], *, is_proportion: bool = False) -> Statistic:
    return Statistic(
        stack(above, below),
        lambda totals: divide(totals[:, 0], totals[:, 1]),
        int(np.count_nonzero(below)),
        is_proportion,
    )


def proportion(hits: Mask, among: Mask | None = None) -> Statistic:
    among = np.ones_like(hits) if among is None else among
    return ratio(hits & among, among, is_proportion=True)


def mean(values: NDArray[Any]) -> Statistic:
    return ratio(values, np.ones(len(values)))


def combine(
    parts: Sequence[Statistic], function: Callable[..., Floats], n: int | None = None
) -> Statistic:
    """Apply a function to statistics of the same tasks, which are then resampled together."""
    edges = np.cumsum([part.columns.shape[1] for part in parts])[:-1]

    def value(totals: Floats) -> Floats:
        pieces = zip(parts, np.hsplit(totals, edges), strict=True)
        return function(*(part.value(piece) for part, piece in pieces))

    columns = np.hstack([part.columns for part in parts])
    size = min(part.n for part in parts) if n is None else n
    return Statistic(columns, value, size, unseen=_unseen_together(parts))


def _unseen_together(parts: Sequence[Statistic]) -> Floats | None:
    """Combine unseen tasks. Two parts may be subtracted, so they get every combination."""
    each = [part.unseen for part in parts if part.unseen is not None]
    if len(each) < len(parts):
        return None
    if len(each) == 2:
        return np.array([np.concatenate(rows) for rows in product(*each)])
    return np.hstack(each)


def average(parts: Sequence[Statistic]) -> Statistic:
    if len(parts) == 1:
        return parts[0]
    # Resampling makes a point of shares that are all 0, or all 1, so these keep Wilson's interval.
    shares = {point(part, Sampling()) if part.is_proportion else None for part in parts}
    if shares in ({0}, {1}):
        return min(parts, key=lambda part: part.n)
    return combine(parts, lambda *each: np.mean(each, axis=0))


def wilson(hits: int, n: int) -> Figure:
    if n == 0:
        return Figure(value=None, n=0, ci=None)
    return Figure(value=hits / n, n=n, ci=wilson_interval(hits, n))


def wilson_interval(hits: float, n: float) -> list[float]:
    centre = (hits + Z95**2 / 2) / (n + Z95**2)
    half = Z95 * math.sqrt(hits * (n - hits) / n + Z95**2 / 4) / (n + Z95**2)
    return [0.0 if hits == 0 else centre - half, 1.0 if hits == n else centre + half]


def percentile_figure(value: float, resampled: Floats, n: int) -> Figure:
    """Take the middle 95% of the resamples with a value, stretched to include `value`."""
    if not math.isfinite(value):
        return Figure(value=None, n=n, ci=None)
    defined = resampled[np.isfinite(resampled)]
    low, high = np.quantile(defined, [0.025, 0.975]) if len(defined) else (value, value)
    return Figure(value=value, n=n, ci=[min(float(low), value), max(float(high), value)])


def resample_counts(size: int, stream: np.random.PCG64) -> Iterator[Floats]:
    """Yield blocks of resamples, as how often each item was drawn.

    This uses the raw stream, which numpy keeps the same across versions, unlike Generator's.
    """
    per_block = max(1, _CELLS_AT_ONCE // size)
    for start in range(0, RESAMPLES, per_block):
        rows = min(per_block, RESAMPLES - start)
        words = stream.random_raw((rows, size)) >> np.uint64(32)
        drawn = ((words * np.uint64(size)) >> np.uint64(32)).astype(np.int64)
        drawn += np.arange(rows)[:, None] * size
        counts = np.bincount(drawn.ravel(), minlength=rows * size)
        yield counts.reshape(rows, size).astype(np.float64)


def point(statistic: Statistic, sampling: Sampling) -> float | None:
    """Return a statistic's value alone, with no resampling."""
    totals = _weighted(statistic.columns, sampling).sum(axis=0, keepdims=True)
    value = float(statistic.value(totals)[0])
    return value if math.isfinite(value) else None


def estimate(statistics: Mapping[Key, Statistic], sampling: Sampling) -> dict[Key, Figure]:
    """Return figures, with Wilson intervals for proportions and a bootstrap for the rest."""
    figures = {
        name: _proportion_figure(one, sampling)
        for name, one in statistics.items()
        if one.is_proportion
    }
    rest = {name: one for name, one in statistics.items() if name not in figures}
    if rest:
        totals = _resampled_totals(np.hstack([one.columns for one in rest.values()]), sampling)
        edges = np.cumsum([one.columns.shape[1] for one in rest.values()])[:-1]
        for (name, one), piece in zip(rest.items(), np.hsplit(totals, edges), strict=True):
            value = point(one, sampling)
            figures[name] = _bootstrap_figure(one, math.nan if value is None else value, piece)
    return {name: figures[name] for name in statistics}


def figure(statistic: Statistic, sampling: Sampling) -> Figure:
    return estimate({0: statistic}, sampling)[0]


def _bootstrap_figure(statistic: Statistic, value: float, totals: Floats) -> Figure:
    """Return a percentile interval, widened for an unseen task if the statistic has one.

    Resampling alone gives a point where no task differs, and too little where tasks are few. So
    each end allows for one more task at an exponential weight, which is Gaffke's bound on a mean.
    """
    resampled = statistic.value(totals)
    if statistic.unseen is None or not math.isfinite(value):
        return percentile_figure(value, resampled, statistic.n)
    totals = totals[np.isfinite(resampled)]
    weights = -np.log((np.arange(len(totals)) + 0.5) / len(totals))[:, None]
    ends = [
        end
        for task in statistic.unseen
        for end in percentile_figure(value, statistic.value(totals + weights * task), 0)["ci"] or ()
    ]
    return Figure(value=value, n=statistic.n, ci=[min(ends), max(ends)])


def is_clear(margin: Figure) -> bool:
    """Tell whether an interval excludes zero."""
    low, high = margin["ci"] or (0, 0)
    return low > 0 or high < 0


def tasks_to_settle(margin: Statistic, sampling: Sampling) -> int:
    """Return about how many tasks would make a margin clear four times in five, if it held.

    More tasks of the same sort would multiply the totals, and their noise by the square root.
    """
    totals = _weighted(margin.columns, sampling).sum(axis=0)
    noise = _resampled_totals(margin.columns, sampling) - totals
    value = float(margin.value(totals[None])[0])
    times = 1.0
    while times < _MOST_TIMES:
        times *= 1.1
        larger = times * totals + math.sqrt(times) * noise
        low, high = _bootstrap_figure(margin, value, larger)["ci"] or (0, 0)
        room = low if value > 0 else -high
        if room > _Z80 * np.nanstd(margin.value(larger)):
            break
        # A margin that is far from clear needs no small steps.
        times *= 2 if room < -abs(value) else 1
    tasks = math.ceil(times * len(margin.columns))
    step = int(10 ** max(0, len(str(tasks)) - 2))
    return -(-tasks // step) * step


def _weighted(columns: Floats, sampling: Sampling) -> Floats:
    return columns if sampling.weights is None else columns * sampling.weights[:, None]


def _proportion_figure(statistic: Statistic, sampling: Sampling) -> Figure:
    hits, among = statistic.columns.T
    plain = wilson(int(hits.sum()), statistic.n)
    if sampling.weights is None or statistic.n == 0:
        return plain
    weights = sampling.weights * among
    value = float((weights * hits).sum() / weights.sum())
    if statistic.reweighted_interval is not None:
        return Figure(
            value=value, n=statistic.n, ci=statistic.reweighted_interval(sampling.weights)
        )
    if len(np.unique(weights[among > 0])) == 1:
        return plain
    # Kish's effective size: how many tasks of equal weight would tell as much.
    size = float(weights.sum() ** 2 / (weights**2).sum())
    return Figure(value=value, n=statistic.n, ci=wilson_interval(value * size, size))


def _resampled_totals(columns: Floats, sampling: Sampling) -> Floats:
    weighted = _weighted(columns, sampling)
    if sampling.units is not None:
        units, unit_of = np.unique(sampling.units, return_inverse=True)
        strata = [np.zeros((len(units), columns.shape[1]))]
        np.add.at(strata[0], unit_of, weighted)
    elif sampling.weights is not None:
        # Clean tasks and exceptions are resampled apart, so that the chosen rate holds throughout.
        strata = [weighted[sampling.weights == weight] for weight in np.unique(sampling.weights)]
    else:
        strata = [weighted]
    stream = np.random.PCG64(sampling.seed)
    totals = np.zeros((RESAMPLES, columns.shape[1]))
    for rows in filter(len, strata):
        totals += np.vstack([counts @ rows for counts in resample_counts(len(rows), stream)])
    return totals
