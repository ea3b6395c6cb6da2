"""The options that `score`, `compare` and `audit` share."""

from collections.abc import Callable
from typing import Any

import click

from reconbench.terminal import json_option


def read_costs(ctx: click.Context, _: object, given: tuple[str, ...]) -> dict[str, float]:
    costs = {}
    for pair in given:
        name, _, value = pair.partition("=")
        try:
            costs[name.strip().replace("-", "_")] = float(value)
        except ValueError:
            raise click.BadParameter(f"{pair!r} is not NAME=NUMBER, such as review=2") from None
    return costs


_OPTIONS = (
    click.option("--split", help="By default test, or the only split that a file holds."),
    click.option(
        "--cost",
        "costs",
        multiple=True,
        metavar="NAME=NUMBER",
        callback=read_costs,
        help="Set a cost, in reviews by a person. For pairs: review=1 (ESCALATE or no answer), "
        "false_flag=2, wrong_type=2 and miss=20 (times the exception's weight). For each case of "
        "a period: review=1 (left out), misjudged=2 and mismatched=20.",
    ),
    click.option(
        "--exception-rate",
        type=float,
        help="Reweight the figures of pairs to this share of exceptions, such as 0.02.",
    ),
    click.option(
        "--bins", default=10, show_default=True, help="Equal bins for the calibration of pairs."
    ),
    click.option("--seed", default=0, show_default=True, help="The bootstrap's seed."),
    json_option,
)


def scoring_options(function: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(_OPTIONS):
        function = option(function)
    return function
