"""The search for pairs: by shared values, by the payment's Jaccard similarity, and by mentions."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from reconbench.contamination.results import NEAR_THRESHOLD
from reconbench.contamination.scan import PieceOverlap, Scanner
from reconbench.contamination.shared_values import NEAR_BITS
from reconbench.contamination.spelling import squashed
from reconbench.contamination.text_search import NeedleIndex
from reconbench.contamination.training_files import Piece
from reconbench.kinds.pair.contamination.exact_search import BLOCK, ExactIndex, Nearest
from reconbench.kinds.pair.contamination.lsh import LshIndex
from reconbench.kinds.pair.contamination.mentions import references_with_amounts
from reconbench.kinds.pair.contamination.parsed import HeldOutPair, ParsedPair, ledger_values
from reconbench.kinds.pair.contamination.quoted_ledgers import ledgers_in
from reconbench.kinds.pair.contamination.shingles import Shingles, payment_shingles

# Similarities are single precision, so the threshold that they meet is too.
_THRESHOLD = np.float32(NEAR_THRESHOLD)
_ENTRY = re.compile(r':61:\d|Ntry>|"status"\s*:')


class PairScanner(Scanner):
    # Below the threshold, the Jaccard similarity is what is reported.
    least_bits = NEAR_BITS
    stretch = 24_000

    def __init__(self, test: Sequence[HeldOutPair], *, only_tasks: bool, by_lsh: bool) -> None:
        super().__init__(test, only_tasks=only_tasks)
        self._by_lsh = by_lsh
        self._shingles = [task.shingles for task in test]
        self._distinct = set(self._shingles)
        self._holders: dict[bytes | tuple[str, str], list[int]] = defaultdict(list)
        for position, task in enumerate(test):
            for needle in task.needles:
                self._holders[needle].append(position)
            for pair in references_with_amounts(task.ledger):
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

    def __call__(self, piece: Piece) -> PieceOverlap:
        found = PieceOverlap()
        payments: list[Shingles] = []
        names: list[str] = []
        for name, content in self.contents(piece, found):
            if isinstance(content, ParsedPair):
                payments.append(self._take_task(content, name, found))
            elif isinstance(content, str):
                payments += self._take_text(content, name, found)
            names += [name] * (len(payments) - len(names))
        nearest = Nearest(len(self._shingles))
        for start in range(0, len(payments), BLOCK):
            block = payments[start : start + BLOCK]
            similarities = self._exact.similarities(block)
            nearest.update(similarities, start)
            proposed = self._lsh.candidates(block) if self._by_lsh else ()
            for row, candidates in zip(similarities, proposed, strict=False):
                if candidates:
                    positions = np.array(candidates)
                    found.counts["lsh candidates"] += len(candidates)
                    found.lsh_confirmed.update(positions[row[positions] >= _THRESHOLD].tolist())
        best = enumerate(zip(nearest.similarity.tolist(), nearest.row.tolist(), strict=True))
        found.jaccard = {at: (similarity, names[row]) for at, (similarity, row) in best if row >= 0}
        return found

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
        self.weigh_text(text, name, found, ledger_values(ledgers, are_alone=are_alone))
        needles = self._references.search(squashed(text))
        if positions := {one for needle in needles for one in self._holders[needle]}:
            found.to_confirm.append((name, text, sorted(positions)))
        return [payment_shingles(ledger) for ledger in ledgers]
