"""Makes a tool of a method: a schema from its signature and docstring, and checks on its calls."""

import inspect
import json
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from types import NoneType
from typing import Any, get_args, get_type_hints

_SCHEMAS: dict[Any, dict[str, Any]] = {
    str: {"type": "string"},
    int: {"type": "integer"},
    bool: {"type": "boolean"},
    list[str]: {"type": "array", "items": {"type": "string"}},
}
_IN_WORDS = {
    "string": "text",
    "integer": "a whole number",
    "boolean": "true or false",
    "array": 'a list of texts, such as ["A", "B"]',
}


class BadCallError(Exception):
    """What the model did wrong, in words that it can act on."""


@cache
def schema_of(method: Callable[..., str]) -> dict[str, Any]:
    """Return OpenAI's `function` for a method. Its docstring has Google's form, as for TRL."""
    summary, _, listed = inspect.cleandoc(method.__doc__ or "").partition("Args:")
    described = dict(re.findall(r"^ +(\w+): (.+)", listed, re.M))
    hints = get_type_hints(method)
    _, *parameters = inspect.signature(method).parameters.values()
    properties = {
        one.name: {**_SCHEMAS[_without_none(hints[one.name])], "description": described[one.name]}
        for one in parameters
    }
    required = [one.name for one in parameters if one.default is one.empty]
    return {
        "name": method.__name__,
        "description": " ".join(summary.split()),
        "parameters": {"type": "object", "properties": properties, "required": required},
    }


def _without_none(hint: Any) -> Any:
    return get_args(hint)[0] if NoneType in get_args(hint) else hint


def checked_arguments(method: Callable[..., str], given: object) -> dict[str, Any]:
    """Check a call's arguments, which are a dict or a model's JSON. A null is left out."""
    name, schema = method.__name__, schema_of(method)["parameters"]
    known = schema["properties"]
    usage = f"{name} takes {', '.join(known) or 'no arguments'}"
    if isinstance(given, str):
        try:
            given = json.loads(given.strip() or "{}", parse_float=str)
        except (ValueError, RecursionError):
            raise BadCallError(f"the arguments are not valid JSON. {usage}.") from None
    if not isinstance(given, Mapping | None):
        raise BadCallError(f"the arguments must be a JSON object. {usage}.")
    arguments = {key: value for key, value in (given or {}).items() if value is not None}
    if unknown := [key for key in arguments if key not in known]:
        raise BadCallError(f"there is no argument {quoted(unknown[0])}. {usage}.")
    if missing := [key for key in schema["required"] if key not in arguments]:
        raise BadCallError(f"{name} needs {' and '.join(missing)}.")
    return {key: _converted(known[key]["type"], key, value) for key, value in arguments.items()}


def _converted(wanted: str, name: str, value: Any) -> Any:
    """Convert a value, and forgive what has one meaning, such as "2" for 2 or an id for a list."""
    word = str(value).strip().lower() if isinstance(value, str | bool) else None
    if wanted == "string" and (text := _text(value)) is not None:
        return text
    if wanted == "boolean" and word in ("true", "false"):
        return word == "true"
    if wanted == "integer" and (
        found := re.fullmatch(r"(-?[0-9]{1,12})(\.0)?", _text(value) or "")
    ):
        return int(found[1])
    if wanted == "array":
        if word and word.startswith("["):
            with suppress(ValueError, RecursionError):
                value = json.loads(value, parse_float=str)
        texts = [_text(one) for one in (value if isinstance(value, list | tuple) else [value])]
        if None not in texts:
            return [text for text in texts if text]
    raise BadCallError(f"{name} must be {_IN_WORDS[wanted]}, not {quoted(value)}.")


def _text(value: object) -> str | None:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    with suppress(ValueError):  # An integer of too many digits.
        return str(value).strip()
    return None


def quoted(value: object) -> str:
    """Return a value for an error message, however long or deeply nested it is."""
    try:
        return f"{value!r:.60}"
    except (ValueError, RecursionError):
        return "that"
