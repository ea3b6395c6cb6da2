"""A stored task: its columns, the checks on a row that was read from a file, and its bytes.

The JSON Schemas in schemas/ state the same checks. They are not applied here, since that would
cost more than verifying the task.
"""

import hashlib
import json
import re
import reprlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import Any, Literal, NamedTuple

from reconbench.errors import InputError, ReconbenchError
from reconbench.registry import Kind, kind_of
from reconbench.storage.jsonl import StrPath
from reconbench.storage.jsonl import kind_of as json_type

Check = Callable[[Any], Any]

_DECIMAL = re.compile(r"[0-9]{1,30}(\.[0-9]{1,30})?")
_SURROGATE = re.compile("[\ud800-\udfff]")


class BadValueError(Exception):
    """A column's check failed. The message completes the sentence "the column ..."."""


def text(value: Any) -> str:
    if not isinstance(value, str):
        raise BadValueError(f"must be text, not {json_type(value)}")
    if not value.isascii() and _SURROGATE.search(value):
        raise BadValueError("holds half of a surrogate pair, which is not a character")
    return value


class Column(NamedTuple):
    """One column of a kind. Its `check` returns the value in its usual form, or raises."""

    name: str
    # A description, for dataset cards.
    holds: str
    check: Check = text
    # Its type in a table.
    stored_as: Literal["text", "number", "json", "texts", "chat"] = "text"
    nullable: bool = False
    # A looser check for `verify` and `show`, to which a wrong answer is a finding, not bad input.
    verified: Check | None = None
    # It gives the answer away, or a part of it.
    answers: bool = False
    # Only some recipes give it.
    optional: bool = False


def _id(value: Any) -> str:
    if isinstance(value, str) and not value:
        raise BadValueError("is empty")
    return str(value) if type(value) is int else text(value)


def _difficulty(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 1:
        raise BadValueError(f"must be a number from 0 to 1, not {reprlib.repr(value)}")
    return float(value)


def one_of(choices: Sequence[str]) -> Check:
    def check(value: Any) -> str:
        if not isinstance(value, str) or value not in choices:
            shown = reprlib.repr(value)
            raise BadValueError(f"is {shown}, and must be one of {', '.join(choices)}")
        return str(value)

    return check


def list_of(check: Check) -> Check:
    def check_list(value: Any) -> list[Any]:
        # pandas hands over a list as an array.
        value = value.tolist() if hasattr(value, "tolist") else value
        if not isinstance(value, list):
            raise BadValueError(f"must be a list, not {json_type(value)}")
        return [check(item) for item in value]

    return check_list


def json_object(value: Any) -> dict[str, Any]:
    # An export keeps objects as JSON text.
    if isinstance(value, str):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            raise BadValueError("must be an object, or the JSON text of one") from None
    if not isinstance(value, dict):
        raise BadValueError(f"must be an object, not {json_type(value)}")
    return value


def is_decimal_text(value: Any) -> bool:
    return isinstance(value, str) and _DECIMAL.fullmatch(value) is not None


def is_day(value: Any) -> bool:
    try:
        return bool(date.fromisoformat(value).isoformat() == value)
    except (TypeError, ValueError):
        return False


def require(holder: dict[str, Any], key: str, fits: Callable[[Any], bool], wanted: str) -> None:
    """Refuse an object whose `key` is missing or does not fit. `wanted` says what would."""
    if key not in holder:
        raise BadValueError(f"has no {key}")
    if not fits(holder[key]):
        raise BadValueError(f"has {key} {reprlib.repr(holder[key])}; it must be {wanted}")


def all_are(fits: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda values: isinstance(values, list) and all(map(fits, values))


def tolerances(value: Any) -> dict[str, Any]:
    """Check the two tolerances of a policy."""
    policy = json_object(value)
    for key in ("amount_tolerance", "fx_tolerance"):
        require(policy, key, is_decimal_text, 'decimal text, such as "0.05"')
    return policy


ID = Column("id", "An opaque id, distinct across seeds and recipes", _id)
SPLIT = Column("split", "The task's split")
DIFFICULTY = Column("difficulty", "From 0 to 1", _difficulty, "number")
SIGNATURE = Column("signature", "SHA-256 of the sorted fields of both sides")


# ASCII, so that a shard reads the same under any default encoding and any way to split lines.
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False, default=str).encode


def own_columns(task: Mapping[str, Any]) -> dict[str, Any]:
    """Return the columns of the task's kind, in order, without any that a user has added."""
    return {name: task[name] for name in kind_of(task).column_names if name in task}


def encode_task(task: Mapping[str, Any]) -> bytes:
    """Return a task's line in a shard, newline included."""
    ordered = own_columns(task)
    if len(ordered) < len(task):
        unknown = ", ".join(sorted(map(str, task.keys() - ordered.keys())))
        raise ReconbenchError(f"a {kind_of(task).name} task has no column {unknown}")
    return (_encode(ordered) + "\n").encode("ascii")


def rows_sha256(rows: Iterable[Mapping[str, Any]]) -> str:
    """Hash the tasks as a shard would hold them, without any columns that a user has added."""
    digest = hashlib.sha256()
    for row in rows:
        digest.update(encode_task(own_columns(row)))
    return digest.hexdigest()


def numbered_rows(rows: Iterable[Mapping[str, Any]]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield copies of the tasks that a caller holds in memory, numbered from 1."""
    if hasattr(rows, "to_dict") and hasattr(rows, "iloc"):
        rows = rows.to_dict("records")  # A pandas frame yields its column names.
    if isinstance(rows, Mapping | bytes) or not isinstance(rows, Iterable):
        raise InputError(f"tasks must be a path or a list of tasks, not {type(rows).__name__}")
    for number, row in enumerate(rows, 1):
        if not isinstance(row, Mapping):
            raise InputError(f"task {number} must be a dict of its columns, not {row!r:.60}")
        yield number, dict(row)


def as_task(
    row: dict[str, Any],
    path: StrPath | None = None,
    line: int | None = None,
    *,
    required: Collection[str] | None = None,
    any_answer: bool = False,
    kind: Kind | None = None,
) -> Any:
    """Check a row in place and return it.

    A column that is not `required` (by default all are) may be absent; if it is null, and can't
    be, it is dropped. `any_answer` lets an unknown answer through, for a caller that verifies it.
    With `kind`, a row of another kind is refused.
    """
    try:
        own = kind_of(row)
    except InputError as error:
        raise InputError(f"{error.cause}. Is it from a newer reconbench?", path, line) from None
    if kind and kind is not own and any(name in row for name in ("kind", *own.telling_columns)):
        raise InputError(f"a {own.name} task can't stand among {kind.name} tasks", path, line)
    for name, _, check, _, nullable, verified, _, optional in (kind or own).columns:
        value = row.get(name)
        try:
            if value is not None:
                row[name] = verified(value) if verified and any_answer else check(value)
            elif nullable and name in row:
                continue
            elif not optional and (required is None or name in required):
                raise BadValueError("is null" if name in row else "is missing")
            else:
                row.pop(name, None)
        except BadValueError as error:
            owner = f" of task {row['id']}" if name != "id" and "id" in row else ""
            raise InputError(f"the column `{name}`{owner} {error}", path, line) from None
    return row
