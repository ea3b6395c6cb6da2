import pickle
from collections.abc import Sequence

import pytest

import reconbench
from tests.dataset.helpers import contents, only, size_options
from tests.dataset.processes import finish, python

SIZES = {"train": 60, "validation": 20, "test": 60, "contrast": 60}
# As a program that has set its own locale, decimal context and random seeds would call us.
UNUSUAL_CALLER = """
import contextlib, decimal, locale, random
with contextlib.suppress(locale.Error):
    locale.setlocale(locale.LC_ALL, "")
decimal.getcontext().prec = 6
decimal.getcontext().rounding = decimal.ROUND_UP
random.seed(1)
from reconbench.cli import main
main()
"""


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reference")
    reconbench.generate(folder, seed=7, sizes=SIZES, jobs=1)
    return folder


@pytest.mark.parametrize(
    ("jobs", "hash_seed", "zone", "locale"),
    [(1, "1", "Pacific/Kiritimati", "C"), (3, "4242", "America/St_Johns", "tr_TR.UTF-8")],
)
def test_same_seed_same_bytes(reference, tmp_path, jobs, hash_seed, zone, locale):
    env = {"PYTHONHASHSEED": hash_seed, "TZ": zone, "LC_ALL": locale}
    env |= {"PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = ["generate", "--seed", 7, "--out", "out", "--jobs", jobs, *size_options(SIZES)]
    with python("-c", UNUSUAL_CALLER, *command, env=env, cwd=tmp_path) as process:
        status, _, errors = finish(process)
    assert status == 0, errors
    assert contents(tmp_path / "out") == contents(reference)


def test_a_larger_split_starts_with_the_smaller_one(reference, tiny):
    for split in ("train", "test", "contrast"):
        name = f"{split}-00000.jsonl"
        assert (reference / name).read_bytes().startswith((tiny / name).read_bytes())


def test_shard_boundaries_change_no_task(reference, small_shards, tmp_path):
    reconbench.generate(tmp_path, seed=7, sizes=only(contrast=34), jobs=1)
    assert len(list(tmp_path.glob("contrast-*.jsonl"))) == 4
    assert reconbench.load(tmp_path) == reconbench.load(reference, "contrast")[:34]


def test_seeds_7_and_8_share_no_task(reference):
    seven = reconbench.load(reference)
    eight = [task for split, size in SIZES.items() for task in reconbench.tasks(8, split)[:size]]
    for column in ("id", "signature", "ledger"):
        assert {task[column] for task in seven}.isdisjoint(task[column] for task in eight)


def test_ids_differ_between_recipes():
    options = [{}, {"recipe": "hard"}, {"difficulty": 0.2}, {"difficulty": 0.3}]
    assert len({reconbench.tasks(7, **each)[0]["id"] for each in options}) == len(options)


@pytest.mark.parametrize("split", ["train", "contrast"])
def test_the_lazy_sequence_gives_the_rows_that_generate_writes(reference, split):
    rows, lazy = reconbench.load(reference, split), reconbench.tasks(seed=7, split=split, size=60)
    assert isinstance(lazy, Sequence)
    assert list(lazy) == rows
    assert [lazy[index] for index in (41, 0, -1)] == [rows[41], rows[0], rows[-1]]
    for part in (slice(3, 8), slice(50, None), slice(9, 2, -3), slice(70, 80)):
        assert list(lazy[part]) == rows[part]
    assert pickle.loads(pickle.dumps(lazy[5:]))[0] == rows[5]


def test_the_lazy_sequence_follows_difficulty(tmp_path):
    reconbench.generate(tmp_path, seed=7, difficulty=0.5, sizes=only(train=8), jobs=1)
    lazy = reconbench.tasks(seed=7, split="train", difficulty=0.5)
    assert list(lazy[:8]) == reconbench.load(tmp_path)
    assert {task["difficulty"] for task in lazy[:8]} == {0.5}


def test_the_lazy_sequence_is_as_long_as_asked():
    assert len(reconbench.tasks(7, "test")) == 2000
    with pytest.raises(IndexError, match="size="):
        reconbench.tasks(7, "test")[2000]
    endless = reconbench.tasks(7, size=10**12)
    assert len(endless[10:]) == 10**12 - 10
    assert endless[-1]["id"] != endless[-2]["id"]


@pytest.mark.parametrize(
    "options",
    [
        {"seed": -1},
        {"seed": "7"},
        {"seed": True},
        {"split": "dev"},
        {"size": -1},
        {"difficulty": 2},
    ],
    ids=str,
)
def test_the_lazy_sequence_checks_its_arguments_at_once(options):
    with pytest.raises(reconbench.InputError, match=next(iter(options))):
        reconbench.tasks(**{"seed": 7} | options)
