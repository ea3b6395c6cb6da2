"""A conversation at the desk: the same under `run --tools`, its resume, and Inspect."""

import hashlib
import json
from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from reconbench.arguments import as_whole_number
from reconbench.kinds.period.desk import TOOLS, Desk
from reconbench.prompts.tools import schema_of

# Raise it when a tool behaves differently. The hash covers only what the model is told of them.
DESK_VERSION = 1
# In characters: about 100,000 tokens of such tables.
DEFAULT_HISTORY = 200_000
_SHORTEST_HISTORY = 1000
_SILENT_TURNS = 3

NUDGE = "Only tool calls count. Place items with submit_group and leave_open, or call finish."
_DROPPED = "\nYour oldest turns are no longer shown. What you placed stands; see `unplaced`."

Message = dict[str, Any]


class DeskLimits(NamedTuple):
    max_steps: int | None
    max_history: int


def desk_limits(max_steps: int | None, max_history: int | None) -> DeskLimits:
    history = DEFAULT_HISTORY if max_history is None else max_history
    return DeskLimits(
        None if max_steps is None else as_whole_number("max_steps", max_steps, 1),
        as_whole_number("max_history", history, _SHORTEST_HISTORY),
    )


def tool_schemas() -> list[dict[str, Any]]:
    """Each tool's `name`, `description` and `parameters`."""
    return [schema_of(method) for method in TOOLS.values()]


def desk_record(limits: DeskLimits) -> dict[str, Any]:
    sha256 = hashlib.sha256(json.dumps(tool_schemas()).encode("ascii")).hexdigest()
    return {"version": DESK_VERSION, "sha256": sha256, **limits._asdict()}


def outcome_of(desk: Desk, otherwise: str) -> dict[str, Any]:
    """A prediction's `answer`, `steps` and `ended`. An agent that did nothing gave no answer."""
    answer = desk.answer
    return {
        "answer": answer if desk.finished or any(answer.values()) else None,
        "steps": desk.steps,
        "ended": "finished" if desk.finished else "out of steps" if desk.closed else otherwise,
    }


class DeskEpisode:
    """`opening` is the prompt's messages, to whose last the desk's first words are added."""

    def __init__(
        self, task: Mapping[str, Any], opening: Sequence[Message], limits: DeskLimits
    ) -> None:
        self.desk = Desk(max_steps=limits.max_steps)
        *system, user = opening
        self.opening = [*system, user | {"content": user["content"] + self.desk.reset(**task)}]
        self.interrupted: str | None = None
        self._max_history = limits.max_history
        self._turns: deque[tuple[list[Any], int]] = deque()
        self._size = 0
        self._has_dropped = False
        self._silent_turns = 0

    @property
    def is_over(self) -> bool:
        return self.desk.closed or self._silent_turns >= _SILENT_TURNS

    def answer_calls(self, calls: Sequence[tuple[str, Any]]) -> list[str]:
        """The results of one turn's calls, each a name and its arguments."""
        self._silent_turns = 0 if calls else self._silent_turns + 1
        return [self.desk(name, arguments) for name, arguments in calls]

    def remember(self, messages: list[Any], texts: Sequence[str]) -> None:
        """One turn and its results, as the model's client takes them. `texts` give its size."""
        characters = sum(map(len, texts))
        self._turns.append((messages, characters))
        self._size += characters
        if self._size > self._max_history:
            # Half at a time, so that a server's cache of the prefix serves for a while.
            while self._size > self._max_history // 2 and len(self._turns) > 1:
                self._size -= self._turns.popleft()[1]
                self._has_dropped = True

    def shown(self) -> tuple[list[Message], list[Any]]:
        """The opening, and the messages of the turns that the model still sees."""
        *system, user = self.opening
        noted = user | {"content": user["content"] + _DROPPED} if self._has_dropped else user
        return [*system, noted], [message for turn, _ in self._turns for message in turn]

    def outcome(self) -> dict[str, Any]:
        return outcome_of(self.desk, self.interrupted or "stopped calling")
