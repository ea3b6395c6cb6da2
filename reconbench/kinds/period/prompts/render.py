"""A period as chat messages. Only its two sides and its policy are ever read."""

import json
from collections.abc import Mapping
from typing import Any

from reconbench.kinds.period.tables import compact_lines, compact_rows
from reconbench.prompts.parts import DESK, TaskText, decoded, naming
from reconbench.task import BankLine, LedgerRow, PeriodPolicy

# The columns that each view reads.
VIEWS = {"wire": ("ledger", "statements", "policy"), "fields": ("fields", "policy")}

SPECIMEN = {
    "ledger": "L\r\n",
    "statements": ["S\r\n", "T\r\n"],
    "policy": dict.fromkeys(PeriodPolicy.__annotations__, "P"),
    "fields": {
        "currency": "C",
        "closing_date": "D",
        "rows": [dict.fromkeys(LedgerRow.__annotations__, "C") | {"batch": None}],
        "lines": [dict.fromkeys(BankLine.__annotations__, "B") | {"references": ["R", "Ü,"]}],
    },
}


def question(task: Mapping[str, Any], view: str) -> str:
    if view == DESK:
        return "Reconcile the month at the desk.\n"
    policy, ledger, statement = shown(task, view)
    heading = "Statements" if view == "wire" else "Bank lines"
    return (
        f"Policy: {policy}\n\nLedger:\n{ledger}\n\n{heading}:\n{statement}"
        "\n\nReconcile the month. Reply with JSON only."
    )


def shown(task: Mapping[str, Any], view: str) -> TaskText:
    with naming(task, view):
        if view == "wire":
            statements = "\n\n".join(text.rstrip("\r\n") for text in task["statements"])
            return TaskText(policy_line(task), task["ledger"].rstrip(), statements)
        fields = decoded(task["fields"])
        return TaskText(
            policy_line(task),
            compact_rows(fields["rows"], fields["currency"]),
            f"{compact_lines(fields['lines'])}\n\n{account_line(fields)}",
        )


def policy_line(task: Mapping[str, Any]) -> str:
    policy = decoded(task["policy"])
    return json.dumps({key: policy[key] for key in PeriodPolicy.__annotations__})


def account_line(fields: Mapping[str, Any]) -> str:
    return f"Account in {fields['currency']}; last closing balance on {fields['closing_date']}."
