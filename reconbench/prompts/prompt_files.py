"""A user's prompt file. docs/prompts.md describes it."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from reconbench.errors import InputError
from reconbench.prompts.parts import TaskText
from reconbench.storage.jsonl import open_text

_OF_THE_TASK = TaskText._fields
_NAMES = ("rules", "answer_form", *_OF_THE_TASK)
# One brace is enough around a name of ours. JSON's own braces hold quotes, and so never fit.
_PLACEHOLDER = re.compile(rf"\{{\{{ *([\w.]+) *\}}\}}|\{{({'|'.join(_NAMES)}|statements)\}}", re.I)
_USER_LINE = re.compile(r"^\[user\][ \t]*$", re.I | re.M)
_SYSTEM_LINE = re.compile(r"\A\s*\[system\][ \t]*\n", re.I)
_OTHER_ROLE = re.compile(r"^\[(?:system|assistant|user)\][ \t]*$", re.I | re.M)
_LONGEST = 2**20


class PromptFile(NamedTuple):
    """Both parts with their placeholders. Without `user`, our own user message is sent."""

    system: str
    user: str | None


def read_prompt_file(path: Path) -> PromptFile:
    text = _text_of(path)
    for found in _PLACEHOLDER.finditer(text):
        if _name(found) not in _NAMES:
            known = ", ".join(f"{{{{{name}}}}}" for name in _NAMES)
            line = text.count("\n", 0, found.start()) + 1
            raise InputError(f"there is no placeholder {found[0]}; they are {known}", path, line)
    system, *users = _USER_LINE.split(_SYSTEM_LINE.sub("", text))
    if len(users) > 1 or any(map(_OTHER_ROLE.search, (system, *users))):
        cause = "a prompt is one system message and then one [user]; --shots adds worked examples"
        raise InputError(cause, path)
    if doubled := re.search(r'\{\{\s*"', text):
        line = text.count("\n", 0, doubled.start()) + 1
        raise InputError(
            "braces are sent as they stand, so write JSON with single ones", path, line
        )
    if not users and _task_parts(system):
        system, users = "", [system]
    if misplaced := _task_parts(system):
        raise InputError(f"{{{{{misplaced[0]}}}}} must stand below the line [user]", path)
    for user in users:
        if lacking := [name for name in _OF_THE_TASK if name not in _task_parts(user)]:
            listed = " and ".join(f"{{{{{name}}}}}" for name in lacking)
            raise InputError(f"the user message lacks {listed}, which the answer rests on", path)
    return PromptFile(system.strip(), users[0].strip() if users else None)


def filled(template: str, values: Mapping[str, str]) -> str:
    """In one pass, so that a task's own text is never taken for a placeholder."""
    return _PLACEHOLDER.sub(lambda found: values[_name(found)], template)


def _name(found: re.Match[str]) -> str:
    name = (found[1] or found[2]).lower()
    return "statement" if name == "statements" else name


def _task_parts(text: str) -> list[str]:
    return [name for name in map(_name, _PLACEHOLDER.finditer(text)) if name in _OF_THE_TASK]


def _text_of(path: Path) -> str:
    with open_text(path) as file:
        text = file.read(_LONGEST + 1).lstrip("\ufeff")
    if bad := re.search("[\0\ud800-\udfff]", text):
        line = text.count("\n", 0, bad.start()) + 1
        raise InputError("not UTF-8 text; save the prompt as plain UTF-8", path, line)
    if len(text) >= _LONGEST:
        raise InputError(f"a prompt may have up to {_LONGEST:,} characters", path)
    if not text.strip():
        raise InputError("the prompt is empty", path)
    return text
