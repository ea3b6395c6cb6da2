"""A period as the files that a matching engine imports."""

import json

from reconbench.kinds.period.tables import lines_csv
from reconbench.readers import read_messages
from reconbench.task import PeriodTask
from reconbench.verifier.periods.lines import bank_lines


def as_files(task: PeriodTask) -> dict[str, str]:
    """The CSV copies lie apart, so that an engine that reads a whole folder finds no line twice."""
    files = {"ledger.csv": task["ledger"], "policy.json": json.dumps(task["policy"]) + "\n"}
    currency, lines = task["fields"]["currency"], iter(task["fields"]["lines"])
    digits = max(3, len(str(len(task["statements"]))))
    for number, text in enumerate(task["statements"], 1):
        name = f"{number:0{digits}}"
        files[f"statements/{name}.{'xml' if text.startswith('<') else 'sta'}"] = text
        messages = [(name, message) for message in read_messages(text, detailed=True).messages]
        own = [next(lines) for _ in bank_lines(messages, currency)]
        files[f"statements-csv/{name}.csv"] = lines_csv(own, currency)
    return files
