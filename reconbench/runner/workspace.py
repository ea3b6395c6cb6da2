"""A period as a folder of files, and what an agent with a shell is told about them."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from reconbench.errors import InputError
from reconbench.prompts.prompt import Prompt
from reconbench.prompts.templates import read_prompt_file
from reconbench.registry import Kind, Row
from reconbench.storage.answer_file import ANSWER_FILE
from reconbench.storage.atomic import os_errors_in
from reconbench.storage.jsonl import StrPath

# A record's `view`, where the task was given as files.
FILES_VIEW = "files"
IMAGE = "python:3.12-slim"

_SAFE_NAME = re.compile(r"\w[\w-]{0,99}", re.ASCII)
_CONTENTS = {
    "ledger.csv": "the ledger",
    "policy.json": "the policy",
    "dialect.toml": "the policy's dialect",
    "settled.csv": "the groups that were settled before, with a row for each of their items",
    "statements": "the statements, as the bank sent them",
    "statements-csv": "the same lines, as one table",
}
_INSTRUCTION = """\
{rules}

Your files
Reconcile the month that is in your working folder. You may write and run code.
{files}
Do not reply with the JSON object. Write it to {answer} in that folder, since only that file is \
graded.
"""


def require_periods(kind: Kind, what: str) -> None:
    """Only a kind that an agent can work on is worth a folder for each task."""
    if kind.prompting.desk is None:
        raise InputError(f"{what} is for period tasks, and these are {kind.name} tasks")


def require_rules_alone(prompt: Prompt, source: StrPath) -> None:
    if prompt.version is None and read_prompt_file(Path(source)).has_own_question:
        raise InputError("the task is given as files, so give a system message alone", source)


def instruction(prompt: Prompt, task: Row, files: Mapping[str, str]) -> str:
    """Return the prompt's rules, followed by where the task is and where the answer goes."""
    entries = dict.fromkeys("".join(name.partition("/")[:2]) for name in files)
    listed = (f"- {name}: {_CONTENTS.get(name.rstrip('/'), '')}".rstrip(": ") for name in entries)
    rules = prompt.messages(task)[0]["content"]
    return _INSTRUCTION.format(rules=rules, files="\n".join(listed), answer=ANSWER_FILE)


def with_code(record: Mapping[str, Any]) -> dict[str, Any]:
    """Return a run's record as it is for an agent with a shell."""
    return {**record, "view": FILES_VIEW, "tool_access": "code"}


def folder_name(task: Row, source: StrPath) -> str:
    if not _SAFE_NAME.fullmatch(task["id"]):
        raise InputError(f"the id {task['id']!r:.60} can't name a folder", source)
    return str(task["id"])


def write_files(folder: Path, files: Mapping[str, str | bytes]) -> None:
    for name, content in files.items():
        file = folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        with os_errors_in(file):
            file.write_bytes(content.encode("utf-8") if isinstance(content, str) else content)
