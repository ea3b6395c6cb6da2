"""Each near-miss is looked for in the tasks' text and fields, not in the generator's notes."""

from datetime import date
from decimal import Decimal

import pytest

from reconbench.task import WEEKDAYS
from tests.generator.corpus import corpus, sound, standing


class Case:
    def __init__(self, task):
        self.task, self.policy = task, task["policy"]
        self.ledger, self.entries = task["fields"]["ledger"], task["fields"]["entries"]
        self.posting = next(iter(standing(task)), None)
        references = self.ledger["references"]
        self.ours = [e for e in self.entries if set(references) & set(e["references"])]
        self.others = [e for e in self.entries if e["references"] and e not in self.ours]
        self.expected = Decimal(self.ledger["amount"])
        if self.posting:
            self.booked = Decimal(self.posting["amount"]) + Decimal(self.posting["charges"] or 0)
        self.tolerance = Decimal(self.policy["amount_tolerance"])
        self.plain = not self.ledger["fx_rate"]

    def both(self, field):
        return self.ledger[field] or "", self.posting[field] or ""

    def differ(self, field):
        return all(self.both(field)) and len({v.replace(" ", "") for v in self.both(field)}) == 2

    def gap(self):
        return abs(self.booked - self.expected)

    def minor_unit(self):
        return Decimal(1).scaleb(self.tolerance.as_tuple().exponent)

    def fx_gap(self):
        """In tolerances, for a company's row, which alone can come near the limit."""
        if self.task["ledger_format"] != "INTERNAL" or not self.differ("currency"):
            return 0
        expected = self.expected * Decimal(self.ledger["fx_rate"] or 1)
        return abs(self.booked - expected) / abs(expected) / Decimal(self.policy["fx_tolerance"])

    def inverted(self):
        if self.task["ledger_format"] not in ("MT103", "pacs.008"):
            return False
        inverse = Decimal(self.ledger["original_amount"]) / Decimal(self.ledger["fx_rate"])
        return abs(abs(self.booked) - inverse) < 1

    def names(self):
        return sorted((name.upper() for name in self.both("beneficiary")), key=len)

    def weekday(self):
        return WEEKDAYS[date.fromisoformat(self.ledger["value_date"]).weekday()]


def characters_apart(one, two):
    return len(one) == len(two) and sum(a != b for a, b in zip(one, two, strict=True))


HARMLESS = {
    "inside the tolerance": lambda c: c.plain and 0 < c.gap() < c.tolerance,
    "at the tolerance": lambda c: c.plain and 0 < c.gap() == c.tolerance,
    "a rate just inside the tolerance": lambda c: c.fx_gap() > 0.95,
    "included charges": lambda c: c.posting["charges"],
    "charges that are not included": lambda c: "<ChrgInclInd>false" in c.task["statement"],
    "instructed and settled amounts differ": lambda c: ":71F:" in c.task["ledger"],
    "a fee line": lambda c: any(e["fee"] for e in c.ours),
    "reversal and rebooking": lambda c: any(e["reversal"] for e in c.ours),
    "a resent entry": lambda c: len(c.ours) == 2 and c.ours[0] == c.ours[1],
    "a batch": lambda c: "<Btch>" in c.task["statement"],
    "a reference in the narrative alone": lambda c: "NONREF//" in c.task["statement"],
    "a name cut with a plus": lambda c: c.differ("beneficiary") and c.names()[0].endswith("+"),
    "a name cut at 27": lambda c: len(c.names()[0]) == 27 and len(c.names()[1]) > 30,
    "a transliterated name": lambda c: len({n.isascii() for n in c.names() if n}) == 2,
    "an ampersand": lambda c: len({"&" in n for n in c.names() if n}) == 2,
    "BIC8 for BIC11": lambda c: c.differ("counterparty"),
    "another payment's duplicate": lambda c: (
        len({e["references"][0] for e in c.others}) < len(c.others)
    ),
    "a same-amount decoy with a near reference": lambda c: any(
        e["amount"] == c.posting["amount"]
        and characters_apart(e["references"][0], c.ledger["references"][0]) == 1
        for e in c.others
    ),
    "a decoy whose reference extends ours": lambda c: any(
        e["references"][0].startswith(c.ledger["references"][0]) for e in c.others
    ),
    "an open Sunday": lambda c: c.weekday() == "SUN",
}

HARMFUL = {
    "AMOUNT_MISMATCH": {
        "one minor unit past": lambda c: c.plain and c.gap() == c.tolerance + c.minor_unit(),
        "swapped digits": lambda c: c.gap() and sorted(str(c.booked)) == sorted(str(c.expected)),
        "a hundred times": lambda c: c.booked == 100 * c.expected,
        "a hundredth": lambda c: 100 * c.booked == c.expected,
        "the wrong sign": lambda c: c.booked == -c.expected,
        "the wrong currency": lambda c: c.plain and c.differ("currency"),
        "another original amount": lambda c: not c.plain and c.differ("original_amount"),
    },
    "FX_CONVERSION_ERROR": {
        "just past the tolerance": lambda c: 1 < c.fx_gap() < 1.05,
        "a stale rate": lambda c: 2 < c.fx_gap() < 50,
        "an inverted rate": Case.inverted,
    },
    "BENEFICIARY_MISMATCH": {
        "a look-alike name": lambda c: characters_apart(*c.names()) == 1,
        "the right name on another account": lambda c: len(set(c.names())) == 1,
    },
    "COUNTERPARTY_MISMATCH": {
        "a look-alike BIC": lambda c: characters_apart(*c.both("counterparty")) == 1,
    },
    "PARTIAL_MATCH": {
        "dropped words": lambda c: (
            c.differ("beneficiary") and c.names()[1].startswith(c.names()[0] + " ")
        ),
        "an abbreviated word": lambda c: any(
            len(short) < len(long) - 2 and long.startswith(short)
            for short, long in zip(c.names()[0].split()[:-1], c.names()[1].split(), strict=False)
        ),
        "another branch": lambda c: (
            all(b[8:].isdigit() for b in c.both("counterparty")) and c.differ("counterparty")
        ),
    },
    "MISSING_MESSAGE": {
        "no statement": lambda c: c.task["statement"] is None,
        "a reversal never rebooked": lambda c: any(e["reversal"] for e in c.ours),
        "only pending": lambda c: any(e["status"] != "BOOK" for e in c.ours),
        "only a fee": lambda c: any(e["fee"] for e in c.ours),
        "a near reference": lambda c: any(Decimal(e["amount"]) == c.expected for e in c.others),
    },
    "VALUE_DATE_MISMATCH": {
        "dates apart": lambda c: c.differ("value_date"),
        "a weekend": lambda c: not c.differ("value_date") and c.weekday() in c.policy["weekend"],
        "a holiday": lambda c: c.ledger["value_date"] in c.policy["closed_days"],
    },
}


def cases(label):
    tasks = sound(corpus() + corpus("contrast", recipe="hard"))
    return (Case(task) for task in tasks if task["label"] == label)


@pytest.mark.parametrize("kind", HARMLESS)
def test_clean_tasks_hold_each_harmless_near_miss(kind):
    assert any(map(HARMLESS[kind], cases("MATCH")))


@pytest.mark.parametrize(
    "label, kind", [(k, kind) for k, kinds in HARMFUL.items() for kind in kinds]
)
def test_faulty_tasks_hold_each_harmful_near_miss(label, kind):
    assert any(map(HARMFUL[label][kind], cases(label)))


def test_amounts_err_both_ways():
    wrong = [case for case in cases("AMOUNT_MISMATCH") if case.plain]
    higher = sum(abs(case.booked) > abs(case.expected) for case in wrong)
    lower = sum(abs(case.booked) < abs(case.expected) for case in wrong)
    assert 0.35 < higher / (higher + lower) < 0.65
