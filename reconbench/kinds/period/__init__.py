"""A whole ledger against a month of statements. The answer is its groups and open items."""

from reconbench.kinds.period.columns import COLUMNS, classes
from reconbench.registry import Kind

KIND = Kind(
    name="period",
    columns=COLUMNS,
    telling_columns=("answer", "statements"),
    question_columns=("ledger", "statements", "policy"),
    answer_column="answer",
    classes=classes,
)
