"""Run the four passes of docs/period-rules.md, each on the items that the earlier ones left.

Pass 1 makes groups directly. Each later pass lists its candidates, which may compete for items, and
`clusters` then decides which of them become groups and which are ties. With a history, the
schedule pass of docs/habits.md comes between.
"""

from collections.abc import Iterable

from reconbench.verifier.periods.amount_candidates import AmountPass
from reconbench.verifier.periods.candidates import Candidates, EquivalentItems
from reconbench.verifier.periods.citations import Citation, citations, connected_by_citations
from reconbench.verifier.periods.clusters import Cluster, clusters
from reconbench.verifier.periods.eligibility import PartyClasses
from reconbench.verifier.periods.flags import Flags
from reconbench.verifier.periods.groups import ItemGroup, short_flag, sums_of, sums_on_terms
from reconbench.verifier.periods.items import Period, PeriodItem, position
from reconbench.verifier.periods.ledger_keys import LedgerKeys
from reconbench.verifier.periods.party_candidates import by_party
from reconbench.verifier.periods.reversals import reversed_rows

# How often pass 3 runs again, as each payment that it finds tells what a later one releases.
_MOST_ROUNDS = 31


class Passes:
    """Run the four passes on a period, and keep what they found.

    `groups` and `open` are the result, in the order of the answer.
    """

    def __init__(self, period: Period) -> None:
        self.period = period
        if period.settled:
            from reconbench.verifier.periods.habits.history import History

            period.history = History(period)
        self.keys = LedgerKeys(period)
        self.by_amount = AmountPass(period, self.keys)
        # What each line cites.
        self.cited: dict[PeriodItem, list[Citation]] = {}
        # For each group of passes 2 to 4, the cluster that it was made from.
        self.cluster_of: dict[ItemGroup, Cluster] = {}
        # For each group of the schedule pass, the rows that were due and that it leaves open.
        self.held_back: dict[ItemGroup, list[PeriodItem]] = {}
        # The items and short groups that are in a tie, each with its cluster and its pass.
        self.tied: dict[PeriodItem | ItemGroup, tuple[Cluster, str]] = {}
        # For each pass, the items on which a search reached its limit.
        self.unsearched: dict[str, list[PeriodItem]] = {}
        self._crowded: dict[EquivalentItems, list[EquivalentItems]] = {}

        # These dicts are sets that keep their order.
        self._groups: dict[ItemGroup, None] = {}
        # The short groups that pass 2 or 3 may still complete.
        self._short_groups: dict[ItemGroup, None] = {}
        # Rows in another currency match in pass 1 only, so they are never free.
        self._foreign = {row: None for row in period.rows if row.is_converted or row.lacks_rate}
        self._free = dict.fromkeys([*period.rows, *period.lines])
        for row in self._foreign:
            del self._free[row]

        if "reference" not in period.without:
            self._match_by_reference()
        if "reversal" not in period.without:
            self._match_reversals()
        if "schedule" not in period.without:
            self._match_by_schedule()
        self._judge()
        self._match_by_party()
        if "amount" not in period.without:
            self._choose("amount", self.by_amount.candidates(list(self._free)))
        if period.history:
            self._judge()  # Later passes may have found payments that hold a reserve.
        # The habits on which a search reached its limit.
        self.unlearned = period.history.unsearched() if period.history else []

        self.groups = sorted(self._groups, key=lambda group: group.rows[0].position)
        ambiguous = [item for item in self.tied if isinstance(item, PeriodItem)]
        self.open = sorted([*self._free, *self._foreign, *ambiguous], key=position)
        self.flags = Flags(period, self.keys, self.cited)

    def _match_by_reference(self) -> None:
        """Run pass 1: all that citations connect is a group, whether or not it balances."""
        self.cited, unread = citations(self.period, self.keys)
        for rows, lines in connected_by_citations(self.period, self.cited):
            self._groups[ItemGroup(rows, lines, "reference", sums_of(rows, lines))] = None
            for item in (*rows, *lines):
                del (self._foreign if item.is_converted else self._free)[item]
        for line in unread:
            self.unsearched.setdefault("reference", []).append(line)
            self.tied[line] = Cluster("unsearched", {}, [], []), "reference"
            del self._free[line]

    def _match_reversals(self) -> None:
        for rows in reversed_rows(self.period, list(self._free)):
            self._groups[ItemGroup(rows, [], "reversal", sums_of(rows, []))] = None
            for row in rows:
                del self._free[row]

    def _match_by_schedule(self) -> None:
        if not (history := self.period.history):
            return
        history.record_payments(self._groups)
        for rows, lines, held in history.scheduled_groups(list(self._free)):
            group = ItemGroup(sorted(rows, key=position), lines, "schedule", sums_of(rows, lines))
            self._groups[group], self.held_back[group] = None, held
            for item in (*rows, *lines):
                del self._free[item]

    def _judge(self) -> None:
        """Flag the groups that were made whatever their amounts, if they don't balance."""
        period = self.period
        if period.history:
            period.history.record_payments(self._groups)
        for group in self._groups:
            if group.is_tolerant:
                if period.history:
                    group.sums = sums_on_terms(group.rows, group.lines, period)
                group.short_flag = short_flag(group, period)
                if group.short_flag == "AMOUNT_MISMATCH" and not group.sums.converted_rows:
                    self._short_groups[group] = None

    def _match_by_party(self) -> None:
        """Run passes 2 and 3: sums within a party that balance exactly, then with an allowance."""
        period = self.period
        in_short = [item for group in self._short_groups for item in (*group.rows, *group.lines)]
        classes = PartyClasses([*self._free, *in_short])
        history, has_discounts = period.history, any(r.discounted != r.amount for r in period.rows)
        passes = ("party", "allowance") if history or period.fees or has_discounts else ("party",)

        def run(by: str, items: Iterable[PeriodItem], off_terms: bool = False) -> bool:
            """Run one pass, and tell whether it left out candidates that are off their terms."""
            free, short, exact = list(items), list(self._short_groups), by == "party"
            found = by_party(period, free, short, classes, exact=exact, off_terms=off_terms)
            self._choose(by, found)
            return found.has_off_terms

        postponed = [by for by in passes if by not in period.without and run(by, self._free)]
        if history and "allowance" not in period.without:
            for _ in range(_MOST_ROUNDS):
                if not (moved := history.record_payments(self._groups)):
                    break
                run("allowance", history.items_of(moved, self._free))
        # Sums by chance are many, so a sum that is off its terms gets only what the others leave.
        for by in postponed:
            run(by, self._free, off_terms=True)

    def _choose(self, by: str, candidates: Candidates) -> None:
        """Make each cluster of a pass a group or a tie. Either way, later passes don't see it."""
        self._crowded |= candidates.crowded
        for cluster in clusters(candidates, self.period.without):
            is_group = cluster.outcome in ("certain", "interchangeable")
            items = []
            for bucket in cluster.buckets.values():
                items += bucket.items
                if bucket.short_group:
                    del self._short_groups[bucket.short_group]
                    if is_group:  # The completed group takes its place.
                        del self._groups[bucket.short_group]
                    else:
                        self.tied[bucket.short_group] = cluster, by
                    continue
                for item in bucket.items:
                    del self._free[item]
                    if not is_group:
                        self.tied[item] = cluster, by
            items.sort(key=position)
            if is_group:
                rows = [item for item in items if item.is_row]
                lines = items[len(rows) :]
                group = ItemGroup(rows, lines, by, sums_on_terms(rows, lines, self.period))
                if self.period.history and self._is_off_terms(cluster):
                    group.short_flag = "AMOUNT_MISMATCH"
                self._groups[group], self.cluster_of[group] = None, cluster
            elif cluster.outcome == "unsearched":
                self.unsearched.setdefault(by, []).extend(items)

    def _is_off_terms(self, cluster: Cluster) -> bool:
        """Tell whether terms speak against a candidate, as a group of several lines hides that."""
        for pattern in cluster.patterns:
            items = next(cluster.candidates(pattern, 0))
            rows, lines = ([it for it in items if it.is_row == side] for side in (True, False))
            if sums_on_terms(rows, lines, self.period).is_off_terms:
                return True
        return False

    def is_interchangeable(self, group: ItemGroup) -> bool:
        cluster = self.cluster_of.get(group)
        return bool(cluster and cluster.outcome == "interchangeable")

    def flags_of(self, group: ItemGroup) -> list[str]:
        return self.flags.of(group, self.is_interchangeable(group))

    def crowded_out(self) -> list[PeriodItem]:
        """Return the open lines for which `crowd` may have hidden a sum."""
        is_open = set(self.open).__contains__
        anchors = [anchor for anchor in self._crowded if any(map(is_open, anchor.items))]
        pools = {id(self._crowded[row]): self._crowded[row] for row in anchors if row.is_row}
        buckets = [*anchors, *(bucket for pool in pools.values() for bucket in pool)]
        lines = {item for bucket in buckets if not bucket.is_row for item in bucket.items}
        return sorted(filter(is_open, lines), key=position)

    def reason(self, item: PeriodItem) -> str | None:
        """Return the first reason that applies to an open item and is not switched off, if any."""
        period, is_tied = self.period, item in self.tied
        is_ordinary = item.is_bank_charge and (is_tied or not self.flags.too_large_for(item))
        reasons = {
            "AMBIGUOUS": is_tied,
            "OUTSTANDING": item.is_row and item.day + period.latest > period.closing_day,
            "MISSING_MESSAGE": item.is_row,
            "BANK_ONLY": is_ordinary,
            "UNIDENTIFIED": not item.is_row,
        }
        for reason, applies in reasons.items():
            if applies and reason not in period.without:
                return reason
        return None
