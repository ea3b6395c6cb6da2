"""Entries that carry no ledger reference, but have a look-alike of one, or the amount."""

import re
from collections.abc import Iterator
from dataclasses import replace

from reconbench.readers.identifiers import SEPA_CODES
from reconbench.task import Record
from reconbench.verifier.pairs.amount_rules import amount_mismatch, fx_conversion_error
from reconbench.verifier.pairs.case import CheckedRecord, PairCase
from reconbench.verifier.pairs.postings import reversible_sizes
from reconbench.verifier.pairs.rationale.naming import named
from reconbench.verifier.wording import sentence

_CODES = re.compile(rf"\?[0-9]{{2}}|(?:{SEPA_CODES})\+")
_WORD = r"(?:[^\W_]|-)+"
# Shorter references resemble too much by chance.
_SHORTEST = 5
_MOST_CUT = 2


def decoys(case: PairCase) -> Iterator[str]:
    said = []
    explained: set[str] = set()
    for at, entry in enumerate(case.entries):
        if at in case.carriers:
            continue
        amount = _amount(case, entry)
        if found := _lookalike(case.ledger.record["references"], entry):
            word, how = found
            lookalike = word if word in explained else f"{word} ({how})"
            explained.add(word)
            what = f"has {amount}, but under {lookalike}" if amount else f"is under {lookalike}"
        elif amount:
            what = f"has {amount}, but no reference of ours"
        else:
            continue
        noun, effect = (
            ("reversal", ", so it cancels nothing") if entry["reversal"] else ("entry", "")
        )
        effect = effect if case.carriers else ""
        said.append(sentence(f"{named(case.entries, at, noun)} {what}{effect}"))
    yield from dict.fromkeys(said)


def _amount(case: PairCase, entry: Record) -> str | None:
    """How the entry's amount is like the payment's, if it is."""
    ledger, amount = case.ledger.record, entry["amount"]
    if not amount:
        return None
    if (amount, entry["currency"]) == (ledger["amount"], ledger["currency"]):
        return "the same amount"
    sizes = reversible_sizes(entry)
    ours = [case.entries[at] for at in case.carriers if not case.entries[at]["fee"]]
    if any(sizes & reversible_sizes(each) for each in ours):
        return f"a similar amount ({amount})"
    checked = CheckedRecord(entry)
    if checked.impossible or case.ledger.impossible:
        return None
    trial = replace(case, postings=[checked], explains=False)
    fits = not (amount_mismatch(trial) or fx_conversion_error(trial))
    return f"a fitting amount ({amount})" if fits else None


def _lookalike(references: list[str], entry: Record) -> tuple[str, str] | None:
    """A word of the entry, and how it differs from a reference."""
    narrative = _CODES.sub(" ", entry["narrative"] or "")
    text = narrative + "\n" + narrative.replace("\n", "")
    words = {each: [*entry["references"], *_shaped_like(each, text)] for each in references}
    # Cut references come last, as the first line of a wrapped one looks like them.
    for compare in (_holds, _is_mistyped, _is_cut):
        for reference in references:
            for word in words[reference]:
                if how := compare(word, reference):
                    return word, how
    return None


def _shaped_like(reference: str, text: str) -> list[str]:
    """The runs of words that have the reference's own separators, such as a slash."""
    shape = _WORD.join(map(re.escape, re.split(_WORD, reference)))
    return re.findall(rf"(?<![^\W_])(?<!-)(?=({shape}))", text)


def _holds(word: str, reference: str) -> str | None:
    if word.upper() == reference.upper():
        return f"{reference} in another case"
    if reference.upper() in word.upper():
        return f"longer than {reference}"
    return None


def _is_mistyped(word: str, reference: str) -> str | None:
    if len(word) != len(reference) or len(word) < _SHORTEST:
        return None
    match [at for at, letter in enumerate(word) if letter != reference[at]]:
        case [_]:
            return f"one character off {reference}"
        case [a, b] if (word[a], word[b]) == (reference[b], reference[a]):
            return f"{reference} with two characters swapped"
    return None


def _is_cut(word: str, reference: str) -> str | None:
    is_long = len(word) >= max(_SHORTEST, len(reference) - _MOST_CUT)
    return f"{reference} cut short" if is_long and reference.startswith(word) else None
