"""What `run` and `batch read` print."""

from collections.abc import Mapping
from typing import Any

from reconbench.terminal import say, say_json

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
