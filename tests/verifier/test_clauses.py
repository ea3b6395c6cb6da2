"""Dropping a clause does what its description says, and the shortcut misses none."""

import random

import pytest

import reconbench
from reconbench import InputError
from reconbench.verifier import deciding_clauses, judge
from reconbench.verifier.pairs.ablation import Ablation
from reconbench.verifier.pairs.clauses import CLAUSES, label_without

POLICY = {
    "amount_tolerance": "0.05",
    "fx_tolerance": "0.01",
    "weekend": ["SAT", "SUN"],
    "closed_days": ["2025-05-01"],
}
RECORD = {
    "references": ["PAY-7"],
    "amount": "-100.00",
    "currency": "EUR",
    "value_date": "2025-03-11",
    "beneficiary": "Acme International Corp",
    "beneficiary_account": "DE89370400440532013000",
    "counterparty": "BANKDEF0",
    **dict.fromkeys(("fx_rate", "original_amount", "original_currency")),
}
ENTRY = RECORD | dict.fromkeys(("servicer_reference", "charges", "narrative"))
ENTRY |= {"status": "BOOK", "reversal": False, "fee": False}

OK, MISSING, CORRUPT, AMOUNT = "MATCH", "MISSING_MESSAGE", "FIELD_CORRUPTION", "AMOUNT_MISMATCH"
FX, TWICE, PAYEE = "FX_CONVERSION_ERROR", "DUPLICATE", "BENEFICIARY_MISMATCH"
BANK, PARTIAL, DATE = "COUNTERPARTY_MISMATCH", "PARTIAL_MATCH", "VALUE_DATE_MISMATCH"

BACK = {"reversal": True, "amount": "100.00"}
LATE = {"value_date": "2025-03-12"}
RATE = {"fx_rate": "2", "original_amount": "50.00", "original_currency": "GBP"}
CSV = {"format": "INTERNAL", "fx_rate": "2", "original_amount": "100.00"}
CSV |= {"original_currency": "EUR"}
LONG = "Hansen Brothers Maritime Logistics"


def text(narrative):
    return [{"references": [], "narrative": narrative}]


def both(**values):
    return values, [values]


def names(ours, theirs):
    return {"beneficiary": ours}, [{"beneficiary": theirs}]


def named(theirs):
    return {}, [{"beneficiary": theirs}]


# The ledger's and the entries' changes, the label, and the label without the clause.
CASES = {
    "no_posting": ({}, [], MISSING, OK),
    "any_reference": ({"references": ["X1", "PAY-7"]}, [{}], OK, MISSING),
    "reference_in_narrative": ({}, text("see PAY-7"), OK, MISSING),
    "whole_reference": ({}, text("PAY-77"), MISSING, OK),
    "reference_hyphen": ({}, text("PAY-7-2"), MISSING, OK),
    "reference_case": ({}, text("pay-7"), MISSING, OK),
    "wrapped_reference": ({}, text("see PA\nY-7"), OK, MISSING),
    "subfield_boundary": ({}, text("166?20PAY-7"), OK, MISSING),
    "pending": ({}, [{"status": "PDNG"}], MISSING, OK),
    "fee_line": ({}, [{}, {"fee": True, "amount": "-5.00"}], OK, AMOUNT),
    "fee_words": ({}, [{"narrative": "Licence fees"}], OK, MISSING),
    "resent_entry": ({}, [{"servicer_reference": "B1"}] * 2, OK, TWICE),
    "batch": (
        {},
        [{"servicer_reference": "B/1"}, {"servicer_reference": "B/2", "references": []}],
        OK,
        AMOUNT,
    ),
    "reversal": ({}, [{}, BACK, {}], OK, AMOUNT),
    "reversal_cancels": ({}, [{}, BACK], MISSING, OK),
    "reversal_latest": ({}, [{}, LATE, BACK], OK, DATE),
    "reversal_earlier": ({}, [BACK, {}], OK, MISSING),
    "reversal_amount": ({}, [{}, BACK | {"amount": "7.00"}], OK, MISSING),
    "reversal_reference": ({}, [{}, BACK | {"references": ["PAY-8"]}], OK, MISSING),
    "reversal_booked": ({}, [{}, BACK | {"status": "PDNG"}], OK, MISSING),
    "corrupt_currency": ({}, [{"currency": "EUX"}], CORRUPT, AMOUNT),
    "corrupt_amount": ({}, [{"amount": "-100.001"}], CORRUPT, OK),
    "corrupt_date": ({}, [{"value_date": "251311"}], CORRUPT, DATE),
    "corrupt_bic": ({}, [{"counterparty": "BANK1EF0"}], CORRUPT, BANK),
    "corrupt_iban": (*both(beneficiary_account="DE88370400440532013000"), CORRUPT, OK),
    "corrupt_rate": (RATE | {"fx_rate": "0"}, [{}], CORRUPT, OK),
    "corrupt_charges": ({}, [{"amount": "-105.00", "charges": "5.001"}], CORRUPT, OK),
    "corrupt_original": ({}, [RATE | {"original_amount": "50.001"}], CORRUPT, OK),
    "direction": ({}, [{"amount": "100.00"}], AMOUNT, OK),
    "currency": ({}, [{"currency": "USD"}], AMOUNT, OK),
    "amount": ({}, [{"amount": "-100.06"}], AMOUNT, OK),
    "amount_tolerance": ({}, [{"amount": "-100.04"}], OK, AMOUNT),
    "converted_amount": (RATE, [{"amount": "-101.01"}], FX, OK),
    "fx_tolerance": (RATE, [{"amount": "-100.50"}], OK, FX),
    "at_limit": ({}, [{"amount": "-100.05"}], OK, AMOUNT),
    "included_charges": ({}, [{"amount": "-105.00", "charges": "5.00"}], OK, AMOUNT),
    "charges_on_credit": ({"amount": "100.00"}, [{"amount": "95.00", "charges": "5"}], OK, AMOUNT),
    "settlement_amount": (RATE, [{}], OK, AMOUNT),
    "deal_leg": (RATE | {"format": "MT300"}, [{}], OK, AMOUNT),
    "csv_rate": (CSV, [{"amount": "-200.00", "currency": "USD"}], OK, AMOUNT),
    "only_csv_rate": (RATE, [{"amount": "-200.00", "currency": "USD"}], AMOUNT, OK),
    "idle_csv_rate": (CSV, [{}], OK, FX),
    "original_amount": (RATE, [RATE | {"original_amount": "51.00"}], AMOUNT, OK),
    "original_currency": (RATE, [RATE | {"original_currency": "CHF"}], AMOUNT, OK),
    "duplicate": ({}, [{}, {}], TWICE, OK),
    "account": ({}, [{"beneficiary_account": "GB82WEST12345698765432"}], PAYEE, OK),
    "account_spelling": ({}, [{"beneficiary_account": "de89 3704 0044 0532 0130 00"}], OK, PAYEE),
    "iban_with_iban": ({}, [{"beneficiary_account": "0532013000"}], OK, PAYEE),
    "bank": ({}, [{"counterparty": "BONKDEF0"}], BANK, OK),
    "branch": ({}, [{"counterparty": "BANKDEF0123"}], PARTIAL, OK),
    "branch_xxx": ({}, [{"counterparty": "BANKDEF0XXX"}], OK, PARTIAL),
    "absent_field": ({}, [{"counterparty": None}], OK, BANK),
    "name": (*named("Zenith Ltd"), PAYEE, OK),
    "name_case": (*named("ACME INTERNATIONAL CORP"), OK, PAYEE),
    "name_spacing": (*named("AcmeInternational Corp"), OK, PAYEE),
    "name_punctuation": (*named("Acme International, Corp."), OK, PAYEE),
    "name_accents": (*names("Café Noir", "Cafe Noir"), OK, PAYEE),
    "name_umlauts": (*names("Müller Bau", "Mueller Bau"), OK, PAYEE),
    "name_ampersand": (*names("Hall & Oak", "Hall and Oak"), OK, PAYEE),
    "name_cut": (*names(LONG, LONG[:27] + "+"), OK, PARTIAL),
    "cut_length": (*names(LONG, LONG[:26] + "+"), PARTIAL, OK),
    "dropped_words": (*named("Acme International"), PARTIAL, PAYEE),
    "shortened_words": (*named("Acme Intl Corp"), PARTIAL, PAYEE),
    "first_letter": (*named("Acme Ntl Corp"), PAYEE, PARTIAL),
    "letter_order": (*named("Acme Ilnt Corp"), PAYEE, PARTIAL),
    "word_order": (*named("International Acme Corp"), PAYEE, PARTIAL),
    "name_hyphens": (*names("Meyer-Lutz Bau", "Meyer Lutz"), PARTIAL, PAYEE),
    "value_date": ({}, [LATE], DATE, OK),
    "weekend": (*both(value_date="2025-03-15"), DATE, OK),
    "closed_days": (*both(value_date="2025-05-01"), DATE, OK),
    "every_posting": ({}, [{}, {"amount": "-9.00"}], AMOUNT, TWICE),
    "rule_order": ({}, [{}, {"counterparty": "BONKDEF0"}], TWICE, BANK),
}


def fields_of(ledger, entries):
    return {
        "ledger": RECORD | {"format": "MT103"} | ledger,
        "entries": [ENTRY | entry for entry in entries],
    }


def assert_shortcut_agrees(fields, policy):
    verdict, ablation = judge(fields, policy), Ablation(fields, policy)
    assert (ablation.label, tuple(ablation.fired)) == (verdict.label, verdict.fired)
    assert label_without(fields, policy, ()) == verdict.label
    labels = ((name, label_without(fields, policy, [name])) for name in CLAUSES)
    deciding = [(name, label) for name, label in labels if label != verdict.label]
    assert list(ablation.deciding().items()) == deciding, fields


@pytest.mark.parametrize("clause", CLAUSES)
def test_a_clause_decides_the_case_that_it_is_about(clause):
    *changes, label, without = CASES[clause]
    fields = fields_of(*changes)
    assert judge(fields, POLICY).label == label
    assert label_without(fields, POLICY, [clause]) == without
    assert clause in deciding_clauses(fields, POLICY)


def test_no_clause_decides_where_both_sides_are_alike():
    assert deciding_clauses(fields_of({}, [{"narrative": "Coffee"}]), POLICY) == []


def test_the_shortcut_agrees_with_trying_every_clause_on_mixed_cases():
    draw = random.Random(0)
    for _ in range(400):
        (ledger, entries, *_), (more, others, *_) = draw.sample(list(CASES.values()), 2)
        if others and draw.random() < 0.7:
            entries = [entry | draw.choice(others) for entry in entries]
        else:
            entries = draw.sample([*entries, *others], len(entries) + len(others))
        assert_shortcut_agrees(fields_of(ledger | more, entries), POLICY)


def test_the_shortcut_agrees_with_trying_every_clause_on_names():
    draw = random.Random(0)
    edits = [
        *(str.upper, str.lower, lambda name: name[: draw.randrange(15, 30)]),
        *(
            lambda name, old=old, new=new: name.replace(old, new, 1)
            for old, new in (
                "éE",
                " -",
                "- ",
                "Mm",
                ("ü", "ue"),
                ("&", "and"),
                (" ", ""),
                (".", ""),
            )
        ),
        lambda name: " ".join(draw.sample(name.split(), 2)) if " " in name.strip() else name,
    ]
    for _ in range(150):
        pair = [draw.choice(["Groß & Müller-Lutz Maschinenbau S.A.", "Café Weiß", LONG])] * 2
        for edit in draw.sample(edits, draw.randint(1, 3)):
            side = draw.randrange(2)
            pair[side] = edit(pair[side])
        assert_shortcut_agrees(fields_of(*names(*pair)), POLICY)


def test_the_shortcut_agrees_with_trying_every_clause_on_generated_tasks():
    for task in reconbench.tasks(seed=3, split="test", recipe="hard", size=100):
        assert_shortcut_agrees(task["fields"], task["policy"])


def test_clauses_that_hide_each_other_decide_when_dropped_together():
    fields = fields_of({}, [{"status": "PDNG", "fee": True}])
    assert not {"pending", "fee_line"} & set(deciding_clauses(fields, POLICY))
    assert label_without(fields, POLICY, ["pending", "fee_line"]) == OK


def test_an_unknown_clause_is_named():
    with pytest.raises(InputError, match="no such clause: pendng"):
        label_without(fields_of({}, []), POLICY, ["pendng"])
