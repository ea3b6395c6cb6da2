"""Shows a period task to a model, and reads its reply. The prompts' texts are in `prompts/`."""

import json
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from reconbench.clauses import DEFAULT_COSTS
from reconbench.kinds.period.desk import DESK_TYPE
from reconbench.kinds.period.replies import parse_period_answer
from reconbench.kinds.period.tables import (
    account_line,
    compact_lines,
    compact_rows,
    compact_settled,
    policy_line,
)
from reconbench.prompts.prompting import (
    RATIONALE,
    ParsedReply,
    Prompting,
    TaskText,
    closed_object,
    decoded,
    showing,
)
from reconbench.registry import Row
from reconbench.task import (
    FLAGS,
    REASONS,
    BankLine,
    LedgerRow,
    PeriodPolicy,
    PeriodTask,
    SettledGroup,
)

_VIEWS = {"wire": ("ledger", "statements", "policy"), "fields": ("fields", "policy")}

# The hashes of released prompts rest on these values.
_SPECIMEN = {
    "ledger": "L\r\n",
    "statements": ["S\r\n", "T\r\n"],
    "policy": dict.fromkeys(PeriodPolicy.__required_keys__, "P"),
    "fields": {
        "currency": "C",
        "closing_date": "D",
        "rows": [dict.fromkeys(LedgerRow.__required_keys__, "C") | {"batch": None}],
        "lines": [dict.fromkeys(BankLine.__annotations__, "B") | {"references": ["R", "Ü,"]}],
    },
}


class PeriodPrompting(Prompting):
    texts = Path(__file__).with_name("prompts")
    views = _VIEWS
    specimens = (_SPECIMEN,)
    default_costs = DEFAULT_COSTS
    example_share = 0.1
    desk = DESK_TYPE

    def task_text(self, task: Row, view: str) -> TaskText:
        with showing(task, view):
            if view == "wire":
                ledger = task["ledger"].rstrip()
                bank = "\n\n".join(text.rstrip("\r\n") for text in task["statements"])
                if settled := decoded(task.get("settled")):
                    bank += f"\n\nSettled groups:\n{_settled_ids(settled)}"
            else:
                fields = decoded(task["fields"])
                ledger = compact_rows(fields["rows"], fields["currency"])
                bank = f"{compact_lines(fields['lines'])}\n\n{account_line(fields)}"
                if settled := fields.get("settled"):
                    bank += f"\n\n{compact_settled(enumerate(settled, 1), fields['currency'])}"
            policy = policy_line(decoded(task["policy"]), with_dialect=view == "wire")
            return TaskText(policy, ledger, bank)

    def edition(self, task: Row) -> str:
        with showing(task, "wire"):
            edition = int(decoded(task["policy"]).get("rules", 1))
            # A row for the desk has no column `settled`.
            has_history = task.get("settled") or "settled" in decoded(task.get("fields") or {})
            return "history" if has_history else str(edition)

    def answer_schema(self, asks: Collection[str]) -> dict[str, Any]:
        text = {"type": "string"}
        rationale = {RATIONALE: text} if RATIONALE in asks else {}
        ids, flags = _array(text), _array({**text, "enum": list(FLAGS)})
        group = closed_object(**rationale, ledger=ids, bank=ids, flags=flags)
        item = closed_object(**rationale, id=text, reason={**text, "enum": list(REASONS)})
        return closed_object(groups=_array(group), open=_array(item))

    def right_reply(self, task: PeriodTask, asks: Collection[str] = ()) -> str:
        if RATIONALE in asks:
            # Only a rationale needs the verifier, which is slow to load.
            from reconbench.kinds.period.checks import with_rationales

            return json.dumps(with_rationales(task), ensure_ascii=False)
        groups = [
            {"ledger": group["ledger"], "bank": group["bank"], "flags": group["flags"]}
            for group in task["answer"]["groups"]
        ]
        return json.dumps({"groups": groups, "open": task["answer"]["open"]}, ensure_ascii=False)

    def parse_reply(self, output: str | None, cut_off: bool) -> ParsedReply:
        reply = parse_period_answer(output, cut_off=cut_off)
        return ParsedReply(reply.answer, None, reply.strict, output)


def _settled_ids(groups: Iterable[SettledGroup]) -> str:
    return "\n".join(" ".join([*one["ledger"], *one["bank"], *one["flags"]]) for one in groups)


def _array(items: dict[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": items}


PROMPTING = PeriodPrompting()
