"""Score your own matching function: python examples/own_matcher.py [TASKS]

Replace `match`. It gets the parsed fields here; the raw messages are in the task's `ledger` and
`statement`. Without TASKS, it is scored on the first 500 test tasks of seed 7.
"""

import sys
from decimal import Decimal

import reconbench


def match(ledger: dict, entries: list[dict], policy: dict) -> str:
    """Match on reference, amount and date, and pass to a person what that can't settle."""
    postings = [
        entry
        for entry in entries
        if set(entry["references"]) & set(ledger["references"])
        and entry["status"] == "BOOK"
        and not entry["fee"]
    ]
    if not postings:
        return "MISSING_MESSAGE"
    if any(entry["reversal"] for entry in postings) or ledger["fx_rate"]:
        return "ESCALATE"
    posting = postings[0]
    gap = abs(Decimal(posting["amount"]) - Decimal(ledger["amount"]))
    if gap > Decimal(policy["amount_tolerance"]):
        return "AMOUNT_MISMATCH"
    if len(postings) > 1:
        return "DUPLICATE"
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
