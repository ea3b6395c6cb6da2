"""What asking a model, and reading its reply, need of a kind of task."""

import json
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from reconbench.prompts.parts import Prompt, TaskText, chat, chats_sha256
from reconbench.prompts.replies import answer_texts, is_cut_off, majority
from reconbench.registry import Row
from reconbench.scoring.grader import Grader
from reconbench.scoring.outcomes import Outcomes
from reconbench.scoring.predictions import Prediction, Predictions

if TYPE_CHECKING:
    pass


class Vote(NamedTuple):
    """The answer of one or more replies, or None. `strict`: it was just the JSON asked for."""

    answer: Any
    confidence: float | None
    strict: bool
    output: str | None


class Prompting(ABC):
    grader: Grader[Any]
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
