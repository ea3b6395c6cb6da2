"""Names, accounts and numbers in text, read word for word from the rules, for the brute force."""

import re
from calendar import month_name
from collections import namedtuple
from functools import cache
from itertools import combinations, groupby, pairwise, product
from pathlib import Path
from unicodedata import combining, normalize


def _word_lists():
    """The page's own lists, so that a word that only the verifier has makes a difference."""
    page = (Path(__file__).parents[3] / "docs/period-rules.md").read_text(encoding="utf-8")
    lists = {
        kind.lower(): {*words.split(), *words.replace("UE", "U").split()}
        for kind, words in re.findall(r"^- \*(\w+) \w+:\* ([A-Z\s]+)", page, re.MULTILINE)
    }
    lists["stock"] |= {name.upper() for name in month_name[1:]}
    for kind in ("cheque", "invoice", "number", "return", "payee", "fee"):
        lists["stock"] |= lists[kind]
    return lists


WORDS = _word_lists()


def runs(text):
    kinds = groupby((text or "").upper(), lambda c: c.isalpha() + 2 * c.isdigit())
    return ["".join(run) for kind, run in kinds if kind]


def key(reference):
    return "".join(runs(reference))


def stretches(words):
    return [words[start:end] for start, end in combinations(range(len(words) + 1), 2)]


@cache
def spelled(text):
    return {"".join(some) for some in stretches(runs(text))}


def has_digit(text):
    return any(c.isdigit() for c in text)


# Names and accounts


def spellings(name):
    """Lists of words in capitals: with and without AND for &, and an E for an umlaut."""
    for ampersand, umlaut, ring in product((" ", " AND "), ("", "E"), ("", "A")):
        text = name.upper().replace("&", ampersand).replace("-", " ").replace("Å", "A" + ring)
        text = re.sub("[ÄÖÜØ]", lambda letter, e=umlaut: letter[0] + e, text).replace("Ø", "O")
        text = normalize("NFKD", text.replace("Æ", "AE").replace("Ł", "L"))
        yield tuple(re.sub("[^A-Z0-9 ]", "", text).split())


def shortens(short, long):
    return bool(re.match(".*".join(short), long))


@cache
def likeness(one, other, any_order):
    """Whether two names are the same, partial or different."""

    def comes_from(short, long):
        return len(short) <= len(long) and all(map(shortens, short, long))

    found = set()
    for name, rival in ((one, other), (other, one)):
        for a, b in product(set(spellings(name)), set(spellings(rival))):
            is_cut = len(name.removesuffix("+")) >= 27 and "".join(b).startswith("".join(a))
            is_turned = any_order and min(len(a), len(b), len(a[0])) > 1 and a[0] == b[-1]
            if is_cut or "".join(a) == "".join(b) or (is_turned and a[1:] == b[:-1]):
                found.add("same")
            if comes_from(a, b) or (
                is_turned and (comes_from(a[1:], b[:-1]) or comes_from(b[:-1], a[1:]))
            ):
                found.add("partial")
    return max(found, default="different")


@cache
def compare_accounts(one, other, national):
    """Whether two accounts are equal or different, or None if they are not compared."""
    if not one or not other:
        return None
    ibans = [account for account in (one, other) if re.match(r"[A-Z]{2}\d\d", account)]
    if len(ibans) != 1:
        return "equal" if one == other else "different"
    (number,) = {one, other} - set(ibans)
    digits = re.findall(r"\d+", number)
    if not national or len("".join(digits)) < 6 or "*" in number or "XX" in number:
        return None
    return "equal" if all(run.lstrip("0") in ibans[0] for run in digits) else "different"


# Parties in text

Found = namedtuple("Found", "start end name is_firm")


def _plain(text):
    return "".join(c for c in normalize("NFKD", (text or "").upper()) if not combining(c))


@cache
def parsed(text):
    """A text's words, where each of its phrases starts and ends, and the words as written."""
    text = (text or "")[:500].replace("'", "")
    text = re.sub(r"\b(?:[^\W\d_]\.){2,}", lambda m: m[0].replace(".", "") + " ", text)
    written, words, pieces = [], [], []
    for part in re.split(r"[:;()\[\]/*|]|\s-|-\s|(?<=\w)\+(?=\w)", text):
        some = [word for word in re.findall(r"[^\W_]+", part) if word.upper() != "AND"]
        for word in re.findall(r"[^\W_]+|&", part):
            if word.upper() not in ("AND", "&"):
                written.append(word)
            elif written:
                written[-1] += " &"
        pieces.append([])
        for word, following in pairwise(map(_plain, [*some, ""])):
            goes_on = following in WORDS["legal"]
            if word in WORDS["link"] or (has_digit(word) and not goes_on):
                pieces.append([])
            else:
                pieces[-1].append(len(words))
                if word in WORDS["legal"] and not goes_on:
                    pieces.append([])
            words.append(word)
    phrases = []
    for piece in pieces:
        own = [at for at in piece if words[at] not in WORDS["stock"]]
        if any(words[at] not in WORDS["legal"] for at in own):
            phrases.append((own[0], own[-1] + 1))
    return tuple(words), phrases, written


def words_of(text):
    return parsed(text)[0]


def phrases_of(text):
    words, spans, _ = parsed(text)
    return [Found(a, b, _without_e(words[a:b]), words[b - 1] in WORDS["legal"]) for a, b in spans]


def has_word(text, kind):
    return bool(WORDS[kind] & set(words_of(text)))


def _without_e(words):
    return tuple(re.sub(r"(?<=[AOU])E(?=.)", "", word) for word in words)


@cache
def places(name, text, may_be_cut):
    """Where a name, given as words, stands in a text."""
    words, phrases, _ = parsed(text)
    bare = name
    while bare and bare[-1] in WORDS["legal"]:
        bare = bare[:-1]
    forms = {name, bare} - {()}
    if bare == name and len(name) in (2, 3):
        for order in (name, name[-1:] + name[:-1], name[1:] + name[:1]):
            forms |= {order, (order[0][0], *order[1:]), (*order[:-1], order[-1][0])}
    found = set()
    for form, start in product(forms, range(len(words))):
        ours, theirs = _without_e(form), _without_e(words[start : start + len(form)])
        is_cut = may_be_cut and form == name == bare and len(theirs) == len(name) > 1
        fits = ours == theirs or (
            is_cut and ours[:-1] == theirs[:-1] and theirs[-1].startswith(ours[-1])
        )
        if fits and (len(form) > 1 or start in dict(phrases)):
            found.add((start, start + len(form)))
    return found


def _known_names(items, nameless):
    """Each name as its words, whether it is firm, and whether a bank may have cut it."""
    known = {(words_of(item.party), True, False) for item in items if item.party}
    known = {each for each in known if set(each[0]) - WORDS["stock"]}
    for item in nameless:
        others = [i for i in items if i.is_row != item.is_row and (i.party or i in nameless)]
        for phrase in phrases_of(item.text):
            if any(places(phrase.name, i.party or i.text, not item.is_row) for i in others):
                known.add((phrase.name, phrase.is_firm, not item.is_row))
    return known


def _options(text, known):
    def overlap(one, other):
        return one.start < other.end and other.start < one.end

    standing = [
        Found(start, end, _without_e(words_of(text)[start:end]), is_firm)
        for name, is_firm, may_be_cut in known
        for start, end in places(name, text, may_be_cut)
    ]
    found = []
    for one in sorted(standing, key=lambda one: (one.start, -one.end, not one.is_firm)):
        if not any(overlap(one, other) for other in found):
            found.append(one)
    return found + [
        phrase
        for phrase in phrases_of(text)
        if phrase.is_firm and not any(one.is_firm and overlap(one, phrase) for one in found)
    ]


def names_in_text(items):
    """The name that each nameless item takes from its text."""
    items = [item for item in items if not item.own_code]
    nameless = [item for item in items if not item.party and item.text]
    known = _known_names(items, nameless)

    def rank(one):
        having = [i for i in nameless if any(p.name == one.name for p in phrases_of(i.text))]
        return not one.is_firm, len(one.name) == 1, 0 if one.is_firm else len(having), one.start

    options = {item: sorted(_options(item.text, known), key=rank) for item in nameless}
    winners = {}
    for some in filter(None, options.values()):
        for loser in some[1:]:
            if not loser.is_firm and loser.name != some[0].name:
                winners.setdefault(loser.name, set()).add(some[0].name)
    purposes = {name for name, beaten_by in winners.items() if len(beaten_by) > 1}

    def best(item, some):
        some = [one for one in some if one.is_firm or one.name not in purposes]
        if not some:
            return None
        one = min(some, key=rank)
        ends = [p.end for p in phrases_of(item.text) if p.is_firm and p.start < one.end <= p.end]
        *_, written = parsed(item.text)
        return " ".join(written[one.start : max([one.end, *ends])]).rstrip(" &")

    names = {item: best(item, options[item]) for item in nameless}
    rows = [item for item in nameless if item.is_row]
    if 2 * sum(bool(names[row]) for row in rows) > len(rows):
        names |= {row: best(row, phrases_of(row.text)) for row in rows if not names[row]}
    return {item: name for item, name in names.items() if name}


# Numbers

Number = namedtuple("Number", "mark digits")
_DATE_OR_AMOUNT = (
    r"\d\d?[./-]\d\d?[./-](\d{4}|\d\d)|\d{4}[./-]\d\d[./-]\d\d|\d\d?/20\d\d|[\d.,]+[.,]\d\d"
)
_NUMBER = r"(\d+(?:[-/]\d+)*)"
_MARKED = re.compile(
    r"(?<![A-Z])({})(?![A-Z])(?:[\W_]*(?:{})(?![A-Z]))*[\W_]*{}".format(
        "|".join(WORDS["cheque"] | WORDS["invoice"]), "|".join(WORDS["number"]), _NUMBER
    )
)


def between_dates(text):
    """The parts of a text that its dates and amounts leave."""

    def cut(figure):
        return "\0" if re.fullmatch(_DATE_OR_AMOUNT, figure[0]) else figure[0]

    return re.sub(r"\d+([.,/-]\d+)*", cut, _plain(text)).split("\0")


def without_zeros(some):
    return tuple(run.lstrip("0") or "0" for run in some)


def _number(match):
    return Number("cheque" if match[1] in WORDS["cheque"] else "invoice", key(match[2]))


def _marked(text):
    return [match for part in between_dates(text) for match in _MARKED.finditer(part)]


def marked_numbers(text):
    return [_number(match) for match in _marked(text)]


def first_marked(text):
    return next((match[0] for match in _marked(text)), None)


def plain_number(reference):
    text, *rest = between_dates(reference)
    if rest:
        return None
    if match := _MARKED.fullmatch(text):
        return _number(match)
    return Number(None, key(text)) if re.fullmatch(_NUMBER, text) else None


def comparable(plain, marked):
    return plain.mark in (None, marked.mark)


def meaning(plain, numbers):
    """Those of the marked numbers that are this plain number, without their leading zeros."""
    return {
        Number(number.mark, int(number.digits))
        for number in numbers
        if plain and comparable(plain, number) and int(number.digits) == int(plain.digits)
    }


def form(some):
    return re.sub(r"\d", "#", "".join(some))


def is_same_number(one, other):
    """Whether two lists of runs join to the same, as written or without leading zeros."""
    return any("".join(way(one)) == "".join(way(other)) for way in (tuple, without_zeros))
