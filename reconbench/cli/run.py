from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from reconbench.cli import run_options as shared
from reconbench.terminal import json_option, progress_bar, say, say_json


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


_ADAPTED = {
    "max_completion_tokens": "the server wants --max-tokens as max_completion_tokens",
    "no_system_message": "the server takes no system message, so its text opens the user's",
}


def say_run(result: Mapping[str, Any], as_json: bool, how_to_go_on: str) -> None:
    """Exits with status 1 if the run is not whole."""
    if as_json:
        say_json(result)
    else:
        _say_counts(result)
    for name in result["adapted"]:
        say(f"Note: {_ADAPTED.get(name, name)}. The record says so.", err=True)
    if result["last_error"]:
        say(f"Last error: {result['last_error']}", err=True)
    if result["stopped"]:
        say(f"Stopped early: {result['stopped']}.", err=True)
    if result["requests"]["failed"] or result["recorded"] < result["tasks"]:
        say(how_to_go_on, err=True)
    if refused := result["requests"]["refused"]:
        effect = "count as no answer"
        if "steps" in result:
            effect = "end their periods (for a short context, start anew with less --max-history)"
        say(
            f"The {refused:,} refused requests {effect}; --retry-refused asks them again.", err=True
        )
    if result.get("steps") == 0 and result["ok"]:
        say("Warning: the model called no tool. Does its server parse tool calls?", err=True)
    if not result["ok"]:
        raise SystemExit(1)


def _say_counts(result: Mapping[str, Any]) -> None:
    kept = f" ({result['resumed']:,} from before)" if result["resumed"] else ""
    say(
        f"Recorded {result['recorded']:,} of {result['tasks']:,} tasks in {result['out']}{kept}; "
        f"{result['answered']:,} have an answer."
    )
    answers = "{parsed:,} gave an answer ({parsed_strictly:,} as strict JSON), "
    if "steps" in result:
        ended = ", ".join(f"{count:,} {how}" for how, count in result["ended"].items())
        say(f"They took {result['steps']:,} steps: {ended or 'none ended'}.")
        answers = ""
    troubles = "{cut_off:,} were cut off, {refused:,} refused and {failed:,} got no reply."
    say(f"Of {{total:,}} requests, {answers}{troubles}".format(**result["requests"]))
