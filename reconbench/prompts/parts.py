"""What the prompts of every kind are made of, and the hash by which a run records one."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

from reconbench.errors import InputError

CONFIDENCE = "confidence"
RATIONALE = "rationale"
# In place of a view, where a model reads the task through tools.
DESK = "desk"


@dataclass(frozen=True)
class Prompt:
    """`system` gives the system message for a view. `asks` is what it wants beside the answer."""

    version: int
    system: Callable[[str], str]
    asks: tuple[str, ...] = ()


class TaskText(NamedTuple):
    """The parts of a task that a model sees, in one view."""

    policy: str
    ledger: str
    statement: str


def number(value: float) -> str:
    """A cost as a prompt states it."""
    return f"{value:.12g}"


def closed_object(**properties: Any) -> dict[str, Any]:
    """A JSON Schema as OpenAI's strict mode takes it: every key is required, and no other."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def chat(system: str, user: str) -> list[dict[str, str]]:
    turns = {"system": system, "user": user}
    return [{"role": role, "content": text} for role, text in turns.items() if text]


def chats_sha256(chats: Iterable[list[dict[str, str]]]) -> str:
    """Of specimen tasks as rendered, so that a change in the layout changes the hash too."""
    return hashlib.sha256(json.dumps(list(chats)).encode("ascii")).hexdigest()


@contextmanager
def naming(task: Mapping[str, Any], view: str) -> Iterator[None]:
    """A task that can't be shown is an InputError that names it."""
    try:
        yield
    except KeyError as error:
        raise InputError(f"task {task.get('id')} has no {error}") from error
    except (ArithmeticError, AttributeError, TypeError, ValueError) as error:
        raise InputError(f"task {task.get('id')} can't be shown as {view}: {error}") from error


def decoded(column: Any) -> Any:
    """Rows of a Hugging Face export hold objects as JSON text."""
    return json.loads(column) if isinstance(column, str) else column
