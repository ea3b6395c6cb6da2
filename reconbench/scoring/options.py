"""What a user can choose about scoring, checked in one place."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral, Real

from reconbench.errors import InputError
from reconbench.scoring.figures import OptionsUsed
from reconbench.scoring.intervals import RESAMPLES

DEFAULT_BINS = 10
_HIGHEST_COST = 1e12
_MOST_BINS = 1000


@dataclass(frozen=True)
class ScoringOptions:
    """`Grader.options()` gives a kind's defaults."""

    costs: Mapping[str, float]
    exception_rate: float | None = None
    bins: int = DEFAULT_BINS
    seed: int = 0

    def as_dict(self) -> OptionsUsed:
        return {
            "costs": dict(self.costs),
            "exception_rate": self.exception_rate,
            "bins": self.bins,
            "seed": self.seed,
            "resamples": RESAMPLES,
        }


def is_number(value: object, low: float, high: float) -> bool:
    # Compared as it is, since an integer may be too large for a float.
    return (
        isinstance(value, Real)
        and not isinstance(value, bool)
        and not value < low
        and bool(value <= high)
    )


def checked_options(
    default_costs: Mapping[str, float],
    costs: Mapping[str, float] | None,
    exception_rate: float | None,
    bins: int,
    seed: int,
) -> ScoringOptions:
    if not isinstance(costs, Mapping | None):
        raise InputError(f"costs must be a dict such as {{'review': 2}}, not {costs!r:.60}")
    for name, cost in (costs or {}).items():
        if name not in default_costs:
            raise InputError(f"no cost is called {name!r}; they are {', '.join(default_costs)}")
        if not is_number(cost, 0, _HIGHEST_COST):
            raise InputError(f"the cost {name} must be a number, 0 or more, not {cost!r:.60}")
    if exception_rate is not None and (
        not is_number(exception_rate, 0, 1) or exception_rate in (0, 1)
    ):
        raise InputError(
            f"the exception rate must be above 0 and below 1, such as 0.02, not {exception_rate!r}"
        )
    if not (isinstance(bins, Integral) and is_number(bins, 1, _MOST_BINS)):
        raise InputError(f"bins must be a whole number from 1 to {_MOST_BINS}, not {bins!r}")
    if not (isinstance(seed, Integral) and is_number(seed, 0, 2.0**64)):
        raise InputError(f"the seed must be a whole number, 0 or more, not {seed!r}")
    chosen = {name: float(cost) for name, cost in {**default_costs, **(costs or {})}.items()}
    rate = None if exception_rate is None else float(exception_rate)
    return ScoringOptions(chosen, rate, int(bins), int(seed))
