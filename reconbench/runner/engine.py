"""`run_engine` runs a user's program on each period's folder, and records a run."""

import json
import os
import shlex
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from reconbench.arguments import Progress, as_flag, as_number, as_path, as_progress, as_text
from reconbench.errors import InputError
from reconbench.registry import Kind, Row
from reconbench.runner import workspace
from reconbench.runner.chat_api import LONGEST_ERROR, Request
from reconbench.runner.journal import ENGINE, Journal, open_journal
from reconbench.runner.plan import plan_run
from reconbench.runner.process import run_limited
from reconbench.runner.results import EngineResult
from reconbench.scoring.prediction_files import read_predictions
from reconbench.storage.answer_file import ANSWER_FILE, is_plain_file
from reconbench.storage.credentials import without_credentials
from reconbench.storage.jsonl import StrPath
from reconbench.storage.tasks import kind_at

_FOLDER = "{folder}"
_ANSWER_FILES = (ANSWER_FILE, "links.csv")
_ONLY_OF_MODELS = ("prompt", "samples", "temperature", "max_tokens", "extra_body", "prices")


def run_engine(
    tasks: StrPath,
    command: Sequence[StrPath],
    *,
    out: StrPath,
    name: str | None = None,
    split: str = "test",
    limit: int | None = None,
    timeout: float = 600,
    retry_failed: bool = False,
    group: str | None = None,
    train_seed: int | None = None,
    preregistration: StrPath | None = None,
    hardware: str | None = None,
    progress: Progress | None = None,
) -> EngineResult:
    """Run a program once for each period, and write its answers as a run to the folder `out`.

    `command` is a list such as `["python", "engine.py"]`. The period's folder takes the place of
    `{folder}` in it, or else is added at its end. The program has `timeout` seconds to write
    answer.json or links.csv there. It runs with your rights: this is no sandbox. The same call
    resumes a run that stopped, and with `retry_failed` it runs the periods that failed again.
    """
    words, timeout = _checked_command(command), as_number("timeout", timeout)
    if not timeout:
        raise InputError("timeout must be above 0")
    folder, tell = as_path("out", out), as_progress(progress)
    retry_failed, kind = as_flag("retry_failed", retry_failed), kind_at(tasks, split)
    workspace.require_periods(kind, "running an engine")
    plan = plan_run(
        tasks,
        folder,
        model=shlex.join(words) if name is None else as_text("name", name),
        libraries={},
        split=split,
        limit=limit,
        view="fields",
        group=group,
        train_seed=train_seed,
        preregistration=preregistration,
        hardware=None if hardware is None else as_text("hardware", hardware),
    )
    record = {key: value for key, value in plan.record.items() if key not in _ONLY_OF_MODELS}
    record |= {"view": workspace.FILES_VIEW, "tool_access": "program", "channel": ENGINE}
    record[ENGINE] = {"command": words, "timeout_s": timeout}
    with open_journal(folder, record, kind, plan.ids, retry_failed) as journal:
        resumed = len(journal.rows)
        tell(resumed, len(plan.ids))
        for task in plan.tasks(kind.question_columns):
            if task["id"] not in journal.rows:
                answer, request = _attempt(kind, task, tasks, words, timeout)
                journal.finish(task["id"], [request], {kind.answer_column: answer})
                tell(len(journal.rows), len(plan.ids))
    return _summary(journal, str(out), resumed)


def _checked_command(command: Sequence[StrPath]) -> list[str]:
    if isinstance(command, str) or not isinstance(command, Sequence) or not command:
        raise InputError(
            f"command must be a list like ['python', 'engine.py'], not {command!r:.60}"
        )
    for word in command:
        as_path("each word of the command", word)
    words = [os.fspath(word) for word in command]
    if without_credentials(words) != words:
        raise InputError("the command holds a key, and is recorded: use an environment variable")
    return words


def _attempt(
    kind: Kind, task: Row, source: StrPath, words: Sequence[str], timeout: float
) -> tuple[Any, Request]:
    """Return the program's answer to one task, or None, and the record of the attempt."""
    with TemporaryDirectory(prefix="reconbench-", ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch) / workspace.folder_name(task, source)
        workspace.write_files(folder, kind.maker.as_files(task))
        placed = words if any(_FOLDER in word for word in words) else [*words, _FOLDER]
        ending = run_limited([word.replace(_FOLDER, str(folder)) for word in placed], timeout)
        answer, error = None, None
        if ending.status is None:
            error = f"the program was stopped at the time limit of {timeout:g} s"
        else:
            try:
                answer = _read_answer(kind, folder)
            except InputError as fault:
                error = f"{fault!s:.{LONGEST_ERROR}} (exit status {ending.status})"
    request = {
        "latency_s": round(ending.seconds, 3),
        "exit_status": ending.status,
        "error": error and error.replace(f"{folder}{os.sep}", ""),
        "printed": ending.printed,
    }
    return answer, without_credentials(request)


def _read_answer(kind: Kind, folder: Path) -> Any:
    """Read the program's file as `score` would. The folder is named after its task."""
    files = [folder / name for name in _ANSWER_FILES if is_plain_file(folder / name)]
    if len(files) != 1:
        both, nor = ("both", "and") if files else ("neither", "nor")
        raise InputError(f"the program wrote {both} {f' {nor} '.join(_ANSWER_FILES)}")
    # A shell makes the file before the program that is to fill it starts.
    if not files[0].stat().st_size:
        raise InputError("the file is empty", files[0])
    rows = read_predictions(files[0], kind.grader.answers, [folder.name]).rows
    if list(rows) != [folder.name] or not isinstance(rows[folder.name].answer, dict):
        raise InputError('this is no answer to this period, with "groups" and "open"', files[0])
    # Python's JSON reader takes NaN, which other readers of the run would not.
    return json.loads(json.dumps(rows[folder.name].answer), parse_constant=str)


def _summary(journal: Journal, out: str, resumed: int) -> EngineResult:
    attempts = [request for row in journal.rows.values() for request in row["requests"]]
    failures = [one for one in attempts if one.get("error")]
    last = failures[-1] if failures else {}
    return {
        "out": out,
        "ok": not failures,
        "tasks": len(journal.ids),
        "resumed": resumed,
        "answered": len(attempts) - len(failures),
        "failed": len(failures),
        "timed_out": sum(one.get("exit_status") is None for one in failures),
        "nonzero": sum(bool(one.get("exit_status")) for one in attempts if not one.get("error")),
        "seconds": round(sum(one.get("latency_s") or 0 for one in attempts), 3),
        "last_error": last.get("error"),
        "last_output": last.get("printed"),
    }
