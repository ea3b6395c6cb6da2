"""Periods for tests: written out by the item, or drawn to be as awkward as can be."""

from datetime import date, timedelta
from decimal import Decimal
from random import Random

POLICY = {
    "amount_tolerance": "0",
    "fx_tolerance": "0.001",
    "window": [-3, 20],
    "fees": [],
    "max_parts": 4,
}
ANN, BOB = "Annerley Foods GmbH", "Bobrik Metals GmbH"
# The first agrees with the next two, which do not agree with each other.
NAMES = ["Annerley", ANN, "Annerley Tools AG", "ANNRLY FDS", BOB, "Bobrik", None, None]
ACCOUNTS = ["DE02120300000000202051", "DE89370400440532013000", "40532013", *[None] * 6]
REFERENCES = [
    *("INV-25-31007", "INV2531007", "CN-031007", "INV-25-310071", "LEASE-7731", "LEASE 7731"),
    *("1001", "INV-1001", "12345678", "31007", "A-1", "55555-66666"),
]
BATCHES = ["RUN-0701", "run 0701", "RUN-0702", "7001"]
TEXTS = [*REFERENCES, *BATCHES, "no 0031007", "inv 25 31007", "66666", "55555", "10 01"]


def _money(amount):
    return None if amount is None else f"{Decimal(str(amount)):.2f}"


def _day(day):
    return (date(2025, 6, 30) + timedelta(day)).isoformat()


def row(amount, party=ANN, day=5, reference=None, discount=None, **more):
    return {
        "reference": reference,
        "amount": _money(amount),
        "currency": "EUR",
        "value_date": _day(day),
        "party": party,
        "party_account": None,
        "batch": None,
        "discount": _money(discount),
        "fx_rate": None,
        **more,
    }


def line(amount, party=ANN, day=8, narrative=None, charges=None, **more):
    return {
        "amount": _money(amount),
        "charges": _money(charges),
        "value_date": _day(day),
        "party": party,
        "party_account": None,
        "references": [],
        "narrative": narrative,
        "type": "payment",
        **more,
    }


def month(rows, lines):
    return {
        "currency": "EUR",
        "closing_date": "2025-07-31",
        "rows": [{"id": f"L{n}", **each} for n, each in enumerate(rows, 1)],
        "lines": [{"id": f"B{n}", **each} for n, each in enumerate(lines, 1)],
    }


def outline(answer):
    """What an answer says, whatever its order."""
    groups = {
        (frozenset(g["ledger"] + g["bank"]), *g["flags"], g["by"], g["interchangeable"])
        for g in answer["groups"]
    }
    return groups, {item["id"]: item["reason"] for item in answer["open"]}


def _paid_off(draw):
    """Every row is paid, in bundles and instalments that quote only some of their references."""
    pick = draw.choice
    amounts = pick([[2], [2, 4], [2, 3, 5], range(2, 9), [-2, 2, 4, 6], [-4, -2, -6]])
    names, days = pick([[ANN], [ANN], NAMES[:3], [ANN, None]]), pick([1, 3, 8])
    quoting, less = pick([0, 0.3, 0.7]), pick([[0], [0], [0, 1], [1]])
    rows, lines = [], []
    for _ in range(draw.randint(2, 5)):
        party, day = pick(names), 10 + draw.randrange(days)
        billed = [
            row(pick(amounts), party, day - draw.randrange(3), f"INV-{100 + len(rows) + n}")
            for n in range(pick([1, 1, 2, 2, 3]))
        ]
        paid = sum(Decimal(each["amount"]) for each in billed) - pick(less)
        billed[-1]["discount"] = pick([None, None, "1.00"])
        text = billed[0]["reference"] if draw.random() < quoting else None
        first = pick([0, 0, 0, 1, 2])
        lines += [line(paid - first, party, day, text), *[line(first, party, day)] * bool(first)]
        rows += billed
    policy = {"window": pick([[0, 2], [-3, 20]]), "fees": pick([[], ["1.00"]]), "max_parts": 3}
    return month(rows, lines), POLICY | policy


def awkward(seed):
    """Tiny amounts, so that sums tie, and few names, days and references, so that all collide."""
    draw = Random(seed)
    if seed % 3 == 0:
        return _paid_off(draw)
    pick, chance = draw.choice, lambda p: draw.random() < p
    names = draw.sample(NAMES, pick([1, 1, 2, 3, 8]))
    accounts = pick([[None], [None], ACCOUNTS])
    amounts = pick([range(1, 4), range(1, 9), range(-3, 6), range(-9, 0), range(-9, 30), [-2, -4]])
    days = pick([[10], [10, 12], range(8, 16), range(1, 32)])
    references = draw.sample(REFERENCES, pick([1, 3, 12]))
    texts = references + draw.sample(TEXTS, 3)
    quoting, odd = pick([0, 0.2, 0.5, 0.9]), pick([0, 0.1, 0.3])
    rows = []
    for _ in range(draw.randint(1, 9)):
        rows.append(row(pick(amounts), pick(names), pick(days), party_account=pick(accounts)))
        if chance(0.6):
            rows[-1]["reference"] = pick(references)
        if chance(odd):
            rows[-1]["batch"] = pick(BATCHES)
        if chance(odd):
            rows[-1]["discount"] = pick(["1.00", "2.00"])
        if chance(odd / 2):
            rows[-1] |= {"currency": "USD", "fx_rate": pick(["0.5", "1.005", "2", None])}
    if chance(0.12):
        # About the most that may be eligible; few of them can be part of a sum.
        party, day, count = pick(names), pick(days), draw.randint(24, 31)
        rows += [row(100 + 1000 * n, party, day, pick([None, references[0]])) for n in range(count)]
    lines = []
    for _ in range(draw.randint(1, 7)):
        paid = draw.sample(rows[:9], min(len(rows), pick([1, 1, 1, 2, 3])))
        amount = sum(Decimal(each["amount"]) for each in paid) - pick([0, 0, 0, 1])
        amount = pick(amounts) if chance(0.3) else amount
        lines.append(line(amount, pick(names), pick(days), party_account=pick(accounts)))
        if chance(quoting):
            lines[-1]["narrative"] = " / ".join(draw.sample(texts, pick([1, 1, 2])))
        if chance(quoting / 3):
            lines[-1]["references"] = [pick(texts + BATCHES)]
        if chance(odd):
            lines[-1]["type"] = pick(["fee", "interest", "return"])
        if chance(odd / 2):
            lines[-1]["charges"] = "1.00"
    is_crowd = len(rows) > 9
    if not is_crowd and chance(0.06):
        party, day, count = pick(names), pick(days), draw.randint(25, 31)
        lines += [line(100 + 1000 * n, party, day) for n in range(count)]
        is_crowd = True
    policy = {
        "amount_tolerance": pick(["0", "0", "1.00"]),
        "fx_tolerance": pick(["0.001", "0.25"]),
        "window": pick([[-3, 20], [-2, 2], [0, 5], [-30, 30]]),
        "fees": pick([[], ["1.00"], ["1.00", "3.00"]]),
        "max_parts": 2 if is_crowd else pick([1, 2, 3, 4, 6]),
    }
    return month(rows, lines), policy


# Each party as ledgers and banks write it. Some spellings fit more than one party.
SPELLINGS = [
    ["Jane Doe", "DOE, JANE M", "Doe Jane", "J Doe", "JANE D", "Jane Marie Doe"],
    ["John Doe", "DOE JOHN", "J. Doe", "Doe"],
    ["Fennel Software Inc", "FENNEL SOFTWARE", "Fennel", "FENNEL SOFTW", "Fennel Tools Ltd"],
    ["Dunmarrow Fuel", "DUNMARROW FU", "DNMRW FUEL 0412", "Dunmarrow", "Dunmarrow Fuel Co Ltd"],
    ["Müller & Söhne GmbH", "MUELLER AND SOEHNE", "Muller Sohne GmbH", "MÜLLER"],
    ["Orla S.A.", "ORLA SA", "Orla", "O'Neil Orla", "ONEIL ORLA", "Studio 54 LLC", "SA Orla Ltd"],
    ["Nordbank AG", "Sparkasse Ulm", "Bank", "Cash Deposit"],
]
WORDINGS = [
    *("{party}", "{party} {number}", "{number} {party}", "{number}", "{number}", "{purpose}"),
    *("{purpose} ({party})", "{party} - {purpose}", "{purpose}: {party} / {number}"),
    *("{purpose} {party}", "{party} {purpose}", "Payment to {party} for {purpose} {number}"),
    *("POS PURCHASE {party}", "ACH DEBIT {party} {date}", "{date} {number}", "{number}, {number}"),
    *("{purpose} {number}", "{party} via {other}", "Reversal of {number}", "Void {id}"),
]
PURPOSES = [
    *("rent", "Rent", "March services", "office supplies", "Monthly fee", "Gebühr", "Returned"),
    *("Cheque", "Deposit", "Rücklastschrift", "interest on loan"),
]
DATES = ["15.05.25", "2025-05-15", "05/2025", "612.00", "1.612,50", "INV 15.05.25"]
# Numbers that are the same but for their zeros or marks, or of the same form.
NUMBERS = [
    ["612", "0612", "Check Paid #612", "CHK 613", "Invoice no. 612", "check 000612", "INV-612"],
    ["GALA-00072", "GALA-72", "gala 072", "GALA-00073", "GALA-73", "GALA72", "A-007", "A-7"],
    ["202505-014", "202505-019", "202505", "Rechnung 202505-14", "RG Nr. 202505/019", "202505-14"],
    ["INV-25-31007", "INV-25-31008", "31007", "inv 25 031007", "Invoice 31007", "CN-31007"],
    ["7", "Check 7", "Cheque 8", "Inv 15", "15", "05-2025", "INV-2025", "INV 07", "LEASE"],
]
NATIONAL_ACCOUNTS = [
    *ACCOUNTS[:2],
    *("37040044/0532013000", "0000202051", "202051", "77665544", "****202051", "20205"),
]


def _worded(draw):
    """Few parties and numbers, each spelled in several ways, in columns and in free text."""
    pick, chance = draw.choice, lambda p: draw.random() < p
    parties = draw.sample(SPELLINGS, pick([1, 2, 2, 3, 4]))
    parties = [draw.sample(names, pick([1, 2, 3])) for names in parties]
    numbers = draw.sample(pick(NUMBERS), pick([2, 4, 6])) + pick([[], [], pick(NUMBERS)])
    wordings, purposes = draw.sample(WORDINGS, pick([2, 4, 20])), draw.sample(PURPOSES, 3)
    accounts = pick([[None], [None], [None, *draw.sample(NATIONAL_ACCOUNTS, 3), *ACCOUNTS[:2]]])
    amounts = pick([[-4, 4], [-2, -4, -6], range(-6, 7), range(1, 30), [-150, -300, -1200, 2000]])
    days = pick([[10], [10, 12], range(1, 32)])
    described, odd = pick([0, 0.7, 1, 1]), pick([0, 0.2, 0.4])

    def text(names):
        return pick(wordings).format(
            party=pick(names),
            other=pick(pick(parties)),
            number=pick(numbers),
            purpose=pick(purposes),
            date=pick(DATES),
            id=f"JE-10{draw.randint(1, 4)}",
        )

    rows, owners, named, numbered = [], [], pick([0, 0.5, 1]), pick([0, 0.5, 1])
    for place in range(1, draw.randint(2, 8)):
        names = pick(parties)
        owners.append(names)
        rows.append(
            row(
                pick(amounts),
                pick(names) if chance(named) else None,
                pick(days),
                pick(numbers) if chance(numbered) else None,
                id=f"JE-10{place}",
                party_account=pick(accounts),
                description=text(names) if chance(described) else None,
                batch=pick([*numbers, "RUN-0701"]) if chance(odd / 2) else None,
            )
        )
        if chance(odd / 8):
            rows[-1] |= {"currency": "USD", "fx_rate": pick(["0.5", "2", None])}
    lines, named = [], pick([0, 0.5, 1])
    for _ in range(draw.randint(1, 6)):
        paid = draw.randrange(len(rows))
        names = pick(parties) if chance(0.2) else owners[paid]
        amount = pick(amounts) if chance(0.2) else Decimal(rows[paid]["amount"])
        charges = pick([1, 3, 101]) if chance(odd / 2) else None
        lines.append(
            line(
                amount - (charges or 0),
                pick(names) if chance(named) else None,
                pick(days),
                text(names) if chance(0.8) else None,
                charges,
                party_account=pick(accounts),
                references=[pick(numbers)] if chance(odd) else [],
                type=pick(["fee", "fee", "interest", "return"]) if chance(odd) else "payment",
            )
        )
    policy = {"window": pick([[-3, 20], [-2, 2]]), "fees": pick([[], ["3.00"]]), "max_parts": 3}
    return month(rows, lines), POLICY | policy


def _crossed(draw):
    """Lines cite rows of several parties, and pay for rows whose numbers they may misquote."""
    pick, numbers = draw.choice, draw.sample(draw.choice(NUMBERS), 4)
    names = [pick(each) for each in draw.sample(SPELLINGS, 2)] + pick([[], [None]])
    rows = [row(pick([1, 2, 3]), pick(names), 5, pick(numbers)) for _ in range(draw.randint(2, 4))]
    amounts = [each["amount"] for each in draw.sample(rows, len(rows))]
    if draw.random() < 0.5:
        amounts[:2] = [sum(map(Decimal, amounts[:2]))]
    lines = [
        line(amount, pick(names), 8, ", ".join(draw.sample(numbers, pick([1, 1, 2, 4]))))
        for amount in amounts
    ]
    return month(rows, lines), POLICY


def _by_amount(draw):
    """Only a text tells whether a line, or a row of the opposite amount, settles a row."""
    pick, numbers = draw.choice, draw.choice(NUMBERS)
    names = [name for each in draw.sample(SPELLINGS, 2) for name in each]
    amounts = draw.sample([-3, -2, -1, 1, 2], 3)
    rows = [
        row(amount, pick(names), 5, pick([None, *numbers]), description=pick(PURPOSES))
        for amount in amounts
    ]
    texts = [
        f"{pick(['POS', 'Card purchase', 'Paid', ''])} {pick(names)} {pick(['', 'Ulm', *PURPOSES])}"
        for _ in range(8)
    ]
    lines = [line(amount, None, 8, pick([pick(texts), pick(numbers)])) for amount in amounts]
    lines[0] |= {"party": rows[0]["party"], "narrative": " ".join(draw.sample(numbers, 2))}
    rows[0]["reference"] = pick(numbers)
    for each in draw.sample(rows, pick([0, 1, 2])):
        party, text = pick([None, each["party"], pick(names)]), pick([each["reference"], *numbers])
        rows.append(row(-Decimal(each["amount"]), party, 6, description=text))
    return month(rows, lines), POLICY


def awkward_in_edition_2(seed):
    """Mostly periods whose evidence is in their text, and some of edition 1's kind."""
    kind = {1: _crossed, 2: _by_amount, 3: _by_amount}.get(seed % 8, _worded)
    fields, policy = kind(Random(seed)) if seed % 8 else awkward(seed // 8)
    return fields, policy | {"rules": 2}
