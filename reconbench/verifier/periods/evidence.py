"""Why each group is one, and why each open item is open."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from itertools import islice
from typing import Literal

from reconbench.readers.identifiers import is_iban
from reconbench.task import Link
from reconbench.verifier.periods.candidates import Lot, Pattern
from reconbench.verifier.periods.clusters import Cluster
from reconbench.verifier.periods.groups import Match, balance, misdirected, surplus, untimely
from reconbench.verifier.periods.items import PeriodItem, day_text
from reconbench.verifier.periods.passes import Passes, position
from reconbench.verifier.periods.results import CitationEvidence, GroupEvidence, OpenEvidence
from reconbench.verifier.wording import some

# Of rivals, and of the lines that earn a flag.
_MOST_SHOWN = 3

_UNSEARCHED = "The search reached its limit of steps here, so nothing was decided."


def link_of(items: Iterable[PeriodItem]) -> Link:
    ordered = sorted(items, key=position)
    return {
        "ledger": [item.id for item in ordered if item.is_row],
        "bank": [item.id for item in ordered if not item.is_row],
    }


def _spelled(links: list[Link]) -> str:
    return "; ".join(f"{some(k['ledger'], ' + ')} = {some(k['bank'], ' + ')}" for k in links)


def _one_of(lots: list[Lot]) -> Link:
    """The first candidate of a pattern. Of a huge short group, enough items to know it by."""
    items: list[PeriodItem] = []
    for lot in dict.fromkeys(lots):
        if lot.short:
            items += lot.short.rows[:100] + lot.short.lines[:100]
        else:
            items += lot.items[: lots.count(lot)]
    return link_of(items)


def _given(items: list[PeriodItem]) -> set[str]:
    """What they say of their parties. An IBAN is not compared with another kind of number."""
    given = set()
    for item in items:
        name, account = item.party
        if name:
            given.add("name")
        if account:
            given.add("IBAN" if is_iban(account) else "number")
    return given


class Witness:
    def __init__(self, passes: Passes) -> None:
        self._passes = passes
        self._period = passes.period
        self._ties: dict[PeriodItem | Match, list[Link]] = {}
        self._numbers: dict[Cluster, int] = {}
        self._open_by_amount: dict[tuple[bool, int], list[PeriodItem]] = defaultdict(list)
        for item in sorted(passes.open, key=lambda item: item.day):
            if item.amount:
                self._open_by_amount[item.is_row, item.amount].append(item)

    def of_group(self, match: Match, flags: list[str]) -> GroupEvidence:
        period, sums = self._period, match.sums
        how = balance(sums, period, tolerant=match.by == "reference")
        citations: list[CitationEvidence] = [
            {
                "line": line.id,
                "kind": cited.kind,
                "text": self._as_written(cited.kind, cited.key, cited.rows[cited.start]),
                "rows": cited.end - cited.start,
            }
            for line in match.lines
            for cited in self._passes.cited.get(line, ())
        ]
        notes = self._flag_notes(match, flags) if flags else []
        ruled_out = []
        if cluster := match.cluster:
            ruled_out = [_one_of(lots) for lots in cluster.ruled_out[:_MOST_SHOWN]]
            if cluster.outcome == "interchangeable":
                notes.append("They settle each other, however they pair off.")
            if ruled_out:
                notes.append(f"Ruled out, as less would be explained: {_spelled(ruled_out)}.")
        elif match.shortfall and match in self._passes.tied:
            notes.append(self._tie(match)[1])
        compared, not_compared = self._comparisons(match, bool(citations))
        return {
            "ledger_total": period.text(sums.rows),
            "bank_total": period.text(sums.lines),
            "allowance": self._allowance(match, how),
            "citations": citations,
            "ruled_out": ruled_out,
            "compared": compared,
            "not_compared": not_compared,
            "notes": notes,
        }

    @staticmethod
    def _allowance(match: Match, how: str | None) -> str | None:
        if match.by == "allowance" and how in (None, "exact"):
            # The candidates of an interchangeable group have one each.
            return "several"
        return None if how == "exact" else how

    def _as_written(self, kind: str, key: str, row: PeriodItem) -> str:
        fields = self._period.row_fields(row)
        if kind == "number":
            return key
        return (fields["batch"] if kind == "batch" else fields["reference"]) or key

    def _comparisons(self, match: Match, is_cited: bool) -> tuple[list[str], list[str]]:
        compared, lacking = ["amount", "value_date"], []
        if is_cited:
            compared.append("reference")
        elif any(self._period.row_fields(row)["reference"] for row in match.rows):
            lacking.append("reference")
        ours, theirs = _given(match.rows), _given(match.lines)
        if "name" in ours:
            (compared if "name" in theirs else lacking).append("party")
        if accounts := ours - {"name"}:
            (compared if accounts & theirs else lacking).append("party_account")
        return compared, lacking

    def _flag_notes(self, match: Match, flags: list[str]) -> list[str]:
        period, notes = self._period, []
        sums = f"The bank has {period.text(match.sums.lines)}"
        sums += f" and the ledger {period.text(match.sums.rows)}"
        if "RETURNED" in flags:
            returns = [line.id for line in match.lines if line.is_return]
            notes.append(f"Returned or reversed by {some(returns)}. {sums}.")
        elif "DUPLICATE" in flags and (extra := surplus(match, period)):
            side = "in the ledger" if extra.is_row else "at the bank"
            amount = period.text(extra.amount)
            notes.append(f"{amount} stands again {side}: it would balance without {extra.id}.")
        elif "FX_CONVERSION_ERROR" in flags:
            limit = period.text(int(period.fx_tolerance * match.sums.converted_size))
            notes.append(f"{sums} at its rate; up to {limit} may differ.")
        elif "AMOUNT_MISMATCH" in flags:
            notes.append(f"{sums}, and no allowance explains it.")
        if "BENEFICIARY_MISMATCH" in flags:
            row = period.row_fields(match.rows[0])
            for line in misdirected(match)[:_MOST_SHOWN]:
                paid = period.line_fields(line)
                theirs = ", ".join(filter(None, (paid["party"], paid["party_account"])))
                ours = ", ".join(filter(None, (row["party"], row["party_account"])))
                others = ", and no other row has that payee" if len(match.rows) > 1 else ""
                notes.append(f"{line.id} pays {theirs}, but {row['id']} has {ours}{others}.")
        if "VALUE_DATE_MISMATCH" in flags:
            for line in untimely(match, period)[:_MOST_SHOWN]:
                nearest = min(match.rows, key=lambda row: abs(line.day - row.day))
                notes.append(
                    f"{line.id} is dated {_apart(line, nearest)} {nearest.id}; "
                    f"the window is {period.earliest} to {period.latest}."
                )
        return notes

    def of_open(self, item: PeriodItem, reason: str) -> OpenEvidence:
        period = self._period
        rivals: list[Link] = []
        tie = None
        if item in self._passes.tied:
            tie = self._numbers.setdefault(self._passes.tied[item][0], len(self._numbers) + 1)
            rivals, note = self._tie(item)
            notes = [note]
        elif item.lacks_rate:
            currency = period.row_fields(item)["currency"]
            notes = [f"It is in {currency} and has no fx_rate, so it can't be matched."]
        else:
            notes = self._near_miss(item)
            if item.is_converted and not notes:
                notes = ["No line cites it, and a converted row is matched in no other way."]
        if reason == "OUTSTANDING":
            notes.append(f"It may still be paid until {day_text(item.day + period.latest)}.")
        return {
            "side": "ledger" if item.is_row else "bank",
            "amount": None if item.lacks_rate else period.text(item.amount),
            "tie": tie,
            "rivals": rivals,
            "notes": notes,
        }

    def _near_miss(self, item: PeriodItem) -> list[str]:
        """The open item of the same amount that is nearest in date, and what keeps them apart."""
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
        elif line.is_bank_charge:
            why = "a fee or interest line goes only with a row that names no party"
        else:
            why = "their parties do not agree"
        return [f"{other.id} has the same amount, but {why}."]

    def _tie(self, holder: PeriodItem | Match) -> tuple[list[Link], str]:
        cluster, by = self._passes.tied[holder]
        if cluster.outcome == "unsearched":
            return [], _UNSEARCHED
        if holder not in self._ties:
            self._describe(cluster)
        rivals = self._ties[holder]
        return rivals, f"Nothing decides between these, by {by}: {_spelled(rivals)}."

    def _describe(self, cluster: Cluster) -> None:
        """For each of its items and short groups, a candidate of its own and a few rivals."""
        patterns: dict[int, list[Pattern]] = defaultdict(list)
        for pattern in cluster.patterns:
            for number in dict.fromkeys(pattern):
                if len(patterns[number]) < _MOST_SHOWN:
                    patterns[number].append(pattern)
        for number, lot in cluster.lots.items():
            own = patterns[number]
            # Its other candidates, and then those that want the same items as its first.
            near = dict.fromkeys([*own, *(other for n in own[0] for other in patterns[n])])
            firsts = [_one_of([cluster.lots[n] for n in p]) for p in islice(near, _MOST_SHOWN)]
            others = map(link_of, islice(cluster.candidates(own[0], 1), 1, _MOST_SHOWN))
            rivals = [*firsts, *others] if len(firsts) < _MOST_SHOWN else firsts
            if lot.short:
                self._ties[lot.short] = rivals[:_MOST_SHOWN]
                continue
            side: Literal["ledger", "bank"] = "ledger" if lot.is_row else "bank"
            taken = own[0].count(number)
            for item in lot.items[:taken]:
                self._ties[item] = rivals[:_MOST_SHOWN]
            for item in lot.items[taken:]:
                link = rivals[0].copy()
                ids = rivals[0][side]
                link[side] = [item.id if name == lot.items[0].id else name for name in ids]
                self._ties[item] = [link, *(each for each in rivals if each != link)][:_MOST_SHOWN]


def _apart(item: PeriodItem, other: PeriodItem) -> str:
    days = abs(item.day - other.day)
    return f"{days} day{'s' * (days != 1)} {'before' if item.day < other.day else 'after'}"
