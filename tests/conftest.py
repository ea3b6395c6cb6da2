import gc
import os
import shutil
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


def pytest_collection_finish():
    # The libraries under test hold millions of objects, which each full collection would visit.
    gc.freeze()
    gc.set_threshold(50_000, 20, 20)


def pytest_runtest_setup(item):
    if item.get_closest_marker("posix") and os.name != "posix":
        pytest.skip("needs POSIX")


@pytest.fixture(scope="session")
def shared():
    """Third-party schemas and bank files, which lie beside the checkout and are never committed."""
    if not (SHARED / "iso20022-xsd").is_dir():
        pytest.skip(f"no third-party test data at {SHARED}")
    return SHARED


@pytest.fixture(scope="session")
def dataset(tmp_path_factory):
    """A small generated dataset. Tests that change it work on a copy."""
    import reconbench

    folder = tmp_path_factory.mktemp("dataset") / "seed-7"
    sizes = {"train": 400, "validation": 40, "test": 200, "contrast": 100}
    reconbench.generate(folder, seed=7, sizes=sizes, jobs=1)
    return folder


@pytest.fixture(scope="session")
def periods(tmp_path_factory):
    """A small dataset of period tasks. Tests that change it work on a copy."""
    import reconbench

    folder = tmp_path_factory.mktemp("periods") / "seed-7"
    recipe = {"kind": "period", "items": [20, 60], "sizes": {"train": 4, "test": 12}}
    reconbench.generate(folder, seed=7, recipe=recipe, jobs=1)
    return folder


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("no chromium on PATH")
    from playwright.sync_api import sync_playwright

    flags = [
        *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
        *("--disable-background-networking", "--disable-component-update"),
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=flags)
