"""The smallest whole kind of task: add some amounts up. Copy it to start a new kind."""

from reconbench.registry import Kind
from reconbench.storage.rows import DIFFICULTY, ID, SPLIT, Column, list_of, one_of, text

KIND = Kind(
    name="toy",
    columns=(
        ID,
        Column("kind", "Always toy", one_of(["toy"])),
        SPLIT,
        DIFFICULTY,
        Column("amounts", "Whole amounts, as text", list_of(text), "texts"),
        Column("total", "Their sum", answers=True),
    ),
    telling_columns=("amounts", "total"),
    question_columns=("amounts",),
    answer_column="total",
    classes=lambda task: ["credit" if int(task["total"]) > 0 else "debit"],
)
