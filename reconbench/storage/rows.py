"""One row: its canonical bytes, and the checks on a row that was read from a file."""

import hashlib
import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from reconbench.errors import InputError, ReconbenchError
from reconbench.registry import Kind, kind_of
from reconbench.storage.columns import BadValueError
from reconbench.storage.jsonl import StrPath

# ASCII, so that a shard reads the same under any default encoding and any way to split lines.
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False, default=str).encode


def own_columns(task: Mapping[str, Any]) -> dict[str, Any]:
    """The columns of the task's kind, in their order, without any that a user has added."""
    return {name: task[name] for name in kind_of(task).column_names if name in task}


def encode_task(task: Mapping[str, Any]) -> bytes:
    """A task's line in a shard, newline included."""
    ordered = own_columns(task)
    if len(ordered) < len(task):
        unknown = ", ".join(sorted(map(str, task.keys() - ordered.keys())))
        raise ReconbenchError(f"a {kind_of(task).name} task has no column {unknown}")
    return (_encode(ordered) + "\n").encode("ascii")


def rows_sha256(rows: Iterable[Mapping[str, Any]]) -> str:
    """Of the tasks as a shard would hold them. Columns that a user has added don't change it."""
    digest = hashlib.sha256()
    for row in rows:
        digest.update(encode_task(own_columns(row)))
    return digest.hexdigest()


def numbered_rows(rows: Iterable[Mapping[str, Any]]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Copies of the tasks that a caller holds in memory, numbered from 1."""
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
    if kind not in (None, own) and any(name in row for name in ("kind", *own.telling_columns)):
        assert kind is not None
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
