"""A pair's rationale walks the rules, and its numbers and near-misses are the task's own."""

import json
import re
from collections import Counter
from datetime import date
from fractions import Fraction
from statistics import median

import pytest

import reconbench
from reconbench import InputError
from reconbench.kinds.pair.checks import rationale
from reconbench.kinds.pair.replies import parse_answer
from reconbench.taxonomy import EXCEPTIONS
from reconbench.verifier import deciding_clauses, judge
from reconbench.verifier.pairs.clauses import CLAUSES
from reconbench.verifier.pairs.rationale import rationale_of
from tests.verifier.test_clauses import CASES, POLICY, fields_of

NUMBER = r"(\d+(?:\.\d+)?)"
# What a rationale must say where the clause decides.
MENTIONS = {
    "no_posting": "^1. Posting: .* This rule fires.$",
    "any_reference": " carries ",
    "reference_in_narrative": "its narrative",
    "whole_reference": "longer than",
    "reference_hyphen": r"-\S+ \(longer than|\S+-\S* \(longer than",
    "reference_case": "in another case",
    "wrapped_reference": "wrapped over two lines",
    "subfield_boundary": r"\?nn",
    "pending": "but is not booked",
    "fee_line": "coded as a fee line",
    "fee_words": "speaks of fees",
    "resent_entry": "counts once",
    "batch": r"[Tt]ransaction \d+ of batch",
    "reversal": "reversal|Reversal",
    "reversal_cancels": "and cancels",
    "reversal_latest": "latest earlier|included charges aside",
    "reversal_earlier": "no earlier posting of",
    "reversal_amount": r"posting of \d",
    "reversal_reference": "[Rr]eversal .* so it cancels nothing",
    "reversal_booked": "reversal that is not booked",
    "corrupt_currency": "not an ISO 4217",
    "corrupt_amount": "amount .* past the minor unit",
    "corrupt_date": "is no date",
    "corrupt_bic": "not a well-formed BIC",
    "corrupt_iban": "wrong IBAN check digits",
    "corrupt_rate": "not a positive number",
    "corrupt_charges": "charges .* past the minor unit",
    "corrupt_original": "'s original (amount|currency)",
    "direction": "but the posting is a (credit|debit)",
    "currency": "no rate to explain it",
    "amount": "the tolerance is",
    "amount_tolerance": "off, (within|exactly at) the tolerance",
    "converted_amount": "fx_tolerance applies",
    "fx_tolerance": "of it\\)",
    "at_limit": "exactly at the tolerance",
    "included_charges": "included charges =",
    "charges_on_credit": r"\+ \S+ included charges",
    "settlement_amount": "not the instructed",
    "deal_leg": "the deal's sold leg",
    "csv_rate": "CSV rate, which explains",
    "only_csv_rate": "only a CSV rate",
    "idle_csv_rate": "is ignored",
    "original_amount": "states an original amount",
    "original_currency": "states an original amount",
    "duplicate": "Posting 2 of",
    "account": "pays account",
    "account_spelling": "only in case or spaces",
    "iban_with_iban": "only one is an IBAN",
    "bank": "first eight characters",
    "branch": "the branches are|The branches are",
    "branch_xxx": "no branch equals XXX",
    "absent_field": "[Nn]o (name|account|name or account|BIC) on the",
    "name": "neither the same nor partial",
    "name_case": "differ only in case",
    "name_spacing": "differ only in.* spacing|an & left out",
    "name_punctuation": "differ only in.* punctuation",
    "name_accents": "differ only in.* accent",
    "name_umlauts": "accented letters spelled out",
    "name_ampersand": "& for AND",
    "name_cut": "27 are enough",
    "cut_length": "short of the 27",
    "dropped_words": "is dropped",
    "shortened_words": "is shortened to",
    "first_letter": "another first letter",
    "letter_order": "letters in another order",
    "word_order": "[Ww]ord \\d+ of the names",
    "name_hyphens": "hyphens separate words",
    "value_date": "value date is",
    "weekend": "a weekend day of the policy",
    "closed_days": "a closed day of the policy",
    "every_posting": " carries (it too|.* carries)",
    "rule_order": "This rule fires.$",
}


def told(ledger, entries):
    numbered = [{"servicer_reference": f"B{n}"} | entry for n, entry in enumerate(entries, 1)]
    return rationale_of(fields_of(ledger, numbered), POLICY)


@pytest.fixture(scope="module")
def explained():
    tasks = [
        *reconbench.tasks(7, "test", size=100),
        *reconbench.tasks(7, "test", recipe="realistic", size=300),
    ]
    return [(task, rationale(task)) for task in tasks]


def test_a_match_walks_all_nine_rules():
    posting = {
        "amount": "-112.05",
        "charges": "12.00",
        "beneficiary": "ACME INTERNATIONAL CORP.",
        "beneficiary_account": None,
        "counterparty": "BANKDEF0XXX",
    }
    entries = [{"status": "PDNG"}, posting, {"references": ["PAY-77"]}]
    assert told({}, entries).splitlines() == [
        "1. Posting: Entry B1 carries PAY-7, but is not booked (pending). Entry B2 carries it too "
        "and is booked. Entry B3 has the same amount, but under PAY-77 (longer than PAY-7).",
        "2. Values: EUR, decimals, dates, BIC and IBAN are valid.",
        "3. Amount: Expected a debit of EUR 100.00. The posting is a debit of EUR 112.05 - 12.00 "
        "included charges = 100.05, 0.05 off, exactly at the tolerance of 0.05.",
        "4. Conversion: No rate.",
        "5. Count: One posting.",
        '6. Beneficiary: No account on the posting; the names "Acme International Corp" and '
        '"ACME INTERNATIONAL CORP." differ only in case and punctuation.',
        "7. Bank: Both BICs start BANKDEF0.",
        "8. Partial: Same names; the BICs BANKDEF0 and BANKDEF0XXX are equal, as no branch "
        "equals XXX.",
        "9. Date: Both 2025-03-11, a Tuesday, not a weekend or closed day.",
        "The posting under PAY-7 stands, and no rule fires on it.",
    ]


@pytest.mark.parametrize(
    ("ledger", "entries", "line"),
    [
        (
            {},
            [{}, {}, {"reversal": True, "amount": "100.00"}],
            "1. Posting: Entry B1 carries PAY-7 and is booked. Entry B2 carries it too and is "
            "booked. Reversal B3 carries it too, and cancels entry B2, the latest earlier posting "
            "of 100.00. So entry B1 stands.",
        ),
        (
            {},
            [{}, *[{"references": ["OTHER"], "amount": "-5.00"}] * 2],
            "5. Count: One posting. Entries B2 and B3 repeat another payment.",
        ),
        (
            {},
            [{}, {"references": ["PAY-8"], "amount": "-5.00"}],
            "1. Posting: Entry B1 carries PAY-7 and is booked. Entry B2 is under PAY-8 (one "
            "character off PAY-7).",
        ),
        (
            {"format": "INTERNAL", "fx_rate": "1.085"},
            [{"amount": "-108.00", "currency": "USD"}],
            "4. Conversion: The posting is 0.50 from 100.00 x 1.085 = 108.50, within the "
            "tolerance of 1.085 (0.01 of it).",
        ),
        (
            {},
            [{"beneficiary": "Acme Intl"}],
            '6. Beneficiary: Both accounts are DE89370400440532013000; the names "Acme '
            'International Corp" and "Acme Intl" pair off, as INTERNATIONAL is shortened to INTL '
            "and the trailing CORP is dropped.",
        ),
        (
            {"value_date": "2025-05-02"},
            [{"value_date": None}],
            "9. Date: Only the ledger gives one, 2025-05-02, a Friday, not a weekend or closed "
            "day (unlike 2025-05-01).",
        ),
    ],
)
def test_a_near_miss_is_told_with_its_values(ledger, entries, line):
    assert line in told(ledger, entries).splitlines()


@pytest.mark.parametrize("clause", CLAUSES)
def test_a_clause_is_mentioned_in_the_case_that_it_is_about(clause):
    assert re.search(MENTIONS[clause], rationale_of(fields_of(*CASES[clause][:2]), POLICY))


def test_whatever_decides_a_generated_task_is_mentioned(explained):
    for task, text in explained:
        for clause in deciding_clauses(task["fields"], task["policy"]):
            assert re.search(MENTIONS[clause], text), (clause, text)


def test_the_walk_stops_at_the_label_and_names_none(explained):
    for task, text in explained:
        label, lines = task["label"], text.splitlines()
        steps = [line[0] for line in lines if line[1] == "."]
        assert "".join(steps) == "123456789"[: [*EXCEPTIONS, "MATCH"].index(label) + 1]
        assert text.count("This rule fires.") == (label != "MATCH")
        for evidence in judge(task["fields"], task["policy"]).evidence:
            assert evidence.rule != label or evidence.detail in lines[-1]
        assert not re.search("|".join([*EXCEPTIONS, "MATCH"]), text, re.IGNORECASE)
        answer = parse_answer(json.dumps({"rationale": text, "label": label}))
        assert (answer.label, answer.strict) == (label, True)
    assert median(len(text) for _, text in explained) < 700


def test_every_entry_named_can_be_found_on_the_wire(explained):
    for task, text in explained:
        for name in re.findall(r"(?:[Ee]ntry|Reversal|batch) ([A-Z]*\d[\w/-]*)", text):
            assert name in task["statement"]


def test_the_numbers_are_right(explained):
    seen = Counter()

    def found(pattern, text):
        seen[pattern] += len(matches := re.findall(pattern.replace("#", NUMBER), text))
        return matches

    for task, text in explained:
        ledger, entries = task["fields"]["ledger"], task["fields"]["entries"]
        if "\n3. " not in text:
            continue
        size, policy = abs(Fraction(ledger["amount"])), task["policy"]
        nets = {
            abs(Fraction(entry["amount"]) + Fraction(entry["charges"] or 0))
            for entry in entries
            if any(each in json.dumps(entry).replace("\\n", "") for each in ledger["references"])
        }
        for booked, sign, charges, net in found("# ([-+]) # included charges = #", text):
            assert Fraction(booked) + Fraction(sign + charges) == Fraction(net) in nets
        for gap, how, limit in found("# off, (within|exactly at) the tolerance of #", text):
            assert Fraction(gap) in {abs(net - size) for net in nets}
            assert limit == policy["amount_tolerance"]
            assert Fraction(gap) <= Fraction(limit)
            assert (how == "exactly at") == (Fraction(gap) == Fraction(limit))
        expected = size
        for amount, rate, product in found("# x # = #", text):
            assert (Fraction(amount), rate) == (size, ledger["fx_rate"])
            assert Fraction(product) == (expected := size * Fraction(rate))
        for gap, how, limit in found("is # from [^,]*, (within|exactly at) the \\w+ of #", text):
            assert Fraction(gap) in {abs(net - expected) for net in nets}
            assert Fraction(gap) <= Fraction(limit) == expected * Fraction(policy["fx_tolerance"])
            assert (how == "exactly at") == (Fraction(gap) == Fraction(limit))
        for _ in found("is as expected|is exactly ", text):
            assert expected in nets
        for day, name in found(r"(\d{4}-\d\d-\d\d), a (\w+), not a weekend", text):
            assert date.fromisoformat(day).strftime("%A") == name
            assert day not in policy["closed_days"]
            assert name[:3].upper() not in policy["weekend"]
    assert min(seen.values()) >= 10


def test_a_wrong_stored_label_is_refused(explained):
    task = next(task for task, _ in explained if task["label"] == "MATCH")
    with pytest.raises(InputError, match="the verifier says MATCH"):
        rationale({**task, "label": "DUPLICATE"})
