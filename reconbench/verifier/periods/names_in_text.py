"""Find the party's name in a description or a narrative: the clause `party_in_text`.

No text says which of its words are the name. So a phrase counts as one where the other side has it
too, or where it ends in a legal form.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from reconbench.verifier.periods.words import LEGAL_FORMS, STOCK_WORDS, Span, SplitText, split_text

# Whether it is the ledger's, and a text or a party's name.
SidedText = tuple[bool, str]
_Words = tuple[str, ...]

_MOST_TURNED = 3


class _Name(NamedTuple):
    """A party name or a phrase. A firm name is a party name, or ends in a legal form."""

    words: _Words
    is_firm: bool
    may_be_cut: bool = False


class _Text(NamedTuple):
    """A split text, and its words as they are compared."""

    split: SplitText
    keys: _Words

    def at(self, span: Span) -> _Words:
        return self.keys[span.start : span.end]


@lru_cache(maxsize=16384)
def _key(word: str) -> str:
    """Make one of MUELLER and MULLER, but keep COE apart from the legal form."""
    return re.sub("(?<=[AOU])E(?=.)", "", word)


def _read(text: str) -> _Text:
    split = split_text(text)
    return _Text(split, tuple(map(_key, split.words)))


def _spellings(words: _Words) -> set[_Words]:
    """Return the ways in which a name may stand in a text."""
    core = words
    while core and core[-1] in LEGAL_FORMS:
        core = core[:-1]
    if core != words or not 1 < len(words) <= _MOST_TURNED:
        return {words, core} if core else set()
    orders = {words, (words[-1], *words[:-1]), (*words[1:], words[0])}
    return orders | {way for w in orders for way in ((w[0][0], *w[1:]), (*w[:-1], w[-1][0]))}


class _NameFinder:
    """Find where names stand in a text, in a time that does not grow with their number."""

    def __init__(self, names: Iterable[_Name]) -> None:
        self._whole: dict[_Words, list[_Name]] = defaultdict(list)
        # The names that may be cut, by all their words but the last, and then by that.
        self._cut: dict[_Words, dict[str, list[_Name]]] = defaultdict(dict)
        lengths = defaultdict(set)
        for name in names:
            for words in _spellings(name.words):
                self._whole[words].append(name)
                lengths[words[0]].add(len(words))
            if name.may_be_cut and len(name.words) > 1:
                self._cut[name.words[:-1]][name.words[-1]] = [name]
        self._lengths = {first: sorted(its, reverse=True) for first, its in lengths.items()}

    def standing(self, text: _Text) -> Iterator[tuple[Span, list[_Name]]]:
        """Yield each place with the names that stand there, from the left and longest first."""
        starts = [phrase.start for phrase in text.split.phrases]
        for start, first in enumerate(text.keys):
            for length in self._lengths.get(first, ()):
                words = text.keys[start : start + length]
                if len(words) < length or (length == 1 and start not in starts):
                    continue
                names = self._whole.get(words, [])
                if cuts := self._cut.get(words[:-1]):
                    beginnings = (words[-1][:size] for size in range(1, len(words[-1])))
                    names = names + [name for each in beginnings for name in cuts.get(each, ())]
                if names:
                    yield Span(start, start + length), names


def names_in_text(nameless: Sequence[SidedText], given: Collection[SidedText]) -> list[str | None]:
    """Return the name that each nameless item takes. `given` has the party names of the rest."""
    counts = Counter(nameless)
    texts = {each: _read(each[1]) for each in counts}
    finder = _NameFinder(_known_names(texts, {each: _read(each[1]) for each in given}))
    uses: Counter[_Words] = Counter()
    for each, text in texts.items():
        uses.update(dict.fromkeys(map(text.at, text.split.phrases), counts[each]))

    def rank(text: _Text, span: Span, is_firm: bool = False) -> tuple[bool, bool, int, int]:
        is_one_word = span.end - span.start == 1
        return not is_firm, is_one_word, 0 if is_firm else uses[text.at(span)], span.start

    # Each text's candidates, the best first.
    ranked: dict[SidedText, list[tuple[Span, bool]]] = {}
    passed_over_for = defaultdict(set)
    for each, text in texts.items():
        its = ranked[each] = sorted(_candidates(text, finder), key=lambda c: rank(text, *c))
        for span, is_firm in its[1:]:
            if not is_firm and text.at(span) != text.at(its[0][0]):
                passed_over_for[text.at(span)].add(text.at(its[0][0]))
    purposes = {words for words, names in passed_over_for.items() if len(names) > 1}

    chosen = {}
    for each, text in texts.items():
        for span, is_firm in ranked[each]:
            if is_firm or text.at(span) not in purposes:
                chosen[each] = span
                break
    rows = [each for each in texts if each[0]]
    if 2 * sum(counts[row] for row in rows if row in chosen) > sum(counts[row] for row in rows):
        # This ledger names its parties in descriptions, so the rest name some that the bank lacks.
        for row in rows:
            text = texts[row]
            phrases = [span for span in text.split.phrases if text.at(span) not in purposes]
            if phrases and row not in chosen:
                chosen[row] = min(phrases, key=lambda span: rank(text, span))
    names = {each: _written(texts[each].split, span) for each, span in chosen.items()}
    return [names.get(each) for each in nameless]


def _known_names(texts: dict[SidedText, _Text], parties: dict[SidedText, _Text]) -> set[_Name]:
    """Return the party names, and the phrases that stand in a name or text of the other side."""
    known = {
        _Name(party.keys, is_firm=True)
        for party in parties.values()
        if not STOCK_WORDS.issuperset(party.split.words)
    }
    for of_rows in (True, False):
        phrases = set()
        for (is_row, _), text in texts.items():
            if is_row == of_rows:
                for span in text.split.phrases:
                    is_firm = text.split.has_legal_form(span)
                    phrases.add(_Name(text.at(span), is_firm, not (is_row or is_firm)))
        finder = _NameFinder(phrases)
        for (is_row, _), text in (*texts.items(), *parties.items()):
            if is_row != of_rows:
                for _, names in finder.standing(text):
                    known.update(names)
    return known


def _candidates(text: _Text, finder: _NameFinder) -> list[tuple[Span, bool]]:
    """Return the places that may be the name, and whether each is firm."""
    found, reached = [], 0
    for span, names in finder.standing(text):
        if span.start >= reached:
            found.append((span, any(name.is_firm for name in names)))
            reached = span.end
    firm = [span for span, is_firm in found if is_firm]
    for own in filter(text.split.has_legal_form, text.split.phrases):
        if not any(span.start < own.end and own.start < span.end for span in firm):
            found.append((own, True))
    return found


def _written(text: SplitText, span: Span) -> str:
    """Return a name's words, up to the legal form if its last word is in a phrase with one."""
    end = span.end
    for phrase in text.phrases:
        if phrase.start < span.end < phrase.end and text.has_legal_form(phrase):
            end = phrase.end
    return " ".join(text.written[span.start : end]).rstrip(" &")
