import pytest

import reconbench


@pytest.fixture(scope="session")
def exported(dataset, tmp_path_factory):
    folder = tmp_path_factory.mktemp("export") / "hf"
    reconbench.export_dataset(dataset, folder, jobs=1)
    return folder


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """Too small to fit a baseline on, and so quick to export."""
    folder = tmp_path_factory.mktemp("tiny") / "dataset"
    sizes = {"train": 6, "validation": 2, "test": 4, "contrast": 0}
    reconbench.generate(seed=3, out=folder, sizes=sizes, jobs=1)
    return folder
