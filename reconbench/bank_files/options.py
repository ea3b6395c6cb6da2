"""The options that say how to read a user's files, declared once for functions and commands.

Each key is a keyword of the function and, with hyphens, a flag of the command. This module is
imported for `--help`, so it must not import the readers.
"""

import inspect
from collections.abc import Callable, Mapping
from functools import cache, wraps
from os import PathLike
from typing import (
    Annotated,
    Any,
    Literal,
    NamedTuple,
    ParamSpec,
    TypedDict,
    TypeVar,
    get_type_hints,
)

from reconbench.arguments import as_choice, as_mapping, as_text
from reconbench.errors import InputError

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")

_DECIMAL_MARKS = ("point", "comma")
_DATE_ORDERS = ("dmy", "mdy", "ymd")


class Option(NamedTuple):
    """An option's help, and what it takes: a tuple of choices, or a placeholder for its value."""

    help: str
    takes: (
        Literal["CODE", "ENCODING", "FILE", "MARK", "NAME", "NUMBER", "OURS=YOURS"]
        | tuple[str, ...]
    )


class ParseOptions(TypedDict, total=False):
    """The options that all three functions take. Beside a ledger, those for a table are its own."""

    account: Annotated[
        str | None,
        Option("Read the statements of this account only. Its last four digits will do.", "NUMBER"),
    ]
    currency: Annotated[
        str | None,
        Option(
            "The currency of a table that names none. A ledger takes the statement's by default.",
            "CODE",
        ),
    ]
    columns: Annotated[
        Mapping[str, str] | None,
        Option(
            "Map a table's column, as in amount=Betrag, or with party=- pass over one. Repeat for "
            "more. debit (paid out) and credit (received) stand in for amount.",
            "OURS=YOURS",
        ),
    ]
    money_out: Annotated[
        str | None,
        Option("The mark of money paid out, such as D, or + if payments are positive.", "MARK"),
    ]
    decimal: Annotated[
        str | None, Option("A table's decimal mark, which settles 1,234.", _DECIMAL_MARKS)
    ]
    date_order: Annotated[str | None, Option("How a table means 03/04/2025.", _DATE_ORDERS)]
    sheet: Annotated[str | None, Option("The sheet of a workbook that has several.", "NAME")]
    dialect: Annotated[
        str | PathLike[str] | Mapping[str, Any] | None,
        Option(
            "A TOML file of your bank's own codes for name, account, reference, fee and return.",
            "FILE",
        ),
    ]
    encoding: Annotated[
        str | None,
        Option("The files' encoding, such as cp1252 or cp1250. By default UTF-8.", "ENCODING"),
    ]


class ReadingOptions(ParseOptions, total=False):
    """The options of `check` and `reconcile`, whose statements may differ from their ledger."""

    statement_encoding: Annotated[
        str | None,
        Option("The statements' encoding, where it is not that of --encoding.", "ENCODING"),
    ]
    statement_columns: Annotated[
        Mapping[str, str] | None, Option("--column, for a bank's table.", "OURS=YOURS")
    ]
    statement_decimal: Annotated[
        str | None, Option("--decimal, for a bank's table.", _DECIMAL_MARKS)
    ]
    statement_date_order: Annotated[
        str | None, Option("--date-order, for a bank's table.", _DATE_ORDERS)
    ]
    statement_money_out: Annotated[str | None, Option("--money-out, for a bank's table.", "MARK")]


@cache
def declared(options: type) -> dict[str, Option]:
    """Return each option of `ParseOptions` or `ReadingOptions`, by its keyword."""
    hints = get_type_hints(options, include_extras=True)
    return {name: hint.__metadata__[0] for name, hint in hints.items()}


def check_values(options: Mapping[str, object]) -> None:
    """Raise InputError for a value of the wrong type. A FILE is checked when it is read."""
    for name, value in options.items():
        takes = declared(ReadingOptions)[name].takes
        if value is None or takes == "FILE":
            continue
        if isinstance(takes, tuple):
            as_choice(name, value, takes)
        elif takes == "OURS=YOURS":
            for ours, yours in as_mapping(name, value).items():
                as_text(f"{name}[{ours!r}]", yours)
        elif not as_text(name, value).strip() and takes != "ENCODING":
            raise InputError(f"{name} is empty")


def with_keywords(
    options: type,
) -> Callable[[Callable[_Parameters, _Result]], Callable[_Parameters, _Result]]:
    """Make a function's `**options` take just these keywords, and show them to `help()`."""

    def decorate(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
        hints, signature = get_type_hints(options), inspect.signature(function)
        *own, _ = signature.parameters.values()
        added = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=hint)
            for name, hint in hints.items()
        ]
        signature = signature.replace(parameters=[*own, *added])

        @wraps(function)
        def checked(*args: _Parameters.args, **keywords: _Parameters.kwargs) -> _Result:
            signature.bind(*args, **keywords)
            return function(*args, **keywords)

        vars(checked)["__signature__"] = signature
        checked.__annotations__ = function.__annotations__ | hints
        return checked

    return decorate
