"""Each clause on a period that it decides, and the edges that random periods seldom reach."""

from itertools import combinations
from pathlib import Path
from random import Random

import pytest

from reconbench import InputError
from reconbench.clauses import CLAUSES, HABITS, SWITCHES, later_clauses
from reconbench.task import FLAGS, PASSES, REASONS
from reconbench.verifier.periods import settle, steps
from reconbench.verifier.periods.items import Period
from reconbench.verifier.periods.parties import AgreementIndex, Outweighs, agree, party_of
from reconbench.verifier.periods.rationale import rationales_of
from reconbench.verifier.periods.settlement import prove
from reconbench.verifier.periods.steps import StepBudget
from reconbench.verifier.periods.subset_sums import subsets_summing_to
from tests.verifier.periods.months import ANN, BOB, POLICY, awkward, line, month, row

REF = "INV-25-31007"
IBAN, OTHER_IBAN = "DE02120300000000202051", "DE89370400440532013000"
RULES = POLICY | {"amount_tolerance": "0.05", "fees": ["15.00"]}


def said(rows, lines, without=(), **policy):
    answer = settle(month(rows, lines), RULES | policy, without).answer
    groups = [" ".join(g["ledger"] + g["bank"] + g["flags"]) for g in answer["groups"]]
    return ", ".join(groups + [f"{item['id']} {item['reason']}" for item in answer["open"]])


def billed(amount, party=ANN, day=5, **more):
    return row(amount, party, day, REF, **more)


def quoting(amount, party=ANN, day=8, **more):
    return line(amount, party, day, REF, **more)


def dollars(amount, rate="0.9"):
    return billed(amount, currency="USD", fx_rate=rate)


APART, SHORT = "L1 MISSING_MESSAGE, B1 UNIDENTIFIED", "L1 B1 AMOUNT_MISMATCH"
TIE = "L1 AMBIGUOUS, L2 AMBIGUOUS, B1 AMBIGUOUS"
CROWD = [row(1), row(2), *(row(1000 + n) for n in range(29))]

# The rows, the lines, and how the answer starts with the clause and without it.
DECIDED = {
    "declared_charges": ([billed(-100)], [quoting(-107, charges=7)], "L1 B1", SHORT),
    "conversion": ([dollars(100)], [quoting(90)], "L1 B1", APART),
    "batch_citation": ([row(1, batch="RUN-1")], [line(2, None, 8, "run 1")], SHORT, APART),
    "number_citation": ([billed(1)], [line(2, narrative="no 031007")], SHORT, APART),
    "fee_allowance": ([row(100)], [line(85)], "L1 B1", APART),
    "discount_allowance": ([row(-100, discount=2)], [line(-98)], "L1 B1", APART),
    "amount_tolerance": ([billed(100)], [quoting(100.05)], "L1 B1", SHORT),
    "fx_tolerance": ([dollars(100)], [quoting(90.09)], "L1 B1", "L1 B1 FX_CONVERSION_ERROR"),
    "short_number": ([row(80, BOB, 5, "1001")], [line(5, ANN, 8, "INV-1001")], APART, SHORT),
    "fee_line": (
        [billed(-100)],
        [quoting(-100), quoting(-3, type="fee")],
        "L1 B1, B2 BANK_ONLY",
        "L1 B1 B2 AMOUNT_MISMATCH",
    ),
    "shared_reference": (
        [billed(900), billed(900, day=31)],
        [quoting(900)],
        "L1 B1, L2 OUTSTANDING",
        "L1 L2 B1 DUPLICATE",
    ),
    "whole_batch": (
        [row(2, batch="RUN-1"), row(3, BOB, batch="RUN-1")],
        [line(5, narrative="RUN-1")],
        "L1 MISSING_MESSAGE, L2 MISSING_MESSAGE, B1 UNIDENTIFIED",
        "L1 L2 B1",
    ),
    "reference": ([billed(1)], [quoting(1, BOB)], "L1 B1", APART),
    "party": ([row(1)], [line(1)], "L1 B1", APART),
    "allowance": ([row(100)], [line(85)], "L1 B1", APART),
    "amount": ([row(1)], [line(1, None)], "L1 B1", APART),
    "zero_sum": (
        [row(5), row(2), row(-2)],
        [line(5)],
        "L1 B1, L2 MISSING_MESSAGE, L3 MISSING_MESSAGE",
        "L1 AMBIGUOUS, L2 AMBIGUOUS, L3 AMBIGUOUS, B1 AMBIGUOUS",
    ),
    "crowd": (CROWD, [line(3)], "L1 MISSING_MESSAGE, ...", "L1 L2 B1, ..."),
    "elimination": (
        [row(5, day=1), row(5, day=9)],
        [line(5, day=2), line(5, day=10)],
        "L1 B1, L2 B2",
        "L1 AMBIGUOUS, L2 AMBIGUOUS, B1 AMBIGUOUS, B2 AMBIGUOUS",
    ),
    "interchangeable": ([row(5)] * 2, [line(5)] * 2, "L1 L2 B1 B2", TIE + ", B2 AMBIGUOUS"),
    "RETURNED": (
        [billed(-40)],
        [quoting(-40), quoting(40, type="return")],
        "L1 B1 B2 RETURNED",
        "L1 B1 B2 AMOUNT_MISMATCH",
    ),
    "DUPLICATE": ([billed(4)], [quoting(4)] * 2, "L1 B1 B2 DUPLICATE", "L1 B1 B2 AMOUNT_MISMATCH"),
    "FX_CONVERSION_ERROR": ([dollars(100)], [quoting(90.1)], "L1 B1 FX_CONVERSION_ERROR", SHORT),
    "AMOUNT_MISMATCH": ([billed(100)], [quoting(100.06)], SHORT, "L1 B1"),
    "BENEFICIARY_MISMATCH": (
        [billed(-1)],
        [quoting(-1, BOB)],
        "L1 B1 BENEFICIARY_MISMATCH",
        "L1 B1",
    ),
    "VALUE_DATE_MISMATCH": (
        [billed(1)],
        [quoting(1, day=26)],
        "L1 B1 VALUE_DATE_MISMATCH",
        "L1 B1",
    ),
    "AMBIGUOUS": ([row(5)] * 2, [line(5)], TIE, "L1 MISSING_MESSAGE, ..."),
    "OUTSTANDING": ([row(5, day=12)], [], "L1 OUTSTANDING", "L1 MISSING_MESSAGE"),
    "MISSING_MESSAGE": ([row(5, day=11)], [], "L1 MISSING_MESSAGE", ""),
    "BANK_ONLY": ([], [line(5, type="interest")], "B1 BANK_ONLY", "B1 UNIDENTIFIED"),
    "UNIDENTIFIED": ([], [line(5)], "B1 UNIDENTIFIED", ""),
}


@pytest.mark.parametrize("name", sorted({*SWITCHES} - later_clauses(1) - {*HABITS}))
def test_a_clause_decides_its_case(name):
    rows, lines, *expected = DECIDED[name]
    for without, outcome in zip(((), {name}), expected, strict=True):
        answer = said(rows, lines, without)
        assert answer.startswith(outcome[:-3]) if outcome.endswith("...") else answer == outcome


def test_the_clauses_name_the_passes_flags_and_reasons_in_order():
    for part, names in (("pass", PASSES), ("flag", FLAGS), ("reason", REASONS)):
        assert tuple(clause.name for clause in CLAUSES if clause.part == part) == names
    with pytest.raises(InputError, match="not 'window'"):
        said([], [], {"window"})


def test_thirty_eligible_rows_are_no_crowd():
    assert said(CROWD[:30], [line(3)]).startswith("L1 L2 B1, ")


def test_a_best_choice_need_not_explain_the_most_lines():
    # L1 goes with B1, or with B2 and B3. Neither explains what the other does.
    assert said([row(5)], [line(5), line(2), line(3)]).count("AMBIGUOUS") == 4


def test_a_short_group_in_a_tie_stays_as_it_was_and_takes_no_allowance():
    rows = [billed(100), row(50), row(50), row(65)]
    expected = f"{SHORT}, L2 AMBIGUOUS, L3 AMBIGUOUS, L4 MISSING_MESSAGE"
    assert said(rows, [quoting(150)]) == expected


def test_allowances_never_add_up():
    assert said([billed(100, discount=2)], [quoting(83)]) == SHORT
    assert said([billed(100)], [quoting(84.99)]) == SHORT


def test_a_conversion_rounds_half_away_from_zero():
    for sign in (1, -1):
        rows, lines = [dollars(sign * 0.25, "0.5")], [quoting(sign * 0.13)]
        assert said(rows, lines, fx_tolerance="0") == "L1 B1"


def test_amounts_past_64_bits_are_exact():
    huge = 2**64
    rows = [row(huge + 1), row(huge + 2), row(1), row(2), row(2 * huge + 7)]
    assert said(rows, [line(2 * huge + 3)]).startswith("L1 L2 B1, L3 MISSING")


def test_digits_past_the_minor_unit_are_not_rounded_away():
    fields = month([billed(0) | {"amount": "10.004"}], [quoting(10)])
    (group,) = settle(fields, POLICY).answer["groups"]
    assert (group["flags"], group["difference"]) == (["AMOUNT_MISMATCH"], "-0.004")


def test_a_currency_without_decimals_has_none_in_its_answer():
    rows, lines = (
        [billed(0) | {"amount": "900", "currency": None}],
        [quoting(0) | {"amount": "885"}],
    )
    settlement = settle(month(rows, lines) | {"currency": "JPY"}, RULES)
    assert settlement.answer["groups"][0]["difference"] == settlement.proof["differences"] == "-15"
    assert settlement.evidence["groups"][0]["allowance"] == "fee"


@pytest.mark.parametrize("text", ["bu\u0308ro 1234", "BÜRO-１２３４"])
def test_a_reference_is_cited_however_unicode_spells_it(text):
    assert said([row(1, BOB, 5, "Büro/1234")], [line(1, narrative=text)]) == "L1 B1"


def test_a_placeholder_is_no_name():
    assert said([row(1, "-"), row(2, "-")], [line(3)]).count("MISSING_MESSAGE") == 2
    assert said([row(1, "-")], [line(1)]) == "L1 B1"


@pytest.mark.parametrize(
    ("account", "flags"),
    [(IBAN.lower(), ""), ("202051", ""), (OTHER_IBAN, " BENEFICIARY_MISMATCH")],
)
def test_the_right_name_on_another_account_is_flagged(account, flags):
    rows, lines = [row(-1, party_account=IBAN)], [line(-1, party_account=account)]
    assert said(rows, lines) == "L1 B1" + flags


@pytest.mark.parametrize(
    ("party", "account", "is_flagged"),
    [
        ("Payee 07", None, False),
        ("Payee 07", OTHER_IBAN, True),
        ("Payee 99", None, True),
        (None, IBAN, False),
        (None, OTHER_IBAN, True),
        (None, "202051", False),
    ],
)
def test_a_large_runs_payee_is_compared_with_every_row(party, account, is_flagged):
    rows = [billed(-1, f"Payee {n:02}", party_account=IBAN) for n in range(40)]
    lines = [quoting(-39, None), quoting(-1, party, party_account=account)]
    assert ("BENEFICIARY_MISMATCH" in said(rows, lines)) == is_flagged


@pytest.mark.parametrize("edition", [1, 2])
def test_the_index_of_parties_finds_what_comparing_every_pair_finds(edition):
    draw = Random(1)
    words = [
        "Abc",
        "Ac",
        "Acb",
        "A",
        "Äb",
        "Aeb",
        "&",
        "And",
        "A-B",
        "Abcabcabcabcabcabcabcabc",
        "B",
    ]
    names = [" ".join(draw.choices(words, k=draw.randint(1, 4))) for _ in range(120)]
    names += [name[:28] + draw.choice(["", "+"]) for name in names if len(name) > 28]
    names += ["Ab Bc", "Bc Ab", "Bc A", "Bc Ab B"]
    accounts = [None, None, None, "1", "2", IBAN, OTHER_IBAN, "202051", "37040044/532013000"]
    without = later_clauses(edition)
    parties = {party_of(name, draw.choice(accounts), without) for name in [*names, None]}
    index = AgreementIndex(parties)
    parties_asked = {p._replace(outweighs=Outweighs.ANY_NAME) for p in parties if p.outweighs}
    for party in parties | parties_asked:
        expected = {other for other in parties if agree(party, other)}
        assert index.agreeing(party, StepBudget(10**9)) == expected, party


def test_meeting_in_the_middle_finds_each_sum_once():
    draw, found = Random(2), 0
    for _ in range(150):
        low, high = draw.choice([(1, 6), (1, 60), (-9, 20), (-30, 0), (0, 9)])
        amounts = sorted(draw.randint(low, high) for _ in range(draw.randint(1, 11)))
        targets = {sum(draw.sample(amounts, draw.randint(1, len(amounts)))) for _ in range(2)}
        fewest, most = draw.randint(1, 2), draw.randint(1, 9)
        ways = {way for n in range(fewest, most + 1) for way in combinations(amounts, n)}
        expected = sorted(way for way in ways if sum(way) in targets)
        assert (
            sorted(subsets_summing_to(targets, amounts, fewest, most, StepBudget(10**9)))
            == expected
        )
        found += len(expected)
    assert found > 300


def test_the_proof_fails_on_a_wrong_answer():
    rows, lines = [billed(100), row(7, BOB), row(-7, BOB)], [quoting(80, charges=2)]
    fields = month(rows, lines)
    period, answer = Period(fields, POLICY, frozenset()), settle(fields, POLICY).answer
    (group,), left = answer["groups"], answer["open"]
    assert prove(period, [group], left) == {
        **{"bank": "80.00", "ledger": "100.00", "differences": "-18.00", "charges": "2.00"},
        **{"open_bank": "0.00", "open_ledger": "0.00", "residual": "0.00"},
        **{"without_rate": [], "holds": True},
    }
    assert prove(period, [group | {"difference": "-18.01"}], left)["residual"] == "0.01"
    for groups, open_items in (([group], left[:1]), ([group], []), ([group], left * 2), ([], left)):
        assert not prove(period, groups, open_items)["holds"]


def test_evidence_names_the_citation_the_allowance_and_what_was_not_compared():
    rows, lines = [billed(100, party_account=IBAN), row(50)], [line(135, narrative="no 31007")]
    assert settle(month(rows, lines), RULES).evidence["groups"] == [
        {
            "ledger_total": "150.00",
            "bank_total": "135.00",
            "allowance": "fee",
            "citations": [{"line": "B1", "kind": "number", "text": "31007", "rows": 1}],
            "ruled_out": [],
            "compared": ["amount", "value_date", "reference", "party"],
            "not_compared": ["party_account"],
            "notes": [],
            "habits": [],
            "expected": None,
        }
    ]


def test_evidence_names_the_candidate_that_elimination_rules_out():
    evidence = settle(month(*DECIDED["elimination"][:2]), POLICY).evidence
    assert evidence["groups"][0]["ruled_out"] == [{"ledger": ["L1"], "bank": ["B2"]}]


def test_rows_of_one_day_are_cited_in_the_order_of_the_ledger_whatever_their_parties():
    rows = [billed(1, f"Annerley {letter}") for letter in "KJIHGFEDCBA"]
    (rationale,), _ = rationales_of(month(rows, [quoting(11, "Annerley")]), POLICY)
    assert "(L1, L2, L3, L4, L5, L6, 5 more)" in rationale


def test_an_ambiguous_item_has_a_candidate_of_its_own_and_a_rival():
    ties = 0
    for seed in range(200):
        for item in settle(*awkward(seed)).report["open"]:
            if item["reason"] == "AMBIGUOUS":
                own, *rivals = (frozenset(k["ledger"] + k["bank"]) for k in item["rivals"])
                assert item["id"] in own, seed
                assert any(rival & own and rival != own for rival in rivals), seed
                ties += 1
    assert ties > 100


def test_the_manual_names_each_clause_and_each_limit():
    manual, habits = (
        (Path(__file__).parents[3] / "docs" / page).read_text(encoding="utf-8")
        for page in ("period-rules.md", "habits.md")
    )
    pages = dict.fromkeys(SWITCHES, manual) | dict.fromkeys(HABITS, habits)
    assert [name for name, page in pages.items() if f"`{name}`" not in page] == []
    for limit in (steps.FREE_STEPS, steps.SHARED_STEPS, steps.MOST_STEPS):
        assert f"{limit:,}" in manual.split()
