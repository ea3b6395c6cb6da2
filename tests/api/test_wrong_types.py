"""Each argument of each public function answers a wrong type with InputError, before it writes."""

import inspect
import sys
from types import UnionType
from typing import Union, get_args, get_origin, get_type_hints

import pytest

import reconbench as rb
from tests.api.batches import finished_batch
from tests.compatibility.calls import first, model
from tests.dataset.helpers import contents
from tests.runner.server import serving

PUBLIC = [name for name in rb.__all__ if inspect.isfunction(getattr(rb, name))]

# No argument takes one of these, alone, in a list or in a dict.
WRONG = [object(), b"bytes", 1j, [object()], {"key": object()}, {1j: 2}]
# And these, where the annotation does not name their type.
UNLESS_NAMED = [(7, {int, float}), (2.5, {float}), ("text", {str})]
# A trainer passes it, and the reward has no use for it.
UNREAD = {("reward", "prompts"), ("skill_reward", "prompts")}
# Whatever a model replies is graded, if only as no answer.
UNREAD |= {("grade", "reply")}
# Only recorded. The first release took any JSON value there, such as a step's number.
UNREAD |= {("run", name) for name in ("checkpoint", "runtime", "hardware")}


def valid_arguments(url, periods):
    """The least that each function needs."""
    return {
        "audit_runs": {"dataset": "data"},
        "check": {"ledger": "ledger.csv", "statement": "statement.sta"},
        "compare": {"tasks": "data", "a": "run", "b": "predictions.jsonl"},
        "export_dataset": {"dataset": "data", "out": "new", "format": "sft"},
        "freeze": {"out": "new", "calendars": True},
        "generate": {"out": "new", "seed": 1, "recipe": "recipe.toml"},
        "grade": {"task": first(), "reply": "MATCH"},
        "load": {"tasks": "data"},
        "measure_contamination": {"train": "data"},
        "messages": {"task": first()},
        "parse": {"path": "ledger.csv"},
        "reconcile": {"ledger": "ledger.csv", "statements": "statement.sta"},
        "reward": {"completions": ["MATCH"], "label": ["MATCH"]},
        "run": {"tasks": "data", "model": "m", "base_url": url, "out": "new", "limit": 1},
        "run_engine": {"tasks": periods, "command": [sys.executable], "out": "new", "limit": 1},
        "skill_reward": {"completions": ["MATCH"], "label": ["MATCH"]},
        "write_batch": {"tasks": "data", "model": "m", "out": "new", "limit": 1},
        "read_batch": {"tasks": "data", "run": "batch", "files": "output.jsonl"},
        "run_record": {"tasks": "data"},
        "score": {"tasks": "data", "predictions": "run", "baseline": None},
        "show": {"tasks": "data", "id": first()["id"]},
        "tasks": {"seed": 1},
        "verify": {"tasks": "data"},
    }


def wrong_values(annotation):
    if annotation is bool:
        # Any object has a truth value, but "no" would mean yes.
        return [object(), "no"]
    is_union = get_origin(annotation) in (Union, UnionType)
    members = get_args(annotation) if is_union else [annotation]
    return WRONG + [value for value, fitting in UNLESS_NAMED if fitting.isdisjoint(members)]


@pytest.mark.parametrize("name", PUBLIC)
def test_a_wrong_type_is_an_input_error(here, periods, name):
    if name == "read_batch":
        finished_batch("data")
    function, before, faults = getattr(rb, name), contents(here), []
    hints = get_type_hints(function)
    with serving(rb.load("data", "test"), model) as server:
        valid = valid_arguments(server.url, periods)[name]
        for argument, parameter in inspect.signature(function).parameters.items():
            if parameter.kind is parameter.VAR_KEYWORD or (name, argument) in UNREAD:
                continue
            for value in wrong_values(hints[argument]):
                try:
                    function(**valid | {argument: value})
                    faults.append(f"{argument}={value!r} is taken")
                except rb.InputError:
                    pass
                except Exception as error:
                    faults.append(f"{argument}={value!r} raises {type(error).__name__}")
        assert not faults, "; ".join(faults)
        assert contents(here) == before
        # So it was the wrong value that was refused.
        function(**valid)
