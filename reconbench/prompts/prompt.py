"""A prompt that is ready to turn tasks into chat messages, and the ways to find one."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from reconbench.arguments import as_choice, as_costs, as_flag, as_path
from reconbench.errors import InputError
from reconbench.prompts.prompting import RATIONALE, TaskText
from reconbench.prompts.templates import (
    Omission,
    PromptVersion,
    Template,
    fill_in_task,
    read_prompt_file,
    read_versions,
)
from reconbench.registry import Kind, Row, kind_of
from reconbench.storage.jsonl import StrPath
from reconbench.storage.rows import as_task, numbered_rows

Chat = list[dict[str, str]]

# It stands in place of a view where a model reads the task through tools.
DESK_VIEW = "desk"
_COSTS_PROMPT = "costs"


@dataclass(frozen=True)
class Prompt:
    """One of our prompts or a user's file, in one view.

    `version` is None for a user's file. `question` is the user message, with placeholders for the
    task. `asks` is what the prompt wants beside the answer, and `costs` are those that it states.
    `examples` are the turns that stand before the task. `editions` has the system and user messages
    for tasks under other editions of the rules, where they differ.
    """

    kind: Kind
    view: str
    name: str
    version: int | None
    system: str
    question: str
    asks: Sequence[str]
    costs: Mapping[str, float] | None = None
    states_rules: bool = True
    omissions: Sequence[Omission] = ()
    examples: Sequence[dict[str, str]] = ()
    editions: Mapping[str, tuple[str, str]] = field(default_factory=dict)

    @property
    def uses_desk(self) -> bool:
        return self.view == DESK_VIEW

    @property
    def columns(self) -> Sequence[str]:
        """The columns that it reads of a task."""
        prompting = self.kind.prompting
        if prompting.desk and self.uses_desk:
            return prompting.desk.columns
        return prompting.views[self.view]

    @property
    def example_columns(self) -> Sequence[str]:
        """The columns that it reads of a worked example."""
        for_rationale = ["fields"] if RATIONALE in self.asks else []
        return (*self.columns, self.kind.answer_column, *for_rationale)

    def task_text(self, task: Row) -> TaskText:
        return self.kind.prompting.task_text(task, self.view)

    def messages(self, task: Row) -> Chat:
        text, _ = self._texts(task)
        system = [{"role": "system", "content": text}] if text else []
        return [*system, *map(dict, self.examples), self._user_turn(task)]

    def record(self) -> dict[str, Any]:
        """Return its entry in the record of a run or export. Examples have a hash of their own."""
        bare = replace(self, examples=())
        # The specimens are of one edition, so they are also shown under the others' texts.
        texts = [(self.system, self.question), *self.editions.values()] if self.editions else []
        editions = [bare, *(replace(bare, system=s, question=q, editions={}) for s, q in texts)]
        specimens = self.kind.prompting.specimens
        sha256 = chats_sha256(one.messages(task) for one in editions for task in specimens)
        costs = {} if self.costs is None else {"costs": dict(self.costs)}
        return {"name": self.name, "version": self.version, **costs, "sha256": sha256}

    def with_examples(self, examples: Sequence[Row], asked: Iterable[Row]) -> "Prompt":
        """Return the prompt with these worked examples, of which none may be asked too."""
        # They are compared by content, since a copy may have another id.
        shown = set(map(self.task_text, examples))
        for task in asked:
            if self.task_text(task) in shown:
                raise InputError(
                    f"task {task.get('id')} would be shown with its answer, as an example: ask "
                    "another split, or take the examples from other tasks with --shots-from"
                )
        turns = []
        for task in examples:
            reply = self.kind.prompting.right_reply(task, self.asks)
            turns += [self._user_turn(task), {"role": "assistant", "content": reply}]
        return replace(self, examples=turns)

    def omitted_rules(self, class_name: str, tasks: Sequence[Row]) -> list[str]:
        """Return the rules that it leaves out, of those that bear on one class in these tasks."""
        if not self.states_rules:
            return [f"The prompt {self.name} states no rules."]
        return [
            omission.rule
            for omission in self.omissions
            if class_name in (omission.classes or [class_name])
            and any(map(omission.bears_on, tasks))
        ]

    def _texts(self, task: Row) -> tuple[str, str]:
        return self.editions.get(self.kind.prompting.edition(task), (self.system, self.question))

    def _user_turn(self, task: Row) -> dict[str, str]:
        _, question = self._texts(task)
        text = question if self.uses_desk else fill_in_task(question, self.task_text(task))
        return {"role": "user", "content": text}


def messages(
    task: Mapping[str, Any],
    *,
    view: str = "wire",
    prompt: StrPath = "default",
    costs: Mapping[str, float] | None = None,
    examples: Iterable[Mapping[str, Any]] = (),
    tools: bool = False,
) -> list[dict[str, str]]:
    """Return the chat messages that ask a model for a task's answer.

    `view` is "wire" (the messages as sent) or "fields" (what the readers extract from them).
    `prompt` is a name from docs/prompts.md, or a file of your own; "costs" states `costs`.
    `examples` are other tasks, to show with their answers first. With `tools`, the messages open
    the work at a `Desk`, and what its `reset` returns is to follow them.
    """
    if hasattr(task, "to_dict"):
        task = task.to_dict()  # A row of a pandas frame.
    if not isinstance(task, Mapping):
        raise InputError(f"task must be a dict of its columns, not {task!r:.60}")
    kind = kind_of(task)
    chosen = load_prompt(kind, view, prompt, costs, tools=as_flag("tools", tools))
    needed = chosen.example_columns
    solved = [as_task(row, required=needed, kind=kind) for _, row in numbered_rows(examples)]
    if solved and tools:
        raise InputError("examples are for one reply, and a desk takes none")
    return (chosen.with_examples(solved, [task]) if solved else chosen).messages(task)


def load_prompt(
    kind: Kind,
    view: str,
    source: StrPath,
    costs: Mapping[str, float] | None = None,
    *,
    tools: bool = False,
    recorded_sha256: str | None = None,
) -> Prompt:
    """Load one of our prompts by its name, such as "default" or "default@1", or else a file.

    It is in the latest version, unless an older one has `recorded_sha256`. So a run that goes on
    keeps the texts that it started with, also where a user's file includes our rules.
    """
    view = as_choice("view", view, kind.prompting.views)
    if tools:
        view = _desk_view(kind, view)
    stated = as_costs(kind.prompting.default_costs, costs)
    versions = [
        _our_prompt(kind, view, name, version, stated) for name, version in _named(kind, source)
    ] or _users_prompt(kind, view, source)
    latest = versions[0]
    if costs and latest.costs is None:
        raise InputError("only the prompt `costs` states costs: choose it with --prompt costs")
    if tools and latest.version and latest.asks:
        raise InputError(f"the prompt {source} asks for a reply in JSON, which a desk doesn't take")
    if recorded_sha256 is None:
        return latest
    return next((one for one in versions if one.record()["sha256"] == recorded_sha256), latest)


def recorded_prompt(kind: Kind, record: Mapping[str, Any]) -> Prompt | None:
    """Return the prompt that a run or export recorded, of any version, if it is one of ours.

    The hash decides, and tells the view too. A record with no hash is taken by its name and
    version, in the default view.
    """
    try:
        costs = as_costs(kind.prompting.default_costs, record.get("costs"))
    except InputError:
        return None
    for prompt in our_prompts(kind, costs):
        if record.get("sha256"):
            if prompt.record()["sha256"] == record["sha256"]:
                return prompt
        elif record.get("name") == prompt.name and record.get("version") in (None, prompt.version):
            return prompt
    return None


def our_prompts(kind: Kind, costs: Mapping[str, float]) -> Iterator[Prompt]:
    """Yield each prompt in each view that it can be used in, the latest version first."""
    for version in read_versions(kind.prompting.texts):
        for name, template in version.templates.items():
            desk = [DESK_VIEW] if kind.prompting.desk and not template.asks else []
            for view in (*kind.prompting.views, *desk):
                yield _our_prompt(kind, view, name, version, costs)


def chats_sha256(chats: Iterable[Chat]) -> str:
    return hashlib.sha256(json.dumps(list(chats)).encode("ascii")).hexdigest()


def _desk_view(kind: Kind, view: str) -> str:
    if kind.prompting.desk is None:
        raise InputError(f"the desk is for period tasks, and these are {kind.name} tasks")
    if view != next(iter(kind.prompting.views)):
        raise InputError("a desk shows both the tables and the raw messages, so it takes no view")
    return DESK_VIEW


def _named(kind: Kind, source: StrPath) -> list[tuple[str, PromptVersion]]:
    """Return the versions of our prompts that `source` names, the latest first."""
    return [
        (name, version)
        for version in read_versions(kind.prompting.texts)
        for name in version.templates
        if isinstance(source, str) and source in (name, f"{name}@{version.number}")
    ]


def _our_prompt(
    kind: Kind, view: str, name: str, version: PromptVersion, costs: Mapping[str, float]
) -> Prompt:
    template, stated = version.templates[name], kind.prompting.stated_costs(costs)
    values = {f"cost.{key}".lower(): f"{cost:.12g}" for key, cost in stated.items()}
    return replace(
        _expanded(kind, view, name, template, version, values),
        version=version.number,
        costs=costs if name == _COSTS_PROMPT else None,
        states_rules=template.states_rules,
        omissions=[
            one
            for one in version.omissions
            if name in (one.prompts or [name]) and view in (one.views or [view])
        ],
    )


def _users_prompt(kind: Kind, view: str, source: StrPath) -> list[Prompt]:
    """Return a user's file with our parts from each version, the latest first."""
    path, versions = as_path("prompt", source), read_versions(kind.prompting.texts)
    if not os.path.lexists(path) or source == "":
        names = ", ".join(dict.fromkeys(name for one in versions for name in one.templates))
        raise InputError(
            f"prompt must be a file or one of {names}, not {os.fspath(source)!r:.200}; an older "
            "version is named like default@1"
        )
    template = read_prompt_file(path)
    if view == DESK_VIEW and template.has_own_question:
        raise InputError("at a desk the tools show the task, so give a system message alone", path)
    # The prefix keeps a file that is called "default" from passing for ours.
    return [_expanded(kind, view, f"file:{path.name}", template, one, {}) for one in versions]


def _expanded(
    kind: Kind,
    view: str,
    name: str,
    template: Template,
    version: PromptVersion,
    values: Mapping[str, str],
) -> Prompt:
    def texts(parts: Mapping[str, str]) -> tuple[str, str]:
        given = {**parts, **values}
        return version.expand(template.system, view, given), version.expand(
            template.user, view, given
        )

    latest = texts({})
    every = {edition: texts(parts) for edition, parts in version.editions.items()}
    others = {edition: own for edition, own in every.items() if own != latest}
    return Prompt(kind, view, name, None, *latest, template.asks, editions=others)
