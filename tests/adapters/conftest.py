import tomllib

import pytest

import reconbench
from reconbench.resources import SEEDS
from tests.adapters import scripted

RECIPES = {
    "periods": {"kind": "period", "items": [20, 40]},
    "history": tomllib.loads((SEEDS / "history.toml").read_text("utf-8")) | {"items": [20, 40]},
}


class Months:
    """A dataset of three test periods, with what the scripted policy earns on each."""

    def __init__(self, folder):
        self.folder = folder
        self.tasks = reconbench.load(folder, "test")
        self.replies = scripted.replies(self.tasks)
        self.rewards = {
            task["id"]: reconbench.grade(task, self.replies[task["id"]]).reward
            for task in self.tasks
        }
        assert set(self.rewards.values()) - {0, 1}, "the policy must be partly right"

    def skill(self, predictions):
        result = reconbench.score(self.folder, predictions, baseline=None)
        return result["metrics"]["skill"]["value"]

    @property
    def policy_skill(self):
        return self.skill([{"id": one, "output": text} for one, text in self.replies.items()])


@pytest.fixture(scope="session")
def months_of(tmp_path_factory):
    made = {}

    def months_of(name):
        if name not in made:
            folder = tmp_path_factory.mktemp(name) / "data"
            sizes = {"train": 0, "validation": 0, "test": 3}
            reconbench.generate(folder, seed=7, recipe=RECIPES[name], sizes=sizes, jobs=1)
            made[name] = Months(folder)
        return made[name]

    return months_of


@pytest.fixture
def months(months_of):
    return months_of("periods")


@pytest.fixture(params=RECIPES)
def any_months(request, months_of):
    return months_of(request.param)
