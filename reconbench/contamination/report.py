"""Merges what the workers found, in the order of the training rows, and makes the report."""

from collections import Counter
from collections.abc import Sequence
from copy import deepcopy

from reconbench.contamination.results import (
    NEAR_THRESHOLD,
    ContaminationReport,
    NeighbourRow,
    SimilarityBin,
    SplitLeaks,
    rounded,
)
from reconbench.contamination.scan import Best, HeldOut, PieceOverlap, Scanner, keep_best
from reconbench.contamination.shared_values import NEAR_BITS, similarity
from reconbench.contamination.text import squashed

REPORT_VERSION = 1

_BINS = 20
_CLOSEST = 10

# How a test task was found, or "clean", and its nearest row.
Judged = tuple[str, NeighbourRow]


class OverlapTally:
    def __init__(self, test: Sequence[HeldOut], scanner: Scanner) -> None:
        self._scanner = scanner
        self._test = test
        self._all = PieceOverlap()
        self.counts = self._all.counts
        self._quoted: dict[int, str] = {}
        self._mentioned: Best = {}

    def add(self, found: PieceOverlap) -> None:
        self.counts.update(found.counts)
        self._all.lsh_confirmed |= found.lsh_confirmed
        self._all.seen |= found.seen
        for signature, name in found.signatures.items():
            self._all.signatures.setdefault(signature, name)
        for best, new in ((self._all.jaccard, found.jaccard), (self._all.bits, found.bits)):
            for position, (figure, name) in new.items():
                keep_best(best, position, figure, name)
        for name, text, positions in found.to_confirm:
            self._confirm(name, text, positions)

    def _confirm(self, name: str, text: str, positions: list[int]) -> None:
        data = squashed(text)
        for position in positions:
            if position in self._quoted:
                continue
            task = self._test[position]
            if task.is_quoted_in(data):
                self._quoted[position] = name
            elif share := task.parsed.share_mentioned(text, data):
                keep_best(self._mentioned, position, share, name)

    def judged(self) -> list[Judged]:
        return [self._judge(position) for position in range(len(self._test))]

    def _judge(self, position: int) -> Judged:
        task = self._test[position]
        figure, neighbour = self._all.jaccard.get(position, (0.0, None))
        if copy := self._all.signatures.get(task.signature) or self._quoted.get(position):
            how, figure, neighbour = "exact", 1.0, copy
        elif rounded(figure) >= NEAR_THRESHOLD:
            how = "lsh" if position in self._all.lsh_confirmed else "exact_search"
        elif position in self._mentioned:
            how, (figure, neighbour) = "mention", self._mentioned[position]
        elif position in self._all.bits:
            bits, neighbour = self._all.bits[position]
            figure = similarity(bits)
            how = "shared_values" if rounded(figure) >= NEAR_THRESHOLD else "clean"
        else:
            how = "clean"
        return how, {"id": task.id, "neighbour": neighbour, "similarity": rounded(figure)}

    def report(self, notes: Sequence[str] = ()) -> ContaminationReport:
        judged, parser, scanner = self.judged(), self._test[0].parser, self._scanner
        ways = Counter(how for how, _ in judged)
        clean = [row for how, row in judged if how == "clean" and row["neighbour"] is not None]
        forms = ((task.surface_class, task.forms) for task in self._test)
        return {
            "format_version": REPORT_VERSION,
            "leaks": len(judged) - ways["clean"],
            "kind": parser.kind,
            "train": {"rows": self.counts["rows"], "tasks": self.counts["tasks"]},
            "test": {"tasks": len(judged), "splits": self._by_split(judged)},
            "notes": [*notes, *self._notes()],
            "threshold": NEAR_THRESHOLD,
            "method": {**deepcopy(scanner.method), "shared_values": {"bits": NEAR_BITS}},
            "lsh_candidates": self.counts["lsh candidates"] if "lsh" in scanner.ways else None,
            "near_found_by": {how: ways[how] for how in (*scanner.ways, "shared_values")},
            "exact": [row for how, row in judged if how == "exact"],
            "near": [row for how, row in judged if how not in ("exact", "clean")],
            "closest": sorted(clean, key=lambda row: -row["similarity"])[:_CLOSEST],
            "histogram": _histogram([row["similarity"] for _, row in judged]),
            "surface": parser.overlap(forms, self._all.seen) if self.counts["tasks"] else None,
        }

    def _notes(self) -> list[str]:
        notes, kind = [], self._test[0].parser.kind
        if count := self.counts["opaque"]:
            notes.append(f"Rows of token ids or binary data, which were not searched: {count:,}.")
        if count := self.counts["of another kind"]:
            notes.append(
                f"Training tasks that are not {kind} tasks, as the test's are: {count:,}. They "
                "were searched as text, and their names and banks were not counted."
            )
        return notes

    def _by_split(self, judged: list[Judged]) -> dict[str, SplitLeaks]:
        splits: dict[str, SplitLeaks] = {}
        for task, (how, row) in zip(self._test, judged, strict=True):
            counts = splits.setdefault(
                task.split or "test", {"tasks": 0, "exact": 0, "near": 0, "max_similarity": 0.0}
            )
            counts["tasks"] += 1
            counts["max_similarity"] = max(counts["max_similarity"], row["similarity"])
            if how != "clean":
                counts["exact" if how == "exact" else "near"] += 1
        return splits


def _histogram(similarities: list[float]) -> list[SimilarityBin]:
    """Count in bins. Each holds its lower edge, and the last its upper edge too."""
    bins = Counter(min(_BINS - 1, round(value * 1e6) * _BINS // 10**6) for value in similarities)
    return [{"from": n / _BINS, "to": (n + 1) / _BINS, "count": bins[n]} for n in range(_BINS)]
