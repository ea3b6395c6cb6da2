"""A run in which an outside agent makes the calls: one period after another at one desk."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from reconbench.prompts.episode import LEFT, desk_outcome
from reconbench.runner.chat_api import BLANK, Request
from reconbench.runner.journal import Journal
from reconbench.runner.plan import RunPlan

_OPEN_PERIOD: dict[str, Any] = {
    "name": "open_period",
    "description": "Get the rules and the period to work on. Call it first, and after each finish.",
    "parameters": {"type": "object", "properties": {}, "required": []},
}
_LEAVING = BLANK | {"error": "the agent left before it called finish", "retryable": True}


class McpSession:
    """One client's calls. Only `open_period` moves on, so no late call hits the next period."""

    def __init__(self, plan: RunPlan, journal: Journal) -> None:
        assert plan.template.desk
        self._prompt, self._journal = plan.prompt, journal
        self._waiting = (task for task in plan.tasks() if not _is_done(journal, task["id"]))
        self._desk = plan.template.desk.new_desk()
        self.functions = [_OPEN_PERIOD, *plan.template.desk.functions]
        # The period that is on the desk or is to come next, and whether it is on the desk.
        self._task: Any = None
        self._is_open = False
        self._requests: list[Request] = []
        self._opening = ""

    def call(self, name: str, arguments: Mapping[str, Any] | None) -> str:
        """Make one tool call, record it, and return its result."""
        try:
            if name == _OPEN_PERIOD["name"]:
                return self._open_period()
            if not self._is_open:
                return "Error: no period is open. Call open_period."
            return self._call_desk(name, json.dumps(arguments or {}))
        except OSError as error:
            # The desk goes back to what is on disk, so that the work can go on or be resumed.
            if self._is_open:
                self._replay()
            return f"Error: the call could not be recorded, so make it again: {error}"

    def leave(self) -> None:
        """Record unfinished work, which is scored as it stands and goes on at the next start."""
        if self._is_open and self._requests:
            self._record_outcome([] if self._desk.closed else [_LEAVING])

    def _call_desk(self, name: str, written: str) -> str:
        # The desk is closed already if the last call was recorded, and the period's row was not.
        if not self._desk.closed:
            call = {"name": name, "arguments": written, "result": self._desk(name, written)}
            requests = [*self._requests, {"output": None, "tool_calls": [call]}]
            self._journal.save_last_reply(self._task["id"], requests)
            self._requests = requests
        result: str = self._requests[-1]["tool_calls"][0]["result"]
        if not self._desk.closed:
            return result
        self._record_outcome()
        left = len(self._journal.ids) - len(self._journal.rows)
        return f"{result}\n{'Call open_period for the next.' if left else 'That was the last.'}"

    def _record_outcome(self, more: Sequence[Request] = ()) -> None:
        outcome = desk_outcome(self._desk, LEFT)
        self._journal.finish(self._task["id"], [*self._requests, *more], outcome)
        self._task, self._is_open = None, False

    def _open_period(self) -> str:
        while not self._is_open or self._desk.closed:
            if self._is_open:  # A kill or a full disk came between its last call and its row.
                self._record_outcome()
            self._task = self._task or next(self._waiting, None)
            if self._task is None:
                return "Every period is done."
            self._journal.reopen([self._task["id"]])
            self._requests, self._is_open = self._journal.replies(self._task["id"]), True
            self._replay()
        place = f"Period {len(self._journal.rows) + 1} of {len(self._journal.ids)}."
        taken = f" You have taken {self._desk.steps}, and what you placed stands."
        return f"{place}\n{self._opening}{taken if self._desk.steps else ''}"

    def _replay(self) -> None:
        """Put the period on the desk, and make the calls that are recorded for it."""
        said = "\n\n".join(message["content"] for message in self._prompt.messages(self._task))
        self._opening = said + self._desk.reset(**self._task)
        for request in self._requests:
            for call in request.get("tool_calls") or ():
                self._desk(call["name"], call["arguments"])


def _is_done(journal: Journal, task_id: str) -> bool:
    return task_id in journal.rows and journal.rows[task_id].get("ended") != LEFT
