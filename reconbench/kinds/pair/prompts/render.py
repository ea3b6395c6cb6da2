"""A task as chat messages. Only its two sides and its policy are ever read."""

import json
from collections.abc import Mapping
from typing import Any

from reconbench.errors import InputError
from reconbench.kinds.pair.prompts.texts import PROMPTS
from reconbench.prompts.parts import TaskText, chat, chats_sha256, decoded, naming

# The columns that each view reads.
VIEWS = {"wire": ("ledger", "statement", "policy"), "fields": ("fields", "policy")}

_NO_STATEMENT = "(none arrived)"
_POLICY_KEYS = ("amount_tolerance", "fx_tolerance", "weekend", "closed_days")
_LEADING_KEYS = ("references", "amount", "currency", "value_date")

_SPECIMEN = {
    "ledger": "L\r\n",
    "statement": "S\r\n",
    "policy": dict.fromkeys(_POLICY_KEYS, "P"),
    "fields": {
        "ledger": {"references": ["R"], "beneficiary": "Ü", "amount": "1", "fx_rate": None},
        "entries": [{"fee": False, "reversal": True, "references": []}, {"status": "BOOK"}],
    },
}
SPECIMENS = (_SPECIMEN, {**_SPECIMEN, "statement": None, "fields": {"ledger": {}, "entries": []}})


def messages(
    task: Mapping[str, Any], *, view: str = "wire", prompt: str = "default"
) -> list[dict[str, str]]:
    """The system and user messages that ask a model for a task's label.

    `view` is "wire" (the messages as sent) or "fields" (what the readers extract from them).
    `prompt` is a key of PROMPTS.
    """
    if view not in VIEWS:
        raise InputError(f"view must be one of {', '.join(VIEWS)}, not {view!r}")
    if prompt not in PROMPTS:
        raise InputError(f"prompt must be one of {', '.join(PROMPTS)}, not {prompt!r}")
    return chat(PROMPTS[prompt].system(view), question(task, view))


def question(task: Mapping[str, Any], view: str) -> str:
    policy, ledger, statement = shown(task, view)
    return (
        f"Policy: {policy}\n\nLedger:\n{ledger}\n\nStatement:\n{statement}"
        "\n\nWhich label applies? Reply with JSON only."
    )


def shown(task: Mapping[str, Any], view: str) -> TaskText:
    with naming(task, view):
        policy = decoded(task["policy"])
        stated = {key: policy[key] for key in _POLICY_KEYS}
        if view == "wire" and "dialect" in policy:
            stated["dialect"] = policy["dialect"]
        ledger, statement = _wire_sides(task) if view == "wire" else _field_sides(task)
        return TaskText(json.dumps(stated), ledger, statement or _NO_STATEMENT)


def prompt_hash(view: str = "wire", prompt: str = "default") -> str:
    """SHA-256 of a prompt's wording and layout."""
    return chats_sha256(messages(task, view=view, prompt=prompt) for task in SPECIMENS)


def prompt_record(view: str = "wire", prompt: str = "default") -> dict[str, Any]:
    """The `prompt` entry of a run's record."""
    sha256 = prompt_hash(view, prompt)
    return {"name": prompt, "version": PROMPTS[prompt].version, "sha256": sha256}


def _wire_sides(task: Mapping[str, Any]) -> tuple[str, str]:
    return task["ledger"].rstrip("\r\n"), (task["statement"] or "").rstrip("\r\n")


def _field_sides(task: Mapping[str, Any]) -> tuple[str, str]:
    fields = decoded(task["fields"])
    return _record_line(fields["ledger"]), "\n".join(map(_record_line, fields["entries"]))


def _record_line(record: Mapping[str, Any]) -> str:
    keys = [*_LEADING_KEYS, *sorted(record.keys() - _LEADING_KEYS)]
    present = {key: record[key] for key in keys if record.get(key) not in (None, False, [])}
    return json.dumps(present, ensure_ascii=False, separators=(",", ":"))
