"""Each ledger record's entries among all the statements', and its result."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import fields

from reconbench.bank_files.coverage import compared_fields, related_entries
from reconbench.bank_files.fitting import fitted, in_iso_currency, with_entries
from reconbench.bank_files.lookalikes import PairKind, kind_of_pair, matched_like
from reconbench.bank_files.payment_runs import PaymentRuns
from reconbench.bank_files.policies import Policies
from reconbench.bank_files.spelled_references import SpelledReferences
from reconbench.errors import InputError
from reconbench.readers.dialects import Dialects
from reconbench.readers.identifiers import is_placeholder
from reconbench.readers.records import quoted
from reconbench.storage.jsonl import StrPath
from reconbench.task import Record
from reconbench.taxonomy import LABELS, MATCH
from reconbench.verifier.pairs.case import Evidence
from reconbench.verifier.pairs.postings import leg_on_account, sold_leg, standing
from reconbench.verifier.pairs.rules import Verdict, judge_carriers
from reconbench.verifier.references import ReferenceIndex
from reconbench.verifier.results import RecordResult

# References that many records and many entries share would make the work quadratic.
PAIRS_PER_ITEM = 10
SPARE_PAIRS = 100_000
_MOST_NEAR = 10
_MOST_MODELS = 2000

_EVIDENCE_KEYS = tuple(field.name for field in fields(Evidence))


class RecordJudge:
    """Finds each record's entries and labels it."""

    def __init__(
        self,
        records: list[Record],
        entries: Sequence[Record],
        batches: Iterable[tuple[Record, range]],
        currencies: set[str],
        policies: Policies,
        dialects: Dialects,
        ledger: StrPath,
    ) -> None:
        self._entries, self._currencies, self._policies = entries, currencies, policies
        self._dialects = dialects
        references = [each for record in records for each in record["references"]]
        self._placeholders = set(filter(is_placeholder, references))
        references = [each for each in references if each not in self._placeholders]
        self._models: dict[PairKind, RecordResult] = {}
        self._index = ReferenceIndex(references, entries)
        # For each reference, a few entries that have it in a spelling that does not count.
        self.near: dict[str, list[int]] = defaultdict(list)
        if next(self._index.untouched(), None) is not None:
            self._find_other_spellings(SpelledReferences(references))
        self._runs = PaymentRuns(references, batches)
        # The transactions of the runs that a record claims whole.
        self.claimed_in_runs: list[range] = []
        pairs = [self._index.candidates(self._sought(record)) for record in records]
        if sum(pairs) > PAIRS_PER_ITEM * (len(records) + len(entries)) + SPARE_PAIRS:
            worst = records[pairs.index(max(pairs))]
            raise InputError(
                "the references do not tell the payments apart: many records share entries, and "
                f"{quoted(', '.join(worst['references']))} alone is in {max(pairs):,} of them",
                ledger,
                worst["line"],
            )

    def _sought(self, record: Record) -> list[str]:
        references: list[str] = record["references"]
        if self._placeholders.isdisjoint(references):
            return references
        return [each for each in references if each not in self._placeholders]

    def _find_other_spellings(self, references: SpelledReferences) -> None:
        """A return counts in any spelling, since a payment that came back must never pass."""
        speaks_of_a_return = self._dialects.words.speaks_of_a_return
        for at in self._index.untouched() if references else ():
            entry = self._entries[at]
            for reference, nearness in dict.fromkeys(references.within(entry)):
                is_return = nearness == "alike" and (
                    entry["reversal"] or speaks_of_a_return(entry["narrative"] or "")
                )
                if nearness == "same" or is_return:
                    self._index.admit(reference, at)
                elif len(near := self.near[reference]) < _MOST_NEAR and at not in near:
                    near.append(at)

    def result(self, record: Record) -> RecordResult:
        references = self._sought(record)
        entries, carrying = self._entries, self._index.carriers(references)
        if runs := self._runs.booked_as_one(record, references, entries, carrying):
            entries = with_entries(entries, {run.indices[0]: run.booking for run in runs})
            apart = (at for at in carrying if not any(at in run.indices for run in runs))
            carrying = sorted([*apart, *(run.indices[0] for run in runs)])
            for run in runs:
                self._index.admit(run.reference, run.indices[0])
                self.claimed_in_runs.append(run.indices[1:])
        kind = kind_of_pair(record, entries[carrying[0]]) if len(carrying) == 1 else None
        if kind and (model := self._models.get(kind)):
            at = carrying[0]
            found = self._index.carried(references, at) if references[1:] else None
            return matched_like(model, record, at, found or references[0])
        result = self._judged(record, entries, carrying)
        if kind and result["label"] == MATCH and len(self._models) < _MOST_MODELS:
            self._models[kind] = result
        return result

    def _judged(
        self, record: Record, entries: Sequence[Record], carrying: list[int]
    ) -> RecordResult:
        judged = []
        for leg, own in self._legs(record, entries, carrying):
            ours = in_iso_currency(leg)
            seen = fitted(ours, entries, own, self._dialects, self._index)
            verdict = self._verdict(ours, seen, own)
            judged.append((leg, verdict, standing(seen, own, self._index), seen))
        leg, verdict, postings, seen = min(judged, key=lambda each: LABELS.index(each[1].label))
        compared, not_compared = compared_fields(
            in_iso_currency(leg), [seen[at] for at in postings], verdict
        )
        stand = {at for each in judged for at in each[2]}
        related = related_entries(seen, carrying, stand)
        for each in related if seen is not entries else ():
            each["currency"] = entries[each["entry"]]["currency"]
        return {
            "reference": leg["references"][0] if leg["references"] else None,
            "label": verdict.label,
            "amount": leg["amount"],
            "currency": leg["currency"],
            "value_date": leg["value_date"],
            "fired": list(verdict.fired),
            "evidence": [
                {key: getattr(evidence, key) for key in _EVIDENCE_KEYS}
                for evidence in verdict.evidence
            ],
            "line": record["line"],
            "compared": compared,
            "not_compared": not_compared,
            "entries": related,
        }

    def _legs(
        self, record: Record, entries: Sequence[Record], carrying: list[int]
    ) -> list[tuple[Record, list[int]]]:
        """What to judge, and on which entries: both legs of a deal, if both accounts are there."""
        if record["format"] != "MT300":
            return [(record, carrying)]
        bought, sold = record["currency"], record["original_currency"]
        if bought in self._currencies and sold in self._currencies:
            on_sold = {at for at in carrying if entries[at]["currency"] == sold}
            on_bought = [at for at in carrying if at not in on_sold]
            return [(record, on_bought), (sold_leg(record), sorted(on_sold))]
        currency = next((each for each in (bought, sold) if each in self._currencies), None)
        return [(leg_on_account(record, currency, [entries[at] for at in carrying]), carrying)]

    def _verdict(self, record: Record, entries: Sequence[Record], carrying: list[int]) -> Verdict:
        # The calendar is the account's, and so the entry's currency decides.
        entry = entries[carrying[0]] if carrying else record
        day = record["value_date"] or entry["value_date"]
        currency = entry["currency"] or record["currency"]
        policy = self._policies.of(currency, day if carrying else None)
        return judge_carriers(record, entries, carrying, policy, index=self._index)
