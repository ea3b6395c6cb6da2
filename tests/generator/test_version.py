"""A seed, a recipe and a generator version fix the bytes of every task."""

import hashlib
import json
import tomllib

from reconbench.generator import GENERATOR_VERSION, draw_task, load_recipe
from reconbench.generator.pairs import tasks
from reconbench.resources import SEEDS
from tests.generator.corpus import corpus

# By the version: a hash of seed 7's test split, and one of the files that tasks draw on.
PINS = {2: ("1771a1f62ddbb696", "f9ff5110ce01be26")}
RAISE_IT = (
    "Pair tasks have changed. If that is meant, raise GENERATOR_VERSION in "
    "generator/pairs/tasks.py, pin the new version here, and say so in CHANGELOG.md."
)


def sha256(content):
    return hashlib.sha256(json.dumps(content, default=str).encode()).hexdigest()[:16]


def test_a_version_keeps_its_tasks():
    assert sha256(corpus()) == PINS[GENERATOR_VERSION][0], RAISE_IT


def test_a_version_keeps_what_it_draws_on():
    """A sample of tasks would miss a change to one name in 73,000, or to one holiday."""
    frozen = [*sorted((SEEDS / "names").iterdir()), SEEDS / "calendars.json"]
    tables = [
        *sorted((SEEDS / "business").iterdir()),
        SEEDS / "currencies.toml",
        SEEDS / "trades.toml",
    ]
    content = [json.loads(path.read_bytes()) for path in frozen]
    content += [tomllib.loads(path.read_text("utf-8")) for path in tables]
    assert sha256(content) == PINS[GENERATOR_VERSION][1], RAISE_IT


def test_tasks_drawn_together_are_those_drawn_alone():
    alone = [draw_task(7, load_recipe(), "contrast", index) for index in range(5, 25)]
    assert tasks.draw_tasks(7, load_recipe(), "contrast", range(5, 25)) == alone


def test_another_version_shares_no_id_and_no_task(monkeypatch):
    before = draw_task(7, load_recipe(), "test", 0)
    monkeypatch.setattr(tasks, "GENERATOR_VERSION", GENERATOR_VERSION + 1)
    after = draw_task(7, load_recipe(), "test", 0)
    assert before["id"] != after["id"]
    assert before["ledger"] != after["ledger"]
