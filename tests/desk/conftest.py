import json

import pytest

import reconbench
from reconbench.runner import endpoint
from tests.desk.agent import at_a_plain_desk


@pytest.fixture(scope="session")
def tasks(periods):
    return reconbench.load(periods, "test")[:3]


@pytest.fixture(scope="session")
def plain(tasks):
    """The scripted agent's answer and steps on each task, with nothing between it and the desk."""
    desks = {task["id"]: at_a_plain_desk(task) for task in tasks}
    return {id: (desk.answer, desk.steps) for id, desk in desks.items()}


@pytest.fixture
def rows_of():
    def rows_of(run):
        lines = (run / "predictions.jsonl").read_text("utf-8").splitlines()
        return {row["id"]: row for row in map(json.loads, lines)}

    return rows_of


@pytest.fixture(autouse=True)
def _short_backoff(monkeypatch):
    monkeypatch.setattr(endpoint, "_FIRST_WAIT_S", 0.001)
