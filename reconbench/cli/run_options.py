"""The options that `run`, `batch write` and `mcp` share."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from reconbench.cli.scoring import read_costs

Function = TypeVar("Function", bound=Callable[..., Any])

COUNT = click.IntRange(min=1)
PATH = click.Path(path_type=Path)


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


model_option = click.option("--model", required=True, help="The model's name on the server.")
max_steps_option = click.option(
    "--max-steps", type=COUNT, help="Tool calls for a period.  [default: 50, and 3 for each item]"
)
retry_refused_option = click.option(
    "--retry-refused", is_flag=True, help="On a resume, ask refused requests again too."
)

prompt_options = _together(
    click.option(
        "--prompt",
        default="default",
        show_default=True,
        metavar="NAME|FILE",
        help="default, names-only, rationale, costs, label-only (pairs), or a file of your own.",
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

task_options = _together(
    click.argument("tasks", type=PATH, metavar="DIR"),
    click.option("--out", type=PATH, required=True, metavar="RUN", help="The run's folder."),
    click.option("--split", default="test", help="The split to ask."),
    click.option("--limit", type=COUNT, metavar="N", help="Ask the first N tasks only."),
    prompt_options,
)

request_options = _together(
    click.option("--view", default="wire", help="wire (the messages) or fields (their values)."),
    click.option("--shots", type=click.IntRange(min=0), default=0, help="Examples from train."),
    click.option("--shots-from", type=PATH, metavar="DIR", help="Take them from this train split."),
    click.option("--shots-seed", type=click.IntRange(min=0), default=0, help="Chooses them."),
    click.option(
        "--answer-schema",
        metavar="default|FILE",
        help="Ask for structured output, under the prompt's JSON Schema or your own.",
    ),
    click.option(
        "--samples", type=COUNT, default=1, help="Replies per task; the majority decides."
    ),
    click.option("--temperature", type=float, help="Not sent unless given."),
    click.option("--max-tokens", type=COUNT, help="Not sent unless given."),
    click.option(
        "--extra-body", callback=_json_object, metavar="JSON", help="Added to each request."
    ),
    click.option("--input-price", metavar="PRICE", help="Per million prompt tokens."),
    click.option("--output-price", metavar="PRICE", help="Per million completion tokens."),
)

record_options = _together(
    click.option("--group", help="Names runs that differ only in their training seed."),
    click.option("--train-seed", type=int, help="The seed that the model was trained with."),
    click.option("--preregistration", type=PATH, metavar="FILE", help="Hashed into the run."),
    click.option("--checkpoint", help="For the record: the weights, their revision and precision."),
    click.option("--runtime", help="For the record: the server and its version."),
    click.option("--hardware", help="For the record: what the server runs on."),
)
