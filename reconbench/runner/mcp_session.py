"""A run in which an outside agent makes the calls: one period after another at one desk."""

import json
from collections.abc import Mapping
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
        self._task_id: str | None = None
        self._requests: list[Request] = []
        self._opening = ""

    def call(self, name: str, arguments: Mapping[str, Any] | None) -> str:
        """Make one tool call, record it, and return its result."""
        if name == _OPEN_PERIOD["name"]:
            return self._open_period()
        if self._task_id is None:
            return "Error: no period is open. Call open_period."
        written = json.dumps(arguments or {})
        result = self._desk(name, written)
        call = {"name": name, "arguments": written, "result": result}
        self._requests.append({"output": None, "tool_calls": [call]})
        self._journal.save_last_reply(self._task_id, self._requests)
        if not self._desk.closed:
            return result
        self._record_outcome()
        left = len(self._journal.ids) - len(self._journal.rows)
        return f"{result}\n{'Call open_period for the next.' if left else 'That was the last.'}"

    def leave(self) -> None:
        """Record unfinished work, which is scored as it stands and goes on at the next start."""
        if self._task_id is not None and self._requests:
            self._requests.append(_LEAVING)
            self._record_outcome()

    def _record_outcome(self) -> None:
        assert self._task_id is not None
        self._journal.finish(self._task_id, self._requests, desk_outcome(self._desk, LEFT))
        self._task_id = None

    def _open_period(self) -> str:
        while self._task_id is None:
            if (task := next(self._waiting, None)) is None:
                return "Every period is done."
            self._start_period(task)
        place = f"Period {len(self._journal.rows) + 1} of {len(self._journal.ids)}."
        taken = f" You have taken {self._desk.steps}, and what you placed stands."
        return f"{place}\n{self._opening}{taken if self._desk.steps else ''}"

    def _start_period(self, task: Any) -> None:
        """Put a period on the desk, and replay the calls that an earlier start recorded for it."""
        self._journal.reopen([task["id"]])
        said = "\n\n".join(message["content"] for message in self._prompt.messages(task))
        self._opening = said + self._desk.reset(**task)
        self._task_id, self._requests = task["id"], self._journal.replies(task["id"])
        for request in self._requests:
            for call in request.get("tool_calls") or ():
                self._desk(call["name"], call["arguments"])
        if self._desk.closed:  # A kill came between its last call and its row.
            self._record_outcome()


def _is_done(journal: Journal, task_id: str) -> bool:
    return task_id in journal.rows and journal.rows[task_id].get("ended") != LEFT
