"""Explain why a row and a line that seem to belong together are kept apart."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from reconbench.verifier.periods.citations import is_short_number
from reconbench.verifier.periods.groups import ItemGroup
from reconbench.verifier.periods.items import PeriodItem
from reconbench.verifier.periods.ledger_keys import LedgerKeys
from reconbench.verifier.periods.parties import agree, same_account
from reconbench.verifier.periods.passes import Passes
from reconbench.verifier.periods.phrases import ids, lag, objection_text, party_text, window
from reconbench.verifier.periods.steps import OutOfStepsError


def _sides(one: PeriodItem, other: PeriodItem) -> tuple[PeriodItem, PeriodItem]:
    """Return the row and then the line."""
    return (one, other) if one.is_row else (other, one)


class NearMisses:
    """Word the near misses of a period: at most one of each kind, the nearest in date."""

    def __init__(self, passes: Passes) -> None:
        self._passes = passes
        self._period = period = passes.period
        self._group_of = {item: m for m in passes.groups for item in (*m.rows, *m.lines)}
        self._by_amount: dict[tuple[bool, int], list[PeriodItem]] = defaultdict(list)
        for item in (*period.rows, *period.lines):
            if item.amount:
                self._by_amount[item.is_row, item.amount].append(item)
        self._quotes: dict[PeriodItem, list[tuple[int, str]]] = defaultdict(list)
        keys = passes.keys
        for line in period.lines:
            with suppress(OutOfStepsError):
                for row, said in self._quoted(line, keys):
                    if line not in self._group_of or self._group_of[line] is not self._group_of.get(
                        row
                    ):
                        for item in (row, line):
                            self._quotes[item].append((abs(line.day - row.day), said))

    def _quoted(self, line: PeriodItem, keys: LedgerKeys) -> Iterator[tuple[PeriodItem, str]]:
        """Yield the rows whose key stands in the line, each with why that may be no citation."""
        period = self._period
        whole, numbers = keys.found_in(line)
        found = [(key, row, True) for key in whole for row in keys.rows["reference"].get(key, ())]
        found += [(key, row, False) for key in numbers for row in keys.rows["number"][key]]
        cited = [row for each in self._passes.cited.get(line, ()) for row in each.cited_rows]
        for key in whole:
            rows = keys.rows["batch"].get(key, [])
            if not cited and 0 < sum(agree(row.party, line.party) for row in rows) < len(rows):
                row = next(row for row in rows if not agree(row.party, line.party))
                batch = period.row_fields(row)["batch"]
                yield row, f"{line.id} holds batch {batch}, but agrees with only some of its rows."
        for key, row, is_whole in found:
            if not is_whole and keys.key_of[row] in whole:
                continue
            agrees, is_equal = agree(row.party, line.party), row.amount == line.amount
            if line.is_bank_charge and not is_equal:
                why = "a fee or interest line cites only a row of its own amount"
            elif not (agrees or is_whole):
                why = "the parties do not agree"
            elif is_short_number(key) and not (agrees or is_equal):
                why = "so short a number needs the party or the amount"
            elif rivals := [it for it in cited if keys.key_of.get(it) == keys.key_of[row]]:
                by_party = not agrees and agree(rivals[0].party, line.party)
                fit = "has the line's party" if by_party else "is in the window"
                why = f"{rivals[0].id} shares it and, unlike {row.id}, {fit}"
            elif not is_whole and any(key in keys.lesser_keys.get(it, ()) for it in cited):
                why = "that number belongs to a reference that the line cites"
            else:
                continue
            what = f"{'' if is_whole else 'the number of '}{row.reference}"
            yield row, f"{line.id} holds {what} ({row.id}), but {why}."

    def _quote(self, items: list[PeriodItem]) -> list[str]:
        quotes = [quote for item in items for quote in self._quotes.get(item, ())]
        return [min(quotes)[1]] if quotes else []

    def _equals(self, item: PeriodItem) -> list[PeriodItem]:
        return self._by_amount.get((not item.is_row, item.amount), [])

    def of_group(self, group: ItemGroup) -> list[str]:
        """Explain a group's near misses. Of equal amounts only open items count here."""
        if not group.lines:
            return []
        said = self._quote(group.lines)
        pairs = [
            (item, other)
            for item in (*group.rows, *group.lines)
            for other in self._equals(item)
            if other not in self._group_of
        ]
        if pairs and not said:
            item, other = min(pairs, key=lambda pair: abs(pair[0].day - pair[1].day))
            why = "no citation joins them" if group.by == "reference" else self._apart(item, other)
            if why:
                said.append(f"{other.id} has the amount of {item.id}, but {why}.")
        return said

    def of_open(self, item: PeriodItem) -> list[str]:
        """Explain why an open item goes with nothing that looks like it."""
        said = self._quote([item])
        if others := self._equals(item):
            other = min(others, key=lambda it: (it in self._group_of, abs(it.day - item.day)))
            if group := self._group_of.get(other):
                partners = group.lines if other.is_row else group.rows
                why = f"goes with {ids(partners)}" if partners else "is reversed in the ledger"
                why += " by citation" * (group.by == "reference")
            else:
                why = self._apart(item, other) or "is itself in a tie"
            said.append(f"{other.id} has the same amount, but {why}.")
        return said or self._almost(item)

    def _apart(self, item: PeriodItem, other: PeriodItem) -> str | None:
        """Say why no later pass takes two items of equal amount, or return None if one could."""
        period, (row, line) = self._period, _sides(item, other)
        if row.is_converted:
            return f"{row.id} is converted, and so needs a citation"
        if not period.in_window(row, line):
            return f"{lag(row, line)}, outside {window(period)}"
        objection = self._passes.by_amount.objection(row, line)
        if not objection or agree(row.party, line.party):
            return None
        if objection != "parties":
            return objection_text(objection, row, line, period)
        if same_account(row.party, line.party) is False and row.party.name == line.party.name != "":
            return "the accounts tell the namesakes apart"
        return f"{party_text(other, period)} does not agree with {party_text(item, period)}"

    def _almost(self, item: PeriodItem) -> list[str]:
        """Mention an open item of the same party that the tolerance would let through."""
        period = self._period
        for other in self._passes.open:
            row, line = _sides(item, other)
            gap = abs(row.amount - line.amount)
            if (
                other.is_row != item.is_row
                and 0 < gap <= period.tolerance
                and not row.lacks_rate
                and period.in_window(row, line)
                and agree(row.party, line.party)
            ):
                off = f"{other.id} of that party is {period.text(gap)} off"
                return [f"{off}, but the tolerance needs a citation."]
        return []
