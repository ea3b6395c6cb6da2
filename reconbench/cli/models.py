"""The commands that make a run: `run`, `batch`, `mcp` and `run-engine`."""

import json
import signal
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TypeVar

import click

from reconbench.cli.scoring import read_costs
from reconbench.terminal import json_option, progress_bar, say, say_json

Function = TypeVar("Function", bound=Callable[..., Any])

_COUNT = click.IntRange(min=1)
_PATH = click.Path(path_type=Path)
_ADAPTED = {
    "max_completion_tokens": "the server wants --max-tokens as max_completion_tokens",
    "no_system_message": "the server takes no system message, so its text opens the user's",
    "no_reasoning": "the server refuses the model's earlier reasoning, so it is not sent back",
}


def _json_object(_: click.Context, __: click.Parameter, text: str | None) -> Any:
    if text is None:
        return None
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise click.BadParameter(f"not valid JSON: {error}") from None
    if not isinstance(value, dict):
        raise click.BadParameter('must be a JSON object, such as {"top_p": 0.9}')
    return value


def _together(*options: Callable[[Any], Any]) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


_model_option = click.option("--model", required=True, help="The model's name on the server.")
_max_steps_option = click.option(
    "--max-steps", type=_COUNT, help="Tool calls for a period.  [default: 50, and 3 for each item]"
)
_retry_refused_option = click.option(
    "--retry-refused", is_flag=True, help="On a resume, ask refused requests again too."
)

prompt_options = _together(
    click.option(
        "--prompt",
        default="default",
        show_default=True,
        metavar="NAME|FILE",
        help="default, names-only, rationale, costs, label-only (pairs), or a file of your own. "
        "NAME@1 is an older version.",
    ),
    click.option(
        "--cost",
        "costs",
        multiple=True,
        metavar="NAME=NUMBER",
        callback=read_costs,
        help="A cost for the prompt `costs` to state, as in `score`.",
    ),
)

_run_options = _together(
    click.argument("tasks", type=_PATH, metavar="DIR"),
    click.option("--out", type=_PATH, required=True, metavar="RUN", help="The run's folder."),
    click.option("--split", default="test", help="The split to ask."),
    click.option("--limit", type=_COUNT, metavar="N", help="Ask the first N tasks only."),
)
_task_options = _together(_run_options, prompt_options)

_request_options = _together(
    click.option("--view", default="wire", help="wire (the messages) or fields (their values)."),
    click.option(
        "--shots", type=click.IntRange(min=0), default=0, help="Worked examples from train."
    ),
    click.option(
        "--shots-from", type=_PATH, metavar="DIR", help="Take them from this train split."
    ),
    click.option(
        "--shots-seed", type=click.IntRange(min=0), default=0, help="The seed that chooses them."
    ),
    click.option(
        "--answer-schema",
        metavar="default|FILE",
        help="Ask for structured output, under the prompt's JSON Schema or your own.",
    ),
    click.option(
        "--samples", type=_COUNT, default=1, help="Replies per task; the majority decides."
    ),
    click.option("--temperature", type=float, help="Not sent unless given."),
    click.option("--max-tokens", type=_COUNT, help="Not sent unless given."),
    click.option(
        "--extra-body",
        callback=_json_object,
        metavar="JSON",
        help="Keys to add to each request, such as top_p.",
    ),
    click.option("--input-price", metavar="PRICE", help="Per million prompt tokens."),
    click.option("--output-price", metavar="PRICE", help="Per million completion tokens."),
)

_study_options = _together(
    click.option("--group", help="Names runs that differ only in their training seed."),
    click.option("--train-seed", type=int, help="The seed that the model was trained with."),
    click.option("--preregistration", type=_PATH, metavar="FILE", help="Hashed into the run."),
)
_record_options = _together(
    _study_options,
    click.option("--checkpoint", help="For the record: the weights, their revision and precision."),
    click.option("--runtime", help="For the record: the server and its version."),
    click.option("--hardware", help="For the record: what the server runs on."),
)


@click.command("run", context_settings={"show_default": True})
@_model_option
@click.option("--base-url", required=True, metavar="URL", help="Such as http://localhost:8000/v1.")
@_task_options
@_request_options
@click.option(
    "--tools", is_flag=True, help="Let the model read and settle each period through tools."
)
@_max_steps_option
@click.option(
    "--max-history",
    type=_COUNT,
    metavar="CHARACTERS",
    help="With --tools, drop the oldest turns past this size.  [default: 200000]",
)
@_record_options
@click.option(
    "--api-key-env", default="OPENAI_API_KEY", metavar="NAME", help="The variable with the key."
)
@click.option("--concurrency", type=_COUNT, default=4, help="Requests sent at once.")
@click.option(
    "--timeout",
    type=float,
    default=600,
    metavar="SECONDS",
    help="For each attempt, to the reply's last byte.",
)
@click.option("--retries", type=click.IntRange(min=0), default=4, help="After the first attempt.")
@_retry_refused_option
@json_option
def run(tasks: Path, as_json: bool, **options: Any) -> None:
    """Ask a model behind an OpenAI-compatible endpoint.

    If it is stopped, the same command resumes. Exit status 1: some requests remain to be asked,
    or the model replied to none.
    """
    from reconbench import runner

    try:
        with progress_bar("Asking") as progress:
            result = runner.run(tasks, progress=progress, **options)
    except KeyboardInterrupt:
        say("Stopped. The replies so far are kept, and the same command resumes.", err=True)
        raise SystemExit(130) from None
    _say_run(result, as_json, "The same command asks again what got no reply, and nothing else.")


@click.group("batch", context_settings={"show_default": True})
def batch() -> None:
    """Ask a model through OpenAI's batch files."""


@batch.command("write")
@_model_option
@_task_options
@_request_options
@_record_options
@_retry_refused_option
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


@batch.command("read")
@click.argument("tasks", type=_PATH, metavar="DIR")
@click.argument("run", type=_PATH)
@click.argument("files", type=_PATH, nargs=-1, required=True, metavar="FILE...")
@json_option
def read(tasks: Path, run: Path, files: tuple[Path, ...], as_json: bool) -> None:
    """Add a batch's output and error files to its run. Exit status 1: replies are missing."""
    from reconbench.runner import read_batch

    advice = "The same `batch write` as before writes what has no reply, and nothing else."
    _say_run(read_batch(tasks, run, files), as_json, advice)


@click.command("mcp", context_settings={"show_default": True})
@_task_options
@click.option("--model", default="mcp-agent", help="For the record: the agent's name.")
@click.option("--with-code", is_flag=True, help="For the record: the agent can also run code.")
@_max_steps_option
@_record_options
def mcp(tasks: Path, out: Path, **options: Any) -> None:
    """Offer the tools of `run --tools` to an MCP client, and record its work as a run.

    The client starts this command. Started again, it goes on where the agent stopped.
    """
    from reconbench.integrations.mcp_server import serve

    serve(tasks, out, **options)


@click.command("run-engine", context_settings={"show_default": True})
@_run_options
@click.argument("command", nargs=-1, required=True, metavar="-- COMMAND...")
@click.option("--name", help="For the record: the engine and its version.  [default: the command]")
@click.option("--timeout", type=float, default=600, metavar="SECONDS", help="For each period.")
@click.option("--retry-failed", is_flag=True, help="On a resume, run failed periods again too.")
@_study_options
@click.option("--hardware", help="For the record: what the engine runs on.")
@json_option
def run_engine(tasks: Path, command: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Run your own program on each period's folder. This is no sandbox.

    The folder takes the place of {folder} in COMMAND, or else is added at its end. The program
    writes answer.json or links.csv into it. If the run is stopped, the same command resumes. Exit
    status 1: the program gave no answer for some periods.
    """
    from reconbench.runner import engine

    try:
        with ExitStack() as handlers, progress_bar("Running") as progress:
            # The program is in a session of its own, and would outlive a signal that ended us.
            for number in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
                if (before := signal.getsignal(number)) == signal.SIG_DFL:
                    signal.signal(number, signal.default_int_handler)
                    handlers.callback(signal.signal, number, before)
            result = engine.run_engine(tasks, command, progress=progress, **options)
    except KeyboardInterrupt:
        say("Stopped. The answers so far are kept, and the same command resumes.", err=True)
        raise SystemExit(130) from None
    if as_json:
        say_json(result)
    else:
        kept = f" ({result['resumed']:,} from before)" if result["resumed"] else ""
        say(f"Recorded {result['tasks']:,} periods in {result['out']}{kept}.")
        say(
            "The program answered {answered:,} and failed on {failed:,} ({timed_out:,} at the time "
            "limit), in {seconds:,.1f} seconds.".format(**result)
        )
    if nonzero := result["nonzero"]:
        say(f"Note: {nonzero:,} answers count although the exit status was not 0.", err=True)
    if not result["ok"]:
        say(f"Last error: {result['last_error']}", err=True)
        if printed := (result["last_output"] or "").strip():
            say("\n".join(f"  | {line}" for line in printed.split("\n")[-10:]), err=True)
        say("A failure counts as no answer; --retry-failed runs those periods again.", err=True)
        raise SystemExit(1)


def _say_run(result: Mapping[str, Any], as_json: bool, how_to_go_on: str) -> None:
    """Print a run's counts and what to do next. Exit with status 1 if it is not complete."""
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
