"""`reconbench compare`."""

from pathlib import Path
from typing import Any

import click

from reconbench.cli.scoring_options import scoring_options
from reconbench.terminal import printable, say, say_json


@click.command("compare")
@click.argument("tasks", type=click.Path(path_type=Path))
@click.argument("a", type=click.Path(path_type=Path))
@click.argument("b", type=click.Path(path_type=Path))
@scoring_options
def command(tasks: Path, a: Path, b: Path, as_json: bool, **options: Any) -> None:
    """Compare two runs, paired on the same tasks. Margins are A less B."""
    from reconbench.scoring.comparison import compare
    from reconbench.scoring.printing import say_comparison

    result = compare(tasks, a, b, **options)
    for warning in result["warnings"]:
        say(f"Warning: {printable(warning)}", err=True)
    if as_json:
        say_json(result)
    else:
        say_comparison(result)
