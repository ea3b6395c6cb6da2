"""Rows of the right form, which need no generator."""

import json


def make_row(number=0, split="test", **changes):
    return {
        "id": f"task-{number}",
        "split": split,
        "difficulty": 0.5,
        "ledger": "reference,amount,currency,value_date\nR1,-1.00,EUR,2025-03-04\n",
        "statement": None,
        "ledger_format": "INTERNAL",
        "statement_format": None,
        "policy": {
            "amount_tolerance": "0.05",
            "fx_tolerance": "0.001",
            "weekend": ["SAT", "SUN"],
            "closed_days": ["2025-05-01"],
        },
        "label": "MISSING_MESSAGE",
        "faults": ["MISSING_MESSAGE"],
        "twin": None,
        "fields": {"ledger": {"beneficiary": "Müller\u2028& Söhne"}, "entries": []},
        "signature": "0" * 64,
    } | changes


def write_rows(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    return path
