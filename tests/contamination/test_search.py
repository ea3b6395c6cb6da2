import random

import pytest

from reconbench.contamination.results import NEAR_THRESHOLD
from reconbench.contamination.shared_values import NEAR_BITS, ValueIndex, similarity
from reconbench.contamination.text import (
    NeedleIndex,
    name_words,
    numbers_in,
    plain_number,
    squashed,
)
from reconbench.kinds.pair.contamination.mentions import needles, share_mentioned
from reconbench.kinds.pair.contamination.search import surface_forms
from reconbench.kinds.pair.contamination.similarity import jaccard, minhashes, payment_shingles
from tests.contamination.neighbours import exact_neighbours

LEDGER = {
    "references": ["FT25090231"],
    "amount": "-12400.50",
    "currency": "CHF",
    "value_date": "2025-09-02",
    "counterparty": "SILVCHZ0XXX",
    "beneficiary": "Müller & Söhne International GmbH",
}


def test_the_index_agrees_with_comparing_every_pair():
    rng = random.Random(1)
    # Some shingles are common and some rare, so both of the index's paths are taken.
    train, test = (
        [
            frozenset(rng.choice("*a") + str(int(rng.paretovariate(0.3))) for _ in range(6))
            for _ in range(size)
        ]
        for size in (300, 150)
    )
    for query, (row, found) in zip(test, exact_neighbours(train, test), strict=True):
        every = [jaccard(query, candidate) for candidate in train]
        assert found == pytest.approx(max(every), abs=1e-6)
        assert row == (every.index(max(every)) if max(every) else None)


def test_a_task_that_shares_nothing_has_no_neighbour():
    assert exact_neighbours([frozenset("a")], [frozenset("b")]) == [(None, 0.0)]


def test_key_values_weigh_ten():
    assert jaccard(frozenset(["*x", "a"]), frozenset(["*x", "b"])) == 10 / 12


def test_minhash_estimates_the_weighted_similarity():
    pair = [frozenset(["*x", *(f"{side}{n}" for n in range(5))]) for side in "ab"]
    first, second = minhashes(pair, num_perm=2048)
    assert first.jaccard(second) == pytest.approx(0.5, abs=0.05)


def test_spelling_does_not_change_the_shingles():
    respelled = {
        "amount": "12400.5",
        "counterparty": "SILVCHZ0",
        "beneficiary": "MUELLER AND SOEHNE INTERNAT+",
    }
    assert payment_shingles(LEDGER | respelled) == payment_shingles(LEDGER)
    assert name_words("Århus-Søn") == name_words("AARHUS SOEN") == ("ARHUS", "SON")


@pytest.mark.parametrize(
    ("name", "abbreviations"),
    [
        ("MULLER AND SOHNE INTL GMBH", {"INTERNATIONAL>INTL"}),
        ("MUELLER AND SOEHNE INTERNAT", set()),
        ("MULLER AND SOHNE EXPORT", set()),
    ],
)
def test_a_shortened_word_is_an_abbreviation_and_a_cut_one_is_not(name, abbreviations):
    forms = surface_forms(LEDGER, [{"beneficiary": name}], "", None)
    assert {form for kind, form in forms if kind == "abbreviated_words"} == abbreviations


@pytest.mark.parametrize(
    ("text", "share"),
    [
        ("CHF 12'400.50 on 2 September", 0.5),
        ("12.400,50 CHF am 2025-09-02", 0.75),
        (":32A:250902CHF12400,5 :58A:SILVCHZ0", 1.0),
        ("112400.50 on 2025-09-02 to SILVCHZ0", 0.0),
        ("12400.51 on 2025-09-02 to SILVCHZ0", 0.0),
    ],
)
def test_a_mention_needs_the_amount(text, share):
    assert share_mentioned(LEDGER, text, squashed(text)) == share


def test_a_round_amount_needs_the_date_or_the_bank_too():
    ledger = LEDGER | {"amount": "-25000.00"}
    texts = ["CHF 25,000", "CHF 25,000 to SILVCHZ0"]
    assert [share_mentioned(ledger, text, squashed(text)) for text in texts] == [0.0, 0.75]


def test_needles_are_found_across_line_breaks_and_at_both_ends():
    index = NeedleIndex(needles(["FT25090231"], []) | needles(["A1"], [":20:A1\r\n:21:NONREF:32A"]))
    assert index.search(squashed("FT2509\n0231")) == {b"ft25090231"}
    assert index.search(squashed("see :20:A1 :21:NONREF:32A")) == {b"a1:21:nonref:32a"}
    assert index.search(b"xx25090231a1") == index.search(b"") == set()
    assert NeedleIndex([]).search(b"any text at all") == set()


@pytest.mark.parametrize(
    "text",
    [
        ":61:2509020902D12400,5NTRF",
        '<Amt Ccy="CHF">12400.50</Amt>',
        "INV-1,12400.50,CHF",
        "CHF 12'400.50.",
        "12,400.50, paid",
        "12.400,50 €",
        "12\u202f400,50",
    ],
)
def test_an_amount_is_found_in_any_spelling(text):
    assert "12400.5" in numbers_in(text)


def test_a_whole_amount_is_found_in_any_spelling():
    for text in ("JPY71744,", "DOC57,71744,JPY", "71,744", "71.744,00", "71744.00"):
        assert "71744" in numbers_in(text), text


def test_the_threshold_is_the_same_on_both_scales():
    assert similarity(NEAR_BITS) == pytest.approx(NEAR_THRESHOLD)


def test_round_amounts_and_sheer_size_are_no_evidence():
    telling, round_ones = {"1234.56", "98765.43"}, {"1000", "2500", "50000"}
    index = ValueIndex([{"amounts": telling}, {"amounts": round_ones}])
    assert index.evidence({"amounts": telling | round_ones}, NEAR_BITS).keys() == {0}
    many = {f"{whole}.{cents}" for whole in range(1000, 1400) for cents in range(11, 99)}
    assert index.evidence({"amounts": many | telling}, NEAR_BITS) == {}


def test_names_from_a_small_pool_are_no_evidence():
    rng, pool = random.Random(0), [f"name{number}" for number in range(40)]
    index = ValueIndex([{"names": set(rng.sample(pool, 10))} for _ in range(100)])
    rows = ({"names": set(rng.sample(pool, 10))} for _ in range(100))
    assert not any(index.evidence(row, NEAR_BITS) for row in rows)


def test_another_payment_to_the_same_party_is_no_copy():
    party = {"names": {"a name"}, "accounts": {"an account"}, "banks": {"a bank"}}
    index = ValueIndex([party | {"amounts": {"1234.56"}}])
    assert not index.evidence(party | {"amounts": {"6543.21"}}, NEAR_BITS)
    assert index.evidence(party | {"amounts": {"1234.56"}}, NEAR_BITS)


def test_large_periods_with_many_all_but_round_amounts_are_no_copies():
    rng = random.Random(0)
    test, train = (
        {
            "amounts": {
                plain_number(f"{rng.randint(10, 99) * 1000 + rng.expovariate(0.5):.2f}")
                for _ in range(10_000)
            }
        }
        for _ in range(2)
    )
    assert len(test["amounts"] & train["amounts"]) > 500
    assert not ValueIndex([test]).evidence(train, NEAR_BITS)


def test_every_kind_of_space_is_squashed():
    spaces = filter(str.isspace, map(chr, range(0x10000)))
    assert {squashed(f"Ü{space}B") for space in spaces} == {"üb".encode()}
