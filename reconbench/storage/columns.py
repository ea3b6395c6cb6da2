"""A column of a stored task, and the checks on a value that was read from a file.

schemas/ states the same. It is not applied here, since that costs more than verifying the task.
"""

import json
import re
import reprlib
from collections.abc import Callable, Sequence
from datetime import date
from typing import Any, Literal, NamedTuple

from reconbench.storage.jsonl import kind_of as json_type

Check = Callable[[Any], Any]

_DECIMAL = re.compile(r"[0-9]{1,30}(\.[0-9]{1,30})?")
_SURROGATE = re.compile("[\ud800-\udfff]")


class BadValueError(Exception):
    """Completes the sentence "the column ..."."""


def text(value: Any) -> str:
    if not isinstance(value, str):
        raise BadValueError(f"must be text, not {json_type(value)}")
    if not value.isascii() and _SURROGATE.search(value):
        raise BadValueError("holds half of a surrogate pair, which is not a character")
    return value


class Column(NamedTuple):
    """`stored_as` is its type in a table. `verified` stands in for `check` under `verify`."""

    name: str
    holds: str
    check: Check = text
    stored_as: Literal["text", "number", "json", "texts", "chat"] = "text"
    nullable: bool = False
    # A wrong answer is a finding there, and not bad input.
    verified: Check | None = None
    # It gives the answer away, or a part of it.
    answers: bool = False
    # Only some recipes give it.
    optional: bool = False


def _id(value: Any) -> str:
    if isinstance(value, str) and not value:
        raise BadValueError("is empty")
    return str(value) if type(value) is int else text(value)


def _difficulty(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 1:
        raise BadValueError(f"must be a number from 0 to 1, not {reprlib.repr(value)}")
    return float(value)


def one_of(choices: Sequence[str]) -> Check:
    def check(value: Any) -> str:
        if not isinstance(value, str) or value not in choices:
            shown = reprlib.repr(value)
            raise BadValueError(f"is {shown}, and must be one of {', '.join(choices)}")
        return str(value)

    return check


def list_of(check: Check) -> Check:
    def check_list(value: Any) -> list[Any]:
        # pandas hands over a list as an array.
        value = value.tolist() if hasattr(value, "tolist") else value
        if not isinstance(value, list):
            raise BadValueError(f"must be a list, not {json_type(value)}")
        return [check(item) for item in value]

    return check_list


def json_object(value: Any) -> dict[str, Any]:
    # An export keeps objects as JSON text.
    if isinstance(value, str):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            raise BadValueError("must be an object, or the JSON text of one") from None
    if not isinstance(value, dict):
        raise BadValueError(f"must be an object, not {json_type(value)}")
    return value


def is_decimal_text(value: Any) -> bool:
    return isinstance(value, str) and _DECIMAL.fullmatch(value) is not None


def is_day(value: Any) -> bool:
    try:
        return bool(date.fromisoformat(value).isoformat() == value)
    except (TypeError, ValueError):
        return False


def require(holder: dict[str, Any], key: str, fits: Callable[[Any], bool], wanted: str) -> None:
    if key not in holder:
        raise BadValueError(f"has no {key}")
    if not fits(holder[key]):
        raise BadValueError(f"has {key} {reprlib.repr(holder[key])}; it must be {wanted}")


def all_are(fits: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda values: isinstance(values, list) and all(map(fits, values))


def tolerances(value: Any) -> dict[str, Any]:
    """The part of a policy that every kind has."""
    policy = json_object(value)
    for key in ("amount_tolerance", "fx_tolerance"):
        require(policy, key, is_decimal_text, 'decimal text, such as "0.05"')
    return policy


ID = Column("id", "An opaque id, distinct across seeds and recipes", _id)
SPLIT = Column("split", "The task's split")
DIFFICULTY = Column("difficulty", "From 0 to 1", _difficulty, "number")
SIGNATURE = Column("signature", "SHA-256 of the sorted fields of both sides")
