"""Edition 1 of the rules, read word for word and tried exhaustively, with none of our code."""

from datetime import date
from decimal import Decimal
from itertools import combinations
from math import floor
from types import SimpleNamespace

from tests.verifier.periods import brute_text as text
from tests.verifier.periods.brute_text import key, runs

DIGITS = {"JPY": 0, "KRW": 0, "BHD": 3, "KWD": 3}


def spells(line, reference):
    return len(key(reference)) >= 4 and any(key(reference) in text.spelled(t) for t in line.texts)


def half_up(amount, unit):
    return (1 if amount > 0 else -1) * floor(abs(amount) / unit + Decimal("0.5")) * unit


class Item(SimpleNamespace):
    __eq__, __hash__ = object.__eq__, object.__hash__


def sides(items):
    ordered = sorted(items, key=lambda item: item.position)
    return [i for i in ordered if i.is_row], [i for i in ordered if not i.is_row]


def merged(sets):
    """Lists of the sets that overlap, directly or through each other."""
    clusters = []
    for one in sets:
        touching = [c for c in clusters if any(one & other for other in c)]
        clusters = [c for c in clusters if c not in touching]
        clusters.append([one, *(other for c in touching for other in c)])
    return clusters


def subsets(items, most):
    return (some for size in range(1, most + 1) for some in combinations(items, size))


def difference(items):
    return sum(-item.value if item.is_row else item.value for item in items)


class FirstEdition:
    is_second = False

    def __init__(self, fields, policy):
        self.fields, self.policy = fields, policy
        self.digits = DIGITS.get(fields["currency"], 2)
        self.unit = Decimal(1).scaleb(-self.digits)
        self.items = [Item(**row, is_row=True) for row in fields["rows"]]
        self.items += [Item(**line, is_row=False) for line in fields["lines"]]
        for position, item in enumerate(self.items):
            item.position, item.day = position, date.fromisoformat(item.value_date).toordinal()
            item.value, item.converted, item.own_code = Decimal(item.amount), False, False
            if item.is_row:
                item.less = Decimal(item.discount or 0)
                if item.currency not in (None, fields["currency"]):
                    item.converted, rate = True, Decimal(item.fx_rate or 0)
                    item.value = half_up(item.value * rate, self.unit) if rate else None
                    item.less = half_up(item.less * rate, self.unit)
            else:
                item.value += Decimal(item.charges or 0)
                item.own_code = item.type in ("fee", "interest")
                item.texts = [*item.references, item.narrative]
        self.rows, self.lines = sides(item for item in self.items if item.value is not None)

    def names(self, one, other):
        if one.party and other.party:
            return text.likeness(one.party, other.party, self.is_second)
        return None

    def accounts(self, one, other):
        return text.compare_accounts(one.party_account, other.party_account, self.is_second)

    def agree(self, row, line):
        return self.accounts(row, line) == "equal" or self.names(row, line) in ("same", "partial")

    def differs(self, row, line):
        return "different" in (self.accounts(row, line), self.names(row, line))

    def in_window(self, row, line):
        return self.policy["window"][0] <= line.day - row.day <= self.policy["window"][1]

    def allowed(self, items):
        rows, lines = sides(items)
        ours, theirs = sum(r.value for r in rows), sum(line.value for line in lines)
        if any(theirs - ours == -Decimal(fee) for fee in self.policy["fees"]) and ours * theirs > 0:
            return True
        return theirs == sum(r.value - r.less * ((r.value > 0) - (r.value < 0)) for r in rows)

    def balances_in_pass_1(self, items):
        limit = Decimal(self.policy["amount_tolerance"])
        if converted := [abs(item.value) for item in items if item.converted]:
            limit = Decimal(self.policy["fx_tolerance"]) * sum(converted)
        return abs(difference(items)) <= limit or self.allowed(items)

    def short_flag(self, items):
        if self.balances_in_pass_1(items):
            return None
        if any(not item.is_row and item.type == "return" for item in items):
            return "RETURNED"
        for one, other in combinations(items, 2):
            is_twice = (one.is_row, one.value) == (other.is_row, other.value)
            if is_twice and any(self.balances_in_pass_1(items - {i}) for i in (one, other)):
                return "DUPLICATE"
        return "FX_CONVERSION_ERROR" if any(i.converted for i in items) else "AMOUNT_MISMATCH"

    def is_backed(self, row, line):
        return self.agree(row, line) or row.value == line.value

    def cites_whole(self, line, row, reference):
        is_weak = key(reference).isdigit() and len(key(reference)) < 8
        return spells(line, reference) and (not is_weak or self.is_backed(row, line))

    def by_citation(self, row, line):
        return {key(row.reference)} if spells(line, row.reference) else set()

    def by_number(self, row, line):
        numbers = [run.lstrip("0") for run in runs(row.reference) if run.isdigit()]
        longest = max(reversed(numbers), key=len, default="")
        written = {run.lstrip("0") for each in line.texts for run in runs(each)}
        return {longest} & written if len(longest) >= 5 else set()

    def may_cite(self, way, row, line):
        """A way returns the keys by which a line finds a row. Most ways need more than that."""
        if way == self.by_citation:
            return self.cites_whole(line, row, row.reference)
        return self.agree(row, line) if way == self.by_number else self.is_backed(row, line)

    def possible(self, line):
        return [row for row in self.rows if not line.own_code or row.value == line.value]

    def narrowed(self, line, sharing):
        """Limit 3, on rows that share a reference."""
        sharing = [row for row in sharing if self.agree(row, line)] or sharing
        return [row for row in sharing if self.in_window(row, line)] or sharing

    def narrowed_by_reference(self, line, rows):
        return [
            row
            for row in rows
            if row
            in self.narrowed(line, [r for r in rows if key(r.reference) == key(row.reference)])
        ]

    def cited_references(self, line):
        """The rows that a line cites, each with the way."""
        ways = {
            row: way
            for way in (self.by_number, self.by_citation)
            for row in self.possible(line)
            if way(row, line) and self.may_cite(way, row, line)
        }
        return {row: ways[row] for row in self.narrowed_by_reference(line, ways)}

    def cited(self, line):
        if cited := self.cited_references(line):
            return cited
        for row in self.possible(line):
            if self.cites_whole(line, row, row.batch):
                batch = [r for r in self.rows if key(r.batch) == key(row.batch)]
                if len({self.agree(r, line) for r in batch}) == 1:
                    cited[row] = "batch"
        return cited

    def party_candidates(self, free, shorts, exact):
        for anchor in [*(frozenset([item]) for item in free), *shorts]:
            rows, lines = sides(anchor)
            free_rows, free_lines = sides(free)
            for eligible in (
                [
                    r
                    for r in free_rows
                    if any(self.agree(r, b) and self.in_window(r, b) for b in lines)
                ],
                [
                    b
                    for b in free_lines
                    if any(self.agree(r, b) and self.in_window(r, b) for r in rows)
                ],
            ):
                most = self.policy["max_parts"] if len(eligible) <= 30 else 1
                for taken in self.selections(anchor, eligible, most, exact):
                    items = anchor | set(taken)
                    is_exact = difference(items) == 0
                    if (is_exact if exact else not is_exact and self.allowed(items)) and all(
                        difference(some) for some in subsets(taken, len(taken))
                    ):
                        yield items

    def selections(self, anchor, eligible, most, exact):
        return subsets(eligible, most)

    def amount_candidates(self, free):
        rows, lines = sides(free)
        for row in rows:
            for line in lines:
                if row.value == line.value and self.in_window(row, line) and self.fits(row, line):
                    yield frozenset([row, line])

    def fits(self, row, line):
        unnamed = [not (item.party or item.party_account) for item in (row, line)]
        return unnamed[0] if line.own_code else any(unnamed)

    def reversals(self, free):
        return []

    def candidates(self, by, free, shorts):
        if by == "amount":
            return set(self.amount_candidates(free))
        return set(self.party_candidates(free, shorts, by == "party"))

    def best_choices(self, candidates):
        """Every short group has a line of its own, so lines stand for all that is explained."""
        choices = [((), frozenset())]
        for candidate in candidates:
            choices += [
                ((*chosen, candidate), used | candidate)
                for chosen, used in choices
                if not used & candidate
            ]
            if len(choices) > 10_000:
                raise OverflowError
        explained = [frozenset(i for i in used if not i.is_row) for _, used in choices]
        distinct = set(explained)
        best = {one for one in distinct if not any(one < other for other in distinct)}
        return [choice for choice, lines in zip(choices, explained, strict=True) if lines in best]

    def decide(self, candidates):
        """Each cluster, with whether it is certain, interchangeable or a tie."""
        for connected in merged(candidates):
            best = self.best_choices(connected)
            certain = [c for c in connected if all(c in chosen for chosen, _ in best)]
            yield from (("certain", [candidate]) for candidate in certain)
            for cluster in merged({c for chosen, _ in best for c in chosen} - set(certain)):
                is_whole = all(frozenset().union(*cluster) <= used for _, used in best)
                yield "interchangeable" if is_whole else "tie", cluster

    def answer(self):
        self.citations = {line: self.cited(line) for line in self.lines}
        links = [frozenset([row, line]) for line in self.lines for row in self.citations[line]]
        groups = {frozenset().union(*c): ("reference", None) for c in merged(links)}
        shorts = {group for group in groups if self.short_flag(group) == "AMOUNT_MISMATCH"}
        free = {i for i in self.rows + self.lines if not i.converted}.difference(*groups)
        for rows in self.reversals(free):
            groups[rows] = "reversal", None
            free -= rows
        ambiguous = set()
        for by in ("party", "allowance", "amount"):
            for outcome, cluster in list(self.decide(self.candidates(by, free, shorts))):
                items = frozenset().union(*cluster)
                if outcome == "tie":
                    ambiguous |= items & free
                else:
                    groups = {g: how for g, how in groups.items() if not g <= items}
                    groups[items] = by, cluster if outcome == "interchangeable" else None
                free -= items
                shorts = {short for short in shorts if not short <= items}
        ordered = sorted(groups, key=lambda items: min(item.position for item in items))
        return {
            "groups": [self.group(items, *groups[items]) for items in ordered],
            "open": [
                {"id": item.id, "reason": self.reason(item, ambiguous)}
                for item in self.items
                if not any(item in group for group in groups)
            ],
        }

    def flags(self, items, by, cluster):
        rows, lines = sides(items)
        flags = [self.short_flag(items)] if by == "reference" else []
        debits = [b for b in lines if Decimal(b.amount) < 0 and b.type != "return"]
        if any(all(self.differs(row, line) for row in rows) for line in debits):
            flags.append("BENEFICIARY_MISMATCH")
        if any(not any(self.in_window(row, line) for row in rows) for line in lines):
            flags.append("VALUE_DATE_MISMATCH")
        return [flag for flag in flags if flag]

    def group(self, items, by, cluster):
        def link(items):
            return dict(
                zip(("ledger", "bank"), ([i.id for i in s] for s in sides(items)), strict=True)
            )

        rows, lines = sides(items)
        group = {
            **link(items),
            "flags": self.flags(items, by, cluster),
            "by": by,
            "difference": str(difference(items).quantize(self.unit)),
            "interchangeable": bool(cluster),
        }
        if cluster:
            cluster.sort(key=lambda c: [[item.position for item in side] for side in sides(c)])
            is_free = set(cluster) == {frozenset([row, line]) for row in rows for line in lines}
            group["candidates"] = None if is_free else [link(each) for each in cluster]
        return group

    def reason(self, item, ambiguous):
        if item in ambiguous:
            return "AMBIGUOUS"
        if not item.is_row:
            return "BANK_ONLY" if item.own_code else "UNIDENTIFIED"
        closing = date.fromisoformat(self.fields["closing_date"]).toordinal()
        return "OUTSTANDING" if item.day + self.policy["window"][1] > closing else "MISSING_MESSAGE"
