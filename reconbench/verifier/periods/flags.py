"""Find what speaks against a finished group, and the charges that are out of proportion."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from contextlib import suppress
from decimal import Decimal
from functools import cached_property
from itertools import chain

from reconbench.verifier.periods.citations import Citation
from reconbench.verifier.periods.eligibility import PartyClasses
from reconbench.verifier.periods.groups import ItemGroup, balance, sums_of
from reconbench.verifier.periods.items import Period, PeriodItem
from reconbench.verifier.periods.ledger_keys import LedgerKeys
from reconbench.verifier.periods.numbers import own_values
from reconbench.verifier.periods.parties import (
    AgreementIndex,
    PartyKey,
    account_kind,
    agree,
    differ,
)
from reconbench.verifier.periods.steps import FREE_STEPS, OutOfStepsError, StepBudget, search_each
from reconbench.verifier.periods.union_find import connected

# Up to so many parties in a group, it is quickest to compare a line with each.
_FEW = 30
# Charges up to so many units of the currency are ordinary, unless they take over half the amount.
_ORDINARY_CHARGES = 100


def is_excessive(charges: Decimal | int, amount: Decimal | int, unit: int = 1) -> bool:
    """Tell whether charges are out of all proportion. `unit` is one unit of the currency."""
    size, whole = max(charges, -charges), max(amount, -amount)
    return 2 * size > whole or (10 * size > whole and size > _ORDINARY_CHARGES * unit)


def lines_to_other_payees(group: ItemGroup) -> list[PeriodItem]:
    """Return the debit lines that differ from every row, in account or in name."""
    # A debit as booked, which is before its charges were taken out.
    debits = [line for line in group.lines if line.amount < line.charges and not line.is_return]
    if not debits:
        return []
    ours = set(map(written_party, group.rows))
    others = _differing_from_all(list(set(map(written_party, debits)) - ours), ours)
    return [
        line for line in debits if written_party(line) in others or _only_by_habit(line, group.rows)
    ]


def _only_by_habit(line: PeriodItem, rows: list[PeriodItem]) -> bool:
    """Tell whether a line has a name, and agrees with its rows only as their usual payee."""
    if not (line.party.pays_for and line.party.name):
        return False
    ours, own = {row.party for row in rows}, line.party._replace(pays_for=())
    return not ours.isdisjoint(line.party.pays_for) and not any(agree(it, own) for it in ours)


def written_party(item: PeriodItem) -> PartyKey:
    """Return an item's party without a name that was taken from its text."""
    return item.party._replace(name="") if item.name_in_text else item.party


def _differing_from_all(payees: list[PartyKey], ours: set[PartyKey]) -> set[PartyKey]:
    if len(ours) <= _FEW:
        return {payee for payee in payees if all(differ(payee, own) for own in ours)}
    # In a large payment run, only two sorts of row can fail to differ from a payee: one that agrees
    # with it, and one with nothing to compare. The latter depends only on whether the row has a
    # name and on its kind of account, so one row of each such kind will do.
    index = AgreementIndex(ours)
    kinds = {(not own.name, account_kind(own)): own for own in ours}

    def differs(payee: PartyKey, steps: StepBudget) -> bool:
        return all(
            differ(payee, own) for own in chain(kinds.values(), index.agreeing(payee, steps))
        )

    # A payee that can't be confirmed within the limit is flagged, so that someone looks.
    found = zip(payees, search_each(payees, differs), strict=True)
    return {payee for payee, is_other in found if is_other is not False}


def lines_outside_window(group: ItemGroup, period: Period) -> list[PeriodItem]:
    """Return the lines that are in the window of none of the rows."""
    days = sorted({row.day for row in group.rows})
    return [
        line
        for line in group.lines
        if bisect_left(days, line.day - period.latest)
        == bisect_right(days, line.day - period.earliest)
    ]


def uneven_parts(group: ItemGroup, period: Period) -> list[ItemGroup]:
    """Split a group by party, and return the parts that don't balance, if it has several."""
    if len(group.rows) < 2 or len(group.lines) < 2 or len({line.party for line in group.lines}) < 2:
        return []
    classes = PartyClasses([*group.rows, *group.lines])
    sets = [[number, *(partners or ())] for number, partners in enumerate(classes.partners)]
    part_of = {number: part for part, numbers in enumerate(connected(sets)) for number in numbers}
    sides: dict[int | None, tuple[list[PeriodItem], list[PeriodItem]]] = defaultdict(
        lambda: ([], [])
    )
    for item in (*group.rows, *group.lines):
        sides[part_of.get(classes.of(item))][not item.is_row].append(item)
    parts = [ItemGroup(*its, group.by, sums_of(*its)) for its in sides.values() if all(its)]
    if len(parts) < 2:
        return []
    return [part for part in parts if not balance(part.sums, period, tolerant=True)]


class Flags:
    """Give a period's groups their flags. Each method returns the items that earn one."""

    def __init__(
        self, period: Period, keys: LedgerKeys, cited: dict[PeriodItem, list[Citation]]
    ) -> None:
        self._period = period
        self._keys = keys
        self._cited = cited
        self._in_ledger: dict[PartyKey, frozenset[PartyKey]] = {}
        self._largest_of: dict[str, PeriodItem] = {}

    def of(self, group: ItemGroup, is_interchangeable: bool) -> list[str]:
        """Return a finished group's flags, in the order of the answer."""
        period, without = self._period, self._period.without
        flags = [group.short_flag] if group.short_flag else []
        by_party = not (flags or is_interchangeable or "party_balance" in without)
        if by_party and uneven_parts(group, period):
            flags.append("AMOUNT_MISMATCH")
        if "BENEFICIARY_MISMATCH" not in without and lines_to_other_payees(group):
            flags.append("BENEFICIARY_MISMATCH")
        if lines_outside_window(group, period):
            flags.append("VALUE_DATE_MISMATCH")
        by_name = "PARTY_MISMATCH" not in without and "BENEFICIARY_MISMATCH" not in flags
        if by_name and self.lines_of_other_parties(group):
            flags.append("PARTY_MISMATCH")
        if "REFERENCE_MISMATCH" not in without and self.other_numbers(group):
            flags.append("REFERENCE_MISMATCH")
        if self.overcharged_lines(group):
            flags.append("EXCESSIVE_CHARGES")
        return [flag for flag in flags if flag not in without]

    @cached_property
    def _ledger_parties(self) -> AgreementIndex:
        return AgreementIndex(row.party for row in self._period.rows)

    def lines_of_other_parties(self, group: ItemGroup) -> list[PeriodItem]:
        """Return the lines that agree with no row of their group, but with another row."""
        ours = {row.party for row in group.rows}
        if not all(own.name for own in ours):
            return []
        return [
            line for line in group.lines if line.is_payment and self._is_other(line.party, ours)
        ]

    def _is_other(self, party: PartyKey, ours: set[PartyKey]) -> bool:
        if party in ours or (len(ours) <= _FEW and any(agree(own, party) for own in ours)):
            return False
        if party not in self._in_ledger:
            # A party that can't be looked up within the limit is flagged, so that someone looks.
            self._in_ledger[party] = frozenset([party])
            with suppress(OutOfStepsError):
                self._in_ledger[party] = self._ledger_parties.agreeing(
                    party, StepBudget(FREE_STEPS)
                )
        return bool(self._in_ledger[party]) and ours.isdisjoint(self._in_ledger[party])

    def other_numbers(self, group: ItemGroup) -> list[tuple[PeriodItem, str, PeriodItem]]:
        """Return each line that quotes another number than an uncited row's, that, and the row."""
        # Many lines may cite one slice of rows, which is then read once.
        slices = {
            (id(each.rows), each.start, each.end): each
            for line in group.lines
            for each in self._cited.get(line, ())
            if each.kind != "number"
        }
        uncited = dict.fromkeys(row for row in group.rows if row.reference)
        for each in slices.values():
            if not uncited:
                break
            for row in each.cited_rows:
                uncited.pop(row, None)
        if not uncited:
            return []
        quoted = [(line, n) for line in group.lines for n in sorted(self._keys.quoted_by(line))]
        if not quoted:
            return []
        row_of = {number.form: row for row in uncited for number in self._keys.forms_of(row)}
        own = {
            text for r in group.rows for text in (r.reference, self._period.row_fields(r)["batch"])
        }
        values = {value for text in own if text for value in own_values(text)} - {""}
        others = {
            line: (line, number.value, row_of[number.form])
            for line, number in reversed(quoted)
            if number.form in row_of and values.isdisjoint((number.value, number.bare))
        }
        return [*reversed(others.values())]

    def _is_excessive(self, charges: int, amount: int) -> bool:
        period = self._period
        return abs(charges) not in period.fees and is_excessive(charges, amount, period.unit)

    def overcharged_lines(self, group: ItemGroup) -> list[PeriodItem]:
        """Return the payments whose declared charges are excessive."""
        lines = [line for line in group.lines if line.charges and line.is_payment]
        return [line for line in lines if self._is_excessive(line.charges, line.amount)]

    @cached_property
    def _largest_payment(self) -> int:
        return max((abs(line.amount) for line in self._period.lines if line.is_payment), default=0)

    def too_large_for(self, line: PeriodItem) -> str | None:
        """Name what a fee line is excessive for, if it is: the clause `large_fee`."""
        period, fee = self._period, line.amount - line.charges
        if "large_fee" in period.without or period.line_fields(line)["type"] != "fee":
            return None
        references = self._keys.rows["reference"]
        spelled = [key for key in self._keys.found_in(line)[0] if key in references]
        for key in spelled:
            if key not in self._largest_of:
                self._largest_of[key] = max(references[key], key=_size)
        if spelled:
            row = max(map(self._largest_of.__getitem__, spelled), key=_size)
            is_large = self._is_excessive(fee, row.amount)
            return f"{row.id} ({period.text(row.amount)}), which it quotes" if is_large else None
        if abs(fee) > _ORDINARY_CHARGES * period.unit and self._is_excessive(
            fee, self._largest_payment
        ):
            return f"the largest payment ({period.text(self._largest_payment)})"
        return None


def _size(item: PeriodItem) -> int:
    return abs(item.amount)
