"""A scripted engine, which is partly right. It links a row and a line of one unique amount.

It needs only Python, and works in the folder that it is given, or else in the current one.
"""

import csv
import json
import sys
from collections import defaultdict
from pathlib import Path

folder = Path(sys.argv[1] if sys.argv[1:] else ".")


def table(name):
    if not (folder / name).exists():
        return []
    with (folder / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


settled = {item["id"] for item in table("settled.csv")}
groups = defaultdict(lambda: {"ledger": [], "bank": [], "flags": []})
for side, name in (("ledger", "ledger.csv"), ("bank", "statements-csv/001.csv")):
    for item in table(name):
        if item["id"] not in settled:
            groups[item["amount"]][side].append(item["id"])
pairs = [one for one in groups.values() if len(one["ledger"]) == len(one["bank"]) == 1]
(folder / "answer.json").write_text(json.dumps({"groups": pairs, "open": []}), encoding="utf-8")
