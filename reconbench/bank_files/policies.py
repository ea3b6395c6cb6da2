"""The policy for `check`: what the user gives, and the defaults for the rest."""

import json
from collections.abc import Mapping
from functools import cache
from typing import Any

from reconbench.arguments import as_path, is_path
from reconbench.bank_files.policy_files import policy_json, tolerance
from reconbench.errors import InputError, errors_in
from reconbench.readers.dates import weekday
from reconbench.readers.money import CURRENCIES
from reconbench.resources import SEEDS
from reconbench.storage.jsonl import StrPath
from reconbench.storage.text import read_text
from reconbench.task import WEEKDAYS, Policy

_KEYS = ("amount_tolerance", "fx_tolerance", "weekend", "closed_days")
_DAY_NAMES = ("MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY", "SUNDAY")
_FRIDAY_WEEKENDS = ("BHD", "EGP", "ILS", "JOD", "KWD", "OMR", "QAR", "SAR")


@cache
def _bundled() -> dict[str, Any]:
    calendars: dict[str, Any] = json.loads((SEEDS / "calendars.json").read_text(encoding="utf-8"))
    return calendars


class Policies:
    """The policy for each currency and year, and a warning for each that has no calendar."""

    def __init__(self, source: StrPath | Mapping[str, Any] | None) -> None:
        if source is None or isinstance(source, Mapping):
            self._given = _validated(source or {})
        else:
            if not is_path(source):
                raise InputError(f"policy must be a dict or a path, not {source!r:.80}")
            as_path("policy", source)
            with errors_in(source):
                self._given = _validated(policy_json(read_text(source)))
        self._known: dict[tuple[str, str], Policy] = {}
        self._warnings: dict[str, None] = {}

    @property
    def warnings(self) -> list[str]:
        return list(self._warnings)

    def of(self, currency: str | None, day: str | None) -> Policy:
        key = (currency or "", day[:4] if day and weekday(day) else "")
        if key not in self._known:
            self._known[key] = self._policy(*key)
        return self._known[key]

    def _policy(self, currency: str, year: str) -> Policy:
        given, bundled = self._given, _bundled()
        calendar = bundled["calendars"].get(currency, {})
        usual = ["FRI", "SAT"] if currency in _FRIDAY_WEEKENDS else ["SAT", "SUN"]
        if "closed_days" not in given and currency in CURRENCIES and year:
            lacks_year = not bundled["first_year"] <= int(year) <= bundled["last_year"]
            if not calendar or lacks_year:
                which = f"{currency} in {year}" if calendar else currency
                text = f"no bundled calendar for {which}: only weekends count as closed"
                self._warnings[text + "; --policy can give closed_days"] = None
        closed = given.get("closed_days", calendar.get("closed_days", []))
        return {
            "amount_tolerance": given.get("amount_tolerance", "0"),
            "fx_tolerance": given.get("fx_tolerance", "0.001"),
            "weekend": given.get("weekend", calendar.get("weekend", usual)),
            "closed_days": [day for day in closed if day.startswith(year)],
        }


def _validated(policy: Any) -> dict[str, Any]:
    if not isinstance(policy, Mapping):
        raise InputError(f"a policy is a JSON object with any of {', '.join(_KEYS)}")
    given: dict[str, Any] = {}
    for key, value in policy.items():
        if key not in (*_KEYS, "$schema"):
            raise InputError(f"the policy has the key {key!r}, which is none of {', '.join(_KEYS)}")
        if value is None or key == "$schema":
            continue
        if key.endswith("tolerance"):
            given[key] = tolerance(key, value)
        elif not isinstance(value, list | tuple):
            raise InputError(f"the policy's {key} must be a list, not {value!r:.60}")
        else:
            given[key] = [_weekday(each) if key == "weekend" else _day(each) for each in value]
    return given


def _weekday(value: Any) -> str:
    name = str(value).strip().upper()
    if name not in (*WEEKDAYS, *_DAY_NAMES):
        raise InputError(f"the policy's weekend holds {value!r:.60}, not one of MON to SUN")
    return name[:3]


def _day(value: Any) -> str:
    day = str(value).strip()
    if not weekday(day):
        raise InputError(f"the policy's closed_days holds {value!r:.60}, not a date as YYYY-MM-DD")
    return day
