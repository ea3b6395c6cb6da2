"""A run's folder while it is written: append-only, so that a kill loses no reply."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from reconbench.errors import InputError
from reconbench.prompts.replies import is_cut_off
from reconbench.registry import Kind
from reconbench.runner.chat_api import (
    Request,
    adaptation_for,
    http_error,
    is_refused,
    is_worth_asking_again,
    request_body,
)
from reconbench.runner.results import RunResult
from reconbench.storage.atomic import append_line, exclusive, write_bytes
from reconbench.storage.jsonl import object_pieces, read_rows
from reconbench.storage.reports import ReportFile, not_as_written
from reconbench.storage.runs import PREDICTIONS, RECORD, is_made_here, read_record, tool_access

# The replies so far of tasks that await more requests. It is gone once every task has its row.
_UNFINISHED = "unfinished.jsonl"
_RECORD_FILE = ReportFile("a run's record", "json")

# A record's `channel`, where replies came another way than from an endpoint.
BATCH, MCP, ENGINE = "batch", "mcp", "engine"

# What changes the answers or how they are judged. The URL, concurrency and time-outs do neither.
_FIXED_SETTINGS = (
    "model",
    "dataset",
    "prompt",
    "view",
    "shots",
    "answer_schema",
    "tools",
    "samples",
    "temperature",
    "max_tokens",
    "extra_body",
    "group",
    "train_seed",
    "preregistration_sha256",
    "stated",
    "prices",
)

Row = dict[str, Any]


class Journal:
    """The `rows` of finished tasks, and the replies so far of the others, in memory and on disk."""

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
        self._unfinished = folder / _UNFINISHED
        self.ids = ids
        known = set(ids)
        self.rows = _read_file(self._predictions, known, repeats=False)
        self._replies = {
            task_id: self._kept_on_resume(row["requests"])
            for task_id, row in _read_file(self._unfinished, known, repeats=True).items()
            if task_id not in self.rows
        }
        # The record's count is short after a kill, and the rows' numbers if the last were deleted.
        numbers = [row["number"] for row in self.rows.values() if type(row.get("number")) is int]
        present = sum(_is_final(row["requests"]) for row in self.rows.values())
        deleted_before = sum(one["deleted"] or 0 for one in record.get("resumes") or ())
        accounted_for = present + deleted_before
        self._written = max(record.get("rows_written") or 0, *numbers, accounted_for)
        self._deleted = self._written - accounted_for
        # An MCP client may start its server and do no work, which must take no row away.
        if record.get("channel") != MCP:
            self.reopen(self.rows)

    def replies(self, task_id: str) -> list[Request]:
        """Return the replies that an earlier run got for a task that it did not finish."""
        return list(self._replies.get(task_id, ()))

    def was_tried(self, task_id: str) -> bool:
        return task_id in self._replies

    def save_replies(self, task_id: str, requests: Sequence[Request]) -> None:
        """Save the replies of a task that awaits more."""
        _append(self._unfinished, {"id": task_id, "requests": _without_retryable(requests)})

    def save_last_reply(self, task_id: str, requests: Sequence[Request]) -> None:
        """Save only the last of the replies, since work at a desk can have thousands of turns."""
        row = {
            "id": task_id,
            "after": len(requests) - 1,
            "requests": _without_retryable(requests[-1:]),
        }
        _append(self._unfinished, row)

    def finish(self, task_id: str, requests: Sequence[Request], outcome: Row | None = None) -> None:
        """Write a task's row, with a desk's `outcome` or else the vote of the requests."""
        if outcome is None:
            vote = self.kind.prompting.vote(requests)
            outcome = {
                self.kind.answer_column: vote.answer,
                "confidence": vote.confidence,
                "output": vote.output,
            }
        number = {"number": self._written + 1} if _is_final(requests) else {}
        row = {"id": task_id, **outcome, **number, "requests": requests}
        _append(self._predictions, row)
        self.rows[task_id] = row
        self._written += bool(number)

    def note_resume(self) -> None:
        """Record that the run goes on, and how many rows had been deleted since its last start."""
        was_counted = self.record.get("rows_written") is not None
        resume = {
            "started": datetime.now(UTC).isoformat(timespec="seconds"),
            "found": len(self.rows),
            "missing": len(self.ids) - len(self.rows),
            "deleted": self._deleted if was_counted or self._deleted else None,
        }
        self.record["resumes"] = [*(self.record.get("resumes") or ()), resume]

    def save_record(self) -> None:
        self.record["rows_written"] = self._written
        write_bytes(self._record, b"".join(_RECORD_FILE.encode(object_pieces(self.record))))

    def note_adaptation(self, name: str) -> None:
        self.record["adapted"] = sorted({*(self.record.get("adapted") or ()), name})
        self.save_record()

    def summary(self, out: str, resumed: int, stopped: str | None = None) -> RunResult:
        """Count the tasks and replies. `resumed` tasks had their row before this call."""
        kind, rows, at_desk = self.kind, self.rows.values(), self.record.get("tools")
        requests = [request for row in rows for request in row["requests"]]
        votes = [] if at_desk else [kind.prompting.read_request(request) for request in requests]
        errors = [request for request in requests if request.get("error")]
        failed = sum(bool(request.get("retryable")) for request in errors)
        is_whole = len(rows) == len(self.ids) and not (failed or stopped)
        result: RunResult = {
            "out": out,
            "ok": is_whole and len(errors) < len(requests),
            "tasks": len(self.ids),
            "recorded": len(rows),
            "resumed": resumed,
            "answered": sum(row.get(kind.answer_column) is not None for row in rows),
            "requests": {
                "total": len(requests),
                "parsed": sum(vote.answer is not None for vote in votes),
                "parsed_strictly": sum(vote.strict for vote in votes),
                "cut_off": sum(map(is_cut_off, requests)),
                "refused": len(errors) - failed,
                "failed": failed,
            },
            "last_error": errors[-1]["error"] if errors else None,
            "stopped": stopped,
            "adapted": list(self.record.get("adapted") or ()),
        }
        if at_desk:
            result["steps"] = sum(row.get("steps") or 0 for row in rows)
            result["ended"] = dict(Counter(str(row.get("ended")) for row in rows))
        return result

    def remove_unfinished(self) -> None:
        if len(self.rows) == len(self.ids):
            self._unfinished.unlink(missing_ok=True)

    def _kept_on_resume(self, requests: Sequence[Request]) -> list[Request]:
        """Return those of an earlier run's requests that are not to be asked again."""
        return [
            one
            for one in _without_retryable(requests)
            if not (is_refused(one) and (self._retry_refused or self._can_adapt_to(one)))
        ]

    def _can_adapt_to(self, refused: Request) -> bool:
        # The first release took these refusals for final.
        wanted = adaptation_for(http_error(refused), request_body(self.record))
        return bool(wanted) and wanted not in (self.record.get("adapted") or ())

    def reopen(
        self, ids: Iterable[str], is_replaced: Callable[[str, Request], bool] = lambda *_: False
    ) -> None:
        """Take back the rows with a request to ask again, keeping the replies that they did get."""
        reopened = {}
        for task_id in list(ids):
            had = self.rows[task_id]["requests"] if task_id in self.rows else self.replies(task_id)
            kept = [one for one in self._kept_on_resume(had) if not is_replaced(task_id, one)]
            if len(kept) < len(had):
                reopened[task_id] = kept
                self.save_replies(task_id, kept)
        rows = {task_id: row for task_id, row in self.rows.items() if task_id not in reopened}
        if len(rows) < len(self.rows):
            write_bytes(self._predictions, b"".join(map(_line, rows.values())))
        # Last, so that after a failed write the rows in memory are still those on disk.
        self.rows, self._replies = rows, self._replies | reopened


@contextmanager
def open_journal(
    folder: Path, record: dict[str, Any], kind: Kind, ids: Sequence[str], retry_refused: bool
) -> Iterator[Journal]:
    """Start a run in `folder`, or resume the one there if `record` has its settings."""
    if folder.exists() and not folder.is_dir():
        raise InputError("this is a file, and a folder is needed", folder)
    folder.mkdir(parents=True, exist_ok=True)
    with exclusive(folder / ".lock", folder):
        earlier = read_record(folder, verbatim=True)
        ours = is_made_here(earlier or {})
        if not ours and any(not entry.name.startswith(".") for entry in folder.iterdir()):
            raise InputError(
                "the folder holds other files than a run of this command, and is left alone; "
                "choose a new or empty one",
                folder,
            )
        if resumed := record_to_resume(folder):
            record = _resumed_record(resumed, record, folder)
        # A resume keeps what was added to the record, and a new start would not.
        elif earlier and not _RECORD_FILE.is_at(folder / RECORD):
            raise not_as_written(folder / RECORD, _RECORD_FILE.name)
        journal = Journal(folder, kind, record, ids, retry_refused)
        if resumed:
            journal.note_resume()
        journal.save_record()
        try:
            yield journal
        finally:
            # On a full disk the first error is the one to show, and the rows hold the count too.
            with suppress(OSError):
                journal.save_record()
        journal.remove_unfinished()


def record_to_resume(folder: Path) -> dict[str, Any] | None:
    """Return the record of the run in a folder, if a new start there must keep its settings."""
    record = read_record(folder, verbatim=True)
    # A start that recorded nothing, with a mistyped model perhaps, binds the folder to nothing.
    # A batch that was written may be paid for.
    has_replies = any((folder / name).exists() for name in (PREDICTIONS, _UNFINISHED))
    is_bound = record and (record.get("rows_written") or record.get("channel") == BATCH)
    return record if has_replies or is_bound else None


def settings_tag(record: Mapping[str, Any]) -> str:
    """Return a short hash that is the same for every resume of a run."""
    fixed = json.dumps([record.get(name) for name in _FIXED_SETTINGS], sort_keys=True)
    return hashlib.sha256(fixed.encode("ascii")).hexdigest()[:8]


def _resumed_record(earlier: dict[str, Any], now: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Return the record of a run that goes on. It may take in more tasks, and change no more."""
    changes = [
        f"{name} was {json.dumps(earlier.get(name))} and is now {json.dumps(now.get(name))}"
        # Stored batches are tagged with a hash of the fixed settings, so that list can't grow.
        for name in (*_FIXED_SETTINGS, ENGINE)
        if earlier.get(name) != now.get(name)
    ]
    if tool_access(earlier) != tool_access(now):
        changes.append(f"tool_access was {tool_access(earlier)} and is now {tool_access(now)}")
    before, after = earlier.get("ids"), now["ids"]
    if after is not None and (before is None or len(after) < len(before)):
        changes.append(f"limit was {len(before) if before else 'none'} and is now {len(after)}")
    if changes:
        raise InputError(
            f"this run was started under other settings: {'; '.join(changes)}. "
            "Give the same ones to resume, or choose another folder",
            folder,
        )
    record = {**earlier, "ids": after}
    later = earlier.get("resumed_with") or []
    if now["versions"] not in (earlier["versions"], *later):
        record["resumed_with"] = [*later, now["versions"]]
    return record | {key: now[key] for key in ("channel",) if key in now}


def _is_final(requests: Sequence[Request]) -> bool:
    """Say whether every request got a reply. No resume takes such a row back, so it is counted."""
    return not any(is_refused(one) or is_worth_asking_again(one) for one in requests)


def _without_retryable(requests: Sequence[Request]) -> list[Request]:
    return [request for request in requests if not is_worth_asking_again(request)]


def _line(row: Mapping[str, Any]) -> bytes:
    return json.dumps(row).encode("ascii") + b"\n"


def _append(path: Path, row: Mapping[str, Any]) -> None:
    append_line(path, _line(row))


def _read_file(path: Path, known: set[str], *, repeats: bool) -> dict[str, Row]:
    """Read a file's rows by task. With `repeats`, a later row replaces or extends an earlier."""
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
    """Mend the unended line that a kill may leave: end it if it is whole, or else drop it."""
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
