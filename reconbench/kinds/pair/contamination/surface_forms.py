"""What a model could memorise without seeing a task: names, spellings, banks and layouts."""

import re
from collections.abc import Iterable, Iterator, Sequence

from reconbench.contamination.parsed import Form
from reconbench.contamination.spelling import name_words
from reconbench.task import Record

FORMS = ("names", "name_pairs", "abbreviated_words", "banks", "shapes")

# A name this long may have been cut, and a cut word is no abbreviation.
_CUT_FROM = 27
_TAGS = re.compile(r"(?:\n:|<)(\w+)")
_STATEMENT_TYPE = re.compile(r"camt\.\d{3}\.\d{3}\.\d\d|(?<=\{2:[IO])\d{3}")


def surface_forms(
    ledger: Record, postings: Sequence[Record], ledger_text: str, statement_text: str | None
) -> set[Form]:
    """The (kind, form) pairs of a ledger record and its postings."""
    forms = parties([ledger, *postings])
    forms.add(("shapes", _shape(ledger, postings, ledger_text, statement_text)))
    for posting in postings:
        if (ours := ledger.get("beneficiary")) and (theirs := posting.get("beneficiary")):
            names = sorted([" ".join(name_words(ours)), " ".join(name_words(theirs))])
            forms.add(("name_pairs", "|".join(names)))
            if names[0] != names[1]:
                forms.update(("abbreviated_words", pair) for pair in _abbreviations(ours, theirs))
    return forms


def parties(records: Iterable[Record]) -> set[Form]:
    forms = set()
    for record in records:
        if name := record.get("beneficiary"):
            forms.add(("names", " ".join(name_words(name))))
        if bank := record.get("counterparty"):
            forms.add(("banks", bank[:8]))
    return forms


def _abbreviations(first: str, second: str) -> Iterator[str]:
    shorter, longer = sorted((first, second), key=len)
    words = name_words(shorter)
    for place, pair in enumerate(zip(words, name_words(longer), strict=False), 1):
        short, full = sorted(pair, key=len)
        was_cut = place == len(words) and len(shorter) >= _CUT_FROM and full.startswith(short)
        letters = iter(full)
        kept_in_order = short[0] == full[0] and all(letter in letters for letter in short)
        if short != full and kept_in_order and not was_cut:
            yield f"{full}>{short}"


def _shape(
    ledger: Record, postings: Sequence[Record], ledger_text: str, statement_text: str | None
) -> str:
    """The ledger's tags, the statement's type, and which fields the record and postings fill."""
    tags = " ".join(_TAGS.findall(ledger_text))
    found = _STATEMENT_TYPE.search(statement_text or "")
    statement_type = found[0] if found else "MT" if statement_text else ""
    filled = [" ".join(filter(record.get, record)) for record in (ledger, *postings)]
    return "|".join([tags, statement_type, *filled])
