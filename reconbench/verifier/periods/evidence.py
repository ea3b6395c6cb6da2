"""Build the evidence of a report: why each group is one, and why each open item is open."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from itertools import islice
from typing import Literal

from reconbench.task import Link
from reconbench.verifier.periods.candidates import EquivalentItems, Pattern
from reconbench.verifier.periods.clusters import Cluster
from reconbench.verifier.periods.flags import (
    lines_outside_window,
    lines_to_other_payees,
    uneven_parts,
)
from reconbench.verifier.periods.groups import ItemGroup, balance, duplicate_item
from reconbench.verifier.periods.items import PeriodItem, day_text, position
from reconbench.verifier.periods.parties import PartyKey, account_kind, same_account
from reconbench.verifier.periods.passes import Passes
from reconbench.verifier.periods.phrases import ids, objection_text, party_text
from reconbench.verifier.periods.results import CitationEvidence, GroupEvidence, OpenEvidence
from reconbench.verifier.wording import some

# The most rivals, and lines that earn a flag, that the notes name.
_MOST_SHOWN = 3

_CITED_AS: dict[str, Literal["reference", "number", "batch"]] = {
    "number": "number",
    "quote": "number",
    "batch": "batch",
}

_UNSEARCHED = "The search reached its limit of steps here, so nothing was decided."


def link_of(items: Iterable[PeriodItem]) -> Link:
    """Return the ids of some rows and lines, in the order of the period."""
    ordered = sorted(items, key=position)
    return {
        "ledger": [item.id for item in ordered if item.is_row],
        "bank": [item.id for item in ordered if not item.is_row],
    }


def _links_text(links: list[Link]) -> str:
    return "; ".join(f"{some(k['ledger'], ' + ')} = {some(k['bank'], ' + ')}" for k in links)


def _first_candidate(buckets: list[EquivalentItems]) -> Link:
    """Return a pattern's first candidate, with no more of a huge short group than names it."""
    items: list[PeriodItem] = []
    for bucket in dict.fromkeys(buckets):
        if bucket.short_group:
            items += bucket.short_group.rows[:100] + bucket.short_group.lines[:100]
        else:
            items += bucket.items[: buckets.count(bucket)]
    return link_of(items)


def _accounts(items: list[PeriodItem]) -> list[PartyKey]:
    """Return a party for each kind of account that the items give."""
    return [
        *{account_kind(item.party): item.party for item in items if item.party.account}.values()
    ]


class EvidenceBuilder:
    """Build the evidence of each group and open item from what the passes kept."""

    def __init__(self, passes: Passes) -> None:
        self._passes = passes
        self._period = passes.period
        self._rivals: dict[PeriodItem | ItemGroup, list[Link]] = {}
        self._tie_numbers: dict[Cluster, int] = {}
        self._open_by_amount: dict[tuple[bool, int], list[PeriodItem]] = defaultdict(list)
        for item in sorted(passes.open, key=lambda item: item.day):
            if item.amount:
                self._open_by_amount[item.is_row, item.amount].append(item)

    def of_group(self, group: ItemGroup, flags: list[str]) -> GroupEvidence:
        period, sums = self._period, group.sums
        how = balance(sums, period, tolerant=group.is_tolerant)
        citations: list[CitationEvidence] = [
            {
                "line": line.id,
                "kind": _CITED_AS.get(cited.kind, "reference"),
                "text": self._as_written(cited.kind, cited.key, cited.rows[cited.start]),
                "rows": cited.end - cited.start,
            }
            for line in group.lines
            for cited in self._passes.cited.get(line, ())
        ]
        notes = self._flag_notes(group, flags) if flags else []
        ruled_out = []
        if cluster := self._passes.cluster_of.get(group):
            ruled_out = [_first_candidate(buckets) for buckets in cluster.ruled_out[:_MOST_SHOWN]]
            if cluster.outcome == "interchangeable":
                notes.append("They settle each other, however they pair off.")
            if ruled_out:
                notes.append(f"Ruled out, as less would be explained: {_links_text(ruled_out)}.")
        elif not group.lines:
            notes.append("These rows cancel each other, so the bank owes nothing for them.")
        elif group.short_flag and group in self._passes.tied:
            notes.append(self._tie(group)[1])
        if held := self._passes.held_back.get(group):
            notes.append(f"It holds back {ids(held)}, which the schedule makes due.")
        compared, not_compared = self._comparisons(group, bool(citations))
        return {
            "ledger_total": period.text(sums.rows),
            "bank_total": period.text(sums.lines),
            "allowance": self._allowance(group, how),
            "citations": citations,
            "ruled_out": ruled_out,
            "compared": compared,
            "not_compared": not_compared,
            "notes": notes,
            "habits": self._habits(group),
            "expected": period.text(sums.expected[0]) if len(sums.expected) == 1 else None,
        }

    def _habits(self, group: ItemGroup) -> list[str]:
        """Return the habits that bore on a group, in sentences."""
        if not (history := self._period.history):
            return []
        from reconbench.verifier.periods.habits.sentences import sentences_of

        cited = [each for line in group.lines for each in self._passes.cited.get(line, ())]
        bore = {
            "payer": any(line.party.pays_for for line in group.lines),
            "quote": any(each.kind == "quote" for each in cited),
            "schedule": group.by == "schedule",
            "terms": bool(group.sums.expected or (group.lines[1:] and group.sums.difference))
            or bool(group.short_flag and not group.is_tolerant),
        }
        sorts = tuple(sort for sort, did in bore.items() if did)
        parties = history.parties_of_group(group)[:_MOST_SHOWN] if sorts else []
        return [text for it in parties for text in sentences_of(it, history, self._period, sorts)]

    @staticmethod
    def _allowance(group: ItemGroup, how: str | None) -> str | None:
        """Name the allowance with which a group balances, if it needs one."""
        if group.by == "allowance" and how in (None, "exact"):
            # The candidates of an interchangeable group have one each.
            return "several"
        return None if how == "exact" else how

    def _as_written(self, kind: str, key: str, row: PeriodItem) -> str:
        """Return a cited key as the ledger spells it."""
        fields = self._period.row_fields(row)
        if kind in ("number", "quote"):
            return key
        return (fields["batch"] if kind == "batch" else row.reference) or key

    def _comparisons(self, group: ItemGroup, is_cited: bool) -> tuple[list[str], list[str]]:
        """Return the fields that were compared, and those that only the ledger gave."""
        if not group.lines:
            return ["amount", "reference"], []
        compared, lacking = ["amount", "value_date"], []
        if is_cited:
            compared.append("reference")
        elif any(row.reference for row in group.rows):
            lacking.append("reference")
        if any(row.party.name for row in group.rows):
            (compared if any(line.party.name for line in group.lines) else lacking).append("party")
        if ours := _accounts(group.rows):
            results = {same_account(own, other) for other in _accounts(group.lines) for own in ours}
            (compared if results - {None} else lacking).append("party_account")
        return compared, lacking

    def _flag_notes(self, group: ItemGroup, flags: list[str]) -> list[str]:
        """Return the sentences that explain a group's flags."""
        period, notes = self._period, []
        sums = f"The bank has {period.text(group.sums.lines)}"
        sums += f" and the ledger {period.text(group.sums.rows)}"
        if "RETURNED" in flags:
            returns = [line.id for line in group.lines if line.is_return]
            notes.append(f"Returned or reversed by {some(returns)}. {sums}.")
        elif "DUPLICATE" in flags and (extra := duplicate_item(group, period)):
            side = "in the ledger" if extra.is_row else "at the bank"
            amount = period.text(extra.amount)
            notes.append(f"{amount} stands again {side}: it would balance without {extra.id}.")
        elif "FX_CONVERSION_ERROR" in flags:
            limit = period.text(int(period.fx_tolerance * group.sums.converted_size))
            notes.append(f"{sums} at its rate; up to {limit} may differ.")
        elif "AMOUNT_MISMATCH" in flags and (expected := group.sums.expected):
            least, most = period.text(expected[0]), period.text(expected[-1])
            amount = f"from {least} to {most}" if expected[1:] else least
            notes.append(f"{sums}, and the party's terms expect {amount}.")
        elif "AMOUNT_MISMATCH" in flags and group.short_flag and not group.is_tolerant:
            notes.append(f"{sums}, but the party's terms expect other amounts.")
        elif "AMOUNT_MISMATCH" in flags and group.short_flag:
            notes.append(f"{sums}, and no allowance explains it.")
        elif "AMOUNT_MISMATCH" in flags:
            notes.append("The totals agree only because errors cancel across parties.")
            for part in uneven_parts(group, period)[:_MOST_SHOWN]:
                shown, booked = period.text(part.sums.lines), period.text(part.sums.rows)
                notes.append(f"{ids(part.lines)} has {shown}, but {ids(part.rows)} has {booked}.")
        if "BENEFICIARY_MISMATCH" in flags:
            row = period.row_fields(group.rows[0])
            for line in lines_to_other_payees(group)[:_MOST_SHOWN]:
                paid = period.line_fields(line)
                name = paid["party"] or (line.name_in_text if line.party.pays_for else None)
                theirs = ", ".join(filter(None, (name, paid["party_account"])))
                ours = ", ".join(filter(None, (row["party"], row["party_account"])))
                ours = ours or party_text(group.rows[0], period)
                others = ", and no other row has that payee" if len(group.rows) > 1 else ""
                notes.append(f"{line.id} pays {theirs}, but {row['id']} has {ours}{others}.")
        if "VALUE_DATE_MISMATCH" in flags:
            for line in lines_outside_window(group, period)[:_MOST_SHOWN]:
                nearest = min(group.rows, key=lambda row: abs(line.day - row.day))
                notes.append(
                    f"{line.id} is dated {_apart(line, nearest)} {nearest.id}; "
                    f"the window is {period.earliest} to {period.latest}."
                )
        return notes + self._contrary_notes(group, flags)

    def _contrary_notes(self, group: ItemGroup, flags: list[str]) -> list[str]:
        """Return the sentences for the flags that edition 2 adds."""
        period, found, notes = self._period, self._passes.flags, []
        if "PARTY_MISMATCH" in flags:
            row = group.rows[0]
            for line in found.lines_of_other_parties(group)[:_MOST_SHOWN]:
                notes.append(
                    f"{line.id} names {party_text(line, period)}, another party of the ledger, "
                    f"but {row.id} has {party_text(row, period)}."
                )
        if "REFERENCE_MISMATCH" in flags:
            for line, number, row in found.other_numbers(group)[:_MOST_SHOWN]:
                notes.append(f"{line.id} quotes {number}, but {row.id} is {row.reference}.")
        if "EXCESSIVE_CHARGES" in flags:
            for line in found.overcharged_lines(group)[:_MOST_SHOWN]:
                charges, amount = period.text(line.charges), period.text(line.amount)
                notes.append(f"{line.id} declares charges of {charges} on {amount}.")
        return notes

    def of_open(self, item: PeriodItem, reason: str) -> OpenEvidence:
        period = self._period
        rivals: list[Link] = []
        tie = None
        if item in self._passes.tied:
            tie = self._tie_numbers.setdefault(
                self._passes.tied[item][0], len(self._tie_numbers) + 1
            )
            rivals, note = self._tie(item)
            notes = [note]
        elif item.lacks_rate:
            currency = period.row_fields(item)["currency"]
            notes = [f"It is in {currency} and has no fx_rate, so it can't be matched."]
        else:
            notes = self._near_miss(item)
            if item.is_converted and not notes:
                notes = ["No line cites it, and a converted row is matched in no other way."]
            if item.is_bank_charge and (base := self._passes.flags.too_large_for(item)):
                notes.append(f"It is coded as a fee, but is out of proportion to {base}.")
        notes += self.settled_notes(item)
        if reason == "OUTSTANDING":
            notes.append(f"It may still be paid until {day_text(item.day + period.latest)}.")
        return {
            "side": "ledger" if item.is_row else "bank",
            "amount": None if item.lacks_rate else period.text(item.amount),
            "tie": tie,
            "rivals": rivals,
            "notes": notes,
        }

    def settled_notes(self, item: PeriodItem) -> list[str]:
        """Say that an open line quotes a settled row, if it does."""
        if item.is_row or not (history := self._period.history):
            return []
        from reconbench.verifier.periods.habits.doubts import settled_note

        return [f"It {note}."] if (note := settled_note(item, history)) else []

    def _near_miss(self, item: PeriodItem) -> list[str]:
        """Name the open item of the same amount that is nearest in date, and what parts them."""
        others = self._open_by_amount.get((not item.is_row, item.amount))
        if not others:
            return []
        at = bisect_left(others, item.day, key=lambda other: other.day)
        other = min(others[max(at - 1, 0) : at + 1], key=lambda other: abs(other.day - item.day))
        row, line = (item, other) if item.is_row else (other, item)
        if other in self._passes.tied:
            why = "is itself in a tie"
        elif row.is_converted:
            why = "the line does not cite the converted row"
        elif not self._period.in_window(row, line):
            why = f"is dated {_apart(other, item)} it, outside the window"
        else:
            objection = self._passes.by_amount.objection(row, line)
            why = objection_text(objection or "parties", row, line, self._period)
        return [f"{other.id} has the same amount, but {why}."]

    def _tie(self, holder: PeriodItem | ItemGroup) -> tuple[list[Link], str]:
        """Return a few candidates of the tie that an item or short group is in, and a sentence."""
        cluster, by = self._passes.tied[holder]
        if cluster.outcome == "unsearched":
            return [], _UNSEARCHED
        if holder not in self._rivals:
            self._find_rivals(cluster)
        rivals = self._rivals[holder]
        return rivals, f"Nothing decides between these, by {by}: {_links_text(rivals)}."

    def _find_rivals(self, cluster: Cluster) -> None:
        """Give each item and short group of a tie a candidate of its own, and a few rivals."""
        patterns: dict[int, list[Pattern]] = defaultdict(list)
        for pattern in cluster.patterns:
            for number in dict.fromkeys(pattern):
                if len(patterns[number]) < _MOST_SHOWN:
                    patterns[number].append(pattern)
        for number, bucket in cluster.buckets.items():
            own = patterns[number]
            # Its other candidates, and then those that want the same items as its first.
            near = dict.fromkeys([*own, *(other for n in own[0] for other in patterns[n])])
            firsts = [
                _first_candidate([cluster.buckets[n] for n in p]) for p in islice(near, _MOST_SHOWN)
            ]
            others = map(link_of, islice(cluster.candidates(own[0], 1), 1, _MOST_SHOWN))
            rivals = [*firsts, *others] if len(firsts) < _MOST_SHOWN else firsts
            if bucket.short_group:
                self._rivals[bucket.short_group] = rivals[:_MOST_SHOWN]
                continue
            side: Literal["ledger", "bank"] = "ledger" if bucket.is_row else "bank"
            taken = own[0].count(number)
            for item in bucket.items[:taken]:
                self._rivals[item] = rivals[:_MOST_SHOWN]
            for item in bucket.items[taken:]:
                link = rivals[0].copy()
                ids = rivals[0][side]
                link[side] = [item.id if name == bucket.items[0].id else name for name in ids]
                self._rivals[item] = [link, *(each for each in rivals if each != link)][
                    :_MOST_SHOWN
                ]


def _apart(item: PeriodItem, other: PeriodItem) -> str:
    days = abs(item.day - other.day)
    return f"{days} day{'s' * (days != 1)} {'before' if item.day < other.day else 'after'}"
