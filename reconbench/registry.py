"""What a kind of task is. The layers above ask it, and know no answer of any kind."""

import json
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from reconbench.errors import InputError
from reconbench.prompts.parts import Prompt, TaskText, chat, chats_sha256
from reconbench.prompts.replies import answer_texts, is_cut_off, majority
from reconbench.scoring.grader import Grader, Outcomes
from reconbench.scoring.predictions import Prediction, Predictions
from reconbench.storage.columns import Column

if TYPE_CHECKING:
    from reconbench.audit.study import AuditKind
    from reconbench.generator.recipe import Recipe
    from reconbench.generator.recipe_files import RecipeReader

Row = Mapping[str, Any]


class Objection(NamedTuple):
    """Why the verifier rejects a draw, and the parts to draw again: none, if that is no cure."""

    reason: str
    parts: Collection[str]


@dataclass(frozen=True)
class Validation:
    """How a task's messages are validated. `second_opinion` is "all", "sample" or "none"."""

    xsd_dir: Path | None
    second_opinion: str


class Twin(NamedTuple):
    """A task's twin, and its own count of faults. The two counts must add up to one."""

    id: str | None
    faults: int


class Vote(NamedTuple):
    """The answer of one or more replies, or None. `strict`: it was just the JSON asked for."""

    answer: Any
    confidence: float | None
    strict: bool
    output: str | None


@dataclass(frozen=True)
class CardText:
    """What a dataset card says of a kind. `tables` maps each heading to its usual rows."""

    summary: str
    task_category: str
    split_notes: Mapping[str, str]
    counting: str
    tables: Mapping[str, Sequence[str]]
    # The headings of those that count answers.
    answer_tables: Sequence[str]
    rules: str
    rule_table: Sequence[Sequence[object]]
    metrics: Sequence[str]
    skill: str
    similarity: str
    # From the count of each of the tables' rows, which is empty where answers are withheld.
    limits: Callable[[Counter[str]], Sequence[str]]


class Kind(ABC):
    name: str
    columns: Sequence[Column]
    # Any of them shows that a row is of this kind.
    telling_columns: Sequence[str]
    # The columns that state the task, and the one that answers it.
    question_columns: Sequence[str]
    answer_column: str
    generator_version: int
    # What one redraw draws again.
    redrawn_part: str
    # Drafting some tasks before any is verified keeps each half's code in the processor's cache.
    drafted_ahead = 1
    # Each view, with the columns that it reads. The first view is the default.
    views: Mapping[str, Sequence[str]]
    prompts: Mapping[str, Prompt]
    # Tasks that show a prompt's layout, for its hash.
    specimens: Sequence[Row]
    # The columns that a desk reads. Empty for a kind that has none.
    desk_columns: Sequence[str] = ()
    # Worked examples come from this share of the candidates, the shortest.
    example_share = 1.0
    # The figures that a harness reports.
    harness_metrics: Sequence[str]
    card: CardText
    grader: Grader[Any]

    @cached_property
    def column_names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    def is_whole(self, row: Row) -> bool:
        return all(column.name in row or column.optional for column in self.columns)

    def _load(self, module: str, name: str) -> Any:
        """Import one part of this kind, so that a command loads only the parts that it uses."""
        return getattr(import_module(f"reconbench.kinds.{self.name}.{module}"), name)

    @cached_property
    def audit(self) -> "AuditKind":
        return cast("AuditKind", self._load("audit.findings", "AUDIT"))

    def __reduce__(self) -> tuple[Any, ...]:
        return kind_named, (self.name,)

    # Drawing

    @abstractmethod
    def read_recipe(self, reader: "RecipeReader") -> "Recipe": ...

    @abstractmethod
    def shard_size(self, recipe: Any) -> int:
        """As many tasks as make about a second of work and some megabytes."""

    def drawn_together(self, split: str) -> int:
        """So many tasks in a row pass the gate together, or are redrawn together."""
        return 1

    @abstractmethod
    def draft(
        self, seed: int, recipe: Any, split: str, index: int, redraws: Mapping[str, int]
    ) -> Any:
        """What the generator makes. `redraws` counts the objections to each part so far."""

    @abstractmethod
    def admit(self, draft: Any) -> dict[str, Any] | Objection:
        """The whole row, if the verifier finds in its text what the generator meant."""

    @abstractmethod
    def redraw_excess(self, redraws: int, tasks: int, recipe: Row) -> str | None:
        """In words, if so many redraws mean a bug. `recipe` is as a manifest holds it."""

    # Verifying

    @abstractmethod
    def check(
        self, task: Any, tally: Counter[str], validation: Validation
    ) -> Iterable[tuple[str, str]]:
        """Yield (check, detail) for each way in which the text does not bear out the row.

        `tally` counts `agreed`, `messages_validated` and `second_opinions`.
        """

    @abstractmethod
    def classes(self, task: Any) -> Iterable[str]:
        """What the stored answer is counted as."""

    def twin(self, task: Any) -> Twin:
        return Twin(None, 0)

    @abstractmethod
    def explain(self, task: Any) -> dict[str, Any]:
        """The verifier's own answer, with its evidence."""

    # Asking and rewarding

    @abstractmethod
    def shown(self, task: Row, view: str) -> TaskText: ...

    @abstractmethod
    def question(self, task: Row, view: str) -> str:
        """The user message of our own prompts."""

    @abstractmethod
    def rules(self, view: str) -> str: ...

    @abstractmethod
    def answer_form(self, view: str) -> str: ...

    @abstractmethod
    def costs_prompt(self, costs: Mapping[str, float]) -> Prompt: ...

    @abstractmethod
    def answer_schema(self, asks: Collection[str]) -> dict[str, Any]: ...

    def messages(self, task: Row, view: str, prompt: str) -> list[dict[str, str]]:
        return chat(self.prompts[prompt].system(view), self.question(task, view))

    def prompt_record(self, view: str, prompt: str) -> dict[str, Any]:
        """The name, version and hash of one of our own prompts."""
        sha256 = chats_sha256(self.messages(task, view, prompt) for task in self.specimens)
        return {"name": prompt, "version": self.prompts[prompt].version, "sha256": sha256}

    @abstractmethod
    def parse_reply(self, output: str | None, cut_off: bool) -> Vote: ...

    def read_request(self, request: Row) -> Vote:
        """The answer in a request's record: in a tool call, the output or the reasoning."""
        cut_off = is_cut_off(request)
        read = (self.parse_reply(text, cut_off) for text in answer_texts(request))
        silence = Vote(None, None, False, request.get("output"))
        return next((vote for vote in read if vote.answer is not None), silence)

    def vote(self, requests: Sequence[Row]) -> Vote:
        """The commonest answer. With several requests, its share of them is the confidence."""
        read = list(map(self.read_request, requests))
        first, votes = majority([one.answer and json.dumps(one.answer) for one in read])
        is_shared = votes and len(read) > 1
        return read[first]._replace(confidence=votes / len(read)) if is_shared else read[first]

    def outcome(self, task: Row, answer: Any) -> Outcomes:
        """How one answer, as `vote` gives it, does on one task."""
        run = Predictions("reply", {"reply": self.prediction(answer)})
        tasks, options = [{**task, "id": "reply"}], self.grader.options()
        return cast(Outcomes, self.grader.outcomes(tasks, run, options))

    @abstractmethod
    def prediction(self, answer: Any) -> Prediction: ...

    @abstractmethod
    def right_reply(self, task: Any, asks: Collection[str] = ()) -> str:
        """What a model is taught to reply to a prompt that `asks` for these too."""

    @abstractmethod
    def target(self, task: Row) -> str:
        """All that grading needs of a task, as the one text that a harness keeps."""

    @abstractmethod
    def graded_columns(self, target: str) -> dict[str, Any]:
        """The columns that `target` was made from."""

    @abstractmethod
    def rewards(
        self, given: Sequence[Any], answers: Sequence[Any], mix: Mapping[str, float] | None
    ) -> list[float]:
        """One for each given answer, against the true one. `mix` is the caller's class mix."""

    @abstractmethod
    def skill_rewards(
        self,
        given: Sequence[Any],
        answers: Sequence[Any],
        costs: Mapping[str, float],
        mix: Mapping[str, float] | None,
        columns: Row,
    ) -> list[float]:
        """As `rewards`, such that their mean is the skill. `columns` are the dataset's others."""

    def reward_columns(self, tasks: Iterable[Any]) -> dict[str, Any]:
        """What `skill_rewards` wants to know of a whole training set, as columns for each row."""
        return {}

    # Exporting

    @abstractmethod
    def as_files(self, task: Any) -> dict[str, str]:
        """The question as the files that a bank and an accounting system would give, by name."""

    @abstractmethod
    def card_rows(self, task: Any) -> Iterable[tuple[str, str]]:
        """The (heading, row) of each table of the card in which the task counts."""


# The first is the kind of rows and recipes that name none.
KINDS = ("pair", "period")


def kind_named(name: object = None) -> Kind:
    if name is not None and (not isinstance(name, str) or name not in KINDS):
        raise InputError(f"there is no kind of task {name!r:.60}; the kinds are {', '.join(KINDS)}")
    return _load(name or KINDS[0])


@cache
def _load(name: str) -> Kind:
    # On first use, so that work on one kind does not wait for another's data.
    kind: Kind = import_module(f"reconbench.kinds.{name}").KIND
    return kind


def kind_of(row: Mapping[str, Any]) -> Kind:
    """A row's `kind`. Without one it is told by its columns, of which a user may keep a few."""
    named = row.get("kind")
    if isinstance(named, str) and named in KINDS:
        return _load(named)
    for name in KINDS:
        if any(column in row for column in _load(name).telling_columns):
            return _load(name)
    return kind_named(named)
