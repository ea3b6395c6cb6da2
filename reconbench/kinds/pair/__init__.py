"""One ledger record against a short statement. The answer is a label."""

from reconbench.kinds.pair.columns import COLUMNS
from reconbench.registry import Kind

KIND = Kind(
    name="pair",
    columns=COLUMNS,
    telling_columns=("label", "statement", "ledger_format"),
    question_columns=("ledger", "statement", "policy"),
    answer_column="label",
    classes=lambda task: [task["label"]],
)
