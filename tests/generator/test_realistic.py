"""What a payments engineer would check in the default recipe, on its published test split."""

import re
from collections import Counter
from decimal import Decimal

import pytest

from reconbench.generator import draw_task, load_recipe
from reconbench.generator.sampling.countries import COUNTRIES
from reconbench.generator.sampling.vocabulary import load_vocabulary
from reconbench.resources import SEEDS
from reconbench.verifier.pairs.postings import postings
from tests.generator.corpus import corpus

RECIPE = load_recipe()


def drawn(split, size):
    return [draw_task(7, RECIPE, split, index) for index in range(size)]


@pytest.fixture(scope="module")
def tasks():
    return corpus()


def arrived(tasks, company=None):
    return [
        task
        for task in tasks
        if task["statement"] and company in (None, task["ledger_format"] == "INTERNAL")
    ]


def posting(task):
    return task["fields"]["entries"][postings(task["fields"])[0]]


def test_its_xml_fits_the_official_schemas(tasks, shared):
    from lxml import etree

    schemas, counts = {}, Counter()
    for task in tasks:
        for text in (task["ledger"], task["statement"] or ""):
            if text.startswith("<") and "FIELD_CORRUPTION" not in task["faults"]:
                root = etree.fromstring(text.encode())
                for part in root if root.tag.endswith("Envelope") else [root]:
                    name = etree.QName(part).namespace.rpartition(":")[2]
                    if name not in schemas:
                        path = shared / "iso20022-xsd" / f"{name}.xsd"
                        schemas[name] = etree.XMLSchema(etree.parse(path))
                    schemas[name].assertValid(part)
                    counts[name] += 1
    assert {"head.001.001.02", "camt.054.001.02", "pacs.008.001.08"} <= set(counts)


def test_what_a_bank_was_told_to_settle_it_settles_exactly(tasks):
    gaps = {True: [], False: []}
    for task in tasks:
        if task["label"] == "MATCH":
            ledger, entry = task["fields"]["ledger"], posting(task)
            booked = Decimal(entry["amount"]) + Decimal(entry["charges"] or 0)
            rate = ledger["fx_rate"] if ledger["currency"] != entry["currency"] else 1
            gap = abs(booked - Decimal(ledger["amount"]) * Decimal(rate))
            gaps[task["ledger_format"] == "INTERNAL"].append(gap)
    assert len(gaps[False]) > 300
    assert not any(gaps[False])
    assert sum(gap >= 1 for gap in gaps[True]) > 50


def test_a_nostro_entry_does_not_show_a_deals_other_leg(tasks):
    deals = [task for task in arrived(tasks) if task["ledger_format"] == "MT300"]
    assert len(deals) > 50
    assert not any(e["original_amount"] for task in deals for e in task["fields"]["entries"])


def test_only_notifications_have_pending_entries(tasks):
    assert {t["statement_format"] for t in arrived(tasks) if "PDNG" in t["statement"]} == {
        "camt.054"
    }


def test_transaction_codes_fit_the_route(tasks):
    seen = Counter()
    for task in arrived(tasks):
        if task["statement_format"][0] != "c" or "FIELD_CORRUPTION" in task["faults"]:
            continue
        head, *entries = task["statement"].split("<Ntry>")
        home = re.search(r"<Svcr><FinInstnId><BIC\w*>....(..)", head)[1]
        for entry in entries:
            code = re.search("<SubFmlyCd>(....)", entry)[1]
            for country in re.findall(r"Agt><FinInstnId><BIC\w*>....(..)", entry):
                seen[code] += 1
                assert code != "XBCT" or country != home
                assert code not in ("DMCT", "PMDD") or country == home
                if code in ("ESCT", "ESDD"):
                    assert COUNTRIES[country].sepa
                    assert "<Ccy>EUR" in head
            assert (code in ("RRTN", "XRTN")) == ("<RtrInf><Rsn><Cd>" in entry)
            assert code.endswith("DD") <= ("<MndtId>" in entry)
    assert (
        min(seen[code] for code in ("XBCT", "DMCT", "ESCT", "ESDD", "RRTN", "XRTN", "FICT")) >= 20
    )


def test_some_accounts_are_overdrawn(tasks):
    overdrawn = re.compile(r":62F:D|CLBD.{60,90}<CdtDbtInd>DBIT")
    assert 100 < sum(bool(overdrawn.search(task["statement"])) for task in arrived(tasks)) < 400


def test_xml_between_banks_has_a_header_and_a_companys_has_none(tasks):
    for task in arrived(tasks):
        for text in (task["ledger"], task["statement"]):
            if text.startswith("<"):
                assert ("<AppHdr" in text) == (task["ledger_format"] != "INTERNAL")


def test_no_swiss_iban_is_in_the_qr_range(tasks):
    sound = [task for task in arrived(tasks) if "FIELD_CORRUPTION" not in task["faults"]]
    texts = " ".join(task["ledger"] + task["statement"] for task in sound)
    banks = [int(code) for code in re.findall(r"CH\d\d(\d{5})\d{12}", texts)]
    assert len(banks) > 300
    assert not [code for code in banks if 30_000 <= code < 32_000]


def test_receipts_carry_the_payers_references(tasks):
    receipts = 0
    for task in arrived(tasks, company=True):
        ledger = task["fields"]["ledger"]
        series = ledger["references"][0][:5]
        for entry in task["fields"]["entries"]:
            if entry["amount"][0] != "-" and not entry["reversal"] and ledger["amount"][0] == "-":
                receipts += 1
                assert not any(one.startswith(series) for one in entry["references"])
        if task["label"] == "MATCH" and ledger["amount"][0] != "-":
            assert ledger["references"][0] not in posting(task)["references"]
    assert receipts > 500


def test_remittance_texts_are_many_and_in_the_parties_languages(tasks):
    phrases, languages = set(), Counter()
    for task in arrived(tasks):
        for entry in task["fields"]["entries"] if task["statement_format"][0] == "c" else ():
            words = (entry["narrative"] or "").upper().split()
            phrases.add(" ".join(word for word in words if word.isalpha() and len(word) > 3))
            for word, countries in {"RECHNUNG": "DE AT CH", "FATTURA": "IT"}.items():
                if word in words and entry["counterparty"] and not task["faults"]:
                    languages[entry["counterparty"][4:6] in countries] += 1
    assert len(phrases) >= 100
    assert not [phrase for phrase in phrases if "CREDIT MEMO" in phrase]
    assert languages[True] > 20
    assert not languages[False]


def test_a_payment_is_in_a_currency_of_its_route(tasks):
    count = 0
    for task in tasks:
        ledger = task["fields"]["ledger"]
        if task["label"] == "MATCH" and ledger["format"] in ("MT103", "pacs.008"):
            country, count = ledger["counterparty"][4:6], count + 1
            assert ledger["currency"] in ("USD", "EUR") or ledger["currency"][:2] == country
    assert count > 250


def test_retail_statements_stay_off_interbank_accounts(tasks):
    retail = re.compile(r"\?00|NDDT|<MndtId>|ESCT|camt\.05.\.001\.02")
    assert not [t for t in arrived(tasks, company=False) if retail.search(t["statement"])]
    assert "MT950" not in {task["statement_format"] for task in arrived(tasks, company=True)}


def test_clerks_keep_the_surname(tasks):
    locales = load_vocabulary(SEEDS, "test").locales
    names = [name for locale in locales for pair in locale.pairs for name in pair]
    surnames = {re.match(r"[^ ,-]+", name)[0].upper() for name in names}
    shown = [e["beneficiary"] for task in tasks for e in task["fields"]["entries"]]
    # Where accents are kept, a name stands as it was frozen.
    kept = [name.upper() for name in shown if name and not name.isascii()]
    assert len(kept) > 150
    assert {re.match(r"[^ ,-]+", name)[0] for name in kept} <= surnames


def test_nothing_is_missing_before_it_is_due(tasks):
    missing = [task for task in arrived(tasks) if task["label"] == "MISSING_MESSAGE"]
    assert len(missing) > 30
    for task in missing:
        day = re.search(r":62F:.(\d{6})|<CreDtTm>20([\d-]{8})", task["statement"])
        due = task["fields"]["ledger"]["value_date"].replace("-", "")[2:]
        assert due <= (day[1] or day[2].replace("-", ""))


def test_some_banks_write_30_february(tasks):
    dated = [task for task in arrived(tasks) if ":61:250230" in task["statement"]]
    assert sum(task["fields"]["ledger"]["value_date"] == "2025-02-28" for task in dated) >= 15


def skeleton(task):
    """Of each side: its tags, codes and column names, each once."""
    marks = re.compile(r"<\w+|xsd:[\w.]+|^:\d\d\w?:|/CNTP/|/USTD/|^\"?value_date", re.M)
    sides = ("ledger", "statement")
    return {(side, mark) for side in sides for mark in marks.findall(task[side] or "")}


def test_held_out_layouts_show_what_train_never_does(tasks):
    earlier = drawn("train", 500) + drawn("validation", 50)
    assert {task["layout"] for task in earlier} == {"shared"}
    known = set().union(*map(skeleton, earlier))
    is_new = Counter((task["layout"], bool(skeleton(task) - known)) for task in arrived(tasks))
    assert set(is_new) == {("shared", False), ("held-out", True)}
    assert 350 < is_new["held-out", True] < 450


def test_splits_share_no_party_and_twins_differ_in_one_fault(tasks):
    def parties(some):
        records = [e for task in some for e in task["fields"]["entries"] if not task["faults"]]
        return {e[key] for e in records for key in ("beneficiary", "counterparty")} - {None}

    assert not parties(drawn("train", 500)) & parties(tasks)
    twins = drawn("contrast", 300)
    for one, other in zip(twins[::2], twins[1::2], strict=True):
        assert len(one["faults"]) + len(other["faults"]) == 1
        assert len(one["fields"]["entries"]) == len(other["fields"]["entries"])
        assert (one["policy"], one["layout"]) == (other["policy"], other["layout"])
