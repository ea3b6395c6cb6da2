"""Checks on what callers pass to the public functions. A wrong type is an InputError."""

import math
import os
from collections.abc import Callable, Collection, Mapping
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from reconbench.errors import InputError

Progress = Callable[[int, int], None]

_HIGHEST_COST = 1e12


def _refuse(name: str, wanted: str, value: object) -> InputError:
    return InputError(f"{name} must be {wanted}, not {value!r:.80}")


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike) and isinstance(os.fspath(value), str)


def is_number(value: object, low: float, high: float) -> bool:
    """Return whether a value is a real number from `low` to `high`. A boolean is not."""
    # Compared as it is, since an integer may be too large for a float.
    return (
        isinstance(value, Real)
        and not isinstance(value, bool)
        and not value < low
        and bool(value <= high)
    )


def as_path(name: str, value: Any) -> Path:
    if not is_path(value) or "\0" in os.fspath(value):
        raise _refuse(name, "a path", value)
    return Path(value)


def as_whole_number(name: str, value: object, least: int = 0, most: int | None = None) -> int:
    """numpy's integers count, and booleans don't."""
    if isinstance(value, Integral) and not isinstance(value, bool):
        number = int(value)
        if least <= number and (most is None or number <= most):
            return number
    span = f"from {least} up" if most is None else f"from {least} to {most}"
    raise _refuse(name, f"a whole number {span}", value)


def as_number(name: str, value: object) -> int | float:
    """A finite number, 0 or more, as Python's own type."""
    if isinstance(value, Real) and not isinstance(value, bool) and 0 <= float(value) < math.inf:
        return int(value) if isinstance(value, Integral) else float(str(value))
    raise _refuse(name, "a number, 0 or more", value)


def as_flag(name: str, value: Any) -> bool:
    """Text such as "no" would count as true."""
    if value is None or (getattr(value, "ndim", 0) == 0 and value in (0, 1)):
        return bool(value)
    raise _refuse(name, "True or False", value)


def as_text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise _refuse(name, "text", value)
    return str(value)


def as_choice(name: str, value: object, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise _refuse(name, f"one of {', '.join(choices)}", value)
    return str(value)


def as_mapping(name: str, value: object) -> dict[str, Any]:
    if not isinstance(value, Mapping) or not all(isinstance(key, str) for key in value):
        raise _refuse(name, "a dict with text keys", value)
    return dict(value)


def as_costs(defaults: Mapping[str, float], costs: object) -> dict[str, float]:
    """Return a kind's default costs, with the caller's in place of those that it names."""
    if not isinstance(costs, Mapping | None):
        raise InputError(f"costs must be a dict such as {{'review': 2}}, not {costs!r:.60}")
    for name, cost in (costs or {}).items():
        if name not in defaults:
            raise InputError(f"no cost is called {name!r}; they are {', '.join(defaults)}")
        if not is_number(cost, 0, _HIGHEST_COST):
            raise InputError(f"the cost {name} must be a number, 0 or more, not {cost!r:.60}")
    return {name: float(cost) for name, cost in {**defaults, **(costs or {})}.items()}


def as_progress(value: Any) -> Progress:
    """The caller's `progress(done, total)`, or one that does nothing."""
    if value is not None and not callable(value):
        raise _refuse("progress", "a function of (done, total)", value)
    return value or (lambda done, total: None)
