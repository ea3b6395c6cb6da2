import json
from itertools import combinations
from pathlib import Path

import pytest

from reconbench.generator.sampling.names import pool_of_name, to_ascii
from reconbench.generator.sampling.pools import POOLS
from reconbench.resources import SEEDS
from tests.generator.corpus import corpus, sound


def splits():
    return [corpus("train", 800, seed=8), corpus("validation", 300, seed=9), corpus()]


def values(tasks, field):
    records = (r for t in sound(tasks) for r in (t["fields"]["ledger"], *t["fields"]["entries"]))
    return {record[field] for record in records if record[field]}


@pytest.mark.parametrize(
    "field, unit",
    [
        ("beneficiary", lambda name: "".join(filter(str.isalpha, to_ascii(name).upper()))),
        ("beneficiary_account", lambda number: number.replace(" ", "")),
        ("counterparty", lambda bic: bic[:4]),
    ],
)
def test_no_name_account_or_bank_is_in_two_splits_across_seeds(field, unit):
    pools = [set(map(unit, values(tasks, field))) for tasks in splits()]
    assert min(map(len, pools)) > 50
    for one, other in combinations(pools, 2):
        assert not one & other


def version_1(split):
    shard = Path(__file__).parents[1] / "pinned" / f"{split}-00000.jsonl"
    return list(map(json.loads, shard.read_text("utf-8").splitlines()))


def remainders(accounts):
    """By three, of those numbers that end in no check digit. It is the same throughout a pool."""
    digits = {"AT": 11, "CH": 12, "DE": 10, "DK": 10, "GB": 8, "IE": 8, "IT": 12, "NL": 9, "SE": 12}
    numbers = [number.upper().replace(" ", "") for number in accounts]
    return {int(one[-digits[one[:2]] :]) % 3 for one in numbers if one[:2] in digits}


@pytest.mark.parametrize("pool", POOLS)
def test_version_1_put_each_name_account_and_bank_in_the_pool_that_it_is_in_now(pool):
    """So neither version's train has a party of the other's test or validation."""
    old = version_1(pool) + (version_1("contrast") if pool == "test" else [])
    new = dict(zip(POOLS, splits(), strict=True))
    names = values(old, "beneficiary") | values(new[pool], "beneficiary")
    assert set(map(pool_of_name, names)) == {pool}
    accounts = remainders(values(old, "beneficiary_account"))
    banks = {bic[:3] for bic in values(old, "counterparty")}
    for other, tasks in new.items():
        assert bool(accounts & remainders(values(tasks, "beneficiary_account"))) == (other == pool)
        assert bool(banks & {bic[:3] for bic in values(tasks, "counterparty")}) == (other == pool)


def test_periods_are_ordered_and_end_before_interbank_mt103_did():
    train, validation, test = (values(tasks, "value_date") for tasks in splits())
    assert max(train) < min(validation)
    assert max(validation) < min(test)
    assert max(test) < "2025-11-22"


def test_every_bic_is_a_test_bic():
    assert {bic[7] for bic in values(corpus(), "counterparty")} == {"0"}


def test_the_vocabulary_is_large_and_each_name_is_in_its_own_pool():
    files = list((SEEDS / "names").glob("*.json"))
    names = set()
    for path in files:
        frozen = json.loads(path.read_bytes())["names"]
        for pool in POOLS:
            in_pool = {name for pair in frozen[pool] for name in pair}
            assert set(map(pool_of_name, in_pool)) == {pool}
            names |= in_pool
    assert len(files) >= 10
    assert len(names) >= 50_000
    assert sum(len(name) > 35 for name in names) > 5000
