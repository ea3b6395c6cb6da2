"""Reads the policies of `check` and `reconcile`: what the user gives, and defaults for the rest."""

import json
import re
from collections.abc import Callable, Mapping
from copy import deepcopy
from decimal import Decimal, InvalidOperation
from functools import cache, partial
from numbers import Integral
from typing import Any, cast

from reconbench.arguments import as_path, is_path
from reconbench.clauses import LATEST_EDITION
from reconbench.errors import InputError, errors_in
from reconbench.readers.dates import weekday
from reconbench.readers.money import CURRENCIES, is_decimal
from reconbench.readers.records import FileWarning, WarningKind
from reconbench.resources import SEEDS
from reconbench.storage.text import read_text
from reconbench.task import WEEKDAYS, PeriodPolicy, Policy

DEFAULT_POLICY: PeriodPolicy = {
    "amount_tolerance": "0",
    "fx_tolerance": "0.001",
    "window": [-3, 20],
    "fees": [],
    "max_parts": 4,
    "rules": LATEST_EDITION,
}

_DAY_NAMES = ("MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY", "SUNDAY")
_FRIDAY_WEEKENDS = ("BHD", "EGP", "ILS", "JOD", "KWD", "OMR", "QAR", "SAR")
_MOST_FEES = 100
_WHOLE_NUMBER = re.compile(r"-?[0-9]{1,30}(?:\.0+)?")

# By key, the function that checks a given value and returns it as the rules take it.
_Checks = Mapping[str, Callable[[Any], Any]]


def read_period_policy(source: object) -> PeriodPolicy:
    """Return the policy of `reconcile`, from a JSON file, a mapping or None."""
    return cast(PeriodPolicy, deepcopy(DEFAULT_POLICY) | _read(source, _PERIOD_KEYS))


class CheckPolicies:
    """The policy of `check` for each currency and year, with a warning where it has no calendar."""

    def __init__(self, source: object) -> None:
        self._given = _read(source, _CHECK_KEYS)
        self._known: dict[tuple[str, str], Policy] = {}
        self.warnings: list[FileWarning] = []

    def of(self, currency: str | None, day: str | None) -> Policy:
        key = (currency or "", day[:4] if day and weekday(day) else "")
        if key not in self._known:
            self._known[key] = self._policy(*key)
        return self._known[key]

    def _policy(self, currency: str, year: str) -> Policy:
        given, bundled = self._given, _bundled_calendars()
        calendar = bundled["calendars"].get(currency, {})
        if "closed_days" not in given and currency in CURRENCIES and year:
            if not calendar:
                self._warn_of_no_calendar(currency)
            elif not bundled["first_year"] <= int(year) <= bundled["last_year"]:
                self._warn_of_no_calendar(f"{currency} in {year}")
        weekend = ["FRI", "SAT"] if currency in _FRIDAY_WEEKENDS else ["SAT", "SUN"]
        closed = given.get("closed_days", calendar.get("closed_days", []))
        return {
            "amount_tolerance": given.get("amount_tolerance", DEFAULT_POLICY["amount_tolerance"]),
            "fx_tolerance": given.get("fx_tolerance", DEFAULT_POLICY["fx_tolerance"]),
            "weekend": given.get("weekend", calendar.get("weekend", weekend)),
            "closed_days": [day for day in closed if day.startswith(year)],
        }

    def _warn_of_no_calendar(self, which: str) -> None:
        text = f"no bundled calendar for {which}: only weekends count as closed"
        warning = FileWarning(WarningKind.ASSUMPTION, f"{text}; --policy can give closed_days")
        if warning not in self.warnings:
            self.warnings.append(warning)


@cache
def _bundled_calendars() -> Any:
    return json.loads((SEEDS / "calendars.json").read_text(encoding="utf-8"))


def _read(source: object, checks: _Checks) -> dict[str, Any]:
    """Return the checked values that a policy gives. A key that is null counts as absent."""
    if source is None or isinstance(source, Mapping):
        return _checked(source or {}, checks)
    if not is_path(source):
        raise InputError(f"policy must be a path or a dict, not {source!r:.80}")
    path = as_path("policy", source)
    with errors_in(path):
        return _checked(_strict_json(read_text(path)), checks)


def _strict_json(text: str) -> Any:
    """Parse JSON with its numbers as text, so that no decimal passes through a float."""
    try:
        return json.loads(text, parse_float=str, parse_int=str, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise InputError(f"the policy is not JSON: {error.msg}", line=error.lineno) from None
    except RecursionError:
        raise InputError("the policy is nested too deeply") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise InputError(f"the policy gives {key!r} twice")
        found[key] = value
    return found


def _checked(given: Any, checks: _Checks) -> dict[str, Any]:
    keys = ", ".join(checks)
    if not isinstance(given, Mapping):
        raise InputError(f"a policy is a JSON object with any of {keys}")
    for key in given:
        if key not in checks and key != "$schema":
            hint = " (it belongs to the policy of `check`)" if key in _CHECK_KEYS else ""
            raise InputError(f"the policy has the key {key!r:.60}{hint}, which is none of {keys}")
    return {key: check(given[key]) for key, check in checks.items() if given.get(key) is not None}


def _tolerance(key: str, value: object) -> str:
    try:
        number = Decimal(str(value))
        text = f"{number:f}" if abs(number.adjusted()) < 30 else ""
    except InvalidOperation:
        text = ""
    if not is_decimal(text) or text[0] == "-":
        raise InputError(f'the policy\'s {key} must be 0 or more, as in "0.05", not {value!r:.60}')
    return text


def _list_of(key: str, check: Callable[[object], str], value: object) -> list[str]:
    if not isinstance(value, list | tuple):
        raise InputError(f"the policy's {key} must be a list, not {value!r:.60}")
    return list(map(check, value))


def _weekend_day(value: object) -> str:
    name = str(value).strip().upper()
    if name not in (*WEEKDAYS, *_DAY_NAMES):
        raise InputError(f"the policy's weekend holds {value!r:.60}, not one of MON to SUN")
    return name[:3]


def _closed_day(value: object) -> str:
    day = str(value).strip()
    if not weekday(day):
        raise InputError(f"the policy's closed_days holds {value!r:.60}, not a date as YYYY-MM-DD")
    return day


def _window(value: object) -> list[int]:
    match [_whole_number(each) for each in _as_list(value) or ()]:
        case [int(first), int(last)] if first <= last:
            return [first, last]
    raise InputError(
        "the policy's window must be two whole numbers of days, the lesser first, "
        f"as in [-3, 20], not {_shown(value)}"
    )


def _fees(value: object) -> list[str]:
    fees = _as_list(value)
    if fees is None or len(fees) > _MOST_FEES:
        raise InputError(
            f'the policy\'s fees must be a list of up to {_MOST_FEES} amounts, as in ["15.00"], '
            f"not {_shown(value)}"
        )
    return [_tolerance("fees", fee) for fee in fees]


def _max_parts(value: object) -> int:
    parts = _whole_number(value)
    if parts is None or parts < 1:
        raise InputError(
            f"the policy's max_parts must be a whole number from 1 up, not {_shown(value)}"
        )
    return parts


def _edition(value: object) -> int:
    edition = _whole_number(value)
    if edition is None or not 1 <= edition <= LATEST_EDITION:
        raise InputError(
            f"the policy's rules must be an edition from 1 to {LATEST_EDITION}, not {_shown(value)}"
        )
    return edition


def _whole_number(value: object) -> int | None:
    if isinstance(value, Integral) and not isinstance(value, bool):
        return int(value)
    if isinstance(value, str) and _WHOLE_NUMBER.fullmatch(value):
        return int(value.partition(".")[0])
    return None


def _as_list(value: Any) -> list[Any] | None:
    """Return a list, a tuple or a numpy array as a list, and anything else as None."""
    value = value.tolist() if hasattr(value, "tolist") else value
    return list(value) if isinstance(value, list | tuple) else None


def _shown(value: object) -> str:
    listed = _as_list(value)
    return f"{value!r:.60}" if listed is None else f"[{', '.join(map(str, listed)):.60}]"


_TOLERANCES = {key: partial(_tolerance, key) for key in ("amount_tolerance", "fx_tolerance")}
_CHECK_KEYS: _Checks = {
    **_TOLERANCES,
    "weekend": partial(_list_of, "weekend", _weekend_day),
    "closed_days": partial(_list_of, "closed_days", _closed_day),
}
_PERIOD_KEYS: _Checks = {
    **_TOLERANCES,
    "window": _window,
    "fees": _fees,
    "max_parts": _max_parts,
    "rules": _edition,
}
