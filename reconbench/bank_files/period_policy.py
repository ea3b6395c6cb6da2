"""The policy for `reconcile`: what the user gives, and the defaults for the rest."""

import re
from collections.abc import Mapping
from numbers import Integral
from typing import Any

from reconbench.arguments import as_path, is_path
from reconbench.bank_files.policy_files import policy_json, tolerance
from reconbench.errors import InputError, errors_in
from reconbench.storage.text import read_text
from reconbench.task import PeriodPolicy

DEFAULT_POLICY: PeriodPolicy = {
    "amount_tolerance": "0",
    "fx_tolerance": "0.001",
    "window": [-3, 20],
    "fees": [],
    "max_parts": 4,
}

_MOST_FEES = 100
_WHOLE = re.compile(r"-?[0-9]{1,30}(?:\.0+)?")


def read_policy(source: object) -> PeriodPolicy:
    """From a JSON file or a mapping. A key that is absent or null has its default."""
    if source is None or isinstance(source, Mapping):
        return _completed(source or {})
    if not is_path(source):
        raise InputError(f"policy must be a path or a dict, not {source!r:.80}")
    path = as_path("policy", source)
    with errors_in(path):
        return _completed(policy_json(read_text(path)))


def _completed(given: Any) -> PeriodPolicy:
    keys = ", ".join(DEFAULT_POLICY)
    if not isinstance(given, Mapping):
        raise InputError(f"a policy is a JSON object with any of {keys}")
    for key in given:
        if key not in (*DEFAULT_POLICY, "$schema"):
            hint = " (it belongs to the policy of `check`)" * (key in ("weekend", "closed_days"))
            raise InputError(f"the policy has the key {key!r:.60}{hint}, which is none of {keys}")
    policy: dict[str, Any] = {**DEFAULT_POLICY}
    policy.update((key, value) for key, value in given.items() if value is not None)
    return {
        "amount_tolerance": tolerance("amount_tolerance", policy["amount_tolerance"]),
        "fx_tolerance": tolerance("fx_tolerance", policy["fx_tolerance"]),
        "window": _window(policy["window"]),
        "fees": _fees(policy["fees"]),
        "max_parts": _max_parts(policy["max_parts"]),
    }


def _whole(value: object) -> int | None:
    """JSON's numbers come as text, so that no decimal passes through a float."""
    if isinstance(value, Integral) and not isinstance(value, bool):
        return int(value)
    if isinstance(value, str) and _WHOLE.fullmatch(value):
        return int(value.partition(".")[0])
    return None


def _listed(value: Any) -> list[Any] | None:
    value = value.tolist() if hasattr(value, "tolist") else value
    return list(value) if isinstance(value, list | tuple) else None


def _shown(value: object) -> str:
    listed = _listed(value)
    return f"{value!r:.60}" if listed is None else f"[{', '.join(map(str, listed)):.60}]"


def _window(value: object) -> list[int]:
    match [_whole(each) for each in _listed(value) or ()]:
        case [int(first), int(last)] if first <= last:
            return [first, last]
    raise InputError(
        "the policy's window must be two whole numbers of days, the lesser first, "
        f"as in [-3, 20], not {_shown(value)}"
    )


def _fees(value: object) -> list[str]:
    fees = _listed(value)
    if fees is None or len(fees) > _MOST_FEES:
        raise InputError(
            f'the policy\'s fees must be a list of up to {_MOST_FEES} amounts, as in ["15.00"], '
            f"not {_shown(value)}"
        )
    return [tolerance("fees", fee) for fee in fees]


def _max_parts(value: object) -> int:
    parts = _whole(value)
    if parts is None or parts < 1:
        raise InputError(
            f"the policy's max_parts must be a whole number from 1 up, not {_shown(value)}"
        )
    return parts
