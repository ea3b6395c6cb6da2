import itertools
import signal
from pathlib import Path

import pytest

import reconbench
from tests.dataset.helpers import cli, contents, only, size_options
from tests.dataset.processes import finish, is_gone, python, wait_until, workers_of

SIZES = only(train=4, validation=40, contrast=20)
# The real command, with small shards. With PAUSE set, it stops for good after three of them.
COMMAND = """
import os, signal, time
from reconbench.cli import datasets, main
from reconbench.kinds.pair.making import MAKER
from contextlib import nullcontext

def pause(done, total):
    if done > 20 and os.environ.get("PAUSE"):
        print("paused", flush=True)
        time.sleep(3600)

signal.signal(signal.SIGINT, signal.default_int_handler)
MAKER.shard_size = lambda recipe: 10
datasets.progress_bar = lambda label: nullcontext(pause)
main()
"""
pytestmark = pytest.mark.usefixtures("small_shards")


def command(out, jobs):
    return "-c", COMMAND, "generate", "--seed=7", "--out", out, "--jobs", jobs, *size_options(SIZES)


def generate(out, **changes):
    return reconbench.generate(out, **{"seed": 7, "sizes": SIZES, "jobs": 1} | changes)


def interrupted(out, **changes):
    def stop(done, total):
        if done > 20:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        generate(out, progress=stop, **changes)


def assert_is_no_dataset(out):
    assert not list(out.glob("*.json*"))
    for arguments in (["verify", out], ["show", out, "any"], ["contamination", out]):
        result = cli(*arguments)
        assert result.exit_code == 2
        assert "has not finished" in result.stderr


@pytest.fixture
def whole(small_shards, tmp_path):
    generate(tmp_path / "whole")
    return contents(tmp_path / "whole")


@pytest.mark.posix
@pytest.mark.parametrize(("ending", "status"), [("SIGKILL", -9), ("SIGINT", 130)])
def test_a_stopped_run_resumes_to_the_same_bytes(whole, tmp_path, ending, status):
    out = tmp_path / "out"
    with python(*command(out, 2), env={"PAUSE": "1"}) as process:
        assert process.stdout.readline() == "paused\n"
        second = cli("generate", "--seed", 8, "--out", out, *size_options(SIZES))
        assert (second.exit_code, "another run is writing" in second.stderr) == (2, True)
        workers = workers_of(process.pid)
        process.send_signal(getattr(signal, ending))
        code, _, errors = finish(process)
    assert code == status
    assert "Traceback" not in errors
    wait_until(lambda: all(map(is_gone, workers)))
    assert_is_no_dataset(out)
    assert generate(out)["resumed"] >= 24
    assert contents(out) == whole


@pytest.mark.posix
def test_a_full_disk_is_a_clear_error_and_the_run_resumes(whole, tmp_path):
    import resource

    # A limit on file size fails a write part-way as a full disk does, and needs no privileges.
    limit = len(whole["train-00000.jsonl"]) + 1

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    out, env = tmp_path / "out", {"PYTHONDONTWRITEBYTECODE": "1"}
    with python(*command(out, 2), preexec_fn=limit_files, env=env) as process:
        status, _, errors = finish(process)
    assert status == 2
    assert "make room, and the same command resumes" in errors
    assert_is_no_dataset(out)
    assert generate(out)["resumed"] == 4
    assert contents(out) == whole


def test_the_old_dataset_stays_whole_until_the_new_one_is_complete(copy, tiny, whole):
    interrupted(copy)
    assert contents(copy).items() > contents(tiny).items()
    assert reconbench.verify(copy, jobs=1, second_opinion="none")["ok"]
    assert generate(copy)["resumed"] == 24
    assert contents(copy) == whole


@pytest.mark.parametrize("other", [{"seed": 8}, {"difficulty": 0.9}, {"recipe": "hard"}], ids=str)
def test_another_runs_shards_are_never_taken_up(whole, tmp_path, other):
    interrupted(tmp_path / "out", **other)
    assert generate(tmp_path / "out")["resumed"] == 0
    assert contents(tmp_path / "out") == whole


def test_other_sizes_keep_only_the_shards_that_fit(whole, tmp_path):
    interrupted(tmp_path / "out", sizes=only(train=26, validation=40))
    assert generate(tmp_path / "out")["resumed"] == 0
    interrupted(tmp_path / "out", sizes=only(validation=24))
    assert generate(tmp_path / "out")["resumed"] == 20
    assert contents(tmp_path / "out") == whole


def test_a_shard_damaged_meanwhile_is_written_again(whole, tmp_path):
    interrupted(out := tmp_path / "out")
    (shard,) = out.rglob("validation-00001.jsonl")
    shard.write_bytes(shard.read_bytes()[:-100])
    assert generate(out)["resumed"] == 14
    assert contents(out) == whole


@pytest.mark.parametrize("moves", [0, 3, 7])
def test_a_run_stopped_while_it_moves_its_shards_in_resumes(copy, whole, monkeypatch, moves):
    rename, count = Path.rename, itertools.count()

    def rename_then_stop(source, target):
        if target.parent == copy and next(count) == moves:
            raise KeyboardInterrupt
        return rename(source, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "rename", rename_then_stop)
        generate(copy)
    with pytest.raises(reconbench.InputError, match="has not finished"):
        reconbench.load(copy)
    assert generate(copy)["resumed"] == 64
    assert contents(copy) == whole
