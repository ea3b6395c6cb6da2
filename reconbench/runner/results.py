"""What `run`, `run_engine`, `run_record` and the batch functions return."""

from typing import Any, NotRequired, TypedDict


class RequestCounts(TypedDict):
    """Counts of the requests that gave an answer, were cut off or refused, or got no reply."""

    total: int
    parsed: int
    parsed_strictly: int
    cut_off: int
    refused: int
    failed: int


class RunResult(TypedDict):
    """Counts of `tasks`: `recorded`, `resumed` from before, and `answered`.

    `ok` is false while requests remain to be asked, or if the model replied to none. `stopped`
    says why the run ended early, and `adapted` how requests were changed to suit the server. A
    run with tools has the `steps` taken, and counts its tasks by how they `ended`.
    """

    out: str
    ok: bool
    tasks: int
    recorded: int
    resumed: int
    answered: int
    requests: RequestCounts
    last_error: str | None
    stopped: str | None
    adapted: list[str]
    steps: NotRequired[int]
    ended: NotRequired[dict[str, int]]


class EngineResult(TypedDict):
    """Counts of `tasks`: `resumed` from before, `answered`, `failed`, and of those `timed_out`.

    `ok` is false if any failed. `nonzero` counts the answers that were left with another exit
    status than 0. `seconds` is the total, and `last_output` what the last failure printed.
    """

    out: str
    ok: bool
    tasks: int
    resumed: int
    answered: int
    failed: int
    timed_out: int
    nonzero: int
    seconds: float
    last_error: str | None
    last_output: str | None


class BatchResult(TypedDict):
    """The `files` to upload, and how many `requests` they hold. None, once all have a reply."""

    out: str
    files: list[str]
    requests: int


class RunRecord(TypedDict):
    """The start of a run.json: the prompt's name, version and hash, and the split's hash."""

    format_version: int
    prompt: dict[str, Any]
    view: str
    dataset: dict[str, str]
