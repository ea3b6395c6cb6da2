import shutil

import pytest

import reconbench
from reconbench.kinds.pair.making import MAKER
from tests.dataset.helpers import only


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """A dataset of seed 7 that must not be changed."""
    folder = tmp_path_factory.mktemp("tiny") / "dataset"
    reconbench.generate(folder, seed=7, sizes=only(train=10, test=30, contrast=10), jobs=1)
    return folder


@pytest.fixture
def copy(tiny, tmp_path):
    """The same, to be changed."""
    return shutil.copytree(tiny, tmp_path / "copy")


@pytest.fixture
def small_shards(monkeypatch):
    """Ten tasks to a shard, so that a test of many shards is quick."""
    monkeypatch.setattr(MAKER, "shard_size", lambda recipe: 10)
