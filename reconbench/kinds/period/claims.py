"""Reads what a system claims about one period, from an answer that may be malformed anywhere."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Integral
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from reconbench.errors import InputError
from reconbench.kinds.period.replies import parse_period_answer
from reconbench.prompts.replies import canonical
from reconbench.scoring.predictions import Prediction, read_confidence
from reconbench.task import FLAGS, REASONS

_BETWEEN_FLAGS = re.compile(r"[;,|+/\n\[\]\"']")
_SEQUENCE = (list, tuple, set, frozenset, np.ndarray)

# Warnings. Each completes "in RUN, ...", and is followed by a count and examples.
_NOT_AN_ANSWER = "some answers have no list under groups or open, and count as no answer"
_UNREADABLE = "some entries of groups or open name no id, and are not read"
_UNKNOWN_FLAG = "some flags are unknown, and count as wrong"
_UNKNOWN_REASON = "some reasons are unknown, and count as wrong"
_NO_REASON = "some open items have no reason, and can't be right"
_BAD_CONFIDENCE = "some confidences are not numbers from 0 to 1, and count as none"
_INCOMPLETE = "some replies break off inside the answer, and keep only their complete entries"
_NO_ANSWER = "some replies hold no answer"
_NO_ROWS = "some tasks have no row, which is an answer that leaves them to a person"

# The answer to a task that a table of links does not mention.
NO_ROWS: Mapping[str, Any] = MappingProxyType({})


class ClaimedGroup(NamedTuple):
    """A group that a system made. `flags` is None if the system gave no such key."""

    ids: tuple[str, ...]
    flags: frozenset[str] | None
    confidence: float | None


@dataclass
class Claims:
    """A system's groups and open items for one period.

    `strict` is None if there was no raw reply. `problems` maps each sort of fault in the answer
    to examples of it.
    """

    groups: list[ClaimedGroup] = field(default_factory=list)
    open: list[tuple[str, str | None]] = field(default_factory=list)
    answered: bool = False
    strict: bool | None = None
    problems: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))


def claims_of(task_id: str, prediction: Prediction | None) -> Claims:
    claims = Claims()
    if prediction is None:
        return claims
    answer = prediction.answer
    if answer is None or isinstance(answer, str):
        text = answer or prediction.output
        answer = None if text is None else _read_reply(task_id, text, prediction, claims)
        if text is not None and answer is None and not prediction.error:
            claims.problems[_NO_ANSWER].append(task_id)
    elif prediction.output is not None:
        _read_reply(task_id, prediction.output, prediction, claims)
    if answer is None:
        return claims
    parts = _by_key(answer) if isinstance(answer, Mapping) else {}
    lists = [parts[key] for key in ("groups", "open") if key in parts]
    is_empty = isinstance(answer, Mapping | list) and not answer
    claims.answered = is_empty or any(one is None or isinstance(one, _SEQUENCE) for one in lists)
    if answer is NO_ROWS:
        claims.problems[_NO_ROWS].append(task_id)
    if not claims.answered:
        claims.problems[_NOT_AN_ANSWER].append(task_id)
        return claims
    for entry in _listed(parts.get("groups")):
        _add_group(entry, claims)
    for entry in _listed(parts.get("open")):
        _add_open(entry, claims)
    return claims


def _read_reply(task_id: str, text: str, prediction: Prediction, claims: Claims) -> Any:
    reply = parse_period_answer(text, cut_off=prediction.cut_off)
    claims.strict = reply.strict
    if reply.incomplete:
        claims.problems[_INCOMPLETE].append(task_id)
    return reply.answer


def _by_key(entry: Mapping[Any, Any]) -> dict[str, Any]:
    return {str(key).strip().lower(): value for key, value in entry.items()}


def _listed(value: Any) -> list[Any]:
    if isinstance(value, np.ndarray):
        value = value.tolist()
    return [] if value is None else list(value) if isinstance(value, _SEQUENCE) else [value]


def _shown(value: Any) -> str:
    return f"{value!r:.60}"


def _id(value: Any) -> str:
    """Return an id as text. Anything else becomes an unknown id, so junk can't help a group."""
    if isinstance(value, Mapping):
        value = value.get("id", value)
    if isinstance(value, str | Integral) and not isinstance(value, bool):
        return str(value).strip()
    return _shown(value)


def _add_group(entry: Any, claims: Claims) -> None:
    if isinstance(entry, _SEQUENCE):
        entry = {"ids": entry}
    parts = _by_key(entry) if isinstance(entry, Mapping) else {}
    ids = tuple(_id(one) for key in ("ledger", "bank", "ids") for one in _listed(parts.get(key)))
    if not ids:
        claims.problems[_UNREADABLE].append(_shown(entry))
        return
    flags = None
    if parts.get("flags") is not None:
        flags = frozenset(flag for one in _listed(parts["flags"]) for flag in _flags_in(one))
        for flag in sorted(flags.difference(FLAGS)):
            claims.problems[_UNKNOWN_FLAG].append(flag)
    try:
        confidence = read_confidence(parts.get("confidence"))
    except InputError:
        confidence = None
        claims.problems[_BAD_CONFIDENCE].append(_shown(parts["confidence"]))
    claims.groups.append(ClaimedGroup(ids, flags, confidence))


def _word(written: str) -> str:
    return canonical(unicodedata.normalize("NFKC", written).strip(" ."))


def _flags_in(written: Any) -> list[str]:
    """Split a cell or string into flags. "amount mismatch" is one flag, and not two."""
    if not isinstance(written, str):
        return [_shown(written)]
    flags = []
    for part in filter(str.strip, _BETWEEN_FLAGS.split(written)):
        words = [_word(word) for word in part.split()]
        flags += words if set(words) <= set(FLAGS) else [_word(part)]
    return flags


def _add_open(entry: Any, claims: Claims) -> None:
    parts = _by_key(entry) if isinstance(entry, Mapping) else {"id": entry}
    ids = [_id(one) for one in _listed(parts.get("id"))]
    if not ids:
        claims.problems[_UNREADABLE].append(_shown(entry))
    written = parts.get("reason")
    reason = None if written is None else _word(str(written)) or None
    for item in ids:
        if reason is None:
            claims.problems[_NO_REASON].append(item)
        elif reason not in REASONS:
            claims.problems[_UNKNOWN_REASON].append(reason)
        claims.open.append((item, reason))
