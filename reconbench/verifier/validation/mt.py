"""Validates one MT message: envelope, order of fields, character set, patterns and values."""

import re
from collections.abc import Iterator
from functools import cache

from reconbench.readers.dates import booking_date, mt_date, weekday
from reconbench.readers.identifiers import has_wrong_check_digits
from reconbench.readers.money import CURRENCIES, MINOR_UNITS
from reconbench.readers.mt.fields import split_fields
from reconbench.readers.mt.statements import STATEMENT_TYPES
from reconbench.readers.records import quoted
from reconbench.verifier.validation.mt_network import NETWORK_RULES, Checked

_X_SET = r"a-zA-Z0-9/\-?:().,'+ "
_X = f"[{_X_SET}]"


def _lines(count: int, width: int) -> str:
    return rf"{_X}{{1,{width}}}(?:\n{_X}{{1,{width}}}){{0,{count - 1}}}"


def _decimal(width: int) -> str:
    """Return an amount's pattern. Its comma needs a digit before it, and counts in the width."""
    return rf"(?=[0-9,]{{2,{width}}}(?![0-9,]))(?P<amount>[0-9]+,[0-9]*)"


_DATE = "(?P<date>[0-9]{6})"
_CURRENCY = "(?P<currency>[A-Z]{3})"
_MONEY = _CURRENCY + _decimal(15)
_BIC = "[A-Z0-9]{4}[A-Z]{2}[A-Z0-9]{2}(?:[A-Z0-9]{3})?"
_ACCOUNT = rf"(?:/(?P<account>{_X}{{1,34}})\n)?"
_BANK_ACCOUNT = rf"(?:(?:/[A-Z])?/{_X}{{1,34}}\n|/[A-Z]\n)?"
_NUMBERED_LINES = rf"1/{_X}{{1,33}}(?:\n[1-8]/{_X}{{1,33}}){{0,3}}"
_TIME = "(?:[01][0-9]|2[0-3])[0-5][0-9][+-](?:0[0-9]|1[0-4])[0-5][0-9]"
_EXACT_TIME = "[0-9]{6}(?:,[0-9]{1,3})?(?:/N?[0-9]{2}(?:[0-9]{2})?)?"

# Tags, then the pattern in Swift's notation, then as a regular expression.
_FIELDS = (
    ("15A 15B 15C 15D 15E 15F", "empty", ""),
    ("20 21 21A 21F 21G 26H", "16x", _lines(1, 16)),
    ("22A", "4!c", "NEWT|AMND|CANC|DUPL|EXOP"),
    ("22C", "4!a2!c4!n4!a2!c", "[A-Z0-9]{6}[0-9]{4}[A-Z0-9]{6}"),
    ("23B", "4!c", "CRED|CRTS|SPAY|SPRI|SSTD"),
    ("23E", "4!c[/30x]", f"[A-Z0-9]{{4}}(?:/{_X}{{1,30}})?"),
    ("26T", "3!c", "[A-Z0-9]{3}"),
    ("94A", "4!c", "[A-Z0-9]{4}"),
    ("13C", "/8c/4!n1!x4!n", "/[A-Z0-9]{1,8}/" + _TIME),
    ("13D", "6!n4!n1!x4!n", _DATE + _TIME),
    ("25", "35x", f"(?P<account>{_X}{{1,35}})"),
    ("25P", "35x BIC", rf"(?P<account>{_X}{{1,35}})\n{_BIC}"),
    ("28C", "5n[/5n]", "[0-9]{1,5}(?:/[0-9]{1,5})?"),
    ("30F 30T 30U 30V", "8!n", "(?P<date>[0-9]{8})"),
    ("32A", "6!n3!a15d", _DATE + _MONEY),
    ("32B 33B 33E 71F 71G", "3!a15d", _MONEY),
    ("34F", "3!a[1!a]15d", _CURRENCY + "[CD]?" + _decimal(15)),
    ("36", "12d", _decimal(12)),
    ("50A 59A", "[/34x] BIC", _ACCOUNT + _BIC),
    ("50K 59", "[/34x] 4*35x", _ACCOUNT + "(?!/)" + _lines(4, 35)),
    ("50F", "35x 4*(1!n/33x)", rf"{_X}{{1,35}}\n" + _NUMBERED_LINES),
    ("59F", "[/34x] 4*(1!n/33x)", _ACCOUNT + _NUMBERED_LINES),
    (
        "51A 52A 53A 54A 55A 56A 57A 58A 81A 82A 83A 84A 85A 87A 88A 89A 91A 96A",
        "[/34x] BIC",
        _BANK_ACCOUNT + _BIC,
    ),
    ("52B 53B 54B 55B 57B 84B 85B", "[/34x] [35x]", _BANK_ACCOUNT + _lines(1, 35)),
    ("56C 57C", "/34x", "/" + _lines(1, 34)),
    (
        "52D 53D 54D 55D 56D 57D 58D 81D 84D 85D 88D 89D 91D 96D",
        "[/34x] 4*35x",
        _BANK_ACCOUNT + _lines(4, 35),
    ),
    ("53J 56J 57J 58J 81J 82J 83J 84J 85J 87J 88J 89J 91J 96J", "5*40x", _lines(5, 40)),
    ("60F 60M 62F 62M 64 65", "1!a6!n3!a15d", "[CD]" + _DATE + _MONEY),
    (
        "61",
        "6!n[4!n]2a[1!a]15d1!a3!c16x[//16x] [34x]",
        f"{_DATE}(?P<booked>[0-9]{{4}})?(?P<mark>[RE]?[CD])(?P<funds>[A-Z])?{_decimal(15)}"
        f"(?P<type>S[0-9]{{3}}|[NF][A-Z0-9]{{3}})(?:(?!//){_X}){{1,16}}(?://{_X}{{1,16}})?"
        rf"(?:\n{_X}{{1,34}})?",
    ),
    ("29A 70", "4*35x", _lines(4, 35)),
    ("71A", "3!a", "OUR|SHA|BEN"),
    ("72 77D", "6*35x", _lines(6, 35)),
    ("77B", "3*35x", _lines(3, 35)),
    ("86", "6*65x", _lines(6, 65)),
    ("90C 90D", "5n3!a15d", "[0-9]{1,5}" + _MONEY),
    # The MT300's optional terms, split settlement, reporting and later events.
    ("14C", "4!n", "[0-9]{4}"),
    ("14E 22L 22T 22V", "35x", _lines(1, 35)),
    ("14S", "3!a2n[/4!n/4!c]", "[A-Z]{3}[0-9]{1,2}(?:/[0-9]{4}/[A-Z0-9]{4})?"),
    ("16A", "5n", "[0-9]{1,5}"),
    ("17A 17F 17I 17O 17T 17U", "Y or N", "[YN]"),
    ("17E 17H 17L 17M 17P 17Q 17S 17W 17X 17Y 17Z", "1!c", "[A-Z0-9]"),
    ("21H", "4!c/16x", "[A-Z0-9]{4}/" + _lines(1, 16)),
    ("22M 22P", "30x", _lines(1, 30)),
    ("22N 22R", "32x", _lines(1, 32)),
    ("22Q", "10x", _lines(1, 10)),
    ("22S", "1!a/35x", "[A-Z]/" + _lines(1, 35)),
    ("22U 26K", "6a", "[A-Z]{1,6}"),
    ("22W", "42x", _lines(1, 42)),
    ("24D", "4!c[/35x]", f"[A-Z0-9]{{4}}(?:/{_X}{{1,35}})?"),
    ("32E", "3!a", _CURRENCY),
    ("32H", "[N]3!a15d", "N?" + _MONEY),
    ("34C", "4!c/[N]3!a15d", "[A-Z0-9]{4}/N?" + _MONEY),
    ("35B", "[ISIN 12!c] [4*35x]", _lines(5, 35)),
    ("35C", "9!c", "[A-Z0-9]{9}"),
    ("39M", "2!a", "[A-Z]{2}"),
    ("77A", "20*35x", _lines(20, 35)),
    ("77H", "6a[/8!n][//4!n]", "[A-Z]{1,6}(?:/[0-9]{8})?(?://[0-9]{4})?"),
    ("98D 98G", "8!n6!n[,3n][/[N]2!n[2!n]]", "(?P<date>[0-9]{8})" + _EXACT_TIME),
    ("98H", "6!n[,3n][/[N]2!n[2!n]]", _EXACT_TIME),
)
_BY_TAG = {tag: (notation, pattern) for tags, notation, pattern in _FIELDS for tag in tags.split()}


_COVERED = "( 50[AFK] 52[AD]? 56[ACD]? 57[ABCD]? 59[AF]{0,1} 70? 72? 33B? )?"

# `?` is optional, `*` and `+` repeat; brackets hold a field's options, and parentheses a sequence.
_LAYOUTS = {
    "103": "20 13C* 23B 23E* 26T? 32A 33B? 36? 50[AFK] 51A? 52[AD]? 53[ABD]? 54[ABD]? 55[ABD]? "
    "56[ACD]? 57[ABCD]? 59[AF]{0,1} 70? 71A 71F* 71G? 72? 77B?",
    "202": f"20 21 13C* 32A 52[AD]? 53[ABD]? 54[ABD]? 56[AD]? 57[ABD]? 58[AD] 72? {_COVERED}",
    "205": f"20 21 13C* 32A 52[AD] 53[ABD]? 56[AD]? 57[ABD]? 58[AD] 72? {_COVERED}",
    "300": "15A 20 21? 22A 94A? 22C 17T? 17U? 17I? 82[AJ] 87[AJ] 83[AJ]? 77H? 77D? 14C? 17F? 17O? "
    "32E? 30U? 14S* 26K? 21A? 14E? "
    "15B 30T 30V 36 39M? 35C? 32B 53[AJ]? 56[AJ]? 57[AJ] 33B 53[AJ]? 56[AJ]? 57[AJ] 58[AJ]? "
    "( 15C 29A? 24D? 84[ABDJ]? 85[ABDJ]? 88[ADJ]? 71F? 26H? 21G? 72? )? "
    "( 15D ( 17A 32B 53[ADJ]? 56[ADJ]? 57[ADJ]? 58[ADJ]? )+ 16A )? "
    "( 15E ( 22L 91[ADJ]? ( 22M 22N ( 22P 22R )* )* )* 81[ADJ]? 89[ADJ]? 96[ADJ]? 22S* 22T? 17E? "
    "22U? 35B? 17H? 17P? 22V? 98D? 17W? 22W? 17Y? 17Z? 22Q? 17L? 17M? 17Q? 17S? 17X? 98G? 98H? "
    "34C* 77A? )? "
    "( 15F 21H 21F? 30F? 32H? 33E? )?",
    "900": "20 21 25P{0,1} 13D? 32A 52[AD]? 72?",
    "910": "20 21 25P{0,1} 13D? 32A 50[AFK]? 52[AD]? 56[AD]? 72?",
    "940": "20 21? 25P{0,1} 28C 60[FM] (?:61|86)* 62[FM] 64? 65* 86?",
    "942": "20 21? 25P{0,1} 28C 34F 34F? 13D (?:61|86)* 90D? 90C? 86?",
    "950": "20 25 28C 60[FM] 61* 62[FM] 64?",
}


_ADDRESS = "[A-Z0-9]{4}[A-Z]{2}[A-Z0-9]{6}"
_ENVELOPE = re.compile(
    rf"\{{1:F01(?P<own>{_ADDRESS})[0-9]{{10}}\}}"
    rf"\{{2:(?:I[0-9]{{3}}(?P<receiver>{_ADDRESS})[NUS]?"
    rf"|O[0-9]{{13}}(?P<sender>{_ADDRESS})[0-9]{{20}}[NUS]?)\}}"
    rf"(?:\{{3:(?:\{{(?:108:[{_X_SET}]{{1,16}}|121:(?P<uetr>[^{{}}]+)"
    rf"|(?!108|121)[0-9]{{3}}:[^{{}}]+)\}})+\}})?"
    r"\{4:\n(?P<text>:[^{}]*)\n-\}"
    r"(?:\{5:(?:\{(?:CHK:[0-9A-F]{12}|(?!CHK)[A-Z]{3}:[^{}]*)\})+\})?\n?"
)
# Statements also reach customers as a bare text block.
_BARE = re.compile(r"(?P<text>:20:.*)", re.DOTALL)
_OUTSIDE_X_SET = re.compile(f"[^{_X_SET}\n]")
_BAD_CONTINUATION = re.compile(r"\n(?:[:-]| *(?:\n|$))")
_LONGEST_TEXT = 10_000


def with_swift_separator(text: str, separator: str) -> str:
    """Put "?" for a separator outside the X set, which a file may hold but a FIN message not."""
    is_foreign = _OUTSIDE_X_SET.match(separator) and text.startswith(":20:")
    return text.replace(separator, "?") if is_foreign else text


def mt_problems(text: str, kind: str) -> list[str]:
    """Return the problems of one message of this type, such as "940"."""
    if kind not in _LAYOUTS:
        return [f"there are no validation rules for an MT{kind}"]
    text = text.replace("\r\n", "\n")
    envelope = _ENVELOPE.fullmatch(text)
    if envelope is None and kind in STATEMENT_TYPES:
        envelope = _BARE.fullmatch(text.removesuffix("\n").removesuffix("\n-"))
    if envelope is None:
        return ["the FIN blocks are missing or malformed"]
    body = envelope["text"]
    if len(body) + body.count("\n") > _LONGEST_TEXT and kind not in STATEMENT_TYPES:
        return [f"the text block is longer than {_LONGEST_TEXT:,} characters"]

    problems = []
    fields = split_fields(body, text.count("\n", 0, envelope.start("text")) + 1)
    tags = "".join([field[0] + " " for field in fields])
    if not _field_order(kind).fullmatch(tags) or "\n :" in body:
        problems.append(f"the fields {tags}do not follow the layout of an MT{kind}")
    matched = []
    for tag, value, line in fields:
        if (known := _field_pattern(tag)) is None:
            continue
        notation, pattern = known
        found = pattern.fullmatch(value)
        if found and not ("\n" in value and _BAD_CONTINUATION.search(value)):
            matched.append((tag, found))
        else:
            problems.append(f"line {line}: field {tag} {_misfit(value, notation)}")
    if problems:
        return problems

    problems += _impossible_values(matched)
    header = envelope.groupdict()
    addresses = tuple(filter(None, map(header.get, ("own", "sender", "receiver"))))
    message = Checked(kind, matched, header.get("uetr"), addresses)
    for rule in NETWORK_RULES[kind]:
        problems += rule(message)
    return problems


@cache
def _field_pattern(tag: str) -> tuple[str, re.Pattern[str]] | None:
    """Return a field's notation and its pattern."""
    return (_BY_TAG[tag][0], re.compile(_BY_TAG[tag][1])) if tag in _BY_TAG else None


@cache
def _field_order(kind: str) -> re.Pattern[str]:
    """Return a pattern for a message's tags, each followed by a space."""
    pattern = ""
    for item in _LAYOUTS[kind].split():
        tag, repeat = (item[:-1], item[-1]) if item[-1] in "?*+" else (item, "")
        pattern += {"(": "(?:", ")": ")"}.get(tag, f"(?:{tag} )") + repeat
    return re.compile(pattern)


def _misfit(value: str, notation: str) -> str:
    if outside := _OUTSIDE_X_SET.search(value):
        return f"holds {outside[0]!r}, which is not in the X character set"
    if _BAD_CONTINUATION.search(value):
        return "has a line that is blank, or starts with a colon or a hyphen"
    return f"holds {quoted(value)}, which does not fit {notation}"


def _impossible_values(fields: list[tuple[str, re.Match[str]]]) -> Iterator[str]:
    account_currency = ""
    for tag, value in fields:
        if value.lastgroup is None:
            continue
        parts = value.groupdict()
        currency = parts.get("currency")
        if currency and currency not in CURRENCIES:
            yield f"T52: field {tag} holds the unknown currency {currency}"
        account_currency = account_currency or currency or ""
        digits = MINOR_UNITS.get(account_currency if tag == "61" else currency or "")
        if digits is not None and len(parts.get("amount", "").partition(",")[2]) > digits:
            yield f"C03: field {tag} holds {parts['amount']}, with more than {digits} decimals"
        if written := parts.get("date"):
            day = mt_date(written, tag[0] == "6")
            if not weekday(day):
                yield f"T50: field {tag} holds {written}, which is no date"
            elif parts.get("booked") and not weekday(booking_date(parts["booked"], day)):
                yield f"T50: field {tag} holds the booking date {parts['booked']}, which is no date"
        if parts.get("account") and has_wrong_check_digits(parts["account"]):
            yield f"field {tag} holds {parts['account']}, whose IBAN check digits are wrong"
