from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """Third-party schemas and bank files, which lie beside the checkout and are never committed."""
    if not (SHARED / "iso20022-xsd").is_dir():
        pytest.skip(f"no third-party test data at {SHARED}")
    return SHARED
