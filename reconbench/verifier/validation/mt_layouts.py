"""The fields of each MT type, their order and their patterns."""

import re

X_SET = r"a-zA-Z0-9/\-?:().,'+ "
_X = f"[{X_SET}]"


def _lines(count: int, width: int) -> str:
    return rf"{_X}{{1,{width}}}(?:\n{_X}{{1,{width}}}){{0,{count - 1}}}"


def _decimal(width: int) -> str:
    """The comma is mandatory, needs a digit before it and counts towards the width."""
    return rf"(?=[0-9,]{{2,{width}}}(?![0-9,]))(?P<amount>[0-9]+,[0-9]*)"


_DATE = "(?P<date>[0-9]{6})"
_CURRENCY = "(?P<currency>[A-Z]{3})"
_MONEY = _CURRENCY + _decimal(15)
_BIC = "[A-Z0-9]{4}[A-Z]{2}[A-Z0-9]{2}(?:[A-Z0-9]{3})?"
_ACCOUNT = rf"(?:/(?P<account>{_X}{{1,34}})\n)?"
_BANK_ACCOUNT = rf"(?:(?:/[A-Z])?/{_X}{{1,34}}\n|/[A-Z]\n)?"
_NUMBERED_LINES = rf"1/{_X}{{1,33}}(?:\n[1-8]/{_X}{{1,33}}){{0,3}}"
_TIME = "(?:[01][0-9]|2[0-3])[0-5][0-9][+-](?:0[0-9]|1[0-4])[0-5][0-9]"

# Tags, then the pattern in Swift's notation, then as a regular expression.
_FIELDS = (
    ("15A 15B", "empty", ""),
    ("20 21", "16x", _lines(1, 16)),
    ("22A", "4!c", "NEWT|AMND|CANC|DUPL|EXOP"),
    ("22C", "4!a2!c4!n4!a2!c", "[A-Z0-9]{6}[0-9]{4}[A-Z0-9]{6}"),
    ("23B", "4!c", "CRED|CRTS|SPAY|SPRI|SSTD"),
    ("23E", "4!c[/30x]", f"[A-Z0-9]{{4}}(?:/{_X}{{1,30}})?"),
    ("26T", "3!c", "[A-Z0-9]{3}"),
    ("94A", "4!c", "[A-Z0-9]{4}"),
    ("13C", "/8c/4!n1!x4!n", "/[A-Z0-9]{1,8}/" + _TIME),
    ("13D", "6!n4!n1!x4!n", _DATE + _TIME),
    ("25", "35x", f"(?P<account>{_X}{{1,35}})"),
    ("28C", "5n[/5n]", "[0-9]{1,5}(?:/[0-9]{1,5})?"),
    ("30T 30V", "8!n", "(?P<date>[0-9]{8})"),
    ("32A", "6!n3!a15d", _DATE + _MONEY),
    ("32B 33B 71F 71G", "3!a15d", _MONEY),
    ("34F", "3!a[1!a]15d", _CURRENCY + "[CD]?" + _decimal(15)),
    ("36", "12d", _decimal(12)),
    ("50A 59A", "[/34x] BIC", _ACCOUNT + _BIC),
    ("50K 59", "[/34x] 4*35x", _ACCOUNT + "(?!/)" + _lines(4, 35)),
    ("50F", "35x 4*(1!n/33x)", rf"{_X}{{1,35}}\n" + _NUMBERED_LINES),
    ("59F", "[/34x] 4*(1!n/33x)", _ACCOUNT + _NUMBERED_LINES),
    ("51A 52A 53A 54A 55A 56A 57A 58A 82A 83A 87A", "[/34x] BIC", _BANK_ACCOUNT + _BIC),
    ("52B 53B 54B 55B 57B", "[/34x] [35x]", _BANK_ACCOUNT + _lines(1, 35)),
    ("56C 57C", "/34x", "/" + _lines(1, 34)),
    ("52D 53D 54D 55D 56D 57D 58D", "[/34x] 4*35x", _BANK_ACCOUNT + _lines(4, 35)),
    ("53J 56J 57J 58J 82J 83J 87J", "5*40x", _lines(5, 40)),
    ("60F 60M 62F 62M 64 65", "1!a6!n3!a15d", "[CD]" + _DATE + _MONEY),
    (
        "61",
        "6!n[4!n]2a[1!a]15d1!a3!c16x[//16x] [34x]",
        f"{_DATE}(?P<booked>[0-9]{{4}})?(?P<mark>[RE]?[CD])(?P<funds>[A-Z])?{_decimal(15)}"
        f"(?:S[0-9]{{3}}|[NF][A-Z0-9]{{3}})(?:(?!//){_X}){{1,16}}(?://{_X}{{1,16}})?"
        rf"(?:\n{_X}{{1,34}})?",
    ),
    ("70", "4*35x", _lines(4, 35)),
    ("71A", "3!a", "OUR|SHA|BEN"),
    ("72", "6*35x", _lines(6, 35)),
    ("77B", "3*35x", _lines(3, 35)),
    ("86", "6*65x", _lines(6, 65)),
    ("90C 90D", "5n3!a15d", "[0-9]{1,5}" + _MONEY),
)
PATTERNS = {
    tag: (notation, re.compile(pattern))
    for tags, notation, pattern in _FIELDS
    for tag in tags.split()
}

# `?` is optional and `*` repeats; brackets hold a field's options.
LAYOUTS = {
    "103": "20 13C* 23B 23E* 26T? 32A 33B? 36? 50[AFK] 51A? 52[AD]? 53[ABD]? 54[ABD]? 55[ABD]? "
    "56[ACD]? 57[ABCD]? 59[AF]{0,1} 70? 71A 71F* 71G? 72? 77B?",
    "202": "20 21 13C* 32A 52[AD]? 53[ABD]? 54[ABD]? 56[AD]? 57[ABD]? 58[AD] 72?",
    "300": "15A 20 21? 22A 94A? 22C 82[AJ] 87[AJ] 83[AJ]? 15B 30T 30V 36 "
    "32B 53[AJ]? 56[AJ]? 57[AJ] 33B 53[AJ]? 56[AJ]? 57[AJ] 58[AJ]?",
    "900": "20 21 25 13D? 32A 52[AD]? 72?",
    "910": "20 21 25 13D? 32A 50[AFK]? 52[AD]? 56[AD]? 72?",
    "940": "20 21? 25 28C 60[FM] (?:61|86)* 62[FM] 64? 65* 86?",
    "942": "20 21? 25 28C 34F 34F? 13D (?:61|86)* 90D? 90C? 86?",
    "950": "20 25 28C 60[FM] 61* 62[FM] 64?",
}


def _order(layout: str) -> re.Pattern[str]:
    items = ((item[:-1], item[-1]) if item[-1] in "?*" else (item, "") for item in layout.split())
    return re.compile("".join(f"(?:{tag} ){repeat}" for tag, repeat in items))


# Each matches a message's tags, each followed by a space.
ORDERS = {kind: _order(layout) for kind, layout in LAYOUTS.items()}
