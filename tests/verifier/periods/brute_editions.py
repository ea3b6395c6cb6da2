"""What edition 2 adds to the brute force, and the brute force of the edition a policy names."""

from decimal import Decimal
from itertools import combinations

from tests.verifier.periods import brute_text as text
from tests.verifier.periods.brute_force import FirstEdition, difference, merged, sides, spells
from tests.verifier.periods.brute_text import WORDS, key, runs


class SecondEdition(FirstEdition):
    is_second = True

    def __init__(self, fields, policy):
        super().__init__(fields, policy)
        self.ledger = [item for item in self.items if item.is_row]
        for item in self.items:
            item.text = getattr(item, "description" if item.is_row else "narrative", None)
            item.is_name_taken = False
        for item, name in text.names_in_text(self.items).items():
            item.party, item.is_name_taken = name, True
        for row in self.ledger:
            row.reference = row.reference or text.first_marked(row.text)
            row.runs = runs(row.reference) if len(key(row.reference)) <= 35 else []
            row.plain = text.plain_number(row.reference) if row.runs else None
        for line in self.lines:
            parts = [part for each in line.texts for part in text.between_dates(each)]
            line.stretches = [some for part in parts for some in text.stretches(runs(part))]
            line.without_zeros = set(map(text.without_zeros, line.stretches))
            line.marked = [number for each in line.texts for number in text.marked_numbers(each)]
            if Decimal(line.amount) < 0 and text.has_word(line.text, "cheque"):
                line.marked += [text.Number("cheque", r) for r in line.references if r.isdigit()]

    def agree(self, row, line):
        if self.accounts(row, line) != "different":
            return super().agree(row, line)
        is_taken = any(self.accounts(other, line) == "equal" for other in self.ledger)
        return self.names(row, line) == "same" and not is_taken

    def differs(self, row, line):
        if row.is_name_taken or line.is_name_taken:
            return self.accounts(row, line) == "different"
        return super().differs(row, line)

    def by_zeros(self, row, line):
        ours = text.without_zeros(row.runs)
        is_enough = text.has_digit("".join(ours)) and len("".join(ours)) >= 4
        return {ours} & line.without_zeros if is_enough else set()

    def by_mark(self, row, line):
        return text.meaning(row.plain, line.marked)

    def cited_references(self, line):
        cited, found = {}, []
        for way in (self.by_citation, self.by_zeros, self.by_mark, self.by_number):
            keys = {row: way(row, line) for row in self.rows}
            spent = {each for row in found for each in keys[row]}
            for each in set().union(*keys.values()) - spent:
                sharing = [row for row in self.rows if each in keys[row]]
                rows = [r for r in self.possible(line) if r in sharing]
                rows = [r for r in rows if self.may_cite(way, r, line)]
                narrowed = self.narrowed_by_reference if way == self.by_number else self.narrowed
                cited = dict.fromkeys(narrowed(line, rows), way) | cited
                found += sharing if rows else []
        return cited

    def other_numbers(self, row, line):
        """The runs that a line quotes in the form of a row's number, and that are not the row's."""
        pairs = []
        if text.has_digit("".join(row.runs)) and not "".join(row.runs).isdigit():
            pairs += [(row.runs, some, 4) for some in line.stretches]
        if row.plain:
            pairs += [
                ([row.plain.digits], [number.digits], 0)
                for number in line.marked
                if text.comparable(row.plain, number)
                and not (number.mark == "cheque" and Decimal(line.amount) >= 0)
            ]
        return [
            theirs
            for ours, theirs, shortest in pairs
            for written in (tuple, text.without_zeros)
            if text.form(written(ours)) == text.form(written(theirs))
            and len(text.form(written(ours))) >= shortest
            and not text.is_same_number(ours, theirs)
        ]

    def reversals(self, free):
        rows, lines = sides(free)

        def points_to(one, other):
            texts = (one.reference, one.text)
            spelled = text.spelled(one.reference) | text.spelled(one.text)
            names = [name for name in map(key, (other.reference, other.id)) if text.has_digit(name)]
            return (
                (key(one.reference) == key(other.reference) and text.has_digit(key(one.reference)))
                or any(4 <= len(name) <= 35 and name in spelled for name in names)
                or any(text.meaning(other.plain, text.marked_numbers(each)) for each in texts)
            )

        def is_paid(row):
            return any(b.value == row.value and self.in_window(row, b) for b in lines)

        links = [
            frozenset([one, other])
            for one, other in combinations(rows, 2)
            if one.value == -other.value != 0
            and (points_to(one, other) or points_to(other, one))
            and "different" not in (self.names(one, other), self.accounts(one, other))
            and not (is_paid(one) and is_paid(other))
        ]
        connected = [frozenset().union(*cluster) for cluster in merged(links)]
        return [rows for rows in connected if difference(rows) == 0]

    def names_another_party(self, row, line):
        if not row.party or line.party or line.own_code:
            return False
        words = text.words_of(line.text)
        if not any(
            len(phrase.name) > 1 and WORDS["payee"] & set(words[: phrase.start])
            for phrase in text.phrases_of(line.text)
        ):
            return False

        def telling(words):
            return [word for word in words if word not in WORDS["stock"] and len(word) >= 3]

        first = telling(text.words_of(row.party))[:1]
        names = {text.words_of(other.party) for other in self.ledger}
        if not first or sum(telling(name)[:1] == first for name in names) > 1:
            return True
        return not any(text.shortens(w, first[0]) or w.startswith(first[0]) for w in telling(words))

    def fits(self, row, line):
        is_return = line.type == "return" or (
            line.type == "payment" and text.has_word(line.text, "return")
        )
        if is_return and not any(text.has_word(t, "return") for t in (row.text, row.reference)):
            return False
        if self.other_numbers(row, line) or self.names_another_party(row, line):
            return False
        is_bank = any(word.endswith(tuple(WORDS["bank"])) for word in text.words_of(row.party))
        is_fee = text.has_word(row.text, "fee") and not text.phrases_of(row.text)
        return super().fits(row, line) or (line.own_code and (is_bank or is_fee))

    def is_excessive(self, charges, amount):
        charges, amount = abs(charges), abs(amount)
        is_large = charges > amount / 2 or (charges > amount / 10 and charges > 100)
        return is_large and charges not in map(Decimal, self.policy["fees"])

    def parts_balance(self, items):
        rows, lines = sides(items)
        links = [frozenset([r, b]) for r in rows for b in lines if self.agree(r, b)]
        parts = [frozenset().union(*cluster) for cluster in merged(links)]
        parts = [part for part in (*parts, items.difference(*parts)) if all(sides(part))]
        return len(parts) < 2 or all(map(self.balances_in_pass_1, parts))

    def flags(self, items, by, cluster):
        rows, lines = sides(items)
        flags = super().flags(items, by, cluster)
        is_short = by == "reference" and self.short_flag(items)
        if not is_short and not cluster and not self.parts_balance(items):
            flags.insert(0, "AMOUNT_MISMATCH")
        payments = [line for line in lines if line.type == "payment"]
        is_anothers = any(
            any(self.agree(row, line) for row in self.ledger)
            and not any(self.agree(row, line) for row in rows)
            for line in payments
        )
        if is_anothers and all(row.party for row in rows) and "BENEFICIARY_MISMATCH" not in flags:
            flags.append("PARTY_MISMATCH")
        cited = {r for b in lines for r, way in self.citations[b].items() if way != self.by_number}
        own = [each for row in rows for each in (row.reference, row.batch)]
        own = [*map(runs, own), *([n.digits] for n in map(text.plain_number, own) if n)]
        quoted = [n for r in set(rows) - cited for b in lines for n in self.other_numbers(r, b)]
        if any(not any(text.is_same_number(ours, theirs) for ours in own) for theirs in quoted):
            flags.append("REFERENCE_MISMATCH")
        if any(self.is_excessive(Decimal(b.charges or 0), b.value) for b in payments):
            flags.append("EXCESSIVE_CHARGES")
        return flags

    def reason(self, item, ambiguous):
        reason = super().reason(item, ambiguous)
        if reason != "BANK_ONLY" or item.type != "fee":
            return reason
        fee = Decimal(item.amount)
        if amounts := [abs(row.value) for row in self.rows if spells(item, row.reference)]:
            is_large = self.is_excessive(fee, max(amounts))
        else:
            amounts = [abs(line.value) for line in self.lines if line.type == "payment"]
            is_large = abs(fee) > 100 and self.is_excessive(fee, max(amounts, default=0))
        return "UNIDENTIFIED" if is_large else reason


def edition_of(policy):
    return {1: FirstEdition, 2: SecondEdition}[policy.get("rules", 1)]


def brute_answer(fields, policy):
    return edition_of(policy)(fields, policy).answer()
