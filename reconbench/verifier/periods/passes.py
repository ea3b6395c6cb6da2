"""The four passes, each on what the earlier ones left."""

from operator import attrgetter

from reconbench.verifier.periods.candidates import Candidates, by_amount
from reconbench.verifier.periods.citations import Citation, citations, joined_by
from reconbench.verifier.periods.clusters import Cluster, clusters
from reconbench.verifier.periods.eligibility import Circles
from reconbench.verifier.periods.groups import Match, shortfall, sums_of
from reconbench.verifier.periods.items import Period, PeriodItem
from reconbench.verifier.periods.party_candidates import by_party

position = attrgetter("position")


class Passes:
    """Runs them, and keeps what they found."""

    def __init__(self, period: Period) -> None:
        self.period = period
        self.cited: dict[PeriodItem, list[Citation]] = {}
        # The ambiguous items, and short groups, each with its cluster and the pass that found it.
        self.tied: dict[PeriodItem | Match, tuple[Cluster, str]] = {}
        # For each pass, the items on which a search reached its limit.
        self.unsearched: dict[str, list[PeriodItem]] = {}
        self._matches: dict[Match, None] = {}
        # Rows in another currency are not free for passes 2 to 4.
        self._foreign = {row: None for row in period.rows if row.is_converted or row.lacks_rate}
        self._free = dict.fromkeys([*period.rows, *period.lines])
        for row in self._foreign:
            del self._free[row]
        self._anchors: dict[Match, None] = {}

        if "reference" not in period.without:
            self._join_cited()
        anchored = [item for match in self._anchors for item in (*match.rows, *match.lines)]
        circles = Circles([*self._free, *anchored])
        may_differ = period.fees or any(row.discounted != row.amount for row in period.rows)
        for by in ("party", "allowance") if may_differ else ("party",):
            if by not in period.without:
                free, anchors = list(self._free), list(self._anchors)
                self._settle(by, by_party(period, free, anchors, circles, exact=by == "party"))
        if "amount" not in period.without:
            self._settle("amount", by_amount(period, list(self._free)))

        self.matches = sorted(self._matches, key=lambda match: match.rows[0].position)
        left = [item for item in self.tied if isinstance(item, PeriodItem)]
        self.open = sorted([*self._free, *self._foreign, *left], key=position)

    def _join_cited(self) -> None:
        self.cited, unread = citations(self.period)
        for rows, lines in joined_by(self.period, self.cited):
            match = Match(rows, lines, "reference", sums_of(rows, lines))
            match.shortfall = shortfall(match, self.period)
            self._matches[match] = None
            if match.shortfall == "AMOUNT_MISMATCH" and not match.sums.converted_rows:
                self._anchors[match] = None
            for item in (*rows, *lines):
                del (self._foreign if item.is_converted else self._free)[item]
        if unread:
            self.unsearched["reference"] = unread
            for line in unread:
                self.tied[line] = Cluster("unsearched", {}, [], []), "reference"
                del self._free[line]

    def _settle(self, by: str, candidates: Candidates) -> None:
        for cluster in clusters(candidates, self.period.without):
            is_group = cluster.outcome in ("certain", "interchangeable")
            items = []
            for lot in cluster.lots.values():
                items += lot.items
                if lot.short:
                    del self._anchors[lot.short]
                    if is_group:
                        del self._matches[lot.short]
                    else:
                        self.tied[lot.short] = cluster, by
                    continue
                for item in lot.items:
                    del self._free[item]
                    if not is_group:
                        self.tied[item] = cluster, by
            items.sort(key=position)
            if is_group:
                rows = [item for item in items if item.is_row]
                lines = items[len(rows) :]
                self._matches[Match(rows, lines, by, sums_of(rows, lines), None, cluster)] = None
            elif cluster.outcome == "unsearched":
                self.unsearched.setdefault(by, []).extend(items)

    def reason(self, item: PeriodItem) -> str | None:
        """Why an item is open: the first that applies, or None if that one is switched off."""
        period = self.period
        if item in self.tied and "AMBIGUOUS" not in period.without:
            return "AMBIGUOUS"
        if item.is_row:
            is_due_later = item.day + period.latest > period.closing_day
            reasons = ["OUTSTANDING"] * is_due_later + ["MISSING_MESSAGE"]
        else:
            reasons = ["BANK_ONLY"] * item.is_bank_charge + ["UNIDENTIFIED"]
        return next((reason for reason in reasons if reason not in period.without), None)
