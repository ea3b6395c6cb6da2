"""The types of value that a recipe's keys take.

A key is declared once, as a dataclass field such as `entries: Annotated[tuple[int, int],
Range(Whole(4, 500))]`. Its type checks the value, merges it with the inherited one, and writes it
back for the manifest. Rates, weights and money are kept as whole numbers.
"""

import difflib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from numbers import Real
from os import PathLike
from typing import Any, get_type_hints

from reconbench.arguments import as_path, as_whole_number
from reconbench.errors import InputError

# Rates and weights are kept as whole millionths.
UNIT = 1_000_000


class RecipeKeyError(InputError):
    """An error in one key of a recipe. `keys` leads to it, so that its line can be found."""

    def __init__(self, cause: str, *keys: str) -> None:
        super().__init__(cause)
        self.keys = keys


@contextmanager
def under(*keys: str) -> Iterator[None]:
    """Mark an InputError that is raised within as being about this key."""
    try:
        yield
    except RecipeKeyError as error:
        raise RecipeKeyError(error.cause, *keys, *error.keys) from None
    except InputError as error:
        raise RecipeKeyError(str(error), *keys) from None


def refuse_unknown(place: str, given: Iterable[str], known: Collection[str]) -> None:
    for key in given:
        if key not in known:
            close = difflib.get_close_matches(key, known, n=1)
            hint = f"did you mean {close[0]}?" if close else f"it takes {', '.join(known)}"
            raise RecipeKeyError(f"{place} has no key {key!r}; {hint}", key)


class Value:
    """A type of value. Unless a type says otherwise, a given value replaces the inherited one."""

    def read(self, name: str, given: Any, inherited: Any = None) -> Any:
        """Check what a recipe gives for the key `name`, and return it as the generator uses it."""
        raise NotImplementedError

    def write(self, value: Any) -> Any:
        """Return JSON that `read` takes back."""
        return value


class Switch(Value):
    def read(self, name: str, given: Any, inherited: Any = None) -> bool:
        if not isinstance(given, bool):
            raise InputError(f"{name} must be true or false, not {given!r:.80}")
        return given


class Text(Value):
    def read(self, name: str, given: Any, inherited: Any = None) -> str | None:
        if given is None or isinstance(given, str):
            return given
        if isinstance(given, PathLike):
            return as_path(name, given).as_posix()
        raise InputError(f"{name} must be text in quotes, not {given!r:.80}")


@dataclass(frozen=True)
class Whole(Value):
    least: int
    most: int

    def read(self, name: str, given: Any, inherited: Any = None) -> int:
        return as_whole_number(name, given, self.least, self.most)


@dataclass(frozen=True)
class Number(Value):
    """A number, kept in whole parts of 1/`unit`. A finer one is rounded, or refused if `exact`."""

    least: float
    most: float
    unit: int
    exact: bool = False

    def read(self, name: str, given: Any, inherited: Any = None) -> int:
        number = Decimal("NaN")
        if isinstance(given, Real | Decimal) and not isinstance(given, bool):
            # By way of its text, 0.1 is a tenth in any precision.
            number = Decimal(str(given if "/" not in str(given) else float(given)))
        if not (number.is_finite() and self.least <= float(number) <= self.most):
            span = f"from {self.least} to {self.most}"
            raise InputError(f"{name} must be a number {span}, not {given!r:.80}")
        if self.exact and round(number * UNIT) % (UNIT // self.unit):
            raise InputError(f"{name} goes in steps of {1 / self.unit}, so it can't be {given}")
        return round(number * self.unit)

    def write(self, value: int) -> float:
        return value / self.unit


@dataclass(frozen=True)
class Day(Value):
    first: date
    last: date

    def read(self, name: str, given: Any, inherited: Any = None) -> date:
        with suppress(ValueError):
            day = date.fromisoformat(given) if isinstance(given, str) else given
            if type(day) is date and self.first <= day <= self.last:
                return day
        raise InputError(f"a date must be from {self.first} to {self.last}, not {given!s:.80}")

    def write(self, value: date) -> str:
        return value.isoformat()


@dataclass(frozen=True)
class Range(Value):
    """[lowest, highest], or one value for both."""

    end: Value

    def read(self, name: str, given: Any, inherited: Any = None) -> tuple[Any, Any]:
        is_list = isinstance(given, list | tuple) or getattr(given, "ndim", 0) > 0
        ends = [self.end.read(name, end) for end in (given if is_list else (given, given))]
        if len(ends) != 2 or ends[0] > ends[1]:
            shown = ", ".join(map(str, given))
            raise InputError(f"{name} must be one value or [lowest, highest], not [{shown:.80}]")
        return ends[0], ends[1]

    def write(self, value: tuple[Any, Any]) -> list[Any]:
        return list(map(self.end.write, value))


@dataclass(frozen=True)
class ListOf(Value):
    """A list whose items each pass through `check`. Errors show `example` as one of them."""

    check: Callable[[Any], str]
    example: str

    def read(self, name: str, given: Any, inherited: Any = None) -> tuple[str, ...]:
        if not isinstance(given, list | tuple):
            raise InputError(f'{name} must be a list such as ["{self.example}"], not {given!r:.80}')
        return tuple(map(self.check, given))

    def write(self, value: tuple[str, ...]) -> list[str]:
        return list(value)


def as_table(name: str, given: object) -> dict[str, Any]:
    if not isinstance(given, Mapping):
        raise InputError(f"{name} must be a table, not {given!r:.80}")
    return {str(key): value for key, value in given.items()}


_WEIGHT = Number(0, 1_000_000, UNIT)


@dataclass(frozen=True)
class Weights(Value):
    """Relative weights, in the order of `names`. A weight of 0 is the same as leaving a name out.

    Without `names`, any name is taken, and they are sorted.
    """

    names: Collection[str] | None = None
    may_be_empty: bool = False

    def read(self, name: str, given: Any, inherited: Any = None) -> dict[str, int]:
        flat: dict[str, Any] = {}
        for key, value in as_table(name, given).items():
            # Unquoted, TOML reads pacs.008 as a table within a table.
            if isinstance(value, Mapping) and value:
                flat |= {f"{key}.{inner}": weight for inner, weight in value.items()}
            else:
                flat[key] = value
        names = sorted(flat) if self.names is None else self.names
        refuse_unknown(f"[{name}]", flat, names)
        weights = {}
        for key in names:
            with under(key):
                if units := _WEIGHT.read(f"the weight of {key}", flat.get(key, 0)):
                    weights[key] = units
        if not (weights or self.may_be_empty):
            raise InputError(f"[{name}] needs a weight above 0")
        return weights

    def write(self, value: dict[str, int]) -> dict[str, float]:
        return {key: _WEIGHT.write(weight) for key, weight in value.items()}


class Table(Value):
    """Keys with types of their own. Those that are left out keep their inherited values."""

    def __init__(self, keys: Mapping[str, Value]) -> None:
        self.keys = keys

    def read(self, name: str, given: Any, inherited: Any = None) -> Any:
        given, values = as_table(name, given), dict(inherited or {})
        refuse_unknown(f"[{name}]", given, self.keys)
        for key, value in self.keys.items():
            if key in given:
                with under(key):
                    values[key] = value.read(key, given[key], values.get(key))
        return values

    def write(self, value: Any) -> dict[str, Any]:
        keys = self.keys.items()
        return {key: each.write(value[key]) for key, each in keys if value.get(key) is not None}


class Record(Table):
    """A table that is read into a dataclass, whose annotated fields declare its keys."""

    def __init__(self, cls: type) -> None:
        hints = get_type_hints(cls, include_extras=True).items()
        super().__init__(
            {key: hint.__metadata__[0] for key, hint in hints if hasattr(hint, "__metadata__")}
        )
        self.cls = cls

    def _values(self, record: object) -> dict[str, Any]:
        return {key: getattr(record, key) for key in self.keys}

    def read(self, name: str, given: Any, inherited: Any = None) -> Any:
        return self.cls(**super().read(name, given, inherited and self._values(inherited)))

    def write(self, value: Any) -> dict[str, Any]:
        return super().write(self._values(value))
