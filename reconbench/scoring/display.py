"""Figures as text, the same on a terminal, in Markdown and on the page."""

from collections.abc import Mapping
from typing import Any

UNDEFINED = "n/a"


def number(value: float | None, *, digits: int = 3, signed: bool = False) -> str:
    if value is None:
        return UNDEFINED
    # Rounding twice keeps noise in the last bits from deciding a tie such as 0.0125.
    rounded = round(round(value, 10), digits) + 0.0
    return f"{rounded:{'+' if signed and rounded else ''}.{digits}f}"


def interval(figure: Mapping[str, Any], *, digits: int = 3, signed: bool = False) -> str:
    ends = (number(end, digits=digits, signed=signed) for end in figure["ci"] or ())
    return f"[{', '.join(ends)}]" if figure["ci"] else ""


def with_interval(
    figure: Mapping[str, Any] | None, *, digits: int = 3, signed: bool = False
) -> str:
    if figure is None:
        return UNDEFINED
    value = number(figure["value"], digits=digits, signed=signed)
    return f"{value} {interval(figure, digits=digits, signed=signed)}".rstrip()


def in_full(figure: Mapping[str, Any], *, signed: bool = False) -> str:
    return f"{with_interval(figure, signed=signed)} (n = {figure['n']:,})"


def describe_settings(settings: Mapping[str, Any]) -> str:
    costs = ", ".join(f"{name} {cost:g}" for name, cost in settings["costs"].items())
    if "mismatched" in settings["costs"]:
        return (
            f"Costs for each case: {costs}. Intervals are 95%, over periods: Wilson for shares of "
            f"periods, else {settings['resamples']:,} bootstrap resamples from seed "
            f"{settings['seed']}, allowing for one period unlike those seen."
        )
    rate = settings["exception_rate"]
    reweighted = "" if rate is None else f" Reweighted to an exception rate of {rate:g}."
    return (
        f"Costs: {costs} x weight.{reweighted} ECE uses {settings['bins']} equal bins. "
        f"Intervals are 95%: Wilson for proportions, else {settings['resamples']:,} bootstrap "
        f"resamples from seed {settings['seed']}."
    )
