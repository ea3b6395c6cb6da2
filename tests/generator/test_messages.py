import io
import re
from decimal import Decimal

import mt940
import pytest
import schwifty
from swift_parser_py.swift_parser import SwiftParser

from reconbench.generator import draw_task, load_recipe
from reconbench.verifier.validation import validate_message
from tests.generator.corpus import corpus, sound


def messages(size=2000):
    return [text for t in sound(corpus()[:size]) for text in (t["ledger"], t["statement"]) if text]


def test_every_message_without_corruption_is_valid():
    assert [problem for text in messages() for problem in validate_message(text)] == []


def test_xmlschema_finds_a_fault_on_its_own():
    text = next(text for text in messages(60) if "<BkToCstmrStmt>" in text)
    problems = validate_message(text.replace("<MsgId>", "<MsgId>" + "X" * 35), second_opinion=True)
    assert any(each.startswith("xmlschema: ") and "MsgId" in each for each in problems)


def test_xmlschema_agrees():
    problems = [validate_message(text, second_opinion=True) for text in messages(60)]
    assert not any(problems)


@pytest.mark.parametrize("statement_format", ["MT940", "MT950"])
def test_mt_940_reads_the_same_amounts_dates_and_balances(statement_format):
    tasks = [t for t in sound(corpus()) if t["statement_format"] == statement_format]
    assert len(tasks) > 50
    for task in tasks[:200]:
        theirs = mt940.parse(io.StringIO(task["statement"]), options=mt940.Options.all())
        read = [(line.data["amount"].amount, line.data["date"].isoformat()) for line in theirs]
        assert read == [(Decimal(e["amount"]), e["value_date"]) for e in task["fields"]["entries"]]
        opening, closing = (
            theirs.data[f"final_{end}_balance"].amount.amount for end in ("opening", "closing")
        )
        assert opening + sum(amount for amount, _ in read) == closing


@pytest.mark.parametrize("ledger_format", ["MT103", "MT202", "MT300"])
def test_swift_parser_reads_the_same_amounts_and_dates(ledger_format):
    parser = SwiftParser()
    recipe = load_recipe(
        {"exception_rate": 0, "ledger_formats": {ledger_format: 1}, "classes": {"DUPLICATE": 1}}
    )
    for task in (draw_task(7, recipe, "test", index) for index in range(60)):
        ours = task["fields"]["ledger"]
        fields = parser.process(task["ledger"])["block4"]["fields"]
        theirs = {field["type"] + field["option"]: field["ast"] for field in fields}
        if ledger_format == "MT300":
            leg = theirs["33B" if ours["amount"].startswith("-") else "32B"]
            day = theirs["30V"]["Value Date"]
        else:
            leg, day = theirs["32A"], "20" + theirs["32A"]["Date"]
        amount = Decimal((leg.get("Amount") or leg["Instructed Amount"]).replace(",", "."))
        assert (amount, leg["Currency"]) == (abs(Decimal(ours["amount"])), ours["currency"])
        assert day == ours["value_date"].replace("-", "")


def test_ibans_pass_their_national_checks():
    ibans = {iban for text in messages() for iban in re.findall("<IBAN>(.*?)<", text)}
    for iban in sorted(ibans):
        # German, Dutch and Swedish checks vary by bank, and our banks are invented.
        assert schwifty.IBAN(iban, validate_bban=iban[:2] not in ("DE", "NL", "SE"))
    assert len({iban[:2] for iban in ibans}) == 20


def test_currencies_cover_every_number_of_decimals_and_both_weekends():
    tasks = sound(corpus())
    assert len({task["fields"]["ledger"]["currency"] for task in tasks}) >= 12
    assert {len(t["policy"]["amount_tolerance"].partition(".")[2]) for t in tasks} == {0, 2, 3}
    assert {tuple(t["policy"]["weekend"]) for t in tasks} == {("SAT", "SUN"), ("FRI", "SAT")}


def test_fx_deals_are_quoted_as_the_market_quotes_them():
    bands = {("EUR", "USD"): (1.05, 1.2), ("JPY", "USD"): (140, 156), ("EUR", "GBP"): (0.82, 0.9)}
    seen = set()
    for task in sound(corpus()):
        deal = task["fields"]["ledger"]
        if task["ledger_format"] == "MT300":
            pair = tuple(sorted((deal["currency"], deal["original_currency"])))
            if pair in bands:
                seen.add(pair)
                assert bands[pair][0] < Decimal(deal["fx_rate"]) < bands[pair][1]
    assert seen == set(bands)
