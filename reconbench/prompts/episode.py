"""An agent's conversation at a desk: the same under `run --tools`, its resume, and Inspect.

A desk is a set of tools through which an agent reads one task and enters its answer.
"""

import hashlib
import json
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

from reconbench.arguments import as_whole_number

# The ways in which work at a desk can end without the agent's having ended it.
NO_REPLY, REFUSED, LEFT = INTERRUPTED = ("no reply", "refused", "left")
OUT_OF_STEPS = "out of steps"
# A run records under this name a call that the server could not parse, with the server's words.
REJECTED_CALL = "(rejected by the server)"

# In characters: about 100,000 tokens of a period's tables.
_DEFAULT_HISTORY = 200_000
_SHORTEST_HISTORY = 1000
_MOST_SILENT_TURNS = 3

Message = dict[str, Any]


class Desk(Protocol):
    """What a conversation needs of a kind's desk. `reconbench.Desk` documents each member."""

    schemas: ClassVar[list[dict[str, Any]]]
    steps: int
    finished: bool

    def __init__(self, *, max_steps: int | None = None) -> None: ...

    def reset(self, **task: Any) -> str: ...

    def __call__(self, name: str, arguments: Mapping[str, Any] | str | None = None) -> str: ...

    @property
    def closed(self) -> bool: ...

    @property
    def answer(self) -> Mapping[str, list[Any]]: ...


@dataclass(frozen=True)
class DeskType:
    """A kind's desk: its class, the columns that it reads, and what an agent is told at it.

    `version` must rise when a tool behaves differently, since a run's hash covers only the tools'
    descriptions. `nudge` answers a turn with no call, and `dropped_note` joins the opening once
    old turns are no longer shown.
    """

    desk_class: type[Desk]
    version: int
    columns: Sequence[str]
    nudge: str
    dropped_note: str


@dataclass(frozen=True)
class DeskSettings:
    """A kind's desk, with the limits of one run."""

    type: DeskType
    max_steps: int | None
    max_history: int

    @property
    def functions(self) -> list[dict[str, Any]]:
        """Each tool's `name`, `description` and `parameters`."""
        return [schema["function"] for schema in self.type.desk_class.schemas]

    def new_desk(self) -> Desk:
        return self.type.desk_class(max_steps=self.max_steps)

    def record(self) -> dict[str, Any]:
        """Return the `tools` of a run's record."""
        return {
            "version": self.type.version,
            "sha256": hashlib.sha256(json.dumps(self.functions).encode("ascii")).hexdigest(),
            "max_steps": self.max_steps,
            "max_history": self.max_history,
        }


def desk_settings(desk: DeskType, max_steps: int | None, max_history: int | None) -> DeskSettings:
    """Check a user's limits. None stands for the default."""
    history = _DEFAULT_HISTORY if max_history is None else max_history
    return DeskSettings(
        desk,
        None if max_steps is None else as_whole_number("max_steps", max_steps, 1),
        as_whole_number("max_history", history, _SHORTEST_HISTORY),
    )


def desk_outcome(desk: Desk, otherwise: str) -> dict[str, Any]:
    """Return a prediction's `answer`, `steps` and `ended`, which is `otherwise` at an open desk."""
    answer = desk.answer
    return {
        # An agent that did nothing gave no answer.
        "answer": answer if desk.finished or any(answer.values()) else None,
        "steps": desk.steps,
        "ended": "finished" if desk.finished else OUT_OF_STEPS if desk.closed else otherwise,
    }


class DeskEpisode:
    """The work on one task. `opening` is the prompt's messages and the desk's first words."""

    def __init__(
        self, task: Mapping[str, Any], opening: Sequence[Message], settings: DeskSettings
    ) -> None:
        self.settings, self.desk = settings, settings.new_desk()
        *system, user = opening
        self.opening = [*system, user | {"content": user["content"] + self.desk.reset(**task)}]
        self.interrupted: str | None = None
        self._turns: deque[tuple[list[Any], int]] = deque()
        self._size = 0
        self._has_dropped = False
        self._silent_turns = 0

    @property
    def is_over(self) -> bool:
        return self.desk.closed or self._silent_turns >= _MOST_SILENT_TURNS

    def answer_calls(self, calls: Sequence[tuple[str, Any]]) -> list[str]:
        """Make one turn's calls, each a name and its arguments, and return their results."""
        self._silent_turns = 0 if calls else self._silent_turns + 1
        return [self.desk(name, arguments) for name, arguments in calls]

    def reject_call(self, why: str) -> list[Message]:
        """Count a call that the server could not parse as a bad one, and return that turn.

        The turn is plain text, since the server would refuse a history with such a call in it.
        """
        self.answer_calls([(REJECTED_CALL, None)])
        told = f"Error: the server rejected your tool call, which cost a step. It said: {why}"
        return [
            {"role": "assistant", "content": "(a tool call)"},
            {"role": "user", "content": told},
        ]

    def remember(self, messages: list[Any], texts: Sequence[str]) -> None:
        """Keep a turn and its results, as the model's client takes them. `texts` give its size."""
        characters = sum(map(len, texts))
        self._turns.append((messages, characters))
        self._size += characters
        if self._size > self.settings.max_history:
            # Half goes at a time, so that a server's cache of the prefix serves for a while.
            while self._size > self.settings.max_history // 2 and len(self._turns) > 1:
                self._size -= self._turns.popleft()[1]
                self._has_dropped = True

    def visible_messages(self) -> tuple[list[Message], list[Any]]:
        """Return the opening, and the messages of the turns that the model still sees."""
        *system, user = self.opening
        if self._has_dropped:
            user = user | {"content": user["content"] + self.settings.type.dropped_note}
        return [*system, user], [message for turn, _ in self._turns for message in turn]

    def outcome(self) -> dict[str, Any]:
        return desk_outcome(self.desk, self.interrupted or "stopped calling")
