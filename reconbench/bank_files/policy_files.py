"""What the policies of `check` and `reconcile` share: strict JSON, and decimals that stay exact."""

import json
from decimal import Decimal, InvalidOperation
from typing import Any

from reconbench.errors import InputError
from reconbench.readers.money import is_decimal


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise InputError(f"the policy gives {key!r} twice")
        found[key] = value
    return found


def policy_json(text: str) -> Any:
    try:
        return json.loads(text, parse_float=str, parse_int=str, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise InputError(f"the policy is not JSON: {error.msg}", line=error.lineno) from None
    except RecursionError:
        raise InputError("the policy is nested too deeply") from None


def tolerance(key: str, value: Any) -> str:
    try:
        number = Decimal(str(value))
        text = f"{number:f}" if abs(number.adjusted()) < 30 else ""
    except InvalidOperation:
        text = ""
    if not is_decimal(text) or text[0] == "-":
        raise InputError(f'the policy\'s {key} must be 0 or more, as in "0.05", not {value!r:.60}')
    return text
