"""The taskset `reconbench-verifiers`, for Prime Intellect's verifiers.

verifiers finds a taskset only as a top-level module, so the wheel holds this file under that name
too. The answer is graded outside the agent's container.
"""

from collections.abc import Iterator
from typing import Any

import verifiers.v1 as vf
from verifiers.v1.errors import SandboxError

from reconbench.integrations.harness import prepare
from reconbench.runner.workspace import IMAGE
from reconbench.scoring.rewards import grade, grading_row
from reconbench.storage.answer_file import ANSWER_FILE, LARGEST_ANSWER, answer_text

__all__ = ["PeriodTaskset"]


class PeriodConfig(vf.TasksetConfig):
    dataset: str | None = None
    """A dataset of periods. Without it, those of `dataset_seed` and `recipe` are generated."""
    dataset_seed: int | None = None
    recipe: str | None = None
    split: str = "test"
    prompt: str = "default"
    costs: dict[str, float] | None = None
    container: bool = True
    """False allows the subprocess runtime, in which the agent can reach all that you can."""


class PeriodData(vf.TaskData):
    files: dict[str, str]
    truth: dict[str, Any]


class PeriodTask(vf.Task[PeriodData]):
    async def setup(self, runtime: vf.Runtime) -> None:
        for name, text in self.data.files.items():
            await runtime.write(name, text.encode("utf-8"))

    @vf.reward(weight=1.0)
    async def skill(self, runtime: vf.Runtime) -> float:
        try:
            reply = answer_text(await runtime.read(ANSWER_FILE, max_bytes=LARGEST_ANSWER))
        except SandboxError:
            # A container that is gone raises here too, and must not pass for an agent's silence.
            if (await runtime.run(["true"], {})).exit_code:
                raise
            reply = None
        return grade(self.data.truth, reply, costs=self.data.truth["costs"]).reward


class PeriodTaskset(vf.Taskset[PeriodTask, PeriodConfig]):
    def load(self) -> Iterator[PeriodTask]:
        chosen = {"dataset", "dataset_seed", "recipe", "split", "prompt", "costs"}
        options = self.config.model_dump(include=chosen)
        run = prepare(**options, as_files=True, default_recipe="periods")
        box = {"image": IMAGE, "network_allow": []} if self.config.container else {}
        for task in run.tasks:
            text, files = run.workspace(task)
            truth = grading_row(run.kind, task, run.template.prompt.costs)
            data = PeriodData(id=task["id"], prompt=text, files=files, truth=truth, **box)
            yield PeriodTask(data, self.config.task)
