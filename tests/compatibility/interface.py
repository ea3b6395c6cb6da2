"""What programs build on, as plain data: names, arguments, options and entry points."""

import dataclasses
import inspect
import tomllib
from importlib import import_module
from pathlib import Path
from typing import get_origin, is_typeddict

import click

import reconbench
from reconbench.cli import main

# What the manual names, beside the package's own list and the result types of docs/api.md.
DOCUMENTED = {
    "contamination": "nearest_neighbours surface_overlap",
    "integrations.inspect_task": "reconcile",
    "verifier": "deciding_clauses deciding_spans judge read_fields",
    "verifier.pairs.clauses": "label_without",
    "verifier.periods": "read_period settle",
}
_PLAIN = (str, int, float, bool, type(None))


def documented_names():
    names = [f"reconbench:{name}" for name in reconbench.__all__]
    functions = [lookup(name) for name in names if inspect.isfunction(lookup(name))]
    results = [inspect.signature(function).return_annotation for function in functions]
    return [
        *names,
        *sorted({f"{one.__module__}:{one.__name__}" for one in results if is_typeddict(one)}),
        *(f"reconbench.{at}:{name}" for at, some in DOCUMENTED.items() for name in some.split()),
    ]


def lookup(name):
    module, _, attribute = name.partition(":")
    return getattr(import_module(module), attribute)


def describe(thing):
    if get_origin(thing):
        return {"value": get_origin(thing).__name__}
    if is_typeddict(thing):
        return {"keys": sorted(thing.__annotations__)}
    if inspect.isclass(thing):
        members = {name for name in dir(thing) if not name.startswith("_")}
        if dataclasses.is_dataclass(thing):
            members |= {field.name for field in dataclasses.fields(thing)}
        errors = [base.__name__ for base in thing.__mro__ if issubclass(base, BaseException)]
        made = {} if errors and "__init__" not in vars(thing) else _parameters(thing)
        return {"members": sorted(members), "caught_as": errors, **made}
    if callable(thing):
        return _parameters(thing)
    return {"value": thing if isinstance(thing, _PLAIN) else list(map(str, thing))}


def _parameters(function):
    return {
        "parameters": [
            [one.name, one.kind.name, None if one.default is one.empty else repr(one.default)]
            for one in inspect.signature(function).parameters.values()
        ]
    }


def commands():
    """Each command's arguments in order, and its options by flag."""
    described = {}
    for name in main.list_commands(None):
        command = main.get_command(None, name)
        given = [(one, _parameter(one)) for one in command.params]
        described[name] = {
            "arguments": [facts for one, facts in given if isinstance(one, click.Argument)],
            "options": {
                flag: facts
                for one, facts in given
                if isinstance(one, click.Option)
                for flag in one.opts
            },
        }
    return described


def _parameter(parameter):
    facts = parameter.to_info_dict()
    default = facts["default"]
    return {
        "required": facts["required"],
        "repeats": facts["multiple"] or facts["nargs"] == -1,
        "is_flag": facts.get("is_flag", False),
        "alone_means": facts.get("flag_value"),
        "default": default if isinstance(default, _PLAIN) else str(default),
        "choices": list(facts["type"].get("choices", ())),
    }


def entry_points():
    text = (Path(reconbench.__file__).parents[1] / "pyproject.toml").read_text("utf-8")
    project = tomllib.loads(text)["project"]
    groups = {"scripts": project["scripts"], **project["entry-points"]}
    return [
        *(f"{group}: {name} = {to}" for group in groups for name, to in groups[group].items()),
        *(f"extra: {name}" for name in project["optional-dependencies"]),
    ]
