"""Traps about who paid, or was paid: names, accounts, and parties that stand only in a text."""

from dataclasses import replace

from reconbench.generator.periods.case import Families, PartyFilter, trap_and_twin
from reconbench.generator.periods.cases.payments import (
    PAYEE,
    QUOTING_PAYER,
    UNQUOTING_PAYER,
    card_purchase,
)
from reconbench.generator.periods.cases.sums import UNQUOTING_BUNDLER
from reconbench.generator.periods.parties import OUT
from reconbench.generator.periods.party_names import first_name_first, without_legal_form
from reconbench.generator.periods.simulator import Items, Simulator

FAMILIES: Families = {}

# A name stays partial to a longer one only if it is too short to be that name cut off.
_LONGEST_PARTIAL = 22


def _expenses(sim: Simulator, is_trap: bool) -> Items:
    """Repay an employee, whose surname the bank writes first. In the twin, the ledger does too."""
    name = sim.party.name
    surname, _, first = name.rpartition(" ")
    person = replace(
        sim.party,
        name=f"{surname}, {first}",
        ledger_name=first_name_first(name) if is_trap else name,
        ledger_has_account=False,
    )
    amount, (row_day, line_day) = sim.numbers.amount(sim.exact_amount() // 5), sim.days()
    row = sim.row(amount, row_day, person)
    line = sim.unquoted_line(amount, line_day, person)
    line.text = ""
    quoted = "name_fields" in sim.business.features and sim.draw.percent(50)
    if quoted:
        line.reference = row.reference
    sim.match([row], [line], "reference" if quoted else "party")
    return row, line


def _paid_to_other_iban(sim: Simulator, is_trap: bool) -> Items:
    """Pay an IBAN that does not hold the ledger's national number. The twin's does."""
    row, line = sim.payment()
    row.account = sim.party.account
    if is_trap:
        other = sim.party_at_another_bank()
        booked, paid = sim.draw.shuffled([sim.party, other])
        row.account = booked.account
        sim.show_party(line, paid)
    sim.match([row], [line], "reference", *["BENEFICIARY_MISMATCH"] * is_trap)
    return row, line


def _namesakes(sim: Simulator, is_trap: bool) -> Items:
    """Let one of two namesakes pay what both owe. In the twin, a customer has changed banks."""
    (row_days, line_days), amount, pick = sim.contested_days(), sim.amount(), sim.draw.pick
    payer = replace(sim.party, ledger_name=sim.party.name, ledger_has_account=True)
    other = replace(payer, account=sim.party_at_another_bank().account)
    row = sim.row(amount, pick(row_days), payer)
    if not is_trap:
        line = sim.unquoted_line(amount, pick(line_days), sim.party_at_another_bank())
        sim.match([row], [line], "party")
        return row, line
    line = sim.unquoted_line(amount, pick(line_days), payer)
    unpaid = sim.row(amount, pick(row_days), other)
    sim.match([row], [line], "party")
    sim.unpaid(unpaid)
    return row, line, unpaid


def _longer_name(sim: Simulator, is_trap: bool) -> Items:
    """Let a firm whose name starts with a customer's pay. In the twin, its account is the same."""
    words = without_legal_form(sim.party.name).split()
    while len(" ".join(words)) > _LONGEST_PARTIAL and len(words) > 1:
        words.pop()
    short = " ".join(words).rstrip(" &,")
    payer = sim.party_at_another_bank() if is_trap else sim.party
    payer = replace(payer, name=f"{short} {sim.others[0].name}")
    amount, row_day, line_day = sim.amount_and_days()
    row, line = sim.row(amount, row_day), sim.unquoted_line(amount, line_day, payer)
    row.party, row.account = short, sim.party.account
    return sim.match_unless(is_trap, row, line, "party")


def _other_payer(sim: Simulator, is_trap: bool) -> Items:
    """Receive another firm's payment of a row's very amount. In the twin, the row's party pays."""
    amount, row_day, line_day = sim.amount_and_days()
    line = sim.unquoted_line(amount, line_day, sim.others[0] if is_trap else sim.party)
    return sim.match_unless(is_trap, sim.row(amount, row_day), line, "party")


def _sum_of_named_payer(sim: Simulator, is_trap: bool) -> Items:
    """Pay two invoices, which only a name in the line's text leads to. The twin quotes them."""
    line_day, parts = sim.line_day(), sim.parts(2)
    rows = [sim.row(amount, sim.row_day(line_day)) for amount in parts]
    if is_trap:
        line = sim.unquoted_line(sum(parts), line_day)
    else:
        line = sim.quoting_line(sum(parts), line_day, rows)
    sim.match(rows, [line], "party" if is_trap else "reference")
    return *rows, line


def _purchase_elsewhere(sim: Simulator, is_trap: bool) -> Items:
    """Pay a row's very amount by card, at a shop that the ledger lacks. The twin pays the row."""
    row, line = card_purchase(sim, sim.others[0] if is_trap else sim.party)
    return sim.match_unless(is_trap, row, line, "party")


def _quotes_anothers_invoice(sim: Simulator, is_trap: bool) -> Items:
    """Let a customer quote another's invoice. In the twin, a parent or a factor pays it."""
    (row_days, line_days), amount, pick = sim.contested_days(), sim.amount(), sim.draw.pick
    customer, stranger = sim.others
    row = sim.row(amount, pick(row_days))
    line = sim.quoting_line(amount, pick(line_days), [row], customer if is_trap else stranger)
    sim.match([row], [line], "reference", *["PARTY_MISMATCH"] * is_trap)
    # An equal amount would show the trap from the ledger alone.
    sim.unpaid(sim.row(sim.exact_amount(customer), pick(row_days), customer))
    return row, line


def _errors_across_payers(sim: Simulator, is_trap: bool) -> Items:
    """Let two firms quote both their invoices, and each pay the other's. Twins pay their own."""
    (row_days, line_days), pick = sim.overlapping_days(late=False), sim.draw.pick
    rows = [sim.row(sim.exact_amount(party), pick(row_days), party) for party in sim.parties]
    lines = [
        sim.quoting_line(row.amount, pick(line_days), rows, party)
        for party, row in zip(sim.parties, rows[::-1] if is_trap else rows, strict=True)
    ]
    sim.match(rows, lines, "reference", *["AMOUNT_MISMATCH"] * is_trap)
    return *rows, *lines


_EMPLOYEE = PartyFilter(roles=("employee",))
_QUOTED_PAYEE = PartyFilter(OUT, quotes=True, terms=("plain",))
FAMILIES["party_traps"] = (
    *trap_and_twin("name_order", _expenses, _EMPLOYEE, company=18, needs="names"),
    *trap_and_twin(
        "national_account",
        _paid_to_other_iban,
        _QUOTED_PAYEE,
        company=140,
        needs="national_numbers",
    ),
    *trap_and_twin(
        "account_decides", _namesakes, UNQUOTING_PAYER, sizes=(3, 2), company=10, needs="accounts"
    ),
    *trap_and_twin(
        "account_decides", _longer_name, UNQUOTING_PAYER, company=12, needs="accounts", strangers=1
    ),
    *trap_and_twin(
        "party_in_text", _other_payer, UNQUOTING_PAYER, company=40, needs="descriptions", parties=2
    ),
    *trap_and_twin(
        "party_in_text",
        _sum_of_named_payer,
        UNQUOTING_BUNDLER,
        sizes=(3, 3),
        company=34,
        needs="names_in_text",
    ),
    *trap_and_twin("other_party", _purchase_elsewhere, PAYEE, company=12, strangers=1),
    *trap_and_twin(
        "PARTY_MISMATCH",
        _quotes_anothers_invoice,
        QUOTING_PAYER,
        sizes=(3, 3),
        company=19,
        nostro=7,
        needs="names",
        parties=2,
        strangers=1,
    ),
    *trap_and_twin(
        "party_balance",
        _errors_across_payers,
        QUOTING_PAYER,
        sizes=(4, 4),
        company=19,
        needs="names",
        parties=2,
    ),
)
