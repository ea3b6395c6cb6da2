"""Reads a pre-registration, and judges the runs by it.

A pre-registration is a plan that says what will count as success, written before the runs.
"""

import hashlib
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from typing import Any

from reconbench.arguments import is_number
from reconbench.audit.checks.conditions import checked_varies
from reconbench.audit.checks.seeds import describe_copies
from reconbench.audit.findings import FAIL, PASS, finding
from reconbench.audit.results import AuditCheck, AuditFinding, PlanOutcome
from reconbench.audit.study import Study
from reconbench.audit.systems import Pairing
from reconbench.errors import InputError
from reconbench.scoring.grader import Grader
from reconbench.scoring.printing import in_full
from reconbench.storage.rows import rows_sha256
from reconbench.storage.toml import line_of, parse_toml

PREREGISTRATION_FORMAT_VERSION = 1
_KEYS = (
    *("format_version", "date", "test_sha256", "candidate", "reference", "seeds"),
    *("varies", "exception_rate", "primary", "guards", "costs", "conclusions"),
)
_LARGE = 1e12
# The checks on how the runs were made. If one fails, their scores test no plan.
_OF_THE_PROTOCOL = ("matched_conditions", "record")
_NOT_FOLLOWED = "Do not claim either registered conclusion. Make the runs again as the plan says."
_NOT_MET = "Report the conclusion that was registered for this case."


@dataclass(frozen=True)
class Preregistration:
    sha256: str
    date: str
    test_sha256: str
    candidate: str | None
    reference: str | None
    seeds: Sequence[int]
    varies: Sequence[str]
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
    """Read a plan. The grader says which metrics and costs a plan for these tasks can name."""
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
    try:
        varies = checked_varies(top.get("varies", ()))
    except InputError as error:
        raise read.error("varies", error.cause) from None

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
        varies=varies,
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


def judge_plan(plan: Preregistration, study: Study, checks: Sequence[AuditCheck]) -> PlanOutcome:
    """Judge the runs. A plan that was not followed supports neither of its conclusions."""
    pairing = study.pairings[0]
    protocol = list(_protocol(plan, pairing, study))
    for place, check in enumerate(checks, 1):
        if check["name"] in _OF_THE_PROTOCOL and check["verdict"] == FAIL:
            sentence = f"Check {place} failed: {check['sentence']}"
            protocol.append(finding(FAIL, sentence, advice=_NOT_FOLLOWED))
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
    """Yield a finding for each thing that the plan says about how the runs are made."""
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
        f"The two systems share only {len(pairing.tasks):,} of the {len(tasks.rows):,} tasks.",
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
    """Require the margin over the best trivial baseline too, whatever the reference is."""
    floor = study.floor(pairing.a, plan.metric)
    best = floor.point(floor.of_b, plan.metric)
    is_perfect = best == int(pairing.grader.metrics[plan.metric].higher_is_better)
    # Flagging everything has a recall of 1, yet a gain in recall over a sound reference is real.
    if best is None or (is_perfect and not study.is_below_floor(pairing.b)):
        return [_gain(study.floor(pairing.a), "skill", 0, "Best trivial baseline")]
    if floor.b is pairing.b:
        return []
    return [_gain(floor, plan.metric, plan.min_margin, "Best trivial baseline")]


def _gain(pairing: Pairing, metric: str, least: float, title: str) -> AuditFinding:
    gain = pairing.gain(metric)
    met = gain["ci"] is not None and round(gain["ci"][0], 10) > least
    sentence = (
        f"{title}: {pairing.a.name} gains {in_full(gain, signed=True)} in {metric} over "
        f"{pairing.b.name}. The whole interval had to be above {least:g}."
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
