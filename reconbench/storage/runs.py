"""A run's folder: `run.json` and `predictions.jsonl`. docs/running.md describes both."""

import hashlib
import json
from collections.abc import Mapping
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any

from reconbench.arguments import as_path
from reconbench.errors import InputError
from reconbench.storage.credentials import without_credentials
from reconbench.storage.jsonl import StrPath, read_object
from reconbench.storage.schemas import check_against

RUN_FORMAT_VERSION = 1
RECORD = "run.json"
PREDICTIONS = "predictions.jsonl"

# The values of a record's `tool_access`, each with the words that head its runs in a leaderboard.
TOOL_ACCESS = {
    "none": "with no tools",
    "desk": "at the desk",
    "code": "with code",
    "program": "as an unattended program",
}

_WHOLE_NUMBERS = ("format_version", "samples", "max_tokens", "train_seed")


def read_record(folder: StrPath, *, verbatim: bool = False) -> dict[str, Any] | None:
    """Return the record in a run's folder, or None if there is none.

    Unless it is wanted `verbatim`, a key in it is hidden, since reports quote its settings.
    """
    if not (path := Path(folder) / RECORD).is_file():
        return None
    record = checked_record(read_object(path), path)
    return record if verbatim else without_credentials(record)


def checked_record(record: dict[str, Any], path: Path | None = None) -> dict[str, Any]:
    """Check a record against the schema. Any key may be absent or null, and others are kept."""
    version = record.get("format_version")
    if isinstance(version, int | float) and version > RUN_FORMAT_VERSION:
        raise InputError(
            f"the run has format version {version}, and this reconbench reads up to "
            f"{RUN_FORMAT_VERSION}: upgrade reconbench",
            path,
        )
    try:
        json.dumps(record, allow_nan=False)
    except (TypeError, ValueError):
        raise InputError("the record holds a value that JSON lacks, such as NaN", path) from None
    for key in _WHOLE_NUMBERS:
        # Tools that write tables turn 1 into 1.0.
        if type(record.get(key)) is float and record[key].is_integer():
            record[key] = int(record[key])
    check_against("run", record, path)
    for name, price in (record.get("prices") or {}).items():
        if name.endswith("_per_million") and price is not None and not is_price(price):
            raise InputError(f'prices.{name} must be a decimal such as "0.15", not {price!r}', path)
    return record


def is_made_here(record: Mapping[str, Any]) -> bool:
    """Say whether one of reconbench's own commands wrote a run, and so kept all of its replies."""
    versions = record.get("versions") or {}
    return "reconbench" in versions and ("openai" in versions or bool(record.get("channel")))


def tool_access(record: Mapping[str, Any]) -> str | None:
    """Return which tools a run's system had, as its record states or implies, or else None."""
    implied = "desk" if record.get("tools") else "none" if record.get("prompt") else None
    return record.get("tool_access") or implied


def preregistration_sha256(path: StrPath | None) -> str | None:
    if path is None:
        return None
    try:
        return hashlib.sha256(as_path("preregistration", path).read_bytes()).hexdigest()
    except OSError as error:
        raise InputError(f"can't be read: {error.strerror}", path) from None


def is_price(value: object) -> bool:
    try:
        price = Decimal(str(value))
    except InvalidOperation:
        return False
    return price.is_finite() and price >= 0 and abs(price.adjusted()) < 30
