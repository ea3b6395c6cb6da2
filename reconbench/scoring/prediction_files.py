"""Reads predictions from a file, a run's folder, a harness's log, or rows in memory."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

from reconbench.arguments import as_path, is_number
from reconbench.errors import InputError, name_some
from reconbench.prompts.replies import is_cut_off, provider_failed
from reconbench.scoring.harbor_jobs import read_job
from reconbench.scoring.harness_logs import read_log
from reconbench.scoring.predictions import (
    REQUEST_NUMBERS,
    AnswerReader,
    NumberedRows,
    Prediction,
    Predictions,
    read_confidence,
)
from reconbench.storage import runs
from reconbench.storage.jsonl import read_rows

PREDICTIONS_FORMAT_VERSION = 1

PredictionSource = str | PathLike[str] | Mapping[str, Any] | Iterable[Mapping[str, Any]]


def read_predictions(
    source: PredictionSource,
    reader: AnswerReader,
    task_ids: Collection[str],
    *,
    name: str = "predictions",
) -> Predictions:
    """Read a path, rows of `id` and an answer or `output`, or a mapping from id to either."""
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        source = _rows_of_frame(source)
    if isinstance(source, Mapping):
        source = reader.rows_of_dict(source, task_ids)
    if not isinstance(source, str | PathLike):
        if isinstance(source, bytes) or not isinstance(source, Iterable):
            raise InputError(f"predictions must be a path, rows or a dict, not {source!r:.60}")
        return Predictions(name, _collect(enumerate(source, 1), reader, None))

    path = as_path("predictions", source)
    if path.is_dir():
        return _read_folder(path, reader, task_ids)
    if not path.exists():
        raise InputError("no such file or folder", path)
    if log := read_log(path):
        return Predictions(path.stem, _collect(enumerate(log[1], 1), reader, path), log[0], path)
    # A pipe can be read only once, so it can't be looked into for its format.
    numbered = reader.rows_of_file(path, task_ids) if path.is_file() else read_rows(path)
    rows = _collect(numbered, reader, path)
    if path.name == runs.PREDICTIONS and (record := runs.read_record(path.parent)) is not None:
        return Predictions(path.resolve().parent.name, rows, record, path)
    return Predictions(path.stem, rows, None, path)


def _rows_of_frame(frame: Any) -> list[Mapping[str, Any]]:
    """Convert a pandas frame, which iterates over its column names and writes NaN for null."""
    return list(frame.astype(object).where(frame.notna(), None).to_dict("records"))


def _read_folder(folder: Path, reader: AnswerReader, task_ids: Collection[str]) -> Predictions:
    name, journal = folder.resolve().name, folder / runs.PREDICTIONS
    if journal.is_file():
        rows = _collect(read_rows(journal), reader, journal)
        return Predictions(name, rows, runs.read_record(folder), journal)
    if job := read_job(folder, task_ids):
        return Predictions(name, _collect(enumerate(job[1], 1), reader, folder), job[0], folder)
    files, unread = reader.files_in(folder, task_ids)
    rows = {}
    for file in files:
        of_file = _collect(reader.rows_of_file(file, task_ids), reader, file)
        if twice := [task_id for task_id in of_file if task_id in rows]:
            raise InputError(f"another file answers the task {twice[0]} too", file)
        rows |= of_file
    skipped = (
        f"these files in {name} are not named after a task, and were not read: {name_some(unread)}"
    )
    return Predictions(name, rows, runs.read_record(folder), folder, [skipped] if unread else [])


def _read_id(value: object) -> str | None:
    """Return an id as text. Tools that write tables turn ids made of digits into numbers."""
    if isinstance(value, bool) or not isinstance(value, str | Integral):
        return None
    return str(value).strip() or None


def _collect(rows: NumberedRows, reader: AnswerReader, path: Path | None) -> dict[str, Prediction]:
    found: dict[str, Prediction] = {}
    repeated: Counter[str] = Counter()
    first_repeat = None
    for line, row in rows:
        try:
            task_id, prediction = _read_row(row, reader)
        except InputError as error:
            raise InputError(error.cause, path, line) from None
        if task_id in found:
            repeated[task_id] += 1
            first_repeat = first_repeat or line
        found[task_id] = prediction
    if repeated:
        raise InputError(f"duplicate ids: {name_some(list(repeated))}", path, first_repeat)
    return found


def _read_row(written: Any, reader: AnswerReader) -> tuple[str, Prediction]:
    if not isinstance(written, Mapping):
        raise InputError(f"a prediction must be an object with an id, not {written!r:.60}")
    row = {str(key).strip().lower(): value for key, value in written.items()}
    version = row.get("format_version")
    if isinstance(version, int) and version > PREDICTIONS_FORMAT_VERSION:
        raise InputError(
            f"the predictions have format version {version}, and this reconbench reads up to "
            f"{PREDICTIONS_FORMAT_VERSION}: upgrade reconbench"
        )
    key = reader.key
    if key not in row and not row.keys().isdisjoint(reader.inline_keys):
        row[key] = written
    has_content = not row.keys().isdisjoint((key, "output", "requests"))
    if "custom_id" in row and not has_content:
        raise InputError("this is a batch file: `reconbench batch read` makes a run of its output")
    task_id = _read_id(row.get("id", row.get("task")))
    if task_id is None:
        raise InputError(f'"id" must be a task\'s id, not {row.get("id")!r:.60}')
    if not has_content:
        raise InputError(f'{task_id} has neither "{key}" nor "output"; its keys are {list(row)}')
    answer, output = row.get(key), row.get("output")
    if output is not None and not isinstance(output, str):
        raise InputError(f'"output" must be the reply as text, not {output!r:.60}')
    requests = _read_requests(row.get("requests"))
    made = row.get("requests") or ()
    errors = list(map(_error_of, made))
    # Of several samples, `output` is the one that won the vote.
    own = [request for request in made if request.get("output", output) == output] or [row]
    return task_id, Prediction(
        answer=answer,
        output=output,
        confidence=read_confidence(row.get("confidence")),
        requests=requests,
        replies=made,
        decided=key in row and "requests" in row,
        error=str(errors[-1]) if errors and all(errors) else None,
        cut_off=all(map(is_cut_off, own)),
        steps=row.get("steps") if is_number(row.get("steps"), 0, 1e15) else None,
        ended=row["ended"] if isinstance(row.get("ended"), str) else None,
    )


def _error_of(request: Mapping[str, Any]) -> object:
    """Return why a request failed. Some stored runs hold a provider's failure as a reply."""
    ended = provider_failed(request) and f"finish_reason {request['finish_reason']}"
    return request.get("error") or ended


def _read_requests(written: object) -> list[Mapping[str, Any]]:
    if written is None:
        return []
    if not isinstance(written, list) or not all(isinstance(one, Mapping) for one in written):
        raise InputError(f'"requests" must be a list of objects, not {written!r:.60}')
    return [
        {key: _read_count(key, request.get(key)) for key in REQUEST_NUMBERS}
        | {"finish_reason": request.get("finish_reason")}
        for request in written
    ]


def _read_count(key: str, value: object) -> Any:
    if value is not None and not is_number(value, 0, 1e15):
        raise InputError(f'"{key}" must be a number, 0 or more, not {value!r:.60}')
    return value
