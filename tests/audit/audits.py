"""Audits whose baselines, probes and neighbours are worked out once for each dataset."""

import hashlib
import random
from dataclasses import replace
from functools import cache
from unittest import mock

from reconbench.audit.auditor import conclude, in_plan_order, study_dataset, with_systems
from reconbench.audit.checks import CHECKS
from reconbench.audit.fitted import fit
from reconbench.audit.preregistration import read_preregistration
from reconbench.audit.study import Study
from reconbench.audit.systems import System, graded, read_systems
from reconbench.scoring.inputs import read_task_set
from reconbench.scoring.predictions import Predictions
from reconbench.scoring.scorecard import scorecard
from tests.scoring.cases import write_run

SETTINGS = {
    "prompt": {"name": "default"},
    "view": "wire",
    "samples": 1,
    "temperature": 0,
    "max_tokens": 64,
}


@cache
def fitted_on(dataset):
    return fit(read_task_set(dataset))


@cache
def study_of(dataset):
    tasks = read_task_set(dataset)
    return study_dataset(tasks, tasks.grader.options(), fitted_on(dataset))


def study_for(dataset, runs=(), rows=None, plan=None):
    """`rows` replace the dataset's tasks."""
    study = study_of(dataset)
    if rows:
        study = study_dataset(read_task_set(rows), study.options, fitted_on(dataset))
    systems = in_plan_order(read_systems(runs, study.tasks, study.options), plan, study.tasks)
    return with_systems(study, systems, plan)


def audit(dataset, runs=(), rows=None, plan=None):
    return conclude(study_for(dataset, runs, rows, plan), plan)


def findings_of(name, tasks, runs, varies=()):
    """The findings of a check that needs no baseline but silence, with nothing fitted."""
    tasks = read_task_set(tasks)
    options, silence = tasks.grader.options(), tasks.grader.silence
    quiet = graded(Predictions(silence, {}), tasks.rows, tasks, options)
    baselines = {silence: System(silence, [quiet], is_baseline=True)}
    systems = read_systems(runs, tasks, options)
    study = Study(tasks.kind.audit, tasks, options, baselines, {}, (), (), {}, varies=varies)
    return CHECKS[name].findings(replace(study, systems=systems, references=systems[1:]))


def check(result, name):
    return next(one for one in result["checks"] if one["name"] == name)


def answering(tasks, answer):
    return [{"id": task["id"], "label": answer(at, task)} for at, task in enumerate(tasks)]


def escalating(tasks, share, seed=None):
    """Right on all but a share of the tasks, so that its skill is 1 - share."""
    order = list(range(len(tasks)))
    if seed is not None:
        random.Random(seed).shuffle(order)
    unsure = {at for place, at in enumerate(order) if place < round(share * len(tasks), 6)}
    return answering(tasks, lambda at, task: "ESCALATE" if at in unsure else task["label"])


class Lab:
    """Writes the runs and the plan of one row of a table of verdicts."""

    def __init__(self, dataset, folder):
        self.dataset, self.folder, self.study = dataset, folder, study_of(dataset)
        self.tasks, self.runs, self.plan = self.study.tasks.rows, [], None

    def register(self, metric="skill", margin=0.0, **top):
        lines = [f"{key} = {value!r}" for key, value in top.items()]
        text = "\n".join(
            [
                f'date = 2025-11-03\ntest_sha256 = "{self.study.tasks.sha256}"',
                *lines,
                f'[primary]\nmetric = "{metric}"\nmin_margin = {margin}',
                '[conclusions]\nif_met = "It helps."\nif_not_met = "It does not."',
            ]
        )
        (self.folder / "plan.toml").write_bytes(text.encode())
        self.plan = read_preregistration(self.folder / "plan.toml", self.study.tasks.grader)
        assert self.plan.sha256 == hashlib.sha256(text.encode()).hexdigest()
        return self

    def run(self, name, rows, *, on=None, bare=False, **record):
        """`on` are the tasks of a subset. A `bare` run states no settings."""
        if on is not None:
            record["ids"] = [task["id"] for task in on]
            rows = [row for row in rows if row["id"] in record["ids"]]
        if self.plan:
            record.setdefault("preregistration_sha256", self.plan.sha256)
        settings = {} if bare else SETTINGS
        self.runs.append(write_run(self.folder / name, rows, **settings | record))
        return self

    def seeds(self, group, each):
        for seed, rows in enumerate(each, 1):
            self.run(f"{group}-{seed}", rows, group=group, train_seed=seed)
        return self

    def baseline(self, name):
        key = self.study.tasks.grader.answer_key
        rows = self.study.baselines[name].runs[0].predictions.rows
        return [{"id": task_id, key: row.answer} for task_id, row in rows.items()]

    def right_by(self, name):
        right = self.study.baselines[name].runs[0].outcomes.right
        return [task for task, is_right in zip(self.tasks, right, strict=True) if is_right]

    def sample(self, n, tasks=None):
        return random.Random(5).sample(list(tasks or self.tasks), n)

    def assert_verdicts(self, overall, expected):
        """A check that `expected` does not name must neither fail nor warn. A name may have
        several verdicts that would do."""
        # No check reads a run's slices, and they are most of the work.
        with mock.patch(
            "reconbench.audit.auditor.scorecard", lambda *given: scorecard(*given[:3], None, ())
        ):
            result = audit(self.dataset, self.runs, plan=self.plan)
        found = {one["name"]: one["verdict"] for one in result["checks"]}
        wanted = dict.fromkeys(found, "pass|not measured") | expected
        if self.plan:
            found["plan"] = result["preregistration"]["outcome"]
        told = [one["sentence"] for one in result["checks"]]
        assert found.keys() == wanted.keys()
        assert {k: v for k, v in found.items() if v not in wanted[k].split("|")} == {}, told
        assert result["verdict"] in overall.split("|"), told
        assert result["passed"] == (result["verdict"] != "fail")
        for one in result["checks"]:
            assert bool(one["advice"]) or one["verdict"] not in ("fail", "warn")
