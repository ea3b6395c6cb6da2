"""What asking a model, and reading its reply, need of a kind of task."""

import json
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from reconbench.errors import InputError
from reconbench.prompts.episode import DeskType
from reconbench.prompts.replies import answer_texts, is_cut_off
from reconbench.registry import Row

# What a prompt may ask for beside the answer.
CONFIDENCE = "confidence"
RATIONALE = "rationale"


class TaskText(NamedTuple):
    """The parts of a task that a model sees, in one view."""

    policy: str
    ledger: str
    statement: str


class ParsedReply(NamedTuple):
    """The `answer` in a reply's `output`, or None. It is `strict` if it is the JSON asked for."""

    answer: Any
    confidence: float | None
    strict: bool
    output: str | None


class Prompting(ABC):
    """A kind's `prompting` part."""

    # The folder of the prompts' texts, with one file for each version.
    texts: Path
    # Each view, with the columns that it reads. The first view is the default.
    views: Mapping[str, Sequence[str]]
    # Made-up tasks that a prompt is filled with for its hash, which so covers the layout too.
    specimens: Sequence[Row]
    default_costs: Mapping[str, float]
    # Worked examples come from this share of the candidates, the shortest.
    example_share = 1.0
    # The tools through which an agent can work on a task, if the kind has any.
    desk: DeskType | None = None

    @abstractmethod
    def task_text(self, task: Row, view: str) -> TaskText:
        """Return the question in one view. Nothing else of a task may reach a model."""

    @abstractmethod
    def answer_schema(self, asks: Collection[str]) -> dict[str, Any]:
        """Return the JSON Schema of a reply to a prompt that `asks` for these too."""

    @abstractmethod
    def right_reply(self, task: Any, asks: Collection[str] = ()) -> str:
        """Return the reply that a model is taught, in training data and worked examples."""

    @abstractmethod
    def parse_reply(self, output: str | None, cut_off: bool) -> ParsedReply:
        """Read one text. `cut_off` says that it hit the limit on tokens."""

    def edition(self, task: Row) -> str:
        """Name the edition of the rules that decides a task, where its kind has several."""
        return "1"

    def stated_costs(self, costs: Mapping[str, float]) -> Mapping[str, float]:
        """Return the numbers that a prompt's text can name as `{{cost.<name>}}`."""
        return costs

    def read_request(self, request: Row) -> ParsedReply:
        """Find the answer in a request's record: in a tool call, the output or the reasoning."""
        cut_off = is_cut_off(request)
        replies = (self.parse_reply(text, cut_off) for text in answer_texts(request))
        no_answer = ParsedReply(None, None, False, request.get("output"))
        return next((reply for reply in replies if reply.answer is not None), no_answer)

    def vote(self, requests: Sequence[Row]) -> ParsedReply:
        """Return the first reply with the commonest answer. A tie goes to the earliest.

        Of several requests, the winner's share is the confidence. A lone reply keeps its own.
        """
        replies = list(map(self.read_request, requests))
        answers = [reply.answer and json.dumps(reply.answer) for reply in replies]
        votes = Counter(answer for answer in answers if answer is not None)
        if not votes or len(replies) == 1:
            return replies[0]
        ((winner, count),) = votes.most_common(1)
        return replies[answers.index(winner)]._replace(confidence=count / len(replies))


def closed_object(**properties: Any) -> dict[str, Any]:
    """Return a JSON Schema as OpenAI's strict mode takes it: with all these keys, and no other."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


@contextmanager
def showing(task: Row, view: str) -> Iterator[None]:
    """Turn a failure to show a task into an InputError that names the task."""
    try:
        yield
    except KeyError as error:
        raise InputError(f"task {task.get('id')} has no {error}") from error
    except (ArithmeticError, AttributeError, TypeError, ValueError) as error:
        raise InputError(f"task {task.get('id')} can't be shown as {view}: {error}") from error


def decoded(column: Any) -> Any:
    """Return a column's object, which the rows of an export hold as JSON text."""
    return json.loads(column) if isinstance(column, str) else column
