"""The columns of a period task. docs/datasets.md describes them."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from reconbench.clauses import LATEST_EDITION, SWITCHES
from reconbench.storage.rows import (
    DIFFICULTY,
    ID,
    SIGNATURE,
    SPLIT,
    BadValueError,
    Column,
    all_are,
    is_day,
    is_decimal_text,
    json_object,
    list_of,
    one_of,
    require,
    text,
    tolerances,
)
from reconbench.task import FLAGS, REASONS, PeriodTask
from reconbench.taxonomy import MATCH

Fits = Callable[[Any], bool]
Keys = Mapping[str, tuple[Fits, str]]


def _is_text(value: Any) -> bool:
    return isinstance(value, str)


def _is_amount(value: Any) -> bool:
    return isinstance(value, str) and is_decimal_text(value.removeprefix("-"))


def _or_null(fits: Fits) -> Fits:
    return lambda value: value is None or fits(value)


def _is_window(value: Any) -> bool:
    is_days = all_are(lambda days: type(days) is int)(value)
    return is_days and len(value) == 2 and value[0] <= value[1]


def _is_edition(value: Any) -> bool:
    return type(value) is int and 1 <= value <= LATEST_EDITION


_TEXT, _TEXTS = (_is_text, "text"), (all_are(_is_text), "a list of texts")
_MAYBE_TEXT, _MAYBE_DECIMAL = (_or_null(_is_text), "text"), (_or_null(is_decimal_text), "a decimal")
_ITEM: Keys = {
    "id": _TEXT,
    "amount": (_is_amount, 'decimal text, such as "-640.00"'),
    "value_date": (is_day, 'a date such as "2025-05-01"'),
    "party": _MAYBE_TEXT,
    "party_account": _MAYBE_TEXT,
}
_ROW: Keys = {
    **_ITEM,
    **dict.fromkeys(("reference", "currency", "batch"), _MAYBE_TEXT),
    **dict.fromkeys(("discount", "fx_rate"), _MAYBE_DECIMAL),
}
_LINE: Keys = {
    **_ITEM,
    "charges": _MAYBE_DECIMAL,
    "references": _TEXTS,
    "narrative": _MAYBE_TEXT,
    "type": _TEXT,
}
_FLAGS = all_are(FLAGS.__contains__), f"a list of any of {', '.join(FLAGS)}"
_LINK: Keys = {"ledger": _TEXTS, "bank": _TEXTS}


def _require_objects(holder: dict[str, Any], key: str, keys: Keys) -> None:
    require(holder, key, all_are(lambda item: isinstance(item, dict)), "a list of objects")
    for at, item in enumerate(holder[key]):
        try:
            for name, (fits, wanted) in keys.items():
                require(item, name, fits, wanted)
        except BadValueError as error:
            raise BadValueError(f"is wrong at {key}[{at}], which {error}") from None


def _policy(value: Any) -> dict[str, Any]:
    policy = tolerances(value)
    require(policy, "window", _is_window, "two whole numbers of days, such as [-3, 20]")
    require(policy, "fees", all_are(is_decimal_text), 'a list such as ["15.00"]')
    require(policy, "max_parts", lambda most: type(most) is int and most > 0, "1 or more")
    if "rules" in policy:
        require(policy, "rules", _is_edition, f"an edition from 1 to {LATEST_EDITION}")
    return policy


def _fields(value: Any) -> dict[str, Any]:
    fields = json_object(value)
    require(fields, "currency", *_TEXT)
    require(fields, "closing_date", *_ITEM["value_date"])
    _require_objects(fields, "rows", _ROW)
    _require_objects(fields, "lines", _LINE)
    if "settled" in fields:
        _require_objects(fields, "settled", {"flags": _FLAGS})
        for group in fields["settled"]:
            _require_objects(group, "rows", _ROW)
            _require_objects(group, "lines", _LINE)
    return fields


def _settled(value: Any) -> list[Any]:
    # An export keeps it as JSON text.
    holder = (
        json_object(f'{{"settled": {value}}}') if isinstance(value, str) else {"settled": value}
    )
    _require_objects(holder, "settled", {**_LINK, "flags": _FLAGS})
    return list(holder["settled"])


def _habits(value: Any) -> dict[str, Any]:
    habits = json_object(value)
    for name in habits:
        require(habits, name, *_TEXTS)
    return habits


def _any_answer(value: Any) -> dict[str, Any]:
    answer = json_object(value)
    _require_objects(answer, "groups", {**_LINK, "flags": _TEXTS})
    _require_objects(answer, "open", {"id": _TEXT, "reason": _TEXT})
    return answer


def true_answer(value: Any) -> dict[str, Any]:
    """Check an answer. Scoring needs no `by` or `difference`, so a user's own may go without."""
    answer = _any_answer(value)
    _require_objects(answer, "groups", {"flags": _FLAGS})
    _require_objects(answer, "open", {"reason": (REASONS.__contains__, " or ".join(REASONS))})
    ids = [item["id"] for item in answer["open"]]
    for group in answer["groups"]:
        ids += group["ledger"] + group["bank"]
        if group.get("candidates") is not None:
            _require_objects(group, "candidates", _LINK)
    if len(set(ids)) < len(ids):
        raise BadValueError("holds an id twice")
    return answer


def _traps(value: Any) -> dict[str, Any]:
    traps = json_object(value)
    for clause, ids in traps.items():
        one_of(SWITCHES)(clause)
        for role in ("trap", "twin"):
            require(json_object(ids), role, *_TEXTS)
    return traps


def classes(task: PeriodTask) -> Iterator[str]:
    """Yield each group's flags, or MATCH for a clean group, and each open item's reason."""
    for group in task["answer"]["groups"]:
        yield from group["flags"] or [MATCH]
    yield from (item["reason"] for item in task["answer"]["open"])


COLUMNS = (
    ID,
    Column("kind", "Always period", one_of(["period"])),
    SPLIT,
    DIFFICULTY,
    Column("ledger", "Every row that was booked, as CSV"),
    Column("statements", "The bank's messages, in order", list_of(text), "texts"),
    Column("statement_format", "The statements' format"),
    Column("policy", "The tolerances, window, fees and longest sum, as JSON text", _policy, "json"),
    Column(
        "settled",
        "In a period with a history, the groups that were closed before, as JSON text",
        _settled,
        "json",
        optional=True,
    ),
    Column(
        "answer",
        "Every group and open item, as JSON text",
        true_answer,
        "json",
        verified=_any_answer,
        answers=True,
    ),
    Column(
        "traps",
        "By clause, the ids of planted traps and of their harmless twins, as JSON text",
        _traps,
        "json",
        answers=True,
        optional=True,
    ),
    Column(
        "habits",
        "By habit, the ids of the lines whose parties have it, as JSON text",
        _habits,
        "json",
        answers=True,
        optional=True,
    ),
    Column(
        "fields",
        "The rows and lines that the readers extract, as JSON text",
        _fields,
        "json",
        verified=json_object,
    ),
    SIGNATURE,
)
