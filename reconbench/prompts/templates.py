"""The texts of prompts: our released versions, and a user's file. Both use `{{placeholders}}`.

Each version of a kind's prompts is one file, `kinds/<kind>/prompts/v<number>.toml`. It has:

- `[prompts.<name>]`: the `system` message, what it `asks` for beside the answer, and
  `states_rules = false` if it withholds the rules. A prompt that did not change is left out.
- `[parts]`: texts that others include by name. `question` is the user message, and a user's file
  may include `rules` and `answer_form`.
- `[views.<view>]`: parts that add to those or replace them in one view.
- `[editions.<name>]`: parts that replace those for tasks under other rules than the usual ones.
- `[[omissions]]`: the rules that were found to be missing after the version was released.
"""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from reconbench.errors import InputError
from reconbench.prompts.prompting import CONFIDENCE, RATIONALE, TaskText
from reconbench.registry import Row
from reconbench.storage.text import read_pieces

_TASK_PARTS = TaskText._fields
_USERS_PARTS = ("rules", "answer_form", *_TASK_PARTS)
# One brace is enough around a name of ours. JSON's own braces hold quotes, and so never fit.
_PLACEHOLDER = re.compile(
    rf"\{{\{{ *([\w.]+) *\}}\}}|\{{({'|'.join(_USERS_PARTS)}|statements)\}}", re.I
)
_USER_LINE = re.compile(r"^\[user\][ \t]*$", re.I | re.M)
_SYSTEM_LINE = re.compile(r"\A\s*\[system\][ \t]*\n", re.I)
_OTHER_ROLE = re.compile(r"^\[(?:system|assistant|user)\][ \t]*$", re.I | re.M)
_LONGEST_FILE = 2**20
_OUR_QUESTION = "{{question}}"


class Template(NamedTuple):
    """The system and user messages of a prompt, with their placeholders."""

    system: str
    user: str = _OUR_QUESTION
    asks: Sequence[str] = ()
    states_rules: bool = True

    @property
    def has_own_question(self) -> bool:
        return self.user != _OUR_QUESTION


class Omission(NamedTuple):
    """A `rule` that a released version leaves out.

    It bears on a task if a column holds the value that `shown_by` gives for it. `prompts`, `views`
    and `classes` narrow it, and are empty where it concerns all.
    """

    rule: str
    shown_by: Mapping[str, str]
    prompts: Sequence[str] = ()
    views: Sequence[str] = ()
    classes: Sequence[str] = ()

    def bears_on(self, task: Row) -> bool:
        return any(value in (task.get(column) or ()) for column, value in self.shown_by.items())


@dataclass(frozen=True)
class PromptVersion:
    """The contents of one version's file."""

    number: int
    templates: Mapping[str, Template]
    parts: Mapping[str, str]
    views: Mapping[str, Mapping[str, str]]
    omissions: Sequence[Omission]
    editions: Mapping[str, Mapping[str, str]]

    def expand(self, text: str, view: str, values: Mapping[str, str]) -> str:
        """Put in the parts and `values` that a text names. Only the task's placeholders remain."""
        parts = {**self.parts, **self.views[view], **values}

        def part(found: re.Match[str]) -> str:
            name = _name(found)
            return found[0] if name in _TASK_PARTS else _PLACEHOLDER.sub(part, parts[name])

        return _PLACEHOLDER.sub(part, text)


@cache
def read_versions(folder: Path) -> list[PromptVersion]:
    """Return the versions in a kind's folder of prompts, the latest first."""
    versions = []
    for path in folder.glob("v*.toml"):
        file: dict[str, Any] = tomllib.loads(path.read_text(encoding="utf-8"))
        templates = {name: Template(**keys) for name, keys in file["prompts"].items()}
        omissions = [Omission(**keys) for keys in file.get("omissions", ())]
        number = int(path.stem.removeprefix("v"))
        parts, views, editions = file["parts"], file["views"], file.get("editions", {})
        versions.append(PromptVersion(number, templates, parts, views, omissions, editions))
    return sorted(versions, key=lambda version: -version.number)


def fill_in_task(text: str, task: TaskText) -> str:
    """Fill in a task in one pass, so that its own text is never taken for a placeholder."""
    return _PLACEHOLDER.sub(lambda found: getattr(task, _name(found)), text)


def read_prompt_file(path: Path) -> Template:
    """Read and check a user's prompt, as docs/prompts.md describes it."""
    text = _read_text(path)
    for found in _PLACEHOLDER.finditer(text):
        if _name(found) not in _USERS_PARTS:
            known = ", ".join(f"{{{{{name}}}}}" for name in _USERS_PARTS)
            cause = f"there is no placeholder {found[0]}; they are {known}"
            raise InputError(cause, path, _line_of(found))
    system, *users = _USER_LINE.split(_SYSTEM_LINE.sub("", text))
    if len(users) > 1 or any(map(_OTHER_ROLE.search, (system, *users))):
        cause = "a prompt is one system message and then one [user]; --shots adds worked examples"
        raise InputError(cause, path)
    if doubled := re.search(r'\{\{\s*"', text):
        cause = "braces are sent as they stand, so write JSON with single ones"
        raise InputError(cause, path, _line_of(doubled))
    if not users and _task_parts(system):
        system, users = "", [system]
    if misplaced := _task_parts(system):
        raise InputError(f"{{{{{misplaced[0]}}}}} must stand below the line [user]", path)
    for user in users:
        if lacking := [name for name in _TASK_PARTS if name not in _task_parts(user)]:
            listed = " and ".join(f"{{{{{name}}}}}" for name in lacking)
            raise InputError(f"the user message lacks {listed}, which the answer rests on", path)
    asks = [key for key in (RATIONALE, CONFIDENCE) if re.search(f"[\"']{key}[\"']", text)]
    return Template(system.strip(), users[0].strip() if users else _OUR_QUESTION, asks)


def _read_text(path: Path) -> str:
    text = ""
    for piece in read_pieces(path):
        if len(text := text + piece) >= _LONGEST_FILE:
            break
    if bad := re.search("\0", text):
        raise InputError("not UTF-8 text; save the prompt as plain UTF-8", path, _line_of(bad))
    if len(text) >= _LONGEST_FILE:
        raise InputError(f"a prompt may have up to {_LONGEST_FILE:,} characters", path)
    if not text.strip():
        raise InputError("the prompt is empty", path)
    return text


def _name(placeholder: re.Match[str]) -> str:
    name = (placeholder[1] or placeholder[2]).lower()
    return "statement" if name == "statements" else name


def _task_parts(text: str) -> list[str]:
    return [name for name in map(_name, _PLACEHOLDER.finditer(text)) if name in _TASK_PARTS]


def _line_of(found: re.Match[str]) -> int:
    return found.string.count("\n", 0, found.start()) + 1
