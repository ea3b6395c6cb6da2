"""Explain rules 1 and 5: what becomes of each entry that carries a reference, or seems to."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from reconbench.readers.identifiers import SEPA_CODES
from reconbench.readers.records import BOOKED
from reconbench.task import Record
from reconbench.verifier.pairs.amount_rules import amount_mismatch, fx_conversion_error
from reconbench.verifier.pairs.case import CheckedRecord, PairCase
from reconbench.verifier.pairs.clauses import IN_BATCH, carries_without, speaks_of_fees
from reconbench.verifier.pairs.postings import reversible_sizes, standing
from reconbench.verifier.wording import listed, sentence

# The clause without which a reference is not found, and where it then stands.
_PLACES = {
    "wrapped_reference": " wrapped over two lines of its narrative",
    "subfield_boundary": " in its narrative, bounded by a ?nn code",
    "reference_in_narrative": " in its narrative",
}
_CODES = re.compile(rf"\?[0-9]{{2}}|(?:{SEPA_CODES})\+")
_WORD = r"(?:[^\W_]|-)+"
# Shorter references resemble too much by chance.
_SHORTEST = 5
_MOST_CUT = 2


def explain_postings(case: PairCase, fires: bool) -> Iterator[str]:
    if fires:
        yield from _near_misses(case)
    entries = case.entries
    before: list[int] = []
    sentences: list[str] = []
    told = None
    for count, at in enumerate(case.carriers, 1):
        entry, after = entries[at], standing(entries, case.carriers[:count])
        name, what = entry_name(entries, at), _carried(case, at)
        carries, told = ("carries it too" if what == told else f"carries {what}"), what
        if entry["status"] != BOOKED:
            kind = "a reversal that is not booked" if entry["reversal"] else "not booked"
            effect = ", so it cancels nothing" if entry["reversal"] else ""
            status = "pending" if entry["status"] == "PDNG" else entry["status"]
            said = f"{name} {carries}, but is {kind} ({status}){effect}"
        elif entry["fee"]:
            said = f"{name} ({entry['amount']}) {carries}, but is coded as a fee line"
        elif entry["servicer_reference"] and entry in entries[:at]:
            said = f"{name} is repeated whole under that bank reference, and counts once"
        elif entry["reversal"]:
            effect = _cancels(case, at, before, after)
            said = f"{entry_name(entries, at, 'reversal')} {carries}, {effect}"
        else:
            said = f"{name} {carries} and is booked"
            is_first = not any("speaks of fees" in each for each in sentences)
            if is_first and speaks_of_fees(entry):
                said += "; its narrative speaks of fees, but only a code makes a fee line"
        sentences.append(sentence(said))
        before = after
    yield from sentences
    if not fires:
        if any(entries[at]["reversal"] for at in case.carriers):
            verb = "stand" if before[1:] else "stands"
            yield sentence(f"so {_entry_names(entries, before)} {verb}")
        yield from _near_misses(case)


def _carried(case: PairCase, at: int) -> str:
    """Return the reference that an entry carries, and where, unless that is a reference field."""
    references = case.ledger.record["references"]
    for clause, place in _PLACES.items():
        if not carries_without(case.entries[at], references, (clause,)):
            return f"{case.reference_in(at)}{place}"
    own = (each for each in references if each in case.entries[at]["references"])
    return str(next(own, case.reference_in(at)))


def _cancels(case: PairCase, at: int, before: list[int], after: list[int]) -> str:
    """Say what a reversal cancels, given the postings that stand before and after it."""
    size = (case.entries[at]["amount"] or "").lstrip("-") or "its amount"
    gone = [each for each in before if each not in after]
    if not gone:
        return f"but cancels nothing: no earlier posting of {size} stands"
    cancelled = entry_name(case.entries, gone[0])
    if (case.entries[gone[0]]["amount"] or "").lstrip("-") != size:
        return f"and cancels {cancelled}, which is also {size}, included charges aside"
    return f"and cancels {cancelled}, the {'latest ' if after else ''}earlier posting of {size}"


def explain_count(case: PairCase, fires: bool) -> Iterator[str]:
    if not fires:
        yield "One posting."
        yield from _doubled(case)
        return
    indices = [posting.index for posting in case.postings if posting.index is not None]
    own = {posting.record["servicer_reference"] for posting in case.postings}
    if None in own:
        why = "stand, with no bank reference to show that one is resent"
    elif len(own) == len(indices):
        why = "have their own bank references, so none is a resent copy"
    else:
        why = "are not whole repeats under one bank reference"
    yield sentence(f"{_entry_names(case.entries, indices)} {why}")


def _doubled(case: PairCase) -> Iterator[str]:
    """Mention a double booking of another payment."""
    alike: dict[object, list[int]] = defaultdict(list)
    for at, entry in enumerate(case.entries):
        if at not in case.carriers and not entry["reversal"] and entry["amount"]:
            alike[entry["amount"], entry["narrative"], *entry["references"]].append(at)
    for indices in alike.values():
        if len(stand := standing(case.entries, indices)) > 1:
            yield sentence(f"{_entry_names(case.entries, stand)} repeat another payment")


def _near_misses(case: PairCase) -> Iterator[str]:
    """Mention the entries that carry no ledger reference, but a look-alike or the amount."""
    said = []
    explained: set[str] = set()
    for at, entry in enumerate(case.entries):
        if at in case.carriers:
            continue
        amount = _similar_amount(case, entry)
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
        said.append(sentence(f"{entry_name(case.entries, at, noun)} {what}{effect}"))
    yield from dict.fromkeys(said)


def _similar_amount(case: PairCase, entry: Record) -> str | None:
    """Say how the entry's amount is like the payment's, if it is."""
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
    """Return a word of the entry that resembles a reference, and how it differs."""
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
    """Return the runs of words that have the reference's own separators, such as a slash."""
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


def entry_name(entries: Sequence[Record], at: int, noun: str = "entry") -> str:
    """Name an entry in words that hold in both the wire view and the fields view."""
    entry = entries[at]
    if not (own := entry["servicer_reference"]):
        return f"the {noun} of {entry['amount'] or 'no amount'}"
    # The reader adds /1, /2 to a batch's reference, so the wire does not show these.
    if part := IN_BATCH.fullmatch(own):
        known = {other["servicer_reference"] for other in entries}
        if {f"{part[1]}/1", f"{part[1]}/2"} <= known:
            return f"transaction {part[2]} of batch {part[1]}"
    return f"{noun} {own}"


def _entry_names(entries: Sequence[Record], indices: Iterable[int]) -> str:
    names = [entry_name(entries, at) for at in indices]
    if len(set(names)) < len(names):
        return f"{len(names)} entries ({listed(names)})"
    if names[1:] and all(name.startswith("entry ") for name in names):
        return "entries " + listed(name.removeprefix("entry ") for name in names)
    return listed(names)
