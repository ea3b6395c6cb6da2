"""Upload an export to the Hugging Face Hub, in one commit."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from time import sleep
from typing import Any, TypeVar

from reconbench.errors import InputError, ReconbenchError, import_extra

Result = TypeVar("Result")

_ATTEMPTS = 4
# The Hub counts requests over five minutes.
_LONGEST_WAIT = 301


class PushError(ReconbenchError):
    """The Hub did not take the upload. The export on disk is whole."""


def check_repo(repo: str) -> None:
    """Refuse a bad name, or a missing library, before the export is written."""
    utilities = import_extra("huggingface_hub.utils", "hub")
    try:
        utilities.validate_repo_id(repo)
    except ValueError as error:
        raise InputError(f"{repo!r} is not a repository name such as user/name: {error}") from None


def push(folder: Path, files: Sequence[str], repo: str, *, public: bool, replaced: str) -> str:
    """Commit `files` and return the commit's URL.

    The same commit removes the repository's other files whose names match the pattern `replaced`.
    """
    hub = import_extra("huggingface_hub", "hub")
    api = hub.HfApi()

    def commit(repo_id: str, stale: list[str]) -> Any:
        operations = [hub.CommitOperationAdd(name, folder / name) for name in files]
        operations += [hub.CommitOperationDelete(name, is_folder=False) for name in stale]
        message = "Upload a reconbench export"
        return api.create_commit(repo_id, operations, commit_message=message, repo_type="dataset")

    try:
        repo_id, present = _prepare(api, repo, public)
        stale = sorted(name for name in set(present) - set(files) if re.fullmatch(replaced, name))
        return str(_retried(lambda: commit(repo_id, stale)).commit_url)
    except Exception as error:  # The client lets its HTTP and JSON libraries' errors through.
        status = _status(error)
        cause = str(error).strip() if isinstance(error, InputError) or status else repr(error)
        hint = " Log in with `hf auth login`, or set HF_TOKEN." if status in (401, 403) else ""
        raise PushError(
            f"the export is in {folder}, but the push to {repo} failed: {cause}{hint}"
        ) from error


def _prepare(api: Any, repo: str, public: bool) -> tuple[str, list[str]]:
    """Create the repository, or look at the one that exists. Return its full name and files."""
    try:
        made = _retried(lambda: api.create_repo(repo, repo_type="dataset", private=not public))
        return (repo if "/" in repo else made.repo_id), []
    except Exception as error:
        # 403: a token may write to a repository and yet not create one.
        if _status(error) not in (403, 409):
            raise
    name = repo if "/" in repo else f"{_retried(api.whoami)['name']}/{repo}"
    info = _retried(lambda: api.dataset_info(name))
    if not info.private and not public:
        raise InputError("the repository exists and is public; pass --public to publish there")
    return name, [file.rfilename for file in info.siblings or ()]


def _retried(call: Callable[[], Result]) -> Result:
    """The client retries its uploads, but not a repository's creation or a single commit."""
    from huggingface_hub.utils import parse_ratelimit_headers  # type: ignore[attr-defined]

    for attempt in range(_ATTEMPTS - 1):
        try:
            return call()
        except Exception as error:
            status = _status(error)
            if status != 429 and status < 500:
                raise
            headers = getattr(error, "response").headers  # noqa: B009
            asked, limit = str(headers.get("Retry-After", "")), parse_ratelimit_headers(headers)
            wait = int(asked) if asked.isdecimal() else 2**attempt
            if status == 429 and limit and not limit.remaining:
                wait = limit.reset_in_seconds + 1
            sleep(min(_LONGEST_WAIT, wait))
    return call()


def _status(error: Exception) -> int:
    return int(getattr(getattr(error, "response", None), "status_code", 0))
