"""The desk: the tools through which an agent reconciles a period. docs/agents.md describes it.

TRL takes every public method of `Desk` for a tool, so it must have no others. A run records the
hash of the tools' docstrings, which the model reads.
"""

import inspect
from collections.abc import Callable, Collection, Mapping
from copy import deepcopy
from functools import partial, wraps
from typing import Any, ClassVar, Concatenate, ParamSpec

from reconbench.arguments import as_whole_number
from reconbench.errors import InputError
from reconbench.kinds.period.documents import Documents
from reconbench.prompts.episode import DeskType
from reconbench.prompts.replies import canonical
from reconbench.prompts.tools import BadCallError, checked_arguments, quoted, schema_of
from reconbench.task import FLAGS, REASONS

# Reading everything and placing each case takes fewer steps than there are items.
_STEPS_PER_ITEM = 3
_SPARE_STEPS = 50

_TOOLS: dict[str, Callable[..., str]] = {}
Arguments = ParamSpec("Arguments")


def _tool(
    method: Callable[Concatenate["Desk", Arguments], str],
) -> Callable[Concatenate["Desk", Arguments], str]:
    """Register a tool. A direct call is then counted and checked as a model's is."""
    _TOOLS[method.__name__] = method
    _, *names = inspect.signature(method).parameters

    @wraps(method)
    def counted(desk: "Desk", /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> str:
        extra = {"one too many": args[-1]} if len(args) > len(names) else {}
        return desk(method.__name__, dict(zip(names, args, strict=False)) | kwargs | extra)

    return counted


class Desk:
    """One period, for an agent to read and reconcile through tools.

    `reset(**task)` starts on a task, and returns its opening words. Each other method is a tool: it
    takes a step and returns text, also for a bad call. `desk(name, arguments)` makes a call as a
    model wrote it, and `Desk.schemas` are the `tools` of a chat request. `answer` is what has been
    placed so far, in the form that `score` takes. The desk is `closed` after `finish` or
    `max_steps` steps, by default 50 and three for each row and line.
    """

    schemas: ClassVar[list[dict[str, Any]]]

    def __init__(self, *, max_steps: int | None = None) -> None:
        self._max_steps = None if max_steps is None else as_whole_number("max_steps", max_steps, 1)
        self._period: Documents | None = None
        # From each id to its group or open item. A group's ids share one.
        self._placed: dict[str, dict[str, Any]] = {}
        self.steps = 0
        self.finished = False

    def reset(self, **task: Any) -> str:
        """Start on a period. Only its `fields`, `statements` and `policy` are read."""
        if "label" in task or "statement" in task:
            raise InputError("the desk is for period tasks, and this is a pair task")
        documents = self._period = Documents(task)
        self._placed, self.steps, self.finished = {}, 0, False
        history = (
            f'The side "settled" has {len(documents.settled)} groups that were closed before. '
            if documents.settled
            else ""
        )
        return (
            f"Policy: {documents.policy}\n{documents.account} "
            f"The ledger has {len(documents.rows)} rows, and the bank reports "
            f"{len(documents.lines)} lines in {len(documents.messages)} messages. {history}"
            f"Each call is a step, and you have {self.max_steps}."
        )

    @property
    def max_steps(self) -> int:
        return self._max_steps or _SPARE_STEPS + _STEPS_PER_ITEM * len(self._period or ())

    @property
    def closed(self) -> bool:
        """Whether the agent has finished, or is out of steps."""
        return self.finished or self.steps >= self.max_steps

    @property
    def answer(self) -> dict[str, list[dict[str, Any]]]:
        entries = deepcopy(list({id(entry): entry for entry in self._placed.values()}.values()))
        return {
            "groups": [entry for entry in entries if "id" not in entry],
            "open": [entry for entry in entries if "id" in entry],
        }

    def __call__(self, name: str, arguments: Mapping[str, Any] | str | None = None) -> str:
        documents = self._documents()
        if self.closed:
            return "Error: the desk is closed, and your answer stands. Make no more calls."
        self.steps += 1
        try:
            if not isinstance(name, str) or name not in _TOOLS:
                raise BadCallError(f"there is no tool {quoted(name)}. Call {', '.join(_TOOLS)}.")
            result = _TOOLS[name](self, **checked_arguments(_TOOLS[name], arguments))
        except BadCallError as error:
            result = f"Error: {error}"
        left = "the desk is closed" if self.closed else f"{self.max_steps - self.steps} steps left"
        return f"{result}\n[{len(self._placed)} of {len(documents)} items placed; {left}]"

    @_tool
    def list_items(self, side: str, start: int = 1, unplaced: bool = False) -> str:
        """List ledger rows or bank lines as CSV, a page at a time.

        Args:
            side: "ledger" or "bank".
            start: The position in the list to start at, from 1.
            unplaced: List only items that you have neither grouped nor left open.
        """
        return self._documents().page(side, partial(self._is_listed, unplaced), start)

    @_tool
    def search(
        self,
        side: str,
        text: str = "",
        min_amount: str = "",
        max_amount: str = "",
        from_date: str = "",
        to_date: str = "",
        start: int = 1,
        unplaced: bool = False,
    ) -> str:
        """List the ledger rows or bank lines that pass every filter given.

        Args:
            side: "ledger" or "bank".
            text: Part of any text of the item. Case, accents and separators are ignored.
            min_amount: The least amount as listed, without its sign, such as "120.50".
            max_amount: The greatest. Give both alike to find one amount.
            from_date: The first value date, such as "2025-06-01".
            to_date: The last value date.
            start: The position in the list to start at, from 1.
            unplaced: List only items that you have neither grouped nor left open.
        """
        fits = self._documents().matcher(text, (min_amount, max_amount), (from_date, to_date))
        return self._documents().page(
            side, lambda item: self._is_listed(unplaced, item) and fits(item), start
        )

    @_tool
    def read_message(
        self, number: int | None = None, line: str = "", start: int | None = None
    ) -> str:
        """Read one of the bank's messages as it was sent.

        Args:
            number: The message's number, from 1.
            line: Or the id of a bank line, to read the message around it.
            start: The character to start at, from 1.
        """
        return self._documents().message(number, line, start)

    @_tool
    def add_up(
        self,
        ledger: list[str] | None = None,
        bank: list[str] | None = None,
        amounts: list[str] | None = None,
    ) -> str:
        """Add amounts exactly, with their signs. Rows are converted at their fx_rate.

        Args:
            ledger: Ids of rows.
            bank: Ids of lines.
            amounts: Other numbers, such as "-15.00".
        """
        return self._documents().add_up(ledger or (), bank or (), amounts or ())

    @_tool
    def submit_group(self, ledger: list[str], bank: list[str], flags: list[str]) -> str:
        """Put rows and lines in one group. You are not told whether it is right.

        Args:
            ledger: Ids of its rows.
            bank: Ids of its lines.
            flags: Its flags, or [] if it has none.
        """
        self._documents().check_ids("ledger", ledger)
        self._documents().check_ids("bank", bank)
        # From edition 2 on, a row and its reversal are a group with no line.
        is_reversal = len(ledger) > 1 and self._documents().edition > 1
        if not (ledger and (bank or is_reversal)):
            raise BadCallError("a group needs a row and a line. Use leave_open for the unmatched.")
        # Flags are required: a group with no such key would dodge the cost of a missed flag.
        raised = list(dict.fromkeys(_one_of("flag", flag, FLAGS) for flag in flags))
        group = {"ledger": ledger, "bank": bank, "flags": raised}
        self._require_unplaced([*ledger, *bank])
        self._placed |= dict.fromkeys([*ledger, *bank], group)
        return "Submitted."

    @_tool
    def leave_open(self, ids: list[str], reason: str) -> str:
        """Leave rows or lines open, each with this reason.

        Args:
            ids: Their ids.
            reason: AMBIGUOUS, BANK_ONLY, MISSING_MESSAGE, OUTSTANDING or UNIDENTIFIED.
        """
        self._documents().check_ids(None, ids)
        if not ids:
            raise BadCallError("ids is empty.")
        reason = _one_of("reason", reason, REASONS)
        self._require_unplaced(ids)
        self._placed |= {id: {"id": id, "reason": reason} for id in ids}
        return "Left open."

    @_tool
    def withdraw(self, id: str) -> str:
        """Take back a group or an open item, to place its items anew.

        Args:
            id: The open item's id, or that of any item of the group.
        """
        self._documents().check_ids(None, [id])
        if id not in self._placed:
            raise BadCallError(f"{id} is not placed, so there is nothing to take back.")
        entry = self._placed[id]
        freed = [id] if "id" in entry else [*entry["ledger"], *entry["bank"]]
        for one in freed:
            del self._placed[one]
        return f"Withdrawn: {', '.join(freed[:50])}{' and more' if len(freed) > 50 else ''}."

    @_tool
    def finish(self) -> str:
        """Hand in the answer and close the desk. What is not placed goes to a person."""
        self.finished = True
        return "Finished."

    def _documents(self) -> Documents:
        if self._period is None:
            raise InputError("the desk is empty: call reset(**task) first")
        return self._period

    def _is_listed(self, unplaced: bool, item: Mapping[str, Any]) -> bool:
        return not (unplaced and item["id"] in self._placed)

    def _require_unplaced(self, ids: list[str]) -> None:
        for id in ids:
            if entry := self._placed.get(id):
                where = f"open as {entry['reason']}" if "id" in entry else "in a group"
                raise BadCallError(f"{id} is already {where}. Withdraw it first; nothing changed.")


Desk.schemas = [{"type": "function", "function": schema_of(method)} for method in _TOOLS.values()]

DESK_TYPE = DeskType(
    Desk,
    version=1,
    columns=("fields", "statements", "policy"),
    nudge="Only tool calls count. Place items with submit_group and leave_open, or call finish.",
    dropped_note="\nYour oldest turns are no longer shown. What you placed stands; see `unplaced`.",
)


def _one_of(what: str, word: str, known: Collection[str]) -> str:
    if canonical(word) not in known:
        # Alphabetical, since a prompt may withhold the order of precedence.
        listed = ", ".join(sorted(known))
        raise BadCallError(f"there is no {what} {quoted(word)}. Choose from {listed}.")
    return canonical(word)
