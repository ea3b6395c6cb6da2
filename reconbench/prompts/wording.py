"""What a model is told, in one view: one of our prompts, or a user's file."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from reconbench.arguments import as_choice, as_path
from reconbench.errors import InputError
from reconbench.prompts.parts import CONFIDENCE, DESK, RATIONALE, chat, chats_sha256
from reconbench.prompts.prompt_files import filled, read_prompt_file
from reconbench.registry import Kind, Row
from reconbench.storage.jsonl import StrPath

Chat = list[dict[str, str]]


@dataclass(frozen=True)
class Wording:
    """`name` is the prompt's part of a record, less its hash. `template` is a user's own message.

    `asks` is what the prompt wants beside the answer, and `examples` are turns before the task.
    """

    kind: Kind
    view: str
    name: Mapping[str, Any]
    system: str
    asks: Sequence[str]
    template: str | None = None
    examples: Sequence[dict[str, str]] = ()

    @property
    def columns(self) -> Sequence[str]:
        """What it reads of a task."""
        return (
            self.kind.prompting.desk_columns
            if self.view == DESK
            else self.kind.prompting.views[self.view]
        )

    @property
    def example_columns(self) -> Sequence[str]:
        """What it reads of a worked example."""
        for_rationale = ["fields"] if RATIONALE in self.asks else []
        return (*self.columns, self.kind.answer_column, *for_rationale)

    def messages(self, task: Row) -> Chat:
        *system, user = chat(self.system, self._question(task))
        return [*system, *map(dict, self.examples), user]

    def record(self) -> dict[str, Any]:
        """The hash is of the wording and layout. Examples have their own."""
        chats = (chat(self.system, self._question(task)) for task in self.kind.prompting.specimens)
        return {**self.name, "sha256": chats_sha256(chats)}

    def with_examples(self, tasks: Sequence[Row]) -> "Wording":
        turns = []
        for task in tasks:
            turns.append({"role": "user", "content": self._question(task)})
            turns.append(
                {"role": "assistant", "content": self.kind.prompting.right_reply(task, self.asks)}
            )
        return replace(self, examples=turns)

    def _question(self, task: Row) -> str:
        if self.template is None:
            return self.kind.prompting.question(task, self.view)
        shown = self.kind.prompting.shown(task, self.view)._asdict()
        return filled(self.template, _our_texts(self.kind, self.view) | shown)


def wording_of(
    kind: Kind,
    view: str,
    prompt: StrPath,
    costs: Mapping[str, float] | None = None,
    *,
    at_desk: bool = False,
) -> Wording:
    """`prompt` is the name of one of ours, or else a file."""
    view = as_choice("view", view, kind.prompting.views)
    if at_desk:
        view = _desk_view(kind, view)
    is_ours = isinstance(prompt, str) and prompt in kind.prompting.prompts
    stated = kind.grader.options(costs).costs
    if costs and prompt != "costs":
        raise InputError("only the prompt `costs` states costs: choose it with --prompt costs")
    if not is_ours:
        return _from_file(kind, view, prompt)
    ours = kind.prompting.costs_prompt(stated) if costs else kind.prompting.prompts[str(prompt)]
    if view == DESK and ours.asks:
        raise InputError(f"the prompt {prompt} asks for a reply in JSON, which a desk doesn't take")
    name: dict[str, Any] = {"name": prompt, "version": ours.version}
    name |= {"costs": dict(stated)} if prompt == "costs" else {}
    return Wording(kind, view, name, ours.system(view), ours.asks)


def _desk_view(kind: Kind, view: str) -> str:
    if not kind.prompting.desk_columns:
        raise InputError(f"the desk is for period tasks, and these are {kind.name} tasks")
    if view != next(iter(kind.prompting.views)):
        raise InputError("a desk shows both the tables and the raw messages, so it takes no view")
    return DESK


def _from_file(kind: Kind, view: str, prompt: StrPath) -> Wording:
    path = as_path("prompt", prompt)
    if not os.path.lexists(path) or prompt == "":
        known = ", ".join(kind.prompting.prompts)
        raise InputError(f"prompt must be a file or one of {known}, not {os.fspath(prompt)!r:.200}")
    file = read_prompt_file(path)
    if view == DESK and file.user is not None:
        raise InputError("at a desk the tools show the task, so give a system message alone", path)
    own_words = f"{file.system} {file.user or ''}"
    asks = [key for key in (RATIONALE, CONFIDENCE) if re.search(f"[\"']{key}[\"']", own_words)]
    # The mark keeps a file that is called "default" from passing for ours.
    name = {"name": f"file:{path.name}", "version": None}
    return Wording(kind, view, name, filled(file.system, _our_texts(kind, view)), asks, file.user)


def _our_texts(kind: Kind, view: str) -> dict[str, str]:
    return {"rules": kind.prompting.rules(view), "answer_form": kind.prompting.answer_form(view)}
