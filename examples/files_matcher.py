"""A matcher that knows nothing of reconbench: it reads the exported files, and writes links.

    reconbench generate --recipe periods --seed 7 --size train=0 --out periods
    reconbench export periods --format files --out files
    python examples/files_matcher.py files/test links.csv
    reconbench score files links.csv

Put your own engine in the place of `match`. This one knows no flags, so it writes no such column.
"""

import csv
import json
import re
import sys
from collections import Counter, defaultdict
from datetime import date
from decimal import Decimal
from pathlib import Path


def read_csv(path: Path) -> list[dict]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def plain(text: str) -> str:
    return re.sub(r"[\W_]", "", text.upper())


def days(row: dict, line: dict) -> int:
    return (date.fromisoformat(line["value_date"]) - date.fromisoformat(row["value_date"])).days


def match(rows: list[dict], lines: list[dict], policy: dict) -> list[tuple[list[dict], float]]:
    """Return the groups that balance exactly, each with a confidence. A person gets the rest."""
    by_reference, by_party = defaultdict(list), defaultdict(list)
    for row in rows:
        by_reference[plain(row["reference"])].append(row)
        by_party[plain(row.get("party", "")), Decimal(row["amount"])].append(row)
    lengths = set(map(len, by_reference)) - {0}
    earliest, latest = policy["window"]

    proposed = []
    for line in lines:
        # A line's amount includes the bank's declared charges.
        amount = Decimal(line["amount"]) + Decimal(line["charges"] or 0)
        text = plain(line["references"] + line["narrative"])
        pieces = {text[at : at + length] for length in lengths for at in range(len(text))}
        found = [row for piece in sorted(pieces) for row in by_reference.get(piece, [])]
        confidence = 0.99
        if not found and line["party"]:
            alike = by_party.get((plain(line["party"]), amount), [])
            found = [row for row in alike if earliest <= days(row, line) <= latest]
            confidence = 0.8
        balances = sum(Decimal(row["amount"]) for row in found) == amount
        proposed.append((line, found, confidence, balances))

    # A row that two lines want may be paid twice, returned or in a tie.
    wanted = Counter(row["id"] for _, found, _, _ in proposed for row in found)
    return [
        ([line, *found], confidence)
        for line, found, confidence, balances in proposed
        if found and balances and all(wanted[row["id"]] == 1 for row in found)
    ]


def main(split: Path, out: Path) -> None:
    with out.open("w", encoding="utf-8", newline="") as file:
        links = csv.writer(file)
        links.writerow(["task", "group", "id", "reason", "confidence"])
        for task in sorted(path.parent for path in split.glob("*/ledger.csv")):
            rows = read_csv(task / "ledger.csv")
            lines = read_csv(task / "statements-csv/001.csv")
            policy = json.loads((task / "policy.json").read_text(encoding="utf-8"))
            grouped = set()
            for number, (items, confidence) in enumerate(match(rows, lines, policy), 1):
                links.writerows([task.name, number, item["id"], "", confidence] for item in items)
                grouped.update(item["id"] for item in items)
            for line in lines:
                if line["type"] in ("fee", "interest") and line["id"] not in grouped:
                    links.writerow([task.name, "", line["id"], "BANK_ONLY", ""])


if __name__ == "__main__":
    if len(sys.argv) != 3 or not any(Path(sys.argv[1]).glob("*/ledger.csv")):
        sys.exit("usage: files_matcher.py EXPORT/SPLIT LINKS.csv")
    main(Path(sys.argv[1]), Path(sys.argv[2]))
