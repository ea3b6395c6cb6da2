"""Checks the network validated rules between an MT message's fields, under Swift's codes."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from reconbench.readers.money import EXACT, MINOR_UNITS, distance, plain

_UUID4 = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}")
_D49_COUNTRIES = """
    AD AT BE BG BV CH CY CZ DE DK EE ES FI FR GB GF GI GP GR HU IE IS IT LI LT LU LV MC MQ MT NL NO
    PL PM PT RE RO SE SI SJ SK SM TF VA
"""
_METALS = ("XAU", "XAG", "XPD", "XPT")
_LETTERS_FIRST = str.maketrans("0123456789", "abcdefghij")


@dataclass
class Checked:
    """A message whose fields are in order and match their patterns."""

    kind: str
    fields: list[tuple[str, re.Match[str]]]
    uetr: str | None
    # The sender's and the receiver's; empty without FIN blocks.
    addresses: tuple[str, ...]

    def __post_init__(self) -> None:
        self.by_tag: dict[str, list[re.Match[str]]] = {}
        for tag, value in self.fields:
            self.by_tag.setdefault(tag, []).append(value)
        self.numbers = {tag[:2] for tag in self.by_tag}

    def all(self, tag: str) -> list[re.Match[str]]:
        return self.by_tag.get(tag, [])

    def first(self, tag: str) -> re.Match[str] | None:
        return self.by_tag[tag][0] if tag in self.by_tag else None


def _number(value: re.Match[str]) -> Decimal:
    return Decimal(value["amount"].replace(",", "."))


def _references(message: Checked) -> Iterator[str]:
    for tag, value in message.fields[:3]:
        text = value[0]
        if tag in ("20", "21") and (text[0] == "/" or text[-1] == "/" or "//" in text):
            yield f"T26: field {tag} starts or ends with a slash, or holds two in a row"


def _uetr(message: Checked) -> Iterator[str]:
    if message.uetr is None:
        yield "block 3 has no UETR (field 121)"
    elif not _UUID4.fullmatch(message.uetr):
        yield f"the UETR {message.uetr} is not a lowercase UUID of version 4"


def _agents(message: Checked) -> Iterator[str]:
    if "56" in message.numbers:
        # A cover message has the two fields in each of its sequences.
        numbers = [tag[:2] for tag, _ in message.fields]
        if any(number == "56" and after != "57" for number, after in pairwise(numbers)):
            yield "C81: field 56a requires 57a"
    if "55" in message.numbers and not message.numbers >= {"53", "54"}:
        yield "E06: field 55a requires 53a and 54a"


def _no_metals(message: Checked) -> Iterator[str]:
    for tag in ("32A", "32B", "33B", "71F", "71G"):
        for value in message.by_tag.get(tag, ()):
            if value["currency"] in _METALS:
                yield f"C08: field {tag} holds {value['currency']}, and metals are for category 6"


def _instructed_amount(message: Checked) -> Iterator[str]:
    settled, instructed = message.all("32A")[0], message.first("33B")
    converts = instructed is not None and instructed["currency"] != settled["currency"]
    if converts != bool(message.first("36")):
        yield "D75: field 36 is required where 33B and 32A differ in currency, and only there"
    if instructed is None and (message.first("71F") or message.first("71G")):
        yield "D51: field 71F or 71G requires 33B"
    if instructed is None and message.addresses:
        countries = _D49_COUNTRIES.split()
        if all(address[4:6] in countries for address in message.addresses):
            yield "D49: field 33B is required between these countries"


def _charges(message: Checked) -> Iterator[str]:
    bearer, senders, receivers = message.all("71A")[0][0], message.all("71F"), message.first("71G")
    if bearer == "OUR" and senders:
        yield "E13: field 71F is not allowed with OUR"
    if bearer == "SHA" and receivers:
        yield "D50: field 71G is not allowed with SHA"
    if bearer == "BEN" and (receivers or not senders):
        yield "E15: BEN requires field 71F and forbids 71G"
    if receivers and receivers["currency"] != message.all("32A")[0]["currency"]:
        yield "C02: field 71G is not in the currency of 32A"
    if receivers and not _number(receivers):
        yield "D57: field 71G is zero"


def _equation(message: Checked) -> Iterator[str]:
    settled, instructed, rate = message.all("32A")[0], message.first("33B"), message.first("36")
    if instructed is None:
        return
    currency = settled["currency"]
    rates = {instructed["currency"]: _number(rate) if rate else None, currency: Decimal(1)}
    terms = [(instructed, 1), *((each, 1) for each in message.all("71G"))]
    terms += [(each, -1) for each in message.all("71F")]
    expected = Decimal(0)
    for term, sign in terms:
        factor = rates.get(term["currency"])
        if factor is None:  # The message gives no rate for this term.
            return
        expected = EXACT.fma(_number(term), EXACT.multiply(factor, sign), expected)
    # Payments are rounded to whole forints, though ISO 4217 gives HUF two decimals.
    places = 0 if currency == "HUF" else MINOR_UNITS.get(currency, 0)
    if distance(expected, _number(settled)) >= Decimal(f"1e-{places}"):
        yield f"32A is {settled['amount']}, but 33B x 36 + 71G - 71F is {plain(expected, currency)}"


def _deal(message: Checked) -> Iterator[str]:
    if message.all("22A")[0][0] in ("AMND", "CANC") and not message.first("21"):
        yield "D70: an amendment or a cancellation requires field 21"
    stated = message.all("22C")[0][0]
    digits = message.all("36")[0]["amount"].replace(",", "").rstrip("0")[-4:].rjust(4, "0")
    if stated[6:10] != digits:
        yield f"T22: field 22C holds {stated[6:10]}, but the rate gives {digits}"
    codes = [stated[:6], stated[10:]]
    if codes != sorted(codes, key=lambda code: code.translate(_LETTERS_FIRST)):
        yield "T96: the two codes in field 22C are not in order, letters before digits"
    parties = [value[0].rpartition("\n")[2] for value in message.all("82A") + message.all("87A")]
    bics = message.addresses or parties
    if len(bics) == 2 and sorted(codes) != sorted(bic[:4] + bic[6:8] for bic in bics):
        yield "T95: field 22C does not hold the bank and location codes of both BICs"


def _optional_sequences(message: Checked) -> Iterator[str]:
    if (scope := message.first("94A")) and scope[0] == "BROK" and "88" not in message.numbers:
        yield "a deal through a broker requires sequence C with field 88a"
    split = message.first("17U")
    if bool(split and split[0] == "Y") != ("15D" in message.by_tag):
        yield "sequence D is required where field 17U is Y, and only there"
    if (count := message.first("16A")) and int(count[0]) != len(message.all("17A")):
        yield f"field 16A counts {count[0]} settlements, but there are {len(message.all('17A'))}"


def _credit_advice(message: Checked) -> Iterator[str]:
    if message.numbers.isdisjoint(("50", "52")):
        yield "C06: field 50a or 52a is required"


def _statement(message: Checked) -> Iterator[str]:
    tags = [tag for tag, _ in message.fields]
    # The last field may be the statement's own 86.
    if any(tag == "86" and before != "61" for before, tag in pairwise(tags[:-1])):
        yield "C24: an entry's field 86 must directly follow its 61"
    currencies = [value["currency"] for _, value in message.fields if _has(value, "currency")]
    if len({currency[:2] for currency in currencies}) > 1:
        yield "C27: the currency codes differ in their first two letters"
    for line in message.all("61"):
        if line["mark"][0] == "E" and message.kind != "942":
            yield f"T51: the mark {line['mark']} is for an MT942 only"
        if line["type"].startswith("S0"):
            yield f"T18: the type {line['type']} names no message, as those are 100 to 999"
        if line["funds"] and line["funds"] != currencies[0][2]:
            yield f"the funds code {line['funds']} is not the third letter of {currencies[0]}"


def _has(value: re.Match[str], group: str) -> bool:
    return group in value.re.groupindex


def _floors(message: Checked) -> Iterator[str]:
    marks = "".join(value[0][3] if value[0][3] in "CD" else "-" for value in message.all("34F"))
    if marks not in ("-", "DC"):
        yield "C23: a single field 34F has no mark; of two, the first has D and the second C"


NETWORK_RULES: dict[str, tuple[Callable[[Checked], Iterator[str]], ...]] = {
    "103": (_references, _uetr, _agents, _no_metals, _instructed_amount, _charges, _equation),
    "202": (_references, _uetr, _agents, _no_metals),
    "205": (_references, _uetr, _agents, _no_metals),
    "300": (_references, _no_metals, _deal, _optional_sequences),
    "900": (_references,),
    "910": (_references, _credit_advice),
    "940": (_references, _statement),
    "942": (_references, _statement, _floors),
    "950": (_references, _statement),
}
