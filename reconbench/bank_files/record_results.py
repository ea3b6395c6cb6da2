"""Labels one ledger record by the pair rules, and says what the label rests on."""

from collections.abc import Collection, Container, Sequence
from dataclasses import fields
from typing import NamedTuple

from reconbench.bank_files.corrections import corrected_entries, in_iso_currency
from reconbench.bank_files.entries import Entry, as_records, resent_key
from reconbench.bank_files.policies import CheckPolicies
from reconbench.bank_files.reference_search import ReferenceSearch
from reconbench.readers.identifiers import compact, is_iban
from reconbench.readers.internal import INTERNAL
from reconbench.readers.kind_words import KindWords
from reconbench.readers.records import BOOKED
from reconbench.readers.tables.table import ASSUMED
from reconbench.task import Record
from reconbench.taxonomy import FIELD_CORRUPTION, LABELS
from reconbench.verifier.pairs.case import CheckedRecord, Evidence
from reconbench.verifier.pairs.postings import leg_on_account, sold_leg
from reconbench.verifier.pairs.rules import Verdict, judge_carriers
from reconbench.verifier.results import RecordResult, RelatedEntry

# A rule compares each of these whenever both sides have it.
_PLAIN_FIELDS = (
    *("amount", "currency", "value_date", "beneficiary", "beneficiary_account", "counterparty"),
)
# All that `compared` and `not_compared` can name, in their order.
FIELDS = ("reference", *_PLAIN_FIELDS, "fx_rate", "original_amount", "payer", "payer_account")

_EVIDENCE_KEYS = tuple(field.name for field in fields(Evidence))


class _Judged(NamedTuple):
    """A record, or one leg of a currency deal, with its verdict."""

    record: Record
    verdict: Verdict
    # The entries as corrected for this record.
    entries: Sequence[Entry]


class RecordJudge:
    """Labels each record. `currencies` are those of the statements' accounts."""

    def __init__(
        self,
        search: ReferenceSearch,
        currencies: Collection[str],
        policies: CheckPolicies,
        words: KindWords,
    ) -> None:
        self._search, self._currencies = search, currencies
        self._policies, self._words = policies, words

    def result(self, record: Record) -> RecordResult:
        entries, carrying = self._search.carriers(record)
        legs = [
            self._judge(leg, entries, own) for leg, own in self._legs(record, entries, carrying)
        ]
        leg, verdict, corrected = min(legs, key=lambda each: LABELS.index(each.verdict.label))
        postings = as_records([corrected[at] for at in verdict.postings])
        compared, not_compared = _compared_fields(in_iso_currency(leg), postings, verdict)
        of_any_leg = {at for each in legs for at in each.verdict.postings}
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
            "entries": _related_entries(entries, corrected, carrying, of_any_leg),
        }

    def _legs(
        self, record: Record, entries: Sequence[Entry], carrying: list[int]
    ) -> list[tuple[Record, list[int]]]:
        """Return what to judge on which entries: a deal's two legs, if both have an account."""
        if record["format"] != "MT300":
            return [(record, carrying)]
        bought, sold = record["currency"], record["original_currency"]
        if bought in self._currencies and sold in self._currencies:
            on_sold = {at for at in carrying if entries[at]["currency"] == sold}
            on_bought = [at for at in carrying if at not in on_sold]
            return [(record, on_bought), (sold_leg(record), sorted(on_sold))]
        currency = next((each for each in (bought, sold) if each in self._currencies), None)
        carriers = as_records([entries[at] for at in carrying])
        return [(leg_on_account(record, currency, carriers), carrying)]

    def _judge(self, record: Record, entries: Sequence[Entry], carrying: list[int]) -> _Judged:
        ours, index = in_iso_currency(record), self._search.index
        corrected = corrected_entries(ours, entries, carrying, self._words, index)
        # The calendar is the account's, so the entry's currency picks it.
        currency, day = ours["currency"], None
        if carrying:
            entry = corrected[carrying[0]]
            currency, day = entry["currency"] or currency, ours["value_date"] or entry["value_date"]
        policy = self._policies.of(currency, day)
        verdict = judge_carriers(ours, as_records(corrected), carrying, policy, index=index)
        return _Judged(record, verdict, corrected)


def _compared_fields(
    record: Record, postings: Sequence[Record], verdict: Verdict
) -> tuple[list[str], list[str]]:
    """Split the fields that the record has into those that a rule compared, and the others."""
    ours = record
    if FIELD_CORRUPTION in verdict.fired:  # An impossible value is compared with nothing.
        ours, *postings = (CheckedRecord(each).valid for each in (record, *postings))
    done: set[str] = set()
    for posting in postings:
        done |= _compared(ours, posting)
    given = _given(record, done)
    return [each for each in given if each in done], [each for each in given if each not in done]


def _compared(ours: Record, theirs: Record) -> set[str]:
    done = {field for field in _PLAIN_FIELDS if ours[field] and theirs[field]}
    done.add("reference")
    if "beneficiary_account" in done:
        one, other = (is_iban(compact(each["beneficiary_account"])) for each in (ours, theirs))
        if one != other:
            done.remove("beneficiary_account")
    is_table = ours["format"] == INTERNAL
    is_converted = "currency" in done and ours["currency"] != theirs["currency"]
    if ours["fx_rate"] and (is_converted or not is_table):
        # A message's rate is in its settlement amount already, and is never held against anything.
        if is_table and "amount" in done:
            done.add("fx_rate")
        if all(each["original_amount"] and each["original_currency"] for each in (ours, theirs)):
            done.add("original_amount")
    if is_converted and "fx_rate" not in done:
        done.discard("amount")
    return done


def _given(record: Record, done: set[str]) -> list[str]:
    """Return the fields that the user's ledger gives for this record."""
    is_table = record["format"] == INTERNAL
    left_out = set()
    if ASSUMED in record:
        left_out.add("currency")
    if not is_table:  # A payment message's payer is the account's owner.
        left_out |= {"payer", "payer_account"}
    # The original amount counts only in a conversion, and a table's rate only if one took place.
    if not record["fx_rate"] or (is_table and "fx_rate" not in done):
        left_out.add("original_amount")
    given = [each for each in FIELDS if record.get(each) and each not in left_out]
    return ["reference", *given] if record["references"] else given


def _related_entries(
    entries: Sequence[Entry],
    corrected: Sequence[Entry],
    carrying: list[int],
    postings: Container[int],
) -> list[RelatedEntry]:
    """Return each entry that carries the record's reference, with the part that it plays."""
    related: list[RelatedEntry] = []
    seen = set()
    for at in carrying:
        entry = corrected[at]
        same = entry["servicer_reference"], entry["amount"], entry["reversal"], entry["status"]
        if at in postings:
            role = "posting"
        elif entry["status"] != BOOKED:
            role = "pending"
        elif resent_key(entry) and same in seen:
            role = "resent"
        else:
            role = "fee" if entry["fee"] else "reversal" if entry["reversal"] else "cancelled"
        seen.add(same)
        currency = entries[at]["currency"]
        related.append({"entry": at, "role": role, "amount": entry["amount"], "currency": currency})
    return related
