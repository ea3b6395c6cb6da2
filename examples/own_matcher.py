"""Score your own matching function: python examples/own_matcher.py [TASKS]

Replace `match`. It gets the parsed fields here; the raw messages are in the task's `ledger` and
`statement`. Without TASKS, it is scored on the first 500 test tasks of seed 7.
"""

import re
import sys
from decimal import Decimal

import reconbench


def carries(entry: dict, references: list[str]) -> bool:
    """Say whether an entry holds one of the references whole."""
    text = " ".join([*entry["references"], (entry["narrative"] or "").replace("\n", "")])
    return any(re.search(rf"(?<![\w-]){re.escape(one)}(?![\w-])", text) for one in references)


def letters(value: str | None) -> str:
    return re.sub(r"\W", "", (value or "").upper())


def match(ledger: dict, entries: list[dict], policy: dict) -> str:
    """Settle the plain cases, and pass the others to a person."""
    booked = [entry for entry in entries if entry["status"] == "BOOK" and not entry["fee"]]
    found = [entry for entry in booked if carries(entry, ledger["references"])]
    if not entries:
        return "MISSING_MESSAGE"
    if len(found) != 1 or found[0]["reversal"] or found[0]["currency"] != ledger["currency"]:
        return "ESCALATE"
    posting, expected = found[0], Decimal(ledger["amount"])
    gap = abs(Decimal(posting["amount"]) + Decimal(posting["charges"] or 0) - expected)
    if ledger["fx_rate"] and ledger["format"] != "INTERNAL":
        if gap > Decimal(policy["fx_tolerance"]) * abs(expected):
            return "FX_CONVERSION_ERROR"
        if posting["original_amount"]:
            return "ESCALATE"
    elif gap > Decimal(policy["amount_tolerance"]):
        return "AMOUNT_MISMATCH"
    for key in ("beneficiary", "beneficiary_account", "counterparty"):
        if ledger[key] and posting[key] and letters(ledger[key]) != letters(posting[key]):
            return "ESCALATE"
    if posting["value_date"] != ledger["value_date"]:
        return "VALUE_DATE_MISMATCH"
    return "MATCH"


def main() -> None:
    if len(sys.argv) > 1:
        tasks = reconbench.load(sys.argv[1], "test")
    else:
        tasks = list(reconbench.tasks(seed=7, split="test")[:500])
    labels = {
        task["id"]: match(task["fields"]["ledger"], task["fields"]["entries"], task["policy"])
        for task in tasks
    }
    metrics = reconbench.score(tasks, labels)["metrics"]
    for name in ("skill", "accuracy", "coverage", "flag_precision", "flag_recall"):
        metric = metrics[name]
        if metric["value"] is not None:
            low, high = metric["ci"]
            print(f"{name:15}{metric['value']:7.3f}  ({low:.3f} to {high:.3f}, n = {metric['n']})")


if __name__ == "__main__":
    main()
