"""Find what a history says against a period's result, where no flag says it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from reconbench.verifier.periods.groups import ItemGroup
from reconbench.verifier.periods.habits.history import History
from reconbench.verifier.periods.habits.party import Party
from reconbench.verifier.periods.habits.sentences import terms_text
from reconbench.verifier.periods.items import Period, PeriodItem
from reconbench.verifier.periods.parties import same_account
from reconbench.verifier.periods.phrases import ids


def settled_note(line: PeriodItem, history: History) -> str | None:
    """Say that a line quotes a settled row, if it does. The sentence lacks its subject."""
    if not (found := history.settled_row_in(line)):
        return None
    row, group = found
    by = f" by {ids(group.lines)}" if group.lines else ""
    may = ", so that payment may have come back" if line.is_return else ""
    may += ", so it may be paid twice" if line.is_payment else ""
    return f"quotes {row.reference} ({row.id}), which was settled before{by}{may}"


def doubts_of(
    history: History, period: Period, groups: Sequence[ItemGroup], unflagged: Sequence[ItemGroup]
) -> Iterator[tuple[str, list[PeriodItem]]]:
    """Yield each doubt as a sentence, with the lines that it is about."""
    lines: dict[Party, list[PeriodItem]] = defaultdict(list)
    for line in period.lines:
        for party in history.parties_of_line(line):
            lines[party].append(line)
    for group in groups:
        for party in history.parties_of_group(group):
            lines[party] += group.lines
    for party in sorted(lines, key=lambda party: party.direction):
        terms, so = party.broken_terms, f"so none check {ids(lines[party])}"
        if "terms" in party.unsearched:
            yield f"the terms of {party.name} are not known, {so}", lines[party]
        elif terms:
            were = f"they were {terms_text(terms, period)}"
            but = "but no terms fit its last five settled payments"
            yield f"the terms of {party.name} broke: {were}, {but}, {so}", lines[party]
    for group in unflagged:
        yield from ((text, group.lines) for text in _group_doubts(group, history, period))


def _group_doubts(group: ItemGroup, history: History, period: Period) -> Iterator[str]:
    expected = group.sums.expected
    if expected and group.sums.lines not in expected:
        yield (
            f"{ids(group.lines)} has {period.text(group.sums.lines)}, but its party's terms "
            f"expect from {period.text(expected[0])} to {period.text(expected[-1])}"
        )
    parties = history.parties_of_group(group)
    is_sum = group.by in ("party", "allowance") and len(group.rows) > 2 and not group.lines[1:]
    if is_sum and any(party.schedules for party in parties):
        yield (
            f"{ids(group.lines)} is matched with {ids(group.rows)} by a sum that may be chance, as "
            "it is not what the party's schedule gives"
        )
    for line in group.lines:
        if note := settled_note(line, history):
            yield f"{line.id} is matched with {ids(group.rows)}, but {note}"
        if line.is_payment and len(parties) == 1 and parties[0].sign < 0:
            yield from _payee_doubts(line, group, parties[0], history, period)


def _payee_doubts(
    line: PeriodItem, group: ItemGroup, party: Party, history: History, period: Period
) -> Iterator[str]:
    """Compare a debit's account with the history's, where the ledger can't vouch for it."""
    payer, account = history.payer(party), period.line_fields(line)["party_account"]
    if not payer or any(same_account(row.party, line.party) for row in group.rows):
        return
    usual = payer.reached[0].line
    if same_account(usual.party, line.party) is False:
        yield (
            f"{line.id} pays {party.name} at account {account}, but the last {len(payer.reached)} "
            f"payments went to {period.line_fields(usual)['party_account']}"
        )
    elif line.party.pays_for and any(
        "BENEFICIARY_MISMATCH" in each.flags or each.line.party.name for each in payer.reached
    ):
        yield f"{line.id} pays {party.name} at account {account}, which had another payee's name"
