"""Where the bundled `seeds/` and `schemas/` folders are, in a wheel or in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_ROOT = _PACKAGE / "_data" if (_PACKAGE / "_data").is_dir() else _PACKAGE.parent

SEEDS = _ROOT / "seeds"
SCHEMAS = _ROOT / "schemas"

# Each is seeds/<name>.toml.
BUNDLED_RECIPES = ("default", "small", "hard", "realistic", "periods", "periods-large", "history")
