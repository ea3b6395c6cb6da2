"""A run's folder while it is written: append-only, so that a kill loses no reply."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from reconbench.errors import InputError
from reconbench.registry import Kind
from reconbench.runner.chat_api import Request, asked_for, is_refused, is_worth_asking_again
from reconbench.runner.record import request_body, resumed_record
from reconbench.storage.atomic import exclusive, write_bytes
from reconbench.storage.jsonl import encode_object, read_rows
from reconbench.storage.runs import PREDICTIONS, RECORD, read_record

# The replies so far of tasks that await more requests. It is gone once every task has its row.
UNFINISHED = "unfinished.jsonl"

# A record's `channel`, where replies came another way than from an endpoint.
BATCH, MCP = "batch", "mcp"

Row = dict[str, Any]


class Journal:
    def __init__(
        self,
        folder: Path,
        kind: Kind,
        record: dict[str, Any],
        ids: Sequence[str],
        retry_refused: bool,
    ) -> None:
        self.kind = kind
        self.record = record
        self._record = folder / RECORD
        self._retry_refused = retry_refused
        self._predictions = folder / PREDICTIONS
        self._unfinished = folder / UNFINISHED
        self.ids = ids
        known = set(ids)
        self.rows = _read(self._predictions, known, repeats=False)
        self._replies = {
            task_id: self._standing(row["requests"])
            for task_id, row in _read(self._unfinished, known, repeats=True).items()
            if task_id not in self.rows
        }
        # An MCP client may start its server and do no work, which must take no row away.
        if record.get("channel") != MCP:
            self.reopen(self.rows)

    def replies(self, task_id: str) -> list[Request]:
        """What an earlier run got for a task that it did not finish."""
        return list(self._replies.get(task_id, ()))

    def was_tried(self, task_id: str) -> bool:
        return task_id in self._replies

    def keep(self, task_id: str, requests: Sequence[Request]) -> None:
        _append(self._unfinished, {"id": task_id, "requests": _settled(requests)})

    def add(self, task_id: str, requests: Sequence[Request]) -> None:
        """As `keep`, where only the last is new. Work at a desk can have thousands of turns."""
        row = {"id": task_id, "after": len(requests) - 1, "requests": _settled(requests[-1:])}
        _append(self._unfinished, row)

    def finish(self, task_id: str, requests: Sequence[Request], outcome: Row | None = None) -> None:
        """`outcome` is a desk's. Without it the requests vote."""
        if outcome is None:
            vote = self.kind.prompting.vote(requests)
            outcome = {
                self.kind.answer_column: vote.answer,
                "confidence": vote.confidence,
                "output": vote.output,
            }
        self.rows[task_id] = {"id": task_id, **outcome, "requests": requests}
        _append(self._predictions, self.rows[task_id])

    def note_adaptation(self, name: str) -> None:
        self.record["adapted"] = sorted({*(self.record.get("adapted") or ()), name})
        write_bytes(self._record, encode_object(self.record))

    def tidy(self) -> None:
        if len(self.rows) == len(self.ids):
            self._unfinished.unlink(missing_ok=True)

    def _standing(self, requests: Sequence[Request]) -> list[Request]:
        """What an earlier run got that is not to be asked again."""
        return [
            one
            for one in _settled(requests)
            if not (is_refused(one) and (self._retry_refused or self._can_adapt_to(one)))
        ]

    def _can_adapt_to(self, refused: Request) -> bool:
        """Version 0.1.0 took these refusals for final."""
        error = str(refused.get("error"))
        wanted = error.startswith("HTTP ") and asked_for(error, request_body(self.record))
        return bool(wanted) and wanted not in (self.record.get("adapted") or ())

    def reopen(
        self, ids: Iterable[str], is_replaced: Callable[[str, Request], bool] = lambda *_: False
    ) -> None:
        """Take back the rows with a request to ask again, keeping the replies that they did get."""
        before = len(self.rows)
        for task_id in list(ids):
            had = self.rows[task_id]["requests"] if task_id in self.rows else self.replies(task_id)
            standing = [one for one in self._standing(had) if not is_replaced(task_id, one)]
            if len(standing) < len(had):
                self.rows.pop(task_id, None)
                self._replies[task_id] = standing
                self.keep(task_id, standing)
        if len(self.rows) < before:
            write_bytes(self._predictions, b"".join(map(_line, self.rows.values())))


@contextmanager
def open_journal(
    folder: Path, record: dict[str, Any], kind: Kind, ids: Sequence[str], retry_refused: bool
) -> Iterator[Journal]:
    """Start a run in `folder`, or resume the one there if `record` has its settings."""
    if folder.exists() and not folder.is_dir():
        raise InputError("this is a file, and a folder is needed", folder)
    folder.mkdir(parents=True, exist_ok=True)
    with exclusive(folder / ".lock", folder):
        earlier = read_record(folder)
        stated = earlier or {}
        ours = "openai" in (stated.get("versions") or {}) or stated.get("channel") in (BATCH, MCP)
        if not ours and any(not entry.name.startswith(".") for entry in folder.iterdir()):
            raise InputError(
                "the folder holds other files than a run of this command, and is left alone; "
                "choose a new or empty one",
                folder,
            )
        # A start that recorded nothing, with a mistyped model perhaps, binds the folder to nothing.
        # A batch that was written may be paid for.
        has_replies = any((folder / name).exists() for name in (PREDICTIONS, UNFINISHED))
        if earlier and (has_replies or earlier.get("channel") == BATCH):
            record = resumed_record(earlier, record, folder)
        if record != earlier:
            write_bytes(folder / RECORD, encode_object(record))
        journal = Journal(folder, kind, record, ids, retry_refused)
        yield journal
        journal.tidy()


def _settled(requests: Sequence[Request]) -> list[Request]:
    return [request for request in requests if not is_worth_asking_again(request)]


def _line(row: Mapping[str, Any]) -> bytes:
    return json.dumps(row).encode("ascii") + b"\n"


def _append(path: Path, row: Mapping[str, Any]) -> None:
    with path.open("ab") as file:
        file.write(_line(row))
        file.flush()
        os.fsync(file.fileno())


def _read(path: Path, known: set[str], *, repeats: bool) -> dict[str, Row]:
    if not path.exists():
        return {}
    _mend_last_line(path)
    rows: dict[str, Row] = {}
    for line, row in read_rows(path):
        task_id, requests = row.get("id"), row.get("requests")
        if not isinstance(task_id, str) or task_id not in known:
            raise InputError(f"{task_id!r:.80} is not a task of this run", path, line)
        if task_id in rows and not repeats:
            raise InputError(f"{task_id} has a second row", path, line)
        if not isinstance(requests, list) or not all(map(_is_request, requests)):
            raise InputError(f"{task_id} has no list of requests, as a run writes", path, line)
        if repeats and "after" in row:
            earlier = rows[task_id]["requests"] if task_id in rows else []
            if row["after"] not in range(len(earlier) + 1):
                raise InputError(f"a turn of {task_id} before this one is missing", path, line)
            earlier[int(row["after"]) :] = requests
            row = {"requests": earlier}
        rows[task_id] = row
    return rows


def _is_request(value: object) -> bool:
    return isinstance(value, dict) and isinstance(value.get("output"), str | None)


def _mend_last_line(path: Path) -> None:
    """A kill during a write leaves a line with no end: close it if it is whole, else drop it."""
    data = path.read_bytes()
    if b"\0" in data[:4]:
        raise InputError("the file was saved as UTF-16; save it as UTF-8 to resume", path)
    start = max(data.rfind(b"\n"), data.rfind(b"\r")) + 1
    if start == len(data):
        return
    with path.open("ab") as file:
        try:
            json.loads(data[start:])
        except (ValueError, RecursionError):
            file.truncate(start)
        else:
            file.write(b"\n")
