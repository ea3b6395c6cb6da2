"""Searches for pair tasks by shared values, by their payment's similarity, and by mentions."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import cast

import numpy as np

from reconbench.contamination.results import NEAR_THRESHOLD
from reconbench.contamination.scan import Form, HeldOut, ParsedTask, PieceOverlap, Scanner
from reconbench.contamination.shared_values import (
    AMOUNTS,
    NEAR_BITS,
    Values,
    names,
    one_spelling_each,
    words,
)
from reconbench.contamination.text import NeedleIndex, name_words, plain_number, squashed
from reconbench.contamination.training_files import Piece
from reconbench.errors import InputError
from reconbench.kinds.pair.contamination.mentions import (
    ledgers_in,
    needles,
    references_with_amounts,
    share_mentioned,
)
from reconbench.kinds.pair.contamination.similarity import (
    BLOCK,
    METHOD,
    ExactIndex,
    LshIndex,
    Nearest,
    Shingles,
    key_values,
    payment_shingles,
)
from reconbench.kinds.pair.prompting import record_line
from reconbench.task import Record, Task
from reconbench.taxonomy import LABELS
from reconbench.verifier.pairs.fields import read_fields, signature
from reconbench.verifier.pairs.postings import postings

# Similarities are single precision, so the threshold that they meet is too.
_THRESHOLD = np.float32(NEAR_THRESHOLD)
_ENTRY = re.compile(r':61:\d|Ntry>|"status"\s*:')
# Amounts this close may differ by a charge or a slip.
_CLOSE = Decimal("0.05")
_BALANCE = re.compile(r":60[FM]:[CD]\d{6}[A-Z]{3}([\d,]+)|<Bal>.{0,200}?<Amt[^>]*>([\d.]+)", re.S)
# A name this long may have been cut, and a cut word is no abbreviation.
_CUT_FROM = 27
_TAGS = re.compile(r"(?:\n:|<)(\w+)")
_STATEMENT_TYPE = re.compile(r"camt\.\d{3}\.\d{3}\.\d\d|(?<=\{2:[IO])\d{3}")


@dataclass(frozen=True)
class HeldOutPair(HeldOut):
    shingles: Shingles
    needles: set[bytes]
    references_with_amounts: list[tuple[str, str]]


class ParsedPair(ParsedTask):
    kind = "pair"
    bank_column = "statement"
    columns = frozenset(Task.__annotations__)
    form_names = ("names", "name_pairs", "abbreviated_words", "banks", "shapes")
    class_column = "label"
    class_heading = "class"
    class_order = LABELS
    default_class = "UNLABELLED"

    def read(self, ledger: str, bank_side: object) -> None:
        if not isinstance(bank_side, str | None):
            raise InputError("`statement` must be text or null")
        self.ledger_text, self._statement_text = ledger, bank_side
        self.fields = read_fields(ledger, bank_side)
        self.ledger = self.fields["ledger"]
        self.postings = [self.fields["entries"][index] for index in postings(self.fields)]
        records = [self.ledger, *self.fields["entries"]]
        self._amounts = _amounts(records, bank_side or "")
        self._names = [record["beneficiary"] for record in records]
        self.values = {
            AMOUNTS: set(self._amounts),
            "names": names(self._names),
            "accounts": words([record["beneficiary_account"] for record in records]),
            "banks": words([record["counterparty"] for record in records], 8),
            "references": words(map(_first_reference, records)),
            **_ledger_values([self.ledger], are_alone=len(records) == 1),
        }

    def signature(self) -> str:
        return signature(self.fields)

    def shingles(self) -> Shingles:
        return payment_shingles(self.ledger, self.postings)

    def independent_values(self) -> Values:
        amounts = _independent_amounts(self._amounts)
        return {**self.values, AMOUNTS: amounts, "names": one_spelling_each(self._names)}

    def forms(self) -> set[Form]:
        return surface_forms(self.ledger, self.postings, self.ledger_text, self._statement_text)

    def forms_on_show(self) -> set[Form]:
        return self.forms() | _parties(self.fields["entries"])

    def renderings(self) -> Iterator[list[str]]:
        yield [self.ledger_text, self._statement_text or ""]
        yield list(map(record_line, [self.fields["ledger"], *self.fields["entries"]]))

    def share_mentioned(self, text: str, squashed_text: bytes) -> float:
        return share_mentioned(self.ledger, text, squashed_text)

    def held_out(self, task_id: str, split: str | None) -> HeldOutPair:
        ledger_texts = (parts[0] for parts in self.renderings())
        return HeldOutPair(
            **vars(super().held_out(task_id, split)),
            shingles=self.shingles(),
            needles=needles(self.ledger["references"], ledger_texts),
            references_with_amounts=references_with_amounts(self.ledger),
        )

    @classmethod
    def scanner(cls, test: Sequence[HeldOutPair], *, only_tasks: bool) -> "PairScanner":
        return PairScanner(test, only_tasks=only_tasks)


class PairScanner(Scanner):
    method = METHOD
    ways = ("lsh", "exact_search", "mention")
    # Below the threshold, the Jaccard similarity is what is reported.
    least_bits = NEAR_BITS
    stretch = 24_000

    def __init__(self, test: Sequence[HeldOutPair], *, only_tasks: bool) -> None:
        super().__init__(test, only_tasks=only_tasks)
        self._shingles = [task.shingles for task in test]
        self._distinct = set(self._shingles)
        self._holders: dict[bytes | tuple[str, str], list[int]] = defaultdict(list)
        for position, task in enumerate(test):
            for needle in task.needles:
                self._holders[needle].append(position)
            for pair in task.references_with_amounts:
                self._holders[pair].append(position)

    @cached_property
    def _exact(self) -> ExactIndex:
        return ExactIndex(self._shingles)

    @cached_property
    def _lsh(self) -> LshIndex:
        return LshIndex(self._shingles)

    @cached_property
    def _references(self) -> NeedleIndex:
        return NeedleIndex(key for key in self._holders if isinstance(key, bytes))

    def search(self, piece: Piece, found: PieceOverlap) -> None:
        payments: list[Shingles] = []
        names: list[str] = []
        for name, content in self.contents(piece, found):
            if isinstance(content, str):
                payments += self._take_text(content, name, found)
            else:
                payments.append(self._take_task(cast(ParsedPair, content), name, found))
            names += [name] * (len(payments) - len(names))
        nearest = Nearest(len(self._shingles))
        for start in range(0, len(payments), BLOCK):
            block = payments[start : start + BLOCK]
            similarities = self._exact.similarities(block)
            nearest.update(similarities, start)
            for row, candidates in zip(similarities, self._lsh.candidates(block), strict=True):
                if candidates:
                    positions = np.array(candidates)
                    found.counts["lsh candidates"] += len(candidates)
                    found.lsh_confirmed.update(positions[row[positions] >= _THRESHOLD].tolist())
        best = enumerate(zip(nearest.similarity.tolist(), nearest.row.tolist(), strict=True))
        found.jaccard = {at: (similarity, names[row]) for at, (similarity, row) in best if row >= 0}

    def _take_task(self, task: ParsedPair, name: str, found: PieceOverlap) -> Shingles:
        self.weigh_task(task, name, found)
        shingles = task.shingles()
        # Equal tasks have equal shingles, so few rows need hashing.
        if shingles in self._distinct:
            found.signatures.setdefault(task.signature(), name)
        else:
            # A copy under its second reference and without its bank has lost two key values.
            pairs = references_with_amounts(task.ledger)
            if positions := {one for pair in pairs for one in self._holders.get(pair, ())}:
                found.to_confirm.append((name, task.ledger_text, sorted(positions)))
        return shingles

    def _take_text(self, text: str, name: str, found: PieceOverlap) -> list[Shingles]:
        ledgers = list(ledgers_in(text))
        are_alone = bool(ledgers) and not _ENTRY.search(text)
        self.weigh_text(text, name, found, _ledger_values(ledgers, are_alone=are_alone))
        needles = self._references.search(squashed(text))
        if positions := {one for needle in needles for one in self._holders[needle]}:
            found.to_confirm.append((name, text, sorted(positions)))
        return [payment_shingles(ledger) for ledger in ledgers]


def _ledger_values(ledgers: Sequence[Record], *, are_alone: bool) -> Values:
    """Return the values that need a ledger record. `are_alone` says that no statement came."""
    keys = [key_values(ledger) for ledger in ledgers]
    lone = {f"{money} {bank}" for _, money, _, bank in keys if are_alone and bank}
    return {"payments": {money for _, money, _, _ in keys}, "lone ledgers": lone}


def _first_reference(record: Record) -> str | None:
    """An entry in free text has no reference of its own, so the bank's stands in."""
    return record["references"][0] if record["references"] else record.get("servicer_reference")


def _amounts(records: Sequence[Record], statement: str) -> list[str]:
    """List the amounts of the records, and then the statement's first balance."""
    found = [record[key] for record in records for key in ("amount", "original_amount")]
    if balance := _BALANCE.search(statement):
        found.append((balance[1] or balance[2]).replace(",", "."))
    return [plain_number(amount) for amount in dict.fromkeys(found) if amount]


def _independent_amounts(amounts: Iterable[str]) -> set[str]:
    """Keep the first of the amounts that are close, or that have the same digits."""
    kept: dict[str, str] = {}
    taken: list[tuple[Decimal, Decimal]] = []
    for amount in amounts:
        with suppress(ArithmeticError):
            number = Decimal(amount)
            if not any(low <= number <= high for low, high in taken):
                taken.append((number * (1 - _CLOSE), number * (1 + _CLOSE)))
                # Swapped digits and a moved point give the same key.
                kept.setdefault("".join(sorted(amount.replace(".", "").strip("0"))), amount)
    return set(kept.values())


def surface_forms(
    ledger: Record, postings: Sequence[Record], ledger_text: str, statement_text: str | None
) -> set[Form]:
    """Return what a model could memorise without seeing a task: names, banks and layouts."""
    forms = _parties([ledger, *postings])
    forms.add(("shapes", _shape(ledger, postings, ledger_text, statement_text)))
    for posting in postings:
        if (ours := ledger.get("beneficiary")) and (theirs := posting.get("beneficiary")):
            names = sorted([" ".join(name_words(ours)), " ".join(name_words(theirs))])
            forms.add(("name_pairs", "|".join(names)))
            if names[0] != names[1]:
                forms.update(("abbreviated_words", pair) for pair in _abbreviations(ours, theirs))
    return forms


def _parties(records: Iterable[Record]) -> set[Form]:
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
    """Join the ledger's tags, the statement's type, and the fields that the records fill."""
    tags = " ".join(_TAGS.findall(ledger_text))
    found = _STATEMENT_TYPE.search(statement_text or "")
    statement_type = found[0] if found else "MT" if statement_text else ""
    filled = [" ".join(filter(record.get, record)) for record in (ledger, *postings)]
    return "|".join([tags, statement_type, *filled])
