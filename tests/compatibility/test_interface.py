"""What the latest release documented is still there and means the same. More may be added."""

import pytest

import reconbench
from tests.compatibility import interface
from tests.compatibility.calls import released

NAMES, COMMANDS = released("431156c", "names"), released("431156c", "commands")


def broken_parameters(then, now):
    """The ways in which a call that fitted `then` could fail with `now`, or mean another thing."""
    by_name = {name: (place, kind, default) for place, (name, kind, default) in enumerate(now)}
    for place, (name, kind, default) in enumerate(then):
        if name not in by_name:
            yield f"{name} is gone"
            continue
        new_place, new_kind, new_default = by_name.pop(name)
        if new_kind != kind and (kind, new_kind) != ("KEYWORD_ONLY", "POSITIONAL_OR_KEYWORD"):
            yield f"{name} is {new_kind}"
        if kind == "POSITIONAL_OR_KEYWORD" and new_place != place:
            yield f"{name} has moved"
        if default is not None and new_default != default:
            yield f"{name} is {new_default} by default, not {default}"
    for name, (_, kind, default) in by_name.items():
        if default is None and not kind.startswith("VAR_"):
            yield f"{name} is new and required"


@pytest.mark.parametrize("name", NAMES)
def test_a_public_name_is_still_there(name):
    then, now = NAMES[name], interface.describe(interface.lookup(name))
    if "value" in then:
        old, new = then["value"], now["value"]
        assert (new[: len(old)] if isinstance(old, list) else new) == old
    for listed in then.keys() & {"keys", "members", "caught_as"}:
        assert set(then[listed]) <= set(now[listed])
    assert list(broken_parameters(then.get("parameters", ()), now.get("parameters", ()))) == []


def test_the_package_still_lists_its_names():
    then = {name.removeprefix("reconbench:") for name in NAMES if name.startswith("reconbench:")}
    assert then <= set(reconbench.__all__)
    assert list(reconbench.LABELS) == NAMES["reconbench:LABELS"]["value"]


@pytest.mark.parametrize(
    ("changed", "fault"),
    [
        (lambda a, b=1, z=0, *, c=2, d=3: 0, None),
        (lambda a, z=0, b=1, *, c=2: 0, "b has moved"),
        (lambda a, *, b=1, c=2: 0, "b is KEYWORD_ONLY"),
        (lambda a, b=1, *, c=3: 0, "c is 3 by default, not 2"),
        (lambda a, b=1: 0, "c is gone"),
        (lambda a, b=1, *, c=2, d: 0, "d is new and required"),
    ],
)
def test_additions_pass_and_changes_do_not(changed, fault):
    then, now = (interface.describe(f)["parameters"] for f in (lambda a, b=1, *, c=2: 0, changed))
    assert next(broken_parameters(then, now), None) == fault


def assert_takes_the_same(name, then, now):
    assert then["required"] >= now["required"], name
    assert then["repeats"] <= now["repeats"], name
    assert not now["choices"] or set(now["choices"]) >= set(then["choices"] or [None]), name
    assert (now["is_flag"], now["alone_means"]) == (then["is_flag"], then["alone_means"]), name
    if not then["required"]:
        assert now["default"] == then["default"], name


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_takes_what_it_took(name):
    then, now = COMMANDS[name], interface.commands()[name]
    assert then["options"].keys() <= now["options"].keys()
    for flag, option in now["options"].items():
        if flag in then["options"]:
            assert_takes_the_same(flag, then["options"][flag], option)
        else:
            assert not option["required"], flag
    count = len(then["arguments"])
    for old, new in zip(then["arguments"], now["arguments"][:count], strict=True):
        assert_takes_the_same("an argument", old, new)
    assert not any(argument["required"] for argument in now["arguments"][count:])


def test_the_entry_points_and_extras_are_still_there():
    assert set(released("431156c", "entry_points")["entry points"]) <= set(interface.entry_points())
