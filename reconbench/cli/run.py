from pathlib import Path
from typing import Any

import click

from reconbench.cli import run_options as shared
from reconbench.cli.run_counts import say_run
from reconbench.terminal import json_option, progress_bar, say


@click.command("run", context_settings={"show_default": True})
@shared.model_option
@click.option("--base-url", required=True, metavar="URL", help="Such as http://localhost:8000/v1.")
@shared.task_options
@shared.request_options
@click.option("--tools", is_flag=True, help="Periods: let the model work at a desk, with tools.")
@shared.max_steps_option
@click.option(
    "--max-history",
    type=shared.COUNT,
    metavar="CHARACTERS",
    help="With --tools, drop the oldest turns past this size.  [default: 200000]",
)
@shared.record_options
@click.option(
    "--api-key-env", default="OPENAI_API_KEY", metavar="NAME", help="The variable with the key."
)
@click.option("--concurrency", type=shared.COUNT, default=4, help="Requests in flight.")
@click.option("--timeout", type=float, default=600, metavar="SECONDS", help="For each attempt.")
@click.option("--retries", type=click.IntRange(min=0), default=4, help="After the first attempt.")
@shared.retry_refused_option
@json_option
def command(tasks: Path, as_json: bool, **options: Any) -> None:
    """Ask a model behind an OpenAI-compatible endpoint.

    If it is stopped, the same command resumes. Exit status 1: some requests remain to be asked,
    or the model replied to none.
    """
    from reconbench.runner import run

    try:
        with progress_bar("Asking") as progress:
            result = run(tasks, progress=progress, **options)
    except KeyboardInterrupt:
        say("Stopped. The replies so far are kept, and the same command resumes.", err=True)
        raise SystemExit(130) from None
    say_run(result, as_json, "The same command asks again what got no reply, and nothing else.")
