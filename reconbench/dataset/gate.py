"""The gate: a drawn task counts only when the verifier, from its text alone, agrees with it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, cast

from reconbench.errors import InputError, ReconbenchError
from reconbench.generator import Recipe, draw_task
from reconbench.task import Task
from reconbench.verifier import judge, read_fields, signature

# Disagreement is rare by design, so this many in a row is a bug and not bad luck.
MAX_ATTEMPTS = 20


class GateError(ReconbenchError):
    """The generator and the verifier disagree on every draw of a task."""


def redraw_limit(tasks: int) -> int:
    """0.1% of the tasks. One redraw is always allowed, as it says nothing of a rate."""
    return max(1, tasks // 1000)


def _objection(draft: dict[str, Any]) -> str | None:
    """Why the verifier rejects a draft. If it does not, the draft gains its derived columns."""
    try:
        fields = read_fields(draft["ledger"], draft["statement"])
    except InputError as error:
        return f"the verifier can't read it: {error}"
    verdict = judge(fields, draft["policy"])
    if verdict.label != draft["label"] or list(verdict.fired) != draft["faults"]:
        return (
            f"the generator says {draft['label']} {draft['faults']}, "
            f"the verifier {verdict.label} {list(verdict.fired)}"
        )
    draft["fields"] = fields
    draft["signature"] = signature(fields)
    return None


@dataclass(frozen=True)
class Source:
    """One split of one seed and recipe: a task for every index from 0 up."""

    seed: int
    recipe: Recipe
    split: str

    @property
    def group_size(self) -> int:
        """Twins pass the gate together, or are redrawn together."""
        return 2 if self.split == "contrast" else 1

    def task(self, index: int) -> Task:
        place = index % self.group_size
        return self._group(index - place)[0][place]

    def groups(self, start: int, stop: int) -> Iterator[tuple[list[Task], int]]:
        """Yield (a task or a pair of twins, its redraws), from the start of a group."""
        return map(self._group, range(start, stop, self.group_size))

    def _group(self, first: int) -> tuple[list[Task], int]:
        for attempt in range(MAX_ATTEMPTS):
            drafts = [
                draw_task(self.seed, self.recipe, self.split, index, attempt)
                for index in range(first, first + self.group_size)
            ]
            objection = next(filter(None, map(_objection, drafts)), None)
            if objection is None:
                return cast(list[Task], drafts), attempt
        raise GateError(
            f"task {first} of {self.split}, seed {self.seed}, failed the gate {MAX_ATTEMPTS} "
            f"times; the last time, {objection}. This is a bug in reconbench"
        )
