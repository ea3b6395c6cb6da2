"""What the best systems could reach. Neither is a result."""

from reconbench.errors import InputError
from reconbench.scoring.grader import Baseline, Row
from reconbench.scoring.predictions import Prediction


def _true_links(task: Row) -> Prediction:
    answer = task["answer"]
    groups = [{"ledger": one["ledger"], "bank": one["bank"]} for one in answer["groups"]]
    return Prediction(None, answer={"groups": groups, "open": answer["open"]})


def _apply_rules(task: Row) -> Prediction:
    # Imported late: scoring alone needs no XML library.
    from reconbench.verifier.periods import read_period, settle

    try:
        fields = read_period(task["ledger"], task["statements"])
        return Prediction(None, answer=settle(fields, task["policy"]).answer)
    except InputError:
        return Prediction(None)


PERFECT_LINKS = Baseline(
    "The true groups and open items with no flags: the best of an engine that knows none",
    lambda train: lambda tasks: list(map(_true_links, tasks)),
    ceiling=True,
)
ORACLE = Baseline(
    "The verifier's rules on the files; perfect by construction",
    lambda train: lambda tasks: list(map(_apply_rules, tasks)),
    columns=("ledger", "statements", "policy"),
    ceiling=True,
)
