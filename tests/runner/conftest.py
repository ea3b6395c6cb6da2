import json

import pytest

import reconbench
from reconbench.runner import endpoint


@pytest.fixture(scope="session")
def tasks():
    return list(reconbench.tasks(seed=7, split="test")[:24])


@pytest.fixture
def task_file(tmp_path, tasks):
    path = tmp_path / "tasks.jsonl"
    path.write_text("".join(json.dumps(task) + "\n" for task in tasks), encoding="utf-8")
    return path


@pytest.fixture
def out(tmp_path):
    return tmp_path / "run"


@pytest.fixture
def ask(task_file, out):
    """`reconbench.run` on the first three tasks, unless told otherwise."""

    def ask(server, **options):
        settings = {"model": "m", "base_url": server.url, "out": out, "limit": 3, **options}
        return reconbench.run(task_file, **settings)

    return ask


@pytest.fixture
def rows(out, tasks):
    """The run's predictions, in the tasks' order."""

    def rows():
        lines = (out / "predictions.jsonl").read_text(encoding="utf-8").splitlines()
        order = [task["id"] for task in tasks]
        return sorted(map(json.loads, lines), key=lambda row: order.index(row["id"]))

    return rows


@pytest.fixture(autouse=True)
def _short_backoff_and_no_key(monkeypatch):
    monkeypatch.setattr(endpoint, "_FIRST_WAIT_S", 0.001)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
