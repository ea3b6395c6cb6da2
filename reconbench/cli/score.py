"""`reconbench score`."""

from pathlib import Path
from typing import Any

import click

from reconbench.cli.scoring_options import scoring_options
from reconbench.terminal import printable, say, say_json


@click.command("score")
@click.argument("tasks", type=click.Path(path_type=Path))
@click.argument("predictions", type=click.Path(path_type=Path))
@click.option(
    "--baseline",
    default="default",
    help="What the run is measured against: other predictions, none, or a name. For pairs: "
    "tfidf (the default), always-match, always-flag, always-escalate, stratified-random, "
    "ledger-only, statement-only, one-sided, naive, trees, oracle. For periods: greedy (the "
    "default), silence, statement-only, one-sided, amount-and-date, reference-only, "
    "perfect-links, oracle.",
)
@scoring_options
def command(tasks: Path, predictions: Path, as_json: bool, **options: Any) -> None:
    """Score predictions, with each figure's n and 95% interval.

    TASKS is a dataset folder, or a file of rows with id and the true label or answer. PREDICTIONS
    is a JSON Lines file of id and label, answer or raw output; a run's folder; or an Inspect or
    lm-eval log. For periods it may also be a CSV of task, group, id, flags, reason; one JSON
    object of answers by task id; or a folder of such files, named by task id.
    """
    from reconbench.scoring.printing import say_score
    from reconbench.scoring.scorecard import score

    result = score(tasks, predictions, **options)
    for warning in result["warnings"]:
        say(f"Warning: {printable(warning)}", err=True)
    if as_json:
        say_json(result)
    else:
        say_score(result)
