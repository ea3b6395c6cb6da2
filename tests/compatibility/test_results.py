"""Results keep their keys, at any depth, and their values. Sentences may be reworded."""

import pytest

from tests.compatibility.calls import COMMANDS, FUNCTIONS, command, outline, released

RESULTS, KEYS, PRINTED = (
    released("340c488", name) for name in ("results", "result_keys", "printed")
)

_SENTENCES = {"detail", "notes", "token_method", "warnings"}
# These depend on the clock or on a library's version.
_UNSTEADY = {"versions"}


def changes(then, now, path="result"):
    """Where `now` lacks something of `then`, or has another value."""
    if isinstance(then, dict) and isinstance(now, dict):
        for key, value in then.items():
            if key not in now:
                yield f"{path}.{key} is gone"
            elif key in _SENTENCES | _UNSTEADY:
                yield from lost_keys(outline(value), outline(now[key]), f"{path}.{key}")
            else:
                yield from changes(value, now[key], f"{path}.{key}")
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for place, pair in enumerate(zip(then, now, strict=True)):
            yield from changes(*pair, f"{path}[{place}]")
    elif now != (pytest.approx(then) if isinstance(then, float) else then):
        yield f"{path} was {then!r:.100} and is {now!r:.100}"


def lost_keys(then, now, path="result"):
    """The same for two outlines. Where the release gave null, anything may stand."""
    if isinstance(then, dict) and isinstance(now, dict):
        for key, value in then.items():
            if key in now:
                yield from lost_keys(value, now[key], f"{path}.{key}")
            else:
                yield f"{path}.{key} is gone"
    elif isinstance(then, list) and isinstance(now, list):
        yield from lost_keys(then[0], now[0], f"{path}[]")
    elif then is not None and now != then:
        yield f"{path} was {then!r:.100} and is {now!r:.100}"


@pytest.mark.parametrize("name", RESULTS)
def test_a_function_returns_what_it_returned(here, name):
    assert list(changes(RESULTS[name], FUNCTIONS[name]())) == []


@pytest.mark.parametrize("name", KEYS)
def test_a_function_returns_the_keys_that_it_returned(here, name):
    assert list(lost_keys(KEYS[name], outline(FUNCTIONS[name]()))) == []


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_prints_the_keys_that_it_printed(here, name):
    status, printed = command(name)
    assert list(lost_keys(PRINTED[name][1], outline(printed))) == []
    assert status == PRINTED[name][0]


def test_additions_pass_and_changes_do_not():
    then = {"rows": [{"n": 1, "detail": "Old words."}]}
    assert not list(changes(then, {"rows": [{"n": 1, "detail": "New words.", "m": 2}], "k": 3}))
    assert list(changes(then, {"rows": [{"n": 2}]})) == [
        "result.rows[0].n was 1 and is 2",
        "result.rows[0].detail is gone",
    ]
    assert list(lost_keys(outline(then), outline({"rows": [{"n": "1"}, {"detail": ""}]}))) == [
        "result.rows[].n was 'number' and is 'text'"
    ]
