"""Rules 1 and 5: what becomes of each entry that carries a reference."""

from collections import defaultdict
from collections.abc import Iterator

from reconbench.readers.records import BOOKED
from reconbench.task import Fields
from reconbench.verifier.pairs.case import PairCase
from reconbench.verifier.pairs.clauses import carriers_without, standing_without
from reconbench.verifier.pairs.postings import standing
from reconbench.verifier.pairs.rationale.decoys import decoys
from reconbench.verifier.pairs.rationale.naming import all_named, named
from reconbench.verifier.wording import sentence

# The clause without which a reference is not found, and where it then stands.
_PLACES = {
    "wrapped_reference": " wrapped over two lines of its narrative",
    "subfield_boundary": " in its narrative, bounded by a ?nn code",
    "reference_in_narrative": " in its narrative",
}


def postings(case: PairCase, fires: bool) -> Iterator[str]:
    yield from decoys(case) if fires else ()
    entries = case.entries
    before: list[int] = []
    sentences: list[str] = []
    told = None
    for count, at in enumerate(case.carriers, 1):
        entry, after = entries[at], standing(entries, case.carriers[:count])
        name, what = named(entries, at), _carried(case, at)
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
            said = (
                f"{named(entries, at, 'reversal')} {carries}, {_cancels(case, at, before, after)}"
            )
        else:
            said = f"{name} {carries} and is booked"
            is_first = not any("speaks of fees" in each for each in sentences)
            if is_first and not standing_without(entries, [at], ("fee_words",)):
                said += "; its narrative speaks of fees, but only a code makes a fee line"
        sentences.append(sentence(said))
        before = after
    yield from sentences
    if not fires:
        if any(entries[at]["reversal"] for at in case.carriers):
            verb = "stand" if before[1:] else "stands"
            yield sentence(f"so {all_named(entries, before)} {verb}")
        yield from decoys(case)


def _carried(case: PairCase, at: int) -> str:
    fields: Fields = {"ledger": case.ledger.record, "entries": list(case.entries)}
    references = case.ledger.record["references"]
    for clause, place in _PLACES.items():
        if not carriers_without(fields, [at], (clause,)):
            return f"{case.reference_in(at)}{place}"
    own = (each for each in references if each in case.entries[at]["references"])
    return str(next(own, case.reference_in(at)))


def _cancels(case: PairCase, at: int, before: list[int], after: list[int]) -> str:
    size = (case.entries[at]["amount"] or "").lstrip("-") or "its amount"
    gone = [each for each in before if each not in after]
    if not gone:
        return f"but cancels nothing: no earlier posting of {size} stands"
    cancelled = named(case.entries, gone[0])
    if (case.entries[gone[0]]["amount"] or "").lstrip("-") != size:
        return f"and cancels {cancelled}, which is also {size}, included charges aside"
    return f"and cancels {cancelled}, the {'latest ' if after else ''}earlier posting of {size}"


def count(case: PairCase, fires: bool) -> Iterator[str]:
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
    yield sentence(f"{all_named(case.entries, indices)} {why}")


def _doubled(case: PairCase) -> Iterator[str]:
    """Another payment's double booking."""
    alike: dict[object, list[int]] = defaultdict(list)
    for at, entry in enumerate(case.entries):
        if at not in case.carriers and not entry["reversal"] and entry["amount"]:
            alike[entry["amount"], entry["narrative"], *entry["references"]].append(at)
    for indices in alike.values():
        if len(stand := standing(case.entries, indices)) > 1:
            yield sentence(f"{all_named(case.entries, stand)} repeat another payment")
