"""A pre-registration: what will count as success, written down before the runs are made."""

import hashlib
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from typing import Any

from reconbench.errors import InputError
from reconbench.scoring.grader import Grader
from reconbench.scoring.options import is_number
from reconbench.storage.toml import line_of, parse_toml

PREREGISTRATION_FORMAT_VERSION = 1
_KEYS = (
    *("format_version", "date", "test_sha256", "candidate", "reference", "seeds"),
    *("exception_rate", "primary", "guards", "costs", "conclusions"),
)
_LARGE = 1e12


@dataclass(frozen=True)
class Preregistration:
    sha256: str
    date: str
    test_sha256: str
    candidate: str | None
    reference: str | None
    seeds: Sequence[int]
    exception_rate: float | None
    metric: str
    min_margin: float
    guards: Mapping[str, Mapping[str, float]]
    costs: Mapping[str, float]
    if_met: str
    if_not_met: str


class _PlanTables:
    """Takes values from the file's tables, and names the line of a bad one."""

    def __init__(self, path: Path, text: str) -> None:
        self.path, self.text = path, text

    def error(self, name: str, cause: str) -> InputError:
        return InputError(cause, self.path, line_of(self.text, name.split(".")))

    def take(
        self, table: Any, name: str, fits: Callable[[Any], Any], kind: str, default: Any = ...
    ) -> Any:
        value = table.get(name.rpartition(".")[2], default)
        if value is ...:
            raise InputError(f"{name} is missing; it must be {kind}", self.path)
        if value is not default and not fits(value):
            raise self.error(name, f"{name} must be {kind}, not {value!r:.80}")
        return value

    def table(self, parent: Any, name: str, keys: Sequence[str], default: Any = ...) -> Any:
        kind = f"a table of {', '.join(keys)}"
        table = self.take(parent, name, lambda value: isinstance(value, dict), kind, default)
        self.refuse_other_keys(table, keys, name)
        return table

    def refuse_other_keys(self, table: Any, keys: Sequence[str], name: str = "") -> None:
        where = f"[{name}]" if name else "a pre-registration"
        for key in table:
            if key not in keys:
                cause = f"{where} has no key {key!r}; it takes {', '.join(keys)}"
                raise self.error(f"{name}.{key}".lstrip("."), cause)


def read_preregistration(path: Path, grader: Grader[Any]) -> Preregistration:
    """The grader says which metrics and costs a plan for these tasks can name."""
    metrics = list(grader.metrics)
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"can't be read: {error.strerror}", path) from None
    top, text = parse_toml(data, path)

    read = _PlanTables(path, text)
    version = read.take(top, "format_version", _is_whole, "a whole number", 1)
    if version > PREREGISTRATION_FORMAT_VERSION:
        raise read.error("format_version", f"format version {version} needs a newer reconbench")
    read.refuse_other_keys(top, _KEYS)
    primary = read.table(top, "primary", ("metric", "min_margin"))
    conclusions = read.table(top, "conclusions", ("if_met", "if_not_met"))
    guards = read.table(top, "guards", metrics, {})
    for metric in guards:
        bounds = read.table(guards, f"guards.{metric}", ("min", "max"))
        if not bounds or not all(is_number(bound, -_LARGE, _LARGE) for bound in bounds.values()):
            name = f"guards.{metric}"
            raise read.error(name, f"{name} must be like {{ min = 0.8 }}, not {bounds}")
    costs = read.table(top, "costs", tuple(grader.options().costs), {})
    for name in costs:
        read.take(costs, f"costs.{name}", _is_not_negative, "a number, 0 or more")

    return Preregistration(
        sha256=hashlib.sha256(data).hexdigest(),
        date=str(read.take(top, "date", _is_date, "a date such as 2025-11-03")),
        test_sha256=read.take(
            top, "test_sha256", _is_hash, "the 64 digits that `reconbench audit DIR` prints"
        ).lower(),
        candidate=read.take(top, "candidate", _is_text, "a group's or a run's name", None),
        reference=read.take(
            top, "reference", _is_text, "a group's, run's or baseline's name", None
        ),
        seeds=read.take(top, "seeds", _are_seeds, "a list of different whole numbers", []),
        exception_rate=read.take(top, "exception_rate", _is_rate, "above 0 and below 1", None),
        metric=read.take(
            primary, "primary.metric", metrics.__contains__, f"one of {', '.join(metrics)}"
        ),
        min_margin=read.take(primary, "primary.min_margin", _is_not_negative, "0 or more", 0.0),
        guards=guards,
        costs=grader.options(costs).costs,
        if_met=read.take(conclusions, "conclusions.if_met", _is_text, "a sentence"),
        if_not_met=read.take(conclusions, "conclusions.if_not_met", _is_text, "a sentence"),
    )


def _is_whole(value: Any) -> bool:
    return type(value) is int


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and bool(value.strip())


def _is_not_negative(value: Any) -> bool:
    return is_number(value, 0, _LARGE)


def _is_rate(value: Any) -> bool:
    return is_number(value, 0, 1) and value not in (0, 1)


def _is_hash(value: Any) -> bool:
    return isinstance(value, str) and bool(re.fullmatch("[0-9a-fA-F]{64}", value))


def _are_seeds(value: Any) -> bool:
    return isinstance(value, list) and all(map(_is_whole, value)) and len(set(value)) == len(value)


def _is_date(value: Any) -> bool:
    try:
        return isinstance(value, date) or bool(datetime.fromisoformat(value))
    except (TypeError, ValueError):
        return False
