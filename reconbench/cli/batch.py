from pathlib import Path
from typing import Any

import click

from reconbench.cli import run_options as shared
from reconbench.cli.run import say_run
from reconbench.terminal import json_option, say, say_json


@click.group("batch", context_settings={"show_default": True})
def command() -> None:
    """Ask a model through OpenAI's batch files."""


@command.command("write")
@shared.model_option
@shared.task_options
@shared.request_options
@shared.record_options
@shared.retry_refused_option
@json_option
def write(tasks: Path, as_json: bool, **options: Any) -> None:
    """Start a run, and write the requests that have no reply yet into its folder."""
    from reconbench.runner import write_batch

    result = write_batch(tasks, **options)
    if as_json:
        say_json(result)
    elif not result["files"]:
        say(f"Every request has its reply in {result['out']}, so there is nothing to send.")
    else:
        say(f"Wrote {result['requests']:,} requests to {', '.join(result['files'])}")
        say(f"When the batch is done: reconbench batch read {tasks} {result['out']} OUTPUT_FILE...")


@command.command("read")
@click.argument("tasks", type=shared.PATH, metavar="DIR")
@click.argument("run", type=shared.PATH)
@click.argument("files", type=shared.PATH, nargs=-1, required=True, metavar="FILE...")
@json_option
def read(tasks: Path, run: Path, files: tuple[Path, ...], as_json: bool) -> None:
    """Add a batch's output and error files to its run. Exit status 1: replies are missing."""
    from reconbench.runner import read_batch

    advice = "The same `batch write` as before writes what has no reply, and nothing else."
    say_run(read_batch(tasks, run, files), as_json, advice)
