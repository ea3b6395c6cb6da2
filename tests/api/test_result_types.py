"""Each public function returns what its annotation says: no key more or less, at any depth."""

import inspect
import sys
import types
import typing
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NotRequired, TypedDict, get_args, get_origin, get_type_hints

import pytest

import reconbench as rb
from tests.api.batches import finished_batch
from tests.compatibility.calls import FUNCTIONS
from tests.runner.server import completion, serving

PUBLIC = [name for name in rb.__all__ if inspect.isfunction(getattr(rb, name))]


def misfits(value, wanted, path="result"):
    """Where `value` is not of the type `wanted`."""
    origin, arguments = get_origin(wanted), get_args(wanted)
    if wanted in (Any, object):
        return []
    if origin in (typing.Union, types.UnionType):
        tried = [misfits(value, one, path) for one in arguments]
        # The closest alternative is one that fails further in.
        return min(tried, key=lambda found: (any(f"{path} is" in one for one in found), len(found)))
    if typing.is_typeddict(wanted) and isinstance(value, dict):
        hints = get_type_hints(wanted)
        return [
            *(f"{path}.{key} is missing" for key in wanted.__required_keys__ - value.keys()),
            *(f"{path}.{key} is not declared" for key in value.keys() - hints.keys()),
            *(
                found
                for key in value.keys() & hints.keys()
                for found in misfits(value[key], hints[key], f"{path}.{key}")
            ),
        ]
    if origin in (dict, Mapping) and isinstance(value, origin):
        pairs = (pair for item in value.items() for pair in zip(item, arguments, strict=True))
        return sorted({found for pair in pairs for found in misfits(*pair, f"{path}.*")})
    if origin in (list, Sequence) and isinstance(value, origin):
        return sorted({found for one in value for found in misfits(one, arguments[0], f"{path}[]")})
    if origin is Literal:
        fits = value in arguments
    elif wanted in (int, float, str):
        # Exactly, since numpy's numbers are no JSON.
        fits = type(value) in ((int, float) if wanted is float else (wanted,))
    else:
        fits = not typing.is_typeddict(wanted) and isinstance(value, origin or wanted)
    return [] if fits else [f"{path} is {type(value).__name__}, not {wanted}"]


def assert_fits(name, result):
    found = misfits(result, get_type_hints(getattr(rb, name))["return"])
    assert not found, "; ".join(found)


def _period(folder):
    return rb.load(folder, "test")[0]


def _answers(folder):
    return [{"id": task["id"], "answer": task["answer"]} for task in rb.load(folder, "test")[1:]]


def _run(folder):
    with serving([], lambda call: completion("{}")) as server:
        question = rb.messages(_period(folder))[-1]["content"]
        server.known[question] = 0, None
        return rb.run(folder, model="m", base_url=server.url, out="period-run", limit=1)


ON_PERIODS = {
    "generate": lambda _: rb.generate(
        "p", seed=1, recipe={"kind": "period", "items": [20, 20], "sizes": {"test": 1}}, jobs=1
    ),
    "show": lambda folder: rb.show(folder, _period(folder)["id"], _answers(folder)),
    "verify": lambda folder: rb.verify([_period(folder)], second_opinion="none", jobs=1),
    "measure_contamination": lambda folder: rb.measure_contamination([_period(folder)], folder),
    "reconcile": lambda _: rb.reconcile("ledger.csv", "statement.sta"),
    "run": _run,
    "run_engine": lambda folder: rb.run_engine(folder, [sys.executable, "-V"], out="e", limit=1),
    "write_batch": finished_batch,
    "read_batch": lambda folder: rb.read_batch(
        folder, finished_batch(folder)["out"], "output.jsonl"
    ),
    "skill_reward": lambda folder: rb.skill_reward(None, [""], answer=[_period(folder)["answer"]]),
    "grade": lambda folder: rb.grade(_period(folder), "{}"),
    "run_record": rb.run_record,
    "score": lambda folder: rb.score(folder, _answers(folder)),
    "compare": lambda folder: rb.compare(folder, _answers(folder), _answers(folder)[1:]),
    "audit_runs": lambda folder: rb.audit_runs(folder, {"mine": _answers(folder)}),
    "export_dataset": lambda folder: rb.export_dataset(folder, "files", format="files", jobs=1),
}
_CALLED = {name.split()[0] for name in FUNCTIONS} | ON_PERIODS.keys()


@pytest.mark.parametrize("call", [name for name in FUNCTIONS if name.split()[0] in PUBLIC])
def test_a_result_on_pairs_fits_its_type(here, call):
    name = call.split()[0]
    result = rb.freeze("names", calendars=True) if name == "freeze" else FUNCTIONS[call]()
    assert_fits(name, result)


@pytest.mark.parametrize("name", ON_PERIODS)
def test_a_result_on_periods_fits_its_type(here, periods, name):
    assert_fits(name, ON_PERIODS[name](periods))


def test_the_tasks_fit_their_types(here, periods):
    assert misfits(rb.load("data"), list[rb.Task]) == []
    assert misfits(rb.load(periods), list[rb.task.PeriodTask]) == []


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_function_is_tried_here_and_returns_no_untyped_dict(name):
    assert name in _CALLED
    assert get_origin(get_type_hints(getattr(rb, name))["return"]) is not dict


def test_the_check_finds_each_kind_of_misfit():
    class Row(TypedDict):
        n: int
        note: NotRequired[str | None]

    assert misfits([{"n": 1}, {"n": 2, "note": None}], list[Row]) == []
    assert misfits([{"n": True}, {"m": 1}], list[Row] | None) == [
        "result[].m is not declared",
        "result[].n is bool, not <class 'int'>",
        "result[].n is missing",
    ]
