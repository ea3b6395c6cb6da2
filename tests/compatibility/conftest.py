import shutil

import pytest

from tests.compatibility import calls


@pytest.fixture(scope="session")
def _prepared(tmp_path_factory):
    calls.prepare(folder := tmp_path_factory.mktemp("released"))
    return folder


@pytest.fixture
def here(_prepared, tmp_path, monkeypatch):
    """The working folder is a copy of the files that the first release wrote."""
    shutil.copytree(_prepared, folder := tmp_path / "here")
    monkeypatch.chdir(folder)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    return folder
