"""Runs the matcher of the PyPI package bankstatementparser on exported periods.

    pip install bankstatementparser==0.0.29
    reconbench export exports/seed-7-periods --format files --split test --out files
    python examples/outside_engine.py files/test predictions.jsonl
    reconbench score files predictions.jsonl

It links one row with one line, and knows no flags. So the answers have no `flags` key.
"""

import csv
import json
import sys
from decimal import Decimal
from pathlib import Path

from bankstatementparser.reconciliation import reconcile_payments_and_statements


def read_csv(path: Path) -> list[dict]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def as_record(item: dict, reference: str, text: str) -> dict:
    return {
        "id": item["id"],
        # A line's amount includes the bank's declared charges.
        "amount": Decimal(item["amount"]) + Decimal(item.get("charges") or 0),
        "currency": item["currency"],
        "date": item["value_date"],
        "reference": reference,
        "counterparty": item.get("party") or text,
    }


def answer(task: Path) -> dict:
    rows, lines = read_csv(task / "ledger.csv"), read_csv(task / "statements-csv/001.csv")
    policy = json.loads((task / "policy.json").read_text(encoding="utf-8"))
    ours = {row["reference"] for row in rows} - {""}

    def reference(line: dict) -> str:
        # The engine takes one reference, and rules out a line whose reference is another.
        words = f"{line['references']} {line['narrative']}".split()
        return next((word for word in words if word in ours), "")

    report = reconcile_payments_and_statements(
        [as_record(row, row["reference"], row.get("description", "")) for row in rows],
        [as_record(line, reference(line), line["narrative"]) for line in lines],
        fee_tolerance=max(map(Decimal, [policy["amount_tolerance"], *policy["fees"]])),
        max_date_gap_days=policy["window"][1],
    )
    groups = [
        {
            "ledger": [match.payment_record["id"]],
            "bank": [match.statement_record["id"]],
            "confidence": match.confidence,
        }
        for match in report.matches
    ]
    return {"groups": groups}


if __name__ == "__main__":
    if len(sys.argv) != 3 or not any(Path(sys.argv[1]).glob("*/ledger.csv")):
        sys.exit("usage: outside_engine.py EXPORT/SPLIT PREDICTIONS.jsonl")
    with open(sys.argv[2], "x", encoding="utf-8") as out:
        for folder in sorted(path.parent for path in Path(sys.argv[1]).glob("*/ledger.csv")):
            print(json.dumps({"id": folder.name, "answer": answer(folder)}), file=out)
