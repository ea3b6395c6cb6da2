"""Check a JSON file against the schema that we ship for it."""

import json
import reprlib
from functools import cache
from typing import Any

from reconbench.errors import InputError
from reconbench.resources import SCHEMAS
from reconbench.storage.jsonl import StrPath

_TYPE_NAMES = {
    "array": "a list",
    "boolean": "true or false",
    "integer": "a whole number",
    "number": "a number",
    "object": "an object",
    "string": "text",
}


@cache
def _validator(name: str) -> Any:
    from jsonschema import Draft202012Validator, validators

    # JSON Schema takes 3.0 for a whole number, and `range` does not.
    types = Draft202012Validator.TYPE_CHECKER.redefine("integer", lambda _, n: type(n) is int)
    strict = validators.extend(Draft202012Validator, type_checker=types)  # type: ignore[no-untyped-call]
    return strict(json.loads((SCHEMAS / f"{name}.schema.json").read_bytes()))


def check_against(schema: str, value: Any, path: StrPath | None) -> None:
    """Raise InputError for the first key that schemas/<schema>.schema.json does not allow."""
    for error in _validator(schema).iter_errors(value):
        place = "".join(f"[{at}]" if isinstance(at, int) else f".{at}" for at in error.path)
        shown = reprlib.repr(error.instance)
        if error.validator == "required":
            key = next(key for key in error.validator_value if key not in error.instance)
            cause = f"not a reconbench {schema}: `{f'{place}.{key}'[1:]}` is missing"
        else:
            cause = f"`{place[1:]}` must be {_wanted(error)}, not {shown}"
        raise InputError(cause, path)


def _wanted(error: Any) -> str:
    rule = error.validator_value
    if error.validator == "type":
        types = [rule] if isinstance(rule, str) else rule
        return " or ".join(_TYPE_NAMES[name] for name in types if name != "null")
    if error.validator == "minimum":
        return f"{rule} or more"
    if error.validator == "enum":
        return f"one of {', '.join(str(one) for one in rule if one is not None)}"
    return f"such as {error.schema['examples'][0]}"
