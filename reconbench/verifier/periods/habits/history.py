"""What a period's history says about its items. The passes and the evidence ask only this."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from functools import cached_property

from reconbench.verifier.periods.groups import ItemGroup
from reconbench.verifier.periods.habits.catalogue import series_of
from reconbench.verifier.periods.habits.party import Items, Party
from reconbench.verifier.periods.habits.payers import Payer, Payers
from reconbench.verifier.periods.habits.precedents import (
    Direction,
    Identity,
    direction_of,
    identity_of,
    precedents_of,
    runs_in,
    sign_of,
)
from reconbench.verifier.periods.habits.schedule_pass import ScheduledGroup, scheduled_groups
from reconbench.verifier.periods.items import Period, PeriodItem, Settled, total
from reconbench.verifier.periods.numbers import SHORTEST_REFERENCE, KeyFinder, runs_of
from reconbench.verifier.periods.parties import AgreementIndex, PartyKey, agree
from reconbench.verifier.periods.steps import search_each

_STILL_OPEN = date.max.toordinal() + 1
_SHORTEST_WITHOUT_LETTER = 8


class History:
    """The parties that have precedents. Making it lets each payer's lines agree with its party."""

    def __init__(self, period: Period) -> None:
        self._period = period
        self._precedents = precedents_of(period)
        self._parties: dict[Direction, Party] = {}
        self._payers = None if "payer" in period.without else Payers(period, self._precedents)
        # Each party's rows, with the day of the first line that settled them, or 0 for none.
        self._rows: dict[Identity, dict[PeriodItem, int]] = defaultdict(dict)
        for row in period.rows:
            self._rows[identity_of(row)][row] = _STILL_OPEN
        for group in period.settled:
            day = min([line.day for line in group.lines], default=0)
            for row in group.rows:
                if (identity := identity_of(row)) in self._rows or self._has_precedents(identity):
                    self._rows[identity][row] = day
        self._keys = {name: {row.party for row in rows} for name, rows in self._rows.items()}
        if self._payers:
            for line in period.lines:
                if not line.is_bank_charge:
                    self._let_agree(line, self._payers.paid_for(line))

        # For each line's party, the parties that agree with it, or None past the limit of steps.
        identities = {key: name for name, keys in self._keys.items() for key in keys}
        parties = sorted({line.party for line in period.lines})
        found = search_each(parties, AgreementIndex(identities).agreeing)
        self._agreeing: dict[PartyKey, list[Identity] | None] = {
            party: None if keys is None else sorted({identities[key] for key in keys})
            for party, keys in zip(parties, found, strict=True)
        }

    def _has_precedents(self, identity: Identity) -> bool:
        return (identity, 1) in self._precedents or (identity, -1) in self._precedents

    def _let_agree(self, line: PeriodItem, directions: list[Direction]) -> None:
        keys = [key for identity, _ in directions for key in self._keys[identity]]
        if others := sorted(key for key in keys if not agree(key, line.party)):
            line.party = line.party._replace(pays_for=tuple(others))

    def party(self, direction: Direction | None) -> Party | None:
        if direction is None or direction not in self._precedents:
            return None
        if direction not in self._parties:
            identity, sign = direction
            self._parties[direction] = Party(
                self._period,
                direction,
                self._precedents[direction],
                self._rows[identity],
                goes_both_ways=(identity, -sign) in self._precedents,
            )
        return self._parties[direction]

    def payer(self, party: Party) -> Payer | None:
        return self._payers.of_party(party.direction) if self._payers else None

    def parties_of_line(self, line: PeriodItem) -> list[Party]:
        """Return the parties with precedents in a line's direction that agree with it."""
        if line.is_bank_charge:
            return []
        identities = self._agreeing[line.party] or ()
        return [*filter(None, [self.party((each, sign_of(line))) for each in identities])]

    def parties_of_group(self, group: ItemGroup) -> list[Party]:
        """Return the parties of a group's rows, in the direction of its lines."""
        signs = {sign_of(line) for line in group.lines}
        directions = {(identity_of(row), sign) for row in group.rows for sign in signs}
        return [*filter(None, map(self.party, sorted(directions)))]

    def present_parties(self) -> list[Party]:
        """Return the parties that have a row or a line in the period, by name."""
        period = self._period
        directions = {(identity_of(row), sign) for row in period.rows for sign in (1, -1)}
        directions |= {it.direction for line in period.lines for it in self.parties_of_line(line)}
        return [*filter(None, map(self.party, sorted(directions)))]

    def unsearched(self) -> list[str]:
        """Name what the searches so far gave up on."""
        parties = [self._parties[direction] for direction in sorted(self._parties)]
        lines = [line for line in self._period.lines if self._agreeing[line.party] is None]
        return [
            *(f"the {sort} of {it.name}" for it in parties for sort in sorted(it.unsearched)),
            *(f"the party of {line.id}" for line in lines),
        ]

    def quotes_in(self, line: PeriodItem) -> Iterator[tuple[str, Items]]:
        """Yield each quote in a line, with its rows in order of date."""
        for party in self.parties_of_line(line):
            if party.quoted_rows:
                yield from party.quoted_rows.found_in(line).items()

    def scheduled_groups(self, free: Iterable[PeriodItem]) -> Iterator[ScheduledGroup]:
        """Run the schedule pass on the free items."""
        rows: dict[Identity, Items] = defaultdict(list)
        lines: dict[Party, Items] = defaultdict(list)
        for item in free:
            if item.is_row:
                rows[identity_of(item)].append(item)
            elif item.is_payment and len(self._agreeing[item.party] or ()) == 1:
                for party in self.parties_of_line(item):
                    if not self.settled_row_in(item):
                        lines[party].append(item)
        for party, its in lines.items():
            if scheduled := [*filter(party.is_scheduled, rows[party.direction[0]])]:
                yield from scheduled_groups(party, scheduled, its, self._period)

    def expected(self, rows: Items, lines: Items) -> tuple[int, ...]:
        """Return the different amounts that terms expect of a group's line, if any apply."""
        party = self.party(direction_of(rows, lines))
        return party.expected(rows, lines[0]) if party else ()

    def record_payments(self, groups: Iterable[ItemGroup]) -> set[Party]:
        """Take these groups as the period's payments. Return the parties whose reserve moves."""
        payments = defaultdict(list)
        for group in groups:
            party = self.party(direction_of(group.rows, group.lines))
            if party and party.terms and party.terms.have_reserve:
                line = group.lines[0]
                payments[party].append((line.day, line.amount, total(group.rows)))
        moved = {party for party, its in payments.items() if sorted(its) != party.payments_now}
        for party in moved:
            party.payments_now = sorted(payments[party])
        return moved

    def items_of(self, parties: set[Party], items: Iterable[PeriodItem]) -> Items:
        """Return the rows of these parties, and the lines that agree with one."""
        names = {party.direction[0] for party in parties}
        return [
            item
            for item in items
            if not names.isdisjoint(
                [identity_of(item)] if item.is_row else self._agreeing[item.party] or ()
            )
        ]

    def traits(self, item: PeriodItem) -> tuple[str, ...]:
        """Return what terms ask of an item, besides its amount and date."""
        if not item.is_row:
            return ("payment",) * item.is_payment
        identity = identity_of(item)
        return (*identity, series_of(item.reference)) if self._has_precedents(identity) else ()

    @cached_property
    def _settled_rows(self) -> tuple[KeyFinder, dict[str, tuple[PeriodItem, Settled]]]:
        """The latest settled row of each reference that no row of the period has."""
        rows: dict[str, tuple[PeriodItem, Settled]] = {}
        for group in self._period.settled:
            for row in group.rows:
                key = "".join(runs_of(row.reference or ""))
                # A mere word or a short number may stand in a text by chance.
                shortest = _SHORTEST_WITHOUT_LETTER if key.isdecimal() else SHORTEST_REFERENCE
                if len(key) < shortest or key.isalpha():
                    continue
                if key not in rows or (row.day, row.id) > (rows[key][0].day, rows[key][0].id):
                    rows[key] = row, group
        for row in self._period.rows:
            rows.pop("".join(runs_of(row.reference or "")), None)
        return KeyFinder(rows), rows

    def settled_row_in(self, line: PeriodItem) -> tuple[PeriodItem, Settled] | None:
        """Return the first settled row whose reference a line spells, with its group."""
        finder, rows = self._settled_rows
        texts = runs_in(line, self._period)
        return next((rows[key] for runs in texts for _, key in finder.places(runs)), None)
