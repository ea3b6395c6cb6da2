"""Status 0 means that all was written, and 1 only that a check failed."""

import os
import subprocess
import sys

import pytest

from reconbench.cli import COMMANDS, main
from tests.dataset.helpers import PINNED, cli, rows_of

SHOW = ("show", PINNED, rows_of(PINNED / "test-00000.jsonl")[0]["id"])


def command(*arguments, unbuffered="", **options):
    return subprocess.run(
        [sys.executable, "-m", "reconbench", *map(str, arguments)],
        env=os.environ | {"PYTHONUNBUFFERED": unbuffered, "PYTHONDONTWRITEBYTECODE": "1"},
        encoding="utf-8",
        **{"stderr": subprocess.PIPE} | options,
    )


def small_disk():
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))


@pytest.mark.parametrize("name", COMMANDS)
@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (KeyboardInterrupt(), 130, "Stopped."),
        (MemoryError(), 2, "out of memory"),
        (EOFError("\x1b[2J"), 3, "EOFError: \\x1b[2J"),
        (BrokenPipeError(32, "Broken pipe"), 2, "Broken pipe"),
    ],
    ids=["ctrl-c", "memory", "unexpected", "socket"],
)
def test_whatever_stops_a_command_is_no_failed_check(monkeypatch, name, error, status, message):
    def stop():
        raise error

    subcommand = main.get_command(None, name)
    grouped = {(name, verb): one for verb, one in getattr(subcommand, "commands", {}).items()}
    for words, one in (grouped or {(name,): subcommand}).items():
        monkeypatch.setattr(one, "params", [])
        monkeypatch.setattr(one, "callback", stop)
        result = cli(*words)
        assert (result.exit_code, result.stdout) == (status, "")
        assert message in result.stderr
        assert ("Traceback" in result.stderr) == (status == 3)


@pytest.mark.posix
@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("arguments", [(*SHOW, "--json"), ("--version",)], ids=["json", "version"])
def test_output_that_is_cut_short_is_an_error(tmp_path, arguments, unbuffered):
    with (tmp_path / "out").open("wb") as out:
        done = command(*arguments, unbuffered=unbuffered, stdout=out, preexec_fn=small_disk)
    message = "Error: standard output is cut short: File too large\n"
    assert (done.returncode, done.stderr) == (2, message)


@pytest.mark.posix
def test_the_status_holds_when_the_message_finds_no_room_either(tmp_path):
    with (tmp_path / "out").open("wb") as out:
        assert command(*SHOW, stdout=out, stderr=out, preexec_fn=small_disk).returncode == 2


def test_a_reader_that_has_left_ends_the_command_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        done = command(*SHOW, stdout=pipe)
    assert (done.returncode, done.stderr) == (141, "")


@pytest.mark.posix
@pytest.mark.parametrize(
    "arguments",
    [
        ("generate", "--seed", 1),
        ("verify", PINNED),
        ("contamination", PINNED),
        ("export", PINNED, "--format", "sft"),
        ("audit", PINNED),
    ],
    ids=lambda arguments: arguments[0],
)
def test_a_loop_of_links_as_out_is_bad_input(tmp_path, arguments):
    (loop := tmp_path / "loop").symlink_to("loop")
    result = cli(*arguments, "--out", loop)
    assert result.exit_code == 2
    assert str(loop) in result.stderr
