"""Shows a pair task to a model, and reads its reply. The prompts' texts are in `prompts/`."""

import json
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from reconbench.kinds.pair.replies import parse_answer
from reconbench.prompts.prompting import (
    CONFIDENCE,
    RATIONALE,
    ParsedReply,
    Prompting,
    TaskText,
    closed_object,
    decoded,
    showing,
)
from reconbench.registry import Row
from reconbench.task import Task
from reconbench.taxonomy import DEFAULT_COSTS, ESCALATE, LABELS, RULES

_VIEWS = {"wire": ("ledger", "statement", "policy"), "fields": ("fields", "policy")}
_NO_STATEMENT = "(none arrived)"
_POLICY_KEYS = ("amount_tolerance", "fx_tolerance", "weekend", "closed_days")
_LEADING_KEYS = ("references", "amount", "currency", "value_date")

# The hashes of released prompts rest on these values.
_SPECIMEN = {
    "ledger": "L\r\n",
    "statement": "S\r\n",
    "policy": dict.fromkeys(_POLICY_KEYS, "P"),
    "fields": {
        "ledger": {"references": ["R"], "beneficiary": "Ü", "amount": "1", "fx_rate": None},
        "entries": [{"fee": False, "reversal": True, "references": []}, {"status": "BOOK"}],
    },
}
_EMPTY_SPECIMEN = {**_SPECIMEN, "statement": None, "fields": {"ledger": {}, "entries": []}}


class PairPrompting(Prompting):
    texts = Path(__file__).with_name("prompts")
    views = _VIEWS
    specimens = (_SPECIMEN, _EMPTY_SPECIMEN)
    default_costs = DEFAULT_COSTS

    def task_text(self, task: Row, view: str) -> TaskText:
        with showing(task, view):
            policy = decoded(task["policy"])
            stated = {key: policy[key] for key in _POLICY_KEYS}
            if view == "wire":
                if "dialect" in policy:
                    stated["dialect"] = policy["dialect"]
                ledger = task["ledger"].rstrip("\r\n")
                statement = (task["statement"] or "").rstrip("\r\n")
            else:
                fields = decoded(task["fields"])
                ledger = record_line(fields["ledger"])
                statement = "\n".join(map(record_line, fields["entries"]))
            return TaskText(json.dumps(stated), ledger, statement or _NO_STATEMENT)

    def answer_schema(self, asks: Collection[str]) -> dict[str, Any]:
        schemas = {
            RATIONALE: {"type": "string"},
            "label": {"type": "string", "enum": [*LABELS, ESCALATE]},
            CONFIDENCE: {"type": "number"},
        }
        return closed_object(**{key: schemas[key] for key in schemas if key in (*asks, "label")})

    def right_reply(self, task: Task, asks: Collection[str] = ()) -> str:
        reply: dict[str, Any] = {}
        if RATIONALE in asks:
            # Only a rationale needs the verifier, which is slow to load.
            from reconbench.kinds.pair.checks import rationale

            reply[RATIONALE] = rationale(task)
        reply["label"] = task["label"]
        if CONFIDENCE in asks:
            reply[CONFIDENCE] = 1.0
        return json.dumps(reply, ensure_ascii=False)

    def parse_reply(self, output: str | None, cut_off: bool) -> ParsedReply:
        answer = parse_answer(output, cut_off=cut_off)
        return ParsedReply(answer.label, answer.confidence, answer.strict, output)

    def stated_costs(self, costs: Mapping[str, float]) -> Mapping[str, float]:
        return {**costs, **{f"miss.{rule.label}": costs["miss"] * rule.weight for rule in RULES}}


def record_line(record: Mapping[str, Any]) -> str:
    """Return a ledger record or an entry as the `fields` view shows it."""
    keys = [*_LEADING_KEYS, *sorted(record.keys() - _LEADING_KEYS)]
    present = {key: record[key] for key in keys if record.get(key) not in (None, False, [])}
    return json.dumps(present, ensure_ascii=False, separators=(",", ":"))


PROMPTING = PairPrompting()
