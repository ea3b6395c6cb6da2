"""A run through OpenAI's batch files: requests are written out, and replies read back in."""

import hashlib
import inspect
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any

from reconbench.arguments import as_flag, as_path, as_text
from reconbench.errors import InputError
from reconbench.runner.chat_api import (
    BLANK,
    LONGEST_ERROR,
    Request,
    adapt,
    adaptation_for,
    http_error,
    is_final,
    is_refused,
    read_completion,
    request_body,
)
from reconbench.runner.journal import BATCH, Journal, open_journal, settings_tag
from reconbench.runner.plan import RunPlan, plan_run
from reconbench.runner.results import BatchResult, RunResult
from reconbench.runner.running import SENDING_OPTIONS, run
from reconbench.storage.credentials import without_credentials
from reconbench.storage.jsonl import StrPath, read_rows
from reconbench.storage.manifest import file_sha256
from reconbench.storage.reports import ReportFile, not_as_written
from reconbench.storage.runs import read_record
from reconbench.storage.tasks import kind_at, read_tasks, split_sha256

# OpenAI's limits for one file.
MOST_REQUESTS = 50_000
MOST_BYTES = 200_000_000

_REQUESTS = ReportFile("a file of requests", "json")
_OUR_FILE = re.compile(r"requests-[0-9]{3,}\.jsonl")
_DESK_OPTIONS = ("tools", "max_steps", "max_history")


def write_batch(
    tasks: StrPath, *, model: str, out: StrPath, retry_refused: bool = False, **options: Any
) -> BatchResult:
    """Start a run in the folder `out`, and write its requests there as OpenAI's batch files.

    `options` are those of `run` that say what is asked. After `read_batch`, the same call writes
    only the requests that still have no reply.
    """
    known = inspect.signature(run).parameters
    for name in options:
        if name not in known or name in (*SENDING_OPTIONS, *_DESK_OPTIONS):
            raise InputError(f"a batch takes no option {name}")
    folder, retry_refused = as_path("out", out), as_flag("retry_refused", retry_refused)
    plan = plan_run(tasks, folder, model=as_text("model", model), libraries={}, **options)
    record, kind = plan.record | {"channel": BATCH}, plan.prompt.kind
    earlier = [file for file in sorted(folder.glob("*")) if _OUR_FILE.fullmatch(file.name)]
    for file in earlier:
        if not (_REQUESTS.is_at(file) or _holds_every_request(file, plan)):
            raise not_as_written(file, _REQUESTS.name)
    with open_journal(folder, record, kind, plan.ids, retry_refused) as journal:
        for file in earlier:
            file.unlink()
        written = dict(_write_files(folder, _request_lines(plan, journal)))
    return {"out": str(out), "files": list(map(str, written)), "requests": sum(written.values())}


def _holds_every_request(file: Path, plan: RunPlan) -> bool:
    """Recognise the first file of a run that an earlier release wrote, with no checksum."""
    digest = hashlib.sha256()
    for line in _request_lines(plan, None):
        digest.update(line.encode("ascii"))
    return file.is_file() and file_sha256(file) == digest.hexdigest()


def _request_lines(plan: RunPlan, journal: Journal | None) -> Iterator[str]:
    record = journal.record if journal else plan.record
    tag, adapted = settings_tag(record), record.get("adapted") or ()
    for task in plan.tasks():
        if journal and task["id"] in journal.rows:
            continue
        replies = journal.replies(task["id"]) if journal else []
        asked = plan.prompt.messages(task)
        body, messages = adapt(adapted, plan.body(), asked)
        for sample in _missing_samples(replies, plan.record["samples"]):
            line = {
                "custom_id": f"{tag}-{task['id']}-{sample}",
                "method": "POST",
                "url": "/v1/chat/completions",
                "body": body | {"messages": messages},
            }
            yield json.dumps(line) + "\n"


def _missing_samples(replies: Sequence[Request], samples: int) -> list[int]:
    """Return the numbers of the samples that have no reply. One from `run` fills any place."""
    taken = [reply.get("sample") for reply in replies]
    return [number for number in range(samples) if number not in taken][: samples - len(replies)]


def _write_files(folder: Path, lines: Iterator[str]) -> Iterator[tuple[Path, int]]:
    """Write the lines to as many files as the limits need. Yield each with its count."""
    line, requests = next(lines, None), 0

    def one_file() -> Iterator[str]:
        nonlocal line, requests
        requests, room = 0, MOST_BYTES - len(b"".join(_REQUESTS.encode([])))
        while line and requests < MOST_REQUESTS and (not requests or len(line) <= room):
            yield line
            requests, room = requests + 1, room - len(line)
            line = next(lines, None)

    for number in count(1):
        if line is None:
            return
        _REQUESTS.save(path := folder / f"requests-{number:03}.jsonl", one_file())
        yield path, requests


def read_batch(tasks: StrPath, run: StrPath, files: StrPath | Iterable[StrPath]) -> RunResult:
    """Add the replies in OpenAI's output and error files to the run that `write_batch` started.

    The files may come in any order, and twice. `result["ok"]` is false while replies are missing.
    """
    folder = as_path("run", run)
    listed = files if isinstance(files, Iterable) and not isinstance(files, str) else [files]
    paths = [as_path("files", file) for file in listed]
    record = read_record(folder, verbatim=True)
    if record is None or record.get("channel") != BATCH:
        raise InputError("not a run that `reconbench batch write` started", folder)
    split = record["dataset"]["split"]
    if split_sha256(tasks, split) != record["dataset"]["sha256"]:
        raise InputError(f"the run in {folder} was written for other tasks", tasks)
    ids = record.get("ids") or [task["id"] for task in read_tasks(tasks, split, required=("id",))]
    arrived = _read_replies(paths, record, set(ids))
    with open_journal(folder, record, kind_at(tasks, split), ids, False) as journal:

        def is_replaced(task_id: str, had: Request) -> bool:
            new = arrived[task_id].get(had.get("sample", -1))
            return new is not None and is_refused(had) and not is_refused(new)

        journal.reopen(arrived, is_replaced)
        before = len(journal.rows)
        for task_id in ids:
            if task_id in arrived and task_id not in journal.rows:
                _add_replies(journal, task_id, arrived[task_id])
    return journal.summary(str(run), before)


def _add_replies(journal: Journal, task_id: str, arrived: Mapping[int, Request]) -> None:
    requests, samples = journal.replies(task_id), journal.record["samples"]
    for request in (
        arrived[number] for number in _missing_samples(requests, samples) if number in arrived
    ):
        if wanted := adaptation_for(http_error(request), request_body(journal.record)):
            journal.note_adaptation(wanted)
            request["retryable"] = True
        requests.append(request)
    if len(requests) < samples:
        journal.save_replies(task_id, requests)
    else:
        # A tie goes to the first sample, whichever came back first.
        journal.finish(task_id, sorted(requests, key=lambda one: one.get("sample", -1)))


def _read_replies(
    paths: Sequence[Path], record: Mapping[str, Any], ids: set[str]
) -> dict[str, dict[int, Request]]:
    """Return the replies by task and sample. All are read first: a bad file changes nothing."""
    ours = re.compile(rf"{settings_tag(record)}-(.+)-([0-9]{{1,9}})", re.S)
    arrived: dict[str, dict[int, Request]] = defaultdict(dict)
    for path in paths:
        for line, row in read_rows(path):
            if "custom_id" not in row or not row.keys() & {"response", "error"}:
                what = "a batch's requests, not its" if "body" in row else "not a batch's"
                raise InputError(f"these are {what} replies; give the output file", path, line)
            found = ours.fullmatch(str(row["custom_id"]))
            if not found or found[1] not in ids or int(found[2]) >= record["samples"]:
                cause = f"{row['custom_id']!r:.80} is no request of this run; is it another's?"
                raise InputError(cause, path, line)
            of_task, sample = arrived[found[1]], int(found[2])
            if sample not in of_task or is_refused(of_task[sample]):
                of_task[sample] = _read_reply(row) | {"sample": sample}
    if not arrived:
        raise InputError("the files hold no replies")
    return arrived


def _read_reply(row: Mapping[str, Any]) -> Request:
    response = row["response"] if isinstance(row.get("response"), dict) else {}
    status, body = response.get("status_code", 200), response.get("body") or row.get("error")
    text = body if isinstance(body, str) else json.dumps(body)
    if status == 200 and (request := read_completion(text.encode("utf-8", "replace"), str)):
        return request
    is_http = type(status) is int and status >= 400
    cause = " ".join(f"{f'HTTP {status}' if is_http else 'no reply'}: {text}".split())
    cause = without_credentials(cause)
    # An unknown model or key fails every request, and says nothing of the task.
    stands = is_http and status not in (401, 404, 405) and is_final(status, cause)
    return BLANK | {"error": cause[:LONGEST_ERROR]} | ({} if stands else {"retryable": True})
