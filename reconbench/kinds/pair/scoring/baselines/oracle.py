"""The verifier as a contestant. It gated every label, so it is a ceiling and not a result."""

from collections.abc import Sequence

from reconbench.errors import InputError
from reconbench.scoring.grader import Baseline, Row
from reconbench.scoring.predictions import Prediction


def _apply_rules(tasks: Sequence[Row]) -> list[Prediction]:
    # Imported late: scoring alone needs no XML library.
    from reconbench.verifier import judge, read_fields

    def answer(task: Row) -> str | None:
        try:
            dialect = task["policy"].get("dialect")
            fields = read_fields(task["ledger"], task["statement"], dialect=dialect)
            return judge(fields, task["policy"]).label
        except InputError:
            return None

    return [Prediction(answer(task)) for task in tasks]


BASELINE = Baseline(
    "The verifier's rules on the wire text; perfect by construction",
    lambda train: _apply_rules,
    columns=("ledger", "statement", "policy"),
    ceiling=True,
)
